//! A board's time. It is simulated, so that a run is the same on any computer, unless the board is hosted.

use std::time::Duration;

use crate::{Date, Host};

/// What the firmware sets its calendar to when it starts.
const BOOT_DATE: Date = Date { year: 2021, month: 1, day: 1, hour: 0, minute: 0, second: 0 };

#[derive(Clone, Debug)]
pub struct Clock {
    /// All the time that has passed on a simulated board, or the sleeps that a hosted one skipped.
    simulated: Duration,
    /// On a hosted board, the host's time when the run began.
    host_start: Option<Duration>,
    skips_sleeps: bool,
    /// All the time spent in sleeps, skipped or not.
    pub slept: Duration,
    limit: Option<Duration>,
}

impl Clock {
    /// Sleeps take no real time if `fast`, or if the run has a `limit`.
    pub fn new(host_start: Option<Duration>, fast: bool, limit: Option<Duration>) -> Self {
        Self {
            simulated: Duration::ZERO,
            host_start,
            skips_sleeps: fast || limit.is_some(),
            slept: Duration::ZERO,
            limit,
        }
    }

    /// The board's time since 1970 when the run began.
    pub fn start_date(&self) -> Duration {
        self.host_start.unwrap_or(Duration::from_secs(BOOT_DATE.seconds() as u64))
    }

    /// Counts the time that instructions would take on the board.
    pub fn compute(&mut self, duration: Duration) {
        if self.host_start.is_none() {
            self.simulated = self.simulated.saturating_add(duration);
        }
    }

    /// The time since the run began, where instructions are `ahead` of, or `behind`, what was counted.
    pub fn now(&self, host: &mut dyn Host, ahead: Duration, behind: Duration) -> Duration {
        match self.host_start {
            Some(start) => self.simulated.saturating_add(host.now().saturating_sub(start)),
            None => self.simulated.saturating_add(ahead).saturating_sub(behind),
        }
    }

    pub fn is_over(&self, host: &mut dyn Host) -> bool {
        self.limit.is_some_and(|limit| self.now(host, Duration::ZERO, Duration::ZERO) >= limit)
    }

    /// Ends early if Ctrl-C is pressed.
    pub fn sleep(&mut self, host: &mut dyn Host, duration: Duration) {
        let duration = if self.skips_sleeps { duration } else { host.sleep(duration).min(duration) };
        self.slept = self.slept.saturating_add(duration);
        if self.skips_sleeps || self.host_start.is_none() {
            self.simulated = self.simulated.saturating_add(duration);
        }
    }
}
