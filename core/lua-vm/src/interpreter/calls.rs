//! Calls and returns in general, protected calls, and switching coroutines.

use super::cursor::{Pc, Registers};
use crate::heap::{Closure, Gc, Native, Status, Thread};
use crate::metamethods::Event;
use crate::stack::{ALL, FROM_RUST, Frame};
use crate::value::Value;
use crate::vm::{Res, Unwind, Vm};
use ferrule_lua::Proto;

/// Lua 5.1's limits on frames, and on calls that recurse in C.
const MAX_FRAMES: usize = 20_000;
const MAX_DEPTH: u32 = 200;
/// What a message handler may use beyond them.
const HANDLER_FRAMES: usize = 200;
const HANDLER_DEPTH: u32 = 25;
const HANDLER_SLOTS: usize = 1 << 20;
/// More than the most frames have registers, so only extra arguments can pass it.
const MAX_SLOTS: usize = 8 << 20;
const NATIVE_COST: i32 = 10;

impl Vm {
    /// There must be room for it.
    #[inline(always)]
    pub(super) fn push_frame(&mut self, function: Value, at: Registers, base: Registers, wanted: u16) {
        self.stack.frame = self.stack.frame.wrapping_add(1);
        let Frame { function: own, base: own_base, results, wanted: own_wanted, tail_calls, .. } =
            self.stack.current_mut();
        (*own, *own_base, *results, *own_wanted, *tail_calls) = (function, base.0, at.0, wanted, 0);
    }

    #[inline(always)]
    pub(super) fn pop_frame(&mut self) {
        self.stack.frame = self.stack.frame.wrapping_sub(1);
    }

    #[inline(always)]
    fn make_room_for_frame(&mut self) -> Res<()> {
        if self.stack.frame < self.stack.last_frame { Ok(()) } else { self.grow_frames() }
    }

    #[cold]
    fn grow_frames(&mut self) -> Res<()> {
        let limit = MAX_FRAMES + if self.is_handling { HANDLER_FRAMES } else { 0 };
        if self.stack.frame_count().is_power_of_two() {
            self.note_stack_growth();
        }
        if self.stack.grow_frames(limit) { Ok(()) } else { Err(self.runtime_error("stack overflow")) }
    }

    /// Only a collection counts the stacks, so coroutines with large ones must bring it about.
    fn note_stack_growth(&mut self) {
        if !self.resumers.is_empty() {
            self.heap.hasten(self.stack.excess_bytes());
        }
    }

    /// Begins a call of the value `at` with the arguments up to `top`. Says whether a Lua function's frame has yet to
    /// run; a native function is done.
    #[inline(always)]
    pub(super) fn begin_call(&mut self, at: Registers, wanted: u16) -> Res<bool> {
        let function = at.get(0u8);
        if let Some(closure) = function.get::<Closure>() {
            self.enter(closure, at, wanted).map(|()| true)
        } else if let Some(native) = function.get::<Native>() {
            self.call_native(native, at, wanted).map(|()| false)
        } else {
            self.begin_call_of_object(at, wanted)
        }
    }

    #[inline(never)]
    fn begin_call_of_object(&mut self, at: Registers, wanted: u16) -> Res<bool> {
        let at = self.insert_call_handler(at)?;
        self.begin_call(at, wanted)
    }

    /// Puts a value's `__call` before it.
    pub(super) fn insert_call_handler(&mut self, at: Registers) -> Res<Registers> {
        let (object, index) = (at.get(0u8), self.stack.index_of(at.0));
        let handler = self.metamethod(object, Event::Call);
        if !handler.is_function() {
            return Err(self.call_error(object, index));
        }
        self.stack.push(handler);
        let len = self.stack.len();
        self.stack.slots()[index..len].rotate_right(1);
        Ok(self.slot(index))
    }

    #[inline(always)]
    fn slot(&mut self, index: usize) -> Registers {
        Registers(self.stack.slots()[index..].as_mut_ptr())
    }

    #[inline(always)]
    fn enter(&mut self, closure: Gc<Closure>, mut at: Registers, wanted: u16) -> Res<()> {
        let code = closure.code;
        self.make_room_for_frame()?;
        if self.stack.top.wrapping_add(code.registers + code.parameters) > self.stack.end {
            at = self.make_room_for_registers(at, code.registers + code.parameters);
        }
        let (arguments, mut base) = (at.from(1u8), at.from(1u8));
        let count = arguments.count_to(self.stack.top);
        let given = count.min(code.parameters);
        if code.is_vararg {
            if self.stack.len() > MAX_SLOTS {
                self.check_slots()?;
            }
            // The extra arguments stay where they are, below the registers.
            base = arguments.from(count.max(code.parameters));
            for index in 0..given {
                base.set(index, arguments.get(index));
                arguments.set(index, Value::NIL);
            }
        }
        base.clear(given, code.registers);
        if code.is_vararg && code.proto.vararg & Proto::NEEDS_ARG != 0 {
            base.set(code.parameters, self.arg_table(arguments.from(given).first(count - given)));
        }
        self.push_frame(closure.into(), at, base, wanted);
        self.stack.current_mut().pc = code.ops.as_ptr();
        self.budget -= code.cost;
        if self.budget < 0 { self.poll_at_entry(base.from(code.registers)) } else { Ok(()) }
    }

    #[cold]
    fn check_slots(&mut self) -> Res<()> {
        let is_spared = self.is_handling && self.stack.len() <= MAX_SLOTS + HANDLER_SLOTS;
        if is_spared { Ok(()) } else { Err(self.runtime_error("stack overflow")) }
    }

    #[cold]
    fn poll_at_entry(&mut self, top: Registers) -> Res<()> {
        self.stack.top = top.0;
        if self.has_hooks {
            self.hook_event(super::Hook::CALL, "call", None)?;
        }
        self.collect_if_due()?;
        self.poll()
    }

    #[cold]
    fn make_room_for_registers(&mut self, at: Registers, count: usize) -> Registers {
        let index = self.stack.index_of(at.0);
        self.stack.reserve(count);
        self.note_stack_growth();
        self.slot(index)
    }

    #[inline(never)]
    fn arg_table(&mut self, extra: &[Value]) -> Value {
        let table = self.heap.table(extra.len(), 1);
        table.set_items(&mut self.heap, 0, extra);
        self.set_field(table, "n", extra.len());
        table.into()
    }

    /// There must be room for it.
    #[inline(always)]
    pub(super) fn push_native_frame(&mut self, function: Value, at: Registers, wanted: u16) {
        // Only a chunk made by hand leaves any open here, and could take the function's values away through them.
        self.stack.close_upvalues(at.0);
        self.push_frame(function, at, at.from(1u8), wanted);
        self.budget -= NATIVE_COST;
    }

    #[inline(always)]
    pub(super) fn call_native(&mut self, native: Gc<Native>, at: Registers, wanted: u16) -> Res<()> {
        self.make_room_for_frame()?;
        self.push_native_frame(native.into(), at, wanted);
        if self.has_hooks {
            self.hook_event(super::Hook::CALL, "call", None)?;
        }
        let count = (native.function)(self)?;
        if self.has_hooks {
            self.hook_event(super::Hook::RETURN, "return", None)?;
        }
        self.collect_if_due()?;
        self.return_from_native(count);
        Ok(())
    }

    /// Its results are the last that it pushed.
    #[inline(always)]
    fn return_from_native(&mut self, count: usize) {
        assert!(count <= self.stack.len());
        self.leave(Registers(self.stack.top.wrapping_sub(count)), count);
    }

    /// Ends the current frame, and leaves `top` after the results that its caller wants. Says whether that is Rust.
    #[inline(always)]
    pub(super) fn leave(&mut self, values: Registers, count: usize) -> bool {
        let Frame { results, wanted, .. } = *self.stack.current();
        let (results, len) =
            (Registers(results), if wanted & ALL == ALL { count } else { usize::from(wanted & ALL) });
        results.copy_down(values, len.min(count));
        for index in count..len {
            results.set(index, Value::NIL);
            // Keeps the loop from becoming a call of `memset`.
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
        }
        self.stack.top = results.from(len).0;
        self.pop_frame();
        wanted & FROM_RUST != 0
    }

    /// A call that fails stays counted until its error is caught.
    #[inline(always)]
    pub(crate) fn may_nest(&self) -> bool {
        self.depth < MAX_DEPTH || self.is_handling && self.depth < MAX_DEPTH + HANDLER_DEPTH
    }

    /// Calls the value that was pushed before the last `arguments` ones. They all give way to the results, of which
    /// there are `wanted` (at most `SLACK`) or `ALL`.
    #[inline]
    pub(crate) fn call_pushed(&mut self, arguments: usize, wanted: u16) -> Res<()> {
        assert!(arguments < self.stack.len());
        self.call_at(Registers(self.stack.top.wrapping_sub(arguments + 1)), wanted)
    }

    /// The arguments follow the function, up to `top`.
    #[inline(always)]
    pub(super) fn call_at(&mut self, at: Registers, wanted: u16) -> Res<()> {
        self.depth += 1;
        if !self.may_nest() {
            return Err(self.runtime_error("C stack overflow"));
        }
        if self.begin_call(at, wanted | FROM_RUST)? {
            self.execute()?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Calls a value for its first result.
    #[inline(always)]
    pub(crate) fn call(&mut self, function: Value, arguments: &[Value]) -> Res<Value> {
        self.stack.reserve(1 + arguments.len());
        let at = Registers(self.stack.top);
        at.set(0u8, function);
        arguments.iter().enumerate().for_each(|(index, &argument)| at.set(1 + index, argument));
        self.stack.top = at.from(1 + arguments.len()).0;
        self.call_for_one(at)
    }

    #[inline(never)]
    fn call_for_one(&mut self, at: Registers) -> Res<Value> {
        self.call_at(at, 1)?;
        self.stack.top = self.stack.top.wrapping_sub(1);
        Ok(Registers(self.stack.top).get(0u8))
    }

    /// As [`Vm::call_pushed`] for all results, but an error is caught and given back, as `handler` leaves it. The
    /// handler runs while the failed calls are still on the stack.
    #[inline]
    pub(crate) fn call_protected(
        &mut self,
        arguments: usize,
        handler: impl FnOnce(&mut Vm, Value) -> Res<Value>,
    ) -> Res<Result<(), Value>> {
        let (frames, len, depth) = (self.stack.frame_count(), self.stack.len() - arguments - 1, self.depth);
        let error = match self.call_pushed(arguments, ALL) {
            Ok(()) => return Ok(Ok(())),
            Err(unwind @ (Unwind::Error | Unwind::Memory)) => {
                self.is_memory_error = unwind == Unwind::Memory;
                let was_handling = std::mem::replace(&mut self.is_handling, true);
                let handled = handler(self, self.error);
                self.is_handling = was_handling;
                match handled {
                    Err(Unwind::Error) => self.string("error in error handling"),
                    Err(Unwind::Memory) => self.error,
                    handled => handled?,
                }
            }
            Err(unwind) => return Err(unwind),
        };
        self.stack.unwind(frames, len);
        (self.depth, self.error) = (depth, Value::NIL);
        Ok(Err(error))
    }

    /// Runs a suspended coroutine with the last `arguments` values, which give way to what it yields or returns.
    #[inline(always)]
    pub(crate) fn resume(&mut self, thread: Gc<Thread>, arguments: usize) -> Res<Result<usize, Value>> {
        if self.depth >= MAX_DEPTH {
            return Ok(Err(self.string("C stack overflow")));
        }
        let (resumer, depth, yield_depth) = (self.thread, self.depth, self.yield_depth);
        self.switch_stacks(thread, arguments);
        self.resumers.push(resumer);
        thread.status.set(Status::Active);
        (self.thread, self.depth, self.yield_depth) = (thread, depth + 1, depth + 1);

        let ending = self.go_on(arguments);

        // After an error the frames stay as they are, for a traceback.
        let count = if matches!(ending, Ok(()) | Err(Unwind::Yield)) { self.args().len() } else { 0 };
        self.switch_stacks(thread, count);
        self.resumers.pop();
        (self.thread, self.depth, self.yield_depth) = (resumer, depth, yield_depth);
        thread.status.set(if ending == Err(Unwind::Yield) { Status::Suspended } else { Status::Dead });
        match ending {
            Ok(()) => {
                *thread.stack.borrow_mut() = None;
                Ok(Ok(count))
            }
            Err(Unwind::Yield) => Ok(Ok(count)),
            Err(Unwind::Error | Unwind::Memory) => Ok(Err(self.error)),
            Err(unwind) => Err(unwind),
        }
    }

    /// Trades the VM's stack for the one that a thread holds, and takes the last `count` values along.
    #[inline(always)]
    fn switch_stacks(&mut self, thread: Gc<Thread>, count: usize) {
        let mut held = thread.stack.borrow_mut();
        let other = held.as_mut().expect("a thread that is not dead holds a stack");
        assert!(count <= self.stack.len());
        other.reserve(count);
        self.stack.top = self.stack.top.wrapping_sub(count);
        Registers(other.top).copy_down(Registers(self.stack.top), count);
        other.top = other.top.wrapping_add(count);
        self.stack.swap(other);
    }

    #[inline(always)]
    fn go_on(&mut self, arguments: usize) -> Res<()> {
        let values = Registers(self.stack.top.wrapping_sub(arguments));
        let is_lua = if self.stack.current().function.is_nil() {
            self.begin_call(Registers(values.0.wrapping_sub(1)), ALL | FROM_RUST)?
        } else if self.leave(values, arguments) {
            false
        } else {
            let frame = self.stack.current_mut();
            frame.pc = Pc(frame.pc).next().0;
            true
        };
        if is_lua { self.execute() } else { Ok(()) }
    }

    /// What `coroutine.yield` ends with: its arguments go to the resumer.
    pub(crate) fn suspend(&mut self) -> Unwind {
        if self.depth == self.yield_depth {
            return Unwind::Yield;
        }
        self.runtime_error("attempt to yield across metamethod/C-call boundary")
    }
}
