//! The dispatch loop.
//!
//! It reads ops and registers unchecked. That is sound for any program, since `Body` bounds its jumps
//! and registers, a frame keeps its code alive, and all of a frame's registers are within reach of
//! their address, whatever that is.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use ferrule_compiler::bytecode::{BinaryOp, Collection};

use super::frames::{Cursor, Exit, Frame};
use super::shortcuts::tagged;
use crate::code::op::{Op, Reg};
use crate::code::word::Source;
use crate::native::Args;
use crate::types::{self, flag};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The most arguments that a built-in gets without leaving the loop.
pub(super) const QUICK_ARGUMENTS: usize = 4;

/// The registers of the running frame. They are only indexed with what its ops name.
#[derive(Clone, Copy)]
struct Registers(NonNull<Value>);

impl Registers {
    /// The read is volatile so that it is not merged with its neighbours into a wide one, which would
    /// stall on the narrow writes before it.
    #[inline(always)]
    fn get(self, register: Reg) -> Value {
        // SAFETY: a frame has at most half of `MAX_REACH` registers.
        unsafe { self.0.add(register as usize).read_volatile() }
    }

    #[inline(always)]
    fn word(self, source: Source) -> u32 {
        match source {
            Source::Reg(register) => self.get(register).0,
            Source::Const(word) => word,
        }
    }

    #[inline(always)]
    fn set(self, register: Reg, value: Value) {
        // SAFETY: as in `get`. No slice of the memory is borrowed between ops.
        unsafe { self.0.add(register as usize).write(value) }
    }
}

impl Vm {
    #[inline(always)]
    fn resume_point(&self) -> (Cursor, Registers) {
        let frame = self.frames.top();
        (frame.cursor, Registers(self.mem.pointer(frame.registers)))
    }

    /// Pushes the frame of a function that takes just these `count` arguments.
    #[inline(always)]
    fn quick_call(
        &mut self,
        function: Value,
        from: Registers,
        first: Reg,
        count: u32,
        dst: Reg,
    ) -> Option<(Cursor, Registers)> {
        let code = self.peek_code(function)?;
        let register_count = code.body.register_count;
        if code.plain_arity != Some(count)
            || code.spills
            || !self.frames.has_room(code, register_count)
            || self.budget < 0
        {
            return None;
        }
        let (code, address) = (code.clone(), self.frames.stack_top);
        self.clear_registers(address, register_count);
        let registers = Registers(self.mem.pointer(address));
        for place in 0..count {
            registers.set(place, from.get(first + place));
        }
        self.frames.stack_top = address + register_count * 4;
        Some((self.frames.push(code, address, Value::NULL, Exit::Register(dst), address).cursor, registers))
    }

    /// Runs the frames above the first `floor` until the lowest of them ends or yields, or the thread's turn does.
    #[inline]
    pub(super) fn run_frames(&mut self, floor: usize) -> Res {
        if self.profiler.is_none() {
            return self.run_frames_as::<false>(floor);
        }
        let outcome = self.run_frames_as::<true>(floor);
        self.profile_frames();
        outcome
    }

    #[inline(never)]
    fn run_frames_as<const PROFILED: bool>(&mut self, floor: usize) -> Res {
        let temporaries = self.heap.temporary_count();
        let mut outcome = self.signal(Value::PENDING);
        loop {
            outcome = self.conclude(outcome, floor);
            self.heap.drop_temporaries(temporaries);
            if outcome != Ok(Value::PENDING) {
                return outcome.inspect_err(|raised| _ = self.keep(raised.0));
            }
            outcome = if !PROFILED && self.is_for_compiler(&self.frames.top().code) {
                self.run_compiled(temporaries)
            } else {
                self.dispatch::<PROFILED, false>(temporaries)
            };
        }
    }

    /// As the loop does, for just one op.
    #[inline(never)]
    pub(super) fn dispatch_one(&mut self, temporaries: usize) -> Res {
        self.dispatch::<false, true>(temporaries)
    }

    /// Tells the debugger, and then runs the op that the trap stands in for, with the same shortcuts as ever.
    #[inline(never)]
    pub(super) fn trap(&mut self, temporaries: usize) -> Res {
        self.debug_trap()?;
        self.dispatch_one(temporaries)
    }

    /// Runs ops until one has an outcome that is not simply a value for a register. If `ONCE`, it runs just one.
    #[inline(always)]
    fn dispatch<const PROFILED: bool, const ONCE: bool>(&mut self, temporaries: usize) -> Res {
        let (mut cursor, mut registers) = self.resume_point();

        macro_rules! go {
            ($by:expr) => {{
                // SAFETY: an op that falls through is not the last, and a jump lands on an op.
                cursor = unsafe { cursor.moved($by) };
            }};
        }
        macro_rules! next {
            () => {{
                go!(1);
                continue;
            }};
        }
        macro_rules! jump {
            ($jump:expr, $further:expr) => {{
                go!($jump.by + $further);
                self.budget = self.budget.wrapping_sub($jump.cost);
                if self.budget >= 0 {
                    continue;
                }
                self.frames.top_mut().cursor = cursor;
                return self.checkpoint();
            }};
        }
        macro_rules! branch {
            ($taken:expr, $jump:expr) => {
                match $taken {
                    Some(true) => jump!($jump, 0),
                    Some(false) => next!(),
                    None => {}
                }
            };
        }
        macro_rules! compare {
            ($branch:ident, $right:expr) => {{
                let (left, right) = (registers.get($branch.left), $right);
                // Apart from the other cases, so that the outcome is tested just once.
                if let Some((left, right)) = tagged(left, right) {
                    branch!(Some($branch.orders.include(left, right)), $branch.jump)
                }
                branch!(self.quick_compare($branch.op, $branch.orders, left, right), $branch.jump)
            }};
        }
        macro_rules! effect {
            ($done:expr) => {
                if $done.is_some() {
                    next!()
                }
            };
        }
        macro_rules! store {
            ($dst:expr, $value:expr) => {
                if let Some(value) = $value {
                    registers.set($dst, value);
                    next!()
                }
            };
        }
        macro_rules! arithmetic {
            ($op:ident, $binary:ident, $right:expr) => {
                store!($binary.dst, self.quick_arithmetic(BinaryOp::$op, registers.get($binary.left), $right))
            };
        }
        macro_rules! count {
            ($counter:ident, $step:ident, $limit:expr, $orders:ident, $variable:ident, $jump:ident) => {
                if let Some((value, goes_on)) =
                    Self::quick_count(registers.get($counter), $step, $limit, $orders)
                {
                    registers.set($counter, value);
                    if goes_on {
                        registers.set($variable, value);
                        jump!($jump, 0)
                    }
                    go!(2);
                    continue;
                }
            };
        }
        macro_rules! switch_frame {
            () => {{
                (cursor, registers) = self.resume_point();
                continue;
            }};
        }
        macro_rules! resume {
            ($generator:expr, $sent:expr, $exit:expr) => {{
                self.frames.top_mut().cursor = cursor;
                if self.quick_resume($generator, $sent, $exit) {
                    switch_frame!()
                }
            }};
        }
        macro_rules! step {
            ($iterator:ident) => {{
                let (first, object) = (registers.get($iterator), registers.get($iterator + 1));
                // SAFETY: either way the four words are within reach, and nothing else touches them during the step.
                let words = unsafe {
                    let is_object = first == Value::NULL && object.is_address();
                    let words = if is_object { self.mem.pointer(object.0) } else { registers.0.add($iterator as usize) };
                    words.cast().as_mut()
                };
                self.quick_next(words, object)
            }};
        }
        macro_rules! call {
            ($dst:ident, $callee:ident, $first:expr, $count:expr) => {{
                let (callee, first, count) = (registers.get($callee), $first, $count);
                self.frames.top_mut().cursor = cursor;
                if self.is_object(callee, types::FUNCTION) {
                    if let Some(entered) = self.quick_call(callee, registers, first, count, $dst) {
                        (cursor, registers) = entered;
                        continue;
                    }
                } else if self.is_object(callee, types::BUILT_IN_FUNCTION)
                    && count as usize <= QUICK_ARGUMENTS
                {
                    let arguments: [_; QUICK_ARGUMENTS] =
                        std::array::from_fn(|place| registers.get(first + place as u32));
                    match self.call_native(callee, Args::of(&arguments[..count as usize])) {
                        Ok(value) if value != Value::PENDING => {
                            self.heap.drop_temporaries(temporaries);
                            registers.set($dst, value);
                            next!()
                        }
                        outcome => return outcome,
                    }
                }
            }};
        }
        macro_rules! leave {
            ($value:expr, $cost:ident) => {
                if let Frame { exit: Exit::Register(dst), holder: Value::NULL, .. } = *self.frames.top() {
                    let value = $value;
                    self.budget = self.budget.wrapping_sub($cost);
                    self.frames.pop();
                    (cursor, registers) = self.resume_point();
                    registers.set(dst, value);
                    next!()
                }
            };
        }

        let mut has_begun = false;
        // That one may lie under a trap.
        let only_op = if ONCE { self.frames.top().op() } else { Op::Trap };
        loop {
            if ONCE && std::mem::replace(&mut has_begun, true) {
                self.frames.top_mut().cursor = cursor;
                return self.signal(Value::PENDING);
            }
            if PROFILED {
                self.frames.top_mut().cursor = cursor;
                self.profile_op();
            }
            // SAFETY: the top frame holds the code, and each arm copies its fields before it does more.
            match *if ONCE { &only_op } else { unsafe { cursor.op() } } {
                Op::Move { dst, src } => store!(dst, Some(registers.get(src))),
                Op::Const { dst, value } => store!(dst, Some(value)),
                Op::CheckBound { local } => store!(local, registers.get(local).present()),
                Op::LoadCell { dst, cell } if self.is_object(registers.get(cell), types::CELL) => {
                    store!(dst, self.mem.field(registers.get(cell), 1).present())
                }
                Op::StoreCell { cell, src } if self.is_object(registers.get(cell), types::CELL) => {
                    self.mem.set_field(registers.get(cell), 1, registers.get(src));
                    next!()
                }
                Op::LoadGlobal { dst, slot, .. } => store!(dst, (slot != 0).then(|| self.mem.item(slot, 0))),
                Op::StoreGlobal { src, slot: slot @ 1.., .. } => {
                    self.mem.set_item(slot, 0, registers.get(src));
                    next!()
                }

                Op::LoadAttr { dst, object, name, place } => {
                    store!(
                        dst,
                        self.attribute_at(registers.get(object), name, place, 0)
                            .map(|slot| self.mem.item(slot, 0))
                    )
                }
                Op::StoreAttr { object, src, name, place } => {
                    let slot = self.attribute_at(registers.get(object), name, place, flag::ACCESSORS);
                    if let (Some(slot), Some(value)) = (slot, registers.get(src).present()) {
                        self.mem.set_item(slot, 0, value);
                        next!()
                    }
                }
                Op::LoadMethod { dst, object, class, function, .. } => {
                    let receiver = registers.get(object);
                    if self.type_of(receiver) == class {
                        registers.set(dst, function);
                        registers.set(dst + 1, receiver);
                        next!()
                    }
                }
                Op::LoadStatic { is_method, dst, object, owner, slot, .. }
                    if registers.get(object) == owner =>
                {
                    if is_method {
                        registers.set(dst + 1, Value::NULL);
                    }
                    store!(dst, Some(self.mem.item(slot, 0)))
                }
                Op::LoadItem { dst, object, index } => {
                    store!(dst, self.quick_item(registers.get(object), registers.get(index)))
                }
                Op::LoadItemConst { dst, object, index } => {
                    store!(dst, self.quick_item(registers.get(object), index))
                }
                Op::StoreItem { object, index, src } => {
                    effect!(self.quick_set_item(
                        registers.get(object),
                        registers.get(index),
                        registers.get(src)
                    ))
                }

                Op::Unary { op, dst, src } => store!(dst, self.quick_unary(op, registers.get(src))),
                Op::Binary(it) => {
                    store!(it.dst, self.quick_binary(it.op, registers.get(it.left), registers.get(it.right)))
                }
                Op::Add(it) => arithmetic!(Add, it, registers.get(it.right)),
                Op::Subtract(it) => arithmetic!(Subtract, it, registers.get(it.right)),
                Op::Multiply(it) => arithmetic!(Multiply, it, registers.get(it.right)),
                Op::Divide(it) => arithmetic!(TrueDivide, it, registers.get(it.right)),
                Op::FloorDivide(it) => arithmetic!(FloorDivide, it, registers.get(it.right)),
                Op::Modulo(it) => arithmetic!(Modulo, it, registers.get(it.right)),
                Op::And(it) => arithmetic!(And, it, registers.get(it.right)),
                Op::Or(it) => arithmetic!(Or, it, registers.get(it.right)),
                Op::Xor(it) => arithmetic!(Xor, it, registers.get(it.right)),
                Op::ShiftLeft(it) => arithmetic!(Lshift, it, registers.get(it.right)),
                Op::ShiftRight(it) => arithmetic!(Rshift, it, registers.get(it.right)),
                Op::AddConst(it) => arithmetic!(Add, it, it.right),
                Op::SubtractConst(it) => arithmetic!(Subtract, it, it.right),
                Op::MultiplyConst(it) => arithmetic!(Multiply, it, it.right),
                Op::DivideConst(it) => arithmetic!(TrueDivide, it, it.right),
                Op::FloorDivideConst(it) => arithmetic!(FloorDivide, it, it.right),
                Op::ModuloConst(it) => arithmetic!(Modulo, it, it.right),
                Op::AndConst(it) => arithmetic!(And, it, it.right),
                Op::OrConst(it) => arithmetic!(Or, it, it.right),
                Op::XorConst(it) => arithmetic!(Xor, it, it.right),
                Op::ShiftLeftConst(it) => arithmetic!(Lshift, it, it.right),
                Op::ShiftRightConst(it) => arithmetic!(Rshift, it, it.right),

                Op::Jump(jump) => jump!(jump, 0),
                Op::JumpIf { when, src, jump } => {
                    branch!(self.quick_truth(registers.get(src)).map(|truth| truth == when), jump)
                }
                Op::JumpIfIs { when, left, right, jump } => {
                    branch!(Some((registers.get(left) == registers.get(right)) == when), jump)
                }
                Op::JumpIfIsConst { when, left, right, jump } => {
                    branch!(Some((registers.get(left) == right) == when), jump)
                }
                Op::Branch(it) => compare!(it, registers.get(it.right)),
                Op::BranchConst(it) => compare!(it, it.right),
                Op::Count { orders, step, counter, variable, limit, jump } => {
                    count!(counter, step, registers.get(limit), orders, variable, jump)
                }
                Op::CountConst { orders, step, counter, variable, limit, jump } => {
                    count!(counter, step, limit, orders, variable, jump)
                }

                Op::ForNext { dst, iterator, jump } => match step!(iterator) {
                    Some(Value::DONE) => jump!(jump, 0),
                    Some(item) => store!(dst, Some(item)),
                    None if registers.get(iterator) == Value::NULL => {
                        resume!(registers.get(iterator + 1), Value::NONE, Exit::Register(dst))
                    }
                    None => {}
                },
                Op::Repeat { dst, iterator, jump } => match step!(iterator) {
                    Some(Value::DONE) | None => jump!(jump, 0),
                    Some(item) => {
                        registers.set(dst, item);
                        jump!(jump, 1)
                    }
                },

                Op::NewTuple { dst, first, count: 2 } => {
                    store!(dst, self.quick_pair(registers.get(first), registers.get(first + 1)))
                }
                Op::Insert { kind: Collection::List, into, item, .. }
                    if self.is_object(registers.get(into), types::LIST) =>
                {
                    effect!(self.quick_append(registers.get(into), registers.get(item)))
                }
                Op::UnpackInto { count, src, targets } => {
                    if let Some(items) =
                        self.items_of(registers.get(src)).filter(|items| items.len == count.into())
                    {
                        // With two items, the third target is the second again.
                        let values = [0, 1, items.len - 1].map(|place| self.mem.item(items.address, place));
                        targets
                            .into_iter()
                            .zip(values)
                            .for_each(|(target, value)| registers.set(target, value));
                        next!()
                    }
                }

                Op::Call { dst, callee, count } => call!(dst, callee, callee + 1, count),
                Op::CallMethod { dst, callee, count } => {
                    let unbound = u32::from(registers.get(callee + 1) == Value::NULL);
                    call!(dst, callee, callee + 1 + unbound, count + 1 - unbound)
                }
                Op::Return { src, cost } => leave!(registers.get(src), cost),
                Op::ReturnConst { value, cost } => leave!(value, cost),
                Op::YieldFrom { inner } => {
                    resume!(registers.get(inner), registers.get(inner + 1), Exit::Delegate)
                }
                Op::Yield { src, .. } => {
                    self.frames.top_mut().cursor = cursor;
                    match self.suspend(registers.get(src)) {
                        Ok(Value::PENDING)
                            if self.thrown == Value::NULL && self.frames.signal == Value::PENDING =>
                        {
                            self.frames.signal = Value::NULL;
                            switch_frame!()
                        }
                        outcome => return outcome,
                    }
                }

                Op::Enter => {
                    self.frames.top_mut().cursor = cursor;
                    if !PROFILED && !ONCE && self.is_for_compiler(&self.frames.top().code) {
                        return self.run_compiled(temporaries);
                    }
                    next!()
                }
                Op::Word { op, dst, left, right } => {
                    store!(dst, op.apply(registers.get(left).0, registers.word(right), self.board).map(Value))
                }
                Op::BranchWord { test, left, right, jump } => {
                    branch!(Some(test.holds(registers.get(left).0, registers.word(right))), jump)
                }
                Op::Pass => next!(),
                Op::Trap if !ONCE => {
                    self.frames.top_mut().cursor = cursor;
                    return self.trap(temporaries);
                }
                _ => {}
            }

            self.frames.top_mut().cursor = cursor;
            // SAFETY: the top frame holds the code, and the op is copied.
            let mut op = if ONCE { only_op } else { unsafe { *cursor.op() } };
            let dst = op.dst_mut().copied();
            let has_no_result = matches!(op, Op::StoreAttr { .. } | Op::StoreItem { .. } | Op::Insert { .. });
            if ONCE {
                self.compiler.went_general = true;
            }
            let outcome = self.start();
            match (outcome, dst) {
                (Err(_) | Ok(Value::DONE), _) => return outcome,
                (Ok(Value::PENDING), _) => {
                    self.genuine(outcome)?;
                    dst.into_iter().for_each(|dst| self.return_to(dst));
                    return outcome;
                }
                (Ok(value), Some(dst)) => registers.set(dst, value),
                _ if has_no_result => {}
                _ => return outcome,
            }
            self.heap.drop_temporaries(temporaries);
            next!()
        }
    }
}
