//! Numbers read, printed and computed as MicroPython does it.

pub mod base64;
mod complex;
mod decimal;
mod digits;
mod extended;
mod float;
mod float_digits;
mod format_float;
mod format_int;
mod int;
pub mod limbs;
mod math;
mod paced;
mod pad;
mod parse_float;
mod parse_int;
mod scan;
mod spec;

pub use complex::Complex;
pub use float::{FloatWidth, complex_hash, float_hash};
pub use format_float::{format_float, write_complex, write_float};
pub use format_int::{format_int, write_big, write_int};
pub use int::{Int, float_to_int, floor_div, floor_mod};
pub use math::{BinaryFunction, UnaryFunction, frexp, modf};
pub use paced::Paced;
pub use pad::{TooLong, format_str};
pub use parse_float::{ParseFloatError, parse_complex, parse_float, parse_float_literal};
pub use parse_int::{ParseIntError, parse_int, parse_int_argument};
pub use spec::{Align, Spec, SpecError, take_count};

/// The result of an operation that may leave the real numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Float(f64),
    Complex(Complex),
}

/// Why an operation has no result. It displays as the firmware's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.text())]
pub enum ArithmeticError {
    /// A `ZeroDivisionError`.
    DivideByZero,
    /// A `ZeroDivisionError`.
    ComplexDivideByZero,
    /// A `ZeroDivisionError`.
    ZeroToComplexPower,
    /// An `OverflowError`.
    InfinityToInt,
    /// A `ValueError`.
    NanToInt,
    /// A `ValueError`.
    Domain,
}

impl ArithmeticError {
    pub fn text(self) -> &'static str {
        match self {
            Self::DivideByZero => "divide by zero",
            Self::ComplexDivideByZero => "complex divide by zero",
            Self::ZeroToComplexPower => "0.0 to a complex power",
            Self::InfinityToInt => "can't convert inf to int",
            Self::NanToInt => "can't convert NaN to int",
            Self::Domain => "math domain error",
        }
    }
}
