//! A server's tools, and the copy on disk that lets them be found without starting the server.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::definition::digest;
use crate::mask::{Mask, printable};

const MAX_DESCRIPTION_CHARS: usize = 4000;
const MAX_SCHEMA_BYTES: usize = 64_000;
const MAX_NAME_BYTES: usize = 128;

/// A server's hints, such as "read only", are left out because nothing may rest on them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
    /// Of the server's fingerprint and the tool's whole definition, hints included.
    pub hash: String,
}

impl Tool {
    /// `None` for a tool that could not be shown faithfully to the user or a model.
    pub(crate) fn new(tool: &rmcp::model::Tool, fingerprint: &str, mask: &Mask) -> Option<Self> {
        let schema = mask.result(&json!(*tool.input_schema).to_string());
        let is_named = (1..=MAX_NAME_BYTES).contains(&tool.name.len()) && !tool.name.contains(char::is_control);
        if !is_named || schema.len() > MAX_SCHEMA_BYTES {
            return None;
        }
        let description = tool.description.as_deref().or(tool.title.as_deref()).unwrap_or_default();
        Some(Self {
            name: tool.name.to_string(),
            description: printable(&mask.result(description), MAX_DESCRIPTION_CHARS),
            schema: serde_json::from_str(&schema).ok()?,
            hash: digest(json!([fingerprint, tool])),
        })
    }
}

/// A missing or damaged file only means that the server is asked again.
pub(crate) fn read_cache(path: &Path) -> Option<Vec<Tool>> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

pub(crate) fn write_cache(folder: &Path, path: &Path, tools: &[Tool]) -> io::Result<()> {
    let bytes = serde_json::to_vec(tools)?;
    if std::fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    std::fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(&bytes)?;
    file.persist(path)?;
    Ok(())
}
