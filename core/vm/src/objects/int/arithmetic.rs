//! The operators of ints. A result takes the digits that the board sets aside for it, even if it turns
//! out small. It is computed in machine words if it can be, else on the limbs, else by `num-bigint`.

use std::cmp::Ordering;
use std::num::NonZeroU64;

use ferrule_compiler::bytecode::BinaryOp;
use ferrule_numbers::limbs::{self, Limb};
use ferrule_numbers::{ArithmeticError, floor_div, floor_mod};
use num_bigint::BigInt;
use num_traits::Zero;

use super::big::{DIGIT_BITS, DIGITS_PER_LIMB, STEP, Shape, digit_bytes, to_small};
use super::{power, unbool};
use crate::heap::BLOCK_BYTES;
use crate::objects::{complex, float};
use crate::protocol::{Unary, holds};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

const ZERO: Value = Value::small(0);

pub(super) fn unary(vm: &mut Vm, op: Unary, this: Value) -> Res {
    let shape = vm.shape(this);
    match (op, this.as_small()) {
        (Unary::Bool, _) => Ok((this != ZERO).into()),
        (Unary::Hash, _) => Ok(Value::small(vm.low_bits(this) as i32)),
        (Unary::Positive | Unary::Int, _) => Ok(this),
        (Unary::Abs, _) if !shape.negative => Ok(this),
        (Unary::Negative | Unary::Abs, Some(small)) => vm.new_int(-i64::from(small)),
        (Unary::Negative | Unary::Abs, None) => {
            let result = vm.reserve_big(shape.len)?;
            Ok(vm.fill_from_limbs(result, |vm, out| {
                vm.limbs(this, &mut Limb::default()).clone_into(out);
                !shape.negative
            }))
        }
        (Unary::Invert, _) => binary(vm, BinaryOp::Subtract, Value::small(-1), this),
        _ => Ok(Value::NOT_IMPLEMENTED),
    }
}

pub(super) fn binary(vm: &mut Vm, op: BinaryOp, this: Value, other: Value) -> Res {
    use BinaryOp as Op;
    let other = unbool(other);
    if !vm.is_int(other) {
        return match vm.type_of(other) {
            types::FLOAT => float::operate(vm, op, vm.int_to_float(this), other),
            types::COMPLEX => complex::operate(vm, op, vm.int_to_float(this).into(), other),
            types::STR | types::BYTES | types::TUPLE | types::LIST if op == Op::Multiply => {
                vm.nested(|vm| vm.begin_binary(op, other, this))
            }
            _ => Ok(Value::NOT_IMPLEMENTED),
        };
    }
    match op {
        Op::Power if !vm.shape(other).negative => power::raise(vm, this, other),
        Op::Power | Op::TrueDivide => float::operate(vm, op, vm.int_to_float(this), other),
        Op::FloorDivide | Op::Modulo if other == ZERO => {
            Err(vm.arithmetic_error(ArithmeticError::DivideByZero))
        }
        Op::Lshift | Op::Rshift if vm.to_int(other)? < 0 => Err(vm.value_error("negative shift count")),
        Op::Add | Op::Subtract | Op::Multiply | Op::FloorDivide | Op::Modulo => {
            calculate(vm, op, this, other)
        }
        Op::And | Op::Or | Op::Xor | Op::Lshift | Op::Rshift => calculate(vm, op, this, other),
        _ => Ok(holds(op, Some(vm.compare_ints(this, other)))),
    }
}

pub(super) fn divmod(vm: &mut Vm, this: Value, other: Value) -> Res {
    if vm.is_object(other, types::FLOAT) {
        return float::divmod(vm, vm.int_to_float(this), other);
    }
    if !vm.is_int(unbool(other)) {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    let pair = [binary(vm, BinaryOp::FloorDivide, this, other)?, binary(vm, BinaryOp::Modulo, this, other)?];
    vm.new_tuple(&pair)
}

/// The digits that the board sets aside for a result. `shift` is the right operand, for a shift.
#[inline(always)]
fn room_for(op: BinaryOp, left: Shape, right: Shape, shift: u32) -> usize {
    let (longer, signs_differ) = (left.len.max(right.len), left.negative != right.negative);
    match op {
        BinaryOp::Add => longer + usize::from(!signs_differ),
        BinaryOp::Subtract | BinaryOp::Xor => longer + usize::from(signs_differ),
        BinaryOp::And | BinaryOp::Or => longer + usize::from(left.negative || right.negative),
        BinaryOp::Multiply if left.len > 0 && right.len > 0 => left.len + right.len,
        BinaryOp::Lshift if left.len > 0 => left.len + shift.div_ceil(DIGIT_BITS) as usize,
        BinaryOp::Rshift => left.len,
        BinaryOp::Modulo if signs_differ => right.len.max(left.len + 1),
        BinaryOp::FloorDivide | BinaryOp::Modulo => left.len + 1,
        _ => 0,
    }
}

/// Whether the board, on two small ints, gives up and starts again with the left one as a big int.
#[inline(always)]
fn restarts(op: BinaryOp, right: i32, result: Option<i128>) -> bool {
    match op {
        BinaryOp::Multiply => result.is_none_or(|product| i32::try_from(product).is_err()),
        BinaryOp::Lshift => right >= 32 || result.and_then(to_small).is_none(),
        _ => false,
    }
}

#[inline(always)]
fn on_wide(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    let unsigned = || u64::try_from(a).ok().zip(u64::try_from(b).ok().and_then(NonZeroU64::new));
    let shift = || u32::try_from(b).ok().filter(|&count| count < i128::BITS);
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Subtract => a.checked_sub(b),
        BinaryOp::Multiply => a.checked_mul(b),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::Lshift => {
            shift().filter(|&count| count < a.unsigned_abs().leading_zeros()).map(|count| a << count)
        }
        BinaryOp::Rshift => shift().map(|count| a >> count),
        BinaryOp::FloorDivide => unsigned().map_or_else(|| floor_div(a, b), |(a, b)| Some((a / b).into())),
        BinaryOp::Modulo => unsigned().map_or_else(|| floor_mod(a, b), |(a, b)| Some((a % b).into())),
        _ => None,
    }
}

/// What hashes and checksums are made of. The digits that the board sets aside for these are one block.
#[inline(always)]
pub(crate) fn on_unsigned(op: BinaryOp, a: u64, b: u64) -> Option<u64> {
    match op {
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Subtract => a.checked_sub(b),
        BinaryOp::Multiply => a.checked_mul(b),
        BinaryOp::FloorDivide => a.checked_div(b),
        BinaryOp::Modulo => a.checked_rem(b),
        BinaryOp::Lshift => (b < a.leading_zeros().into()).then(|| a << b),
        BinaryOp::Rshift => (b < u64::BITS.into()).then(|| a >> b),
        _ => None,
    }
}

/// The operands are ints, a divisor is not zero, and a shift count is a positive word.
fn calculate(vm: &mut Vm, op: BinaryOp, left: Value, right: Value) -> Res {
    let (a, b) = (vm.wide_of(left), vm.wide_of(right));
    let wide = a.zip(b).and_then(|(a, b)| on_wide(op, a, b));
    if let (Some(a), Some(b)) = (left.as_small(), right.as_small()) {
        if restarts(op, b, wide) {
            vm.reserve_big(0)?;
        } else {
            // Only a shift to the right by more than a word has no result so far.
            return vm.new_wide_int(wide.unwrap_or((a >> 31).into()));
        }
    }
    let shift = b.unwrap_or(0) as u32;
    let shapes = (vm.shape(left), vm.shape(right));
    let result = vm.reserve_big(room_for(op, shapes.0, shapes.1, shift))?;
    if matches!(op, BinaryOp::FloorDivide | BinaryOp::Modulo) {
        // The board works out both halves of `divmod`, so it needs room for both.
        let other_half = vm.alloc(digit_bytes(shapes.0.len + 1))?;
        vm.free(other_half);
    }
    if let Some(wide) = wide {
        return Ok(vm.fill_wide(result, wide));
    }
    vm.charge_limbs((shapes.0.len.max(shapes.1.len) / DIGITS_PER_LIMB) as u64)?;
    if let Some(result) = on_limbs(vm, op, result, left, right)? {
        return Ok(result);
    }
    let (a, b) = (vm.load_big(left), vm.load_big(right));
    let value = on_big(vm, op, a, b, shift)?;
    Ok(vm.fill_big(result, &value))
}

/// Sums, products with a word, and divisions that take no more than one step.
fn on_limbs(vm: &mut Vm, op: BinaryOp, result: Value, left: Value, right: Value) -> Res<Option<Value>> {
    let word = |int| u64::try_from(vm.wide_of(int)?.unsigned_abs()).ok();
    let shapes = [left, right].map(|int| vm.shape(int));
    let [left_negative, right_negative] = shapes.map(|shape| shape.negative);
    let signs_differ = left_negative != right_negative;
    let [first, second] = &mut [Limb::default(); 2];
    Ok(Some(match op {
        BinaryOp::Add | BinaryOp::Subtract => vm.fill_from_limbs(result, |vm, out| {
            let mut terms = [
                (vm.limbs(left, first), left_negative),
                (vm.limbs(right, second), right_negative != (op == BinaryOp::Subtract)),
            ];
            if limbs::compare(terms[0].0, terms[1].0).is_lt() {
                terms.reverse();
            }
            let combine = if terms[0].1 == terms[1].1 { limbs::add } else { limbs::subtract };
            combine(out, terms[0].0, terms[1].0);
            terms[0].1
        }),
        BinaryOp::Multiply
            if let Some((long, factor)) =
                Some(left).zip(word(right)).or_else(|| Some(right).zip(word(left))) =>
        {
            vm.fill_from_limbs(result, |vm, out| {
                limbs::multiply_by_word(out, vm.limbs(long, first), factor);
                signs_differ
            })
        }
        BinaryOp::FloorDivide | BinaryOp::Modulo
            if let [long, short] = shapes.map(|shape| shape.len.div_ceil(DIGITS_PER_LIMB) as u64)
                && let work @ ..=STEP = long.saturating_sub(short) * short
                && !signs_differ =>
        {
            vm.charge_limbs(work)?;
            vm.fill_from_limbs(result, |vm, out| {
                let divisor = vm.limbs(right, second);
                match limbs::divide(out, vm.limbs(left, first), divisor) {
                    Some(()) if op == BinaryOp::Modulo => out.truncate(divisor.len()),
                    Some(()) => _ = out.drain(..divisor.len()),
                    None => out.clear(),
                }
                op == BinaryOp::Modulo && right_negative
            })
        }
        _ => return Ok(None),
    }))
}

fn on_big(vm: &mut Vm, op: BinaryOp, a: BigInt, b: BigInt, shift: u32) -> Res<BigInt> {
    Ok(match op {
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Lshift => a << shift,
        BinaryOp::Rshift => a >> shift,
        BinaryOp::Multiply => vm.paced().multiply(&a, &b)?,
        _ if b.is_zero() => return Err(vm.corrupt()),
        BinaryOp::FloorDivide => vm.paced().divide(&a, &b)?.0,
        _ => vm.paced().divide(&a, &b)?.1,
    })
}

impl Vm {
    /// For the interpreter: arithmetic on ints of up to 127 bits, if it cannot raise and needs no collection.
    #[inline(never)]
    pub(crate) fn quick_wide_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        self.wide_arithmetic(op, left, right)
    }

    /// The same, for a caller whose `op` is a constant.
    #[inline(always)]
    pub(crate) fn wide_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let unsigned = match (self.unsigned_of(left), self.unsigned_of(right)) {
            (Some(a), Some(b)) => on_unsigned(op, a, b),
            _ => None,
        };
        match unsigned {
            Some(result) => self.quick_result(op, left, right, result.into()),
            None => self.quick_signed_arithmetic(op, left, right),
        }
    }

    #[inline(never)]
    fn quick_signed_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let (a, b) = (self.wide_of(left)?, self.wide_of(right)?);
        let wide = on_wide(op, a, b)?;
        let bytes = digit_bytes(room_for(op, self.shape(left), self.shape(right), b as u32));
        if bytes > BLOCK_BYTES as usize { None } else { self.quick_result(op, left, right, wide) }
    }

    /// The room that the board sets aside for its digits must be one block.
    #[inline(always)]
    fn quick_result(&mut self, op: BinaryOp, left: Value, right: Value, wide: i128) -> Option<Value> {
        if let (true, Some(right)) = (left.is_small(), right.as_small()) {
            if restarts(op, right, Some(wide)) {
                self.quick_blocks(0)?;
                let (int, digits) = self.quick_blocks(2)?;
                return Some(self.assemble_wide(int, digits.0, wide));
            } else if let Some(small) = to_small(wide) {
                return Some(small);
            }
        }
        self.quick_wide_int(wide)
    }

    pub(crate) fn compare_ints(&self, left: Value, right: Value) -> Ordering {
        if let (Some(a), Some(b)) = (self.wide_of(left), self.wide_of(right)) {
            return a.cmp(&b);
        }
        let [first, second] = &mut [Limb::default(); 2];
        let by_size = limbs::compare(self.limbs(left, first), self.limbs(right, second));
        let negative = self.shape(left).negative;
        self.shape(right).negative.cmp(&negative).then(if negative { by_size.reverse() } else { by_size })
    }

    /// Completes a reserved int with the magnitude that `compute` writes. That says whether it is negative.
    fn fill_from_limbs(&mut self, int: Value, compute: impl FnOnce(&Self, &mut Vec<Limb>) -> bool) -> Value {
        let mut magnitude = std::mem::take(&mut self.spare_limbs);
        let negative = compute(self, &mut magnitude);
        let int = self.fill(int, negative, &magnitude);
        self.spare_limbs = magnitude;
        int
    }
}
