//! Expressions made of operators, and lists of expressions.

use super::{Parser, Start};
use crate::TokenKind as T;
use crate::ast::*;

/// How tightly operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    Not,
    Compare,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Sign,
}

#[inline]
fn arithmetic(kind: T) -> Option<(BinaryOp, Level, Level)> {
    Some(match kind {
        T::Pipe => (BinaryOp::Or, Level::BitOr, Level::BitXor),
        T::Caret => (BinaryOp::Xor, Level::BitXor, Level::BitAnd),
        T::Ampersand => (BinaryOp::And, Level::BitAnd, Level::Shift),
        T::Lshift => (BinaryOp::Lshift, Level::Shift, Level::Sum),
        T::Rshift => (BinaryOp::Rshift, Level::Shift, Level::Sum),
        T::Plus => (BinaryOp::Add, Level::Sum, Level::Product),
        T::Minus => (BinaryOp::Subtract, Level::Sum, Level::Product),
        T::Star => (BinaryOp::Multiply, Level::Product, Level::Sign),
        T::At => (BinaryOp::MatMultiply, Level::Product, Level::Sign),
        T::DoubleSlash => (BinaryOp::FloorDivide, Level::Product, Level::Sign),
        T::Slash => (BinaryOp::TrueDivide, Level::Product, Level::Sign),
        T::Percent => (BinaryOp::Modulo, Level::Product, Level::Sign),
        _ => return None,
    })
}

#[inline]
fn infix_level(kind: T) -> Option<Level> {
    match kind {
        T::Or => Some(Level::Or),
        T::And => Some(Level::And),
        T::Less
        | T::More
        | T::EqualEqual
        | T::LessEqual
        | T::MoreEqual
        | T::NotEqual
        | T::In
        | T::Not
        | T::Is => Some(Level::Compare),
        _ => arithmetic(kind).map(|(_, level, _)| level),
    }
}

pub(super) fn starts_expression(kind: T) -> bool {
    matches!(kind, T::Name | T::Int | T::Float | T::Str | T::Bytes | T::FStringStart | T::TStringStart)
        || matches!(kind, T::None | T::True | T::False | T::Debug | T::Ellipsis | T::Invalid)
        || matches!(kind, T::OpenParen | T::OpenBracket | T::OpenBrace)
        || matches!(kind, T::Plus | T::Minus | T::Tilde | T::Not | T::Lambda | T::Await)
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> ExprId {
        if self.kind == T::Lambda {
            return self.lambda(Self::expression);
        }
        let start = self.start();
        let then = self.disjunction();
        if !self.eat(T::If) {
            return then;
        }
        let condition = self.disjunction();
        self.expect(T::Else);
        let otherwise = self.nested(Self::expression);
        self.finish(start, ExprKind::Conditional { then, condition, otherwise })
    }

    pub(super) fn optional_expression(&mut self) -> Option<ExprId> {
        starts_expression(self.kind).then(|| self.expression())
    }

    /// An expression in which `if` would belong to the comprehension around it.
    pub(super) fn unconditional(&mut self) -> ExprId {
        if self.kind == T::Lambda { self.lambda(Self::unconditional) } else { self.disjunction() }
    }

    pub(super) fn named_expression(&mut self) -> ExprId {
        let start = self.start();
        let target = self.expression();
        self.rest_of_named(start, target)
    }

    pub(super) fn rest_of_named(&mut self, start: Start, target: ExprId) -> ExprId {
        match self.after(T::Walrus, Self::expression) {
            Some(value) => self.finish(start, ExprKind::Named { target, value }),
            None => target,
        }
    }

    pub(super) fn disjunction(&mut self) -> ExprId {
        self.operators(Level::Or)
    }

    /// An expression without comparisons, so that an `in` may follow it.
    pub(super) fn target(&mut self) -> ExprId {
        self.operators(Level::BitOr)
    }

    #[inline]
    pub(super) fn starred_or(&mut self, plain: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let start = self.start();
        match self.after(T::Star, Self::target) {
            Some(value) => self.finish(start, ExprKind::Starred(value)),
            None => plain(self),
        }
    }

    /// One item, or a tuple without parentheses. `also` is a token that starts an item but no expression.
    #[inline]
    pub(super) fn bare_tuple(
        &mut self,
        style: TupleStyle,
        also: Option<T>,
        item: impl Fn(&mut Self) -> ExprId,
    ) -> ExprId {
        let start = self.start();
        let first = item(self);
        if self.kind != T::Comma {
            return first;
        }
        let items = self.list(|p| {
            p.push(first);
            while p.eat(T::Comma) && (starts_expression(p.kind) || Some(p.kind) == also) {
                let next = item(p);
                p.push(next);
            }
        });
        self.finish(start, ExprKind::Tuple { items, style })
    }

    pub(super) fn expressions(&mut self) -> ExprId {
        self.bare_tuple(TupleStyle::Bare, None, Self::expression)
    }

    pub(super) fn starred_expressions(&mut self) -> ExprId {
        self.bare_tuple(TupleStyle::Bare, Some(T::Star), |p| p.starred_or(Self::expression))
    }

    pub(super) fn targets(&mut self) -> ExprId {
        self.bare_tuple(TupleStyle::Targets, Some(T::Star), |p| p.starred_or(Self::target))
    }

    pub(super) fn yield_expression(&mut self) -> ExprId {
        let start = self.start();
        self.bump();
        let kind = match self.after(T::From, Self::expression) {
            Some(source) => ExprKind::YieldFrom(source),
            None => ExprKind::Yield(starts_expression(self.kind).then(|| self.expressions())),
        };
        self.finish(start, kind)
    }

    fn lambda(&mut self, body: fn(&mut Self) -> ExprId) -> ExprId {
        let start = self.start();
        self.bump();
        self.nested(|p| {
            let params = p.params(T::Colon);
            p.expect(T::Colon);
            let body = body(p);
            p.finish(start, ExprKind::Lambda { params, body })
        })
    }

    /// Parameters up to `closer`. A lambda's end at a colon, and so have no annotations.
    pub(super) fn params(&mut self, closer: T) -> List<Param> {
        self.list(|p| {
            p.push_until(closer, |p| {
                let start = p.start();
                let kind = match p.kind {
                    T::Star => ParamKind::Star,
                    T::DoubleStar => ParamKind::DoubleStar,
                    _ => ParamKind::Plain,
                };
                if kind != ParamKind::Plain {
                    p.bump();
                }
                let name = (kind != ParamKind::Star || p.kind == T::Name).then(|| p.ident());
                let annotated = name.is_some() && closer != T::Colon;
                let annotation = annotated.then(|| p.after(T::Colon, Self::expression)).flatten();
                let default =
                    (kind == ParamKind::Plain).then(|| p.after(T::Equal, Self::expression)).flatten();
                let range = p.range_from(start);
                if p.is_stub && crate::token::starts_with_slash(&p.lexed.tokens[p.at..]) {
                    p.bump();
                    p.bump();
                }
                Param { kind, name, annotation, default, range, line: start.line }
            });
        })
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    fn operators(&mut self, loosest: Level) -> ExprId {
        let start = self.start();
        let mut left = match self.kind {
            T::Not if loosest <= Level::Not => self.unary(UnaryOp::Not, Level::Not),
            T::Plus => self.unary(UnaryOp::Positive, Level::Sign),
            T::Minus => self.unary(UnaryOp::Negative, Level::Sign),
            T::Tilde => self.unary(UnaryOp::Invert, Level::Sign),
            _ => self.power(),
        };
        while let Some(level) = infix_level(self.kind).filter(|&level| level >= loosest) {
            let kind = match level {
                Level::Or => self.logical(left, LogicalOp::Or, T::Or, Level::And),
                Level::And => self.logical(left, LogicalOp::And, T::And, Level::Not),
                Level::Compare => ExprKind::Compare { first: left, rest: self.comparisons() },
                _ => ExprKind::Binary { first: left, rest: self.operands(level) },
            };
            left = self.finish(start, kind);
        }
        left
    }

    fn unary(&mut self, op: UnaryOp, level: Level) -> ExprId {
        let start = self.start();
        self.bump();
        let operand = self.nested(|p| p.operators(level));
        self.finish(start, ExprKind::Unary { op, operand })
    }

    fn logical(&mut self, first: ExprId, op: LogicalOp, token: T, tighter: Level) -> ExprKind {
        let operands = self.list(|p| {
            p.push(first);
            while let Some(next) = p.after(token, |p| p.operators(tighter)) {
                p.push(next);
            }
        });
        ExprKind::Logical { op, operands }
    }

    fn comparisons(&mut self) -> List<Comparison> {
        self.list(|p| {
            while infix_level(p.kind) == Some(Level::Compare) {
                let token = p.kind;
                p.bump();
                let op = match token {
                    T::Less => CompareOp::Less,
                    T::More => CompareOp::More,
                    T::EqualEqual => CompareOp::Equal,
                    T::LessEqual => CompareOp::LessEqual,
                    T::MoreEqual => CompareOp::MoreEqual,
                    T::NotEqual => CompareOp::NotEqual,
                    T::In => CompareOp::In,
                    T::Is if p.eat(T::Not) => CompareOp::IsNot,
                    T::Is => CompareOp::Is,
                    _ => {
                        p.expect(T::In);
                        CompareOp::NotIn
                    }
                };
                let value = p.target();
                p.push(Comparison { op, value });
            }
        })
    }

    fn operands(&mut self, level: Level) -> List<Operand> {
        self.list(|p| {
            while let Some((op, _, tighter)) = arithmetic(p.kind).filter(|&(_, found, _)| found == level) {
                p.bump();
                let value = p.operators(tighter);
                p.push(Operand { op, value });
            }
        })
    }

    #[inline]
    fn power(&mut self) -> ExprId {
        let start = self.start();
        let first = if self.eat(T::Await) {
            let awaited = self.chain(Start { line: start.line, ..self.start() });
            self.finish(start, ExprKind::Await(awaited))
        } else {
            self.chain(start)
        };
        if !self.eat(T::DoubleStar) {
            return first;
        }
        let value = self.nested(|p| p.operators(Level::Sign));
        let rest = self.list(|p| p.push(Operand { op: BinaryOp::Power, value }));
        self.finish(start, ExprKind::Binary { first, rest })
    }
}
