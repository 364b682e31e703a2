//! PWM: which counter drives which pin.
//!
//! An RP2 has eight counters of two outputs, and an STM32 its timers, by their ids. Each pin of an ESP32 has a
//! counter of its own here, within what the chip can do at once. The ESP8266's pins share one.

mod dividers;
mod slice;
mod wave;

use std::collections::BTreeSet;
use std::time::Duration;

pub use dividers::PwmFault;
use ferrule_boards::{Port, TimerLine};
pub use slice::{Duty, PwmChannel, PwmSlice};
pub use wave::Wave;

use crate::{Function, Host, Machine, Source};

const RP2_SLICES: u8 = 8;
const STM32_TIMERS: u8 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PwmOutput {
    pub slice: u8,
    /// From 0.
    pub channel: u8,
}

impl From<TimerLine> for PwmOutput {
    fn from(line: TimerLine) -> Self {
        Self { slice: line.timer, channel: line.channel - 1 }
    }
}

/// What an ESP32 has run out of, and how many it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PwmShortage {
    Channels(usize),
    Timers(usize),
}

impl Machine {
    /// An STM32's timers that can drive a pin.
    pub fn timer_lines(&self, gpio: u8) -> impl Iterator<Item = TimerLine> + use<> {
        self.board.pins.timer_lines.iter().copied().filter(move |line| line.pin == gpio)
    }

    /// The output that the firmware uses for PWM on a pin. Of an STM32's timers it prefers the second.
    pub fn pwm_output(&self, gpio: u8) -> Option<PwmOutput> {
        let place = self.board.pins.pwm.contains(gpio).then_some(gpio)?;
        match self.board.port {
            Port::Rp2 | Port::Unix => Some(PwmOutput { slice: place / 2 % RP2_SLICES, channel: place % 2 }),
            Port::Esp32 => Some(PwmOutput { slice: place, channel: 0 }),
            Port::Esp8266 => Some(PwmOutput {
                slice: 0,
                channel: self.board.pins.pwm.iter().position(|pin| pin == gpio)? as u8,
            }),
            Port::Stm32 => {
                self.timer_lines(gpio).filter(|line| !line.is_complement).take(2).last().map(Into::into)
            }
        }
    }

    /// Gives a pin to a counter that can drive it.
    pub fn connect_pwm(&mut self, host: &mut dyn Host, gpio: u8, slice: u8) {
        let alt = self.timer_lines(gpio).find(|line| line.timer == slice).map(TimerLine::alt);
        self.edit_pin(host, gpio, |pin| {
            pin.select(Function::Pwm);
            if let Some(alt) = alt {
                (pin.alt, pin.is_alt_open_drain, pin.pull_up, pin.pull_down) = (alt, false, false, false);
            }
        });
        self.advance_pwm(host, self.now, self.now);
    }

    /// Why an ESP32 cannot run one more output, at a frequency. Outputs of one frequency share a timer.
    pub fn pwm_shortage(&self, output: PwmOutput, hertz: u32) -> Option<PwmShortage> {
        let others = (0..).zip(&self.pwm).filter(|(place, slice)| slice.is_running && *place != output.slice);
        let frequencies = Vec::from_iter(others.map(|(_, slice)| slice.wanted_frequency()).chain([hertz]));
        if self.board.port != Port::Esp32 {
            None
        } else if frequencies.len() > self.chip.pwm_channels {
            Some(PwmShortage::Channels(self.chip.pwm_channels))
        } else {
            let timers = self.chip.pwm_timers;
            (BTreeSet::from_iter(frequencies).len() > timers).then_some(PwmShortage::Timers(timers))
        }
    }

    /// Reads or changes a counter. `work` also gets the place of the output's channel.
    pub fn with_pwm<T>(
        &mut self,
        host: &mut dyn Host,
        output: PwmOutput,
        work: impl FnOnce(&mut PwmSlice, usize) -> T,
    ) -> T {
        let (port, count) =
            (self.board.port, self.board.pick([RP2_SLICES, self.board.gpio_count, 1, STM32_TIMERS]));
        if self.pwm.is_empty() {
            let is_wide = |id| port == Port::Esp32 || port == Port::Stm32 && matches!(id, 2 | 5);
            let max_period = |id| if is_wide(id) { u32::MAX.into() } else { u16::MAX.into() };
            self.pwm = (0..count).map(|id| PwmSlice::new(port, self.chip, max_period(id))).collect();
        }
        let source = match port {
            Port::Rp2 => Some(u64::from(self.frequency()) * dividers::RP2_UNDIVIDED),
            Port::Stm32 => Some(self.timer_frequency(output.slice).into()),
            _ => None,
        };
        let slice = &mut self.pwm[usize::from(output.slice % count)];
        slice.catch_up(self.now);
        slice.source = source.unwrap_or(slice.source);
        let result = work(slice, usize::from(output.channel) % slice.channels.len());
        self.advance_pwm(host, self.now, self.now);
        self.pwm_candidates().for_each(|gpio| self.show_wave(host, gpio));
        result
    }

    /// The frequency and the 16-bit duty of the wave on a pin, if it has one.
    pub fn pwm_setting(&self, gpio: u8) -> Option<(u32, u32)> {
        self.pwm_of(gpio).map(|(slice, channel, _)| (slice.frequency(), slice.duty_fraction(channel)))
    }

    /// The counter and the channel that drive a pin, and whether the pin is their complement.
    fn pwm_of(&self, gpio: u8) -> Option<(&PwmSlice, usize, bool)> {
        let pin = self.pins.get(usize::from(gpio)).filter(|pin| pin.function == Function::Pwm)?;
        let (output, is_complement) = match self.board.port {
            Port::Stm32 => {
                let line = self.timer_lines(gpio).find(|line| line.alt() == pin.alt)?;
                (line.into(), line.is_complement)
            }
            _ => (self.pwm_output(gpio)?, false),
        };
        Some((self.pwm.get(usize::from(output.slice))?, output.channel.into(), is_complement))
    }

    /// The part of each period in which running PWM has a pin high, and how long that is.
    pub(crate) fn pwm_wave(&self, gpio: u8) -> Option<(f64, Duration)> {
        let (slice, channel, is_complement) = self.pwm_of(gpio).filter(|(slice, ..)| slice.is_running)?;
        Some(slice.pulse(channel, is_complement))
    }

    /// No pins, until PWM is first used.
    fn pwm_candidates(&self) -> std::ops::Range<u8> {
        0..if self.pwm.is_empty() { 0 } else { self.pins.len() as u8 }
    }

    /// Only the edges that interrupt are events.
    pub(crate) fn next_pwm_edge(&self) -> Option<Duration> {
        self.next_pwm_edge_on(|gpio| self.interrupts.enabled(Source::Pin(gpio)) != 0)
    }

    pub(crate) fn next_pwm_edge_on(&self, is_watched: impl Fn(u8) -> bool) -> Option<Duration> {
        let edges = self.pwm_candidates().filter_map(|gpio| {
            let (slice, channel, _) = self.pwm_of(gpio)?;
            let mut reached = self.parts.joined_to(gpio).iter().copied().chain([gpio]);
            reached.find(|&gpio| is_watched(gpio))?;
            slice.edge_after(channel, self.now)
        });
        edges.min()
    }

    /// However many edges there were, one of each kind raises all that they would.
    pub(crate) fn advance_pwm(&mut self, host: &mut dyn Host, from: Duration, to: Duration) {
        for gpio in self.pwm_candidates() {
            let Some((slice, channel, is_complement)) = self.pwm_of(gpio) else { continue };
            let edge_after = |time| slice.edge_after(channel, time).filter(|&edge| edge < to);
            let first = edge_after(from);
            let times = [first, first.and_then(edge_after), Some(to)];
            for high in
                times.map(|time| Some(slice.level(channel, time?) != is_complement)).into_iter().flatten()
            {
                self.edit_pin(host, gpio, |pin| pin.drive(Function::Pwm, Some(high)));
            }
        }
    }
}
