//! The RP2040's programmable I/O, and how it is joined to the board's time, pins and interrupts.
//!
//! The blocks never run ahead of the processor. To know when they next need it, a copy of them does.

mod block;
mod config;
mod execute;
mod fifo;
mod loops;
mod state_machine;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use block::{Block, MACHINES_PER_BLOCK, MEMORY_WORDS};
pub use config::{Config, MAX_DIVIDER, PARTS_PER_CYCLE, PinGroup};
pub use fifo::Fifo;
pub use state_machine::StateMachine;

use crate::{Function, Host, Machine, Pin, Source};

/// What gives a pin to each block.
pub const FUNCTIONS: [Function; 2] = [Function::Pio0, Function::Pio1];
const GPIO_COUNT: u8 = 30;
/// The cycle of what is never due.
const IDLE: u64 = state_machine::NEVER / PARTS_PER_CYCLE;
const NANOS_PER_SECOND: u128 = 1_000_000_000;
/// How many busy cycles to look ahead after the processor changed something. It doubles while nothing does.
const FIRST_FORESIGHT: u32 = 32;
const MAX_FORESIGHT: u32 = 1 << 15;
/// Blocks that are further behind than this many busy cycles let the VM poll before they go on.
const MAX_WORK: u32 = 1 << 18;
/// How often a second the host gets the changes of a fast pin. Each still has its own time.
const REPORTS_PER_SECOND: u64 = 1000;

#[derive(Clone, Debug, Default)]
pub struct Pio {
    /// Up to the last one that was used.
    blocks: Vec<Block>,
    /// The system clock's frequency, and the time and the cycle from which it holds.
    hertz: u32,
    epoch: (Duration, u64),
    /// When to run the blocks next. Zero if the plan is out of date.
    due: Option<Duration>,
    foresight: u32,
}

impl Pio {
    /// `None` for one that was never used.
    pub fn block(&self, index: usize) -> Option<&Block> {
        self.blocks.get(index)
    }

    pub(crate) fn next_event(&self, now: Duration, listens: bool) -> Option<Duration> {
        if listens && self.blocks.iter().any(|block| block.interrupts() != 0) { Some(now) } else { self.due }
    }

    /// Whether a machine will do anything more by itself.
    pub(crate) fn is_busy(&self) -> bool {
        self.due.is_some()
    }

    /// Puts a block's output on a pin, if the pin is given to it.
    pub(crate) fn drive(&self, pin: &mut Pin) {
        let bit = 1u32.unbounded_shl(pin.gpio().into());
        for (Block { outputs, .. }, function) in self.blocks.iter().zip(FUNCTIONS) {
            pin.drive(function, (outputs.directions & bit != 0).then_some(outputs.levels & bit != 0));
        }
    }

    /// Takes note of a pin's new level.
    pub(crate) fn sense(&mut self, gpio: u8, high: bool) {
        if gpio < GPIO_COUNT && !self.blocks.is_empty() {
            for block in &mut self.blocks {
                block.sense(block.pins & !(1 << gpio) | u32::from(high) << gpio);
            }
            self.discard_plan();
        }
    }

    fn discard_plan(&mut self) {
        (self.due, self.foresight) = (self.blocks.first().map(|_| Duration::ZERO), FIRST_FORESIGHT);
    }

    /// How many cycles have ended by a time.
    fn cycles_at(&self, time: Duration) -> u64 {
        let cycles = time.saturating_sub(self.epoch.0).as_nanos() * u128::from(self.hertz) / NANOS_PER_SECOND;
        (cycles + u128::from(self.epoch.1)).min(IDLE.into()) as u64
    }

    fn end_of(&self, cycle: u64) -> Duration {
        let (cycles, hertz) = ((cycle + 1).saturating_sub(self.epoch.1), u64::from(self.hertz));
        let nanos = (cycles % hertz * NANOS_PER_SECOND as u64).div_ceil(hertz);
        self.epoch.0.saturating_add(Duration::new(cycles / hertz, nanos as u32))
    }

    /// The first cycle whose effect the processor must see at once, or else the last that was looked at.
    fn foresee(&self, watches_pins: bool) -> Option<u64> {
        let mut last = Some(next_cycle(&self.blocks)).filter(|&cycle| cycle < IDLE)?;
        let (mut blocks, mut pins, mut horizon) = (self.blocks.clone(), self.blocks[0].pins, IDLE);
        let shown = visible(&blocks);
        for _ in 0..self.foresight {
            let cycle = next_cycle(&blocks);
            if cycle >= horizon {
                break;
            }
            last = cycle;
            let changed = run_cycle(&mut blocks, cycle);
            if visible(&blocks) != shown || changed != 0 && watches_pins {
                break;
            }
            if changed != 0 {
                horizon = horizon.min(cycle + u64::from(self.hertz) / REPORTS_PER_SECOND);
                for Block { outputs, .. } in &blocks {
                    pins = pins & !outputs.directions | outputs.levels & outputs.directions;
                }
                blocks.iter_mut().for_each(|block| block.sense(pins));
            }
        }
        Some(last)
    }
}

fn next_cycle(blocks: &[Block]) -> u64 {
    blocks.iter().map(Block::due).fold(IDLE, u64::min)
}

/// Gives the pins whose level or direction a block changed.
fn run_cycle(blocks: &mut [Block], cycle: u64) -> u32 {
    blocks.iter_mut().fold(0, |changed, block| changed | block.changing_pins(|it| it.run_cycle(cycle)).1)
}

/// What the processor can be waiting for: the levels of the FIFOs, and the interrupts.
fn visible(blocks: &[Block]) -> u128 {
    blocks.iter().fold(0, |all, block| {
        let levels = block.machines.iter().fold(0, |levels, machine| {
            levels << 8 | machine.transmit().level() << 4 | machine.receive().level()
        });
        all << 64 | (levels as u128) << 32 | u128::from(block.interrupts())
    })
}

fn sources(index: usize) -> (Source, [Source; MACHINES_PER_BLOCK]) {
    let machine = |number| Source::StateMachine((index * MACHINES_PER_BLOCK + number) as u8);
    (Source::Pio(index as u8), std::array::from_fn(machine))
}

impl Machine {
    /// The one way to change a block, which must be one of those in [`FUNCTIONS`].
    pub fn edit_pio<T>(
        &mut self,
        host: &mut dyn Host,
        index: usize,
        edit: impl FnOnce(&mut Block) -> T,
    ) -> T {
        while self.pio.blocks.len() <= index {
            let now = self.pio.blocks.first().map_or(0, |block| block.now);
            let pins = (0..GPIO_COUNT).map(|gpio| u32::from(self.level(gpio)) << gpio).sum();
            self.pio.blocks.push(Block::new(pins, now));
            self.tune_pio();
        }
        let (result, changed) = self.pio.blocks[index].changing_pins(edit);
        self.refresh_pins(host, changed);
        self.pio.discard_plan();
        result
    }

    fn refresh_pins(&mut self, host: &mut dyn Host, mut pins: u32) {
        while pins != 0 {
            self.edit_pin(host, pins.trailing_zeros() as u8, |_| ());
            pins &= pins - 1;
        }
    }

    /// Follows what the program has set elsewhere: the system clock, and which interrupts have a handler.
    pub(crate) fn tune_pio(&mut self) {
        if self.pio.hertz != self.frequency() {
            (self.pio.epoch, self.pio.hertz) = ((self.now, self.pio.cycles_at(self.now)), self.frequency());
            self.pio.discard_plan();
        }
        for index in 0..self.pio.blocks.len() {
            let (block, machines) = sources(index);
            let flags =
                machines.into_iter().zip(8..).map(|(it, bit)| (self.interrupts.enabled(it) & 1) << bit);
            let enabled = self.interrupts.enabled(block) | flags.sum::<u32>();
            if std::mem::replace(&mut self.pio.blocks[index].enabled_interrupts, enabled) != enabled {
                self.pio.discard_plan();
            }
        }
    }

    /// Gives the time that it came to, which is earlier if it gave a part something to do.
    pub(crate) fn advance_pio(&mut self, host: &mut dyn Host, to: Duration) -> Duration {
        if self.pio.blocks.is_empty() {
            return to;
        }
        self.tune_pio();
        let (end, due, foresight) = (self.pio.cycles_at(to), self.pio.due, self.pio.foresight);
        for _ in 0..MAX_WORK {
            let cycle = next_cycle(&self.pio.blocks);
            if cycle >= end {
                self.pio.blocks.iter_mut().for_each(|block| block.now = block.now.max(end * PARTS_PER_CYCLE));
                // The plan has allowed for the blocks' own changes to the pins.
                (self.pio.due, self.pio.foresight) = (due, foresight);
                if due.is_some_and(|due| due <= to) {
                    self.plan_pio();
                }
                return to;
            }
            let changed = run_cycle(&mut self.pio.blocks, cycle);
            if changed != 0 {
                self.now = self.now.max(self.pio.end_of(cycle));
                let planned = self.next_wiring_event();
                self.refresh_pins(host, changed);
                if self.next_wiring_event() != planned {
                    self.pio.discard_plan();
                    return self.now;
                }
            }
        }
        self.pio.discard_plan();
        to
    }

    fn plan_pio(&mut self) {
        let watches_pins = self.interrupts.any_pin_enabled() || self.parts.any_answers();
        self.pio.due = self.pio.foresee(watches_pins).map(|cycle| self.pio.end_of(cycle));
        self.pio.foresight = (self.pio.foresight * 2).min(MAX_FORESIGHT);
    }

    /// What the firmware does when a block interrupts: clears the flags, and calls on their handlers.
    pub(crate) fn acknowledge_pio(&mut self) {
        for index in 0..self.pio.blocks.len() {
            let events = self.pio.blocks[index].interrupts();
            if events != 0 {
                self.pio.blocks[index].clear_flags((events >> 8) as u8);
                self.pio.discard_plan();
                let (block, machines) = sources(index);
                self.interrupts.raise(block, events);
                for (machine, bit) in machines.into_iter().zip(8..) {
                    self.interrupts.raise(machine, events >> bit & 1);
                }
            }
        }
    }
}
