//! The hash table of dicts, sets and instances. It probes and grows as the board's does, since a
//! program sees that in the order of a dict and in the memory that it takes.
//!
//! The owner's words are its type, the count of entries above five flags, the capacity and the
//! address of the entries. An entry is a key, followed by a value unless the owner is a set.

use crate::heap::Span;
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

const STATE: u8 = 1;
pub(crate) const CAPACITY: u8 = 2;
pub(crate) const ENTRIES: u8 = 3;

pub(crate) mod flag {
    /// A program may not change it.
    pub(crate) const FIXED: u32 = 1;
    /// Entries are in the order of insertion, and searched from the start.
    pub(crate) const ORDERED: u32 = 2;
    /// Some key is not a QSTR.
    pub(crate) const MIXED: u32 = 4;
    /// Caches hold addresses of its entries.
    pub(crate) const WATCHED: u32 = 8;
    /// Caches hold its functions too.
    pub(crate) const HOLDS_METHODS: u32 = 16;
}
const ONE_ENTRY: u32 = 32;
/// A search for room that passes this many entries is paid for, so that Ctrl-C reaches a table of colliding keys.
const LONG_WALK: u32 = 256;

const CAPACITIES: [u32; 33] = [
    2, 4, 6, 8, 10, 12, 17, 23, 29, 37, 47, 59, 73, 97, 127, 167, 223, 293, 389, 521, 691, 919, 1223, 1627,
    2161, 3229, 4831, 7243, 10861, 16273, 24407, 36607, 54907,
];

fn capacity_after(capacity: u32) -> u32 {
    let least = capacity.saturating_add(1);
    CAPACITIES.into_iter().find(|&next| next >= least).unwrap_or(least.saturating_add(least / 2) | 1)
}

/// The table of `.0`, whose entries have `WORDS` words.
#[derive(Clone, Copy)]
pub(crate) struct Table<const WORDS: u32>(pub(crate) Value);

pub(crate) type Map = Table<2>;
pub(crate) type Keys = Table<1>;

/// The address of one entry. It is good until the table gains or loses a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Entry(pub(crate) u32);

impl Entry {
    #[inline(always)]
    pub(crate) fn key(self, vm: &Vm) -> Value {
        vm.mem.field(Value(self.0), 0)
    }

    #[inline(always)]
    fn is_used(self, vm: &Vm) -> bool {
        !matches!(self.key(vm), Value::NULL | Value::REMOVED)
    }

    /// Null in an entry that was just added.
    #[inline(always)]
    pub(crate) fn value(self, vm: &Vm) -> Value {
        vm.mem.field(Value(self.0), 1)
    }

    pub(crate) fn value_address(self) -> u32 {
        self.0.wrapping_add(4)
    }

    #[inline(always)]
    pub(crate) fn set_value(self, vm: &mut Vm, value: Value) {
        vm.mem.set_field(Value(self.0), 1, value);
    }
}

enum Probe {
    Found(Entry),
    Vacant(Entry),
    Full,
}

impl Probe {
    #[inline(always)]
    fn found(self) -> Option<Entry> {
        if let Self::Found(entry) = self { Some(entry) } else { None }
    }
}

pub(crate) fn map(owner: Value) -> Map {
    Table(owner)
}

pub(crate) fn keys(owner: Value) -> Keys {
    Table(owner)
}

/// A read-only dict of these entries in this order.
pub(crate) fn new_fixed(vm: &mut Vm, entries: &[[Value; 2]]) -> Res {
    let dict = Map::new(vm, types::DICT, entries.len())?;
    vm.mem.write_values(vm.mem.word(dict.0, ENTRIES), entries.as_flattened());
    vm.mem.set_word(dict.0, STATE, (entries.len() as u32 * ONE_ENTRY) | flag::FIXED | flag::ORDERED);
    if entries.iter().any(|[key, _]| key.as_qstr().is_none()) {
        dict.add_flag(vm, flag::MIXED);
    }
    Ok(dict.0)
}

impl<const WORDS: u32> Table<WORDS> {
    const ENTRY_BYTES: u32 = WORDS * 4;

    pub(crate) fn new(vm: &mut Vm, of_type: Value, capacity: usize) -> Res<Self> {
        let owner = vm.new_object([of_type, Value::NULL, Value::NULL, Value::NULL])?;
        let entries = vm.alloc(capacity * Self::ENTRY_BYTES as usize)?;
        vm.mem.set_word(owner, CAPACITY, capacity as u32);
        vm.mem.set_word(owner, ENTRIES, entries);
        Ok(Self(owner))
    }

    /// A new owner of `of_type` with the same entries in the same places.
    pub(crate) fn copy(self, vm: &mut Vm, of_type: Value) -> Res<Self> {
        let copy = Self::new(vm, of_type, self.capacity(vm) as usize)?;
        let entries =
            Span::new(vm.mem.word(self.0, ENTRIES), (self.capacity(vm) * Self::ENTRY_BYTES) as usize);
        vm.mem.copy(entries, vm.mem.word(copy.0, ENTRIES));
        let state = vm.mem.word(self.0, STATE) & !(flag::FIXED | flag::WATCHED | flag::HOLDS_METHODS);
        vm.mem.set_word(copy.0, STATE, state);
        Ok(copy)
    }

    #[inline(always)]
    pub(crate) fn len(self, vm: &Vm) -> u32 {
        (vm.mem.word(self.0, STATE) / ONE_ENTRY).min(self.capacity(vm))
    }

    #[inline(always)]
    pub(crate) fn capacity(self, vm: &Vm) -> u32 {
        vm.mem.count(self.0, CAPACITY, Self::ENTRY_BYTES)
    }

    #[inline(always)]
    pub(crate) fn has(self, vm: &Vm, flag: u32) -> bool {
        vm.mem.word(self.0, STATE) & flag != 0
    }

    pub(crate) fn add_flag(self, vm: &mut Vm, flag: u32) {
        vm.mem.set_word(self.0, STATE, vm.mem.word(self.0, STATE) | flag);
    }

    #[inline(always)]
    pub(crate) fn entry(self, vm: &Vm, place: u32) -> Entry {
        Entry(vm.mem.word(self.0, ENTRIES).wrapping_add(place.wrapping_mul(Self::ENTRY_BYTES)))
    }

    pub(crate) fn place_of(self, vm: &Vm, entry: Entry) -> u32 {
        entry.0.wrapping_sub(vm.mem.word(self.0, ENTRIES)) / Self::ENTRY_BYTES
    }

    /// The first entry at or after `*place`, which moves past it. The table may change between calls.
    #[inline]
    pub(crate) fn next_entry(self, vm: &Vm, place: &mut u32) -> Option<Entry> {
        while *place < self.capacity(vm) {
            let entry = self.entry(vm, *place);
            *place += 1;
            if entry.is_used(vm) {
                return Some(entry);
            }
        }
        None
    }

    /// The next entry for an iterator, which keeps its place in its third word.
    #[inline]
    pub(crate) fn step(self, vm: &mut Vm, iterator: Value) -> Option<Entry> {
        let mut place = vm.mem.word(iterator, 2);
        let entry = self.next_entry(vm, &mut place)?;
        vm.mem.set_word(iterator, 2, place);
        Some(entry)
    }

    /// Walks the entries from the place of `hash` on, until `is_match` or an empty one.
    #[inline(always)]
    fn walk<Context: std::ops::Deref<Target = Vm>, E>(
        self,
        vm: &mut Context,
        hash: u32,
        mut is_match: impl FnMut(&mut Context, Value) -> Result<bool, E>,
    ) -> Result<Probe, E> {
        let (capacity, entries) = (self.capacity(vm), vm.mem.word(self.0, ENTRIES));
        let Some(start) = hash.checked_rem(capacity) else { return Ok(Probe::Full) };
        let mut reusable = None;
        let mut place = start;
        loop {
            let entry = Entry(entries.wrapping_add(place.wrapping_mul(Self::ENTRY_BYTES)));
            match entry.key(vm) {
                Value::NULL => return Ok(Probe::Vacant(reusable.unwrap_or(entry))),
                Value::REMOVED => _ = reusable.get_or_insert(entry),
                key if is_match(vm, key)? => return Ok(Probe::Found(entry)),
                _ => {}
            }
            place = if place + 1 == capacity { 0 } else { place + 1 };
            if place == start {
                return Ok(reusable.map_or(Probe::Full, Probe::Vacant));
            }
        }
    }

    #[inline(always)]
    fn probe_name(self, mut vm: &Vm, name: Qstr) -> Probe {
        let wanted = Value::qstr(name);
        let hash = if self.has(vm, flag::ORDERED) { 0 } else { vm.qstrs.get(name).hash.into() };
        let mixed = self.has(vm, flag::MIXED);
        let Ok(probe) = self.walk(&mut vm, hash, |vm, key| {
            Ok::<_, std::convert::Infallible>(
                key == wanted || mixed && vm.is_object(key, types::STR) && vm.same_text(key, wanted),
            )
        });
        probe
    }

    /// Where the entries are. A key's `__eq__` or `__hash__` can change that in the middle of a search.
    #[inline(always)]
    fn storage(self, vm: &Vm) -> [u32; 2] {
        [self.capacity(vm), vm.mem.word(self.0, ENTRIES)]
    }

    /// Searches for a small int or a str, unless it meets a key whose equality takes more than a look.
    #[inline(always)]
    fn quick_probe(self, mut vm: &Vm, wanted: Value) -> Option<Probe> {
        let hashed = if self.has(vm, flag::ORDERED) { 0 } else { u32::MAX };
        if let Some(number) = wanted.as_small() {
            return self
                .walk(&mut vm, number as u32 & hashed, |vm, key| {
                    if key.is_small() || vm.is_str(key) { Ok(key == wanted) } else { Err(()) }
                })
                .ok();
        }
        if let Some(name) = wanted.as_qstr().filter(|_| !self.has(vm, flag::MIXED)) {
            return Some(self.probe_name(vm, name));
        }
        let hash = vm.is_str(wanted).then(|| vm.known_hash(wanted))??;
        self.walk(&mut vm, u32::from(hash) & hashed, |vm, key| match vm.is_str(key) {
            true => {
                Ok(key == wanted || vm.known_hash(key).unwrap_or(hash) == hash && vm.same_text(key, wanted))
            }
            false => key.is_small().then_some(false).ok_or(()),
        })
        .ok()
    }

    /// As `find`, or `None` if that would take a key's own methods.
    #[inline(always)]
    pub(crate) fn quick_find(self, vm: &Vm, key: Value) -> Option<Option<Entry>> {
        self.quick_probe(vm, key).map(Probe::found)
    }

    #[inline]
    fn probe(self, vm: &mut Vm, wanted: Value) -> Res<Probe> {
        self.quick_probe(vm, wanted).map_or_else(|| self.probe_any(vm, wanted), Ok)
    }

    #[inline(never)]
    fn probe_any(self, mut vm: &mut Vm, wanted: Value) -> Res<Probe> {
        let hash = if self.has(vm, flag::ORDERED) { 0 } else { vm.hash(wanted)? as u32 };
        // A str has its hash by now.
        if let Some(probe) = self.quick_probe(vm, wanted) {
            return Ok(probe);
        }
        loop {
            let storage = self.storage(vm);
            let probe = self.walk(&mut vm, hash, |vm, key| {
                Ok(key == wanted || vm.equal(key, wanted)? || self.storage(vm) != storage)
            })?;
            let still_holds = match probe {
                Probe::Found(entry) => entry.is_used(vm),
                Probe::Vacant(entry) => !entry.is_used(vm),
                Probe::Full => true,
            };
            if still_holds && self.storage(vm) == storage {
                return Ok(probe);
            }
            vm.tick()?;
        }
    }

    /// The entry of an attribute or a variable.
    #[inline]
    pub(crate) fn find_name(self, vm: &Vm, name: Qstr) -> Option<Entry> {
        self.probe_name(vm, name).found()
    }

    #[inline]
    pub(crate) fn find(self, vm: &mut Vm, key: Value) -> Res<Option<Entry>> {
        // The board does not hash a key that cannot be there, so an unhashable one is just absent.
        if self.capacity(vm) == 0 || WORDS == 2 && !self.has(vm, flag::MIXED) && !vm.is_str(key) {
            return Ok(None);
        }
        self.probe(vm, key).map(Probe::found)
    }

    /// The key's entry, added if need be. Use `set` to change a value that is there.
    #[inline]
    pub(crate) fn insert(self, vm: &mut Vm, key: Value) -> Res<Entry> {
        let entry = loop {
            match self.probe(vm, key)? {
                Probe::Found(entry) => return Ok(entry),
                Probe::Vacant(entry) => break entry,
                Probe::Full => self.grow(vm)?,
            }
        };
        vm.mem.set_item(entry.0, 0, key);
        if WORDS == 2 {
            entry.set_value(vm, Value::NULL);
        }
        let mixed = if key.as_qstr().is_some() { 0 } else { flag::MIXED };
        vm.mem.set_word(self.0, STATE, vm.mem.word(self.0, STATE).wrapping_add(ONE_ENTRY) | mixed);
        self.keys_changed(vm);
        Ok(entry)
    }

    #[inline(always)]
    fn keys_changed(self, vm: &mut Vm) {
        if self.has(vm, flag::WATCHED) {
            vm.forget_lookups();
        }
    }

    #[inline(never)]
    fn grow(self, vm: &mut Vm) -> Res<()> {
        let (old_capacity, old) = (self.capacity(vm), vm.mem.word(self.0, ENTRIES));
        self.keys_changed(vm);
        if self.has(vm, flag::ORDERED) {
            let entries = vm.realloc(old, (old_capacity as usize + 4) * Self::ENTRY_BYTES as usize)?;
            vm.mem.set_word(self.0, CAPACITY, old_capacity + 4);
            vm.mem.set_word(self.0, ENTRIES, entries);
            return Ok(());
        }
        let capacity = capacity_after(old_capacity);
        let entries = vm.alloc(capacity as usize * Self::ENTRY_BYTES as usize)?;
        let len = self.len(vm);
        for old_place in 0..old_capacity {
            let key = vm.mem.item(old, old_place * WORDS);
            if matches!(key, Value::NULL | Value::REMOVED) {
                continue;
            }
            let start = vm.hash(key)? as u32 % capacity;
            if self.len(vm) != len || self.storage(vm) != [old_capacity, old] {
                // A `__hash__` method changed the table, so the caller has to look again.
                return vm.tick();
            }
            let is_empty = |place: &u32| vm.mem.item(entries, place * WORDS) == Value::NULL;
            let place = (start..capacity).find(is_empty).or_else(|| (0..start).find(is_empty)).unwrap_or(0);
            let walked = if place < start { place + capacity - start } else { place - start };
            if walked >= LONG_WALK {
                vm.charge(walked as i32)?;
            }
            for word in 0..WORDS {
                vm.mem.set_item(entries, place * WORDS + word, vm.mem.item(old, old_place * WORDS + word));
            }
        }
        vm.mem.set_word(self.0, CAPACITY, capacity);
        vm.mem.set_word(self.0, ENTRIES, entries);
        vm.free(old);
        Ok(())
    }

    pub(crate) fn remove_entry(self, vm: &mut Vm, entry: Entry) {
        let (place, len) = (self.place_of(vm, entry), self.len(vm));
        if len == 0 || place >= self.capacity(vm) {
            return;
        }
        let (emptied, marker) = if self.has(vm, flag::ORDERED) {
            let later = len.saturating_sub(place + 1) * Self::ENTRY_BYTES;
            vm.mem.copy(Span::new(self.entry(vm, place + 1).0, later as usize), entry.0);
            (self.entry(vm, len - 1), Value::NULL)
        } else {
            // A search must go on past this entry if the next one is in use.
            let ends_chain = self.entry(vm, (place + 1) % self.capacity(vm)).key(vm) == Value::NULL;
            (entry, if ends_chain { Value::NULL } else { Value::REMOVED })
        };
        vm.mem.set_item(emptied.0, 0, marker);
        if WORDS == 2 {
            emptied.set_value(vm, Value::NULL);
        }
        vm.mem.set_word(self.0, STATE, vm.mem.word(self.0, STATE) - ONE_ENTRY);
        self.keys_changed(vm);
    }

    /// Replaces the entries with those of `other`, which must not be used again.
    pub(crate) fn take_entries(self, vm: &mut Vm, other: Self) {
        self.clear(vm);
        for field in [STATE, CAPACITY, ENTRIES] {
            vm.mem.set_word(self.0, field, vm.mem.word(other.0, field));
        }
    }

    pub(crate) fn clear(self, vm: &mut Vm) {
        vm.free(vm.mem.word(self.0, ENTRIES));
        let flags = (vm.mem.word(self.0, STATE) % ONE_ENTRY) & !flag::MIXED;
        vm.mem.write(self.0.0, [vm.mem.field(self.0, 0), Value(flags), Value::NULL, Value::NULL]);
        self.keys_changed(vm);
    }
}

impl Map {
    #[inline]
    pub(crate) fn get_name(self, vm: &Vm, name: Qstr) -> Option<Value> {
        self.find_name(vm, name).map(|entry| entry.value(vm))
    }

    #[inline]
    pub(crate) fn get(self, vm: &mut Vm, key: Value) -> Res<Option<Value>> {
        Ok(self.find(vm, key)?.map(|entry| entry.value(vm)))
    }

    /// Does not look at the `FIXED` flag.
    #[inline]
    pub(crate) fn set(self, vm: &mut Vm, key: Value, value: Value) -> Res<()> {
        let entry = self.insert(vm, key)?;
        if self.has(vm, flag::HOLDS_METHODS) && (vm.can_bind(value) || vm.can_bind(entry.value(vm))) {
            vm.forget_lookups();
        }
        entry.set_value(vm, value);
        Ok(())
    }

    /// The value that the key had.
    pub(crate) fn remove(self, vm: &mut Vm, key: Value) -> Res<Option<Value>> {
        Ok(self.find(vm, key)?.map(|entry| {
            let value = vm.keep(entry.value(vm));
            self.remove_entry(vm, entry);
            value
        }))
    }
}
