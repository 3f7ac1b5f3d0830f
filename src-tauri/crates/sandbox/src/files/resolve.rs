//! From a path as someone spelled it to the one canonical path that it means.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf, Prefix};

use super::FileError;
use super::names::windows_objection;

const MAX_PATH_BYTES: usize = 4096;

/// What a link at the end of a path stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LastLink {
    /// Its target, as for reading and writing.
    Follow,
    /// The link itself, as for moving and deleting.
    Keep,
}

/// Resolves `~`, `..`, links, junctions and short names. The end of the path need not exist.
pub fn resolve(spelled: &str, base: &Path, home: &Path, last: LastLink) -> Result<PathBuf, FileError> {
    let bad = |reason| FileError::BadName { name: spelled.chars().take(200).collect(), reason };
    if spelled.len() > MAX_PATH_BYTES {
        return Err(bad("it is longer than 4096 bytes"));
    }
    if spelled.contains(char::is_control) {
        return Err(bad("it holds a control character"));
    }
    let joined = match Path::new(spelled).strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => base.join(spelled),
    };

    let mut plain = PathBuf::new();
    for part in joined.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(plain.pop()),
            // Merely looking at a network path sends the user's Windows credentials to its host.
            Component::Prefix(prefix) if !matches!(prefix.kind(), Prefix::Disk(_)) && !base.starts_with(part) => {
                return Err(bad("network and device paths are not allowed"));
            }
            Component::Normal(name) if cfg!(windows) => match windows_objection(&name.to_string_lossy()) {
                Some(reason) => return Err(bad(reason)),
                None => plain.push(name),
            },
            _ => plain.push(part),
        }
    }
    if !plain.is_absolute() {
        return Err(bad("it names a drive without a folder"));
    }

    let keeps_link = last == LastLink::Keep && plain.is_symlink();
    for existing in plain.ancestors().skip(usize::from(keeps_link)) {
        match dunce::canonicalize(existing) {
            Ok(mut canonical) => {
                canonical.extend(plain.components().skip(existing.components().count()));
                return Ok(canonical);
            }
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(error) => return Err(FileError::at(&plain)(error)),
        }
    }
    Err(FileError::NotFound(plain))
}
