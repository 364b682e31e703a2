//! How a table is divided anew when its nodes are full.

use std::cell::Cell;
use std::ptr::NonNull;

use super::{Full, LUA_ITEM_SIZE, LUA_NODE_SIZE, NO_NODES, Node, Table};
use crate::heap::Heap;
use crate::value::Value;

/// An array has at most two to the power of this items.
const MAX_BITS: usize = 26;

/// The least power of two that is at least the key, as its exponent, if an array could have the key.
#[inline(always)]
fn bucket(key: Value) -> Option<usize> {
    let key = key.integer().filter(|key| (1..=1 << MAX_BITS).contains(key))?;
    Some((key as u32).next_power_of_two().ilog2() as usize)
}

impl Table {
    /// Starts with the items of `old`.
    #[inline(always)]
    pub(super) fn new_array(&self, heap: &mut Heap, len: usize, old: &[Cell<Value>]) {
        let item = |index| old.get(index).cloned().unwrap_or_default();
        self.array.set(if len == 0 { NonNull::dangling() } else { heap.vector(len, LUA_ITEM_SIZE, item) });
        self.array_len.set(len.try_into().expect("the heap's limit keeps arrays shorter"));
    }

    #[inline(always)]
    pub(super) fn new_nodes(&self, heap: &mut Heap, least: usize) {
        let len = if least == 0 { 0 } else { least.next_power_of_two() };
        let none = NonNull::from(&NO_NODES.0);
        self.nodes.set(if len == 0 { none } else { heap.vector(len, LUA_NODE_SIZE, |_| Node::default()) });
        self.mask.set(len.saturating_sub(1) as u32);
        self.free.set(len as u32);
    }

    #[inline(never)]
    pub(super) fn grow_and_insert(
        &self,
        heap: &mut Heap,
        key: Value,
        value: Value,
        limit: usize,
    ) -> Result<(), Full> {
        let (items, fields) = self.best_sizes(key);
        let growth = items.saturating_sub(self.array().len()) * LUA_ITEM_SIZE + fields * LUA_NODE_SIZE;
        if heap.used() + growth > limit {
            return Err(Full);
        }
        self.resize(heap, items, fields);
        self.place(key, value);
        Ok(())
    }

    /// With one more key: the largest power of two of items of which more than half are used, and the count of the rest.
    #[inline(always)]
    fn best_sizes(&self, new_key: Value) -> (usize, usize) {
        let filled = self.filled.get() as usize;
        let (mut fields, mut numbers) = (1, usize::from(new_key.is_number()));
        for node in self.nodes() {
            let is_used = !node.value.get().is_nil();
            fields += usize::from(is_used);
            numbers += usize::from(is_used & node.key.get().is_number());
        }
        if filled + numbers == 0 {
            return (0, fields);
        }
        let is_dense = filled == self.top.get() as usize;
        if is_dense && numbers == 1 && new_key == (filled + 1).into() && filled < 1 << MAX_BITS {
            return ((filled + 1).next_power_of_two(), fields - 1);
        }
        let mut counts = [0; MAX_BITS + 1];
        bucket(new_key).into_iter().for_each(|bucket| counts[bucket] += 1);
        for node in self.nodes() {
            if let Some((key, _)) = node.entry()
                && let Some(bucket) = bucket(key)
            {
                counts[bucket] += 1;
            }
        }
        let candidates = filled + counts.iter().sum::<usize>();
        let (array, mut so_far, mut best) = (self.used_array(), 0, (0, 0));
        for (bits, count) in
            counts.into_iter().enumerate().take_while(|(bits, _)| (1 << bits) / 2 < candidates)
        {
            let size = 1 << bits;
            let part = &array[array.len().min(size / 2)..array.len().min(size)];
            so_far += count
                + if is_dense { part.len() } else { part.iter().filter(|item| !item.get().is_nil()).count() };
            if so_far > size / 2 {
                best = (size, so_far);
            }
        }
        (best.0, filled + fields - best.1)
    }

    /// For a key that is absent, and for which there is room.
    #[inline(always)]
    fn place(&self, key: Value, value: Value) {
        match self.array_index(key) {
            Some(index) => self.set_in_array(index, value),
            None => assert!(self.insert(key, value), "the table was sized for its keys"),
        }
        self.note_key(key);
    }

    pub(super) fn resize(&self, heap: &mut Heap, items: usize, fields: usize) {
        let (old_array, old_nodes) = (self.array(), self.nodes());
        self.new_nodes(heap, fields);
        self.filter.set(0);
        if items != old_array.len() {
            self.new_array(heap, items, old_array);
            for (index, item) in
                old_array.iter().enumerate().skip(items).filter(|(_, item)| !item.get().is_nil())
            {
                self.filled.set(self.filled.get() - 1);
                self.place((index + 1).into(), item.get());
            }
            self.top.set(self.top.get().min(items as u32));
            // SAFETY: the table has let go of it.
            unsafe { heap.free_vector(old_array, LUA_ITEM_SIZE) };
        }
        for node in old_nodes.iter().rev() {
            if let Some((key, value)) = node.entry() {
                self.place(key, value);
            }
        }
        // SAFETY: the table has let go of it.
        unsafe { heap.free_vector(old_nodes, LUA_NODE_SIZE) };
    }
}
