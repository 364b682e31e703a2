//! `dir` and `help`: the built-ins that list what an object has.

use std::io::Write;

use ferrule_boards::ModuleKind;
use ferrule_compiler::qstr::static_number;
use ferrule_machine::Stream;

use crate::objects::{module, table};
use crate::protocol::Style;
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

const MODULE_COLUMNS: usize = 4;
const COLUMN_WIDTH: usize = 18;

const INTRODUCTION: &str = "\
This is MicroPython, as Ferrule simulates it. Its manual is at https://docs.micropython.org/

  help('modules')  lists the modules of this board
  help(obj)        lists the members of an object
";

/// As on the board, an object is asked for every name that was ever interned.
pub(super) fn dir(vm: &mut Vm, args: &[Value]) -> Res {
    let Some(&object) = args.first() else { return vm.new_list_of(vm.locals) };
    if let Some(hook) = vm.probe_attribute(object, q!(__dir__))?.filter(|hook| hook.receiver != Value::NULL) {
        return vm.begin_call_attribute(hook, &[]);
    }
    let mut names = Vec::new();
    for name in (0..vm.qstrs.count()).map(Qstr).filter(|&name| name != q!("")) {
        vm.tick()?;
        if vm.scoped(|vm| vm.probe_attribute(object, name))?.is_some() {
            names.push(name);
        }
    }
    names.sort_by_key(|&name| static_number(vm.qstr_bytes(name)).unwrap_or(u32::MAX));
    let list = vm.new_list(&[])?;
    names.into_iter().try_for_each(|name| vm.list_push(list, name.into())).map(|()| list)
}

pub(super) fn help(vm: &mut Vm, args: &[Value]) -> Res {
    let mut out = Vec::new();
    match args.first() {
        None => out.extend_from_slice(INTRODUCTION.as_bytes()),
        Some(&topic) if topic == q!(modules).into() => list_modules(vm, &mut out),
        Some(&object) => describe(vm, &mut out, object)?,
    }
    vm.host.write(Stream::Stdout, &out);
    Ok(Value::NONE)
}

fn list_modules(vm: &Vm, out: &mut Vec<u8>) {
    let is_package = |name: &str| {
        vm.board
            .modules()
            .any(|module| module.name.rsplit_once('.').is_some_and(|(parent, _)| parent == name))
    };
    let mut names = Vec::from_iter(vm.board.modules().map(|module| match module.name.replace('.', "/") {
        path if module.kind == ModuleKind::Frozen && is_package(module.name) => path + "/__init__",
        path => path,
    }));
    names.push("__main__".to_owned());
    names.sort();
    names.dedup();
    let rows = names.len().div_ceil(MODULE_COLUMNS);
    for row in 0..rows {
        let cell = |name: &String| format!("{name:0$}", (name.len() + 1).next_multiple_of(COLUMN_WIDTH));
        let line: String = names[row..].iter().step_by(rows).map(cell).collect();
        _ = writeln!(out, "{}", line.trim_end());
    }
    out.extend_from_slice(b"Plus any modules on the filesystem\n");
}

fn describe(vm: &mut Vm, out: &mut Vec<u8>, object: Value) -> Res<()> {
    _ = writeln!(out, "object {} is of type {}", vm.printed(object, Style::Str)?, vm.type_name(object));
    let members = match vm.type_of(object) {
        types::MODULE => vm.mem.field(object, module::GLOBALS),
        types::TYPE => vm.members_of(object)?,
        class => vm.members_of(class)?,
    };
    let mut place = 0;
    while let Some(entry) = table::map(members).next_entry(vm, &mut place) {
        let value = vm.keep(entry.value(vm));
        for (before, part) in [("  ", entry.key(vm)), (" -- ", value)] {
            out.extend_from_slice(before.as_bytes());
            vm.print(out, part, Style::Str)?;
        }
        out.push(b'\n');
    }
    Ok(())
}
