//! The alarms behind `machine.Timer`.

use std::time::Duration;

use crate::Chip;

#[derive(Clone, Copy, Debug)]
struct Alarm {
    id: u8,
    due: Duration,
    period: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Timers {
    /// Sorted by when they are due.
    alarms: Vec<Alarm>,
    chip: &'static Chip,
}

impl Timers {
    pub(crate) fn new(chip: &'static Chip) -> Self {
        Self { alarms: Vec::new(), chip }
    }

    /// Gives the alarm's id, or `None` if all are in use.
    pub fn start(&mut self, due: Duration, period: Option<Duration>) -> Option<u8> {
        let id = (0..self.chip.alarms).find(|&id| !self.is_running(id))?;
        self.insert(Alarm { id, due, period });
        Some(id)
    }

    pub fn cancel(&mut self, id: u8) {
        self.alarms.retain(|alarm| alarm.id != id);
    }

    pub fn is_running(&self, id: u8) -> bool {
        self.due(id).is_some()
    }

    pub fn due(&self, id: u8) -> Option<Duration> {
        self.alarms.iter().find(|alarm| alarm.id == id).map(|alarm| alarm.due)
    }

    /// For a time in which their clock stood still.
    pub fn postpone(&mut self, by: Duration) {
        self.alarms.iter_mut().for_each(|alarm| alarm.due = alarm.due.saturating_add(by));
    }

    /// Each alarm's id, when it is next due, and its period. The soonest comes first.
    pub fn iter(&self) -> impl Iterator<Item = (u8, Duration, Option<Duration>)> {
        self.alarms.iter().map(|alarm| (alarm.id, alarm.due, alarm.period))
    }

    fn insert(&mut self, alarm: Alarm) {
        self.alarms.insert(self.alarms.partition_point(|other| other.due <= alarm.due), alarm);
    }

    pub(crate) fn next_due(&self) -> Option<Duration> {
        self.alarms.first().map(|alarm| alarm.due)
    }

    /// A periodic alarm that is served late keeps its beat.
    pub(crate) fn take_due(&mut self, now: Duration) -> Option<u8> {
        self.next_due().filter(|&due| due <= now)?;
        let alarm = self.alarms.remove(0);
        if let Some(period) = alarm.period {
            let mut beat = alarm.due;
            if !self.chip.makes_up_alarms && now - beat >= period {
                beat =
                    now - Duration::from_nanos(((now - beat).as_nanos() % period.as_nanos().max(1)) as u64);
            }
            self.insert(Alarm { due: beat.saturating_add(period), ..alarm });
        }
        Some(alarm.id)
    }
}
