//! What each board's firmware has, as data.

mod boards;
mod builtins;
mod constants;
mod elsewhere;
mod handlers;
pub mod lua;
mod modules;
mod peripherals;
mod pins;
mod stubs;

use std::sync::LazyLock;

pub use boards::{BOARDS, PICO, UNIX};
pub use builtins::{Builtin, BuiltinKind};
pub use elsewhere::{boards_with, is_cpython_only, mip_package};
pub use ferrule_numbers::FloatWidth;
pub use handlers::{Handler, Hardness};
pub use modules::{Module, ModuleKind};
pub use peripherals::{NO_PIN, Peripheral, Wiring};
pub use pins::{PinSet, Pins, TimerLine};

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
    /// The value of `sys.implementation._build`.
    pub build: &'static str,
    /// The value of `sys.implementation._thread`, if the firmware has threads.
    pub threads: Option<&'static str>,
    pub port: Port,
    /// The port, the chip and the radios, by the words that modules and stubs name in their conditions.
    pub features: &'static [&'static str],
    /// Whether programs use the host's clock, files and `MICROPYPATH` rather than simulated ones.
    pub hosted: bool,
    pub float: FloatWidth,
    /// Whether a float takes a block of the heap, and so cannot be made in a hard interrupt handler.
    pub boxed_floats: bool,
    pub heap_bytes: u32,
    /// What the firmware keeps of that heap once it has started, where this was measured.
    pub startup_bytes: u32,
    /// The size of the filesystem, unless the board is hosted.
    pub flash_bytes: u32,
    /// The C stack that the firmware lets programs use, which limits recursion.
    pub stack_bytes: u32,
    /// Bytes kept of a string's hash, which decides the order of dicts and sets.
    pub string_hash_bytes: u8,
    pub error_texts: ErrorTexts,
    pub template_strings: bool,
    /// The processor that native code is made for, as mpy-cross's `-march` names it.
    pub native_arch: &'static str,
    /// Whether the firmware has that processor's inline assembler.
    pub inline_assembler: bool,
    /// Modules whose integer constants the compiler folds, as in `const(errno.ENOENT)`.
    pub constant_modules: &'static [(&'static str, &'static [(&'static str, i32)])],
    /// One more than the greatest number of a pin. [`Board::simulated_pins`] leaves out the gaps.
    pub gpio_count: u8,
    /// The names on the board that `machine.Pin` takes, but for those of [`Pins::header`].
    pub pin_names: &'static [(&'static str, u8)],
    pub pins: Pins,
    /// The buses, timers and other parts that a program picks by an id.
    pub peripherals: &'static [Peripheral],
    /// The functions that take an interrupt handler.
    pub handlers: &'static [Handler],
    /// What the firmware's start-up code imports, and leaves among the main script's globals.
    pub startup_names: &'static [&'static str],
    /// Sorted by name.
    pub builtins: &'static LazyLock<Vec<Builtin>>,
}

impl Board {
    /// Whether the board has one of the features in a list with spaces between.
    pub fn has_any(&self, features: &str) -> bool {
        features.split(' ').any(|feature| self.features.contains(&feature))
    }

    /// Of the values for the Pico family, the ESP32s, the ESP8266 and the pyboard, this board's.
    pub fn pick<T>(&self, [rp2, esp32, esp8266, stm32]: [T; 4]) -> T {
        match self.port {
            Port::Rp2 | Port::Unix => rp2,
            Port::Esp32 => esp32,
            Port::Esp8266 => esp8266,
            Port::Stm32 => stm32,
        }
    }

    /// When MicroPython's `time.time()` is zero, in seconds since 1970.
    pub fn epoch(&self) -> u32 {
        const YEAR_2000: u32 = 946_684_800;
        self.pick([0, YEAR_2000, YEAR_2000, YEAR_2000])
    }

    /// A constant of `errno`, `uctypes` or `stm`, whether or not this board's compiler folds it.
    pub fn constant(&self, module: &str, name: &str) -> Option<i32> {
        self.constants(module).iter().find(|(listed, _)| *listed == name).map(|&(_, value)| value)
    }

    fn constants(&self, module: &str) -> &'static [(&'static str, i32)] {
        let mut modules = self.constant_modules.iter().chain(constants::CONSTANT_MODULES);
        modules.find(|(listed, _)| *listed == module).map_or(&[], |(_, all)| all)
    }
}

impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Board {}

/// A family of chips, with the firmware's drivers for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Rp2,
    Esp32,
    Esp8266,
    Stm32,
    Unix,
}

/// How much a firmware's error messages say (`MICROPY_ERROR_REPORTING`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorTexts {
    Normal,
    Detailed,
}
