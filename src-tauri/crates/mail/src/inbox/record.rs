//! What a change did, in a form that a journal keeps and Undo reads. It holds no subject, address or text.

use serde::{Deserialize, Serialize};

use super::folder::Snapshot;
use super::message::Fetched;
use crate::MailError;

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Report {
    pub verdict: Verdict,
    /// Messages that are known to have changed. Those that were already as wanted do not count.
    pub changed: usize,
    /// Keep it whatever the verdict: a change can fail midway.
    pub record: Record,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Done,
    /// Not all was done, and what was is known.
    Failed {
        reason: String,
    },
    /// A command may have reached the server, and its effect was not seen. Undo copes with either case.
    Unknown {
        reason: String,
    },
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub(super) steps: Vec<Step>,
}

impl Record {
    /// Whether there is nothing to undo.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub(super) struct Step {
    /// Where the messages were, or where the new one went, just before.
    pub at: Snapshot,
    pub messages: Vec<Trace>,
    pub effect: Effect,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Effect {
    Flag { flag: String, is_set: bool },
    Move { to: Snapshot },
    Add,
}

/// Enough to find a message again, also under another UID.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub(super) struct Trace {
    pub uid: Option<u32>,
    /// Its UID where it was moved to, if the server told.
    pub moved_uid: Option<u32>,
    /// The Message-ID, or the time of arrival if it has none.
    pub identity: String,
    pub size: u32,
}

impl Trace {
    pub fn of(fetched: &Fetched) -> Self {
        let identity = fetched.headers().message_id().map_or_else(|| fetched.arrived.to_string(), str::to_owned);
        Self { uid: Some(fetched.uid), moved_uid: None, identity, size: fetched.size }
    }
}

/// The one place that decides between done, failed and unknown.
#[derive(Default)]
pub(super) struct Progress {
    steps: Vec<Step>,
    /// Sent to the server, with its effect not yet seen.
    pub pending: Option<Step>,
    pub changed: usize,
    pub missing: usize,
}

impl Progress {
    /// The pending step is now known to have changed these messages, and no others.
    pub fn settle(&mut self, is_changed: impl Fn(&Trace) -> bool) -> usize {
        let Some(mut step) = self.pending.take() else { return 0 };
        step.messages.retain(is_changed);
        let count = step.messages.len();
        self.changed += count;
        self.steps.extend((count > 0).then_some(step));
        count
    }

    pub fn report(mut self, outcome: Result<(), MailError>) -> Report {
        let verdict = match outcome {
            Err(error) if self.pending.is_some() => {
                Verdict::Unknown { reason: format!("the change was asked for but not confirmed: {error}") }
            }
            Err(error) => Verdict::Failed { reason: error.to_string() },
            Ok(()) if self.missing > 0 => Verdict::Failed {
                reason: format!("{} of the messages had been moved or deleted meanwhile", self.missing),
            },
            Ok(()) => Verdict::Done,
        };
        self.steps.extend(self.pending);
        Report { verdict, changed: self.changed, record: Record { steps: self.steps } }
    }
}
