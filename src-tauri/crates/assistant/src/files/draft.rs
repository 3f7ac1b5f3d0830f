//! The disk as it will be after some changes, so that each change of a round is prepared against the one before.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use reins_sandbox::files::FileError;

use super::{Change, Content, Disk, Place};

#[derive(Debug)]
pub enum Origin {
    /// An earlier change puts this there.
    Drafted(Content),
    /// It will be whatever is at this place now.
    Disk(Place),
}

#[derive(Debug, Default)]
pub struct Draft {
    /// For each path, what becomes of it and at which step.
    history: HashMap<PathBuf, Vec<(usize, Origin)>>,
    /// For each folder, the names in it that have a history.
    names: HashMap<PathBuf, Vec<OsString>>,
    steps: usize,
}

impl Draft {
    /// Records a change, with the missing folders that making it will make.
    pub fn record(&mut self, disk: Disk, change: &Change) -> Result<(), FileError> {
        match change {
            Change::Put { place, after: Content::Absent, .. } | Change::Trash { place, .. } => {
                self.note(place, Origin::Drafted(Content::Absent));
            }
            Change::Put { place, after, .. } => {
                self.make_parent(disk, place)?;
                self.note(place, Origin::Drafted(after.clone()));
            }
            Change::Move { from, to, .. } => {
                self.make_parent(disk, to)?;
                self.note(to, Origin::Disk(from.clone()));
                self.note(from, Origin::Drafted(Content::Absent));
            }
        }
        Ok(())
    }

    fn make_parent(&mut self, disk: Disk, place: &Place) -> Result<(), FileError> {
        let Some(parent) = place.path.parent().filter(|parent| *parent != place.root) else { return Ok(()) };
        let parent = place.beside(parent.to_owned());
        match self.content(disk, &parent, 0)? {
            Content::Folder => Ok(()),
            Content::Absent => {
                self.record(disk, &Change::Put { place: parent, before: Content::Absent, after: Content::Folder })
            }
            _ => Err(FileError::Io { path: parent.path, source: ErrorKind::NotADirectory.into() }),
        }
    }

    fn note(&mut self, place: &Place, origin: Origin) {
        self.steps += 1;
        self.history.entry(place.path.clone()).or_default().push((self.steps, origin));
        if let Some((folder, name)) = place.path.parent().zip(place.path.file_name()) {
            self.names.entry(folder.to_owned()).or_default().push(name.to_owned());
        }
    }

    /// The point that the draft has reached, to [`Self::rewind`] to.
    pub fn mark(&self) -> usize {
        self.steps
    }

    pub fn rewind(&mut self, mark: usize) {
        self.history.values_mut().for_each(|notes| notes.retain(|(step, _)| *step <= mark));
    }

    pub fn origin(&self, place: &Place) -> Origin {
        self.trace(place, |_| ())
    }

    /// Follows a place back through the moves, and shows `visit` each path that it had.
    fn trace(&self, place: &Place, mut visit: impl FnMut(&Path)) -> Origin {
        let (mut place, mut before) = (place.clone(), usize::MAX);
        loop {
            visit(&place.path);
            let notes = place.path.ancestors().enumerate().filter_map(|(depth, path)| {
                self.history.get(path)?.iter().rfind(|(step, _)| *step < before).map(|note| (depth, note))
            });
            match notes.max_by_key(|(_, (step, _))| *step) {
                None => return Origin::Disk(place),
                Some((0, (_, Origin::Drafted(content)))) => return Origin::Drafted(content.clone()),
                Some((_, (_, Origin::Drafted(_)))) => return Origin::Drafted(Content::Absent),
                Some((depth, (step, Origin::Disk(source)))) => {
                    let mut moved = source.clone();
                    moved.path.extend(place.path.components().skip(place.path.components().count() - depth));
                    (place, before) = (moved, *step);
                }
            }
        }
    }

    pub fn content(&self, disk: Disk, place: &Place, hash_up_to: u64) -> Result<Content, FileError> {
        match self.origin(place) {
            Origin::Drafted(content) => Ok(content),
            Origin::Disk(source) => disk.content(&source, hash_up_to),
        }
    }

    /// Every name that a folder may hold. Some of them may be absent by now.
    pub fn names_in(&self, disk: Disk, folder: &Place) -> Result<BTreeSet<OsString>, FileError> {
        let mut names = BTreeSet::new();
        let origin = self.trace(folder, |path| names.extend(self.names.get(path).into_iter().flatten().cloned()));
        if let Origin::Disk(source) = origin {
            let entries = disk.root(&source)?.list(&source.path)?;
            names.extend(entries.iter().filter_map(|entry| entry.path.file_name()).map(OsString::from));
        }
        Ok(names)
    }

    pub fn holds(&self, disk: Disk, place: &Place, expected: &Content) -> bool {
        match self.origin(place) {
            Origin::Drafted(content) => expected.admits(&content),
            Origin::Disk(source) => disk.holds(&source, expected),
        }
    }
}
