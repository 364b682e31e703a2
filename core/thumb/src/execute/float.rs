//! Floating point, in the mode that the firmware leaves on: rounding to the nearest, with denormals.

use std::cmp::Ordering;

use super::{Core, Step, integer};
use crate::instruction::{Fixed, Float, FloatOp, FloatUnary, Reg};
use crate::{Bus, Fault, PC, Stop};

const SIGN: u32 = 1 << 31;
const QUIET: u32 = 1 << 22;
const DEFAULT_NAN: u32 = 0x7fc0_0000;
/// Of `FPSCR`.
const FLAGS: u32 = 0xf000_0000;
const MODES: u32 = 0x07c0_0000;
const SLOW_CYCLES: u32 = 14;
const ACCUMULATION_CYCLES: u32 = 3;

/// Hosts differ in which NaN they give, so this picks ARM's: the first that signals, or else the first.
fn compute<const N: usize>(operands: [u32; N], work: impl FnOnce([f32; N]) -> f32) -> u32 {
    let result = work(operands.map(f32::from_bits));
    if !result.is_nan() {
        return result.to_bits();
    }
    let nans = operands.into_iter().filter(|&bits| f32::from_bits(bits).is_nan());
    nans.min_by_key(|bits| bits & QUIET).map_or(DEFAULT_NAN, |bits| bits | QUIET)
}

fn binary(op: FloatOp, operands: [u32; 2]) -> u32 {
    match op {
        FloatOp::Add => compute(operands, |[a, b]| a + b),
        FloatOp::Subtract => compute(operands, |[a, b]| a - b),
        FloatOp::Multiply => compute(operands, |[a, b]| a * b),
        FloatOp::MultiplyNegated => binary(FloatOp::Multiply, operands) ^ SIGN,
        FloatOp::Divide => compute(operands, |[a, b]| a / b),
    }
}

fn scale(format: Fixed) -> f64 {
    (1u64 << format.fraction) as f64
}

impl<B: Bus> Core<'_, B> {
    fn single(&mut self, register: Reg) -> &mut u32 {
        &mut self.cpu.s[usize::from(register & 31)]
    }

    pub(super) fn float(&mut self, instruction: Float) -> Step<B> {
        let s = |register: Reg| self.cpu.s[usize::from(register & 31)];
        let (d, result, cycles) = match instruction {
            Float::Binary { op: op @ FloatOp::Divide, d, n, m } => (d, binary(op, [s(n), s(m)]), SLOW_CYCLES),
            Float::Binary { op, d, n, m } => (d, binary(op, [s(n), s(m)]), 1),
            Float::Accumulate { is_fused, negates, d, n, m } => {
                let [sum_sign, product_sign] = negates.map(|negates| if negates { SIGN } else { 0 });
                let result = if is_fused {
                    compute([s(d) ^ sum_sign, s(n) ^ product_sign, s(m)], |[sum, a, b]| a.mul_add(b, sum))
                } else {
                    binary(
                        FloatOp::Add,
                        [s(d) ^ sum_sign, binary(FloatOp::Multiply, [s(n), s(m)]) ^ product_sign],
                    )
                };
                (d, result, ACCUMULATION_CYCLES)
            }
            Float::Unary { op, d, m } => match op {
                FloatUnary::Move => (d, s(m), 1),
                FloatUnary::Absolute => (d, s(m) & !SIGN, 1),
                FloatUnary::Negate => (d, s(m) ^ SIGN, 1),
                FloatUnary::Root => (d, compute([s(m)], |[a]| a.sqrt()), SLOW_CYCLES),
            },
            Float::Constant { d, bits } => (d, bits, 1),
            Float::FromInteger { format, d, m } => {
                let word = integer::low_bits(s(m), format.bits, format.is_signed);
                let number = if format.is_signed { f64::from(word as i32) } else { f64::from(word) };
                (d, ((number / scale(format)) as f32).to_bits(), 1)
            }
            Float::ToInteger { format, rounds, d, m } => {
                let number = f64::from(f32::from_bits(s(m))) * scale(format);
                let whole = if rounds { number.round_ties_even() } else { number } as i64;
                (d, integer::clamp(whole, format.bits, format.is_signed) as u32, 1)
            }
            Float::Compare { d, m } => {
                let flags = match f32::from_bits(s(d)).partial_cmp(&f32::from_bits(m.map_or(0, s))) {
                    Some(Ordering::Less) => 0b1000,
                    Some(Ordering::Equal) => 0b0110,
                    Some(Ordering::Greater) => 0b0010,
                    None => 0b0011,
                };
                self.cpu.fpscr = flags << 28;
                return Ok(());
            }
            Float::Transfer { to_core, first, t, second } => {
                for (single, t) in (first..).zip([t].into_iter().chain(second)) {
                    let [core, float] = [self.get(t), *self.single(single)];
                    if to_core { self.set(t, float) } else { *self.single(single) = core }
                }
                return Ok(());
            }
            Float::Status { to_core, t } => return self.status(to_core, t),
            Float::Access { loads, first, count, at } => {
                return self.with_singles(first, count, |core, words| {
                    core.at(at, |core, address| core.transfer(loads, at.base, address, words))
                });
            }
            Float::Multiple { loads, first, count, block } => {
                return self
                    .with_singles(first, count, |core, words| core.transfer_block(loads, block, words));
            }
        };
        (*self.single(d), self.cycles) = (result, cycles);
        Ok(())
    }

    fn with_singles(
        &mut self,
        first: Reg,
        count: u8,
        work: impl FnOnce(&mut Self, &mut [u32]) -> Step<B>,
    ) -> Step<B> {
        let mut singles = self.cpu.s;
        work(self, &mut singles[first.into()..][..count.into()])?;
        self.cpu.s = singles;
        Ok(())
    }

    /// The `PC` stands for the flags.
    fn status(&mut self, to_core: bool, t: Reg) -> Step<B> {
        match to_core {
            true if usize::from(t) == PC => {
                self.cpu.set_apsr(self.cpu.apsr() & !FLAGS | self.cpu.fpscr & FLAGS)
            }
            true => self.set(t, self.cpu.fpscr),
            false if self.get(t) & MODES != 0 => return Err(Stop::Fault(Fault::Setting("FPSCR"))),
            false => self.cpu.fpscr = self.get(t) & FLAGS,
        }
        Ok(())
    }
}
