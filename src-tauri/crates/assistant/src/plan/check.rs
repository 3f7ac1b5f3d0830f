//! What must hold for a step to be done, and finding out whether it does.

use jiff::civil::Date;
use reins_documents::{Cursor, Document, Worker};
use reins_sandbox::files::{FileError, LastLink, is_likely_secret};
use serde::{Deserialize, Serialize};

use crate::core::Core;
use crate::documents::{Reader, Wanted};
use crate::files::{Content, Place, TextFile};
use crate::gate::{Located, Standing};
use crate::paging::PAGE_BYTES;
use crate::shell::Command;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Check {
    Exists { path: String },
    Contains { path: String, text: String },
    Parses { path: String },
    Mailed { to: String },
    Fetched { url: String },
    Command { command: String },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Passes,
    Fails(String),
    CannotRun(String),
}

/// One run of a step's command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckRun {
    pub plan: String,
    pub step: u32,
    /// Otherwise the step is starting.
    pub closes_step: bool,
    pub command: Command,
    /// The starting steps whose commands come next, and what the call has done so far.
    pub waiting: Vec<u32>,
    pub so_far: String,
}

/// What a typed check is held against.
pub struct Scene {
    pub standing: Standing,
    /// The recipients of the mails that were accepted during the plan.
    pub mailed: Vec<String>,
    pub fetched: Vec<String>,
}

impl Check {
    pub fn describe(&self) -> String {
        match self {
            Self::Exists { path } => format!("{path} exists"),
            Self::Contains { path, text } => format!("{path} contains “{text}”"),
            Self::Parses { path } => format!("{path} parses"),
            Self::Mailed { to } => format!("a mail to {to} was accepted"),
            Self::Fetched { url } => format!("{url} was fetched"),
            Self::Command { command } => format!("this command succeeds: {command}"),
        }
    }

    pub fn command(&self) -> Option<&str> {
        if let Self::Command { command } = self { Some(command) } else { None }
    }

    /// Waits for the disk. A command has to pass the gate instead.
    pub fn run(&self, reader: &Reader, scene: &Scene) -> Verdict {
        self.holds(reader, scene).err().unwrap_or(Verdict::Passes)
    }

    fn holds(&self, reader: &Reader, scene: &Scene) -> Result<(), Verdict> {
        let core = reader.core;
        let require = |holds: bool, otherwise: &str| holds.then_some(()).ok_or(Verdict::Fails(otherwise.to_owned()));
        match self {
            Self::Exists { path } => {
                require(core.disk().content(&scene.place(core, path)?, 0)? != Content::Absent, "it does not exist")
            }
            Self::Contains { path, text } => {
                let bytes = scene.bytes(core, path)?;
                let holds = match TextFile::decode(&bytes).filter(|_| !bytes.starts_with(b"%PDF")) {
                    Some(file) => file.plain().contains(text),
                    None => {
                        let search = |worker: Worker| {
                            worker.search(Document::new(&bytes, path), text, Cursor::default(), PAGE_BYTES)
                        };
                        reader
                            .with_worker(search)
                            .map_err(Verdict::CannotRun)?
                            .passages
                            .iter()
                            .any(|it| it.text.contains(text))
                    }
                };
                require(holds, "the text is not in it")
            }
            Self::Parses { path } => parse(reader, Document::new(&scene.bytes(core, path)?, path)),
            Self::Mailed { to } => {
                require(scene.mailed.contains(&to.trim().to_lowercase()), "no server has accepted one")
            }
            Self::Fetched { url } => {
                let is_below = |rest: &str| rest.is_empty() || rest.starts_with(['/', '?', '#']);
                let is_it =
                    |page: &String| without_scheme(page).strip_prefix(without_scheme(url)).is_some_and(is_below);
                require(scene.fetched.iter().any(is_it), "it was not fetched")
            }
            Self::Command { .. } => Err(Verdict::CannotRun("it needs approval".to_owned())),
        }
    }
}

fn parse(reader: &Reader, document: Document) -> Result<(), Verdict> {
    let ending = document.name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let wanted = match ending.as_str() {
        "json" => {
            let text = TextFile::decode(document.bytes).unwrap_or_default().plain();
            return serde_json::from_str::<serde::de::IgnoredAny>(&text)
                .map(drop)
                .map_err(|error| Verdict::Fails(error.to_string()));
        }
        "csv" | "tsv" => Wanted::Sql { query: String::new(), decimal_mark: None },
        "ics" => Wanted::Days { first: Date::constant(2000, 1, 1), last: Date::constant(2000, 1, 1) },
        "docx" | "xlsx" | "pptx" | "pdf" if document.is_plain_text() => {
            return Err(Verdict::Fails("it is plain text".to_owned()));
        }
        "docx" | "xlsx" | "pptx" | "pdf" => Wanted::From(Cursor::default()),
        _ => return Err(Verdict::CannotRun("only JSON, CSV, ICS, PDF and Office files can be parsed".to_owned())),
    };
    reader.show(document, &wanted).map(drop).map_err(Verdict::Fails)
}

fn without_scheme(url: &str) -> &str {
    url.split_once("://").map_or(url, |(_, rest)| rest).trim_start_matches("www.").trim_end_matches('/')
}

impl From<FileError> for Verdict {
    fn from(error: FileError) -> Self {
        match error {
            FileError::NotFound(_) => Self::Fails("it does not exist".to_owned()),
            other => Self::CannotRun(other.to_string()),
        }
    }
}

impl Scene {
    fn place(&self, core: &Core, path: &str) -> Result<Place, Verdict> {
        match self.standing.locate(core.policy(), path, LastLink::Follow)? {
            Located::Reachable(place) => Ok(place),
            Located::Offered(_) => Err(Verdict::CannotRun("its folder is not open".to_owned())),
        }
    }

    fn bytes(&self, core: &Core, path: &str) -> Result<Vec<u8>, Verdict> {
        let place = self.place(core, path)?;
        // A check that passes or fails would give a secret away, a guess at a time.
        if is_likely_secret(&place.path) || is_likely_secret(path.as_ref()) {
            return Err(Verdict::CannotRun("the file is likely to hold a secret".to_owned()));
        }
        Ok(core.disk().read(&place)?)
    }
}
