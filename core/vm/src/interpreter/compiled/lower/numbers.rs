//! Arithmetic, comparisons and truth.

use ferrule_compiler::bytecode::{BinaryOp, UnaryOp};
use ferrule_native::{Cell, Condition, Conversion, Operator, Val};
use ferrule_numbers::FloatWidth;

use super::{Kind, Lowering, Operand};
use crate::code::op::{Binary, Branch, Jump, Op, Reg};
use crate::code::word::condition_of;
use crate::interpreter::compiled::runtime;
use crate::interpreter::compiled::site::Case;
use crate::types;
use crate::value::Value;

/// Where a float has its number.
pub(super) const NUMBER: i32 = 8;

impl Lowering<'_> {
    pub(super) fn number_case(&mut self, op: Op, case: Case) -> bool {
        use Operand::{Const, Reg};
        match op {
            on_register!(Binary { dst, left, right, op }) => {
                self.binary(op, dst, [Reg(left), Reg(right)], case)
            }
            on_constant!(Binary { dst, left, right, op }) => {
                self.binary(op, dst, [Reg(left), Const(right)], case)
            }
            Op::Branch(Branch { left, right, jump, op, when, .. }) => {
                let test = self.compare(op, [Reg(left), Reg(right)], case);
                self.branch(test, when, jump);
            }
            Op::BranchConst(Branch { left, right, jump, op, when, .. }) => {
                let test = self.compare(op, [Reg(left), Const(right)], case);
                self.branch(test, when, jump);
            }
            Op::JumpIfIs { when, left, right, jump } => {
                let test = self.compare(BinaryOp::Is, [Reg(left), Reg(right)], case);
                self.branch(test, when, jump);
            }
            Op::JumpIfIsConst { when, left, right, jump } => {
                let test = self.compare(BinaryOp::Is, [Reg(left), Const(right)], case);
                self.branch(test, when, jump);
            }
            Op::JumpIf { when, src, jump } => {
                let test = self.truth(src, case);
                self.branch(test, when, jump);
            }
            Op::Count { step, counter, variable, limit, jump, .. } => {
                self.count(step, counter, variable, Reg(limit), jump)
            }
            Op::CountConst { step, counter, variable, limit, jump, .. } => {
                self.count(step, counter, variable, Const(limit), jump)
            }
            Op::Unary { op, dst, src } => {
                let (result, kind) = self.unary(op, src, case);
                self.set(dst, result, kind);
            }
            _ => return false,
        }
        true
    }

    pub(super) fn untag(&mut self, int: Val) -> Val {
        self.numbers.get(&int).copied().unwrap_or_else(|| self.out.with(Operator::ShiftRight, int, 1))
    }

    /// Of a number that is known to fit.
    pub(super) fn tag(&mut self, number: Val) -> Val {
        let doubled = self.out.with(Operator::ShiftLeft, number, 1);
        let int = self.out.with(Operator::Add, doubled, 1);
        self.numbers.insert(int, number);
        int
    }

    pub(super) fn tag_checked(&mut self, number: Val, is_signed: bool) -> Val {
        let least = if is_signed { Value::SMALL_MIN } else { 0 };
        let above_least = self.out.with(Operator::Add, number, least.wrapping_neg() as u32);
        self.guard_with(above_least, Condition::BelowEqual, Value::SMALL_MAX.abs_diff(least));
        self.tag(number)
    }

    pub(super) fn boolean(&mut self, test: Val) -> Val {
        let [yes, no] = [Value::TRUE, Value::FALSE].map(|truth| self.out.word(truth.0));
        self.out.select(test, yes, no)
    }

    pub(super) fn checked(&mut self, operator: Operator, left: Val, right: Val) -> Val {
        let (result, overflowed) = self.out.checked(operator, left, right);
        self.guard_not(overflowed);
        result
    }

    pub(super) fn negate(&mut self, int: Val) -> Val {
        let two = self.out.word(2);
        self.checked(Operator::Subtract, two, int)
    }

    pub(super) fn number_in(&mut self, float: Val) -> Val {
        if let Some(&number) = self.doubles.get(&float) {
            return number;
        }
        let float = self.object_of(float, types::FLOAT);
        self.out.load(Cell::Double, float.0, NUMBER)
    }

    fn doubles(&mut self, operands: [Operand; 2], are_ints: [bool; 2]) -> [Val; 2] {
        [0, 1].map(|side| {
            if !are_ints[side] {
                let float = self.value(operands[side]);
                return self.number_in(float);
            }
            let int = self.int(operands[side]);
            let number = self.untag(int);
            let number = self.out.convert(Conversion::WordToDouble, number);
            match self.vm.float {
                FloatWidth::Single => self.out.convert(Conversion::RoundToSingle, number),
                FloatWidth::Double => number,
            }
        })
    }

    fn binary(&mut self, op: BinaryOp, dst: Reg, operands: [Operand; 2], case: Case) {
        let (result, kind) = match case {
            Case::Wide => (self.on_wide(op.plain(), operands), Kind::Scalar),
            Case::Shortcut => {
                let [left, right] = operands.map(|operand| self.value(operand));
                let code = self.out.word(op as u32);
                (self.shortcut(runtime::binary(op), &[left, right, code]), Kind::Scalar)
            }
            _ if op == BinaryOp::Is || condition_of(op, false).is_some() => {
                let test = self.compare(op, operands, case);
                (self.boolean(test), Kind::Scalar)
            }
            Case::Floats(are_ints) => {
                let [left, right] = self.doubles(operands, are_ints);
                let operator = match op.plain() {
                    BinaryOp::Add => Operator::Add,
                    BinaryOp::Subtract => Operator::Subtract,
                    BinaryOp::Multiply => Operator::Multiply,
                    _ => {
                        let zero = self.out.double(0.0);
                        self.guard_that(right, Condition::NotEqual, zero);
                        Operator::Divide
                    }
                };
                let number = self.out.binary(operator, left, right);
                (self.new_float(number), Kind::Scalar)
            }
            _ => (self.on_ints(op.plain(), operands), Kind::Int),
        };
        self.set(dst, result, kind);
    }

    /// Works on the tagged words, where it can.
    fn on_ints(&mut self, op: BinaryOp, operands: [Operand; 2]) -> Val {
        let [left, right] = operands.map(|operand| self.int(operand));
        let [even_left, even_right] = [left, right].map(|int| self.out.with(Operator::Add, int, u32::MAX));
        let number = self.untag(right);
        let constant = self.out.constant(number);
        if matches!(op, BinaryOp::Lshift | BinaryOp::Rshift)
            && constant.is_none_or(|count| count >= u32::BITS)
        {
            self.guard_with(number, Condition::Below, u32::BITS);
        }
        let untagged = match op {
            BinaryOp::Add => return self.checked(Operator::Add, left, even_right),
            BinaryOp::Subtract => return self.checked(Operator::Subtract, left, even_right),
            BinaryOp::And => return self.out.binary(Operator::And, left, right),
            BinaryOp::Or => return self.out.binary(Operator::Or, left, right),
            BinaryOp::Xor => return self.out.binary(Operator::Xor, left, even_right),
            BinaryOp::Multiply => self.checked(Operator::Multiply, even_left, number),
            BinaryOp::Rshift => self.out.binary(Operator::ShiftRight, left, number),
            BinaryOp::Lshift => {
                let shifted = self.out.binary(Operator::ShiftLeft, even_left, number);
                let back = self.out.binary(Operator::ShiftRight, shifted, number);
                self.guard_that(back, Condition::Equal, even_left);
                shifted
            }
            _ => {
                let dividend = self.untag(left);
                let result = self.divide(dividend, number, op == BinaryOp::Modulo);
                return self.tag(result);
            }
        };
        self.out.with(Operator::Or, untagged, 1)
    }

    fn compare(&mut self, op: BinaryOp, operands: [Operand; 2], case: Case) -> Val {
        let [left, right] = match case {
            Case::Ints => operands.map(|operand| self.int(operand)),
            Case::Floats(are_ints) => self.doubles(operands, are_ints),
            _ => operands.map(|operand| self.value(operand)),
        };
        if case == Case::Shortcut {
            let op = self.out.word(op as u32);
            return self.free_shortcut(runtime::compare, &[left, right, op]);
        }
        self.out.compare(condition_of(op, false).unwrap_or(Condition::Equal), left, right)
    }

    fn truth(&mut self, src: Reg, case: Case) -> Val {
        let value = self.get(src);
        match case {
            Case::Ints => {
                let int = self.int(Operand::Reg(src));
                self.out.compare_with(Condition::NotEqual, int, Value::small(0).0)
            }
            Case::Truth => {
                // They are the first three immediates.
                let distance = self.out.with(Operator::Subtract, value, Value::NONE.0);
                let place =
                    self.out.with(Operator::RotateRight, distance, (Value::FALSE.0 - Value::NONE.0).ilog2());
                self.guard_with(place, Condition::Below, 3);
                self.out.compare_with(Condition::Equal, value, Value::TRUE.0)
            }
            _ => self.free_shortcut(runtime::truth, &[value]),
        }
    }

    fn unary(&mut self, op: UnaryOp, src: Reg, case: Case) -> (Val, Kind) {
        if op == UnaryOp::Not {
            let test = self.truth(src, case);
            let [yes, no] = [Value::TRUE, Value::FALSE].map(|truth| self.out.word(truth.0));
            return (self.out.select(test, no, yes), Kind::Scalar);
        } else if case == Case::Shortcut {
            let (value, op) = (self.get(src), self.out.word(op as u32));
            return (self.shortcut(runtime::unary, &[value, op]), Kind::Scalar);
        }
        let int = self.int(Operand::Reg(src));
        let result = match op {
            UnaryOp::Negative => self.negate(int),
            UnaryOp::Invert => self.out.with(Operator::Xor, int, !1),
            _ => int,
        };
        (result, Kind::Int)
    }

    fn count(&mut self, step: i16, counter: Reg, variable: Reg, limit: Operand, jump: Jump) {
        let (Op::Branch(Branch { op, when, .. }) | Op::BranchConst(Branch { op, when, .. })) =
            self.op_at(self.position + 1)
        else {
            return self.leave_for(self.fail);
        };
        let (now, limit) = (self.int(Operand::Reg(counter)), self.int(limit));
        let step = self.out.word((2 * i32::from(step)) as u32);
        let next = self.checked(Operator::Add, now, step);
        self.set(counter, next, Kind::Int);
        let test = self.out.compare(condition_of(op, false).unwrap_or(Condition::Equal), next, limit);
        self.edge_with(test, when, self.target(jump), jump.cost, |this| this.set(variable, next, Kind::Int));
        self.edge(self.position + 2, 0);
    }
}
