//! Tables. Each key lands in the place that it has in Lua 5.1, since programs see that through `pairs` and `#`.
//!
//! A table has an array for the keys from 1 on, and a power of two of nodes for the rest. A key whose main node is
//! taken goes to a free one, chained to it. Setting nil leaves the key in its node; once its object is collected,
//! the key is only bits to compare.
#![allow(unsafe_code)]

mod resize;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::ptr::NonNull;

use crate::heap::{Gc, Header, Heap, Str};
use crate::value::Value;

pub(crate) const LUA_SIZE: usize = 64;
pub(crate) const LUA_ITEM_SIZE: usize = 16;
pub(crate) const LUA_NODE_SIZE: usize = 40;

#[derive(Default)]
pub(crate) struct Node {
    key: Cell<Value>,
    /// May be changed directly while it is not nil.
    pub(crate) value: Cell<Value>,
    /// Another node of the same table.
    next: Cell<Option<NonNull<Node>>>,
}

impl Node {
    /// Its key and value, unless it is empty.
    #[inline(always)]
    pub(crate) fn entry(&self) -> Option<(Value, Value)> {
        self.value.get().present().map(|value| (self.key.get(), value))
    }

    #[inline(always)]
    fn next(&self) -> Option<&Node> {
        // SAFETY: it is in the same vector as `self`.
        self.next.get().map(|next| unsafe { next.as_ref() })
    }
}

/// The node of all tables that have none, so that a search needs no test for that.
struct NoNodes(Node);
// SAFETY: it is never written: it has no key to find, and `insert` knows it.
unsafe impl Sync for NoNodes {}
static NO_NODES: NoNodes =
    NoNodes(Node { key: Cell::new(Value::NIL), value: Cell::new(Value::NIL), next: Cell::new(None) });

#[repr(C)]
pub(crate) struct Table {
    header: Header,
    array_len: Cell<u32>,
    array: Cell<NonNull<Cell<Value>>>,
    nodes: Cell<NonNull<Node>>,
    pub(crate) metatable: Cell<Option<Gc<Table>>>,
    /// Has the [`filter_bit`] of each string key, so most searches for an absent one end here.
    filter: Cell<u64>,
    /// The count of nodes, less one.
    mask: Cell<u32>,
    /// The nodes from here on have all had a key.
    free: Cell<u32>,
    /// How many items of the array are not nil. All from `top` on are nil, so if the two are equal there is no hole.
    filled: Cell<u32>,
    top: Cell<u32>,
}

#[inline(always)]
pub(crate) fn filter_bit(hash: u32) -> u64 {
    1 << (hash.wrapping_mul(0x9e37_79b1) >> 26)
}

/// A table would have to grow past the heap's limit.
pub(crate) struct Full;

/// `next` was given a key that the table lacks.
pub(crate) struct NoSuchKey;

impl Heap {
    #[inline(always)]
    pub(crate) fn table(&mut self, items: usize, fields: usize) -> Gc<Table> {
        self.count(LUA_SIZE);
        let header = self.header();
        let table = self.place_table(Table {
            header,
            array_len: Cell::new(0),
            array: Cell::new(NonNull::dangling()),
            nodes: Cell::new(NonNull::from(&NO_NODES.0)),
            metatable: Cell::new(None),
            filter: Cell::new(0),
            mask: Cell::new(0),
            free: Cell::new(0),
            filled: Cell::new(0),
            top: Cell::new(0),
        });
        if items > 0 {
            table.new_array(self, items, &[]);
        }
        if fields > 0 {
            table.new_nodes(self, fields);
        }
        table
    }

    /// A table of exactly these items.
    pub(crate) fn list(&mut self, items: &[Value]) -> Gc<Table> {
        let table = self.table(items.len(), 0);
        table.set_items(self, 0, items);
        table
    }
}

/// A slice or a node of a table must not be kept while a key is added.
impl Table {
    #[inline(always)]
    pub(crate) fn array(&self) -> &[Cell<Value>] {
        // SAFETY: `new_array` sets the two together.
        unsafe { std::slice::from_raw_parts(self.array.get().as_ptr(), self.array_len.get() as usize) }
    }

    /// The array without most of the nils at its end.
    #[inline(always)]
    pub(crate) fn used_array(&self) -> &[Cell<Value>] {
        &self.array()[..self.top.get() as usize]
    }

    /// The items from 1 on, if they have no hole and no nil follows them in the nodes. They may be changed, but not to nil.
    #[inline(always)]
    pub(crate) fn dense_items(&self) -> Option<&[Cell<Value>]> {
        self.quick_length().map(|len| &self.array()[..len])
    }

    #[inline(always)]
    fn has_nodes(&self) -> bool {
        self.nodes.get() != NonNull::from(&NO_NODES.0)
    }

    #[inline(always)]
    pub(crate) fn nodes(&self) -> &[Node] {
        let len = self.mask.get() as usize + usize::from(self.has_nodes());
        // SAFETY: `new_nodes` sets the two together.
        unsafe { std::slice::from_raw_parts(self.nodes.get().as_ptr(), len) }
    }

    #[inline(always)]
    fn node(&self, index: u32) -> &Node {
        // SAFETY: there are `mask + 1` nodes.
        unsafe { self.nodes.get().add((index & self.mask.get()) as usize).as_ref() }
    }

    #[inline(always)]
    fn index_of(&self, node: &Node) -> u32 {
        ((std::ptr::from_ref(node).addr() - self.nodes.get().addr().get()) / size_of::<Node>()) as u32
    }

    #[inline(always)]
    fn number_node(&self, number: f64) -> &Node {
        if self.mask.get() <= 1 {
            return self.node(0);
        }
        let bits = (number + 0.0).to_bits();
        self.node((bits as u32).wrapping_add((bits >> 32) as u32) % (self.mask.get() | 1))
    }

    #[inline(always)]
    fn main_node(&self, key: Value) -> &Node {
        match key.header() {
            Some(header) => self.node(header.hash.get()),
            None if key.is_number() => self.number_node(key.as_float()),
            None => self.node(key.is_truthy().into()),
        }
    }

    #[inline(always)]
    fn search(mut node: &Node, matches: impl Fn(Value) -> bool) -> Option<&Node> {
        while !matches(node.key.get()) {
            node = node.next()?;
        }
        Some(node)
    }

    #[inline(always)]
    pub(crate) fn find_string(&self, key: Gc<Str>) -> Option<&Node> {
        Self::search(self.node(key.known_hash()), |found| found == key.into())
    }

    #[inline(always)]
    pub(crate) fn find_number(&self, key: f64) -> Option<&Node> {
        Self::search(self.number_node(key), |found| found.as_float() == key)
    }

    /// It does not look in the array.
    #[inline(always)]
    pub(crate) fn find(&self, key: Value) -> Option<&Node> {
        match key.number() {
            Some(number) => self.find_number(number),
            None if key.is_nil() => None,
            None => Self::search(self.main_node(key), |found| found == key),
        }
    }

    /// The node at a remembered index, if it has this key.
    #[inline(always)]
    pub(crate) fn guess(&self, key: Value, index: u32) -> Option<&Node> {
        Some(self.node(index)).filter(|node| node.key.get() == key)
    }

    /// Finds a key, and remembers its index for [`Table::guess`].
    #[inline(always)]
    pub(crate) fn find_and_remember(&self, key: Gc<Str>, index: &Cell<u32>) -> Option<&Node> {
        self.find_string(key).inspect(|node| index.set(self.index_of(node)))
    }

    /// False if it has no string key with that [`filter_bit`].
    #[inline(always)]
    pub(crate) fn may_have(&self, bit: u64) -> bool {
        self.filter.get() & bit != 0
    }

    /// Where a key belongs in the array, if it does.
    #[inline(always)]
    pub(crate) fn array_index(&self, key: Value) -> Option<usize> {
        let whole = crate::number::truncate(key.as_float());
        let index = (whole as u64).wrapping_sub(1);
        (index < self.array_len.get().into() && Value::from(whole) == key).then_some(index as usize)
    }

    #[inline(always)]
    fn value_of(node: Option<&Node>) -> Value {
        node.map_or(Value::NIL, |node| node.value.get())
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: Value) -> Value {
        if let Some(string) = key.string() {
            return self.get_string(string);
        }
        self.array_index(key)
            .map_or_else(|| Self::value_of(self.find(key)), |index| self.array()[index].get())
    }

    #[inline(always)]
    pub(crate) fn get_string(&self, key: Gc<Str>) -> Value {
        Self::value_of(self.find_string(key))
    }

    #[inline(always)]
    pub(crate) fn get_item(&self, key: i64) -> Value {
        let item = usize::try_from(key.wrapping_sub(1)).ok().and_then(|index| self.array().get(index));
        item.map_or_else(|| Self::value_of(self.find_number(key as f64)), Cell::get)
    }

    /// `index` counts from 0.
    #[inline(always)]
    pub(crate) fn set_in_array(&self, index: usize, value: Value) {
        let (old, end) = (self.array()[index].replace(value), index as u32 + 1);
        if old.is_nil() && !value.is_nil() {
            self.filled.set(self.filled.get() + 1);
            self.top.set(self.top.get().max(end));
        } else if value.is_nil() && !old.is_nil() {
            self.filled.set(self.filled.get() - 1);
            self.top.set(if self.filled.get() == 0 {
                0
            } else {
                self.top.get() - u32::from(self.top.get() == end)
            });
        }
    }

    /// What a constructor does with its items, the first of which has the key `offset + 1`.
    #[inline(always)]
    pub(crate) fn set_items(&self, heap: &mut Heap, offset: usize, items: &[Value]) {
        if offset + items.len() > self.array().len() {
            self.resize(heap, offset + items.len(), self.nodes().len());
        }
        (offset..).zip(items).for_each(|(index, &item)| self.set_in_array(index, item));
    }

    /// The key is neither nil nor NaN. The table may grow past the heap's limit, which the next collection notices.
    #[inline]
    pub(crate) fn set(&self, heap: &mut Heap, key: Value, value: Value) {
        _ = self.set_within(heap, key, value, usize::MAX);
    }

    /// As [`Table::set`], unless that would take the heap past `limit`.
    #[inline]
    pub(crate) fn set_within(
        &self,
        heap: &mut Heap,
        key: Value,
        value: Value,
        limit: usize,
    ) -> Result<(), Full> {
        let node = if let Some(string) = key.string() {
            if self.may_have(filter_bit(string.hash())) { self.find_string(string) } else { None }
        } else if let Some(index) = self.array_index(key) {
            self.set_in_array(index, value);
            return Ok(());
        } else {
            self.find(key)
        };
        match node {
            Some(node) => node.value.set(value),
            None if self.insert(key, value) => {}
            None => return self.grow_and_insert(heap, key, value, limit),
        }
        // The node's key may have been a dead string at the same address.
        self.note_key(key);
        Ok(())
    }

    #[inline(always)]
    fn note_key(&self, key: Value) {
        if let Some(string) = key.string() {
            self.filter.set(self.filter.get() | filter_bit(string.known_hash()));
        }
    }

    /// Adds a string whose `bit` is not in the filter, unless there is no room.
    #[inline(always)]
    pub(crate) fn insert_string(&self, key: Gc<Str>, bit: u64, value: Value) -> bool {
        let is_added = self.insert_at(self.node(key.known_hash()), key.into(), value);
        if is_added {
            self.filter.set(self.filter.get() | bit);
        }
        is_added
    }

    #[inline(always)]
    fn insert(&self, key: Value, value: Value) -> bool {
        self.insert_at(self.main_node(key), key, value)
    }

    #[inline(always)]
    fn insert_at(&self, main: &Node, key: Value, value: Value) -> bool {
        let mut target = main;
        if let Some((occupant, its_value)) = main.entry() {
            let Some(spare) = self.take_free_node() else { return false };
            let home = self.main_node(occupant);
            spare.next.set(main.next.get());
            if std::ptr::eq(home, main) {
                main.next.set(Some(spare.into()));
                target = spare;
            } else {
                // The occupant is a guest from another chain, and moves out.
                let mut before = home;
                while let Some(next) = before.next().filter(|&next| !std::ptr::eq(next, main)) {
                    before = next;
                }
                before.next.set(Some(spare.into()));
                spare.key.set(occupant);
                spare.value.set(its_value);
                main.next.set(None);
            }
        } else if !self.has_nodes() {
            return false;
        }
        target.key.set(key);
        target.value.set(value);
        true
    }

    #[inline(always)]
    fn take_free_node(&self) -> Option<&Node> {
        loop {
            self.free.set(self.free.get().checked_sub(1)?);
            let node = self.node(self.free.get());
            if node.key.get().is_nil() {
                return Some(node);
            }
        }
    }

    /// The length, if it takes no search.
    #[inline(always)]
    pub(crate) fn quick_length(&self) -> Option<usize> {
        let len = self.filled.get();
        (len == self.top.get() && (len < self.array_len.get() || !self.has_nodes())).then_some(len as usize)
    }

    /// `#`: of several borders, the one that Lua 5.1's search finds.
    #[inline]
    pub(crate) fn length(&self) -> usize {
        self.quick_length().unwrap_or_else(|| self.search_border())
    }

    #[inline(never)]
    fn search_border(&self) -> usize {
        let is_set = |key: usize| !self.get_item(key as i64).is_nil();
        let array = self.array();
        let (mut set, mut unset) = (0, array.len());
        if array.last().is_none_or(|last| !last.get().is_nil()) {
            (set, unset) = (array.len(), array.len() + 1);
            while is_set(unset) {
                (set, unset) = (unset, unset * 2);
                if unset > i32::MAX as usize - 2 {
                    return (1..).take_while(|&key| is_set(key)).count();
                }
            }
        }
        while unset - set > 1 {
            let middle = set.midpoint(unset);
            if is_set(middle) { set = middle } else { unset = middle }
        }
        set
    }

    /// The entry after a key, or the first after nil. `hint` remembers its node, to spare the next call a search.
    #[inline(always)]
    pub(crate) fn next(&self, key: Value, hint: &Cell<u32>) -> Result<Option<(Value, Value)>, NoSuchKey> {
        let first_item = if key.is_number() { self.array_index(key).map(|index| index + 1) } else { None };
        let first_node = match first_item.or(key.is_nil().then_some(0)) {
            Some(first) => {
                for (index, item) in self.used_array().iter().enumerate().skip(first) {
                    if let Some(value) = item.get().present() {
                        return Ok(Some(((index + 1).into(), value)));
                    }
                }
                0
            }
            None if self.guess(key, hint.get()).and_then(Node::entry).is_some() => {
                (hint.get() & self.mask.get()) + 1
            }
            None => self.index_of(self.find(key).ok_or(NoSuchKey)?) + 1,
        };
        for index in first_node..self.mask.get() + 1 {
            if let Some(entry) = self.node(index).entry() {
                hint.set(index);
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// What passing over all its places takes from the budget, however few are in use.
    #[inline(always)]
    pub(crate) fn scan_cost(&self) -> usize {
        (self.top.get() as usize + self.mask.get() as usize) / 16
    }

    /// All entries, in the order of `pairs`. The table must not gain a key meanwhile.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Value, Value)> {
        let items = (1usize..)
            .zip(self.used_array())
            .filter_map(|(key, item)| Some((key.into(), item.get().present()?)));
        items.chain(self.nodes().iter().filter_map(Node::entry))
    }

    pub(crate) fn remove_if(&self, mut is_gone: impl FnMut(Value, Value) -> bool) {
        for (index, item) in self.used_array().iter().enumerate().rev() {
            if is_gone(Value::NIL, item.get()) {
                self.set_in_array(index, Value::NIL);
            }
        }
        for node in
            self.nodes().iter().filter(|node| node.entry().is_some_and(|(key, value)| is_gone(key, value)))
        {
            node.value.set(Value::NIL);
        }
    }
}
