//! An open file of the board's own filesystem.

use std::io::{SeekFrom, Write};

use ferrule_machine::{FileResult, Handle, OpenMode};

use super::Resource;
use crate::heap::Span;
use crate::modules::console;
use crate::modules::errno::{EINVAL, ESPIPE};
use crate::native::Member;
use crate::protocol::stream::{self, Control, StreamDef};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// On the Pico a file holds a cache of 1 KiB.
const FLASH_FILE_BYTES: usize = 1148;
const WINDOW_BYTES: usize = 512;
/// The field that says whether writing is refused, on a read-only mount.
const IS_READ_ONLY: u8 = 1;

pub(crate) const TEXT: TypeDef = file_type(q!(TextIOWrapper), true);
pub(crate) const BINARY: TypeDef = file_type(q!(FileIO), false);

const fn file_type(name: Qstr, is_text: bool) -> TypeDef {
    TypeDef {
        print: Some(|vm, out, this, _| {
            _ = write!(out, "<io.{}", vm.type_name(this));
            if vm.board.hosted {
                _ = write!(out, " {}", open_handle(vm, this).map_or(-1, |handle| handle.0 as i32));
            }
            out.push(b'>');
            Ok(())
        }),
        next: Some(stream::next_line),
        stream: Some(StreamDef { read: Some(read), write: Some(write), control, is_text, peek: Some(peek) }),
        members: &[
            stream::READ_METHODS,
            stream::WRITE_METHODS,
            stream::SEEK_METHODS,
            stream::CLOSE_METHODS,
            METHODS,
        ],
        ..TypeDef::named(name)
    }
}

const METHODS: &[Member] = &[
    Member::function(q!(readlines), 1..=1, |vm, args| vm.new_list_of(args[0])),
    Member::function(q!(__del__), 1..=1, |vm, args| {
        stream::control(vm, args[0], Control::Close).map(|_| Value::NONE)
    }),
    Member::function(q!(fileno), 1..=1, |vm, args| Ok(Value::small(handle(vm, args[0])?.0 as i32)))
        .only_on(|board| board.hosted),
];

/// The desktop port lets later letters override earlier ones, and has no `x`.
fn parse_mode(vm: &mut Vm, letters: &str) -> Res<OpenMode> {
    let mut mode = OpenMode::default();
    let creating = OpenMode { write: true, create: true, ..mode };
    for letter in letters.bytes() {
        let chosen = match letter {
            b'r' => OpenMode { read: true, ..OpenMode::default() },
            b'w' => OpenMode { truncate: true, ..creating },
            b'a' => OpenMode { append: true, ..creating },
            b'x' if !vm.board.hosted => OpenMode { exclusive: true, ..creating },
            b'+' => OpenMode { read: true, write: true, ..mode },
            _ => continue,
        };
        if letter != b'+' && mode != OpenMode::default() && !vm.board.hosted {
            return Err(vm.bare_error(types::VALUE_ERROR));
        }
        mode = chosen;
    }
    Ok(OpenMode { read: mode.read || !mode.write, ..mode })
}

/// What to open: a path, or on the desktop port the number of a file that is open.
pub(super) enum Source {
    Path(String),
    Number(u32),
}

pub(super) fn open(vm: &mut Vm, source: Source, letters: Value, is_read_only: bool) -> Res {
    let letters = vm.to_path(letters)?;
    let mode = parse_mode(vm, &letters)?;
    super::filesystem::check_writable(vm, is_read_only && mode.write)?;
    let is_binary = letters.rfind('b') > letters.rfind('t');
    if let Source::Number(number @ ..=console::STDERR) = source {
        let text = console::new_stream(vm, number)?;
        return if is_binary { vm.attribute(text, q!(buffer)) } else { Ok(text) };
    }
    let of_type = if is_binary { types::BINARY_FILE } else { types::TEXT_FILE };
    let file =
        vm.new_owner([of_type, is_read_only.into()], if vm.board.hosted { 8 } else { FLASH_FILE_BYTES })?;
    let handle = match source {
        Source::Path(path) => vm.with_files(|files, _| files.open(&path, mode))?,
        Source::Number(number) => Handle(number),
    };
    vm.modules.files.resources.insert(file.0, Resource::File(handle));
    Ok(file)
}

fn open_handle(vm: &Vm, this: Value) -> Option<Handle> {
    match vm.modules.files.resources.get(&this.0)? {
        Resource::File(handle) => Some(*handle),
        Resource::Listing(_) => None,
    }
}

fn handle(vm: &mut Vm, this: Value) -> Res<Handle> {
    open_handle(vm, this).ok_or_else(|| match vm.board.hosted {
        true => vm.value_error("I/O operation on closed file"),
        false => vm.bare_error(types::VALUE_ERROR),
    })
}

/// Whether a file of the desktop port has this number.
pub(crate) fn is_open(vm: &mut Vm, number: u32) -> bool {
    vm.host.files().flush(Handle(number)).is_ok()
}

fn read(vm: &mut Vm, this: Value, target: Span) -> Res<Option<usize>> {
    let file = handle(vm, this)?;
    vm.with_files(|files, memory| files.read(file, memory.bytes_mut(target))).map(Some)
}

fn write(vm: &mut Vm, this: Value, source: Span) -> Res<Option<usize>> {
    let file = handle(vm, this)?;
    let is_read_only = vm.mem.field(this, IS_READ_ONLY) == Value::TRUE;
    super::filesystem::check_writable(vm, is_read_only && !vm.board.hosted)?;
    vm.with_files(|files, memory| files.write(file, memory.bytes(source))).map(Some)
}

fn peek(vm: &mut Vm, this: Value) -> Res<Span> {
    let file = handle(vm, this)?;
    if vm.modules.files.window == 0 {
        vm.modules.files.window = vm.in_rom(|vm| vm.alloc(WINDOW_BYTES))?;
    }
    let window = Span::new(vm.modules.files.window, WINDOW_BYTES);
    vm.with_files(|files, memory| -> FileResult<Span> {
        // A pipe cannot take back what was read.
        let Ok(position) = files.seek(file, SeekFrom::Current(0)) else { return Ok(Span::default()) };
        let count = files.read(file, memory.bytes_mut(window))?;
        files.seek(file, SeekFrom::Start(position)).map(|_| window.part(0, count))
    })
}

fn control(vm: &mut Vm, this: Value, request: Control) -> Res<u32> {
    match request {
        Control::Close => vm.release(this.0).map(|()| 0).map_err(|error| vm.errno_error(error.0)),
        Control::Flush => {
            let file = handle(vm, this)?;
            vm.with_files(|files, _| files.flush(file)).map(|()| 0)
        }
        Control::Seek { offset, whence } => {
            let file = handle(vm, this)?;
            let to = match whence {
                0 => SeekFrom::Start(offset as u64),
                1 => SeekFrom::Current(offset.into()),
                2 => SeekFrom::End(offset.into()),
                _ if vm.board.hosted => return Err(vm.errno_error(EINVAL)),
                _ => SeekFrom::Current(0),
            };
            let position = vm.with_files(|files, _| files.seek(file, to))?;
            position.try_into().map_err(|_| vm.errno_error(ESPIPE))
        }
        Control::FileNumber if vm.board.hosted => handle(vm, this).map(|file| file.0),
        _ => Err(vm.errno_error(EINVAL)),
    }
}
