//! The tools for numbers, tables, documents and calendars.

use jiff::ToSpan;
use jiff::civil::{Date, DateTime};
use reins_calendar::{Proposal, Slot};
use reins_documents::{Cursor, DecimalMark, Document, DocumentError, Reading, Sheet, write_docx, write_xlsx};
use serde::Deserialize;
use serde_json::{from_value, json};

use super::look::read;
use super::write::compose;
use super::{Bench, Refusal, Tool, object};
use crate::action::Action;
use crate::budget::today;
use crate::consult::Consult;
use crate::documents::{Reader, Wanted};
use crate::phrase::new_id;

const MAX_PREVIEW_CHARS: usize = 2 << 20;

#[derive(Deserialize)]
struct Sum {
    expression: String,
}

#[derive(Deserialize)]
struct Sql {
    path: String,
    #[serde(default)]
    sql: String,
    decimal_mark: Option<DecimalMark>,
}

#[derive(Deserialize)]
struct Prose {
    path: String,
    markdown: String,
}

#[derive(Deserialize)]
struct Workbook {
    path: String,
    sheets: Vec<Sheet>,
}

#[derive(Deserialize)]
struct Days {
    path: Option<String>,
    first: Option<Date>,
    last: Option<Date>,
}

#[derive(Deserialize)]
struct NewEvent {
    path: String,
    title: String,
    start: String,
    end: Option<String>,
    zone: Option<String>,
    #[serde(default)]
    place: String,
    #[serde(default)]
    notes: String,
    repeat: Option<String>,
    #[serde(default)]
    attendees: Vec<String>,
}

pub const CALCULATE: Tool = Tool {
    name: "calculate",
    description: "Compute arithmetic, units or dates. Never guess a number.",
    parameters: || object(&["expression"], json!({ "expression": { "type": "string" } })),
    is_rare: false,
    switch: None,
    prepare: |_, arguments| Ok(Action::Consult(Consult::Calculation(from_value::<Sum>(arguments)?.expression))),
};

pub const QUERY_TABLE: Tool = Tool {
    name: "query_table",
    description: "Run one SQLite SELECT over a CSV file, as the table data, or a workbook, with a table for each sheet. \
        Without sql, it lists the columns.",
    parameters: || {
        let (text, mark) = (json!({ "type": "string" }), json!({ "type": "string", "enum": ["point", "comma"] }));
        object(&["path"], json!({ "path": text, "sql": text, "decimal_mark": mark }))
    },
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let Sql { path, sql, decimal_mark } = from_value(arguments)?;
        read(bench, &path, Wanted::Sql { query: sql, decimal_mark })
    },
};

pub const WRITE_DOCUMENT: Tool = Tool {
    name: "write_document",
    description: "Write a Word file (.docx) from Markdown.",
    parameters: || {
        object(&["path", "markdown"], json!({ "path": { "type": "string" }, "markdown": { "type": "string" } }))
    },
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let asked: Prose = from_value(arguments)?;
        office_file(bench, &asked.path, "docx", write_docx(&asked.markdown))
    },
};

pub const WRITE_SPREADSHEET: Tool = Tool {
    name: "write_spreadsheet",
    description: "Write an Excel workbook (.xlsx). The first row is the header. A cell is text, a number, \
        {\"date\": \"2027-01-31\"} or {\"formula\": \"=SUM(B2:B9)\"}.",
    parameters: || {
        let rows = json!({ "type": "array", "items": { "type": "array", "items": {} } });
        let sheet = object(&["name", "rows"], json!({ "name": { "type": "string" }, "rows": rows }));
        object(
            &["path", "sheets"],
            json!({ "path": { "type": "string" }, "sheets": { "type": "array", "items": sheet } }),
        )
    },
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let asked: Workbook = from_value(arguments)?;
        office_file(bench, &asked.path, "xlsx", write_xlsx(&asked.sheets))
    },
};

pub const READ_CALENDAR: Tool = Tool {
    name: "read_calendar",
    description: "List the events in an .ics file or, without a path, in the user's calendars. first and last are days, \
        as YYYY-MM-DD; by default the next two weeks.",
    parameters: || {
        let text = json!({ "type": "string" });
        object(&[], json!({ "path": text, "first": text, "last": text }))
    },
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let asked: Days = from_value(arguments)?;
        let first = asked.first.unwrap_or_else(|| today(&bench.core.zone()));
        let last = asked.last.unwrap_or_else(|| first.saturating_add(13.days()));
        match asked.path.filter(|path| !path.is_empty()) {
            Some(url) if url.contains("://") => {
                super::web::fetch(bench, &url.replacen("webcal:", "https:", 1), Wanted::Days { first, last })
            }
            Some(path) => read(bench, &path, Wanted::Days { first, last }),
            None => Ok(Action::Consult(Consult::Subscriptions { first, last })),
        }
    },
};

pub const PROPOSE_EVENT: Tool = Tool {
    name: "propose_event",
    description: "Write an event as an .ics file, which the user opens to add it to a calendar. start and end are \
        YYYY-MM-DDTHH:MM, or YYYY-MM-DD for whole days. zone is an IANA name, and repeat an RRULE.",
    parameters: || {
        let (text, list) = (json!({ "type": "string" }), json!({ "type": "array", "items": { "type": "string" } }));
        object(
            &["path", "title", "start"],
            json!({ "path": text, "title": text, "start": text, "end": text, "zone": text, "place": text, "notes": text, "repeat": text, "attendees": list }),
        )
    },
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let NewEvent { path, title, start, end, zone, place, notes, repeat, attendees } = from_value(arguments)?;
        require_ending(&path, "ics")?;
        let zone =
            zone.or_else(|| bench.core.zone().iana_name().map(str::to_owned)).unwrap_or_else(|| "UTC".to_owned());
        let slot = slot(&start, end.as_deref(), zone)
            .map_err(|error| Refusal::Malformed(format!("start or end is wrong: {error}")))?;
        let when = match &slot {
            Slot::Timed { start, end, zone } => {
                format!("{} to {}, {zone}", start.strftime("%a %Y-%m-%d %H:%M"), end.strftime("%a %Y-%m-%d %H:%M"))
            }
            Slot::AllDay { first, last } => {
                format!("{} to {}, all day", first.strftime("%a %Y-%m-%d"), last.strftime("%a %Y-%m-%d"))
            }
        };
        let lines = [
            title.clone(),
            when,
            repeat.clone().unwrap_or_default(),
            place.clone(),
            attendees.join(", "),
            notes.clone(),
        ];
        let text = lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        let uid = format!("{}{}@reins", new_id(), new_id());
        let bytes = Proposal { title, slot, place, notes, repeat, attendees }.write(&uid, jiff::Timestamp::now());
        compose(bench, &path, &bytes.map_err(|error| error.to_string())?, text)
    },
};

fn slot(start: &str, end: Option<&str>, zone: String) -> Result<Slot, jiff::Error> {
    if !start.contains(':') {
        return Ok(Slot::AllDay { first: start.parse()?, last: end.unwrap_or(start).parse()? });
    }
    let start: DateTime = start.parse()?;
    Ok(Slot::Timed { start, end: end.map_or_else(|| start.checked_add(1.hour()), str::parse)?, zone })
}

fn require_ending(path: &str, ending: &str) -> Result<(), String> {
    let has_it = std::path::Path::new(path).extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    has_it.then_some(()).ok_or_else(|| format!("the path has to end in .{ending}"))
}

/// The approval shows what the reader finds in the very bytes that will be written.
fn office_file(
    bench: &mut Bench,
    path: &str,
    ending: &str,
    bytes: Result<Vec<u8>, DocumentError>,
) -> Result<Action, Refusal> {
    require_ending(path, ending)?;
    let bytes = bytes.map_err(|error| error.to_string())?;
    let reader = Reader::new(bench.core, bench.cancel);
    match reader.with_worker(|worker| worker.read(Document::new(&bytes, path), Cursor::default(), MAX_PREVIEW_CHARS))? {
        Reading::Text(part) if part.next.is_none() => compose(bench, path, &bytes, part.text),
        _ => Err("it is too long to show for approval; write it as several files".to_owned().into()),
    }
}
