//! What a calendar holds between two days. An event that cannot be read is named, and never hides the others.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use calcard::icalendar::{ICalendarComponentType, ICalendarMethod, ICalendarProperty, ICalendarValue};
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::Serialize;

use crate::event::{Clock, Details, Event, Length, Moment, extension, title, values};
use crate::file::parse;
use crate::rule::Effort;
use crate::zone::{Zone, Zones};
use crate::{CalendarError, one_line};

pub const MAX_OCCURRENCES: usize = 1000;
const MAX_WARNINGS: usize = 20;
/// More than any zone is from UTC.
const MARGIN: SignedDuration = SignedDuration::from_hours(26);

#[derive(Serialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Agenda {
    pub name: Option<String>,
    /// By start, without the cancelled ones.
    pub occurrences: Vec<Occurrence>,
    /// Later occurrences were left out.
    pub is_cut_short: bool,
    /// What was left out or may be wrong. Show these with the result.
    pub warnings: Vec<String>,
}

#[derive(Serialize, Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub when: When,
    pub details: Details,
}

#[derive(Serialize, Clone, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum When {
    /// In the zone asked for.
    Timed {
        start: ZonedDateTime,
        end: ZonedDateTime,
    },
    AllDay {
        first: Date,
        last: Date,
    },
}

/// The occurrences that touch `days`, as those days fall in `zone`. Blocks for as long as parsing takes.
pub fn read(bytes: &[u8], days: RangeInclusive<Date>, zone: &TimeZone) -> Result<Agenda, CalendarError> {
    if days.is_empty() || days.start().year() < 1000 || days.end().year() > 9000 {
        return Err(CalendarError::Range);
    }
    let mut agenda = Agenda::default();
    let calendars = parse(bytes, &mut agenda.warnings)?;
    let (here, effort) = (Zone::Known(zone.clone()), Effort::default());
    let end = DateTime::from(*days.end()).saturating_add(SignedDuration::from_hours(24));
    let mut search =
        Search { range: here.instant((*days.start()).into())..here.instant(end), effort: &effort, hits: Vec::new() };
    let mut events = Vec::new();
    for calendar in &calendars {
        let root = &calendar.components[0];
        agenda.name = agenda.name.or(extension(root, "X-WR-CALNAME").map(|name| one_line(name, 100)));
        let zones = Zones::new(calendar, end.saturating_add(SignedDuration::from_hours(24 * 366)), &effort);
        let floating = extension(root, "X-WR-TIMEZONE").and_then(|name| zones.named(name).ok());
        let clock = Clock { zones: &zones, dates: &here, floating: floating.as_ref().unwrap_or(&here) };
        let cancels = values(root, &ICalendarProperty::Method)
            .any(|(_, method)| *method == ICalendarValue::Method(ICalendarMethod::Cancel));
        for source in calendar.components.iter().filter(|one| one.component_type == ICalendarComponentType::VEvent) {
            if cancels {
                agenda.warnings.push(format!("This file cancels {:?}.", title(source)));
                continue;
            }
            match Event::new(source, clock) {
                Ok(event) => events.push(event),
                Err(cause) => agenda.warnings.push(format!("{:?} is left out: {cause}.", title(source))),
            }
        }
    }
    let mut series: BTreeMap<Result<&str, usize>, Vec<&Event>> = BTreeMap::new();
    for (index, event) in events.iter().enumerate() {
        series.entry(event.uid.ok_or(index)).or_default().push(event);
    }
    for versions in series.values() {
        search.series(versions, &mut agenda.warnings);
    }
    if effort.is_spent() {
        return Err(CalendarError::TooComplex);
    }
    agenda.is_cut_short = search.keep_first(MAX_OCCURRENCES);
    agenda.occurrences = search.hits.iter().map(|hit| hit.occurrence(zone)).collect();
    if agenda.warnings.len() > MAX_WARNINGS {
        let more = agenda.warnings.drain(MAX_WARNINGS..).count();
        agenda.warnings.push(format!("There are {more} more such warnings."));
    }
    Ok(agenda)
}

struct Hit<'a> {
    span: Range<Timestamp>,
    is_all_day: bool,
    event: &'a Event<'a>,
}

impl Hit<'_> {
    fn occurrence(&self, zone: &TimeZone) -> Occurrence {
        let [start, end] = [self.span.start, self.span.end].map(|instant| ZonedDateTime::new(instant, zone.clone()));
        let last = end.date().yesterday().unwrap_or(end.date());
        let when =
            if self.is_all_day { When::AllDay { first: start.date(), last } } else { When::Timed { start, end } };
        Occurrence { when, details: self.event.details().clone() }
    }
}

/// How EXDATE and RECURRENCE-ID name an occurrence.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Day(Date),
    Instant(Timestamp),
}

fn key(moment: &Moment, is_series_of_days: bool) -> Key {
    if moment.is_date || is_series_of_days { Key::Day(moment.local.date()) } else { Key::Instant(moment.instant()) }
}

struct Search<'a> {
    range: Range<Timestamp>,
    effort: &'a Effort,
    hits: Vec<Hit<'a>>,
}

impl<'a> Search<'a> {
    /// Everything with one UID. The highest SEQUENCE is the version that counts.
    fn series(&mut self, versions: &[&'a Event<'a>], warnings: &mut Vec<String>) {
        let mut masters: Vec<&Event> = versions.iter().copied().filter(|event| event.replaces.is_none()).collect();
        let newest = masters.iter().map(|event| event.sequence).max();
        masters.retain(|event| Some(event.sequence) == newest);
        if !masters.is_empty() && masters.iter().all(|event| event.is_cancelled) {
            return;
        }
        let is_of_days = masters.first().is_some_and(|event| event.start.is_date);
        let mut replacements: HashMap<Key, &Event> = HashMap::new();
        for (event, replaced) in versions.iter().filter_map(|event| Some((*event, event.replaces.as_ref()?))) {
            let kept = replacements.entry(key(replaced, is_of_days)).or_insert(event);
            *kept = if event.sequence >= kept.sequence { event } else { kept };
        }
        let mut onward = BTreeMap::new();
        for event in replacements.values() {
            self.offer(event, &event.start, event.length);
            if let Some(replaced) = event.replaces.as_ref().filter(|_| event.replaces_later_ones) {
                onward.insert(replaced.instant(), (*event, event.start.instant().duration_since(replaced.instant())));
            }
        }
        for master in masters {
            if let Err(cause) = self.expand(master, &replacements, &onward) {
                warnings.push(format!("{:?} is incomplete: {cause}.", master.title));
            }
        }
    }

    /// `onward` holds the changes to an occurrence and all later ones, each with how far it shifts them.
    fn expand(
        &mut self,
        master: &'a Event<'a>,
        replacements: &HashMap<Key, &Event>,
        onward: &BTreeMap<Timestamp, (&'a Event<'a>, SignedDuration)>,
    ) -> Result<(), String> {
        let reach = |length: Length| SignedDuration::from_hours(24 * length.days).saturating_add(length.exact);
        let shift = onward
            .values()
            .map(|(event, shift)| shift.abs().saturating_add(reach(event.length)))
            .max()
            .unwrap_or_default();
        self.effort.spend(onward.len());
        let [first, last] = [self.range.start, self.range.end].map(|instant| TimeZone::UTC.to_datetime(instant));
        let first = first.saturating_sub(MARGIN.saturating_add(shift).saturating_add(reach(master.length)));
        let last = last.saturating_add(MARGIN.saturating_add(shift));

        let mut taken: HashSet<Key> = master.excluded.iter().map(|moment| key(moment, master.start.is_date)).collect();
        let (effort, mut found) = (self.effort, 0);
        let mut offer = |start: &Moment, length: Length| {
            let keys = [Key::Day(start.local.date()), Key::Instant(start.instant())];
            if !keys.iter().any(|key| taken.contains(key) || replacements.contains_key(key)) {
                taken.insert(key(start, false));
                found += usize::from(match onward.range(..start.instant()).next_back() {
                    Some((_, (event, shift))) => self.offer(
                        event,
                        &Moment { local: start.local.saturating_add(*shift), ..start.clone() },
                        event.length,
                    ),
                    None => self.offer(master, start, length),
                });
            }
            found
        };
        let mut before = offer(&master.start, master.length);
        for (start, length) in &master.added {
            before = offer(start, *length);
        }
        for (rule, until) in &master.rules {
            let last = until.map_or(last, |until| last.min(TimeZone::UTC.to_datetime(until).saturating_add(MARGIN)));
            let enough = before + MAX_OCCURRENCES;
            rule.expand(first..=last, effort, |local| {
                let start = Moment { local, ..master.start.clone() };
                if until.is_none_or(|until| start.instant() <= until) {
                    before = offer(&start, master.length);
                }
                before <= enough
            })?;
        }
        Ok(())
    }

    /// Whether the occurrence is in the range.
    fn offer(&mut self, event: &'a Event<'a>, start: &Moment, length: Length) -> bool {
        let span = start.instant()..start.after(length).max(start.instant());
        let touches = span.start < self.range.end && (span.end > self.range.start || span.start == self.range.start);
        if touches && !event.is_cancelled {
            self.hits.push(Hit { span, is_all_day: start.is_date, event });
            if self.hits.len() > 10 * MAX_OCCURRENCES {
                self.keep_first(MAX_OCCURRENCES + 1);
            }
        }
        touches && !event.is_cancelled
    }

    /// Whether there were more.
    fn keep_first(&mut self, count: usize) -> bool {
        let order =
            |hit: &Hit<'a>| (hit.span.start, !hit.is_all_day, hit.span.end, hit.event.title.as_str(), hit.event.uid);
        self.hits.sort_by_key(order);
        // Merged exports hold the same event twice.
        self.hits.dedup_by(|one, other| one.event.uid.is_some() && order(one) == order(other));
        self.hits.drain(count.min(self.hits.len())..).count() > 0
    }
}
