//! A calendar's events, as lines of text.

use std::ops::RangeInclusive;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use reins_calendar::{Occurrence, When};

use crate::paging::PAGE_BYTES;
use crate::phrase::shortened;

const MAX_NOTE_CHARS: usize = 300;

pub fn agenda(bytes: &[u8], days: RangeInclusive<Date>, zone: &TimeZone) -> Result<String, String> {
    let heading = format!("{} to {}, in {}", days.start(), days.end(), zone.iana_name().unwrap_or("local time"));
    let agenda = reins_calendar::read(bytes, days, zone).map_err(|error| error.to_string())?;
    let mut text = format!("{}: {heading}", agenda.name.as_deref().unwrap_or("Calendar"));
    let mut events = agenda.occurrences.iter().peekable();
    while let Some(event) = events.next_if(|_| text.len() < PAGE_BYTES) {
        text.extend(["\n", &line(event)]);
    }
    if agenda.is_cut_short || events.peek().is_some() {
        text += "\n[Later events are left out; ask for fewer days.]";
    } else if agenda.occurrences.is_empty() {
        text += "\nNo events.";
    }
    text.extend(agenda.warnings.iter().map(|warning| format!("\n[{warning}]")));
    Ok(text)
}

fn line(Occurrence { when, details }: &Occurrence) -> String {
    const DAY: &str = "%a %Y-%m-%d";
    let when = match when {
        When::Timed { start, end } => {
            let until = end.strftime(if start.date() == end.date() { "%H:%M" } else { "%a %Y-%m-%d %H:%M" });
            format!("{} {} to {until}", start.strftime(DAY), start.strftime("%H:%M"))
        }
        When::AllDay { first, last } if first == last => format!("{}, all day", first.strftime(DAY)),
        When::AllDay { first, last } => format!("{} to {}, all day", first.strftime(DAY), last.strftime(DAY)),
    };
    let flags = [(details.is_tentative, "tentative"), (details.is_free, "free"), (details.repeats, "repeats")];
    let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, word)| word.to_owned());
    let people = details.organizer.iter().chain(&details.attendees).cloned().collect::<Vec<_>>().join(", ");
    let notes = shortened(&details.notes.replace('\n', " "), MAX_NOTE_CHARS);
    let parts = [when, details.title.clone(), details.place.clone(), shortened(&people, MAX_NOTE_CHARS), notes];
    parts.into_iter().chain(flags).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" | ")
}
