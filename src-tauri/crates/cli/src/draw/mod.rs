//! Turning what the core reports into lines. The left edge says who speaks: `│` the model, `┆` a command's
//! output, `┃` an approval, `›` the user, and any other mark the program.

pub mod action;
pub mod entry;
pub mod plan;
pub mod usage;

use reins_assistant::{Problem, ProblemCode, visible_line};
use unicode_width::UnicodeWidthStr;

use crate::screen::{Line, Tone};

/// A wider cell pushes its own row along, and not the whole column.
const WIDEST_COLUMN: usize = 44;
const PROGRESS_CELLS: usize = 20;

pub type TableRow = Vec<(Tone, String)>;

/// Aligned columns, of which the last wraps. Columns that are empty throughout are left out.
pub fn table(rows: impl IntoIterator<Item = TableRow>) -> Vec<Line> {
    let rows: Vec<TableRow> = rows.into_iter().collect();
    let measure = |text: &str| visible_line(text).width();
    let widest = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|(_, text)| measure(text)).max();
    let widths: Vec<usize> = (0..).map_while(widest).map(|width| width.min(WIDEST_COLUMN)).collect();
    let draw = |row: &TableRow| {
        let last = row.iter().rposition(|(_, text)| !text.is_empty()).unwrap_or_default();
        let (mut line, mut indent) = (Line::default(), 0);
        for (column, (tone, text)) in row.iter().enumerate().take(last + 1) {
            line = line.with(*tone, text);
            if column < last && widths[column] > 0 {
                line = line.with(Tone::Plain, &" ".repeat(widths[column].saturating_sub(measure(text)) + 2));
                indent += widths[column] + 2;
            }
        }
        line.hanging(indent.max(2))
    };
    rows.iter().map(draw).collect()
}

pub fn labelled(label: &str, value: &str) -> TableRow {
    vec![(Tone::Quiet, label.to_owned()), (Tone::Plain, value.to_owned())]
}

pub fn or_else(lines: Vec<Line>, nothing: &str) -> Vec<Line> {
    if lines.is_empty() { vec![hint(nothing)] } else { lines }
}

/// Nothing, if there are no lines.
pub fn headed(heading: &str, lines: Vec<Line>) -> Vec<Line> {
    (!lines.is_empty()).then(|| Line::new(Tone::Strong, heading)).into_iter().chain(lines).collect()
}

/// With a blank row between those that are not empty.
pub fn sections(sections: impl IntoIterator<Item = Vec<Line>>) -> Vec<Line> {
    sections.into_iter().filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join(&Line::default())
}

/// `share` is from 0 to 1. Any share at all fills a cell.
pub fn bar(share: f64, cells: usize) -> String {
    let filled = ((share * cells as f64) as usize).clamp(usize::from(share > 0.0), cells);
    "█".repeat(filled) + &"░".repeat(cells - filled)
}

pub fn progress(percent: u32, label: &str) -> String {
    format!("{} {percent}% · {label}", bar(f64::from(percent) / 100.0, PROGRESS_CELLS))
}

pub fn done(text: &str) -> Line {
    Line::marked(Tone::Good, "✓").with(Tone::Plain, text)
}

pub fn hint(text: &str) -> Line {
    Line::new(Tone::Quiet, text)
}

pub fn warning(text: &str) -> Line {
    Line::marked(Tone::Warning, "!").with(Tone::Warning, text)
}

pub fn problem(problem: &Problem) -> Line {
    match problem.code {
        ProblemCode::NeedsDownload => warning(&problem.message),
        // Only the program's own usage text has lines; a server's message stays on one.
        ProblemCode::BadInput => Line::marked(Tone::Bad, "✗").with_body(Tone::Plain, &problem.message),
        _ => Line::marked(Tone::Bad, "✗").with(Tone::Plain, &problem.message),
    }
}

/// An RFC 3339 time, in the user's zone.
pub fn local_time(time: &str) -> String {
    let local = |time: jiff::Timestamp| {
        time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
    };
    time.parse().map_or_else(|_| time.to_owned(), local)
}
