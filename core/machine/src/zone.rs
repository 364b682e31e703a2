//! The time zone of a hosted board.

use tz::TimeZone;

const DAY: i64 = 24 * 60 * 60;

#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offset {
    /// East of UTC.
    pub seconds: i64,
    pub is_summer: bool,
}

impl Zone {
    /// The zone that a value of `TZ` names, or without one the computer's. One that is not found is UTC.
    pub fn named(variable: Option<&str>) -> Self {
        Self(variable.map_or_else(TimeZone::local, TimeZone::from_posix_tz).unwrap_or(TimeZone::utc()))
    }

    /// `time` is in seconds since 1970.
    pub fn offset_at(&self, time: i64) -> Offset {
        let rule = self.0.find_local_time_type(time);
        rule.map(|rule| Offset { seconds: rule.ut_offset().into(), is_summer: rule.is_dst() })
            .unwrap_or_default()
    }

    /// As `CET`.
    pub fn name_at(&self, time: i64) -> String {
        let name = self.0.find_local_time_type(time).map(|rule| rule.time_zone_designation());
        name.ok().filter(|name| !name.is_empty()).unwrap_or("UTC").into()
    }

    /// The time at which the zone's clocks show `local`. `is_summer` overrides the date, as in C's `mktime`.
    pub fn time_of(&self, local: i64, is_summer: Option<bool>) -> i64 {
        let nearby = [-DAY, DAY, -120 * DAY, 120 * DAY, 180 * DAY].map(|by| self.offset_at(local + by));
        let asked = nearby.iter().find(|offset| Some(offset.is_summer) == is_summer);
        let holding = nearby.iter().find(|offset| self.offset_at(local - offset.seconds) == **offset);
        local - asked.or(holding).unwrap_or(&nearby[0]).seconds
    }
}
