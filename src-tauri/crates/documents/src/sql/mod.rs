//! Read-only SQL: the file is copied into a database in memory, which is then locked to everything but `SELECT`.

mod column;
mod delimited;
mod number;
mod table;

use std::collections::HashSet;
use std::fmt;
use std::sync::mpsc;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::number::DecimalMark;
use self::table::{Table, unique_name};
use crate::error::{damaged, invalid};
use crate::read::{Opened, open};
use crate::{Document, DocumentError, MAX_ANSWER_ROWS, MIN_PART_CHARS, excerpt, rounded};

const MAX_VALUE_BYTES: i32 = 16 << 20;
const MAX_NOTES: usize = 10;
/// The whole numbers that a float holds exactly.
const MAX_EXACT: f64 = (1u64 << 53) as f64;

/// Displays as a Markdown table with its notes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// Whether the query has more rows than these.
    pub is_cut: bool,
    /// What could make the answer misleading, such as text in a column of numbers.
    pub notes: Vec<String>,
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows.iter().map(|row| row.iter().map(shown).collect());
        out.write_str(&crate::table(&std::iter::once(self.columns.clone()).chain(rows).collect::<Vec<_>>()))?;
        match self.rows.len() {
            count if self.is_cut => {
                write!(out, "\n(Only the first {count} rows. Aggregate, or use LIMIT and OFFSET.)")?
            }
            0 => out.write_str("\n(No rows.)")?,
            _ => {}
        }
        self.notes.iter().try_for_each(|note| write!(out, "\nNote: {note}."))
    }
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| if value.is_null() { "NULL".to_owned() } else { value.to_string() }, str::to_owned)
}

pub(crate) fn answer(
    document: Document,
    query: &str,
    decimal_mark: Option<DecimalMark>,
    max_chars: usize,
) -> Result<Answer, DocumentError> {
    let max_chars = max_chars.max(MIN_PART_CHARS);
    let mut database = Connection::open_in_memory().map_err(invalid)?;
    let tables = load(document, decimal_mark, &mut database)?;
    if query.trim().is_empty() {
        return Ok(describe(&tables, max_chars));
    }
    let explain = |cause: rusqlite::Error| {
        let cause = match cause {
            rusqlite::Error::SqlInputError { msg, .. } => msg,
            rusqlite::Error::InvalidQuery => "only a SELECT can be run".to_owned(),
            _ if cause.sqlite_error_code() == Some(rusqlite::ErrorCode::AuthorizationForStatementDenied) => {
                "only a SELECT can be run".to_owned()
            }
            _ => cause.to_string(),
        };
        let outline = tables.iter().map(Table::outline).collect::<Vec<_>>().join("; ");
        invalid(format!("{}. The tables are: {}", excerpt(&cause, 200), excerpt(&outline, max_chars - 250)))
    };
    let reads = lock(&mut database).map_err(invalid)?;
    let mut statement = database.prepare(query).map_err(explain)?;
    // VACUUM does not pass the authorizer until it runs.
    if !statement.readonly() || statement.column_count() == 0 {
        return Err(explain(rusqlite::Error::InvalidQuery));
    }

    let reads: HashSet<(String, String)> = reads.try_iter().collect();
    let columns: Vec<String> = statement.column_names().map(|name| excerpt(name, 100)).collect();
    let mut answer = Answer { columns, ..Answer::default() };
    for table in tables.iter().filter(|table| reads.iter().any(|(name, _)| *name == table.name)) {
        answer.notes.extend(table.notes.iter().cloned());
        for column in table.columns.iter().filter(|column| reads.contains(&(table.name.clone(), column.name.clone()))) {
            match &column.note {
                Some(note) if column.is_ambiguous => return Err(invalid(note)),
                note => answer.notes.extend(note.clone()),
            }
        }
    }
    answer.notes.truncate(MAX_NOTES);

    let (width, mut room) = (answer.columns.len(), max_chars.saturating_sub(answer.to_string().chars().count() + 80));
    let mut rows = statement.query([]).map_err(explain)?;
    while let Some(row) = rows.next().map_err(explain)? {
        let values = (0..width).map(|index| row.get_ref(index).map(|value| to_json(value, max_chars / 4)));
        if !answer.push(values.collect::<Result<_, _>>().map_err(explain)?, &mut room) {
            break;
        }
    }
    Ok(answer)
}

impl Answer {
    /// Whether the row fitted.
    fn push(&mut self, row: Vec<Value>, room: &mut usize) -> bool {
        let left = room.checked_sub(crate::table_row(row.iter().map(shown)).chars().count() + 1);
        match left.filter(|_| self.rows.len() < MAX_ANSWER_ROWS) {
            Some(left) => {
                *room = left;
                self.rows.push(row);
            }
            None => self.is_cut = true,
        }
        !self.is_cut
    }
}

fn load(document: Document, mark: Option<DecimalMark>, database: &mut Connection) -> Result<Vec<Table>, DocumentError> {
    let mut tables = Vec::new();
    match open(document)? {
        Opened::Plain(_) => {
            let (rows, delimiter) = delimited::rows(&document.text())?;
            tables.extend(Table::load("data".to_owned(), rows, Some(delimiter), mark, database)?);
        }
        Opened::Workbook(mut workbook) => {
            let mut taken = HashSet::new();
            for (sheet, _) in workbook.sheets() {
                let mut rows = Vec::new();
                workbook.rows(&sheet, |number, cells| {
                    rows.push((number, cells));
                    Ok::<(), DocumentError>(())
                })?;
                tables.extend(Table::load(unique_name(&sheet, &mut taken), rows, None, mark, database)?);
            }
        }
        _ => return Err(DocumentError::Unsupported("SQL needs a CSV file or a workbook".to_owned())),
    }
    if tables.is_empty() { Err(damaged("it holds no rows")) } else { Ok(tables) }
}

/// The receiver learns each table and column that a statement reads.
fn lock(database: &mut Connection) -> rusqlite::Result<mpsc::Receiver<(String, String)>> {
    database.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA query_only = ON")?;
    // Or a misspelt "column" is taken for a string, and sums to 0.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    database.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    database.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
    let (sender, receiver) = mpsc::channel();
    database.authorizer(Some(move |context: AuthContext<'_>| match context.action {
        AuthAction::Read { table_name, column_name } => {
            let _ = sender.send((table_name.to_owned(), column_name.to_owned()));
            Authorization::Allow
        }
        AuthAction::Function { function_name: "load_extension" } => Authorization::Deny,
        AuthAction::Select | AuthAction::Recursive | AuthAction::Function { .. } => Authorization::Allow,
        _ => Authorization::Deny,
    }))?;
    Ok(receiver)
}

fn describe(tables: &[Table], max_chars: usize) -> Answer {
    let notes = tables.iter().flat_map(|table| table.notes.iter().chain(table.columns.iter().flat_map(|c| &c.note)));
    let mut answer = Answer {
        columns: ["table", "rows", "column", "type", "example"].map(str::to_owned).into(),
        notes: notes.take(MAX_NOTES).cloned().collect(),
        ..Answer::default()
    };
    let mut room = max_chars.saturating_sub(answer.to_string().chars().count() + 80);
    for (table, column) in tables.iter().flat_map(|table| table.columns.iter().map(move |column| (table, column))) {
        let (name, example) = (column.name.as_str(), column.example.as_str());
        let row =
            vec![table.name.as_str().into(), table.rows.into(), name.into(), column.sql_type.into(), example.into()];
        if !answer.push(row, &mut room) {
            break;
        }
    }
    answer
}

fn to_json(value: ValueRef, max_chars: usize) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) if !number.is_finite() => number.to_string().into(),
        ValueRef::Real(number) => match rounded(number) {
            whole if whole.fract() == 0.0 && whole.abs() < MAX_EXACT => (whole as i64).into(),
            number => number.into(),
        },
        ValueRef::Text(text) => match String::from_utf8_lossy(text) {
            text if text.chars().nth(max_chars).is_some() => excerpt(&text, max_chars).into(),
            text => text.into(),
        },
        ValueRef::Blob(bytes) => format!("({} bytes)", bytes.len()).into(),
    }
}
