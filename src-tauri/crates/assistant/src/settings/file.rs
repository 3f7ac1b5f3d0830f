//! The small JSON files in the data folder: read whole, replaced atomically, readable by the user alone.

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Problem, ProblemCode, Result};

pub fn read_json<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(T::default()),
        other => other.map_err(|error| Problem::file(path, error))?,
    };
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| {
        // Only syntax errors are quoted: the others repeat the value, which may be a secret.
        let cause = if error.is_data() {
            format!("unexpected content at line {} column {}", error.line(), error.column())
        } else {
            error.to_string()
        };
        let advice = "Correct it, or delete it to go back to the defaults.";
        Problem::new(ProblemCode::BadSettings, format!("{} is not valid: {cause}. {advice}", path.display()))
    })
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let write = || -> std::io::Result<()> {
        // Dotfile managers link these files, and the link should survive.
        let target = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        writeln!(file, "{}", serde_json::to_string_pretty(value)?)?;
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| Problem::file(path, error))
}
