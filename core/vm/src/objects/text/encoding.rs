//! Making str and bytes from each other, from hexadecimal and from other values.

use super::{Builder, is_space, utf8};
use crate::heap::Span;
use crate::native::{Args, Member};
use crate::protocol::Style;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const STR_METHODS: &[Member] = &[Member::function(q!(encode), 1..=3, encode)];

/// Of bytes, bytearray and memoryview.
pub(crate) const HEX_METHOD: &[Member] =
    &[Member::function(q!(hex), 1..=2, |vm, args| to_hex(vm, types::STR, args))];

/// Of bytes and bytearray.
pub(crate) const BINARY_METHODS: &[Member] = &[
    Member::function(q!(fromhex), 2..=2, |vm, args| {
        let of_type = if vm.is_subclass(args[0], types::BYTEARRAY) { types::BYTEARRAY } else { types::BYTES };
        from_hex(vm, of_type, args[1])
    })
    .class_method(),
    Member::function(q!(decode), 1..=3, decode),
];

fn without_keywords<'a>(vm: &mut Vm, args: Args<'a>) -> Res<&'a [Value]> {
    if args.keywords.is_empty() {
        return Ok(args.positional);
    }
    let message = "keyword argument(s) not implemented - use normal args instead";
    Err(vm.error(types::NOT_IMPLEMENTED_ERROR, message))
}

pub(super) fn construct_str(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let positional = without_keywords(vm, args)?;
    args.check_count(vm, 0..=3)?;
    match *positional {
        [] => Ok(q!("").into()),
        [value] => vm.printed_str(value, Style::Str),
        _ => decode(vm, positional),
    }
}

impl Vm {
    /// `str(value)` or `repr(value)`.
    #[inline]
    pub(crate) fn printed_str(&mut self, value: Value, style: Style) -> Res {
        self.build_text(types::STR, |vm, out| vm.print_directly(out, value, style))
    }

    /// As `print`, with the commonest values spared the search for a method.
    #[inline]
    pub(crate) fn print_directly(&mut self, out: &mut Vec<u8>, value: Value, style: Style) -> Res<()> {
        if let Some(number) = value.as_small() {
            ferrule_numbers::write_int(out, number.into());
        } else if style == Style::Str && self.is_str(value) {
            out.extend_from_slice(self.mem.bytes(self.text_span(value)));
        } else {
            self.print(out, value, style)?;
        }
        Ok(())
    }
}

/// Whether the named encoding is ASCII, and not UTF-8.
fn is_ascii(vm: &mut Vm, encoding: Option<&Value>) -> Res<bool> {
    match encoding.map(|&name| vm.to_name(name)).transpose()? {
        None | Some(q!("utf-8") | q!(utf8)) => Ok(false),
        Some(q!(ascii)) => Ok(true),
        Some(other) => {
            Err(vm.error(types::LOOKUP_ERROR, format!("unknown encoding: {}", vm.qstr_text(other))))
        }
    }
}

fn decode(vm: &mut Vm, args: &[Value]) -> Res {
    let source = vm.to_buffer(args[0])?.span;
    let ascii = is_ascii(vm, args.get(1))?;
    let bytes = vm.mem.bytes(source);
    if !(if ascii { bytes.is_ascii() } else { utf8::is_valid(bytes) }) {
        return match args.get(2).and_then(|errors| errors.given()).map(|name| vm.to_name(name)).transpose()? {
            Some(q!(ignore)) => decode_leniently(vm, source, ascii, ""),
            Some(q!(replace)) => decode_leniently(vm, source, ascii, "\u{fffd}"),
            _ => Err(vm.bare_error(types::UNICODE_ERROR)),
        };
    }
    if !vm.is_object(args[0], types::BYTES) {
        return vm.new_str_from(source);
    }
    vm.interned_or_hash(bytes).map(Value::from).or_else(|hash| vm.hashed_str(source, hash))
}

fn decode_leniently(vm: &mut Vm, source: Span, ascii: bool, replacement: &str) -> Res {
    vm.build_text(types::STR, |vm, out| {
        let mut rest = vm.mem.bytes(source);
        while let Some(lead) = rest.first() {
            let scanned = if ascii && !lead.is_ascii() { Err(1) } else { utf8::scan(rest) };
            match scanned {
                Ok(len) => utf8::encode(out, utf8::decode(&rest[..len])),
                Err(_) => out.extend_from_slice(replacement.as_bytes()),
            }
            rest = &rest[scanned.unwrap_or_else(|len| len)..];
        }
        Ok(())
    })
}

fn encode(vm: &mut Vm, args: &[Value]) -> Res {
    let text = vm.text_span(vm.native_part(args[0]));
    if is_ascii(vm, args.get(1))? && !vm.mem.bytes(text).is_ascii() {
        return Err(vm.bare_error(types::UNICODE_ERROR));
    }
    vm.text_object(types::BYTES, text)
}

pub(super) fn construct_bytes(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    match *without_keywords(vm, args)? {
        [] => Ok(vm.rom.empty_bytes),
        [bytes, ..] if vm.is_object(bytes, types::BYTES) => Ok(bytes),
        [text, _] | [text, _, _] if vm.is_str(text) => encode(vm, args.positional),
        [text, ..] if vm.is_str(text) => Err(vm.type_error("string argument without an encoding")),
        [len] if let Some(len) = len.as_small() => {
            let len = usize::try_from(len).map_err(|_| vm.bare_error(types::VALUE_ERROR))?;
            let zeros = vm.alloc_text(len)?;
            vm.text_object(types::BYTES, zeros)
        }
        [source] if let Some(buffer) = vm.buffer_of(source) => vm.new_text_from(types::BYTES, buffer.span),
        [iterable] => bytes_of_items(vm, iterable),
        _ => Err(vm.type_error("wrong number of arguments")),
    }
}

fn bytes_of_items(vm: &mut Vm, iterable: Value) -> Res {
    let capacity = vm.try_len(iterable)?.unwrap_or(16);
    let mut bytes = Builder::new(vm, capacity)?;
    // Carrying the address keeps the room alive from turn to turn.
    vm.try_fold(iterable, Value(bytes.room.address), |vm, _, item| {
        let number = vm.to_int(item)?;
        let (byte, place) = (to_byte(vm, number)?, bytes.reserve(vm, 1)?);
        vm.mem.set_byte(place.address, byte);
        bytes.len += 1;
        Ok(std::ops::ControlFlow::Continue(Value(bytes.room.address)))
    })?;
    bytes.finish(vm, types::BYTES)
}

pub(super) fn to_byte(vm: &mut Vm, number: i32) -> Res<u8> {
    u8::try_from(number).map_err(|_| vm.value_error("bytes value out of range"))
}

/// Takes a buffer, and perhaps a separator.
pub(crate) fn to_hex(vm: &mut Vm, of_type: Value, args: &[Value]) -> Res {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let source = vm.to_buffer(args[0])?.span;
    if source.len == 0 {
        return Ok(vm.empty_text(of_type));
    }
    let separator = args.get(1).map(|&text| vm.to_text(text)).transpose()?;
    let separator = separator.map(|text| vm.mem.byte(text.address));
    vm.build_text(of_type, |vm, out| {
        for &byte in vm.mem.bytes(source) {
            out.extend(separator.filter(|_| !out.is_empty()));
            out.extend([byte >> 4, byte & 15].map(|digit| DIGITS[usize::from(digit)]));
        }
        Ok(())
    })
}

pub(crate) fn from_hex(vm: &mut Vm, of_type: Value, digits: Value) -> Res {
    let source = vm.to_buffer(digits)?.span;
    vm.build_text(of_type, |vm, out| {
        parse_hex(out, vm.mem.bytes(source)).ok_or_else(|| vm.value_error("non-hex digit"))
    })
}

fn parse_hex(out: &mut Vec<u8>, text: &[u8]) -> Option<()> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut rest = text.iter();
    while let Some(high) = rest.find(|byte| !is_space(byte)) {
        out.push((digit(high)? << 4 | digit(rest.next()?)?) as u8);
    }
    Some(())
}
