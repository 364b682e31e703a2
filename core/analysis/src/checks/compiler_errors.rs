//! `syntax` and `compile`: what the board's compiler refuses. The compiler finds these; this only shows them.

use ferrule_compiler::Stage;

use crate::code::Code;
use crate::diagnostic::{Diagnostic, Severity};

pub fn check(code: &Code<'_>, found: &mut Vec<Diagnostic>) {
    found.extend(code.errors.iter().map(|error| {
        let rule = match error.stage {
            Stage::Syntax => "syntax",
            Stage::Compile => "compile",
        };
        Diagnostic {
            device: error.device.clone(),
            ..Diagnostic::new(Severity::Error, rule, error.range, error.message.clone())
        }
    }));
}
