//! Making changes: all of them or none, and only on a disk that still is what they were prepared against.

use std::collections::BTreeMap;
use std::path::Path;

use reins_sandbox::files::{FileError, Root};

use super::{Change, Content, Disk, Draft, FileAction, Intent, Paths, Place, tally};
use crate::action::Outcome;
use crate::view::StepStatus;

/// The first path that is not as the changes expect.
pub fn check<'c>(disk: Disk, changes: &'c [Change]) -> Result<(), &'c Path> {
    let mut draft = Draft::default();
    for change in changes {
        let expected = match change {
            Change::Put { place, before, .. } => vec![(place, before)],
            Change::Trash { place, content } => vec![(place, content)],
            Change::Move { from, to, content } => vec![(from, content), (to, &Content::Absent)],
        };
        match expected.iter().find(|(place, content)| !draft.holds(disk, place, content)) {
            None => draft.record(disk, change).map_err(|_| expected[expected.len() - 1].0.path.as_path())?,
            Some(_) if change.is_about_folder() => {}
            Some((place, _)) => return Err(&place.path),
        }
    }
    Ok(())
}

pub fn apply(disk: Disk, action: &FileAction, paths: &Paths) -> Outcome {
    let title = action.title(paths);
    if let Err(path) = check(disk, &action.changes) {
        let summary = format!("{title}: nothing was done, because {} has changed meanwhile", paths.show(path));
        return Outcome::new(StepStatus::Stale, summary);
    }

    let mut made = Vec::new();
    let failure = action.changes.iter().try_for_each(|change| make(disk, change, &mut made)).err();
    if failure.is_some() {
        while let Some(reverse) = made.last().and_then(Change::reversed)
            && make(disk, &reverse, &mut Vec::new()).is_ok()
        {
            made.pop();
        }
    }
    flush(disk, &made);

    let mut outcome = match (failure, &action.intent) {
        (None, Intent::Undo { title, .. }) => Outcome::new(StepStatus::Done, format!("Undid “{title}”")),
        (None, _) => Outcome::new(StepStatus::Done, tally(&made, paths)),
        (Some(reason), _) if made.is_empty() => Outcome::failed(&title, format!("{reason}. Nothing was changed")),
        (Some(reason), _) => Outcome::failed(&title, format!("{reason}. This part stands: {}", tally(&made, paths))),
    };
    let is_left = |change: &&Change| matches!(change, Change::Put { place, before: Content::Folder, .. } if disk.holds(place, &Content::Folder));
    if action.intent == Intent::Delete
        && outcome.status == StepStatus::Done
        && let Some(folder) = action.changes.iter().filter(is_left).flat_map(Change::places).last()
    {
        outcome = outcome.noting(&format!("The folder {} stays: it could not be emptied", paths.show(&folder.path)));
    }
    for change in &made {
        if let Change::Put { place, after, .. } = change {
            outcome.evidence.seen.extend(after.hash().map(|hash| (place.path.clone(), hash.to_owned())));
        }
    }
    Outcome { changes: made, ..outcome }
}

/// Makes one change, and notes in `made` each thing that it really did.
fn make(disk: Disk, change: &Change, made: &mut Vec<Change>) -> Result<(), Box<dyn std::error::Error>> {
    match change {
        Change::Put { place, before: Content::Folder, .. } => {
            if disk.root(place)?.remove_empty_folder(&place.path).is_err() {
                return Ok(());
            }
        }
        Change::Put { place, after: Content::Folder, .. } => {
            return Ok(make_folders(&disk.root(place)?, place, &place.path, made)?);
        }
        Change::Put { place, after: Content::Absent, .. } => disk.root(place)?.remove_file(&place.path)?,
        Change::Put { place, after: Content::Link(target), .. } => {
            with_parent(disk, place, made)?.create_link(&place.path, target)?;
        }
        Change::Put { place, before, after } => {
            let kept = after.hash().map(|hash| disk.store.read(|tx| tx.snapshot(hash))).transpose()?.flatten();
            let bytes = kept.ok_or("its content is no longer kept")?;
            let root = with_parent(disk, place, made)?;
            let write = if *before == Content::Absent { Root::create } else { Root::replace };
            write(&root, &place.path, &bytes, after.mode())?;
        }
        Change::Move { from, to, .. } => {
            disk.root(from)?.rename(&from.path, &with_parent(disk, to, made)?, &to.path)?
        }
        Change::Trash { place, .. } => disk.root(place)?.trash(&place.path)?,
    }
    made.push(change.clone());
    match change {
        Change::Put { place, after, .. } if after.hash().is_some() && !disk.holds(place, after) => {
            Err("it does not read back as it was written".into())
        }
        _ => Ok(()),
    }
}

fn with_parent<'a>(disk: Disk<'a>, place: &Place, made: &mut Vec<Change>) -> Result<Root<'a>, FileError> {
    let root = disk.root(place)?;
    make_folders(&root, place, place.path.parent().unwrap_or(&place.root), made)?;
    Ok(root)
}

fn make_folders(root: &Root, place: &Place, folder: &Path, made: &mut Vec<Change>) -> Result<(), FileError> {
    if root.entry(folder)?.is_none() {
        make_folders(root, place, folder.parent().unwrap_or(&place.root), made)?;
        root.create_folder(folder)?;
        made.push(Change::Put {
            place: place.beside(folder.to_owned()),
            before: Content::Absent,
            after: Content::Folder,
        });
    }
    Ok(())
}

/// The journal is about to say "done", which must still be true after a power cut.
fn flush(disk: Disk, made: &[Change]) {
    let places = made.iter().flat_map(Change::places);
    let folders: BTreeMap<&Path, &Place> = places.filter_map(|place| Some((place.path.parent()?, place))).collect();
    for (folder, place) in folders {
        if let Ok(root) = disk.root(place) {
            root.flush_folder(folder);
        }
    }
}

/// After a crash: those of the planned changes that the disk shows were made.
pub fn already_made(disk: Disk, planned: &[Change]) -> Vec<Change> {
    let is_made = |change: &&Change| match change {
        Change::Put { place, after, .. } => {
            if let Ok(root) = disk.root(place) {
                root.discard_unfinished_write(&place.path);
            }
            disk.holds(place, after)
        }
        Change::Move { from, to, content } => disk.holds(to, content) && !disk.holds(from, content),
        Change::Trash { place, .. } => disk.holds(place, &Content::Absent),
    };
    planned.iter().filter(is_made).cloned().collect()
}
