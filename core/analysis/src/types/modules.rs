//! Modules as values, and the globals that a module gets from elsewhere than its own assignments.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use ferrule_boards::Board;
use rustc_hash::{FxHashMap, FxHashSet};

use super::definition::bindings;
use super::value::Node;
use super::{Class, Definition, Instance, Lookup, Member, Source, Type, Types};
use crate::code::Code;
use crate::db::Module;
use crate::imports::{self, ImportPath, Imported};
use crate::index::{self, ANY_NAME, Program, Term};

#[derive(Default)]
pub struct Cache<'db> {
    builtins: OnceCell<Option<&'db Program>>,
    classes: RefCell<Vec<Class<'db>>>,
    nearby: OnceCell<Vec<&'db Program>>,
    firmware: RefCell<FxHashMap<&'static str, Option<&'db Program>>>,
    providers: RefCell<FxHashMap<Source, Rc<Providers<'db>>>>,
}

/// What `from … import *` brings in, and what `boot.py` leaves for `main.py`.
struct Providers<'db> {
    /// Each with whether names that start with an underscore come along.
    programs: Vec<(&'db Program, bool)>,
    is_complete: bool,
}

impl<'db> Types<'db> {
    pub(super) fn program(&self, module: &Imported) -> Option<&'db Program> {
        match module {
            Imported::Firmware(module) => self.firmware(module.name),
            _ => module.file(self.code.db).map(|file| match file == self.code.module.file {
                true => &self.index.program,
                false => index::exports(self.code.db, file, self.code.module.project),
            }),
        }
    }

    fn firmware(&self, name: &'static str) -> Option<&'db Program> {
        let read = || index::of_firmware(self.code.board, name).map(|it| &it.program);
        *self.modules.firmware.borrow_mut().entry(name).or_insert_with(read)
    }

    fn builtins(&self) -> Option<&'db Program> {
        *self.modules.builtins.get_or_init(|| self.firmware("builtins"))
    }

    pub(super) fn builtin_class(&self, name: &str) -> Option<Class<'db>> {
        if let Some(&known) = self.modules.classes.borrow().iter().find(|it| it.name() == name) {
            return Some(known);
        }
        let Type::Class(class) = self.evaluate(global(self.builtins()?, name)?) else { return None };
        self.modules.classes.borrow_mut().push(class);
        Some(class)
    }

    /// An instance.
    pub(super) fn builtin(&self, class: &str) -> Type<'db> {
        let instance = |class| Instance { class, arguments: None, is_exact: true }.into_type();
        self.builtin_class(class).map_or(Type::Unknown, instance)
    }

    /// What this file gets by importing the path.
    pub fn module(&self, path: &ImportPath) -> Type<'db> {
        self.import(&self.index.program, path)
    }

    pub(super) fn import(&self, importer: &Program, path: &ImportPath) -> Type<'db> {
        let found = match importer.source {
            Source::File(file) => imports::resolve(self.code.db, Module { file, ..self.code.module }, path),
            Source::Firmware(_) => self.code.board.module(&path.parts.join(".")).map(Imported::Firmware),
        };
        found.map_or(Type::Unknown, |it| Type::Module(Rc::new(it)))
    }

    pub(super) fn import_from(&self, import: Node<'db>, name: &str) -> Lookup<'db> {
        let Type::Module(module) = self.evaluate(import) else { return Lookup::Unknown };
        // In a package's `__init__.py`, `from . import x` must not find itself.
        let is_own = self.program(&module).is_some_and(|it| std::ptr::eq(it, import.program));
        let submodule = is_own.then(|| self.submodule(&module, name)).flatten();
        submodule.unwrap_or_else(|| if is_own { Lookup::Unknown } else { self.in_module(&module, name) })
    }

    fn submodule(&self, parent: &Imported, name: &str) -> Option<Lookup<'db>> {
        let module = Rc::new(parent.submodule(self.code.db, self.code.module, name)?);
        let definitions = [Definition::Module(name.into(), module.clone())].into();
        Some(Lookup::Found(Member { ty: Type::Module(module), definitions }))
    }

    pub(super) fn in_module(&self, module: &Rc<Imported>, name: &str) -> Lookup<'db> {
        let program = self.program(module);
        let variable = program.and_then(|it| global(it, name).or_else(|| self.provided(it, name)));
        let assigned = self.assigned_to_module(module, name);
        // A package's `__getattr__` is asked before a submodule is imported.
        let is_lazy = program.is_some_and(|it| it.globals.contains_key("__getattr__"));
        let submodule =
            || self.submodule(module, name).map(|it| if is_lazy { it.or(Lookup::Unknown) } else { it });
        let found = variable.map(|it| self.found(it)).or_else(submodule);
        if let Some(found) = found.into_iter().chain(assigned).reduce(Lookup::or) {
            return found;
        }
        let is_open = |it: &'db Program| {
            it.has_syntax_errors || !self.providers(it).is_complete || it.globals.contains_key("__getattr__")
        };
        match (&**module, program) {
            _ if name == "__name__" => Lookup::implicit(self.builtin("str")),
            _ if program.is_some_and(is_open) || self.imports_submodule(name) => Lookup::Unknown,
            _ if module.is_opaque(self.code.db) => Lookup::Unknown,
            _ if self.assigned_to_module(module, ANY_NAME).is_some() => Lookup::Unknown,
            (Imported::File(_) | Imported::Package(_), _) if self.is_assigned_nearby(name) => Lookup::Unknown,
            // On the board, the folder may hold more.
            (Imported::Package(_), _) => Lookup::Unseen,
            (Imported::File(_), Some(program)) if program.is_stub => Lookup::Unseen,
            (_, Some(_)) => Lookup::Absent,
            (_, None) => Lookup::Unknown,
        }
    }

    /// An import that was not found may still be on the board, and then sets this attribute of its parent.
    fn imports_submodule(&self, name: &str) -> bool {
        self.index.imports.iter().any(|&(_, id)| {
            matches!(&self.index.program[id], Term::Import(path) if path.parts.len() > 1 && path.parts.last().is_some_and(|it| it == name))
        })
    }

    /// Whether a file that this one imports, or the project's `boot.py` or `main.py`, sets an attribute of this name
    /// on anything but `self`. Looking at all files instead would make each keystroke cost more as the project grows.
    pub(super) fn is_assigned_nearby(&self, name: &str) -> bool {
        let nearby = || {
            let Code { db, module, .. } = self.code;
            let scripts =
                ["boot.py", "main.py"].map(|it| imports::source_at(db, &module.project.root(db).join(it)));
            let imported = self.index.imports.iter().filter_map(|&(_, id)| match &self.index.program[id] {
                Term::Import(path) => imports::resolve(db, module, path)?.file(db),
                _ => None,
            });
            let files: FxHashSet<_> =
                scripts.into_iter().flatten().chain(imported).filter(|&it| it != module.file).collect();
            files.into_iter().filter_map(|it| self.program(&Imported::File(it))).collect()
        };
        self.modules.nearby.get_or_init(nearby).iter().any(|it| it.stores.contains_key(name))
    }

    fn assigned_to_module(&self, module: &Rc<Imported>, name: &str) -> Option<Lookup<'db>> {
        let program = &self.index.program;
        let is_it = |ty: &Type<'db>| matches!(ty, Type::Module(it) if it == module);
        let stores = program
            .stores
            .get(name)?
            .iter()
            .filter(|it| self.evaluate(self.own(it.receiver)).alternatives().iter().any(is_it));
        let nodes: Vec<_> = stores.map(|it| self.own(it.binding)).collect();
        let ty = Type::union(nodes.iter().map(|&it| self.evaluate(it)));
        (!nodes.is_empty()).then(|| {
            Lookup::Found(Member { ty, definitions: nodes.into_iter().map(Definition::Binding).collect() })
        })
    }

    pub(super) fn module_members(&self, module: &Imported) -> Vec<Definition<'db>> {
        let Some(program) = self.program(module) else { return Vec::new() };
        let is_firmware = matches!(program.source, Source::Firmware(_));
        globals(program, !is_firmware).chain(self.inherited_names(program)).collect()
    }

    /// A global that the module does not assign.
    pub(super) fn inherited(&self, program: &'db Program, name: &str) -> Lookup<'db> {
        let is_helper = name.starts_with('_') && !name.starts_with("__");
        let builtin = || global(self.builtins().filter(|_| !is_helper)?, name);
        match self.provided(program, name).or_else(builtin) {
            Some(variable) => self.found(variable),
            None if matches!(name, "__name__" | "__file__") => Lookup::implicit(self.builtin("str")),
            None if self.providers(program).is_complete => Lookup::Absent,
            None => Lookup::Unknown,
        }
    }

    /// The same, for this file: from a star import, `boot.py` or the built-ins.
    pub fn global_from_elsewhere(&self, name: &str) -> Lookup<'db> {
        self.inherited(&self.index.program, name)
    }

    /// As [`Self::global_from_elsewhere`], without the built-ins.
    pub fn star_imported(&self, name: &str) -> Vec<Definition<'db>> {
        self.provided(&self.index.program, name).into_iter().flat_map(bindings).collect()
    }

    fn provided(&self, program: &'db Program, name: &str) -> Option<Node<'db>> {
        let is_public = !name.starts_with('_');
        let providers = self.providers(program);
        providers.programs.iter().filter(|it| is_public || it.1).find_map(|it| global(it.0, name))
    }

    pub(super) fn inherited_names(&self, program: &'db Program) -> Vec<Definition<'db>> {
        self.providers(program).programs.iter().flat_map(|it| globals(it.0, false)).collect()
    }

    pub(super) fn builtin_names(&self) -> impl Iterator<Item = Definition<'db>> {
        self.builtins().into_iter().flat_map(|it| globals(it, false))
    }

    fn providers(&self, program: &'db Program) -> Rc<Providers<'db>> {
        if let Some(known) = self.modules.providers.borrow().get(&program.source) {
            return known.clone();
        }
        let stars = |program: &'db Program| {
            program.stars.iter().map(move |&id| match &program[id] {
                Term::Import(path) => match self.import(program, path) {
                    Type::Module(module) => self.program(&module),
                    _ => None,
                },
                _ => None,
            })
        };
        let boot = self.boot_script(program);
        let mut found = Providers { programs: Vec::new(), is_complete: !program.makes_globals };
        let mut pending: Vec<_> = boot.map(Some).into_iter().chain(stars(program)).collect();
        let mut seen = FxHashSet::from_iter([program.source]);
        while let Some(next) = pending.pop() {
            let Some(next) = next else {
                found.is_complete = false;
                continue;
            };
            if seen.insert(next.source) {
                let has = |name| next.globals.contains_key(name);
                found.programs.push((next, has("__all__") || boot.is_some_and(|it| std::ptr::eq(it, next))));
                found.is_complete &=
                    !(next.makes_globals || next.has_syntax_errors || has("__all__") && has("__getattr__"));
                pending.extend(stars(next));
            }
        }
        let found = Rc::new(found);
        self.modules.providers.borrow_mut().insert(program.source, found.clone());
        found
    }

    /// A board runs `boot.py` and then `main.py` in one namespace.
    fn boot_script(&self, program: &Program) -> Option<&'db Program> {
        let Source::File(file) = program.source else { return None };
        let main = file
            .path(self.code.db)
            .as_ref()
            .filter(|it| !self.code.board.hosted && it.ends_with("main.py"))?;
        self.program(&Imported::File(imports::source_at(self.code.db, &main.with_file_name("boot.py"))?))
    }
}

fn global<'db>(program: &'db Program, name: &str) -> Option<Node<'db>> {
    Some(Node { program, id: *program.globals.get(name)? })
}

fn globals(program: &Program, private_too: bool) -> impl Iterator<Item = Definition<'_>> {
    let wanted = program.globals.iter().filter(move |(name, _)| private_too || !name.starts_with('_'));
    wanted.filter_map(move |(_, &id)| bindings(Node { program, id }).next())
}

/// Whether a board's module, or the body of a class in it, defines a name.
pub fn firmware_has(board: &'static Board, module: &'static str, class: Option<&str>, name: &str) -> bool {
    let Some(index::Index { program, .. }) = index::of_firmware(board, module) else { return false };
    let Some(class) = class else { return program.globals.contains_key(name) };
    program
        .terms
        .iter()
        .any(|it| matches!(it, Term::Class(it) if *it.name == *class && it.members.contains_key(name)))
}
