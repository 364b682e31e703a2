//! Protocols of timed pulses on one pin, which a firmware sends and reads with its interrupts off.

use std::time::Duration;

use crate::{Host, Machine, PinMode};

const MICROSECOND: Duration = Duration::from_micros(1);

impl Machine {
    /// Time in which the processor only waits. The hardware must be up to date.
    pub fn spend(&mut self, host: &mut dyn Host, duration: Duration) {
        self.clock.compute(duration);
        self.advance(host, self.now.saturating_add(duration));
    }

    /// The highest bit goes first. `timing` has the high and the low time of a 0, then those of a 1.
    pub fn send_pulses(&mut self, host: &mut dyn Host, gpio: u8, byte: u8, timing: [Duration; 4]) {
        for times in (0..8).rev().map(|bit| &timing[usize::from(byte >> bit & 1) * 2..]) {
            for (high, &time) in [true, false].into_iter().zip(times) {
                self.edit_pin(host, gpio, |pin| pin.write(high));
                self.spend(host, time);
            }
        }
    }

    /// Lets go of a wire that was held low, and reads a DHT sensor's answer. `None` if it does not come in time.
    pub fn read_dht(&mut self, host: &mut dyn Host, gpio: u8) -> Option<[u8; 5]> {
        self.edit_pin(host, gpio, |pin| pin.set_mode(PinMode::OpenDrain, Some(true)));
        self.await_level(host, gpio, false, 110)?;
        self.time_high_pulse(host, gpio, 150)?;
        let mut bytes = [0; 5];
        for bit in 0..bytes.len() * 8 {
            bytes[bit / 8] = bytes[bit / 8] << 1 | u8::from(self.time_high_pulse(host, gpio, 100)? > 48);
        }
        Some(bytes)
    }

    /// Gives the microseconds until the wire has a level.
    fn await_level(&mut self, host: &mut dyn Host, gpio: u8, high: bool, timeout: u32) -> Option<u32> {
        for waited in 0..=timeout {
            if self.level(gpio) == high {
                return Some(waited);
            }
            self.spend(host, MICROSECOND);
        }
        None
    }

    fn time_high_pulse(&mut self, host: &mut dyn Host, gpio: u8, timeout: u32) -> Option<u32> {
        self.await_level(host, gpio, true, timeout)?;
        self.await_level(host, gpio, false, timeout)
    }
}
