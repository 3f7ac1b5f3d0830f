//! One import under way: its report, and the batch that waits to be stored. Batches are small and are prepared
//! outside the transaction, so other programs get to write in between.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::chat::Chat;
use super::merge::{Incoming, Merged};
use super::{chatgpt, claude};
use crate::core::Core;
use crate::phrase::{counted, shortened};
use crate::view::{ImportReport, ImportStatus, Skipped};
use crate::{Problem, Result, visible_line};

pub const DAMAGED: &str = "Damaged items";
const BATCH_BYTES: usize = 2 << 20;
const MAX_EXAMPLES: usize = 5;
const MAX_REASONS: usize = 100;

pub struct Importer<'a> {
    pub core: &'a Core,
    pub report: ImportReport,
    /// Where the item in hand is, for the report.
    pub place: String,
    batch: Vec<Incoming>,
    batch_bytes: usize,
}

impl<'a> Importer<'a> {
    pub fn new(core: &'a Core) -> Self {
        Self { core, report: ImportReport::default(), place: String::new(), batch: Vec::new(), batch_bytes: 0 }
    }

    /// Notes something that is left out by design.
    pub fn skip(&mut self, reason: &str) {
        let place = self.place.clone();
        self.note(reason, &place);
    }

    /// Notes something that should have been imported, and could not be.
    pub fn fail(&mut self, reason: &str, cause: impl std::fmt::Display) {
        self.report.status = ImportStatus::Partial;
        self.note(reason, &format!("{}: {cause}", self.place));
    }

    fn note(&mut self, reason: &str, example: &str) {
        let shown = |text: &str| visible_line(&shortened(text, 300)).into_owned();
        let skipped = &mut self.report.skipped;
        let reason = if skipped.len() < MAX_REASONS { shown(reason) } else { "Other reasons".to_owned() };
        let at = skipped.iter().position(|it| it.reason == reason).unwrap_or_else(|| {
            skipped.push(Skipped { reason, count: 0, examples: Vec::new() });
            skipped.len() - 1
        });
        let Skipped { count, examples, .. } = &mut skipped[at];
        *count = count.saturating_add(1);
        if examples.len() < MAX_EXAMPLES && !examples.contains(&shown(example)) {
            examples.push(shown(example));
        }
    }

    /// `None`, and a note, if the item does not have this shape.
    pub fn parse<T: DeserializeOwned>(&mut self, json: &[u8]) -> Option<T> {
        let parsed = serde_json::from_slice(json).or_else(|_| serde_json::from_slice(&without_half_characters(json)));
        parsed.map_err(|error| self.fail(DAMAGED, format!("{error} of that item"))).ok()
    }

    pub fn store_batch(&mut self) -> Result<()> {
        let (batch, store) = (std::mem::take(&mut self.batch), &self.core.store);
        self.batch_bytes = 0;
        if batch.is_empty() {
            return Ok(());
        }
        let workspace = self.core.settings()?.workspace()?.to_string_lossy().into_owned();
        let merged: Vec<Merged> =
            store.write(|tx| batch.iter().map(|it| it.merge(store, tx, &workspace)).collect::<Result<_, Problem>>())?;
        for (incoming, merged) in batch.iter().zip(merged) {
            let report = &mut self.report;
            let (count, messages) = match merged {
                Merged::New(messages) => (&mut report.conversations, messages),
                Merged::Extended(messages) => (&mut report.extended, messages),
                Merged::Unchanged => (&mut report.unchanged, 0),
                Merged::InUse => {
                    report.status = ImportStatus::Partial;
                    self.note("Conversations in use here. Finish their turns, then import again", &incoming.chat.title);
                    continue;
                }
            };
            *count += 1;
            report.messages += messages;
        }
        Ok(())
    }

    pub fn finish(mut self) -> ImportReport {
        let ImportReport { status, conversations, extended, unchanged, messages, settings, .. } = &self.report;
        let mut summary = match settings {
            Some(diff) => format!("{} would change", counted(diff.changes.len(), "setting")),
            None => {
                let conversations = counted((conversations + extended) as usize, "conversation");
                format!("Imported {} in {conversations}", counted(*messages as usize, "message"))
            }
        };
        for (count, noun) in [(self.report.facts, "fact"), (self.report.reminders, "reminder")] {
            if count > 0 {
                summary += &format!("; {}", counted(count as usize, noun));
            }
        }
        if *unchanged > 0 {
            summary += &format!("; {} already here", counted(*unchanged as usize, "conversation"));
        }
        summary += match status {
            ImportStatus::Complete => "",
            ImportStatus::Partial => ", but not everything could be read",
            ImportStatus::Cancelled => ", then stopped. Import again to add the rest",
        };
        self.report.summary = summary;
        self.report
    }
}

/// Exports hold emoji that were cut in two, which JSON can spell but no text can hold.
fn without_half_characters(json: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    static ESCAPES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i-u)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").ok());
    let mend = |found: &Captures| if found.get(1).is_some() { br"\ufffd".to_vec() } else { found[0].to_vec() };
    ESCAPES.as_ref().map_or(json.into(), |escapes| escapes.replace_all(json, mend))
}

/// Whose conversation an item is.
#[derive(Deserialize)]
struct Shape {
    mapping: Option<IgnoredAny>,
    chat_messages: Option<IgnoredAny>,
    events: Option<IgnoredAny>,
}

pub fn conversation(importer: &mut Importer, json: &[u8]) -> Result<bool> {
    let Some(shape) = json.starts_with(b"{").then(|| importer.parse::<Shape>(json)).flatten() else { return Ok(false) };
    let chat = match shape {
        Shape { mapping: Some(_), .. } => importer.parse(json).and_then(|it| chatgpt::chat(it, importer)),
        Shape { chat_messages: Some(_), .. } => importer.parse(json).and_then(|it| claude::chat(it, importer)),
        Shape { events: Some(_), .. } => importer.parse::<Chat>(json),
        _ => return Ok(false),
    };
    match chat.map(Incoming::new) {
        Some(Ok(incoming)) => importer.batch.push(incoming),
        Some(Err(cause)) => importer.fail(DAMAGED, cause),
        None => {}
    }
    importer.batch_bytes += json.len();
    if importer.batch_bytes >= BATCH_BYTES {
        importer.store_batch()?;
    }
    Ok(true)
}
