//! The typed events of a conversation. Everything else is a projection of these.

use std::path::PathBuf;

use reins_models::{Backend, Reply, ToolSpec};
use reins_store::{ActionState, EventId, Millis, StoreError, Trust};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use crate::branch::Branch;
use crate::hypothesis::Cause;
use crate::plan::Plan;
use crate::question::{Choice, Question};
use crate::view::{Finding, Layer, ModelChoice, Source, Spend, StepStatus, Tier};
use crate::{Problem, ProblemCode, Result};

pub const EVENT_VERSION: u32 = 1;
pub const USER_KIND: &str = "user";
pub const REPLY_KIND: &str = "reply";
pub const PLAN_KIND: &str = "plan";
pub const COMPACTION_KIND: &str = "compaction";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    User {
        text: String,
    },
    /// What rides along with a message, as sent, and the action states that it told the model of.
    Context {
        text: String,
        told: Vec<(String, ActionState)>,
    },
    Prefix(Prefix),
    Reply(Box<ModelReply>),
    Step(Box<Step>),
    Halt {
        reason: Halt,
        partial: String,
    },
    /// For the user only.
    Notice {
        text: String,
    },
    /// The user chose not to pass this many of the messages just before to any model.
    Withheld {
        messages: usize,
    },
    /// Facts that ride with a message, as sent, with the id and revision of each.
    Recalled {
        facts: Vec<(String, u32)>,
        text: String,
    },
    Routed(Routed),
    Carried(Carried),
    /// These images are not sent to this model.
    Unseen {
        model: String,
        images: Vec<String>,
    },
    Plan(Box<Plan>),
    Noted(Note),
    /// What the gate decided about the calls of one round.
    Ruled {
        rulings: Vec<Ruled>,
    },
    /// Long tool results are left out of the prompt from here on, except those in this many events just before.
    Trimmed {
        spared: usize,
    },
    Compacted(Box<Compaction>),
    /// Opens a fork, which must go on hearing of its origin's effects.
    Forked {
        from: String,
    },
    /// A message of the user's whose content was erased.
    #[serde(skip)]
    Erased,
    /// Any other event whose content was erased.
    #[serde(skip)]
    Forgotten,
}

/// The start of every request. Provider blocks from before the latest one are not replayed, because their
/// signatures cover the prefix that they were made under.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prefix {
    pub system: String,
    pub skills: String,
    pub instructions: String,
    /// Whether recalled facts are sent.
    pub recalls: bool,
    pub tools: Vec<ToolSpec>,
    /// How many earlier events are erased. Erasing changes history, so it starts a new prefix too.
    pub erased: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelReply {
    pub reply: Reply,
    pub backend: Backend,
    pub model: String,
    pub spend: Spend,
    /// The turn's total up to and including this call.
    pub turn: Spend,
    /// How many messages its request had, and whether it had tools.
    pub messages: usize,
    pub had_tools: bool,
    /// Why this model was called.
    pub why: String,
    /// For an answer.
    pub review: Option<Review>,
}

/// What backs an answer, and what in it the log does not bear out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub sources: u32,
    pub receipts: u32,
    pub doubts: Vec<String>,
}

/// An attachment's first part or a skill's instructions, as sent with a message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Carried {
    /// The time of its message, which unlike its id is the same in a fork or an import.
    pub message: Millis,
    pub text: String,
    /// `None` for a skill.
    pub source: Option<Source>,
    pub image: Option<Seen>,
}

/// An image for the model. Its bytes stay out of the log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub attachment: String,
    pub media_type: String,
}

/// Something that a layer did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub layer: Layer,
    pub text: String,
    /// For the model, as sent.
    pub told: String,
    /// For a check that was to close a step.
    pub tier: Option<Tier>,
}

impl Note {
    pub fn new(layer: Layer, text: &str) -> Self {
        Self { layer, text: text.to_owned(), told: String::new(), tier: None }
    }

    /// Not for the middle of a round, where a call's results have to follow it directly.
    pub fn telling(self, text: &str) -> Self {
        Self { told: format!("<app>{text}</app>"), ..self }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ruled {
    pub title: String,
    pub ruling: String,
    pub action: Option<String>,
}

/// Auto's choice of a model, or a stronger one that the user asked for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Routed {
    pub choice: ModelChoice,
    pub is_local: bool,
    pub reason: String,
    pub list_cost: Option<f64>,
    /// The baseline for savings, where there was a choice.
    pub strongest: Option<ModelChoice>,
}

/// Stands in for everything but the `kept` events just before it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Compaction {
    pub summary: String,
    /// The user's own sentences, and how many more there was no room for.
    pub rules: Vec<String>,
    pub dropped_rules: usize,
    pub kept: usize,
    /// What the summarized events showed: file versions, action states, and the conversations forked from.
    pub seen: Vec<(PathBuf, String)>,
    pub told: Vec<(String, ActionState)>,
    pub origins: Vec<String>,
}

/// The one result of one call of the reply before it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub call: u32,
    pub tool: String,
    pub status: StepStatus,
    pub summary: String,
    /// As sent to the model.
    pub content: String,
    pub action: Option<String>,
    pub evidence: Evidence,
}

/// What a tool result proves, beside its text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The hash of each file as the model now knows it.
    pub seen: Vec<(PathBuf, String)>,
    pub sources: Vec<Source>,
    pub findings: Vec<Finding>,
    pub images: Vec<Seen>,
    /// The marks of URLs that a search returned, and of those that a page links to.
    pub results: Vec<String>,
    pub links: Vec<String>,
    /// The marks of the URLs that were fetched, and how many of them were links.
    pub requested: Vec<String>,
    pub links_followed: u32,
    pub exit_code: Option<i32>,
    /// Why it failed, where that is known.
    pub cause: Option<Cause>,
    /// What to ask the user once the round is over.
    pub question: Option<Choice>,
    /// The user said no to it, as opposed to leaving it undecided.
    pub is_refused: bool,
    /// Its effect was seen to hold: the file is as written, the server took the mail.
    pub is_confirmed: bool,
    /// The call could not be understood.
    pub is_malformed: bool,
    /// The model calls that it took.
    pub spend: Spend,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    Cancelled,
    Asked(Box<Question>),
    /// It was interrupted, and will not be resumed.
    SetAside,
    Failed(Problem),
}

impl Event {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::User { .. } | Self::Erased => USER_KIND,
            Self::Context { .. } => "context",
            Self::Prefix(_) => "prefix",
            Self::Reply(_) => REPLY_KIND,
            Self::Step(_) => "step",
            Self::Halt { .. } => "halt",
            Self::Notice { .. } => "notice",
            Self::Withheld { .. } => "withheld",
            Self::Recalled { .. } => "memory",
            Self::Routed(_) => "routed",
            Self::Carried(_) => "carried",
            Self::Unseen { .. } => "unseen",
            Self::Plan(_) => PLAN_KIND,
            Self::Noted(_) => "note",
            Self::Ruled { .. } => "ruled",
            Self::Trimmed { .. } => "trimmed",
            Self::Compacted(_) => COMPACTION_KIND,
            Self::Forgotten => "forgotten",
            Self::Forked { .. } => "forked",
        }
    }

    pub fn typed(&self) -> Option<&str> {
        if let Self::User { text } = self { Some(text) } else { None }
    }

    /// A message does, and so does the empty context that a retry leaves.
    pub fn opens_answer(&self) -> bool {
        self.is_from_user() || matches!(self, Self::Context { text, .. } if text.is_empty())
    }

    pub fn is_from_user(&self) -> bool {
        self.kind() == USER_KIND
    }
}

#[derive(Debug, Clone)]
pub struct Logged {
    pub id: EventId,
    pub parent: Option<EventId>,
    pub time: Millis,
    pub trust: Trust,
    pub event: Event,
}

pub fn encode(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| Problem::new(ProblemCode::Internal, format!("Reins could not record this: {error}.")))
}

pub fn decode<T: DeserializeOwned>(body: &str) -> Result<T> {
    serde_json::from_str(body).map_err(|_| StoreError::Damaged("a record cannot be read".to_owned()).into())
}

impl ModelReply {
    pub fn choice(&self) -> ModelChoice {
        ModelChoice { backend: self.backend, model: self.model.clone() }
    }

    /// An empty reply is left out of later requests.
    pub fn is_of_use(&self) -> bool {
        self.is_answer() || !self.reply.calls.is_empty()
    }

    pub fn is_answer(&self) -> bool {
        self.reply.calls.is_empty() && !self.reply.text.trim().is_empty()
    }
}

pub fn steps(events: &[Logged]) -> impl DoubleEndedIterator<Item = &Step> {
    events.iter().filter_map(|logged| if let Event::Step(step) = &logged.event { Some(&**step) } else { None })
}

pub fn replies(events: &[Logged]) -> impl DoubleEndedIterator<Item = &ModelReply> {
    events.iter().filter_map(|logged| if let Event::Reply(made) = &logged.event { Some(&**made) } else { None })
}

pub fn notes(events: &[Logged]) -> impl DoubleEndedIterator<Item = &Note> {
    events.iter().filter_map(|logged| if let Event::Noted(note) = &logged.event { Some(note) } else { None })
}

/// What was really consulted: attachments, and what tools read.
pub fn sources(events: &[Logged]) -> impl Iterator<Item = &Source> {
    events.iter().flat_map(|logged| match &logged.event {
        Event::Carried(carried) => carried.source.as_slice(),
        Event::Step(step) => &step.evidence.sources,
        _ => &[],
    })
}

/// The ids of the actions that these events tell of, each once. One that handed its call over has no result of its own.
pub fn actions(events: &[Logged]) -> Vec<&str> {
    let mut ids = Vec::new();
    for logged in events {
        match &logged.event {
            Event::Ruled { rulings } => ids.extend(rulings.iter().filter_map(|ruled| ruled.action.as_deref())),
            Event::Step(step) => ids.extend(step.action.as_deref()),
            _ => {}
        }
    }
    let mut listed = std::collections::HashSet::new();
    ids.retain(|id| listed.insert(*id));
    ids
}
