//! Where the VM calls its debugger. Each of these may stop the run, and gives `HALT` if it is to unwind.

use std::rc::Rc;
use std::time::Duration;

use ferrule_machine::Attendance;

use super::history::Position;
use super::{Here, Leaving, Order, Reason, Run, Stop, Trouble};
use crate::code::Code;
use crate::code::op::Op;
use crate::code::sites::Site;
use crate::interpreter::{InScript, Resume, Wait};
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;
use crate::{Outcome, types};

/// How many exceptions are remembered, for the one that turns out to be uncaught.
const RAISES: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Event<'a> {
    Beat { is_waiting: bool },
    Site { code: &'a Code, index: usize, site: Site },
    Raise,
}

impl Vm {
    /// Whether events count: not in the debugger's own code.
    fn is_heeded(&self) -> Res<bool> {
        match &self.debugger {
            Some(debugger) if debugger.leaving.is_some() => Err(Raised::HALT),
            debugger => Ok(debugger.as_ref().is_some_and(|debugger| debugger.allowance.is_none())),
        }
    }

    /// Says whether the time that these units take is to pass.
    #[inline]
    pub(crate) fn debug_spending(&mut self, units: i64) -> bool {
        let Some(debugger) = &mut self.debugger else { return true };
        if debugger.allowance.is_none() {
            debugger.progress.spent += units.max(0);
        }
        debugger.allowance.is_none()
    }

    #[inline]
    pub(crate) fn debug_poll(&mut self) -> Res<()> {
        if self.debugger.is_some() { self.beat(false) } else { Ok(()) }
    }

    /// Before a wait that the host may cut short for the debugger.
    pub(crate) fn debug_wait(&mut self) -> Res<()> {
        if self.debugger.is_some() { self.beat(true) } else { Ok(()) }
    }

    /// Sleeps on the board's clock. A stop in the middle takes nothing off.
    pub(crate) fn pass_time(&mut self, mut left: Duration) -> Res<()> {
        loop {
            self.debug_wait()?;
            let before = self.machine.clock.slept;
            self.machine.clock.sleep(self.host.as_mut(), left);
            left = left.saturating_sub(self.machine.clock.slept - before);
            if left.is_zero() || !self.is_heeded()? || !self.host.is_nudged() {
                return Ok(());
            }
        }
    }

    /// The board has started, and has yet to load the script.
    pub(crate) fn debug_boot(&mut self) -> Res<()> {
        if let Some(debugger) = &mut self.debugger {
            debugger.progress.outcome = None;
            debugger.progress.raises.clear();
        }
        self.debug_poll()
    }

    pub(crate) fn debug_script_end(&mut self, outcome: &Outcome) {
        if let Some(debugger) = &mut self.debugger {
            debugger.progress.outcome = Some(outcome.clone());
        }
    }

    /// At the top of a wait's loop.
    #[inline]
    pub(crate) fn debug_turns(&mut self, wait: Wait) {
        let Some(debugger) = self.debugger.as_ref().filter(|it| it.history.wants_checkpoint()) else {
            return;
        };
        let resume = match (wait, &debugger.progress.outcome) {
            _ if self.is_heeded() != Ok(true) => return,
            (Wait::MainThread, _) => Resume::Script(InScript::BetweenTurns),
            (Wait::AllThreads, Some(outcome)) => Resume::LivingOn(outcome.clone()),
            _ => return,
        };
        self.take_checkpoint(Position::of_beat(debugger.progress.beat + 1), resume);
    }

    #[inline(never)]
    fn beat(&mut self, is_waiting: bool) -> Res<()> {
        if !self.is_heeded()? {
            let allowance = &mut self.debug_mut().allowance;
            *allowance = Some(allowance.and_then(|polls| polls.checked_sub(1)).ok_or(Raised::HALT)?);
            return Ok(());
        }
        let debugger = self.debug_mut();
        debugger.progress.beat += 1;
        debugger.here = Here { position: Position::of_beat(debugger.progress.beat), ..Here::default() };
        self.review_history();
        if self.debug().client.borrow().wants_attention() {
            let client = self.debug().client.clone();
            let order = client.borrow_mut().attend(&mut Run { vm: self });
            if matches!(order, Order::Pause | Order::End) {
                self.obey(order)?;
            }
        }
        self.review_step();
        self.event(Event::Beat { is_waiting })
    }

    /// The running op is a `Trap`.
    pub(crate) fn debug_trap(&mut self) -> Res<()> {
        let frame = self.frames.top();
        let (code, op): (Rc<Code>, _) = (frame.code.clone(), frame.position());
        let Some(sites) = code.body.sites.as_ref().filter(|_| self.debugger.is_some()) else { return Ok(()) };
        if !self.is_heeded()? {
            return Ok(());
        }
        let indexes = sites.before(op);
        self.offer_checkpoint(indexes.start as u32);
        for index in indexes {
            let site = sites.list[index];
            let position = self.event_position(index as u32);
            self.debug_mut().here = Here { position, line: Some(site.line), trouble: None };
            self.event(Event::Site { code: &code, index, site })?;
        }
        Ok(())
    }

    /// An exception has come to the top frame.
    #[cold]
    pub(crate) fn debug_unwind(&mut self, exception: Value) -> Res<()> {
        if !self.is_heeded()? || exception == self.rom.generator_exit {
            return Ok(());
        }
        self.review_step();
        let (frame, depth) = (self.frames.top(), self.frames.depth());
        let (op, is_own) = (frame.op(), frame.code.body.sites.is_some());
        let is_passed_on = matches!(op, Op::EndFinally { .. } | Op::Reraise { .. });
        let has_traceback = self.traceback_len(self.native_part(exception)) > 0;
        let progress = &mut self.debug_mut().progress;
        let (last, last_depth) = std::mem::replace(&mut progress.unwinding, (exception, depth));
        // With no heap for a traceback, only the depth tells a new exception from the last one.
        let is_new = !(has_traceback || is_passed_on || last == exception && depth < last_depth);
        if is_new || is_own && matches!(op, Op::Raise { .. } | Op::RaiseFrom { .. }) {
            progress.raises.retain(|(known, _)| *known != exception);
        }
        if !is_own || is_passed_on || progress.raises.iter().any(|(known, _)| *known == exception) {
            return Ok(());
        }
        let position = self.event_position(u32::MAX);
        let debugger = self.debug_mut();
        let raises = &mut debugger.progress.raises;
        raises.drain(..raises.len().saturating_sub(RAISES - 1));
        raises.push((exception, position));
        debugger.here = Here { position, line: None, trouble: Some(Trouble::Exception(exception)) };
        self.event(Event::Raise)?;
        // With no way back to here, this is the last chance to show the frames.
        if self.debug().history.is_empty() && self.cannot_be_caught(exception) {
            self.debug_uncaught(exception)?;
        }
        Ok(())
    }

    fn cannot_be_caught(&self, exception: Value) -> bool {
        let ends_loop = [types::STOP_ITERATION, types::STOP_ASYNC_ITERATION];
        let built_ins_catch = [types::ATTRIBUTE_ERROR, types::INDEX_ERROR];
        let is_among = |classes: &[Value]| classes.iter().any(|&class| self.is_instance(exception, class));
        let name = self.qstr_bytes(self.frames.top().code.name);
        !is_among(&ends_loop)
            && !(is_among(&built_ins_catch) && name.starts_with(b"__get"))
            && !self.frames.may_catch()
    }

    /// Before an exception is reported. The run goes back to where it was raised, and stops there.
    pub(crate) fn debug_uncaught(&mut self, exception: Value) -> Res<()> {
        // A script that does not compile has nothing to look at.
        let has_code = self.codes.iter().next().is_some();
        if !self.is_heeded()? || !has_code || self.is_instance(exception, types::SYSTEM_EXIT) {
            return Ok(());
        }
        let now = self.event_position(u32::MAX);
        let debugger = self.debug_mut();
        let raise = debugger.progress.raises.iter().find(|(known, _)| *known == exception);
        let (origin, history) = (raise.map(|&(_, position)| position), &mut debugger.history);
        if debugger.watchlist.stops_at_uncaught && !debugger.goal.is_journey() {
            // The run comes here again from that stop, and maybe past others that it has stopped for.
            if history
                .last_uncaught
                .is_some_and(|(raised, reported)| now <= reported || origin == Some(raised))
            {
                return Ok(());
            }
            history.last_uncaught = Some((origin.unwrap_or(now), now));
            if let Some(origin) = origin.filter(|&origin| history.reaches(origin)) {
                return self.seek(origin, Reason::Uncaught);
            }
        }
        self.stop_in_place(Trouble::Exception(exception))
    }

    /// Before a fault ends the run.
    pub(crate) fn debug_fault(&mut self, cause: String) -> Res<()> {
        if self.is_heeded()? { self.stop_in_place(Trouble::Fault(cause)) } else { Ok(()) }
    }

    fn stop_in_place(&mut self, trouble: Trouble) -> Res<()> {
        let position = self.event_position(u32::MAX);
        let debugger = self.debug_mut();
        debugger.here = Here { position, line: None, trouble: Some(trouble) };
        if debugger.goal.is_journey() || !debugger.watchlist.stops_at_uncaught {
            return self.event(Event::Beat { is_waiting: false });
        }
        self.redo_edits();
        self.stop(Reason::Uncaught)
    }

    fn event(&mut self, event: Event<'_>) -> Res<()> {
        let hit = self.check_breakpoints(event);
        self.redo_edits();
        match self.pursue_goal(event, hit)? {
            Some(reason) => self.stop(reason),
            None => {
                self.update_arming();
                Ok(())
            }
        }
    }

    fn stop(&mut self, reason: Reason) -> Res<()> {
        self.host.show_all();
        let stack = self.current_stack();
        let debugger = self.debug_mut();
        debugger.journal.attend(Attendance::Watched);
        debugger.journal.hold_clock();
        let (client, went_back) = (debugger.client.clone(), std::mem::take(&mut debugger.went_back));
        let order = client.borrow_mut().stopped(&mut Run { vm: self }, Stop { reason, stack, went_back });
        self.obey(order)?;
        self.debug().journal.release_clock();
        self.update_arming();
        Ok(())
    }

    pub(super) fn leave_for(&mut self, leaving: Leaving) -> Res<()> {
        self.host.show_all();
        let debugger = self.debug_mut();
        debugger.journal.hold_clock();
        debugger.journal.attend(Attendance::Inert);
        debugger.leaving = Some(leaving);
        Err(Raised::HALT)
    }
}
