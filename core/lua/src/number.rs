//! Numbers read, printed and computed as Lua 5.1 does it with the GNU C library.

use std::fmt::Write;

/// As `tostring` gives it: C's `%.14g`.
pub fn to_string(number: f64) -> String {
    let whole = number as i64;
    if whole as f64 == number && whole != 0 && whole.unsigned_abs() < 100_000_000_000_000 {
        return whole.to_string();
    }
    let digits = format_magnitude(number, Notation::General, 14, false);
    if number.is_sign_negative() { format!("-{digits}") } else { digits }
}

/// C's `%e`, `%f` and `%g`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Exponent,
    Fixed,
    General,
}

/// What `printf` gives, in lower case and without sign or padding. `alternate` is the flag `#`.
pub fn format_magnitude(number: f64, notation: Notation, precision: usize, alternate: bool) -> String {
    let number = number.abs();
    if !number.is_finite() {
        return if number.is_nan() { "nan" } else { "inf" }.to_owned();
    }
    let scientific = |decimals: usize| {
        let mut text = format!("{number:.decimals$e}");
        let at = text.find('e').expect("the format has an exponent");
        let exponent: i32 = text[at + 1..].parse().expect("the exponent is an integer");
        text.truncate(at);
        (text, exponent)
    };
    let (mut text, exponent) = match notation {
        Notation::Fixed => (format!("{number:.precision$}"), None),
        Notation::Exponent => {
            let (text, exponent) = scientific(precision);
            (text, Some(exponent))
        }
        Notation::General => match scientific(precision.max(1) - 1) {
            (text, exponent) if exponent < -4 || exponent >= precision.max(1) as i32 => {
                (text, Some(exponent))
            }
            (text, exponent) => (move_point(text, exponent), None),
        },
    };
    if alternate && !text.contains('.') {
        text.push('.');
    } else if !alternate && notation == Notation::General && text.contains('.') {
        text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
    }
    if let Some(exponent) = exponent {
        _ = write!(text, "e{exponent:+03}");
    }
    text
}

/// `d.ddd` times ten to a power that is less than its count of digits.
fn move_point(mut digits: String, exponent: i32) -> String {
    digits.retain(|c| c != '.');
    match usize::try_from(exponent) {
        Ok(exponent) if exponent + 1 < digits.len() => digits.insert(exponent + 1, '.'),
        Ok(_) => {}
        Err(_) => digits.insert_str(0, &"0.000"[..(1 - exponent) as usize]),
    }
    digits
}

/// C's `isspace`.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// As `tonumber` reads a string in base 10, and the lexer a numeral: all of it, but for spaces around it.
pub fn parse(text: &[u8]) -> Option<f64> {
    let text = crate::before_nul(text);
    let (number, length) = parse_prefix(text)?;
    text[length..].iter().copied().all(is_space).then_some(number)
}

/// C's `strtod`: the number at the start of `text`, and how many bytes it takes.
pub fn parse_prefix(text: &[u8]) -> Option<(f64, usize)> {
    let spaces = run(text, is_space);
    let sign = text.get(spaces).copied().filter(|byte| b"+-".contains(byte));
    let start = spaces + usize::from(sign.is_some());
    let rest = &text[start..];
    let (magnitude, length) = hexadecimal(rest).or_else(|| decimal(rest)).or_else(|| named(rest))?;
    Some((if sign == Some(b'-') { -magnitude } else { magnitude }, start + length))
}

fn run(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| belongs(byte)).count()
}

/// The lengths of the digits with their point, and of the exponent after them.
fn measure(text: &[u8], radix: u32, marker: u8) -> Option<(usize, usize)> {
    let digits = |from: usize| run(&text[from..], |byte| char::from(byte).is_digit(radix));
    let whole = digits(0);
    let fraction = (text.get(whole) == Some(&b'.')).then(|| digits(whole + 1));
    (whole + fraction.unwrap_or(0) > 0).then_some(())?;
    let mantissa = whole + fraction.map_or(0, |digits| digits + 1);
    let lead = match text[mantissa..] {
        [letter, b'+' | b'-', b'0'..=b'9', ..] if letter | 32 == marker => 2,
        [letter, b'0'..=b'9', ..] if letter | 32 == marker => 1,
        _ => return Some((mantissa, 0)),
    };
    Some((mantissa, lead + run(&text[mantissa + lead..], |byte| byte.is_ascii_digit())))
}

fn decimal(text: &[u8]) -> Option<(f64, usize)> {
    let (mantissa, exponent) = measure(text, 10, b'e')?;
    Some((str::from_utf8(&text[..mantissa + exponent]).ok()?.parse().ok()?, mantissa + exponent))
}

fn hexadecimal(text: &[u8]) -> Option<(f64, usize)> {
    let [b'0', b'x' | b'X', text @ ..] = text else { return None };
    let (mantissa, exponent) = measure(text, 16, b'p')?;
    let (mut bits, mut scale, mut after_point) = (0u64, 0i64, false);
    for &byte in &text[..mantissa] {
        match char::from(byte).to_digit(16) {
            None => after_point = true,
            Some(digit) if bits >> 60 == 0 => {
                bits = bits << 4 | u64::from(digit);
                scale -= if after_point { 4 } else { 0 };
            }
            Some(digit) => {
                // Digits past the precision only break ties.
                bits |= u64::from(digit != 0);
                scale += if after_point { 0 } else { 4 };
            }
        }
    }
    if exponent > 0 {
        scale +=
            str::from_utf8(&text[mantissa + 1..mantissa + exponent]).ok()?.parse::<f64>().ok()? as i32 as i64;
    }
    Some((libm::scalbn(bits as f64, scale.clamp(-9999, 9999) as i32), 2 + mantissa + exponent))
}

fn named(text: &[u8]) -> Option<(f64, usize)> {
    let names = [("infinity", f64::INFINITY), ("inf", f64::INFINITY), ("nan", f64::NAN)];
    let starts_with =
        |name: &str| text.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()));
    let (name, number) = names.into_iter().find(|(name, _)| starts_with(name))?;
    if let [b'(', rest @ ..] = &text[name.len()..]
        && let payload = run(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && number.is_nan()
        && rest.get(payload) == Some(&b')')
    {
        return Some((number, name.len() + payload + 2));
    }
    Some((number, name.len()))
}

/// Lua's `%`.
#[inline]
pub fn modulo(a: f64, b: f64) -> f64 {
    a - (a / b).floor() * b
}
