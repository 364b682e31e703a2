//! Statements that fit on one line.

use super::expression::starts_expression;
use super::{Expected, Parser};
use crate::ast::*;
use crate::lexer::{Fault, MAX_NAME_BYTES};
use crate::{Symbol, TokenKind as T};

fn augmented(kind: T) -> Option<BinaryOp> {
    Some(match kind {
        T::PipeEqual => BinaryOp::Or,
        T::CaretEqual => BinaryOp::Xor,
        T::AmpersandEqual => BinaryOp::And,
        T::LshiftEqual => BinaryOp::Lshift,
        T::RshiftEqual => BinaryOp::Rshift,
        T::PlusEqual => BinaryOp::Add,
        T::MinusEqual => BinaryOp::Subtract,
        T::StarEqual => BinaryOp::Multiply,
        T::AtEqual => BinaryOp::MatMultiply,
        T::DoubleSlashEqual => BinaryOp::FloorDivide,
        T::SlashEqual => BinaryOp::TrueDivide,
        T::PercentEqual => BinaryOp::Modulo,
        T::DoubleStarEqual => BinaryOp::Power,
        _ => return None,
    })
}

impl Parser<'_> {
    /// Pushes the statements up to the end of the line, and moves to the next line.
    pub(super) fn simple_statements(&mut self) {
        let before = self.pending.stmts.len();
        self.recovering(|p| {
            p.pending.stmts.truncate(before);
            loop {
                let (start, first_token) = (p.start(), p.at);
                let kind = p.simple_statement();
                let range = p.range_from(start);
                if p.at == first_token {
                    break;
                }
                let goes_on = p.eat(T::Semicolon);
                let semicolon = goes_on && p.pending.stmts.len() == before;
                p.push(Stmt { kind, range, line: start.line, semicolon });
                if !goes_on || p.kind == T::Newline {
                    break;
                }
            }
            p.expect_line_end();
        });
        self.next_line();
    }

    fn simple_statement(&mut self) -> StmtKind {
        let rule: fn(&mut Self) -> StmtKind = match self.kind {
            T::Pass => |_| StmtKind::Pass,
            T::Break => |_| StmtKind::Break,
            T::Continue => |_| StmtKind::Continue,
            T::Del => |p| StmtKind::Delete(p.targets()),
            T::Return => |p| StmtKind::Return(starts_expression(p.kind).then(|| p.expressions())),
            T::Raise => Self::raise,
            T::Assert => |p| StmtKind::Assert {
                condition: p.expression(),
                message: p.after(T::Comma, Self::expression),
            },
            T::Global => |p| StmtKind::Global(p.separated(T::Comma, Self::ident)),
            T::Nonlocal => |p| StmtKind::Nonlocal(p.separated(T::Comma, Self::ident)),
            T::Import => Self::import,
            T::From => Self::import_from,
            T::Yield => return StmtKind::Expr(self.yield_expression()),
            _ => return self.expression_or_assignment(),
        };
        self.bump();
        rule(self)
    }

    fn assigned_value(&mut self) -> ExprId {
        if self.kind == T::Yield { self.yield_expression() } else { self.starred_expressions() }
    }

    fn expression_or_assignment(&mut self) -> StmtKind {
        let target = self.starred_expressions();
        if self.kind == T::Equal {
            let mut value = target;
            let targets = self.list(|p| {
                while p.eat(T::Equal) {
                    p.push(value);
                    value = p.assigned_value();
                }
            });
            StmtKind::Assign { targets, value }
        } else if let Some(annotation) = self.after(T::Colon, Self::expression) {
            StmtKind::AnnAssign { target, annotation, value: self.after(T::Equal, Self::assigned_value) }
        } else if let Some(op) = augmented(self.kind) {
            self.bump();
            StmtKind::AugAssign { target, op, value: self.assigned_value() }
        } else {
            StmtKind::Expr(target)
        }
    }

    fn raise(&mut self) -> StmtKind {
        let exception = self.optional_expression();
        StmtKind::Raise { exception, cause: exception.and_then(|_| self.after(T::From, Self::expression)) }
    }

    fn dotted_name(&mut self) -> DottedName {
        let start = self.start();
        let parts = self.separated(T::Dot, Self::ident);
        let idents = &self.nodes.idents[self.nodes.idents.len() - parts.len()..];
        if let [only] = idents {
            return DottedName { parts, whole: only.name };
        }
        let joined =
            idents.iter().map(|part| self.lexed.symbols.bytes(part.name)).collect::<Vec<_>>().join(&b'.');
        if joined.len() > MAX_NAME_BYTES {
            self.fail_with(Fault::long_name(self.range_from(start)));
        }
        DottedName { parts, whole: self.lexed.symbols.intern(&joined) }
    }

    fn import(&mut self) -> StmtKind {
        StmtKind::Import(self.separated(T::Comma, |p| ImportedModule {
            module: p.dotted_name(),
            alias: p.after(T::As, Self::ident),
        }))
    }

    fn import_from(&mut self) -> StmtKind {
        let mut level = 0;
        while matches!(self.kind, T::Dot | T::Ellipsis) {
            level += u32::from(self.token().range.len());
            self.bump();
        }
        let module = if level == 0 || self.kind == T::Name {
            self.dotted_name()
        } else {
            DottedName { parts: List::EMPTY, whole: Symbol::EMPTY }
        };
        self.expect(T::Import);
        let star = Some(self.token().range).filter(|_| self.eat(T::Star));
        let names = match self.kind {
            _ if star.is_some() => List::EMPTY,
            T::OpenParen => self.enclosed(T::CloseParen, Self::imported_names),
            _ => self.imported_names(),
        };
        StmtKind::ImportFrom { level, module, names, star }
    }

    fn imported_names(&mut self) -> List<ImportedName> {
        self.list(|p| {
            loop {
                let name = ImportedName { name: p.ident(), alias: p.after(T::As, Self::ident) };
                p.push(name);
                if !p.eat(T::Comma) || p.kind != T::Name {
                    break;
                }
            }
        })
    }

    pub(super) fn expect_line_end(&mut self) {
        if self.kind != T::Newline {
            self.fail(Expected::Token(T::Newline));
        }
    }
}
