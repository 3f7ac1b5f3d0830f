//! Actions as the user sees them: the approval before, the receipt after. Hidden characters are spelled out.

use reins_store::ActionState;
use serde::{Deserialize, Serialize};
use specta::Type;

use super::Id;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "UPPERCASE")]
pub enum Risk {
    /// Reads.
    #[default]
    Low,
    /// Changes that can be undone.
    Medium,
    /// Commands and outward effects.
    High,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ActionView {
    pub id: String,
    pub conversation: String,
    /// `write`, `move`, `delete`, `undo`, `read`, `folder`, `shell`, `email`, `search`, `fetch`, `batch`, `request`,
    /// `cloud`, `reminder`, `job`, `plan`, `check`, `delegate`, `inbox`, `draft`, `mcp` or `operation`.
    pub kind: String,
    pub state: ActionState,
    pub risk: Risk,
    pub time: String,
    /// What it is to do, as in "Create notes.md".
    pub title: String,
    /// What happened, drawn from the journal. `None` until it has ended.
    pub receipt: Option<String>,
    /// The files that it really changed, up to 2,000.
    pub changed: Vec<FileRow>,
    /// Whether its changes to files or the mailbox can be reverted now.
    pub undoable: bool,
    /// For an undone action, the undo to revert in order to bring it back.
    pub undone_by: Option<String>,
}

/// Everything needed to decide on an action.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    #[serde(flatten)]
    pub action: ActionView,
    pub preview: Preview,
    /// To be shown prominently, before the user decides.
    pub warnings: Vec<String>,
    /// Standing permissions that may be given along with this approval.
    pub offers: Vec<String>,
    /// The current values of what the user may edit, if anything.
    pub editable: Option<Edit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Preview {
    Diff {
        path: String,
        added: u32,
        removed: u32,
        lines: Vec<DiffLine>,
    },
    Files {
        rows: Vec<FileRow>,
    },
    /// Labelled facts, then a text to show whole: a command, a mail's body, a URL, a list of items.
    Details {
        facts: Vec<Fact>,
        text: Option<String>,
        monospace: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Fact {
    pub label: String,
    pub value: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct DiffLine {
    pub kind: DiffKind,
    pub old: Option<u32>,
    pub new: Option<u32>,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum DiffKind {
    Context,
    Added,
    Removed,
    /// Lines left out; the text says which.
    Gap,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct FileRow {
    pub change: FileChange,
    pub path: String,
    /// Where it moves to.
    pub to: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Created,
    Changed,
    Deleted,
    Moved,
    Trashed,
}

/// The user's own version of a pending action. Recipient lists are comma-separated.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Edit {
    Write { content: String },
    Shell { command: String },
    Mail { to: String, cc: String, bcc: String, subject: String, body: String },
}

#[derive(Debug, Clone, PartialEq, Deserialize, Type)]
pub struct Decision {
    pub id: String,
    pub approve: bool,
    /// An index into [`Approval::offers`], to give that permission too.
    pub grant: Option<u32>,
}

impl Decision {
    pub fn approve(id: &str) -> Self {
        Self { id: id.to_owned(), approve: true, grant: None }
    }

    pub fn decline(id: &str) -> Self {
        Self { id: id.to_owned(), approve: false, grant: None }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct GrantView {
    pub id: Id,
    pub description: String,
    /// The title of the one conversation in which it holds; `None` if it holds in all.
    pub only_in: Option<String>,
    pub time: String,
}
