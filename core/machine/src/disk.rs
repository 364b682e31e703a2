//! This computer's files: all of them for a hosted board, or one folder that can only be read.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};

use crate::files::{Errno, FileResult, Files, Handle, Listed, OpenMode, Stat};

/// The numbers below are those of the console.
const FIRST_HANDLE: u32 = 3;

#[derive(Default)]
pub struct Disk {
    /// Where relative paths start, and if `confined` absolute ones too.
    base: PathBuf,
    confined: bool,
    /// Editors' texts, which are read in place of the files at these paths.
    buffers: HashMap<PathBuf, String>,
    open: BTreeMap<Handle, Open>,
}

enum Open {
    File(fs::File, OpenMode),
    Buffer(Cursor<String>),
}

impl Disk {
    pub fn whole(current_folder: PathBuf) -> Self {
        Self { base: current_folder, ..Self::default() }
    }

    /// `root` is `/`. Nothing can be changed, and neither `..` nor a link leads outside.
    pub fn confined(root: PathBuf) -> Self {
        Self { base: root, confined: true, ..Self::default() }
    }

    /// The paths are absolute, and without `.` or `..`.
    pub fn add_buffers(&mut self, buffers: impl IntoIterator<Item = (PathBuf, String)>) {
        self.buffers.extend(buffers);
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    /// Where a program's path leads on this computer, before links are followed.
    pub fn locate(&self, path: &str) -> Option<PathBuf> {
        if self.confined {
            inside(&self.base, path)
        } else {
            (!path.is_empty()).then(|| self.base.join(path))
        }
    }

    fn buffer(&self, path: &str) -> Option<&String> {
        self.buffers.get(&without_dots(&self.locate(path)?))
    }

    fn to_read(&self, path: &str) -> FileResult<PathBuf> {
        let located = self.locate(path).ok_or(Errno::NOT_FOUND)?;
        if !self.confined {
            return Ok(located);
        }
        let real = located.canonicalize().map_err(|_| Errno::NOT_FOUND)?;
        // A pipe or a device could block the VM where Ctrl-C does not reach it.
        let is_visible = real.starts_with(self.base.canonicalize()?) && (real.is_file() || real.is_dir());
        if is_visible { Ok(real) } else { Err(Errno::NOT_FOUND) }
    }

    fn to_change(&self, path: &str) -> FileResult<PathBuf> {
        if self.confined { Err(Errno::READ_ONLY) } else { self.to_read(path) }
    }

    fn opened(&mut self, file: Handle) -> FileResult<&mut Open> {
        self.open.get_mut(&file).ok_or(Errno::BAD_HANDLE)
    }
}

/// The place of a board's path under `root`, if it can have one.
pub(crate) fn inside(root: &Path, path: &str) -> Option<PathBuf> {
    let mut relative = PathBuf::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(relative.pop()),
            // On Windows, `C:` and `a\..` are more than names.
            _ if Path::new(name).components().eq([Component::Normal(name.as_ref())]) => relative.push(name),
            _ => return None,
        }
    }
    Some(root.join(relative))
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |so_far, part| match (part, so_far.parent()) {
        (Component::ParentDir, Some(parent)) => parent.to_owned(),
        _ => so_far.join(part),
    })
}

/// A path of this computer's as a program writes it.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Files for Disk {
    fn stat(&mut self, path: &str) -> FileResult<Stat> {
        match self.buffer(path) {
            Some(text) => Ok(Stat::plain(Stat::FILE, text.len(), 0)),
            None => Ok(stat_of(&self.to_read(path)?.metadata()?)),
        }
    }

    fn list(&mut self, path: &str) -> FileResult<Vec<Listed>> {
        let path = if path.is_empty() { "." } else { path };
        let mut listing = Vec::new();
        for entry in self.to_read(path)?.read_dir()? {
            let entry = entry?;
            let kind = match entry.file_type()? {
                kind if kind.is_dir() => Stat::FOLDER,
                kind if kind.is_file() => Stat::FILE,
                _ => stat_of(&entry.metadata()?).kind(),
            };
            let name = entry.file_name().to_string_lossy().into_owned();
            listing.push(Listed { name, kind, inode: inode_of(&entry), size: None });
        }
        let folder = self.locate(path).map(|folder| without_dots(&folder));
        let unsaved = self.buffers.keys().filter(|file| file.parent() == folder.as_deref() && !file.exists());
        listing.extend(unsaved.filter_map(|file| {
            Some(Listed { name: file.file_name()?.to_str()?.into(), kind: Stat::FILE, inode: 0, size: None })
        }));
        Ok(listing)
    }

    fn space(&mut self, path: &str) -> FileResult<[u64; 10]> {
        Ok(space_of(&self.to_read(path)?)?)
    }

    fn make_folder(&mut self, path: &str) -> FileResult {
        Ok(fs::create_dir(self.to_change(path)?)?)
    }

    fn remove_folder(&mut self, path: &str) -> FileResult {
        Ok(fs::remove_dir(self.to_change(path)?)?)
    }

    fn remove_file(&mut self, path: &str) -> FileResult {
        Ok(fs::remove_file(self.to_change(path)?)?)
    }

    fn rename(&mut self, from: &str, to: &str) -> FileResult {
        Ok(fs::rename(self.to_change(from)?, self.to_change(to)?)?)
    }

    fn change_folder(&mut self, path: &str) -> FileResult {
        let folder = self.to_change(path)?;
        if !folder.metadata()?.is_dir() {
            return Err(Errno::NOT_A_FOLDER);
        }
        // Windows does not follow links for `..`, and its canonical paths take no slashes.
        self.base = if cfg!(windows) { without_dots(&folder) } else { folder.canonicalize()? };
        Ok(())
    }

    fn current_folder(&mut self) -> FileResult<String> {
        self.base.metadata()?;
        Ok(if self.confined { "/".into() } else { with_slashes(&self.base) })
    }

    fn open(&mut self, path: &str, mode: OpenMode) -> FileResult<Handle> {
        let open = if mode.write {
            let (place, mut options) = (self.to_change(path)?, fs::File::options());
            options.read(mode.read).write(true).append(mode.append);
            let file = options.create(mode.create).truncate(mode.truncate).open(&place)?;
            self.buffers.remove(&without_dots(&place));
            Open::File(file, mode)
        } else if let Some(text) = self.buffer(path) {
            Open::Buffer(Cursor::new(text.clone()))
        } else {
            Open::File(fs::File::open(self.to_read(path)?)?, mode)
        };
        let in_use = self.open.keys().zip(FIRST_HANDLE..).take_while(|(used, number)| used.0 == *number);
        let handle = Handle(FIRST_HANDLE + in_use.count() as u32);
        self.open.insert(handle, open);
        Ok(handle)
    }

    fn read(&mut self, file: Handle, target: &mut [u8]) -> FileResult<usize> {
        match self.opened(file)? {
            Open::File(file, mode) if mode.read => Ok(file.read(target)?),
            Open::File(..) => Err(Errno::BAD_HANDLE),
            Open::Buffer(text) => Ok(text.read(target)?),
        }
    }

    fn write(&mut self, file: Handle, bytes: &[u8]) -> FileResult<usize> {
        match self.opened(file)? {
            Open::File(file, mode) if mode.write => Ok(file.write(bytes)?),
            _ => Err(Errno::BAD_HANDLE),
        }
    }

    fn seek(&mut self, file: Handle, to: io::SeekFrom) -> FileResult<u64> {
        match self.opened(file)? {
            Open::File(file, _) => Ok(file.seek(to)?),
            Open::Buffer(text) => Ok(text.seek(to)?),
        }
    }

    /// Writes are not held back.
    fn flush(&mut self, file: Handle) -> FileResult {
        self.opened(file).map(drop)
    }

    fn close(&mut self, file: Handle) -> FileResult {
        self.open.remove(&file);
        Ok(())
    }
}

#[cfg(unix)]
pub(crate) fn stat_of(facts: &fs::Metadata) -> Stat {
    use std::os::unix::fs::MetadataExt;
    Stat {
        mode: facts.mode(),
        identity: [facts.ino(), facts.dev(), facts.nlink(), facts.uid().into(), facts.gid().into()],
        size: facts.size(),
        times: [facts.atime(), facts.mtime(), facts.ctime()].map(|seconds| seconds.max(0) as u64),
    }
}

#[cfg(not(unix))]
pub(crate) fn stat_of(facts: &fs::Metadata) -> Stat {
    let modified = facts.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    let mode = if facts.is_dir() { Stat::FOLDER } else { Stat::FILE };
    Stat::plain(mode, facts.len() as usize, modified.unwrap_or_default().as_secs())
}

#[cfg(unix)]
fn inode_of(entry: &fs::DirEntry) -> u64 {
    std::os::unix::fs::DirEntryExt::ino(entry)
}

#[cfg(not(unix))]
fn inode_of(_: &fs::DirEntry) -> u64 {
    0
}

#[cfg(unix)]
fn space_of(path: &Path) -> io::Result<[u64; 10]> {
    let it = rustix::fs::statvfs(path)?;
    Ok([
        it.f_bsize,
        it.f_frsize,
        it.f_blocks,
        it.f_bfree,
        it.f_bavail,
        it.f_files,
        it.f_ffree,
        it.f_favail,
        it.f_flag.bits(),
        it.f_namemax,
    ])
}

#[cfg(not(unix))]
fn space_of(_: &Path) -> io::Result<[u64; 10]> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    /// A project with `lib/a.py`, and `outside.py` beside it.
    fn project() -> (TempDir, Disk) {
        let folder = TempDir::new().unwrap();
        let root = folder.path().join("my project");
        fs::create_dir_all(root.join("lib")).unwrap();
        fs::write(root.join("lib/a.py"), "inside").unwrap();
        fs::write(folder.path().join("outside.py"), "outside").unwrap();
        (folder, Disk::confined(root))
    }

    #[test]
    fn the_root_is_the_project() {
        let (folder, mut disk) = project();
        for path in ["/lib/a.py", "lib/a.py", "./lib//a.py", "/../../lib/../lib/a.py"] {
            assert_eq!(disk.read_whole(path).unwrap(), b"inside", "{path}");
        }
        assert!(disk.stat("/lib").unwrap().is_folder());
        let absolute = with_slashes(&folder.path().join("outside.py"));
        for path in
            ["outside.py", "../outside.py", "/lib/../../outside.py", "..\\outside.py", &absolute, "a\0"]
        {
            assert_eq!(disk.read_whole(path), Err(Errno::NOT_FOUND), "{path}");
        }
    }

    #[test]
    fn a_project_cannot_be_changed() {
        let (_folder, mut disk) = project();
        let writing = OpenMode { write: true, create: true, truncate: true, ..OpenMode::default() };
        let results = [
            disk.open("lib/a.py", writing).map(drop),
            disk.remove_file("lib/a.py"),
            disk.rename("lib", "other"),
            disk.make_folder("new"),
            disk.remove_folder("lib"),
            disk.change_folder("lib"),
        ];
        assert_eq!(results, [Err(Errno::READ_ONLY); 6]);
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_only_inside_the_project() {
        let (_folder, mut disk) = project();
        for (link, target) in
            [("near.py", "lib/a.py"), ("far.py", "../outside.py"), ("up", ".."), ("loop", "loop")]
        {
            std::os::unix::fs::symlink(target, disk.base.join(link)).unwrap();
        }
        assert_eq!(disk.read_whole("near.py").unwrap(), b"inside");
        for path in ["far.py", "up", "up/outside.py", "loop"] {
            assert_eq!(disk.stat(path), Err(Errno::NOT_FOUND), "{path}");
            assert_eq!(disk.list(path), Err(Errno::NOT_FOUND), "{path}");
        }
    }
}
