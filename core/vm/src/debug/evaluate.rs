//! Running the user's expressions and statements in a stopped program.
//!
//! To look, they run *aside*: with a heap of their own and an inert host, and all is put back afterwards.
//! Only an [`Edit`] is kept, and it is made again whenever the run is replayed.

use std::rc::Rc;
use std::time::{Duration, Instant};

use ferrule_compiler::{CompiledModule, Mode};
use ferrule_machine::Attendance;

use super::expression::{Expression, compile};
use super::snapshot::Snapshot;
use super::variables::Target;
use super::{FrameId, Node, Run, Variable};
use crate::protocol::Style;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// The polls that an evaluation may take: some tens of millions of instructions.
const ALLOWANCE: u32 = 4000;
/// For work that polls seldom, such as that on huge ints.
const TIME_ALLOWED: Duration = Duration::from_secs(3);
/// Of the board's C stack, so that a program that has used it up can still be looked at.
const SPARE_STACK: i32 = 4 << 10;
const SPARE_HEAP: u32 = 32 << 20;

/// `EROFS` and `ENOTCONN`.
const REFUSALS: [i32; 2] = [30, 107];
const UNFINISHED: &str = "it did not finish: it takes too long, or it ends the run";

pub(super) struct Edit {
    pub(super) expression: Expression,
    /// Takes the value.
    pub(super) target: Option<Target>,
}

impl Vm {
    /// Runs `work` with time standing still, and with no interrupt, callback or event.
    fn at_rest<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let clock = (self.budget, self.granted);
        let pending = (std::mem::take(&mut self.thrown), self.returned, self.frames.take_signal());
        let held = (self.threads.hold_callbacks(true), self.modules.handlers.hold(true));
        let (locks, temporaries) = (self.heap.policy().locks, self.heap.temporary_count());
        [pending.0, pending.1].into_iter().for_each(|value| _ = self.keep(value));
        self.heap.change_policy(|policy| policy.locks = 0);
        self.frames.depth_left += SPARE_STACK;
        self.allow(ALLOWANCE);

        let result = work(self);

        self.debug_mut().allowance = None;
        self.frames.depth_left -= SPARE_STACK;
        self.heap.change_policy(|policy| policy.locks = locks);
        self.heap.drop_temporaries(temporaries);
        self.threads.hold_callbacks(held.0);
        self.modules.handlers.hold(held.1);
        (self.thrown, self.returned) = (pending.0, pending.1);
        _ = self.signal(pending.2);
        (self.budget, self.granted) = clock;
        result
    }

    /// Gives what runs at rest this many polls from now on.
    pub(super) fn allow(&mut self, polls: u32) {
        let debugger = self.debug_mut();
        debugger.allowance = Some(polls);
        debugger.deadline = debugger.deadline.map(|_| Instant::now() + TIME_ALLOWED);
        self.refill_budget();
    }

    /// Runs `work`, and undoes all that it did. It gets the state from before.
    pub(super) fn aside<T>(&mut self, work: impl FnOnce(&mut Self, &Snapshot) -> T) -> T {
        let (snapshot, journal) = (self.snapshot(), self.debug().journal.clone());
        let (bookmark, attendance) = (journal.bookmark(), journal.attend(Attendance::Inert));
        journal.take_wishes();
        self.heap.lend(SPARE_HEAP);
        self.mem.longest += SPARE_HEAP;
        self.modules.sockets.go_offline();
        self.machine.clock.lift_limit();
        self.debug_mut().deadline = Some(Instant::now());
        let result = self.at_rest(|vm| work(vm, &snapshot));
        self.debug_mut().deadline = None;
        self.restore(&snapshot);
        journal.turn_to(&bookmark);
        journal.attend(attendance);
        result
    }

    /// Only aside, since an exception's own code may run.
    pub(super) fn explain(&mut self, raised: Raised) -> String {
        if raised == Raised::HALT {
            return self.fault.take().map_or(UNFINISHED.into(), |fault| fault.message);
        }
        self.allow(ALLOWANCE);
        let mut out = Vec::new();
        _ = self.print_exception_summary(&mut out, raised.0);
        String::from_utf8_lossy(&out).trim_end_matches([':', ' ']).to_owned()
    }

    /// Files and sockets refuse a watch with errors that would seem to be the program's.
    fn explain_watch(&mut self, raised: Raised) -> String {
        let is_refusal = raised != Raised::HALT
            && self.is_instance(raised.0, types::OS_ERROR)
            && REFUSALS.map(Value::small).contains(&self.exception_value(raised.0));
        let note =
            if is_refusal { " (a watch cannot use open files or the network: try the console)" } else { "" };
        self.explain(raised) + note
    }

    /// Evaluates aside, and gives what `take` makes of the value.
    pub(super) fn in_top_frame<T>(
        &mut self,
        module: &Rc<CompiledModule>,
        take: impl FnOnce(&mut Self, Value) -> Res<T>,
    ) -> Result<T, String> {
        let expression = Expression { frame: Some(self.top_frame()), module: module.clone() };
        self.aside(|vm, _| {
            vm.run_expression(&expression)
                .and_then(|value| take(vm, value))
                .map_err(|raised| vm.explain(raised))
        })
    }

    pub(super) fn text_of_expression(&mut self, source: &str) -> String {
        // One with a format, as in `{volts:.2f}`, is only good inside an f-string.
        let formatted = || compile(&format!("f'''{{{source}}}'''"), self.board, Mode::Eval);
        compile(source, self.board, Mode::Eval)
            .or_else(|error| formatted().map_err(|_| error))
            .and_then(|module| self.in_top_frame(&module, |vm, value| vm.printed(value, Style::Str)))
            .unwrap_or_else(|error| format!("<{error}>"))
    }

    fn carry_out(&mut self, edit: &Edit) -> Res {
        let value = self.run_expression(&edit.expression)?;
        edit.target.as_ref().map_or(Ok(value), |target| self.store_in(target, value))
    }

    fn make_edit(&mut self, edit: &Edit) -> Res {
        let result = self.at_rest(|vm| vm.carry_out(edit));
        self.fault = None;
        self.recall_machine_code();
        self.shorten_slice();
        self.debug_mut().progress.edits_done += 1;
        result
    }

    /// Those that were made at this event when the run was last here.
    pub(super) fn redo_edits(&mut self) {
        loop {
            let debugger = self.debug();
            let next = debugger.history.edits.get(debugger.progress.edits_done);
            let Some((_, edit)) = next.filter(|(at, _)| *at <= debugger.here.position).cloned() else {
                return;
            };
            _ = self.make_edit(&edit);
        }
    }

    /// Changes the program. What it did after this moment, if it has been there, is forgotten.
    pub(super) fn edit(&mut self, edit: Edit) -> Result<Value, String> {
        let debugger = self.debug_mut();
        if !debugger.journal.can_branch() {
            return Err(
                "the program has used this computer's files after this point, so its past cannot be \
                        changed: go forward, or restart it"
                    .into(),
            );
        }
        let (here, edit) = (debugger.here.position, Rc::new(edit));
        debugger.journal.branch();
        debugger.watchlist.branch(here);
        debugger.history.branch(here, debugger.progress.edits_done);
        debugger.history.edits.push((here, edit.clone()));
        let result = self.make_edit(&edit);
        self.host.show_all();
        self.debug().journal.hold_clock();
        result.map_err(|raised| {
            self.aside(|vm, _| {
                vm.keep(raised.0);
                vm.explain(raised)
            })
        })
    }

    /// Tries an edit aside. Gives its outcome, and whether making it would show in the program.
    pub(super) fn rehearse(&mut self, edit: &Edit) -> Result<(Result<Value, String>, bool), String> {
        let hardware = |vm: &Self| (vm.machine.fingerprint(), vm.threads.waiting().count());
        self.aside(|vm, snapshot| {
            let before = hardware(vm);
            let result = vm.carry_out(edit);
            let wishes = vm.debug().journal.take_wishes();
            let has_effect = wishes.effect || snapshot.differs_from(vm) || hardware(vm) != before;
            match result {
                _ if wishes.input => Err("the console cannot read the program's input".into()),
                Err(Raised::HALT) => Err(vm.explain(Raised::HALT)),
                result => Ok((result.map_err(|raised| vm.explain(raised)), has_effect)),
            }
        })
    }
}

impl Run<'_> {
    /// The value of an expression. Whatever it does is undone.
    pub fn evaluate(&mut self, frame: Option<FrameId>, source: &str) -> Result<Variable, String> {
        let expression = Expression { frame, module: compile(source, self.vm.board, Mode::Eval)? };
        self.vm.aside(|vm, _| {
            let value = vm.run_expression(&expression).map_err(|raised| vm.explain_watch(raised))?;
            let node = Node::result(frame, Some(expression.module.clone()), source);
            Ok(vm.describe_result(node, value))
        })
    }

    /// Runs an expression or statements for their effects too. Gives the value, if there is one.
    pub fn execute(&mut self, frame: Option<FrameId>, source: &str) -> Result<Option<Variable>, String> {
        let as_expression = compile(source, self.vm.board, Mode::Eval);
        let is_statement = as_expression.is_err();
        let module = as_expression.or_else(|_| compile(source, self.vm.board, Mode::File))?;
        let edit = Edit { expression: Expression { frame, module }, target: None };
        match self.vm.rehearse(&edit)? {
            (Err(error), false) => Err(error),
            // A call that gives nothing is made for an effect, which may be one that cannot be seen from here.
            (Ok(value), false) if !(is_statement || value == Value::NONE && source.contains('(')) => {
                self.evaluate(frame, source).map(Some)
            }
            _ => {
                let (value, node) = (self.vm.edit(edit)?.given(), Node::result(frame, None, ""));
                Ok(value.map(|value| self.vm.aside(|vm, _| vm.describe_result(node, value))))
            }
        }
    }
}
