//! Jumps whose target is not known yet.

use super::{Generator, Limit};
use crate::instruction::{Instruction, MAX_SBX, Op};

/// The A of a `TestSet` before it is known whether, and where, its value is wanted.
pub const NO_REGISTER: u32 = 255;

/// A list threaded through the jumps' own offsets. It knows its first and last, so joining costs one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Jumps(Option<(u32, u32)>);

impl Jumps {
    pub fn only(pc: u32) -> Self {
        Self(Some((pc, pc)))
    }

    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }
}

impl Generator<'_> {
    fn aim(&mut self, jump: u32, target: u32) {
        let offset = target as i32 - (jump as i32 + 1);
        if offset.abs() > MAX_SBX {
            self.exceed(Limit::JumpDistance);
        }
        self.code.change(jump, |it| it.with_sbx(offset));
    }

    pub fn join(&mut self, front: Jumps, back: Jumps) -> Jumps {
        let (Some((first, link)), Some((next, last))) = (front.0, back.0) else {
            return Jumps(front.0.or(back.0));
        };
        self.aim(link, next);
        Jumps(Some((first, last)))
    }

    fn pop(&self, list: &mut Jumps) -> Option<u32> {
        // After an error, links may have been too long to store.
        let (first, last) = list.0.filter(|_| self.error.is_none())?;
        list.0 = (first != last).then(|| ((first + 1).wrapping_add_signed(self.code.get(first).sbx()), last));
        Some(first)
    }

    /// The jumps that would land on this one go straight to its target.
    pub fn jump(&mut self) -> Jumps {
        let arriving = std::mem::take(&mut self.code.arriving);
        let pc = self.emit(Op::Jmp, 0, 0, 0);
        self.join(Jumps::only(pc), arriving)
    }

    /// A test and its jump, whose place it gives.
    pub fn test(&mut self, op: Op, a: u32, b: u32, c: u32) -> u32 {
        self.emit(op, a, b, c);
        self.emit(Op::Jmp, 0, 0, 0)
    }

    pub fn label(&mut self) -> u32 {
        *self.code.last_label.insert(self.code.pc())
    }

    pub fn land_here(&mut self, list: Jumps) {
        self.label();
        self.code.arriving = self.join(self.code.arriving, list);
    }

    pub fn land_back(&mut self, list: Jumps, label: u32) {
        if label == self.code.pc() { self.land_here(list) } else { self.land(list, label) }
    }

    pub fn land(&mut self, list: Jumps, target: u32) {
        self.land_with_value(list, NO_REGISTER, target, target);
    }

    /// Jumps that carry the value they tested put it in `register` and go to `target`. The rest go to `fallback`.
    pub fn land_with_value(&mut self, mut list: Jumps, register: u32, target: u32, fallback: u32) {
        while let Some(jump) = self.pop(&mut list) {
            let carries = self.direct_value(jump, register);
            self.aim(jump, if carries { target } else { fallback });
        }
    }

    pub fn drop_values(&mut self, mut list: Jumps) {
        while let Some(jump) = self.pop(&mut list) {
            self.direct_value(jump, NO_REGISTER);
        }
    }

    pub fn all_carry_values(&self, mut list: Jumps) -> bool {
        std::iter::from_fn(|| self.pop(&mut list)).all(|jump| self.carrier(jump).is_some())
    }

    fn carrier(&self, jump: u32) -> Option<u32> {
        jump.checked_sub(1).filter(|&test| self.code.get(test).op() == Some(Op::TestSet))
    }

    fn direct_value(&mut self, jump: u32, register: u32) -> bool {
        let Some(test) = self.carrier(jump) else { return false };
        self.code.change(test, |it| match register == NO_REGISTER || register == it.b() {
            true => Instruction::abc(Op::Test, it.b(), 0, it.c()),
            false => it.with_a(register),
        });
        true
    }

    /// Makes the comparison before `jump` take it in the other case.
    pub fn invert(&mut self, jump: u32) {
        self.code.change(jump - 1, |it| it.with_a(u32::from(it.a() == 0)));
    }
}
