//! Import and export.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    /// The transcript as it stands, for reading.
    Markdown,
    /// Every branch and the journal, for importing.
    Json,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Type)]
pub struct ImportProgress {
    pub percent: u32,
    pub label: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ImportReport {
    pub status: ImportStatus,
    /// What happened, in one line.
    pub summary: String,
    /// Those that are new.
    pub conversations: u32,
    /// Conversations that were here already, and gained messages or did not.
    pub extended: u32,
    pub unchanged: u32,
    pub messages: u32,
    pub facts: u32,
    /// Jobs among them are paused.
    pub reminders: u32,
    pub skipped: Vec<Skipped>,
    /// For a settings file, what it would change. Nothing has changed yet.
    pub settings: Option<SettingsDiff>,
}

/// Whatever the status, what was imported stays, and importing again adds only the rest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ImportStatus {
    #[default]
    Complete,
    /// Some conversations or files could not be read; `skipped` says which.
    Partial,
    Cancelled,
}

/// Everything that was left out for one reason.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Skipped {
    pub reason: String,
    pub count: u32,
    /// Where the first few are.
    pub examples: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct SettingsDiff {
    pub changes: Vec<SettingChange>,
    /// Pass it to `apply_settings` to make exactly these changes.
    pub token: String,
}

/// Secrets are masked.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct SettingChange {
    pub key: String,
    pub label: String,
    pub from: String,
    pub to: String,
    pub secret: bool,
}
