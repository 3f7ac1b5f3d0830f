//! Decides what a column holds from all of its values, and says so where that is in doubt.

use std::collections::BTreeSet;

use jiff::civil::Date;
use rusqlite::types::Value;

use super::number::{self, DecimalMark};
use crate::excerpt;
use crate::read::workbook::Cell;

const MISSING: [&str; 9] = ["-", "–", "—", "na", "n/a", "#n/a", "null", "none", "nan"];
const DATE_FORMATS: [&str; 16] = [
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%Y/%m/%d",
    "%Y-%m-%d",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d.%m.%y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
];

/// What is known of the decimal mark from outside a column.
#[derive(Clone, Copy)]
pub(super) struct Convention {
    pub chosen: Option<DecimalMark>,
    /// The only mark that the table's other numbers use.
    pub elsewhere: Option<DecimalMark>,
    pub is_comma_separated: bool,
}

enum Content {
    Text,
    Numbers(DecimalMark),
    Dates(&'static str),
}

pub(super) struct Column {
    pub name: String,
    pub sql_type: &'static str,
    pub example: String,
    pub note: Option<String>,
    /// A query that reads it is refused, with the note.
    pub is_ambiguous: bool,
    content: Content,
}

fn is_missing(text: &str) -> bool {
    MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(text))
}

fn date(text: &str, format: &str) -> Option<Date> {
    Date::strptime(format, text).ok().filter(|date| date.year() >= 1000)
}

pub(super) fn is_number(text: &str) -> bool {
    number::parse(text, DecimalMark::Point).or_else(|| number::parse(text, DecimalMark::Comma)).is_some()
}

/// The marks that these texts need, if most of them are numbers.
pub(super) fn marks<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Vec<DecimalMark> {
    let mut marks = Vec::new();
    for mark in texts.clone().filter_map(number::implied_mark) {
        if !marks.contains(&mark) {
            marks.push(mark);
        }
    }
    let is_numeric = || texts.clone().filter(|text| is_number(text)).count() * 2 >= texts.count();
    if marks.is_empty() || is_numeric() { marks } else { Vec::new() }
}

impl Column {
    /// `cells` come with their row numbers.
    pub fn new(name: String, cells: &[(usize, &Cell)], convention: Convention) -> Self {
        let example = cells.iter().map(|(_, cell)| cell.shown()).find(|shown| !shown.is_empty()).unwrap_or_default();
        let (example, content) = (excerpt(&example, 40), Content::Text);
        let mut column = Self { name, sql_type: "TEXT", example, note: None, is_ambiguous: false, content };
        let texts = cells.iter().filter_map(|(row, cell)| match cell {
            Cell::Text(text) if !is_missing(text) => Some((*row, text.as_str())),
            _ => None,
        });
        let texts: Vec<(usize, &str)> = texts.collect();
        let typed = cells.iter().filter(|(_, cell)| matches!(cell, Cell::Number(_) | Cell::Percent(_))).count();
        let written = texts.iter().filter(|(_, text)| is_number(text)).count();

        if texts.iter().any(|(_, text)| number::is_code(text)) {
            if let Some(&amount) = texts.iter().find(|(_, text)| text.contains(',') && is_number(text)) {
                column.remark(amount, "is kept as text, because the column also holds codes such as 007");
            }
        } else if typed + written > 0 && (typed + written) * 2 >= typed + texts.len() {
            column.settle_numbers(&texts, convention);
        } else if let Some(&example) = texts.iter().find(|(_, text)| text.contains(|c: char| c.is_ascii_digit())) {
            column.settle_dates(&texts, texts.iter().copied().find(|(_, text)| is_number(text)).unwrap_or(example));
        }
        if let Some((row, cell)) = cells.iter().find(|(_, cell)| matches!(cell, Cell::Formula(_))) {
            column.remark(
                (*row, &cell.shown()),
                "has never been computed, so it is NULL; save the file from a spreadsheet",
            );
        }
        column
    }

    fn remark(&mut self, (row, text): (usize, &str), what: &str) {
        self.note.get_or_insert_with(|| {
            format!("in column \"{}\", \"{}\" (row {row}) {what}", self.name, excerpt(text, 40))
        });
    }

    fn settle_numbers(&mut self, texts: &[(usize, &str)], convention: Convention) {
        let own = marks(texts.iter().map(|(_, text)| *text));
        let known = match own.as_slice() {
            [] => convention.chosen.or(convention.elsewhere),
            [only] => Some(*only),
            _ => convention.chosen,
        };
        // A file that uses commas between values uses points within them.
        let is_doubtful = |text: &str| {
            let is_plain = own.is_empty() && convention.is_comma_separated && !text.contains(',');
            !is_plain && number::parse(text, DecimalMark::Point) != number::parse(text, DecimalMark::Comma)
        };
        if let Some(&doubtful) = texts.iter().find(|(_, text)| known.is_none() && is_doubtful(text)) {
            self.is_ambiguous = true;
            return self.remark(doubtful, "is ambiguous: say whether the decimal mark is a point or a comma");
        }
        let mark = known.unwrap_or(DecimalMark::Point);
        (self.sql_type, self.content) = ("REAL", Content::Numbers(mark));
        let strays: Vec<_> = texts.iter().filter(|(_, text)| number::parse(text, mark).is_none()).collect();
        let currencies: BTreeSet<char> = texts.iter().filter_map(|(_, text)| number::currency(text)).collect();
        if let Some(&&stray) = strays.first() {
            let filter = format!("typeof(\"{}\") = 'real'", self.name);
            self.remark(
                stray,
                &format!("is not a number ({} such in all); leave those out with {filter}", strays.len()),
            );
        } else if currencies.len() > 1 {
            (self.sql_type, self.content) = ("TEXT", Content::Text);
            self.remark(texts[0], "is kept as text, because the column mixes currencies");
        } else if let Some(&percentage) = texts.iter().find(|(_, text)| text.ends_with('%')) {
            self.remark(percentage, "is held as a fraction of 1");
        }
    }

    fn settle_dates(&mut self, texts: &[(usize, &str)], example: (usize, &str)) {
        let fits = |format: &&str| texts.iter().all(|(_, text)| date(text, format).is_some());
        let formats: Vec<&'static str> = DATE_FORMATS.into_iter().filter(fits).collect();
        let agree = |text: &str| formats.windows(2).all(|pair| date(text, pair[0]) == date(text, pair[1]));
        let looks_numeric =
            |text: &str| text.chars().filter(char::is_ascii_digit).count() * 5 >= text.chars().count() * 2;
        match (formats.first(), texts.iter().find(|(_, text)| !agree(text))) {
            (Some(format), None) => {
                self.content = Content::Dates(format);
                self.example = date(example.1, format).map(|date| date.to_string()).unwrap_or_default();
            }
            (_, Some(&doubtful)) => {
                self.remark(
                    doubtful,
                    "could have the day or the month first, so it is text and does not sort as a date",
                );
            }
            _ if looks_numeric(example.1) && example.1.parse::<Date>().is_err() => {
                self.remark(example, "is text, so it does not add up or sort as a number or a date");
            }
            _ => {}
        }
    }

    pub fn value(&self, cell: Cell) -> Value {
        match (cell, &self.content) {
            (Cell::Empty | Cell::Formula(_), _) => Value::Null,
            (Cell::Number(number) | Cell::Percent(number), Content::Numbers(_)) => Value::Real(number),
            (Cell::Text(text), Content::Text) => Value::Text(text),
            (Cell::Text(text), _) if is_missing(&text) => Value::Null,
            (Cell::Text(text), Content::Numbers(mark)) => {
                number::parse(&text, *mark).map_or(Value::Text(text), Value::Real)
            }
            (Cell::Text(text), Content::Dates(format)) => {
                Value::Text(date(&text, format).map_or(text, |date| date.to_string()))
            }
            (cell, _) => Value::Text(cell.shown()),
        }
    }
}
