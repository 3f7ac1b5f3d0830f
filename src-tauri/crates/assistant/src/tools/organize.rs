//! The tools that move and delete, many items at a time.

use reins_sandbox::files::{FileError, LastLink};
use serde::Deserialize;
use serde_json::{from_value, json};

use super::{Bench, Refusal, Tool, object};
use crate::Problem;
use crate::action::Action;
use crate::files::{Change, Content, FileAction, Intent, MAX_FILE_BYTES, Origin, Place};
use crate::phrase::now;

const MAX_ITEMS: usize = 10_000;
/// What one deletion may keep for undo. The rest goes to the system's trash.
const MAX_KEPT_BYTES: u64 = 256 << 20;
/// A larger file that is only moved is recognised by its size and time.
const MAX_HASHED_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
struct Moves {
    moves: Vec<Move>,
}

#[derive(Deserialize)]
struct Move {
    from: String,
    to: String,
}

#[derive(Deserialize)]
struct Deletions {
    paths: Vec<String>,
}

pub const MOVE_FILES: Tool = Tool {
    name: "move_files",
    description: "Move or rename files and folders. Put every move in one call: the user approves them as one. \
                  A `to` that ends in / means into that folder. Missing folders are made; nothing is overwritten.",
    parameters: || {
        let one = object(&["from", "to"], json!({ "from": { "type": "string" }, "to": { "type": "string" } }));
        object(&["moves"], json!({ "moves": { "type": "array", "items": one } }))
    },
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let moves = within_limit(from_value::<Moves>(arguments)?.moves)?;
        let changes = moves.iter().map(|asked| plan_move(bench, asked)).collect::<Result<_, _>>()?;
        Ok(Action::Files(FileAction { intent: Intent::Move, changes }))
    },
};

pub const DELETE_FILES: Tool = Tool {
    name: "delete_files",
    description: "Delete files, or folders with all they hold. Put every path in one call: the user approves them as one.",
    parameters: || object(&["paths"], json!({ "paths": { "type": "array", "items": { "type": "string" } } })),
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let mut changes = Vec::new();
        let mut room = Room { items: MAX_ITEMS, bytes: MAX_KEPT_BYTES };
        for spelled in within_limit(from_value::<Deletions>(arguments)?.paths)? {
            let planned = plan_deletion(bench, &spelled, &mut room)?;
            planned.iter().try_for_each(|change| bench.draft.record(bench.disk, change))?;
            changes.extend(planned);
        }
        Ok(Action::Files(FileAction { intent: Intent::Delete, changes }))
    },
};

fn within_limit<T>(items: Vec<T>) -> Result<Vec<T>, Refusal> {
    if (1..=MAX_ITEMS).contains(&items.len()) { Ok(items) } else { Err(format!("give 1 to {MAX_ITEMS} items").into()) }
}

/// Something that exists and may be taken from where it is.
fn source(bench: &Bench, spelled: &str) -> Result<(Place, Content), Refusal> {
    let place = bench.target(spelled, LastLink::Keep)?;
    if place.path == place.root {
        return Err(format!("{spelled} is the open folder itself").into());
    }
    if let Some(denied) = bench.disk.policy.denied_within(&place.path).next() {
        return Err(FileError::Denied(denied.to_owned()).into());
    }
    match bench.content(&place, MAX_HASHED_BYTES)? {
        Content::Absent => Err(FileError::NotFound(place.path).into()),
        content => Ok((place, content)),
    }
}

fn plan_move(bench: &mut Bench, asked: &Move) -> Result<Change, Refusal> {
    let (from, content) = source(bench, &asked.from)?;
    let mut to = bench.target(&asked.to, LastLink::Keep)?;
    if asked.to.ends_with(std::path::is_separator) || bench.content(&to, 0)? == Content::Folder {
        to.path.extend(from.path.file_name());
    }
    if bench.content(&to, 0)? != Content::Absent {
        return Err(format!("{} already exists, and a move never overwrites", to.path.display()).into());
    }
    if to.path.starts_with(&from.path) {
        return Err(format!("{} cannot be moved into itself", asked.from).into());
    }
    let change = Change::Move { from, to, content };
    bench.draft.record(bench.disk, &change)?;
    Ok(change)
}

/// How much more one deletion may keep for undo.
#[derive(Clone, Copy)]
struct Room {
    items: usize,
    bytes: u64,
}

fn plan_deletion(bench: &Bench, spelled: &str, room: &mut Room) -> Result<Vec<Change>, Refusal> {
    let (place, content) = source(bench, spelled)?;
    let gone = |place, before| Change::Put { place, before, after: Content::Absent };
    let Some(parts) = keepable_parts(bench, &place, room)? else {
        return Ok(vec![Change::Trash { place, content }]);
    };
    let disk = bench.disk;
    disk.store.write(|tx| {
        let plan = |part: Place| -> Result<Change, Refusal> {
            let before = bench.content(&part, MAX_FILE_BYTES)?;
            if let (Some(_), Origin::Disk(source)) = (before.hash(), bench.draft.origin(&part)) {
                tx.keep_snapshot(&disk.read(&source)?, now()).map_err(Problem::from)?;
            }
            Ok(gone(part, before))
        };
        // Reversed, so that a folder comes after what it holds.
        Ok::<_, Problem>(parts.into_iter().rev().map(plan).collect::<Result<Vec<_>, _>>())
    })?
}

/// `place` and all that will be in it, or `None` if that cannot be kept for undo.
fn keepable_parts(bench: &Bench, place: &Place, room: &mut Room) -> Result<Option<Vec<Place>>, Refusal> {
    let (mut waiting, mut parts, mut left) = (vec![place.clone()], Vec::new(), *room);
    while let Some(part) = waiting.pop() {
        let content = match bench.content(&part, 0) {
            Ok(Content::Absent) => continue,
            Err(FileError::NotAFile(_)) => return Ok(None),
            content => content?,
        };
        if part.path.to_str().is_none() || left.items == 0 || content.size() > left.bytes.min(MAX_FILE_BYTES) {
            return Ok(None);
        }
        left = Room { items: left.items - 1, bytes: left.bytes - content.size() };
        if content == Content::Folder {
            let names = bench.draft.names_in(bench.disk, &part)?;
            waiting.extend(names.into_iter().map(|name| part.beside(part.path.join(name))));
        }
        parts.push(part);
    }
    *room = left;
    Ok(Some(parts))
}
