//! Positive floats with a 64-bit significand: the x87 `long double` that 64-bit builds scale decimals in.

/// `significand * 2^exponent`, with the significand's top bit set.
#[derive(Clone, Copy)]
pub(crate) struct Extended {
    significand: u64,
    exponent: i32,
}

/// Scaling by more than this takes any `f64` or `u64` out of the range of `f64`.
const MAX_POWER: u32 = 1023;

/// Ten squared again and again, with the rounding errors that this gathers.
const SQUARES_OF_TEN: [Extended; 10] = {
    let mut squares = [Extended::nearest(10, 0); 10];
    let mut index = 1;
    while index < squares.len() {
        squares[index] = squares[index - 1].times(squares[index - 1]);
        index += 1;
    }
    squares
};

/// Shifts right by 1 to 127 places, rounding halves to even.
const fn shift_rounding(value: u128, places: u32) -> u128 {
    let kept = value >> places;
    let lost = value << (128 - places);
    kept + ((lost | (kept & 1)) > 1 << 127) as u128
}

impl Extended {
    /// Rounds `value * 2^exponent`, which must not be zero.
    #[inline]
    pub(crate) const fn nearest(value: u128, exponent: i32) -> Self {
        let spare = value.leading_zeros();
        let rounded = shift_rounding(value << spare, 64);
        let carry = (rounded >> 64) as i32;
        Self { significand: (rounded >> carry) as u64, exponent: exponent + 64 - spare as i32 + carry }
    }

    /// `value` must be positive and finite.
    pub(crate) fn from_f64(value: f64) -> Self {
        let (significand, exponent, _) = num_traits::Float::integer_decode(value);
        Self::nearest(significand.into(), exponent.into())
    }

    #[inline]
    const fn times(self, other: Self) -> Self {
        Self::nearest(self.significand as u128 * other.significand as u128, self.exponent + other.exponent)
    }

    #[inline]
    fn over(self, other: Self) -> Self {
        let divisor = u128::from(other.significand);
        let places = 64 - i32::from(self.significand >= other.significand);
        let dividend = u128::from(self.significand) << places;
        let quotient = dividend / divisor;
        // A quotient of two such numbers never lies exactly halfway.
        let up = 2 * (dividend - quotient * divisor) > divisor;
        Self::nearest(quotient + u128::from(up), self.exponent - other.exponent - places)
    }

    /// Multiplies by `10^power`, one binary digit of `power` at a time.
    pub(crate) fn scale(mut self, power: i32) -> Self {
        let mut bits = power.unsigned_abs().min(MAX_POWER);
        while bits != 0 {
            let factor = SQUARES_OF_TEN[bits.trailing_zeros() as usize];
            self = if power < 0 { self.over(factor) } else { self.times(factor) };
            bits &= bits - 1;
        }
        self
    }

    pub(crate) fn to_f64(self) -> f64 {
        const LEAST_EXPONENT: i32 = -1074;
        let dropped = (LEAST_EXPONENT - self.exponent).clamp(11, 127);
        let significand = shift_rounding(self.significand.into(), dropped as u32) as u64;
        // The significand's top bit carries into the exponent field, unless the result is denormal.
        let field = (self.exponent + 11 - LEAST_EXPONENT).clamp(0, 2046) as u64;
        f64::from_bits(((field << 52) + significand).min(f64::INFINITY.to_bits()))
    }

    /// Adds a half, at this precision, and drops the fraction.
    pub(crate) fn round_half_up(self) -> u64 {
        match -self.exponent {
            ..0 => u64::MAX,
            66.. => 0,
            places => {
                let sum =
                    Self::nearest((u128::from(self.significand) << 1) + (1 << places), self.exponent - 1);
                sum.significand.checked_shr(sum.exponent.unsigned_abs()).unwrap_or(0)
            }
        }
    }
}
