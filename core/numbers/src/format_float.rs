//! Floats and complex numbers as text.

use crate::digits::{Text, decimal_digits};
use crate::float_digits::{Notation, Plan, REPR_PRECISION};
use crate::pad::Field;
use crate::{Complex, FloatWidth, Spec, TooLong};

/// The firmware prints into a buffer of this size, and drops the digits that would not fit.
const ROOM: i32 = 33;
const DEFAULT_PRECISION: usize = 6;

/// Appends `repr(value)`, which is `str(value)` too.
pub fn write_float(out: &mut Vec<u8>, value: f64, width: FloatWidth) {
    let text = render(value, width, Notation::General, REPR_PRECISION, None);
    out.extend_from_slice(&text);
    if text.iter().all(|byte| matches!(byte, b'-' | b'0'..=b'9')) {
        out.extend_from_slice(b".0");
    }
}

/// Appends `repr(value)`, which is `str(value)` too.
pub fn write_complex(out: &mut Vec<u8>, value: Complex, width: FloatWidth) {
    let part = |part, sign| render(part, width, Notation::General, REPR_PRECISION, sign);
    let pieces: &[&[u8]] = if value.re == 0.0 {
        &[&part(value.im, None), b"j"]
    } else {
        &[b"(", &part(value.re, None), &part(value.im, Some(b'+')), b"j)"]
    };
    pieces.iter().for_each(|piece| out.extend_from_slice(piece));
}

/// Appends `value` as `spec` asks, unless `out` would exceed `limit` bytes. The kinds `e`, `E`, `f`, `F`,
/// `G` and `%` choose a presentation, and any other is `g`.
pub fn format_float(
    out: &mut Vec<u8>,
    value: f64,
    width: FloatWidth,
    spec: &Spec,
    limit: usize,
) -> Result<(), TooLong> {
    let kind = spec.kind.unwrap_or(b'g');
    let (value, notation) = match kind {
        b'e' | b'E' => (value, Notation::Scientific),
        b'f' | b'F' => (value, Notation::Fixed),
        b'%' => (width.mul(value, 100.0), Notation::Fixed),
        _ => (value, Notation::General),
    };
    let precision = spec.precision.unwrap_or(DEFAULT_PRECISION).min(i16::MAX as usize) as i32;
    let mut text = render(value, width, notation, precision, spec.positive_sign);
    if kind.is_ascii_uppercase() {
        text.make_ascii_uppercase();
    }
    text.extend((kind == b'%').then_some(kind));
    let (head, body) = text.split_at(usize::from(spec.sign_first && !text[0].is_ascii_alphanumeric()));
    Field::new(head, body, spec).write(out, limit)
}

fn render(
    value: f64,
    width: FloatWidth,
    notation: Notation,
    precision: i32,
    positive_sign: Option<u8>,
) -> Text {
    let value = width.round(value);
    let mut text = Text::new();
    text.extend(if value.is_sign_negative() && !value.is_nan() { Some(b'-') } else { positive_sign });
    if value.is_finite() {
        let plan = Plan::new(value.abs(), width, notation, precision, ROOM - text.len() as i32);
        write_number(&mut text, &plan);
    } else {
        text.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" });
    }
    text
}

fn write_number(text: &mut Text, plan: &Plan) {
    let digits = plan.digits();
    let mut buffer = [0; _];
    let significant = decimal_digits(&mut buffer, digits.value);
    let exponent = digits.exponent;
    let plain = match plan.notation {
        Notation::Fixed => true,
        Notation::Scientific => false,
        Notation::General => exponent == 0 || (-4..plan.plain_below).contains(&exponent),
    };
    let (whole, leading_zeros) = if plain { (exponent.max(0) + 1, (-exponent).max(0)) } else { (1, 0) };
    let start = text.len();
    let point = start + whole as usize;

    let zeros = (leading_zeros + digits.count) as usize - significant.len();
    text.resize(start + zeros, b'0');
    text.extend_from_slice(significant);
    if plan.notation == Notation::General {
        let needed = text.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1);
        text.resize(needed.max(point), b'0');
    } else {
        text.resize(text.len() + digits.trailing_zeros as usize, b'0');
    }
    if point < text.len() {
        text.insert(point, b'.');
    }

    if !plain {
        text.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
        text.extend((exponent.abs() < 10).then_some(b'0'));
        text.extend_from_slice(decimal_digits(&mut buffer, exponent.unsigned_abs().into()));
    }
}
