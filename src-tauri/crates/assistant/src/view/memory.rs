//! What is remembered, and what is scheduled.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Id, TurnStatus};

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct MemoryView {
    /// The `enableMemory` setting.
    pub enabled: bool,
    /// Newest first.
    pub facts: Vec<FactView>,
    /// Proposed by the model. No model is told of these until the user accepts them.
    pub review: Vec<FactView>,
    pub reminders: Vec<ReminderView>,
    /// What routing has learned, a sentence for each model.
    pub learned: Vec<String>,
    /// Plans, strategies and recoveries that were tried, weightiest first.
    pub lessons: Vec<super::LessonView>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct FactView {
    pub id: String,
    pub text: String,
    pub source: FactSource,
    /// The words that it came from, and the message that holds them, where those still exist.
    pub quote: Option<String>,
    pub conversation: Option<String>,
    pub message: Option<Id>,
    /// Otherwise it holds only in its own conversation.
    pub durable: bool,
    pub pinned: bool,
    /// About health or safety. Like a pinned fact, it is always in the prompt.
    pub vital: bool,
    /// For one under review: the fact that it would replace.
    pub replaces: Option<String>,
    pub time: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum FactSource {
    UserAsserted,
    ModelInferred,
    /// Its quote stands in something that a tool returned.
    Observed,
    /// Its quote stands on pages from two different sites.
    ExternallyVerified,
}

/// Fields that are `None` stay as they are.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Type)]
pub struct FactEdit {
    pub text: Option<String>,
    pub pinned: Option<bool>,
    pub vital: Option<bool>,
    pub durable: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ReminderView {
    pub id: String,
    /// What to be reminded of, or a job's prompt.
    pub text: String,
    pub is_job: bool,
    pub state: ReminderState,
    /// As in "Fri 8 Jan 2027, 17:00, then weekly".
    pub when: String,
    /// Its next local time as `YYYY-MM-DDTHH:MM`, which is what an edit takes.
    pub at: String,
    pub repeat: Repeat,
    /// It fired well after its time, because Reins was not running or the computer slept.
    pub late: bool,
    /// A job's monthly budget, and the conversation of its last run.
    pub budget_usd: Option<f64>,
    pub last_run: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ReminderState {
    Waiting,
    /// It has fired, and waits for snooze or done.
    Ringing,
    Paused,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    #[default]
    Never,
    Hourly,
    Daily,
    Weekdays,
    Weekly,
    Monthly,
    Yearly,
}

/// Fields that are `None` stay as they are.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ReminderEdit {
    pub text: Option<String>,
    pub at: Option<String>,
    pub repeat: Option<Repeat>,
    pub paused: Option<bool>,
    pub budget_usd: Option<f64>,
}

/// Something to tell the user now, as a desktop notification where there is one.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Alert {
    pub title: String,
    pub body: String,
    pub reminder: String,
    /// For a job: its run, and how that ended.
    pub conversation: Option<String>,
    pub status: Option<TurnStatus>,
}
