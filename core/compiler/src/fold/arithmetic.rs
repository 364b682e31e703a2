//! Arithmetic on constants. What would raise an exception is left for run time, as on the board.

use ferrule_numbers::{FloatWidth, Int, Number, floor_div, floor_mod};
use ferrule_syntax::ast::{BinaryOp, UnaryOp};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

/// The largest result worth computing at compile time, and the most for all large ones together.
const MAX_BITS: u64 = 1 << 18;
const MAX_TOTAL_BITS: u64 = 1 << 25;
const LARGE_BITS: u64 = 1 << 12;

pub(super) enum Real {
    Int(Int),
    Float(f64),
}

pub(super) enum Unfolded {
    Invalid,
    /// The result would have about this many bits.
    TooLarge(u64),
}

pub(super) struct Arithmetic {
    width: FloatWidth,
    /// The size of a small integer on the machine that compiles.
    small_bits: u8,
    spent_bits: u64,
}

pub(super) fn fits(value: i64, bits: u8) -> bool {
    matches!(value >> (bits - 1), 0 | -1)
}

pub(super) fn unary(op: UnaryOp, operand: Real) -> Option<Real> {
    Some(match (op, operand) {
        (UnaryOp::Positive, operand) => operand,
        (UnaryOp::Negative, Real::Float(value)) => Real::Float(-value),
        (UnaryOp::Negative, Real::Int(Int::Small(value))) if value != i64::MIN => {
            Real::Int(Int::Small(-value))
        }
        (UnaryOp::Negative, Real::Int(value)) => Real::Int((-BigInt::from(value)).into()),
        (UnaryOp::Invert, Real::Int(value)) => Real::Int((!BigInt::from(value)).into()),
        _ => return None,
    })
}

impl Arithmetic {
    pub(super) fn new(width: FloatWidth, small_bits: u8) -> Self {
        Self { width, small_bits, spent_bits: 0 }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Real, right: Real) -> Result<Real, Unfolded> {
        let negative = |value: &Int| match value {
            Int::Small(small) => *small < 0,
            Int::Big(big) => big.is_negative(),
        };
        match (left, right) {
            (Real::Int(x), Real::Int(y))
                if op != BinaryOp::TrueDivide && !(op == BinaryOp::Power && negative(&y)) =>
            {
                if let (Int::Small(x), Int::Small(y)) = (&x, &y)
                    && let Some(result) = small(op, *x, *y)
                {
                    return Ok(Real::Int(Int::Small(result)));
                }
                self.big(op, x.into(), y.into()).map(|result| Real::Int(result.into()))
            }
            (x, y) => {
                self.float(op, self.to_float(x), self.to_float(y)).map(Real::Float).ok_or(Unfolded::Invalid)
            }
        }
    }

    pub(super) fn is_big(&self, value: &Real) -> bool {
        match value {
            Real::Int(Int::Small(value)) => !fits(*value, self.small_bits),
            Real::Int(Int::Big(_)) => true,
            Real::Float(_) => false,
        }
    }

    fn to_float(&self, value: Real) -> f64 {
        match value {
            Real::Float(value) => value,
            Real::Int(Int::Small(value)) if fits(value, self.small_bits) => self.width.int_to_float(value),
            Real::Int(value) => self.width.big_to_float(&value.into()),
        }
    }

    fn float(&self, op: BinaryOp, x: f64, y: f64) -> Option<f64> {
        match op {
            BinaryOp::Add => Some(self.width.add(x, y)),
            BinaryOp::Subtract => Some(self.width.sub(x, y)),
            BinaryOp::Multiply => Some(self.width.mul(x, y)),
            BinaryOp::TrueDivide => self.width.div(x, y).ok(),
            BinaryOp::FloorDivide => self.width.floor_div(x, y).ok(),
            BinaryOp::Modulo => self.width.modulo(x, y).ok(),
            BinaryOp::Power => match self.width.pow(x, y).ok()? {
                Number::Float(value) => Some(value),
                Number::Complex(_) => None,
            },
            _ => None,
        }
    }

    fn big(&mut self, op: BinaryOp, x: BigInt, y: BigInt) -> Result<BigInt, Unfolded> {
        let count = y.to_u64().unwrap_or(u64::MAX);
        let bits = match op {
            BinaryOp::Lshift | BinaryOp::Rshift if y.is_negative() => return Err(Unfolded::Invalid),
            BinaryOp::FloorDivide | BinaryOp::Modulo if y.is_zero() => return Err(Unfolded::Invalid),
            BinaryOp::Lshift if x.is_zero() => return Ok(x),
            BinaryOp::Power if x.bits() <= 1 && count > 0 => return Ok(if y.is_odd() { x } else { x.abs() }),
            BinaryOp::Lshift => x.bits().saturating_add(count),
            BinaryOp::Power => x.bits().saturating_sub(1).saturating_mul(count),
            BinaryOp::Multiply => x.bits() + y.bits(),
            _ => x.bits().max(y.bits()),
        };
        if bits > MAX_BITS || bits > LARGE_BITS && self.spent_bits > MAX_TOTAL_BITS {
            return Err(Unfolded::TooLarge(bits));
        }
        self.spent_bits += if bits > LARGE_BITS { bits } else { 0 };
        Ok(match op {
            BinaryOp::Or => x | y,
            BinaryOp::Xor => x ^ y,
            BinaryOp::And => x & y,
            BinaryOp::Lshift => x << count,
            BinaryOp::Rshift => x >> count.min(bits),
            BinaryOp::Add => x + y,
            BinaryOp::Subtract => x - y,
            BinaryOp::Multiply => x * y,
            BinaryOp::FloorDivide => x.div_floor(&y),
            BinaryOp::Modulo => x.mod_floor(&y),
            BinaryOp::Power => x.pow(count as u32),
            BinaryOp::MatMultiply | BinaryOp::TrueDivide => return Err(Unfolded::Invalid),
        })
    }
}

/// `None` leaves the question to big integers.
fn small(op: BinaryOp, x: i64, y: i64) -> Option<i64> {
    let count = u32::try_from(y).ok();
    match op {
        BinaryOp::Or => Some(x | y),
        BinaryOp::Xor => Some(x ^ y),
        BinaryOp::And => Some(x & y),
        BinaryOp::Lshift => x.checked_mul(2i64.checked_pow(count?)?),
        BinaryOp::Rshift => x.checked_shr(count?),
        BinaryOp::Add => x.checked_add(y),
        BinaryOp::Subtract => x.checked_sub(y),
        BinaryOp::Multiply => x.checked_mul(y),
        BinaryOp::FloorDivide => floor_div(x, y),
        BinaryOp::Modulo => floor_mod(x, y),
        BinaryOp::Power => x.checked_pow(count?),
        BinaryOp::MatMultiply | BinaryOp::TrueDivide => None,
    }
}
