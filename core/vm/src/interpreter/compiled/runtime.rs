//! Calling machine code, and the functions that it calls back.
//!
//! Machine code calls other machine code without pushing a frame: it only notes the call. The frames are
//! pushed when the interpreter is next needed, so it never sees a noted call.
#![allow(unsafe_code)]

use std::mem::offset_of;
use std::ptr::NonNull;

use ferrule_compiler::bytecode::{BinaryOp, UnaryOp};
use ferrule_compiler::viper::Type;

use crate::code::CodeId;
use crate::code::op::{Op, Orders};
use crate::interpreter::fast::QUICK_ARGUMENTS;
use crate::interpreter::frames::{CLEARED_WORDS, Exit};
use crate::native::Args;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// So many calls can be noted, and only of functions within these sizes.
const MAX_LEVELS: u32 = 64;
pub(super) const MAX_CALLEE_STACK: u32 = 512;
pub(super) const MAX_CALLEE_REGISTERS: u32 = 64;

/// Machine code returns a value in the low half of a long, or one of these. `STOPPED` has an op's position there.
pub(super) const STOPPED: u64 = 1 << 32;
pub(super) const LEFT: u64 = 2 << 32;
/// In the position: a jump to that op has used up the budget.
pub(super) const SPENT: u32 = 1 << 31;
/// From a function that machine code calls. It is the only result that is negative.
const FAILED: u64 = u64::MAX;

/// The VM, the board's memory, the frame's registers, how many calls deep it is, and the op at which to enter.
type Entry = unsafe extern "C" fn(*mut Vm, *mut Value, *mut Value, u32, u32) -> u64;

#[derive(Clone)]
pub(super) struct Calls {
    /// For each level: the position of its call, and the callee's code.
    noted: [[u32; 2]; MAX_LEVELS as usize],
    run: Run,
    /// The host's address of the heap's block states, and how many of them machine code may use.
    states: (usize, u32),
    /// The level that stopped.
    stopped: u32,
    /// The outcome with which the interpreter made the machine code leave.
    outcome: Res,
}

/// One entry from the interpreter. A built-in can nest another in it.
#[derive(Clone, Copy, Default)]
struct Run {
    /// How many of the noted calls have a frame.
    pushed: u32,
    /// How many are sure to fit on the board's stack.
    room: u32,
    temporaries: usize,
}

impl Default for Calls {
    fn default() -> Self {
        Self {
            noted: [[0; 2]; MAX_LEVELS as usize],
            run: Run::default(),
            states: (0, 0),
            stopped: 0,
            outcome: Ok(Value::NULL),
        }
    }
}

/// Where machine code finds the VM's fields.
pub(super) mod field {
    use super::{Vm, offset_of};

    pub(crate) const BUDGET: i32 = offset_of!(Vm, budget) as i32;
    pub(crate) const STACK_TOP: i32 = offset_of!(Vm, frames.stack_top) as i32;
    pub(crate) const NOTED: i32 = offset_of!(Vm, compiler.calls.noted) as i32;
    pub(crate) const PUSHED: i32 = offset_of!(Vm, compiler.calls.run.pushed) as i32;
    pub(crate) const ROOM: i32 = offset_of!(Vm, compiler.calls.run.room) as i32;
    pub(crate) const STATES: i32 = offset_of!(Vm, compiler.calls.states.0) as i32;
    pub(crate) const STATE_COUNT: i32 = offset_of!(Vm, compiler.calls.states.1) as i32;
    pub(crate) const NEXT_BLOCK: i32 = (offset_of!(Vm, heap) + crate::heap::Heap::NEXT_BLOCK) as i32;
    pub(crate) const STOPPED: i32 = offset_of!(Vm, compiler.calls.stopped) as i32;
}

pub(super) enum Ending {
    /// The frame is still there, and its cost is paid.
    Returned(Value),
    /// Before the op of the top frame, which may be a callee's.
    Stopped,
    /// After a jump of the top frame, which is a checkpoint.
    Spent,
    Left(Res),
}

/// The first byte of an op, which tells its variant.
pub(super) fn tag_of(op: &Op) -> u8 {
    // SAFETY: `Op` is `repr(u8)`.
    unsafe { std::ptr::from_ref(op).cast::<u8>().read() }
}

impl Vm {
    /// `address` is the link of the top frame's code, and `position` one of its entries.
    #[inline(always)]
    pub(super) fn call_machine_code(
        &mut self,
        address: usize,
        position: usize,
        temporaries: usize,
    ) -> Ending {
        let frames = &self.frames;
        let free_words = ((frames.stack.end() - frames.stack_top) / 4).saturating_sub(CLEARED_WORDS);
        let room =
            (frames.depth_left.max(0) as u32 / MAX_CALLEE_STACK).min(free_words / MAX_CALLEE_REGISTERS);
        let (memory, registers) = (self.mem.pointer(0), self.mem.pointer(frames.top().registers));
        let run = Run { pushed: 0, room: room.min(MAX_LEVELS), temporaries };
        let outer = std::mem::replace(&mut self.compiler.calls.run, run);
        self.compiler.calls.states = self.heap.expose_states();
        // SAFETY: `lower` gave the code this signature, and the frame keeps it alive. A callee gets a frame before
        // anything can be freed. The code masks or checks each address, and its callees' registers are within `room`.
        let result = unsafe {
            let entry: Entry = std::mem::transmute(std::ptr::with_exposed_provenance::<u8>(address));
            entry(self, memory.as_ptr(), registers.as_ptr(), 0, position as u32)
        };
        let ending = match result & !u64::from(u32::MAX) {
            STOPPED => {
                self.go_to_level(self.compiler.calls.stopped, result as u32 & !SPENT);
                if result as u32 & SPENT == 0 { Ending::Stopped } else { Ending::Spent }
            }
            LEFT => Ending::Left(self.compiler.calls.outcome),
            _ => Ending::Returned(Value(result as u32)),
        };
        self.compiler.calls.run = outer;
        ending
    }

    /// Makes the top frame that of the machine code at `level`, and puts it at an op.
    #[inline(always)]
    fn go_to_level(&mut self, level: u32, position: u32) {
        while self.compiler.calls.run.pushed < level {
            self.push_noted_call();
        }
        self.frames.top_mut().go_to(position as usize);
    }

    #[inline(never)]
    fn push_noted_call(&mut self) {
        let calls = &mut self.compiler.calls;
        let [position, callee] = calls.noted[calls.run.pushed as usize];
        calls.run.pushed += 1;
        self.frames.top_mut().go_to(position as usize);
        let code = self.code(CodeId(callee)).expect("a linked function is loaded");
        let registers = self.frames.stack_top;
        self.frames.stack_top += code.body.register_count * 4;
        self.frames.push(code, registers, Value::NULL, Exit::General, registers);
    }
}

/// Has the interpreter run one op. Gives the position at which the frame goes on, unless it must leave.
pub(super) extern "C" fn step(vm: &mut Vm, level: u32, position: u32) -> u64 {
    vm.go_to_level(level, position);
    let (depth, temporaries) = (vm.frames.depth(), vm.compiler.calls.run.temporaries);
    let (recalls, outcome) = (vm.compiler.recalls.get(), vm.run_one_op(temporaries));
    if !vm.is_ready_at(outcome, depth) || vm.compiler.recalls.get() != recalls {
        return leave(vm, outcome);
    }
    vm.frames.signal = Value::NULL;
    go_on(vm, vm.frames.top().position() as u32)
}

/// Calls a built-in with `count` registers from `first` on, for the op at `position`. Gives the result.
pub(super) extern "C" fn call_built_in(
    vm: &mut Vm,
    level: u32,
    position: u32,
    callee: Value,
    first: u32,
    count: u32,
) -> u64 {
    vm.go_to_level(level, position);
    let (depth, registers) = (vm.frames.depth(), vm.frames.top().registers);
    let mut arguments = [Value::NULL; QUICK_ARGUMENTS];
    let arguments = &mut arguments[..count as usize];
    (first..)
        .zip(&mut *arguments)
        .for_each(|(register, argument)| *argument = vm.mem.item(registers, register));
    let recalls = vm.compiler.recalls.get();
    match vm.call_native(callee, Args::of(arguments)) {
        Ok(value) if value != Value::PENDING && vm.compiler.recalls.get() == recalls => go_on(vm, value.0),
        outcome => {
            let outcome = vm.finish_op(outcome, depth);
            leave(vm, outcome)
        }
    }
}

/// After anything that can collect, or change the allocator's policy.
#[inline(always)]
fn go_on(vm: &mut Vm, result: u32) -> u64 {
    vm.heap.drop_temporaries(vm.compiler.calls.run.temporaries);
    vm.compiler.calls.states = vm.heap.expose_states();
    result.into()
}

fn leave(vm: &mut Vm, outcome: Res) -> u64 {
    vm.compiler.calls.outcome = outcome;
    FAILED
}

/// Steps the iterator in a frame's four registers at `words`. Gives the item or `DONE`.
pub(super) extern "C" fn next(vm: &mut Vm, words: NonNull<Value>) -> u64 {
    // SAFETY: as in the dispatch loop: four words are within reach, and nothing else touches them during the step.
    let (words, object) = unsafe {
        let (first, object) = (words.read(), words.add(1).read());
        let is_object = first == Value::NULL && object.is_address();
        (if is_object { vm.mem.pointer(object.0) } else { words }.cast().as_mut(), object)
    };
    given(vm.quick_next(words, object))
}

/// Drops the frame of a callee that has returned.
pub(super) extern "C" fn pop(vm: &mut Vm) -> u64 {
    vm.compiler.calls.run.pushed -= 1;
    vm.frames.pop();
    0
}

fn given(value: Option<Value>) -> u64 {
    value.map_or(FAILED, |value| value.0.into())
}

pub(super) type Shortcut = extern "C" fn(&mut Vm, Value, Value, Value) -> u64;

/// The shortcut of a binary op that is no branch.
pub(super) fn binary(op: BinaryOp) -> Shortcut {
    macro_rules! arithmetic {
        ($($operator:ident)*) => {
            match op.plain() {
                $(BinaryOp::$operator => {
                    extern "C" fn shortcut(vm: &mut Vm, left: Value, right: Value, _: Value) -> u64 {
                        const OP: BinaryOp = BinaryOp::$operator;
                        given(vm.narrow_arithmetic(OP, left, right).or_else(|| vm.wide_arithmetic(OP, left, right)))
                    }
                    shortcut
                })*
                _ => other_binary,
            }
        };
    }
    arithmetic!(Add Subtract Multiply TrueDivide FloorDivide Modulo And Or Xor Lshift Rshift)
}

extern "C" fn other_binary(vm: &mut Vm, left: Value, right: Value, op: Value) -> u64 {
    given(vm.quick_binary(BinaryOp::ALL[op.0 as usize], left, right))
}

pub(super) extern "C" fn compare(vm: &mut Vm, left: Value, right: Value, op: Value) -> u64 {
    let op = BinaryOp::ALL[op.0 as usize];
    Orders::of(op, true)
        .and_then(|orders| vm.quick_compare(op, orders, left, right))
        .map_or(FAILED, u64::from)
}

pub(super) extern "C" fn unary(vm: &mut Vm, value: Value, op: Value, _: Value) -> u64 {
    given(vm.quick_unary(UnaryOp::ALL[op.0 as usize], value))
}

pub(super) extern "C" fn truth(vm: &mut Vm, value: Value, _: Value, _: Value) -> u64 {
    vm.quick_truth(value).map_or(FAILED, u64::from)
}

pub(super) extern "C" fn item(vm: &mut Vm, object: Value, index: Value, _: Value) -> u64 {
    given(vm.quick_item(object, index))
}

pub(super) extern "C" fn set_item(vm: &mut Vm, object: Value, index: Value, value: Value) -> u64 {
    vm.quick_set_item(object, index, value).map_or(FAILED, |()| 0)
}

/// `ty` is a place in `Type::NAMED`.
pub(super) extern "C" fn to_word(vm: &mut Vm, object: Value, ty: Value, _: Value) -> u64 {
    vm.quick_word(Type::NAMED[ty.0 as usize], object).map_or(FAILED, u64::from)
}

pub(super) extern "C" fn to_object(vm: &mut Vm, word: Value, ty: Value, _: Value) -> u64 {
    given(vm.quick_object(Type::NAMED[ty.0 as usize], word.0))
}
