//! The budget: one counter that instructions use up, at what they cost on a Pico. When it runs out,
//! simulated time moves on and the VM looks for Ctrl-C, for the hardware's events and for the end of the run.
//!
//! Each op knows the cost of all the code before it, so only jumps and returns touch the counter:
//! a jump back pays for the stretch that it repeats, and a jump forward is refunded what it skips.

use std::time::Duration;

use ferrule_compiler::bytecode::Instruction;
use ferrule_machine::Vitals;

use crate::value::{Raised, Res};
use crate::vm::Vm;

pub(crate) const NANOS_PER_UNIT: u64 = 50;
/// Five simulated milliseconds, which pass in microseconds.
const SLICE: i32 = 100_000;

pub(crate) const ALLOCATION_COST: i32 = 98;
pub(crate) const FRAME_COST: i32 = 49;
pub(crate) const BUILT_IN_STEP_COST: i32 = 20;

pub(crate) fn cost(instruction: Instruction) -> i32 {
    use Instruction as I;
    match instruction {
        I::CallFunction(_) | I::CallMethod(_) | I::CallFunctionVarKw(_) | I::CallMethodVarKw(_) => 46,
        I::LoadMethod(_) | I::LoadSuperMethod(_) | I::StoreAttr(_) => 40,
        I::LoadAttr(_) | I::LoadSubscr | I::StoreSubscr | I::ForIter(_) => 30,
        I::LoadGlobal(_) | I::LoadName(_) | I::StoreGlobal(_) | I::StoreName(_) => 20,
        I::Binary(_) | I::Unary(_) => 17,
        _ => 5,
    }
}

pub(crate) fn duration_of(units: i64) -> Duration {
    Duration::from_nanos(units.max(0) as u64 * NANOS_PER_UNIT)
}

impl Vm {
    /// Counts the time that was spent, and raises if the run is to stop or was interrupted. The budget is
    /// renewed, unless a thread or a callback waits for the next jump to find it spent.
    #[cold]
    pub(crate) fn poll(&mut self) -> Res<()> {
        self.debug_poll()?;
        if self.budget < 0 {
            if self.threads.need_checkpoint() { self.end_slice() } else { self.renew_budget() }
        }
        if self.fault.is_some() || self.machine.clock.is_over(self.host.as_mut()) {
            return Err(Raised::HALT);
        }
        self.offer_vitals(Duration::ZERO);
        if self.machine.has_parts() {
            self.poll_parts();
        }
        let pressed = self.host.take_interrupt();
        if pressed && self.host.ends_run() {
            return Err(Raised::HALT);
        }
        if self.route_interrupt(pressed)? { self.interrupt() } else { Ok(()) }
    }

    /// `wait` is the length of the sleep that follows.
    pub(crate) fn offer_vitals(&mut self, wait: Duration) {
        if !self.debug_skips_vitals(wait) && self.host.wants_vitals(wait) {
            self.show_vitals(wait);
        }
    }

    pub(crate) fn show_vitals(&mut self, wait: Duration) {
        let (at, heap_used, heap_total) = (self.uptime(), self.heap.used_bytes(), self.heap.total_bytes());
        self.host.show_vitals(&Vitals { at, wait, heap_used, heap_total, pins: &self.machine.pins });
    }

    fn grant(&mut self, budget: i32) {
        let spent = i64::from(self.granted) - i64::from(self.budget);
        if self.debug_spending(spent) {
            self.machine.clock.compute(duration_of(spent));
        }
        // Refunds that exceed what was spent stay as a debt of the budget's.
        self.granted = budget.saturating_add(spent.min(0) as i32);
        self.budget = budget;
    }

    /// A slice ends no later than the hardware's next event.
    fn slice(&mut self) -> i32 {
        self.next_hardware_event().map_or(SLICE, |event| {
            let left = event.saturating_sub(self.uptime()).min(duration_of(SLICE.into()));
            (u64::from(left.subsec_nanos()) / NANOS_PER_UNIT) as i32
        })
    }

    pub(crate) fn renew_budget(&mut self) {
        let slice = self.slice();
        self.grant(slice);
    }

    /// After the hardware's plans or the time changed. It never adds to the budget, which would put off the poll.
    pub(crate) fn shorten_slice(&mut self) {
        let slice = if self.threads.need_checkpoint() { 0 } else { self.slice() };
        self.grant(slice.min(self.budget.max(0)));
    }

    /// Makes the next jump back a checkpoint.
    pub(crate) fn end_slice(&mut self) {
        self.grant(0);
    }

    /// Counts a cost as spent, or as unspent, without using up the budget.
    pub(crate) fn settle_cost(&mut self, cost: i64) {
        self.granted = self.granted.saturating_add(cost as i32);
    }

    #[inline(always)]
    pub(crate) fn charge(&mut self, cost: i32) -> Res<()> {
        self.budget = self.budget.saturating_sub(cost);
        if self.budget < 0 { self.poll() } else { Ok(()) }
    }

    /// For each turn of a built-in's loop that can be long, so that Ctrl-C reaches it.
    #[inline(always)]
    pub(crate) fn tick(&mut self) -> Res<()> {
        self.charge(BUILT_IN_STEP_COST)
    }

    pub(crate) fn start_budget(&mut self) {
        (self.granted, self.budget) = (SLICE, SLICE);
    }

    /// Makes the budget a whole slice, and leaves what is yet to be counted as it is.
    pub(crate) fn refill_budget(&mut self) {
        self.granted = self.granted.saturating_add(SLICE.saturating_sub(self.budget));
        self.budget = SLICE;
    }

    /// What the code has cost since time was last counted.
    pub(crate) fn uncounted_cost(&self) -> i64 {
        i64::from(self.granted) - i64::from(self.budget) + self.frames.unpaid_cost()
    }

    /// The board's time since the run began.
    pub(crate) fn uptime(&mut self) -> Duration {
        let uncounted = self.uncounted_cost();
        let [ahead, behind] = [uncounted, -uncounted].map(duration_of);
        self.machine.clock.now(self.host.as_mut(), ahead, behind)
    }
}
