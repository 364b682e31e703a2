//! The budget: one counter that loops, calls and long built-ins use up. When it runs out, simulated time moves on, and
//! the VM looks for Ctrl-C and for the end of the run.

use std::time::Duration;

use ferrule_machine::Vitals;

use crate::vm::{Res, Unwind, Vm};

/// A round guess at what an instruction takes on a board; it is not measured.
const INSTRUCTION: Duration = Duration::from_micros(1);
/// On a hosted board, where the budget is not the time.
const HOSTED_SLICE: i32 = 20_000;
const SLICE: i32 = 5_000;

impl Vm {
    /// Counts the time that was spent.
    pub(crate) fn renew_budget(&mut self) {
        self.machine.clock.compute(self.uncounted());
        // With hooks, every call takes the general way.
        self.granted = if self.has_hooks {
            0
        } else if self.board.hosted {
            HOSTED_SLICE
        } else {
            SLICE
        };
        self.budget = self.granted;
    }

    fn uncounted(&self) -> Duration {
        INSTRUCTION * self.granted.abs_diff(self.budget)
    }

    /// The board's time since the run began.
    pub(crate) fn uptime(&mut self) -> Duration {
        let ahead = self.uncounted();
        self.machine.clock.now(self.host.as_mut(), ahead, Duration::ZERO)
    }

    /// Fails if the run's time is up, or with Lua's error for Ctrl-C.
    #[cold]
    pub(crate) fn poll(&mut self) -> Res<()> {
        self.renew_budget();
        if self.machine.clock.is_over(self.host.as_mut()) {
            return Err(Unwind::Halt);
        }
        self.check_watchdog();
        self.offer_vitals(Duration::ZERO);
        if self.machine.has_parts() {
            self.catch_up();
            if let Some(input) = self.host.take_part_input() {
                self.machine.give_part_input(self.host.as_mut(), &input);
            }
            self.machine.show_parts(self.host.as_mut());
        }
        if self.host.take_interrupt() {
            self.was_interrupted = true;
            return Err(self.error_at(1, b"interrupted!"));
        }
        Ok(())
    }

    /// Pays for work that took as long as so many instructions, so that Ctrl-C reaches a long built-in.
    #[inline(always)]
    pub(crate) fn charge(&mut self, cost: usize) -> Res<()> {
        self.budget -= cost.min(1 << 24) as i32;
        if self.budget < 0 { self.poll() } else { Ok(()) }
    }

    /// As [`Vm::charge`], but leaves the poll to the next loop or call.
    #[inline(always)]
    pub(crate) fn spend(&mut self, cost: usize) {
        self.budget = (self.budget - cost.min(1 << 24) as i32).max(self.budget.min(-1 << 24));
    }

    pub(crate) fn show_end(&mut self) {
        self.catch_up();
        self.machine.show_parts(self.host.as_mut());
        self.show_vitals(Duration::ZERO);
    }

    pub(crate) fn offer_vitals(&mut self, wait: Duration) {
        if self.host.wants_vitals(wait) {
            self.show_vitals(wait);
        }
    }

    fn show_vitals(&mut self, wait: Duration) {
        let (at, (heap_used, heap_total)) = (self.uptime(), self.heap_use());
        self.host.show_vitals(&Vitals { at, wait, heap_used, heap_total, pins: &self.machine.pins });
    }
}
