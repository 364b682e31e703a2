//! How a big int lies in memory: its type, its sign, its length in the board's 16-bit digits, and the
//! address of those. Allocations are whole blocks and padded with zeros, so the digits can be read as limbs.

use ferrule_numbers::Paced;
use ferrule_numbers::limbs::Limb;
use num_bigint::{BigInt, Sign};

use crate::clock::ALLOCATION_COST;
use crate::heap::Span;
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(crate) const NEGATIVE: u8 = 1;
pub(crate) const LEN: u8 = 2;
pub(crate) const DIGITS: u8 = 3;

pub(super) const DIGIT_BITS: u32 = 16;
pub(super) const DIGITS_PER_LIMB: usize = 4;

/// Products of limbs between two looks for Ctrl-C: some milliseconds' worth.
pub(super) const STEP: u64 = 1 << 22;
/// What the board takes for the digits of one limb, or of one product of two.
const LIMB_COST: u64 = 25;

/// What the board goes by when it sets aside digits for a result.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) negative: bool,
    /// In digits.
    pub(super) len: usize,
}

impl Shape {
    #[inline(always)]
    pub(super) fn of(wide: i128) -> Self {
        let bits = u128::BITS - wide.unsigned_abs().leading_zeros();
        Self { negative: wide < 0, len: bits.div_ceil(DIGIT_BITS) as usize }
    }
}

/// The size of an allocation for this many digits.
#[inline(always)]
pub(super) fn digit_bytes(digits: usize) -> usize {
    digits.max(2).saturating_mul(2)
}

#[inline(always)]
pub(super) fn to_small(wide: i128) -> Option<Value> {
    Value::try_small(wide.try_into().ok()?)
}

impl Vm {
    #[inline(always)]
    pub(super) fn shape(&self, int: Value) -> Shape {
        match int.as_small() {
            Some(small) => Shape::of(small.into()),
            None => Shape {
                negative: self.mem.word(int, NEGATIVE) != 0,
                len: self.mem.count(int, LEN, 2) as usize,
            },
        }
    }

    /// The value of an int whose magnitude is within 127 bits.
    #[inline(always)]
    pub(crate) fn wide_of(&self, value: Value) -> Option<i128> {
        if let Some(small) = value.as_small() {
            return Some(small.into());
        }
        if !self.is_object(value, types::INT) || self.mem.word(value, LEN) > u128::BITS / DIGIT_BITS {
            return None;
        }
        let digits = self.mem.bytes(Span::new(self.mem.word(value, DIGITS), size_of::<i128>()));
        let magnitude = Some(i128::from_le_bytes(*digits.first_chunk()?)).filter(|&bits| bits >= 0)?;
        Some(if self.mem.word(value, NEGATIVE) != 0 { -magnitude } else { magnitude })
    }

    #[inline(always)]
    pub(crate) fn unsigned_of(&self, value: Value) -> Option<u64> {
        if let Some(small) = value.as_small() {
            return small.try_into().ok();
        }
        let fits = self.is_object(value, types::INT)
            && self.mem.word(value, NEGATIVE) == 0
            && self.mem.word(value, LEN) <= DIGITS_PER_LIMB as u32;
        let digits = self.mem.field(value, DIGITS);
        fits.then(|| u64::from(self.mem.word(digits, 0)) | u64::from(self.mem.word(digits, 1)) << 32)
    }

    /// The magnitude of an int. That of a small one is put in `spare`.
    #[inline]
    pub(super) fn limbs<'a>(&'a self, int: Value, spare: &'a mut Limb) -> &'a [Limb] {
        let count = self.shape(int).len.div_ceil(DIGITS_PER_LIMB);
        if let Some(small) = int.as_small() {
            *spare = u64::from(small.unsigned_abs()).to_le_bytes();
            return &std::slice::from_ref(spare)[..count];
        }
        self.mem
            .bytes(Span::new(self.mem.word(int, DIGITS), count.saturating_mul(size_of::<Limb>())))
            .as_chunks()
            .0
    }

    pub(super) fn low_bits(&self, int: Value) -> i64 {
        let low = self.limbs(int, &mut Limb::default()).first().copied().map_or(0, i64::from_le_bytes);
        if self.shape(int).negative { low.wrapping_neg() } else { low }
    }

    fn words<'a>(&'a self, int: Value, spare: &'a mut Limb) -> impl DoubleEndedIterator<Item = u32> {
        self.limbs(int, spare).as_flattened().as_chunks().0.iter().copied().map(u32::from_le_bytes)
    }

    /// `float(int)`.
    pub(crate) fn int_to_float(&self, int: Value) -> f64 {
        self.float.words_to_float(self.shape(int).negative, self.words(int, &mut Limb::default()))
    }

    pub(super) fn load_big(&self, int: Value) -> BigInt {
        let sign = if self.shape(int).negative { Sign::Minus } else { Sign::Plus };
        BigInt::new(sign, self.words(int, &mut Limb::default()).collect())
    }

    /// A big int with room for `digits`, which one of the `fill` functions completes.
    pub(super) fn reserve_big(&mut self, digits: usize) -> Res {
        let int = self.new_object([types::INT, Value::NULL, Value::NULL, Value::NULL])?;
        let address = self.alloc(digit_bytes(digits))?;
        self.mem.set_word(int, DIGITS, address);
        Ok(int)
    }

    /// Makes a big int of two allocations, which need not be cleared.
    #[inline(always)]
    pub(super) fn assemble_wide(&mut self, int: Value, digits: u32, wide: i128) -> Value {
        if let Some(small) = to_small(wide) {
            return small;
        }
        let shape = Shape::of(wide);
        self.mem
            .write(int.0, [types::INT, Value(shape.negative.into()), Value(shape.len as u32), Value(digits)]);
        let word = |shift: u32| Value((wide.unsigned_abs() >> shift) as u32);
        self.mem.write(digits, [word(0), word(32), word(64), word(96)]);
        int
    }

    /// Completes a reserved int, and gives it or the small int of the same value.
    pub(super) fn fill_wide(&mut self, int: Value, wide: i128) -> Value {
        self.assemble_wide(int, self.mem.word(int, DIGITS), wide)
    }

    /// As [`Vm::fill_wide`], from a magnitude that may have zero limbs on top.
    pub(super) fn fill(&mut self, int: Value, negative: bool, magnitude: &[Limb]) -> Value {
        let Some(top) = magnitude.iter().rposition(|&limb| limb != Limb::default()) else {
            return Value::small(0);
        };
        let top_word = i128::from(u64::from_le_bytes(magnitude[top]));
        if top == 0 {
            return self.fill_wide(int, if negative { -top_word } else { top_word });
        }
        self.mem.write_bytes(self.mem.word(int, DIGITS), magnitude[..=top].as_flattened());
        self.mem.set_word(int, NEGATIVE, negative.into());
        self.mem.set_word(int, LEN, (top * DIGITS_PER_LIMB + Shape::of(top_word).len) as u32);
        int
    }

    pub(super) fn fill_big(&mut self, int: Value, value: &BigInt) -> Value {
        let limbs: Vec<Limb> = value.iter_u64_digits().map(u64::to_le_bytes).collect();
        self.fill(int, value.sign() == Sign::Minus, &limbs)
    }

    /// An int with room for at least `digits`.
    pub(super) fn store_big(&mut self, value: &BigInt, digits: usize) -> Res {
        let int = self.reserve_big(digits.max(value.bits().div_ceil(DIGIT_BITS.into()) as usize))?;
        Ok(self.fill_big(int, value))
    }

    /// As [`Vm::new_int`], for values such as a `u64`.
    pub(crate) fn new_wide_int(&mut self, wide: i128) -> Res {
        if let Some(small) = to_small(wide) {
            return Ok(small);
        }
        let int = self.reserve_big(Shape::of(wide).len)?;
        Ok(self.fill_wide(int, wide))
    }

    /// An int that is not small, if that needs no collection.
    #[inline(always)]
    pub(crate) fn quick_wide_int(&mut self, wide: impl Into<i128>) -> Option<Value> {
        let (int, digits) = self.quick_blocks(0)?;
        Some(self.assemble_wide(int, digits.0, wide.into()))
    }

    /// Two blocks, after `taken` others for the same result. If they need a collection, none of them costs any
    /// time, so that the time does not depend on when that comes.
    #[inline(always)]
    pub(super) fn quick_blocks(&mut self, taken: i32) -> Option<(Value, Value)> {
        let first = self.quick_block();
        let second = first.and_then(|_| self.quick_block());
        if second.is_none() {
            self.budget = self.budget.wrapping_add((taken + i32::from(first.is_some())) * ALLOCATION_COST);
        }
        Some((first?, second?))
    }

    pub(super) fn charge_limbs(&mut self, count: u64) -> Res<()> {
        self.charge((count.min(STEP) * LIMB_COST) as i32)
    }

    /// Long arithmetic that takes the board's time and stops at Ctrl-C.
    pub(crate) fn paced(&mut self) -> Paced<impl FnMut(u64) -> Res<()>> {
        Paced { step: STEP, pace: |work| self.charge_limbs(work) }
    }
}
