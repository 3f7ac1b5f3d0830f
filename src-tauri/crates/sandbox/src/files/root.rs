//! A folder held open, through which every file operation goes. Paths are walked one name at a time without
//! following links, so the open itself confines them, whatever changed since they were checked.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, File, Metadata, OpenOptions};

use super::rename::{Slot, without_replacing};
use super::{FileError, PathPolicy};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
    /// A socket, pipe or device.
    Special,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub path: PathBuf,
    pub kind: EntryKind,
    pub size: u64,
    pub modified: SystemTime,
    /// Unix permission bits; `None` on Windows.
    pub mode: Option<u32>,
    pub read_only: bool,
    /// When anything about it last changed. On Unix, unlike `modified`, no program can set it back.
    pub touched: SystemTime,
}

impl Entry {
    fn new(path: PathBuf, metadata: &Metadata) -> Self {
        let kind = match metadata.file_type() {
            kind if kind.is_symlink() => EntryKind::Link,
            kind if kind.is_dir() => EntryKind::Folder,
            kind if kind.is_file() => EntryKind::File,
            _ => EntryKind::Special,
        };
        let modified = metadata.modified().map_or(SystemTime::UNIX_EPOCH, |time| time.into_std());
        #[cfg(unix)]
        let (mode, touched) = {
            use cap_std::fs::MetadataExt;
            let since_epoch = std::time::Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
            (Some(metadata.mode() & 0o777), SystemTime::UNIX_EPOCH + since_epoch)
        };
        #[cfg(not(unix))]
        let (mode, touched) = (None, modified);
        let read_only = metadata.permissions().readonly();
        Self { path, kind, size: metadata.len(), modified, mode, read_only, touched }
    }
}

/// Every method takes a canonical absolute path at or below the root.
pub struct Root<'p> {
    path: PathBuf,
    folder: Dir,
    policy: &'p PathPolicy,
}

impl<'p> Root<'p> {
    pub fn open(path: &Path, policy: &'p PathPolicy) -> Result<Self, FileError> {
        let folder = Dir::open_ambient_dir(path, cap_std::ambient_authority()).map_err(FileError::at(path))?;
        if dunce::canonicalize(path).map_err(FileError::at(path))? != path {
            return Err(FileError::Outside(path.to_owned()));
        }
        Ok(Self { path: path.to_owned(), folder, policy })
    }

    fn open_folder(&self, path: &Path) -> Result<Dir, FileError> {
        if self.policy.is_denied(path) {
            return Err(FileError::Denied(path.to_owned()));
        }
        let outside = || FileError::Outside(path.to_owned());
        let mut folder = self.folder.try_clone().map_err(FileError::at(path))?;
        for part in path.strip_prefix(&self.path).map_err(|_| outside())?.components() {
            let Component::Normal(name) = part else { return Err(outside()) };
            folder = folder.open_dir_nofollow(name).map_err(FileError::at(path))?;
        }
        Ok(folder)
    }

    fn slot<'a>(&self, path: &'a Path) -> Result<Slot<'a>, FileError> {
        if self.policy.is_denied(path) {
            return Err(FileError::Denied(path.to_owned()));
        }
        let (parent, name) = path.parent().zip(path.file_name()).ok_or_else(|| FileError::Outside(path.to_owned()))?;
        match self.open_folder(parent) {
            Err(FileError::NotFound(_)) => Err(FileError::NotFound(path.to_owned())),
            folder => Ok(Slot { folder: folder?, name, path }),
        }
    }

    /// A slot whose whole subtree may be moved or thrown away.
    fn movable_slot<'a>(&self, path: &'a Path) -> Result<Slot<'a>, FileError> {
        match self.policy.denied_within(path).next() {
            Some(denied) => Err(FileError::Denied(denied.to_owned())),
            None => self.slot(path),
        }
    }

    /// What is at `path`, a link counting as itself.
    pub fn entry(&self, path: &Path) -> Result<Option<Entry>, FileError> {
        let metadata = if path == self.path {
            self.open_folder(path).and_then(|folder| folder.dir_metadata().map_err(FileError::at(path)))
        } else {
            self.slot(path).and_then(|slot| slot.folder.symlink_metadata(slot.name).map_err(FileError::at(path)))
        };
        match metadata {
            Ok(metadata) => Ok(Some(Entry::new(path.to_owned(), &metadata))),
            Err(FileError::NotFound(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// A folder's entries, in no order and without the denied ones.
    pub fn list(&self, path: &Path) -> Result<Vec<Entry>, FileError> {
        let may_hide = self.policy.denied_within(path).next().is_some();
        let mut entries = Vec::new();
        for found in self.open_folder(path)?.entries().map_err(FileError::at(path))? {
            let found = found.map_err(FileError::at(path))?;
            let child = path.join(found.file_name());
            // An entry that vanishes while we list is simply not there.
            if let (false, Ok(metadata)) = (may_hide && self.policy.is_denied(&child), found.metadata()) {
                entries.push(Entry::new(child, &metadata));
            }
        }
        Ok(entries)
    }

    pub fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
        if path == self.path {
            return Err(FileError::NotAFile(path.to_owned()));
        }
        let slot = self.slot(path)?;
        let mut options = OpenOptions::new();
        // Non-blocking, or opening a named pipe would wait for a writer.
        options.read(true).follow(FollowSymlinks::No).nonblock(true);
        let file = slot.folder.open_with(slot.name, &options).map_err(FileError::at(path))?;
        let metadata = file.metadata().map_err(FileError::at(path))?;
        if !metadata.is_file() {
            return Err(FileError::NotAFile(path.to_owned()));
        }
        let mut bytes = Vec::new();
        if metadata.len() <= limit {
            bytes.reserve_exact(metadata.len() as usize);
            file.take(limit + 1).read_to_end(&mut bytes).map_err(FileError::at(path))?;
        }
        if metadata.len().max(bytes.len() as u64) > limit {
            return Err(FileError::TooLarge { path: path.to_owned(), limit });
        }
        Ok(bytes)
    }

    pub fn read_link(&self, path: &Path) -> Result<PathBuf, FileError> {
        let slot = self.slot(path)?;
        slot.folder.read_link_contents(slot.name).map_err(FileError::at(path))
    }

    /// Writes a new file, whole or not at all. Fails if anything is there.
    pub fn create(&self, path: &Path, bytes: &[u8], mode: Option<u32>) -> Result<(), FileError> {
        self.write_then(path, bytes, mode, without_replacing)
    }

    /// Replaces a file, whole or not at all.
    pub fn replace(&self, path: &Path, bytes: &[u8], mode: Option<u32>) -> Result<(), FileError> {
        self.write_then(path, bytes, mode, |from, to| from.folder.rename(from.name, &to.folder, to.name))
    }

    fn write_then(
        &self,
        path: &Path,
        bytes: &[u8],
        mode: Option<u32>,
        put_in_place: impl FnOnce(&Slot, &Slot) -> io::Result<()>,
    ) -> Result<(), FileError> {
        self.discard_unfinished_write(path);
        let scratch_path = scratch_path(path);
        let (target, scratch) = (self.slot(path)?, self.slot(&scratch_path)?);
        let written = create_with_mode(&scratch, mode).and_then(|mut file| {
            file.write_all(bytes)?;
            file.sync_all()?;
            drop(file);
            put_in_place(&scratch, &target)
        });
        if written.is_err() {
            self.discard_unfinished_write(path);
        }
        written.map_err(FileError::at(path))
    }

    /// Removes the scratch file that a write to `path` leaves if the process dies midway.
    pub fn discard_unfinished_write(&self, path: &Path) {
        let _ = self.remove_file(&scratch_path(path));
    }

    /// Makes earlier changes to a folder's entries survive a power cut, where the system has a way to.
    pub fn flush_folder(&self, path: &Path) {
        let _ = self.open_folder(path).map(|folder| folder.open(".").and_then(|handle| handle.sync_all()));
    }

    pub fn create_folder(&self, path: &Path) -> Result<(), FileError> {
        let slot = self.slot(path)?;
        slot.folder.create_dir(slot.name).map_err(FileError::at(path))
    }

    pub fn create_link(&self, path: &Path, target: &Path) -> Result<(), FileError> {
        let slot = self.slot(path)?;
        #[cfg(unix)]
        let made = slot.folder.symlink_contents(target, slot.name);
        #[cfg(windows)]
        let made = DirExt::symlink(&slot.folder, target, slot.name);
        made.map_err(FileError::at(path))
    }

    /// Removes a file, or a link itself.
    pub fn remove_file(&self, path: &Path) -> Result<(), FileError> {
        let slot = self.slot(path)?;
        slot.folder.remove_file_or_symlink(slot.name).map_err(FileError::at(path))
    }

    pub fn remove_empty_folder(&self, path: &Path) -> Result<(), FileError> {
        let slot = self.slot(path)?;
        slot.folder.remove_dir(slot.name).map_err(FileError::at(path))
    }

    /// Moves `from` to `to` under `destination`, and never overwrites.
    pub fn rename(&self, from: &Path, destination: &Root, to: &Path) -> Result<(), FileError> {
        without_replacing(&self.movable_slot(from)?, &destination.movable_slot(to)?).map_err(FileError::at(to))
    }

    /// The system's trash takes a path and no handle, so here the walk is a check just before the call.
    pub fn trash(&self, path: &Path) -> Result<(), FileError> {
        let slot = self.movable_slot(path)?;
        trash::delete(slot.path).map_err(|error| FileError::at(path)(io::Error::other(error)))
    }
}

fn scratch_path(path: &Path) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    path.with_file_name(format!(".reins-{:016x}.tmp", hasher.finish()))
}

fn create_with_mode(slot: &Slot, mode: Option<u32>) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    match mode {
        #[cfg(unix)]
        Some(mode) => {
            use cap_std::fs::{OpenOptionsExt, Permissions, PermissionsExt};
            let file = slot.folder.open_with(slot.name, options.mode(mode))?;
            // The umask may have narrowed it. File systems without modes refuse, and lose nothing.
            let _ = file.set_permissions(Permissions::from_mode(mode));
            Ok(file)
        }
        _ => slot.folder.open_with(slot.name, &options),
    }
}
