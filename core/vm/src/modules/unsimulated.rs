//! Stand-ins for what the board has and the VM lacks. One can be imported and passed around, and any use
//! of it raises `NotImplementedError`: never an error that a program would take for the board's.

use std::io::Write;

use crate::protocol::{Style, Unary};
use crate::types::{self, TypeDef};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

const NAME: u8 = 1;

pub(crate) const UNSIMULATED: TypeDef = TypeDef {
    print: Some(|vm, out, this, _| {
        _ = write!(out, "<{}, not simulated>", name(vm, this)?);
        Ok(())
    }),
    unary: Some(|vm, op, this| match op {
        Unary::Hash => Ok(Value::small(this.0 as i32)),
        _ => refuse(vm, this),
    }),
    call: Some(|vm, this, _| refuse(vm, this)),
    binary: Some(|vm, _, this, _| refuse(vm, this)),
    reflected: Some(|vm, _, this, _| refuse(vm, this)),
    attribute: Some(|vm, this, _| refuse(vm, this)),
    set_attribute: Some(|vm, this, _, _| refuse(vm, this)),
    item: Some(|vm, this, _| refuse(vm, this)),
    set_item: Some(|vm, this, _, _| refuse(vm, this)),
    next: Some(refuse),
    ..TypeDef::named(q!(unsimulated))
};

fn name(vm: &mut Vm, this: Value) -> Res<String> {
    vm.printed(vm.mem.field(this, NAME), Style::Str)
}

fn refuse<T>(vm: &mut Vm, this: Value) -> Res<T> {
    let name = name(vm, this)?;
    Err(vm.not_simulated(&name))
}

impl Vm {
    /// `name` is what a program calls it, such as `machine.PWM`.
    pub(crate) fn new_unsimulated(&mut self, name: &str) -> Res {
        let name = self.new_str(name.as_bytes())?;
        self.new_object([types::UNSIMULATED, name])
    }

    #[cold]
    pub(crate) fn not_simulated(&mut self, what: &str) -> Raised {
        self.error(types::NOT_IMPLEMENTED_ERROR, format!("Ferrule does not simulate {what} yet"))
    }

    /// For a place that needs a class, and would take a stand-in for a value of the wrong type.
    pub(crate) fn check_simulated(&mut self, value: Value) -> Res<()> {
        if self.is_object(value, types::UNSIMULATED) { refuse(self, value) } else { Ok(()) }
    }
}
