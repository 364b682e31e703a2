//! Entering and leaving frames, and handing results and exceptions on.

use smallvec::SmallVec;

use super::frames::{Continuation, Exit, Resume, Then};
use crate::code::STATE_HEADER_BYTES;
use crate::code::op::Op;
use crate::heap::{STACK, Span};
use crate::native::Args;
use crate::objects::generator;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// What a built-in that calls itself, or Python code, takes of the board's C stack.
const NESTING_BYTES: u32 = 48;

impl Vm {
    #[cold]
    pub(crate) fn too_deep(&mut self) -> Raised {
        self.error_with(types::RUNTIME_ERROR, q!("maximum recursion depth exceeded").into())
    }

    /// Runs a step that may recurse in Rust, within the board's limit of recursion.
    #[inline(always)]
    pub(crate) fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        if self.frames.depth() + NESTING_BYTES > self.frames.depth_limit {
            return Err(self.too_deep());
        }
        self.frames.depth_limit -= NESTING_BYTES;
        let result = step(self);
        self.frames.depth_limit += NESTING_BYTES;
        result
    }

    /// How many more times [`Vm::nested`] could be entered from here.
    pub(crate) fn nesting_room(&self) -> usize {
        (self.frames.depth_limit.saturating_sub(self.frames.depth()) / NESTING_BYTES) as usize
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
        if address as usize + bytes > STACK.end() as usize {
            return Err(self.too_deep());
        }
        self.frames.stack_top += bytes as u32;
        let result = work(self, address);
        self.frames.stack_top = address;
        result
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
        if started != Ok(Value::PENDING) {
            return continuation.run(self, started);
        }
        self.frames.continuations.push(continuation);
        started
    }

    /// Runs what a `begin_*` function started to its end, and keeps the result alive.
    #[inline]
    pub(crate) fn finish(&mut self, started: Res) -> Res {
        let result = if started == Ok(Value::PENDING) { self.run_top_frame() } else { started };
        result.map(|value| self.keep(value))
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
        Ok(Value::PENDING)
    }

    /// Old values in a new frame would look like bound locals, and keep garbage alive.
    #[inline(always)]
    pub(super) fn clear_registers(&mut self, address: u32, count: u32) {
        // Clearing past the frame is harmless, since the stack ends there.
        self.mem.write(address, [Value::NULL; 16]);
        if count > 16 {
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

    /// Resumes at the op `position`, or at the start. Without `sent`, it stays there to raise.
    #[inline]
    pub(crate) fn enter_generator(
        &mut self,
        this: Value,
        position: Option<usize>,
        sent: Option<Value>,
    ) -> Res<()> {
        let code = self.code_of(self.mem.field(this, generator::FUNCTION))?;
        if !self.frames.has_room(&code, 0) {
            return Err(self.too_deep());
        }
        let suspended =
            position.map(|at| code.body.ops.get(at).map(|op| (at, op.get(), code.body.places[at].cost)));
        let (at, target, cost) = match suspended {
            None => (0, None, 0),
            Some(Some((at, Op::Yield { dst, .. }, cost))) => {
                (at + usize::from(sent.is_some()), Some(dst), cost)
            }
            Some(Some((at, Op::YieldFrom { inner }, cost))) => (at, Some(inner + 1), cost),
            Some(_) => return Err(self.corrupt()),
        };
        let registers = this.0.wrapping_add(generator::HEADER_BYTES);
        if let (Some(target), Some(sent)) = (target, sent) {
            self.mem.set_item(registers, target, sent);
        }
        self.mem.set_field(this, generator::PENDING_THROW, Value::NULL);
        self.budget = self.budget.wrapping_add(cost);
        self.frames.push(code, registers, this, Exit::General, self.frames.stack_top);
        self.frames.top_mut().go_to(at);
        Ok(())
    }

    /// Yields `value` from the top frame. Gives the outcome of the op that resumed it.
    #[inline]
    pub(super) fn suspend(&mut self, value: Value) -> Res {
        let frame = self.frames.pop();
        self.budget = self.budget.wrapping_sub(frame.place().cost);
        self.mem.set_field(frame.holder, generator::PENDING_THROW, Value::NONE);
        self.mem.set_field(frame.holder, generator::POSITION, Value::small(frame.position() as i32));
        self.continue_from(frame.continuations as usize, Ok(value))
    }

    /// Ends the top frame. Gives the outcome of the op that called it.
    #[inline]
    pub(super) fn leave(&mut self, mut result: Res) -> Res {
        let frame = self.frames.pop();
        self.budget = self.budget.wrapping_sub(frame.place().cost);
        if frame.code.signature.flags.generator {
            result = self.end_generator(frame.holder, result);
        } else if frame.holder != Value::NULL {
            self.free(frame.holder.0);
        }
        self.continue_from(frame.continuations as usize, result)
    }

    /// Runs the continuations of the frame that just ended.
    #[inline]
    fn continue_from(&mut self, first: usize, mut result: Res) -> Res {
        if self.frames.continuations.len() == first {
            return result;
        }
        let waiting: SmallVec<[Continuation; 4]> = self.frames.continuations.drain(first..).collect();
        waiting.iter().flat_map(|continuation| continuation.saved).for_each(|value| _ = self.keep(value));
        for (done, continuation) in waiting.iter().enumerate() {
            self.keep(result.unwrap_or_else(|raised| raised.0));
            result = continuation.run(self, result);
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
            outcome = match outcome {
                Ok(Value::PENDING) if self.thrown == Value::NULL => return outcome,
                Ok(Value::PENDING) => self.raise_thrown(),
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
        if self.board.hosted {
            self.modules.last_exception = raised.0;
        }
        let frame = self.frames.top();
        let place = frame.place();
        let handler = place.handler.map(|handler| frame.code.body.handlers[handler as usize]);
        if !matches!(frame.op(), Op::EndFinally { .. } | Op::Reraise { .. }) {
            self.add_traceback(raised.0, frame.code.file, place.line, frame.code.name.into());
        }
        let Some(handler) = handler else { return self.leave(Err(raised)) };
        self.set_register(handler.reason, raised.0);
        self.set_register(handler.caught, raised.0);
        self.frames.top_mut().go_to(handler.op);
        self.budget = self.budget.wrapping_sub(place.cost - handler.cost);
        Ok(Value::PENDING)
    }
}
