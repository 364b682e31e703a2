//! `str` and `bytes`: type, hash, length and the address of the bytes. A str may be a QSTR instead.
//! A `bytearray` has its length and address in the same places, so the three share their methods.

mod builder;
mod encoding;
mod format;
mod letters;
mod operators;
mod percent;
mod repr;
mod search;
mod split;
pub(crate) mod utf8;

pub(crate) use builder::Builder;
pub(crate) use encoding::{BINARY_METHODS, HEX_METHOD, from_hex, to_hex};
pub(crate) use operators::{BYTES, BYTES_ITERATOR, STR, STR_ITERATOR};
pub(crate) use repr::print_quoted;

use crate::heap::Span;
use crate::native::{MANY, Member};
use crate::qstr::{self, Qstr};
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// The hash in the low half, or zero until it is needed, and the `ASCII` bit.
const HASH: u8 = 1;
const LEN: u8 = 2;
const DATA: u8 = 3;
/// Marks a str whose characters are one byte each.
const ASCII: u32 = 1 << 16;
const KEPT_SCRATCH_BYTES: usize = 1 << 16;

/// The methods of str, bytes and bytearray alike.
pub(crate) const METHODS: &[Member] = &[
    Member::function(q!(find), 2..=4, search::find_first),
    Member::function(q!(rfind), 2..=4, search::find_last),
    Member::function(q!(index), 2..=4, search::index_first),
    Member::function(q!(rindex), 2..=4, search::index_last),
    Member::function(q!(join), 2..=2, split::join),
    Member::function(q!(split), 1..=3, split::split),
    Member::keywords(q!(splitlines), 1..=MANY, split::split_lines),
    Member::function(q!(rsplit), 1..=3, split::split_from_end),
    Member::function(q!(startswith), 2..=4, |vm, args| search::has_affix(vm, args, <[u8]>::starts_with)),
    Member::function(q!(endswith), 2..=4, |vm, args| search::has_affix(vm, args, <[u8]>::ends_with)),
    Member::function(q!(strip), 1..=2, split::strip::<true, true>),
    Member::function(q!(lstrip), 1..=2, split::strip::<true, false>),
    Member::function(q!(rstrip), 1..=2, split::strip::<false, true>),
    Member::keywords(q!(format), 1..=MANY, format::format),
    Member::function(q!(replace), 3..=4, search::replace),
    Member::function(q!(count), 2..=4, search::count),
    Member::function(q!(partition), 2..=2, split::partition::<false>),
    Member::function(q!(rpartition), 2..=2, split::partition::<true>),
    Member::function(q!(center), 2..=2, letters::center),
    Member::function(q!(lower), 1..=1, |vm, args| letters::recase(vm, args, <[u8]>::make_ascii_lowercase)),
    Member::function(q!(upper), 1..=1, |vm, args| letters::recase(vm, args, <[u8]>::make_ascii_uppercase)),
    Member::function(q!(isspace), 1..=1, |vm, args| letters::all_are(vm, args, is_space)),
    Member::function(q!(isalpha), 1..=1, |vm, args| letters::all_are(vm, args, u8::is_ascii_alphabetic)),
    Member::function(q!(isdigit), 1..=1, |vm, args| letters::all_are(vm, args, u8::is_ascii_digit)),
    Member::function(q!(isupper), 1..=1, |vm, args| {
        letters::all_letters_are(vm, args, u8::is_ascii_uppercase)
    }),
    Member::function(q!(islower), 1..=1, |vm, args| {
        letters::all_letters_are(vm, args, u8::is_ascii_lowercase)
    }),
];

/// Unlike Rust's test, this one counts the vertical tab.
pub(crate) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// A str, bytes or bytearray, taken apart.
#[derive(Clone, Copy)]
struct Text {
    value: Value,
    of_type: Value,
    span: Span,
}

impl Text {
    #[inline(always)]
    fn of(vm: &Vm, value: Value) -> Self {
        let value = vm.native_part(value);
        Self { value, of_type: vm.type_of(value), span: vm.text_span(value) }
    }

    #[inline(always)]
    fn bytes(self, vm: &Vm) -> &[u8] {
        vm.mem.bytes(self.span)
    }

    fn len(self) -> usize {
        self.span.len as usize
    }

    fn is_str(self) -> bool {
        self.of_type == types::STR
    }

    #[inline(always)]
    fn is_indexed_by_byte(self, vm: &Vm) -> bool {
        match self.value.as_qstr() {
            Some(name) => vm.qstrs.get(name).ascii,
            None => !self.is_str() || vm.mem.word(self.value, HASH) & ASCII != 0,
        }
    }

    /// The index of the item that starts at a byte offset.
    #[inline]
    fn index_at(self, vm: &mut Vm, offset: usize) -> Res<usize> {
        if self.is_indexed_by_byte(vm) {
            return Ok(offset);
        }
        vm.charge_bytes(offset)?;
        Ok(utf8::count(vm.mem.bytes(self.span.part(0, offset))))
    }

    /// A new object of the same type, from byte offsets.
    #[inline]
    fn piece(self, vm: &mut Vm, start: usize, end: usize) -> Res {
        vm.new_text_from(self.of_type, self.span.part(start, end))
    }

    /// The bytes of `other`, if it is of a type that mixes with this one.
    #[inline]
    fn kindred(self, vm: &Vm, other: Value) -> Option<Span> {
        let mixes = match vm.type_of(other) {
            types::STR => self.is_str(),
            types::BYTES | types::BYTEARRAY => !self.is_str(),
            _ => false,
        };
        mixes.then(|| vm.text_span(other))
    }

    #[inline]
    fn argument(self, vm: &mut Vm, other: Value) -> Res<Span> {
        self.kindred(vm, other).ok_or_else(|| vm.wrong_text_type(other))
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn is_str(&self, value: Value) -> bool {
        value.as_qstr().is_some() || self.is_object(value, types::STR)
    }

    /// The bytes of a value that is known to be a str, bytes or bytearray.
    #[inline(always)]
    pub(crate) fn text_span(&self, text: Value) -> Span {
        match text.as_qstr() {
            Some(name) => self.qstrs.get(name).text,
            None => Span { address: self.mem.word(text, DATA), len: self.mem.count(text, LEN, 1) },
        }
    }

    /// The bytes, if `value` is exactly a str or bytes.
    #[inline]
    pub(crate) fn text_of(&self, value: Value) -> Option<Span> {
        (self.is_str(value) || self.is_object(value, types::BYTES)).then(|| self.text_span(value))
    }

    #[inline]
    pub(crate) fn to_text(&mut self, value: Value) -> Res<Span> {
        self.text_of(value).ok_or_else(|| self.wrong_text_type(value))
    }

    #[cold]
    fn wrong_text_type(&mut self, value: Value) -> Raised {
        let wanted = if self.is_str(value) { "bytes" } else { "str" };
        self.type_error(format!("can't convert '{}' object to {wanted} implicitly", self.type_name(value)))
    }

    /// Interns a str.
    pub(crate) fn to_name(&mut self, value: Value) -> Res<Qstr> {
        match value.as_qstr() {
            Some(name) => Ok(name),
            None if self.is_str(value) => self.intern_from(self.text_span(value)),
            None => Err(self.wrong_text_type(value)),
        }
    }

    fn intern_from(&mut self, text: Span) -> Res<Qstr> {
        let text = self.mem.bytes(text.part(0, qstr::MAX_LEN + 1));
        self.find_qstr(text).ok_or_else(|| text.to_vec()).or_else(|new| self.intern(&new))
    }

    /// The str of the one character in `text`, which is always interned.
    #[inline]
    fn character(&mut self, text: Span) -> Res {
        let byte = self.mem.byte(text.address);
        if !byte.is_ascii() {
            return self.intern_from(text).map(Value::from);
        }
        if let Some(known) = self.mem.item(self.rom.characters, byte.into()).present() {
            return Ok(known);
        }
        let character = self.intern(&[byte])?.into();
        self.mem.set_item(self.rom.characters, byte.into(), character);
        Ok(character)
    }

    /// A character of a str that is all ASCII, if that character has been interned.
    #[inline(always)]
    pub(super) fn quick_character(&self, text: Value, index: u32) -> Option<Value> {
        let text = Text { value: text, of_type: types::STR, span: self.text_span(text) };
        let byte = text.bytes(self).get(index as usize).filter(|_| text.is_indexed_by_byte(self))?;
        self.mem.item(self.rom.characters, u32::from(byte & 0x7f)).present()
    }

    /// The hash of a str or bytes.
    #[inline]
    pub(crate) fn text_hash(&mut self, text: Value) -> u16 {
        self.known_hash(text).unwrap_or_else(|| {
            let hash = self.board_hash(qstr::full_hash(self.mem.bytes(self.text_span(text))));
            self.mem.set_word(text, HASH, self.mem.word(text, HASH) | u32::from(hash));
            hash
        })
    }

    /// The hash of a str or bytes, if it was worked out before.
    #[inline(always)]
    pub(crate) fn known_hash(&self, text: Value) -> Option<u16> {
        let hash =
            text.as_qstr().map_or_else(|| self.mem.word(text, HASH) as u16, |name| self.qstrs.get(name).hash);
        (hash != 0).then_some(hash)
    }

    /// Equality of two values that are each a str or bytes.
    #[inline]
    pub(crate) fn same_text(&self, left: Value, right: Value) -> bool {
        left == right || self.mem.bytes(self.text_span(left)) == self.mem.bytes(self.text_span(right))
    }

    #[inline]
    pub(crate) fn init_text_object(&mut self, object: Value, of_type: Value, text: Span) {
        let flags = if of_type == types::STR && self.mem.bytes(text).is_ascii() { ASCII } else { 0 };
        self.mem.write(object.0, [of_type, Value(flags), Value(text.len), Value(text.address)]);
    }

    /// An object for bytes that are in memory already, at the start of an allocation or in ROM.
    #[inline]
    pub(crate) fn text_object(&mut self, of_type: Value, text: Span) -> Res {
        let object = Value(self.alloc(16)?);
        self.init_text_object(object, of_type, text);
        Ok(object)
    }

    /// Zeroed room for text and, as on the board, a terminator.
    #[inline]
    pub(crate) fn alloc_text(&mut self, len: usize) -> Res<Span> {
        let address = self.alloc(len.saturating_add(1))?;
        self.charge_bytes(len)?;
        Ok(Span::new(address, len))
    }

    /// Pays for going through some bytes, which takes the board about a unit of time each.
    #[inline]
    pub(crate) fn charge_bytes(&mut self, count: usize) -> Res<()> {
        self.charge(count.try_into().unwrap_or(i32::MAX))
    }

    /// The QSTR with this text, or else the hash for a new str, which is zero if it is left for later.
    #[inline]
    fn interned_or_hash(&self, text: &[u8]) -> Result<Qstr, u16> {
        if text.len() > qstr::MAX_LEN {
            return Err(0);
        }
        let hash = qstr::full_hash(text);
        self.find_hashed_qstr(text, hash).ok_or_else(|| self.board_hash(hash))
    }

    #[inline]
    fn hashed_str(&mut self, text: Span, hash: u16) -> Res {
        let object = self.text_object(types::STR, text)?;
        self.mem.set_word(object, HASH, self.mem.word(object, HASH) | u32::from(hash));
        Ok(object)
    }

    /// Makes a str, bytes or bytearray that owns room from `alloc_text`. Its encoding is not checked.
    #[inline]
    pub(crate) fn finish_text(&mut self, of_type: Value, text: Span) -> Res {
        match of_type {
            types::STR => match self.interned_or_hash(self.mem.bytes(text)) {
                Ok(name) => {
                    self.free(text.address);
                    Ok(name.into())
                }
                Err(hash) => self.hashed_str(text, hash),
            },
            types::BYTEARRAY => self.new_object(super::array::bytearray_over(text)),
            _ => self.text_object(of_type, text),
        }
    }

    /// Lends `work` an empty buffer outside the heap, which is reused from call to call.
    #[inline]
    pub(crate) fn with_scratch<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<u8>) -> Res<T>) -> Res<T> {
        let mut buffer = std::mem::take(&mut self.scratch);
        let result = work(self, &mut buffer);
        if buffer.capacity() <= KEPT_SCRATCH_BYTES {
            buffer.clear();
            self.scratch = buffer;
        }
        result
    }

    /// A str, bytes or bytearray of what `write` prints.
    #[inline]
    pub(crate) fn build_text(
        &mut self,
        of_type: Value,
        write: impl FnOnce(&mut Self, &mut Vec<u8>) -> Res<()>,
    ) -> Res {
        self.with_scratch(|vm, out| {
            write(vm, out)?;
            let text = vm.place_text(out)?;
            vm.finish_text(of_type, text)
        })
    }

    #[inline]
    pub(crate) fn place_text(&mut self, text: &[u8]) -> Res<Span> {
        let room = self.alloc_text(text.len())?;
        self.mem.write_bytes(room.address, text);
        Ok(room)
    }

    #[inline]
    fn duplicate_text(&mut self, text: Span) -> Res<Span> {
        let room = self.alloc_text(text.len as usize)?;
        self.mem.copy(text, room.address);
        Ok(room)
    }

    /// Raises `UnicodeError` for text that is not UTF-8.
    pub(crate) fn new_str(&mut self, text: &[u8]) -> Res {
        if !utf8::is_valid(text) {
            return Err(self.bare_error(types::UNICODE_ERROR));
        }
        match self.interned_or_hash(text) {
            Ok(name) => Ok(name.into()),
            Err(hash) => self.place_text(text).and_then(|copy| self.hashed_str(copy, hash)),
        }
    }

    /// As `new_str`, of a copy of bytes in the board's memory.
    #[inline]
    pub(crate) fn new_str_from(&mut self, text: Span) -> Res {
        self.check_utf8(text)?;
        match self.interned_or_hash(self.mem.bytes(text)) {
            Ok(name) => Ok(name.into()),
            Err(hash) => self.duplicate_text(text).and_then(|copy| self.hashed_str(copy, hash)),
        }
    }

    #[inline]
    pub(crate) fn check_utf8(&mut self, text: Span) -> Res<()> {
        if utf8::is_valid(self.mem.bytes(text)) { Ok(()) } else { Err(self.bare_error(types::UNICODE_ERROR)) }
    }

    pub(crate) fn new_bytes(&mut self, bytes: &[u8]) -> Res {
        let copy = self.place_text(bytes)?;
        self.text_object(types::BYTES, copy)
    }

    /// A str, bytes or bytearray with a copy of bytes in the board's memory.
    #[inline]
    pub(crate) fn new_text_from(&mut self, of_type: Value, text: Span) -> Res {
        match of_type {
            types::STR => self.new_str_from(text),
            types::BYTEARRAY => self.new_bytearray_from(text),
            _ => self.duplicate_text(text).and_then(|copy| self.text_object(types::BYTES, copy)),
        }
    }

    /// A bytearray's methods give bytes for this, as on the board.
    fn empty_text(&self, of_type: Value) -> Value {
        if of_type == types::STR { q!("").into() } else { self.rom.empty_bytes }
    }
}
