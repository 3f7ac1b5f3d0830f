//! The entries of a transcript.

use reins_models::{Backend, Usage};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::{ActionView, Id};
use crate::Problem;

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    User(UserEntry),
    Reply(ReplyEntry),
    Step(StepEntry),
    Halt(HaltEntry),
    Notice(NoticeEntry),
}

impl Entry {
    pub fn id(&self) -> Id {
        match self {
            Self::User(UserEntry { id, .. })
            | Self::Reply(ReplyEntry { id, .. })
            | Self::Step(StepEntry { id, .. })
            | Self::Halt(HaltEntry { id, .. })
            | Self::Notice(NoticeEntry { id, .. }) => *id,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct UserEntry {
    pub id: Id,
    pub time: String,
    /// `None` once erased.
    pub text: Option<String>,
    pub attachments: Vec<super::AttachmentView>,
}

/// One model call. Its text is empty when it only called tools.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ReplyEntry {
    pub id: Id,
    pub time: String,
    pub text: String,
    pub thinking: String,
    pub calls: Vec<CallView>,
    pub backend: Backend,
    pub model: String,
    pub usage: Option<Usage>,
    /// On the reply that ends a turn: the turn's model, cost and time, as one line.
    pub footer: Option<String>,
    /// Why this model answered.
    pub why: String,
    pub rating: Option<super::Rating>,
    /// On the reply that ends a turn.
    pub standing: Option<super::ReplyStanding>,
}

impl ReplyEntry {
    /// The `why` of a reply whose model the user picked.
    pub const PICKED: &str = "You chose this model.";
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct CallView {
    pub name: String,
    #[specta(type = specta_typescript::Unknown)]
    pub arguments: serde_json::Value,
}

/// The result of one tool call.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct StepEntry {
    pub id: Id,
    pub tool: String,
    pub status: StepStatus,
    /// One line, written by the app and never by the model.
    pub summary: String,
    /// What the model was given.
    pub detail: String,
    /// Its journal entry as it stands now, for anything but a plain read.
    pub action: Option<ActionView>,
    /// For batch research: one row for every item asked for.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Done,
    Failed,
    Declined,
    Stale,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Finding {
    pub item: String,
    pub status: FindingStatus,
    pub answer: String,
    pub calls: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum FindingStatus {
    Found,
    NotFound,
    /// Its budget ran out while it was still finding things.
    CutShort,
    NotChecked,
}

/// A turn that ended without a finished reply.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct HaltEntry {
    pub id: Id,
    pub message: String,
    /// `None` unless it failed.
    pub problem: Option<Problem>,
    /// What it needs from the user. `message` is its text.
    pub question: Option<super::QuestionView>,
    /// What had been streamed by then.
    pub partial: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct NoticeEntry {
    pub id: Id,
    pub text: String,
    /// More, to show folded: a summary of earlier messages.
    pub detail: Option<String>,
}

/// Something that was really consulted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Source {
    pub kind: SourceKind,
    pub title: String,
    /// A path or a URL.
    pub location: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    File,
    Page,
    Mail,
    /// Only its snippet in a list of search results was seen.
    SearchResult,
}

impl FindingStatus {
    pub fn label(self) -> &'static str {
        match self {
            Self::Found => "found",
            Self::NotFound => "not found",
            Self::CutShort => "cut short",
            Self::NotChecked => "not checked",
        }
    }
}
