//! Powers of ints, plain and modular.

use num_traits::Zero;

use super::big::DIGIT_BITS;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// `base ** exponent`, where the exponent is not negative.
pub(super) fn raise(vm: &mut Vm, base: Value, exponent: Value) -> Res {
    let count = vm.wide_of(exponent).and_then(|count| u32::try_from(count).ok());
    // For a larger exponent, only its parity can matter to a result that fits.
    let count = count.unwrap_or(u32::MAX - 1 + (vm.low_bits(exponent) & 1) as u32);
    let wide = vm.wide_of(base).and_then(|base| base.checked_pow(count));
    if base.is_small() && exponent.is_small() {
        match wide.and_then(|power| i32::try_from(power).ok()) {
            Some(word) => return vm.new_int(word.into()),
            // The board starts again with the base as a big int.
            None => vm.reserve_big(0)?,
        };
    }
    if let Some(wide) = wide {
        let result = vm.reserve_big(0)?;
        return Ok(vm.fill_wide(result, wide));
    }
    let big = vm.load_big(base);
    let base_bits = vm.wide_of(base).map_or(big.bits() as f64, |base| (base.unsigned_abs() as f64).log2());
    let digits = (base_bits * f64::from(count) + 2.0) / f64::from(DIGIT_BITS);
    let result = vm.reserve_big(digits.ceil() as usize)?;
    let power = vm.paced().power(&big, &count.into(), None)?;
    Ok(vm.fill_big(result, &power))
}

fn modular_word(base: u128, exponent: u128, modulus: u128) -> u128 {
    (0..u128::BITS - exponent.leading_zeros()).rev().fold(1 % modulus, |power, bit| {
        let square = power * power % modulus;
        if exponent >> bit & 1 == 0 { square } else { square * base % modulus }
    })
}

impl Vm {
    /// `pow(base, exponent, modulus)`.
    pub(crate) fn modular_power(&mut self, operands: [Value; 3]) -> Res {
        let [_, exponent, modulus] = operands;
        if !operands.iter().all(|&operand| self.is_int(operand)) {
            return Err(self.type_error("pow() with 3 arguments requires integers"));
        }
        if modulus == Value::small(0) {
            return Err(self.value_error("divide by zero"));
        }
        let result = self.reserve_big(2 * self.shape(modulus).len)?;
        // The board has no modular inverse.
        if self.shape(exponent).negative {
            return Ok(Value::small(0));
        }
        if let [Some(base), Some(exponent), Some(modulus @ 1..)] =
            operands.map(|operand| u64::try_from(self.wide_of(operand)?).ok())
        {
            let power = modular_word(base.into(), exponent.into(), modulus.into());
            return Ok(self.fill_wide(result, power as i128));
        }
        let [base, exponent, modulus] = operands.map(|operand| self.load_big(operand));
        if modulus.is_zero() {
            return Err(self.corrupt());
        }
        let power = self.paced().power(&base, exponent.magnitude(), Some(&modulus))?;
        Ok(self.fill_big(result, &power))
    }
}
