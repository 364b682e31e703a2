//! The 16-bit encodings.

use super::{Bits, shifted, sign_extend};
use crate::Width::{self, Byte, Half, Word};
use crate::instruction::Operand::{Constant, Register, ShiftedBy};
use crate::instruction::{
    ALWAYS, Alu, Block, Instruction as I, Offset, Operand, Place, Reg, Sets, Shift, Unary,
};

const SP: Reg = crate::SP as Reg;
const PC: Reg = crate::PC as Reg;

fn flagged(op: Alu, d: Reg, n: Reg, operand: Operand) -> I {
    I::Alu { op, sets: Sets::OutsideIt, d: Some(d), n, operand }
}

fn quiet(op: Alu, d: Reg, n: Reg, operand: Operand) -> I {
    I::Alu { op, sets: Sets::Never, d: Some(d), n, operand }
}

fn test(op: Alu, n: Reg, operand: Operand) -> I {
    I::Alu { op, sets: Sets::Always, d: None, n, operand }
}

pub(super) fn decode(bits: Bits) -> I {
    let (d, n, upper, byte) = (bits.low(0), bits.low(3), bits.low(8), bits.at(7, 0));
    let transfer = |width: Width, t, base, index: u32| {
        let at = Place { base, offset: Offset::Plain((index * width as u32) as i16) };
        if bits.has(11) { I::Load { width, is_signed: false, t, at } } else { I::Store { width, t, at } }
    };
    match bits.at(15, 11) {
        kind @ 0..=2 => flagged(Alu::Mov, d, 0, shifted(n, kind, bits.at(10, 6))),
        3 => {
            let operand = if bits.has(10) { Constant(bits.at(8, 6)) } else { Register(bits.low(6)) };
            flagged(if bits.has(9) { Alu::Sub } else { Alu::Add }, d, n, operand)
        }
        4 => flagged(Alu::Mov, upper, 0, Constant(byte)),
        5 => test(Alu::Sub, upper, Constant(byte)),
        6 => flagged(Alu::Add, upper, upper, Constant(byte)),
        7 => flagged(Alu::Sub, upper, upper, Constant(byte)),
        8 if bits.has(10) => on_any_registers(bits),
        8 => on_low_registers(bits.at(9, 6), d, n),
        9 => transfer(Word, upper, PC, byte),
        10 | 11 => {
            let (form, at) = (bits.at(11, 9), Place { base: n, offset: Offset::Index(bits.low(6), 0) });
            let width = [Word, Half, Byte, Byte, Word, Half, Byte, Half][form as usize];
            if form < 3 {
                I::Store { width, t: d, at }
            } else {
                I::Load { width, is_signed: form & 3 == 3, t: d, at }
            }
        }
        12 | 13 => transfer(Word, d, n, bits.at(10, 6)),
        14 | 15 => transfer(Byte, d, n, bits.at(10, 6)),
        16 | 17 => transfer(Half, d, n, bits.at(10, 6)),
        18 | 19 => transfer(Word, upper, SP, byte),
        20 => I::Address { d: upper, offset: byte as i32 * 4 },
        21 => quiet(Alu::Add, upper, SP, Constant(byte * 4)),
        22 | 23 => miscellaneous(bits),
        24 | 25 if byte == 0 => I::Unknown,
        24 | 25 => {
            let loads = bits.has(11);
            let block =
                Block { base: upper, is_below: false, moves_base: !(loads && bits.has(upper.into())) };
            I::Multiple { loads, list: byte as u16, block }
        }
        26 | 27 => match bits.reg(8) {
            14 => I::Unknown,
            15 => I::Trap,
            condition => I::Branch { condition, offset: sign_extend(byte, 8) * 2 },
        },
        _ => I::Branch { condition: ALWAYS, offset: sign_extend(bits.at(10, 0), 11) * 2 },
    }
}

fn on_low_registers(code: u32, d: Reg, m: Reg) -> I {
    let combine = |op| flagged(op, d, d, Register(m));
    let shift = |kind| flagged(Alu::Mov, d, 0, ShiftedBy(d, kind, m));
    match code {
        0 => combine(Alu::And),
        1 => combine(Alu::Eor),
        2 => shift(Shift::Left),
        3 => shift(Shift::Right),
        4 => shift(Shift::Arithmetic),
        5 => combine(Alu::Adc),
        6 => combine(Alu::Sbc),
        7 => shift(Shift::Rotate),
        8 => test(Alu::And, d, Register(m)),
        9 => flagged(Alu::Rsb, d, m, Constant(0)),
        10 => test(Alu::Sub, d, Register(m)),
        11 => test(Alu::Add, d, Register(m)),
        12 => combine(Alu::Orr),
        13 => combine(Alu::Mul),
        14 => combine(Alu::Bic),
        _ => combine(Alu::Mvn),
    }
}

fn on_any_registers(bits: Bits) -> I {
    let (d, m) = (bits.low(0) | Reg::from(bits.has(7)) << 3, bits.reg(3));
    match bits.at(9, 8) {
        0 => quiet(Alu::Add, d, d, Register(m)),
        1 => test(Alu::Sub, d, Register(m)),
        2 => quiet(Alu::Mov, d, 0, Register(m)),
        _ if bits.low(0) != 0 => I::Unknown,
        _ => I::Exchange { links: bits.has(7), m },
    }
}

fn miscellaneous(bits: Bits) -> I {
    let (d, m, byte) = (bits.low(0), bits.low(3), bits.at(7, 0));
    match bits.at(11, 8) {
        0 => quiet(if bits.has(7) { Alu::Sub } else { Alu::Add }, SP, SP, Constant(bits.at(6, 0) * 4)),
        1 | 3 | 9 | 11 => I::BranchIfZero {
            when: !bits.has(11),
            n: d,
            offset: (bits.at(9, 9) << 6 | bits.at(7, 3) << 1) as u8,
        },
        2 => {
            let size = if bits.has(6) { 8 } else { 16 };
            I::Extend { is_signed: !bits.has(7), bits: size, rotation: 0, d, plus: None, m }
        }
        4 | 5 | 12 | 13 if bits.at(8, 0) != 0 => {
            let loads = bits.has(11);
            let list = byte | bits.at(8, 8) << if loads { crate::PC } else { crate::LR };
            I::Multiple {
                loads,
                list: list as u16,
                block: Block { base: SP, is_below: !loads, moves_base: true },
            }
        }
        6 if byte & 0xef == 0x62 => I::Mask(bits.has(4)),
        10 => match bits.at(7, 6) {
            0 => I::Unary { op: Unary::Rev, d, m },
            1 => I::Unary { op: Unary::Rev16, d, m },
            2 => I::Unknown,
            _ => I::Unary { op: Unary::Revsh, d, m },
        },
        14 => I::Trap,
        15 if bits.at(3, 0) != 0 => I::IfThen(byte as u8),
        15 => hint(bits.at(7, 4)),
        _ => I::Unknown,
    }
}

/// A `wfe` may end at any time, and here does so at once.
pub(super) fn hint(number: u32) -> I {
    if number == 3 { I::Wait } else { I::Nop }
}
