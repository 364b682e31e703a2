//! Interpreting one op at a time, and noting what each meets.

use super::site::Case;
use super::{WATCH_TOLL, effects};
use crate::code::op::Op;
use crate::interpreter::frames::Exit;
use crate::value::{Res, Value};
use crate::vm::Vm;

impl Vm {
    /// Runs the top frame's op, and then those that follow it up to a way into the machine code.
    pub(super) fn watch(&mut self, temporaries: usize, has_stopped: bool) -> Res {
        let (code, depth) = (self.frames.top().code.clone(), self.frames.depth());
        let history = code.history();
        let first = &history.sites[self.frames.top().position()];
        let mut has_news = !has_stopped && history.link.get() != 0 && self.budget >= 0 && first.arrive();
        loop {
            let frame = self.frames.top();
            if code.has_trap_at(frame.position()) {
                history.has_news.update(|had| had | has_news);
                return self.trap(temporaries);
            }
            let (op, position) = (frame.op(), frame.position());
            let site = &history.sites[position];
            let case = self.case_of(op);
            has_news |= self.division(op).is_some_and(|(left, right)| site.divide(left, right));
            self.compiler.went_general = false;
            let outcome = self.run_one_op(temporaries);

            // Under a debugger the way into a loop may have run unwatched, and lead nowhere in the machine code.
            if code.body.sites.is_some() && effects::jump_of(op).is_some() && self.is_ready_at(outcome, depth)
            {
                let target = self.frames.top().position();
                has_news |= target <= position && history.sites[target].make_entry();
            }
            let is_viper = matches!(op, Op::ToWord { .. } | Op::ToObject { .. });
            let has_failed = case == Some(Case::Shortcut) && self.compiler.went_general && !is_viper;
            has_news |= effects::is_stepped(op) && site.meet(case.filter(|_| !has_failed));
            if !site.has_run.replace(true) {
                history.run_ops.update(|count| count + 1);
                has_news = true;
            }
            history.has_news.update(|had| had | std::mem::take(&mut has_news));
            history.watched.update(|count| count + 1);
            history.gain.update(|gain| gain.saturating_add(gain_of(op, case.filter(|_| !has_failed))));
            code.earn(-WATCH_TOLL, &self.compiler);
            if history.is_due(self.compiler.mode) {
                self.compile_if_worth_it(&code);
            }

            let goes_on = effects::is_stepped(op)
                && self.is_ready_at(outcome, depth)
                && !history.sites[self.frames.top().position()].is_entry.get()
                && self.is_for_compiler(&code);
            if !goes_on {
                return outcome;
            }
            self.frames.signal = Value::NULL;
            self.heap.drop_temporaries(temporaries);
        }
    }

    /// Runs one op as the dispatch loop does.
    #[inline]
    pub(super) fn run_one_op(&mut self, temporaries: usize) -> Res {
        let depth = self.frames.depth();
        let outcome = self.dispatch_one(temporaries);
        self.finish_op(outcome, depth)
    }

    /// Takes the outcome of an op of the frame at `depth` as far as that frame.
    #[inline]
    pub(super) fn finish_op(&mut self, outcome: Res, depth: usize) -> Res {
        // A frame that it pushed is to come back by way of `run_frames`, which looks for machine code.
        match self.frames.list.get_mut(depth) {
            Some(callee) if matches!(callee.exit, Exit::Register(_)) => callee.exit = Exit::General,
            _ => {}
        }
        match outcome {
            Ok(Value::PENDING | Value::SWITCH) | Err(_) => outcome,
            Ok(value) if self.frames.depth() == depth => self.complete(value),
            Ok(_) => outcome,
        }
    }

    /// Whether, after a step, the frame at `depth` simply goes on.
    #[inline]
    pub(super) fn is_ready_at(&self, outcome: Res, depth: usize) -> bool {
        outcome == Ok(Value::PENDING)
            && self.frames.signal == Value::PENDING
            && self.thrown == Value::NULL
            && self.frames.depth() == depth
    }

    /// After machine code stopped before the top frame's op. False if that was just for the budget.
    pub(super) fn note_stop(&mut self) -> bool {
        let frame = self.frames.top();
        let (op, history) = (frame.op(), frame.code.history());
        if self.budget < effects::jump_of(op).map_or(0, |jump| jump.cost.max(0)) {
            return false;
        }
        // A collection is no reason to write the op differently.
        if effects::is_stepped(op) && !self.heap.blocks().is_full() && history.sites[frame.position()].miss()
        {
            history.has_news.set(true);
        }
        true
    }
}

/// About how many nanoseconds machine code saves on the op.
fn gain_of(op: Op, case: Option<Case>) -> i32 {
    match case {
        None if effects::is_stepped(op) => -4,
        _ if matches!(op, Op::Yield { .. } | Op::YieldFrom { .. }) => -10,
        _ if matches!(
            op,
            Op::LoadWord { .. } | Op::StoreWord { .. } | Op::ToWord { .. } | Op::ToObject { .. }
        ) =>
        {
            8
        }
        None | Some(Case::Shortcut | Case::Native { .. }) => -1,
        Some(Case::Function { .. } | Case::BuiltIn(..) | Case::Wide) => 5,
        Some(_) => 1,
    }
}
