//! A recursive-descent parser that gives a tree for any text.
//!
//! Up to the first error it decides exactly as luac does. From there it keeps quiet until a statement starts afresh.

mod explain;
mod expression;
mod recovery;
mod statement;

use std::ops::Range;

use self::explain::{Explained, Problem};
use crate::ast::{Expr, ExprId, ExprKind, Span, Tree};
use crate::error::{Error, Stage};
use crate::token::{Token, TokenId, TokenKind as T};
use crate::{MAX_ERRORS, MAX_NESTING, lexer};

pub fn parse(source: &[u8], start: usize) -> Tree {
    let mut parser = Parser {
        source,
        tree: lexer::lex(source, start),
        at: 0,
        // luac is one call deep when it starts.
        depth: 1,
        function: FunctionState { line: 0, is_vararg: true, in_loop: false },
        recovering: false,
        slips: 0,
        misaligned: None,
    };
    parser.tree.body = parser.block(None);
    let mut tree = parser.tree;
    tree.errors.sort_by_key(|error| (error.found_at, error.stage));
    tree.errors.truncate(MAX_ERRORS);
    explain::blame_encoding(source, &mut tree);
    tree
}

struct Parser<'a> {
    source: &'a [u8],
    tree: Tree,
    at: TokenId,
    /// luac's count of syntax levels.
    depth: u32,
    function: FunctionState,
    recovering: bool,
    /// Errors so far, those kept quiet included.
    slips: usize,
    /// The first keyword in this top-level statement whose `end` is indented less than it.
    misaligned: Option<TokenId>,
}

#[derive(Clone, Copy)]
struct FunctionState {
    line: u32,
    is_vararg: bool,
    in_loop: bool,
}

/// A bracket or keyword that needs closing.
#[derive(Clone, Copy)]
struct Opener {
    token: TokenId,
    /// The line that luac gives for it.
    line: u32,
    closer: T,
}

impl Parser<'_> {
    fn token(&self) -> &Token {
        self.tree.token(self.at)
    }

    fn kind(&self) -> T {
        self.token().kind
    }

    fn previous(&self) -> &Token {
        self.tree.token(self.at.saturating_sub(1))
    }

    fn written(&self, token: TokenId) -> &[u8] {
        &self.source[Range::from(self.tree.token(token).range)]
    }

    fn bump(&mut self) -> TokenId {
        let token = self.at;
        self.at += u32::from(self.kind() != T::Eof);
        token
    }

    fn eat(&mut self, kind: T) -> bool {
        let found = self.kind() == kind;
        if found {
            self.bump();
        }
        found
    }

    fn expect(&mut self, kind: T) -> bool {
        let found = self.eat(kind);
        if !found {
            self.report(Problem::Expected(kind));
        }
        found
    }

    fn name(&mut self) -> Option<TokenId> {
        self.expect(T::Name).then(|| self.at - 1)
    }

    fn open(&mut self, closer: T) -> Opener {
        Opener { line: self.token().line, token: self.bump(), closer }
    }

    fn close(&mut self, opener: Opener) {
        if self.kind() != opener.closer {
            return self.report(Problem::Unclosed(opener));
        }
        if opener.closer == T::End {
            self.note_alignment(opener.token);
        }
        self.bump();
    }

    fn span_from(&self, start: TokenId) -> Span {
        Span { start, end: self.at }
    }

    fn expr(&mut self, start: TokenId, kind: ExprKind) -> ExprId {
        self.tree.exprs.push(Expr { span: self.span_from(start), kind });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    /// Parses one level deeper. Past the limit, only `Eof` is left to parse.
    fn nested<R>(&mut self, parse: impl FnOnce(&mut Self) -> R) -> R {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            self.report(Problem::TooDeep);
            self.abandon();
        }
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn abandon(&mut self) {
        self.tree.abandoned = true;
        self.at = self.tree.tokens.len() as TokenId - 1;
    }

    fn report(&mut self, problem: Problem) {
        let stage = problem.stage();
        let quiet = self.recovering || self.tree.abandoned || self.token().flawed || self.previous().flawed;
        if !quiet {
            let Explained { range, explanation, replacement } = self.explain(problem);
            let (line, text) = (self.token().line, self.luac_text(problem));
            self.tree.errors.push(Error {
                line,
                text,
                range,
                explanation,
                replacement,
                stage,
                found_at: self.at,
            });
        }
        self.recovering |= stage == Stage::Grammar;
        self.slips += 1;
        // Recovery looks ahead, so it must not happen without end.
        if self.slips > 10 * MAX_ERRORS {
            self.abandon();
        }
    }
}
