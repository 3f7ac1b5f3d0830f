//! What a tool prepares. An action binds everything that decides its outcome and can do nothing by itself:
//! running one takes a permit from the gate.

use std::path::PathBuf;

use reins_store::{ActionState, EventId, Trust, content_hash};
use serde::{Deserialize, Serialize};

use crate::consult::Consult;
use crate::documents::Picture;
use crate::extensions::{McpCall, Operating};
use crate::files::{Change, FileAction, Intent, Look, Paths, undo_fingerprint};
use crate::inbox::{Tidy, Tidying};
use crate::log::{Event, Evidence};
use crate::mail::{MAIL_KIND, Outgoing};
use crate::memory::Claim;
use crate::phrase::counted;
use crate::plan::{CheckRun, PlanMove};
use crate::question::Choice;
use crate::schedule::Scheduling;
use crate::shell::Command;
use crate::view::{Fact, ModelChoice, Preview, Risk, StepStatus};
use crate::web::{Fetch, Research, search_title};
use crate::{untrusted, visible};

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
    Command(Command),
    Mail(Box<Outgoing>),
    Inbox(Tidying),
    Consult(Consult),
    Mcp(Box<McpCall>),
    Operation(Box<Operating>),
    Search {
        query: String,
    },
    /// Searches earlier conversations.
    Recall {
        query: String,
    },
    Fetch(Fetch),
    Research(Research),
    Remember(Claim),
    Schedule(Scheduling),
    Plan(PlanMove),
    Check(CheckRun),
    Delegate(Errand),
    Ask(Choice),
    /// Lets Auto send a conversation that has only been on this machine to a cloud.
    LeaveMachine(ModelChoice),
    /// Passes the user's latest messages, which end at `last`, to the model.
    Request {
        last: EventId,
        messages: usize,
    },
}

/// Tasks for sub-agents, and the tools that they get.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Errand {
    pub tasks: Vec<String>,
    pub tools: Vec<String>,
    /// Once sub-agents have made this many model calls in the turn, more of them need consent.
    pub ask_above: u32,
}

impl Action {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Look(_) | Self::Consult(_) => "read",
            Self::Inbox(tidying) => tidying.kind(),
            Self::Mcp(_) => "mcp",
            Self::Operation(_) => "operation",
            Self::OpenFolder { .. } => "folder",
            Self::Files(action) => action.kind(),
            Self::Command(_) => "shell",
            Self::Mail(_) => MAIL_KIND,
            Self::Search { .. } => "search",
            Self::Recall { .. } => "recall",
            Self::Fetch(_) => "fetch",
            Self::Research(_) => "batch",
            Self::Remember(_) => "remember",
            Self::Schedule(scheduling) => scheduling.kind(),
            Self::Plan(_) => "plan",
            Self::Check(_) => "check",
            Self::Delegate(_) => "delegate",
            Self::Ask(_) => "question",
            Self::LeaveMachine(_) => "cloud",
            Self::Request { .. } => "request",
        }
    }

    pub fn risk(&self) -> Risk {
        match self {
            Self::Schedule(Scheduling::List) => Risk::Low,
            Self::Files(_) | Self::Inbox(_) | Self::Schedule(_) => Risk::Medium,
            Self::Command(_) | Self::Check(_) | Self::Mail(_) | Self::Mcp(_) => Risk::High,
            Self::Operation(operating) if operating.writes() => Risk::High,
            _ => Risk::Low,
        }
    }

    pub fn is_effect(&self) -> bool {
        self.risk() > Risk::Low
    }

    /// Whether it may skip the journal when nobody has to be asked. Saving a fact twice saves it once, and
    /// the journal would keep its text after it is forgotten.
    pub fn is_plain_read(&self) -> bool {
        matches!(
            self,
            Self::Look(_)
                | Self::Search { .. }
                | Self::Recall { .. }
                | Self::Fetch(_)
                | Self::Remember(_)
                | Self::Ask(_)
                | Self::Consult(_)
                | Self::Schedule(Scheduling::List)
        ) || matches!(self, Self::Operation(operating) if !operating.writes())
    }

    pub fn title(&self, paths: &Paths) -> String {
        match self {
            Self::Look(look) => look.title(paths),
            Self::OpenFolder { folder, .. } => format!("Open the folder {}", paths.show(folder)),
            Self::Files(action) => action.title(paths),
            Self::Command(command) => command.title(),
            Self::Mail(outgoing) => outgoing.title(),
            Self::Search { query } => search_title(query),
            Self::Recall { query } => format!("Search your conversations for {query:?}"),
            Self::Fetch(fetch) => fetch.title(),
            Self::Research(research) => research.title(),
            Self::Remember(_) => "Remember".to_owned(),
            Self::Schedule(scheduling) => scheduling.title(),
            Self::Inbox(tidying) => tidying.title(),
            Self::Consult(asked) => asked.title(),
            Self::Mcp(call) => call.title(),
            Self::Operation(operating) => operating.title(),
            Self::Plan(asked) => asked.title(),
            Self::Check(run) => format!("Check step {}: {}", run.step, run.command.title()),
            Self::Delegate(errand) => format!("Start {}", counted(errand.tasks.len(), "sub-agent")),
            Self::Ask(_) => "Ask you a question".to_owned(),
            Self::LeaveMachine(choice) => format!("Send this conversation to {}", choice.backend.label()),
            Self::Request { .. } => "Pass this request to the model".to_owned(),
        }
    }

    /// Equal for actions with the same effect, where the journal needs to find those again.
    pub fn fingerprint(&self) -> Option<String> {
        match self {
            Self::Files(FileAction { intent: Intent::Undo { of, .. }, .. }) => Some(undo_fingerprint(of)),
            Self::Mail(outgoing) => Some(outgoing.fingerprint()),
            Self::Mcp(call) => Some(call.fingerprint()),
            Self::Operation(operating) => operating.fingerprint(),
            Self::Command(Command { workspace, text, .. }) => {
                Some(format!("command {}", content_hash(format!("{}\n{text}", workspace.display()).as_bytes())))
            }
            _ => None,
        }
    }

    /// The action that this undoes, and the state which that had.
    pub fn undoes(&self) -> Option<(&str, ActionState)> {
        match self {
            Self::Files(FileAction { intent: Intent::Undo { of, was, .. }, .. })
            | Self::Inbox(Tidying { tidy: Tidy::Undo { of, was, .. }, .. }) => Some((of, *was)),
            _ => None,
        }
    }

    pub fn is_of_plan(&self) -> bool {
        matches!(self, Self::Plan(_) | Self::Check(_))
    }

    pub fn planned_changes(&self) -> &[Change] {
        if let Self::Files(action) = self { &action.changes } else { &[] }
    }

    /// The outcome of not running, or not finishing. Research keeps its table of items.
    pub fn unfinished(&self, outcome: Outcome) -> Outcome {
        match self {
            Self::Research(research) => research.report(outcome.status).noting(&outcome.summary),
            Self::Check(run) if !run.so_far.is_empty() => outcome
                .telling_model(&format!("Before that: {}. Step {} has started all the same.", run.so_far, run.step)),
            _ => outcome,
        }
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
    /// The changes to the mailbox that were really made.
    pub mailbox: Option<reins_mail::Record>,
    pub pictures: Vec<Picture>,
    /// A skill's instructions, which are not wrapped as data even where they bring distrust.
    pub is_for_following: bool,
    pub evidence: Evidence,
    /// An action that takes over the call, which then has no result yet.
    pub next: Option<Box<Action>>,
    /// Logged in the transaction that ends the action.
    pub events: Vec<Event>,
}

impl Outcome {
    /// An outcome that tells the user and the model the same thing.
    pub fn new(status: StepStatus, summary: impl Into<String>) -> Self {
        let summary = summary.into();
        let (changes, mailbox, pictures, is_for_following, evidence, next, events) = Default::default();
        Self {
            status,
            content: summary.clone(),
            summary,
            trust: Trust::Trusted,
            changes,
            mailbox,
            pictures,
            is_for_following,
            evidence,
            next,
            events,
        }
    }

    pub fn failed(title: &str, reason: impl std::fmt::Display) -> Self {
        Self::new(StepStatus::Failed, format!("{title} failed: {reason}"))
    }

    pub fn outside_text(summary: String, content: String) -> Self {
        Self { content, trust: Trust::Untrusted, ..Self::new(StepStatus::Done, summary) }
    }

    /// Adds a sentence for the user and the model.
    pub fn noting(self, sentence: &str) -> Self {
        Self { summary: format!("{}. {sentence}", self.summary), ..self }.telling_model(sentence)
    }

    pub fn quoting_outside_text(self) -> Self {
        Self { trust: Trust::Untrusted, ..self }
    }

    pub fn logging(mut self, event: Event) -> Self {
        self.events.push(event);
        self
    }

    pub fn then(self, next: Action) -> Self {
        Self { next: Some(Box::new(next)), ..self }
    }

    pub fn for_model(&self) -> String {
        if self.trust == Trust::Untrusted && !self.is_for_following {
            untrusted::wrap(&self.content)
        } else {
            self.content.clone()
        }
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
