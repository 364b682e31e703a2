//! A board's pins, and what each can do.
//!
//! A pin is known by a number below 64. That is its GPIO number, where programs use one. The pins of a wireless
//! chip follow the GPIOs, and an STM32's count 16 to a port.

use std::fmt::Write;

use crate::{Board, Wiring};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PinSet(u64);

impl PinSet {
    pub(crate) const NONE: Self = Self(0);

    /// From `first` to `last`, both included.
    pub(crate) const fn span(first: u8, last: u8) -> Self {
        Self((u64::MAX >> (63 - last)) & (u64::MAX << first))
    }

    pub(crate) const fn of(pins: &[u8]) -> Self {
        match pins {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first).and(Self::of(rest)),
        }
    }

    pub(crate) const fn and(self, more: Self) -> Self {
        Self(self.0 | more.0)
    }

    pub(crate) const fn but(self, fewer: Self) -> Self {
        Self(self.0 & !fewer.0)
    }

    pub fn contains(self, pin: u8) -> bool {
        pin < 64 && self.0 >> pin & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..64).filter(move |&pin| self.contains(pin))
    }
}

/// A channel of an STM32's timer, as one of a pin's alternate functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimerLine {
    pub pin: u8,
    /// From 1.
    pub timer: u8,
    pub channel: u8,
    /// The pin is low while the channel is high.
    pub is_complement: bool,
}

impl TimerLine {
    /// The number of the alternate function.
    pub fn alt(self) -> u8 {
        match self.timer {
            1..=2 => 1,
            3..=5 => 2,
            8..=11 => 3,
            _ => 9,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pins {
    /// Those that `machine.Pin` accepts.
    pub all: PinSet,
    /// Those of them that it accepts by number.
    pub numbered: PinSet,
    /// Those that it also knows as `GP` and their number.
    pub header: PinSet,
    /// The chip's name for a pin.
    pub name: fn(u8) -> String,
    /// Whether `machine.Pin` accepts the chip's names.
    pub takes_cpu_names: bool,
    pub output: PinSet,
    /// Those with a pull resistor. The stub of `Pin` tells which directions there are.
    pub pull: PinSet,
    pub irq: PinSet,
    pub pwm: PinSet,
    pub adc: PinSet,
    /// `ADC` takes a number below this as a channel, and not as a pin.
    pub adc_channels: u8,
    /// Inputs of the ADC that are no GPIO, and so are not in `all`. Parts can be wired to them.
    pub analog_only: PinSet,
    pub dac: PinSet,
    /// Those that can end a deep sleep.
    pub wake: PinSet,
    /// Those that a resistor on the board pulls high.
    pub resistor: PinSet,
    /// For each pin, in the order of its alternate functions.
    pub timer_lines: &'static [TimerLine],
    pub touch: PinSet,
    /// Wired to the flash chip. The firmware refuses those that are not in `all`; the rest crash it.
    pub flash: PinSet,
    /// Pins of the wireless chip. They can only be read and written.
    pub on_wireless_chip: PinSet,
    /// Those over which the processor talks to the wireless chip.
    pub to_wireless_chip: PinSet,
}

impl Pins {
    /// Numbered pins that can all be outputs, be pulled, interrupt and do PWM.
    pub(crate) const fn digital(all: PinSet) -> Self {
        Self {
            all,
            numbered: all,
            header: PinSet::NONE,
            name: |pin| format!("GPIO{pin}"),
            takes_cpu_names: false,
            output: all,
            pull: all,
            irq: all,
            pwm: all,
            adc: PinSet::NONE,
            adc_channels: 0,
            analog_only: PinSet::NONE,
            dac: PinSet::NONE,
            wake: PinSet::NONE,
            resistor: PinSet::NONE,
            timer_lines: &[],
            touch: PinSet::NONE,
            flash: PinSet::NONE,
            on_wireless_chip: PinSet::NONE,
            to_wireless_chip: PinSet::NONE,
        }
    }
}

impl Board {
    /// The pin of `Pin(number)`.
    pub fn pin_numbered(&self, number: i64) -> Option<u8> {
        u8::try_from(number).ok().filter(|&pin| self.pins.numbered.contains(pin))
    }

    /// The pin of `Pin("name")`.
    pub fn pin_named(&self, name: &str) -> Option<u8> {
        let mut names = self.board_pin_names().into_iter().chain(self.cpu_pin_names());
        names.find(|(known, _)| known == name).map(|(_, pin)| pin)
    }

    /// The pins that a run shows, and that parts can be wired to.
    pub fn simulated_pins(&self) -> PinSet {
        self.pins.all.and(self.pins.analog_only)
    }

    /// What the board's own print calls a pin, or else its chip.
    pub fn pin_label(&self, pin: u8) -> String {
        let named = self.pin_names.iter().find(|&&(_, number)| number == pin);
        named.map_or_else(|| (self.pins.name)(pin), |(name, _)| (*name).to_owned())
    }

    /// What `Pin.board` holds.
    pub fn board_pin_names(&self) -> Vec<(String, u8)> {
        let header = self.pins.header.iter().map(|pin| (format!("GP{pin}"), pin));
        header.chain(self.pin_names.iter().map(|&(name, pin)| (name.to_owned(), pin))).collect()
    }

    /// What `Pin.cpu` holds.
    pub fn cpu_pin_names(&self) -> Vec<(String, u8)> {
        let named = if self.pins.takes_cpu_names { self.pins.all } else { PinSet::NONE };
        named.iter().map(|pin| ((self.pins.name)(pin), pin)).collect()
    }

    /// A sentence for hover.
    pub fn describe_pin(&self, pin: u8) -> String {
        let pins = &self.pins;
        let mut text = (pins.name)(pin);
        let taken = [
            (pins.flash, "is wired to the flash chip, and cannot be used"),
            (pins.to_wireless_chip, "is wired to the wireless chip, which needs it"),
            (pins.on_wireless_chip, "is on the wireless chip, and can only be read and written"),
        ];
        if let Some((_, reason)) = taken.iter().find(|(set, _)| set.contains(pin)) {
            return format!("{text} {reason}.");
        }
        text += if pins.output.contains(pin) { ": input, output" } else { ": input only" };
        for (set, ability) in [(pins.pwm, "PWM"), (pins.adc, "ADC"), (pins.dac, "DAC"), (pins.touch, "touch")]
        {
            if set.contains(pin) {
                _ = write!(text, ", {ability}");
            }
        }
        for peripheral in self.peripherals {
            let Wiring::ByPin { lines, bus_of } = peripheral.wiring else { continue };
            let class = peripheral.class.trim_start_matches("machine.");
            for (line, bus) in lines.iter().filter_map(|line| Some((line, bus_of(line, pin)?))) {
                _ = write!(text, ", {class}{bus} {}", line.to_uppercase());
            }
        }
        text + if pins.pull.contains(pin) { "." } else { "; no pull resistor." }
    }
}
