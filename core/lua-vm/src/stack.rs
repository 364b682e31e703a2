//! A thread's values and calls.
//!
//! Every slot always holds a valid value, used or not, and `SLACK` slots lie past `end`. So no mistake about which
//! registers are set, nor a chunk that makes one on purpose, can read anything but a value.
#![allow(unsafe_code)]

use std::ptr::{null, slice_from_raw_parts_mut};

use crate::heap::{Closure, Gc, Heap, Upvalue};
use crate::interpreter::Op;
use crate::value::Value;

/// Registers are cleared this many at a time, and a metamethod's call is pushed without a check.
pub(crate) const SLACK: usize = 8;
/// For `Frame::wanted`: all the results there are, up to `top`.
pub(crate) const ALL: u16 = 0x3fff;
/// Set in `Frame::wanted` if Rust made the call, and goes on after it.
pub(crate) const FROM_RUST: u16 = 0x4000;

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    /// Nil in the first frame, which stands for the host.
    pub(crate) function: Value,
    /// Its first register or argument.
    pub(crate) base: *mut Value,
    /// Where the function was, and its results go.
    pub(crate) results: *mut Value,
    /// A Lua function's current op. The interpreter stores it before anything that may look.
    pub(crate) pc: *const Op,
    pub(crate) wanted: u16,
    /// How many frames this one has replaced.
    pub(crate) tail_calls: u32,
}

pub(crate) struct Stack {
    start: *mut Value,
    pub(crate) end: *mut Value,
    /// The end of a native function's values, or of an open list. The interpreter sets it before anything that may look.
    pub(crate) top: *mut Value,
    first_frame: *mut Frame,
    pub(crate) frame: *mut Frame,
    /// The last that may be used, for now.
    pub(crate) last_frame: *mut Frame,
    frame_capacity: usize,
    /// The highest first.
    open: Option<Gc<Upvalue>>,
}

fn leak<T: Clone>(old: &[T], len: usize, filler: T) -> *mut T {
    let mut items = Vec::with_capacity(len);
    items.extend_from_slice(old);
    items.resize(len, filler);
    Box::into_raw(items.into_boxed_slice()).cast()
}

impl Stack {
    pub(crate) fn new() -> Self {
        const SLOTS: usize = 24;
        const FRAMES: usize = 4;
        let start = leak(&[], SLOTS + SLACK, Value::NIL);
        let host =
            Frame { function: Value::NIL, base: start, results: start, pc: null(), wanted: 0, tail_calls: 0 };
        let frame = leak(&[], FRAMES, host);
        let (end, last_frame) = (start.wrapping_add(SLOTS), frame.wrapping_add(FRAMES - 1));
        Self {
            start,
            end,
            top: start,
            first_frame: frame,
            frame,
            last_frame,
            frame_capacity: FRAMES,
            open: None,
        }
    }

    /// `mem::swap` would read two fields at a time, and stall on one that was just written.
    #[inline(always)]
    pub(crate) fn swap(&mut self, other: &mut Self) {
        macro_rules! swap {
            ($($field:ident)*) => {
                let Self { $($field: _,)* } = self;
                $(std::mem::swap(&mut self.$field, &mut other.$field);
                std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);)*
            };
        }
        swap!(start end top first_frame frame last_frame frame_capacity open);
    }

    #[inline(always)]
    pub(crate) fn index_of(&self, slot: *mut Value) -> usize {
        (slot.addr() - self.start.addr()) / size_of::<Value>()
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.index_of(self.top)
    }

    pub(crate) fn capacity(&self) -> usize {
        self.index_of(self.end) + SLACK
    }

    /// The memory that it holds beyond what any ordinary stack does. A stack never shrinks.
    pub(crate) fn excess_bytes(&self) -> usize {
        (self.capacity() * size_of::<Value>() + self.frame_capacity * size_of::<Frame>())
            .saturating_sub(64 << 10)
    }

    #[inline(always)]
    pub(crate) fn slots(&mut self) -> &mut [Value] {
        // SAFETY: that is the whole allocation.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.index_of(self.end) + SLACK) }
    }

    /// Those below `top`.
    #[inline(always)]
    pub(crate) fn values(&self) -> &[Value] {
        // SAFETY: `top` stays within the allocation.
        unsafe { std::slice::from_raw_parts(self.start, self.len()) }
    }

    /// The running native function's arguments, and what it has pushed.
    #[inline(always)]
    pub(crate) fn own_values(&self) -> &[Value] {
        let base = self.current().base;
        // SAFETY: both are within the allocation.
        unsafe {
            std::slice::from_raw_parts(base, self.top.addr().saturating_sub(base.addr()) / size_of::<Value>())
        }
    }

    #[inline(always)]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.top = self.top.min(self.start.wrapping_add(len));
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: Value) {
        self.reserve(1);
        // SAFETY: there is room now.
        unsafe { self.top.write(value) };
        self.top = self.top.wrapping_add(1);
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Value {
        let value = *self.values().last().expect("a value was pushed");
        self.top = self.top.wrapping_sub(1);
        value
    }

    /// Makes room above `top`. The stack may move.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, count: usize) {
        if self.top.wrapping_add(count) > self.end {
            self.grow(count);
        }
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        let (old, old_capacity) = (self.start, self.capacity());
        let slots = (self.len() + count).max(2 * old_capacity);
        let start = leak(self.slots(), slots + SLACK, Value::NIL);
        let moved = |slot: *mut Value| start.wrapping_byte_add(slot.addr() - old.addr());
        for frame in self.frames_mut() {
            (frame.base, frame.results) = (moved(frame.base), moved(frame.results));
        }
        self.open_upvalues().for_each(|upvalue| upvalue.place.set(moved(upvalue.place.get())));
        (self.start, self.top, self.end) = (start, moved(self.top), start.wrapping_add(slots));
        // SAFETY: it came from `leak` with this length.
        drop(unsafe { Box::from_raw(slice_from_raw_parts_mut(old, old_capacity)) });
    }

    /// A collection does not mark what lies above `top`, so it must not stay there.
    pub(crate) fn clear_unused(&mut self) {
        let len = self.len();
        self.slots()[len..].fill(Value::NIL);
    }

    #[inline(always)]
    pub(crate) fn frame_count(&self) -> usize {
        (self.frame.addr() - self.first_frame.addr()) / size_of::<Frame>() + 1
    }

    /// The outermost first.
    pub(crate) fn frames(&self) -> &[Frame] {
        // SAFETY: `frame` stays within the allocation.
        unsafe { std::slice::from_raw_parts(self.first_frame, self.frame_count()) }
    }

    fn frames_mut(&mut self) -> &mut [Frame] {
        // SAFETY: as in `frames`.
        unsafe { std::slice::from_raw_parts_mut(self.first_frame, self.frame_count()) }
    }

    #[inline(always)]
    pub(crate) fn current(&self) -> &Frame {
        // SAFETY: as in `frames`.
        unsafe { &*self.frame }
    }

    #[inline(always)]
    pub(crate) fn current_mut(&mut self) -> &mut Frame {
        // SAFETY: as in `frames`.
        unsafe { &mut *self.frame }
    }

    /// Makes room for one more frame, unless there are `limit` already.
    #[cold]
    pub(crate) fn grow_frames(&mut self, limit: usize) -> bool {
        let count = self.frame_count();
        if count == self.frame_capacity {
            let first = leak(self.frames(), 2 * count, *self.current());
            // SAFETY: it came from `leak` with this length.
            drop(unsafe { Box::from_raw(slice_from_raw_parts_mut(self.first_frame, count)) });
            (self.first_frame, self.frame, self.frame_capacity) =
                (first, first.wrapping_add(count - 1), 2 * count);
        }
        self.last_frame = self.first_frame.wrapping_add(self.frame_capacity.min(limit).max(count) - 1);
        count < limit
    }

    /// Drops all but `count` frames and `len` values, after an error.
    pub(crate) fn unwind(&mut self, count: usize, len: usize) {
        self.close_upvalues(self.start.wrapping_add(len));
        self.frame = self.frame.min(self.first_frame.wrapping_add(count - 1));
        // The next call finds out what the limit is by then.
        self.last_frame = self.frame;
        self.top = self.start.wrapping_add(len.min(self.capacity()));
    }

    pub(crate) fn open_upvalues(&self) -> impl Iterator<Item = Gc<Upvalue>> + use<> {
        std::iter::successors(self.open, |upvalue| upvalue.next.get())
    }

    /// The one upvalue of a slot.
    #[inline]
    pub(crate) fn capture(&mut self, heap: &mut Heap, slot: *mut Value) -> Gc<Upvalue> {
        let (mut above, mut below) = (None, self.open);
        while let Some(upvalue) = below.filter(|upvalue| upvalue.place.get() >= slot) {
            if upvalue.place.get() == slot {
                return upvalue;
            }
            (above, below) = (below, upvalue.next.get());
        }
        let upvalue = heap.upvalue();
        upvalue.place.set(slot);
        upvalue.next.set(below);
        match above {
            Some(above) => above.next.set(Some(upvalue)),
            None => self.open = Some(upvalue),
        }
        upvalue
    }

    #[inline(always)]
    pub(crate) fn close_upvalues(&mut self, from: *mut Value) {
        while let Some(upvalue) = self.open.filter(|upvalue| upvalue.place.get() >= from) {
            upvalue.close();
            self.open = upvalue.next.get();
        }
    }
}

impl Frame {
    pub(crate) fn closure(&self) -> Option<Gc<Closure>> {
        self.function.get()
    }

    /// A Lua function, and the index of its current instruction.
    pub(crate) fn position(&self) -> Option<(Gc<Closure>, usize)> {
        let closure = self.closure()?;
        Some((closure, (self.pc.addr() - closure.code.ops.as_ptr().addr()) / size_of::<Op>()))
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        self.close_upvalues(self.start);
        // SAFETY: both came from `leak` with these lengths.
        unsafe {
            drop(Box::from_raw(slice_from_raw_parts_mut(self.start, self.capacity())));
            drop(Box::from_raw(slice_from_raw_parts_mut(self.first_frame, self.frame_capacity)));
        }
    }
}
