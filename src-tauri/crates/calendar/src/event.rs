//! One VEVENT, with its times checked and tied to their zones.

use std::cell::OnceCell;

use calcard::common::PartialDateTime;
use calcard::icalendar::{
    ICalendarComponent as Component, ICalendarDuration, ICalendarEntry as Entry, ICalendarParameterName as Parameter,
    ICalendarPeriod, ICalendarProperty as Property, ICalendarStatus, ICalendarTransparency, ICalendarValue as Value,
};
use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::rule::Rule;
use crate::zone::{Zone, Zones, offset, wall_clock};
use crate::{one_line, plain};

const MAX_LINE_CHARS: usize = 300;
const MAX_NOTES_CHARS: usize = 4000;
const MAX_ATTENDEES: usize = 50;

/// Others wrote all of this.
#[derive(Serialize, Clone, Debug, PartialEq, Eq)]
pub struct Details {
    pub title: String,
    pub place: String,
    pub notes: String,
    /// People are `Name <address>` or `address`.
    pub organizer: Option<String>,
    pub attendees: Vec<String>,
    pub is_tentative: bool,
    /// It does not block the time.
    pub is_free: bool,
    pub repeats: bool,
}

#[derive(Clone)]
pub(crate) struct Moment {
    pub local: DateTime,
    pub zone: Zone,
    pub is_date: bool,
}

/// Days follow the wall clock, and the rest is exact.
#[derive(Clone, Copy, Default)]
pub(crate) struct Length {
    pub days: i64,
    pub exact: SignedDuration,
}

pub(crate) struct Event<'a> {
    source: &'a Component,
    details: OnceCell<Details>,
    pub uid: Option<&'a str>,
    pub title: String,
    pub start: Moment,
    pub length: Length,
    /// Each with its UNTIL.
    pub rules: Vec<(Rule, Option<Timestamp>)>,
    pub added: Vec<(Moment, Length)>,
    pub excluded: Vec<Moment>,
    /// The occurrence of its series that this stands in for.
    pub replaces: Option<Moment>,
    pub replaces_later_ones: bool,
    pub is_cancelled: bool,
    pub sequence: i64,
}

pub(crate) fn values<'a>(component: &'a Component, name: &Property) -> impl Iterator<Item = (&'a Entry, &'a Value)> {
    let entries = component.entries.iter().filter(move |entry| entry.name == *name);
    entries.flat_map(|entry| entry.values.iter().map(move |value| (entry, value)))
}

pub(crate) fn text<'a>(component: &'a Component, name: &Property) -> Option<&'a str> {
    values(component, name).next()?.1.as_text()
}

/// A writer's own property, such as `X-WR-CALNAME`.
pub(crate) fn extension<'a>(component: &'a Component, name: &str) -> Option<&'a str> {
    let is_it = |entry: &&Entry| matches!(&entry.name, Property::Other(other) if other.eq_ignore_ascii_case(name));
    component.entries.iter().find(is_it)?.values.first()?.as_text()
}

impl Moment {
    pub fn instant(&self) -> Timestamp {
        self.zone.instant(self.local)
    }

    pub fn after(&self, length: Length) -> Timestamp {
        let day = self.zone.instant(self.local.saturating_add(SignedDuration::from_hours(24 * length.days)));
        day.checked_add(length.exact).unwrap_or(Timestamp::MAX)
    }

    fn length_until(&self, end: &Self) -> Length {
        if self.is_date {
            Length { days: end.local.duration_since(self.local).as_hours() / 24, exact: SignedDuration::ZERO }
        } else {
            Length { days: 0, exact: end.instant().duration_since(self.instant()) }
        }
    }
}

impl From<&ICalendarDuration> for Length {
    fn from(written: &ICalendarDuration) -> Self {
        let sign = if written.neg { -1 } else { 1 };
        let seconds = i64::from(written.hours) * 3600 + i64::from(written.minutes) * 60 + i64::from(written.seconds);
        let days = i64::from(written.weeks) * 7 + i64::from(written.days);
        Self { days: sign * days, exact: SignedDuration::from_secs(sign * seconds) }
    }
}

/// Where times are that name no zone of their own.
#[derive(Clone, Copy)]
pub(crate) struct Clock<'a> {
    pub zones: &'a Zones<'a>,
    pub dates: &'a Zone,
    pub floating: &'a Zone,
}

impl Clock<'_> {
    fn moment(self, entry: &Entry, value: Option<&PartialDateTime>) -> Result<Moment, String> {
        let (value, local) = value.zip(value.and_then(wall_clock)).ok_or_else(|| invalid(&entry.name))?;
        let zone = match (offset(value), entry.tz_id()) {
            _ if value.hour.is_none() => self.dates.clone(),
            (Some(offset), _) => Zone::Known(TimeZone::fixed(offset)),
            (None, Some(name)) => self.zones.named(name)?,
            (None, None) => self.floating.clone(),
        };
        Ok(Moment { local, zone, is_date: value.hour.is_none() })
    }

    fn all(self, source: &Component, name: &Property) -> Result<Vec<Moment>, String> {
        values(source, name).map(|(entry, value)| self.moment(entry, value.as_partial_date_time())).collect()
    }
}

fn invalid(name: &Property) -> String {
    format!("its {} is not valid", name.as_str())
}

impl<'a> Event<'a> {
    pub fn details(&self) -> &Details {
        self.details.get_or_init(|| Details::of(self.source))
    }

    pub fn new(source: &'a Component, clock: Clock) -> Result<Self, String> {
        let start = clock.all(source, &Property::Dtstart)?.pop().or(clock.all(source, &Property::RecurrenceId)?.pop());
        let mut start = start.ok_or("it has no start (DTSTART)")?;
        // Outlook may write a whole day as midnight to midnight.
        if extension(source, "X-MICROSOFT-CDO-ALLDAYEVENT") == Some("TRUE") && start.local.time() == Time::midnight() {
            start = Moment { local: start.local, zone: clock.dates.clone(), is_date: true };
        }
        let clock = Clock { floating: &start.zone, ..clock };
        let mut length = match (clock.all(source, &Property::Dtend)?.pop(), values(source, &Property::Duration).next())
        {
            (Some(end), _) => start.length_until(&end),
            (None, Some((_, Value::Duration(duration)))) => duration.into(),
            (None, Some(_)) => return Err(invalid(&Property::Duration)),
            (None, None) => Length::default(),
        };
        if length.days < 0 || length.exact.is_negative() {
            return Err("it ends before it starts".into());
        } else if start.is_date {
            length = Length { days: (length.days + length.exact.as_hours() / 24).max(1), exact: SignedDuration::ZERO };
        }
        if source.has_property(&Property::Exrule) {
            return Err("it uses EXRULE, which the standard has dropped".into());
        }
        let rule = |(_, value): (&Entry, &Value)| match value {
            Value::RecurrenceRule(rule) => {
                let until = rule
                    .until
                    .as_ref()
                    .map(|until| last_instant(until, &start).ok_or_else(|| invalid(&Property::Rrule)));
                Ok((Rule::new(rule, start.local)?, until.transpose()?))
            }
            _ => Err(invalid(&Property::Rrule)),
        };
        let added = |(entry, value): (&Entry, &Value)| match value {
            Value::Period(ICalendarPeriod::Range { start, end }) => {
                let start = clock.moment(entry, Some(start))?;
                Ok((start.clone(), start.length_until(&clock.moment(entry, Some(end))?)))
            }
            Value::Period(ICalendarPeriod::Duration { start, duration }) => {
                Ok((clock.moment(entry, Some(start))?, duration.into()))
            }
            other => match clock.moment(entry, other.as_partial_date_time())? {
                day if day.is_date => {
                    Ok((Moment { local: day.local.date().to_datetime(start.local.time()), ..start.clone() }, length))
                }
                time => Ok((time, length)),
            },
        };
        let is_written = |(_, value): &(&Entry, &Value)| !matches!(value, Value::Text(text) if text.is_empty());
        Ok(Self {
            source,
            details: OnceCell::new(),
            uid: source.uid(),
            title: title(source),
            length,
            rules: values(source, &Property::Rrule).filter(is_written).map(rule).collect::<Result<_, String>>()?,
            added: values(source, &Property::Rdate).filter(is_written).map(added).collect::<Result<_, String>>()?,
            excluded: values(source, &Property::Exdate)
                .filter(is_written)
                .map(|(entry, value)| clock.moment(entry, value.as_partial_date_time()))
                .collect::<Result<_, String>>()?,
            replaces: clock.all(source, &Property::RecurrenceId)?.pop(),
            replaces_later_ones: source
                .property(&Property::RecurrenceId)
                .is_some_and(|id| id.has_parameter(&Parameter::Range)),
            is_cancelled: source.status() == Some(&ICalendarStatus::Cancelled),
            sequence: values(source, &Property::Sequence).find_map(|(_, value)| value.as_integer()).unwrap_or(0),
            start: start.clone(),
        })
    }
}

/// A date includes its whole day.
pub(crate) fn last_instant(until: &PartialDateTime, start: &Moment) -> Option<Timestamp> {
    let local = wall_clock(until)?;
    Some(match offset(until) {
        _ if until.hour.is_none() => start.zone.instant(local.date().at(23, 59, 59, 0)),
        // A series of days ends on the same day wherever it is read.
        Some(offset) if !start.is_date => Zone::Known(TimeZone::fixed(offset)).instant(local),
        _ => start.zone.instant(local),
    })
}

pub(crate) fn title(source: &Component) -> String {
    one_line(text(source, &Property::Summary).unwrap_or_default(), MAX_LINE_CHARS)
}

impl Details {
    fn of(source: &Component) -> Self {
        let person = |entry: &Entry| {
            let address = one_line(entry.calendar_address()?, MAX_LINE_CHARS);
            let name = entry.parameter(&Parameter::Cn).and_then(|name| name.as_text()).filter(|name| *name != address);
            Some(name.map_or(address.clone(), |name| format!("{} <{address}>", one_line(name, MAX_LINE_CHARS))))
        };
        Self {
            title: title(source),
            place: one_line(text(source, &Property::Location).unwrap_or_default(), MAX_LINE_CHARS),
            notes: plain(text(source, &Property::Description).unwrap_or_default()).take(MAX_NOTES_CHARS).collect(),
            organizer: source.property(&Property::Organizer).and_then(person),
            attendees: source.properties(&Property::Attendee).filter_map(person).take(MAX_ATTENDEES).collect(),
            is_tentative: source.status() == Some(&ICalendarStatus::Tentative),
            is_free: source.transparency() == Some(&ICalendarTransparency::Transparent),
            repeats: source.is_recurrent_or_override() || source.has_property(&Property::Rdate),
        }
    }
}
