//! Settings, models and diagnostics.

use reins_models::{Backend, ModelInfo};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::Fact;
use crate::Problem;

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub backend: Backend,
    pub backend_label: String,
    /// `None` when the back end's first model is used.
    pub model: Option<String>,
    pub workspace: String,
    /// Only models on this machine may be used.
    pub local_only: bool,
    pub tools: Vec<String>,
    pub messages: u32,
    /// To keep on screen for as long as they are reported.
    pub warnings: Vec<String>,
    /// No back end was ever chosen, so first-run set-up should be offered.
    pub needs_setup: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct SettingsView {
    /// Every setting by its plain key; `model`, `baseUrl` and `apiKey` are those of the active back end.
    pub settings: Vec<SettingView>,
    pub backends: Vec<BackendView>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct BackendView {
    pub backend: Backend,
    pub label: String,
    pub active: bool,
    /// Whether the user has set it up.
    pub configured: bool,
    /// Its own settings, under keys such as `anthropic.apiKey`.
    pub settings: Vec<SettingView>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct SettingView {
    pub key: String,
    pub label: String,
    pub help: String,
    pub group: SettingGroup,
    pub control: Control,
    pub choices: Vec<Choice>,
    /// As it would be typed: `true` or `false`, a comma-separated list, and so on. A secret is masked, or empty.
    pub value: String,
    pub is_default: bool,
    /// The environment variable that fixes it.
    pub pinned_by: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SettingGroup {
    /// Shown through [`BackendView`]s.
    Model,
    General,
    Budget,
    Routing,
    Memory,
    Web,
    Shell,
    Mail,
    Safety,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Switch,
    Choice,
    Number,
    Text,
    /// Several lines.
    Paragraph,
    /// From 0 to 100.
    Slider,
    Secret,
    Folder,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct ModelChoice {
    pub backend: Backend,
    pub model: String,
}

/// One configured back end's live models, or why they could not be listed.
#[derive(Debug, Clone, Serialize, Type)]
pub struct BackendModels {
    pub backend: Backend,
    pub label: String,
    pub models: Vec<ModelInfo>,
    pub problem: Option<Problem>,
}

/// A download to ask the user about.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Download {
    pub model: String,
    /// As in "2.5 GB".
    pub size: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct DownloadProgress {
    pub percent: u32,
    /// As in "1.2 GB of 2.5 GB".
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Diagnostics {
    pub checks: Vec<Check>,
    /// The version, memory and usage.
    pub figures: Vec<Fact>,
    /// To paste into a bug report. It holds no secret, path, address or text of the user's.
    pub report: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Check {
    pub name: String,
    pub health: Health,
    /// What was found and, unless all is well, how to mend it.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    Warning,
    Failed,
}
