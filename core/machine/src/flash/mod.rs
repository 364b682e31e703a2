//! A simulated board's filesystem: what programs wrote, in memory, over the project's files, which never
//! change. It answers as LittleFS does.
//!
//! Paths here are plain: no `.` or `..`, no slash at either end, and empty for the root.

mod content;
mod folder;
mod operations;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use content::{Content, blocks_for};
pub use folder::FlashFolder;

use crate::Host;
use crate::files::{Errno, FileResult, Handle, Stat};

const BLOCK_BYTES: usize = 4096;
const MAX_NAME_BYTES: usize = 255;
/// A folder is a pair of blocks, and gets another pair for each half block of entries.
const FOLDER_BLOCKS: usize = 2;
const ENTRY_BYTES_PER_PAIR: usize = BLOCK_BYTES / 2;
/// The tags and the time in an entry, besides its name and a small file's content.
const ENTRY_BYTES: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Flash {
    block_count: usize,
    written: BTreeMap<String, Item>,
    /// What `written` takes. A project's file takes nothing until a program changes or moves it.
    usage: Usage,
    /// The project's paths that are gone, with all below them.
    deleted: BTreeSet<String>,
    /// The names in the project's folders, so that case matters on any computer.
    project_names: BTreeMap<String, Rc<BTreeSet<String>>>,
    project_contents: BTreeMap<String, Content>,
    current_folder: String,
    open: BTreeMap<Handle, OpenFile>,
}

#[derive(Clone, Debug)]
enum Item {
    Folder,
    File { content: Content, modified: u64 },
}

/// As on the board, others see what was written only after a flush or a close.
#[derive(Clone, Debug)]
struct OpenFile {
    /// `None` once the file is removed or renamed.
    path: Option<String>,
    content: Content,
    position: usize,
    appends: bool,
    /// Where the first byte is that changed since the last flush, and when the last change was.
    change: Option<(usize, u64)>,
    /// Whether the flash folder has exactly `content`.
    is_kept: bool,
}

impl OpenFile {
    /// LittleFS writes anew from the first changed block on, and frees the old blocks at the flush.
    fn new_blocks(&self) -> usize {
        self.change.map_or(0, |(start, _)| blocks_for(self.content.len()).saturating_sub(start / BLOCK_BYTES))
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    blocks: usize,
    entry_bytes: usize,
}

impl Usage {
    fn of(path: &str, item: &Item) -> Self {
        let entry_bytes = ENTRY_BYTES + split(path).1.len();
        match item {
            Item::Folder => Self { blocks: FOLDER_BLOCKS, entry_bytes },
            Item::File { content, .. } => match blocks_for(content.len()) {
                0 => Self { blocks: 0, entry_bytes: entry_bytes + content.len() },
                blocks => Self { blocks, entry_bytes },
            },
        }
    }

    fn plus(self, other: Self) -> Self {
        Self { blocks: self.blocks + other.blocks, entry_bytes: self.entry_bytes + other.entry_bytes }
    }

    fn minus(self, other: Self) -> Self {
        Self { blocks: self.blocks - other.blocks, entry_bytes: self.entry_bytes - other.entry_bytes }
    }

    fn total_blocks(self) -> usize {
        self.blocks + FOLDER_BLOCKS * (1 + self.entry_bytes / ENTRY_BYTES_PER_PAIR)
    }
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The folder and the name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

impl Flash {
    /// Starts with what the host's flash folder holds, if it has one.
    pub fn new(bytes: u32, host: &mut dyn Host) -> Self {
        let saved = host.flash_folder().map(|folder| std::mem::take(&mut folder.saved)).unwrap_or_default();
        let deleted = saved.deleted.into_iter().collect();
        let mut flash = Self { block_count: bytes as usize / BLOCK_BYTES, deleted, ..Self::default() };
        for path in saved.folders {
            flash.set(&path, Some(Item::Folder));
        }
        for (path, bytes, modified) in saved.files {
            flash.set(&path, Some(Item::File { content: Content::new(&bytes), modified }));
        }
        flash
    }

    /// For a soft reset: keeps what was written, and looks at the project's files afresh.
    pub fn remount(&mut self) {
        self.project_names.clear();
        self.project_contents.clear();
        self.current_folder.clear();
    }

    /// `now` is the board's time, in seconds since 1970.
    pub fn on<'a>(&'a mut self, host: &'a mut dyn Host, now: u64) -> FlashFiles<'a> {
        FlashFiles { flash: self, host, now }
    }

    fn usage_at(&self, path: &str) -> Usage {
        self.written.get(path).map(|item| Usage::of(path, item)).unwrap_or_default()
    }

    fn set(&mut self, path: &str, item: Option<Item>) {
        self.usage = self.usage.minus(self.usage_at(path));
        match item {
            Some(item) => self.written.insert(path.to_owned(), item),
            None => self.written.remove(path),
        };
        self.usage = self.usage.plus(self.usage_at(path));
    }

    fn used_blocks(&self) -> usize {
        self.usage.total_blocks() + self.open.values().map(OpenFile::new_blocks).sum::<usize>()
    }

    /// Whether the flash holds what is written after one usage takes the place of another.
    fn check_room(&self, new: Usage, old: Usage) -> FileResult {
        let blocks = self.usage.plus(new).minus(old).total_blocks();
        if blocks > self.block_count.max(self.usage.total_blocks()) { Err(Errno::NO_SPACE) } else { Ok(()) }
    }

    fn open_at<'a>(&'a mut self, path: &'a str) -> impl Iterator<Item = &'a mut OpenFile> {
        self.open.values_mut().filter(move |file| file.path.as_deref() == Some(path))
    }
}

/// The flash with the host that has the project's files.
pub struct FlashFiles<'a> {
    flash: &'a mut Flash,
    host: &'a mut dyn Host,
    now: u64,
}

impl FlashFiles<'_> {
    /// The names in a folder that the project has, and that was not deleted.
    fn project_names(&mut self, folder: &str) -> Rc<BTreeSet<String>> {
        let names = self.flash.project_names.entry(folder.to_owned()).or_insert_with(|| {
            let listing = self.host.files().list(folder).unwrap_or_default();
            Rc::new(listing.into_iter().map(|entry| entry.name).collect())
        });
        names.clone()
    }

    fn is_in_project(&mut self, path: &str) -> bool {
        let mut ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        path.is_empty()
            || ends.all(|end| {
                let (folder, name) = split(&path[..end]);
                !self.flash.deleted.contains(&path[..end]) && self.project_names(folder).contains(name)
            })
    }

    /// The path's folder must exist.
    fn find(&mut self, path: &str) -> Option<Stat> {
        Some(match self.flash.written.get(path) {
            Some(Item::File { content, modified }) => Stat::plain(Stat::FILE, content.len(), *modified),
            None if !path.is_empty() => {
                match self.is_in_project(path).then(|| self.host.files().stat(path))? {
                    Ok(stat) if stat.is_file() => Stat::plain(Stat::FILE, stat.size as usize, stat.times[1]),
                    Ok(_) => Stat::plain(Stat::FOLDER, 0, 0),
                    Err(_) => return None,
                }
            }
            _ => Stat::plain(Stat::FOLDER, 0, 0),
        })
    }

    /// What is in a folder, with its name, in the order of LittleFS: a name comes after its longer forms.
    fn children(&mut self, folder: &str) -> Vec<(String, Stat)> {
        let prefix = join(folder, "");
        let below =
            self.flash.written.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
        let mut names = Vec::from_iter(below.filter(|name| !name.contains('/')).map(String::from));
        if self.is_in_project(folder) {
            names.extend(self.project_names(folder).iter().cloned());
        }
        names.sort_by(|left, right| left.bytes().chain([0xff]).cmp(right.bytes().chain([0xff])));
        names.dedup();
        names
            .into_iter()
            .filter_map(|name| self.find(&join(folder, &name)).map(|stat| (name, stat)))
            .collect()
    }

    fn content(&mut self, path: &str) -> FileResult<Content> {
        if let Some(Item::File { content, .. }) = self.flash.written.get(path) {
            return Ok(content.clone());
        }
        if !self.flash.project_contents.contains_key(path) {
            let content = Content::new(&self.host.files().read_whole(path)?);
            self.flash.project_contents.insert(path.to_owned(), content);
        }
        Ok(self.flash.project_contents[path].clone())
    }

    /// Writes an item, in the flash folder too.
    fn put(&mut self, path: &str, item: Item) -> FileResult {
        match (self.host.flash_folder(), &item) {
            (Some(folder), Item::Folder) => folder.make_folder(path)?,
            (Some(folder), Item::File { content, .. }) => folder.write(path, &content.to_vec())?,
            (None, _) => {}
        }
        self.flash.set(path, Some(item));
        Ok(())
    }

    fn create(&mut self, path: &str, item: Item) -> FileResult {
        if split(path).1.len() > MAX_NAME_BYTES {
            return Err(Errno::NAME_TOO_LONG);
        }
        self.flash.check_room(Usage::of(path, &item), Usage::default())?;
        self.put(path, item)
    }

    /// Takes away a file or an empty folder.
    fn erase(&mut self, path: &str) -> FileResult {
        if self.is_in_project(path) {
            self.flash.deleted.insert(path.to_owned());
            self.host
                .flash_folder()
                .map(|folder| folder.write_deleted(self.flash.deleted.iter()))
                .transpose()?;
        }
        self.host.flash_folder().map(|folder| folder.remove(path)).transpose()?;
        self.flash.set(path, None);
        self.flash.open_at(path).for_each(|file| file.path = None);
        Ok(())
    }
}
