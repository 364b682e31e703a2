//! The 32-bit encodings that compute or branch. Bits 31 to 16 are the first halfword.

use super::{Bits, SHIFTS, float, narrow, shifted, sign_extend, wide_memory};
use crate::instruction::{ALWAYS, Alu, Arithmetic, Instruction as I, Operand, Sets, Unary};

pub(super) fn decode(bits: Bits) -> Option<I> {
    match bits.at(28, 25) {
        0b0100 => wide_memory::several(bits),
        0b0101 => alu(bits, shifted(bits.reg(0), bits.at(5, 4), five_bits(bits))),
        0b0110 | 0b0111 => float::decode(bits).map(I::Float),
        0b1000..=0b1011 if bits.has(15) => control(bits),
        0b1000 | 0b1010 => alu(bits, expanded(twelve_bits(bits))),
        0b1001 | 0b1011 => with_plain_constant(bits),
        0b1100 => wide_memory::single(bits),
        0b1101 if bits.has(24) => multiply(bits),
        0b1101 if bits.reg(12) == 15 => on_registers(bits),
        _ => None,
    }
}

fn five_bits(bits: Bits) -> u32 {
    bits.at(14, 12) << 2 | bits.at(7, 6)
}

fn twelve_bits(bits: Bits) -> u32 {
    bits.at(26, 26) << 11 | bits.at(14, 12) << 8 | bits.at(7, 0)
}

/// A byte that is repeated, or rotated.
fn expanded(code: u32) -> Operand {
    match [1, 0x0001_0001, 0x0100_0100, 0x0101_0101].get(code as usize >> 8) {
        Some(pattern) => Operand::Constant((code & 0xff) * pattern),
        None => Operand::Rotated((code & 0x7f | 0x80).rotate_right(code >> 7)),
    }
}

fn sets(bits: Bits) -> Sets {
    if bits.has(20) { Sets::Always } else { Sets::Never }
}

fn alu(bits: Bits, operand: Operand) -> Option<I> {
    let op = match (bits.at(24, 21), bits.optional(16)) {
        (0, _) => Alu::And,
        (1, _) => Alu::Bic,
        (2, None) => Alu::Mov,
        (2, _) => Alu::Orr,
        (3, None) => Alu::Mvn,
        (3, _) => Alu::Orn,
        (4, _) => Alu::Eor,
        (8, _) => Alu::Add,
        (10, _) => Alu::Adc,
        (11, _) => Alu::Sbc,
        (13, _) => Alu::Sub,
        (14, _) => Alu::Rsb,
        _ => return None,
    };
    Some(I::Alu { op, sets: sets(bits), d: bits.optional(8), n: bits.reg(16), operand })
}

fn with_plain_constant(bits: Bits) -> Option<I> {
    let (d, n, twelve) = (bits.reg(8), bits.reg(16), twelve_bits(bits));
    let (half, lowest, last) = (u32::from(n) << 12 | twelve, five_bits(bits) as u8, bits.at(4, 0) as u8);
    let quiet =
        |op, value| I::Alu { op, sets: Sets::Never, d: Some(d), n, operand: Operand::Constant(value) };
    let is_signed = !bits.has(23);
    Some(match bits.at(24, 20) {
        0 if n == 15 => I::Address { d, offset: twelve as i32 },
        0 => quiet(Alu::Add, twelve),
        4 => quiet(Alu::Mov, half),
        10 if n == 15 => I::Address { d, offset: -(twelve as i32) },
        10 => quiet(Alu::Sub, twelve),
        12 => I::MoveTop { d, half: half as u16 },
        // With no shift to the right, it is one of the DSP's.
        16 | 18 | 24 | 26 if lowest != 0 || !bits.has(21) => {
            let operand = shifted(n, bits.at(21, 20), lowest.into());
            I::Saturate { is_signed, bits: last + u8::from(is_signed), d, operand }
        }
        20 | 28 if lowest + last < 32 => I::Extract { is_signed, d, n, lowest, bits: last + 1 },
        22 => I::Insert { d, n: bits.optional(16), lowest, bits: last.checked_sub(lowest)? + 1 },
        _ => return None,
    })
}

fn control(bits: Bits) -> Option<I> {
    let [sign, first, second] = [26, 13, 11].map(|bit| bits.at(bit, bit));
    if bits.has(12) {
        let top = sign << 2 | (first ^ sign ^ 1) << 1 | second ^ sign ^ 1;
        let offset = sign_extend(top << 22 | bits.at(25, 16) << 12 | bits.at(10, 0) << 1, 25);
        return Some(if bits.has(14) { I::Call { offset } } else { I::Branch { condition: ALWAYS, offset } });
    }
    let (condition, special) = (bits.reg(22), bits.at(7, 0) as u8);
    Some(match bits.at(26, 20) {
        _ if bits.has(14) => return None,
        _ if condition < ALWAYS => {
            let top = sign << 2 | second << 1 | first;
            I::Branch {
                condition,
                offset: sign_extend(top << 18 | bits.at(21, 16) << 12 | bits.at(10, 0) << 1, 21),
            }
        }
        0x38 => I::WriteSpecial { n: bits.reg(16), special },
        0x3a if bits.at(10, 8) == 0 => narrow::hint(special.into()),
        0x3b if bits.at(7, 4) == 2 => I::ClearExclusive,
        0x3b if matches!(bits.at(7, 4), 4..=6) => I::Nop,
        0x3e => I::ReadSpecial { d: bits.reg(8), special },
        _ => return None,
    })
}

fn on_registers(bits: Bits) -> Option<I> {
    let (d, n, m) = (bits.reg(8), bits.reg(16), bits.reg(0));
    // These take their operands the other way round.
    let saturating = |op| I::Arithmetic { op, d, n: m, m: n, plus: None };
    Some(match (bits.at(23, 20), bits.at(7, 4)) {
        (0..=7, 0) => {
            let operand = Operand::ShiftedBy(n, SHIFTS[bits.at(22, 21) as usize], m);
            I::Alu { op: Alu::Mov, sets: sets(bits), d: Some(d), n, operand }
        }
        (0 | 1 | 4 | 5, 8..=11) => {
            let (size, rotation) = (if bits.has(22) { 8 } else { 16 }, bits.at(5, 4) as u8 * 8);
            I::Extend { is_signed: !bits.has(20), bits: size, rotation, d, plus: bits.optional(16), m }
        }
        (8, 8) => saturating(Arithmetic::SaturatingAdd),
        (8, 10) => saturating(Arithmetic::SaturatingSubtract),
        (9, form @ 8..=11) => {
            I::Unary { op: [Unary::Rev, Unary::Rev16, Unary::Rbit, Unary::Revsh][form as usize - 8], d, m }
        }
        (11, 8) => I::Unary { op: Unary::Clz, d, m },
        _ => return None,
    })
}

fn multiply(bits: Bits) -> Option<I> {
    let (d, n, m) = (bits.reg(8), bits.reg(16), bits.reg(0));
    let op = match (bits.at(23, 20), bits.at(7, 4)) {
        (0, 0) => Arithmetic::Multiply,
        (0, 1) => Arithmetic::MultiplyNegated,
        (1, 0..=3) => Arithmetic::MultiplyHalves([bits.has(5), bits.has(4)]),
        (5, 0 | 1) => Arithmetic::MultiplyTop { rounds: bits.has(4) },
        (9, 15) => Arithmetic::SignedDivide,
        (11, 15) => Arithmetic::UnsignedDivide,
        (8 | 10 | 12 | 14, 0) => {
            let (is_signed, accumulates) = (!bits.has(21), bits.has(22));
            return Some(I::MultiplyLong { is_signed, accumulates, low: bits.reg(12), high: d, n, m });
        }
        _ => return None,
    };
    Some(I::Arithmetic { op, d, n, m, plus: bits.optional(12) })
}
