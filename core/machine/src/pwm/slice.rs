//! A counter, and the outputs that it sets. A level is worked out from the time when it is needed.

use std::time::Duration;

use ferrule_boards::Port;

use crate::Chip;

pub(super) const NANOS: u64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    /// Of 65535.
    Fraction(i32),
    /// Of 1023.
    TenBit(i32),
    Nanos(i32),
    /// Steps of the counter.
    Counts(u32),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PwmChannel {
    /// As it was asked for, to be kept when the frequency changes.
    pub duty: Option<Duty>,
    pub inverts: bool,
    /// The output flips each time that the counter reaches `compare`.
    pub toggles: bool,
    /// The output does not follow the counter.
    pub is_frozen: bool,
    /// Or else it is high while the counter is below this.
    pub(super) compare: u64,
}

#[derive(Clone, Debug)]
pub struct PwmSlice {
    pub channels: [PwmChannel; 8],
    /// It counts up and then down again.
    pub is_centered: bool,
    pub(super) port: Port,
    pub(super) chip: &'static Chip,
    /// It counts `source / divider` times a second. Both are scaled where the divider has a fraction.
    pub(super) source: u64,
    pub(super) divider: u64,
    /// In counts.
    pub(super) period: u64,
    pub(super) max_period: u64,
    /// What was asked for, or zero until then.
    pub(super) hertz: u64,
    pub(super) is_running: bool,
    /// The counter's value at the time `since`. It runs through two periods, for the outputs that toggle.
    count: u64,
    since: Duration,
}

impl PwmSlice {
    pub(super) fn new(port: Port, chip: &'static Chip, max_period: u64) -> Self {
        Self {
            channels: Default::default(),
            is_centered: false,
            port,
            chip,
            source: 16,
            divider: 16,
            period: 1 << 16,
            max_period,
            hertz: 0,
            is_running: false,
            count: 0,
            since: Duration::ZERO,
        }
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// It starts once it has a frequency and a duty.
    pub fn start(&mut self, channel: usize) {
        self.is_running |= self.hertz > 0 && self.channels[channel].duty.is_some();
    }

    /// The outputs stay as they are at that moment.
    pub fn stop(&mut self) {
        self.is_running = false;
    }

    /// The counter counts the source's cycles in groups of `divider`, from 0 to below `period`.
    pub fn counts(&self) -> (u64, u64) {
        (self.divider, self.period)
    }

    pub fn set_counts(&mut self, divider: u64, period: u64) {
        (self.divider, self.period) = (divider.max(1), period.clamp(1, self.max_period + 1));
        self.count %= self.period;
    }

    /// Starts it from zero, with or without outputs.
    pub fn restart(&mut self) {
        (self.is_running, self.hertz, self.count) = (true, self.hertz.max(1), 0);
    }

    pub fn count(&self) -> u64 {
        self.count % self.period
    }

    pub fn set_count(&mut self, count: u64) {
        self.count = count % self.period;
    }

    pub fn compare(&self, channel: usize) -> u64 {
        self.channels[channel].compare
    }

    /// When the counter next comes to a value, and how often it does.
    pub fn next_match(&self, value: u64) -> (Duration, Duration) {
        let time = |steps: u64| {
            let nanos = (u128::from(steps) * u128::from(self.divider * NANOS)).div_ceil(self.source.into());
            Duration::from_nanos(nanos.try_into().unwrap_or(u64::MAX))
        };
        let left = (value % self.period + self.period - self.count() - 1) % self.period + 1;
        (self.since.saturating_add(time(left)), time(self.period))
    }

    /// The counter counts the first this many times in the second of nanoseconds.
    fn rate(&self) -> (u128, u128) {
        (self.source.into(), u128::from(self.divider * NANOS) << u8::from(self.is_centered))
    }

    /// The counts up to a time, and the counter's value then.
    fn counted(&self, time: Duration) -> (u128, u64) {
        let (counts, nanos) = self.rate();
        let counted =
            if self.is_running { time.saturating_sub(self.since).as_nanos() * counts / nanos } else { 0 };
        (counted, ((counted + u128::from(self.count)) % u128::from(2 * self.period)) as u64)
    }

    pub(super) fn catch_up(&mut self, now: Duration) {
        // Starting afresh from whole counts would lose a part of one at each look.
        let ((counted, count), (counts, nanos)) = (self.counted(now), self.rate());
        let since = self.since + Duration::from_nanos((counted * nanos / counts) as u64);
        (self.count, self.since) = (count, if self.is_running { since } else { now });
    }

    /// An output's wave in counts: when it rises, how long it is high, and its period.
    fn wave(&self, channel: usize) -> (u64, u64, u64) {
        let PwmChannel { compare, toggles, is_frozen, .. } = self.channels[channel];
        let compare = if is_frozen { 0 } else { compare.min(self.period) };
        if toggles { (compare, self.period, 2 * self.period) } else { (0, compare, self.period) }
    }

    pub(super) fn level(&self, channel: usize, time: Duration) -> bool {
        let (rise, high, period) = self.wave(channel);
        ((self.counted(time).1 + period - rise) % period < high) != self.channels[channel].inverts
    }

    pub(super) fn edge_after(&self, channel: usize, time: Duration) -> Option<Duration> {
        let (rise, high, period) = self.wave(channel);
        if !self.is_running || !(1..period).contains(&high) {
            return None;
        }
        let ((counted, value), (counts, nanos)) = (self.counted(time), self.rate());
        let value = (value + period - rise) % period;
        let left = if value < high { high } else { period } - value;
        let after = ((counted + u128::from(left)) * nanos).div_ceil(counts);
        self.since.checked_add(Duration::from_nanos(after.try_into().ok()?))
    }

    /// The part of each period in which an output, or its complement, is high, and how long that is.
    pub(super) fn pulse(&self, channel: usize, is_complement: bool) -> (f64, Duration) {
        let ((_, high, period), (counts, nanos)) = (self.wave(channel), self.rate());
        let high = if self.channels[channel].inverts != is_complement { period - high } else { high };
        (high as f64 / period as f64, Duration::from_nanos((u128::from(high) * nanos / counts) as u64))
    }
}
