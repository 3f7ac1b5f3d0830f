//! What the user adds: attachments, MCP servers and skills.

use serde::Serialize;
use specta::Type;

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct AttachmentView {
    pub id: String,
    pub name: String,
    /// As in "1.2 MB".
    pub size: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ServerView {
    pub name: String,
    /// Its command or its address, without secrets.
    pub target: String,
    pub is_remote: bool,
    pub state: ServerState,
    /// As last listed. `None` if it never has.
    pub tools: Option<Vec<String>>,
    /// The end of what it wrote there, with its secrets masked.
    pub stderr: String,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ServerState {
    /// It starts when it is needed.
    Stopped,
    Starting,
    Running,
    NeedsSignIn,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct SkillsView {
    /// The `enableSkills` setting.
    pub enabled: bool,
    /// Where the user's own go.
    pub folder: String,
    pub skills: Vec<SkillView>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct SkillView {
    pub name: String,
    pub description: String,
    pub is_bundled: bool,
    pub state: SkillState,
    /// What is missing, or why it is broken.
    pub detail: String,
    pub credential: Option<CredentialView>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SkillState {
    Ready,
    NeedsSetup,
    Broken,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct CredentialView {
    /// The skill's suggestion. The user confirms it or changes it.
    pub prefix: String,
    pub help: String,
    pub is_saved: bool,
}
