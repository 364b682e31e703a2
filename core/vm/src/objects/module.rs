//! Module objects: a dict of globals and, for a built-in module, a dict of what a program assigned over them.

use std::io::Write;

use super::table;
use crate::native::Args;
use crate::protocol::{Attribute, Style};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const GLOBALS: u8 = 1;
/// Null for a module that takes no assignment, or whose globals take it.
pub(crate) const ASSIGNED: u8 = 2;

pub(crate) const MODULE: TypeDef = TypeDef {
    print: Some(print),
    attribute: Some(attribute),
    set_attribute: Some(set_attribute),
    ..TypeDef::named(q!(module))
};

fn print(vm: &mut Vm, out: &mut Vec<u8>, module: Value, _: Style) -> Res<()> {
    _ = write!(out, "<module '{}'", vm.module_name(module));
    if let Some(file) = vm.module_entry(module, q!(__file__)) {
        out.extend_from_slice(b" from '");
        vm.print(out, file.value(vm), Style::Str)?;
        out.push(b'\'');
    }
    out.push(b'>');
    Ok(())
}

fn attribute(vm: &mut Vm, module: Value, name: Qstr) -> Res<Option<Attribute>> {
    let value = if let Some(entry) = vm.module_entry(module, name) {
        entry.value(vm)
    } else if name == q!(__dict__) {
        vm.mem.field(module, GLOBALS)
    } else if let Some(compute) = vm.module_entry(module, q!(__getattr__)) {
        vm.begin_call(compute.value(vm), Args::of(&[name.into()]))?
    } else {
        return Ok(None);
    };
    Ok(Some(value.into()))
}

fn set_attribute(vm: &mut Vm, module: Value, name: Qstr, value: Value) -> Res<bool> {
    let mut globals = table::map(vm.mem.field(module, GLOBALS));
    if globals.has(vm, table::flag::FIXED) {
        globals = table::map(vm.mem.field(module, ASSIGNED));
        // `builtins` takes any name, and other modules only those that they made assignable.
        if module != vm.modules.builtins && globals.find_name(vm, name).is_none() {
            return Ok(false);
        }
    }
    if value != Value::NULL {
        globals.set(vm, name.into(), value)?;
    } else if globals.remove(vm, name.into())?.is_none() {
        return Err(vm.error_with(types::KEY_ERROR, name.into()));
    }
    Ok(true)
}

impl Vm {
    /// A module for a program's code.
    pub(crate) fn new_module(&mut self, name: Qstr) -> Res {
        let globals = self.new_dict(1)?;
        table::map(globals).set(self, q!(__name__).into(), name.into())?;
        table::map(globals).add_flag(self, table::flag::WATCHED);
        self.new_object([types::MODULE, globals, Value::NULL, Value::NULL])
    }

    #[inline]
    pub(crate) fn module_entry(&self, module: Value, name: Qstr) -> Option<table::Entry> {
        let find = |field| table::map(self.mem.field(module, field).present()?).find_name(self, name);
        find(ASSIGNED).or_else(|| find(GLOBALS))
    }

    /// For a message.
    pub(crate) fn module_name(&self, module: Value) -> String {
        let name = self.module_entry(module, q!(__name__)).and_then(|entry| self.text_of(entry.value(self)));
        String::from_utf8_lossy(self.mem.bytes(name.unwrap_or_default())).into_owned()
    }
}
