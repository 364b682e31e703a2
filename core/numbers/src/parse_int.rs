//! Integers from text, for literals and `int()` alike.

use num_bigint::{BigInt, BigUint, Sign};

use crate::Int;
use crate::scan::{skip_space, split_sign};

/// Why a text is no integer. It displays as the text of firmware with normal error reporting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseIntError {
    #[error("int() arg 2 must be >= 2 and <= 36")]
    Base,
    /// Detailed error reporting adds `: ` and the quoted `text[digits_start..]`.
    #[error("invalid syntax for integer with base {base}")]
    Syntax { base: u32, digits_start: usize },
}

/// Reads an integer in `base`, or in the base that its prefix names if `base` is 0.
/// Underscores may stand anywhere among the digits, as in a literal.
pub fn parse_int(text: &[u8], base: i64) -> Result<Int, ParseIntError> {
    read_int(text, base, None)
}

/// `int(text, base)` on a 32-bit board, which refuses underscores in what overflows a small int.
pub fn parse_int_argument(text: &[u8], base: i64) -> Result<Int, ParseIntError> {
    read_int(text, base, Some(1 << 30))
}

fn read_int(text: &[u8], base: i64, underscores_below: Option<u64>) -> Result<Int, ParseIntError> {
    if !matches!(base, 0 | 2..=36) {
        return Err(ParseIntError::Base);
    }
    let (negative, unsigned) = split_sign(skip_space(text));
    let (radix, body) = split_prefix(unsigned, base as u32);

    let mut magnitude = Some(0u64);
    let mut length = 0;
    for &byte in body {
        match digit_value(byte) {
            Some(digit) if digit < radix => {
                magnitude =
                    magnitude.and_then(|sum| sum.checked_mul(radix.into())?.checked_add(digit.into()));
            }
            None if byte == b'_' => {}
            _ => break,
        }
        length += 1;
    }
    let too_large = underscores_below.is_some_and(|bound| magnitude.is_none_or(|sum| sum >= bound));
    if length == 0 || (too_large && body.contains(&b'_')) || !skip_space(&body[length..]).is_empty() {
        let base = if radix == ZEROS_ONLY { 0 } else { radix };
        return Err(ParseIntError::Syntax { base, digits_start: text.len() - body.len() });
    }

    let small =
        magnitude.and_then(|m| if negative { 0i64.checked_sub_unsigned(m) } else { m.try_into().ok() });
    Ok(small.map_or_else(|| Int::Big(parse_big(&body[..length], radix, negative)), Int::Small))
}

/// The radix after a leading zero that starts no prefix: `00` is a number and `01` is not.
const ZEROS_ONLY: u32 = 1;

fn split_prefix(text: &[u8], base: u32) -> (u32, &[u8]) {
    let [b'0', letter, rest @ ..] = text else {
        return (if base == 0 { 10 } else { base }, text);
    };
    match (letter.to_ascii_lowercase(), base) {
        (b'x', 0 | 16) => (16, rest),
        (b'o', 0 | 8) => (8, rest),
        (b'b', 0 | 2) => (2, rest),
        (_, 0) => (ZEROS_ONLY, text),
        _ => (base, text),
    }
}

#[inline]
fn digit_value(byte: u8) -> Option<u32> {
    char::from(byte).to_digit(36)
}

#[cold]
fn parse_big(text: &[u8], radix: u32, negative: bool) -> BigInt {
    let digits: Vec<u8> =
        text.iter().filter_map(|&byte| digit_value(byte)).map(|digit| digit as u8).collect();
    BigInt::from_biguint(if negative { Sign::Minus } else { Sign::Plus }, join_digits(&digits, radix))
}

/// Joins blocks of digits in pairs, then pairs of pairs, because digit by digit takes quadratic time.
fn join_digits(digits: &[u8], radix: u32) -> BigUint {
    const BLOCK: usize = 1024;
    let convert = |block| BigUint::from_radix_be(block, radix).expect("the digits are below the radix");
    if digits.len() <= BLOCK || radix.is_power_of_two() {
        return convert(digits);
    }
    let mut parts: Vec<BigUint> = digits.rchunks(BLOCK).map(convert).collect();
    let mut weight = BigUint::from(radix).pow(BLOCK as u32);
    while parts.len() > 2 {
        let join = |pair: &[BigUint]| pair.iter().rfold(BigUint::ZERO, |high, low| high * &weight + low);
        parts = parts.chunks(2).map(join).collect();
        weight = &weight * &weight;
    }
    &parts[1] * weight + &parts[0]
}
