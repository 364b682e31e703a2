//! `io`

mod file;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::SeekFrom;
use std::rc::Rc;

use ferrule_machine::{Errno, FileResult, Handle, OpenMode, Stream};

use self::file::{Device, File};
use crate::heap::Userdata;
use crate::native::Entry;
use crate::value::Value;
use crate::vm::{Res, Root, Vm};

type Shared = Rc<RefCell<File>>;

/// What a file's userdata holds. It is empty once the file is closed.
struct Opened(Option<Shared>);

#[derive(Default)]
pub(super) struct State {
    /// The default input and output.
    defaults: Vec<Root>,
    standard_input: Option<Shared>,
    /// So that `os.exit` loses nothing that was written.
    open: BTreeMap<Handle, Shared>,
}

const INPUT: usize = 0;
const OUTPUT: usize = 1;

const FUNCTIONS: &[Entry] = &[
    Entry("close", close, None),
    Entry("flush", |vm| default_file(vm, OUTPUT).and_then(|file| flush(vm, &file)), None),
    Entry("input", |vm| choose_default(vm, INPUT, b"r"), None),
    Entry("lines", lines, None),
    Entry("open", open_file, None),
    Entry("output", |vm| choose_default(vm, OUTPUT, b"w"), None),
    Entry("popen", |vm| Err(vm.error("'popen' not supported: Ferrule starts no other programs")), None),
    Entry("read", |vm| default_file(vm, INPUT).and_then(|file| read(vm, &file, 1)), None),
    Entry("tmpfile", temporary_file, None),
    Entry("type", file_type, None),
    Entry("write", |vm| default_file(vm, OUTPUT).and_then(|file| write(vm, &file, 1)), None),
];

const METHODS: &[Entry] = &[
    Entry("close", close, None),
    Entry("flush", |vm| file_arg(vm).and_then(|file| flush(vm, &file)), None),
    Entry("lines", |vm| file_arg(vm).and_then(|_| give_lines(vm, vm.arg(1), false)), None),
    Entry("read", |vm| file_arg(vm).and_then(|file| read(vm, &file, 2)), None),
    Entry("seek", seek, None),
    Entry("setvbuf", set_buffering, None),
    Entry("write", |vm| file_arg(vm).and_then(|file| write(vm, &file, 2)), None),
    Entry(
        "__gc",
        |vm| vm.userdata_arg::<Opened>(1, "FILE*").map(|file| close_value(vm, file.into()).map_or(0, |_| 0)),
        None,
    ),
    Entry("__tostring", describe_file, None),
];

pub(super) fn open(vm: &mut Vm) {
    let metatable = vm.heap.table(0, 0);
    vm.set_field(vm.registry, "FILE*", metatable);
    vm.set_field(metatable, "__index", metatable);
    vm.add_functions(metatable, METHODS);
    let library = vm.add_library("io", FUNCTIONS);
    let devices = [Device::Input, Device::Output(Stream::Stdout), Device::Output(Stream::Stderr)];
    for (name, device) in ["stdin", "stdout", "stderr"].into_iter().zip(devices) {
        let file = wrap(vm, File::new(device));
        vm.set_field(library, name, file);
        let root = vm.root(file);
        vm.library.io.defaults.push(root);
    }
    vm.library.io.standard_input = opened(vm.library.io.defaults[INPUT].get());
}

pub(crate) fn close_all(vm: &mut Vm) {
    for file in std::mem::take(&mut vm.library.io.open).into_values() {
        if let Err(errno) = file.borrow_mut().close(vm) {
            vm.host.write(
                Stream::Stderr,
                format!("lua: cannot finish writing a file: {}\n", describe(errno)).as_bytes(),
            );
        }
    }
}

pub(crate) fn read_standard_input(vm: &mut Vm) -> Res<Vec<u8>> {
    let file = vm.library.io.standard_input.clone().expect("the library is open");
    Ok(file.borrow_mut().read(vm, usize::MAX)?.unwrap_or_default().to_vec())
}

/// C's `strerror`.
pub(crate) fn describe(errno: Errno) -> &'static str {
    match errno.0 {
        2 => "No such file or directory",
        9 => "Bad file descriptor",
        12 => "Cannot allocate memory",
        13 => "Permission denied",
        16 => "Device or resource busy",
        17 => "File exists",
        18 => "Invalid cross-device link",
        20 => "Not a directory",
        21 => "Is a directory",
        22 => "Invalid argument",
        24 => "Too many open files",
        27 => "File too large",
        28 => "No space left on device",
        29 => "Illegal seek",
        30 => "Read-only file system",
        32 => "Broken pipe",
        36 => "File name too long",
        39 => "Directory not empty",
        95 => "Operation not supported",
        _ => "Input/output error",
    }
}

/// Returns the value, or nil, a message and the error's number.
pub(super) fn give_result(vm: &mut Vm, result: FileResult<Value>, path: Option<&str>) -> Res<usize> {
    let Err(errno) = result else { return vm.give(result.ok()) };
    let message =
        vm.string(path.map_or(describe(errno).into(), |path| format!("{path}: {}", describe(errno))));
    vm.give_all(&[Value::NIL, message, errno.0.into()])
}

pub(super) fn path_arg(vm: &mut Vm, position: usize) -> Res<String> {
    Ok(String::from_utf8_lossy(ferrule_lua::before_nul(vm.string_arg(position)?.bytes())).into())
}

fn wrap(vm: &mut Vm, file: File) -> Value {
    let (device, file) = (file.device, Rc::new(RefCell::new(file)));
    if let Device::File(handle, _) = device {
        // Files that a program drops are closed by the collector, which should come before the host runs out.
        vm.heap.hasten(2 << 10);
        vm.library.io.open.insert(handle, file.clone());
    }
    let metatable = vm.field(vm.registry, "FILE*").table();
    vm.userdata(Opened(Some(file)), metatable).into()
}

fn opened(value: Value) -> Option<Shared> {
    value.get::<Userdata>()?.data::<Opened>()?.0.clone()
}

fn file_arg(vm: &mut Vm) -> Res<Shared> {
    opened(vm.userdata_arg::<Opened>(1, "FILE*")?.into())
        .ok_or_else(|| vm.error("attempt to use a closed file"))
}

fn default_file(vm: &mut Vm, which: usize) -> Res<Shared> {
    let file = opened(vm.library.io.defaults[which].get());
    file.ok_or_else(|| vm.error(format!("standard {} file is closed", ["input", "output"][which])))
}

fn open_path(vm: &mut Vm, path: &str, letters: &[u8]) -> FileResult<Value> {
    let (first, is_both) = (
        letters.first().filter(|first| b"rwa".contains(first)).ok_or(Errno::INVALID)?,
        letters.contains(&b'+'),
    );
    let [read, truncate, append] = [b'r', b'w', b'a'].map(|letter| *first == letter);
    let exclusive = !read && letters.contains(&b'x');
    let mode = OpenMode {
        read: read || is_both,
        write: !read || is_both,
        create: !read,
        exclusive,
        truncate,
        append,
    };
    let handle = vm.with_files(|files| files.open(path, mode))?;
    Ok(wrap(vm, File::new(Device::File(handle, mode))))
}

fn open_or_raise(vm: &mut Vm, letters: &[u8]) -> Res<Value> {
    let path = path_arg(vm, 1)?;
    open_path(vm, &path, letters)
        .map_err(|errno| vm.argument_error(1, &format!("{path}: {}", describe(errno))))
}

fn open_file(vm: &mut Vm) -> Res<usize> {
    let (path, letters) = (path_arg(vm, 1)?, vm.optional(2, Vm::string_arg)?);
    let result = open_path(vm, &path, letters.map_or(b"r", |letters| letters.bytes()));
    give_result(vm, result, Some(&path))
}

fn temporary_file(vm: &mut Vm) -> Res<usize> {
    let name = super::os::temporary_file(vm)?;
    let result = open_path(vm, &name, b"w+");
    if let Some(file) = result.ok().and_then(opened) {
        file.borrow_mut().temporary_name = Some(name);
    }
    give_result(vm, result, None)
}

fn choose_default(vm: &mut Vm, which: usize, letters: &[u8]) -> Res<usize> {
    if let Some(given) = vm.arg(1).present() {
        let file = if crate::metamethods::is_text(given) {
            open_or_raise(vm, letters)?
        } else {
            file_arg(vm).map(|_| given)?
        };
        vm.library.io.defaults[which] = vm.root(file);
    }
    vm.give(vm.library.io.defaults[which].get())
}

/// `None` for a standard file, or one that is closed.
fn close_value(vm: &mut Vm, value: Value) -> Option<FileResult> {
    let file = opened(value)?;
    let Device::File(handle, _) = file.borrow().device else { return None };
    value.get::<Userdata>()?.data::<Opened>()?.0 = None;
    vm.library.io.open.remove(&handle);
    Some(file.borrow_mut().close(vm))
}

fn close(vm: &mut Vm) -> Res<usize> {
    if vm.args().is_empty() {
        vm.push(vm.library.io.defaults[OUTPUT].get());
    }
    file_arg(vm)?;
    let Some(result) = close_value(vm, vm.arg(1)) else {
        let message = vm.string("cannot close standard file");
        return vm.give_all(&[Value::NIL, message]);
    };
    give_result(vm, result.map(|()| Value::TRUE), None)
}

fn file_type(vm: &mut Vm) -> Res<usize> {
    match vm.any_arg(1)?.get::<Userdata>().and_then(|userdata| Some(userdata.data::<Opened>()?.0.is_some())) {
        Some(is_open) => vm.give_string(if is_open { "file" } else { "closed file" }),
        None => vm.give(Value::NIL),
    }
}

fn describe_file(vm: &mut Vm) -> Res<usize> {
    let file = vm.userdata_arg::<Opened>(1, "FILE*")?.into();
    vm.give_string(format!("file ({})", opened(file).map_or("closed".into(), |_| super::base::address(file))))
}

fn lines(vm: &mut Vm) -> Res<usize> {
    if vm.arg(1).is_nil() {
        vm.push(vm.library.io.defaults[INPUT].get());
        return file_arg(vm).and_then(|_| give_lines(vm, vm.arg(1), false));
    }
    open_or_raise(vm, b"r").and_then(|file| give_lines(vm, file, true))
}

fn give_lines(vm: &mut Vm, file: Value, closes: bool) -> Res<usize> {
    let function = vm.function(next_line, &[file, closes.into()]);
    vm.give(function)
}

fn next_line(vm: &mut Vm) -> Res<usize> {
    let file = opened(vm.captured(0)).ok_or_else(|| vm.error("file is already closed"))?;
    if let Some(line) = file.borrow_mut().read_line(vm)? {
        return vm.give_string(line);
    }
    if let Some(errno) = file.borrow_mut().fault.take() {
        return Err(vm.error(describe(errno)));
    }
    if vm.captured(1).is_truthy() {
        close_value(vm, vm.captured(0));
    }
    Ok(0)
}

/// The formats are the arguments from `first` on.
fn read(vm: &mut Vm, file: &Shared, first: usize) -> Res<usize> {
    let (mut file, mut count) = (file.borrow_mut(), 0);
    if vm.args().len() < first {
        vm.give_string("*l")?;
    }
    for position in first..=vm.args().len() {
        let format = vm.arg(position);
        let bytes = match (format.number(), format.string().map(|format| format.bytes())) {
            (Some(size), _) => file.read(vm, crate::number::truncate(size) as usize)?,
            (_, Some([b'*', b'l', ..])) => file.read_line(vm)?,
            (_, Some([b'*', b'a', ..])) => Some(file.read(vm, usize::MAX)?.unwrap_or_default()),
            (_, Some([b'*', b'n', ..])) if let Some(number) = file.read_number(vm)? => {
                count += vm.give(Value::foreign_number(number))?;
                continue;
            }
            (_, Some([b'*', b'n', ..])) => None,
            (_, Some([b'*', ..])) => return Err(vm.argument_error(position, "invalid format")),
            _ => return Err(vm.argument_error(position, "invalid option")),
        };
        let Some(bytes) = bytes else {
            count += vm.give(Value::NIL)?;
            break;
        };
        count += vm.give_string(bytes)?;
    }
    file.fault.take().map_or(Ok(count), |errno| give_result(vm, Err(errno), None))
}

fn write(vm: &mut Vm, file: &Shared, first: usize) -> Res<usize> {
    let mut result = Ok(());
    for position in first..=vm.args().len() {
        let text = vm.string_arg(position)?;
        result = result.and_then(|()| file.borrow_mut().write(vm, text.bytes()));
        vm.charge(text.len() / 32)?;
    }
    give_result(vm, result.map(|()| Value::TRUE), None)
}

fn flush(vm: &mut Vm, file: &Shared) -> Res<usize> {
    let result = file.borrow_mut().publish(vm);
    give_result(vm, result.map(|()| Value::TRUE), None)
}

fn seek(vm: &mut Vm) -> Res<usize> {
    let (file, origin) = (file_arg(vm)?, vm.choice_arg(2, Some("cur"), &["set", "cur", "end"])?);
    let offset = vm.optional(3, Vm::integer_arg)?.unwrap_or(0);
    let to = match origin {
        "set" => u64::try_from(offset).map(SeekFrom::Start).map_err(|_| Errno::INVALID),
        "cur" => Ok(SeekFrom::Current(offset)),
        _ => Ok(SeekFrom::End(offset)),
    };
    let result = to.and_then(|to| file.borrow_mut().seek(vm, to));
    give_result(vm, result.map(|position| (position as f64).into()), None)
}

fn set_buffering(vm: &mut Vm) -> Res<usize> {
    let (file, mode) = (file_arg(vm)?, vm.choice_arg(2, None, &["no", "full", "line"])?);
    file.borrow_mut().is_buffered = mode == "full";
    flush(vm, &file)
}
