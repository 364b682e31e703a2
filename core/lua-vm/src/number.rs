//! Quick ways to convert and print the numbers that programs mostly use.

use ferrule_lua::number;

/// C's cast to a 64-bit integer, as x86 does it: the least integer for a NaN or a number out of range.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn truncate(number: f64) -> i64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE2. Rust's `as` saturates, which takes five more instructions.
    return unsafe { std::arch::x86_64::_mm_cvttsd_si64(std::arch::x86_64::_mm_set_sd(number)) };
    #[cfg(not(target_arch = "x86_64"))]
    return if number.abs() < -(i64::MIN as f64) { number as i64 } else { i64::MIN };
}

/// `f64::floor`, which is a library call on x86-64.
#[inline(always)]
pub(crate) fn floor(number: f64) -> f64 {
    const ALL_WHOLE: f64 = (1u64 << 52) as f64;
    if cfg!(not(target_arch = "x86_64")) {
        number.floor()
    } else if number.to_bits() < ALL_WHOLE.to_bits() {
        truncate(number) as f64
    } else if number < 0.0 && number > -ALL_WHOLE {
        let whole = truncate(number) as f64;
        if whole > number { whole - 1.0 } else { whole }
    } else {
        number
    }
}

#[inline(always)]
pub(crate) fn modulo(a: f64, b: f64) -> f64 {
    a - floor(a / b) * b
}

#[inline]
pub(crate) fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { base.powf(exponent) }
}

/// Appends at least `width` digits.
#[inline]
pub(crate) fn write_digits(out: &mut Vec<u8>, mut number: u64, width: usize) {
    let count = width.max(number.checked_ilog10().unwrap_or(0) as usize + 1);
    let start = out.len();
    out.extend_from_slice(&[b'0'; 24]);
    out.resize(start + count, b'0');
    for digit in out[start..].iter_mut().rev() {
        *digit = b'0' + (number % 10) as u8;
        number /= 10;
    }
}

/// Appends what `%.Nf` gives for a number's magnitude, if 128-bit integers are enough to do so exactly.
pub(crate) fn write_fixed(out: &mut Vec<u8>, number: f64, decimals: usize) -> Option<()> {
    let unit = 10u64.checked_pow(decimals as u32)?;
    let bits = number.abs().to_bits();
    let shift = 1075u64.checked_sub(bits >> 52).filter(|shift| (1..128).contains(shift))?;
    let scaled = u128::from(bits & ((1 << 52) - 1) | 1 << 52) * u128::from(unit);
    let ties_to_even = (1 << (shift - 1)) - 1 + (scaled >> shift & 1);
    let rounded = u64::try_from((scaled + ties_to_even) >> shift).ok()?;
    write_digits(out, rounded / unit, 1);
    if decimals > 0 {
        out.push(b'.');
        write_digits(out, rounded % unit, decimals);
    }
    Some(())
}

/// Appends what `tostring` gives.
#[inline]
pub(crate) fn write(out: &mut Vec<u8>, number: f64) {
    let whole = truncate(number);
    if (whole as f64).to_bits() == number.to_bits() && whole.unsigned_abs() < 100_000_000_000_000 {
        if whole < 0 {
            out.push(b'-');
        }
        write_digits(out, whole.unsigned_abs(), 1);
    } else {
        write_fraction(out, number);
    }
}

fn write_fraction(out: &mut Vec<u8>, number: f64) {
    // In this range `%.14g` has no exponent, and at least one decimal before zeros are dropped.
    if !(0.001..1e13).contains(&number.abs()) {
        return out.extend_from_slice(number::to_string(number).as_bytes());
    }
    if number < 0.0 {
        out.push(b'-');
    }
    let decimals = match (number.abs() as u64).checked_ilog10() {
        Some(exponent) => 13 - exponent as usize,
        None => 14 + usize::from(number.abs() < 0.1) + usize::from(number.abs() < 0.01),
    };
    write_fixed(out, number, decimals).expect("fourteen digits fit");
    while out.pop_if(|digit| *digit == b'0').is_some() {}
    out.pop_if(|point| *point == b'.');
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::math::Random;

    #[test]
    fn the_quick_ways_agree_with_the_general_ones() {
        let mut random = Random::new(7);
        let edges =
            [0.0, 0.5, 1.5, 2.5, 0.125, 0.1, 0.01, 0.001, 0.1f64.next_down(), 9999999999999.95, 1e14, 1e300];
        let drawn = std::iter::repeat_with(|| {
            f64::from(random.next() >> (random.next() % 31)) * 10f64.powi(random.next() as i32 % 24 - 14)
        });
        for value in edges.into_iter().chain(drawn.take(5000)).flat_map(|value| [value, -value]) {
            let mut out = Vec::new();
            write(&mut out, value);
            assert_eq!(str::from_utf8(&out), Ok(&*number::to_string(value)));
            assert_eq!(floor(value).to_bits(), value.floor().to_bits(), "{value}");
            for decimals in [0, 2, 9] {
                out.clear();
                if write_fixed(&mut out, value, decimals).is_some() {
                    assert_eq!(str::from_utf8(&out), Ok(&*format!("{:.decimals$}", value.abs())));
                }
            }
        }
    }
}
