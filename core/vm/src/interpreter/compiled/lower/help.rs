//! Calling on the interpreter from machine code.

use ferrule_native::{Cell, Condition, Conversion, Operator, Val};

use super::Lowering;
use crate::code::op::Op;
use crate::interpreter::compiled::effects;
use crate::interpreter::compiled::runtime::{self, Shortcut, field};

impl Lowering<'_> {
    pub(super) fn publish_budget(&mut self) {
        let budget = self.out.get(self.budget);
        let budget = self.out.with(Operator::Subtract, budget, self.state.owed as u32);
        self.out.store(Cell::Word, self.machine.vm, field::BUDGET, budget);
    }

    /// After a call that may have allocated.
    pub(super) fn fetch_budget(&mut self) {
        let budget = self.out.load(Cell::Word, self.machine.vm, field::BUDGET);
        let budget = self.out.with(Operator::Add, budget, self.state.owed as u32);
        self.out.set(self.budget, budget);
        self.state.may_be_spent = true;
        self.fetch_next_block();
    }

    /// Calls one of `runtime`'s functions, which may use the budget.
    pub(super) fn call_runtime(&mut self, function: *const (), arguments: &[Val]) -> Val {
        self.publish_budget();
        let address = self.out.long(function.expose_provenance() as u64);
        let result = self.out.call(address, &[&[self.machine.vm], arguments].concat());
        self.fetch_budget();
        result
    }

    /// The word that a function of `runtime` gave, unless it failed.
    pub(super) fn succeeded(&mut self, result: Val) -> Val {
        let zero = self.out.long(0);
        self.guard_that(result, Condition::MoreEqual, zero);
        self.out.convert(Conversion::LowWord, result)
    }

    /// As `succeeded`, for a function that fails by having the machine code leave.
    pub(super) fn unless_left(&mut self, result: Val) -> Val {
        let fail = std::mem::replace(&mut self.fail, self.left);
        let word = self.succeeded(result);
        self.fail = fail;
        word
    }

    pub(super) fn shortcut(&mut self, shortcut: Shortcut, arguments: &[Val]) -> Val {
        let mut arguments = arguments.to_vec();
        arguments.resize(3, self.out.word(0));
        let result = self.call_runtime(shortcut as *const (), &arguments);
        self.succeeded(result)
    }

    /// As `shortcut`, for one that allocates nothing and so leaves the budget alone.
    pub(super) fn free_shortcut(&mut self, shortcut: Shortcut, arguments: &[Val]) -> Val {
        let mut arguments = [&[self.machine.vm], arguments].concat();
        arguments.resize(4, self.out.word(0));
        let address = self.out.long((shortcut as *const ()).expose_provenance() as u64);
        let result = self.out.call(address, &arguments);
        self.succeeded(result)
    }

    /// Has the interpreter run the op, and goes on where it says.
    pub(super) fn step(&mut self, op: Op) {
        let (position, changed) = (self.position, effects::effect(op).may_change);
        self.flush(self.live[position]);
        let here = self.out.word(position as u32);
        let result = self.call_runtime(runtime::step as *const (), &[self.machine.level, here]);
        let (reached, elsewhere) = (self.unless_left(result), self.out.cold_label());
        self.state.ints &= !changed;
        self.state.dirty &= !changed;

        let successors = effects::successors(op, position);
        let live = successors.iter().fold(0, |set, &next| set | self.live[next]);
        self.reload(changed & live);
        for &target in successors.iter().filter(|&&target| target != position + 1) {
            let test = self.out.compare_with(Condition::Equal, reached, target as u32);
            self.edge_if(test, true, target, 0);
        }
        let (next, falls_through) = (self.out.label(), successors.contains(&(position + 1)));
        if falls_through && !matches!(op, Op::EndFinally { .. }) {
            self.out.jump(next);
        } else {
            let test = self.out.compare_with(Condition::Equal, reached, position as u32 + 1);
            if falls_through {
                self.out.branch(test, next, elsewhere)
            } else {
                self.out.jump(elsewhere)
            }
            self.out.place(elsewhere);
            self.stop_at(reached);
        }
        self.place(falls_through.then_some((next, self.state)));
    }
}
