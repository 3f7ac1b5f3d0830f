//! The rows of a CSV file, whichever delimiter its spreadsheet used.

use std::collections::HashMap;

use super::table::Row;
use crate::DocumentError;
use crate::error::damaged;
use crate::read::workbook::Cell;

/// In a tie the last wins: a comma is the likeliest to be part of a value.
const DELIMITERS: [u8; 4] = *b",|;\t";
const SAMPLE_ROWS: usize = 100;

fn records(text: &str, delimiter: u8) -> csv::StringRecordsIntoIter<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes()).into_records()
}

/// How many rows this delimiter splits into the same number of fields.
fn fit(text: &str, delimiter: u8) -> usize {
    let mut rows_by_width = HashMap::<usize, usize>::new();
    for record in records(text, delimiter).take(SAMPLE_ROWS).flatten().filter(|record| record.len() > 1) {
        *rows_by_width.entry(record.len()).or_default() += 1;
    }
    rows_by_width.into_values().max().unwrap_or(0)
}

pub(super) fn rows(text: &str) -> Result<(Vec<Row>, u8), DocumentError> {
    // Excel's own way to name the delimiter.
    let (named, skipped) = match text.as_bytes() {
        [b's', b'e', b'p', b'=', delimiter, b'\n', ..] => (Some(*delimiter), 1),
        _ => (None, 0),
    };
    let best = DELIMITERS.into_iter().map(|delimiter| (fit(text, delimiter), delimiter)).max_by_key(|(fit, _)| *fit);
    let delimiter = named.or(best.filter(|(fit, _)| *fit > 0).map(|(_, delimiter)| delimiter)).unwrap_or(b',');
    let (mut rows, mut unclosed) = (Vec::new(), None);
    for record in records(text, delimiter).skip(skipped) {
        let record = record.map_err(damaged)?;
        let line = record.position().map_or(0, |position| position.line() as usize);
        unclosed = record.iter().next_back().is_some_and(|field| field.contains('\n')).then_some(line);
        if record.iter().any(|field| !field.trim().is_empty()) {
            let cell = |field: &str| if field.is_empty() { Cell::Empty } else { Cell::Text(field.to_owned()) };
            rows.push((line, record.iter().map(str::trim).map(cell).collect()));
        }
    }
    match unclosed.filter(|_| !text.trim_end().ends_with('"')) {
        Some(line) => Err(damaged(format!("a quote on line {line} is never closed"))),
        None => Ok((rows, delimiter)),
    }
}
