//! What every filesystem can do, in the firmware's terms.

use std::io::{self, ErrorKind};

/// An error number of the firmware's, whatever the host's are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errno(pub i32);

impl Errno {
    pub const NOT_FOUND: Self = Self(2);
    pub const BAD_HANDLE: Self = Self(9);
    pub const EXISTS: Self = Self(17);
    pub const NOT_A_FOLDER: Self = Self(20);
    pub const IS_A_FOLDER: Self = Self(21);
    pub const INVALID: Self = Self(22);
    pub const TOO_LARGE: Self = Self(27);
    pub const NO_SPACE: Self = Self(28);
    pub const READ_ONLY: Self = Self(30);
    pub const NAME_TOO_LONG: Self = Self(36);
    pub const NOT_EMPTY: Self = Self(39);
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::NOT_FOUND,
            ErrorKind::OutOfMemory => Self(12),
            ErrorKind::PermissionDenied => Self(13),
            ErrorKind::ResourceBusy => Self(16),
            ErrorKind::AlreadyExists => Self::EXISTS,
            ErrorKind::CrossesDevices => Self(18),
            ErrorKind::NotADirectory => Self::NOT_A_FOLDER,
            ErrorKind::IsADirectory => Self::IS_A_FOLDER,
            ErrorKind::InvalidInput => Self::INVALID,
            ErrorKind::FileTooLarge => Self::TOO_LARGE,
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::NO_SPACE,
            ErrorKind::NotSeekable => Self(29),
            ErrorKind::ReadOnlyFilesystem => Self::READ_ONLY,
            ErrorKind::BrokenPipe => Self(32),
            ErrorKind::InvalidFilename => Self::NAME_TOO_LONG,
            ErrorKind::DirectoryNotEmpty => Self::NOT_EMPTY,
            ErrorKind::Unsupported => Self(95),
            _ => Self(5),
        }
    }
}

pub type FileResult<T = ()> = Result<T, Errno>;

/// The most that is read in one piece: a module, or a project's file on a simulated board.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// An open file. On a hosted board it is the file's `fileno()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Handle(pub u32);

/// What `os.stat` tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stat {
    pub mode: u32,
    /// Inode, device, link count, user and group.
    pub identity: [u64; 5],
    pub size: u64,
    /// Of access, of the last change to the content, and of any change. In seconds since 1970.
    pub times: [u64; 3],
}

impl Stat {
    pub const FOLDER: u32 = 0x4000;
    pub const FILE: u32 = 0x8000;

    pub(crate) fn plain(mode: u32, size: usize, modified: u64) -> Self {
        Self { mode, identity: [0; 5], size: size as u64, times: [modified; 3] }
    }

    /// The mode without the permissions.
    pub fn kind(self) -> u32 {
        self.mode & 0xf000
    }

    pub fn is_folder(self) -> bool {
        self.kind() == Self::FOLDER
    }

    pub fn is_file(self) -> bool {
        self.kind() == Self::FILE
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub name: String,
    /// As [`Stat::kind`].
    pub kind: u32,
    pub inode: u64,
    /// LittleFS tells it, and the desktop port does not.
    pub size: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpenMode {
    pub read: bool,
    pub write: bool,
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
    pub append: bool,
}

/// Paths are a program's own: `/` separates, and one that does not start with it starts in the current folder.
pub trait Files {
    fn stat(&mut self, path: &str) -> FileResult<Stat>;

    fn list(&mut self, path: &str) -> FileResult<Vec<Listed>>;

    /// What `os.statvfs` tells.
    fn space(&mut self, path: &str) -> FileResult<[u64; 10]>;

    fn make_folder(&mut self, path: &str) -> FileResult;

    fn remove_folder(&mut self, path: &str) -> FileResult;

    fn remove_file(&mut self, path: &str) -> FileResult;

    fn rename(&mut self, from: &str, to: &str) -> FileResult;

    fn change_folder(&mut self, path: &str) -> FileResult;

    fn current_folder(&mut self) -> FileResult<String>;

    fn open(&mut self, path: &str, mode: OpenMode) -> FileResult<Handle>;

    /// Gives how many bytes it read, which is zero only at the end.
    fn read(&mut self, file: Handle, target: &mut [u8]) -> FileResult<usize>;

    fn write(&mut self, file: Handle, bytes: &[u8]) -> FileResult<usize>;

    fn seek(&mut self, file: Handle, to: io::SeekFrom) -> FileResult<u64>;

    fn flush(&mut self, file: Handle) -> FileResult;

    fn close(&mut self, file: Handle) -> FileResult;

    fn read_whole(&mut self, path: &str) -> FileResult<Vec<u8>> {
        let size = self.stat(path)?.size;
        if size > MAX_FILE_BYTES as u64 {
            return Err(Errno::TOO_LARGE);
        }
        let file = self.open(path, OpenMode { read: true, ..OpenMode::default() })?;
        let (mut bytes, mut filled) = (vec![0; size as usize], 0);
        let result = loop {
            match self.read(file, &mut bytes[filled..]) {
                Ok(count @ 1..) => filled += count,
                end => break end,
            }
        };
        bytes.truncate(filled);
        self.close(file).and(result).map(|_| bytes)
    }
}
