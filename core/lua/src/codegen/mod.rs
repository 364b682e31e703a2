//! Makes luac's code from the tree, in one pass.
//!
//! luac gives an instruction the line of the last token that it has read, and names the next one in its errors. So
//! the generator moves a cursor, `at`, along the tokens as it goes.
//!
//! Passing a limit does not unwind. The first such error is kept, and the statement is finished to no purpose.

mod builder;
mod expression;
mod jumps;
mod statement;
mod value;

use std::sync::Arc;

use self::builder::Builder;
use crate::ast::{Span, Tree};
use crate::error::{Error, Stage, past_limit};
use crate::proto::Proto;
use crate::scope::Scopes;
use crate::token::TokenId;

/// For a tree with errors, only an `Err` means anything.
pub fn generate(source: &[u8], tree: &Tree, scopes: &Scopes, chunk_name: &[u8]) -> Result<Proto, Error> {
    let chunk_name: Arc<[u8]> = chunk_name.into();
    let mut generator = Generator {
        source,
        tree,
        scopes,
        at: 0,
        code: Builder::new(chunk_name, 0),
        outer: Vec::new(),
        registers: vec![0; scopes.variables().len()],
        error: None,
    };
    generator.code.proto.vararg = Proto::IS_VARARG;
    generator.statements(&tree.body);
    generator.finish_function();
    generator.error.map_or(Ok(generator.code.proto), Err)
}

struct Generator<'a> {
    source: &'a [u8],
    tree: &'a Tree,
    scopes: &'a Scopes,
    /// The first token that luac would not have read yet.
    at: TokenId,
    code: Builder,
    /// The functions around it, the main chunk first.
    outer: Vec<Builder>,
    /// For each variable that has been declared.
    registers: Vec<u32>,
    error: Option<Error>,
}

#[derive(Clone, Copy)]
enum Limit {
    Registers,
    JumpDistance,
    Constants,
    LocalsInAll,
    /// With the line of the function.
    Locals(u32),
    Upvalues(u32),
}

const MAX_LOCALS: u32 = 200;
const MAX_LOCALS_IN_ALL: usize = i16::MAX as usize;
const MAX_UPVALUES: u32 = 60;

impl Generator<'_> {
    fn line(&self) -> u32 {
        self.at.checked_sub(1).map_or(1, |last| self.tree.token(last).line)
    }

    #[cold]
    fn exceed(&mut self, limit: Limit) {
        if self.error.is_some() {
            return;
        }
        let here = self.tree.token(self.at).line;
        let near = |text: &str| [text.as_bytes(), &self.tree.near(self.source, self.at)].concat();
        let (line, text, explanation) = match limit {
            Limit::Registers => (
                here,
                near("function or expression too complex"),
                "this needs more than a function's 249 registers: pass fewer values, or have fewer locals"
                    .into(),
            ),
            Limit::JumpDistance => (
                here,
                near("control structure too long"),
                "this block is too long to jump over: move parts of it into functions".into(),
            ),
            Limit::Constants => (
                0,
                "constant table overflow".into(),
                "this function has too many constants or functions: split it".into(),
            ),
            Limit::LocalsInAll => (
                0,
                "too many local variables".into(),
                format!("a function can declare at most {MAX_LOCALS_IN_ALL} locals in all: split it"),
            ),
            Limit::Locals(function) => (
                here,
                past_limit(function, MAX_LOCALS, "local variables").into(),
                format!(
                    "a function can have at most {MAX_LOCALS} locals at once: put some in a table, or in `do … end`"
                ),
            ),
            Limit::Upvalues(function) => (
                here,
                past_limit(function, MAX_UPVALUES, "upvalues").into(),
                format!(
                    "a function can use at most {MAX_UPVALUES} locals from outside it: put some in a table"
                ),
            ),
        };
        let range = self.tree.range(Span::of(self.at.saturating_sub(1)));
        let (stage, found_at) = (Stage::Compile, self.at);
        self.error = Some(Error { line, text, range, explanation, replacement: None, stage, found_at });
    }
}
