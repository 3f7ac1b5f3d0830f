//! When a schedule falls due. Times are worked out on the wall clock, so repeats keep their hour across daylight saving.

use jiff::civil::{DateTime, Weekday};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use reins_store::Millis;
use serde::{Deserialize, Serialize};

use crate::view::Repeat;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Times {
    /// Every occurrence is counted from here, so that the 31st comes back after a short month.
    pub first: DateTime,
    pub repeat: Repeat,
}

pub fn wall_clock(time: Millis, zone: &TimeZone) -> DateTime {
    zone.to_datetime(Timestamp::from_millisecond(time).unwrap_or_default())
}

impl Times {
    pub fn parse(at: &str, repeat: Repeat) -> Result<Self, String> {
        // A bare date would silently mean midnight, and an offset would silently be dropped.
        let time = at.trim().split_once(['T', 't', ' ']).map(|(_, time)| time);
        let is_local_time = time.is_some_and(|time| time.chars().all(|c| c.is_ascii_digit() || c == ':'));
        let first = at.trim().parse().ok().filter(|_| is_local_time);
        Ok(Self { first: first.ok_or_else(|| format!("{at:?} is not a local time such as 2027-03-05T17:00"))?, repeat })
    }

    fn occurrence(&self, count: i64) -> Option<DateTime> {
        let step = match self.repeat {
            Repeat::Never => return (count == 0).then_some(self.first),
            Repeat::Hourly => Span::new().try_hours(count),
            Repeat::Daily | Repeat::Weekdays => Span::new().try_days(count),
            Repeat::Weekly => Span::new().try_weeks(count),
            Repeat::Monthly => Span::new().try_months(count),
            Repeat::Yearly => Span::new().try_years(count),
        };
        self.first.checked_add(step.ok()?).ok()
    }

    /// A time that daylight saving skips moves forward by the gap, and one that it repeats counts once.
    pub fn next_after(&self, time: Millis, zone: &TimeZone) -> Option<Millis> {
        let longest_step_hours = match self.repeat {
            Repeat::Hourly => 1,
            Repeat::Daily | Repeat::Weekdays => 24,
            Repeat::Weekly => 7 * 24,
            Repeat::Monthly => 31 * 24,
            Repeat::Yearly | Repeat::Never => 366 * 24,
        };
        let passed = (wall_clock(time, zone).duration_since(self.first).as_hours() / longest_step_hours - 2).max(0);
        let is_wanted = |at: &DateTime| {
            self.repeat != Repeat::Weekdays || !matches!(at.weekday(), Weekday::Saturday | Weekday::Sunday)
        };
        let instants = (passed..)
            .map_while(|count| self.occurrence(count))
            .filter(is_wanted)
            .filter_map(|at| zone.to_timestamp(at).ok());
        instants.map(|instant| instant.as_millisecond()).find(|instant| *instant > time)
    }

    pub fn describe(&self, next: DateTime) -> String {
        let then = match self.repeat {
            Repeat::Never => "",
            Repeat::Hourly => ", then hourly",
            Repeat::Daily => ", then daily",
            Repeat::Weekdays => ", then on weekdays",
            Repeat::Weekly => ", then weekly",
            Repeat::Monthly => ", then monthly",
            Repeat::Yearly => ", then yearly",
        };
        format!("{}{then}", next.strftime("%a %-d %b %Y, %H:%M"))
    }
}
