//! Objects, their memory and the collector.
//!
//! **The rule for all code in this crate:** a [`Gc`] or a [`Value`](crate::value::Value) is valid until the next
//! collection that cannot reach it. Allocating never collects. Collections happen only between instructions and when a
//! native function returns, so a native function need not think of them unless it runs Lua code (`Vm::call`, or an
//! operation that may call a metamethod). What it needs after that must be on its stack or in a `Root`.
//!
//! Memory in use is counted in the sizes that objects have in a 64-bit `lua5.1`, not in ours.
#![allow(unsafe_code)]

mod cells;
mod collector;
mod objects;
mod strings;

use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

use self::cells::{Cells, MAX_SMALL};
pub(crate) use self::objects::{Closure, Code, Native, Status, Thread, Upvalue, Userdata};
use self::strings::Interner;
pub(crate) use self::strings::Str;

/// The least that is allocated between collections: little enough to stay in the processor's cache.
const MIN_STEP: usize = 512 << 10;

/// A reference to an object. Objects change through their `Cell`s.
#[repr(transparent)]
pub(crate) struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// # Safety
    /// There is a `T` at the address.
    #[inline(always)]
    pub(crate) unsafe fn from_address(address: usize) -> Self {
        // SAFETY: no object is at address zero.
        Self(unsafe { NonNull::new_unchecked(address as *mut T) })
    }

    #[inline(always)]
    pub(crate) fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// The items that were allocated right after the object.
    #[inline(always)]
    fn tail<Item>(self) -> *mut Item {
        (self.address() + size_of::<T>()) as *mut Item
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: by the rule above.
        unsafe { self.0.as_ref() }
    }
}

/// The start of every object that can be a value.
#[repr(C)]
pub(crate) struct Header {
    /// What places it as a table's key. A string's is Lua's hash, or zero until it first becomes a key. Other objects
    /// get a number of their own in place of their address, so that runs are deterministic.
    pub(crate) hash: Cell<u32>,
}

pub(crate) struct Heap {
    cells: Cells,
    interner: Interner,
    /// The objects that own memory outside the heap.
    codes: Vec<Gc<Code>>,
    threads: Vec<Gc<Thread>>,
    userdata: Vec<Gc<Userdata>>,
    serial: u32,
    /// Bytes in use, with the garbage that has yet to be collected.
    used: usize,
    /// The use at which to collect.
    threshold: usize,
    /// More than this after a collection is "not enough memory".
    pub(crate) limit: usize,
    /// How far the heap grows between collections, in percent of what is live.
    pub(crate) pause: i32,
    /// How much `collectgarbage("step")` does, in percent.
    pub(crate) step_multiplier: i32,
    /// The work that such steps have stood for since the last collection.
    stepped: usize,
    pub(crate) is_stopped: bool,
    collects_always: bool,
}

impl Heap {
    pub(crate) fn new(limit: usize, collects_always: bool) -> Self {
        let mut heap = Self {
            cells: Cells::default(),
            interner: Interner::default(),
            codes: Vec::new(),
            threads: Vec::new(),
            userdata: Vec::new(),
            serial: 0,
            used: 0,
            threshold: 0,
            limit,
            pause: 200,
            step_multiplier: 200,
            stepped: 0,
            is_stopped: false,
            collects_always,
        };
        heap.make_characters();
        heap.used = 0;
        heap.plan_collection(0);
        heap
    }

    pub(crate) fn used(&self) -> usize {
        self.used
    }

    #[inline(always)]
    pub(crate) fn wants_collection(&self) -> bool {
        self.used > self.threshold
    }

    /// `extra` is what a collection has to visit besides the live objects.
    pub(crate) fn plan_collection(&mut self, extra: usize) {
        let growth = (self.used / 100).saturating_mul(self.pause.clamp(150, 1000) as usize - 100);
        self.threshold = match self {
            Self { is_stopped: true, .. } => self.limit,
            Self { collects_always: true, .. } => self.used.min(self.limit),
            _ => self.used.saturating_add(growth.max(MIN_STEP) + extra).min(self.limit),
        };
    }

    /// Collection is not incremental, so steps only add up. Says whether they amount to a whole one.
    pub(crate) fn step(&mut self, size: i32) -> bool {
        let work = (size.max(0) as usize + 1).saturating_mul(10 * self.step_multiplier.max(1) as usize);
        self.stepped = self.stepped.saturating_add(work);
        let is_whole = self.stepped >= self.used;
        if is_whole {
            self.stepped = 0;
        }
        is_whole
    }

    /// Brings the next collection nearer, as if so many bytes had been allocated.
    pub(crate) fn hasten(&mut self, bytes: usize) {
        self.threshold = self.threshold.saturating_sub(bytes);
    }

    /// Counts memory that an object takes.
    #[inline(always)]
    pub(crate) fn count(&mut self, bytes: usize) {
        self.used += bytes;
    }

    #[inline(always)]
    pub(crate) fn header(&mut self) -> Header {
        // An odd step gives every number once, and the rotation brings its well-mixed bits down.
        self.serial = self.serial.wrapping_add(0x9e37_79b1);
        Header { hash: Cell::new(self.serial.swap_bytes()) }
    }

    /// Leaves `tail` uninitialised bytes after the object.
    #[inline(always)]
    fn place<T>(&mut self, object: T, tail: usize) -> Gc<T> {
        const { assert!(align_of::<T>() <= 8) };
        let address = self.cells.allocate(size_of::<T>() + tail);
        // SAFETY: the cell is fresh, aligned and large enough.
        unsafe {
            (address as *mut T).write(object);
            Gc::from_address(address)
        }
    }

    #[inline(always)]
    pub(crate) fn place_table(&mut self, table: crate::table::Table) -> Gc<crate::table::Table> {
        self.place(table, 0)
    }

    /// A part of a table, with `item(index)` in each place. Real Lua would take `lua_size` bytes for each.
    #[inline(always)]
    pub(crate) fn vector<T>(&mut self, len: usize, lua_size: usize, item: impl Fn(usize) -> T) -> NonNull<T> {
        self.used += len * lua_size;
        let start = self.cells.allocate(len * size_of::<T>()) as *mut T;
        // SAFETY: the cell is fresh, aligned and large enough.
        unsafe {
            (0..len).for_each(|index| start.add(index).write(item(index)));
            NonNull::new_unchecked(start)
        }
    }

    /// # Safety
    /// The slice is empty, or is a whole [`Heap::vector`] that is never used again.
    #[inline]
    pub(crate) unsafe fn free_vector<T>(&mut self, vector: *const [T], lua_size: usize) {
        self.used -= vector.len() * lua_size;
        if vector.len() * size_of::<T>() > MAX_SMALL {
            // SAFETY: by the caller's promise.
            unsafe { self.cells.free_large(vector.addr()) };
        } else {
            // Its cell stays taken until the next collection, which must come no later for that.
            self.hasten(vector.len() * lua_size);
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: these lists hold each such object once, and its cell outlives this.
        unsafe {
            self.codes.iter().for_each(|code| code.0.drop_in_place());
            self.threads.iter().for_each(|thread| thread.0.drop_in_place());
            self.userdata.iter().for_each(|userdata| userdata.0.drop_in_place());
        }
    }
}
