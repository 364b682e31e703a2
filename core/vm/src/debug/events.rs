//! Where the VM calls its debugger. Each of these may stop the run, and gives `HALT` if it is to unwind.

use std::rc::Rc;
use std::time::{Duration, Instant};

use ferrule_compiler::debug::StopKind;
use ferrule_machine::Attendance;

use super::history::Position;
use super::{Debugger, Here, Leaving, Order, Reason, Run, Stop};
use crate::Outcome;
use crate::code::Code;
use crate::code::sites::Site;
use crate::interpreter::{InScript, Resume, Wait};
use crate::value::{Raised, Res};
use crate::vm::Vm;

/// A poll comes so often that only one in so many asks the client.
const POLLS_PER_LOOK: u64 = 4;
/// The same for the panel of a busy program. It is prime, so that no short loop always misses it.
const BEATS_PER_VITALS: u64 = 61;

#[derive(Clone, Copy)]
pub(super) enum Event<'a> {
    Beat { is_waiting: bool },
    Site { code: &'a Code, index: usize, site: Site },
    Raise,
}

impl Debugger {
    #[inline]
    pub(super) fn is_calm(&self, beat: u64) -> bool {
        beat < self.calm_until && self.allowance.is_none() && self.leaving.is_none()
    }
}

impl Vm {
    /// Whether events count: not in the debugger's own code.
    #[inline]
    pub(super) fn is_heeded(&self) -> Res<bool> {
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

    #[inline(always)]
    pub(crate) fn debug_poll(&mut self) -> Res<()> {
        self.beat(false, false)
    }

    /// Whether to spare the host, and the journal, a question. The longest wait stands for one for input.
    #[inline]
    pub(crate) fn debug_skips_vitals(&self, wait: Duration) -> bool {
        self.debugger.as_ref().is_some_and(|debugger| {
            let is_busy = wait.is_zero() || self.machine.clock.skips_sleeps && wait < Duration::MAX;
            is_busy && debugger.progress.beat % BEATS_PER_VITALS != 1
        })
    }

    /// Before a wait that the host may cut short for the debugger.
    pub(crate) fn debug_wait(&mut self) -> Res<()> {
        self.beat(true, true)
    }

    /// Sleeps on the board's clock. A stop in the middle takes nothing off.
    pub(crate) fn pass_time(&mut self, mut left: Duration) -> Res<()> {
        loop {
            self.beat(true, !self.machine.clock.skips_sleeps)?;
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
            debugger.progress.raises = Default::default();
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
        self.take_checkpoint(Position::of_beat(debugger.progress.beat + 1), resume, None);
    }

    #[inline(always)]
    fn beat(&mut self, is_waiting: bool, may_block: bool) -> Res<()> {
        let Some(debugger) = &mut self.debugger else { return Ok(()) };
        let asks = may_block || debugger.progress.beat.is_multiple_of(POLLS_PER_LOOK);
        if debugger.is_calm(debugger.progress.beat + 1)
            && !debugger.history.is_due(&debugger.progress)
            && !(asks && debugger.client.borrow().wants_attention())
        {
            debugger.progress.beat += 1;
            return Ok(());
        }
        self.eventful_beat(is_waiting)
    }

    #[inline(never)]
    fn eventful_beat(&mut self, is_waiting: bool) -> Res<()> {
        if !self.is_heeded()? {
            let Debugger { allowance, deadline, .. } = self.debug_mut();
            let polls = allowance.filter(|_| deadline.is_none_or(|deadline| Instant::now() < deadline));
            *allowance = Some(polls.and_then(|polls| polls.checked_sub(1)).ok_or(Raised::HALT)?);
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
        if self.is_in_other_call(&code)
            && !indexes.clone().any(|at| self.has_breakpoint(&code, at, &sites.list[at]))
        {
            return Ok(());
        }
        self.offer_checkpoint(indexes.start as u32);
        for index in indexes {
            let site = sites.list[index];
            let position = self.event_position(index as u32);
            let debugger = self.debug_mut();
            debugger.here = Here { position, line: Some(site.line), trouble: None };
            if site.kind == Some(StopKind::Statement) && debugger.progress.footprints.add(&code, position) {
                self.arm(&code);
            }
            self.event(Event::Site { code: &code, index, site })?;
        }
        Ok(())
    }

    pub(super) fn event(&mut self, event: Event<'_>) -> Res<()> {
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

    pub(super) fn stop(&mut self, reason: Reason) -> Res<()> {
        self.host.show_all();
        let stack = self.current_stack();
        let debugger = self.debug_mut();
        debugger.leaps_to = None;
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
