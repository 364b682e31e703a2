//! Names, literals and displays, and the calls, indexes and attributes that trail them.

use super::{Expected, Parser, Start};
use crate::TokenKind as T;
use crate::ast::*;

impl Parser<'_> {
    pub(super) fn chain(&mut self, start: Start) -> ExprId {
        let base = self.atom();
        if !matches!(self.kind, T::Dot | T::OpenParen | T::OpenBracket) {
            return base;
        }
        let trailers = self.list(|p| {
            while matches!(p.kind, T::Dot | T::OpenParen | T::OpenBracket) {
                p.push_trailer();
            }
        });
        self.finish(start, ExprKind::Chain { base, trailers })
    }

    pub(super) fn push_trailer(&mut self) {
        let start = self.start();
        let kind = match self.kind {
            T::OpenParen => TrailerKind::Call(self.arguments()),
            T::OpenBracket => TrailerKind::Index(self.enclosed(T::CloseBracket, |p| {
                p.bare_tuple(TupleStyle::Bare, Some(T::Colon), Self::subscript)
            })),
            _ => {
                self.bump();
                TrailerKind::Attribute(self.ident())
            }
        };
        self.push(Trailer { kind, range: self.range_from(start), line: start.line });
    }

    pub(super) fn arguments(&mut self) -> List<Arg> {
        self.enclosed(T::CloseParen, |p| p.list(|p| p.push_until(T::CloseParen, Self::argument)))
    }

    fn argument(&mut self) -> Arg {
        let start = self.start();
        let mut kind = match self.kind {
            T::Star => ArgKind::Star,
            T::DoubleStar => ArgKind::DoubleStar,
            _ => ArgKind::Positional,
        };
        if kind != ArgKind::Positional {
            self.bump();
        }
        let mut value = self.expression();
        let bare = kind == ArgKind::Positional && matches!(self.kind, T::For | T::Walrus);
        if bare && self.kind == T::For {
            let element = DictItem { key: value, value: None, line: start.line };
            let generator = self.comprehension(ComprehensionKind::Generator, element);
            value = self.finish(start, generator);
        } else if bare {
            value = self.rest_of_named(start, value);
        } else if kind == ArgKind::Positional && self.eat(T::Equal) {
            (kind, value) = (ArgKind::Keyword(value), self.expression());
        }
        Arg { kind, value, range: self.range_from(start), line: start.line, bare }
    }

    fn subscript(&mut self) -> ExprId {
        let start = self.start();
        let lower = (self.kind != T::Colon).then(|| self.expression());
        if let Some(index) = lower.filter(|_| self.kind != T::Colon) {
            return index;
        }
        self.bump();
        let upper = self.optional_expression();
        let step = self.after(T::Colon, Self::optional_expression).flatten();
        self.finish(start, ExprKind::Slice { lower, upper, step })
    }

    pub(super) fn atom(&mut self) -> ExprId {
        let start = self.start();
        let symbol = self.token().symbol();
        let kind = match self.kind {
            T::Name => ExprKind::Name(symbol),
            T::Int => ExprKind::Int(symbol),
            T::Float => ExprKind::Float(symbol),
            T::Str => ExprKind::Str(symbol),
            T::Bytes => ExprKind::Bytes(symbol),
            T::None => ExprKind::None,
            T::True => ExprKind::Bool(true),
            T::False => ExprKind::Bool(false),
            T::Ellipsis => ExprKind::Ellipsis,
            T::Debug => ExprKind::Debug,
            T::OpenParen => return self.parenthesized(T::CloseParen),
            T::OpenBracket | T::OpenBrace | T::FStringStart | T::TStringStart => {
                let kind = match self.kind {
                    T::OpenBracket => self.enclosed(T::CloseBracket, Self::list_display),
                    T::OpenBrace => self.enclosed(T::CloseBrace, Self::brace_display),
                    T::FStringStart => ExprKind::FString { template: symbol, fields: self.interpolations() },
                    _ => ExprKind::TString(self.interpolations()),
                };
                return self.finish(start, kind);
            }
            _ => {
                self.fail(Expected::Expression);
                return self.finish(start, ExprKind::Missing);
            }
        };
        self.bump();
        self.finish(start, kind)
    }

    /// The fields of an f-string, or the arguments that the lexer made of a t-string.
    fn interpolations(&mut self) -> List<ExprId> {
        let is_template = self.kind == T::TStringStart;
        self.bump();
        let parts = self.list(|p| {
            if is_template {
                let start = p.start();
                let items = p.atoms_while(|kind| kind == T::Str);
                let style = TupleStyle::Parenthesized { line: start.line };
                let fixed_parts = p.finish(start, ExprKind::Tuple { items, style });
                p.push(fixed_parts);
            }
            while !matches!(p.kind, T::StringEnd | T::End) {
                let part = if p.kind == T::FieldStart { p.parenthesized(T::FieldEnd) } else { p.atom() };
                p.push(part);
            }
        });
        self.expect(T::StringEnd);
        parts
    }

    fn atoms_while(&mut self, goes_on: impl Fn(T) -> bool) -> List<ExprId> {
        self.list(|p| {
            while goes_on(p.kind) {
                let next = p.atom();
                p.push(next);
            }
        })
    }

    fn item(&mut self) -> ExprId {
        self.starred_or(Self::named_expression)
    }

    fn items_after(&mut self, first: ExprId, closer: T) -> List<ExprId> {
        self.list(|p| {
            p.push(first);
            if p.eat(T::Comma) {
                p.push_until(closer, Self::item);
            }
        })
    }

    fn parenthesized(&mut self, closer: T) -> ExprId {
        let mut start = self.start();
        if closer == T::FieldEnd {
            start.offset = self.token().range.end();
        }
        // Parentheses that only group give the expression inside, and no node.
        let inside = self.enclosed(closer, |p| {
            let line = p.token().line;
            if p.kind == closer {
                return Err(ExprKind::Tuple {
                    items: List::EMPTY,
                    style: TupleStyle::Parenthesized { line },
                });
            }
            if p.kind == T::Yield {
                return Ok(p.yield_expression());
            }
            let first = p.item();
            match p.kind {
                T::For => Err(
                    p.comprehension(ComprehensionKind::Generator, DictItem { key: first, value: None, line })
                ),
                T::Comma => Err(p.tuple(first, line, closer)),
                _ => Ok(first),
            }
        });
        inside.unwrap_or_else(|kind| self.finish(start, kind))
    }

    /// The board gives a constant tuple the line of its second item, if a second comma follows that.
    fn tuple(&mut self, first: ExprId, first_line: u32, closer: T) -> ExprKind {
        let second = self.at + 1 + usize::from(self.kind_at(self.at + 1) == T::Newline);
        let items = self.items_after(first, closer);
        let last = self.at - 1 - usize::from(self.kind_at(self.at - 1) == T::Newline);
        let two_commas = items.len() > 2 || items.len() == 2 && self.kind_at(last) == T::Comma;
        let line = if two_commas { self.lexed.tokens[second].line } else { first_line };
        ExprKind::Tuple { items, style: TupleStyle::Parenthesized { line } }
    }

    fn list_display(&mut self) -> ExprKind {
        if self.kind == T::CloseBracket {
            return ExprKind::List(List::EMPTY);
        }
        let line = self.token().line;
        let first = self.item();
        if self.kind == T::For {
            return self.comprehension(ComprehensionKind::List, DictItem { key: first, value: None, line });
        }
        ExprKind::List(self.items_after(first, T::CloseBracket))
    }

    fn dict_item(&mut self) -> DictItem {
        let line = self.token().line;
        DictItem { key: self.expression(), value: self.after(T::Colon, Self::expression), line }
    }

    fn brace_display(&mut self) -> ExprKind {
        if self.kind == T::CloseBrace {
            return ExprKind::Dict(List::EMPTY);
        }
        let first = self.dict_item();
        if self.kind == T::For {
            let kind = if first.value.is_some() { ComprehensionKind::Dict } else { ComprehensionKind::Set };
            return self.comprehension(kind, first);
        }
        let before = self.pending.dict_items.len();
        self.push(first);
        if self.eat(T::Comma) {
            self.push_until(T::CloseBrace, Self::dict_item);
        }
        let items = self.pending.dict_items.split_off(before);
        if items.iter().any(|item| item.value.is_some()) {
            ExprKind::Dict(self.list(|p| p.pending.dict_items.extend(items)))
        } else {
            ExprKind::Set(self.list(|p| items.iter().for_each(|item| p.push(item.key))))
        }
    }

    fn comprehension(&mut self, kind: ComprehensionKind, element: DictItem) -> ExprKind {
        let clauses = self.list(|p| {
            loop {
                let clause = if p.eat(T::For) {
                    let target = p.targets();
                    p.expect(T::In);
                    Clause::For { target, iterable: p.disjunction() }
                } else if p.eat(T::If) {
                    Clause::If(p.unconditional())
                } else {
                    break;
                };
                p.push(clause);
            }
        });
        ExprKind::Comprehension(self.add(Comprehension { kind, element, clauses }))
    }
}
