//! `list`: type, capacity, length and the address of the items.

use crate::protocol::Items;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const CAPACITY: u8 = 1;
pub(crate) const LEN: u8 = 2;
pub(crate) const ITEMS: u8 = 3;
const LEAST_CAPACITY: usize = 4;

pub(crate) const LIST: TypeDef = TypeDef::named(q!(list));
/// The list, and the next index as a plain number. The interpreter steps it directly too.
pub(crate) const ITERATOR: TypeDef = TypeDef::named(q!(iterator));

#[inline(always)]
pub(crate) fn items(vm: &Vm, list: Value) -> Items {
    Items { address: vm.mem.word(list, ITEMS), len: vm.mem.word(list, LEN) }
}

impl Vm {
    pub(crate) fn new_list(&mut self, values: &[Value]) -> Res {
        let capacity = values.len().max(LEAST_CAPACITY);
        let list =
            self.new_object([types::LIST, Value(capacity as u32), Value(values.len() as u32), Value::NULL])?;
        let items = self.alloc(capacity * 4)?;
        self.mem.write_values(items, values);
        self.mem.set_word(list, ITEMS, items);
        Ok(list)
    }

    #[inline]
    pub(crate) fn list_push(&mut self, list: Value, value: Value) -> Res<()> {
        let len = self.mem.word(list, LEN);
        if len >= self.mem.word(list, CAPACITY) {
            let capacity = (len as usize * 2).max(LEAST_CAPACITY);
            let items = self.realloc(self.mem.word(list, ITEMS), capacity * 4)?;
            self.mem.set_word(list, ITEMS, items);
            self.mem.set_word(list, CAPACITY, capacity as u32);
        }
        self.mem.set_item(self.mem.word(list, ITEMS), len, value);
        self.mem.set_word(list, LEN, len + 1);
        Ok(())
    }
}
