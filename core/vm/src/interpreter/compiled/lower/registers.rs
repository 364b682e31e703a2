//! Reading and writing registers, and guarding what they hold.

use ferrule_native::{Cell, Condition, Operator, Val, Var};

use super::{Kind, Lowering, Operand};
use crate::code::op::Reg;
use crate::interpreter::compiled::effects::{Registers, members, only};

impl Lowering<'_> {
    pub(super) fn variable(&self, register: Reg) -> Option<Var> {
        (self.kept & only(register) != 0).then(|| self.variables[register as usize])
    }

    pub(super) fn assigned(&self, register: Reg) -> Option<(Val, Kind)> {
        let found = self.tentative.as_ref()?.iter().rfind(|&&(assigned, ..)| assigned == register);
        found.map(|&(_, value, kind)| (value, kind))
    }

    pub(super) fn get(&mut self, register: Reg) -> Val {
        if let Some(&(_, value)) = self.constants.get(&register).filter(|&&(from, _)| from < self.position) {
            return self.out.word(value.0);
        }
        match (self.assigned(register), self.variable(register)) {
            (Some((value, _)), _) => value,
            (None, Some(variable)) => self.out.get(variable),
            (None, None) => self.load_register(register),
        }
    }

    pub(super) fn kind_of(&self, register: Reg) -> Kind {
        let known = if self.state.ints & only(register) != 0 { Kind::Int } else { Kind::Object };
        self.assigned(register).map_or(known, |(_, kind)| kind)
    }

    pub(super) fn value(&mut self, operand: Operand) -> Val {
        match operand {
            Operand::Reg(register) => self.get(register),
            Operand::Const(value) => self.out.word(value.0),
        }
    }

    pub(super) fn set(&mut self, register: Reg, value: Val, kind: Kind) {
        if let Some(assigned) = &mut self.tentative {
            return assigned.push((register, value, kind));
        }
        let bit = only(register);
        self.state.ints = self.state.ints & !bit | if kind == Kind::Int { bit } else { 0 };
        self.state.dirty |= bit;
        if let Some(variable) = self.variable(register) {
            self.out.set(variable, value);
        }
        // A local keeps its object alive even if it is never read again.
        if self.kept & bit == 0 || kind == Kind::Object && self.code.body.object_locals & bit != 0 {
            self.store_register(register, value);
        }
    }

    pub(super) fn load_register(&mut self, register: Reg) -> Val {
        self.out.load(Cell::Word, self.machine.registers, register as i32 * 4)
    }

    pub(super) fn store_register(&mut self, register: Reg, value: Val) {
        self.out.store(Cell::Word, self.machine.registers, register as i32 * 4, value);
        self.state.dirty &= !only(register);
    }

    /// Gives the frame those of `wanted` that it lacks.
    pub(super) fn flush(&mut self, wanted: Registers) {
        for register in members(self.state.dirty & wanted) {
            let value = self.get(register);
            self.store_register(register, value);
        }
    }

    pub(super) fn reload(&mut self, registers: Registers) {
        for register in members(registers & self.kept) {
            let value = self.load_register(register);
            self.out.set(self.variables[register as usize], value);
        }
    }

    /// Goes on only if `test`, a truth or a number, is not zero.
    pub(super) fn guard(&mut self, test: Val) {
        self.out.jump_if(test, false, self.fail);
    }

    pub(super) fn guard_not(&mut self, test: Val) {
        self.out.jump_if(test, true, self.fail);
    }

    pub(super) fn guard_that(&mut self, left: Val, condition: Condition, right: Val) {
        let test = self.out.compare(condition, left, right);
        self.guard(test);
    }

    pub(super) fn guard_with(&mut self, left: Val, condition: Condition, right: u32) {
        let test = self.out.compare_with(condition, left, right);
        self.guard(test);
    }

    /// The tagged word of an operand that must be a small int.
    pub(super) fn int(&mut self, operand: Operand) -> Val {
        let value = self.value(operand);
        match operand {
            Operand::Const(value) if value.is_small() => {}
            Operand::Reg(register) if self.kind_of(register) == Kind::Int => {}
            _ => {
                let tag = self.out.with(Operator::And, value, 1);
                self.guard(tag);
                if let Operand::Reg(register) = operand
                    && self.assigned(register).is_none()
                {
                    self.state.ints |= only(register);
                }
            }
        }
        value
    }
}
