//! Checkpoints inside a built-in's long wait, such as a sleep while timers run.
//!
//! The built-in's own Rust frames cannot be copied. So the run goes back to an earlier checkpoint, the *anchor*,
//! is replayed until it enters that wait, and leaps ahead from there.

use std::rc::Rc;

use super::history::{Checkpoint, INTERVAL, Position};
use crate::interpreter::Resume;
use crate::vm::Vm;

/// One run of a loop that waits. From turn to turn, all that changes must be in the `Vm`.
#[derive(Clone, Copy, Default)]
pub(crate) struct LongWait {
    /// Counts from one. Zero if no debugger heeds it.
    number: u64,
    effort_before: i64,
}

pub(super) struct Leap {
    pub(super) anchor: Rc<Checkpoint>,
    wait: u64,
}

impl Vm {
    /// Before the loop.
    #[inline]
    pub(crate) fn enter_long_wait(&mut self) -> LongWait {
        let Some(debugger) = self.debugger.as_mut().filter(|it| it.allowance.is_none()) else {
            return LongWait::default();
        };
        debugger.progress.waits += 1;
        let wait = LongWait { number: debugger.progress.waits, effort_before: debugger.progress.effort() };
        let is_for_this = |it: &mut Rc<Checkpoint>| it.leap.as_ref().is_some_and(|it| it.wait == wait.number);
        if let Some(checkpoint) = debugger.leaps_to.take_if(is_for_this) {
            self.return_to_state(&checkpoint);
        }
        wait
    }

    /// Between two turns.
    #[inline]
    pub(crate) fn turn_long_wait(&mut self, wait: LongWait) {
        if wait.number != 0 && self.debug().history.wants_checkpoint() {
            self.checkpoint_in(wait);
        }
    }

    #[cold]
    fn checkpoint_in(&mut self, wait: LongWait) {
        let (history, progress) = (&self.debug().history, &self.debug().progress);
        // After a short wait comes a line, or a turn of a longer one, and that is the better place.
        if progress.effort() - wait.effort_before < INTERVAL / 16 || self.is_abandoned() {
            return;
        }
        if let Some(anchor) = history.before_wait(wait.number) {
            let leap = Some(Leap { anchor, wait: wait.number });
            self.take_checkpoint(Position::of_beat(progress.beat + 1), Resume::Boot, leap);
        }
    }
}
