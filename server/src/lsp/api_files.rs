//! A board's API as read-only files in the user's cache folder, since every editor can open a file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use etcetera::BaseStrategy;
use ferrule_boards::Board;

fn folder() -> io::Result<PathBuf> {
    let cache = etcetera::choose_base_strategy().map_err(io::Error::other)?.cache_dir();
    Ok(ferrule_analysis::normalize(&cache.join("ferrule").join("api")))
}

/// The board whose API a file describes, if it is one of these.
pub fn board_of(path: &Path) -> Option<&'static Board> {
    let parent = path.parent().filter(|_| path.extension().is_some_and(|it| it == "pyi" || it == "lua"))?;
    ferrule_boards::find(parent.strip_prefix(folder().ok()?).ok()?.to_str()?)
}

/// Makes sure that the file is there and holds `text`.
pub fn write(board: &Board, name: &str, text: &str) -> io::Result<PathBuf> {
    let folder = folder()?.join(board.name);
    let path = folder.join(name);
    match fs::read(&path) {
        Ok(old) if old == text.as_bytes() => return Ok(path),
        Ok(_) => fs::remove_file(&path)?,
        Err(_) => fs::create_dir_all(folder)?,
    }
    fs::write(&path, text)?;
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions)?;
    Ok(path)
}
