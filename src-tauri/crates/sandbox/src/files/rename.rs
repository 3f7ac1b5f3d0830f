//! A rename that never overwrites, which the standard library lacks.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use cap_std::fs::Dir;

/// A name in a folder that is held open.
pub(super) struct Slot<'a> {
    pub folder: Dir,
    pub name: &'a OsStr,
    pub path: &'a Path,
}

#[cfg(unix)]
pub(super) fn without_replacing(from: &Slot, to: &Slot) -> io::Result<()> {
    use rustix::fs::{RenameFlags, renameat_with};
    use rustix::io::Errno;

    match renameat_with(&from.folder, from.name, &to.folder, to.name, RenameFlags::NOREPLACE) {
        // Network and FUSE file systems lack the flag.
        Err(Errno::INVAL | Errno::NOTSUP) => match to.folder.symlink_metadata(to.name) {
            Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
            Err(_) => from.folder.rename(from.name, &to.folder, to.name),
        },
        other => Ok(other?),
    }
}

/// The open handles keep both folders from being renamed, so their paths still mean them.
#[cfg(windows)]
pub(super) fn without_replacing(from: &Slot, to: &Slot) -> io::Result<()> {
    atomicwrites::move_atomic(from.path, to.path)
}
