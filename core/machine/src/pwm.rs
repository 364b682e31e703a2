//! The PWM slices: counters that each set two outputs. A level is worked out from the time when it is needed.

use std::time::Duration;

use crate::{Function, Host, Machine, PinMode, Source};

const SLICES: usize = 8;
/// The firmware keeps a period one short of the counter's range, so that a full duty fits.
const MAX_PERIOD: u64 = 65534;
/// A divider counts sixteenths.
const UNDIVIDED: u64 = 16;
const NANOS: u128 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    /// Of 65535.
    Fraction(i32),
    Nanos(i32),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PwmChannel {
    /// As it was asked for, to be kept when the frequency changes.
    pub duty: Option<Duty>,
    pub inverts: bool,
    /// The output is high while the counter is below this.
    compare: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct PwmSlice {
    pub channels: [PwmChannel; 2],
    clock_hz: u64,
    divider: u64,
    /// In counts.
    period: u64,
    has_frequency: bool,
    is_running: bool,
    /// The counter's value at the time `since`.
    count: u64,
    since: Duration,
}

fn rounded(dividend: u64, divisor: u64) -> u64 {
    (dividend + divisor / 2) / divisor
}

impl PwmSlice {
    fn new() -> Self {
        Self {
            channels: Default::default(),
            clock_hz: 1,
            divider: UNDIVIDED,
            period: 1 << 16,
            has_frequency: false,
            is_running: false,
            count: 0,
            since: Duration::ZERO,
        }
    }

    pub fn frequency(&self) -> u32 {
        if self.has_frequency { self.divided(self.divider * self.period) as u32 } else { 0 }
    }

    fn divided(&self, divider: u64) -> u64 {
        rounded(self.clock_hz * UNDIVIDED, divider)
    }

    /// Takes the least divider that will do, for the finest duty. False if even the greatest will not.
    pub fn set_frequency(&mut self, hertz: u32) -> bool {
        let hertz = u64::from(hertz);
        if hertz == 0 {
            return false;
        }
        let is_slow = rounded(self.clock_hz, hertz) >= MAX_PERIOD;
        let divider =
            if is_slow { (self.clock_hz * UNDIVIDED).div_ceil(MAX_PERIOD * hertz) } else { UNDIVIDED };
        if divider >= 256 * UNDIVIDED {
            return false;
        }
        // The register holds the period less one, in 16 bits.
        self.period = (self.divided(divider * hertz).wrapping_sub(1) & 0xffff) + 1;
        (self.divider, self.has_frequency) = (divider, true);
        self.count %= self.period;
        for channel in 0..2 {
            self.channels[channel].duty.into_iter().for_each(|duty| self.set_duty(channel, duty));
        }
        true
    }

    /// The slice starts once it has a frequency and a duty.
    pub fn set_duty(&mut self, channel: usize, duty: Duty) {
        let compare = match duty {
            Duty::Fraction(part) => {
                ((part.min(0xffff) as u32).wrapping_mul(self.period as u32).wrapping_add(0x7fff) / 0xffff)
                    .into()
            }
            Duty::Nanos(nanos) => {
                rounded(u64::from(nanos as u32) * self.divided(self.divider), NANOS as u64).min(self.period)
            }
        };
        (self.channels[channel].duty, self.channels[channel].compare) = (Some(duty), compare & 0xffff);
        self.start(channel);
    }

    pub fn start(&mut self, channel: usize) {
        self.is_running |= self.has_frequency && self.channels[channel].duty.is_some();
    }

    /// Both outputs stay as they are at that moment.
    pub fn stop(&mut self) {
        self.is_running = false;
    }

    fn high_counts(&self, channel: usize) -> u64 {
        let PwmChannel { duty, compare, .. } = self.channels[channel];
        if self.has_frequency && duty.is_some() { compare } else { 0 }
    }

    pub fn duty_fraction(&self, channel: usize) -> u32 {
        rounded(self.high_counts(channel) * 0xffff, self.period) as u32
    }

    pub fn duty_nanos(&self, channel: usize) -> u32 {
        rounded(self.high_counts(channel) * NANOS as u64, self.divided(self.divider).max(1)) as u32
    }

    /// The counter counts the first this many times in the second of nanoseconds.
    fn rate(&self) -> (u128, u128) {
        ((self.clock_hz * UNDIVIDED).into(), u128::from(self.divider) * NANOS)
    }

    /// The counts up to a time, and the counter's value then.
    fn counted(&self, time: Duration) -> (u128, u64) {
        let (counts, nanos) = self.rate();
        let counted =
            if self.is_running { time.saturating_sub(self.since).as_nanos() * counts / nanos } else { 0 };
        (counted, ((counted + u128::from(self.count)) % u128::from(self.period)) as u64)
    }

    fn level(&self, channel: usize, time: Duration) -> bool {
        (self.counted(time).1 < self.channels[channel].compare) != self.channels[channel].inverts
    }

    fn edge_after(&self, channel: usize, time: Duration) -> Option<Duration> {
        let compare = self.channels[channel].compare;
        if !self.is_running || !(1..self.period).contains(&compare) {
            return None;
        }
        let ((counted, value), (counts, nanos)) = (self.counted(time), self.rate());
        let left = if value < compare { compare } else { self.period } - value;
        let after = ((counted + u128::from(left)) * nanos).div_ceil(counts);
        self.since.checked_add(Duration::from_nanos(after.try_into().ok()?))
    }
}

/// The slice and the channel that can drive a pin.
pub fn pwm_output(gpio: u8) -> (usize, usize) {
    (usize::from(gpio) / 2 % SLICES, usize::from(gpio) % 2)
}

impl Machine {
    /// Reads or changes the slice of a pin.
    pub fn with_pwm<T>(
        &mut self,
        host: &mut dyn Host,
        gpio: u8,
        work: impl FnOnce(&mut PwmSlice, usize) -> T,
    ) -> T {
        self.pwm.resize(SLICES, PwmSlice::new());
        let ((slice, channel), clock_hz) = (pwm_output(gpio), self.frequency().into());
        let slice = &mut self.pwm[slice];
        // Starting afresh from whole counts would lose a part of one at each look.
        let (counted, count) = slice.counted(self.now);
        let (counts, nanos) = slice.rate();
        let since = slice.since + Duration::from_nanos((counted * nanos / counts) as u64);
        (slice.count, slice.since, slice.clock_hz) =
            (count, if slice.is_running { since } else { self.now }, clock_hz);
        let result = work(slice, channel);
        self.advance_pwm(host, self.now, self.now);
        result
    }

    fn pwm_of(&self, gpio: u8) -> Option<(PwmSlice, usize)> {
        let (slice, channel) = pwm_output(gpio);
        let is_given = self.pins[usize::from(gpio)].mode() == PinMode::Alternate(Function::Pwm);
        Some((*self.pwm.get(slice).filter(|_| is_given)?, channel))
    }

    /// The part of each period in which running PWM has a pin high, and how long that is.
    pub(crate) fn pwm_wave(&self, gpio: u8) -> Option<(f64, Duration)> {
        let (slice, channel) = self.pwm_of(gpio).filter(|(slice, _)| slice.is_running)?;
        let (below, (counts, nanos)) = (slice.channels[channel].compare.min(slice.period), slice.rate());
        let high = if slice.channels[channel].inverts { slice.period - below } else { below };
        Some((
            high as f64 / slice.period as f64,
            Duration::from_nanos((u128::from(high) * nanos / counts) as u64),
        ))
    }

    /// No pins, until PWM is first used.
    fn pwm_candidates(&self) -> std::ops::Range<u8> {
        0..if self.pwm.is_empty() { 0 } else { self.pins.len() as u8 }
    }

    /// Only the edges that interrupt are events.
    pub(crate) fn next_pwm_edge(&self) -> Option<Duration> {
        let edges = self.pwm_candidates().filter_map(|gpio| {
            let (slice, channel) = self.pwm_of(gpio)?;
            let mut reached = self.parts.joined_to(gpio).iter().copied().chain([gpio]);
            reached.find(|&gpio| self.interrupts.enabled(Source::Pin(gpio)) != 0)?;
            slice.edge_after(channel, self.now)
        });
        edges.min()
    }

    /// However many edges there were, one of each kind raises all that they would.
    pub(crate) fn advance_pwm(&mut self, host: &mut dyn Host, from: Duration, to: Duration) {
        for gpio in self.pwm_candidates() {
            let Some((slice, channel)) = self.pwm_of(gpio) else { continue };
            let first = slice.edge_after(channel, from);
            let edges = std::iter::successors(first, |&edge| slice.edge_after(channel, edge));
            for time in edges.take(2).filter(|&edge| edge < to).chain([to]) {
                self.edit_pin(host, gpio, |pin| pin.drive(Function::Pwm, Some(slice.level(channel, time))));
            }
        }
    }
}
