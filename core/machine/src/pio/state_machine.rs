//! One state machine on its clock. Times are in [`PARTS_PER_CYCLE`].
//!
//! A machine that stalls, or is in a loop that [`loops`] knows, *coasts*: it is left behind until its
//! turns run out or something that it could notice is about to change. Then it catches up at once.

use super::block::Memory;
use super::config::Config;
use super::execute::{Core, Inputs, Outcome, Outputs};
use super::fifo::Fifo;
use super::loops::{self, Mark, Turns};

pub(super) const NEVER: u64 = u64::MAX;

/// An instruction that runs before the one at the program counter.
#[derive(Clone, Copy, Debug)]
struct Inserted {
    word: u16,
    stalled: bool,
    /// The processor's instructions have no delay.
    from_processor: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct StateMachine {
    pub(super) core: Core,
    enabled: bool,
    /// Where its program begins.
    start: u32,
    stalled: bool,
    inserted: Option<Inserted>,
    /// When it next runs an instruction.
    next: u64,
    /// The cycles of delay that were left when it was disabled.
    held_delay: u64,
    coasting: Option<Turns>,
    mark: Option<Mark>,
}

impl StateMachine {
    pub(super) fn new(number: u32) -> Self {
        let mut machine = Self::default();
        machine.core.number = number;
        machine.configure(Config::default(), 0, 0);
        machine
    }

    pub fn config(&self) -> &Config {
        &self.core.config
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    pub fn transmit(&self) -> &Fifo {
        &self.core.transmit
    }

    pub fn receive(&self) -> &Fifo {
        &self.core.receive
    }

    /// Leaves it disabled, with empty FIFOs. X, Y and the OSR keep their contents.
    pub(super) fn configure(&mut self, config: Config, start: u32, now: u64) {
        [self.core.transmit, self.core.receive] = config.depths().map(Fifo::new);
        (self.core.config, self.start, self.enabled, self.next) = (config, start % 32, false, now);
        self.restart(now);
    }

    pub(super) fn restart(&mut self, now: u64) {
        let registers = &mut self.core.registers;
        (registers.pc, registers.isr, registers.shifted_in, registers.shifted_out) = (self.start, 0, 0, 32);
        (self.stalled, self.inserted, self.held_delay) = (false, None, 0);
        self.end_delay(now);
    }

    pub(super) fn set_enabled(&mut self, enabled: bool, now: u64) {
        if enabled {
            self.pass(self.held_delay);
            self.held_delay = 0;
        } else {
            self.held_delay += self.end_delay(now);
        }
        self.enabled = enabled;
    }

    /// Gives the cycles that were left of it.
    fn end_delay(&mut self, now: u64) -> u64 {
        let left = self.next.saturating_sub(now) / self.core.config.divider;
        self.next -= left * self.core.config.divider;
        left
    }

    fn pass(&mut self, cycles: u64) {
        self.next = self.next.saturating_add(cycles.saturating_mul(self.core.config.divider));
    }

    /// False if the FIFO is full.
    pub(super) fn put(&mut self, word: u32, now: u64) -> bool {
        let had_room = self.core.transmit.push(word);
        // Autopull goes on during a delay.
        if self.enabled && self.next >= now.saturating_add(self.core.config.divider) {
            self.core.refill();
        }
        had_room
    }

    /// Runs an instruction of the processor's at once, enabled or not. One that stalls is kept until it ends.
    pub(super) fn force(&mut self, word: u16, inputs: Inputs, outputs: &mut Outputs) {
        self.run_inserted(Inserted { word, stalled: false, from_processor: true }, inputs, outputs);
    }

    pub(super) fn is_running(&self) -> bool {
        self.enabled || self.inserted.is_some_and(|it| it.from_processor)
    }

    /// When it must next be given a [`step`](Self::step).
    pub(super) fn due(&self) -> u64 {
        match self.coasting {
            _ if !self.is_running() => NEVER,
            Some(turns) => self.next.saturating_add(turns.count.saturating_mul(turns.period)),
            None => self.next,
        }
    }

    /// Runs the instruction that is due.
    pub(super) fn step(&mut self, memory: &Memory, inputs: Inputs, outputs: &mut Outputs) {
        self.skip_turns(NEVER);
        let effects = |it: &Self, outputs: &Outputs| (*outputs, it.transmit().level(), it.receive().level());
        let (before, address) = (effects(self, outputs), self.core.registers.pc);
        let outcome = self.cycle(memory, inputs, outputs);
        if outcome == Outcome::Stall {
            (self.coasting, self.mark) = (Some(Turns::endless(self.core.config.divider)), None);
        } else if before != effects(self, outputs) {
            self.mark = None;
        } else if self.core.registers.pc <= address && !self.stalled && self.inserted.is_none() {
            self.coasting =
                loops::find(&mut self.mark, &mut self.core.margins, self.core.registers, self.next);
        }
    }

    /// Brings a machine that is not due before `now` up to that time, and has it look around afresh.
    pub(super) fn catch_up(&mut self, now: u64, memory: &Memory, inputs: Inputs) {
        self.mark = None;
        if !self.is_running() {
            return self.pass(now.saturating_sub(self.next).div_ceil(self.core.config.divider));
        }
        self.skip_turns(now);
        // What a coasting machine writes is there already.
        while self.next < now {
            self.cycle(memory, inputs, &mut Outputs::default());
        }
    }

    /// Ends the coasting, after the whole turns that fit before `limit`.
    fn skip_turns(&mut self, limit: u64) {
        let Some(turns) = self.coasting.take() else { return };
        let count = turns.count.min(limit.saturating_sub(self.next) / turns.period);
        for (register, decrement) in self.core.registers.scratch.iter_mut().zip(turns.decrements) {
            *register = register.wrapping_sub(decrement.wrapping_mul(count as u32));
        }
        self.next += count * turns.period;
        self.mark = None;
    }

    /// One instruction with its delay, or one cycle of a stall.
    pub(super) fn cycle(&mut self, memory: &Memory, inputs: Inputs, outputs: &mut Outputs) -> Outcome {
        let (outcome, word, has_delay) = match self.inserted {
            Some(it) => (self.run_inserted(it, inputs, outputs), it.word, !it.from_processor),
            None => {
                let address = self.core.registers.pc;
                let word = memory[address as usize];
                let outcome = self.core.execute(word, self.stalled, inputs, outputs);
                self.stalled = matches!(outcome, Outcome::Stall | Outcome::Retry);
                if !self.stalled {
                    self.core.registers.pc = self.core.config.successor(address);
                    self.follow(outcome, false);
                }
                (outcome, word, true)
            }
        };
        let is_delayed = has_delay && matches!(outcome, Outcome::Done | Outcome::Jump(_));
        self.pass(1 + if is_delayed { self.core.delay(word).into() } else { 0 });
        outcome
    }

    fn run_inserted(&mut self, inserted: Inserted, inputs: Inputs, outputs: &mut Outputs) -> Outcome {
        let outcome = self.core.execute(inserted.word, inserted.stalled, inputs, outputs);
        let stalled = matches!(outcome, Outcome::Stall | Outcome::Retry);
        self.inserted = stalled.then_some(Inserted { stalled, ..inserted });
        self.follow(outcome, inserted.from_processor);
        outcome
    }

    fn follow(&mut self, outcome: Outcome, from_processor: bool) {
        match outcome {
            Outcome::Jump(address) => (self.core.registers.pc, self.stalled) = (address, false),
            Outcome::Insert(word) => self.inserted = Some(Inserted { word, stalled: false, from_processor }),
            _ => {}
        }
    }
}
