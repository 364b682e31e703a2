//! The interpreter's common cases for arrays and text. None allocates or raises, and each gives `None`
//! for all other cases.

use super::{Array, ByteOrder, Item};
use crate::types;
use crate::value::Value;
use crate::vm::Vm;

impl Array {
    #[inline(always)]
    fn quick_get(self, vm: &Vm, index: u32) -> Option<Value> {
        let (item, index) = (self.item(vm), index as usize);
        let address = (index < self.len(vm)).then(|| self.part(vm, index, index).address)?;
        Value::try_small(item.integer(item.load(vm, address, ByteOrder::Little))?)
    }
}

impl Vm {
    /// An item of an object in memory: a small int of an array or a view, or a character of ASCII text.
    #[inline(never)]
    pub(crate) fn quick_packed_item(&self, object: Value, index: i32) -> Option<Value> {
        match self.mem.field(object, 0) {
            types::ARRAY | types::MEMORYVIEW => Array(object).quick_get(self, index as u32),
            types::STR => self.quick_character(object, index as u32),
            _ => None,
        }
    }

    #[inline(never)]
    pub(crate) fn quick_set_packed_item(&mut self, object: Value, index: i32, value: Value) -> Option<()> {
        let (array, index) = (Array(object), index as u32 as usize);
        let is_array = matches!(array.of_type(self), types::ARRAY | types::MEMORYVIEW);
        if !is_array || index >= array.len(self) || !array.is_writable(self) {
            return None;
        }
        let bits = match array.item(self) {
            Item(b'f') if self.is_object(value, types::FLOAT) => {
                (self.mem.double(value) as f32).to_bits().into()
            }
            item => item.integer(0).and(value.as_small())? as u64,
        };
        array.store(self, index, bits);
        Some(())
    }

    /// Steps the words of an iterator over an array or text, unless it is at its end.
    #[inline(never)]
    pub(crate) fn quick_next_packed(&self, words: &mut [Value; 4]) -> Option<Value> {
        let [kind, source, Value(index), _] = *words;
        let item = match kind {
            types::ARRAY_ITERATOR => Array(source).quick_get(self, index)?,
            types::STR_ITERATOR => self.quick_character(source, index)?,
            types::BYTES_ITERATOR => {
                Value::small((*self.mem.bytes(self.text_span(source)).get(index as usize)?).into())
            }
            _ => return None,
        };
        words[2].0 += 1;
        Some(item)
    }
}
