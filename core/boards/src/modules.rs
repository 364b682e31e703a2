//! The modules of every firmware, and which boards have each.

use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

use crate::{BOARDS, Board, stubs};

/// Decides whether a file of the same name is imported in the module's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleKind {
    /// Wins over any file.
    BuiltIn,
    /// Built in, and loses to any file. With a `u` before its name it always wins.
    Extensible,
    /// Python code in the firmware. It loses to a file beside the script, and wins over one in `lib/`.
    Frozen,
}

struct Source {
    name: &'static str,
    kind: ModuleKind,
    /// A board needs one of these. Empty if every board has the module.
    features: &'static str,
    stub: &'static str,
}

/// Each row is a name, its file in `stubs/` if that is named otherwise, its kind, and the features.
macro_rules! sources {
    (@file $name:literal $($file:literal)?) => { sources!(@first $($file)? $name) };
    (@first $file:literal $($name:literal)?) => { include_str!(concat!("../stubs/", $file, ".pyi")) };
    ($($name:literal $(in $file:literal)?: $kind:ident $(if $features:literal)?,)*) => {
        &[$(Source {
            name: $name,
            kind: ModuleKind::$kind,
            features: concat!($($features)?),
            stub: sources!(@file $name $($file)?),
        }),*]
    };
}

/// Sorted by name.
static SOURCES: &[Source] = sources! {
    "_asyncio": BuiltIn,
    "_espnow": BuiltIn if "esp32 esp8266",
    "_onewire": BuiltIn if "rp2 esp32 esp8266 stm32",
    "_rp2": BuiltIn if "rp2",
    "_thread": BuiltIn if "rp2 esp32 unix",
    "_webrepl": BuiltIn if "wlan",
    "aioble" in "aioble/__init__": Frozen if "cyw43",
    "aioble.central" in "aioble/central": Frozen if "cyw43",
    "aioble.client" in "aioble/client": Frozen if "cyw43",
    "aioble.core" in "aioble/core": Frozen if "cyw43",
    "aioble.device" in "aioble/device": Frozen if "cyw43",
    "aioble.l2cap" in "aioble/l2cap": Frozen if "cyw43",
    "aioble.peripheral" in "aioble/peripheral": Frozen if "cyw43",
    "aioble.security" in "aioble/security": Frozen if "cyw43",
    "aioble.server" in "aioble/server": Frozen if "cyw43",
    "aioespnow": Frozen if "esp32",
    "apa102": Frozen if "esp8266",
    "apa106": Frozen if "esp32",
    "argparse": Frozen if "unix",
    "array": Extensible,
    "asyncio" in "asyncio/__init__": Frozen,
    "asyncio.core" in "asyncio/core": Frozen,
    "asyncio.event" in "asyncio/event": Frozen,
    "asyncio.funcs" in "asyncio/funcs": Frozen,
    "asyncio.lock" in "asyncio/lock": Frozen,
    "asyncio.stream" in "asyncio/stream": Frozen,
    "binascii": Extensible,
    "bluetooth": Extensible if "bluetooth",
    "btree": BuiltIn if "esp32 esp8266 unix",
    "builtins": BuiltIn,
    "cmath": BuiltIn if "rp2 esp32 stm32 unix",
    "collections": Extensible,
    "cryptolib": Extensible if "rp2 esp32 esp8266 unix",
    "deflate": BuiltIn,
    "dht": Frozen if "rp2 esp32 esp8266 stm32",
    "ds18x20": Frozen if "rp2 esp32 esp8266",
    "errno": Extensible,
    "esp": BuiltIn if "esp32 esp8266",
    "esp32": BuiltIn if "esp32",
    "espnow": Frozen if "esp32 esp8266",
    "ffi": BuiltIn if "unix",
    "flashbdev": Frozen if "esp32 esp8266",
    "framebuf": BuiltIn,
    "gc": BuiltIn,
    "hashlib": Extensible,
    "heapq": Extensible,
    "inisetup": Frozen if "esp32 esp8266",
    "io": Extensible,
    "json": Extensible,
    "lcd160cr": Frozen if "stm32",
    "lwip": BuiltIn if "cyw43 esp8266",
    "machine": Extensible,
    "math": BuiltIn,
    "micropython": BuiltIn,
    "mip": Frozen if "wlan unix",
    "neopixel": Frozen if "rp2 esp32 esp8266",
    "network": BuiltIn if "wlan stm32",
    "ntptime": Frozen if "wlan",
    "onewire": Frozen if "rp2 esp32 esp8266 stm32",
    "os": Extensible,
    "platform": Extensible,
    "port_diag": Frozen if "esp8266",
    "pyb": BuiltIn if "stm32",
    "random": Extensible,
    "re": Extensible,
    "requests": Frozen if "wlan unix",
    "rp2": Frozen if "rp2",
    "select": Extensible,
    "socket": Extensible if "wlan stm32 unix",
    "ssd1306": Frozen if "esp8266",
    "ssl": Frozen if "wlan unix",
    "stm": BuiltIn if "stm32",
    "struct": Extensible,
    "sys": BuiltIn,
    "termios": BuiltIn if "unix",
    "time": Extensible,
    "tls": BuiltIn if "wlan unix",
    "uasyncio": Frozen,
    "uctypes": BuiltIn,
    "umqtt" in "umqtt/__init__": Frozen if "esp32 esp8266",
    "umqtt.robust" in "umqtt/robust": Frozen if "esp32 esp8266",
    "umqtt.simple" in "umqtt/simple": Frozen if "esp32 esp8266",
    "upysh": Frozen if "esp32 esp8266",
    "urequests": Frozen if "wlan",
    "vfs": BuiltIn,
    "webrepl": Frozen if "wlan",
    "webrepl_setup": Frozen if "wlan",
    "websocket": Extensible if "wlan unix",
};

/// One module's stub on one board, made when first asked for.
struct Cut {
    text: OnceLock<String>,
    members: OnceLock<Vec<&'static str>>,
}

static CUTS: [[Cut; SOURCES.len()]; BOARDS.len()] =
    [const { [const { Cut { text: OnceLock::new(), members: OnceLock::new() } }; SOURCES.len()] };
        BOARDS.len()];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Module {
    pub name: &'static str,
    pub kind: ModuleKind,
    /// Indices of `BOARDS` and `SOURCES`.
    board: usize,
    source: usize,
}

impl Module {
    /// The module's API on this board, as the text of a `.pyi` file.
    ///
    /// Everything in it has a docstring but operators. One docstring serves a run of annotated names above it.
    pub fn stub(&self) -> &'static str {
        let cut = || stubs::cut(SOURCES[self.source].stub, BOARDS[self.board]);
        CUTS[self.board][self.source].text.get_or_init(cut)
    }

    /// The names that do not start with an underscore, sorted.
    pub fn members(&self) -> impl Iterator<Item = &'static str> + use<> {
        let list = || {
            let names = self.stub().lines().filter_map(stubs::defined_name);
            let mut names = Vec::from_iter(names.filter(|name| !name.starts_with('_')));
            names.sort_unstable();
            names.dedup();
            names
        };
        CUTS[self.board][self.source].members.get_or_init(list).iter().copied()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:?}) on {}", self.name, self.kind, BOARDS[self.board].name)
    }
}

impl Board {
    /// The modules in the firmware, sorted by name.
    pub fn modules(&self) -> impl Iterator<Item = Module> + use<> {
        Vec::from_iter((0..SOURCES.len()).filter_map(|source| self.module_at(source))).into_iter()
    }

    /// The firmware's module of a dotted name, or of an old one such as `utime`.
    pub fn module(&self, name: &str) -> Option<Module> {
        let named = |name| self.module_at(SOURCES.binary_search_by_key(&name, |source| source.name).ok()?);
        named(name).or_else(|| {
            let module = named(name.strip_prefix('u')?)?;
            let has_old_name = module.kind == ModuleKind::Extensible || module.name == "sys";
            has_old_name.then_some(Module { kind: ModuleKind::BuiltIn, ..module })
        })
    }

    /// [`Module::stub`] of [`Board::module`].
    pub fn stub(&self, module: &str) -> Option<Cow<'static, str>> {
        self.module(module).map(|module| module.stub().into())
    }

    fn module_at(&self, source: usize) -> Option<Module> {
        let Source { name, kind, features, .. } = SOURCES[source];
        let board = BOARDS.iter().position(|board| *board == self)?;
        (features.is_empty() || self.has_any(features)).then_some(Module { name, kind, board, source })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PICO;

    #[test]
    fn sources_are_sorted() {
        assert!(SOURCES.is_sorted_by(|a, b| a.name < b.name));
    }

    #[test]
    fn every_condition_names_features_that_some_board_has() {
        for source in SOURCES {
            let conditions = source.stub.lines().filter_map(|line| stubs::condition(line.trim_start()));
            let lists = conditions.map(|(features, _)| features).chain([source.features]);
            for feature in lists.flat_map(str::split_whitespace) {
                assert!(BOARDS.iter().any(|board| board.has_any(feature)), "{}: {feature}", source.name);
            }
        }
    }

    #[test]
    fn only_extensible_modules_have_a_u_name() {
        let time = PICO.module("utime").unwrap();
        assert_eq!((time.name, time.kind), ("time", ModuleKind::BuiltIn));
        assert!(time.members().any(|name| name == "ticks_ms"));
        assert_eq!(PICO.module("usys").unwrap().name, "sys");
        assert_eq!(PICO.module("umath"), None);
        assert_eq!(PICO.module("usocket"), None);
    }
}
