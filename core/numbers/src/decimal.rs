//! Scaling by powers of ten, which decides the last digit of every float that is read or printed.

use std::sync::LazyLock;

use crate::FloatWidth;
use crate::extended::Extended;
use crate::float::to_single;

/// Beyond this power, in either direction, a power of five is zero or infinite in 32 bits.
const MAX_FIVE_POWER: i32 = 56;
/// The last power of five that is exact in 32 bits.
const MAX_EXACT_FIVE_POWER: i32 = 10;

/// The board's `powf(5, n)`, which is not always the nearest float.
static POWERS_OF_FIVE: LazyLock<[f64; 2 * MAX_FIVE_POWER as usize + 1]> = LazyLock::new(|| {
    std::array::from_fn(|index| FloatWidth::Single.real_pow(5.0, f64::from(index as i32 - MAX_FIVE_POWER)))
});

fn power_of_five(power: i32) -> f64 {
    POWERS_OF_FIVE[(power.clamp(-MAX_FIVE_POWER, MAX_FIVE_POWER) + MAX_FIVE_POWER) as usize]
}

/// `value * 10^power` in 32 bits: the twos go into the exponent field, where they may wrap, then the fives.
pub(crate) fn scale_single(value: f32, power: i32) -> f32 {
    const EXPONENT_FIELD: u32 = 0x7f80_0000;
    let bits = value.to_bits();
    let field = bits.wrapping_add(power.cast_unsigned() << 23) & EXPONENT_FIELD;
    let doubled = f64::from(f32::from_bits(bits & !EXPONENT_FIELD | field));
    to_single(if (-MAX_EXACT_FIVE_POWER..0).contains(&power) {
        doubled / power_of_five(-power)
    } else {
        doubled * power_of_five(power)
    })
}

impl FloatWidth {
    /// The float that the firmware makes of `digits * 10^power`.
    pub(crate) fn decimal_to_float(self, digits: u64, power: i32) -> f64 {
        match self {
            _ if digits == 0 => 0.0,
            Self::Single => scale_single(digits as f32, power).into(),
            Self::Double => Extended::nearest(digits.into(), 0).scale(power).to_f64(),
        }
    }
}
