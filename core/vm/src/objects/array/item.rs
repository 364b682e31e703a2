//! Values stored as C types, for `array`, `memoryview` and `struct`. Sizes are a 32-bit board's.

use num_bigint::BigInt;

use crate::heap::Span;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// A C type, by its typecode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Item(pub(super) u8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// Converts between a number and the little-endian reading of its `size` stored bytes.
    #[inline(always)]
    fn arrange(self, bits: u64, size: usize) -> u64 {
        match self {
            Self::Little => bits,
            Self::Big => bits.swap_bytes() >> (64 - 8 * size),
        }
    }
}

impl Item {
    pub(super) const BYTE: Self = Self(b'B');

    #[inline]
    pub(crate) fn of(typecode: u8) -> Option<Self> {
        let is_integer = matches!(typecode.to_ascii_lowercase(), b'b' | b'h' | b'i' | b'l' | b'q');
        (is_integer || matches!(typecode, b'e' | b'f' | b'd' | b'O' | b'P' | b'S')).then_some(Self(typecode))
    }

    pub(crate) fn typecode(self) -> u8 {
        self.0
    }

    /// In bytes. It is the alignment too.
    #[inline(always)]
    pub(crate) fn size(self) -> usize {
        match self.0 {
            b'b' | b'B' => 1,
            b'h' | b'H' | b'e' => 2,
            b'q' | b'Q' | b'd' => 8,
            _ => 4,
        }
    }

    /// The item's bits. Those above its size are arbitrary.
    #[inline(always)]
    pub(crate) fn load(self, vm: &Vm, address: u32, order: ByteOrder) -> u64 {
        let stored = vm.mem.bytes(Span::new(address, 8)).first_chunk().copied().unwrap_or_default();
        order.arrange(u64::from_le_bytes(stored), self.size())
    }

    /// What the bits mean, if this is an integer type that `i64` covers.
    #[inline(always)]
    pub(super) fn integer(self, bits: u64) -> Option<i64> {
        Some(match self.0 {
            b'B' => (bits as u8).into(),
            b'b' => (bits as i8).into(),
            b'H' => (bits as u16).into(),
            b'h' => (bits as i16).into(),
            b'I' | b'L' | b'P' => (bits as u32).into(),
            b'i' | b'l' => (bits as i32).into(),
            b'q' => bits as i64,
            _ => return None,
        })
    }

    #[inline(always)]
    pub(crate) fn read(self, vm: &mut Vm, address: u32, order: ByteOrder) -> Res {
        let bits = self.load(vm, address, order);
        match self.0 {
            _ if let Some(number) = self.integer(bits) => vm.new_int(number),
            b'f' => vm.new_float(f32::from_bits(bits as u32).into()),
            b'd' => vm.new_float(f64::from_bits(bits)),
            _ => self.decode_rare(vm, bits),
        }
    }

    fn decode_rare(self, vm: &mut Vm, bits: u64) -> Res {
        match self.0 {
            b'e' => vm.new_float(from_half(bits as u16)),
            b'O' => to_object(vm, Value(bits as u32)),
            b'S' => {
                let memory = Span::new(bits as u32, vm.heap.total_bytes());
                vm.new_str_from(memory.part(0, memchr::memchr(0, vm.mem.bytes(memory)).unwrap_or(0)))
            }
            _ if let Ok(number) = bits.try_into() => vm.new_int(number),
            _ => vm.new_big_int(&BigInt::from(bits)),
        }
    }

    /// The bits that stand for `value`. An integer that does not fit is cut, as on the board.
    #[inline(always)]
    pub(crate) fn encode(self, vm: &mut Vm, value: Value) -> Res<u64> {
        Ok(match self.0 {
            b'f' => (vm.to_float(value)? as f32).to_bits().into(),
            b'd' => vm.to_float(value)?.to_bits(),
            b'e' => to_half(vm.to_float(value)? as f32).into(),
            b'O' => value.0.into(),
            _ if let Some(number) = value.as_small() => number as u64,
            _ if vm.is_object(value, types::INT) => vm.to_wrapped_i64(value)? as u64,
            _ => vm.to_int(value)? as u64,
        })
    }

    #[inline(always)]
    pub(crate) fn store(self, vm: &mut Vm, address: u32, bits: u64, order: ByteOrder) {
        let Some(place) = vm.mem.bytes_mut(Span::new(address, 8)).first_chunk_mut::<8>() else { return };
        let bytes = order.arrange(bits, self.size()).to_le_bytes();
        match self.size() {
            1 => place[0] = bytes[0],
            2 => place[..2].copy_from_slice(&bytes[..2]),
            4 => place[..4].copy_from_slice(&bytes[..4]),
            _ => *place = bytes,
        }
    }
}

impl Vm {
    #[cold]
    pub(crate) fn bad_typecode(&mut self) -> Raised {
        self.value_error("bad typecode")
    }
}

/// Keeps the VM's own markers out of a program's hands.
fn to_object(vm: &mut Vm, word: Value) -> Res {
    let is_marker = word == Value::NULL || !word.is_address() && vm.type_of(word) == types::OBJECT;
    if is_marker { Err(vm.corrupt()) } else { Ok(vm.keep(word)) }
}

fn from_half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff);
    let magnitude = match i32::from(bits >> 10 & 0x1f) {
        0 => fraction * 2f64.powi(-24),
        0x1f if fraction == 0.0 => f64::INFINITY,
        0x1f => f64::NAN,
        exponent => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

/// With the firmware's rounding: halves go up, and neither a carry nor a modest overflow is caught.
fn to_half(number: f32) -> u16 {
    let bits = number.to_bits();
    let fraction = ((bits & 0x7f_ffff) + 0x1000) >> 13;
    let magnitude = match (bits >> 23 & 0xff) as i32 - 112 {
        143 => 0x7c00 | fraction,
        64.. => 0x7c00,
        exponent @ 0.. => (exponent as u32) << 10 | fraction,
        exponent @ -11.. => ((fraction | 0x400) >> -exponent).div_ceil(2),
        -112 => fraction,
        _ => 0,
    };
    (bits >> 16 & 0x8000 | magnitude) as u16
}
