//! The ESP8266's open files. Each method is also a function of `file`, for the one that was opened last.

use std::io::SeekFrom;

use ferrule_machine::{FileResult, Files, Handle, OpenMode};

use super::{make_folders_for, name};
use crate::heap::{Gc, Userdata};
use crate::native::Function;
use crate::nodemcu::modules::Module;
use crate::value::Value;
use crate::vm::{Res, Vm};

const CHUNK_BYTES: usize = 1024;

const METHODS: &[(&str, Function)] = &[
    ("close", close),
    ("read", read),
    ("readline", |vm| this(vm).and_then(|(file, _)| read_until(vm, file, CHUNK_BYTES, Some(b'\n')))),
    ("write", |vm| write(vm, b"")),
    ("writeline", |vm| write(vm, b"\n")),
    ("seek", seek),
    // Every write is flushed.
    ("flush", |vm| this(vm).and_then(|_| vm.give(Value::TRUE))),
];

pub(in crate::nodemcu) const ESP8266: &[Module] = &[
    Module {
        path: "file",
        functions: &[("open", open), ("getcontents", get_contents), ("putcontents", put_contents)],
        constants: &[],
    },
    Module { path: "file", functions: METHODS, constants: &[] },
    Module { path: "FlashFile", functions: METHODS, constants: &[] },
    Module { path: "FlashFile", functions: &[("__gc", close)], constants: &[] },
];

/// `None` once it is closed.
type Slot = Option<Open>;

#[derive(Clone, Copy)]
struct Open {
    handle: Handle,
    mode: OpenMode,
}

/// A mode that the firmware does not know, such as `wb`, only reads.
fn parse_mode(text: &[u8]) -> OpenMode {
    let (letter, is_both) = match *text {
        [letter @ (b'r' | b'w' | b'a'), b'+'] => (letter, true),
        [letter @ (b'w' | b'a')] => (letter, false),
        _ => (b'r', false),
    };
    let (only_reads, truncate, append) = (letter == b'r', letter == b'w', letter == b'a');
    let (read, write) = (only_reads || is_both, !only_reads || is_both);
    OpenMode { read, write, create: !only_reads, exclusive: false, truncate, append }
}

fn open_named(vm: &mut Vm, mode: OpenMode) -> Res<Option<Open>> {
    let name = name(vm, 1)?;
    let handle = vm.with_files(|files| {
        if mode.create {
            make_folders_for(files, &name);
        }
        let handle = files.open(&name, mode)?;
        files.flush(handle).map(|()| handle)
    });
    Ok(handle.ok().map(|handle| Open { handle, mode }))
}

fn open(vm: &mut Vm) -> Res<usize> {
    let mode = vm.optional(2, Vm::bytes_arg)?;
    let file = open_named(vm, parse_mode(mode.unwrap_or_default()))?;
    let file = file.map(|file| Value::from(vm.new_object::<Slot>("FlashFile", Some(file))));
    vm.firmware.last_file = file.map(|file| vm.root(file));
    vm.give(file)
}

/// The file that is meant, and the number of the argument after it.
fn target(vm: &mut Vm) -> Res<(Option<Gc<Userdata>>, usize)> {
    if vm.arg(1).is::<Userdata>() {
        return Ok((Some(vm.userdata_arg::<Slot>(1, "file.obj")?), 2));
    }
    Ok((vm.firmware.last_file.as_ref().and_then(|file| file.get().get()), 1))
}

fn this(vm: &mut Vm) -> Res<(Open, usize)> {
    let (file, next) = target(vm)?;
    Ok((file.and_then(|file| *file.held::<Slot>()).ok_or_else(|| vm.error("open a file first"))?, next))
}

fn close(vm: &mut Vm) -> Res<usize> {
    if let Some(file) = target(vm)?.0.and_then(|file| file.held::<Slot>().take()) {
        // Nothing is left to flush.
        _ = vm.with_files(|files| files.close(file.handle));
    }
    Ok(0)
}

fn read(vm: &mut Vm) -> Res<usize> {
    let (file, argument) = this(vm)?;
    let (most, end) = match vm.arg(argument).string().map(|end| end.bytes()) {
        Some(&[end]) => (CHUNK_BYTES, Some(end)),
        Some(_) => return Err(vm.error("wrong arg range")),
        None if vm.arg(argument).is_number() => (vm.int_arg(argument)?.max(0) as usize, None),
        None => (CHUNK_BYTES, None),
    };
    read_until(vm, file, most, end)
}

fn read_bytes(files: &mut dyn Files, file: Handle, most: usize, end: Option<u8>) -> FileResult<Vec<u8>> {
    let (mut bytes, mut chunk) = (Vec::new(), [0; CHUNK_BYTES]);
    while let count @ 1.. = files.read(file, &mut chunk[..CHUNK_BYTES.min(most - bytes.len())])? {
        let ended = chunk[..count].iter().position(|&byte| Some(byte) == end).map(|place| place + 1);
        bytes.extend(&chunk[..ended.unwrap_or(count)]);
        if let Some(taken) = ended {
            files.seek(file, SeekFrom::Current(taken as i64 - count as i64))?;
            break;
        }
    }
    Ok(bytes)
}

fn read_until(vm: &mut Vm, file: Open, most: usize, end: Option<u8>) -> Res<usize> {
    let bytes = file.mode.read.then(|| vm.with_files(|files| read_bytes(files, file.handle, most, end)).ok());
    let text = bytes.flatten().filter(|bytes| most == 0 || !bytes.is_empty()).map(|bytes| vm.string(bytes));
    vm.give(text)
}

/// Gives true or nil.
fn write_bytes(vm: &mut Vm, Open { handle, mode }: Open, bytes: &[u8]) -> Res<usize> {
    let is_written = mode.write
        && vm.with_files(|files| files.write(handle, bytes).and_then(|_| files.flush(handle))).is_ok();
    vm.give(is_written.then_some(true))
}

fn write(vm: &mut Vm, ending: &[u8]) -> Res<usize> {
    let (file, argument) = this(vm)?;
    let bytes = [vm.bytes_arg(argument)?, ending].concat();
    write_bytes(vm, file, &bytes)
}

/// It cannot go past either end.
fn seek(vm: &mut Vm) -> Res<usize> {
    let (Open { handle, .. }, argument) = this(vm)?;
    let (whence, offset) =
        (vm.choice_index(argument, "cur", &["set", "cur", "end"])?, vm.int_or(argument + 1, 0)?);
    let position = vm.with_files(|files| {
        let (here, end) = (files.seek(handle, SeekFrom::Current(0))?, files.seek(handle, SeekFrom::End(0))?);
        let wanted = [0, here, end][whence].checked_add_signed(offset.into());
        files.seek(handle, SeekFrom::Start(wanted.unwrap_or(here).min(end)))?;
        FileResult::Ok(wanted.filter(|&wanted| wanted <= end))
    });
    vm.give(position.ok().flatten().map(|position| position as i64))
}

fn with_whole(vm: &mut Vm, mode: &[u8], work: impl FnOnce(&mut Vm, Open) -> Res<usize>) -> Res<usize> {
    vm.firmware.last_file = None;
    let Some(file) = open_named(vm, parse_mode(mode))? else { return vm.give(Value::NIL) };
    let result = work(vm, file);
    _ = vm.with_files(|files| files.close(file.handle));
    result
}

fn get_contents(vm: &mut Vm) -> Res<usize> {
    with_whole(vm, b"r", |vm, file| read_until(vm, file, usize::MAX, None))
}

fn put_contents(vm: &mut Vm) -> Res<usize> {
    let bytes = vm.bytes_arg(2)?;
    with_whole(vm, b"w", |vm, file| write_bytes(vm, file, bytes))
}
