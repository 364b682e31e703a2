//! The watchdog, and what a reset does to the hardware.

use std::time::Duration;

use crate::{Host, Interrupts, Machine, Timers};

/// About what the firmware takes to start.
const BOOT_TIME: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Watchdog {
    timeout: Duration,
    pub(crate) due: Duration,
}

impl Machine {
    pub fn start_watchdog(&mut self, timeout: Duration) {
        self.watchdog = Some(Watchdog { timeout, due: self.now.saturating_add(timeout) });
    }

    pub fn feed_watchdog(&mut self) {
        self.watchdog.into_iter().for_each(|watchdog| self.start_watchdog(watchdog.timeout));
    }

    /// What the firmware turns off between two programs. Pins and the watchdog stay as they are.
    pub fn soft_reset(&mut self) {
        (self.interrupts, self.timers, self.uarts) =
            (Interrupts::default(), Timers::default(), Default::default());
        (self.pio, self.serials) = Default::default();
        self.pins.iter().for_each(|pin| self.pio.sense(pin.gpio(), pin.level()));
        self.pwm.clear();
        self.flash.remount();
    }

    /// Only the flash, the parts and the run's own time outlast this.
    pub fn hard_reset(mut self, host: &mut dyn Host) -> Self {
        let gpio_count = self.pins.len() as u8;
        for gpio in 0..gpio_count {
            self.edit_pin(host, gpio, |pin| pin.reset());
        }
        self.flash.remount();
        self.clock.sleep(host, BOOT_TIME);
        self.clock.restart();
        Self {
            now: self.now,
            was_reset: true,
            ..Self::new(self.clock, self.flash, gpio_count).with_chip(self.chip)
        }
        .wired_to(host, self.parts)
    }
}
