//! Writes one event as a file that a calendar program imports. Free text enters it only as a property's value.

use std::collections::BTreeSet;

use calcard::icalendar::{ICalendar, ICalendarProperty as Property, ICalendarValue as Value, Uri};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::event::{Moment, last_instant, values};
use crate::rule::{Effort, Rule};
use crate::zone::Zone;
use crate::{CalendarError, one_line, plain};

const MAX_LINE_CHARS: usize = 300;
const MAX_NOTES_BYTES: usize = 100_000;
const MAX_ATTENDEES: usize = 100;
const ZONE_RULES_FOR: SignedDuration = SignedDuration::from_hours(24 * 366 * 10);
const LOCAL: &str = "%Y%m%dT%H%M%S";
const UTC: &str = "%Y%m%dT%H%M%SZ";
const DAY: &str = "%Y%m%d";

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Proposal {
    pub title: String,
    pub slot: Slot,
    pub place: String,
    pub notes: String,
    /// An RRULE's value, such as `FREQ=WEEKLY;BYDAY=MO;COUNT=10`.
    pub repeat: Option<String>,
    /// Bare addresses. The file invites nobody by itself.
    pub attendees: Vec<String>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    /// Wall-clock times in `zone`, an IANA name.
    Timed {
        start: DateTime,
        end: DateTime,
        zone: String,
    },
    AllDay {
        first: Date,
        last: Date,
    },
}

impl Proposal {
    /// `uid` is globally unique: a calendar program takes a file with the same one as the same event.
    pub fn write(&self, uid: &str, now: Timestamp) -> Result<Vec<u8>, CalendarError> {
        self.calendar(uid, now).map(|calendar| calendar.to_string().into_bytes()).map_err(CalendarError::Proposal)
    }

    fn calendar(&self, uid: &str, now: Timestamp) -> Result<ICalendar, String> {
        if plain(&self.title).next().is_none() || plain(uid).next().is_none() {
            return Err("it needs a title and an id".into());
        } else if [&self.title, &self.place].iter().any(|line| line.chars().count() > MAX_LINE_CHARS) {
            return Err(format!("the title and the place can have {MAX_LINE_CHARS} characters each"));
        } else if self.notes.len() > MAX_NOTES_BYTES || self.attendees.len() > MAX_ATTENDEES {
            return Err(format!("it can have {} kB of notes and {MAX_ATTENDEES} attendees", MAX_NOTES_BYTES / 1000));
        }
        let (start, times) = self.slot.lines()?;
        let rule = self.repeat.as_deref().map(|rule| rule_line(rule, &start)).transpose()?.unwrap_or_default();
        let mut calendar = with_event(&format!("DTSTAMP:{}\n{times}{rule}", now.strftime(UTC)))?;
        let event = &mut calendar.components[1];
        let line = |text: &str| one_line(text, MAX_LINE_CHARS);
        let texts = [
            (Property::Uid, line(uid)),
            (Property::Summary, line(&self.title)),
            (Property::Location, line(&self.place)),
            (Property::Description, plain(&self.notes).collect()),
        ];
        for (name, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
            event.add_property(name, Value::Text(text));
        }
        for address in &self.attendees {
            event.add_property(Property::Attendee, Value::Uri(Uri::Location(mailto(address)?)));
        }
        if let Zone::Known(zone) = &start.zone
            && let Some(name) = zone.iana_name().filter(|_| !start.is_date)
        {
            let from = start.instant().as_second();
            calendar.add_timezone(name, from, from + ZONE_RULES_FOR.as_secs()).ok_or_else(|| unknown_zone(name))?;
            // Some programs must see a zone before the event that uses it.
            calendar.components[0].component_ids.sort_by_key(|id| *id == 1);
        }
        Ok(calendar)
    }
}

impl Slot {
    fn lines(&self) -> Result<(Moment, String), String> {
        let (start, end) = match self {
            Self::Timed { start, end, .. } => (*start, *end),
            Self::AllDay { first, last } => {
                ((*first).into(), DateTime::from(*last).saturating_add(SignedDuration::from_hours(24)))
            }
        };
        if end <= start || start.year() < 1900 || end.year() > 9000 {
            return Err("it must end after it starts, between the years 1900 and 9000".into());
        }
        let Self::Timed { zone: name, .. } = self else {
            let lines = format!("DTSTART;VALUE=DATE:{}\nDTEND;VALUE=DATE:{}\n", start.strftime(DAY), end.strftime(DAY));
            return Ok((Moment { local: start, zone: Zone::Known(TimeZone::UTC), is_date: true }, lines));
        };
        let zone = TimeZone::get(name.trim()).map_err(|_| unknown_zone(name))?;
        let name = zone.iana_name().ok_or_else(|| unknown_zone(name))?;
        let is_skipped =
            |time: &DateTime| zone.to_timestamp(*time).is_ok_and(|instant| zone.to_datetime(instant) != *time);
        if let Some(time) = [start, end].into_iter().find(is_skipped) {
            return Err(format!("the clocks in {name} skip {time}; choose another time"));
        }
        let lines =
            format!("DTSTART;TZID={name}:{}\nDTEND;TZID={name}:{}\n", start.strftime(LOCAL), end.strftime(LOCAL));
        let local =
            start.date().to_datetime(Time::new(start.hour(), start.minute(), start.second(), 0).unwrap_or_default());
        Ok((Moment { local, zone: Zone::Known(zone.clone()), is_date: false }, lines))
    }
}

fn unknown_zone(name: &str) -> String {
    format!("{:?} is not a time zone; name one such as Europe/Berlin", one_line(name, 80))
}

fn with_event(lines: &str) -> Result<ICalendar, String> {
    let text = format!(
        "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Reins//Reins//EN\nBEGIN:VEVENT\n{lines}END:VEVENT\nEND:VCALENDAR\n"
    );
    ICalendar::parse(&text).map_err(|_| "its times are not valid".to_owned())
}

fn rule_line(typed: &str, start: &Moment) -> Result<String, String> {
    let invalid =
        || format!("{:?} is not a repeat rule; write one such as FREQ=WEEKLY;BYDAY=MO;COUNT=10", one_line(typed, 80));
    let text = typed.trim().to_uppercase().replace('+', "");
    let text = text.trim_start_matches("RRULE:").trim_end_matches(';');
    if text.len() > MAX_LINE_CHARS || !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"=;,-".contains(&byte))
    {
        return Err(invalid());
    }
    let calendar = with_event(&format!("RRULE:{text}\n"))?;
    let Some((_, Value::RecurrenceRule(rule))) = values(&calendar.components[1], &Property::Rrule).next() else {
        return Err(invalid());
    };
    // calcard drops what it does not understand, and the event would then repeat otherwise than was asked.
    let understood = rule.to_string();
    let understood: BTreeSet<&str> = understood.split(';').collect();
    let (until, mut parts): (Vec<&str>, Vec<&str>) = text.split(';').partition(|part| part.starts_with("UNTIL="));
    if !parts.iter().all(|part| understood.contains(part)) || !until.is_empty() && rule.count.is_some() {
        return Err(invalid());
    }
    let mut fits = false;
    Rule::new(rule, start.local)?.expand(start.local..=start.local, &Effort::default(), |_| {
        fits = true;
        false
    })?;
    let last = until
        .first()
        .map(|_| rule.until.as_ref().and_then(|until| last_instant(until, start)).ok_or_else(invalid))
        .transpose()?;
    if !fits || last.is_some_and(|last| last < start.instant()) {
        return Err("it must start on the first day and time of its repeat rule".into());
    }
    // The standard wants UNTIL as a date for days, and otherwise in UTC.
    let until = last.map(|last| format!("UNTIL={}", last.strftime(if start.is_date { DAY } else { UTC })));
    parts.extend(until.as_deref());
    Ok(format!("RRULE:{}\n", parts.join(";")))
}

fn mailto(address: &str) -> Result<String, String> {
    let is_plain = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || ".-_+'".contains(c));
    match address.trim().split_once('@') {
        Some((local, domain)) if is_plain(local) && is_plain(domain) && address.len() <= MAX_LINE_CHARS => {
            Ok(format!("mailto:{local}@{domain}"))
        }
        _ => Err(format!("{:?} is not an attendee's address; write it as name@example.com", one_line(address, 80))),
    }
}
