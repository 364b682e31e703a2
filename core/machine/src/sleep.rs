//! What ends a sleep, on chips that do not wake for every interrupt.

use std::time::Duration;

use crate::Machine;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wake {
    Timer,
    /// An ESP32's EXT0.
    Single,
    /// Its EXT1, with the pins that were at the level.
    Group(Vec<u8>),
    Gpio(Vec<u8>),
}

/// Pins go with the level at which they wake the chip.
#[derive(Clone, Debug, Default)]
pub struct WakeSources {
    pub single: Option<u8>,
    pub single_level: bool,
    /// Any of them high, or all of them low.
    pub group: (Vec<u8>, bool),
    /// Any of them.
    pub gpios: (Vec<u8>, bool),
    /// When the real-time clock's alarm is due, as a time since the run began.
    pub alarm: Duration,
    pub alarm_ends_deep_sleep: bool,
}

impl WakeSources {
    pub fn has_pins(&self) -> bool {
        self.single.is_some() || !self.group.0.is_empty() || !self.gpios.0.is_empty()
    }
}

impl Machine {
    /// The pins that wake the chip now, if any do.
    pub fn waking_pins(&self) -> Option<Wake> {
        let WakeSources { single, single_level, group, gpios, .. } = &self.wake_sources;
        let at_level = |(pins, level): &(Vec<u8>, bool)| {
            Vec::from_iter(pins.iter().copied().filter(|&gpio| self.level(gpio) == *level))
        };
        if single.is_some_and(|gpio| self.level(gpio) == *single_level) {
            return Some(Wake::Single);
        }
        let in_group = at_level(group);
        if !in_group.is_empty() && (group.1 || in_group.len() == group.0.len()) {
            return Some(Wake::Group(in_group));
        }
        Some(at_level(gpios)).filter(|pins| !pins.is_empty()).map(Wake::Gpio)
    }
}
