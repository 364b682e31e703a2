//! Arithmetic on magnitudes where they lie in memory: little-endian, with no zero limb on top.
//! Each result replaces the contents of `out`, and may have zero limbs on top.

use std::cmp::Ordering;

pub type Limb = [u8; 8];

#[inline]
fn word(limb: &Limb) -> u64 {
    u64::from_le_bytes(*limb)
}

pub fn compare(a: &[Limb], b: &[Limb]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().map(word).cmp(b.iter().rev().map(word)))
}

/// Combines `short` into a copy of `long`, passing on a carry or a borrow, and gives the last one.
#[inline]
fn ripple(
    out: &mut Vec<Limb>,
    long: &[Limb],
    short: &[Limb],
    step: impl Fn(u64, u64, bool) -> (u64, bool),
) -> bool {
    long.clone_into(out);
    let (low, high) = out.split_at_mut(short.len().min(long.len()));
    let mut carry = false;
    let mut combine = |limb: &mut Limb, other: u64| {
        let result;
        (result, carry) = step(word(limb), other, carry);
        *limb = result.to_le_bytes();
    };
    low.iter_mut().zip(short).for_each(|(limb, other)| combine(limb, word(other)));
    high.iter_mut().for_each(|limb| combine(limb, 0));
    carry
}

/// `long + short`, where `long` has at least as many limbs.
pub fn add(out: &mut Vec<Limb>, long: &[Limb], short: &[Limb]) {
    let carry = ripple(out, long, short, u64::carrying_add);
    out.push(u64::from(carry).to_le_bytes());
}

pub fn subtract(out: &mut Vec<Limb>, larger: &[Limb], smaller: &[Limb]) {
    ripple(out, larger, smaller, u64::borrowing_sub);
}

pub fn multiply_by_word(out: &mut Vec<Limb>, a: &[Limb], factor: u64) {
    let mut carry = 0;
    out.clear();
    out.extend(a.iter().map(|limb| {
        let low;
        (low, carry) = word(limb).carrying_mul(factor, carry);
        low.to_le_bytes()
    }));
    out.push(carry.to_le_bytes());
}

/// Gives the remainder.
pub fn divide_by_word(out: &mut Vec<Limb>, a: &[Limb], divisor: std::num::NonZeroU64) -> u64 {
    a.clone_into(out);
    out.iter_mut().rev().fold(0, |rest, limb| {
        let quotient = ((u128::from(rest) << 64 | u128::from(word(limb))) / u128::from(divisor.get())) as u64;
        let rest = word(limb).wrapping_sub(quotient.wrapping_mul(divisor.get()));
        *limb = quotient.to_le_bytes();
        rest
    })
}
