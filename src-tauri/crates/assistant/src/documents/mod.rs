//! Showing a document to the model, a part at a time. Files, pages, attachments and mail all come through here.

pub mod attachments;
mod calendar;

use jiff::civil::Date;
use reins_documents::{Cursor, DecimalMark, Document, DocumentError, Kind, Part, Reading, Worker};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

pub use self::calendar::agenda;
use crate::action::Outcome;
use crate::core::Core;
use crate::files::TextFile;
use crate::paging::{PAGE_BYTES, Position, page};
use crate::phrase::size;

/// What every provider that takes images accepts.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_IMAGE_BYTES: usize = 5_000_000;

/// What is wanted of a document.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    Page(Position),
    From(Cursor),
    Passages { query: String, from: Cursor },
    Sql { query: String, decimal_mark: Option<DecimalMark> },
    Days { first: Date, last: Date },
}

#[derive(Debug, Clone)]
pub struct Picture {
    pub media_type: String,
    pub bytes: Vec<u8>,
    /// The attachment that it is, so that no copy outlives that.
    pub stored: Option<String>,
}

pub struct Shown {
    pub text: String,
    pub picture: Option<Picture>,
}

impl Shown {
    pub fn outcome(self, summary: String) -> Outcome {
        Outcome { pictures: self.picture.into_iter().collect(), ..Outcome::outside_text(summary, self.text) }
    }
}

impl Wanted {
    pub fn title(&self, name: &str) -> String {
        match self {
            Self::Page(_) | Self::From(_) | Self::Days { .. } => format!("Read {name}"),
            Self::Passages { query, .. } => format!("Search {name} for “{query}”"),
            Self::Sql { .. } => format!("Query {name}"),
        }
    }
}

/// Every call waits for the worker process.
pub struct Reader<'a> {
    pub core: &'a Core,
    pub cancel: &'a CancellationToken,
    pub max_chars: usize,
}

impl<'a> Reader<'a> {
    pub fn new(core: &'a Core, cancel: &'a CancellationToken) -> Self {
        Self { core, cancel, max_chars: PAGE_BYTES }
    }

    pub fn with_worker<T>(&self, work: impl FnOnce(Worker) -> Result<T, DocumentError>) -> Result<T, String> {
        work(Worker::new(&self.core.worker_program, &|| self.cancel.is_cancelled())).map_err(|error| error.to_string())
    }

    /// An error can quote the document.
    pub fn show(&self, document: Document, wanted: &Wanted) -> Result<Shown, String> {
        let text = match wanted {
            // A line of a web page is one of its source, which is what an edit needs.
            Wanted::Page(position) if document.is_plain_text() || matches!(position, Position::Line(_)) => {
                let file = TextFile::decode(document.bytes).ok_or("only a text file has lines; pass page or from")?;
                page(&file.into_plain(), *position)?
            }
            Wanted::Page(Position::Page(number) | Position::Line(number)) => {
                let from = number.max(&1).to_string().parse().map_err(|error: DocumentError| error.to_string())?;
                return self.part(document, from);
            }
            Wanted::From(from) => return self.part(document, *from),
            Wanted::Passages { query, from } => {
                let found = self.with_worker(|worker| worker.search(document, query, *from, self.max_chars))?;
                let passages = found.passages.iter().map(|it| format!("[from {}] {} {}", it.at, it.section, it.text));
                let more = found.next.map(|next| format!("[More matches: pass from \"{next}\".]"));
                let lines: Vec<String> = passages.chain(more).collect();
                if lines.is_empty() { "No passage has all of these words.".to_owned() } else { lines.join("\n") }
            }
            Wanted::Sql { query, decimal_mark } => {
                self.with_worker(|worker| worker.query(document, query, *decimal_mark, self.max_chars))?.to_string()
            }
            Wanted::Days { first, last } => agenda(document.bytes, *first..=*last, &self.core.zone())?,
        };
        Ok(Shown { text, picture: None })
    }

    fn part(&self, document: Document, from: Cursor) -> Result<Shown, String> {
        match self.with_worker(|worker| worker.read(document, from, self.max_chars))? {
            Reading::Text(Part { kind, mut text, next, .. }) => {
                text.extend(next.map(|next| format!("\n[There is more: pass from \"{next}\", or find.]")));
                if kind == Kind::Html {
                    text += "\n[Converted from HTML. Pass line 1 for the source.]";
                }
                Ok(Shown { text, picture: None })
            }
            Reading::Image { media_type } => {
                let picture = Picture::new(media_type, document.bytes.to_vec())?;
                Ok(Shown { text: "It is an image, which follows.".to_owned(), picture: Some(picture) })
            }
        }
    }
}

impl Picture {
    pub fn new(media_type: String, bytes: Vec<u8>) -> Result<Self, String> {
        if !IMAGE_TYPES.contains(&media_type.as_str()) {
            Err(format!("models cannot see {media_type}; save it as PNG or JPEG"))
        } else if bytes.len() > MAX_IMAGE_BYTES {
            Err(format!("the image is over {}; save a smaller copy", size(MAX_IMAGE_BYTES as u64)))
        } else {
            Ok(Self { media_type, bytes, stored: None })
        }
    }
}
