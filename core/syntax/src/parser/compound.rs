//! Files, blocks and the statements that have them.

use super::{Expected, Parser};
use crate::TokenKind as T;
use crate::ast::*;

impl Parser<'_> {
    pub(super) fn file(&mut self) -> Block {
        self.next_line();
        self.list(|p| {
            while p.kind != T::End {
                p.statement();
            }
        })
    }

    pub(super) fn single_input(&mut self) -> Block {
        let body = self.list(|p| match p.kind {
            T::Newline => p.next_line(),
            _ => p.statement(),
        });
        self.expect_end_of_input();
        body
    }

    pub(super) fn eval_input(&mut self) -> Block {
        self.check_indentation();
        let start = self.start();
        let (value, range) = self.recovering(|p| {
            let value = p.expressions();
            p.expect_line_end();
            (value, p.range_from(start))
        });
        self.next_line();
        self.expect_end_of_input();
        self.list(|p| p.push(Stmt { kind: StmtKind::Expr(value), range, line: start.line, semicolon: false }))
    }

    fn expect_end_of_input(&mut self) {
        if self.kind != T::End {
            self.misplaced("only one statement or expression can stand here");
        }
    }

    /// Pushes the statements that start on the current line.
    fn statement(&mut self) {
        let (start, column) = (self.start(), self.column);
        self.check_indentation();
        let kind = match self.kind {
            _ if self.is_overindented() => StmtKind::Invalid(self.block(self.indent())),
            T::If => self.if_statement(),
            T::While => {
                let (condition, body) = self.clause(Self::named_expression);
                StmtKind::While { condition, body, otherwise: self.optional_clause(column, T::Else) }
            }
            T::Try => self.try_statement(),
            T::At => self.decorated(),
            T::Class => self.class(List::EMPTY),
            T::Def | T::For | T::With | T::Async => match self.keyword_after_async() {
                T::For => self.for_statement(),
                T::With => self.with_statement(),
                _ => self.function(List::EMPTY),
            },
            T::Elif | T::Else | T::Except | T::Finally => {
                self.stray_clause();
                StmtKind::Invalid(self.clause(Self::skip_header).1)
            }
            _ => {
                let broken_before = self.broken_lines.len();
                self.simple_statements();
                if self.broken_lines.len() == broken_before || self.column <= column || self.kind == T::End {
                    return;
                }
                let start = self.start();
                let kind = StmtKind::Invalid(self.block(column));
                return self.push(Stmt {
                    kind,
                    range: self.range_from(start),
                    line: start.line,
                    semicolon: false,
                });
            }
        };
        self.push(Stmt { kind, range: self.range_from(start), line: start.line, semicolon: false });
    }

    fn keyword_after_async(&self) -> T {
        if self.kind == T::Async { self.kind_at(self.at + 1) } else { self.kind }
    }

    /// The lines from here on that are indented past `outer_column`.
    fn block(&mut self, outer_column: u32) -> Block {
        self.indents.push(self.column);
        let block = self.nested(|p| p.list(|p| p.statements_past(outer_column)));
        self.indents.pop();
        block
    }

    fn statements_past(&mut self, outer_column: u32) {
        while self.kind != T::End && self.column > outer_column {
            self.statement();
        }
    }

    /// Parses a keyword, the rest of its header, a colon and a body.
    fn clause<H>(&mut self, header: impl Fn(&mut Self) -> H) -> (H, Block) {
        let (column, keyword) = (self.column, self.keyword_after_async());
        let header = self.recovering(|p| {
            let is_async = p.kind == T::Async;
            p.bump();
            if is_async {
                p.expect(if matches!(keyword, T::For | T::With) { keyword } else { T::Def });
            }
            let header = header(p);
            p.expect(T::Colon);
            header
        });
        if !matches!(self.kind, T::Newline | T::End) {
            let body = self.list(|p| {
                p.simple_statements();
                // An indented block cannot follow, but if one does, this is the header that it belongs to.
                if p.column > column {
                    p.nested(|p| p.statements_past(column));
                }
            });
            return (header, body);
        }
        self.next_line();
        if self.kind != T::End && self.column > column {
            return (header, self.block(column));
        }
        self.missing_block(keyword);
        (header, List::EMPTY)
    }

    fn at_clause(&self, column: u32, keyword: T) -> bool {
        self.kind == keyword && self.column == column
    }

    fn optional_clause(&mut self, column: u32, keyword: T) -> Block {
        if self.at_clause(column, keyword) { self.clause(|_| ()).1 } else { List::EMPTY }
    }

    fn if_statement(&mut self) -> StmtKind {
        let column = self.column;
        let branches = self.list(|p| {
            loop {
                let (condition, body) = p.clause(Self::named_expression);
                p.push(Branch { condition, body });
                if !p.at_clause(column, T::Elif) {
                    break;
                }
            }
        });
        StmtKind::If { branches, otherwise: self.optional_clause(column, T::Else) }
    }

    fn for_statement(&mut self) -> StmtKind {
        let (column, is_async) = (self.column, self.kind == T::Async);
        let ((target, iterable), body) = self.clause(|p| {
            let target = p.targets();
            p.expect(T::In);
            (target, p.expressions())
        });
        StmtKind::For(For {
            is_async,
            target,
            iterable,
            body,
            otherwise: self.optional_clause(column, T::Else),
        })
    }

    fn try_statement(&mut self) -> StmtKind {
        let column = self.column;
        let body = self.clause(|_| ()).1;
        if !self.at_clause(column, T::Except) && !self.at_clause(column, T::Finally) {
            self.misplaced("expected `except` or `finally` after the `try` block");
        }
        let handlers = self.list(|p| {
            while p.at_clause(column, T::Except) {
                let (keyword, line) = (p.token().range, p.token().line);
                let ((exception, name), body) = p.clause(|p| {
                    let exception = p.optional_expression();
                    (exception, exception.and_then(|_| p.after(T::As, Self::ident)))
                });
                p.push(Handler { keyword, line, exception, name, body });
            }
        });
        let otherwise = self.optional_clause(column, T::Else);
        StmtKind::Try(Try { body, handlers, otherwise, finally: self.optional_clause(column, T::Finally) })
    }

    fn with_statement(&mut self) -> StmtKind {
        let is_async = self.kind == T::Async;
        let (items, body) = self.clause(|p| {
            p.separated(T::Comma, |p| WithItem {
                manager: p.expression(),
                target: p.after(T::As, Self::target),
            })
        });
        StmtKind::With { is_async, items, body }
    }

    fn decorated(&mut self) -> StmtKind {
        let column = self.column;
        let decorators = self.list(|p| {
            while p.at_clause(column, T::At) {
                let decorator = p.recovering(Self::decorator);
                p.push(decorator);
                p.next_line();
            }
        });
        if self.column != column || !matches!(self.kind, T::Class | T::Def | T::Async) {
            self.misplaced("expected `def` or `class` after a decorator");
            let as_statement = |p: &mut Self, index: usize| {
                let id = p.nodes.expr_ids[index];
                let Expr { range, line, .. } = p.nodes.exprs[id.index()];
                p.push(Stmt { kind: StmtKind::Expr(id), range, line, semicolon: false });
            };
            let end = self.nodes.expr_ids.len();
            return StmtKind::Invalid(
                self.list(|p| (end - decorators.len()..end).for_each(|it| as_statement(p, it))),
            );
        }
        if self.kind == T::Class {
            return self.class(decorators);
        }
        if matches!(self.keyword_after_async(), T::For | T::With) {
            self.misplaced("expected `def` or `class` after a decorator");
        }
        self.function(decorators)
    }

    fn decorator(&mut self) -> ExprId {
        self.bump();
        let start = self.start();
        if self.kind != T::Name {
            self.fail(Expected::Token(T::Name));
        }
        let base = self.atom();
        let trailers = self.list(|p| {
            while p.kind == T::Dot {
                p.push_trailer();
            }
            if p.kind == T::OpenParen {
                p.push_trailer();
            }
        });
        self.expect_line_end();
        if trailers.is_empty() { base } else { self.finish(start, ExprKind::Chain { base, trailers }) }
    }

    fn function(&mut self, decorators: List<ExprId>) -> StmtKind {
        let is_async = self.kind == T::Async;
        let line = self.lexed.tokens[self.at + usize::from(is_async)].line;
        let ((name, params, returns), body) = self.clause(|p| {
            let name = p.ident();
            if p.kind != T::OpenParen {
                p.fail(Expected::Token(T::OpenParen));
                return (name, List::EMPTY, None);
            }
            let params = p.enclosed(T::CloseParen, |p| p.params(T::CloseParen));
            (name, params, p.after(T::Arrow, Self::expression))
        });
        StmtKind::Function(Function { decorators, is_async, name, params, returns, body, line })
    }

    fn class(&mut self, decorators: List<ExprId>) -> StmtKind {
        let line = self.token().line;
        let ((name, bases), body) =
            self.clause(|p| (p.ident(), if p.kind == T::OpenParen { p.arguments() } else { List::EMPTY }));
        StmtKind::Class(Class { decorators, name, bases, body, line })
    }
}
