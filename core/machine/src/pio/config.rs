//! How a state machine is set up.

/// Time is counted in this many parts of a system clock cycle, as dividers are.
pub const PARTS_PER_CYCLE: u64 = 256;
pub const MAX_DIVIDER: u64 = 65_536 * PARTS_PER_CYCLE;

/// Neighbouring pins. They wrap around after pin 31.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PinGroup {
    pub base: u8,
    pub count: u8,
}

impl PinGroup {
    /// Replaces this group's part of `pins` with the low bits of `data`.
    pub(super) fn write(self, pins: &mut u32, data: u32) {
        let mask = self.mask();
        *pins = *pins & !mask | data.rotate_left(self.base.into()) & mask;
    }

    pub fn gpios(self) -> impl Iterator<Item = u8> {
        (0..super::GPIO_COUNT).filter(move |gpio| self.mask() >> gpio & 1 != 0)
    }

    fn mask(self) -> u32 {
        low_bits(self.count.into()).rotate_left(self.base.into())
    }
}

pub(super) fn low_bits(count: u32) -> u32 {
    !u32::MAX.unbounded_shl(count)
}

/// The `width` bits of `word` from bit `low` up.
pub(super) fn field(word: u32, low: u32, width: u32) -> u32 {
    word >> low & low_bits(width)
}

/// A five-bit count of bits, in which 0 stands for 32.
pub(super) fn bit_count(word: u32, low: u32) -> u32 {
    field((word >> low).wrapping_sub(1), 0, 5) + 1
}

/// The rules of one shift register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shift {
    pub(super) rightwards: bool,
    pub(super) automatic: bool,
    pub(super) threshold: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// The length of one of the machine's cycles, in [`PARTS_PER_CYCLE`].
    pub divider: u64,
    /// As the `EXECCTRL` register.
    pub execution: u32,
    /// As the `SHIFTCTRL` register.
    pub shifting: u32,
    pub in_base: u8,
    pub out_pins: PinGroup,
    pub set_pins: PinGroup,
    /// Without the bit that makes side-set optional. With none, all five bits are a delay.
    pub side_pins: Option<PinGroup>,
}

impl Default for Config {
    /// As after a reset.
    fn default() -> Self {
        Self {
            divider: PARTS_PER_CYCLE,
            execution: 0x0001_f000,
            shifting: 0x000c_0000,
            in_base: 0,
            out_pins: PinGroup::default(),
            set_pins: PinGroup { base: 0, count: 5 },
            side_pins: None,
        }
    }
}

impl Config {
    /// For a program that was assembled for address 0 and loaded at `offset`.
    pub fn move_wrap(&mut self, offset: u32) {
        self.execution = self.execution.wrapping_add(offset << 12).wrapping_add(offset << 7);
    }

    pub fn set_jump_pin(&mut self, gpio: u8) {
        PinGroup { base: 24, count: 5 }.write(&mut self.execution, gpio.into());
    }

    /// Changes whichever are given of the two directions and the two thresholds, input first.
    pub fn override_shifting(&mut self, values: [Option<u32>; 4]) {
        for ((base, count), value) in [(18, 1), (19, 1), (20, 5), (25, 5)].into_iter().zip(values) {
            value.into_iter().for_each(|value| PinGroup { base, count }.write(&mut self.shifting, value));
        }
    }

    pub fn side_set_is_optional(&self) -> bool {
        field(self.execution, 30, 1) != 0
    }

    /// How many of an instruction's five shared bits are not its delay.
    pub fn side_set_bits(&self) -> u32 {
        self.side_pins
            .map_or(0, |pins| (u32::from(pins.count) + u32::from(self.side_set_is_optional())).min(5))
    }

    pub(super) fn side_sets_directions(&self) -> bool {
        field(self.execution, 29, 1) != 0
    }

    pub(super) fn jump_pin(&self) -> u32 {
        field(self.execution, 24, 5)
    }

    /// The address that comes after `address`.
    pub(super) fn successor(&self, address: u32) -> u32 {
        if address == field(self.execution, 12, 5) { field(self.execution, 7, 5) } else { (address + 1) % 32 }
    }

    /// What `mov` reads as `status`, given how full the FIFOs are.
    pub(super) fn status(&self, transmit: usize, receive: usize) -> bool {
        let level = if field(self.execution, 4, 1) == 0 { transmit } else { receive };
        level < field(self.execution, 0, 4) as usize
    }

    pub(super) fn input(&self) -> Shift {
        self.shift(0)
    }

    pub(super) fn output(&self) -> Shift {
        self.shift(1)
    }

    fn shift(&self, side: u32) -> Shift {
        Shift {
            rightwards: field(self.shifting, 18 + side, 1) != 0,
            automatic: field(self.shifting, 16 + side, 1) != 0,
            threshold: bit_count(self.shifting, 20 + 5 * side),
        }
    }

    /// Of the transmit and the receive FIFO. A join gives one of them the other's words.
    pub(super) fn depths(&self) -> [usize; 2] {
        [[4, 4], [8, 0], [0, 8], [0, 0]][field(self.shifting, 30, 2) as usize]
    }
}
