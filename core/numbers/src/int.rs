//! Integer division, and conversions between integers and floats.

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::{CheckedRem, FromPrimitive, PrimInt, Signed, ToPrimitive};

use crate::{ArithmeticError, FloatWidth};

/// An integer of any size. This crate returns `Big` only for what does not fit `Small`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    Small(i64),
    Big(BigInt),
}

impl From<BigInt> for Int {
    fn from(value: BigInt) -> Self {
        value.to_i64().map_or(Self::Big(value), Self::Small)
    }
}

impl From<Int> for BigInt {
    fn from(value: Int) -> Self {
        match value {
            Int::Small(small) => small.into(),
            Int::Big(big) => big,
        }
    }
}

/// `x // y`, or `None` if `y` is zero or the result overflows (`MIN // -1`).
#[inline]
pub fn floor_div<T: PrimInt + Signed + Integer>(x: T, y: T) -> Option<T> {
    x.checked_div(&y).map(|_| Integer::div_floor(&x, &y))
}

/// `x % y`, which has the sign of `y`, or `None` if `y` is zero.
#[inline]
pub fn floor_mod<T: PrimInt + Signed + CheckedRem>(x: T, y: T) -> Option<T> {
    match x.checked_rem(&y) {
        Some(rest) if !rest.is_zero() && (rest ^ y).is_negative() => Some(rest + y),
        Some(rest) => Some(rest),
        None => (!y.is_zero()).then(T::zero),
    }
}

/// Keeps the 31 bits that a small int holds.
#[inline]
pub(crate) fn wrap_to_small(word: i32) -> i32 {
    (word << 1) >> 1
}

/// `int(x)`.
#[inline]
pub fn float_to_int(x: f64) -> Result<Int, ArithmeticError> {
    if x.abs() < i64::MAX as f64 {
        return Ok(Int::Small(x as i64));
    }
    let error = if x.is_nan() { ArithmeticError::NanToInt } else { ArithmeticError::InfinityToInt };
    BigInt::from_f64(x).map(Int::from).ok_or(error)
}

impl FloatWidth {
    /// `float(value)` for a small int.
    #[inline]
    pub fn int_to_float(self, value: i64) -> f64 {
        match self {
            Self::Single => (value as f32).into(),
            Self::Double => value as f64,
        }
    }

    /// `float(value)` for a big int, infinite if too large. The firmware rounds after each 16
    /// bits, so the result is not always the nearest float.
    pub fn big_to_float(self, value: &BigInt) -> f64 {
        self.words_to_float(value.sign() == Sign::Minus, value.iter_u32_digits())
    }

    /// As [`Self::big_to_float`], for a magnitude's words with the lowest first.
    pub fn words_to_float(self, negative: bool, words: impl DoubleEndedIterator<Item = u32>) -> f64 {
        let mut total = 0.0;
        for word in words.rev() {
            for half in [word >> 16, word & 0xffff] {
                total = self.add(total * 65536.0, half.into());
            }
            if total.is_infinite() {
                break;
            }
        }
        if negative { -total } else { total }
    }
}
