//! From a file's bytes to its calendars.

use calcard::icalendar::{ICalendar, ICalendarComponentType};
use calcard::{Entry, Parser};
use encoding_rs::{Encoding, UTF_8};

use crate::CalendarError;

pub const MAX_FILE_BYTES: usize = 20_000_000;
/// Each takes far more memory than its few bytes.
const MAX_VALUES: usize = 2_000_000;

pub(crate) fn parse(bytes: &[u8], warnings: &mut Vec<String>) -> Result<Vec<ICalendar>, CalendarError> {
    if bytes.len() > MAX_FILE_BYTES || bytes.iter().filter(|byte| b":;,".contains(byte)).count() > MAX_VALUES {
        return Err(CalendarError::TooLarge);
    }
    let bytes = match Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != UTF_8 => unfolded(encoding.decode(bytes).0.as_bytes()),
        _ => unfolded(bytes),
    };
    let (text, _, is_damaged) = UTF_8.decode(&bytes);
    let (mut parser, mut calendars) = (Parser::new(&text), Vec::new());
    loop {
        match parser.entry() {
            Entry::ICalendar(calendar)
                if calendar.components[0].component_type == ICalendarComponentType::VCalendar =>
            {
                calendars.push(calendar)
            }
            Entry::Eof | Entry::TooManyComponents => break,
            _ => {}
        }
    }
    if calendars.is_empty() {
        return Err(CalendarError::NotACalendar);
    }
    if is_damaged {
        warnings.push("The file is not UTF-8, so some letters show as \u{fffd}. Save it as UTF-8.".into());
    }
    let is_mark = |line: &&str| {
        ["BEGIN:", "END:"]
            .iter()
            .any(|mark| line.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark)))
    };
    if !text.lines().rfind(is_mark).is_some_and(|line| line.trim_end().eq_ignore_ascii_case("END:VCALENDAR")) {
        warnings.push("The file is cut off, so events may be missing or incomplete.".into());
    }
    Ok(calendars)
}

/// One property a line, without spaces after it. A UTF-8 line may be folded inside a character (RFC 5545, 3.1).
fn unfolded(bytes: &[u8]) -> Vec<u8> {
    let mut joined = Vec::with_capacity(bytes.len());
    for line in bytes.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()).chain([&b""[..]]) {
        if let [b' ' | b'\t', rest @ ..] = line {
            joined.extend_from_slice(rest);
        } else {
            joined.truncate(joined.trim_ascii_end().len());
            joined.extend((!joined.is_empty()).then_some(b'\n'));
            joined.extend_from_slice(line);
        }
    }
    joined
}
