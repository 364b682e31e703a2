//! The `import` statement, `__import__`, `exec` and `eval`: everything that runs a module's code.

use std::rc::Rc;

use ferrule_boards::ModuleKind;
use ferrule_compiler::{CompiledModule, Mode, mpy};

use crate::frozen;
use crate::modules::files::mounts::FileKind;
use crate::native::Args;
use crate::objects::{module, table};
use crate::protocol::Items;
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// `__import__(name, globals, locals, names, level)`.
pub(crate) fn import(vm: &mut Vm, args: &[Value]) -> Res {
    let level = args.get(4).map_or(Ok(0), |&level| vm.to_int(level))?;
    let mut name = vm.to_string(args[0])?;
    if level > 0 {
        let globals = args.get(1).and_then(|globals| globals.given()).unwrap_or_else(|| vm.globals());
        name = vm.absolute_name(&name, level as usize, globals)?;
    }
    if level < 0 || name.is_empty() {
        return Err(vm.bare_error(types::VALUE_ERROR));
    }
    let name = vm.intern(name.as_bytes())?;
    let wants_last = args.get(3).is_some_and(|&names| names != Value::NONE);
    vm.begin_import_rest(name, 0, Value::NULL, if wants_last { Value::TRUE } else { Value::NULL })
}

/// `compile(source, file, mode)`.
pub(crate) fn compile(vm: &mut Vm, args: &[Value]) -> Res {
    let source = vm.to_text(args[0])?;
    let (source, file) = (vm.mem.bytes(source).to_vec(), vm.to_string(args[1])?);
    let mode = match vm.to_name(args[2])? {
        q!(single) => Mode::Single,
        q!(exec) => Mode::File,
        q!(eval) => Mode::Eval,
        _ => return Err(vm.value_error("bad compile mode")),
    };
    let module = vm.compile(&source, &file, mode)?;
    let function = vm.load(module, vm.globals(), true)?;
    vm.new_object([types::CODE, function])
}

pub(crate) fn exec(vm: &mut Vm, args: &[Value]) -> Res {
    begin_source(vm, args, Mode::File)
}

pub(crate) fn eval(vm: &mut Vm, args: &[Value]) -> Res {
    begin_source(vm, args, Mode::Eval)
}

pub(crate) fn execfile(vm: &mut Vm, args: &[Value]) -> Res {
    let (globals, locals) = namespaces(vm, args)?;
    if !vm.is_str(args[0]) {
        return Err(vm.bare_error(types::TYPE_ERROR));
    }
    let path = vm.to_string(args[0])?;
    let module = vm.compile_file(&path)?;
    vm.begin_module(module, globals, locals)
}

fn namespaces(vm: &mut Vm, args: &[Value]) -> Res<(Value, Value)> {
    let [globals, locals] = [1, 2].map(|place| args.get(place).and_then(|dict| dict.given()));
    if [globals, locals].into_iter().flatten().any(|dict| !vm.is_dict(dict)) {
        return Err(vm.bare_error(types::TYPE_ERROR));
    }
    Ok((globals.unwrap_or_else(|| vm.globals()), locals.or(globals).unwrap_or(vm.locals)))
}

fn begin_source(vm: &mut Vm, args: &[Value], mode: Mode) -> Res {
    let (globals, locals) = namespaces(vm, args)?;
    if !vm.is_object(args[0], types::CODE) {
        let source = vm.to_buffer(args[0])?.span;
        let compiled = vm.try_compile(vm.mem.bytes(source), "<string>", mode);
        let module = compiled.map_err(|error| vm.compile_exception(&error, "<string>"))?;
        return vm.begin_module(module, globals, locals);
    }
    // Loaded code is bound to its globals, so other ones need it loaded again.
    let code = vm.code_of(vm.mem.field(args[0], 1))?;
    let Some(origin) = &code.origin else { return Err(vm.corrupt()) };
    if code.globals != globals || origin.names_are_global != (locals == globals) {
        let function = vm.load(origin.module.clone(), globals, locals == globals)?;
        vm.mem.set_field(args[0], 1, function);
    }
    vm.begin_with_locals(vm.mem.field(args[0], 1), locals)
}

impl Vm {
    pub(crate) fn begin_module(&mut self, module: Rc<CompiledModule>, globals: Value, locals: Value) -> Res {
        let function = self.load(module, globals, locals == globals)?;
        self.begin_with_locals(function, locals)
    }

    pub(crate) fn begin_mpy(&mut self, contents: &[u8], globals: Value) -> Res {
        let function = self.load_mpy(contents, globals)?;
        self.begin_with_locals(function, globals)
    }

    /// The text of a str, as a path or a module's name.
    pub(crate) fn to_string(&mut self, value: Value) -> Res<String> {
        let text = self.to_text(value)?;
        Ok(String::from_utf8_lossy(self.mem.bytes(text)).into_owned())
    }

    fn compile_file(&mut self, path: &str) -> Res<Rc<CompiledModule>> {
        let source = self.read_file(path)?;
        self.compile(&source, path, Mode::File)
    }

    pub(crate) fn begin_import_statement(&mut self, name: Qstr, names: Value, level: Value) -> Res {
        let args = [name.into(), self.globals(), Value::NONE, names, level];
        match table::map(self.mem.field(self.modules.builtins, module::ASSIGNED))
            .get_name(self, q!(__import__))
        {
            Some(hook) => self.begin_call(hook, Args::of(&args)),
            // An import inside a function runs again at each call.
            None if level == Value::small(0)
                && !self.qstr_bytes(name).contains(&b'.')
                && let Some(module) = self.loaded_module(name)? =>
            {
                Ok(module)
            }
            None => import(self, &args),
        }
    }

    pub(crate) fn begin_import_from(&mut self, module: Value, name: Qstr) -> Res {
        if let Some(attribute) = self.find_attribute(module, name)? {
            return self.attribute_value(attribute);
        }
        if self.find_attribute(module, q!(__path__))?.is_none() {
            return Err(
                self.error(types::IMPORT_ERROR, format!("can't import name {}", self.qstr_text(name)))
            );
        }
        let package = self.attribute(module, q!(__name__))?;
        let full_name = format!("{}.{}", self.to_string(package)?, self.qstr_text(name));
        let full_name = self.intern(full_name.as_bytes())?;
        self.begin_import_statement(full_name, Value::TRUE, Value::small(0))
    }

    pub(crate) fn import_star(&mut self, module: Value) -> Res {
        if let Some(all) = self.probe_attribute(module, q!(__all__))? {
            self.to_items(all.value)?;
            self.for_each(all.value, |vm, name| {
                let name = vm.to_name(name)?;
                let value = vm.method(module, name)?.value;
                vm.store_variable(vm.locals, name, value).map(drop)
            })?;
            return Ok(Value::NONE);
        }
        let members = self.attribute(module, q!(__dict__))?;
        let mut place = 0;
        while let Some(entry) =
            self.is_dict(members).then(|| table::map(members).next_entry(self, &mut place)).flatten()
        {
            let value = self.keep(entry.value(self));
            let name = self.to_name(entry.key(self))?;
            if !self.qstr_bytes(name).starts_with(b"_") {
                self.store_variable(self.locals, name, value)?;
            }
        }
        Ok(Value::NONE)
    }

    fn absolute_name(&mut self, name: &str, level: usize, globals: Value) -> Res<String> {
        if !self.is_dict(globals) {
            return Err(self.bare_error(types::TYPE_ERROR));
        }
        let Some(importer) = table::map(globals).get_name(self, q!(__name__)) else {
            return Err(self.error_with(types::KEY_ERROR, q!(__name__).into()));
        };
        let importer = self.to_string(importer)?;
        let is_package = table::map(globals).find_name(self, q!(__path__)).is_some();
        let steps_up = level - usize::from(is_package);
        match importer.rsplitn(steps_up + 1, '.').nth(steps_up).filter(|package| !package.is_empty()) {
            Some(package) if name.is_empty() => Ok(package.to_owned()),
            Some(package) => Ok(format!("{package}.{name}")),
            None => Err(self.error(types::IMPORT_ERROR, "can't perform relative import")),
        }
    }

    /// Imports the parts of a dotted name from the byte `start` on. `wanted` is the module to give in
    /// the end, or null for the next one, or `True` for the last.
    fn begin_import_rest(&mut self, name: Qstr, start: usize, parent: Value, wanted: Value) -> Res {
        let text = self.qstr_text(name);
        let Some(rest) = text.get(start..) else {
            return Ok(if wanted == Value::TRUE { parent } else { wanted });
        };
        let end = start + rest.find('.').unwrap_or(rest.len());
        let started = self.begin_import_one(&text[..end], &text[start..end], parent);
        self.and_then(
            started,
            [name.into(), Value::small(end as i32 + 1), wanted],
            |vm, module, [name, start, wanted]| {
                let (name, start) = (vm.to_name(name)?, vm.to_int(start)?);
                vm.begin_import_rest(name, start as usize, module, wanted.present().unwrap_or(module))
            },
        )
    }

    fn begin_import_one(&mut self, full_name: &str, last_part: &str, parent: Value) -> Res {
        let name = self.intern(full_name.as_bytes())?;
        if let Some(module) = self.loaded_module(name)? {
            return Ok(module);
        }
        if name == q!(__main__) {
            return self.built_in_module("__main__");
        }
        let firmware = self.board.module(full_name);
        if let Some(module) = firmware
            .filter(|module| module.kind != ModuleKind::Extensible && module.kind != ModuleKind::Frozen)
        {
            return self.built_in_module(module.name);
        }
        let folders =
            match parent.present().map(|parent| self.find_attribute(parent, q!(__path__))).transpose()? {
                None => {
                    let folders = self.search_path()?.values(self).to_vec();
                    folders.into_iter().map(|folder| self.to_string(folder)).collect::<Res<_>>()?
                }
                Some(Some(folder)) => vec![self.to_string(folder.value)?],
                Some(None) => Vec::new(),
            };
        let Some((file, folder)) = self.find_module(&folders, last_part)? else {
            return match firmware.filter(|module| !frozen::has_module(self.board, module.name)) {
                Some(module) => self.built_in_module(module.name),
                None => Err(self.error(types::IMPORT_ERROR, format!("no module named '{full_name}'"))),
            };
        };

        let module = self.new_module(name)?;
        table::map(self.modules.loaded).set(self, name.into(), module)?;
        let started = self.begin_module_file(module, file, folder);
        self.finally(started, [module, parent, name.into()], |vm, result, [module, parent, name]| {
            if let Err(raised) = result {
                table::map(vm.modules.loaded).remove(vm, name)?;
                return Err(raised);
            }
            if let Some((_, last_part)) = vm.to_string(name)?.rsplit_once('.') {
                let last_part = vm.intern(last_part.as_bytes())?;
                vm.set_attribute(parent, last_part, module)?;
            }
            Ok(module)
        })
    }

    fn search_path(&mut self) -> Res<Items> {
        let folders = table::map(self.modules.sys_variables).get_name(self, q!(path));
        self.to_items(folders.unwrap_or(Value::NONE))
    }

    fn loaded_module(&mut self, name: Qstr) -> Res<Option<Value>> {
        // An empty `sys.path` is how a program asks for the built-in module behind its own of that name.
        let has_path = self.search_path()?.len > 0;
        Ok(table::map(self.modules.loaded).get_name(self, name).filter(|_| has_path))
    }

    /// A module's file and, if it is a package, its folder.
    fn find_module(
        &mut self,
        folders: &[String],
        name: &str,
    ) -> Res<Option<(Option<String>, Option<String>)>> {
        for folder in folders {
            let path = if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
            if self.kind_for_import(&path)? == Some(FileKind::Folder) {
                return Ok(Some((self.module_file(&format!("{path}/__init__"))?, Some(path))));
            }
            if let file @ Some(_) = self.module_file(&path)? {
                return Ok(Some((file, None)));
            }
        }
        Ok(None)
    }

    fn kind_for_import(&mut self, path: &str) -> Res<Option<FileKind>> {
        match path.strip_prefix(frozen::FOLDER) {
            Some(path) => Ok(frozen::kind(self.board, path)),
            None => self.file_kind(path),
        }
    }

    fn module_file(&mut self, stem: &str) -> Res<Option<String>> {
        for file in ["py", "mpy"].map(|extension| format!("{stem}.{extension}")) {
            if self.kind_for_import(&file)? == Some(FileKind::File) {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// A package has a `folder`, and need not have a `file`.
    fn begin_module_file(&mut self, module: Value, file: Option<String>, folder: Option<String>) -> Res {
        let globals = self.mem.field(module, module::GLOBALS);
        let frozen_file = file.as_ref().and_then(|file| file.strip_prefix(frozen::FOLDER)).map(String::from);
        let shown_file = frozen_file.clone().or(file.clone());
        for (name, path) in [(q!(__path__), &folder), (q!(__file__), &shown_file)] {
            if let Some(path) = path {
                let path = self.new_str(path.as_bytes())?;
                self.store_variable(globals, name, path)?;
            }
        }
        if let Some(file) = frozen_file {
            return self.begin_frozen(&file, globals);
        }
        let Some(file) = file else { return Ok(Value::NONE) };
        if mpy::is_named(&file) {
            let contents = self.read_file(&file)?;
            return self.begin_mpy(&contents, globals);
        }
        let compiled = self.compile_file(&file)?;
        self.begin_module(compiled, globals, globals)
    }
}
