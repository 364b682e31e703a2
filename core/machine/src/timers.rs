//! The alarms behind `machine.Timer`.

use std::time::Duration;

/// The size of the Pico SDK's alarm pool.
const MAX_ALARMS: u8 = 16;

#[derive(Clone, Copy, Debug)]
struct Alarm {
    id: u8,
    due: Duration,
    period: Option<Duration>,
}

/// Sorted by when they are due.
#[derive(Clone, Debug, Default)]
pub struct Timers(Vec<Alarm>);

impl Timers {
    /// Gives the alarm's id, or `None` if all are in use.
    pub fn start(&mut self, due: Duration, period: Option<Duration>) -> Option<u8> {
        let id = (0..MAX_ALARMS).find(|&id| !self.is_running(id))?;
        self.insert(Alarm { id, due, period });
        Some(id)
    }

    pub fn cancel(&mut self, id: u8) {
        self.0.retain(|alarm| alarm.id != id);
    }

    pub fn is_running(&self, id: u8) -> bool {
        self.0.iter().any(|alarm| alarm.id == id)
    }

    fn insert(&mut self, alarm: Alarm) {
        self.0.insert(self.0.partition_point(|other| other.due <= alarm.due), alarm);
    }

    pub(crate) fn next_due(&self) -> Option<Duration> {
        self.0.first().map(|alarm| alarm.due)
    }

    /// A periodic alarm that is served late keeps its beat, and makes up for each one that it missed.
    pub(crate) fn take_due(&mut self, now: Duration) -> Option<u8> {
        self.next_due().filter(|&due| due <= now)?;
        let alarm = self.0.remove(0);
        if let Some(period) = alarm.period {
            self.insert(Alarm { due: alarm.due.saturating_add(period), ..alarm });
        }
        Some(alarm.id)
    }
}
