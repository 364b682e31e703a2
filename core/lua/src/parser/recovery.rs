//! Finds a place to go on from after an error.

use super::{Opener, Parser, Problem};
use crate::ast::StmtKind;
use crate::token::{TokenId, TokenKind as T};

/// How many tokens recovery looks ahead.
const HORIZON: u32 = 2000;

impl Parser<'_> {
    /// Whether a statement surely starts here.
    pub(super) fn is_fresh_start(&self) -> bool {
        match self.kind() {
            T::Name => self.token().starts_line,
            T::Function => self.tree.token(self.at + 1).kind == T::Name,
            kind => kind.starts_statement(),
        }
    }

    /// Takes at least one token. Expressions and blocks are parsed, so that each `end` stays with its keyword.
    pub(super) fn broken_statement(&mut self) -> StmtKind {
        let mut parts = Vec::new();
        loop {
            if self.kind().starts_expression() {
                parts.push(self.expression());
            } else {
                self.bump();
            }
            if self.is_fresh_start() || self.kind().ends_block() {
                return StmtKind::Broken(parts);
            }
        }
    }

    /// Expects the `then`, `do` or `)` before a body, and skips to it if it is later on the line.
    pub(super) fn end_header(&mut self, last: T) {
        if self.expect(last) {
            return;
        }
        let ends_header = |kind| kind == last || last != T::RParen && matches!(kind, T::Then | T::Do);
        let line = (self.at..self.at + HORIZON).map(|id| (id, self.tree.token(id)));
        let mut line = line.take_while(|(_, it)| !it.starts_line && !it.kind.ends_block());
        if let Some((id, _)) = line.find(|(_, it)| ends_header(it.kind)) {
            self.at = id + 1;
        }
    }

    pub(super) fn close_bracket(&mut self, opener: Opener, problem: Problem) {
        if !self.eat(opener.closer) {
            self.report(problem);
            self.at = self.closer_ahead(opener).map_or(self.at, |closer| closer + 1);
        }
    }

    /// Closes a list, unless there seem to be more items. Then it goes to the next of them.
    pub(super) fn resume_list(&mut self, opener: Opener) -> bool {
        if self.eat(opener.closer) {
            return false;
        }
        self.report(Problem::Unclosed(opener));
        let Some(closer) = self.closer_ahead(opener) else { return false };
        while self.at < closer && !self.kind().starts_expression() {
            self.bump();
        }
        self.at < closer || !self.eat(opener.closer)
    }

    /// The bracket that closes `opener`, unless a statement comes first.
    pub(super) fn closer_ahead(&self, opener: Opener) -> Option<TokenId> {
        let (mut brackets, mut blocks) = (0, 0);
        for id in self.at..self.at + HORIZON {
            match self.tree.token(id).kind {
                T::Eof => break,
                T::Function => blocks += 1,
                T::Do | T::If if blocks > 0 => blocks += 1,
                T::End if blocks > 0 => blocks -= 1,
                _ if blocks > 0 => {}
                T::LParen | T::LBrace | T::LBracket => brackets += 1,
                T::RParen | T::RBrace | T::RBracket if brackets > 0 => brackets -= 1,
                kind @ (T::RParen | T::RBrace | T::RBracket) => return (kind == opener.closer).then_some(id),
                kind if kind.starts_statement() || kind.ends_block() || kind == T::Then => break,
                _ => {}
            }
        }
        None
    }

    /// At an `end`. If another turns out to be missing, indentation is the best hint of where.
    pub(super) fn note_alignment(&mut self, keyword: TokenId) {
        if self.misaligned.is_some() || !self.token().starts_line {
            return;
        }
        let first = (keyword.saturating_sub(50)..=keyword).rfind(|&id| self.tree.token(id).starts_line);
        let is_else_if =
            keyword > 0 && first == Some(keyword - 1) && self.tree.token(keyword - 1).kind == T::Else;
        if is_else_if || first.is_some_and(|first| self.indentation(first) > self.indentation(self.at)) {
            self.misaligned = Some(keyword);
        }
    }

    fn indentation(&self, token: TokenId) -> usize {
        let before = self.source[..self.tree.token(token).range.start().into()].iter().rev().take(200);
        before.map_while(|byte| [(b' ', 1), (b'\t', 4)].iter().find(|it| it.0 == *byte).map(|it| it.1)).sum()
    }
}
