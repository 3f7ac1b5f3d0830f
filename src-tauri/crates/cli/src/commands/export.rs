//! Saving conversations and memory. An export appears whole or not at all, and never takes another file's place.

use std::io::{ErrorKind, Write};
use std::path::Path;

use clap::{Args, ValueEnum};
use reins_assistant::view::ExportFormat;
use reins_assistant::{Problem, ProblemCode, Result};
use serde_json::json;
use tempfile::NamedTempFile;

use super::phrase;
use crate::draw;
use crate::exit::{Exit, io_problem};
use crate::session::Session;

#[derive(Args)]
pub struct Request {
    /// Without it, a name with a timestamp
    file: Vec<String>,
    /// Every conversation, private ones too
    #[arg(long)]
    all: bool,
    /// Without it, a name that ends in .json gets JSON, and any other Markdown
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Markdown,
    Json,
}

pub fn conversations(session: &Session, request: Request) -> Result<Exit> {
    let file = phrase(&request.file);
    let format = match request.format {
        Some(Format::Json) => ExportFormat::Json,
        None if file.as_ref().is_some_and(|name| name.to_lowercase().ends_with(".json")) => ExportFormat::Json,
        Some(Format::Markdown) | None => ExportFormat::Markdown,
    };
    let only = (!request.all).then(|| session.subject()).transpose()?;
    let name = session.assistant.export_name(format);
    save(session, file, name, format, |out| session.assistant.export_to(only.as_deref(), format, out))
}

pub fn memory(session: &Session, file: Option<String>) -> Result<Exit> {
    let name = session.assistant.export_name(ExportFormat::Json).replacen('-', "-memory-", 1);
    save(session, file, name, ExportFormat::Json, |out| session.assistant.export_memory_to(out))
}

fn save(
    session: &Session,
    file: Option<String>,
    default_name: String,
    format: ExportFormat,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<Exit> {
    let (screen, path) = (session.screen, file.as_ref().unwrap_or(&default_name));
    if path == "-" {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        match format {
            ExportFormat::Json => screen.encoded_json(&text),
            ExportFormat::Markdown if screen.is_json() => {
                screen.json(&json!({ "fileName": default_name, "markdown": text }))
            }
            ExportFormat::Markdown => screen.text(&text),
        }
        return Ok(Exit::Done);
    }
    let unwritable = |error: std::io::Error| io_problem(&format!("write {path}"), &error.kind());
    let mut draft = NamedTempFile::new_in(Path::new(path).parent().unwrap_or(".".as_ref())).map_err(unwritable)?;
    write(draft.as_file_mut())?;
    draft.persist_noclobber(path).map_err(|failed| match failed.error.kind() {
        ErrorKind::AlreadyExists => Problem::new(ProblemCode::Conflict, format!("{path} exists. Give another name.")),
        _ => unwritable(failed.error),
    })?;
    screen.report(&json!({ "path": path }), [draw::done(&format!("Saved {path}"))]);
    Ok(Exit::Done)
}
