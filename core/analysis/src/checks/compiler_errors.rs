//! ## `syntax` and `compile`
//!
//! What the board's compiler refuses. `syntax` is text outside MicroPython's grammar, such as `match` or a
//! file in UTF-16. `compile` is well-formed text that cannot be compiled: `break` outside a loop, `const()`
//! of a variable, a type error in viper, or an instruction that the processor lacks. Both are errors, and
//! cannot be silenced.
//!
//! ```python
//! WIDTH = 128
//! BYTES = const(WIDTH // 8)
//! ```
//!
//! ```python
//! WIDTH = const(128)
//! BYTES = const(WIDTH // 8)
//! ```

use ferrule_compiler::Stage;

use super::encoding;
use crate::code::Code;
use crate::diagnostic::Diagnostic;

pub const CODES: [&str; 2] = ["syntax", "compile"];

/// The compiler finds these. This only shows them.
pub fn check(code: &Code<'_>, found: &mut Vec<Diagnostic>) {
    found.extend(code.errors.iter().map(|error| {
        let [syntax, compile] = CODES;
        let (rule, fix) = match error.stage {
            Stage::Syntax => (syntax, encoding::fix(code, error.range)),
            Stage::Compile => (compile, None),
        };
        let diagnostic = Diagnostic::error(rule, error.range, error.message.clone()).with_fixes(fix);
        Diagnostic { device: error.device.clone(), ..diagnostic }
    }));
}
