//! The Gregorian calendar, in seconds since 1970.

const DAY: i64 = 24 * 60 * 60;
const DAYS_IN_400_YEARS: i64 = 400 * 365 + 97;

/// A field past its range, such as month 13 or day 0, counts on into the next or back into the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
}

/// Days from 1970 to the start of a month.
const fn days_until(year: i64, month: i64) -> i64 {
    const FROM_YEAR_ZERO: i64 = 719_468;
    // In years that start in March, the leap day comes last and the months' lengths follow a pattern.
    let months = year * 12 + month - 3;
    let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 - FROM_YEAR_ZERO
}

impl Date {
    pub fn at(seconds: i64) -> Self {
        let (days, time) = (seconds.div_euclid(DAY), seconds.rem_euclid(DAY));
        let mut months = (days * 400 * 12).div_euclid(DAYS_IN_400_YEARS) + 1;
        while days_until(1970, months + 1) > days {
            months -= 1;
        }
        let (year, month) = (1970 + months.div_euclid(12), months.rem_euclid(12) + 1);
        let day = days - days_until(year, month) + 1;
        Self { year, month, day, hour: time / 3600, minute: time / 60 % 60, second: time % 60 }
    }

    const fn days(self) -> i64 {
        days_until(self.year, self.month) + self.day - 1
    }

    pub const fn seconds(self) -> i64 {
        self.days() * DAY + self.hour * 3600 + self.minute * 60 + self.second
    }

    /// Monday is 0.
    pub fn weekday(self) -> i64 {
        (self.days() + 3).rem_euclid(7)
    }

    /// From 1.
    pub fn day_of_year(self) -> i64 {
        self.days() - days_until(self.year, 1) + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_day_follows_the_one_before() {
        let mut expected = Date { year: 1600, month: 1, day: 1, hour: 23, minute: 59, second: 58 };
        let mut seconds = -11_676_096_000 + DAY - 2;
        while expected.year < 2500 {
            assert_eq!((Date::at(seconds), expected.seconds()), (expected, seconds));
            let Date { year, month, day, .. } = expected;
            let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let length =
                [31, 28 + i64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize - 1];
            (expected.year, expected.month, expected.day) = match (month, day == length) {
                (_, false) => (year, month, day + 1),
                (12, true) => (year + 1, 1, 1),
                (_, true) => (year, month + 1, 1),
            };
            seconds += DAY;
        }
    }
}
