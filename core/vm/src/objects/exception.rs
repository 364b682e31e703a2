//! Exceptions and their tracebacks. Making one never fails: with no heap left it loses its message,
//! as on the board.

use std::borrow::Cow;
use std::io::Write;

use super::tuple;
use crate::TracebackEntry;
use crate::heap::Span;
use crate::native::{Args, MANY};
use crate::protocol::{Attribute, Style};
use crate::qstr::Qstr;
use crate::types::{self, TypeDef, flag};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

const TRACEBACK_LEN: u8 = 1;
/// For each frame, the innermost first: file, line and function.
const TRACEBACK: u8 = 2;
const ARGS: u8 = 3;

/// Places in the emergency buffer, which starts with room for two frames of a traceback.
const EMERGENCY_ARGS: usize = 24;
const EMERGENCY_STR: usize = 36;
const EMERGENCY_TEXT: usize = 52;
/// The firmware keeps fixed messages compressed, and needs room for its longest to unpack any of them.
const UNPACKED_TEXT_BYTES: usize = 74;

pub(crate) const fn kind(name: Qstr, base: Value) -> TypeDef {
    TypeDef {
        base,
        construct: Some(construct),
        print: Some(print_message),
        attribute: Some(attribute),
        set_attribute: Some(set_attribute),
        ..TypeDef::named(name)
    }
}

fn construct(vm: &mut Vm, class: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 0..=MANY)?;
    Ok(vm.new_exception(class, args))
}

fn print_message(vm: &mut Vm, out: &mut Vec<u8>, exception: Value, _: Style) -> Res<()> {
    let args = vm.mem.field(exception, ARGS);
    let items = tuple::items(vm, args);
    let [first, second] = [0, 1].map(|place| items.get(vm, place));
    if vm.is_object(exception, types::OS_ERROR)
        && items.len <= 2
        && let Some(number) = first.and_then(Value::as_small)
        && let Some(name) = vm.errno_name(number)
    {
        _ = write!(out, "[Errno {number}] {name}{}", if second.is_some() { ": " } else { "" });
        return second.map_or(Ok(()), |detail| vm.print(out, detail, Style::Str));
    }
    let first = first.filter(|&first| !vm.cannot_unpack(first));
    first.map_or(Ok(()), |first| vm.print(out, if second.is_some() { args } else { first }, Style::Str))
}

fn attribute(vm: &mut Vm, exception: Value, name: Qstr) -> Res<Option<Attribute>> {
    Ok(match name {
        q!(args) => Some(vm.mem.field(exception, ARGS).into()),
        q!(value) | q!(errno) => Some(vm.exception_value(exception).into()),
        _ => None,
    })
}

fn set_attribute(vm: &mut Vm, exception: Value, name: Qstr, value: Value) -> Res<bool> {
    let clears = name == q!(__traceback__) && value == Value::NONE;
    if clears {
        vm.mem.set_word(exception, TRACEBACK_LEN, 0);
    }
    Ok(clears)
}

impl Vm {
    /// `class` must be a built-in exception type.
    pub(crate) fn new_exception(&mut self, class: Value, args: &[Value]) -> Value {
        let exception = self.try_alloc(16).map_or(self.rom.emergency_exception, Value);
        let args =
            self.try_new_tuple(args).or_else(|| self.emergency_tuple(args)).unwrap_or(self.rom.empty_tuple);
        self.mem.write(exception.0, [class, Value::NULL, Value::NULL, args]);
        exception
    }

    /// The emergency buffer from `start` on, if that is at least `bytes` long.
    fn emergency_room(&self, start: usize, bytes: usize) -> Option<Span> {
        Some(self.modules.emergency_buffer.part(start, usize::MAX)).filter(|room| room.len as usize >= bytes)
    }

    /// Whether this is a fixed message that neither the heap nor the emergency buffer has room to show.
    fn cannot_unpack(&self, message: Value) -> bool {
        let buffer = self.modules.emergency_buffer.address;
        self.heap.policy().locks > 0
            && message.0 == buffer + EMERGENCY_STR as u32
            && self.text_span(message).address != buffer + EMERGENCY_TEXT as u32
            && self.emergency_room(EMERGENCY_TEXT, UNPACKED_TEXT_BYTES).is_none()
    }

    fn emergency_tuple(&mut self, args: &[Value]) -> Option<Value> {
        let words = [&[types::TUPLE, Value(args.len() as u32)], args].concat();
        let room = self.emergency_room(EMERGENCY_ARGS, size_of_val(&words[..]))?;
        self.mem.write_values(room.address, &words);
        Some(Value(room.address))
    }

    #[cold]
    pub(crate) fn bare_error(&mut self, class: Value) -> Raised {
        Raised(self.new_exception(class, &[]))
    }

    /// An exception whose one argument is a value, such as a `KeyError` or an `OSError`.
    #[cold]
    pub(crate) fn error_with(&mut self, class: Value, argument: Value) -> Raised {
        Raised(self.new_exception(class, &[argument]))
    }

    /// A fixed message is part of the firmware, and a formatted one takes heap.
    #[cold]
    pub(crate) fn error(&mut self, class: Value, message: impl Into<Cow<'static, str>>) -> Raised {
        let text = self.message_text(message.into());
        Raised(self.new_exception(class, text.as_slice()))
    }

    fn message_text(&mut self, message: Cow<'static, str>) -> Option<Value> {
        let object =
            Value(self.try_alloc(16).or_else(|| Some(self.emergency_room(EMERGENCY_STR, 16)?.address))?);
        let text = match message {
            Cow::Borrowed(fixed) => {
                let key = (fixed.as_ptr().addr(), fixed.len());
                let text =
                    self.rom.messages.get(&key).copied().unwrap_or_else(|| self.rom_text(fixed.as_bytes()));
                self.rom.messages.insert(key, text);
                text
            }
            Cow::Owned(formatted) => {
                let bytes = formatted.len() + 1;
                let room = self.try_alloc(bytes).map(|address| Span::new(address, bytes));
                let room = room.or_else(|| self.emergency_room(EMERGENCY_TEXT, 16))?;
                let len = formatted.floor_char_boundary(room.len as usize - 1);
                self.mem.write_bytes(room.address, &formatted.as_bytes()[..len]);
                room.part(0, len)
            }
        };
        self.init_text_object(object, types::STR, text);
        Some(object)
    }

    #[cold]
    pub(crate) fn type_error(&mut self, message: impl Into<Cow<'static, str>>) -> Raised {
        self.error(types::TYPE_ERROR, message)
    }

    #[cold]
    pub(crate) fn value_error(&mut self, message: impl Into<Cow<'static, str>>) -> Raised {
        self.error(types::VALUE_ERROR, message)
    }

    /// For an object that makes no sense, which on the board would be a crash.
    #[cold]
    pub(crate) fn corrupt(&mut self) -> Raised {
        self.error(types::RUNTIME_ERROR, "the program's memory is corrupt")
    }

    pub(crate) fn is_exception_type(&self, value: Value) -> bool {
        self.is_object(value, types::TYPE) && self.has_flag(value, flag::EXCEPTION)
    }

    pub(crate) fn is_exception(&self, value: Value) -> bool {
        self.is_exception_type(self.type_of(self.native_part(value)))
    }

    /// What `raise value` raises.
    pub(crate) fn to_raised(&mut self, value: Value) -> Raised {
        match if self.is_exception_type(value) { self.call(value, &[]) } else { Ok(value) } {
            Ok(exception) if self.is_exception(exception) => Raised(exception),
            Ok(_) => self.type_error("exceptions must derive from BaseException"),
            Err(raised) => raised,
        }
    }

    /// The first argument, or `None`.
    pub(crate) fn exception_value(&self, exception: Value) -> Value {
        tuple::items(self, self.mem.field(self.native_part(exception), ARGS))
            .get(self, 0)
            .unwrap_or(Value::NONE)
    }

    /// `function` is null where the board names none. With no heap for it, the entry is left out.
    pub(crate) fn add_traceback(&mut self, exception: Value, file: Qstr, line: u32, function: Value) {
        let exception = self.native_part(exception);
        if exception == self.rom.generator_exit {
            return;
        }
        let len = self.traceback_len(exception);
        let (old, bytes) = (self.mem.word(exception, TRACEBACK), (len as usize + 1) * 12);
        let emergency = self.emergency_room(0, EMERGENCY_ARGS).map(|room| room.address);
        let entries = match old {
            0 => self.try_alloc(bytes).or(emergency),
            _ if Some(old) == emergency => emergency.filter(|_| bytes <= EMERGENCY_ARGS),
            _ if self.heap.size_of(old) >= Some(bytes) => Some(old),
            _ => self.try_realloc(old, bytes),
        };
        let Some(entries) = entries else { return };
        self.mem.write(entries + len * 12, [file.into(), Value::small(line as i32), function]);
        self.mem.set_word(exception, TRACEBACK, entries);
        self.mem.set_word(exception, TRACEBACK_LEN, len + 1);
    }

    pub(crate) fn traceback_len(&self, exception: Value) -> u32 {
        self.mem.count(exception, TRACEBACK_LEN, 12)
    }

    /// The outermost frame first.
    fn traceback(&self, exception: Value) -> Vec<TracebackEntry> {
        let exception = self.native_part(exception);
        let words = self.mem.values(self.mem.word(exception, TRACEBACK), self.traceback_len(exception) * 3);
        let text = |name: Value| name.as_qstr().map(|name| self.qstr_text(name)).unwrap_or_default();
        let entry = |&[file, line, function]: &[Value; 3]| TracebackEntry {
            file: text(file),
            line: line.as_small().unwrap_or(0) as u32,
            function: text(function),
        };
        words.as_chunks().0.iter().rev().map(entry).collect()
    }

    /// `repr(exception)`.
    pub(crate) fn print_exception_call(&mut self, out: &mut Vec<u8>, exception: Value) -> Res<()> {
        out.extend_from_slice(self.type_name(exception).as_bytes());
        self.print(out, self.mem.field(self.native_part(exception), ARGS), Style::Repr)
    }

    /// The last line of a traceback, without its line end.
    pub(crate) fn print_exception_summary(&mut self, out: &mut Vec<u8>, exception: Value) -> Res<()> {
        let class = self.type_of(exception);
        let is_custom = self.has_flag(class, flag::CLASS) && self.lookup(class, q!(__repr__)).entry.is_some();
        if is_custom || !self.is_exception(exception) {
            return self.print(out, exception, Style::Repr);
        }
        _ = write!(out, "{}: ", self.type_name(exception));
        print_message(self, out, self.native_part(exception), Style::Str)
    }

    /// A traceback up to its last line.
    pub(crate) fn print_traceback_frames(&self, out: &mut Vec<u8>, exception: Value) -> Vec<TracebackEntry> {
        let entries = if self.is_exception(exception) { self.traceback(exception) } else { Vec::new() };
        print_frames(out, &entries);
        entries
    }
}

pub(crate) fn print_frames(out: &mut Vec<u8>, entries: &[TracebackEntry]) {
    if !entries.is_empty() {
        out.extend_from_slice(b"Traceback (most recent call last):\n");
    }
    for TracebackEntry { file, line, function } in entries {
        let separator = if function.is_empty() { "" } else { ", in " };
        _ = writeln!(out, "  File \"{file}\", line {line}{separator}{function}");
    }
}
