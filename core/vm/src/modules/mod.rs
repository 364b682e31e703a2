//! The built-in modules. Which of them a board has is part of its data in `ferrule-boards`.

mod array;
mod binascii;
mod builtins;
mod collections;
mod errno;
mod heapq;
mod inspect;
pub(crate) mod io;
mod json;
pub(crate) mod re;
mod reduce;
mod structs;

use crate::RunOptions;
use crate::native::Members;
use crate::objects::{module, table};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

fn members_of(module: &str) -> Option<Members> {
    Some(match module {
        "array" => array::MEMBERS,
        "binascii" => binascii::MEMBERS,
        "builtins" => builtins::MEMBERS,
        "collections" => collections::MEMBERS,
        "heapq" => heapq::MEMBERS,
        "io" => io::MEMBERS,
        "json" => json::MEMBERS,
        "re" => re::MEMBERS,
        "struct" => structs::MEMBERS,
        _ => return None,
    })
}

#[derive(Clone, Default)]
pub(crate) struct Modules {
    pub(crate) builtins: Value,
    /// `sys.modules`.
    pub(crate) loaded: Value,
    /// A dict of the attributes of `sys` that a program may assign, such as `path`.
    pub(crate) sys_variables: Value,
    /// From `micropython.opt_level()`.
    pub(crate) optimize: u8,
    built: Vec<(&'static str, Value)>,
}

impl Vm {
    pub(crate) fn load_modules(&mut self, options: &RunOptions) -> Res<()> {
        self.modules.loaded = self.new_rom_dict()?;
        self.modules.sys_variables = self.new_rom_dict()?;
        for (name, texts) in [(q!(path), &options.search_path), (q!(argv), &options.argv)] {
            let texts = texts.iter().map(|text| self.new_str(text.as_bytes())).collect::<Res<Vec<_>>>()?;
            let list = self.new_list(&texts)?;
            self.store_variable(self.modules.sys_variables, name, list)?;
        }
        self.modules.builtins = self.built_in_module("builtins")?;
        let overrides = self.new_rom_dict()?;
        self.mem.set_field(self.modules.builtins, module::ASSIGNED, overrides);

        let globals = self.new_rom_dict()?;
        self.store_variable(globals, q!(__name__), q!(__main__).into())?;
        let main = self.in_rom(|vm| vm.new_object([types::MODULE, globals]))?;
        self.modules.built.push(("__main__", main));
        self.locals = globals;
        Ok(())
    }

    /// A dict that is never freed, though its entries are in the heap.
    fn new_rom_dict(&mut self) -> Res {
        let dict = self.in_rom(|vm| vm.new_dict(0))?;
        table::map(dict).add_flag(self, table::flag::WATCHED);
        Ok(dict)
    }

    /// A module that the board's firmware has.
    pub(crate) fn built_in_module(&mut self, name: &'static str) -> Res {
        if let Some(&(_, module)) = self.modules.built.iter().find(|(built, _)| *built == name) {
            return Ok(module);
        }
        // Not an `ImportError`, which a program could catch and so take another path than on the board.
        let Some(members) = members_of(name) else {
            return Err(self.error(
                types::NOT_IMPLEMENTED_ERROR,
                format!("Ferrule does not simulate the '{name}' module yet"),
            ));
        };
        let own_name = self.in_rom(|vm| vm.new_str(name.as_bytes()))?;
        let globals = self.build_members(&[[q!(__name__).into(), own_name]], members)?;
        let assigned = if name == "sys" { self.modules.sys_variables } else { Value::NULL };
        let module = self.in_rom(|vm| vm.new_object([types::MODULE, globals, assigned]))?;
        self.modules.built.push((name, module));
        Ok(module)
    }
}
