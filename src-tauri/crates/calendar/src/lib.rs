//! Reads and writes iCalendar files. calcard does the syntax. Repeats and zones are worked out here, on jiff, because
//! calcard's own expansion cannot skip to a range, mixes up series, and ignores a file's zone definitions.

mod agenda;
mod event;
mod file;
mod proposal;
mod rule;
mod zone;

pub use agenda::{Agenda, MAX_OCCURRENCES, Occurrence, When, read};
pub use event::Details;
pub use file::MAX_FILE_BYTES;
pub use proposal::{Proposal, Slot};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CalendarError {
    #[error("this is not an iCalendar (.ics) file: it has no BEGIN:VCALENDAR line")]
    NotACalendar,
    #[error("the calendar is larger than {} MB, or holds too many values; export a shorter period", MAX_FILE_BYTES / 1_000_000)]
    TooLarge,
    #[error("the calendar's events repeat too often to work out; ask for fewer days")]
    TooComplex,
    #[error("the days asked for must be in order, and between the years 1000 and 9000")]
    Range,
    #[error("the event cannot be written: {0}")]
    Proposal(String),
}

/// Without control characters other than line breaks and tabs, and without marks that reorder text.
fn plain(text: &str) -> impl Iterator<Item = char> {
    let hides = |c: char| {
        c.is_control() && !"\n\t".contains(c) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.trim().chars().filter(move |c| !hides(*c))
}

fn one_line(text: &str, max_chars: usize) -> String {
    plain(text).map(|c| if c.is_whitespace() { ' ' } else { c }).take(max_chars).collect()
}
