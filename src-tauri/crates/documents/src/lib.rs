//! Reads, searches, queries and writes documents, and does sums. Every call blocks.
//!
//! Whatever could crash, hang or bloat runs in a child process, through a [`Worker`]. All that comes back from a
//! document is outside text, the errors included: they can quote a cell or a name.

mod calculate;
mod document;
mod error;
mod read;
#[cfg(feature = "test-samples")]
pub mod samples;
mod sql;
mod worker;
mod write;

use std::time::Duration;

pub use document::{Document, Kind};
pub use error::DocumentError;
pub use read::{Cursor, Found, Part, Passage, Reading};
pub use sql::{Answer, DecimalMark};
pub use worker::{WORKER_ARGUMENT, Worker, run_worker};
pub use write::{Sheet, write_docx, write_xlsx};

pub const MAX_DOCUMENT_BYTES: usize = 100 << 20;
/// What the parts of a DOCX, XLSX or PPTX file may add up to.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// Levels of XML read, and of lists and quotes written.
const MAX_NESTING: usize = 200;
pub const TIME_LIMIT: Duration = Duration::from_secs(30);
const CALCULATION_TIME_LIMIT: Duration = Duration::from_secs(5);
const MEMORY_LIMIT_BYTES: usize = 1 << 30;
/// A smaller `max_chars` is raised to this, so that a marker and a passage always fit.
const MIN_PART_CHARS: usize = 1_000;
pub const MAX_ANSWER_ROWS: usize = 500;
/// For an expression, and for its result.
const MAX_CALCULATION_CHARS: usize = 2_000;

/// At most `chars` characters on one line, for quoting outside text.
fn excerpt(text: &str, chars: usize) -> String {
    let mut kept: String = text.chars().take(chars).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(chars).is_some() {
        kept.push('…');
    }
    kept
}

/// Rounds to the 15 digits that a spreadsheet shows, so that 0.1 + 0.2 is 0.3.
fn rounded(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

/// One row of a Markdown table.
fn table_row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut row = String::from("|");
    for cell in cells {
        let cell = cell.as_ref().trim().replace('|', "\\|").replace("\r\n", "\n").replace(['\n', '\r'], "<br>");
        row.extend([" ", &cell, " |"]);
    }
    row
}

/// A Markdown table whose first row is its header.
fn table(rows: &[Vec<String>]) -> String {
    let mut lines: Vec<String> = rows.iter().map(table_row).collect();
    if let Some(header) = rows.first() {
        lines.insert(1, table_row(header.iter().map(|_| "---")));
    }
    lines.join("\n")
}
