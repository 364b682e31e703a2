//! Float arithmetic. Operands must already be rounded to the width, and results are.

use crate::{ArithmeticError, Complex, Number};

/// The precision of a firmware's `float`. Values travel as `f64`, rounded to this width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatWidth {
    /// 32 bits as on the RP2040, whose routines flush denormal results to zero.
    Single,
    /// 64 bits as in the unix port and `mpy-cross` on x86-64.
    Double,
}

/// The nearest 32-bit float, with denormals flushed to a zero of the same sign.
#[inline]
pub(crate) fn to_single(value: f64) -> f32 {
    let single = value as f32;
    if single.abs() < f32::MIN_POSITIVE { 0f32.copysign(single) } else { single }
}

// An `f64` has over twice the bits of an `f32`, so rounding twice gives what one 32-bit operation would.
impl FloatWidth {
    /// The nearest value that a float of this width holds.
    #[inline]
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Single => to_single(value).into(),
            Self::Double => value,
        }
    }

    #[inline]
    pub fn add(self, x: f64, y: f64) -> f64 {
        self.round(x + y)
    }

    #[inline]
    pub fn sub(self, x: f64, y: f64) -> f64 {
        self.round(x - y)
    }

    #[inline]
    pub fn mul(self, x: f64, y: f64) -> f64 {
        self.round(x * y)
    }

    /// `x / y`.
    #[inline]
    pub fn div(self, x: f64, y: f64) -> Result<f64, ArithmeticError> {
        if y == 0.0 { Err(ArithmeticError::DivideByZero) } else { Ok(self.quotient(x, y)) }
    }

    /// Division as in C, where a zero divisor gives an infinity or NaN.
    #[inline]
    pub(crate) fn quotient(self, x: f64, y: f64) -> f64 {
        self.round(x / y)
    }

    /// `x // y`.
    #[inline]
    pub fn floor_div(self, x: f64, y: f64) -> Result<f64, ArithmeticError> {
        Ok(self.divmod(x, y)?.0)
    }

    /// `x % y`, which has the sign of `y`.
    #[inline]
    pub fn modulo(self, x: f64, y: f64) -> Result<f64, ArithmeticError> {
        Ok(self.divmod(x, y)?.1)
    }

    /// `divmod(x, y)`.
    #[inline]
    pub fn divmod(self, x: f64, y: f64) -> Result<(f64, f64), ArithmeticError> {
        let excess = self.round(x % y);
        let truncated = self.div(self.sub(x, excess), y)?;
        let (quotient, remainder) = if excess == 0.0 {
            (truncated, 0f64.copysign(y))
        } else if (excess < 0.0) == (y < 0.0) {
            (truncated, excess)
        } else {
            (self.sub(truncated, 1.0), self.add(excess, y))
        };
        if quotient == 0.0 {
            return Ok((0f64.copysign(x / y), remainder));
        }
        // The division may have landed just beside the whole number that it stands for.
        let below = quotient.floor();
        Ok((if quotient - below > 0.5 { below + 1.0 } else { below }, remainder))
    }

    /// `x ** y`, which is complex for a fractional power of a negative number.
    #[inline]
    pub fn pow(self, x: f64, y: f64) -> Result<Number, ArithmeticError> {
        if x == 0.0 && y < 0.0 && y.is_finite() {
            Err(ArithmeticError::DivideByZero)
        } else if x < 0.0 && y.is_finite() && y != y.floor() {
            self.complex_pow(x.into(), y.into()).map(Number::Complex)
        } else {
            Ok(Number::Float(self.real_pow(x, y)))
        }
    }

    pub(crate) fn real_pow(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Single => self.round(libm::powf(x as f32, y as f32).into()),
            // Folded powers end up in .mpy files, and mpy-cross takes them from the host's C library too.
            Self::Double => x.powf(y),
        }
    }

    /// `round(x, digits)`. Without `digits` it is `float_to_int(x.round_ties_even())`.
    pub fn round_to_digits(self, x: f64, digits: i64) -> f64 {
        let scale = self.real_pow(10.0, self.int_to_float(digits));
        self.quotient(self.mul(x, scale).round_ties_even(), scale)
    }
}

/// `hash(x)` on a 32-bit board: the whole part, saturated to a word and cut to a small int.
#[inline]
pub fn float_hash(x: f64) -> i32 {
    crate::int::wrap_to_small(x as i32)
}

/// `hash(z)` on a 32-bit board.
#[inline]
pub fn complex_hash(z: Complex) -> i32 {
    float_hash(z.re) ^ float_hash(z.im)
}
