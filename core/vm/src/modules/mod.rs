//! The built-in modules. Which of them a board has is part of its data in `ferrule-boards`.

mod array;
pub(crate) mod asyncio;
mod binascii;
mod builtins;
mod cmath;
mod collections;
pub(crate) mod console;
pub(crate) mod cryptolib;
pub(crate) mod deflate;
pub(crate) mod errno;
pub(crate) mod esp;
pub(crate) mod files;
pub(crate) mod framebuf;
mod gc;
pub(crate) mod hashlib;
mod heapq;
mod inspect;
pub(crate) mod io;
mod json;
pub(crate) mod machine;
mod math;
mod micropython;
pub(crate) mod network;
mod numeric;
mod platform;
pub(crate) mod pyb;
mod random;
pub(crate) mod re;
mod reduce;
pub(crate) mod ring_io;
pub(crate) mod rp2;
pub(crate) mod select;
pub(crate) mod socket;
mod structs;
mod sys;
pub(crate) mod thread;
mod time;
pub(crate) mod uctypes;
pub(crate) mod unsimulated;

use crate::RunOptions;
use crate::heap::Span;
use crate::native::{self, Members};
use crate::objects::{module, table};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

fn members_of(module: &str) -> Option<Members> {
    Some(match module {
        "_asyncio" => asyncio::MEMBERS,
        "_onewire" => machine::one_wire::MEMBERS,
        "_rp2" => rp2::MEMBERS,
        "_thread" => thread::MEMBERS,
        "array" => array::MEMBERS,
        "binascii" => binascii::MEMBERS,
        "builtins" => builtins::MEMBERS,
        "cmath" => cmath::MEMBERS,
        "collections" => collections::MEMBERS,
        "cryptolib" => cryptolib::MEMBERS,
        "deflate" => deflate::MEMBERS,
        "errno" => errno::MEMBERS,
        "esp" => esp::MEMBERS,
        "esp32" => esp::ESP32_MEMBERS,
        "framebuf" => framebuf::MEMBERS,
        "gc" => gc::MEMBERS,
        "hashlib" => hashlib::MEMBERS,
        "heapq" => heapq::MEMBERS,
        "io" => io::MEMBERS,
        "json" => json::MEMBERS,
        "machine" => machine::MEMBERS,
        "math" => math::MEMBERS,
        "micropython" => micropython::MEMBERS,
        "network" => network::MEMBERS,
        "os" => files::os::MEMBERS,
        "platform" => platform::MEMBERS,
        "pyb" => pyb::MEMBERS,
        "random" => random::MEMBERS,
        "re" => re::MEMBERS,
        "select" => select::MEMBERS,
        "socket" => socket::MEMBERS,
        "stm" => pyb::STM_MEMBERS,
        "struct" => structs::MEMBERS,
        "sys" => sys::MEMBERS,
        "time" => time::MEMBERS,
        "tls" => socket::tls::MEMBERS,
        "uctypes" => uctypes::MEMBERS,
        "vfs" => files::os::VFS_MEMBERS,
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
    /// Holds an exception's arguments and traceback when the heap cannot.
    pub(crate) emergency_buffer: Span,
    /// For `sys.exc_info()`, or null.
    pub(crate) last_exception: Value,
    /// The place among the frames of the one that it came to last.
    pub(crate) catching_frame: usize,
    /// From `sys.atexit()`, or null.
    at_exit: Value,
    /// The most that `micropython.mem_current()` was seen to be.
    peak_bytes: u64,
    pub(crate) console: console::Console,
    files: files::State,
    pub(crate) sockets: socket::State,
    /// With the value of `TZ` that it is for.
    zone: Option<(Option<String>, ferrule_machine::Zone)>,
    asyncio: asyncio::State,
    /// The frozen files that were loaded.
    pub(crate) thawed: Vec<&'static str>,
    inflaters: deflate::Inflaters,
    random: Option<random::Yasmarang>,
    /// The address of the `Pin` objects, once one was needed.
    pins: u32,
    /// The objects of buses and the like, by their type and id.
    peripherals: rustc_hash::FxHashMap<(Value, u8), Value>,
    pub(crate) handlers: machine::irq::Handlers,
    built: Vec<(&'static str, Value)>,
}

/// The desktop port always has an emergency buffer.
const HOSTED_EMERGENCY_BYTES: usize = 256;

impl Modules {
    pub(crate) fn add_roots(&self, roots: &mut Vec<Value>) {
        roots.extend([Value(self.emergency_buffer.address), self.last_exception, self.at_exit]);
        roots.push(self.asyncio.context);
        self.files.add_roots(roots);
        self.handlers.add_roots(roots);
    }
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
        for (name, prompt) in [(q!(ps1), q!(">>> ")), (q!(ps2), q!("... "))] {
            self.store_variable(self.modules.sys_variables, name, prompt.into())?;
        }
        if self.board.hosted {
            let address = self.in_rom(|vm| vm.alloc(HOSTED_EMERGENCY_BYTES))?;
            self.modules.emergency_buffer = Span::new(address, HOSTED_EMERGENCY_BYTES);
        }
        self.mount_own_filesystem()?;
        self.modules.builtins = self.built_in_module("builtins")?;
        let overrides = self.new_rom_dict()?;
        self.mem.set_field(self.modules.builtins, module::ASSIGNED, overrides);

        let globals = self.new_rom_dict()?;
        self.store_variable(globals, q!(__name__), q!(__main__).into())?;
        for &name in self.board.startup_names {
            let module = match members_of(name) {
                Some(_) => self.built_in_module(name)?,
                None if name == "rp2" => rp2::new_deferred(self)?,
                None => self.in_rom(|vm| vm.new_unsimulated(name))?,
            };
            let name = self.intern_in_rom(name)?;
            self.store_variable(globals, name, module)?;
        }
        if !options.script_name.is_empty() {
            let file = self.new_str(options.script_name.as_bytes())?;
            self.store_variable(globals, q!(__file__), file)?;
        }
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
        let members = members_of(name).ok_or_else(|| self.not_simulated(&format!("the '{name}' module")))?;
        let own_name = self.in_rom(|vm| vm.new_str(name.as_bytes()))?;
        let assigned = if name == "sys" { self.modules.sys_variables } else { Value::NULL };
        let mut first = vec![[q!(__name__).into(), own_name]];
        let mut lacked = Vec::from_iter(members.iter().copied().flatten().map(|member| member.name));
        for member in self.board.module(name).iter().flat_map(|module| module.members()) {
            let key = self.intern_in_rom(member)?;
            lacked.retain(|&name| name != key);
            let is_assigned =
                assigned.present().and_then(|dict| table::map(dict).find_name(self, key)).is_some();
            if !is_assigned && !native::lists(members, self.board, key) {
                let value = match self.board.constant(name, member) {
                    Some(constant) => self.in_rom(|vm| vm.new_int(constant.into()))?,
                    None => self.in_rom(|vm| vm.new_unsimulated(&format!("{name}.{member}")))?,
                };
                first.push([key.into(), value]);
            }
        }
        lacked.retain(|&name| !self.qstr_text(name).starts_with('_'));
        let globals = self.build_members(&first, members, &lacked)?;
        let module = self.in_rom(|vm| vm.new_object([types::MODULE, globals, assigned]))?;
        self.modules.built.push((name, module));
        Ok(module)
    }
}
