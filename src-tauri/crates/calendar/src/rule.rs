//! Repeat rules (RFC 5545, 3.3.10), in wall-clock time. A rule is worked out period by period, so one without a
//! COUNT starts right at the range asked for, however old it is.

use std::cell::Cell;
use std::ops::RangeInclusive;

use calcard::icalendar::{ICalendarFrequency as Frequency, ICalendarRecurrenceRule, ICalendarSkip, ICalendarWeekday};
use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::{SignedDuration, Span};

const MAX_STEPS_PER_RULE: usize = 300_000;
const MAX_STEPS_PER_FILE: usize = 10_000_000;
const DAY: i64 = 86_400;

/// Bounds the work on one file by count, so that the same file always gives the same result.
#[derive(Default)]
pub(crate) struct Effort(Cell<usize>);

impl Effort {
    pub fn is_spent(&self) -> bool {
        self.0.get() > MAX_STEPS_PER_FILE
    }

    /// Returns the steps so far.
    pub fn spend(&self, steps: usize) -> usize {
        self.0.set(self.0.get() + steps);
        self.0.get()
    }
}

/// With what it leaves open filled in from `start`.
pub(crate) struct Rule {
    parts: ICalendarRecurrenceRule,
    start: DateTime,
    months: Vec<i8>,
    weekdays: Vec<(Option<i16>, Weekday)>,
    week_start: Weekday,
    /// Long lists make each day dearer to judge.
    steps_per_day: usize,
}

impl Rule {
    pub fn new(parts: &ICalendarRecurrenceRule, start: DateTime) -> Result<Self, String> {
        let mut parts = parts.clone();
        let is_gregorian =
            parts.rscale.as_ref().is_none_or(|scale| *scale == calcard::common::CalendarScale::Gregorian);
        if !is_gregorian || !matches!(parts.skip, None | Some(ICalendarSkip::Omit)) {
            return Err("it repeats by another calendar's rules (RSCALE)".into());
        }
        let mut months: Vec<i8> = parts.bymonth.iter().map(|month| month.month() as i8).collect();
        let mut weekdays: Vec<_> = parts.byday.iter().map(|day| (day.ordwk, weekday(day.weekday))).collect();
        let is_valid = months.iter().all(|month| (1..=12).contains(month))
            && parts.bymonthday.iter().all(|day| (1..=31).contains(&day.unsigned_abs()))
            && parts.byhour.iter().all(|hour| *hour < 24)
            && parts.byminute.iter().chain(&parts.bysecond).all(|sixtieth| *sixtieth < 60);
        let lengths = [
            months.len(),
            weekdays.len(),
            parts.bymonthday.len(),
            parts.byyearday.len(),
            parts.byweekno.len(),
            parts.bysetpos.len(),
        ];
        let listed: usize = lengths.iter().sum();
        if !is_valid || listed > 400 {
            return Err("its repeat rule names a day or time that does not exist, or too many".into());
        }
        if weekdays.is_empty() && parts.bymonthday.is_empty() && parts.byyearday.is_empty() {
            match parts.freq {
                Frequency::Yearly if parts.byweekno.is_empty() => {
                    months.extend(months.is_empty().then_some(start.month()));
                    parts.bymonthday.push(start.day());
                }
                Frequency::Monthly => parts.bymonthday.push(start.day()),
                Frequency::Yearly | Frequency::Weekly => weekdays.push((None, start.weekday())),
                _ => {}
            }
        }
        for list in [&mut parts.byhour, &mut parts.byminute, &mut parts.bysecond] {
            list.sort_unstable();
            list.dedup();
        }
        Ok(Self {
            week_start: parts.wkst.map_or(Weekday::Monday, weekday),
            parts,
            start,
            months,
            weekdays,
            steps_per_day: 1 + listed / 16,
        })
    }

    /// The times in `window`, in order, for as long as `visit` returns true. UNTIL needs a zone, so it is the caller's.
    pub fn expand(
        &self,
        window: RangeInclusive<DateTime>,
        effort: &Effort,
        mut visit: impl FnMut(DateTime) -> bool,
    ) -> Result<(), String> {
        let interval = i64::from(self.parts.interval.unwrap_or(1).max(1));
        let skipped =
            if self.parts.count.is_some() { 0 } else { (self.periods_until(*window.start()) / interval - 1).max(0) };
        // The event's own start is the first of COUNT, whether or not it fits the rule.
        let mut left = self.parts.count.map_or(u32::MAX, |count| count.saturating_sub(1));
        let give_up_at = effort.spend(0) + MAX_STEPS_PER_RULE;
        for index in skipped.. {
            let Some(period) = self.period(index * interval).filter(|period| period <= window.end()) else { break };
            let (days, times) = (self.days(period.date(), effort), self.times(period.time()));
            let size = days.len() * times.len();
            if effort.spend(1 + times.len() + size + self.parts.bysetpos.len()) > give_up_at || effort.is_spent() {
                return Err("it repeats too often to work out".into());
            }
            for position in self.positions(size) {
                let time = days[position / times.len()].to_datetime(times[position % times.len()]);
                if time > self.start {
                    if left == 0 {
                        return Ok(());
                    }
                    left -= 1;
                }
                if time >= self.start && window.contains(&time) && !visit(time) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn seconds_per_period(&self) -> Option<i64> {
        match self.parts.freq {
            Frequency::Yearly | Frequency::Monthly => None,
            Frequency::Weekly => Some(7 * DAY),
            Frequency::Daily => Some(DAY),
            Frequency::Hourly => Some(3600),
            Frequency::Minutely => Some(60),
            Frequency::Secondly => Some(1),
        }
    }

    fn periods_until(&self, time: DateTime) -> i64 {
        let years = i64::from(time.year()) - i64::from(self.start.year());
        match self.seconds_per_period() {
            Some(seconds) => time.duration_since(self.start).as_secs() / seconds,
            None if self.parts.freq == Frequency::Yearly => years,
            None => years * 12 + i64::from(time.month() - self.start.month()),
        }
    }

    /// The start of the year, month, week, day, hour, minute or second that is `number` after the event's own.
    fn period(&self, number: i64) -> Option<DateTime> {
        let day = self.start.date();
        let Some(seconds) = self.seconds_per_period() else {
            let (first, months) = if self.parts.freq == Frequency::Yearly {
                (day.first_of_year(), 12)
            } else {
                (day.first_of_month(), 1)
            };
            return Some(first.checked_add(Span::new().try_months(number * months).ok()?).ok()?.into());
        };
        let first = DateTime::from(if self.parts.freq == Frequency::Weekly { self.week_of(day) } else { day });
        let own = self.start.duration_since(first).as_secs() / seconds;
        first.checked_add(SignedDuration::from_secs((own + number) * seconds)).ok()
    }

    fn week_of(&self, day: Date) -> Date {
        day.saturating_sub(SignedDuration::from_hours(24 * i64::from(day.weekday().since(self.week_start))))
    }

    fn days(&self, first: Date, effort: &Effort) -> Vec<Date> {
        let length = match self.parts.freq {
            Frequency::Yearly => first.days_in_year() as usize,
            Frequency::Monthly => first.days_in_month() as usize,
            Frequency::Weekly => 7,
            _ => 1,
        };
        effort.spend(length * self.steps_per_day);
        std::iter::successors(Some(first), |day| day.tomorrow().ok())
            .take(length)
            .filter(|day| self.allows(*day))
            .collect()
    }

    fn allows(&self, day: Date) -> bool {
        let in_month = || (i16::from(day.day()), i16::from(day.days_in_month()));
        let in_year = || (day.day_of_year(), day.days_in_year());
        let is_weekday = |&(nth, weekday): &(Option<i16>, Weekday)| {
            weekday == day.weekday()
                && nth.filter(|_| self.seconds_per_period().is_none()).is_none_or(|nth| {
                    let is_of_year = self.parts.freq == Frequency::Yearly && self.months.is_empty();
                    let (position, length) = if is_of_year { in_year() } else { in_month() };
                    nth == (position + 6) / 7 || nth == -((length - position) / 7 + 1)
                })
        };
        any_or_none(&self.months, |month| *month == day.month())
            && any_or_none(&self.parts.bymonthday, |nth| is_nth((*nth).into(), in_month()))
            && any_or_none(&self.parts.byyearday, |nth| is_nth(*nth, in_year()))
            && any_or_none(&self.weekdays, is_weekday)
            && any_or_none(&self.parts.byweekno, |nth| {
                // A week belongs to the year that holds its fourth day.
                let middle = self.week_of(day).saturating_add(SignedDuration::from_hours(72));
                let week = (middle.day_of_year() + 6) / 7;
                is_nth((*nth).into(), (week, week + (middle.days_in_year() - middle.day_of_year()) / 7))
            })
    }

    /// A BY part for a unit smaller than the period adds times, and any other only filters.
    fn times(&self, period: Time) -> Vec<Time> {
        let values = |by: &[u8], seconds: i64, of_period: i8, of_start: i8| -> Vec<i8> {
            if self.seconds_per_period().is_some_and(|period| period <= seconds) {
                any_or_none(by, |value| *value as i8 == of_period).then_some(of_period).into_iter().collect()
            } else {
                by.iter().map(|value| *value as i8).chain(by.is_empty().then_some(of_start)).collect()
            }
        };
        let minutes = values(&self.parts.byminute, 60, period.minute(), self.start.minute());
        let seconds = values(&self.parts.bysecond, 1, period.second(), self.start.second());
        let mut times = Vec::new();
        for hour in values(&self.parts.byhour, 3600, period.hour(), self.start.hour()) {
            for minute in &minutes {
                times.extend(seconds.iter().flat_map(|second| Time::new(hour, *minute, *second, 0)));
            }
        }
        times
    }

    fn positions(&self, size: usize) -> Vec<usize> {
        if self.parts.bysetpos.is_empty() {
            return (0..size).collect();
        }
        let index =
            |nth: &i32| if *nth > 0 { Some(*nth as usize - 1) } else { size.checked_sub(nth.unsigned_abs() as usize) };
        let mut positions: Vec<usize> =
            self.parts.bysetpos.iter().filter_map(index).filter(|index| *index < size).collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

fn any_or_none<T>(list: &[T], fits: impl FnMut(&T) -> bool) -> bool {
    list.is_empty() || list.iter().any(fits)
}

/// A negative `nth` counts from the end.
fn is_nth(nth: i16, (position, length): (i16, i16)) -> bool {
    nth == position || nth == position - length - 1
}

fn weekday(day: ICalendarWeekday) -> Weekday {
    Weekday::Sunday.wrapping_add(day as i8)
}
