//! The stack of running functions.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;
use std::rc::Rc;

use crate::code::op::{Op, Reg};
use crate::code::{Code, Place};
use crate::heap::STACK;
use crate::value::{Res, Value};
use crate::vm::Vm;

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
    pub(super) fn op(&self) -> Op {
        // SAFETY: the frame holds the code, and the op is copied at once.
        unsafe { *self.cursor.op() }
    }

    pub(crate) fn replace_op(&self, op: Op) {
        self.code.body.ops[self.position()].set(op);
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
    /// The first free address of the register stack.
    pub(crate) stack_top: u32,
    /// What the frames, and the built-ins that are running, leave of the board's C stack.
    pub(crate) depth_left: i32,
}

impl Frames {
    pub(crate) fn new(stack_bytes: u32) -> Self {
        Self {
            list: Vec::with_capacity(64),
            continuations: Vec::new(),
            stack_top: STACK.address,
            depth_left: stack_bytes as i32,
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

    pub(crate) fn any_in_handler(&self) -> bool {
        self.list.iter().any(|frame| frame.place().in_handler)
    }

    /// What the running functions have done so far, and will pay for when they return.
    pub(crate) fn unpaid_cost(&self) -> i64 {
        self.list.iter().map(|frame| i64::from(frame.place().cost)).sum()
    }

    pub(crate) fn add_roots(&self, roots: &mut Vec<Value>) {
        roots.extend(self.list.iter().flat_map(|frame| [frame.holder, frame.code.context]));
        roots.extend(self.continuations.iter().flat_map(|continuation| continuation.saved));
    }

    /// Whether there is room to run `code`, with `stack_words` more registers.
    #[inline(always)]
    pub(super) fn has_room(&self, code: &Code, stack_words: u32) -> bool {
        code.stack_bytes as i32 <= self.depth_left && self.stack_top + stack_words * 4 <= STACK.end()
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
        if let Some(Frame { depth, stack_before, .. }) = self.list.pop() {
            self.depth_left += depth as i32;
            self.stack_top = stack_before;
        }
    }
}
