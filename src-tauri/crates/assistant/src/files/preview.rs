//! File changes for people: a diff, a table, or a line.

use std::time::Duration;

use reins_store::Tx;
use similar::{ChangeTag, TextDiff};

use super::{Change, Content, FileAction, Intent, Paths, TextFile};
use crate::phrase::{counted, size};
use crate::view::{DiffKind, DiffLine, Edit, FileChange, FileRow, Preview};
use crate::{Result, visible, visible_line};

/// Every added line is always shown; removed ones are counted beyond this.
const MAX_REMOVED_LINES: u32 = 2_000;

pub fn preview(tx: &Tx, action: &FileAction, paths: &Paths) -> Result<(Preview, Option<Edit>)> {
    if let (Intent::Compose(text), [Change::Put { place, before, .. }]) = (&action.intent, action.changes.as_slice()) {
        let old = if *before == Content::Absent {
            String::new()
        } else {
            format!("All of the file that is there ({})", size(before.size()))
        };
        return Ok((
            Preview::details(&[("File", &place.path.to_string_lossy()), ("Replaces", &old)], Some(text), true),
            None,
        ));
    }
    let (Intent::Write, [Change::Put { place, before, after }]) = (&action.intent, action.changes.as_slice()) else {
        return Ok((Preview::Files { rows: rows(&action.changes, paths) }, None));
    };
    let text = |content: &Content| -> Result<String> {
        let Some(hash) = content.hash() else { return Ok(String::new()) };
        Ok(match tx.snapshot(hash)?.map(|bytes| TextFile::decode(&bytes)) {
            Some(Some(file)) => file.plain(),
            Some(None) => format!("({} of binary data)\n", size(content.size())),
            None => "(this content is no longer kept)\n".to_owned(),
        })
    };
    let content = text(after)?;
    let path = visible_line(&place.path.to_string_lossy()).into_owned();
    Ok((diff(path, &text(before)?, &content), Some(Edit::Write { content })))
}

fn diff(path: String, old: &str, new: &str) -> Preview {
    let diff = TextDiff::configure().timeout(Duration::from_millis(500)).diff_lines(old, new);
    let gap = |text: String| DiffLine { kind: DiffKind::Gap, old: None, new: None, text };
    let (mut lines, mut added, mut removed) = (Vec::new(), 0, 0);
    for group in diff.grouped_ops(3) {
        if !lines.is_empty() && lines.last().is_some_and(|line: &DiffLine| line.kind != DiffKind::Gap) {
            lines.push(gap("unchanged lines".to_owned()));
        }
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let kind = match change.tag() {
                ChangeTag::Equal => DiffKind::Context,
                ChangeTag::Insert => DiffKind::Added,
                ChangeTag::Delete => DiffKind::Removed,
            };
            added += u32::from(kind == DiffKind::Added);
            removed += u32::from(kind == DiffKind::Removed);
            if kind != DiffKind::Removed || removed <= MAX_REMOVED_LINES {
                let number = |index: Option<usize>| index.map(|index| index as u32 + 1);
                let text = visible(change.value().trim_end_matches('\n')).into_owned();
                lines.push(DiffLine { kind, old: number(change.old_index()), new: number(change.new_index()), text });
            }
        }
    }
    if removed > MAX_REMOVED_LINES {
        lines.push(gap(format!("{} more removed lines are not shown", removed - MAX_REMOVED_LINES)));
    }
    Preview::Diff { path, added, removed, lines }
}

pub fn rows(changes: &[Change], paths: &Paths) -> Vec<FileRow> {
    let row = |change: &Change| {
        let (kind, is_folder) = match change {
            Change::Put { before: Content::Absent, .. } => (FileChange::Created, change.is_about_folder()),
            Change::Put { after: Content::Absent, .. } => (FileChange::Deleted, change.is_about_folder()),
            Change::Put { .. } => (FileChange::Changed, false),
            Change::Move { content, .. } => (FileChange::Moved, *content == Content::Folder),
            Change::Trash { content, .. } => (FileChange::Trashed, *content == Content::Folder),
        };
        let slash = if is_folder { "/" } else { "" };
        let mut shown = change.places().map(|place| format!("{}{slash}", visible_line(&paths.show(&place.path))));
        FileRow { change: kind, path: shown.next().unwrap_or_default(), to: shown.next() }
    };
    changes.iter().map(row).collect()
}

/// What was done, in a line. Folders are only mentioned when there is nothing else.
pub fn tally(made: &[Change], paths: &Paths) -> String {
    let files: Vec<Change> = made.iter().filter(|change| !change.is_about_folder()).cloned().collect();
    let rows = rows(if files.is_empty() { made } else { &files }, paths);
    let verbs = [
        (FileChange::Created, "Created"),
        (FileChange::Changed, "Changed"),
        (FileChange::Moved, "Moved"),
        (FileChange::Deleted, "Deleted"),
        (FileChange::Trashed, "Sent to the trash"),
    ];
    let phrases: Vec<String> = (verbs.into_iter())
        .filter_map(|(kind, verb)| match rows.iter().filter(|row| row.change == kind).collect::<Vec<_>>()[..] {
            [] => None,
            [FileRow { path, to: Some(to), .. }] => Some(format!("{verb} {path} to {to}")),
            [FileRow { path, .. }] => Some(format!("{verb} {path}")),
            ref many => Some(format!("{verb} {}", counted(many.len(), "item"))),
        })
        .collect();
    if phrases.is_empty() { "Changed nothing".to_owned() } else { phrases.join(". ") }
}
