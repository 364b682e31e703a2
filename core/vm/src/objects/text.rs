//! `str` and `bytes`: type, hash, length and the address of the bytes. A str may be a QSTR instead.

use crate::heap::Span;
use crate::qstr::{self, Qstr};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

const HASH: u8 = 1;
const LEN: u8 = 2;
const DATA: u8 = 3;

pub(crate) const STR: TypeDef = TypeDef {
    print: Some(|vm, out, value, _| {
        out.extend_from_slice(vm.mem.bytes(vm.text_span(value)));
        Ok(())
    }),
    ..TypeDef::named(q!(str))
};
pub(crate) const BYTES: TypeDef = TypeDef::named(q!(bytes));

impl Vm {
    #[inline(always)]
    pub(crate) fn is_str(&self, value: Value) -> bool {
        value.as_qstr().is_some() || self.is_object(value, types::STR)
    }

    /// The bytes of a value that is known to be a str or bytes.
    #[inline(always)]
    pub(crate) fn text_span(&self, text: Value) -> Span {
        match text.as_qstr() {
            Some(name) => self.qstrs.get(name).text,
            None => Span { address: self.mem.word(text, DATA), len: self.mem.word(text, LEN) },
        }
    }

    /// The bytes, if `value` is exactly a str or bytes.
    #[inline]
    pub(crate) fn text_of(&self, value: Value) -> Option<Span> {
        (self.is_str(value) || self.is_object(value, types::BYTES)).then(|| self.text_span(value))
    }

    pub(crate) fn to_text(&mut self, value: Value) -> Res<Span> {
        self.text_of(value).ok_or_else(|| {
            self.type_error(format!("can't convert '{}' object to str implicitly", self.type_name(value)))
        })
    }

    /// Interns a str.
    pub(crate) fn to_name(&mut self, value: Value) -> Res<Qstr> {
        if let Some(name) = value.as_qstr() {
            return Ok(name);
        }
        let text = self.to_text(value)?;
        let text = self.mem.bytes(text).to_vec();
        self.intern(&text)
    }

    #[inline]
    pub(crate) fn text_hash(&self, text: Value) -> u16 {
        text.as_qstr().map_or_else(|| self.mem.word(text, HASH) as u16, |name| self.qstrs.get(name).hash)
    }

    /// Equality of two values that are each a str or bytes.
    #[inline]
    pub(crate) fn same_text(&self, left: Value, right: Value) -> bool {
        self.text_hash(left) == self.text_hash(right)
            && self.mem.bytes(self.text_span(left)) == self.mem.bytes(self.text_span(right))
    }

    pub(crate) fn init_text_object(&mut self, object: Value, of_type: Value, text: Span) {
        let hash = self.board_hash(qstr::full_hash(self.mem.bytes(text)));
        self.mem.write(object.0, [of_type, Value(hash.into()), Value(text.len), Value(text.address)]);
    }

    /// An object for bytes that are in memory already, at the start of an allocation or in ROM.
    pub(crate) fn text_object(&mut self, of_type: Value, text: Span) -> Res {
        let object = Value(self.alloc(16)?);
        self.init_text_object(object, of_type, text);
        Ok(object)
    }

    fn copy_text(&mut self, of_type: Value, text: &[u8]) -> Res {
        let address = self.alloc(text.len() + 1)?;
        self.mem.write_bytes(address, text);
        self.text_object(of_type, Span::new(address, text.len()))
    }

    pub(crate) fn new_str(&mut self, text: &[u8]) -> Res {
        match self.find_qstr(text) {
            Some(name) => Ok(name.into()),
            None => self.copy_text(types::STR, text),
        }
    }

    pub(crate) fn new_bytes(&mut self, bytes: &[u8]) -> Res {
        self.copy_text(types::BYTES, bytes)
    }
}
