//! Blocks, and the statements that neither branch nor define.

use ferrule_syntax::ast::*;
use ferrule_syntax::{Mode, Symbol, TextRange};

use super::Generator;
use super::expression::binary_op;
use crate::bytecode::Instruction as I;
use crate::debug::StopKind;
use crate::emit::Note;
use crate::fold::Fold;
use crate::scope::{Access, NameKind, ScopeId, ScopeKind};

impl Generator<'_, '_> {
    pub(super) fn block(&mut self, block: Block) {
        match &self.tree[block] {
            [] => {}
            [only] if !only.semicolon => self.statement(only),
            statements => {
                // The board's list of statements has the line of the first, or of a comment that opens the file.
                let opens_file = self.current().kind == ScopeKind::Module(block);
                self.set_line(if opens_file { self.tree.tokens[0].line } else { statements[0].line });
                self.each_locating(statements, Self::line_of, Self::statement);
            }
        }
    }

    fn line_of(&self, stmt: &Stmt) -> u32 {
        let vanishes = match stmt.kind {
            StmtKind::Assign { targets, value } => {
                self.folded.is_private_constant(self.tree[targets][0], value)
            }
            StmtKind::AnnAssign { target, value: Some(value), .. } => {
                self.folded.is_private_constant(target, value)
            }
            _ => false,
        };
        if vanishes && !stmt.semicolon { 0 } else { stmt.line }
    }

    fn stop_at_statement(&mut self, stmt: &Stmt) {
        match stmt.kind {
            StmtKind::Expr(value) if self.folded.get(self.folded.resolve(value)) != Fold::No => {}
            StmtKind::Global(_) | StmtKind::Nonlocal(_) | StmtKind::AnnAssign { value: None, .. } => {}
            // It begins with a jump to its test, which has the stop.
            StmtKind::While { condition, .. } if self.folded.truth(condition).is_none() => {
                self.stop(stmt.line, StopKind::Heading);
            }
            _ if self.line_of(stmt) == 0 => {}
            _ => self.stop(stmt.line, StopKind::Statement),
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        self.set_line(self.line_of(stmt));
        if self.unit.profile.debug {
            self.stop_at_statement(stmt);
        }
        self.note(Note::At(stmt.range.start()));
        match stmt.kind {
            StmtKind::Expr(value) => self.expression_statement(value),
            StmtKind::Assign { targets, value } => self.assignment(&self.tree[targets], value),
            StmtKind::AugAssign { target, op, value } => self.augment(target, binary_op(op).inplace(), value),
            StmtKind::AnnAssign { target, annotation, value } => {
                self.skip(annotation);
                match value {
                    Some(value) => self.assignment(&[target], value),
                    None => self.annotate(target),
                }
            }
            StmtKind::Delete(targets) => self.delete(targets),
            StmtKind::Pass => {}
            StmtKind::Break | StmtKind::Continue => self.leave_loop(stmt),
            StmtKind::Return(value) => self.return_statement(stmt, value),
            StmtKind::Raise { exception, cause } => {
                let count = exception.into_iter().chain(cause).map(|value| self.expression(value)).count();
                self.emit([I::RaiseLast, I::RaiseObj, I::RaiseFrom][count]);
            }
            StmtKind::Assert { condition, message } if self.unit.profile.optimize > 0 => {
                self.skipped(|g| g.assertion(condition, message));
            }
            StmtKind::Assert { condition, message } => self.assertion(condition, message),
            StmtKind::Import(modules) => self.tree[modules].iter().for_each(|module| self.import(module)),
            StmtKind::ImportFrom { level, module, names, star } => {
                self.emit(I::LoadConstSmallInt(level.into()));
                match star {
                    Some(star) => self.import_star(stmt, module, star),
                    None => self.import_names(module, &self.tree[names]),
                }
            }
            StmtKind::Global(names) => self.declare(stmt, names, Access::Global),
            StmtKind::Nonlocal(names) => self.declare(stmt, names, Access::Nonlocal),
            StmtKind::If { branches, otherwise } => self.if_statement(&self.tree[branches], otherwise),
            StmtKind::While { condition, body, otherwise } => {
                self.while_loop(stmt, condition, body, otherwise)
            }
            StmtKind::For(ref it) => self.for_loop(stmt, it),
            StmtKind::Try(ref it) => self.try_statement(it),
            StmtKind::With { is_async, items, body } => {
                self.with_statement(stmt, is_async, &self.tree[items], body)
            }
            StmtKind::Function(ref function) => self.function(stmt, function),
            StmtKind::Class(ref class) => self.class(stmt, class),
            StmtKind::Invalid(body) => {
                let before = std::mem::replace(&mut self.unsure, true);
                self.block(body);
                self.unsure = before;
            }
        }
    }

    fn expression_statement(&mut self, value: ExprId) {
        if matches!(self.tree.mode, Mode::Single | Mode::Paste) && self.scope == ScopeId::MODULE {
            self.access_unwritten(Symbol::REPL_PRINT, Access::Load);
            self.expression(value);
            self.call_with(1);
        } else if self.folded.get(self.folded.resolve(value)) != Fold::No {
            // This is what drops docstrings.
            return self.skip(value);
        } else {
            self.expression(value);
        }
        self.emit(I::PopTop);
    }

    fn assignment(&mut self, targets: &[ExprId], value: ExprId) {
        if let [target] = *targets {
            if self.folded.is_private_constant(target, value) && !self.skipping {
                return self.skipped(|g| g.assignment(targets, value));
            }
            if self.exchange(target, value) {
                return;
            }
        }
        self.expression(value);
        for (index, &target) in targets.iter().enumerate() {
            if index + 1 < targets.len() {
                self.emit(I::DupTop);
            }
            self.store(target);
        }
    }

    /// Compiles `a, b = c, d`, or the same with three, without a tuple. Tells whether it applies.
    fn exchange(&mut self, target: ExprId, value: ExprId) -> bool {
        let items = |expr: ExprId| match self.tree[expr].kind {
            ExprKind::Tuple { items, style: TupleStyle::Bare } if self.folded.get(expr) == Fold::No => {
                &self.tree[items]
            }
            _ => &[],
        };
        let (targets, values) = (items(target), items(value));
        let starred = |&target: &ExprId| matches!(self.tree[target].kind, ExprKind::Starred(_));
        if !matches!((targets.len(), values.len()), (2, 2) | (3, 3)) || targets.iter().any(starred) {
            return false;
        }
        values.iter().for_each(|&value| self.expression(value));
        if values.len() == 3 {
            self.emit(I::RotThree);
        }
        self.emit(I::RotTwo);
        targets.iter().for_each(|&target| self.store(target));
        true
    }

    /// `target: type` makes a name local to a function, and does nothing else.
    fn annotate(&mut self, target: ExprId) {
        let Some(name) = self.folded.name(target) else { return self.skip(target) };
        let ident = Ident { name, range: self.tree[target].range };
        if self.describing().is_some_and(|scope| matches!(scope.kind, ScopeKind::Function(_))) {
            self.mention(ident, Access::Annotate);
            self.unit.scopes.enter(self.scope, name, NameKind::Local);
        } else {
            self.skipped(|g| g.mention(ident, Access::Annotate));
        }
    }

    fn return_statement(&mut self, stmt: &Stmt, value: Option<ExprId>) {
        if !matches!(self.current().kind, ScopeKind::Function(_)) {
            self.error(
                keyword(stmt.range, "return"),
                stmt.line,
                "'return' outside function",
                "`return` is not inside a function",
            );
        }
        match value.map(|value| self.resolve(value)) {
            None => self.emit(I::LoadConstNone),
            Some(value) => match self.tree[value].kind {
                ExprKind::Conditional { then, condition, otherwise } => {
                    let [fails] = self.labels();
                    self.jump_if(condition, false, fails);
                    self.expression(then);
                    self.emit(I::ReturnValue);
                    self.place(fails);
                    self.expression(otherwise);
                }
                _ => self.expression(value),
            },
        }
        self.emit(I::ReturnValue);
    }

    fn assertion(&mut self, condition: ExprId, message: Option<ExprId>) {
        let [holds] = self.labels();
        self.jump_if(condition, true, holds);
        self.emit_named(I::LoadGlobal, Symbol::ASSERTION_ERROR);
        if let Some(message) = message {
            self.expression(message);
            self.call_with(1);
        }
        self.emit(I::RaiseObj);
        self.place(holds);
    }

    fn import(&mut self, &ImportedModule { module, alias }: &ImportedModule) {
        self.emit_all([I::LoadConstSmallInt(0), I::LoadConstNone]);
        self.emit_named(I::ImportName, module.whole);
        let parts = &self.tree[module.parts];
        if alias.is_some() {
            parts[1..].iter().for_each(|part| self.emit_named(I::LoadAttr, part.name));
        }
        self.access(alias.unwrap_or(parts[0]), Access::Store);
    }

    fn import_star(&mut self, stmt: &Stmt, module: DottedName, star: TextRange) {
        if self.scope != ScopeId::MODULE {
            let message = "`import *` cannot stand inside a function or class";
            self.error(star, stmt.line, "import * not at module level", message);
        }
        self.emit_named(I::LoadConstString, Symbol::STAR);
        self.emit(I::BuildTuple(1));
        self.emit_named(I::ImportName, module.whole);
        self.emit(I::ImportStar);
    }

    fn import_names(&mut self, module: DottedName, names: &[ImportedName]) {
        names.iter().for_each(|imported| self.emit_named(I::LoadConstString, imported.name.name));
        self.emit(I::BuildTuple(names.len() as u32));
        self.emit_named(I::ImportName, module.whole);
        for imported in names {
            self.emit_named(I::ImportFrom, imported.name.name);
            self.access(imported.alias.unwrap_or(imported.name), Access::Store);
        }
        self.emit(I::PopTop);
    }
}

/// The range of the keyword that opens a statement or an expression.
pub(super) fn keyword(whole: TextRange, word: &str) -> TextRange {
    TextRange::at(whole.start(), whole.len().min((word.len() as u32).into()))
}
