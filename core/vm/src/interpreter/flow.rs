//! Entering and leaving frames, and handing results and exceptions on.

use ferrule_compiler::CodeKind;
use smallvec::SmallVec;

use super::frames::{CLEARED_WORDS, Continuation, Exit, Resume, Then};
use crate::code::STATE_HEADER_BYTES;
use crate::code::op::Op;
use crate::heap::Span;
use crate::native::Args;
use crate::objects::generator;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// What a built-in that calls itself, or Python code, takes of the board's C stack.
const NESTING_BYTES: i32 = 48;

impl Vm {
    #[cold]
    pub(crate) fn too_deep(&mut self) -> Raised {
        self.error_with(types::RUNTIME_ERROR, q!("maximum recursion depth exceeded").into())
    }

    /// Runs a step that may recurse in Rust, within the board's limit of recursion.
    #[inline(always)]
    pub(crate) fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        if self.frames.depth_left < NESTING_BYTES {
            return Err(self.too_deep());
        }
        self.frames.depth_left -= NESTING_BYTES;
        let result = step(self);
        self.frames.depth_left += NESTING_BYTES;
        result
    }

    /// How many more times [`Vm::nested`] could be entered from here.
    pub(crate) fn nesting_room(&self) -> usize {
        (self.frames.depth_left.max(0) / NESTING_BYTES) as usize
    }

    /// How much of the board's C stack is in use.
    pub(crate) fn stack_use(&self) -> u32 {
        self.board.stack_bytes.saturating_add_signed(-self.frames.depth_left)
    }

    /// Lends `work` an object on the stack. It must not return `PENDING` or keep the object.
    #[inline]
    pub(crate) fn with_stack_object<T>(
        &mut self,
        words: [Value; 4],
        work: impl FnOnce(&mut Self, Value) -> Res<T>,
    ) -> Res<T> {
        self.with_stack_room(16, |vm, address| {
            vm.mem.write(address, words);
            work(vm, Value(address))
        })
    }

    /// Lends `work` a copy of `bytes` on the stack, on the terms of [`Vm::with_stack_object`].
    pub(crate) fn with_stack_bytes<T>(
        &mut self,
        bytes: &[u8],
        work: impl FnOnce(&mut Self, Span) -> Res<T>,
    ) -> Res<T> {
        self.with_stack_room(bytes.len().next_multiple_of(4), |vm, address| {
            vm.mem.write_bytes(address, bytes);
            work(vm, Span::new(address, bytes.len()))
        })
    }

    #[inline(always)]
    fn with_stack_room<T>(&mut self, bytes: usize, work: impl FnOnce(&mut Self, u32) -> Res<T>) -> Res<T> {
        let address = self.frames.stack_top;
        if address as usize + bytes > self.frames.stack.end() as usize {
            return Err(self.too_deep());
        }
        self.frames.stack_top += bytes as u32;
        let result = work(self, address);
        self.frames.stack_top = address;
        result
    }

    /// Gives `PENDING` or `SWITCH` in earnest. A program can write the same bits to memory, and they must do nothing.
    #[inline(always)]
    pub(crate) fn signal(&mut self, signal: Value) -> Res {
        self.frames.signal = signal;
        Ok(signal)
    }

    /// Raises in place of a signal that the VM did not give.
    #[inline(always)]
    pub(crate) fn genuine(&mut self, outcome: Res) -> Res {
        match outcome {
            Ok(signal @ (Value::PENDING | Value::SWITCH)) if signal != self.frames.signal => {
                Err(self.corrupt())
            }
            _ => outcome,
        }
    }

    /// Runs `resume` on the outcome of `started`: now, or when its frame ends. It gets back `saved`,
    /// padded with nulls, and may end in a `begin_*` call itself.
    #[inline]
    pub(crate) fn finally<const N: usize>(
        &mut self,
        started: Res,
        saved: [Value; N],
        resume: Resume<Res>,
    ) -> Res {
        self.chain(started, saved, Then::Always(resume))
    }

    /// As `finally`, but an exception passes `resume` by.
    #[inline]
    pub(crate) fn and_then<const N: usize>(
        &mut self,
        started: Res,
        saved: [Value; N],
        resume: Resume<Value>,
    ) -> Res {
        self.chain(started, saved, Then::OnSuccess(resume))
    }

    #[inline(always)]
    fn chain<const N: usize>(&mut self, started: Res, saved: [Value; N], then: Then) -> Res {
        const { assert!(N <= 3) };
        let continuation = Continuation {
            then,
            saved: std::array::from_fn(|at| saved.get(at).copied().unwrap_or_default()),
        };
        let started = self.genuine(started);
        if started != Ok(Value::PENDING) {
            return continuation.run(self, started);
        }
        self.frames.continuations.push(continuation);
        started
    }

    /// Runs what a `begin_*` function started to its end, and keeps the result alive.
    #[inline]
    pub(crate) fn finish(&mut self, started: Res) -> Res {
        let result = if self.genuine(started)? == Value::PENDING { self.run_top_frame() } else { started };
        result.map(|value| self.keep(value))
    }

    fn run_top_frame(&mut self) -> Res {
        self.frames.nesting += 1;
        let result = self.run_frames(self.frames.list.len() - 1);
        self.frames.nesting -= 1;
        result
    }

    pub(crate) fn enter_function(&mut self, function: Value, args: Args<'_>) -> Res {
        let code = self.code_of(function)?;
        if !self.frames.has_room(&code, code.body.register_count) {
            return Err(self.too_deep());
        }
        self.charge(0)?;
        let spill =
            code.spills.then(|| self.try_alloc((STATE_HEADER_BYTES + code.state_bytes) as usize)).flatten();
        let registers = self.frames.stack_top;
        self.clear_registers(registers, code.body.register_count);
        self.frames.stack_top += code.body.register_count * 4;
        if let Err(raised) = self.bind_arguments(&code, function, args, registers) {
            self.frames.stack_top = registers;
            return Err(raised);
        }
        self.frames.push(code, registers, Value(spill.unwrap_or(0)), Exit::General, registers);
        self.signal(Value::PENDING)
    }

    /// Old values in a new frame would look like bound locals, and keep garbage alive.
    #[inline(always)]
    pub(super) fn clear_registers(&mut self, address: u32, count: u32) {
        self.mem.write(address, [Value::NULL; CLEARED_WORDS as usize]);
        if count > CLEARED_WORDS {
            self.mem.values_mut(address, count).fill(Value::NULL);
        }
    }

    /// Calls a module's or a class's body, whose names live in `locals`.
    pub(crate) fn begin_with_locals(&mut self, body: Value, locals: Value) -> Res {
        let outer = std::mem::replace(&mut self.locals, locals);
        self.keep(outer);
        let started = self.begin_call(body, Args::default());
        self.finally(started, [outer], |vm, result, [outer, ..]| {
            vm.locals = outer;
            result
        })
    }

    /// Resumes where it was suspended, or at the start. Without `sent`, it stays at that op to raise.
    #[inline(always)]
    pub(crate) fn enter_generator(&mut self, this: Value, sent: Option<Value>) -> Res<()> {
        let code = self.code_of(this)?;
        if !self.frames.has_room(&code, 0) {
            return Err(self.too_deep());
        }
        let registers = this.0.wrapping_add(generator::HEADER_BYTES);
        let mut start = 0;
        if let Some(position) = self.mem.field(this, generator::POSITION).as_small() {
            start = position as usize;
            self.budget = self.budget.wrapping_add(self.mem.word(this, generator::COST) as i32);
            if let Some(sent) = sent {
                self.mem.set_item(registers, self.mem.word(this, generator::SENT_TO), sent);
                // `YieldFrom` runs again, to pass the value on.
                if start < code.body.ops.len() && matches!(code.body.slot(start).get(), Op::Yield { .. }) {
                    // In a native function `Enter` follows, which is of no use while that is interpreted.
                    start += 1 + usize::from(
                        code.kind == CodeKind::Native
                            && !self.is_for_compiler(&code)
                            && self.debugger.is_none(),
                    );
                }
            }
        }
        self.mem.set_field(this, generator::PENDING_THROW, Value::NULL);
        self.frames.push(code, registers, this, Exit::General, self.frames.stack_top).go_to(start);
        Ok(())
    }

    /// Resumes `value` for an op that takes what it yields by `exit`, if it is a generator that simply goes on.
    #[inline(never)]
    pub(super) fn quick_resume(&mut self, value: Value, sent: Value, exit: Exit) -> bool {
        let resumed = self.is_object(value, types::GENERATOR)
            && self.mem.field(value, generator::PENDING_THROW) == Value::NONE
            && self.mem.field(value, generator::POSITION).is_small()
            && self.enter_generator(value, Some(sent)).is_ok();
        if resumed {
            self.frames.top_mut().exit = exit;
        }
        resumed
    }

    /// Yields `value` from the top frame. Gives the outcome of the op that resumed it.
    #[inline(never)]
    pub(super) fn suspend(&mut self, value: Value) -> Res {
        loop {
            let frame = self.frames.top();
            let (this, exit, continuations) = (frame.holder, frame.exit, frame.continuations);
            let (position, cost, sent_to) = (frame.position(), frame.place().cost, frame.op().sent_to());
            self.frames.pop();
            self.budget = self.budget.wrapping_sub(cost);
            self.mem.set_field(this, generator::PENDING_THROW, Value::NONE);
            self.mem.set_field(this, generator::POSITION, Value::small(position as i32));
            self.mem.set_word(this, generator::SENT_TO, sent_to);
            self.mem.set_word(this, generator::COST, cost as u32);
            match exit {
                Exit::Delegate => {}
                Exit::Register(dst) => {
                    self.set_register(dst, value);
                    return self.next_op();
                }
                Exit::General => return self.continue_from(continuations as usize, Ok(value)),
            }
        }
    }

    /// Ends the top frame. Gives the outcome of the op that called it.
    #[inline(never)]
    pub(super) fn leave(&mut self, mut result: Res) -> Res {
        let frame = self.frames.top();
        let (holder, continuations) = (frame.holder, frame.continuations);
        let (is_generator, cost) = (frame.code.signature.flags.generator, frame.place().cost);
        self.frames.pop();
        self.budget = self.budget.wrapping_sub(cost);
        if is_generator {
            result = self.end_generator(holder, result);
        } else if holder != Value::NULL {
            self.free(holder.0);
        }
        self.continue_from(continuations as usize, result)
    }

    /// Runs the continuations of the frame that just ended.
    #[inline(always)]
    fn continue_from(&mut self, first: usize, result: Res) -> Res {
        match self.frames.continuations[first..] {
            [] => result,
            [only] => {
                self.frames.continuations.pop();
                self.run_continuation(only, result)
            }
            _ => self.continue_several(first, result),
        }
    }

    #[inline]
    fn run_continuation(&mut self, continuation: Continuation, result: Res) -> Res {
        continuation.saved.into_iter().for_each(|value| _ = self.keep(value));
        self.keep(result.unwrap_or_else(|raised| raised.0));
        let result = continuation.run(self, result);
        self.genuine(result)
    }

    fn continue_several(&mut self, first: usize, mut result: Res) -> Res {
        let waiting: SmallVec<[Continuation; 4]> = self.frames.continuations.drain(first..).collect();
        waiting.iter().flat_map(|continuation| continuation.saved).for_each(|value| _ = self.keep(value));
        for (done, &continuation) in waiting.iter().enumerate() {
            result = self.run_continuation(continuation, result);
            if result == Ok(Value::PENDING) {
                self.frames.continuations.extend_from_slice(&waiting[done + 1..]);
                break;
            }
        }
        result
    }

    /// Takes the outcome of the top frame's op as far as it goes. Gives `PENDING` when some frame is
    /// ready to run its op, or else the result of the frame that was pushed on `floor` others.
    #[inline(always)]
    pub(super) fn conclude(&mut self, mut outcome: Res, floor: usize) -> Res {
        loop {
            outcome = self.genuine(outcome);
            self.frames.signal = Value::NULL;
            outcome = match outcome {
                Ok(Value::PENDING) if self.thrown == Value::NULL => return outcome,
                Ok(Value::PENDING) => self.raise_thrown(),
                Ok(Value::SWITCH) => return outcome,
                _ if self.frames.list.len() == floor => return outcome,
                Ok(value) => self.complete(value),
                Err(raised) => self.unwind(raised),
            }
        }
    }

    #[cold]
    fn raise_thrown(&mut self) -> Res {
        let thrown = std::mem::take(&mut self.thrown);
        self.keep(thrown);
        match self.frames.top().op() {
            Op::YieldFrom { inner } => self.begin_delegate_throw(self.register(inner), thrown),
            _ => Err(self.to_raised(thrown)),
        }
    }

    /// Goes to the top frame's handler for an exception, or leaves the frame.
    fn unwind(&mut self, raised: Raised) -> Res {
        if raised == Raised::HALT {
            return self.leave(Err(raised));
        }
        self.keep(raised.0);
        if self.debugger.is_some() && self.debug_unwind(raised.0).is_err() {
            return self.leave(Err(Raised::HALT));
        }
        if self.board.hosted {
            self.modules.last_exception = raised.0;
            self.modules.catching_frame = self.frames.list.len() - 1;
        }
        let frame = self.frames.top();
        let place = frame.place();
        let handler = place.handler.map(|handler| frame.code.body.handlers[handler as usize]);
        if !matches!(frame.op(), Op::EndFinally { .. } | Op::Reraise { .. } | Op::Wait) {
            self.add_traceback(raised.0, frame.code.file, place.line, frame.code.name.into());
        }
        let Some(handler) = handler else { return self.leave(Err(raised)) };
        self.set_register(handler.reason, raised.0);
        self.set_register(handler.caught, raised.0);
        self.frames.top_mut().go_to(handler.op);
        self.budget = self.budget.wrapping_sub(place.cost - handler.cost);
        self.signal(Value::PENDING)
    }
}
