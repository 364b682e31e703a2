//! The board's address space: one fixed allocation that every address, right or wrong, falls inside.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::slice;

use crate::value::Value;

/// Addresses repeat at this distance. Pages that a program never touches cost the host nothing.
pub(super) const PERIOD: usize = 1 << 28;
pub(crate) const ADDRESS_MASK: u32 = PERIOD as u32 - 1;
/// The most words that one access may lie past the address it starts from.
pub(crate) const MAX_REACH: u32 = 1 << 20;
const LONGEST_IN_ROM: u32 = 1 << 16;
const WORDS: usize = PERIOD / 4 + MAX_REACH as usize;

/// The registers of the other threads' functions.
pub(crate) const THREAD_STACKS: Span = Span { address: 0x1c10_0000, len: 30 << 20 };
/// The registers of the main thread's functions.
pub(crate) const STACK: Span = Span { address: 0x1e00_0000, len: 16 << 20 };
/// The firmware's own text, which holds no addresses.
pub(crate) const ROM_TEXT: Span = Span { address: 0x1f00_0000, len: 4 << 20 };
/// The firmware's own objects. They cost no heap, and keep alive what they point to.
pub(crate) const ROM_OBJECTS: Span = Span { address: 0x1f80_0000, len: 4 << 20 };
pub(crate) const HEAP_START: u32 = 0x2000_4000;

/// Bytes in the board's memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) address: u32,
    pub(crate) len: u32,
}

impl Span {
    pub(crate) fn new(address: u32, len: usize) -> Self {
        Self { address, len: len as u32 }
    }

    pub(crate) fn end(self) -> u32 {
        self.address.wrapping_add(self.len)
    }

    /// The part from `start` up to `end`, as far as it exists.
    pub(crate) fn part(self, start: usize, end: usize) -> Self {
        let end = end.min(self.len as usize);
        let start = start.min(end);
        Self::new(self.address.wrapping_add(start as u32), end - start)
    }
}

pub(crate) struct Memory {
    words: NonNull<Value>,
    /// No object has more bytes.
    pub(crate) longest: u32,
}

#[inline(always)]
fn offset(address: u32) -> usize {
    address as usize % PERIOD
}

/// The offset of `span` and as much of its length as fits.
#[inline(always)]
fn clamp(span: Span) -> (usize, usize) {
    let start = offset(span.address);
    (start, (span.len as usize).min(PERIOD - start))
}

impl Memory {
    pub(crate) fn new(heap_bytes: u32) -> Self {
        Self {
            words: NonNull::from(vec![0u32; WORDS].leak()).cast(),
            longest: heap_bytes.max(LONGEST_IN_ROM),
        }
    }

    /// The word at `address`. The `MAX_REACH` words from there on are all inside the allocation.
    #[inline(always)]
    pub(crate) fn pointer(&self, address: u32) -> NonNull<Value> {
        // SAFETY: the offset is below `PERIOD`.
        unsafe { self.words.add(offset(address) / 4) }
    }

    /// The `index`th word of an object. Word 0 is its type.
    #[inline(always)]
    pub(crate) fn field(&self, object: Value, index: u8) -> Value {
        // SAFETY: `index` is within reach, and all bits are a valid `Value`.
        unsafe { self.pointer(object.0).add(index.into()).read() }
    }

    #[inline(always)]
    pub(crate) fn set_field(&mut self, object: Value, index: u8, value: Value) {
        // SAFETY: `index` is within reach, and `&mut self` rules out a borrowed slice.
        unsafe { self.pointer(object.0).add(index.into()).write(value) }
    }

    /// A field that holds a count or a raw address.
    #[inline(always)]
    pub(crate) fn word(&self, object: Value, index: u8) -> u32 {
        self.field(object, index).0
    }

    /// A field that counts parts of `part_bytes` each. Whatever it holds, they are no larger than the heap,
    /// so an overwritten object costs the host no more than a real one could.
    #[inline(always)]
    pub(crate) fn count(&self, object: Value, index: u8, part_bytes: u32) -> u32 {
        self.word(object, index).min(self.longest / part_bytes)
    }

    #[inline(always)]
    pub(crate) fn set_word(&mut self, object: Value, index: u8, word: u32) {
        self.set_field(object, index, Value(word));
    }

    /// The `index`th value of the array at `address`.
    #[inline(always)]
    pub(crate) fn item(&self, address: u32, index: u32) -> Value {
        self.field(Value(address.wrapping_add(index.wrapping_mul(4))), 0)
    }

    #[inline(always)]
    pub(crate) fn set_item(&mut self, address: u32, index: u32, value: Value) {
        self.set_field(Value(address.wrapping_add(index.wrapping_mul(4))), 0, value);
    }

    #[inline(always)]
    pub(crate) fn byte(&self, address: u32) -> u8 {
        self.bytes(Span { address, len: 1 })[0]
    }

    #[inline(always)]
    pub(crate) fn set_byte(&mut self, address: u32, byte: u8) {
        self.bytes_mut(Span { address, len: 1 })[0] = byte;
    }

    /// The number in the third and fourth words of an object.
    #[inline(always)]
    pub(crate) fn double(&self, object: Value) -> f64 {
        // SAFETY: both words are within reach, and all bits are a valid `f64`.
        unsafe { self.pointer(object.0).add(2).cast::<f64>().read_unaligned() }
    }

    #[inline(always)]
    pub(crate) fn set_double(&mut self, object: Value, number: f64) {
        // SAFETY: as in `set_field`.
        unsafe { self.pointer(object.0).add(2).cast::<f64>().write_unaligned(number) }
    }

    /// Writes a few words from `address` on.
    #[inline(always)]
    pub(crate) fn write<const N: usize>(&mut self, address: u32, words: [Value; N]) {
        const { assert!(N < 256) };
        // SAFETY: as in `set_field`.
        unsafe { self.pointer(address).cast().write(words) }
    }

    #[inline(always)]
    pub(crate) fn bytes(&self, span: Span) -> &[u8] {
        let (start, len) = clamp(span);
        // SAFETY: the range was clamped to the allocation, and writes need `&mut self`.
        unsafe { slice::from_raw_parts(self.words.cast::<u8>().add(start).as_ptr(), len) }
    }

    #[inline(always)]
    pub(crate) fn bytes_mut(&mut self, span: Span) -> &mut [u8] {
        let (start, len) = clamp(span);
        // SAFETY: the range was clamped to the allocation, and `&mut self` makes it the only borrow.
        unsafe { slice::from_raw_parts_mut(self.words.cast::<u8>().add(start).as_ptr(), len) }
    }

    #[inline(always)]
    pub(crate) fn values(&self, address: u32, count: u32) -> &[Value] {
        let count = (count as usize).min((PERIOD - offset(address)) / 4);
        // SAFETY: as in `bytes`; `pointer` aligns the address.
        unsafe { slice::from_raw_parts(self.pointer(address).as_ptr(), count) }
    }

    #[inline(always)]
    pub(crate) fn values_mut(&mut self, address: u32, count: u32) -> &mut [Value] {
        let count = (count as usize).min((PERIOD - offset(address)) / 4);
        // SAFETY: as in `bytes_mut`; `pointer` aligns the address.
        unsafe { slice::from_raw_parts_mut(self.pointer(address).as_ptr(), count) }
    }

    pub(crate) fn write_bytes(&mut self, address: u32, bytes: &[u8]) {
        let target = self.bytes_mut(Span::new(address, bytes.len()));
        target.copy_from_slice(&bytes[..target.len()]);
    }

    #[inline]
    pub(crate) fn write_values(&mut self, address: u32, values: &[Value]) {
        if values.len() <= 8 {
            return (0..).zip(values).for_each(|(place, &value)| self.set_item(address, place, value));
        }
        let target = self.values_mut(address, values.len() as u32);
        target.copy_from_slice(&values[..target.len()]);
    }

    /// Copies `from` to the address `to`. The two may overlap.
    #[inline]
    pub(crate) fn copy(&mut self, from: Span, to: u32) {
        let (source, len) = clamp(from);
        let (target, len) = clamp(Span::new(to, len));
        let bytes = self.words.cast::<u8>();
        // SAFETY: both ranges were clamped to the allocation.
        unsafe { bytes.add(source).copy_to(bytes.add(target), len) }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: this is the vector that `new` leaked.
        drop(unsafe { Vec::from_raw_parts(self.words.cast::<u32>().as_ptr(), WORDS, WORDS) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wild_addresses_stay_inside() {
        let mut memory = Memory::new(0);
        for address in [0, 3, 0x0fff_ffff, 0xffff_fffc, u32::MAX] {
            memory.set_field(Value(address), 255, Value::TRUE);
            assert_eq!(memory.field(Value(address), 255), Value::TRUE);
            assert!(memory.bytes(Span { address, len: u32::MAX }).len() <= PERIOD);
            memory.copy(Span { address, len: 64 }, u32::MAX);
        }
        assert_eq!(memory.values(0xffff_fff8, 100).len(), 2);
    }
}
