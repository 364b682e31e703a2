//! Between objects and the words in registers.

use ferrule_compiler::viper::Type;

use crate::heap::ROM_OBJECTS;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

impl Vm {
    /// A number's value, the address of a sequence's items or a buffer's bytes, or else the object's own.
    pub(super) fn assembler_argument(&mut self, value: Value) -> u32 {
        if value == Value::NONE {
            0
        } else if self.is_int(value) || value.as_bool().is_some() {
            self.to_wrapped_int(value).unwrap_or(0) as u32
        } else if let Some(number) = self.float_of(value) {
            number as i32 as u32
        } else if let Some(items) = self.items_of(value) {
            items.address
        } else {
            self.buffer_of(value).map_or(value.0, |buffer| buffer.span.address)
        }
    }

    pub(super) fn assembler_result(&mut self, word: u32, returns: Type) -> Res {
        match returns {
            Type::Bool => Ok((word != 0).into()),
            Type::Int => self.new_int((word as i32).into()),
            Type::Object if self.looks_like_object(Value(word)) => Ok(Value(word)),
            Type::Object => {
                Err(self.fault(format_args!("the function returns 0x{word:08x}, which is not an object")))
            }
            _ => self.new_int(word.into()),
        }
    }

    fn looks_like_object(&self, value: Value) -> bool {
        let constants = [Value::NONE, Value::FALSE, Value::TRUE, Value::ELLIPSIS, Value::NOT_IMPLEMENTED];
        let is_placed = |value: Value| {
            let ranges = [self.plain_range(), ROM_OBJECTS, self.frames.stack_in_use()];
            value.is_address() && ranges.iter().any(|range| range.holds(value.0, 4))
        };
        let class = self.mem.field(value, 0);
        value.is_small()
            || value.as_qstr().is_some()
            || constants.contains(&value)
            || is_placed(value) && is_placed(class) && self.is_object(class, types::TYPE)
    }
}
