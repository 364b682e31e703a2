//! The board's files. A relative path starts in the folder that the board is in after `boot.py`.

use anyhow::{Context, bail, ensure};
use sha2::{Digest, Sha256};

use super::session::Session;
use super::{literal, printable};

/// Small enough for the heap of any board.
const PIECE_BYTES: usize = 1024;
/// A file is written under this name in its own folder, and gets its real one when it is whole.
const DRAFT: &str = ".ferrule-upload";
const MAX_DEPTH: usize = 32;
/// More than any board's flash.
pub const MAX_BYTES: u64 = 64 << 20;

/// Names and contents come back in hex, where no byte is a key of the raw REPL or a line's end.
const HELPERS: &str = "\
import os, hashlib, binascii
def _hex(data):
 return str(binascii.hexlify(data), 'ascii')
def _size(path):
 try:
  info = os.stat(path)
 except OSError:
  return 'none'
 return 'folder' if info[0] & 0x4000 else info[6]
def _list(folder):
 for entry in os.ilistdir(folder) if folder else os.ilistdir():
  print(_hex(entry[0].encode()))
def _hash(path):
 digest = hashlib.sha256()
 with open(path, 'rb') as file:
  while True:
   piece = file.read(512)
   if not piece:
    return _hex(digest.digest())
   digest.update(piece)
";

#[derive(Debug, PartialEq, Eq)]
pub enum Kind {
    Missing,
    Folder,
    File(u64),
}

pub struct Entry {
    pub path: String,
    /// A folder has none.
    pub size: Option<u64>,
}

pub struct Flash {
    pub session: Session,
}

impl Flash {
    pub fn open(device: &str) -> anyhow::Result<Self> {
        let mut session = Session::open(device)?;
        session.soft_reset()?;
        session.execute(HELPERS)?;
        Ok(Self { session })
    }

    fn call(&mut self, function: &str, path: &str) -> anyhow::Result<String> {
        Ok(self.session.execute(&format!("print({function}({}))", literal::text(path)))?.trim().to_owned())
    }

    pub fn kind(&mut self, path: &str) -> anyhow::Result<Kind> {
        Ok(match self.call("_size", path)?.as_str() {
            "none" => Kind::Missing,
            "folder" => Kind::Folder,
            size => Kind::File(size.parse().map_err(|_| self.session.garbled())?),
        })
    }

    /// Whether the board has this file, with these contents.
    pub fn holds(&mut self, path: &str, contents: &[u8]) -> anyhow::Result<bool> {
        Ok(self.kind(path)? == Kind::File(contents.len() as u64)
            && from_hex(&self.call("_hash", path)?).is_some_and(|it| it[..] == Sha256::digest(contents)[..]))
    }

    /// The file at `path`, or all that is in that folder at any depth, sorted.
    pub fn walk(&mut self, path: &str) -> anyhow::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        match if path.is_empty() { Kind::Folder } else { self.kind(path)? } {
            Kind::Missing => {
                bail!("the board has no {}: `ferrule device ls` lists its files", printable(path))
            }
            Kind::File(size) => entries.push(Entry { path: path.into(), size: Some(size) }),
            Kind::Folder => self.walk_folder(path, 0, &mut entries)?,
        }
        Ok(entries)
    }

    fn walk_folder(&mut self, folder: &str, depth: usize, entries: &mut Vec<Entry>) -> anyhow::Result<()> {
        ensure!(depth < MAX_DEPTH, "the board's folders are nested more than {MAX_DEPTH} deep");
        let listing = self.session.execute(&format!("_list({})", literal::text(folder)))?;
        let names: Option<Vec<_>> = listing.lines().map(|it| String::from_utf8(from_hex(it)?).ok()).collect();
        let mut names = names.ok_or_else(|| self.session.garbled())?;
        names.sort();
        let separator = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
        for name in names.iter().filter(|name| !matches!(name.as_str(), "" | "." | "..")) {
            let path = format!("{folder}{separator}{name}");
            match self.kind(&path)? {
                Kind::Missing => {}
                Kind::File(size) => entries.push(Entry { path, size: Some(size) }),
                Kind::Folder => {
                    entries.push(Entry { path: path.clone(), size: None });
                    self.walk_folder(&path, depth + 1, entries)?;
                }
            }
        }
        Ok(())
    }

    /// `progress` is told how many bytes have come.
    pub fn read(&mut self, path: &str, mut progress: impl FnMut(usize)) -> anyhow::Result<Vec<u8>> {
        self.session.execute(&format!("_file = open({}, 'rb')", literal::text(path)))?;
        let mut contents = Vec::new();
        loop {
            let piece = self.session.execute(&format!("print(_hex(_file.read({PIECE_BYTES})))"))?;
            let piece = from_hex(piece.trim()).ok_or_else(|| self.session.garbled())?;
            if piece.is_empty() {
                break;
            }
            contents.extend(piece);
            ensure!(contents.len() as u64 <= MAX_BYTES, "it is over {} MiB", MAX_BYTES >> 20);
            progress(contents.len());
        }
        self.session.execute("_file.close()")?;
        ensure!(self.holds(path, &contents)?, "it was damaged on the way: check the cable and try again");
        Ok(contents)
    }

    /// The old file stays as it is until the new one is on the board and has the right hash.
    pub fn write(&mut self, path: &str, contents: &[u8], progress: impl FnMut(usize)) -> anyhow::Result<()> {
        ensure!(self.kind(path)? != Kind::Folder, "the board has a folder of that name");
        for (end, _) in path.match_indices('/') {
            let folder = &path[..end];
            match self.kind(folder)? {
                Kind::Folder => {}
                Kind::Missing => drop(self.call("os.mkdir", folder)?),
                Kind::File(_) => bail!("{} is a file on the board", printable(folder)),
            }
        }
        let draft = format!("{}{DRAFT}", path.trim_end_matches(|it| it != '/'));
        if let Err(error) = self.write_draft(&draft, contents, progress) {
            self.discard(&draft);
            return Err(error);
        }
        self.session.execute(&format!("os.rename({}, {})", literal::text(&draft), literal::text(path)))?;
        Ok(())
    }

    fn write_draft(
        &mut self,
        draft: &str,
        contents: &[u8],
        mut progress: impl FnMut(usize),
    ) -> anyhow::Result<()> {
        self.session.execute(&format!("_file = open({}, 'wb')", literal::text(draft)))?;
        for (index, piece) in contents.chunks(PIECE_BYTES).enumerate() {
            self.session.execute(&format!("_file.write({})", literal::bytes(piece)))?;
            progress(index * PIECE_BYTES + piece.len());
        }
        self.session.execute("_file.close()")?;
        ensure!(self.holds(draft, contents)?, "it was damaged on the way: check the cable and try again");
        Ok(())
    }

    /// Frees the room that a failed upload took. If the board is out of reach, the next upload does.
    fn discard(&mut self, draft: &str) {
        let code = format!("try:\n _file.close()\nfinally:\n os.remove({})", literal::text(draft));
        let _ = self.session.regain_prompt().and_then(|()| self.session.execute(&code));
    }

    pub fn remove(&mut self, path: &str) -> anyhow::Result<()> {
        self.call("os.remove", path).map(drop).with_context(|| format!("cannot delete {}", printable(path)))
    }
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok()).collect()
}
