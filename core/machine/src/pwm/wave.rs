//! The wave on a pin, for a host that shows it. Its edges are too many to be told one by one.

use std::time::Duration;

use super::PwmSlice;
use crate::{Host, Machine, PinChange};

/// It holds from `since` until the host hears of the pin again.
#[derive(Clone, Debug)]
pub struct Wave {
    pub gpio: u8,
    pub since: Duration,
    slice: PwmSlice,
    channel: usize,
    is_complement: bool,
}

impl Wave {
    pub fn at(&self, at: Duration) -> PinChange {
        PinChange { gpio: self.gpio, high: self.slice.level(self.channel, at) != self.is_complement, at }
    }

    /// `None` if the level is steady.
    pub fn edge_after(&self, time: Duration) -> Option<Duration> {
        self.slice.edge_after(self.channel, time)
    }

    pub fn frequency(&self) -> u32 {
        self.slice.frequency()
    }
}

impl Machine {
    pub(crate) fn show_wave(&self, host: &mut dyn Host, gpio: u8) {
        if let Some((slice, channel, is_complement)) = self.pwm_of(gpio) {
            host.wave_changed(&Wave { gpio, since: self.now, slice: slice.clone(), channel, is_complement });
        }
    }
}
