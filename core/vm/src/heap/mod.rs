//! Allocation in the board's heap.
//!
//! What a built-in allocates, or gets from a call or an iterator, stays alive until its instruction
//! ends, so built-ins hold values in Rust variables freely. A loop that would pile up garbage that way
//! runs each turn in [`Vm::scoped`].

mod blocks;
mod collect;
mod memory;

pub(crate) use blocks::{BLOCK_BYTES, Blocks, HEAD};
pub(crate) use memory::{
    ADDRESS_MASK, HEAP_START, MAX_REACH, Memory, ROM_OBJECTS, ROM_TEXT, STACK, Span, THREAD_STACKS,
};

use crate::clock::ALLOCATION_COST;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// What the program, or an option, asked of the allocator.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Policy {
    /// Nesting of `heap_lock()`.
    pub(crate) locks: u32,
    /// From `gc.disable()`: a full heap fails without a collection.
    pub(crate) manual: bool,
    /// From `gc.threshold()`: blocks that may be allocated between collections.
    pub(crate) threshold: Option<u32>,
    pub(crate) collect_always: bool,
    /// New objects are the firmware's own: see [`Vm::in_rom`].
    in_rom: bool,
}

impl Policy {
    /// Whether it has nothing to say about an allocation that fits.
    fn is_silent(self) -> bool {
        Self { manual: false, ..self } == Self::default()
    }
}

#[derive(Clone)]
pub(crate) struct Heap {
    blocks: Blocks,
    policy: Policy,
    /// Whether neither the policy nor the profiler has to know of an allocation that fits.
    unwatched: bool,
    /// Whether the profiler is told of each change.
    is_traced: bool,
    blocks_since_collection: u32,
    rom_objects_end: u32,
    rom_text_end: u32,
    /// Values that only a built-in's Rust variables may hold.
    temporaries: Vec<Value>,
    /// After [`Heap::lend`]: the bytes that the program has in use, and in all.
    own_usage: Option<(usize, usize)>,
}

impl Heap {
    /// See `Blocks::NEXT`.
    pub(crate) const NEXT_BLOCK: usize = std::mem::offset_of!(Self, blocks) + Blocks::NEXT;

    /// The states of the blocks that machine code may take by itself.
    #[inline(always)]
    pub(crate) fn expose_states(&mut self) -> (usize, u32) {
        let (address, count) = self.blocks.expose_states();
        (address, if self.unwatched { count } else { 0 })
    }

    pub(crate) fn new(bytes: u32, collect_always: bool) -> Self {
        Self {
            blocks: Blocks::new((bytes / BLOCK_BYTES) as usize),
            policy: Policy { collect_always, ..Policy::default() },
            unwatched: !collect_always,
            is_traced: false,
            blocks_since_collection: 0,
            rom_objects_end: ROM_OBJECTS.address,
            rom_text_end: ROM_TEXT.address,
            temporaries: Vec::new(),
            own_usage: None,
        }
    }

    pub(crate) fn total_bytes(&self) -> usize {
        self.blocks.total() * BLOCK_BYTES as usize
    }

    pub(crate) fn used_bytes(&self) -> usize {
        self.blocks.used() * BLOCK_BYTES as usize
    }

    /// The bytes in use and in all, as the program is to see them.
    pub(crate) fn usage(&self) -> (usize, usize) {
        self.own_usage.unwrap_or_else(|| (self.used_bytes(), self.total_bytes()))
    }

    /// Adds room after all that is in use, and allocates there, for work that is going to be undone.
    pub(crate) fn lend(&mut self, bytes: u32) {
        self.own_usage = Some(self.usage());
        let most = (THREAD_STACKS.address.wrapping_sub(HEAP_START) as usize % memory::PERIOD) as u32;
        self.blocks.lend((bytes / BLOCK_BYTES) as usize, (most / BLOCK_BYTES) as usize);
        self.change_policy(|policy| *policy = Policy { manual: policy.manual, ..Policy::default() });
    }

    /// The part that has ever been allocated from.
    pub(crate) fn window(&self) -> Span {
        Span::new(HEAP_START, self.blocks.window() * BLOCK_BYTES as usize)
    }

    pub(crate) fn rom_in_use(&self) -> [Span; 2] {
        [(ROM_OBJECTS, self.rom_objects_end), (ROM_TEXT, self.rom_text_end)]
            .map(|(rom, end)| Span { len: end - rom.address, ..rom })
    }

    /// The bytes that were ever given back, and those that were collected.
    pub(crate) fn freed_bytes(&self) -> [u64; 2] {
        [self.blocks.released, self.blocks.swept].map(|blocks| blocks * u64::from(BLOCK_BYTES))
    }

    pub(crate) fn allocation_count(&self) -> usize {
        self.blocks.allocation_count()
    }

    /// The blocks of each allocation, the lowest first.
    pub(crate) fn allocations(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.blocks.allocations()
    }

    pub(crate) fn policy(&self) -> Policy {
        self.policy
    }

    pub(crate) fn change_policy(&mut self, change: impl FnOnce(&mut Policy)) {
        change(&mut self.policy);
        self.unwatched = !self.is_traced && self.policy.is_silent();
    }

    pub(crate) fn trace(&mut self) {
        (self.is_traced, self.unwatched) = (true, false);
    }

    pub(crate) fn is_traced(&self) -> bool {
        self.is_traced
    }

    pub(crate) fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    /// The bytes of the allocation that starts at `address`, or `None` if none does.
    #[inline]
    pub(crate) fn size_of(&self, address: u32) -> Option<usize> {
        Some(self.blocks.length(block_at(address))? * BLOCK_BYTES as usize)
    }

    #[inline(always)]
    pub(crate) fn temporary_count(&self) -> usize {
        self.temporaries.len()
    }

    #[inline(always)]
    pub(crate) fn drop_temporaries(&mut self, keep: usize) {
        self.temporaries.truncate(keep);
    }
}

/// A block past any heap's end, unless `address` is the start of a block.
#[inline(always)]
fn block_at(address: u32) -> u32 {
    address.wrapping_sub(HEAP_START).rotate_right(BLOCK_BYTES.ilog2())
}

#[inline(always)]
fn address_of(block: u32) -> u32 {
    HEAP_START + block * BLOCK_BYTES
}

fn blocks_for(bytes: usize) -> usize {
    bytes.div_ceil(BLOCK_BYTES as usize)
}

impl Vm {
    /// One block, neither cleared nor kept alive, if that needs no collection.
    #[inline(always)]
    pub(crate) fn quick_block(&mut self) -> Option<Value> {
        let block = match if self.heap.unwatched { self.heap.blocks.take_next() } else { None } {
            Some(block) => block,
            None => self.search_block()?,
        };
        self.budget = self.budget.wrapping_sub(ALLOCATION_COST);
        Some(Value(address_of(block)))
    }

    #[inline(never)]
    fn search_block(&mut self) -> Option<u32> {
        if self.heap.unwatched {
            return self.heap.blocks.take(1);
        }
        let block = self.heap.policy.is_silent().then(|| self.heap.blocks.take(1))??;
        self.resized(block, 0, 1);
        Some(block)
    }

    #[inline(always)]
    fn resized(&mut self, block: u32, old: usize, new: usize) {
        if self.heap.is_traced {
            self.profile_resize(block, old, new);
        }
    }

    /// Zeroed bytes, or the board's `MemoryError`. No bytes give the null address.
    #[inline]
    pub(crate) fn alloc(&mut self, bytes: usize) -> Res<u32> {
        self.try_alloc(bytes).ok_or_else(|| self.out_of_memory(bytes))
    }

    #[inline]
    pub(crate) fn try_alloc(&mut self, bytes: usize) -> Option<u32> {
        if bytes.wrapping_sub(1) < BLOCK_BYTES as usize
            && let Some(block) = self.quick_block()
        {
            self.mem.write(block.0, [Value::NULL; 4]);
            return Some(self.keep(block).0);
        }
        self.try_alloc_any(bytes)
    }

    fn try_alloc_any(&mut self, bytes: usize) -> Option<u32> {
        let count = blocks_for(bytes);
        if count == 0 {
            return Some(0);
        }
        if !self.heap.unwatched && !self.heap.policy.is_silent() {
            let policy = self.heap.policy;
            if policy.in_rom {
                let address = self.heap.rom_objects_end;
                // It fills only if a program keeps wiping what was built.
                if count > ((ROM_OBJECTS.end() - address) / BLOCK_BYTES) as usize {
                    return None;
                }
                self.heap.rom_objects_end += count as u32 * BLOCK_BYTES;
                return Some(address);
            }
            if policy.locks > 0 {
                return None;
            }
            let due = policy.threshold.is_some_and(|limit| self.heap.blocks_since_collection >= limit);
            if !policy.manual && (due || policy.collect_always) {
                self.collect();
            }
            self.heap.blocks_since_collection =
                self.heap.blocks_since_collection.saturating_add(count as u32);
        }
        let block = self.heap.blocks.take(count).or_else(|| self.make_room(count))?;
        self.resized(block, 0, count);
        let address = address_of(block);
        self.budget = self.budget.wrapping_sub(ALLOCATION_COST);
        match count {
            2 => self.mem.write(address, [Value::NULL; 8]),
            3 => self.mem.write(address, [Value::NULL; 12]),
            _ => self.mem.bytes_mut(Span::new(address, count * BLOCK_BYTES as usize)).fill(0),
        }
        Some(self.keep(Value(address)).0)
    }

    #[cold]
    fn make_room(&mut self, count: usize) -> Option<u32> {
        if !self.heap.policy.manual {
            self.collect();
        }
        self.heap.blocks.take(count).or_else(|| {
            self.heap.blocks.widen(count);
            self.heap.blocks.take(count)
        })
    }

    /// The error for a request of `bytes` that cannot be met.
    #[cold]
    pub(crate) fn out_of_memory(&mut self, bytes: usize) -> Raised {
        self.profile_failure(bytes);
        if self.heap.policy.locks > 0 {
            self.error(types::MEMORY_ERROR, "memory allocation failed, heap is locked")
        } else {
            let bytes = bytes.min(u32::MAX as usize);
            self.error(types::MEMORY_ERROR, format!("memory allocation failed, allocating {bytes} bytes"))
        }
    }

    /// An object made of these words, its type first.
    #[inline]
    pub(crate) fn new_object<const N: usize>(&mut self, words: [Value; N]) -> Res {
        let address = self.alloc(N * 4)?;
        self.mem.write(address, words);
        Ok(Value(address))
    }

    /// Changes an allocation's size, in place if it can. New bytes are zero. On failure the old one stays.
    pub(crate) fn realloc(&mut self, address: u32, bytes: usize) -> Res<u32> {
        self.try_realloc(address, bytes).ok_or_else(|| self.out_of_memory(bytes))
    }

    pub(crate) fn try_realloc(&mut self, address: u32, bytes: usize) -> Option<u32> {
        let Some(old) = self.heap.blocks.length(block_at(address)) else { return self.try_alloc(bytes) };
        if self.heap.policy.locks > 0 {
            return None;
        }
        let (start, new) = (block_at(address) as usize, blocks_for(bytes));
        let old_bytes = Span::new(address, old * BLOCK_BYTES as usize);
        if new < old {
            self.heap.blocks.release(start + new..start + old);
            self.resized(start as u32, old, new);
            return Some(if new == 0 { 0 } else { address });
        }
        if self.heap.blocks.extend(start + old..start + new) {
            self.resized(start as u32, old, new);
            self.mem.bytes_mut(Span::new(old_bytes.end(), (new - old) * BLOCK_BYTES as usize)).fill(0);
            return Some(address);
        }
        self.keep(Value(address));
        let moved = self.try_alloc(bytes)?;
        self.mem.copy(old_bytes, moved);
        self.free(address);
        Some(moved)
    }

    /// Gives back an allocation that nothing else uses. Any other address is ignored.
    #[inline]
    pub(crate) fn free(&mut self, address: u32) {
        let block = block_at(address);
        if self.heap.policy.locks == 0
            && let Some(count) = self.heap.blocks.length(block)
        {
            self.heap.blocks.release(block as usize..block as usize + count);
            self.resized(block, count, 0);
        }
    }

    /// Keeps a value alive until the instruction, or the enclosing [`Vm::scoped`], ends.
    #[inline(always)]
    pub(crate) fn keep(&mut self, value: Value) -> Value {
        if value.is_address() && value != Value::NULL {
            self.heap.temporaries.push(value);
        }
        value
    }

    /// Runs `work` and lets go of the temporaries that it made.
    #[inline(always)]
    pub(crate) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let count = self.heap.temporary_count();
        let result = work(self);
        self.heap.drop_temporaries(count);
        result.inspect_err(|raised| _ = self.keep(raised.0))
    }

    /// Builds part of the firmware: what `build` allocates costs no heap and is never freed.
    /// For objects that are made once a run. They may point into the heap.
    pub(crate) fn in_rom<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.heap.policy.in_rom;
        self.heap.change_policy(|policy| policy.in_rom = true);
        let built = build(self);
        self.heap.change_policy(|policy| policy.in_rom = outer);
        built
    }

    /// Places text that is part of the firmware. Each text is to be placed once.
    pub(crate) fn rom_text(&mut self, text: &'static [u8]) -> Span {
        let span = Span::new(self.heap.rom_text_end, text.len());
        self.mem.write_bytes(span.address, text);
        self.heap.rom_text_end = span.end() + 1;
        span
    }
}
