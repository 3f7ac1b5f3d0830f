//! A skill's files, compiled in or in a folder that no path or link can lead out of.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;

const MAX_FILE_BYTES: u64 = 256_000;
const MAX_LISTED: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("{0} does not exist")]
    NotFound(String),
    #[error("{0} is hidden, or outside the skill's folder")]
    Outside(String),
    #[error("{0} is not a file")]
    NotAFile(String),
    #[error("{0} is larger than {limit} kB", limit = MAX_FILE_BYTES / 1000)]
    TooLarge(String),
    #[error("{0} is not Unicode text; save it as UTF-8")]
    NotText(String),
    #[error("{path} cannot be read: {cause}")]
    Unreadable { path: String, cause: String },
}

#[derive(Debug, Clone)]
pub(crate) enum Files {
    Bundled(&'static [(&'static str, &'static str)]),
    Folder(PathBuf),
}

impl Files {
    /// With `\n` for every line ending.
    pub fn read(&self, path: &str) -> Result<String, FileError> {
        let is_plain = |part: Component| match part {
            Component::Normal(name) => !is_hidden(&name.to_string_lossy()),
            other => other == Component::CurDir,
        };
        if !Path::new(path).components().all(is_plain) {
            return Err(FileError::Outside(path.to_owned()));
        }
        let text = match self {
            Self::Folder(folder) => read_within(folder, path)?,
            Self::Bundled(files) => {
                let found = files.iter().find(|(name, _)| *name == path.trim_start_matches("./"));
                found.ok_or_else(|| FileError::NotFound(path.to_owned()))?.1.to_owned()
            }
        };
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// The shallowest first, and at most [`MAX_LISTED`] entries are looked at.
    pub fn list(&self) -> Vec<String> {
        let root = match self {
            Self::Bundled(files) => return files.iter().map(|(name, _)| name.to_string()).collect(),
            Self::Folder(root) => root,
        };
        let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
        let mut visited = 0;
        while let Some(folder) = folders.get(visited).cloned() {
            visited += 1;
            let room = MAX_LISTED.saturating_sub(files.len() + folders.len() - 1);
            for entry in std::fs::read_dir(root.join(&folder)).into_iter().flatten().flatten().take(room) {
                match (entry.file_name().to_str().filter(|name| !is_hidden(name)), entry.file_type()) {
                    (Some(name), Ok(kind)) if kind.is_dir() => folders.push(format!("{folder}{name}/")),
                    (Some(name), Ok(kind)) if kind.is_file() => files.push(format!("{folder}{name}")),
                    _ => {}
                }
            }
        }
        files.sort();
        files
    }
}

/// Such as `.env` and `.git`, which are not meant for a model.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
}

fn read_within(folder: &Path, path: &str) -> Result<String, FileError> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => FileError::NotFound(path.to_owned()),
        // How cap-std reports a link that leads out.
        io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => FileError::Outside(path.to_owned()),
        _ => FileError::Unreadable { path: path.to_owned(), cause: error.to_string() },
    };
    let folder = Dir::open_ambient_dir(folder, ambient_authority()).map_err(failed)?;
    // Opening a pipe would wait for ever.
    if !folder.metadata(path).map_err(failed)?.is_file() {
        return Err(FileError::NotAFile(path.to_owned()));
    }
    let mut bytes = Vec::new();
    folder.open(path).map_err(failed)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(FileError::TooLarge(path.to_owned()));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(FileError::NotText(path.to_owned())),
    }
}
