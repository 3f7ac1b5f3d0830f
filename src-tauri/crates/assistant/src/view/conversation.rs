//! Conversations, as a list and one at a time.

use serde::{Deserialize, Serialize};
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
    pub shelf: Shelf,
}

/// Where a conversation is listed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Shelf {
    Pinned,
    #[default]
    Recent,
    /// Until a new message is sent in it.
    Archived,
}

impl Shelf {
    pub(crate) fn from_flags((pinned, archived): (bool, bool)) -> Self {
        match () {
            () if archived => Self::Archived,
            () if pinned => Self::Pinned,
            () => Self::Recent,
        }
    }

    pub(crate) fn flags(self) -> (bool, bool) {
        (self == Self::Pinned, self == Self::Archived)
    }
}

/// What was typed and not sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Draft {
    /// `None` for the conversation that has not begun.
    pub conversation: Option<String>,
    pub text: String,
}

/// A message that was edited, or an answer that was made again.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Versions {
    /// The message, or the last entry of the answer.
    pub entry: Id,
    /// Where each version begins, oldest first.
    pub starts: Vec<Id>,
    /// The index of the one that is shown.
    pub shown: u32,
}

/// An entry of the journal, with the title of its conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Activity {
    pub action: ActionView,
    pub title: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ConversationView {
    pub id: String,
    pub title: String,
    /// Out of the model's memory and recall, both ways.
    pub private: bool,
    pub shelf: Shelf,
    pub state: ConversationState,
    /// One page, oldest first.
    pub entries: Vec<Entry>,
    pub versions: Vec<Versions>,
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
