//! A recursive-descent parser for exactly MicroPython's grammar.
//!
//! At a syntax error the parser *stops*: it sees `End` until the logical line is left, so every rule
//! returns what it has. `recovery` then finds where the next line starts.

mod atom;
mod compound;
mod explain;
mod expression;
mod recovery;
mod statement;

use text_size::{TextRange, TextSize};

use crate::ast::*;
use crate::lexer::{self, Lexed};
use crate::tree::{Node, Nodes};
use crate::{MAX_NESTING, Mode, Options, Symbol, SyntaxError, Token, TokenKind, Tree};
use explain::Expected;

struct Parser<'a> {
    source: &'a [u8],
    is_stub: bool,
    lexed: Lexed,
    nodes: Nodes,
    /// The items of unfinished lists, innermost last.
    pending: Nodes,
    /// The index of the current token.
    at: usize,
    /// The current token's kind, or `End` while stopped.
    kind: TokenKind,
    previous_end: TextSize,
    open_brackets: u32,
    nesting: u32,
    /// The index of the current logical line's first token, and its indentation.
    line_start: usize,
    column: u32,
    /// The indentation of each open block.
    indents: Vec<u32>,
    recovery: recovery::State,
    errors: Vec<SyntaxError>,
    broken_lines: Vec<TextRange>,
}

/// Where a node begins.
#[derive(Clone, Copy)]
struct Start {
    offset: TextSize,
    line: u32,
}

pub(crate) fn parse(source: &[u8], options: Options) -> Tree {
    let lexed = lexer::lex(source, options);
    let mut nodes = Nodes::default();
    nodes.exprs.reserve(lexed.tokens.len() / 2);
    nodes.stmts.reserve(lexed.tokens.len() / 8);
    let mut parser = Parser {
        source,
        is_stub: options.stub,
        nodes,
        pending: Nodes::default(),
        at: 0,
        kind: lexed.tokens[0].kind,
        previous_end: TextSize::default(),
        open_brackets: 0,
        nesting: 0,
        line_start: 0,
        column: lexed.first_column,
        indents: vec![0],
        recovery: recovery::State::default(),
        errors: Vec::new(),
        broken_lines: Vec::new(),
        lexed,
    };
    let body = match options.mode {
        Mode::File | Mode::Paste => parser.file(),
        Mode::Eval => parser.eval_input(),
        Mode::Single => parser.single_input(),
    };
    parser.name_encoding_faults();
    let Parser {
        lexed: Lexed { tokens, comments, symbols, lookalikes, .. },
        nodes,
        errors,
        broken_lines,
        ..
    } = parser;
    Tree { mode: options.mode, body, tokens, comments, symbols, errors, broken_lines, lookalikes, nodes }
}

impl Parser<'_> {
    #[inline]
    fn token(&self) -> &Token {
        &self.lexed.tokens[self.at]
    }

    fn kind_at(&self, index: usize) -> TokenKind {
        self.lexed.tokens.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    /// Moves past the current token, which is not `End`.
    #[inline]
    fn bump(&mut self) {
        self.previous_end = self.token().range.end();
        self.go_to(self.at + 1);
        if self.kind == TokenKind::Newline && self.open_brackets > 0 && Some(self.at) != self.recovery.cut {
            self.go_to(self.at + 1);
        }
    }

    #[inline]
    fn go_to(&mut self, index: usize) {
        self.at = index;
        self.kind = self.token().kind;
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.kind == kind;
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) {
        if !self.eat(kind) {
            self.fail(Expected::Token(kind));
        }
    }

    /// Parses from the current opening token to `closer`.
    fn enclosed<T>(&mut self, closer: TokenKind, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.open_brackets += 1;
        self.bump();
        let result = self.nested(inside);
        self.open_brackets -= 1;
        self.expect(closer);
        result
    }

    /// Every cycle in the grammar passes through here, which bounds the recursion.
    #[inline]
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            self.refuse_nesting();
        }
        let result = inside(self);
        self.nesting -= 1;
        result
    }

    #[inline]
    fn start(&self) -> Start {
        Start { offset: self.token().range.start(), line: self.token().line }
    }

    #[inline]
    fn range_from(&self, start: Start) -> TextRange {
        TextRange::new(start.offset.min(self.previous_end), self.previous_end)
    }

    #[inline]
    fn add<T: Node>(&mut self, node: T) -> Id<T> {
        let array = T::array_mut(&mut self.nodes);
        array.push(node);
        Id::new(array.len() - 1)
    }

    #[inline]
    fn finish(&mut self, start: Start, kind: ExprKind) -> ExprId {
        self.add(Expr { kind, range: self.range_from(start), line: start.line })
    }

    #[inline]
    fn push<T: Node>(&mut self, item: T) {
        T::array_mut(&mut self.pending).push(item);
    }

    /// Collects the items that `fill` pushes.
    #[inline]
    fn list<T: Node>(&mut self, fill: impl FnOnce(&mut Self)) -> List<T> {
        let first = T::array(&self.pending).len();
        fill(self);
        let (pending, array) = (T::array_mut(&mut self.pending), T::array_mut(&mut self.nodes));
        let start = array.len();
        array.extend_from_slice(&pending[first..]);
        pending.truncate(first);
        List::new(start, array.len())
    }

    /// One or more items with `separator` between them.
    fn separated<T: Node>(&mut self, separator: TokenKind, mut item: impl FnMut(&mut Self) -> T) -> List<T> {
        self.list(|p| {
            loop {
                let next = item(p);
                p.push(next);
                if !p.eat(separator) {
                    break;
                }
            }
        })
    }

    /// Any number of items up to `closer`, with commas between them and perhaps after them.
    fn push_until<T: Node>(&mut self, closer: TokenKind, mut item: impl FnMut(&mut Self) -> T) {
        while self.kind != closer && self.kind != TokenKind::End {
            let next = item(self);
            self.push(next);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
    }

    fn ident(&mut self) -> Ident {
        if self.kind != TokenKind::Name {
            self.fail(Expected::Token(TokenKind::Name));
            return Ident { name: Symbol::EMPTY, range: TextRange::empty(self.previous_end) };
        }
        let ident = Ident { name: self.token().symbol(), range: self.token().range };
        self.bump();
        ident
    }

    /// Parses `rest` if the current token is `kind`.
    #[inline]
    fn after<T>(&mut self, kind: TokenKind, rest: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.eat(kind).then(|| rest(self))
    }
}
