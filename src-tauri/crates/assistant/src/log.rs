//! The typed events of a conversation, and one branch of them. Everything else is a projection of these.

use std::path::PathBuf;

use reins_models::{Backend, Reply, ToolSpec};
use reins_store::{ActionState, EventId, Millis, StoreError, StoredEvent, Trust, Tx};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::view::{Finding, Source, Spend, StepStatus};
use crate::{Problem, ProblemCode, Result};

pub const EVENT_VERSION: u32 = 1;
pub const USER_KIND: &str = "user";
pub const REPLY_KIND: &str = "reply";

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
    /// Opens a fork, which must go on hearing of its origin's effects.
    Forked {
        from: String,
    },
    /// A message of the user's whose content was erased.
    #[serde(skip)]
    Erased,
}

/// The start of every request. Provider blocks from before the latest one are not replayed, because their
/// signatures cover the prefix that they were made under.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prefix {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    /// How many earlier messages are erased. Erasing changes history, so it starts a new prefix too.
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
    /// The marks of URLs that a search returned, and of those that a page links to.
    pub results: Vec<String>,
    pub links: Vec<String>,
    /// The mark of the URL that was fetched.
    pub requested: Option<String>,
    pub followed_link: bool,
    /// The model calls that it took.
    pub spend: Spend,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    Cancelled,
    StepLimit,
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
            Self::Forked { .. } => "forked",
        }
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

/// Consecutive events, oldest first.
#[derive(Debug, Default)]
pub struct Branch(pub Vec<Logged>);

impl Branch {
    pub fn load(tx: &Tx, head: Option<EventId>, limit: u32, stop_at: Option<&str>) -> Result<Self> {
        let stored = head.map(|head| tx.branch(head, limit, stop_at)).transpose()?.unwrap_or_default();
        let typed = |StoredEvent { id, parent, time, trust, body, .. }| {
            Ok(Logged { id, parent, time, trust, event: body.as_deref().map_or(Ok(Event::Erased), decode)? })
        };
        stored.into_iter().map(typed).collect::<Result<_>>().map(Self)
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.0.iter().map(|logged| &logged.event)
    }

    /// The user's last message and everything after it.
    pub fn last_turn(&self) -> &[Logged] {
        &self.0[self.0.iter().rposition(|logged| logged.event.is_from_user()).unwrap_or(0)..]
    }

    /// The last event that moved the conversation on, as opposed to bookkeeping.
    pub fn last_move(&self) -> Option<&Logged> {
        self.0.iter().rfind(|logged| {
            logged.event.is_from_user()
                || matches!(
                    logged.event,
                    Event::Reply(_) | Event::Step(_) | Event::Halt { .. } | Event::Withheld { .. }
                )
        })
    }

    /// The user's own words. Imported messages only claim to be, so they are untrusted and left out.
    pub fn typed(&self) -> Vec<String> {
        let trusted = self.0.iter().filter(|logged| logged.trust == Trust::Trusted);
        trusted
            .filter_map(|logged| if let Event::User { text } = &logged.event { Some(text.clone()) } else { None })
            .collect()
    }

    pub fn is_withheld(&self) -> bool {
        self.last_move().is_some_and(|logged| matches!(logged.event, Event::Withheld { .. }))
    }

    /// Whether a message or a retry still lacks the context that rides with it.
    pub fn needs_briefing(&self) -> bool {
        let opening = self.events().rfind(|event| event.is_from_user() || matches!(event, Event::Context { .. }));
        !matches!(opening, Some(Event::Context { text, .. }) if !text.is_empty())
    }

    pub fn is_answered(&self) -> bool {
        self.last_move().is_some_and(|logged| matches!(&logged.event, Event::Reply(made) if made.is_answer()))
    }
}

impl ModelReply {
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
