//! Files: the modules `os` and `vfs`, the table of mounts, the board's own filesystem, and its file objects.

pub(crate) mod file;
pub(crate) mod filesystem;
pub(crate) mod mounts;
pub(super) mod os;

use std::collections::{BTreeMap, VecDeque};

use ferrule_machine::{FileResult, Files, Handle, Listed};

use crate::heap::Memory;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// So many open files make the desktop port collect, since its large heap would not before they ran out.
const RESOURCES_PER_COLLECTION: usize = 256;

#[derive(Clone, Default)]
pub(crate) struct State {
    /// Blocks of a mount point and a filesystem. One at `/` is the last.
    mounts: Vec<Value>,
    /// The mount of the current folder, or null for the root above all mounts.
    current: Value,
    /// By the address of the object that each belongs to. They end when that is collected.
    resources: BTreeMap<u32, Resource>,
    resources_after_collection: usize,
    /// The address of a buffer in which a file shows the bytes ahead, once one was needed.
    window: u32,
    os: os::State,
}

#[derive(Clone)]
enum Resource {
    File(Handle),
    Listing(VecDeque<Listed>),
}

impl State {
    pub(super) fn add_roots(&self, roots: &mut Vec<Value>) {
        roots.extend(&self.mounts);
    }
}

impl Vm {
    /// Lends `work` the board's own filesystem: the host's, or the flash.
    fn try_files<T>(&mut self, work: impl FnOnce(&mut dyn Files, &mut Memory) -> T) -> T {
        if self.board.hosted {
            return work(self.host.files(), &mut self.mem);
        }
        let now = self.calendar_time().as_secs() + u64::from(self.board.epoch());
        work(&mut self.machine.flash.on(self.host.as_mut(), now), &mut self.mem)
    }

    /// The current folder of the board's own filesystem.
    pub(crate) fn current_folder(&mut self) -> Option<String> {
        self.try_files(|files, _| files.current_folder().ok())
    }

    fn with_files<T>(&mut self, work: impl FnOnce(&mut dyn Files, &mut Memory) -> FileResult<T>) -> Res<T> {
        self.try_files(work).map_err(|error| self.errno_error(error.0))
    }

    /// A str or bytes as the firmware's C code reads it: up to a zero byte.
    fn to_path(&mut self, value: Value) -> Res<String> {
        let mut path = self.to_string(value)?;
        path.truncate(path.find('\0').unwrap_or(path.len()));
        Ok(path)
    }

    /// A name as str, or as bytes if `like` is.
    fn new_name(&mut self, name: &str, like: Value) -> Res {
        if self.is_object(like, types::BYTES) {
            self.new_bytes(name.as_bytes())
        } else {
            self.new_str(name.as_bytes())
        }
    }

    /// An object of `bytes` that starts with these words, and is to own a resource.
    fn new_owner(&mut self, words: [Value; 2], bytes: usize) -> Res {
        let files = &self.modules.files;
        let is_crowded = files.resources.len() >= files.resources_after_collection + RESOURCES_PER_COLLECTION;
        if is_crowded && self.board.hosted && !self.heap.policy().manual {
            self.collect();
        }
        let owner = self.alloc(bytes)?;
        self.mem.write(owner, words);
        Ok(Value(owner))
    }

    fn release(&mut self, owner: u32) -> FileResult {
        match self.modules.files.resources.remove(&owner) {
            Some(Resource::File(handle)) => self.try_files(|files, _| files.close(handle)),
            _ => Ok(()),
        }
    }

    /// Closes the files that a collection freed, or at the end of a run all. As on the board, errors are lost.
    pub(crate) fn close_files(&mut self, is_gone: fn(&Self, Value) -> bool) {
        let owners = self.modules.files.resources.keys().copied();
        for owner in Vec::from_iter(owners.filter(|&owner| is_gone(self, Value(owner)))) {
            _ = self.release(owner);
        }
        self.modules.files.resources_after_collection = self.modules.files.resources.len();
    }
}
