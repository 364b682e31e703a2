//! Arithmetic on magnitudes where they lie in memory: little-endian, with no zero limb on top.
//! Each result replaces the contents of `out`, and may have zero limbs on top.

use std::cmp::Ordering;
use std::num::NonZeroU64;

pub type Limb = [u8; 8];

#[inline]
fn word(limb: &Limb) -> u64 {
    u64::from_le_bytes(*limb)
}

pub fn compare(a: &[Limb], b: &[Limb]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().map(word).cmp(b.iter().rev().map(word)))
}

/// Combines `short` into `long`, passing on a carry or a borrow, and gives the last one.
#[inline]
fn ripple(long: &mut [Limb], short: &[Limb], step: impl Fn(u64, u64, bool) -> (u64, bool)) -> bool {
    let (low, high) = long.split_at_mut(short.len().min(long.len()));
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
    long.clone_into(out);
    let carry = ripple(out, short, u64::carrying_add);
    out.push(u64::from(carry).to_le_bytes());
}

pub fn subtract(out: &mut Vec<Limb>, larger: &[Limb], smaller: &[Limb]) {
    larger.clone_into(out);
    ripple(out, smaller, u64::borrowing_sub);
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

/// Leaves the remainder in the first `divisor.len()` limbs, and the quotient after them.
/// `None` if the divisor is zero.
pub fn divide(out: &mut Vec<Limb>, a: &[Limb], divisor: &[Limb]) -> Option<()> {
    let len = divisor.len();
    let shift = NonZeroU64::new(word(divisor.last()?))?.leading_zeros();
    // The limb at `at` of a number that is shifted as far left as the divisor can be.
    let shifted = |limbs: &[Limb], at: usize| {
        word(&limbs[at]) << shift | limbs.get(at.wrapping_sub(1)).map_or(0, word).unbounded_shr(64 - shift)
    };
    let top = u128::from(shifted(divisor, len - 1));
    a.clone_into(out);
    out.resize(len.max(a.len() + 1), [0; 8]);
    for start in (0..out.len() - len).rev() {
        let part = &mut out[start..=start + len];
        let leading = u128::from(shifted(part, len)) << 64 | u128::from(shifted(part, len - 1));
        // At most two too large: Knuth, The Art of Computer Programming, 4.3.1, theorem B.
        let mut guess = u64::try_from(leading / top).unwrap_or(u64::MAX);
        let mut owed = 0;
        for (limb, factor) in part.iter_mut().zip(divisor) {
            let (low, high) = word(factor).carrying_mul(guess, owed);
            let (rest, borrow) = word(limb).overflowing_sub(low);
            (*limb, owed) = (rest.to_le_bytes(), high + u64::from(borrow));
        }
        let mut short = owed.saturating_sub(word(&part[len]));
        while short > 0 {
            guess -= 1;
            short -= u64::from(ripple(&mut part[..len], divisor, u64::carrying_add));
        }
        part[len] = guess.to_le_bytes();
    }
    Some(())
}
