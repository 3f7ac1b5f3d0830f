//! Dates and times: a moment, moved by spans and shown in a zone, or the distance between two moments.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::tz::{self, TimeZone};
use jiff::{Span, Timestamp, ToSpan, Unit, ZonedDateTime};

use crate::DocumentError;
use crate::error::invalid;

const DAYS: [(&str, i64); 3] = [("yesterday", -1), ("today", 0), ("tomorrow", 1)];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const EXAMPLES: &str = "write as in: 2027-01-31 + 3 weeks; today + 10 business days; 2027-12-25 - today; \
                        next friday; 2027-03-01 14:30 Europe/Paris to Asia/Tokyo";

struct Moment {
    at: ZonedDateTime,
    has_time: bool,
}

fn is_iso_date(word: &str) -> bool {
    let lengths: Vec<usize> = word.split(['-', 'T']).take(3).map(str::len).collect();
    word.starts_with(|c: char| c.is_ascii_digit())
        && matches!(lengths[..], [4, 1 | 2, 1 | 2])
        && word.split(['-', 'T']).take(3).all(|part| part.parse::<u16>().is_ok())
}

fn time(word: &str) -> Option<Time> {
    ["%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p"].iter().find_map(|format| Time::strptime(format, word).ok())
}

pub(super) fn is_about_dates(words: &[&str]) -> bool {
    // fend would take a date within a longer word for a subtraction.
    let mut pieces = words.iter().flat_map(|word| word.split(['(', ')', '+', '@', '"', '\'']));
    pieces.any(|word| {
        let lower = word.to_lowercase();
        let is_named = lower == "now" || DAYS.iter().any(|(day, _)| *day == lower) || WEEKDAYS.contains(&&*lower);
        let has_date = word.get(..10).is_some_and(is_iso_date);
        is_named || has_date || is_iso_date(word) || time(word).is_some()
    })
}

pub(super) fn evaluate(words: &[&str], now: &ZonedDateTime) -> Result<String, DocumentError> {
    // After a time or in a zone's name, a plus begins an offset.
    let spaced = |word: &&str| if word.contains([':', '/']) { (*word).to_owned() } else { word.replace('+', " + ") };
    let spaced = words.iter().map(spaced).collect::<Vec<_>>().join(" ");
    let words = &spaced.split_whitespace().collect::<Vec<_>>()[..];
    let lower: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
    let lower: Vec<&str> = lower.iter().map(String::as_str).collect();
    let position = |wanted: &[&str]| lower.iter().position(|word| wanted.contains(word));
    let resolve = |words: &[&str]| shifted(words, now);
    match (position(&["between", "from"]), position(&["and", "to"]), position(&["until", "since"])) {
        (Some(start), Some(middle), _) if start < middle => {
            return distance(&resolve(&words[start + 1..middle])?, &resolve(&words[middle + 1..])?);
        }
        (.., Some(at)) => {
            let other = resolve(&words[at + 1..])?;
            let present = resolve(&[if other.has_time { "now" } else { "today" }])?;
            return if lower[at] == "until" { distance(&present, &other) } else { distance(&other, &present) };
        }
        _ => {}
    }
    let (words, target) = position(&["to", "in"]).map_or((words, None), |at| (&words[..at], Some(&words[at + 1..])));
    let words = match lower[..words.len()] {
        ["weekday", "of", ..] => &words[2..],
        ["weekday", ..] => &words[1..],
        _ => words,
    };
    if let Some(minus) = words.iter().rposition(|word| *word == "-").filter(|&at| is_about_dates(&words[at + 1..])) {
        return distance(&resolve(&words[minus + 1..])?, &resolve(&words[..minus])?);
    }
    let Moment { at, has_time } = resolve(words)?;
    let at = match target {
        Some(name) => at.with_time_zone(zone(name)?),
        None if has_time => at,
        None => return Ok(at.strftime("%A %Y-%m-%d").to_string()),
    };
    let format = if at.second() == 0 { "%A %Y-%m-%d %H:%M %:Q (UTC%:z)" } else { "%A %Y-%m-%d %H:%M:%S %:Q (UTC%:z)" };
    Ok(at.strftime(format).to_string())
}

fn not_understood(words: &[&str]) -> DocumentError {
    invalid(format!("\"{}\" is not understood; {EXAMPLES}", crate::excerpt(&words.join(" "), 80)))
}

/// A moment, then any number of `+ span` and `- span`.
fn shifted(words: &[&str], now: &ZonedDateTime) -> Result<Moment, DocumentError> {
    let is_sign = |word: &&str| matches!(*word, "+" | "-");
    let mut terms = words.split(is_sign);
    let Moment { mut at, mut has_time } = moment(terms.next().unwrap_or_default(), now)?;
    for (sign, term) in words.iter().copied().filter(is_sign).zip(terms) {
        let direction: i64 = if sign == "-" { -1 } else { 1 };
        let span = match term {
            [count, "business" | "working", "day" | "days"] => {
                let count: u16 = count.parse().map_err(|_| not_understood(term))?;
                let days = at.date().series(direction.days()).enumerate();
                let mut working = days.filter(|(offset, day)| *offset == 0 || is_working_day(*day));
                (working.nth(count.into()).ok_or_else(|| not_understood(term))?.0 as i64).days()
            }
            _ => term.join(" ").parse::<Span>().map_err(|_| not_understood(term))?,
        };
        has_time |= span.get_hours() != 0 || span.get_minutes() != 0 || span.get_seconds() != 0;
        at = if direction < 0 { at.checked_sub(span) } else { at.checked_add(span) }.map_err(invalid)?;
    }
    Ok(Moment { at, has_time })
}

/// A day, a time and a zone, in that order, with at least one of the first two.
fn moment(words: &[&str], now: &ZonedDateTime) -> Result<Moment, DocumentError> {
    let first = words.first().ok_or_else(|| not_understood(words))?;
    if let (Ok(instant), 1) = (first.parse::<Timestamp>(), words.len()) {
        return Ok(Moment { at: instant.to_zoned_datetime(now.time_zone().clone()), has_time: true });
    }
    let is_when = |word: &str| is_about_dates(&[word]) || ["next", "last"].contains(&&*word.to_lowercase());
    let (when, place) = words.split_at(words.iter().take_while(|word| is_when(word)).count());
    if when.is_empty() {
        return Err(not_understood(words));
    }
    let now = if place.is_empty() { now.clone() } else { now.with_time_zone(zone(place)?) };
    let when = when.join(" ").to_lowercase();
    let mut when: Vec<&str> = when.split(' ').collect();
    let mut clock = when.last().and_then(|word| time(word));
    when.truncate(when.len() - usize::from(clock.is_some()));
    let day = match when[..] {
        ["now"] if clock.is_none() => return Ok(Moment { at: now, has_time: true }),
        [] => Ok(now.date()),
        [way @ ("next" | "last"), name] => {
            let mut weekdays = WEEKDAYS.iter().zip(Weekday::Monday.cycle_forward());
            let (_, weekday) = weekdays.find(|(known, _)| **known == name).ok_or_else(|| not_understood(words))?;
            now.date().nth_weekday(if way == "next" { 1 } else { -1 }, weekday)
        }
        [word] => match DAYS.iter().find(|(day, _)| *day == word) {
            Some((_, offset)) => now.date().checked_add(offset.days()),
            None if word.contains('t') && clock.is_none() => word.parse::<DateTime>().map(|written| {
                clock = Some(written.time());
                written.date()
            }),
            None => Date::strptime("%Y-%m-%d", word),
        },
        _ => return Err(not_understood(words)),
    };
    let day = day.map_err(|cause| invalid(format!("{cause}; {EXAMPLES}")))?;
    let at = match clock {
        Some(clock) => {
            now.time_zone().to_ambiguous_zoned_datetime(day.to_datetime(clock)).unambiguous().map_err(|_| {
                invalid(format!(
                    "the clocks change on {day}, so {clock} comes twice or not at all; give the time in UTC"
                ))
            })?
        }
        None => day.to_zoned_datetime(now.time_zone().clone()).map_err(invalid)?,
    };
    Ok(Moment { at, has_time: clock.is_some() })
}

/// By its IANA name, or the city in that.
fn zone(words: &[&str]) -> Result<TimeZone, DocumentError> {
    let name = words.join("_");
    let city = format!("/{}", name.to_lowercase());
    // EST and its like are in the database, but as offsets that ignore summer time.
    let is_name = name.contains('/') || ["utc", "gmt"].contains(&&city[1..]);
    let known =
        || tz::db().available().map(|known| known.to_string()).find(|known| known.to_lowercase().ends_with(&city));
    let full_name = if is_name { Some(name.clone()) } else { known() };
    full_name
        .and_then(|name| TimeZone::get(&name).ok())
        .ok_or_else(|| invalid(format!("\"{}\" is not a time zone; {EXAMPLES}", crate::excerpt(&name, 60))))
}

fn is_working_day(day: Date) -> bool {
    !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)
}

fn distance(start: &Moment, end: &Moment) -> Result<String, DocumentError> {
    let (sign, start, end) = if end.at < start.at { ("-", end, start) } else { ("", start, end) };
    if start.has_time || end.has_time {
        let seconds = end.at.timestamp().as_second() - start.at.timestamp().as_second();
        let (hours, minutes, days) = (seconds / 3600, seconds / 60 % 60, seconds as f64 / 86_400.0);
        let rest = if seconds % 60 == 0 { String::new() } else { format!(" {} s", seconds % 60) };
        return Ok(format!("{sign}{hours} h {minutes} min{rest} ({days:.2} days)"));
    }
    let (start, end) = (start.at.date(), end.at.date());
    let days = start.until(end).map_err(invalid)?.get_days();
    let span = start.until((Unit::Year, end)).map_err(invalid)?;
    let working = start.series(1.day()).skip(1).take(days as usize).filter(|day| is_working_day(*day)).count();
    let (years, months, rest) = (span.get_years(), span.get_months(), span.get_days());
    Ok(format!("{sign}{days} days ({years} years {months} months {rest} days; {working} business days)"))
}
