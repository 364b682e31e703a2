//! The computer's files, as a recorded run sees them.

use std::io;

use super::Pages;
use super::recorder::Recorder;
use crate::{Errno, FileResult, Files, Handle, Host, Listed, OpenMode, Stat};

fn length<T>(answer: &FileResult<Vec<T>>) -> usize {
    answer.as_ref().map_or(0, |items| size_of_val(&items[..]))
}

impl Recorder {
    /// For a call that leaves the host as it was.
    pub(super) fn look<T: Clone + PartialEq + 'static>(
        &mut self,
        bytes: impl FnOnce(&T) -> usize,
        call: impl FnOnce(&mut dyn Host) -> T,
    ) -> T {
        if self.is_inert() { call(self.host.as_mut()) } else { self.ask(None, bytes, |host, _| call(host)) }
    }

    /// For a call that inert work is refused.
    fn touch<T: Clone + PartialEq + 'static>(
        &mut self,
        bytes: impl FnOnce(&FileResult<T>) -> usize,
        call: impl FnOnce(&mut dyn Files, &mut Pages) -> FileResult<T>,
    ) -> FileResult<T> {
        self.pages().wishes.effect = true;
        if self.is_inert() {
            return Err(Errno::READ_ONLY);
        }
        self.ask(None, bytes, |host, pages| call(host.files(), pages))
    }

    fn change<T: Clone + PartialEq + 'static>(
        &mut self,
        call: impl FnOnce(&mut dyn Files) -> FileResult<T>,
    ) -> FileResult<T> {
        self.touch(|_| 0, |files, pages| call(files).inspect(|_| pages.note_change()))
    }
}

impl Pages {
    fn note_change(&mut self) {
        self.last_change = self.at.calls + 1;
    }

    fn note_use(&mut self, file: Handle) {
        self.open_files.entry(file).or_insert((self.at.calls, 0)).1 = self.at.calls;
    }
}

impl Files for Recorder {
    fn stat(&mut self, path: &str) -> FileResult<Stat> {
        self.look(size_of_val, |host| host.files().stat(path))
    }

    fn list(&mut self, path: &str) -> FileResult<Vec<Listed>> {
        self.look(length, |host| host.files().list(path))
    }

    fn space(&mut self, path: &str) -> FileResult<[u64; 10]> {
        self.look(size_of_val, |host| host.files().space(path))
    }

    fn current_folder(&mut self) -> FileResult<String> {
        self.look(|_| 0, |host| host.files().current_folder())
    }

    fn read_whole(&mut self, path: &str) -> FileResult<Vec<u8>> {
        self.look(length, |host| host.files().read_whole(path))
    }

    fn make_folder(&mut self, path: &str) -> FileResult {
        self.change(|files| files.make_folder(path))
    }

    fn remove_folder(&mut self, path: &str) -> FileResult {
        self.change(|files| files.remove_folder(path))
    }

    fn remove_file(&mut self, path: &str) -> FileResult {
        self.change(|files| files.remove_file(path))
    }

    fn rename(&mut self, from: &str, to: &str) -> FileResult {
        self.change(|files| files.rename(from, to))
    }

    fn change_folder(&mut self, path: &str) -> FileResult {
        self.change(|files| files.change_folder(path))
    }

    fn flush(&mut self, file: Handle) -> FileResult {
        self.touch(|_| 0, |files, _| files.flush(file))
    }

    fn write(&mut self, file: Handle, bytes: &[u8]) -> FileResult<usize> {
        self.change(|files| files.write(file, bytes))
    }

    fn open(&mut self, path: &str, mode: OpenMode) -> FileResult<Handle> {
        let open = |files: &mut dyn Files, pages: &mut Pages| {
            let file = files.open(path, mode)?;
            pages.note_use(file);
            if mode.create || mode.truncate {
                pages.note_change();
            }
            Ok(file)
        };
        self.touch(|_| 0, open)
    }

    fn read(&mut self, file: Handle, target: &mut [u8]) -> FileResult<usize> {
        let bytes = self.touch(length, |files, pages| {
            pages.note_use(file);
            files.read(file, target).map(|count| target[..count].to_vec())
        })?;
        Ok(target.iter_mut().zip(bytes).map(|(place, byte)| *place = byte).count())
    }

    fn seek(&mut self, file: Handle, to: io::SeekFrom) -> FileResult<u64> {
        let seek = |files: &mut dyn Files, pages: &mut Pages| {
            pages.note_use(file);
            files.seek(file, to)
        };
        self.touch(|_| 0, seek)
    }

    fn close(&mut self, file: Handle) -> FileResult {
        let close = |files: &mut dyn Files, pages: &mut Pages| {
            pages.note_use(file);
            let uses = pages.open_files.remove(&file).filter(|_| !pages.is_closed);
            pages.closed_files.extend(uses);
            files.close(file)
        };
        self.touch(|_| 0, close)
    }
}
