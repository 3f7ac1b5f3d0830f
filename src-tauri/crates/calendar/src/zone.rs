//! Turns a file's wall-clock times into instants.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use calcard::common::PartialDateTime;
use calcard::common::timezone::Tz;
use calcard::icalendar::{ICalendar, ICalendarComponent, ICalendarProperty as Property, ICalendarValue as Value};
use jiff::civil::{DateTime, Time, date};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::event::{text, values};
use crate::one_line;
use crate::rule::{Effort, Rule};

/// Outlook starts its zones' rules in 1601.
const FIRST_CHANGE: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

#[derive(Clone)]
pub(crate) enum Zone {
    Known(TimeZone),
    /// Each offset, with the wall-clock time from which it counts, in order.
    Defined(Rc<[(DateTime, Offset)]>),
}

impl Zone {
    /// A time that the clocks skip or repeat takes the offset from before the change (RFC 5545, 3.3.5).
    pub fn instant(&self, time: DateTime) -> Timestamp {
        let instant = match self {
            Self::Known(zone) => zone.to_timestamp(time),
            Self::Defined(offsets) => {
                offsets[offsets.partition_point(|(from, _)| *from <= time).saturating_sub(1)].1.to_timestamp(time)
            }
        };
        instant.unwrap_or(if time.year() > 0 { Timestamp::MAX } else { Timestamp::MIN })
    }
}

pub(crate) struct Zones<'a> {
    calendar: &'a ICalendar,
    definitions: HashMap<&'a str, &'a ICalendarComponent>,
    resolved: RefCell<HashMap<String, Option<Zone>>>,
    until: DateTime,
    effort: &'a Effort,
}

impl<'a> Zones<'a> {
    pub fn new(calendar: &'a ICalendar, until: DateTime, effort: &'a Effort) -> Self {
        let definitions = calendar.timezones().filter_map(|zone| Some((text(zone, &Property::Tzid)?, zone))).collect();
        Self { calendar, definitions, resolved: RefCell::default(), until, effort }
    }

    /// The system's rules for an IANA name are newer than the file's; any other name means what the file says.
    pub fn named(&self, name: &str) -> Result<Zone, String> {
        let resolve = || {
            let defined = || self.defined(self.definitions.get(name)?);
            let translated = || match name.parse::<Tz>().ok()? {
                Tz::Fixed(offset) => Some(TimeZone::fixed(Offset::from_seconds(offset.local_minus_utc()).ok()?)),
                other => TimeZone::get(&other.name()?).ok(),
            };
            TimeZone::get(name).ok().map(Zone::Known).or_else(defined).or_else(|| translated().map(Zone::Known))
        };
        let zone = self.resolved.borrow_mut().entry(name.to_owned()).or_insert_with(resolve).clone();
        zone.ok_or_else(|| {
            format!("its time zone {:?} is unknown, and the file does not define it", one_line(name, 80))
        })
    }

    fn defined(&self, definition: &ICalendarComponent) -> Option<Zone> {
        let mut offsets = Vec::new();
        for part in definition.component_ids.iter().filter_map(|id| self.calendar.component_by_id(*id)) {
            let first = |name: Property| part.property(&name)?.values.first()?.as_partial_date_time();
            let (from, to) = (offset(first(Property::Tzoffsetfrom)?)?, offset(first(Property::Tzoffsetto)?)?);
            let start = wall_clock(first(Property::Dtstart)?)?;
            let mut onsets = vec![start];
            onsets.extend(
                values(part, &Property::Rdate).filter_map(|(_, value)| wall_clock(value.as_partial_date_time()?)),
            );
            for (_, value) in values(part, &Property::Rrule) {
                let Value::RecurrenceRule(rule) = value else { return None };
                // UNTIL is in UTC, and no zone changes twice in a day.
                let last = rule
                    .until
                    .as_ref()
                    .and_then(wall_clock)
                    .map(|until| until.saturating_add(SignedDuration::from_hours(24)));
                let window = FIRST_CHANGE..=last.map_or(self.until, |last| last.min(self.until));
                let keep = |onset: DateTime| {
                    onsets.push(onset);
                    true
                };
                Rule::new(rule, start).ok()?.expand(window, self.effort, keep).ok()?;
            }
            let skipped = to.duration_since(from).max(SignedDuration::ZERO);
            offsets.extend(onsets.into_iter().map(|onset| (onset.saturating_add(skipped), to, from)));
        }
        offsets.sort();
        let before = (DateTime::MIN, offsets.first()?.2);
        Some(Zone::Defined([before].into_iter().chain(offsets.into_iter().map(|(onset, to, _)| (onset, to))).collect()))
    }
}

/// Midnight for a date.
pub(crate) fn wall_clock(value: &PartialDateTime) -> Option<DateTime> {
    let day = jiff::civil::Date::new(value.year?.try_into().ok()?, value.month? as i8, value.day? as i8).ok()?;
    let [hour, minute, second] = [value.hour, value.minute, value.second].map(|part| part.unwrap_or(0) as i8);
    Some(day.to_datetime(Time::new(hour, minute, second.min(59), 0).ok()?))
}

pub(crate) fn offset(value: &PartialDateTime) -> Option<Offset> {
    let seconds = i32::from(value.tz_hour?) * 3600 + i32::from(value.tz_minute.unwrap_or(0)) * 60;
    Offset::from_seconds(if value.tz_minus { -seconds } else { seconds }).ok()
}
