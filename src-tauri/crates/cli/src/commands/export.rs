//! Saving conversations and memory. An export appears whole or not at all, and never takes another file's place.

use std::io::{ErrorKind, Write};
use std::path::Path;

use reins_assistant::{Problem, ProblemCode, Result};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::draw;
use crate::exit::{Exit, io_problem};
use crate::session::Session;

pub fn memory(session: &Session, file: Option<String>) -> Result<Exit> {
    let json = json!(session.assistant.memory()?).to_string();
    let path =
        file.unwrap_or_else(|| format!("reins-memory-{}.json", jiff::ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S")));
    if path == "-" {
        session.screen.encoded_json(&json);
        return Ok(Exit::Done);
    }
    save(session, &path, &json)
}

pub fn save(session: &Session, path: &str, text: &str) -> Result<Exit> {
    let screen = session.screen;
    let unwritable = |error: std::io::Error| io_problem(&format!("write {path}"), &error.kind());
    let mut draft = NamedTempFile::new_in(Path::new(path).parent().unwrap_or(".".as_ref())).map_err(unwritable)?;
    draft.write_all(text.as_bytes()).map_err(unwritable)?;
    draft.persist_noclobber(path).map_err(|failed| match failed.error.kind() {
        ErrorKind::AlreadyExists => Problem::new(ProblemCode::Conflict, format!("{path} exists. Give another name.")),
        _ => unwritable(failed.error),
    })?;
    screen.report(&json!({ "path": path }), [draw::done(&format!("Saved {path}"))]);
    Ok(Exit::Done)
}
