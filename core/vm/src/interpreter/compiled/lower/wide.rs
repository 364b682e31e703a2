//! Ints that outgrow 31 bits, as those of a CRC-32 or a hash do. They take the heap that they take on the board.
//!
//! Whether such a number happens to be small is not predictable, so there is no branch on it.

use ferrule_compiler::bytecode::BinaryOp;
use ferrule_native::{Cell, Condition, Conversion, Operator, Ty, Val};

use super::{Kind, Lowering, Operand};
use crate::clock::ALLOCATION_COST;
use crate::heap::{BLOCK_BYTES, HEAD};
use crate::interpreter::compiled::runtime;
use crate::objects::int::big;
use crate::types;
use crate::value::Value;

impl Lowering<'_> {
    pub(super) fn on_wide(&mut self, op: BinaryOp, operands: [Operand; 2]) -> Val {
        let [left, right] = operands.map(|operand| self.value(operand));
        let [a, b] =
            [(operands[0], left), (operands[1], right)].map(|(operand, value)| self.long_of(operand, value));
        let long = self.on_longs(op, a, b);

        let (result, search, done) = (self.out.variable(Ty::Word), self.out.cold_label(), self.out.label());
        let (budget, first, changed) =
            (self.out.get(self.budget), self.next_block(), [result, self.budget, self.next_block]);
        let states = self.free_states(first, 4, search, search);
        let is_small = self.is_below(long, Value::SMALL_MAX as u64 + 1);
        let count = self.blocks_for(op, [left, right], long, is_small);
        let ([free, heads], skipped) = (
            [0, u16::from_le_bytes([HEAD; 2])].map(|it| self.out.word(it.into())),
            self.out.with(Operator::And, count, 4),
        );
        for (offset, is_taken) in [(0, count), (2, skipped)] {
            let pair = self.out.select(is_taken, heads, free);
            self.out.store(Cell::U16, states, offset, pair);
        }
        self.pass_blocks(first, count);
        // The result is in the last two. If none is taken, writing to the first two does no harm.
        let skipped = self.out.with(Operator::ShiftRight, skipped, 1);
        let block = self.out.binary(Operator::Add, first, skipped);
        let big = self.write_big(block, long);
        let low = self.out.convert(Conversion::LowWord, long);
        let small = self.tag(low);
        let int = self.out.select(is_small, small, big);
        self.out.set(result, int);
        let cost = self.out.with(Operator::Multiply, count, ALLOCATION_COST as u32);
        let paid = self.out.binary(Operator::Subtract, budget, cost);
        self.out.set(self.budget, paid);
        self.out.jump(done);

        self.out.place_within(search, &changed);
        let int = self.shortcut(runtime::binary(op), &[left, right]);
        self.out.set(result, int);
        self.out.jump(done);
        self.out.place_within(done, &changed);
        let int = self.out.get(result);
        self.longs.insert(int, long);
        int
    }

    fn is_below(&mut self, long: Val, limit: u64) -> Val {
        let limit = self.out.long(limit);
        self.out.compare(Condition::Below, long, limit)
    }

    fn guard_below(&mut self, long: Val, limit: u64) {
        let is_below = self.is_below(long, limit);
        self.guard(is_below);
    }

    fn guard_not_negative(&mut self, long: Val) {
        let zero = self.out.long(0);
        self.guard_that(long, Condition::MoreEqual, zero);
    }

    /// The value of an int that must be within 63 bits, and not negative.
    fn long_of(&mut self, operand: Operand, value: Val) -> Val {
        let constant = self.out.constant(value).and_then(|it| self.vm.unsigned_of(Value(it)));
        if let Some(&long) = self.longs.get(&value) {
            return long;
        } else if let Some(long) = constant.filter(|&long| i64::try_from(long).is_ok()) {
            return self.out.long(long);
        }
        let number = self.untag(value);
        let mut long = self.out.convert(Conversion::SignExtend, number);
        if !matches!(operand, Operand::Reg(register) if self.kind_of(register) == Kind::Int) {
            // For a small int, the fields of any object will do.
            let (is_small, stand_in) = (self.out.with(Operator::And, value, 1), self.out.word(types::INT.0));
            let address = self.out.select(is_small, stand_in, value);
            let int = self.word_at(address);
            let [of_type, negative, len, digits] =
                [0, big::NEGATIVE, big::LEN, big::DIGITS].map(|it| self.field(int, it));
            let is_long = self.out.compare_with(Condition::Above, len, 4);
            let flaws = [
                self.out.with(Operator::And, address, 3),
                self.out.with(Operator::Xor, of_type, types::INT.0),
                self.out.convert(Conversion::TruthToWord, is_long),
            ];
            let flaws =
                flaws.into_iter().fold(negative, |all, flaw| self.out.binary(Operator::Or, all, flaw));
            let none = self.out.word(0);
            let flaws = self.out.select(is_small, none, flaws);
            self.guard_not(flaws);
            let digits = self.word_at(digits);
            let magnitude = self.out.load(Cell::Long, digits.0, 0);
            long = self.out.select(is_small, long, magnitude);
        }
        self.guard_not_negative(long);
        long
    }

    fn on_longs(&mut self, op: BinaryOp, a: Val, b: Val) -> Val {
        let result = match op {
            BinaryOp::And => return self.out.binary(Operator::And, a, b),
            BinaryOp::Or => return self.out.binary(Operator::Or, a, b),
            BinaryOp::Xor => return self.out.binary(Operator::Xor, a, b),
            BinaryOp::Multiply => return self.checked(Operator::Multiply, a, b),
            BinaryOp::Add => self.out.binary(Operator::Add, a, b),
            BinaryOp::Subtract => self.out.binary(Operator::Subtract, a, b),
            BinaryOp::Rshift => {
                self.guard_below(b, 64);
                return self.out.binary(Operator::ShiftRight, a, b);
            }
            BinaryOp::Lshift => {
                self.guard_below(b, 32);
                let shifted = self.out.binary(Operator::ShiftLeft, a, b);
                let back = self.out.binary(Operator::ShiftRight, shifted, b);
                self.guard_that(back, Condition::Equal, a);
                return shifted;
            }
            _ => {
                self.guard(b);
                let quotient = self.out.binary(Operator::Divide, a, b);
                let whole = self.out.binary(Operator::Multiply, quotient, b);
                return if op == BinaryOp::Modulo {
                    self.out.binary(Operator::Subtract, a, whole)
                } else {
                    quotient
                };
            }
        };
        self.guard_not_negative(result);
        result
    }

    /// Two for the result, unless all three ints are small, and two more where the board starts again.
    fn blocks_for(&mut self, op: BinaryOp, [left, right]: [Val; 2], long: Val, is_small: Val) -> Val {
        let [none, two, four] = [0, 2, 4].map(|count| self.out.word(count));
        let for_big = match op {
            BinaryOp::Lshift => four,
            BinaryOp::Multiply => {
                let fits = self.is_below(long, 1 << 31);
                self.out.select(fits, two, four)
            }
            _ => two,
        };
        let for_small_operands = self.out.select(is_small, none, for_big);
        let both = self.out.binary(Operator::And, left, right);
        let are_small = self.out.with(Operator::And, both, 1);
        self.out.select(are_small, for_small_operands, two)
    }

    /// Writes an int of more than 16 bits to a block, and its digits to the next.
    fn write_big(&mut self, block: Val, long: Val) -> Val {
        let address = self.address_of(block);
        let (int, digits) = (self.word_at(address), self.out.with(Operator::Add, address, BLOCK_BYTES));
        let mut len = self.out.word(4);
        for digits in [3, 2] {
            let (fits, fewer) = (self.is_below(long, 1 << (16 * digits)), self.out.word(digits));
            len = self.out.select(fits, fewer, len);
        }
        let (header, zero) = (self.out.long(types::INT.0.into()), self.out.long(0));
        self.out.store(Cell::Long, int.0, 0, header);
        self.set_field(int, big::LEN, len);
        self.set_field(int, big::DIGITS, digits);
        self.out.store(Cell::Long, int.0, BLOCK_BYTES as i32, long);
        self.out.store(Cell::Long, int.0, BLOCK_BYTES as i32 + 8, zero);
        address
    }
}
