//! What a turn reports while it runs, and how it ended.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{ActionView, Approval, Entry, Queued, Risk};
use crate::Problem;

/// Receives a turn's events as they happen. It is called on the turn's task, so it should be quick.
pub type Observer<'a> = &'a (dyn Fn(TurnEvent) + Send + Sync);

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnEvent {
    /// The message is on disk, and waits for the turn ahead of it.
    Queued {
        message: Queued,
    },
    /// An entry was committed to the log. A reply or a halt replaces whatever was streamed for it.
    Entry {
        entry: Box<Entry>,
    },
    Text {
        text: String,
    },
    Thinking {
        text: String,
    },
    /// The model call failed and will be made again; drop what was streamed.
    Retrying {
        reason: String,
        seconds: u32,
    },
    /// What the turn is busy with, until the next event.
    Working {
        title: String,
    },
    /// The plan has changed.
    Plan {
        plan: super::PlanView,
    },
    /// Live output of a command.
    Output {
        text: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TurnStatus {
    Ok,
    NeedsApproval,
    /// It needs the user for something other than an approval.
    Escalated,
    /// By the user or, if there is an error, by a budget.
    Stopped,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TurnResult {
    pub status: TurnStatus,
    /// The model's last words in this turn.
    pub reply: String,
    pub conversation: String,
    /// The highest risk among the turn's actions.
    pub risk_level: Risk,
    pub pending: Vec<Approval>,
    /// The turn's ended actions, also when it failed.
    pub receipts: Vec<ActionView>,
    pub error: Option<Problem>,
    /// How `reply` stands against the log, if the turn was answered.
    pub standing: Option<super::ReplyStanding>,
    /// What an escalated turn asks.
    pub question: Option<super::QuestionView>,
    pub spend: Spend,
}

/// The totals of some model calls.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Spend {
    pub calls: u32,
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// The cost of the calls whose price is known.
    pub usd: f64,
    pub unpriced_calls: u32,
    /// Calls that never reported their usage, and are charged a cautious estimate.
    pub cautious_calls: u32,
    /// The part of `usd` that providers stated themselves.
    pub reported_usd: f64,
    pub milliseconds: u32,
}

impl std::ops::Add for Spend {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            usd: self.usd + other.usd,
            unpriced_calls: self.unpriced_calls + other.unpriced_calls,
            cautious_calls: self.cautious_calls + other.cautious_calls,
            reported_usd: self.reported_usd + other.reported_usd,
            milliseconds: self.milliseconds.saturating_add(other.milliseconds),
        }
    }
}
