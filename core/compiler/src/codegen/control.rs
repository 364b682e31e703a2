//! Statements that branch: conditions, loops, `try` and `with`.

use ferrule_syntax::Symbol;
use ferrule_syntax::ast::*;

use super::Generator;
use super::statement::keyword;
use crate::bytecode::{BinaryOp, ITER_SLOTS, Instruction as I};
use crate::debug::StopKind;
use crate::emit::Label;
use crate::scope::Access;

/// Stack slots that a `return` or a jump needs while it passes through a block's handler.
const UNWIND_SLOTS: i32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Loop {
    exit: Label,
    next: Label,
    open_blocks: u32,
    /// The line of a loop over an iterator, which `break` has to pop.
    iterator_line: Option<u32>,
}

/// The arguments of a `range` whose step is a constant.
struct Counting {
    start: Option<ExprId>,
    end: ExprId,
    step: i64,
}

impl Generator<'_, '_> {
    /// Jumps if the condition's truth is `when`, without making a value where it need not.
    pub(super) fn jump_if(&mut self, condition: ExprId, when: bool, to: Label) {
        let condition = self.resolve(condition);
        if let Some(truth) = self.folded.truth(condition) {
            if truth == when {
                self.emit(I::Jump(to));
            }
            return self.skip(condition);
        }
        match self.tree[condition].kind {
            ExprKind::Unary { op: UnaryOp::Not, operand } => self.jump_if(operand, !when, to),
            ExprKind::Logical { op, operands } if (op == LogicalOp::Or) == when => {
                self.each_operand(op, operands, |g, operand, _| g.jump_if(operand, when, to));
            }
            ExprKind::Logical { op, operands } => {
                let [settled] = self.labels();
                self.each_operand(op, operands, |g, operand, is_last| match is_last {
                    true => g.jump_if(operand, when, to),
                    false => g.jump_if(operand, !when, settled),
                });
                self.place(settled);
            }
            _ => {
                self.expression(condition);
                self.emit(if when { I::PopJumpIfTrue(to) } else { I::PopJumpIfFalse(to) });
            }
        }
    }

    pub(super) fn if_statement(&mut self, branches: &[Branch], otherwise: Block) {
        let [end] = self.labels();
        let mut decided = false;
        for branch in branches {
            let truth = self.folded.truth(branch.condition);
            if decided || truth == Some(false) {
                self.skip(branch.condition);
                self.skip_block(branch.body);
                continue;
            }
            let [fails] = self.labels();
            if !std::ptr::eq(branch, &branches[0]) {
                self.stop(self.tree[branch.condition].line, StopKind::Statement);
            }
            self.jump_if(branch.condition, false, fails);
            self.block(branch.body);
            decided = truth.is_some();
            if !decided {
                if branches.len() > 1 || !otherwise.is_empty() {
                    self.emit(I::Jump(end));
                }
                self.place(fails);
            }
        }
        if decided {
            self.skip_block(otherwise)
        } else {
            self.block(otherwise)
        }
        self.place(end);
    }

    fn loop_body(&mut self, body: Block, exit: Label, next: Label, iterator_line: Option<u32>) {
        let outer =
            self.innermost_loop.replace(Loop { exit, next, open_blocks: self.open_blocks, iterator_line });
        self.block(body);
        self.innermost_loop = outer;
    }

    pub(super) fn leave_loop(&mut self, stmt: &Stmt) {
        let is_break = stmt.kind == StmtKind::Break;
        let Some(innermost) = self.innermost_loop else {
            let message = format!("`{}` is not inside a loop", if is_break { "break" } else { "continue" });
            return self.error(stmt.range, stmt.line, "'break'/'continue' outside loop", message);
        };
        let Ok(blocks @ 0..0x80) = u8::try_from(self.open_blocks - innermost.open_blocks) else {
            return self
                .refuse(stmt.range, "127 `try` and `with` blocks between a loop and a jump out of it");
        };
        if let Some(line) = innermost.iterator_line.filter(|_| !is_break) {
            self.stop_at_turn(line);
        }
        self.emit(match is_break {
            true => I::UnwindJump(innermost.exit, blocks | u8::from(innermost.iterator_line.is_some()) << 7),
            false => I::UnwindJump(innermost.next, blocks),
        });
    }

    pub(super) fn while_loop(&mut self, stmt: &Stmt, condition: ExprId, body: Block, otherwise: Block) {
        let [top, test, exit] = self.labels();
        let truth = self.folded.truth(condition);
        if truth == Some(false) {
            self.skip(condition);
            self.skip_block(body);
        } else {
            if truth.is_none() {
                self.emit(I::Jump(test));
            }
            self.place(top);
            self.loop_body(body, exit, test, None);
            self.place(test);
            self.stop_at_turn(stmt.line);
            self.jump_if(condition, true, top);
        }
        self.block(otherwise);
        self.place(exit);
    }

    pub(super) fn for_loop(&mut self, stmt: &Stmt, it: &For) {
        if it.is_async {
            self.require_async(stmt);
            return self.async_for(stmt, it);
        }
        if let Some(counting) = self.counting(it) {
            return self.counting_loop(stmt, it, &counting);
        }
        let [next, exhausted, exit] = self.labels();
        self.expression(it.iterable);
        self.emit(I::GetIterStack);
        self.place(next);
        self.emit(I::ForIter(exhausted));
        self.store(it.target);
        self.loop_body(it.body, exit, next, Some(stmt.line));
        self.stop_at_turn(stmt.line);
        self.end_iteration(next, exhausted);
        self.block(it.otherwise);
        self.place(exit);
    }

    pub(super) fn end_iteration(&mut self, next: Label, exhausted: Label) {
        self.emit(I::Jump(next));
        self.place(exhausted);
        self.adjust_stack(-ITER_SLOTS);
    }

    /// `for name in range(…)` needs no iterator. The board assumes that `range` is the built-in.
    fn counting(&mut self, it: &For) -> Option<Counting> {
        self.folded.name(it.target)?;
        let ExprKind::Chain { base, trailers } = self.tree[it.iterable].kind else { return None };
        let [Trailer { kind: TrailerKind::Call(args), .. }] = self.tree[trailers] else { return None };
        let args = &self.tree[args];
        if self.folded.name(base)? != Symbol::RANGE
            || args.iter().any(|arg| arg.kind != ArgKind::Positional || arg.bare)
        {
            return None;
        }
        let counting = match *args {
            [end] => Counting { start: None, end: end.value, step: 1 },
            [start, end] => Counting { start: Some(start.value), end: end.value, step: 1 },
            [start, end, step] => {
                let constant = self.folded.small_int(step.value).filter(|&step| step != 0)?;
                self.skip(step.value);
                Counting { start: Some(start.value), end: end.value, step: constant }
            }
            _ => return None,
        };
        self.skip(base);
        Some(counting)
    }

    /// The stack holds the end, unless that is a small constant, and the counter.
    fn counting_loop(&mut self, stmt: &Stmt, it: &For, counting: &Counting) {
        let [top, next, test, exit, end] = self.labels();
        let keeps_end = self.folded.small_int(counting.end).is_none();
        let slots = 1 + i32::from(keeps_end);
        if keeps_end {
            self.expression(counting.end);
        }
        match counting.start {
            Some(start) => self.expression(start),
            None => self.emit(I::LoadConstSmallInt(0)),
        }
        self.emit(I::Jump(test));
        self.place(top);
        self.emit(I::DupTop);
        self.store(it.target);
        self.loop_body(it.body, exit, next, None);
        self.place(next);
        self.stop_at_turn(stmt.line);
        self.emit_all([I::LoadConstSmallInt(counting.step), I::Binary(BinaryOp::InplaceAdd)]);
        self.place(test);
        if keeps_end {
            self.emit_all([I::DupTopTwo, I::RotTwo]);
        } else {
            self.emit(I::DupTop);
            self.expression(counting.end);
        }
        self.emit_all([
            I::Binary(if counting.step > 0 { BinaryOp::Less } else { BinaryOp::More }),
            I::PopJumpIfTrue(top),
        ]);
        if !it.otherwise.is_empty() {
            (0..slots).for_each(|_| self.emit(I::PopTop));
            self.block(it.otherwise);
            self.emit(I::Jump(end));
            self.adjust_stack(slots);
        }
        self.place(exit);
        (0..slots).for_each(|_| self.emit(I::PopTop));
        self.place(end);
    }

    fn open_block(&mut self, setup: I) {
        self.emit(setup);
        self.open_blocks += 1;
        let depth = self.open_blocks;
        if let Some(scope) = self.describing() {
            scope.frame.exception_depth = scope.frame.exception_depth.max(depth);
        }
    }

    fn close_block(&mut self) {
        self.open_blocks -= 1;
        self.emit(I::EndFinally);
    }

    /// Ends a `try` block's body with a jump to `success`, and runs `handle` with the exception on top.
    fn handlers(&mut self, handler: Label, success: Label, handle: impl FnOnce(&mut Self)) {
        self.emit(I::PopExceptJump(success));
        self.place(handler);
        self.adjust_stack(1);
        self.emitter.reserve_stack(UNWIND_SLOTS);
        handle(self);
        self.close_block();
        self.emitter.reserve_stack(-UNWIND_SLOTS);
        self.place(success);
    }

    /// Ends a block that `SetupFinally(handler)` opened. A value being returned may lie under `cleanup`'s.
    fn finally(&mut self, handler: Label, cleanup: impl FnOnce(&mut Self)) {
        self.emit(I::LoadConstNone);
        self.place(handler);
        self.emitter.reserve_stack(1);
        cleanup(self);
        self.emitter.reserve_stack(-1);
        self.close_block();
    }

    pub(super) fn try_statement(&mut self, it: &Try) {
        if it.finally.is_empty() {
            return self.try_except(it);
        }
        let [cleanup] = self.labels();
        self.open_block(I::SetupFinally(cleanup));
        if it.handlers.is_empty() {
            self.emitter.reserve_stack(UNWIND_SLOTS);
            self.block(it.body);
            self.emitter.reserve_stack(-UNWIND_SLOTS);
            self.skip_block(it.otherwise);
        } else {
            self.try_except(it);
        }
        self.finally(cleanup, |g| g.block(it.finally));
    }

    fn try_except(&mut self, it: &Try) {
        let [first_handler, success, end] = self.labels();
        self.open_block(I::SetupExcept(first_handler));
        self.block(it.body);
        self.handlers(first_handler, success, |g| {
            for (index, handler) in g.tree[it.handlers].iter().enumerate() {
                if handler.exception.is_none() && index + 1 < it.handlers.len() {
                    let message = "an `except` that catches everything must be the last one";
                    g.error(handler.keyword, handler.line, "default 'except' must be last", message);
                }
                g.handler(handler, end);
            }
        });
        self.block(it.otherwise);
        self.place(end);
    }

    fn handler(&mut self, handler: &Handler, end: Label) {
        let [no_match, cleanup] = self.labels();
        self.stop_at_token(handler.keyword, StopKind::Statement);
        if let Some(exception) = handler.exception {
            self.emit(I::DupTop);
            self.expression(exception);
            self.emit_all([I::Binary(BinaryOp::ExceptionMatch), I::PopJumpIfFalse(no_match)]);
        }
        if let Some(ident) = handler.name {
            self.access(ident, Access::Store);
            self.open_block(I::SetupFinally(cleanup));
            self.block(handler.body);
            self.finally(cleanup, |g| {
                g.emit(I::LoadConstNone);
                g.access_unwritten(ident.name, Access::Store);
                g.access_unwritten(ident.name, Access::Delete);
            });
        } else {
            self.emit(I::PopTop);
            self.block(handler.body);
        }
        self.emit(I::PopExceptJump(end));
        self.place(no_match);
        self.adjust_stack(1);
    }

    pub(super) fn with_statement(&mut self, stmt: &Stmt, is_async: bool, items: &[WithItem], body: Block) {
        if is_async {
            self.require_async(stmt);
        }
        let enter = |item: &WithItem| {
            let [cleanup] = self.labels();
            self.expression(item.manager);
            if is_async {
                self.emit(I::DupTop);
                self.await_method(Symbol::AENTER);
            } else {
                self.open_block(I::SetupWith(cleanup));
            }
            match item.target {
                Some(target) => self.store(target),
                None => self.emit(I::PopTop),
            }
            if is_async {
                self.open_block(I::SetupFinally(cleanup));
                self.emitter.reserve_stack(UNWIND_SLOTS);
            }
            cleanup
        };
        let cleanups: Vec<_> = items.iter().map(enter).collect();
        self.block(body);
        for cleanup in cleanups.into_iter().rev() {
            if is_async {
                self.exit_async_with(cleanup);
            } else {
                self.emit(I::LoadConstNone);
                self.place(cleanup);
                // The call of `__exit__` needs two more slots for a moment.
                self.emitter.reserve_stack(2);
                self.emitter.reserve_stack(-2);
                self.emit(I::WithCleanup);
            }
            self.close_block();
        }
    }

    fn require_async(&mut self, stmt: &Stmt) {
        if !self.current().flags.generator {
            let message = "`async for` and `async with` can stand only inside `async def`";
            self.error(
                keyword(stmt.range, "async"),
                stmt.line,
                "async for/with outside async function",
                message,
            );
        }
    }

    fn await_method(&mut self, name: Symbol) {
        self.emit_named(I::LoadMethod, name);
        self.call_method_with(0);
        self.yield_from();
    }

    fn async_for(&mut self, stmt: &Stmt, it: &For) {
        let [next, stopped, got_item, other_exception, exhausted, exit] = self.labels();
        self.expression(it.iterable);
        self.emit_named(I::LoadMethod, Symbol::AITER);
        self.call_method_with(0);
        self.place(next);
        self.open_block(I::SetupExcept(stopped));
        self.emit(I::DupTop);
        self.await_method(Symbol::ANEXT);
        self.store(it.target);
        self.handlers(stopped, got_item, |g| {
            g.jump_unless_caught(Symbol::STOP_ASYNC_ITERATION, other_exception);
            g.emit_all([I::PopTop, I::PopExceptJump(exhausted)]);
            g.place(other_exception);
            g.adjust_stack(1);
        });
        self.loop_body(it.body, exit, next, None);
        self.stop_at_turn(stmt.line);
        self.emit(I::Jump(next));
        self.place(exhausted);
        self.block(it.otherwise);
        self.place(exit);
        self.emit(I::PopTop);
    }

    fn jump_unless_caught(&mut self, exception: Symbol, to: Label) {
        self.emit(I::DupTop);
        self.emit_named(I::LoadGlobal, exception);
        self.emit_all([I::Binary(BinaryOp::ExceptionMatch), I::PopJumpIfFalse(to)]);
    }

    /// Awaits `__aexit__` for each way out of the body, and leaves what `EndFinally` expects.
    fn exit_async_with(&mut self, cleanup: Label) {
        let [no_exception, unwinding, end] = self.labels();
        self.emitter.reserve_stack(-UNWIND_SLOTS);
        self.emit_all([I::LoadConstNone, I::RotTwo, I::Jump(no_exception)]);

        // `manager, exception` becomes `exception, __aexit__, manager, type, exception, None`.
        self.place(cleanup);
        self.jump_unless_caught(Symbol::BASE_EXCEPTION, unwinding);
        self.emit_all([I::DupTop, I::RotThree, I::RotTwo]);
        self.emit_named(I::LoadMethod, Symbol::AEXIT);
        self.emit_all([I::RotThree, I::RotThree, I::DupTop]);
        self.emit_named(I::LoadAttr, Symbol::CLASS);
        self.emit_all([I::RotTwo, I::LoadConstNone]);
        self.call_method_with(3);
        self.yield_from();
        self.emit_all([I::PopJumpIfFalse(end), I::PopTop, I::LoadConstNone, I::Jump(end)]);
        self.adjust_stack(2);

        // A `return` or a jump has put two values above the manager.
        self.place(unwinding);
        self.emit_all([I::RotThree, I::RotThree]);
        self.place(no_exception);
        self.emit_named(I::LoadMethod, Symbol::AEXIT);
        self.emit_all([I::LoadConstNone, I::DupTop, I::DupTop]);
        self.call_method_with(3);
        self.yield_from();
        self.emit(I::PopTop);
        self.adjust_stack(-1);
        self.place(end);
    }
}
