//! What each board's firmware has, as data.

mod builtins;
mod constants;
mod modules;
mod pico;
mod unix;

pub use builtins::{Builtin, BuiltinKind};
pub use ferrule_numbers::FloatWidth;
pub use modules::{Module, ModuleKind};
pub use pico::PICO;
pub use unix::UNIX;

/// Every board, the default first.
pub static BOARDS: &[&Board] = &[&PICO, &UNIX];

/// The board that `--board name` selects.
pub fn find(name: &str) -> Option<&'static Board> {
    BOARDS.iter().copied().find(|board| board.name == name)
}

#[derive(Debug)]
pub struct Board {
    pub name: &'static str,
    pub title: &'static str,
    /// The value of `sys.platform`.
    pub platform: &'static str,
    /// The value of `sys.implementation._machine`.
    pub machine: &'static str,
    /// Whether programs use the host's clock, files and `MICROPYPATH` rather than simulated ones.
    pub hosted: bool,
    pub float: FloatWidth,
    pub heap_bytes: u32,
    /// The C stack that the firmware lets programs use, which limits recursion.
    pub stack_bytes: u32,
    /// Bytes kept of a string's hash, which decides the order of dicts and sets.
    pub string_hash_bytes: u8,
    pub error_texts: ErrorTexts,
    pub template_strings: bool,
    /// The processor that native code is made for, as mpy-cross's `-march` names it.
    pub native_arch: &'static str,
    /// Modules whose integer constants the compiler folds, as in `const(errno.ENOENT)`.
    pub constant_modules: &'static [(&'static str, &'static [(&'static str, i32)])],
    /// GPIO numbers run from 0 to one below this.
    pub gpio_count: u8,
    /// Names that `machine.Pin` takes in place of a number.
    pub pin_names: &'static [(&'static str, u8)],
    /// Modules that the firmware's start-up code imports, and leaves among the main script's globals.
    pub startup_names: &'static [&'static str],
    /// Sorted by name.
    pub builtins: &'static [Builtin],
    module_data: &'static str,
}

impl Board {
    pub fn builtin(&self, name: &str) -> Option<&'static Builtin> {
        self.builtins.binary_search_by_key(&name, |builtin| builtin.name).ok().map(|at| &self.builtins[at])
    }

    /// The modules in the firmware, sorted by name.
    pub fn modules(&self) -> impl Iterator<Item = Module> + use<> {
        modules::parse(self.module_data)
    }

    /// The firmware's module of a dotted name, or of an old one such as `utime`.
    pub fn module(&self, name: &str) -> Option<Module> {
        self.modules().find(|module| module.name == name).or_else(|| {
            let plain = name.strip_prefix('u')?;
            let mut module = self.modules().find(|module| module.name == plain)?;
            let has_old_name = module.kind == ModuleKind::Extensible || plain == "sys";
            module.kind = ModuleKind::BuiltIn;
            has_old_name.then_some(module)
        })
    }
}

impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Board {}

/// How much a firmware's error messages say (`MICROPY_ERROR_REPORTING`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorTexts {
    Normal,
    Detailed,
}
