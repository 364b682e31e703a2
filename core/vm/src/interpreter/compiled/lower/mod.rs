//! From a function's ops, and the cases that they have met, to machine code.
//!
//! Registers are variables, and reach the frame only when the interpreter needs them. Each op is a chain of
//! cases: a failed guard leads to the next, and the last to the interpreter. A case changes nothing that
//! the next could see until all its guards have passed.

mod calls;
mod control;
mod memory;
mod numbers;
mod objects;
mod words;

use std::collections::BTreeMap;
use std::rc::Rc;

use ferrule_native::{Cell, Condition, Conversion, Function, Label, Operator, Ty, Val, Var};
use rustc_hash::FxHashMap;

use super::effects::{self, Registers, members, only};
use super::runtime::{self, Shortcut, field};
use super::site::{Case, Site};
use crate::code::Code;
use crate::code::op::{Op, Reg};
use crate::value::Value;
use crate::vm::Vm;

/// In a function of no more ops, those that need no watching are compiled even if they have not run.
const SMALL_FUNCTION: usize = 300;

pub(super) struct Lowered {
    pub(super) function: Function,
    /// The positions at which it can be entered.
    pub(super) entries: Vec<usize>,
    pub(super) callees: Vec<Rc<Code>>,
}

/// What holds at some point of the machine code, on every path to it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct State {
    ints: Registers,
    /// Those whose value the frame may not have.
    dirty: Registers,
    /// What is still to be taken from the budget's variable.
    owed: i32,
    /// Whether the budget may be negative, so that even a jump forward is a checkpoint.
    may_be_spent: bool,
}

impl State {
    fn meet(self, other: Self) -> Self {
        let may_be_spent = self.may_be_spent || other.may_be_spent;
        Self { ints: self.ints & other.ints, dirty: self.dirty | other.dirty, may_be_spent, ..self }
    }
}

/// A label that is yet to be placed, if any code leads there.
type Join = Option<(Label, State)>;

/// What is put in a register.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Int,
    /// A word or a number, which keeps nothing else alive.
    Scalar,
    Object,
}

/// An operand that is an object.
#[derive(Clone, Copy)]
enum Operand {
    Reg(Reg),
    Const(Value),
}

struct Lowering<'a> {
    vm: &'a Vm,
    code: &'a Code,
    sites: &'a [Site],
    live: &'a [Registers],
    /// What is assumed where a jump back lands. The function is written again until these hold.
    heads: &'a mut BTreeMap<usize, State>,
    has_widened: bool,

    out: Function,
    machine: Machine,
    variables: Vec<Var>,
    budget: Var,
    /// The number from which each of these ints was made, and the double from which each of these floats was.
    numbers: FxHashMap<Val, Val>,
    doubles: FxHashMap<Val, Val>,

    /// How far the function is written, and the op in hand, which may be a copy of a later one.
    cursor: usize,
    position: usize,
    state: State,
    /// Whether any path leads to the code that comes next.
    is_reached: bool,
    /// Where a failed guard leads, and where the op is left to the interpreter.
    fail: Label,
    stop: Label,
    /// While both arms of a branch are computed: what the one in hand has assigned.
    tentative: Option<Vec<(Reg, Val, Kind)>>,

    ahead: BTreeMap<usize, Join>,
    behind: BTreeMap<usize, (Label, State)>,
    stops: Vec<(Label, usize, State)>,
    entries: Vec<(usize, Label)>,
    callees: Vec<Rc<Code>>,
}

/// The parameters of the machine code.
#[derive(Clone, Copy)]
struct Machine {
    vm: Val,
    memory: Val,
    registers: Val,
    level: Val,
    entry: Val,
}

pub(super) fn lower(vm: &Vm, code: &Code) -> Lowered {
    let (live, mut heads) = (effects::live_before_each(&code.body), BTreeMap::new());
    loop {
        if let Some(lowered) = Lowering::new(vm, code, &live, &mut heads).run() {
            return lowered;
        }
    }
}

impl<'a> Lowering<'a> {
    fn new(vm: &'a Vm, code: &'a Code, live: &'a [Registers], heads: &'a mut BTreeMap<usize, State>) -> Self {
        let (mut out, [own, memory, registers, level, entry]) =
            Function::new([Ty::Long, Ty::Long, Ty::Long, Ty::Word, Ty::Word]);
        let count = code.body.register_count.min(Registers::BITS);
        let (ahead, behind, stops, entries, callees) = Default::default();
        Self {
            vm,
            code,
            sites: &code.history().sites,
            live,
            heads,
            has_widened: false,
            machine: Machine { vm: own, memory, registers, level, entry },
            variables: (0..count).map(|_| out.variable(Ty::Word)).collect(),
            budget: out.variable(Ty::Word),
            numbers: FxHashMap::default(),
            doubles: FxHashMap::default(),
            cursor: 0,
            position: 0,
            state: State::default(),
            is_reached: false,
            fail: out.label(),
            stop: out.label(),
            tentative: None,
            out,
            ahead,
            behind,
            stops,
            entries,
            callees,
        }
    }

    /// `None` if an assumption about a loop proved wrong.
    fn run(mut self) -> Option<Lowered> {
        let choice = self.out.label();
        self.out.jump(choice);
        for position in 0..self.sites.len() {
            self.arrive(position);
            if self.is_reached {
                self.op(position);
            }
        }
        self.write_stops();
        self.out.place(choice);
        self.choose_entry();
        let entries = self.entries.iter().map(|&(position, _)| position).collect();
        (!self.has_widened).then_some(Lowered { function: self.out, entries, callees: self.callees })
    }

    fn op_at(&self, position: usize) -> Op {
        self.code.body.ops[position].get()
    }

    fn cases_at(&self, position: usize) -> Vec<Case> {
        let (op, site) = (self.op_at(position), &self.sites[position]);
        let is_pointer = matches!(op, Op::LoadWord { .. } | Op::StoreWord { .. }) && !site.has_run.get();
        let is_wanted = site.has_run.get() || self.sites.len() <= SMALL_FUNCTION;
        if is_wanted && (effects::has_one_case(op) || is_pointer) { vec![Case::Plain] } else { site.cases() }
    }

    fn op(&mut self, position: usize) {
        self.position = position;
        let (op, site, cases) = (self.op_at(position), &self.sites[position], self.cases_at(position));
        let steps = effects::is_stepped(op) && site.has_run.get() && (cases.is_empty() || site.often_misses());
        let jump = effects::jump_of(op).filter(|_| !cases.is_empty());
        // Paying for a jump back beforehand leaves nothing to do between the test and the loop's head.
        if let Some(jump) = jump.filter(|jump| jump.by <= 0) {
            self.rebase(-jump.cost);
        }
        self.stop = self.stop_here();
        if let Some(jump) = jump {
            self.require_budget(jump.cost);
        }
        match cases[..] {
            [] if steps => self.step(op),
            [] => self.leave_for(self.stop),
            // A jump's only guard is the budget's.
            [case] if !steps || matches!(op, Op::Jump(_)) => {
                self.fail = self.stop;
                self.case(op, case);
            }
            _ => self.chain(op, &cases, steps),
        }
    }

    fn chain(&mut self, op: Op, cases: &[Case], steps: bool) {
        let (position, before, mut after) = (self.position, self.state, None);
        for (place, &case) in cases.iter().enumerate() {
            let fail = match place + 1 == cases.len() {
                true if steps => self.out.cold_label(),
                true => self.stop,
                false => self.out.label(),
            };
            self.fail = fail;
            self.case(op, case);
            self.merge(&mut after);
            if fail == self.stop || !self.out.is_used(fail) {
                return self.place(after);
            }
            self.position = position;
            let may_be_spent = before.may_be_spent || case == Case::Shortcut;
            self.place(Some((fail, State { may_be_spent, ..before })));
        }
        self.step(op);
        self.merge(&mut after);
        self.place(after);
    }

    fn case(&mut self, op: Op, case: Case) {
        match op {
            Op::Enter => {}
            Op::Move { dst, src } => {
                let (value, kind) = (self.get(src), self.kind_of(src));
                self.set(dst, value, kind);
            }
            Op::Const { dst, value } => {
                let word = self.out.word(value.0);
                self.set(dst, word, if value.is_small() { Kind::Int } else { Kind::Object });
            }
            Op::Swap { a, b } => {
                let [first, second] = [a, b].map(|register| (self.get(register), self.kind_of(register)));
                self.set(a, second.0, second.1);
                self.set(b, first.0, first.1);
            }
            Op::CheckBound { local } => {
                let value = self.get(local);
                self.guard(value);
            }
            Op::Jump(jump) => self.jump(jump),
            Op::Return { src, cost } => self.finish(Operand::Reg(src), cost),
            Op::ReturnConst { value, cost } => self.finish(Operand::Const(value), cost),
            Op::Call { .. } | Op::CallMethod { .. } => self.call(op, case),
            _ => {
                let written = self.word_case(op, case) || self.number_case(op, case) || self.object_case(op, case);
                assert!(written, "only an op that has machine code has a case");
            }
        }
    }

    fn assigned(&self, register: Reg) -> Option<(Val, Kind)> {
        let found = self.tentative.as_ref()?.iter().rfind(|&&(assigned, ..)| assigned == register);
        found.map(|&(_, value, kind)| (value, kind))
    }

    fn get(&mut self, register: Reg) -> Val {
        match (self.assigned(register), self.variables.get(register as usize)) {
            (Some((value, _)), _) => value,
            (None, Some(&variable)) => self.out.get(variable),
            (None, None) => self.load_register(register),
        }
    }

    fn kind_of(&self, register: Reg) -> Kind {
        let known = if self.state.ints & only(register) != 0 { Kind::Int } else { Kind::Object };
        self.assigned(register).map_or(known, |(_, kind)| kind)
    }

    fn value(&mut self, operand: Operand) -> Val {
        match operand {
            Operand::Reg(register) => self.get(register),
            Operand::Const(value) => self.out.word(value.0),
        }
    }

    fn set(&mut self, register: Reg, value: Val, kind: Kind) {
        if let Some(assigned) = &mut self.tentative {
            return assigned.push((register, value, kind));
        }
        let bit = only(register);
        self.state.ints = self.state.ints & !bit | if kind == Kind::Int { bit } else { 0 };
        self.state.dirty |= bit;
        if let Some(&variable) = self.variables.get(register as usize) {
            self.out.set(variable, value);
        }
        // A local keeps its object alive even if it is never read again.
        if bit == 0 || kind == Kind::Object && self.code.body.object_locals & bit != 0 {
            self.store_register(register, value);
        }
    }

    fn load_register(&mut self, register: Reg) -> Val {
        self.out.load(Cell::Word, self.machine.registers, register as i32 * 4)
    }

    fn store_register(&mut self, register: Reg, value: Val) {
        self.out.store(Cell::Word, self.machine.registers, register as i32 * 4, value);
        self.state.dirty &= !only(register);
    }

    /// Gives the frame those of `wanted` that it lacks.
    fn flush(&mut self, wanted: Registers) {
        for register in members(self.state.dirty & wanted) {
            let value = self.get(register);
            self.store_register(register, value);
        }
    }

    fn reload(&mut self, registers: Registers) {
        for register in members(registers) {
            let value = self.load_register(register);
            self.out.set(self.variables[register as usize], value);
        }
    }

    /// Goes on only if `test`, a truth or a number, is not zero.
    fn guard(&mut self, test: Val) {
        self.out.jump_if(test, false, self.fail);
    }

    fn guard_not(&mut self, test: Val) {
        self.out.jump_if(test, true, self.fail);
    }

    fn guard_that(&mut self, left: Val, condition: Condition, right: Val) {
        let test = self.out.compare(condition, left, right);
        self.guard(test);
    }

    fn guard_with(&mut self, left: Val, condition: Condition, right: u32) {
        let test = self.out.compare_with(condition, left, right);
        self.guard(test);
    }

    /// The tagged word of an operand that must be a small int.
    fn int(&mut self, operand: Operand) -> Val {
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

    fn publish_budget(&mut self) {
        let budget = self.out.get(self.budget);
        let budget = self.out.with(Operator::Subtract, budget, self.state.owed as u32);
        self.out.store(Cell::Word, self.machine.vm, field::BUDGET, budget);
    }

    fn fetch_budget(&mut self) {
        let budget = self.out.load(Cell::Word, self.machine.vm, field::BUDGET);
        let budget = self.out.with(Operator::Add, budget, self.state.owed as u32);
        self.out.set(self.budget, budget);
        self.state.may_be_spent = true;
    }

    /// Calls one of `runtime`'s functions, which may use the budget.
    fn call_runtime(&mut self, function: *const (), arguments: &[Val]) -> Val {
        self.publish_budget();
        let address = self.out.long(function.expose_provenance() as u64);
        let result = self.out.call(address, &[&[self.machine.vm], arguments].concat());
        self.fetch_budget();
        result
    }

    /// The word that a function of `runtime` gave, unless it failed.
    fn succeeded(&mut self, result: Val) -> Val {
        let zero = self.out.long(0);
        self.guard_that(result, Condition::MoreEqual, zero);
        self.out.convert(Conversion::LowWord, result)
    }

    fn shortcut(&mut self, shortcut: Shortcut, arguments: &[Val]) -> Val {
        let mut arguments = arguments.to_vec();
        arguments.resize(3, self.out.word(0));
        let result = self.call_runtime(shortcut as *const (), &arguments);
        self.succeeded(result)
    }

    /// As `shortcut`, for one that allocates nothing and so leaves the budget alone.
    fn free_shortcut(&mut self, shortcut: Shortcut, arguments: &[Val]) -> Val {
        let mut arguments = [&[self.machine.vm], arguments].concat();
        arguments.resize(4, self.out.word(0));
        let address = self.out.long((shortcut as *const ()).expose_provenance() as u64);
        let result = self.out.call(address, &arguments);
        self.succeeded(result)
    }

    /// Has the interpreter run the op, and goes on where it says.
    fn step(&mut self, op: Op) {
        let (position, changed) = (self.position, effects::effect(op).may_change);
        self.flush(self.live[position]);
        let here = self.out.word(position as u32);
        let result = self.call_runtime(runtime::step as *const (), &[self.machine.level, here]);
        let (left, elsewhere) = (self.out.cold_label(), self.out.cold_label());
        self.fail = left;
        let reached = self.succeeded(result);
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
            if falls_through { self.out.branch(test, next, elsewhere) } else { self.out.jump(elsewhere) }
            self.out.place(elsewhere);
            self.stop_at(reached);
        }
        self.out.place(left);
        let result = self.out.long(runtime::LEFT);
        self.out.finish_with(result);
        self.place(falls_through.then_some((next, self.state)));
    }
}
