//! Changes to the mailbox. Each leaves a record from which it can be undone.

use reins_mail::{Change, Inbox, MessageRef, Record, Report, Verdict};
use reins_store::ActionState;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::action::Outcome;
use crate::core::Core;
use crate::mail::Outgoing;
use crate::phrase::counted;
use crate::settings::Settings;
use crate::view::{Edit, Preview, StepStatus};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tidying {
    pub account: String,
    pub tidy: Tidy,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tidy {
    /// Each message comes with the line that the approval shows for it.
    Messages {
        change: Change,
        messages: Vec<(MessageRef, String)>,
    },
    Draft(Box<Outgoing>),
    Undo {
        of: String,
        was: ActionState,
        title: String,
        record: Record,
    },
}

fn changing(change: Change, count: usize, is_done: bool) -> String {
    let (verbs, ending) = match change {
        Change::Archive => (["Archive", "Archived"], ""),
        Change::Flag => (["Flag", "Flagged"], ""),
        Change::Unflag => (["Unflag", "Unflagged"], ""),
        Change::MarkRead => (["Mark", "Marked"], " as read"),
        Change::MarkUnread => (["Mark", "Marked"], " as unread"),
    };
    format!("{} {}{ending}", verbs[usize::from(is_done)], counted(count, "message"))
}

impl Tidying {
    pub fn kind(&self) -> &'static str {
        match self.tidy {
            Tidy::Messages { .. } => "inbox",
            Tidy::Draft(_) => "draft",
            Tidy::Undo { .. } => "undo",
        }
    }

    pub fn title(&self) -> String {
        match &self.tidy {
            Tidy::Messages { change, messages } => changing(*change, messages.len(), false),
            Tidy::Draft(draft) => format!("Save the draft {}", draft.described()),
            Tidy::Undo { title, .. } => format!("Undo “{title}”"),
        }
    }

    pub fn preview(&self) -> (Preview, Option<Edit>) {
        let lines: Vec<&str> = match &self.tidy {
            Tidy::Draft(draft) => return (draft.preview().0, Some(draft.preview().1)),
            Tidy::Messages { messages, .. } => messages.iter().map(|(_, line)| line.as_str()).collect(),
            Tidy::Undo { .. } => Vec::new(),
        };
        (Preview::details(&[("Mailbox", &self.account)], Some(&lines.join("\n")), false), None)
    }

    pub async fn run(&self, core: &Core, settings: &Settings, cancel: &CancellationToken) -> Outcome {
        let title = self.title();
        if super::label(settings) != self.account {
            return Outcome::new(
                StepStatus::Stale,
                format!("{title}: nothing was done, because another mailbox is set up now"),
            );
        }
        let report = match super::open(settings, cancel).await {
            Ok(mut inbox) => self.apply(core, &mut inbox).await,
            Err(error) => Err(Box::new(super::failed(&title, &error))),
        };
        let Report { verdict, changed, record } = match report {
            Ok(report) => report,
            Err(outcome) => return *outcome,
        };
        let outcome = match (verdict, &self.tidy) {
            (Verdict::Done, Tidy::Messages { change, .. }) => {
                Outcome::new(StepStatus::Done, changing(*change, changed, true))
            }
            (Verdict::Done, Tidy::Draft(draft)) => {
                Outcome::new(StepStatus::Done, format!("Saved the draft {}", draft.described()))
            }
            (Verdict::Done, Tidy::Undo { title, .. }) => Outcome::new(StepStatus::Done, format!("Undid “{title}”")),
            (Verdict::Failed { reason }, _) => {
                Outcome::failed(&title, format!("{reason}. {} changed", counted(changed, "message")))
            }
            (Verdict::Unknown { reason }, _) => {
                Outcome::new(StepStatus::Unknown, format!("{title}: it may have been done in part: {reason}"))
            }
        };
        Outcome { mailbox: Some(record).filter(|record| !record.is_empty()), ..outcome.quoting_outside_text() }
    }

    async fn apply(&self, core: &Core, inbox: &mut Inbox) -> Result<Report, Box<Outcome>> {
        Ok(match &self.tidy {
            Tidy::Messages { change, messages } => {
                let references: Vec<MessageRef> = messages.iter().map(|(reference, _)| reference.clone()).collect();
                inbox.change(&references, *change).await
            }
            Tidy::Draft(draft) => inbox.save_draft(draft.letter(&draft.enclosures(core.disk())?)).await,
            Tidy::Undo { record, .. } => inbox.undo(record).await,
        })
    }
}
