//! Integer arithmetic, and its flags.

use super::Core;
use crate::Bus;
use crate::decode::sign_extend;
use crate::instruction::{Alu, Arithmetic, Operand, Shift, Unary};

const DIVISION_CYCLES: u32 = 6;

/// `bits` is from 1 to 32.
#[inline(always)]
pub(super) fn low_bits(word: u32, bits: u8, is_signed: bool) -> u32 {
    if is_signed { sign_extend(word, bits.into()) as u32 } else { word & u32::MAX >> (32 - bits) }
}

/// The nearest number that an integer of `bits` can hold.
pub(super) fn clamp(number: i64, bits: u8, is_signed: bool) -> i64 {
    let count = 1i64 << bits;
    let least = if is_signed { -count / 2 } else { 0 };
    number.clamp(least, least + count - 1)
}

pub(super) fn unary(op: Unary, word: u32) -> u32 {
    match op {
        Unary::Rev => word.swap_bytes(),
        Unary::Rev16 => word.swap_bytes().rotate_right(16),
        Unary::Rbit => word.reverse_bits(),
        Unary::Revsh => (word as i16).swap_bytes() as u32,
        Unary::Clz => word.leading_zeros(),
    }
}

/// The result, and the last bit that fell out.
#[inline(always)]
fn shift(word: u32, kind: Shift, amount: u8, carry: bool) -> (u32, bool) {
    let fallen = |wide: u64| ((wide >> 32) as u32, wide >> 31 & 1 != 0);
    match kind {
        _ if amount == 0 => (word, carry),
        Shift::Left => {
            let wide = u64::from(word) << amount.min(33);
            (wide as u32, wide >> 32 & 1 != 0)
        }
        Shift::Right => fallen(u64::from(word) << 32 >> amount.min(33)),
        Shift::Arithmetic => fallen((i64::from(word) << 32 >> amount.min(32)) as u64),
        Shift::Rotate => {
            let result = word.rotate_right(amount.into());
            (result, result >> 31 != 0)
        }
        Shift::Extended => (u32::from(carry) << 31 | word >> 1, word & 1 != 0),
    }
}

impl<B: Bus> Core<'_, B> {
    /// Its value, and the carry that a logical operation would take from it.
    #[inline(always)]
    pub(super) fn operand(&self, operand: Operand) -> (u32, bool) {
        let carry = self.cpu.carry;
        match operand {
            Operand::Constant(word) => (word, carry),
            Operand::Rotated(word) => (word, word >> 31 != 0),
            Operand::Register(m) => (self.get(m), carry),
            Operand::Shifted(m, kind, amount) => shift(self.get(m), kind, amount, carry),
            Operand::ShiftedBy(m, kind, by) => shift(self.get(m), kind, self.get(by) as u8, carry),
        }
    }

    #[inline(always)]
    pub(super) fn alu(&mut self, op: Alu, left: u32, operand: Operand, sets_flags: bool) -> u32 {
        let (right, shifted_out) = self.operand(operand);
        let cpu = &mut *self.cpu;
        let logical = |result| (result, shifted_out, cpu.overflow);
        let sum = |a: u32, b: u32, carry: bool| {
            let wide = u64::from(a) + u64::from(b) + u64::from(carry);
            let result = wide as u32;
            (result, wide >> 32 != 0, ((a ^ result) & (b ^ result)) >> 31 != 0)
        };
        let (result, carry, overflow) = match op {
            Alu::And => logical(left & right),
            Alu::Bic => logical(left & !right),
            Alu::Orr => logical(left | right),
            Alu::Orn => logical(left | !right),
            Alu::Eor => logical(left ^ right),
            Alu::Mov => logical(right),
            Alu::Mvn => logical(!right),
            Alu::Mul => logical(left.wrapping_mul(right)),
            Alu::Add => sum(left, right, false),
            Alu::Adc => sum(left, right, cpu.carry),
            Alu::Sub => sum(left, !right, true),
            Alu::Sbc => sum(left, !right, cpu.carry),
            Alu::Rsb => sum(right, !left, true),
        };
        if sets_flags {
            (cpu.negative, cpu.zero, cpu.carry, cpu.overflow) =
                (result >> 31 != 0, result == 0, carry, overflow);
        }
        result
    }

    pub(super) fn saturate(&mut self, number: i64, bits: u8, is_signed: bool) -> u32 {
        let result = clamp(number, bits, is_signed);
        self.cpu.saturated |= result != number;
        result as u32
    }

    /// A division by zero gives zero, as the firmware does not ask for a trap.
    pub(super) fn arithmetic(&mut self, op: Arithmetic, n: u32, m: u32, plus: u32) -> u32 {
        let [left, right, sum] = [n, m, plus].map(|word| i64::from(word as i32));
        if matches!(op, Arithmetic::SignedDivide | Arithmetic::UnsignedDivide) {
            self.cycles = DIVISION_CYCLES;
        }
        match op {
            Arithmetic::Multiply => plus.wrapping_add(n.wrapping_mul(m)),
            Arithmetic::MultiplyNegated => plus.wrapping_sub(n.wrapping_mul(m)),
            Arithmetic::MultiplyHalves(tops) => {
                let half = |word: u32, is_top| i64::from((if is_top { word >> 16 } else { word }) as i16);
                let exact = sum + half(n, tops[0]) * half(m, tops[1]);
                self.cpu.saturated |= i32::try_from(exact).is_err();
                exact as u32
            }
            Arithmetic::MultiplyTop { rounds } => {
                ((sum << 32).wrapping_add(left * right + (i64::from(rounds) << 31)) >> 32) as u32
            }
            Arithmetic::SignedDivide => left.checked_div(right).unwrap_or(0) as u32,
            Arithmetic::UnsignedDivide => n.checked_div(m).unwrap_or(0),
            Arithmetic::SaturatingAdd => self.saturate(left + right, 32, true),
            Arithmetic::SaturatingSubtract => self.saturate(left - right, 32, true),
        }
    }
}
