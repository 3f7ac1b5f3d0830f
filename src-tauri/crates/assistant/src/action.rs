//! What a tool prepares. An action binds everything that decides its outcome and can do nothing by itself:
//! running one takes a permit from the gate.

use std::path::PathBuf;

use reins_store::{ActionState, Trust};
use serde::{Deserialize, Serialize};

use crate::files::{Change, FileAction, Intent, Look, Paths, undo_fingerprint};
use crate::log::Evidence;
use crate::view::{Fact, Preview, Risk, StepStatus};
use crate::visible;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Look(Look),
    /// Opens a folder outside the workspace to reading, then takes the look that needed it.
    OpenFolder {
        folder: PathBuf,
        then: Option<Look>,
    },
    Files(FileAction),
}

impl Action {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Look(_) => "read",
            Self::OpenFolder { .. } => "folder",
            Self::Files(action) => action.kind(),
        }
    }

    pub fn risk(&self) -> Risk {
        match self {
            Self::Look(_) | Self::OpenFolder { .. } => Risk::Low,
            Self::Files(_) => Risk::Medium,
        }
    }

    /// Whether it changes anything. An effect is always journaled before it runs.
    pub fn is_effect(&self) -> bool {
        self.risk() > Risk::Low
    }

    pub fn title(&self, paths: &Paths) -> String {
        match self {
            Self::Look(look) => look.title(paths),
            Self::OpenFolder { folder, .. } => format!("Open the folder {}", paths.show(folder)),
            Self::Files(action) => action.title(paths),
        }
    }

    /// Equal for actions with the same effect, where the journal needs to find those again.
    pub fn fingerprint(&self) -> Option<String> {
        match self {
            Self::Files(FileAction { intent: Intent::Undo { of, .. }, .. }) => Some(undo_fingerprint(of)),
            _ => None,
        }
    }

    pub fn planned_changes(&self) -> &[Change] {
        if let Self::Files(action) = self { &action.changes } else { &[] }
    }
}

/// How a call ended.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub status: StepStatus,
    /// One line for the user.
    pub summary: String,
    /// For the model.
    pub content: String,
    pub trust: Trust,
    /// The file changes that were really made.
    pub changes: Vec<Change>,
    pub evidence: Evidence,
}

impl Outcome {
    /// An outcome that tells the user and the model the same thing.
    pub fn new(status: StepStatus, summary: impl Into<String>) -> Self {
        let summary = summary.into();
        let (changes, evidence) = Default::default();
        Self { status, content: summary.clone(), summary, trust: Trust::Trusted, changes, evidence }
    }

    pub fn failed(title: &str, reason: impl std::fmt::Display) -> Self {
        Self::new(StepStatus::Failed, format!("{title} failed: {reason}"))
    }

    pub fn outside_text(summary: String, content: String) -> Self {
        Self { content, trust: Trust::Untrusted, ..Self::new(StepStatus::Done, summary) }
    }

    pub fn telling_model(self, more: &str) -> Self {
        Self { content: format!("{}\n{more}", self.content), ..self }
    }
}

impl From<StepStatus> for ActionState {
    fn from(status: StepStatus) -> Self {
        match status {
            StepStatus::Done => Self::Done,
            StepStatus::Failed => Self::Failed,
            StepStatus::Declined => Self::Declined,
            StepStatus::Stale => Self::Stale,
            StepStatus::Unknown => Self::Unknown,
        }
    }
}

impl Preview {
    /// Facts without a value are left out.
    pub(crate) fn details(facts: &[(&str, &str)], text: Option<&str>, monospace: bool) -> Self {
        let fact = |&(label, value): &(&str, &str)| Fact {
            label: label.to_owned(),
            value: crate::visible_line(value).into_owned(),
        };
        let facts = facts.iter().filter(|(_, value)| !value.is_empty()).map(fact).collect();
        Self::Details { facts, text: text.map(|text| visible(text).into_owned()), monospace }
    }
}
