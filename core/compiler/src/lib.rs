//! MicroPython's compiler: folding, scopes and bytecode.
//!
//! ```
//! use ferrule_compiler::{Mode, Profile, compile};
//!
//! let profile = Profile::for_board(&ferrule_boards::PICO);
//! let error = compile(b"x = 1\nbreak\n", "main.py", &profile, Mode::File).unwrap_err();
//! assert_eq!(error.message, "`break` is not inside a loop");
//! assert_eq!(error.device.unwrap().to_string(), "SyntaxError: 'break'/'continue' outside loop");
//! ```
//!
//! The deepest code that the parser accepts needs a thread with `STACK_BYTES` of stack.

pub mod asm;
pub mod bytecode;
mod codegen;
pub mod debug;
mod emit;
mod error;
mod fold;
mod listing;
mod module;
pub mod mpy;
mod native;
mod profile;
pub mod qstr;
pub mod scope;
mod unit;
pub mod viper;

use std::sync::Arc;

pub use error::{CompileError, Stage};
pub use ferrule_syntax::{DeviceError, Mode, STACK_BYTES};
use ferrule_syntax::{TextRange, Tree};
use fold::Folded;
pub use listing::Listing;
pub use module::{CodeKind, CompiledModule, Constant, RawCode};
pub use profile::Profile;
use unit::Unit;

/// Compiles source text, or gives the error at which the board would stop.
pub fn compile(
    source: &[u8],
    source_name: &str,
    profile: &Profile<'_>,
    mode: Mode,
) -> Result<CompiledModule, CompileError> {
    let tree = ferrule_syntax::parse(source, profile.parse_options(mode));
    Unit::new(&tree, &Folded::new(&tree, source_name, profile), source_name, profile).compile()
}

/// The range of each scope that is compiled, and the bytes of its own code. `None` if there is any error.
pub fn code_sizes(tree: &Tree, profile: &Profile<'_>) -> Option<Vec<(TextRange, usize)>> {
    let folded = Folded::new(tree, "", profile);
    let mut unit = Unit::new(tree, &folded, "", profile);
    let root = unit.compile().ok()?.root;
    let mut waiting = vec![&root];
    let size = |&scope: &scope::ScopeId| {
        let code = waiting.pop()?;
        waiting.extend(code.children.iter().rev());
        Some((unit.scopes[scope].range, code.bytecode.len()))
    };
    unit.order.iter().map(size).collect()
}

/// What an editor wants to know of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    /// The tree's syntax errors and all compile errors, in the order of the text.
    pub errors: Vec<CompileError>,
    pub scopes: scope::Scopes,
    /// Of each viper function that has no syntax error.
    pub viper_types: Vec<(scope::ScopeId, Arc<viper::Types>)>,
}

/// Finds the errors and scopes of a tree, however broken, that was parsed with `profile.parse_options`.
pub fn check(tree: &Tree, profile: &Profile<'_>) -> Checked {
    Unit::new(tree, &Folded::new(tree, "", profile), "", profile).check()
}
