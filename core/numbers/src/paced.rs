//! The operations on big integers that take more than linear time, in steps that the caller can stop.

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{One, Signed};

use crate::write_big;

/// Works in steps of about `step` products of two limbs, and reports each step's count to `pace` first.
pub struct Paced<F> {
    pub step: u64,
    pub pace: F,
}

fn limb_count(value: &BigUint) -> u64 {
    value.bits().div_ceil(64).max(1)
}

impl<E, F: FnMut(u64) -> Result<(), E>> Paced<F> {
    /// `value` in pieces that each take one step against `other`, the highest first, with their width in bits.
    fn pieces(&self, value: &BigUint, other: &BigUint) -> (Vec<BigUint>, u64) {
        let limbs = (self.step / limb_count(other)).max(1);
        let words = value.to_u32_digits();
        (words.chunks(2 * limbs as usize).rev().map(BigUint::from_slice).collect(), 64 * limbs)
    }

    pub fn multiply(&mut self, a: &BigInt, b: &BigInt) -> Result<BigInt, E> {
        let (x, y) = (a.magnitude(), b.magnitude());
        let work = limb_count(x) * limb_count(y);
        if work <= self.step {
            (self.pace)(work)?;
            return Ok(a * b);
        }
        let (short, long) = (x.min(y), x.max(y));
        let (pieces, width) = self.pieces(short, long);
        let mut product = BigUint::ZERO;
        for piece in pieces {
            (self.pace)(self.step)?;
            product = (product << width) + piece * long;
        }
        Ok(BigInt::from_biguint(a.sign() * b.sign(), product))
    }

    /// `divmod(a, b)`, where `b` is not zero.
    pub fn divide(&mut self, a: &BigInt, b: &BigInt) -> Result<(BigInt, BigInt), E> {
        let (x, y) = (a.magnitude(), b.magnitude());
        let work = (limb_count(x).saturating_sub(limb_count(y)) + 1) * limb_count(y);
        if work <= self.step {
            (self.pace)(work)?;
            return Ok(a.div_mod_floor(b));
        }
        let (pieces, width) = self.pieces(x, y);
        let (mut quotient, mut rest) = (BigUint::ZERO, BigUint::ZERO);
        for piece in pieces {
            (self.pace)(self.step)?;
            let part;
            (part, rest) = ((rest << width) + piece).div_rem(y);
            quotient = (quotient << width) + part;
        }
        let quotient = BigInt::from_biguint(a.sign() * b.sign(), quotient);
        let rest = BigInt::from_biguint(a.sign(), rest);
        Ok(if rest.sign() * b.sign() == Sign::Minus { (quotient - 1, rest + b) } else { (quotient, rest) })
    }

    /// `pow(base, exponent, modulus)`, where `modulus` is not zero.
    pub fn power(
        &mut self,
        base: &BigInt,
        exponent: &BigUint,
        modulus: Option<&BigInt>,
    ) -> Result<BigInt, E> {
        let reduce = |this: &mut Self, value: BigInt| match modulus {
            Some(modulus) => this.divide(&value, modulus).map(|(_, rest)| rest),
            None => Ok(value),
        };
        let mut result = reduce(self, BigInt::one())?;
        for bit in (0..exponent.bits()).rev() {
            result = self.multiply(&result, &result)?;
            if exponent.bit(bit) {
                result = self.multiply(&result, base)?;
            }
            result = reduce(self, result)?;
        }
        Ok(result)
    }

    /// Appends `repr(value)`.
    pub fn write(&mut self, out: &mut Vec<u8>, value: &BigInt) -> Result<(), E> {
        let limbs = limb_count(value.magnitude());
        if limbs * limbs <= self.step {
            (self.pace)(limbs * limbs)?;
            write_big(out, value);
            return Ok(());
        }
        // A decimal place is worth a little over three bits, so this is about half of them.
        let places = value.bits() / 7;
        let unit = self.power(&10.into(), &places.into(), None)?;
        let (high, low) = self.divide(&value.abs(), &unit)?;
        self.write(out, &(high * value.signum()))?;
        let start = out.len();
        self.write(out, &low)?;
        let missing = places as usize - (out.len() - start);
        out.splice(start..start, std::iter::repeat_n(b'0', missing));
        Ok(())
    }
}
