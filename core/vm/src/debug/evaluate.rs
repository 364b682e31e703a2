//! Running the user's expressions and statements in a stopped program.
//!
//! To look, they run *aside*: with a heap of their own and an inert host, and all is put back afterwards.
//! Only an [`Edit`] is kept, and it is made again whenever the run is replayed.

use std::rc::Rc;

use ferrule_boards::Board;
use ferrule_compiler::{CompiledModule, Mode, Profile};
use ferrule_machine::Attendance;

use super::snapshot::Snapshot;
use super::variables::{Slot, Target};
use super::{FrameId, Node, Run, Variable};
use crate::heap::Span;
use crate::objects::table;
use crate::protocol::Style;
use crate::qstr::Qstr;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// The polls that an evaluation may take: some tens of millions of instructions.
const ALLOWANCE: u32 = 4000;
/// Of the board's C stack, so that a program that has used it up can still be looked at.
const SPARE_STACK: i32 = 4 << 10;
const SPARE_HEAP: u32 = 32 << 20;

const UNFINISHED: &str = "it did not finish: it takes too long, or it ends the run";

/// Code, and the frame whose variables it sees. With no frame it sees the script's globals.
#[derive(Clone)]
pub(super) struct Expression {
    pub(super) frame: Option<FrameId>,
    pub(super) module: Rc<CompiledModule>,
}

pub(super) struct Edit {
    pub(super) expression: Expression,
    /// Takes the value.
    pub(super) target: Option<Target>,
}

pub(super) fn compile(source: &str, board: &Board, mode: Mode) -> Result<Rc<CompiledModule>, String> {
    let source = format!("{}\n", source.trim());
    let compiled =
        ferrule_compiler::compile(source.as_bytes(), "<console>", &Profile::for_board(board), mode);
    compiled.map(Rc::new).map_err(|error| format!("SyntaxError: {}", error.message))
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
        self.debug_mut().allowance = Some(polls);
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
        let result = self.at_rest(|vm| work(vm, &snapshot));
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

    pub(super) fn script_globals(&mut self) -> Res {
        let script = self.built_in_module("__main__")?;
        Ok(self.mem.field(script, crate::objects::module::GLOBALS))
    }

    /// Gives an expression's value. The code and its view of the variables take no heap.
    pub(super) fn run_expression(&mut self, Expression { frame, module }: &Expression) -> Res {
        let activation = frame.and_then(|frame| self.activation(frame));
        let globals = activation.as_ref().map_or_else(|| self.script_globals(), |it| Ok(it.code.globals))?;
        let namespace = frame.and_then(|frame| self.namespace(frame)).unwrap_or(globals);
        let mut names = Vec::new();
        for name in &module.qstrs {
            names.push(self.intern_in_rom(&String::from_utf8_lossy(name))?);
        }
        let slots = activation.as_ref().map(|it| self.slots_in(it)).unwrap_or_default();
        let origins = activation.as_ref().and_then(|it| Some(&it.code.body.sites.as_ref()?.origins));
        let constants = origins.map_or(&[][..], |origins| &origins.module.constants);

        // What the code names, and would not find in a dict.
        let mut given: Vec<(Qstr, Value, Option<Slot>)> = Vec::new();
        for (&name, text) in names.iter().zip(&module.qstrs) {
            if let Some(&(_, slot)) = slots.iter().find(|(local, _)| local.name.as_bytes() == &text[..]) {
                given.push((name, self.in_rom(|vm| vm.read_slot(slot))?, Some(slot)));
            } else if let Some((_, constant)) = constants.iter().find(|(it, _)| it.as_bytes() == &text[..])
                && table::map(globals).find_name(self, name).is_none()
            {
                given.push((name, self.in_rom(|vm| vm.new_constant(constant))?, None));
            }
        }
        if given.is_empty() {
            return self.run_module(module, globals, namespace);
        }
        let locals =
            self.in_rom(|vm| vm.new_dict(2 * (names.len() + table::map(namespace).len(vm) as usize)))?;
        let entries =
            Span::new(self.mem.word(locals, table::ENTRIES), table::map(locals).capacity(self) as usize * 8);
        // A comprehension or a lambda sees only globals.
        let globals = if module.root.children.is_empty() {
            globals
        } else {
            table::map(globals).copy(self, crate::types::DICT)?.0
        };
        for &name in &names {
            let own = given.iter().find(|(known, ..)| *known == name).map(|&(_, value, _)| value);
            if let Some(value) = own.or(table::map(namespace).get_name(self, name)).and_then(Value::present) {
                self.store_variable(locals, name, value)?;
                if !module.root.children.is_empty() {
                    self.store_variable(globals, name, value)?;
                }
            }
        }
        let before = Vec::from_iter(names.iter().map(|&name| table::map(locals).get_name(self, name)));
        let result = self.run_module(module, globals, locals);
        for (&name, before) in names.iter().zip(before) {
            let Some(value) = table::map(locals).get_name(self, name).filter(|&now| Some(now) != before)
            else {
                continue;
            };
            match given.iter().find(|(known, ..)| *known == name).and_then(|&(.., slot)| slot) {
                Some(slot) => self.write_slot(slot, value)?,
                None => _ = self.store_variable(namespace, name, value)?,
            }
        }
        // ROM keeps alive what it points to.
        self.mem.bytes_mut(entries).fill(0);
        result
    }

    fn run_module(&mut self, module: &Rc<CompiledModule>, globals: Value, locals: Value) -> Res {
        let function = self.in_rom(|vm| vm.load(module.clone(), globals, globals == locals))?;
        let started = self.begin_with_locals(function, locals);
        self.finish(started)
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
        compile(source, self.board, Mode::Eval)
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
            let value = vm.run_expression(&expression).map_err(|raised| vm.explain(raised))?;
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
