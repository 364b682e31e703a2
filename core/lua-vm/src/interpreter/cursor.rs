//! Unchecked access to the running function's ops, registers and upvalues.
//!
//! It is sound because code comes only from the compiler or from `chunk::read`, which promise that every operand
//! exists and that control stays inside the code, and because a call makes room for the function's registers. A
//! [`Registers`] is stale once the stack may have moved: [`Vm::registers`] gives a fresh one.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Deref;

use crate::heap::{Closure, Gc, Str, Upvalue};
use crate::stack::SLACK;
use crate::value::Value;
use crate::vm::{Res, Unwind, Vm};

/// How much of the host's stack may be in use when a chain of ops begins.
const MAX_HOST_STACK: usize = 32 << 20;

/// Why an op's function came back.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    /// To go on at the current frame's `pc`.
    Continue,
    /// The function that Rust called has returned.
    Returned,
    Unwind(Unwind),
}

pub(super) type Handler = fn(&mut Vm, Pc, Registers, Gc<Closure>) -> Exit;

pub(crate) struct Op {
    pub(super) run: Cell<Handler>,
    /// The constants that stand for B and C. An op with one string key has its filter bit in `bit`.
    pub(super) constant_b: Value,
    pub(super) constant_c: Value,
    /// A jump's distance in bytes, a size, or the index of the node where a key was last found.
    pub(super) word: Cell<u32>,
    pub(super) a: u8,
    pub(super) b: u8,
    pub(super) c: u8,
    pub(super) bit: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Pc(pub(super) *const Op);

impl Deref for Pc {
    type Target = Op;

    #[inline(always)]
    fn deref(&self) -> &Op {
        // SAFETY: control stays inside the code, which the frame keeps alive.
        unsafe { &*self.0 }
    }
}

impl Pc {
    #[inline(always)]
    pub(super) fn skip(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count))
    }

    #[inline(always)]
    pub(super) fn next(self) -> Self {
        self.skip(1)
    }

    #[inline(always)]
    pub(super) fn distance(self) -> i32 {
        self.word.get() as i32
    }

    #[inline(always)]
    pub(super) fn target(self) -> Self {
        // Keeps a branch from becoming a conditional move, after which the processor would have to guess an address.
        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
        Self(self.0.wrapping_byte_offset(self.distance() as isize))
    }
}

/// For the key of an op that the translation made for string keys only.
#[inline(always)]
pub(super) fn known_string(key: Value) -> Gc<Str> {
    // SAFETY: see above.
    unsafe { key.string().unwrap_unchecked() }
}

#[inline(always)]
pub(super) fn upvalue(closure: Gc<Closure>, index: u8) -> Gc<Upvalue> {
    // SAFETY: an operand exists, and a closure has as many upvalues as its code says.
    unsafe { *closure.upvalues().get_unchecked(usize::from(index)) }
}

#[derive(Clone, Copy)]
pub(crate) struct Registers(pub(super) *mut Value);

impl Registers {
    #[inline(always)]
    pub(super) fn get(self, index: impl Into<usize>) -> Value {
        // SAFETY: see the top of the file.
        unsafe { *self.0.add(index.into()) }
    }

    #[inline(always)]
    pub(super) fn set(self, index: impl Into<usize>, value: impl Into<Value>) {
        // SAFETY: see the top of the file.
        unsafe { *self.0.add(index.into()) = value.into() };
    }

    /// The registers from one on.
    #[inline(always)]
    pub(super) fn from(self, index: impl Into<usize>) -> Self {
        Self(self.0.wrapping_add(index.into()))
    }

    /// How many there are before `top`.
    #[inline(always)]
    pub(super) fn count_to(self, top: *mut Value) -> usize {
        top.addr().saturating_sub(self.0.addr()) / size_of::<Value>()
    }

    /// It must not be kept while a register is set or the stack moves.
    #[inline(always)]
    pub(super) fn first<'a>(self, count: usize) -> &'a [Value] {
        // SAFETY: see the top of the file.
        unsafe { std::slice::from_raw_parts(self.0, count) }
    }

    /// For a few values, which may overlap their new place from above.
    #[inline(always)]
    pub(super) fn copy_down(self, from: Self, count: usize) {
        for index in 0..count {
            self.set(index, from.get(index));
            // Keeps this short loop from being vectorised.
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
        }
    }

    /// Sets `from..to` to nil, and up to `SLACK` more.
    #[inline(always)]
    pub(super) fn clear(self, mut from: usize, to: usize) {
        loop {
            // SAFETY: `SLACK` slots follow the last register of any frame.
            unsafe { self.0.add(from).cast::<[Value; SLACK]>().write([Value::NIL; SLACK]) };
            // Keeps the loop from becoming a call of `memset`.
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
            from += SLACK;
            if from >= to {
                return;
            }
        }
    }
}

#[inline(always)]
pub(crate) fn host_stack_position() -> usize {
    let local = std::mem::MaybeUninit::<u8>::uninit();
    local.as_ptr().addr()
}

impl Vm {
    /// Counts a step that the budget does not limit, and says whether the chain of ops ends there.
    #[inline(always)]
    pub(super) fn ends_chain(&mut self) -> bool {
        self.links = self.links.wrapping_add(1);
        self.links == 0
    }

    #[inline(always)]
    pub(super) fn registers(&self) -> Registers {
        Registers(self.stack.current().base)
    }

    /// Where the current frame is, which must be a Lua function's.
    #[inline(always)]
    pub(super) fn cursor(&self) -> (Pc, Registers, Gc<Closure>) {
        let frame = self.stack.current();
        // SAFETY: only `execute` and the ops ask, and they run only in a Lua function's frame.
        (Pc(frame.pc), Registers(frame.base), unsafe { frame.closure().unwrap_unchecked() })
    }

    /// Runs from the current frame's `pc` until a frame that Rust made returns.
    #[inline]
    pub(super) fn execute(&mut self) -> Res<()> {
        if self.host_stack_start.abs_diff(host_stack_position()) > MAX_HOST_STACK {
            return Err(self.runtime_error("C stack overflow"));
        }
        loop {
            let (pc, registers, closure) = self.cursor();
            match pc.run.get()(self, pc, registers, closure) {
                Exit::Continue => {}
                Exit::Returned => return Ok(()),
                Exit::Unwind(unwind) => return Err(unwind),
            }
        }
    }
}
