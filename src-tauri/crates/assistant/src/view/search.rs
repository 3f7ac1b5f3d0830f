//! What a search finds.

use serde::Serialize;
use specta::Type;

use super::{ConversationView, Id};

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct SearchHit {
    /// The conversation's id.
    pub conversation: String,
    pub title: String,
    /// The entry at which to open it.
    pub entry: Id,
    pub role: Role,
    /// The whole message.
    pub text: String,
    pub time: String,
    /// One line of the message, with hidden characters spelled out.
    pub snippet: Vec<SnippetPart>,
    pub holds: Holds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct SnippetPart {
    pub text: String,
    pub matched: bool,
}

/// How many of the query's words a message holds, not counting those such as "the".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Holds {
    All,
    Some,
    /// None, but the messages around it hold several.
    Nearby,
}

/// A page from the middle of a conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct PageView {
    pub view: ConversationView,
    /// Where the page after this one begins, if there is one.
    pub later: Option<Id>,
    /// The entry was undone or regenerated, so this page is not the conversation as it now stands.
    pub abandoned: bool,
}
