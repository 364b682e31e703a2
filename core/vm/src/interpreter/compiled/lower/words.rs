//! Viper's ops.

use ferrule_compiler::viper::Type;
use ferrule_native::{Cell, Condition, Conversion, Operator, Val};

use super::{Kind, Lowering, Operand};
use crate::address_space::Width;
use crate::code::op::{Op, Reg};
use crate::code::word::{Source, WordOp, shift_mask};
use crate::heap::ADDRESS_MASK;
use crate::interpreter::compiled::runtime;
use crate::interpreter::compiled::site::{Case, Dividends};
use crate::objects::array;

/// Items at most this far from one that is checked share its check. That is far less than any heap.
const NEAR_ITEMS: u32 = 64;

/// A run of a pointer's items that is known to be in the heap.
#[derive(Clone, Copy)]
pub(super) struct Checked {
    /// The op that checked, and the constant in its index.
    position: usize,
    added: u32,
    /// The first of the items: how far it is from that op's, and where it is in the heap.
    first: i32,
    offset: Val,
}

impl Lowering<'_> {
    /// False, like the others, if the op is not of this kind.
    pub(super) fn word_case(&mut self, op: Op, case: Case) -> bool {
        match op {
            Op::Word { op, dst, left, right } => {
                let left = self.get(left);
                let result = self.word(op, left, right);
                self.set(dst, result, Kind::Scalar);
            }
            Op::BranchWord { test, left, right, jump } => {
                let (left, right) = (self.get(left), self.source(right));
                let test = self.out.compare(test, left, right);
                self.branch(test, true, jump);
            }
            Op::LoadWord { width, dst, base, index } => {
                let (cell, address, offset) = self.pointed(width, base, index);
                let word = self.out.load(cell, address, offset);
                self.set(dst, word, Kind::Scalar);
            }
            Op::StoreWord { width, base, index, src } => {
                let ((cell, address, offset), word) = (self.pointed(width, base, index), self.get(src));
                self.out.store(cell, address, offset, word);
            }
            Op::ToWord { ty, dst, src } => {
                let word = self.to_word(ty, src, case);
                self.set(dst, word, Kind::Scalar);
                // It may be all that keeps its buffer alive.
                if case != Case::Ints {
                    self.store_register(dst, word);
                }
            }
            Op::ToObject { ty, dst, src } => {
                let word = self.get(src);
                let (object, kind) = match case {
                    Case::Ints if ty == Type::Bool => (self.boolean(word), Kind::Scalar),
                    Case::Ints => (self.tag_checked(word, ty == Type::Int), Kind::Int),
                    _ => (self.convert_by(runtime::to_object, word, ty), Kind::Scalar),
                };
                self.set(dst, object, kind);
            }
            _ => return false,
        }
        true
    }

    fn source(&mut self, source: Source) -> Val {
        match source {
            Source::Reg(register) => self.get(register),
            Source::Const(word) => self.out.word(word),
        }
    }

    /// Whether the board's shifts differ from the host's, by counts of 32 and more.
    pub(super) fn checks_shifts(&self) -> bool {
        shift_mask(self.vm.board) >= u32::BITS
    }

    fn word(&mut self, op: WordOp, left: Val, source: Source) -> Val {
        let right = self.source(source);
        let constant = self.out.constant(right);
        let operator = match op {
            WordOp::Add => Operator::Add,
            WordOp::Subtract if let Some(word) = constant => {
                return self.out.with(Operator::Add, left, word.wrapping_neg());
            }
            WordOp::Subtract => Operator::Subtract,
            WordOp::Multiply => Operator::Multiply,
            WordOp::And => Operator::And,
            WordOp::Or => Operator::Or,
            WordOp::Xor => Operator::Xor,
            WordOp::ShiftLeft => Operator::ShiftLeft,
            WordOp::ShiftRight => Operator::ShiftRight,
            WordOp::ShiftRightUnsigned => Operator::ShiftRightUnsigned,
            WordOp::Modulo => return self.divide(left, right, true),
            WordOp::FloorDivide => {
                // Below this the board's routine wraps.
                if self.sites[self.position].dividends.get() == Dividends::Any {
                    let least = self.out.with(Operator::Add, right, i32::MIN as u32);
                    self.guard_that(left, Condition::MoreEqual, least);
                }
                return self.divide(left, right, false);
            }
            WordOp::Compare(test) => {
                let truth = self.out.compare(test, left, right);
                return self.out.convert(Conversion::TruthToWord, truth);
            }
        };
        let is_shift = matches!(op, WordOp::ShiftLeft | WordOp::ShiftRight | WordOp::ShiftRightUnsigned);
        if is_shift && self.checks_shifts() && constant.is_none_or(|count| count >= u32::BITS) {
            self.guard_with(right, Condition::Below, u32::BITS);
        }
        self.out.binary(operator, left, right)
    }

    /// The floor of the quotient, or the remainder that goes with it. The divisor must be positive.
    pub(super) fn divide(&mut self, left: Val, right: Val, wants_rest: bool) -> Val {
        let constant = self.out.constant(right).filter(|&divisor| divisor as i32 > 0);
        let (dividends, power) =
            (self.sites[self.position].dividends.get(), constant.filter(|it| it.is_power_of_two()));
        if let Some(divisor) = power.filter(|_| wants_rest) {
            return self.out.with(Operator::And, left, divisor - 1);
        } else if constant.is_none() {
            self.guard_with(right, Condition::More, 0);
        }
        if wants_rest && dividends == Dividends::Near {
            let twice = self.out.with(Operator::ShiftLeft, right, 1);
            self.guard_with(left, Condition::MoreEqual, 0);
            self.guard_that(left, Condition::Below, twice);
            let (less, is_rest) = (
                self.out.binary(Operator::Subtract, left, right),
                self.out.compare(Condition::Less, left, right),
            );
            return self.out.select(is_rest, left, less);
        }
        // The complement of a negative number is not negative, and its quotient is the floor's complement.
        let sign = if dividends == Dividends::Any {
            self.out.with(Operator::ShiftRight, left, 31)
        } else {
            self.guard_with(left, Condition::MoreEqual, 0);
            self.out.word(0)
        };
        if let Some(divisor) = power {
            return self.out.with(Operator::ShiftRight, left, divisor.ilog2());
        }
        let magnitude = self.out.binary(Operator::Xor, left, sign);
        let quotient = match constant {
            // The rounded-up reciprocal is exact for 31 bits.
            Some(divisor) => {
                let shift = 32 + divisor.ilog2();
                let reciprocal = self.out.long((1u64 << shift).div_ceil(divisor.into()));
                let wide = self.out.convert(Conversion::ZeroExtend, magnitude);
                let product = self.out.binary(Operator::Multiply, wide, reciprocal);
                let quotient = self.out.with(Operator::ShiftRightUnsigned, product, shift);
                self.out.convert(Conversion::LowWord, quotient)
            }
            None => self.out.binary(Operator::Divide, magnitude, right),
        };
        let quotient = self.out.binary(Operator::Xor, quotient, sign);
        if !wants_rest {
            return quotient;
        }
        let whole = self.out.binary(Operator::Multiply, quotient, right);
        self.out.binary(Operator::Subtract, left, whole)
    }

    /// Where on the host a pointer's item is. One check does for `p[i - 1]`, `p[i]` and `p[i + 1]`.
    fn pointed(&mut self, width: Width, base: Reg, index: Source) -> (Cell, Val, i32) {
        let (base, index) = (self.get(base), self.source(index));
        let (varying, added) = self.out.split(index);
        let (key, shares) = ((base, varying, width.bytes()), !self.sites[self.position].often_misses());
        let is_near =
            |it: &Checked| shares && (added.wrapping_sub(it.added) as i32).unsigned_abs() <= NEAR_ITEMS;
        let checked = self.checked.get(&key).copied().filter(is_near).unwrap_or_else(|| {
            let checked = self.check_pointer(width, base, varying, added);
            if shares {
                self.checked.insert(key, checked);
            }
            checked
        });

        let distance = added.wrapping_sub(checked.added) as i32;
        let span = self.assumed.spans.entry(checked.position).or_insert(0..=0);
        if !span.contains(&distance) {
            *span = distance.min(*span.start())..=distance.max(*span.end());
            self.has_widened = true;
        }
        let cell = match width {
            Width::Byte => Cell::U8,
            Width::Half => Cell::U16,
            Width::Word => Cell::Word,
        };
        let heap = (self.vm.plain_range().address & ADDRESS_MASK) as i32;
        (cell, self.at_offset(checked.offset), heap + (distance - checked.first) * width.bytes() as i32)
    }

    /// The items must be in the heap, and aligned if the board needs that.
    fn check_pointer(&mut self, width: Width, base: Val, varying: Option<Val>, added: u32) -> Checked {
        let (heap, shift) = (self.vm.plain_range(), width.bytes().ilog2());
        let (first, last) =
            self.assumed.spans.get(&self.position).map_or((0, 0), |span| span.clone().into_inner());
        let address = varying.map_or(base, |index| {
            let distance = self.out.with(Operator::ShiftLeft, index, shift);
            self.out.binary(Operator::Add, base, distance)
        });
        let constant = (added.wrapping_add_signed(first) << shift).wrapping_sub(heap.address);
        let offset = self.out.with(Operator::Add, address, constant);
        let highest = heap.len - ((last.abs_diff(first) + 1) << shift);
        if self.vm.faults_on_unaligned() {
            // Stray low bits come out on top, so one test does for both.
            let place = self.out.with(Operator::RotateRight, offset, shift);
            self.guard_with(place, Condition::BelowEqual, highest >> shift);
        } else {
            self.guard_with(offset, Condition::BelowEqual, highest);
        }
        Checked { position: self.position, added, first, offset }
    }

    fn to_word(&mut self, ty: Type, src: Reg, case: Case) -> Val {
        let object = self.get(src);
        match case {
            Case::Ints => {
                let int = self.int(Operand::Reg(src));
                let number = self.untag(int);
                if ty != Type::Bool {
                    return number;
                }
                let truth = self.out.compare_with(Condition::NotEqual, number, 0);
                self.out.convert(Conversion::TruthToWord, truth)
            }
            Case::Buffer(of_type) => {
                let object = self.object_of(object, of_type);
                self.field(object, array::ITEMS)
            }
            _ => self.convert_by(runtime::to_word, object, ty),
        }
    }

    fn convert_by(&mut self, shortcut: runtime::Shortcut, value: Val, ty: Type) -> Val {
        let ty = self.out.word(Type::NAMED.iter().position(|&named| named == ty).unwrap_or(0) as u32);
        self.shortcut(shortcut, &[value, ty])
    }
}
