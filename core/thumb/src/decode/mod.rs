//! From bits to instructions. An encoding that ARM calls unpredictable does what its fields suggest.

mod float;
mod narrow;
mod wide;
mod wide_memory;

use std::sync::LazyLock;

use crate::Level;
use crate::instruction::{Instruction, Operand, Reg, Shift};

/// Halfwords from this one on begin a 32-bit instruction.
const FIRST_WIDE: u16 = 0xe800;

/// Each 16-bit instruction, by its bits.
pub(crate) static NARROW: LazyLock<Vec<Instruction>> =
    LazyLock::new(|| (0..FIRST_WIDE).map(|bits| narrow::decode(Bits(bits.into()))).collect());

/// An instruction of two halfwords, the first highest, and the least processor that has it.
pub(crate) fn wide(bits: u32) -> (Instruction, Level) {
    use Instruction as I;
    let instruction = wide::decode(Bits(bits)).unwrap_or(I::Unknown);
    let is_barrier = bits >> 20 == 0xf3b && matches!(instruction, I::Nop);
    let level = match instruction {
        I::Float(_) => Level::V7MWithFloat,
        I::Call { .. } | I::ReadSpecial { .. } | I::WriteSpecial { .. } | I::Unknown => Level::V6M,
        _ if is_barrier => Level::V6M,
        _ => Level::V7M,
    };
    (instruction, level)
}

#[derive(Clone, Copy)]
struct Bits(u32);

impl Bits {
    /// The bits from `highest` down to `lowest`, as the manual numbers a field.
    #[inline(always)]
    fn at(self, highest: u32, lowest: u32) -> u32 {
        self.0 >> lowest & u32::MAX >> (31 - (highest - lowest))
    }

    #[inline(always)]
    fn has(self, bit: u32) -> bool {
        self.at(bit, bit) != 0
    }

    fn low(self, lowest: u32) -> Reg {
        self.at(lowest + 2, lowest) as Reg
    }

    fn reg(self, lowest: u32) -> Reg {
        self.at(lowest + 3, lowest) as Reg
    }

    /// For a field in which the `PC` stands for no register.
    fn optional(self, lowest: u32) -> Option<Reg> {
        Some(self.reg(lowest)).filter(|&reg| reg != 15)
    }

    /// `distance`, or its negative unless the bit that means "up" is set.
    fn toward(self, up: u32, distance: u32) -> i16 {
        if self.has(up) { distance as i16 } else { -(distance as i16) }
    }
}

const SHIFTS: [Shift; 4] = [Shift::Left, Shift::Right, Shift::Arithmetic, Shift::Rotate];

/// An amount of zero has a meaning of its own for each kind.
fn shifted(m: Reg, kind: u32, amount: u32) -> Operand {
    match (SHIFTS[kind as usize], amount) {
        (Shift::Left, 0) => Operand::Register(m),
        (Shift::Rotate, 0) => Operand::Shifted(m, Shift::Extended, 1),
        (shift, 0) => Operand::Shifted(m, shift, 32),
        (shift, _) => Operand::Shifted(m, shift, amount as u8),
    }
}

pub(crate) fn sign_extend(value: u32, bits: u32) -> i32 {
    (value << (32 - bits)) as i32 >> (32 - bits)
}
