//! The interpreter's shortcuts for dicts, sets and iterators. They cannot raise and need no collection,
//! and give `None` for the cases that might.

use super::dict;
use super::table::{flag, keys, map};
use crate::types;
use crate::value::Value;
use crate::vm::Vm;

impl Vm {
    #[inline(never)]
    pub(crate) fn quick_dict_item(&self, dict: Value, key: Value) -> Option<Value> {
        Some(map(dict).quick_find(self, key)??.value(self))
    }

    /// Changes the value of a key that is there.
    #[inline(never)]
    pub(crate) fn quick_set_dict_item(&mut self, dict: Value, key: Value, value: Value) -> Option<()> {
        if value == Value::NULL || map(dict).has(self, flag::FIXED | flag::HOLDS_METHODS) {
            return None;
        }
        map(dict).quick_find(self, key)?.map(|entry| entry.set_value(self, value))
    }

    #[inline]
    pub(crate) fn quick_contains(&self, container: Value, key: Value) -> Option<bool> {
        let entry = match self.type_of(container) {
            types::DICT => map(container).quick_find(self, key)?,
            types::SET | types::FROZENSET => keys(container).quick_find(self, key)?,
            _ => return None,
        };
        Some(entry.is_some())
    }

    /// Steps the words of a dict's or a set's iterator, unless it is at its end.
    #[inline(never)]
    pub(crate) fn quick_next_entry(&mut self, words: &mut [Value; 4]) -> Option<Value> {
        let [kind, owner, Value(mut place), part] = *words;
        let item = match (kind, part) {
            (types::SET_ITERATOR, _) => keys(owner).next_entry(self, &mut place)?.key(self),
            (_, dict::KEYS) => map(owner).next_entry(self, &mut place)?.key(self),
            (_, dict::VALUES) => map(owner).next_entry(self, &mut place)?.value(self),
            _ => {
                let entry = map(owner).next_entry(self, &mut place)?;
                self.quick_pair(entry.key(self), entry.value(self))?
            }
        };
        words[2] = Value(place);
        Some(item)
    }

    /// Steps an iterator that is an object, unless it is at its end. The item is not kept alive.
    #[inline(never)]
    pub(crate) fn quick_next_of(&mut self, iterator: Value) -> Option<Value> {
        let [first, second, third] = [1, 2, 3].map(|field| self.mem.field(iterator, field));
        match self.type_of(iterator) {
            types::ENUMERATE => {
                let (item, stepped) = self.peek(first)?;
                let pair = self.quick_pair(second, item)?;
                self.advance(first, stepped);
                self.mem.set_word(iterator, 2, second.0.wrapping_add(2));
                Some(pair)
            }
            types::ZIP if first == Value(2) && second != third => {
                let (left, right) = (self.peek(second)?, self.peek(third)?);
                let pair = self.quick_pair(left.0, right.0)?;
                self.advance(second, left.1);
                self.advance(third, right.1);
                Some(pair)
            }
            types::REVERSED => {
                let index = second.0.checked_sub(1)?;
                let item = self.items_of(first)?.get(self, index)?;
                self.mem.set_word(iterator, 2, index);
                Some(item)
            }
            _ => self.peek(iterator).map(|(item, stepped)| {
                self.advance(iterator, stepped);
                item
            }),
        }
    }

    /// The next item of a sequence's iterator, and what `advance` must store if it is taken.
    #[inline(always)]
    fn peek(&self, iterator: Value) -> Option<(Value, (u8, Value))> {
        let mut words = iterator.is_address().then(|| [0, 1, 2, 3].map(|at| self.mem.field(iterator, at)))?;
        let item = self.quick_next_in_sequence(&mut words).filter(|&item| item != Value::DONE)?;
        Some((item, if words[0] == types::RANGE_ITERATOR { (1, words[1]) } else { (2, words[2]) }))
    }

    /// Stores just the word that changed, since copying all four would stall the processor.
    #[inline(always)]
    fn advance(&mut self, iterator: Value, (field, word): (u8, Value)) {
        self.mem.set_field(iterator, field, word);
    }
}
