//! Which digits the firmware prints for a float.
//!
//! They are not the exact ones. It scales the float to a whole number of a safe length, reads that back with
//! its own parser, and takes more digits while the two differ. 32-bit builds also try nearby digits.

use std::f64::consts::LOG10_2;

use crate::FloatWidth;
use crate::decimal::scale_single;
use crate::extended::Extended;

/// This precision means `repr`, even when a program asks for it.
pub(crate) const REPR_PRECISION: i32 = 99;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    Scientific,
    Fixed,
    General,
}

/// `value` written as `count` digits, of which the first has the weight `10^exponent`, and then zeros.
#[derive(Clone, Copy)]
pub(crate) struct Digits {
    pub(crate) value: u64,
    pub(crate) count: i32,
    pub(crate) exponent: i32,
    pub(crate) trailing_zeros: i32,
}

/// What is settled about the text of a float before its digits are known.
pub(crate) struct Plan {
    pub(crate) notation: Notation,
    /// General notation shows an exponent from this one up.
    pub(crate) plain_below: i32,
    magnitude: f64,
    width: FloatWidth,
    /// The weight of the first computed digit, which is a zero in fixed notation of a number below one.
    exponent: i32,
    /// How many digits may be computed, and how many are shown once zeros are added.
    most_digits: i32,
    shown_digits: i32,
}

impl FloatWidth {
    /// How many digits are tried first, and how many at most.
    fn digit_range(self) -> (i32, i32) {
        match self {
            Self::Single => (6, 9),
            Self::Double => (16, 19),
        }
    }

    /// The exponent of `magnitude` in scientific notation, by the firmware's own powers of ten.
    fn decimal_exponent(self, magnitude: f64) -> i32 {
        if magnitude == 0.0 {
            return 0;
        }
        let binary = (magnitude.to_bits() >> 52) as i32 - 1023;
        let mut exponent = (f64::from(binary) * LOG10_2) as i32;
        while magnitude >= 1.0 && magnitude >= self.decimal_to_float(1, exponent + 1) {
            exponent += 1;
        }
        while magnitude < 1.0 && magnitude < self.decimal_to_float(1, exponent) {
            exponent -= 1;
        }
        exponent
    }
}

impl Plan {
    /// `magnitude` is finite and not negative. `room` is what the firmware's buffer has left for it.
    pub(crate) fn new(
        magnitude: f64,
        width: FloatWidth,
        notation: Notation,
        precision: i32,
        room: i32,
    ) -> Self {
        let (_, digit_limit) = width.digit_range();
        let fixed_room = room - 3;
        let (precision, plain_below) = match precision {
            REPR_PRECISION => (digit_limit, 16),
            _ => (precision, precision.min(fixed_room)),
        };
        let exponent = width.decimal_exponent(magnitude);
        let (notation, exponent, wanted) = match notation {
            Notation::Scientific => (notation, exponent, precision + 1),
            Notation::General => (notation, exponent, precision.max(1)),
            Notation::Fixed if exponent > 0 && exponent + precision + 2 > room => {
                (Notation::General, exponent, precision + 1)
            }
            Notation::Fixed => {
                let decimals = precision.min(fixed_room);
                let first = match (-exponent).min(decimals) {
                    zeros @ 3.. => 1 - zeros,
                    _ => exponent.max(0),
                };
                (notation, first, first + 1 + decimals)
            }
        };
        let digit_room = match (notation, width) {
            (Notation::Fixed, _) => fixed_room,
            (_, FloatWidth::Single) => room - 7,
            (_, FloatWidth::Double) => room - 8,
        };
        let (most_digits, shown_digits) = (wanted.min(digit_limit), wanted.min(digit_room));
        Self { notation, plain_below, magnitude, width, exponent, most_digits, shown_digits }
    }

    pub(crate) fn digits(&self) -> Digits {
        let mut count = self.most_digits.min(self.width.digit_range().0);
        if self.magnitude == 0.0 {
            return self.lay_out(0, count);
        }
        loop {
            let (value, reads_back) = match self.width {
                FloatWidth::Single => self.search_single(count),
                FloatWidth::Double => self.round_double(count),
            };
            if reads_back || count == self.most_digits {
                return self.lay_out(value, count);
            }
            count += 1;
        }
    }

    /// Makes room for the extra digit if rounding carried.
    fn lay_out(&self, value: u64, count: i32) -> Digits {
        let digits =
            Digits { value, count, exponent: self.exponent, trailing_zeros: self.shown_digits - count };
        match self.notation {
            _ if value < 10u64.pow(count as u32) => digits,
            Notation::Fixed => Digits { count: count + 1, exponent: self.exponent + 1, ..digits },
            _ => Digits { value: value / 10, exponent: self.exponent + 1, ..digits },
        }
    }

    /// What the firmware's parser makes of the text with these digits.
    fn read_back(&self, value: u64, count: i32) -> f64 {
        let Digits { mut value, count, exponent, trailing_zeros } = self.lay_out(value, count);
        let mut power = exponent + 1 - count;
        if self.notation == Notation::Fixed {
            // A full buffer cuts off even zeros before the point.
            power = power.min(trailing_zeros);
        }
        while value != 0 && value.is_multiple_of(10) {
            value /= 10;
            power += 1;
        }
        self.width.decimal_to_float(value, power)
    }

    /// The nearest `count` digits, and whether they read back as the same float.
    fn round_double(&self, count: i32) -> (u64, bool) {
        let value = Extended::from_f64(self.magnitude).scale(count - 1 - self.exponent).round_half_up();
        (value, self.read_back(value, count) == self.magnitude)
    }

    /// The best `count` digits that halving steps find, and whether they read back as the same float.
    fn search_single(&self, count: i32) -> (u64, bool) {
        let unsafe_digits = (count - self.width.digit_range().0).max(0);
        // Up to two last digits start as zeros, since 32 bits cannot compute them.
        let power = count - 1 - self.exponent;
        let zeros = unsafe_digits.min(power - 1).clamp(0, 2);
        let scaled = scale_single(self.magnitude as f32, power - zeros);
        let mut value = u64::from((scaled + 0.5) as u32) * 10u64.pow(zeros as u32);

        let error_of = |value| self.width.sub(self.read_back(value, count), self.magnitude);
        // A tiny negative error is flushed to -0.0, which the firmware does not take for a match.
        let is_match = |error: f64| error.to_bits() == 0;
        let mut error = error_of(value);
        let (mut best, mut least_error) = (value, error.abs());
        let mut step = 1 << (3 * unsafe_digits);
        while !is_match(error) {
            if step == 0 {
                return (best, false);
            }
            value = if error.is_sign_negative() { value + step } else { value.saturating_sub(step) };
            step /= 2;
            error = error_of(value);
            let gain = self.width.sub(error.abs(), least_error);
            if (gain.is_sign_negative() && !gain.is_nan()) || (is_match(gain) && value.is_multiple_of(10)) {
                (best, least_error) = (value, error.abs());
            }
        }
        (value, true)
    }
}
