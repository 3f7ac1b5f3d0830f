//! The tools that change one file's text.

use reins_sandbox::files::{LastLink, is_likely_secret};
use reins_store::content_hash;
use serde::Deserialize;
use serde_json::{from_value, json};

use super::{Bench, Refusal, Tool, object};
use crate::Problem;
use crate::action::Action;
use crate::files::{Change, Content, Disk, FileAction, Intent, MAX_FILE_BYTES, Origin, Place, TextFile, Version};
use crate::phrase::now;

#[derive(Deserialize)]
struct Write {
    path: String,
    content: String,
}

#[derive(Deserialize)]
struct Edit {
    path: String,
    old_text: String,
    new_text: String,
    #[serde(default)]
    replace_all: bool,
}

pub const WRITE_FILE: Tool = Tool {
    name: "write_file",
    description: "Create a text file, or replace all of one. Missing folders are made.",
    parameters: || {
        object(&["path", "content"], json!({ "path": { "type": "string" }, "content": { "type": "string" } }))
    },
    is_rare: false,
    switch: None,
    prepare: |bench, arguments| {
        let asked: Write = from_value(arguments)?;
        if asked.path.ends_with(std::path::is_separator) {
            return Err(format!("{} names a folder; write a file in it, and it is made", asked.path).into());
        }
        if [".docx", ".xlsx", ".pptx", ".pdf"].iter().any(|ending| asked.path.to_lowercase().ends_with(ending)) {
            return Err("that is not a text format; use write_document for .docx, or write_spreadsheet for .xlsx"
                .to_owned()
                .into());
        }
        let place = bench.target(&asked.path, LastLink::Follow)?;
        let (before, old) = current(bench, &place)?;
        let new = TextFile::decode(&old).unwrap_or_default().rewritten(&asked.content)?;
        stage(bench, Intent::Write, put(bench.disk, place, before, &old, &new)?)
    },
};

pub const EDIT_FILE: Tool = Tool {
    name: "edit_file",
    description: "Replace an exact passage in a text file. It must occur once, unless replace_all is set.",
    parameters: || {
        let (text, flag) = (json!({ "type": "string" }), json!({ "type": "boolean" }));
        object(
            &["path", "old_text", "new_text"],
            json!({ "path": text, "old_text": text, "new_text": text, "replace_all": flag }),
        )
    },
    is_rare: false,
    switch: None,
    prepare: |bench, arguments| {
        let asked: Edit = from_value(arguments)?;
        let place = bench.target(&asked.path, LastLink::Follow)?;
        // Whether a passage matches would tell the model what a secret is, one guess at a time.
        if let Origin::Disk(source) = bench.draft.origin(&place)
            && is_likely_secret(&source.path)
            && !bench.seen.contains_key(&source.path)
        {
            return Err(format!("{} is likely a secret; read it first", asked.path).into());
        }
        let (before, old) = current(bench, &place)?;
        let file = TextFile::decode(&old).filter(|_| before != Content::Absent);
        let file = file.ok_or_else(|| format!("{} does not exist or is not a text file", asked.path))?;
        if !file.round_trips(&old) {
            return Err(format!("{} has irregular bytes, so an edit would damage it", asked.path).into());
        }
        let new = file.edited(&asked.old_text, &asked.new_text, asked.replace_all)?;
        stage(bench, Intent::Write, put(bench.disk, place, before, &old, &new)?)
    },
};

/// The file as it will be when this call's turn comes. Refused if it is not what the model last saw.
fn current(bench: &Bench, place: &Place) -> Result<(Content, Vec<u8>), Refusal> {
    let name = place.path.display();
    let source = match bench.draft.origin(place) {
        Origin::Drafted(content @ (Content::Absent | Content::File { .. })) => {
            let bytes = kept(bench.disk, &content)?;
            return Ok((content, bytes));
        }
        Origin::Drafted(_) => return Err(format!("{name} is not a regular file").into()),
        Origin::Disk(source) => source,
    };
    let Some(entry) = bench.disk.root(&source)?.entry(&source.path)? else { return Ok((Content::Absent, Vec::new())) };
    let bytes = bench.disk.read(&source)?;
    let hash = content_hash(&bytes);
    if entry.read_only {
        return Err(format!("{name} is read-only").into());
    }
    if bench.seen.get(&source.path).is_some_and(|seen| *seen != hash) {
        return Err(format!("{name} has changed since you read it; read it again").into());
    }
    Ok((Content::File { size: bytes.len() as u64, version: Version::Hash(hash), mode: entry.mode }, bytes))
}

fn kept(disk: Disk, content: &Content) -> Result<Vec<u8>, Problem> {
    Ok(content.hash().map(|hash| disk.store.read(|tx| tx.snapshot(hash))).transpose()?.flatten().unwrap_or_default())
}

fn stage(bench: &mut Bench, intent: Intent, change: Change) -> Result<Action, Refusal> {
    bench.draft.record(bench.disk, &change)?;
    Ok(Action::Files(FileAction { intent, changes: vec![change] }))
}

/// Writes a file whose approval shows `text` in place of its bytes.
pub fn compose(bench: &mut Bench, path: &str, bytes: &[u8], text: String) -> Result<Action, Refusal> {
    let place = bench.target(path, LastLink::Follow)?;
    let (before, old) = current(bench, &place)?;
    stage(bench, Intent::Compose(text), put(bench.disk, place, before, &old, bytes)?)
}

fn put(disk: Disk, place: Place, before: Content, old: &[u8], new: &[u8]) -> Result<Change, Refusal> {
    if new.len() as u64 > MAX_FILE_BYTES {
        return Err("the result would be larger than 32 MiB".to_owned().into());
    }
    let hash = disk.store.write(|tx| tx.keep_snapshot(old, now()).and_then(|_| tx.keep_snapshot(new, now())));
    let version = Version::Hash(hash.map_err(Problem::from)?);
    let after = Content::File { size: new.len() as u64, version, mode: before.mode() };
    Ok(Change::Put { place, before, after })
}

/// The same write with the user's own content.
pub fn rewrite(disk: Disk, action: &FileAction, content: &str) -> Result<Action, Refusal> {
    let (Intent::Write, [Change::Put { place, before, .. }]) = (&action.intent, action.changes.as_slice()) else {
        return Err("this action has no text to edit".to_owned().into());
    };
    let old = kept(disk, before)?;
    let new = TextFile::decode(&old).unwrap_or_default().rewritten(content)?;
    let changes = vec![put(disk, place.clone(), before.clone(), &old, &new)?];
    Ok(Action::Files(FileAction { intent: Intent::Write, changes }))
}
