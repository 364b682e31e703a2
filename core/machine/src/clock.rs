//! A board's time. It is simulated, so that a run is the same on any computer, unless the board is hosted.

use std::time::Duration;

use crate::{Date, Host};

/// What the firmware sets its calendar to when it starts.
const BOOT_DATE: Date = Date { year: 2021, month: 1, day: 1, hour: 0, minute: 0, second: 0 };

const TICKS_PERIOD: u64 = 1 << 30;

#[derive(Clone, Debug)]
pub struct Clock {
    /// All the time that has passed on a simulated board, or the sleeps that a hosted one skipped.
    simulated: Duration,
    /// On a hosted board, the host's time when the run began.
    host_start: Option<Duration>,
    pub skips_sleeps: bool,
    /// All the time spent in sleeps, skipped or not.
    pub slept: Duration,
    limit: Option<Duration>,
    /// When the board last started, as a time since the run began.
    boot: Duration,
    /// What the ticks counted then.
    first_tick: Duration,
    /// When the calendar was last set, and to what time since 1970.
    calendar: Option<(Duration, Duration)>,
    keeps_calendar: bool,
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
            boot: Duration::ZERO,
            first_tick: Duration::ZERO,
            calendar: None,
            keeps_calendar: false,
        }
    }

    /// Makes the ticks in milliseconds and in microseconds both wrap a second after each start.
    pub fn start_near_wrap(&mut self) {
        self.first_tick = Duration::from_millis(TICKS_PERIOD - 1000);
    }

    /// For a calendar that goes on through resets.
    pub(crate) fn start_calendar_in(&mut self, year: i64) {
        self.set_date(Duration::ZERO, Duration::from_secs(Date { year, ..BOOT_DATE }.seconds() as u64));
        self.keeps_calendar = true;
    }

    /// A reset starts the ticks afresh, and a Pico's calendar.
    pub(crate) fn restart(&mut self) {
        (self.boot, self.calendar) = (self.simulated, self.calendar.filter(|_| self.keeps_calendar));
    }

    /// What the ticks have counted by a time since the run began.
    pub fn ticks(&self, now: Duration) -> Duration {
        now.saturating_sub(self.boot).saturating_add(self.first_tick)
    }

    /// The board's time since 1970.
    pub fn date(&self, now: Duration) -> Duration {
        let (then, date) = self.calendar.unwrap_or((self.boot, self.start_date()));
        date.saturating_add(now.saturating_sub(then))
    }

    pub fn set_date(&mut self, now: Duration, date: Duration) {
        self.calendar = Some((now, date));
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

    pub fn lift_limit(&mut self) {
        self.limit = None;
    }

    /// When the run is to end, as a time since it began.
    pub fn limit(&self) -> Option<Duration> {
        self.limit
    }

    pub fn is_over(&self, host: &mut dyn Host) -> bool {
        self.limit.is_some_and(|limit| self.now(host, Duration::ZERO, Duration::ZERO) >= limit)
    }

    /// Counts real time that was spent waiting for the network.
    pub fn count_wait(&mut self, waited: Duration) {
        self.slept = self.slept.saturating_add(waited);
        self.compute(waited);
    }

    /// Before a sleep in a wait for the world outside, which does not skip time as the board may.
    pub fn keep_pace(&self, host: &mut dyn Host, duration: Duration) {
        if self.skips_sleeps {
            host.sleep(duration);
        }
    }

    /// Counts real time that was spent waiting for input, unless the run is to be the same each time.
    pub fn count_input_wait(&mut self, waited: Duration) {
        if !self.skips_sleeps {
            self.compute(waited);
        }
    }

    /// Ends early if Ctrl-C is pressed, or with the run.
    pub fn sleep(&mut self, host: &mut dyn Host, duration: Duration) {
        let duration =
            self.limit.map_or(duration, |limit| duration.min(limit.saturating_sub(self.simulated)));
        let duration = if self.skips_sleeps { duration } else { host.sleep(duration).min(duration) };
        self.slept = self.slept.saturating_add(duration);
        if self.skips_sleeps || self.host_start.is_none() {
            self.simulated = self.simulated.saturating_add(duration);
        }
    }
}
