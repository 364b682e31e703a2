//! Modules that are Python source in the firmware. Imports find them under `.frozen` in `sys.path`.

use ferrule_boards::Board;
use ferrule_compiler::Mode;

use crate::modules::files::mounts::FileKind;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const FOLDER: &str = ".frozen/";
/// Firmware is built at this level, which drops line numbers.
const OPTIMIZE: u8 = 3;

macro_rules! sources {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../frozen/", $path)))),*] };
}

const SOURCES: &[(&str, &str)] = sources![
    "apa106.py",
    "argparse.py",
    "asyncio/__init__.py",
    "asyncio/core.py",
    "asyncio/event.py",
    "asyncio/funcs.py",
    "asyncio/lock.py",
    "asyncio/stream.py",
    "dht.py",
    "ds18x20.py",
    "neopixel.py",
    "ntptime.py",
    "onewire.py",
    "requests.py",
    "rp2.py",
    "ssd1306.py",
    "ssl.py",
    "uasyncio.py",
    "umqtt/__init__.py",
    "umqtt/robust.py",
    "umqtt/simple.py",
    "urequests.py",
];

/// What is at a path within the folder.
pub(crate) fn kind(board: &Board, path: &str) -> Option<FileKind> {
    let kind = SOURCES.iter().find_map(|(file, _)| match file.strip_prefix(path)? {
        "" => Some(FileKind::File),
        rest => rest.starts_with('/').then_some(FileKind::Folder),
    })?;
    board.module(path.split(['/', '.']).next()?).map(|_| kind)
}

/// Whether the module of a dotted name is here.
pub(crate) fn has_module(board: &Board, name: &str) -> bool {
    let path = name.replace('.', "/");
    kind(board, &path).or_else(|| kind(board, &format!("{path}.py"))).is_some()
}

impl Vm {
    /// Runs a frozen file, whose code and names take no heap.
    pub(crate) fn begin_frozen(&mut self, path: &str, globals: Value) -> Res {
        let Some(&(path, source)) = SOURCES.iter().find(|(file, _)| *file == path) else {
            return Err(self.corrupt());
        };
        let level = std::mem::replace(&mut self.modules.optimize, OPTIMIZE);
        let module = self.compile(source.as_bytes(), path, Mode::File);
        self.modules.optimize = level;
        let module = module?;
        // Loaded code is bound to its globals. A program that imports it afresh pays for the new copy.
        if self.modules.thawed.contains(&path) {
            return self.begin_module(module, globals, globals);
        }
        self.modules.thawed.push(path);
        for name in &module.qstrs {
            self.intern_in_rom(&String::from_utf8_lossy(name))?;
        }
        let function = self.in_rom(|vm| vm.load(module, globals, true))?;
        self.begin_with_locals(function, globals)
    }
}
