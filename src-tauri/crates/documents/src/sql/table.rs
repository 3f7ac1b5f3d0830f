//! Finds the header among a sheet's rows, and puts the rest into the database.

use std::collections::HashSet;

use rusqlite::{Connection, params_from_iter};
use rust_xlsxwriter::utility::column_number_to_name;

use super::DecimalMark;
use super::column::{Column, Convention, is_number, marks};
use crate::error::invalid;
use crate::read::workbook::Cell;
use crate::{DocumentError, excerpt};

const HEADER_SEARCH_ROWS: usize = 30;
/// SQLite's own limit.
const MAX_COLUMNS: usize = 2_000;

/// With its number in the file.
pub(super) type Row = (usize, Vec<Cell>);

pub(super) struct Table {
    pub name: String,
    pub columns: Vec<Column>,
    pub rows: usize,
    pub notes: Vec<String>,
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(super) fn unique_name(wanted: &str, taken: &mut HashSet<String>) -> String {
    let wanted = excerpt(&wanted.split_whitespace().collect::<Vec<_>>().join(" "), 100);
    // SQLite keeps such names for itself.
    let wanted = if wanted.to_lowercase().starts_with("sqlite_") { format!("_{wanted}") } else { wanted };
    let mut names = std::iter::once(wanted.clone()).chain((2..).map(|count| format!("{wanted}_{count}")));
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}

fn filled(cells: &[Cell]) -> impl Iterator<Item = &Cell> {
    cells.iter().filter(|cell| **cell != Cell::Empty)
}

fn text(cell: &Cell) -> Option<&str> {
    if let Cell::Text(text) = cell { Some(text) } else { None }
}

/// The first row that is about as full as any, which passes over titles. `None` if the first row is data.
fn header_index(rows: &[Row]) -> Option<usize> {
    let widths: Vec<usize> = rows.iter().take(HEADER_SEARCH_ROWS).map(|(_, cells)| filled(cells).count()).collect();
    let widest = *widths.iter().max()?;
    let first = widths.iter().position(|width| width * 2 > widest)?;
    let has_words = rows[first].1.iter().filter_map(text).any(|text| !is_number(text));
    if has_words { Some(first) } else { first.checked_sub(1) }
}

impl Table {
    /// `None` if there are no rows. A sheet has no `delimiter`.
    pub fn load(
        name: String,
        mut rows: Vec<Row>,
        delimiter: Option<u8>,
        chosen: Option<DecimalMark>,
        database: &mut Connection,
    ) -> Result<Option<Self>, DocumentError> {
        let Some(width) = rows.iter().map(|(_, cells)| cells.len()).max() else { return Ok(None) };
        if width > MAX_COLUMNS {
            return Err(DocumentError::TooLarge(format!("\"{name}\" has more than {MAX_COLUMNS} columns")));
        }
        let index = header_index(&rows);
        let header = index.and_then(|index| rows.drain(..=index).next_back());
        let mut notes = Vec::new();
        if let (Some(1..), Some((number, _))) = (index, &header) {
            notes.push(format!(
                "the header of \"{name}\" is taken to be row {number}, and what is above it is left out"
            ));
        }
        let header = header.map(|(_, cells)| cells).unwrap_or_default();
        let overflows = |(_, cells): &&Row| filled(cells.get(header.len()..).unwrap_or_default()).next().is_some();
        if let Some((line, _)) = rows.iter().find(overflows).filter(|_| delimiter.is_some() && index.is_some()) {
            return Err(invalid(format!(
                "line {line} has more values than the header has names; put quotes around a value that holds the delimiter"
            )));
        }
        let before = rows.len();
        rows.retain(|(_, cells)| *cells != header);
        if rows.len() < before {
            notes.push(format!("rows of \"{name}\" that repeat its header are left out"));
        }
        let is_total = |(_, cells): &&Row| {
            let label = filled(cells).next().and_then(text).unwrap_or_default().trim_end_matches(':');
            ["total", "totals", "grand total", "subtotal", "sum"].iter().any(|word| word.eq_ignore_ascii_case(label))
        };
        if let Some((number, _)) = rows.iter().find(is_total) {
            notes.push(format!("row {number} of \"{name}\" looks like a total; leave it out of sums and counts"));
        }

        let cells_of = |index: usize| rows.iter().filter_map(move |(number, cells)| Some((*number, cells.get(index)?)));
        let mut used: Vec<_> =
            (0..width).flat_map(|index| marks(cells_of(index).filter_map(|(_, c)| text(c)))).collect();
        used.dedup();
        let elsewhere = used.first().copied().filter(|_| used.len() == 1);
        let convention = Convention { chosen, elsewhere, is_comma_separated: delimiter == Some(b',') };
        let (mut indexes, mut columns, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
        for index in 0..width.max(header.len()) {
            let cells: Vec<_> = cells_of(index).filter(|(_, cell)| **cell != Cell::Empty).collect();
            let title = header.get(index).map(Cell::shown).filter(|title| !title.trim().is_empty());
            if let Some(title) = title.or_else(|| (!cells.is_empty()).then(|| column_number_to_name(index as u16))) {
                indexes.push(index);
                columns.push(Column::new(unique_name(&title, &mut taken), &cells, convention));
            }
        }
        let table = Self { name, columns, rows: rows.len(), notes };
        table.insert(rows, &indexes, database).map_err(invalid)?;
        Ok(Some(table))
    }

    fn insert(&self, rows: Vec<Row>, indexes: &[usize], database: &mut Connection) -> rusqlite::Result<()> {
        let transaction = database.transaction()?;
        transaction.execute(&format!("CREATE TABLE {}", self.outline()), [])?;
        let places = vec!["?"; indexes.len()].join(",");
        let mut insert = transaction.prepare(&format!("INSERT INTO {} VALUES ({places})", quoted(&self.name)))?;
        for (_, mut cells) in rows {
            let cells = indexes.iter().map(|&index| cells.get_mut(index).map(std::mem::take).unwrap_or_default());
            insert.execute(params_from_iter(cells.zip(&self.columns).map(|(cell, column)| column.value(cell))))?;
        }
        drop(insert);
        transaction.commit()
    }

    pub fn outline(&self) -> String {
        let columns = self.columns.iter().map(|column| format!("{} {}", quoted(&column.name), column.sql_type));
        format!("{}({})", quoted(&self.name), columns.collect::<Vec<_>>().join(", "))
    }
}
