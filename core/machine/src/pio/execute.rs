//! What the nine instructions do in one cycle, after section 3.4 of the RP2040's datasheet.

use super::config::{Config, bit_count, field, low_bits};
use super::fifo::Fifo;
use super::loops::Margins;

const X: u32 = 1;
const Y: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Registers {
    pub(super) pc: u32,
    /// X and Y.
    pub(super) scratch: [u32; 2],
    pub(super) isr: u32,
    pub(super) osr: u32,
    /// How many bits were shifted into the ISR, and out of the OSR.
    pub(super) shifted_in: u32,
    pub(super) shifted_out: u32,
}

/// What the four machines of a block write together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Outputs {
    pub(super) levels: u32,
    pub(super) directions: u32,
    pub(super) flags: u8,
}

/// What a machine reads in a cycle: all as it was when the cycle began.
#[derive(Clone, Copy)]
pub(super) struct Inputs {
    pub(super) pins: u32,
    pub(super) flags: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Done,
    Jump(u32),
    /// The word is to run in the next cycle.
    Insert(u16),
    /// Only a change from outside can end the wait.
    Stall,
    /// A stall of this cycle alone.
    Retry,
}

/// A state machine, apart from its clock.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Core {
    /// Within its block.
    pub(super) number: u32,
    pub(super) config: Config,
    pub(super) registers: Registers,
    pub(super) transmit: Fifo,
    pub(super) receive: Fifo,
    pub(super) margins: Margins,
}

impl Core {
    /// `stalled` says that this is not the instruction's first cycle.
    pub(super) fn execute(
        &mut self,
        word: u16,
        stalled: bool,
        inputs: Inputs,
        outputs: &mut Outputs,
    ) -> Outcome {
        let word = u32::from(word);
        let (kind, mode, operand) = (word >> 13, field(word, 5, 3), field(word, 0, 5));
        let outcome = match kind {
            0 if self.test(mode, inputs) => Outcome::Jump(operand),
            0 => Outcome::Done,
            1 => self.wait(mode, operand, inputs, outputs),
            2 => self.shift_in(mode, bit_count(word, 0), inputs),
            3 => self.shift_out(mode, bit_count(word, 0), outputs),
            4 if mode & 4 == 0 => self.push(mode & 2 != 0, mode & 1 != 0),
            4 => self.pull(mode & 2 != 0, mode & 1 != 0),
            5 => self.copy(mode, operand, inputs, outputs),
            6 => self.irq(mode, operand, stalled, inputs, outputs),
            _ => self.set(mode, operand, outputs),
        };
        // Last, because it wins over the instruction's own write to the same pin.
        if !stalled {
            self.side_set(word, outputs);
        }
        if self.refill() && outcome == Outcome::Stall { Outcome::Retry } else { outcome }
    }

    pub(super) fn delay(&self, word: u16) -> u32 {
        field(word.into(), 8, 5 - self.config.side_set_bits())
    }

    /// Autopull. Says whether it took a word.
    pub(super) fn refill(&mut self) -> bool {
        let word = self.awaits_autopull().then(|| self.transmit.pop()).flatten();
        word.map(|word| self.load_osr(word)).is_some()
    }

    fn awaits_autopull(&self) -> bool {
        self.config.output().automatic && self.osr_is_empty()
    }

    fn osr_is_empty(&self) -> bool {
        self.registers.shifted_out >= self.config.output().threshold
    }

    fn load_osr(&mut self, word: u32) {
        (self.registers.osr, self.registers.shifted_out) = (word, 0);
    }

    fn load_isr(&mut self, word: u32, count: u32) {
        (self.registers.isr, self.registers.shifted_in) = (word, count);
    }

    /// X or Y, for any use but a jump's.
    fn scratch(&mut self, operand: u32) -> &mut u32 {
        let index = (operand - X) as usize;
        self.margins.rule_out(index);
        &mut self.registers.scratch[index]
    }

    fn side_set(&self, word: u32, outputs: &mut Outputs) {
        let Some(pins) = self.config.side_pins else { return };
        if self.config.side_set_is_optional() && field(word, 12, 1) == 0 {
            return;
        }
        let target =
            if self.config.side_sets_directions() { &mut outputs.directions } else { &mut outputs.levels };
        pins.write(target, field(word, 8, 5) >> (5 - self.config.side_set_bits()));
    }

    fn test(&mut self, condition: u32, inputs: Inputs) -> bool {
        match condition {
            0 => true,
            1..=4 => {
                let (index, counts_down) = ((condition as usize - 1) / 2, condition.is_multiple_of(2));
                let value = self.registers.scratch[index];
                self.margins.note(index, value);
                self.registers.scratch[index] = value.wrapping_sub(counts_down.into());
                (value != 0) == counts_down
            }
            5 => {
                let [x, y] = self.registers.scratch;
                self.margins.note(0, x.wrapping_sub(y));
                self.margins.note(1, y.wrapping_sub(x));
                x != y
            }
            6 => field(inputs.pins, self.config.jump_pin(), 1) != 0,
            _ => !self.osr_is_empty(),
        }
    }

    /// The flag that an instruction names, as a mask. A relative one counts from the machine's number.
    fn flag(&self, operand: u32) -> u8 {
        let offset = if operand & 0x10 == 0 { 0 } else { self.number };
        1 << (operand & 4 | (operand + offset) & 3)
    }

    fn wait(&mut self, mode: u32, index: u32, inputs: Inputs, outputs: &mut Outputs) -> Outcome {
        let (wanted, source) = (mode & 4 != 0, mode & 3);
        let level = match source {
            0 => field(inputs.pins, index, 1) != 0,
            1 => field(self.source(0, inputs), index, 1) != 0,
            _ => inputs.flags & self.flag(index) != 0,
        };
        if level != wanted {
            return Outcome::Stall;
        }
        if wanted && source >= 2 {
            outputs.flags &= !self.flag(index);
        }
        Outcome::Done
    }

    fn source(&mut self, source: u32, inputs: Inputs) -> u32 {
        match source {
            0 => inputs.pins.rotate_right(self.config.in_base.into()),
            X | Y => *self.scratch(source),
            5 if self.config.status(self.transmit.level(), self.receive.level()) => u32::MAX,
            6 => self.registers.isr,
            7 => self.registers.osr,
            _ => 0,
        }
    }

    fn shift_in(&mut self, source: u32, count: u32, inputs: Inputs) -> Outcome {
        let (rules, data) = (self.config.input(), self.source(source, inputs) & low_bits(count));
        let isr = match rules.rightwards {
            true => self.registers.isr.unbounded_shr(count) | data << (32 - count),
            false => self.registers.isr.unbounded_shl(count) | data,
        };
        let shifted = (self.registers.shifted_in + count).min(32);
        if !rules.automatic || shifted < rules.threshold {
            self.load_isr(isr, shifted);
        } else if self.receive.push(isr) {
            self.load_isr(0, 0);
        } else {
            return Outcome::Stall;
        }
        Outcome::Done
    }

    fn shift_out(&mut self, destination: u32, count: u32, outputs: &mut Outputs) -> Outcome {
        // An empty OSR cannot be filled and shifted in the same cycle.
        if self.awaits_autopull() {
            return Outcome::Stall;
        }
        let osr = self.registers.osr;
        let (data, rest) = match self.config.output().rightwards {
            true => (osr & low_bits(count), osr.unbounded_shr(count)),
            false => (osr >> (32 - count), osr.unbounded_shl(count)),
        };
        (self.registers.osr, self.registers.shifted_out) =
            (rest, (self.registers.shifted_out + count).min(32));
        match destination {
            4 => self.config.out_pins.write(&mut outputs.directions, data),
            6 => self.load_isr(data, count),
            7 => return Outcome::Insert(data as u16),
            _ => return self.store(destination, data, outputs),
        }
        Outcome::Done
    }

    /// For the destinations that `out` and `mov` number alike.
    fn store(&mut self, destination: u32, data: u32, outputs: &mut Outputs) -> Outcome {
        match destination {
            0 => self.config.out_pins.write(&mut outputs.levels, data),
            X | Y => *self.scratch(destination) = data,
            5 => return Outcome::Jump(data % 32),
            _ => {}
        }
        Outcome::Done
    }

    fn push(&mut self, if_full: bool, blocks: bool) -> Outcome {
        if if_full && self.registers.shifted_in < self.config.input().threshold {
            return Outcome::Done;
        }
        if !self.receive.push(self.registers.isr) && blocks {
            return Outcome::Stall;
        }
        self.load_isr(0, 0);
        Outcome::Done
    }

    fn pull(&mut self, if_empty: bool, blocks: bool) -> Outcome {
        let is_autopulled = self.config.output().automatic && self.registers.shifted_out == 0;
        if is_autopulled || if_empty && !self.osr_is_empty() {
            return Outcome::Done;
        }
        let word = match self.transmit.pop() {
            Some(word) => word,
            None if blocks => return Outcome::Stall,
            None => *self.scratch(X),
        };
        self.load_osr(word);
        Outcome::Done
    }

    fn copy(&mut self, destination: u32, operand: u32, inputs: Inputs, outputs: &mut Outputs) -> Outcome {
        // This is `nop`, which must not keep Y from counting a loop's turns.
        if destination == Y && operand == Y {
            return Outcome::Done;
        }
        let data = self.source(operand & 7, inputs);
        let data = match operand >> 3 {
            1 => !data,
            2 => data.reverse_bits(),
            _ => data,
        };
        match destination {
            4 => return Outcome::Insert(data as u16),
            6 => self.load_isr(data, 0),
            7 => self.load_osr(data),
            _ => return self.store(destination, data, outputs),
        }
        Outcome::Done
    }

    fn irq(
        &mut self,
        mode: u32,
        index: u32,
        stalled: bool,
        inputs: Inputs,
        outputs: &mut Outputs,
    ) -> Outcome {
        let (flag, clears, waits) = (self.flag(index), mode & 2 != 0, mode & 1 != 0);
        if clears {
            outputs.flags &= !flag;
        } else if !stalled {
            outputs.flags |= flag;
            return if waits { Outcome::Retry } else { Outcome::Done };
        } else if inputs.flags & flag != 0 {
            return Outcome::Stall;
        }
        Outcome::Done
    }

    fn set(&mut self, destination: u32, data: u32, outputs: &mut Outputs) -> Outcome {
        match destination {
            0 => self.config.set_pins.write(&mut outputs.levels, data),
            X | Y => *self.scratch(destination) = data,
            4 => self.config.set_pins.write(&mut outputs.directions, data),
            _ => {}
        }
        Outcome::Done
    }
}
