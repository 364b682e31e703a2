//! `tuple`: type, length and the items.

use crate::protocol::Items;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const HEADER_BYTES: u32 = 8;

pub(crate) const TUPLE: TypeDef = TypeDef::named(q!(tuple));
/// The tuple, and the next index as a plain number. The interpreter steps it directly too.
pub(crate) const ITERATOR: TypeDef = TypeDef::named(q!(iterator));

#[inline(always)]
pub(crate) fn items(vm: &Vm, tuple: Value) -> Items {
    Items { address: tuple.0.wrapping_add(HEADER_BYTES), len: vm.mem.word(tuple, 1) }
}

fn size(len: usize) -> usize {
    HEADER_BYTES as usize + len * 4
}

impl Vm {
    #[inline]
    pub(crate) fn try_new_tuple(&mut self, values: &[Value]) -> Option<Value> {
        if values.is_empty() {
            return Some(self.rom.empty_tuple);
        }
        let address = self.try_alloc(size(values.len()))?;
        self.mem.write(address, [types::TUPLE, Value(values.len() as u32)]);
        self.mem.write_values(address + HEADER_BYTES, values);
        Some(Value(address))
    }

    #[inline]
    pub(crate) fn new_tuple(&mut self, values: &[Value]) -> Res {
        self.try_new_tuple(values).ok_or_else(|| self.out_of_memory(size(values.len())))
    }
}
