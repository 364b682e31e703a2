//! Integers as text.

use num_bigint::{BigInt, Sign};

use crate::digits::{Text, decimal_digits, radix_digits};
use crate::pad::Field;
use crate::{Align, Paced, Spec, TooLong};

/// Appends `repr(value)`.
#[inline]
pub fn write_int(out: &mut Vec<u8>, value: i64) {
    if value < 0 {
        out.push(b'-');
    }
    out.extend_from_slice(decimal_digits(&mut [0; _], value.unsigned_abs()));
}

/// Appends `repr(value)`.
pub fn write_big(out: &mut Vec<u8>, value: &BigInt) {
    out.extend_from_slice(value.to_str_radix(10).as_bytes());
}

/// Appends `value` as `spec` asks, unless `out` would exceed `limit` bytes. The kinds `b`, `o`, `x` and
/// `X` choose a base, and any other is decimal. A precision is the least number of digits, as for `%d`.
pub fn format_int(out: &mut Vec<u8>, value: i64, spec: &Spec, limit: usize) -> Result<(), TooLong> {
    present(out, value < 0, radix_digits(&mut [0; _], value.unsigned_abs(), radix(spec)), spec, limit)
}

impl<E, F: FnMut(u64) -> Result<(), E>> Paced<F> {
    /// As [`format_int`].
    pub fn format(
        &mut self,
        out: &mut Vec<u8>,
        value: &BigInt,
        spec: &Spec,
        limit: usize,
    ) -> Result<Result<(), TooLong>, E> {
        let mut digits = Vec::new();
        match radix(spec) {
            10 => self.write(&mut digits, &value.magnitude().clone().into())?,
            radix => digits = value.magnitude().to_str_radix(radix).into_bytes(),
        }
        Ok(present(out, value.sign() == Sign::Minus, &digits, spec, limit))
    }
}

fn radix(spec: &Spec) -> u32 {
    match spec.kind {
        Some(b'b') => 2,
        Some(b'o') => 8,
        Some(b'x' | b'X') => 16,
        _ => 10,
    }
}

fn present(
    out: &mut Vec<u8>,
    negative: bool,
    digits: &[u8],
    spec: &Spec,
    limit: usize,
) -> Result<(), TooLong> {
    let sign = if negative { Some(b'-') } else { spec.positive_sign };
    let letter = spec.kind.filter(|_| spec.alternate && radix(spec) != 10);
    let mut text = Text::new();
    text.extend(sign);
    text.extend(letter.into_iter().flat_map(|letter| [b'0', letter]));
    let head_length = text.len();
    match spec.grouping {
        Some(separator) => {
            for (index, group) in digits.rchunks(if radix(spec) == 10 { 3 } else { 4 }).rev().enumerate() {
                text.extend((index > 0).then_some(separator));
                text.extend_from_slice(group);
            }
        }
        None => text.extend_from_slice(digits),
    }
    if spec.kind == Some(b'X') {
        text.make_ascii_uppercase();
    }

    let least_digits = spec.precision.unwrap_or(0);
    let zero_filled = spec.fill == b'0' && spec.align == Align::Right;
    let field = if least_digits > 1 && !zero_filled {
        let (head, body) = text.split_at(head_length);
        let width = least_digits.saturating_add(head_length);
        Field::new(head, body, &Spec { fill: b'0', align: Align::Right, width, ..*spec })
            .within(spec.width, spec.align)
    } else {
        let (head, body) = text.split_at(if spec.sign_first { head_length } else { 0 });
        Field::new(head, body, &Spec { width: spec.width.max(least_digits), ..*spec })
    };
    field.write(out, limit)
}
