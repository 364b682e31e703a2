//! What differs when the program is in Lua.

use std::path::Path;

use ferrule_analysis::Language;
use ferrule_boards::Board;
use ferrule_machine::{Host, Outcome, PartView, RunOptions};

use super::files::Files;
use crate::excerpt;

/// What NodeMCU leaves free after it starts, roughly. On other boards Lua is standard, and has no small heap.
const NODEMCU_HEAPS: [(&str, u32); 2] = [("esp8266", 44 << 10), ("esp32", 200 << 10)];

pub fn is_program(name: &str, source: &[u8]) -> bool {
    Language::of(Path::new(name)) == Language::Lua || crate::dis::is_lua_chunk(source)
}

/// Changes options that were made for MicroPython. `folder` is the script's, and `heap` what the user asked for.
pub fn adapt(options: &mut RunOptions, files: &Files, folder: &Path, heap: Option<u32>) {
    options.heap_bytes = heap.unwrap_or(default_heap(options.board));
    options.search_path = files.lua_search_path(folder);
}

fn default_heap(board: &Board) -> u32 {
    let firmware = NODEMCU_HEAPS.into_iter().find(|&(name, _)| name == board.name);
    firmware.map_or(ferrule_lua_vm::DEFAULT_HEAP_BYTES, |(_, bytes)| bytes)
}

/// Also gives an excerpt that explains a syntax error.
pub fn run(
    options: &RunOptions,
    source: &[u8],
    host: Box<dyn Host>,
) -> (ferrule_vm::Outcome, Vec<PartView>, Option<String>) {
    let (outcome, views) = ferrule_lua_vm::run(options, source, host);
    match outcome {
        Outcome::Finished => (Outcome::Finished, views, None),
        Outcome::Exited(code) => (Outcome::Exited(code), views, None),
        Outcome::Raised(uncaught) => (Outcome::Raised(uncaught), views, None),
        Outcome::NotCompiled(error) => {
            let code = ferrule_lua::skip_shebang(source);
            let excerpt =
                excerpt::error_in(&options.script_name, code, error.range, &error.explanation, None);
            (Outcome::Exited(1), views, Some(excerpt))
        }
    }
}
