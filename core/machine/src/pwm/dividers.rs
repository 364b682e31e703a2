//! How each port's driver turns a frequency and a duty into counts, and back.

use ferrule_boards::Port;

use super::slice::{Duty, NANOS, PwmSlice};
use crate::chip::{APB_HZ, MEGA};

/// An RP2's divider counts sixteenths, and an ESP32's 256ths.
pub(super) const RP2_UNDIVIDED: u64 = 16;
const ESP32_UNDIVIDED: u64 = 256;
const ESP32_MAX_DIVIDER: u64 = 0x3ffff;
/// The Pico's firmware keeps a period one short of the counter's range, so that a full duty fits.
const RP2_MAX_PERIOD: u64 = 65534;
const ESP8266_PERIOD: u64 = 1023;
const ESP8266_MAX_HERTZ: u64 = 1000;
const STM32_MAX_DIVIDER: u64 = 1 << 16;
/// An ESP32's full duty.
const WHOLE: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PwmFault {
    TooSlow,
    TooFast,
}

fn rounded(dividend: u64, divisor: u64) -> u64 {
    (dividend + divisor / 2) / divisor
}

impl PwmSlice {
    /// Zero until it has one.
    pub fn frequency(&self) -> u32 {
        if self.hertz > 0 { rounded(self.source, self.divider * self.period) as u32 } else { 0 }
    }

    /// The frequency as it was asked for.
    pub fn wanted_frequency(&self) -> u32 {
        self.hertz as u32
    }

    /// Takes the least divider that will do, for the finest duty. The ESP8266 takes the nearest that it can make.
    pub fn set_frequency(&mut self, hertz: u32) -> Result<(), PwmFault> {
        let mut hertz = u64::from(hertz);
        let (divider, period) = match self.port {
            Port::Esp8266 => {
                hertz = hertz.clamp(1, ESP8266_MAX_HERTZ);
                self.source = hertz * ESP8266_PERIOD;
                (1, ESP8266_PERIOD)
            }
            _ if hertz == 0 => return Err(PwmFault::TooSlow),
            Port::Esp32 => self.esp32_counts(hertz)?,
            Port::Stm32 => match rounded(self.source, hertz) {
                ..2 => return Err(PwmFault::TooFast),
                cycles => self.split(1, cycles).ok_or(PwmFault::TooSlow)?,
            },
            Port::Rp2 | Port::Unix => self.rp2_counts(hertz)?,
        };
        self.hertz = hertz;
        self.set_counts(divider, period);
        for channel in 0..self.channels.len() {
            self.channels[channel].duty.into_iter().for_each(|duty| self.set_duty(channel, duty));
        }
        Ok(())
    }

    fn rp2_counts(&self, hertz: u64) -> Result<(u64, u64), PwmFault> {
        let is_slow = rounded(self.source / RP2_UNDIVIDED, hertz) >= RP2_MAX_PERIOD;
        let divider = if is_slow { self.source.div_ceil(RP2_MAX_PERIOD * hertz) } else { RP2_UNDIVIDED };
        // The register holds the period less one, in 16 bits.
        let period = (rounded(self.source, divider * hertz).wrapping_sub(1) & 0xffff) + 1;
        if divider < 256 * RP2_UNDIVIDED { Ok((divider, period)) } else { Err(PwmFault::TooSlow) }
    }

    /// The period is a power of two.
    fn esp32_counts(&mut self, hertz: u64) -> Result<(u64, u64), PwmFault> {
        let clock = u64::from(if self.chip.has_reference_tick && hertz < 10 { MEGA } else { APB_HZ });
        if hertz > clock / 2 {
            return Err(PwmFault::TooFast);
        }
        let period = 1 << (clock / hertz).ilog2().min(self.chip.pwm_bits);
        let divider = rounded(clock * ESP32_UNDIVIDED, hertz * period);
        if divider > ESP32_MAX_DIVIDER {
            return Err(PwmFault::TooSlow);
        }
        self.source = clock * ESP32_UNDIVIDED;
        Ok((divider, period))
    }

    /// An STM32's divider and period for `divider * period` cycles of its source. Exact factors go first.
    pub fn split(&self, mut divider: u64, period: u64) -> Option<(u64, u64)> {
        let mut period = period.max(1);
        while period > self.max_period {
            let fits = |factor: &u64| divider * factor <= STM32_MAX_DIVIDER;
            match [5, 3].into_iter().filter(|&factor| period.is_multiple_of(factor)).chain([2]).find(fits) {
                Some(factor) => (divider, period) = (divider * factor, period / factor),
                None if divider < STM32_MAX_DIVIDER => {
                    (divider, period) =
                        (STM32_MAX_DIVIDER, period.saturating_mul(divider) / STM32_MAX_DIVIDER);
                }
                None => return None,
            }
        }
        Some((divider, period))
    }

    /// How often the counter steps, in hertz.
    pub fn count_rate(&self) -> u64 {
        rounded(self.source, self.divider).max(1)
    }

    /// The slice starts once it has a frequency and a duty.
    pub fn set_duty(&mut self, channel: usize, duty: Duty) {
        let natural = |amount: i32| u64::from(amount.max(0) as u32);
        let compare = match (self.port, duty) {
            (_, Duty::Counts(counts)) => counts.into(),
            (Port::Esp32, Duty::Fraction(0xffff..) | Duty::TenBit(1023..)) => self.period,
            (Port::Esp32, Duty::Fraction(part)) => natural(part) * self.period / WHOLE,
            (Port::Esp32, Duty::Nanos(nanos)) => {
                rounded((natural(nanos) * self.hertz).min(NANOS) * WHOLE, NANOS) * self.period / WHOLE
            }
            (Port::Esp8266, Duty::TenBit(part)) => natural(part).min(self.period),
            (Port::Esp8266, Duty::Fraction(part)) => (natural(part) * 1024 / 0xffff).min(self.period),
            (Port::Esp8266, Duty::Nanos(nanos)) => {
                (natural(nanos) * self.hertz / (NANOS / 1024)).min(self.period)
            }
            (_, Duty::TenBit(part)) => natural(part) * self.period / 1024,
            (Port::Stm32, Duty::Fraction(part)) => rounded(natural(part.min(0xffff)) * self.period, 0xffff),
            (_, Duty::Fraction(part)) => {
                ((part.min(0xffff) as u32).wrapping_mul(self.period as u32).wrapping_add(0x7fff) / 0xffff)
                    .into()
            }
            (_, Duty::Nanos(nanos)) => {
                rounded(u64::from(nanos as u32) * self.count_rate(), NANOS).min(self.period)
            }
        };
        (self.channels[channel].duty, self.channels[channel].compare) =
            (Some(duty), compare & self.max_period);
        self.start(channel);
    }

    fn high_counts(&self, channel: usize) -> u64 {
        if self.hertz > 0 && self.channels[channel].duty.is_some() { self.compare(channel) } else { 0 }
    }

    pub fn duty_fraction(&self, channel: usize) -> u32 {
        let high = self.high_counts(channel);
        let fraction = match self.port {
            Port::Esp32 => (high * WHOLE / self.period).min(0xffff),
            Port::Esp8266 => high * 0xffff / 1024,
            _ => rounded(high * 0xffff, self.period),
        };
        fraction as u32
    }

    pub fn duty_ten_bit(&self, channel: usize) -> u32 {
        if self.port == Port::Esp8266 {
            self.high_counts(channel) as u32
        } else {
            self.duty_fraction(channel) >> 6
        }
    }

    pub fn duty_nanos(&self, channel: usize) -> u32 {
        let (high, hertz) = (self.high_counts(channel), self.hertz.max(1));
        let nanos = match self.port {
            Port::Esp32 => rounded(u64::from(self.duty_fraction(channel)) * NANOS, hertz * WHOLE),
            Port::Esp8266 => high * NANOS.div_ceil(1024) / hertz,
            _ => rounded(high * NANOS, self.count_rate()),
        };
        nanos as u32
    }
}
