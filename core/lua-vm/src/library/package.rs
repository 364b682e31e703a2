//! `package`, `require` and `module`.

use ferrule_machine::Stat;

use crate::heap::Gc;
use crate::native::{Entry, Function};
use crate::table::Table;
use crate::value::Value;
use crate::vm::{Res, Vm};

/// Where Debian installs modules. A hosted board looks there last.
const SYSTEM_FOLDERS: [&str; 3] =
    ["/usr/local/share/lua/5.1", "/usr/local/lib/lua/5.1", "/usr/share/lua/5.1"];

impl Vm {
    /// `package.loaded`
    pub(crate) fn loaded(&mut self) -> Gc<Table> {
        self.field(self.registry, "_LOADED").table().unwrap_or_else(|| {
            let loaded = self.heap.table(0, 1);
            self.set_field(self.registry, "_LOADED", loaded);
            loaded
        })
    }
}

pub(super) fn open(vm: &mut Vm, folders: &[String]) {
    let package =
        vm.add_library("package", &[Entry("loadlib", load_library, None), Entry("seeall", see_all, None)]);
    let loaders =
        [find_preloaded as Function, find_file].map(|loader| vm.function(loader, &[package.into()]));
    let (loaders, loaded, preload) = (vm.heap.list(&loaders), vm.loaded(), vm.heap.table(0, 0));
    vm.set_field(package, "loaders", loaders);
    let path = search_path(vm, folders);
    vm.set_text_field(package, "path", path);
    vm.set_text_field(package, "cpath", "");
    vm.set_text_field(package, "config", "/\n;\n?\n!\n-");
    vm.set_field(package, "loaded", loaded);
    vm.set_field(package, "preload", preload);
    let in_progress = vm.userdata((), None);
    for (name, function) in [("module", module as Function), ("require", require)] {
        let function = vm.function(function, &[package.into(), in_progress.into()]);
        vm.set_field(vm.globals(), name, function);
    }
}

fn search_path(vm: &mut Vm, folders: &[String]) -> String {
    let system = SYSTEM_FOLDERS.into_iter().filter(|_| vm.board.hosted);
    let folders = folders.iter().map(|folder| if folder.is_empty() { "." } else { folder }).chain(system);
    let default =
        Vec::from_iter(folders.map(|folder| format!("{folder}/?.lua;{folder}/?/init.lua"))).join(";");
    let given = vm.board.hosted.then(|| vm.host.variable("LUA_PATH")).flatten();
    given.map_or(default.clone(), |given| given.replace(";;", &format!(";{default};")))
}

fn load_library(vm: &mut Vm) -> Res<usize> {
    vm.string_arg(1)?;
    vm.string_arg(2)?;
    let results = [Value::NIL, vm.string("Ferrule cannot load libraries written in C"), vm.string("absent")];
    vm.give_all(&results)
}

fn see_all(vm: &mut Vm) -> Res<usize> {
    let module = vm.table_arg(1)?;
    let metatable = module.metatable.get().unwrap_or_else(|| vm.heap.table(0, 1));
    module.metatable.set(Some(metatable));
    vm.set_field(metatable, "__index", vm.globals());
    Ok(0)
}

/// A field of `package`, which stays on the stack.
fn setting<T>(vm: &mut Vm, name: &str, type_name: &str, convert: fn(Value) -> Option<T>) -> Res<T> {
    let key = vm.string(name);
    let value = vm.index(vm.captured(0), key)?;
    vm.push(value);
    convert(value).ok_or_else(|| vm.error(format!("'package.{name}' must be a {type_name}")))
}

fn find_preloaded(vm: &mut Vm) -> Res<usize> {
    let (name, preload) = (vm.string_arg(1)?, setting(vm, "preload", "table", Value::table)?);
    match vm.index(preload.into(), name.into())?.present() {
        Some(loader) => vm.give(loader),
        None => vm.give_string(format!("\n\tno field package.preload['{}']", name.text())),
    }
}

fn find_file(vm: &mut Vm) -> Res<usize> {
    let (name, templates) = (vm.string_arg(1)?.text(), setting(vm, "path", "string", Value::string)?.text());
    let mut tried = String::new();
    for template in templates.split(';').filter(|template| !template.is_empty()) {
        let path = template.replace('?', &name.replace('.', "/"));
        if vm.with_files(|files| files.stat(&path)).is_ok_and(Stat::is_file) {
            let start = format!("error loading module '{name}' from file '{path}':\n\t");
            let function = vm
                .load_file(Some(&path))?
                .map_err(|message| vm.error([start.as_bytes(), &message].concat()))?;
            return vm.give(function);
        }
        tried += &format!("\n\tno file '{path}'");
    }
    vm.give_string(tried)
}

fn require(vm: &mut Vm) -> Res<usize> {
    let (name, loaded, in_progress) = (vm.string_arg(1)?, vm.loaded(), vm.captured(1));
    vm.push(loaded);
    match vm.index(loaded.into(), name.into())? {
        known if known == in_progress => {
            return Err(vm.error(format!("loop or previous error loading module '{}'", name.text())));
        }
        known if known.is_truthy() => return vm.give(known),
        _ => {}
    }
    let loaders = setting(vm, "loaders", "table", Value::table)?;
    let (mut message, mut index) = (format!("module '{}' not found:", name.text()).into_bytes(), 0);
    let loader = loop {
        index += 1;
        let searcher = loaders.get_item(index).present().ok_or_else(|| vm.error(&message))?;
        match vm.call(searcher, &[name.into()])? {
            loader if loader.is_function() => break loader,
            reason => _ = crate::metamethods::write_text(&mut message, reason),
        }
    };
    vm.push(loader);
    vm.assign(loaded.into(), name.into(), in_progress)?;
    if let Some(module) = vm.call(loader, &[name.into()])?.present() {
        vm.assign(loaded.into(), name.into(), module)?;
    }
    if loaded.get(name.into()) == in_progress {
        vm.raw_set(loaded, name.into(), Value::TRUE)?;
    }
    vm.index(loaded.into(), name.into()).and_then(|module| vm.give(module))
}

/// The global table that a dotted name leads to, made where it is missing.
fn nested_table(vm: &mut Vm, name: &str) -> Res<Gc<Table>> {
    name.split('.').try_fold(vm.globals(), |outer, part| {
        let key = vm.string(part);
        if let Some(inner) = outer.get(key).present() {
            return inner.table().ok_or_else(|| vm.error(format!("name conflict for module '{name}'")));
        }
        let inner = vm.heap.table(0, 1);
        vm.push(inner);
        vm.assign(outer.into(), key, inner.into()).map(|()| inner)
    })
}

fn module(vm: &mut Vm) -> Res<usize> {
    let (name, count) = (vm.string_arg(1)?, vm.args().len());
    let module = vm.loaded().get(name.into()).table().map_or_else(|| nested_table(vm, &name.text()), Ok)?;
    vm.loaded().set(&mut vm.heap, name.into(), module.into());
    vm.push(module);
    if vm.field(module, "_NAME").is_nil() {
        vm.set_field(module, "_M", module);
        vm.set_field(module, "_NAME", name);
        vm.set_text_field(
            module,
            "_PACKAGE",
            &name.bytes()[..memchr::memrchr(b'.', name.bytes()).map_or(0, |dot| dot + 1)],
        );
    }
    let caller = vm.stack.frames().iter().nth_back(1).and_then(|frame| frame.closure());
    caller.ok_or_else(|| vm.error("'module' not called from a Lua function"))?.environment.set(module);
    for position in 2..=count {
        vm.call(vm.arg(position), &[module.into()])?;
    }
    Ok(0)
}
