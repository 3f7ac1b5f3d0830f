//! Looking at files and changing them. A change records what it expects to find and what it will leave, so the
//! same record is the approval, the staleness check, the receipt and, reversed, the undo.

mod apply;
mod change;
mod draft;
mod look;
mod preview;
mod text;

use std::path::{Path, PathBuf};

use reins_sandbox::files::{EntryKind, FileError, PathPolicy, Root};
use reins_store::{Store, content_hash};
use serde::{Deserialize, Serialize};

pub use self::apply::{already_made, apply, check};
pub use self::change::{Change, Content, FileAction, Intent, Version, can_revert, undo_fingerprint};
pub use self::draft::{Draft, Origin};
pub use self::look::{Look, Sight};
pub use self::preview::{preview, rows, tally};
pub use self::text::TextFile;

/// The largest file that is read, edited, or kept for undo.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// A canonical path, and the folder that confines access to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub root: PathBuf,
    pub path: PathBuf,
}

impl Place {
    pub fn beside(&self, path: PathBuf) -> Self {
        Self { root: self.root.clone(), path }
    }
}

/// How paths are shortened for the user and the model.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Paths {
    pub workspace: PathBuf,
    pub home: PathBuf,
}

impl Paths {
    pub fn show(&self, path: &Path) -> String {
        match (path.strip_prefix(&self.workspace), path.strip_prefix(&self.home)) {
            (Ok(relative), _) if relative.as_os_str().is_empty() => ".".to_owned(),
            (Ok(relative), _) if !relative.starts_with("~") => relative.display().to_string(),
            (_, Ok(relative)) => Path::new("~").join(relative).display().to_string(),
            _ => path.display().to_string(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Disk<'a> {
    pub policy: &'a PathPolicy,
    pub store: &'a Store,
}

impl<'a> Disk<'a> {
    pub fn root(&self, place: &Place) -> Result<Root<'a>, FileError> {
        Root::open(&place.root, self.policy)
    }

    pub fn read(&self, place: &Place) -> Result<Vec<u8>, FileError> {
        self.root(place)?.read(&place.path, MAX_FILE_BYTES)
    }

    /// What is there now. A file of more than `hash_up_to` bytes is known by its time instead of its hash.
    pub fn content(&self, place: &Place, hash_up_to: u64) -> Result<Content, FileError> {
        let root = self.root(place)?;
        let Some(entry) = root.entry(&place.path)? else { return Ok(Content::Absent) };
        Ok(match entry.kind {
            EntryKind::Folder => Content::Folder,
            // The journal is JSON, which cannot hold a target that is not Unicode.
            EntryKind::Link => match root.read_link(&place.path)? {
                target if target.to_str().is_some() => Content::Link(target),
                _ => return Err(FileError::NotAFile(entry.path)),
            },
            EntryKind::Special => return Err(FileError::NotAFile(entry.path)),
            EntryKind::File if entry.size <= hash_up_to => {
                let hash = content_hash(&root.read(&place.path, hash_up_to)?);
                Content::File { size: entry.size, version: Version::Hash(hash), mode: entry.mode }
            }
            EntryKind::File => {
                Content::File { size: entry.size, version: Version::of(entry.modified), mode: entry.mode }
            }
        })
    }

    pub fn holds(&self, place: &Place, expected: &Content) -> bool {
        let hash_up_to = if expected.hash().is_some() { expected.size() } else { 0 };
        self.content(place, hash_up_to).is_ok_and(|found| expected.admits(&found))
    }
}
