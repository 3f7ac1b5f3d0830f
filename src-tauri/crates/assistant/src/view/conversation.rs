//! Conversations, as a list and one at a time.

use serde::Serialize;
use specta::Type;

use super::{ActionView, Approval, Entry, Id};

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ConversationSummary {
    pub id: String,
    pub name: Option<String>,
    pub title: String,
    pub updated: String,
    pub needs_approval: bool,
    pub private: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ConversationView {
    pub id: String,
    pub title: String,
    /// Out of the model's memory and recall, both ways.
    pub private: bool,
    pub state: ConversationState,
    /// One page, oldest first.
    pub entries: Vec<Entry>,
    /// Where the page before this one ends, if there is one.
    pub earlier: Option<Id>,
    pub pending: Vec<Approval>,
    pub queued: Vec<Queued>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ConversationState {
    Idle,
    /// A turn is running, in this program or another.
    Running,
    NeedsApproval,
    /// The program died during the last turn, or left messages queued. Retry carries on.
    Interrupted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Queued {
    pub id: Id,
    pub text: String,
}

/// What undoing the last exchange did.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct UndoneExchange {
    /// The message that was taken out, so that it can be typed over.
    pub message: String,
    /// Its effects, which stay.
    pub effects: Vec<ActionView>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Export {
    /// A name with a timestamp.
    pub file_name: String,
    pub markdown: String,
}
