//! Blocks and statements.

use super::{FunctionState, Opener, Parser, Problem};
use crate::MAX_NESTING;
use crate::ast::{Block, ExprId, ExprKind, Function, Stmt, StmtId, StmtKind, Suffix, SuffixKind};
use crate::token::{TokenId, TokenKind as T};

impl Parser<'_> {
    /// Stops before the token that closes `opener`, or one that closes something around it.
    pub(super) fn block(&mut self, opener: Option<Opener>) -> Block {
        self.nested(|p| {
            let (start, mut statements) = (p.at, Vec::new());
            let mut finished_by = None;
            while !p.is_block_end(opener) {
                if p.is_fresh_start() && (p.token().starts_line || !p.recovering) {
                    p.recovering = false;
                }
                if opener.is_none() {
                    p.misaligned = None;
                }
                let start = p.at;
                let kind = if p.kind().ends_block() {
                    p.report(Problem::Stray);
                    p.broken_statement()
                } else {
                    if let Some(last) = finished_by {
                        p.report(Problem::AfterLast(opener, last));
                    }
                    if p.recovering && !p.is_fresh_start() { p.broken_statement() } else { p.statement() }
                };
                finished_by = matches!(kind, StmtKind::Return(_) | StmtKind::Break).then_some(start);
                statements.push(StmtId(p.tree.stmts.len() as u32));
                p.tree.stmts.push(Stmt { span: p.span_from(start), kind });
                p.eat(T::Semicolon);
            }
            Block { span: p.span_from(start), statements }
        })
    }

    fn is_block_end(&self, opener: Option<Opener>) -> bool {
        match (self.kind(), opener) {
            (T::Eof, _) => true,
            (kind, Some(_)) => kind.ends_block(),
            (_, None) => false,
        }
    }

    fn loop_body(&mut self, opener: Opener) -> Block {
        let outer = std::mem::replace(&mut self.function.in_loop, true);
        let body = self.block(Some(opener));
        self.function.in_loop = outer;
        body
    }

    fn statement(&mut self) -> StmtKind {
        match self.kind() {
            T::If => self.if_statement(),
            T::For => self.for_statement(),
            T::Function => self.function_statement(),
            T::Local => self.local_statement(),
            T::While => {
                let opener = self.open(T::End);
                let condition = self.expression();
                self.end_header(T::Do);
                let body = self.loop_body(opener);
                self.close(opener);
                StmtKind::While { condition, body }
            }
            T::Do => {
                let opener = self.open(T::End);
                let body = self.block(Some(opener));
                self.close(opener);
                StmtKind::Do(body)
            }
            T::Repeat => {
                let opener = self.open(T::Until);
                let body = self.loop_body(opener);
                self.close(opener);
                StmtKind::Repeat { body, condition: self.expression() }
            }
            T::Return => {
                self.bump();
                let bare = self.kind().ends_block() || self.kind() == T::Semicolon;
                StmtKind::Return(if bare { Vec::new() } else { self.expressions() })
            }
            T::Break => {
                self.bump();
                if !self.function.in_loop {
                    self.report(Problem::NoLoop);
                }
                StmtKind::Break
            }
            T::Name | T::LParen => self.call_or_assignment(),
            _ => {
                self.report(Problem::NoStatement);
                self.broken_statement()
            }
        }
    }

    fn if_statement(&mut self) -> StmtKind {
        let opener = self.open(T::End);
        let mut branches = Vec::new();
        loop {
            let condition = self.expression();
            self.end_header(T::Then);
            branches.push((condition, self.block(Some(opener))));
            if !self.eat(T::Elseif) {
                break;
            }
        }
        let otherwise = self.eat(T::Else).then(|| self.block(Some(opener)));
        self.close(opener);
        StmtKind::If { branches, otherwise }
    }

    fn for_statement(&mut self) -> StmtKind {
        let opener = self.open(T::End);
        let mut names = Vec::from_iter(self.name());
        let numeric = self.eat(T::Assign);
        let mut values = Vec::new();
        if numeric {
            values.push(self.expression());
            self.expect(T::Comma);
            values.push(self.expression());
            if self.eat(T::Comma) {
                values.push(self.expression());
            }
        } else if matches!(self.kind(), T::Comma | T::In) {
            while self.eat(T::Comma) {
                names.extend(self.name());
            }
            self.expect(T::In);
            values = self.expressions();
        } else {
            self.report(Problem::ForKind);
        }
        self.end_header(T::Do);
        let body = self.loop_body(opener);
        self.close(opener);
        StmtKind::For { numeric, names, values, body }
    }

    fn function_statement(&mut self) -> StmtKind {
        let keyword = self.bump();
        let start = self.at;
        let kind = self.name().map_or(ExprKind::Missing, ExprKind::Name);
        let mut target = self.expr(start, kind);
        let (mut suffixes, mut colon) = (Vec::new(), None);
        while colon.is_none() && matches!(self.kind(), T::Dot | T::Colon) {
            colon = (self.kind() == T::Colon).then_some(self.at);
            let start = self.bump();
            let kind = SuffixKind::Field(self.name());
            suffixes.push(Suffix { span: self.span_from(start), kind });
        }
        if !suffixes.is_empty() {
            target = self.expr(start, ExprKind::Chain(target, suffixes));
        }
        StmtKind::Function { target, function: self.function(keyword, keyword, colon) }
    }

    fn local_statement(&mut self) -> StmtKind {
        self.bump();
        if self.kind() == T::Function {
            let keyword = self.bump();
            let name = self.name();
            let function = self.function(keyword, self.at, None);
            return name
                .map_or(StmtKind::Broken(vec![function]), |name| StmtKind::LocalFunction { name, function });
        }
        let mut names = Vec::from_iter(self.name());
        while self.eat(T::Comma) {
            names.extend(self.name());
        }
        StmtKind::Local { names, values: if self.eat(T::Assign) { self.expressions() } else { Vec::new() } }
    }

    /// From the `(` on. The expression starts there too.
    pub(super) fn function(
        &mut self,
        keyword: TokenId,
        defined_at: TokenId,
        colon: Option<TokenId>,
    ) -> ExprId {
        let (start, line) = (self.at, self.tree.token(defined_at).line);
        let (mut parameters, mut dots) = (Vec::new(), None);
        if self.expect(T::LParen) {
            let mut more = self.kind() != T::RParen;
            while more {
                match self.kind() {
                    T::Name => parameters.push(self.bump()),
                    T::Dots => dots = Some(self.bump()),
                    _ => self.report(Problem::NoParameter),
                }
                more = dots.is_none() && self.eat(T::Comma);
            }
        }
        self.end_header(T::RParen);

        let opener = Opener { token: keyword, line, closer: T::End };
        let inner = FunctionState { line, is_vararg: dots.is_some(), in_loop: false };
        let outer = std::mem::replace(&mut self.function, inner);
        let body = self.block(Some(opener));
        self.function = outer;
        self.close(opener);
        let start = if keyword + 1 == start { keyword } else { start };
        self.expr(start, ExprKind::Function(Box::new(Function { defined_at, colon, parameters, dots, body })))
    }

    fn call_or_assignment(&mut self) -> StmtKind {
        let mut targets = vec![self.chain()];
        if self.tree.is_call(targets[0]) {
            return StmtKind::Call(targets[0]);
        }
        loop {
            let last = targets[targets.len() - 1];
            let is_place = matches!(self.tree[last].kind, ExprKind::Name(_) | ExprKind::Chain(..));
            if !is_place || self.tree.is_call(last) {
                self.report(Problem::NoPlace(self.tree[last].span));
            }
            if !self.eat(T::Comma) {
                break;
            }
            targets.push(self.chain());
            let limit = MAX_NESTING.saturating_sub(self.depth);
            if targets.len() as u32 == limit + 2 {
                self.report(Problem::TooManyTargets(limit));
            }
        }
        if self.eat(T::Assign) {
            return StmtKind::Assign { targets, values: self.expressions() };
        }
        self.report(Problem::NoAssignment(self.span_from(self.tree[targets[0]].span.start)));
        StmtKind::Broken(targets)
    }
}
