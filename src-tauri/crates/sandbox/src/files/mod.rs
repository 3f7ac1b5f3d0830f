//! Confined paths. A spelling is first resolved to one canonical path, the policy judges that path, and a
//! [`Root`] then opens it without following any link, so what was judged is what is opened.

mod names;
mod policy;
mod rename;
mod resolve;
mod root;

use std::io;
use std::path::{Path, PathBuf};

pub use policy::{PathPolicy, is_likely_secret, starts_programs};
pub use resolve::{LastLink, resolve};
pub use root::{Entry, EntryKind, Root};

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{0} is off limits: it holds credentials or Reins' own data")]
    Denied(PathBuf),
    #[error("{0} is outside the folder that Reins may use")]
    Outside(PathBuf),
    #[error("{name:?} is not a usable path: {reason}")]
    BadName { name: String, reason: &'static str },
    #[error("{0} does not exist")]
    NotFound(PathBuf),
    #[error("{0} already exists")]
    Exists(PathBuf),
    #[error("{0} is not a regular file")]
    NotAFile(PathBuf),
    #[error("{path} is too large: the limit is {} MiB", limit >> 20)]
    TooLarge { path: PathBuf, limit: u64 },
    #[error("the disk that holds {0} is full; free some space and try again")]
    DiskFull(PathBuf),
    #[error("{0} is on another disk, and files are only moved within one")]
    OtherDisk(PathBuf),
    #[error("{path}: {source}")]
    Io { path: PathBuf, source: io::Error },
}

impl FileError {
    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| {
            let path = path.to_owned();
            match source.kind() {
                io::ErrorKind::NotFound => Self::NotFound(path),
                io::ErrorKind::AlreadyExists => Self::Exists(path),
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull(path),
                io::ErrorKind::CrossesDevices => Self::OtherDisk(path),
                _ => Self::Io { path, source },
            }
        }
    }
}
