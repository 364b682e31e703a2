//! Floats and complex numbers from text.

use crate::scan::{skip_space, split_sign};
use crate::{Complex, FloatWidth, Number};

/// The text is no float or complex number. It displays as the firmware's text, normal or detailed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid syntax for number")]
pub struct ParseFloatError;

/// Reads a float or imaginary literal of source code.
pub fn parse_float_literal(text: &[u8], width: FloatWidth) -> Result<Number, ParseFloatError> {
    match read_term(text, width)? {
        (number, []) => Ok(number),
        _ => Err(ParseFloatError),
    }
}

/// `float(text)`.
pub fn parse_float(text: &[u8], width: FloatWidth) -> Result<f64, ParseFloatError> {
    match parse_float_literal(text, width)? {
        Number::Float(value) => Ok(value),
        Number::Complex(_) => Err(ParseFloatError),
    }
}

/// `complex(text)`.
pub fn parse_complex(text: &[u8], width: FloatWidth) -> Result<Complex, ParseFloatError> {
    match read_term(text, width)? {
        (Number::Float(re), []) => Ok(re.into()),
        (Number::Complex(imaginary), []) => Ok(imaginary),
        (Number::Float(re), rest) => match parse_float_literal(rest, width)? {
            Number::Complex(imaginary) => Ok(Complex::new(re, imaginary.im)),
            Number::Float(_) => Err(ParseFloatError),
        },
        (Number::Complex(_), _) => Err(ParseFloatError),
    }
}

/// Reads one signed number, real or imaginary, with the space around it, and returns the rest.
fn read_term(text: &[u8], width: FloatWidth) -> Result<(Number, &[u8]), ParseFloatError> {
    let (negative, body) = split_sign(skip_space(text));
    let signed = |magnitude: f64| if negative { -magnitude } else { magnitude };
    let (magnitude, rest) = if let Some(rest) = strip_word(body, b"inf") {
        (f64::INFINITY, strip_word(rest, b"inity").unwrap_or(rest))
    } else if let Some(rest) = strip_word(body, b"nan") {
        (f64::NAN, rest)
    } else {
        read_decimal(body, width)?
    };
    let empty = rest.len() == body.len();
    match strip_word(rest, b"j") {
        Some(rest) => {
            let imaginary = Complex::new(0.0, signed(if empty { 1.0 } else { magnitude }));
            Ok((Number::Complex(imaginary), skip_space(rest)))
        }
        None if empty => Err(ParseFloatError),
        None => Ok((Number::Float(signed(magnitude)), skip_space(rest))),
    }
}

#[inline]
fn strip_word<'a>(text: &'a [u8], word: &[u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

/// Passes on the digits at the start of `text`, skips underscores, and returns the rest.
#[inline]
fn read_digits(mut text: &[u8], mut visit: impl FnMut(u8)) -> &[u8] {
    while let [byte @ (b'0'..=b'9' | b'_'), rest @ ..] = text {
        if *byte != b'_' {
            visit(byte - b'0');
        }
        text = rest;
    }
    text
}

/// The leading digits of a number, as many as fit the firmware's word, less any zeros at their end.
struct Significand {
    value: u64,
    /// `value` takes no more digits once it has reached this.
    full: u64,
    /// How many digits were read, and how many of those `value` stands for.
    seen: i64,
    kept: i64,
}

impl Significand {
    fn new(width: FloatWidth) -> Self {
        let word = match width {
            FloatWidth::Single => u32::MAX.into(),
            FloatWidth::Double => u64::MAX,
        };
        Self { value: 0, full: word / 10 - 1, seen: 0, kept: 0 }
    }

    #[inline]
    fn push(&mut self, digit: u8) {
        self.seen += 1;
        while digit != 0 && self.kept < self.seen && self.value < self.full {
            self.kept += 1;
            self.value = self.value * 10 + if self.kept == self.seen { digit.into() } else { 0 };
        }
    }
}

/// Every part may be empty, as in the firmware: `.` and `e5` both read as zero.
fn read_decimal(text: &[u8], width: FloatWidth) -> Result<(f64, &[u8]), ParseFloatError> {
    const FULL_EXPONENT: i64 = (i32::MAX as i64 / 2 - 9) / 10;
    let mut significand = Significand::new(width);
    let mut rest = read_digits(text, |digit| significand.push(digit));
    let whole_digits = significand.seen;
    if let [b'.', fraction @ ..] = rest {
        rest = read_digits(fraction, |digit| significand.push(digit));
    }
    let mut power = whole_digits - significand.kept;
    if let [b'e' | b'E', signed @ ..] = rest {
        let (negative, digits) = split_sign(signed);
        if digits.is_empty() {
            return Err(ParseFloatError);
        }
        let mut exponent = 0;
        rest = read_digits(digits, |digit| {
            if exponent < FULL_EXPONENT {
                exponent = exponent * 10 + i64::from(digit);
            }
        });
        power += if negative { -exponent } else { exponent };
    }
    let power = power.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    Ok((width.decimal_to_float(significand.value, power), rest))
}
