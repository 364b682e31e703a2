//! Reads a MicroPython file that a command was given.

use std::path::Path;

use anyhow::ensure;

pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    ensure!(path.extension().is_none_or(|extension| extension != "lua"), "this command does not read Lua");
    Ok(ferrule_analysis::read_source(path)?)
}
