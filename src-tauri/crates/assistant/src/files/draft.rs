//! The disk as it will be after some changes, so that each change of a round is prepared against the one before.

use std::collections::HashMap;
use std::path::PathBuf;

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
    steps: usize,
}

impl Draft {
    pub fn record(&mut self, change: &Change) {
        self.steps += 1;
        let mut note =
            |place: &Place, origin| self.history.entry(place.path.clone()).or_default().push((self.steps, origin));
        match change {
            Change::Put { place, after, .. } => note(place, Origin::Drafted(after.clone())),
            Change::Trash { place, .. } => note(place, Origin::Drafted(Content::Absent)),
            Change::Move { from, to, .. } => {
                note(from, Origin::Drafted(Content::Absent));
                note(to, Origin::Disk(from.clone()));
            }
        }
    }

    /// How many changes are recorded, to [`Self::rewind`] to.
    pub fn mark(&self) -> usize {
        self.steps
    }

    pub fn rewind(&mut self, mark: usize) {
        self.history.values_mut().for_each(|notes| notes.retain(|(step, _)| *step <= mark));
    }

    pub fn origin(&self, place: &Place) -> Origin {
        let (mut place, mut before) = (place.clone(), usize::MAX);
        loop {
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

    pub fn holds(&self, disk: Disk, place: &Place, expected: &Content) -> bool {
        match self.origin(place) {
            Origin::Drafted(content) => expected.admits(&content),
            Origin::Disk(source) => disk.holds(&source, expected),
        }
    }
}
