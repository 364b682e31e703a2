//! What Python does with values of any type: calls, operators, attributes, items, iteration and printing.
//!
//! An operation that can run Python code comes as a pair. `begin_x` may push a frame and return
//! `Value::PENDING`; the interpreter then runs that frame without recursion, and `Vm::and_then` adds
//! work for afterwards. Plain `x` runs it to its end in a nested interpreter, for built-ins that need
//! the result in order to go on.

mod attribute;
mod call;
mod item;
mod iterate;
mod operator;
mod print;
pub(crate) mod stream;

pub(crate) use attribute::Attribute;
pub(crate) use call::Arguments;
pub(crate) use item::Items;
pub(crate) use iterate::Started;
pub(crate) use operator::{Unary, holds, quick_truth};
pub(crate) use print::Style;

use crate::qstr::Qstr;
use crate::types::{TypeDef, flag};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// Who carries out an operation on a value.
enum Target<Slot> {
    Method(Attribute),
    /// A built-in type's slot, with the value or its built-in part.
    Slot(Slot, Value),
    Missing,
}

impl Vm {
    /// Chooses between the special method `name` and a built-in slot, in the order of the value's bases.
    #[inline(always)]
    fn target<Slot>(
        &mut self,
        value: Value,
        name: Qstr,
        slot: impl Fn(&TypeDef) -> Option<Slot>,
    ) -> Res<Target<Slot>> {
        let class = self.type_of(value);
        if !self.has_flag(class, flag::CLASS) {
            return Ok(slot(self.slots(class)).map_or(Target::Missing, |slot| Target::Slot(slot, value)));
        }
        let lookup = self.lookup(class, name);
        let part = self.native_part(value);
        let built_in = if part == value { None } else { slot(self.slots_of(part)) };
        Ok(match (lookup.entry, built_in) {
            (Some(entry), None) => Target::Method(self.bind(entry.value(self), value, class)),
            (Some(entry), _) if !lookup.native_first => {
                Target::Method(self.bind(entry.value(self), value, class))
            }
            (_, Some(slot)) => Target::Slot(slot, part),
            (None, None) => Target::Missing,
        })
    }
}
