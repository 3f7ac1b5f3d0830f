//! The one reader. Each format writes numbered lines to an [`Output`], which stops it once it has enough.

mod cursor;
mod docx;
mod finder;
mod html;
mod package;
mod pager;
mod pdf;
mod pptx;
pub(crate) mod workbook;

use serde::{Deserialize, Serialize};

pub use self::cursor::Cursor;
use self::finder::Finder;
pub use self::finder::{Found, Passage};
use self::package::Package;
use self::pager::Pager;
use self::workbook::Workbook;
use crate::document::Format;
use crate::error::invalid;
use crate::{Document, DocumentError, Kind, MIN_PART_CHARS};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    Text(Part),
    Image { media_type: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub kind: Kind,
    pub text: String,
    /// How many pages, sheets or slides the document has; 1 for the other kinds.
    pub sections: usize,
    /// `None` at the end of the document.
    pub next: Option<Cursor>,
}

/// Why a format stopped before its end.
pub(crate) enum Stop {
    Full,
    Failed(DocumentError),
}

impl From<DocumentError> for Stop {
    fn from(error: DocumentError) -> Self {
        Self::Failed(error)
    }
}

struct Line<'a> {
    at: Cursor,
    /// Such as "Page 3 of 12". Empty where the format has no sections.
    section: &'a str,
    text: &'a str,
}

struct Output<'a> {
    from: Cursor,
    sections: usize,
    label: String,
    /// Where the next line goes.
    at: Cursor,
    take: &'a mut dyn FnMut(Line) -> Result<(), Stop>,
}

impl Output<'_> {
    /// The numbers of the sections that are wanted, out of `count`.
    fn wanted(&mut self, count: usize) -> std::ops::RangeInclusive<usize> {
        self.sections = count.max(1);
        self.from.section..=count
    }

    fn begin(&mut self, section: usize, label: String) {
        (self.at, self.label) = (Cursor { section, ..Cursor::default() }, label);
    }

    fn write(&mut self, text: &str) -> Result<(), Stop> {
        for mut text in text.split('\n') {
            let mut at = self.at;
            self.at.line += 1;
            match (at.section, at.line).cmp(&(self.from.section, self.from.line)) {
                std::cmp::Ordering::Less => continue,
                std::cmp::Ordering::Equal => (at, text) = (self.from, split_at_char(text, self.from.column).1),
                std::cmp::Ordering::Greater => {}
            }
            (self.take)(Line { at, section: &self.label, text })?;
        }
        Ok(())
    }
}

fn split_at_char(text: &str, chars: usize) -> (&str, &str) {
    text.split_at(text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at))
}

pub(crate) enum Opened<'a> {
    Plain(Kind),
    Html,
    Pdf,
    Docx(Package<'a>),
    Pptx(Package<'a>),
    Workbook(Box<Workbook<'a>>),
}

pub(crate) fn open(document: Document<'_>) -> Result<Opened<'_>, DocumentError> {
    Ok(match document.format()? {
        Format::Plain(kind) => Opened::Plain(kind),
        Format::Html => Opened::Html,
        Format::Pdf => Opened::Pdf,
        Format::Image(_) => return Err(DocumentError::Unsupported("the file is an image, which has no text".into())),
        Format::Compound => Opened::Workbook(Box::new(Workbook::from_compound_file(document.bytes)?)),
        Format::Zip => {
            let mut package = Package::open(document.bytes)?;
            match package.main_part()? {
                main if main.starts_with("word/") => Opened::Docx(package),
                main if main.starts_with("ppt/") => Opened::Pptx(package),
                main => Opened::Workbook(Box::new(Workbook::from_zip(document.bytes, &mut package, &main)?)),
            }
        }
    })
}

/// Gives `take` each line from `from` on. Returns the kind, and the number of sections.
fn walk(
    document: Document,
    from: Cursor,
    take: &mut dyn FnMut(Line) -> Result<(), Stop>,
) -> Result<(Kind, usize), DocumentError> {
    let output = &mut Output { from, sections: 1, label: String::new(), at: Cursor::default(), take };
    let (kind, ending) = match open(document)? {
        Opened::Plain(kind) => (kind, document.text().lines().try_for_each(|line| output.write(line))),
        Opened::Html => (Kind::Html, output.write(&html::to_markdown(&document.text()))),
        Opened::Pdf => (Kind::Pdf, pdf::read(document.bytes, output)),
        Opened::Docx(package) => (Kind::Docx, docx::read(package, output)),
        Opened::Pptx(package) => (Kind::Pptx, pptx::read(package, output)),
        Opened::Workbook(mut workbook) => (Kind::Workbook, workbook::read(&mut workbook, output)),
    };
    match ending {
        Err(Stop::Failed(error)) => Err(error),
        _ if from.section > output.sections => Err(invalid(format!(
            "the document has no page, sheet or slide {}; the last is {}",
            from.section, output.sections
        ))),
        _ => Ok((kind, output.sections)),
    }
}

pub(crate) fn part(document: Document, from: Cursor, max_chars: usize) -> Result<Reading, DocumentError> {
    if let Format::Image(media_type) = document.format()? {
        return Ok(Reading::Image { media_type: media_type.to_owned() });
    }
    let mut pager = Pager::new(max_chars.max(MIN_PART_CHARS));
    let (kind, sections) = walk(document, from, &mut |line| pager.take(line))?;
    if pager.text.is_empty() && from != Cursor::default() {
        return Err(invalid(format!("the document ends before {from}")));
    }
    Ok(Reading::Text(Part { kind, text: pager.text, sections, next: pager.next }))
}

pub(crate) fn search(document: Document, query: &str, from: Cursor, max_chars: usize) -> Result<Found, DocumentError> {
    let mut finder = Finder::new(query, max_chars.max(MIN_PART_CHARS))?;
    // A sentence runs on over the lines of a page or a text file. A row or a paragraph is one line.
    let wraps = matches!(document.format()?, Format::Pdf | Format::Plain(Kind::Text | Kind::Markdown));
    walk(document, from, &mut |line| finder.take(line, wraps))?;
    Ok(finder.found)
}
