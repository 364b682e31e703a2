//! Viper's arithmetic on 32-bit words.

use ferrule_boards::Board;
use ferrule_compiler::bytecode::BinaryOp;
use ferrule_native::Condition;

use super::op::Reg;

/// An op's second operand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    Reg(Reg),
    Const(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordOp {
    Add,
    Subtract,
    Multiply,
    FloorDivide,
    Modulo,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Compare(Condition),
}

pub(crate) fn condition_of(op: BinaryOp, is_unsigned: bool) -> Option<Condition> {
    let [signed, unsigned] = match op {
        BinaryOp::Equal => [Condition::Equal; 2],
        BinaryOp::NotEqual => [Condition::NotEqual; 2],
        BinaryOp::Less => [Condition::Less, Condition::Below],
        BinaryOp::LessEqual => [Condition::LessEqual, Condition::BelowEqual],
        BinaryOp::More => [Condition::More, Condition::Above],
        BinaryOp::MoreEqual => [Condition::MoreEqual, Condition::AboveEqual],
        _ => return None,
    };
    Some(if is_unsigned { unsigned } else { signed })
}

/// The bits of a shift's count that the board's processor looks at.
pub(crate) fn shift_mask(board: &Board) -> u32 {
    if board.native_arch.starts_with("arm") { 0xff } else { 0x1f }
}

impl WordOp {
    /// `is_unsigned` is said of the left operand.
    pub(crate) fn of(op: BinaryOp, is_unsigned: bool) -> Option<Self> {
        Some(match op.plain() {
            BinaryOp::Add => Self::Add,
            BinaryOp::Subtract => Self::Subtract,
            BinaryOp::Multiply => Self::Multiply,
            BinaryOp::FloorDivide => Self::FloorDivide,
            BinaryOp::Modulo => Self::Modulo,
            BinaryOp::And => Self::And,
            BinaryOp::Or => Self::Or,
            BinaryOp::Xor => Self::Xor,
            BinaryOp::Lshift => Self::ShiftLeft,
            BinaryOp::Rshift if is_unsigned => Self::ShiftRightUnsigned,
            BinaryOp::Rshift => Self::ShiftRight,
            op => Self::Compare(condition_of(op, is_unsigned)?),
        })
    }

    /// `None` for a division by zero.
    #[inline(never)]
    pub(crate) fn apply(self, left: u32, right: u32, board: &Board) -> Option<u32> {
        let (a, b) = (left as i32, right as i32);
        Some(match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::FloorDivide | Self::Modulo if b == 0 => return None,
            // The board moves the dividend away from zero and then truncates, so it wraps near the ends.
            Self::FloorDivide => {
                let nudge = if (a < 0) == (b < 0) { 0 } else { b - b.signum() };
                a.wrapping_sub(nudge).wrapping_div(b) as u32
            }
            Self::Modulo => {
                let rest = a.wrapping_rem(b);
                (if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest }) as u32
            }
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.unbounded_shl(right & shift_mask(board)),
            Self::ShiftRight => a.unbounded_shr(right & shift_mask(board)) as u32,
            Self::ShiftRightUnsigned => left.unbounded_shr(right & shift_mask(board)),
            Self::Compare(test) => test.holds(left, right).into(),
        })
    }
}
