//! Subscripts, and views of an object's bytes and items.

use super::Target;
use crate::heap::Span;
use crate::objects::{list, tuple};
use crate::types::{self, Buffer};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The items of a list or a tuple. Those of a list are good until it next changes size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Items {
    pub(crate) address: u32,
    pub(crate) len: u32,
}

impl Items {
    #[inline(always)]
    pub(crate) fn get(self, vm: &Vm, index: u32) -> Option<Value> {
        (index < self.len).then(|| vm.mem.item(self.address, index))
    }

    #[inline(always)]
    pub(crate) fn values(self, vm: &Vm) -> &[Value] {
        vm.mem.values(self.address, self.len)
    }

    pub(crate) fn span(self) -> Span {
        Span { address: self.address, len: self.len.saturating_mul(4) }
    }
}

impl Vm {
    pub(crate) fn begin_item(&mut self, object: Value, index: Value) -> Res {
        match self.target(object, q!(__getitem__), |slots| slots.item)? {
            Target::Method(method) => self.begin_call_attribute(method, &[index]),
            Target::Slot(item, this) => item(self, this, index),
            Target::Missing => {
                Err(self.type_error(format!("'{}' object isn't subscriptable", self.type_name(object))))
            }
        }
    }

    /// A null value deletes. The result means nothing.
    pub(crate) fn begin_set_item(&mut self, object: Value, index: Value, value: Value) -> Res {
        let (name, args, action) = match value {
            Value::NULL => (q!(__delitem__), &[index][..], "deletion"),
            _ => (q!(__setitem__), &[index, value][..], "assignment"),
        };
        match self.target(object, name, |slots| slots.set_item)? {
            Target::Method(method) => self.begin_call_attribute(method, args),
            Target::Slot(set, this) if set(self, this, index, value)? => Ok(Value::NONE),
            _ => {
                Err(self
                    .type_error(format!("'{}' object doesn't support item {action}", self.type_name(object))))
            }
        }
    }

    /// The items, if `value` is exactly a list or a tuple.
    #[inline(always)]
    pub(crate) fn items_of(&self, value: Value) -> Option<Items> {
        match value.is_address().then(|| self.mem.field(value, 0))? {
            types::LIST => Some(list::items(self, value)),
            types::TUPLE => Some(tuple::items(self, value)),
            _ => None,
        }
    }

    pub(crate) fn to_items(&mut self, value: Value) -> Res<Items> {
        self.items_of(value).ok_or_else(|| {
            self.type_error(format!("object '{}' isn't a tuple or list", self.type_name(value)))
        })
    }

    /// The items of a tuple or list of just this length, kept alive.
    pub(crate) fn to_array<const N: usize>(&mut self, value: Value) -> Res<[Value; N]> {
        let items = self.to_items(value)?;
        match <[Value; N]>::try_from(items.values(self)) {
            Ok(values) => Ok(values.map(|value| self.keep(value))),
            Err(_) => {
                Err(self.value_error(format!("requested length {N} but object has length {}", items.len)))
            }
        }
    }

    pub(crate) fn buffer_of(&self, value: Value) -> Option<Buffer> {
        let value = self.native_part(value);
        self.slots_of(value).buffer.map(|buffer| buffer(self, value))
    }

    pub(crate) fn to_buffer(&mut self, value: Value) -> Res<Buffer> {
        self.buffer_of(value).ok_or_else(|| self.type_error("object with buffer protocol required"))
    }
}
