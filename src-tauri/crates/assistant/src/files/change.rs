//! File changes as data.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use reins_store::{ActionState, Tx};
use serde::{Deserialize, Serialize};

use super::{Paths, Place};
use crate::Result;
use crate::phrase::counted;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Absent,
    Folder,
    Link(PathBuf),
    /// Without a mode, a file gets the system's default one.
    File {
        size: u64,
        version: Version,
        mode: Option<u32>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Version {
    /// Also the name of its snapshot, if one was kept.
    Hash(String),
    /// Nanoseconds since the epoch, for files too large to read just to recognise them.
    Modified(u64),
}

impl Version {
    pub fn of(modified: SystemTime) -> Self {
        Self::Modified(modified.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64))
    }
}

impl Content {
    pub fn hash(&self) -> Option<&str> {
        if let Self::File { version: Version::Hash(hash), .. } = self { Some(hash) } else { None }
    }

    pub fn is_unkept(&self) -> bool {
        matches!(self, Self::File { version: Version::Modified(_), .. })
    }

    pub fn size(&self) -> u64 {
        if let Self::File { size, .. } = self { *size } else { 0 }
    }

    pub fn mode(&self) -> Option<u32> {
        if let Self::File { mode, .. } = self { *mode } else { None }
    }

    /// Whether `found` is what this describes.
    pub fn admits(&self, found: &Self) -> bool {
        match (self, found) {
            (Self::File { size, version, mode: None }, Self::File { size: found_size, version: found_version, .. }) => {
                (size, version) == (found_size, found_version)
            }
            _ => self == found,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Creates, rewrites or removes. A file that is known by its hash has a snapshot.
    Put {
        place: Place,
        before: Content,
        after: Content,
    },
    Move {
        from: Place,
        to: Place,
        content: Content,
    },
    Trash {
        place: Place,
        content: Content,
    },
}

impl Change {
    /// `None` if either side was too large to keep. Removing such a file could destroy its only copy.
    pub fn reversed(&self) -> Option<Self> {
        match self.clone() {
            Self::Put { before, after, .. } if before.is_unkept() || after.is_unkept() => None,
            Self::Put { place, before, after } => Some(Self::Put { place, before: after, after: before }),
            Self::Move { from, to, content } => Some(Self::Move { from: to, to: from, content }),
            Self::Trash { .. } => None,
        }
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        let (first, second) = match self {
            Self::Put { place, .. } | Self::Trash { place, .. } => (place, None),
            Self::Move { from, to, .. } => (from, Some(to)),
        };
        std::iter::once(first).chain(second)
    }

    pub fn snapshots(&self) -> impl Iterator<Item = &str> {
        let sides = if let Self::Put { before, after, .. } = self { [before.hash(), after.hash()] } else { [None; 2] };
        sides.into_iter().flatten()
    }

    /// Making or removing a folder is done if it can be, and never stands in the way of the files' changes.
    pub fn is_about_folder(&self) -> bool {
        matches!(self, Self::Put { before, after, .. } if *before == Content::Folder || *after == Content::Folder)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    Write,
    /// Writes a file that is not text, or not meant to be read as such. This is what it says.
    Compose(String),
    Move,
    Delete,
    /// `was` is the state that the undone action returns to if this is undone in turn.
    Undo {
        of: String,
        was: ActionState,
        title: String,
    },
}

/// Changes that are approved, made and undone as one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileAction {
    pub intent: Intent,
    pub changes: Vec<Change>,
}

impl FileAction {
    pub fn kind(&self) -> &'static str {
        match self.intent {
            Intent::Write | Intent::Compose(_) => "write",
            Intent::Move => "move",
            Intent::Delete => "delete",
            Intent::Undo { .. } => "undo",
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.changes.iter().flat_map(Change::places).map(|place| place.path.as_path())
    }

    /// The deepest folder that holds every path, if that is within one root.
    pub fn common_folder(&self) -> Option<PathBuf> {
        let first = self.changes.first()?.places().next()?;
        let mut folders = first.path.ancestors().skip(1).take_while(|folder| folder.starts_with(&first.root));
        folders.find(|folder| self.paths().all(|path| path.starts_with(folder) && path != *folder)).map(Path::to_owned)
    }

    pub fn title(&self, paths: &Paths) -> String {
        match (&self.intent, self.changes.as_slice()) {
            (Intent::Undo { title, .. }, _) => format!("Undo “{title}”"),
            (Intent::Write | Intent::Compose(_), [Change::Put { place, before, .. }]) => {
                format!("{} {}", if *before == Content::Absent { "Create" } else { "Change" }, paths.show(&place.path))
            }
            (_, [Change::Move { from, to, .. }]) => {
                format!("Move {} to {}", paths.show(&from.path), paths.show(&to.path))
            }
            (_, [Change::Put { place, .. } | Change::Trash { place, .. }]) => {
                format!("Delete {}", paths.show(&place.path))
            }
            (Intent::Move, changes) => format!("Move {}", counted(changes.len(), "item")),
            (_, changes) => format!("Delete {}", counted(changes.len(), "item")),
        }
    }
}

/// Lets the journal find the undo of an action.
pub fn undo_fingerprint(action: &str) -> String {
    format!("undo {action}")
}

/// Whether there is anything to revert, and its snapshots are still kept.
pub fn can_revert(tx: &Tx, changes: &[Change]) -> Result<bool> {
    for hash in changes.iter().flat_map(Change::snapshots) {
        if !tx.has_snapshot(hash)? {
            return Ok(false);
        }
    }
    Ok(changes.iter().any(|change| change.reversed().is_some()))
}
