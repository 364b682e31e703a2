//! A folder on this computer that keeps what programs did to the flash, from one run to the next.
//!
//! Written files lie at their own paths. One more file lists the project's paths that were deleted. Each
//! change arrives at once, and old content is only ever replaced whole, so a killed run spoils nothing.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::join;
use crate::disk::{inside, stat_of};
use crate::files::{Errno, FileResult};

const DELETED: &str = ".ferrule-deleted";
/// Holds new content until it is complete.
const PARTIAL: &str = ".ferrule-partial";
/// Stands for a line break in a name, since no path has it.
const LINE_BREAK: &str = "//";
/// What each file or folder counts for at least, so that reading a wrong folder ends soon.
const ENTRY_BYTES: u64 = 16;

pub struct FlashFolder {
    root: PathBuf,
    /// What it held when it was opened, until the flash takes it.
    pub(super) saved: Saved,
    is_stand_in: bool,
}

#[derive(Default)]
pub(super) struct Saved {
    pub(super) deleted: Vec<String>,
    pub(super) folders: Vec<String>,
    /// Each with the time of its last change.
    pub(super) files: Vec<(String, Vec<u8>, u64)>,
}

impl FlashFolder {
    /// Makes the folder if there is none, and reads it.
    pub fn open(root: &Path, flash_bytes: u32) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let (mut saved, mut total) = (Saved::default(), 0);
        let mut unread = vec![String::new()];
        while let Some(folder) = unread.pop() {
            for entry in root.join(&folder).read_dir()? {
                let entry = entry?;
                let (path, facts) = (join(&folder, &entry.file_name().to_string_lossy()), entry.metadata()?);
                if path == PARTIAL && facts.is_file() {
                    continue;
                }
                total += ENTRY_BYTES.max(if facts.is_file() { facts.len() } else { 0 });
                if total > flash_bytes.into() {
                    let message = format!("it holds more than the board's flash, {} KiB", flash_bytes >> 10);
                    return Err(io::Error::other(message));
                } else if facts.is_dir() {
                    saved.folders.push(path.clone());
                    unread.push(path);
                } else if !facts.is_file() {
                    return Err(io::Error::other(format!("{path} in it is a link or a device")));
                } else if path == DELETED {
                    let list = fs::read_to_string(entry.path())?;
                    saved.deleted = list.lines().map(|line| line.replace(LINE_BREAK, "\n")).collect();
                } else {
                    saved.files.push((path, fs::read(entry.path())?, stat_of(&facts).times[1]));
                }
            }
        }
        Ok(Self { root: root.to_owned(), saved, is_stand_in: false })
    }

    /// One that refuses the same names, and changes nothing.
    pub(crate) fn stand_in(&self) -> Self {
        Self { root: self.root.clone(), saved: Saved::default(), is_stand_in: true }
    }

    fn change(&self, place: &Path, change: impl FnOnce(&Path) -> io::Result<()>) -> FileResult {
        if self.is_stand_in { Ok(()) } else { Ok(change(place)?) }
    }

    fn place(&self, path: &str) -> FileResult<PathBuf> {
        let is_reserved = [DELETED, PARTIAL].iter().any(|name| name.eq_ignore_ascii_case(path));
        inside(&self.root, path).filter(|_| !is_reserved).ok_or(Errno::INVALID)
    }

    fn replace(&self, place: &Path, bytes: &[u8]) -> FileResult {
        self.change(place, |place| {
            let partial = self.root.join(PARTIAL);
            fs::create_dir_all(place.parent().unwrap_or(&self.root))?;
            fs::write(&partial, bytes)?;
            fs::rename(partial, place)
        })
    }

    pub(super) fn write(&self, path: &str, bytes: &[u8]) -> FileResult {
        self.replace(&self.place(path)?, bytes)
    }

    /// Makes `bytes` the end of a file, from `offset` on.
    pub(super) fn extend(&self, path: &str, offset: usize, bytes: &[u8]) -> FileResult {
        self.change(&self.place(path)?, |place| {
            let mut file = fs::File::options().write(true).open(place)?;
            if file.seek(io::SeekFrom::End(0))? != offset as u64 {
                file.set_len(offset as u64)?;
                file.seek(io::SeekFrom::End(0))?;
            }
            file.write_all(bytes)
        })
    }

    pub(super) fn make_folder(&self, path: &str) -> FileResult {
        self.change(&self.place(path)?, |place| fs::create_dir_all(place))
    }

    /// Takes a file or an empty folder, if it is there.
    pub(super) fn remove(&self, path: &str) -> FileResult {
        self.change(&self.place(path)?, |place| match place.metadata() {
            Ok(facts) if facts.is_dir() => fs::remove_dir(place),
            Ok(_) => fs::remove_file(place),
            Err(_) => Ok(()),
        })
    }

    pub(super) fn write_deleted<'a>(&self, paths: impl Iterator<Item = &'a String>) -> FileResult {
        let list: String = paths.map(|path| path.replace('\n', LINE_BREAK) + "\n").collect();
        self.replace(&self.root.join(DELETED), list.as_bytes())
    }
}
