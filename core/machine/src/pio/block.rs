//! One PIO block: four state machines, with the memory, pins and flags that they share.

use super::config::{Config, PARTS_PER_CYCLE, PinGroup, low_bits};
use super::execute::{Inputs, Outputs};
use super::state_machine::StateMachine;

pub const MACHINES_PER_BLOCK: usize = 4;
pub const MEMORY_WORDS: usize = 32;

pub(super) type Memory = [u16; MEMORY_WORDS];

#[derive(Clone, Debug)]
pub struct Block {
    pub(super) machines: [StateMachine; MACHINES_PER_BLOCK],
    pub(super) memory: Memory,
    /// A bit for each word that a program has.
    used: u32,
    pub(super) outputs: Outputs,
    /// The levels of the first 32 GPIOs.
    pub(super) pins: u32,
    /// The start of the first system cycle that has not run.
    pub(super) now: u64,
    /// Which bits of [`Block::interrupts`] may be set, as the `INTE` register.
    pub(super) enabled_interrupts: u32,
}

impl Block {
    pub(super) fn new(pins: u32, now: u64) -> Self {
        Self {
            machines: [0, 1, 2, 3].map(StateMachine::new),
            memory: [0; MEMORY_WORDS],
            used: 0,
            outputs: Outputs::default(),
            pins,
            now,
            enabled_interrupts: 0,
        }
    }

    pub fn machine(&self, number: usize) -> &StateMachine {
        &self.machines[number]
    }

    /// Puts a program at the highest address that has room, and gives that address.
    pub fn load(&mut self, program: &[u16]) -> Option<u32> {
        let last = MEMORY_WORDS.checked_sub(program.len())? as u32;
        let words = |offset| low_bits(program.len() as u32).unbounded_shl(offset);
        let offset = (0..=last).rev().find(|&offset| self.used & words(offset) == 0)?;
        self.catch_up();
        self.used |= words(offset);
        for (target, &word) in self.memory[offset as usize..].iter_mut().zip(program) {
            let is_jump = word >> 13 == 0;
            *target = if is_jump { word + offset as u16 } else { word };
        }
        Some(offset)
    }

    /// The words stay as they are until another program takes their place.
    pub fn unload(&mut self, offset: u32, len: usize) {
        self.used &= !low_bits(len as u32).unbounded_shl(offset);
    }

    pub fn configure(&mut self, number: usize, config: Config, start: u32) {
        self.edit(number, |machine, now| machine.configure(config, start, now));
    }

    pub fn restart(&mut self, number: usize) {
        self.edit(number, StateMachine::restart);
    }

    pub fn set_enabled(&mut self, number: usize, enabled: bool) {
        self.edit(number, |machine, now| machine.set_enabled(enabled, now));
    }

    /// False if the FIFO is full.
    pub fn put(&mut self, number: usize, word: u32) -> bool {
        self.edit(number, |machine, now| machine.put(word, now))
    }

    pub fn get(&mut self, number: usize) -> Option<u32> {
        self.edit(number, |machine, _| machine.core.receive.pop())
    }

    pub fn execute(&mut self, number: usize, word: u16) {
        self.catch_up();
        let inputs = self.inputs();
        self.machines[number].catch_up(self.now, &self.memory, inputs);
        self.machines[number].force(word, inputs, &mut self.outputs);
    }

    pub fn set_pins(&mut self, pins: PinGroup, levels: u32, directions: u32) {
        self.catch_up();
        pins.write(&mut self.outputs.levels, levels);
        pins.write(&mut self.outputs.directions, directions);
    }

    /// As the `INTS` register: four bits each for receive FIFOs with a word, transmit FIFOs with room,
    /// and the first four flags.
    pub(super) fn interrupts(&self) -> u32 {
        if self.enabled_interrupts == 0 {
            return 0;
        }
        let fifos = self.machines.iter().zip(0..).map(|(machine, number)| {
            (u32::from(machine.receive().level() > 0) | u32::from(!machine.transmit().is_full()) << 4)
                << number
        });
        (fifos.sum::<u32>() | u32::from(self.outputs.flags & 0xf) << 8) & self.enabled_interrupts
    }

    pub(super) fn clear_flags(&mut self, flags: u8) {
        self.catch_up();
        self.outputs.flags &= !flags;
    }

    pub(super) fn sense(&mut self, pins: u32) {
        if pins != self.pins {
            self.catch_up();
            self.pins = pins;
        }
    }

    pub(super) fn inputs(&self) -> Inputs {
        Inputs { pins: self.pins, flags: self.outputs.flags }
    }

    /// Also gives the pins whose level or direction `work` changed.
    pub(super) fn changing_pins<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, u32) {
        let before = self.outputs;
        let result = work(self);
        (result, (before.levels ^ self.outputs.levels) | (before.directions ^ self.outputs.directions))
    }

    fn edit<T>(&mut self, number: usize, change: impl FnOnce(&mut StateMachine, u64) -> T) -> T {
        let inputs = self.inputs();
        self.machines[number].catch_up(self.now, &self.memory, inputs);
        change(&mut self.machines[number], self.now)
    }

    /// Comes before any change that the machines could notice.
    fn catch_up(&mut self) {
        self.catch_up_from(0, self.now, self.inputs());
    }

    fn catch_up_from(&mut self, first: usize, now: u64, inputs: Inputs) {
        for machine in self.machines[first..].iter_mut().filter(|machine| machine.is_running()) {
            machine.catch_up(now, &self.memory, inputs);
        }
    }

    /// The first system cycle in which a machine has work.
    pub(super) fn due(&self) -> u64 {
        self.machines.iter().map(StateMachine::due).fold(u64::MAX, u64::min) / PARTS_PER_CYCLE
    }

    /// Runs a system cycle, which must not be after [`Block::due`]. Of two writes to a pin, the later
    /// machine's holds.
    pub(super) fn run_cycle(&mut self, cycle: u64) {
        let (start, inputs, before) = (cycle * PARTS_PER_CYCLE, self.inputs(), self.outputs);
        self.now = start + PARTS_PER_CYCLE;
        let mut changed = false;
        for number in 0..MACHINES_PER_BLOCK {
            if self.machines[number].due() < self.now {
                self.machines[number].step(&self.memory, inputs, &mut self.outputs);
                if !changed && self.outputs != before {
                    changed = true;
                    self.catch_up_from(number + 1, start, inputs);
                }
            }
        }
        if changed {
            self.catch_up_from(0, self.now, inputs);
        }
    }
}
