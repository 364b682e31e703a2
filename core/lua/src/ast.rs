//! The syntax tree. Nodes are placed by their tokens, since luac's line numbers depend on which it has read.
//!
//! Runs of operators, suffixes and `elseif` are lists, so the tree is no deeper than the source nests.

use std::ops::{Index, Range};

use ferrule_syntax::{Symbol, Symbols};
use text_size::{TextRange, TextSize};

use crate::error::Error;
use crate::token::{Token, TokenId, TokenKind};

/// The tokens `start..end`. Empty where something is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: TokenId,
    pub end: TokenId,
}

impl Span {
    pub fn of(token: TokenId) -> Self {
        Self { start: token, end: token + 1 }
    }

    pub fn contains(self, token: TokenId) -> bool {
        (self.start..self.end).contains(&token)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StmtId(pub(crate) u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub span: Span,
    pub statements: Vec<StmtId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Call(ExprId),
    Assign {
        targets: Vec<ExprId>,
        values: Vec<ExprId>,
    },
    Local {
        names: Vec<TokenId>,
        values: Vec<ExprId>,
    },
    LocalFunction {
        name: TokenId,
        function: ExprId,
    },
    /// The target is a name, or a chain of fields, the last of which may follow a colon.
    Function {
        target: ExprId,
        function: ExprId,
    },
    Do(Block),
    If {
        branches: Vec<(ExprId, Block)>,
        otherwise: Option<Block>,
    },
    While {
        condition: ExprId,
        body: Block,
    },
    Repeat {
        body: Block,
        condition: ExprId,
    },
    For {
        numeric: bool,
        names: Vec<TokenId>,
        values: Vec<ExprId>,
        body: Block,
    },
    Return(Vec<ExprId>),
    Break,
    /// What could be made out of text that is no statement.
    Broken(Vec<ExprId>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Missing,
    Nil,
    Boolean(bool),
    Number(f64),
    String(Symbol),
    Vararg,
    Name(TokenId),
    Function(Box<Function>),
    Table(Vec<Field>),
    Parenthesized(ExprId),
    /// `-`, `not` or `#`.
    Unary(TokenKind, ExprId),
    /// Applied from left to right: precedence has already grouped the operands.
    Binary(ExprId, Vec<(TokenKind, ExprId)>),
    /// A name or a parenthesized expression, and at least one suffix.
    Chain(ExprId, Vec<Suffix>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// The token whose line luac gives as the function's.
    pub defined_at: TokenId,
    /// The colon that gives it `self`.
    pub colon: Option<TokenId>,
    pub parameters: Vec<TokenId>,
    pub dots: Option<TokenId>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub start: TokenId,
    pub key: Key,
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Position,
    Name(TokenId),
    Computed(ExprId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Suffix {
    pub span: Span,
    pub kind: SuffixKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SuffixKind {
    /// `.name`, where the name may be missing.
    Field(Option<TokenId>),
    /// `:name`. A call follows.
    Method(Option<TokenId>),
    Index(ExprId),
    Call(Vec<ExprId>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub body: Block,
    /// The last is `Eof`.
    pub tokens: Vec<Token>,
    pub comments: Vec<TextRange>,
    pub symbols: Symbols,
    /// In the order in which luac would meet them.
    pub errors: Vec<Error>,
    /// Whether the parser gave up before the end.
    pub abandoned: bool,
    pub(crate) exprs: Vec<Expr>,
    pub(crate) stmts: Vec<Stmt>,
}

impl Index<ExprId> for Tree {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl Index<StmtId> for Tree {
    type Output = Stmt;

    fn index(&self, id: StmtId) -> &Stmt {
        &self.stmts[id.0 as usize]
    }
}

impl Tree {
    /// Each comes after its parts.
    pub fn exprs(&self) -> impl Iterator<Item = (ExprId, &Expr)> {
        (0..).map(ExprId).zip(&self.exprs)
    }

    /// Each comes after those inside it.
    pub fn stmts(&self) -> &[Stmt] {
        &self.stmts
    }

    /// `Eof` past the end.
    pub fn token(&self, id: TokenId) -> &Token {
        &self.tokens[(id as usize).min(self.tokens.len() - 1)]
    }

    /// A name's text or a string's value; empty for other tokens.
    pub fn bytes(&self, token: TokenId) -> &[u8] {
        self.token(token).symbol.map_or(&[], |it| self.symbols.bytes(it))
    }

    pub fn text(&self, token: TokenId) -> &str {
        self.token(token).symbol.map_or("", |it| self.symbols.text(it))
    }

    pub fn range(&self, span: Span) -> TextRange {
        match span.end.checked_sub(1) {
            Some(last) if last >= span.start => self.token(span.start).range.cover(self.token(last).range),
            Some(before) => TextRange::empty(self.token(before).range.end()),
            None => TextRange::default(),
        }
    }

    /// The first token that ends after `offset`, or else `Eof`.
    pub fn token_from(&self, offset: TextSize) -> TokenId {
        self.tokens[..self.tokens.len() - 1].partition_point(|it| it.range.end() <= offset) as TokenId
    }

    pub fn function(&self, expr: ExprId) -> Option<&Function> {
        match &self[expr].kind {
            ExprKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Whether it gives any number of values.
    pub fn is_open(&self, expr: ExprId) -> bool {
        self[expr].kind == ExprKind::Vararg || self.is_call(expr)
    }

    pub fn is_call(&self, expr: ExprId) -> bool {
        matches!(self.last_suffix(expr), Some(SuffixKind::Call(_)))
    }

    pub fn last_suffix(&self, expr: ExprId) -> Option<&SuffixKind> {
        match &self[expr].kind {
            ExprKind::Chain(_, suffixes) => suffixes.last().map(|it| &it.kind),
            _ => None,
        }
    }

    /// The end of a message of luac's, when `token` is its current one.
    pub(crate) fn near(&self, source: &[u8], token: TokenId) -> Vec<u8> {
        let Token { kind, range, .. } = *self.token(token);
        let written = &source[Range::from(range)];
        let text = match (kind, written) {
            (TokenKind::Eof, _) => kind.text().into(),
            (TokenKind::Unknown, [0, ..]) => return Vec::new(),
            (TokenKind::Unknown, [byte, ..]) if byte.is_ascii_control() => format!("char({byte})").into(),
            (TokenKind::Unknown, [byte, ..]) => vec![*byte],
            (TokenKind::String, [b'[', rest @ ..]) => {
                let level = &rest[..rest.iter().take_while(|&&byte| byte == b'=').count()];
                [b"[", level, b"[", self.bytes(token), b"]", level, b"]"].concat()
            }
            (TokenKind::String, _) => [&written[..1], self.bytes(token), &written[..1]].concat(),
            _ => written.to_vec(),
        };
        crate::error::near(&text)
    }
}
