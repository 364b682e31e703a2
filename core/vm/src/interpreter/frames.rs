//! The stack of running functions.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;
use std::rc::Rc;

use ferrule_boards::Board;

use super::threads::Wait;
use crate::code::op::{Op, Reg};
use crate::code::{Code, Place};
use crate::heap::{Memory, STACK, Span};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// A call clears this many registers at least, whatever the frame's size.
pub(super) const CLEARED_WORDS: u32 = 16;

/// Points at an op of some frame's code.
#[derive(Clone, Copy)]
pub(super) struct Cursor(NonNull<Cell<Op>>);

impl Cursor {
    #[inline(always)]
    pub(super) fn start(code: &Code) -> Self {
        Self(NonNull::from(&*code.body.ops).cast())
    }

    /// # Safety
    /// A frame must still hold the code, and the reference must not be used once the op may have been replaced.
    #[inline(always)]
    pub(super) unsafe fn op<'a>(self) -> &'a Op {
        // SAFETY: the caller's promise.
        unsafe { &*self.0.as_ref().as_ptr() }
    }

    /// # Safety
    /// The result must be an op of the same code, as `Body` promises for jumps and for falling through.
    #[inline(always)]
    pub(super) unsafe fn moved(self, by: i32) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { self.0.offset(by as isize) })
    }
}

/// What becomes of a frame's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// What it returns, or yields, goes to this register of the caller, which goes on with its next op.
    Register(Reg),
    /// What it yields, the caller yields in turn.
    Delegate,
    /// It goes through the frame's continuations to the op, or the built-in, that is waiting.
    General,
}

#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) code: Rc<Code>,
    /// The op that is running, or waiting for a callee. Always one of `code`'s.
    pub(super) cursor: Cursor,
    /// The address of the first register.
    pub(super) registers: u32,
    /// The generator that holds the registers, or the allocation that the board would hold them in, or null.
    pub(super) holder: Value,
    pub(super) exit: Exit,
    /// How much of the board's C stack the call takes.
    depth: u32,
    stack_before: u32,
    /// Where this frame's continuations begin.
    pub(super) continuations: u32,
}

impl Frame {
    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        (self.cursor.0.addr().get() - Cursor::start(&self.code).0.addr().get()) / size_of::<Op>()
    }

    #[inline(always)]
    pub(crate) fn op(&self) -> Op {
        // SAFETY: the frame holds the code, and the op is copied at once.
        match unsafe { *self.cursor.op() } {
            Op::Trap => self.covered_op(),
            op => op,
        }
    }

    #[cold]
    fn covered_op(&self) -> Op {
        self.code.body.slot(self.position()).get()
    }

    pub(crate) fn replace_op(&self, op: Op) {
        self.code.body.slot(self.position()).set(op);
    }

    #[inline]
    pub(super) fn place(&self) -> Place {
        self.code.body.places[self.position()]
    }

    /// False if the code has no such op.
    #[inline]
    pub(super) fn go_to(&mut self, position: usize) -> bool {
        let exists = position < self.code.body.ops.len();
        if exists {
            // SAFETY: just checked.
            self.cursor = unsafe { Cursor::start(&self.code).moved(position as i32) };
        }
        exists
    }

    /// `by` is the distance of the running op's jump, or 1 if it falls through.
    #[inline(always)]
    pub(super) fn advance(&mut self, by: i32) {
        debug_assert!(self.position().wrapping_add_signed(by as isize) < self.code.body.ops.len());
        // SAFETY: `Body` promises that both lead to an op.
        self.cursor = unsafe { self.cursor.moved(by) };
    }
}

/// Work that waits for a frame's result. It holds no Rust state, so a run can be paused and copied.
#[derive(Clone, Copy)]
pub(super) struct Continuation {
    pub(super) then: Then,
    pub(super) saved: [Value; 3],
}

pub(super) type Resume<Outcome> = fn(&mut Vm, Outcome, [Value; 3]) -> Res;

#[derive(Clone, Copy)]
pub(super) enum Then {
    Always(Resume<Res>),
    OnSuccess(Resume<Value>),
}

impl Continuation {
    #[inline(always)]
    pub(super) fn run(self, vm: &mut Vm, outcome: Res) -> Res {
        match self.then {
            Then::Always(resume) => resume(vm, outcome, self.saved),
            Then::OnSuccess(resume) => resume(vm, outcome?, self.saved),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Frames {
    pub(super) list: Vec<Frame>,
    pub(super) continuations: Vec<Continuation>,
    pub(super) stack: Span,
    /// The first free address of the register stack.
    pub(super) stack_top: u32,
    /// How many built-ins are waiting for frames, each in an interpreter of its own.
    pub(super) nesting: u32,
    /// What the thread waits for while it is parked.
    pub(super) wait: Wait,
    /// What the frames, and the built-ins that are running, leave of the board's C stack.
    pub(crate) depth_left: i32,
    /// How many calls of built-ins are inside one another.
    pub(crate) built_in_calls: u32,
    /// What was last signalled, until the interpreter acts on it. Else null.
    pub(super) signal: Value,
    /// Where in `list` each running callback or interrupt handler begins.
    pub(crate) handlers: Vec<usize>,
}

impl Frames {
    pub(crate) fn main(board: &Board) -> Self {
        Self::new(STACK, board.stack_bytes)
    }

    pub(super) fn new(stack: Span, stack_bytes: u32) -> Self {
        let (list, continuations, wait) = Default::default();
        Self {
            list,
            continuations,
            stack,
            stack_top: stack.address,
            nesting: 0,
            wait,
            depth_left: stack_bytes as i32,
            built_in_calls: 0,
            signal: Value::NULL,
            handlers: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn top(&self) -> &Frame {
        self.list.last().expect("an op runs in a frame")
    }

    #[inline(always)]
    pub(super) fn top_mut(&mut self) -> &mut Frame {
        self.list.last_mut().expect("an op runs in a frame")
    }

    pub(crate) fn deepen_top(&mut self, bytes: u32) {
        self.top_mut().depth += bytes;
        self.depth_left -= bytes as i32;
    }

    /// What is left of the board's C stack, as memory that the top frame has until it ends.
    pub(super) fn lend_stack(&mut self) -> Span {
        let address = self.stack_top.next_multiple_of(8);
        let room = self.stack.end().saturating_sub(address) / 2;
        let stack = Span { address, len: (self.depth_left.max(0) as u32).min(room) & !7 };
        self.stack_top = stack.end();
        stack
    }

    pub(crate) fn is_in_handler(&self, frame: usize) -> bool {
        self.list.get(frame).is_some_and(|frame| frame.place().in_handler)
    }

    pub(crate) fn depth(&self) -> usize {
        self.list.len()
    }

    /// Each running function and its place, the outermost first.
    pub(crate) fn places(&self) -> impl DoubleEndedIterator<Item = (&Rc<Code>, Place)> {
        let running = self.list.iter().filter(|frame| !matches!(frame.op(), Op::Wait));
        running.map(|frame| (&frame.code, frame.place()))
    }

    /// A frame's code, the op that it is at, the address of its registers, and its holder.
    pub(crate) fn look_at(&self, depth: usize) -> (&Rc<Code>, usize, u32, Value) {
        let frame = &self.list[depth];
        (&frame.code, frame.position(), frame.registers, frame.holder)
    }

    /// Whether any frame is inside a `try` or a `with`.
    pub(crate) fn may_catch(&self) -> bool {
        self.list.iter().any(|frame| frame.place().handler.is_some())
    }

    pub(crate) fn take_signal(&mut self) -> Value {
        std::mem::take(&mut self.signal)
    }

    pub(crate) fn stack_in_use(&self) -> Span {
        Span { len: self.stack_top - self.stack.address, ..self.stack }
    }

    /// What the running functions have done so far, and will pay for when they return.
    pub(crate) fn unpaid_cost(&self) -> i64 {
        self.list.iter().map(|frame| i64::from(frame.place().cost)).sum()
    }

    pub(crate) fn add_roots(&self, memory: &Memory, roots: &mut Vec<Value>) {
        roots.extend(memory.values(self.stack.address, (self.stack_top - self.stack.address) / 4));
        roots.extend(self.list.iter().flat_map(|frame| [frame.holder, frame.code.context]));
        roots.extend(self.continuations.iter().flat_map(|continuation| continuation.saved));
    }

    /// Whether there is room to run `code`, with `stack_words` more registers.
    #[inline(always)]
    pub(super) fn has_room(&self, code: &Code, stack_words: u32) -> bool {
        code.stack_bytes as i32 <= self.depth_left
            && self.stack_top + (stack_words + CLEARED_WORDS) * 4 <= self.stack.end()
    }

    /// The registers end the stack as it is now, or are in `holder`.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        code: Rc<Code>,
        registers: u32,
        holder: Value,
        exit: Exit,
        stack_before: u32,
    ) -> &mut Frame {
        let (cursor, depth, count) = (Cursor::start(&code), code.stack_bytes, self.list.len());
        let continuations = self.continuations.len() as u32;
        self.depth_left -= depth as i32;
        self.list.reserve(1);
        // SAFETY: the place was just reserved. `Vec::push` would build the frame elsewhere and copy it, which stalls.
        unsafe {
            let frame = self.list.as_mut_ptr().add(count);
            frame.write(Frame { code, cursor, registers, holder, exit, depth, stack_before, continuations });
            self.list.set_len(count + 1);
            &mut *frame
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) {
        let &Frame { depth, stack_before, .. } = self.top();
        self.depth_left += depth as i32;
        self.stack_top = stack_before;
        // Unlike `pop`, this does not copy the frame out first.
        self.list.truncate(self.list.len() - 1);
    }
}
