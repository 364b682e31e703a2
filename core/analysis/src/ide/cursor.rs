//! What surrounds a cursor, in code that may be half typed.

use ferrule_compiler::scope::{Scope, ScopeId, ScopeKind};
use ferrule_syntax::ast::{Arg, ExprId, ExprKind, TrailerKind};
use ferrule_syntax::{TextRange, TextSize, Token, TokenKind};

use crate::code::Code;

/// A call whose brackets the cursor is in.
pub struct OpenCall<'db> {
    pub chain: ExprId,
    /// The call's place among the chain's trailers.
    pub trailer: usize,
    /// The arguments that a comma before the cursor has ended.
    pub finished: &'db [Arg],
    /// The rest. The first may be the one that the cursor is in.
    pub unfinished: &'db [Arg],
    /// What is written of the current argument, up to the cursor.
    pub current: Vec<&'db Token>,
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Stricter than the board, which takes any character beyond ASCII for a letter.
pub fn is_identifier(text: &str) -> bool {
    text.chars().all(|it| it.is_alphanumeric() || it == '_')
        && text.starts_with(|it: char| !it.is_ascii_digit())
        && TokenKind::KEYWORDS.iter().all(|&(_, keyword)| keyword != text)
}

impl<'db> Code<'db> {
    /// The tokens that start before `offset`, nearest first and without line breaks.
    pub fn tokens_before(&self, offset: TextSize) -> impl Iterator<Item = &'db Token> + Clone + use<'db> {
        let tokens = self.tree.tokens_in(TextRange::up_to(offset));
        tokens.iter().rev().filter(|it| it.kind != TokenKind::Newline)
    }

    /// The part of its line that comes before `offset`.
    pub fn line_before(&self, offset: TextSize) -> &'db [u8] {
        self.source[..offset.into()].rsplit(|it| matches!(it, b'\n' | b'\r')).next().unwrap_or_default()
    }

    /// Whether only indentation comes before `offset` on its line.
    pub fn starts_line(&self, offset: TextSize) -> bool {
        let mut before = self.source[..offset.into()].iter().rev();
        before.find(|it| !matches!(it, b' ' | b'\t')).is_none_or(|it| matches!(it, b'\n' | b'\r'))
    }

    fn indentation(&self, offset: TextSize) -> usize {
        self.line_before(offset).iter().take_while(|it| matches!(it, b' ' | b'\t')).count()
    }

    /// The part of a name that is typed before `offset`.
    pub fn word_before(&self, offset: TextSize) -> TextRange {
        let length = self.source[..offset.into()].iter().rev().take_while(|&&it| is_word_byte(it)).count();
        TextRange::new(offset - TextSize::new(length as u32), offset)
    }

    /// The scope that a name typed at `offset` would be in. Past the end of a body, indentation decides.
    pub fn scope_around(&self, offset: TextSize) -> ScopeId {
        let Some(previous) = self.tokens_before(offset).next() else { return ScopeId::MODULE };
        // With no body yet, a scope's range stops short of its colon.
        let anchor =
            self.tokens_before(offset).take(2).find(|it| it.kind != TokenKind::Colon).unwrap_or(previous);
        let same_line = self.line_before(offset).len() >= (offset - previous.range.start()).into();
        let holds = |scope: &Scope| {
            let header_end = match scope.kind {
                ScopeKind::Module(_) => return true,
                ScopeKind::Function(it) => {
                    self.tree[it.params].last().map_or(it.name.range, |it| it.range).end()
                }
                ScopeKind::Class(it) => self.tree[it.bases].last().map_or(it.name.range, |it| it.range).end(),
                ScopeKind::Lambda { .. } => return same_line && scope.range.contains_range(previous.range),
                ScopeKind::Comprehension(_) => {
                    return scope.range.start() < offset && offset < scope.range.end();
                }
            };
            header_end < offset
                && anchor.range.start() < scope.range.end()
                && (same_line || self.indentation(offset) > self.indentation(scope.range.start()))
        };
        let innermost = self.scopes.iter().filter(|(_, it)| holds(it)).last();
        innermost.map_or(ScopeId::MODULE, |(id, _)| id)
    }

    /// The innermost call around `offset`, closed or not.
    pub fn call_around(&self, offset: TextSize) -> Option<OpenCall<'db>> {
        let tree = self.tree;
        let previous = self.tokens_before(offset).next()?.range.start();
        // Each expression comes after its parts.
        tree.exprs().find_map(|(chain, expr)| {
            let ExprKind::Chain { trailers, .. } = expr.kind else { return None };
            let trailer = tree[trailers].iter().position(|it| it.range.contains(previous))?;
            let call = tree[trailers][trailer];
            let TrailerKind::Call(args) = call.kind else { return None };
            if offset > call.range.end()
                && self.starts_line(self.word_before(offset).start())
                && self.indentation(offset) <= self.indentation(call.range.start())
            {
                return None;
            }

            let (mut depth, mut current, mut comma) = (0u32, Vec::new(), call.range.start());
            for token in tree.tokens_in(TextRange::new(call.range.start(), offset)) {
                match token.kind {
                    TokenKind::Newline => {}
                    TokenKind::OpenParen if depth == 0 => depth = 1,
                    TokenKind::Comma if depth == 1 => (comma, current) = (token.range.start(), Vec::new()),
                    kind => {
                        depth = (depth + u32::from(kind.closer().is_some()))
                            .saturating_sub(kind.is_closer().into());
                        current.push(token);
                    }
                }
            }
            let (finished, unfinished) =
                tree[args].split_at(tree[args].partition_point(|it| it.range.end() <= comma));
            (depth > 0).then_some(OpenCall { chain, trailer, finished, unfinished, current })
        })
    }
}
