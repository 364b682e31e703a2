//! Expressions.

use super::{Parser, Problem};
use crate::ast::{ExprId, ExprKind, Field, Key, Suffix, SuffixKind};
use crate::number;
use crate::token::TokenKind as T;

const UNARY_POWER: u8 = 8;

/// How tightly a binary operator holds what is on its left and on its right.
fn binding_power(operator: T) -> Option<(u8, u8)> {
    Some(match operator {
        T::Or => (1, 1),
        T::And => (2, 2),
        T::Equal | T::NotEqual | T::Less | T::LessEqual | T::Greater | T::GreaterEqual => (3, 3),
        T::Concat => (5, 4),
        T::Plus | T::Minus => (6, 6),
        T::Star | T::Slash | T::Percent => (7, 7),
        T::Caret => (10, 9),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> ExprId {
        self.operand(0)
    }

    pub(super) fn expressions(&mut self) -> Vec<ExprId> {
        let mut list = vec![self.expression()];
        while self.eat(T::Comma) {
            list.push(self.expression());
        }
        list
    }

    /// With all the operators that bind tighter than `floor`.
    fn operand(&mut self, floor: u8) -> ExprId {
        self.nested(|p| {
            let start = p.at;
            let first = p.simple();
            let mut rest = Vec::new();
            while let Some((_, right)) = binding_power(p.kind()).filter(|&(left, _)| left > floor) {
                let operator = p.kind();
                p.bump();
                rest.push((operator, p.operand(right)));
            }
            if rest.is_empty() { first } else { p.expr(start, ExprKind::Binary(first, rest)) }
        })
    }

    fn simple(&mut self) -> ExprId {
        let (start, token) = (self.at, *self.token());
        let kind = match (token.kind, token.symbol) {
            (T::Nil, _) => ExprKind::Nil,
            (T::True | T::False, _) => ExprKind::Boolean(token.kind == T::True),
            (T::Number, _) => ExprKind::Number(number::parse(self.written(start)).unwrap_or(0.0)),
            (T::String, Some(value)) => ExprKind::String(value),
            (T::Dots, _) => {
                if !self.function.is_vararg {
                    self.report(Problem::NoVararg);
                }
                ExprKind::Vararg
            }
            (T::Not | T::Minus | T::Hash, _) => {
                self.bump();
                let operand = self.operand(UNARY_POWER);
                return self.expr(start, ExprKind::Unary(token.kind, operand));
            }
            (T::Function, _) => {
                self.bump();
                return self.function(start, self.at, None);
            }
            (T::LBrace, _) => return self.table(),
            _ => return self.chain(),
        };
        self.bump();
        self.expr(start, kind)
    }

    pub(super) fn chain(&mut self) -> ExprId {
        let start = self.at;
        let kind = match self.kind() {
            T::Name => ExprKind::Name(self.bump()),
            T::LParen => {
                let opener = self.open(T::RParen);
                let inner = self.expression();
                self.close_bracket(opener, Problem::Unclosed(opener));
                ExprKind::Parenthesized(inner)
            }
            _ => {
                self.report(Problem::NoExpression);
                return self.expr(start, ExprKind::Missing);
            }
        };
        let first = self.expr(start, kind);
        let mut suffixes: Vec<Suffix> = Vec::new();
        loop {
            let start = self.at;
            let after_method = matches!(suffixes.last(), Some(Suffix { kind: SuffixKind::Method(_), .. }));
            let kind = match self.kind() {
                T::LParen => SuffixKind::Call(self.arguments()),
                T::LBrace | T::String => SuffixKind::Call(vec![self.simple()]),
                _ if after_method => {
                    self.report(Problem::NoArguments);
                    SuffixKind::Call(Vec::new())
                }
                T::Dot | T::Colon => {
                    let kind = if self.kind() == T::Dot { SuffixKind::Field } else { SuffixKind::Method };
                    self.bump();
                    kind(self.name())
                }
                T::LBracket => SuffixKind::Index(self.index()),
                _ => break,
            };
            suffixes.push(Suffix { span: self.span_from(start), kind });
        }
        if suffixes.is_empty() { first } else { self.expr(start, ExprKind::Chain(first, suffixes)) }
    }

    fn index(&mut self) -> ExprId {
        let opener = self.open(T::RBracket);
        let key = self.expression();
        self.close_bracket(opener, Problem::Expected(T::RBracket));
        key
    }

    fn arguments(&mut self) -> Vec<ExprId> {
        if self.token().line != self.previous().line {
            self.report(Problem::Ambiguous);
        }
        let opener = self.open(T::RParen);
        let mut arguments = if self.kind() == T::RParen { Vec::new() } else { self.expressions() };
        while self.resume_list(opener) {
            arguments.extend(self.expressions());
        }
        arguments
    }

    fn table(&mut self) -> ExprId {
        let opener = self.open(T::RBrace);
        let mut fields = Vec::new();
        loop {
            while self.kind() != T::RBrace {
                fields.push(self.field());
                if !self.eat(T::Comma) && !self.eat(T::Semicolon) {
                    break;
                }
            }
            if !self.resume_list(opener) {
                return self.expr(opener.token, ExprKind::Table(fields));
            }
        }
    }

    fn field(&mut self) -> Field {
        let (start, next) = (self.at, *self.tree.token(self.at + 1));
        let key = match self.kind() {
            T::Name => {
                // luac reads one token ahead here, and its line moves with it.
                self.tree.tokens[start as usize].line = next.line;
                if next.kind == T::Assign { Key::Name(self.bump()) } else { Key::Position }
            }
            T::LBracket => Key::Computed(self.index()),
            _ => Key::Position,
        };
        if key != Key::Position {
            self.expect(T::Assign);
        }
        Field { start, key, value: self.expression() }
    }
}
