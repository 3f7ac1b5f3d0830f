//! Reading, listing and searching.

use std::fmt::Write;

use jiff::{Timestamp, tz::TimeZone};
use reins_documents::Document;
use reins_sandbox::files::{Entry, EntryKind, is_likely_secret};
use reins_store::content_hash;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use unicode_normalization::UnicodeNormalization;

use super::{Disk, MAX_FILE_BYTES, Paths, Place, TextFile};
use crate::action::Outcome;
use crate::documents::{Reader, Wanted};
use crate::paging::{Position, page};
use crate::phrase::{counted, size};
use crate::view::{Source, SourceKind};
use crate::visible_line;

const MAX_MATCHES: usize = 100;
const MAX_SEARCHED_ENTRIES: usize = 200_000;
const EXCERPT_MARGIN_BYTES: usize = 100;
const UNSEARCHED_FOLDERS: [&str; 4] = [".git", "node_modules", ".venv", "__pycache__"];

type Failure = Box<dyn std::error::Error>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub place: Place,
    pub sight: Sight,
    pub is_secret: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sight {
    Document(Wanted),
    Listing(Position),
    Matches(String),
}

impl Look {
    pub fn title(&self, paths: &Paths) -> String {
        let path = paths.show(&self.place.path);
        match &self.sight {
            Sight::Document(wanted) => wanted.title(&path),
            Sight::Listing(_) => format!("List {path}"),
            Sight::Matches(pattern) => format!("Search {path} for “{pattern}”"),
        }
    }

    pub fn take(&self, reader: &Reader, paths: &Paths) -> Outcome {
        let (disk, cancel) = (reader.core.disk(), reader.cancel);
        let outcome = match &self.sight {
            Sight::Document(wanted) => self.read(reader, paths, wanted),
            Sight::Listing(position) => self.list(disk, paths, *position),
            Sight::Matches(pattern) => self.search(disk, paths, pattern, cancel),
        };
        outcome.unwrap_or_else(|reason| Outcome::failed(&self.title(paths), reason).quoting_outside_text())
    }

    fn read(&self, reader: &Reader, paths: &Paths, wanted: &Wanted) -> Result<Outcome, Failure> {
        let (bytes, path) = (reader.core.disk().read(&self.place)?, &self.place.path);
        let mut outcome =
            reader.show(Document::new(&bytes, &path.to_string_lossy()), wanted)?.outcome(self.title(paths));
        outcome.evidence.seen.push((path.clone(), content_hash(&bytes)));
        let source = Source { kind: SourceKind::File, title: paths.show(path), location: path.display().to_string() };
        outcome.evidence.sources.push(source);
        Ok(outcome)
    }

    fn list(&self, disk: Disk, paths: &Paths, position: Position) -> Result<Outcome, Failure> {
        let (entries, zone) = (by_name(disk.root(&self.place)?.list(&self.place.path)?), TimeZone::system());
        let mut listing = String::new();
        for entry in &entries {
            let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
            let what = match entry.kind {
                EntryKind::File => format!("\t{}", size(entry.size)),
                EntryKind::Folder => "/".to_owned(),
                EntryKind::Link => "\tlink".to_owned(),
                EntryKind::Special => "\tspecial".to_owned(),
            };
            let date = zone.to_datetime(Timestamp::try_from(entry.modified).unwrap_or_default());
            writeln!(listing, "{}{what}\t{}", visible_line(&name), date.strftime("%Y-%m-%d %H:%M"))?;
        }
        let summary = format!("Listed {} ({})", paths.show(&self.place.path), counted(entries.len(), "item"));
        Ok(Outcome::outside_text(summary, page(&listing, position)?))
    }

    fn search(&self, disk: Disk, paths: &Paths, pattern: &str, cancel: &CancellationToken) -> Result<Outcome, Failure> {
        let pattern = composed(pattern.to_owned());
        let pattern = regex::RegexBuilder::new(&pattern).case_insensitive(true).multi_line(true).crlf(true).build()?;
        let root = disk.root(&self.place)?;
        let mut waiting: Vec<Entry> = vec![root.entry(&self.place.path)?.ok_or("it does not exist")?];
        let (mut lines, mut skipped, mut visited) = (Vec::new(), 0, 0);
        while lines.len() < MAX_MATCHES
            && visited < MAX_SEARCHED_ENTRIES
            && !cancel.is_cancelled()
            && let Some(entry) = waiting.pop()
        {
            visited += 1;
            let (is_start, shown) = (entry.path == self.place.path, paths.show(&entry.path));
            let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
            if !is_start && pattern.is_match(&composed(name.to_string())) {
                lines.push(format!("{shown} (name)"));
            }
            match entry.kind {
                EntryKind::Folder if is_start || !UNSEARCHED_FOLDERS.contains(&&*name) => {
                    match root.list(&entry.path) {
                        Ok(children) => waiting.extend(by_name(children).into_iter().rev()),
                        Err(_) => skipped += 1,
                    }
                }
                // A secret is searched only when it is itself the subject, which asks.
                EntryKind::File if is_start || !is_likely_secret(&entry.path) => {
                    match root.read(&entry.path, MAX_FILE_BYTES).ok().and_then(|bytes| TextFile::decode(&bytes)) {
                        Some(file) => excerpts(&composed(file.plain()), &pattern, &shown, &mut lines),
                        None => skipped += 1,
                    }
                }
                _ => skipped += 1,
            }
        }
        let summary =
            format!("Searched {} for “{pattern}” ({})", paths.show(&self.place.path), counted(lines.len(), "hit"));
        if lines.len() >= MAX_MATCHES || !waiting.is_empty() {
            lines.push("[stopped early; narrow the pattern or the path]".to_owned());
        } else if lines.is_empty() {
            lines.push("No matches.".to_owned());
        }
        if skipped > 0 {
            lines.push(format!("[not searched: {skipped} binary, oversized, secret, linked or generated]"));
        }
        Ok(Outcome::outside_text(summary, lines.join("\n")))
    }
}

/// An accent can be stored with its letter or after it, as macOS does in names. A search should find both.
fn composed(text: String) -> String {
    if text.is_ascii() || unicode_normalization::is_nfc(&text) { text } else { text.nfc().collect() }
}

fn by_name(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    entries
}

/// Adds one excerpt for each matching line.
fn excerpts(text: &str, pattern: &regex::Regex, shown: &str, lines: &mut Vec<String>) {
    let (mut from, mut number) = (0, 1);
    while lines.len() < MAX_MATCHES
        && from < text.len()
        && let Some(found) = pattern.find_at(text, from)
    {
        let at = found.start();
        number += text[from..at].matches('\n').count();
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let end = text[at..].find('\n').map_or(text.len(), |length| at + length);
        let near_start = text.floor_char_boundary(at.saturating_sub(EXCERPT_MARGIN_BYTES)).max(start);
        let near_end = text.floor_char_boundary(at + 2 * EXCERPT_MARGIN_BYTES).min(end);
        lines.push(format!("{shown}:{number}: {}", text[near_start..near_end].trim()));
        (from, number) = (end + 1, number + 1);
    }
}
