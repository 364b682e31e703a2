//! An open file with its buffers, as C's `FILE`.

use std::io::SeekFrom;

use ferrule_lua::number::{is_space, parse_prefix};
use ferrule_machine::{Errno, FileResult, Files, Handle, Input, OpenMode, Stream};

use crate::vm::{Res, Vm};

const BUFFER_BYTES: usize = 4096;
const NOT_SEEKABLE: Errno = Errno(29);

#[derive(Clone, Copy)]
pub(super) enum Device {
    Input,
    Output(Stream),
    File(Handle, OpenMode),
}

pub(super) struct File {
    pub(super) device: Device,
    /// Read ahead, and how much of that the program has taken.
    input: Vec<u8>,
    taken: usize,
    output: Vec<u8>,
    pub(super) is_buffered: bool,
    /// It is removed when it is closed.
    pub(super) temporary_name: Option<String>,
    /// What went wrong in reading, since it was last taken.
    pub(super) fault: Option<Errno>,
}

impl Vm {
    /// The host's files on a hosted board, and otherwise the board's flash.
    pub(crate) fn with_files<T>(&mut self, work: impl FnOnce(&mut dyn Files) -> T) -> T {
        if self.board.hosted {
            return work(self.host.files());
        }
        let now = crate::library::os::now(self) as u64;
        work(&mut self.machine.flash.on(self.host.as_mut(), now))
    }
}

impl File {
    pub(super) fn new(device: Device) -> Self {
        Self {
            device,
            input: Vec::new(),
            taken: 0,
            output: Vec::new(),
            is_buffered: true,
            temporary_name: None,
            fault: None,
        }
    }

    fn unread(&self) -> &[u8] {
        &self.input[self.taken..]
    }

    fn take(&mut self, count: usize) -> &[u8] {
        self.taken += count;
        &self.input[self.taken - count..self.taken]
    }

    /// Says whether it got more.
    fn read_more(&mut self, vm: &mut Vm) -> Res<bool> {
        self.input.drain(..std::mem::take(&mut self.taken));
        vm.check_length(&self.input)?;
        vm.charge(BUFFER_BYTES / 32)?;
        let len = self.input.len();
        match self.device {
            Device::Input => match vm.host.read_input() {
                Input::Bytes(bytes) => self.input.extend(bytes),
                Input::End => {}
                Input::Interrupted => return vm.poll().map(|()| true),
            },
            Device::File(handle, mode) if mode.read => {
                self.input.resize(len + BUFFER_BYTES.max(len), 0);
                let count = self
                    .flush(vm)
                    .and_then(|()| vm.with_files(|files| files.read(handle, &mut self.input[len..])));
                self.input.truncate(len + count.unwrap_or(0));
                self.fault = count.err();
            }
            _ => self.fault = Some(Errno::BAD_HANDLE),
        }
        Ok(self.input.len() > len)
    }

    /// Fewer at the end of the file. With a count of zero it only looks for that end.
    pub(super) fn read(&mut self, vm: &mut Vm, count: usize) -> Res<Option<&[u8]>> {
        while self.unread().len() < count.max(1) && self.read_more(vm)? {}
        Ok((!self.unread().is_empty()).then(|| self.take(count.min(self.unread().len()))))
    }

    /// How many bytes come before the first that `ends` finds, or before the end of the file.
    fn measure(&mut self, vm: &mut Vm, ends: impl Fn(&[u8]) -> Option<usize>) -> Res<usize> {
        let mut searched = 0;
        loop {
            if let Some(offset) = ends(&self.unread()[searched..]) {
                return Ok(searched + offset);
            }
            searched = self.unread().len();
            if !self.read_more(vm)? {
                return Ok(searched);
            }
        }
    }

    pub(super) fn read_line(&mut self, vm: &mut Vm) -> Res<Option<&[u8]>> {
        let len = self.measure(vm, |bytes| memchr::memchr(b'\n', bytes))?;
        Ok((!self.unread().is_empty()).then(|| &self.take(self.unread().len().min(len + 1))[..len]))
    }

    pub(super) fn read_number(&mut self, vm: &mut Vm) -> Res<Option<f64>> {
        let spaces = self.measure(vm, |bytes| bytes.iter().position(|&byte| !is_space(byte)))?;
        self.take(spaces);
        let word = self.measure(vm, |bytes| {
            bytes.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte))
        })?;
        Ok(parse_prefix(&self.unread()[..word]).map(|(number, len)| {
            self.take(len);
            number
        }))
    }

    pub(super) fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> FileResult {
        match self.device {
            Device::Output(stream) => vm.host.write(stream, bytes),
            Device::File(_, mode) if mode.write => {
                if !self.unread().is_empty() {
                    self.seek(vm, SeekFrom::Current(0))?;
                }
                self.output.extend_from_slice(bytes);
                if !self.is_buffered || self.output.len() >= BUFFER_BYTES {
                    self.flush(vm)?;
                }
            }
            _ => return Err(Errno::BAD_HANDLE),
        }
        Ok(())
    }

    pub(super) fn flush(&mut self, vm: &mut Vm) -> FileResult {
        let (Device::File(handle, _), false) = (self.device, self.output.is_empty()) else { return Ok(()) };
        let output = std::mem::take(&mut self.output);
        vm.with_files(|files| {
            let mut rest = &output[..];
            while !rest.is_empty() {
                rest = &rest
                    [Some(files.write(handle, rest)?).filter(|&count| count > 0).ok_or(Errno::NO_SPACE)?..];
            }
            Ok(())
        })
    }

    /// As [`File::flush`], and other readers of a board's flash then see it too.
    pub(super) fn publish(&mut self, vm: &mut Vm) -> FileResult {
        self.flush(vm)?;
        match self.device {
            Device::File(handle, mode) if mode.write && !vm.board.hosted => {
                vm.with_files(|files| files.flush(handle))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn seek(&mut self, vm: &mut Vm, to: SeekFrom) -> FileResult<u64> {
        let Device::File(handle, _) = self.device else { return Err(NOT_SEEKABLE) };
        self.flush(vm)?;
        let to = if let SeekFrom::Current(by) = to {
            SeekFrom::Current(by.saturating_sub(self.unread().len() as i64))
        } else {
            to
        };
        let position = vm.with_files(|files| files.seek(handle, to))?;
        self.taken = self.input.len();
        Ok(position)
    }

    pub(super) fn close(&mut self, vm: &mut Vm) -> FileResult {
        let Device::File(handle, _) = self.device else { return Ok(()) };
        let result = self.flush(vm).and(vm.with_files(|files| files.close(handle)));
        self.temporary_name.take().map_or(result, |name| vm.with_files(|files| files.remove_file(&name)))
    }
}
