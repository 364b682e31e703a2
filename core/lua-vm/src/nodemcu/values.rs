//! The objects and tables that the modules give.

use std::any::Any;
use std::cell::RefMut;

use crate::heap::{Gc, Userdata};
use crate::value::Value;
use crate::vm::{Res, Vm};

impl Userdata {
    /// For an object whose type was checked.
    pub(super) fn held<T: Any>(&self) -> RefMut<'_, T> {
        self.data().expect("its type was checked")
    }

    /// What [`Vm::attach`] gave it.
    pub(super) fn attached(&self) -> Value {
        self.environment.get().get_item(1)
    }
}

impl Vm {
    pub(super) fn new_object<T: Any>(&mut self, type_name: &str, data: T) -> Gc<Userdata> {
        self.userdata(data, self.firmware.types[type_name].get().table())
    }

    /// Keeps a value for as long as the object is reachable. A root would keep the object too, if the value
    /// refers to it.
    pub(super) fn attach(&mut self, object: Gc<Userdata>, value: Value) {
        object.environment.set(self.heap.list(&[value]));
    }

    pub(super) fn record<'a>(&mut self, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
        let table = self.heap.table(0, 0);
        fields.into_iter().for_each(|(name, value)| self.set_field(table, name, value));
        table.into()
    }

    pub(super) fn give_each(&mut self, values: impl IntoIterator<Item = Value>) -> Res<usize> {
        Ok(values.into_iter().map(|value| self.push(value)).count())
    }
}
