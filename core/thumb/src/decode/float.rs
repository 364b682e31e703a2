//! The encodings of the single-precision floating-point unit. It can move doubles, but not compute with them.

use super::Bits;
use crate::instruction::{Block, Fixed, Float, FloatOp, FloatUnary, Offset, Place, Reg};

/// The first word of the register whose number is in four bits from `lowest` on, and in the bit `extra`.
fn register(bits: Bits, lowest: u32, extra: u32) -> Reg {
    let (four, one) = (bits.reg(lowest), Reg::from(bits.has(extra)));
    if is_double(bits) { one << 5 | four << 1 } else { four << 1 | one }
}

fn is_double(bits: Bits) -> bool {
    bits.has(8)
}

pub(super) fn decode(bits: Bits) -> Option<Float> {
    let (to_core, t) = (bits.has(20), bits.reg(12));
    match bits.at(25, 24) {
        _ if bits.at(11, 9) != 0b101 => None,
        0 if bits.at(23, 21) == 0b010 => {
            let first = register(bits, 0, 5);
            (first < 31).then_some(Float::Transfer { to_core, first, t, second: Some(bits.reg(16)) })
        }
        0 | 1 => access(bits),
        2 if is_double(bits) => None,
        2 if !bits.has(4) => compute(bits),
        2 if bits.at(23, 21) == 0 => {
            Some(Float::Transfer { to_core, first: register(bits, 16, 7), t, second: None })
        }
        2 if bits.at(23, 21) == 7 && bits.reg(16) == 1 => Some(Float::Status { to_core, t }),
        _ => None,
    }
}

fn access(bits: Bits) -> Option<Float> {
    let (loads, base, first, byte) = (bits.has(20), bits.reg(16), register(bits, 12, 22), bits.at(7, 0));
    let (is_before, moves_base) = (bits.has(24), bits.has(21));
    let (count, instruction) = if is_before && !moves_base {
        let at = Place { base, offset: Offset::Plain(bits.toward(23, byte * 4)) };
        let count = 1 + u8::from(is_double(bits));
        (count, Float::Access { loads, first, count, at })
    } else if is_before != bits.has(23) && !(is_double(bits) && bits.has(0)) {
        let (count, block) = (byte as u8, Block { base, is_below: is_before, moves_base });
        (count, Float::Multiple { loads, first, count, block })
    } else {
        return None;
    };
    (count > 0 && first.saturating_add(count) <= 32).then_some(instruction)
}

fn compute(bits: Bits) -> Option<Float> {
    let (d, n, m) = (register(bits, 12, 22), register(bits, 16, 7), register(bits, 0, 5));
    let binary = |ops: [FloatOp; 2]| Float::Binary { op: ops[usize::from(bits.has(6))], d, n, m };
    let accumulate =
        |is_fused, negates_sum| Float::Accumulate { is_fused, negates: [negates_sum, bits.has(6)], d, n, m };
    Some(match bits.at(23, 23) << 2 | bits.at(21, 20) {
        0 => accumulate(false, false),
        1 => accumulate(false, true),
        2 => binary([FloatOp::Multiply, FloatOp::MultiplyNegated]),
        3 => binary([FloatOp::Add, FloatOp::Subtract]),
        4 if bits.has(6) => return None,
        4 => Float::Binary { op: FloatOp::Divide, d, n, m },
        5 => accumulate(true, true),
        6 => accumulate(true, false),
        _ if bits.has(6) => return with_one_operand(bits, d, m),
        _ => {
            let exponent = if bits.has(18) { 0x3e00_0000 } else { 0x4000_0000 };
            Float::Constant {
                d,
                bits: bits.at(19, 19) << 31 | exponent | bits.at(17, 16) << 23 | bits.at(3, 0) << 19,
            }
        }
    })
}

fn with_one_operand(bits: Bits, d: Reg, m: Reg) -> Option<Float> {
    let unary = |ops: [FloatUnary; 2]| Float::Unary { op: ops[usize::from(bits.has(7))], d, m };
    let whole = |is_signed| Fixed { is_signed, bits: 32, fraction: 0 };
    // The field of `m` then holds the bits before the point.
    let fixed = || {
        let size: u8 = if bits.has(7) { 32 } else { 16 };
        Some(Fixed { is_signed: !bits.has(16), bits: size, fraction: size.checked_sub(m)? })
    };
    Some(match bits.reg(16) {
        0 => unary([FloatUnary::Move, FloatUnary::Absolute]),
        1 => unary([FloatUnary::Negate, FloatUnary::Root]),
        4 => Float::Compare { d, m: Some(m) },
        5 => Float::Compare { d, m: None },
        8 => Float::FromInteger { format: whole(bits.has(7)), d, m },
        10 | 11 => Float::FromInteger { format: fixed()?, d, m: d },
        12 | 13 => Float::ToInteger { format: whole(bits.has(16)), rounds: !bits.has(7), d, m },
        14 | 15 => Float::ToInteger { format: fixed()?, rounds: false, d, m: d },
        _ => return None,
    })
}
