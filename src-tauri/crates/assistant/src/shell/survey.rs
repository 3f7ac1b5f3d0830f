//! What a workspace holds before and after a command. Files are recognised by their stamps, so apart from
//! one pass over the folders, the cost follows what changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use reins_sandbox::files::{Entry, EntryKind, Root};
use reins_store::KnownFile;

use crate::files::{Change, Content, Disk, MAX_FILE_BYTES, Place, Version};
use crate::phrase::now;
use crate::{Problem, ProblemCode, Result};

const MAX_ENTRIES: usize = 200_000;
const MAX_KEPT_BYTES: u64 = 1_000_000_000;
/// Other programs get their turn at the store between batches.
const BATCH_BYTES: u64 = 32 << 20;
const BATCH_FILES: usize = 5_000;
/// A stamp that no file has.
const UNSURE: i64 = -1;

/// Everything under a workspace, each folder before what it holds.
pub struct Walk {
    pub entries: Vec<Entry>,
    /// Folders whose contents could not be seen.
    pub unlisted: Vec<PathBuf>,
    started: SystemTime,
}

impl Walk {
    /// `None` if there is too much to protect. What a command adds is allowed some `slack` over that limit.
    pub fn of(root: &Root, workspace: &Path, slack: usize) -> Option<Self> {
        let mut walk = Self { entries: Vec::new(), unlisted: Vec::new(), started: SystemTime::now() };
        let (mut level, seen) = (vec![workspace.to_owned()], AtomicUsize::new(0));
        let is_within_limit = || seen.load(Ordering::Relaxed) <= MAX_ENTRIES * slack;
        let list = |folder: &PathBuf| {
            let entries = root.list(folder).ok()?;
            seen.fetch_add(entries.len(), Ordering::Relaxed);
            Some(entries)
        };
        while !level.is_empty() {
            let listings: Vec<_> =
                level.par_iter().map(|folder| is_within_limit().then(|| list(folder))).collect::<Option<_>>()?;
            for (folder, listing) in std::mem::take(&mut level).into_iter().zip(listings) {
                let Some(entries) = listing else {
                    walk.unlisted.push(folder);
                    continue;
                };
                level.extend(
                    entries.iter().filter(|entry| entry.kind == EntryKind::Folder).map(|entry| entry.path.clone()),
                );
                walk.entries.extend(entries);
            }
        }
        is_within_limit().then_some(walk)
    }

    fn files(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.kind == EntryKind::File)
    }

    fn hides(&self, path: &Path) -> bool {
        self.unlisted.iter().any(|folder| path.starts_with(folder) && path != folder)
    }

    pub fn fits(&self) -> bool {
        self.files().map(|file| file.size).filter(|size| *size <= MAX_FILE_BYTES).sum::<u64>() <= MAX_KEPT_BYTES
    }

    pub fn oversized(&self) -> u32 {
        self.files().filter(|file| file.size > MAX_FILE_BYTES).count() as u32
    }

    /// A file touched within a clock tick of the walk could change again and keep its stamp.
    fn is_settled(&self, file: &Entry) -> bool {
        let is_coarse = since_epoch(file.touched).subsec_nanos() == 0;
        file.touched + Duration::from_millis(if is_coarse { 2_000 } else { 20 }) < self.started
    }
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

fn stamp(file: &Entry) -> i64 {
    let [touched, modified] = [file.touched, file.modified].map(|time| since_epoch(time).as_nanos() as u64);
    ((touched ^ modified.rotate_left(21) ^ file.size.rotate_left(42)) >> 1) as i64
}

/// Keeps a workspace's baseline in step with the disk.
pub struct Baseline<'a> {
    disk: Disk<'a>,
    root: Root<'a>,
    workspace: &'a Path,
    known: HashMap<Vec<u8>, KnownFile>,
}

fn key<'p>(workspace: &Path, path: &'p Path) -> &'p [u8] {
    &path.as_os_str().as_encoded_bytes()[workspace.as_os_str().len()..]
}

/// A walk, with the content of each of its entries.
pub struct Survey {
    pub walk: Walk,
    pub contents: Vec<Option<Content>>,
}

impl<'a> Baseline<'a> {
    /// Loads the baseline while walking the workspace.
    pub fn load(disk: Disk<'a>, workspace: &'a Path) -> Result<(Self, Option<Walk>)> {
        let root = Root::open(workspace, disk.policy)
            .map_err(|error| Problem::new(ProblemCode::Storage, error.to_string()))?;
        let (known, walk) = rayon::join(
            || disk.store.read(|tx| tx.baseline(&workspace.to_string_lossy())),
            || Walk::of(&root, workspace, 1),
        );
        Ok((Self { disk, root, workspace, known: known? }, walk))
    }

    pub fn walk(&self, slack: usize) -> Option<Walk> {
        Walk::of(&self.root, self.workspace, slack)
    }

    /// Snapshots every file that is new or may have changed.
    pub fn survey(&mut self, walk: Walk) -> Result<Survey> {
        let (workspace, name) = (self.workspace, self.workspace.to_string_lossy());
        let is_known =
            |file: &&Entry| self.known.get(key(workspace, &file.path)).is_some_and(|known| known.stamp == stamp(file));
        let mut unknown: Vec<&Entry> =
            walk.entries.par_iter().filter(|entry| entry.kind == EntryKind::File && !is_known(entry)).collect();
        let mut room = MAX_KEPT_BYTES;
        while !unknown.is_empty() {
            self.disk.store.write(|tx| {
                let (floor, mut files) = (room.saturating_sub(BATCH_BYTES), 0);
                while let Some(file) = unknown.pop_if(|_| files < BATCH_FILES && room >= floor) {
                    let bytes = self.root.read(&file.path, MAX_FILE_BYTES.min(room)).ok();
                    (room, files) = (room - bytes.as_ref().map_or(0, |bytes| bytes.len() as u64), files + 1);
                    let hash = bytes.map(|bytes| tx.keep_snapshot(&bytes, now())).transpose()?;
                    let is_sure = walk.is_settled(file) && (hash.is_some() || file.size > MAX_FILE_BYTES);
                    let known = KnownFile { stamp: if is_sure { stamp(file) } else { UNSURE }, hash };
                    tx.set_baseline(&name, key(workspace, &file.path), Some(&known))?;
                    self.known.insert(key(workspace, &file.path).to_vec(), known);
                }
                Ok::<_, Problem>(())
            })?;
        }
        if self.known.len() > walk.files().count() {
            let present: std::collections::HashSet<&[u8]> =
                walk.files().map(|file| key(workspace, &file.path)).collect();
            let mut gone = self.known.extract_if(|path, _| !present.contains(path.as_slice()));
            self.disk.store.write(|tx| gone.try_for_each(|(path, _)| tx.set_baseline(&name, &path, None)))?;
        }
        let contents = walk.entries.par_iter().map(|entry| self.content(entry)).collect();
        Ok(Survey { walk, contents })
    }

    fn content(&self, entry: &Entry) -> Option<Content> {
        match entry.kind {
            EntryKind::Folder => Some(Content::Folder),
            EntryKind::Link => self.root.read_link(&entry.path).ok().map(Content::Link),
            EntryKind::Special => None,
            EntryKind::File => {
                let hash = self.known.get(key(self.workspace, &entry.path))?.hash.clone();
                let version = hash.map_or_else(|| Version::of(entry.modified), Version::Hash);
                Some(Content::File { size: entry.size, version, mode: entry.mode })
            }
        }
    }
}

impl Survey {
    pub fn items(&self) -> impl DoubleEndedIterator<Item = (&Path, &Content)> {
        self.walk
            .entries
            .iter()
            .zip(&self.contents)
            .filter_map(|(entry, content)| Some((entry.path.as_path(), content.as_ref()?)))
    }

    /// The changes that lead from this survey to a later one: removals from the inside out, then the rest.
    pub fn changes_to(&self, later: &Self, workspace: &Path) -> Vec<Change> {
        let put = |path: &Path, before: &Content, after: &Content| Change::Put {
            place: Place { root: workspace.to_owned(), path: path.to_owned() },
            before: before.clone(),
            after: after.clone(),
        };
        // Keyed by bytes, which hash much faster than paths.
        let mut left: HashMap<_, _> = self.items().map(|(path, content)| (path.as_os_str(), content)).collect();
        let mut rest = Vec::new();
        for (path, after) in later.items() {
            match (left.remove(path.as_os_str()), after) {
                (Some(before), _) if before == after => {}
                (None, _) if self.walk.hides(path) => {}
                (Some(before @ Content::File { .. }), Content::File { .. }) => rest.push(put(path, before, after)),
                (replaced, _) => {
                    left.extend(replaced.map(|before| (path.as_os_str(), before)));
                    rest.push(put(path, &Content::Absent, after));
                }
            }
        }
        let removed = self
            .items()
            .rev()
            .filter(|(path, _)| !left.is_empty() && left.contains_key(path.as_os_str()) && !later.walk.hides(path));
        removed.map(|(path, before)| put(path, before, &Content::Absent)).chain(rest).collect()
    }
}
