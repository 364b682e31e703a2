//! The scope pass over viper and assembler functions, and what the pass over native code is told.

use ferrule_syntax::ast::{ExprId, Function};

use super::{Generator, Pass};
use crate::CompileError;
use crate::asm::Body;
use crate::emit::Note;
use crate::fold::Fold;
use crate::viper::Signature;

impl Generator<'_, '_> {
    #[inline]
    pub(super) fn note(&mut self, note: Note) {
        if self.pass == Pass::Native {
            self.emitter.note(note);
        }
    }

    pub(super) fn viper_annotations(&mut self, function: &Function) {
        if self.pass == Pass::Scope {
            self.report_all(Signature::read(self.tree, self.folded, function).errors);
        }
    }

    /// The body is not Python, and the assembler has rules of its own for the parameters.
    pub(super) fn assembler_function(&mut self, function: &Function) {
        if self.pass != Pass::Scope {
            return;
        }
        self.unsure = true;
        self.parameters(function.params);
        self.unsure = false;
        let body = Body::read(self.tree, self.folded, function);
        body.operands().for_each(|operand| self.mention_constants(operand));
        self.report_all(body.errors);
    }

    /// Of the names in an operand, only those of `const()` are Python's.
    fn mention_constants(&mut self, expr: ExprId) {
        match self.folded.get(expr) {
            Fold::Immediate(_) | Fold::Object(..) => self.skip(expr),
            _ => self.tree.each_child_of_expr(expr, |child| self.mention_constants(child)),
        }
    }

    fn report_all(&mut self, errors: Vec<CompileError>) {
        errors.into_iter().for_each(|error| self.report(error.range, error.device, error.message));
    }
}
