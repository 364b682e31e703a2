//! From a function's ops, and the cases that they have met, to machine code.
//!
//! Registers are variables, and reach the frame only when the interpreter needs them. Each op is a chain of
//! cases: a failed guard leads to the next, and the last to the interpreter. A case changes nothing that
//! the next could see until all its guards have passed.

mod allocation;
mod calls;
mod control;
mod help;
mod loops;
mod memory;
mod numbers;
mod objects;
mod registers;
mod wide;
mod words;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use ferrule_native::{Condition, Function, Label, Ty, Val, Var};
use rustc_hash::FxHashMap;

use super::effects::{self, Registers};
use super::runtime;
use super::site::{Case, Site};
use crate::code::Code;
use crate::code::op::{Op, Reg};
use crate::value::Value;
use crate::vm::Vm;

/// In a function of no more ops, those that need no watching are compiled even if they have not run.
const SMALL_FUNCTION: usize = 300;
/// The registers that get a variable, and how many of those the frame may lack. More would only slow the compiling.
const MAX_VARIABLES: usize = 32;
const MAX_DIRTY: u32 = 14;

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

/// The function is written again until these hold.
#[derive(Default)]
struct Assumptions {
    /// The state where a jump back lands.
    heads: BTreeMap<usize, State>,
    /// Whether it takes blocks of the heap by itself.
    allocates: bool,
    /// For an op that checks a pointer: the items before and after its own that the check is to cover.
    spans: FxHashMap<usize, RangeInclusive<i32>>,
}

struct Lowering<'a> {
    vm: &'a Vm,
    code: &'a Code,
    sites: &'a [Site],
    /// The registers that have a variable, and which of them are live before each op.
    kept: Registers,
    live: &'a [Registers],
    assumed: &'a mut Assumptions,
    has_widened: bool,

    out: Function,
    machine: Machine,
    variables: Vec<Var>,
    budget: Var,
    next_block: Var,
    /// What some objects were made from: small ints from words, ints from longs, and floats from doubles.
    numbers: FxHashMap<Val, Val>,
    longs: FxHashMap<Val, Val>,
    doubles: FxHashMap<Val, Val>,
    /// By the pointer, and the part of the index that is no constant.
    checked: FxHashMap<(Val, Option<Val>, u32), words::Checked>,
    /// Registers that keep one value after an op.
    constants: FxHashMap<Reg, (usize, Value)>,

    /// How far the function is written, and the op in hand, which may be a copy of a later one.
    cursor: usize,
    position: usize,
    state: State,
    /// Whether any path leads to the code that comes next.
    is_reached: bool,
    /// Where a failed guard leads, and where the op is left to the interpreter.
    fail: Label,
    stop: Label,
    left: Label,
    /// While both arms of a branch are computed: what the one in hand has assigned.
    tentative: Option<Vec<(Reg, Val, Kind)>>,

    ahead: BTreeMap<usize, Join>,
    behind: BTreeMap<usize, (Label, State)>,
    /// With the position to report.
    stops: Vec<(Label, u32, State)>,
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
    let kept = effects::busiest(&code.body, MAX_VARIABLES);
    let (live, mut assumed) = (effects::live_before_each(&code.body, kept), Assumptions::default());
    loop {
        if let Some(lowered) = Lowering::new(vm, code, kept, &live, &mut assumed).run() {
            return lowered;
        }
    }
}

impl<'a> Lowering<'a> {
    fn new(
        vm: &'a Vm,
        code: &'a Code,
        kept: Registers,
        live: &'a [Registers],
        assumed: &'a mut Assumptions,
    ) -> Self {
        let (mut out, [own, memory, registers, level, entry]) =
            Function::new([Ty::Long, Ty::Long, Ty::Long, Ty::Word, Ty::Word]);
        let count = code.body.register_count.min(Registers::BITS);
        let (ahead, behind, stops, entries, callees) = Default::default();
        Self {
            vm,
            code,
            sites: &code.history().sites,
            kept,
            live,
            assumed,
            has_widened: false,
            machine: Machine { vm: own, memory, registers, level, entry },
            variables: (0..count).map(|_| out.variable(Ty::Word)).collect(),
            budget: out.variable(Ty::Word),
            next_block: out.variable(Ty::Word),
            numbers: FxHashMap::default(),
            longs: FxHashMap::default(),
            checked: FxHashMap::default(),
            constants: effects::constants(&code.body),
            doubles: FxHashMap::default(),
            cursor: 0,
            position: 0,
            state: State::default(),
            is_reached: false,
            fail: out.label(),
            stop: out.label(),
            left: out.cold_label(),
            tentative: None,
            out,
            ahead,
            behind,
            stops,
            entries,
            callees,
        }
    }

    /// `None` if an assumption proved wrong.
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
        if self.out.is_used(self.left) {
            self.out.place(self.left);
            let result = self.out.long(runtime::LEFT);
            self.out.finish_with(result);
        }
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
        if matches!(op, Op::Trap) {
            return Vec::new();
        }
        let is_pointer = matches!(op, Op::LoadWord { .. } | Op::StoreWord { .. }) && !site.has_run.get();
        let is_wanted = site.has_run.get() || self.sites.len() <= SMALL_FUNCTION;
        if is_wanted && (effects::has_one_case(op) || is_pointer) { vec![Case::Plain] } else { site.cases() }
    }

    fn op(&mut self, position: usize) {
        self.position = position;
        let (op, site, cases) = (self.op_at(position), &self.sites[position], self.cases_at(position));
        let steps =
            effects::is_stepped(op) && site.has_run.get() && (cases.is_empty() || site.often_misses());
        let steps = steps && !matches!(op, Op::Trap);
        let jump = effects::jump_of(op).filter(|_| !cases.is_empty());
        if (self.state.dirty & self.live[position]).count_ones() > MAX_DIRTY {
            self.flush(self.live[position]);
        }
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
            let may_be_spent = before.may_be_spent || matches!(case, Case::Shortcut | Case::Wide);
            self.place(Some((fail, State { may_be_spent, ..before })));
        }
        self.step(op);
        self.merge(&mut after);
        self.place(after);
    }

    fn case(&mut self, op: Op, case: Case) {
        match op {
            Op::Enter | Op::Pass => {}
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
            Op::EndFinally { reason } => {
                let reason = self.get(reason);
                self.guard_with(reason, Condition::Equal, Value::NONE.0);
            }
            Op::Jump(jump) => self.jump(jump),
            Op::Return { src, cost } => self.finish(Operand::Reg(src), cost),
            Op::ReturnConst { value, cost } => self.finish(Operand::Const(value), cost),
            Op::Call { .. } | Op::CallMethod { .. } => self.call(op, case),
            _ => {
                let written = self.word_case(op, case)
                    || self.number_case(op, case)
                    || self.object_case(op, case)
                    || self.loop_case(op, case);
                assert!(written, "only an op that has machine code has a case");
            }
        }
    }
}
