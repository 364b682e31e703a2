//! Jumps, loops and the budget, and the ways into and out of the machine code.

use ferrule_native::{Cell, Condition, Conversion, Label, Operator, Val};

use super::{Join, Kind, Lowering, Operand, State};
use crate::code::op::{Binary, Jump, Op, Reg};
use crate::code::word::{Source, WordOp};
use crate::interpreter::compiled::effects::{self, Registers, members, only};
use crate::interpreter::compiled::runtime::{self, field};
use crate::interpreter::compiled::site::Case;

/// The most ops of a loop's test that are copied to the loop's start.
const LONGEST_TEST: usize = 8;
/// The most ops in an arm of a branch whose two arms are both computed.
const LONGEST_ARM: usize = 4;

impl Lowering<'_> {
    pub(super) fn target(&self, jump: Jump) -> usize {
        self.position.wrapping_add_signed(jump.by as isize)
    }

    /// Changes the budget's variable so that `owed` is left to take from it.
    pub(super) fn rebase(&mut self, owed: i32) {
        let paid = std::mem::replace(&mut self.state.owed, owed).wrapping_sub(owed);
        if paid != 0 {
            let budget = self.out.get(self.budget);
            let budget = self.out.with(Operator::Subtract, budget, paid as u32);
            self.out.set(self.budget, budget);
        }
    }

    /// Stops unless the budget is sure to cover a jump of this cost. Checkpoints are the interpreter's.
    pub(super) fn require_budget(&mut self, cost: i32) {
        if cost > 0 || self.state.may_be_spent {
            let (budget, fail) = (self.out.get(self.budget), std::mem::replace(&mut self.fail, self.stop));
            self.guard_with(budget, Condition::MoreEqual, self.state.owed.wrapping_add(cost.max(0)) as u32);
            (self.fail, self.state.may_be_spent) = (fail, false);
        }
    }

    pub(super) fn leave_for(&mut self, label: Label) {
        self.out.jump(label);
        self.is_reached = false;
    }

    /// Ends the code so far, if it is reached, with a jump to `join`.
    pub(super) fn merge(&mut self, join: &mut Join) {
        if self.is_reached {
            let (label, state) = join.unwrap_or_else(|| (self.out.label(), self.state));
            self.rebase(state.owed);
            *join = Some((label, state.meet(self.state)));
            self.leave_for(label);
        }
    }

    pub(super) fn place(&mut self, join: Join) {
        self.is_reached = join.is_some();
        if let Some((label, state)) = join {
            self.out.place(label);
            self.state = state;
        }
    }

    /// Joins all that leads to an op from before it, the interpreter included.
    pub(super) fn arrive(&mut self, position: usize) {
        (self.cursor, self.position) = (position, position);
        let (head, site) = (self.assumed.heads.get(&position).copied(), &self.sites[position]);
        let mut join = self.ahead.remove(&position).flatten();
        let is_start = head.is_some() || matches!(self.op_at(position), Op::Enter);
        let is_entry = position == 0 || site.wants_entry() || is_start && site.has_run.get();
        if join.is_none() && head.is_none() && !is_entry {
            return;
        }
        self.merge(&mut join);
        if is_entry {
            let ints =
                join.map_or(0, |(_, state)| state.ints) & head.map_or(Registers::MAX, |head| head.ints);
            self.enter(ints);
            self.merge(&mut join);
        }
        self.place(join);
        if let Some(head) = head.filter(|_| self.is_reached) {
            // What the loop does not change is stored once here, and not at each of its stops.
            self.flush(self.live[position]);
            self.rebase(0);
            self.stop = self.stop_here();
            self.require_budget(0);
            let (label, state) = (self.out.label(), State { dirty: 0, ..self.state }.meet(head));
            self.out.jump(label);
            self.place(Some((label, state)));
            self.behind.insert(position, (label, state));
        }
    }

    fn enter(&mut self, ints: Registers) {
        let label = self.out.label();
        self.entries.push((self.position, label));
        self.place(Some((label, State::default())));
        let budget = self.out.load(Cell::Word, self.machine.vm, field::BUDGET);
        self.out.set(self.budget, budget);
        self.fetch_next_block();
        self.reload(self.live[self.position]);
        self.fail = self.stop_here();
        members(ints & self.live[self.position]).for_each(|register| _ = self.int(Operand::Reg(register)));
    }

    pub(super) fn choose_entry(&mut self) {
        let Some((&(_, last), others)) = self.entries.split_last() else { return };
        for &(position, label) in others {
            let (test, next) = (
                self.out.compare_with(Condition::Equal, self.machine.entry, position as u32),
                self.out.label(),
            );
            self.out.branch(test, label, next);
            self.out.place(next);
        }
        self.out.jump(last);
    }

    /// A label that leaves the op in hand to the interpreter, with the state as it is now.
    pub(super) fn stop_here(&mut self) -> Label {
        self.stop_with(self.position as u32)
    }

    fn stop_with(&mut self, position: u32) -> Label {
        let label = self.out.cold_label();
        self.stops.push((label, position, self.state));
        label
    }

    pub(super) fn write_stops(&mut self) {
        let (mut common, reached) = (None, self.out.variable(ferrule_native::Ty::Word));
        for (label, position, state) in std::mem::take(&mut self.stops) {
            if self.out.is_used(label) {
                self.place(Some((label, state)));
                self.flush(self.live[(position & !runtime::SPENT) as usize]);
                let position = self.out.word(position);
                self.out.set(reached, position);
                self.publish_budget();
                let common = *common.get_or_insert_with(|| self.out.cold_label());
                self.out.jump(common);
            }
        }
        if let Some(common) = common {
            self.out.place(common);
            let reached = self.out.get(reached);
            self.stop_at(reached);
        }
    }

    /// The frame has its registers, and the VM its budget.
    pub(super) fn stop_at(&mut self, position: Val) {
        self.out.store(Cell::Word, self.machine.vm, field::STOPPED, self.machine.level);
        let (position, stopped) =
            (self.out.convert(Conversion::ZeroExtend, position), self.out.long(runtime::STOPPED));
        let result = self.out.binary(Operator::Or, position, stopped);
        self.out.finish_with(result);
    }

    pub(super) fn finish(&mut self, result: Operand, cost: i32) {
        self.state.owed = self.state.owed.wrapping_add(cost);
        self.publish_budget();
        let result = self.value(result);
        let result = self.out.convert(Conversion::ZeroExtend, result);
        self.out.finish_with(result);
        self.is_reached = false;
    }

    /// Ends the code so far by going on at another op.
    pub(super) fn edge(&mut self, target: usize, cost: i32) {
        self.state.owed = self.state.owed.wrapping_add(cost);
        self.state.dirty &= self.live[target];
        self.state.ints &= self.live[target];
        if target > self.cursor {
            let mut join = self.ahead.remove(&target).flatten();
            self.merge(&mut join);
            self.ahead.insert(target, join);
            return;
        }
        self.rebase(0);
        self.stop = self.stop_with(target as u32 | runtime::SPENT);
        self.require_budget(0);
        let assumed = self.behind.get(&target).copied();
        match assumed.filter(|&(_, state)| state.meet(self.state) == state) {
            Some((label, _)) => self.leave_for(label),
            None => {
                let hoped = State { ints: Registers::MAX, ..State::default() };
                let head = self.assumed.heads.get(&target).map_or(hoped, |head| head.meet(self.state));
                // If it is no news, nothing leads to the head from before it, and it has never run.
                self.has_widened |= self.assumed.heads.insert(target, head) != Some(head);
                let stop = self.stop_with(target as u32);
                self.leave_for(stop);
            }
        }
    }

    /// Goes on at another op if the truth of `test` is `when`, after `prepare`.
    pub(super) fn edge_with(
        &mut self,
        test: Val,
        when: bool,
        target: usize,
        cost: i32,
        prepare: impl FnOnce(&mut Self),
    ) {
        let (taken, passed) = (self.out.label(), self.out.label());
        let (state, stop) = (self.state, self.stop);
        if when {
            self.out.branch(test, taken, passed)
        } else {
            self.out.branch(test, passed, taken)
        }
        self.out.place(taken);
        prepare(self);
        self.edge(target, cost);
        self.stop = stop;
        self.place(Some((passed, state)));
    }

    pub(super) fn edge_if(&mut self, test: Val, when: bool, target: usize, cost: i32) {
        self.edge_with(test, when, target, cost, |_| {});
    }

    /// A loop begins with a jump to its test, at its end. A copy of the test makes the body the one way in.
    pub(super) fn jump(&mut self, jump: Jump) {
        let (start, target) = (self.position, self.target(jump));
        let comes_back = |position: usize| {
            let op = self.op_at(position);
            effects::jump_of(op)
                .is_some_and(|jump| position.wrapping_add_signed(jump.by as isize) == start + 1)
                && !matches!(op, Op::Jump(_) | Op::Repeat { .. })
        };
        let nearby = target..self.sites.len().min(target + LONGEST_TEST);
        let Some(last) =
            nearby.into_iter().find(|&it| target > start && start == self.cursor && comes_back(it))
        else {
            return self.edge(target, jump.cost);
        };
        self.state.owed = self.state.owed.wrapping_add(jump.cost);
        for position in target..=last {
            if self.is_reached {
                self.op(position);
            }
        }
        if self.is_reached {
            self.edge(last + 1, 0);
        }
    }

    /// The jump of the op in hand, which is taken if the truth of `test` is `when`.
    pub(super) fn branch(&mut self, test: Val, when: bool, jump: Jump) {
        let (position, target) = (self.position, self.target(jump));
        let is_steady =
            !self.state.may_be_spent && !self.sites[position].often_misses() && self.fail == self.stop;
        let Some((passed_end, merged, cost)) = self.arms(target).filter(|_| is_steady) else {
            return self.edge_if(test, when, target, jump.cost);
        };
        // Without a jump there is none to mispredict, which is most of the time of a checksum or a clamp.
        let [taken, passed] = [target..merged, position + 1..passed_end].map(|arm| {
            self.tentative = Some(Vec::new());
            arm.for_each(|position| self.case(self.op_at(position), self.cases_at(position)[0]));
            self.tentative.take().unwrap_or_default()
        });
        let mut changed = Vec::from_iter(taken.iter().chain(&passed).map(|&(register, ..)| register));
        changed.sort_unstable();
        changed.dedup();
        changed.retain(|&register| (self.live[merged] | self.code.body.object_locals) & only(register) != 0);
        let choose = |this: &mut Self, taken, passed| {
            if when { this.out.select(test, taken, passed) } else { this.out.select(test, passed, taken) }
        };
        let chosen = Vec::from_iter(changed.into_iter().filter_map(|register| {
            let [taken, passed] =
                [&taken, &passed].map(|arm| arm.iter().rfind(|it| it.0 == register).map(|it| (it.1, it.2)));
            // The old value of a local that is dead is not at hand.
            let is_known = taken.is_some() && passed.is_some() || self.live[position] & only(register) != 0;
            let [taken, passed] =
                [taken, passed].map(|it| it.unwrap_or_else(|| (self.get(register), self.kind_of(register))));
            let kind = if taken.1 == passed.1 { taken.1 } else { Kind::Object };
            is_known.then(|| (register, choose(self, taken.0, passed.0), kind))
        }));
        chosen.into_iter().for_each(|(register, value, kind)| self.set(register, value, kind));

        if jump.cost != cost {
            let budget = self.out.get(self.budget);
            let refunded = self.out.with(Operator::Subtract, budget, jump.cost.wrapping_sub(cost) as u32);
            let budget = choose(self, refunded, budget);
            self.out.set(self.budget, budget);
        }
        self.edge(merged, cost);
    }

    /// For a branch forward around short, harmless arms: where the first ends, where they meet, and the first's refund.
    fn arms(&self, target: usize) -> Option<(usize, usize, i32)> {
        let first = Some(self.position + 1).filter(|&first| first < target)?;
        let (end, merged, cost) = match self.op_at(target - 1) {
            Op::Jump(jump) if jump.by > 0 && jump.cost <= 0 => {
                (target - 1, target - 1 + jump.by as usize, jump.cost)
            }
            _ => (target, target, 0),
        };
        let are_harmless = [first..end, target..merged]
            .into_iter()
            .all(|mut arm| arm.len() <= LONGEST_ARM && arm.all(|position| self.is_harmless(position)));
        are_harmless.then_some((end, merged, cost))
    }

    /// Whether the op is quick, and changes only one of the registers that are variables.
    fn is_harmless(&self, position: usize) -> bool {
        use ferrule_compiler::bytecode::BinaryOp::{FloorDivide, Modulo};
        let (cases, is_variable) = (self.cases_at(position), |dst: Reg| self.variable(dst).is_some());
        let is_plain = match self.op_at(position) {
            Op::Word { op: WordOp::FloorDivide | WordOp::Modulo, .. } => false,
            Op::Word {
                op: WordOp::ShiftLeft | WordOp::ShiftRight | WordOp::ShiftRightUnsigned,
                right: Source::Reg(_),
                ..
            } if self.checks_shifts() => false,
            Op::Move { dst, .. } | Op::Const { dst, .. } | Op::Word { dst, .. } => is_variable(dst),
            on_register!(Binary { dst, op, .. }) | on_constant!(Binary { dst, op, .. }) => {
                is_variable(dst) && cases == [Case::Ints] && !matches!(op.plain(), FloorDivide | Modulo)
            }
            _ => false,
        };
        is_plain && !cases.is_empty() && !self.sites[position].often_misses()
    }
}
