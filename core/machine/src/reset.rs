//! The watchdog, and what a reset does to the hardware.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::{Host, Interrupts, Machine, Timers, Wake};

/// About what the firmware takes to start.
const BOOT_TIME: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResetCause {
    PowerOn,
    /// By the program.
    Requested,
    Watchdog,
    DeepSleep,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stored {
    Number(i32),
    Bytes(Vec<u8>),
}

/// What outlasts a reset, beside the files.
#[derive(Clone, Debug, Default)]
pub struct Retained {
    /// The program's part of the real-time clock's memory.
    pub memory: Vec<u8>,
    /// An ESP32's NVS, by namespace and key.
    pub storage: BTreeMap<[Vec<u8>; 2], Stored>,
    /// What ended the last sleep.
    pub woken_by: Option<Wake>,
    /// The days by which an STM32's weekday, which is set apart from its date, is ahead of it.
    pub weekday_shift: i64,
    pub calibration: i32,
    /// Whether NodeMCU is to start with the ESP8266's ADC on the supply.
    pub measures_supply: bool,
    /// When NodeMCU's calendar was set, as a time since the run began, and to what time since 1970.
    pub date_setting: Option<(Duration, Duration)>,
}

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

    /// Until it is next fed.
    pub fn pause_watchdog(&mut self) {
        self.watchdog.iter_mut().for_each(|watchdog| watchdog.due = Duration::MAX);
    }

    /// [`Machine::hard_reset`] is to follow.
    pub fn request_reset(&mut self, cause: ResetCause) {
        (self.is_resetting, self.next_cause) = (true, cause);
    }

    /// For a deep sleep. The pins stay as they are.
    pub fn power_down(&mut self) {
        self.watchdog = None;
        self.stop_peripherals();
    }

    /// What the firmware turns off between two programs. Pins and the watchdog stay as they are.
    pub fn soft_reset(&mut self) {
        self.stop_peripherals();
        self.was_soft_reset = true;
        self.flash.remount();
    }

    fn stop_peripherals(&mut self) {
        (self.interrupts, self.timers, self.pio) =
            (Interrupts::default(), Timers::new(self.chip), Default::default());
        self.uarts.fill_with(Default::default);
        self.serials.fill_with(Default::default);
        self.pins.iter().for_each(|pin| self.pio.sense(pin.gpio(), pin.level()));
        self.pwm.clear();
    }

    /// Only the flash, the parts, what is [`Retained`] and the run's own time outlast this.
    pub fn hard_reset(mut self, host: &mut dyn Host) -> Self {
        let board = self.board;
        for gpio in 0..board.gpio_count {
            self.edit_pin(host, gpio, |pin| pin.reset(board));
        }
        self.flash.remount();
        let awake_at = self.clock.slept + BOOT_TIME;
        self.clock.sleep(host, BOOT_TIME);
        if host.is_nudged() {
            self.clock.count_wait(awake_at.saturating_sub(self.clock.slept));
        }
        self.clock.restart();
        self.retained.woken_by.take_if(|_| self.next_cause != ResetCause::DeepSleep);
        Self {
            now: self.now,
            pins: self.pins,
            reset_cause: self.next_cause,
            retained: self.retained,
            ..Self::started(board, self.clock, self.flash)
        }
        .wired_to(host, self.parts)
    }
}
