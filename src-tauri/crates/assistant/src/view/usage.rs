//! What was used and spent, and how it stands against the limits.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    /// Model calls and dollars of the conversation that was asked about, or else of all time.
    pub calls: u32,
    pub spent_usd: f64,
    /// Where `spent_usd` comes from, as in "estimated" or "reported".
    pub basis: String,
    /// The conversation's last prompt. `None` when no provider has measured one.
    pub context: Option<ContextUsage>,
    /// The last turn and the conversation, if one was asked about; then today and this month.
    pub periods: Vec<Spending>,
    /// Each of the last 30 days, oldest first, and this month's models, dearest first.
    pub by_day: Vec<Spending>,
    pub by_model: Vec<Spending>,
    /// `enforce`, `warn` or `shadow`.
    pub mode: String,
    pub limits: Vec<LimitView>,
    /// What Auto saved this month, as sentences that name their baseline.
    pub savings: Vec<String>,
    /// To be shown with the figures.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Spending {
    pub label: String,
    pub calls: u32,
    #[specta(type = specta_typescript::Number)]
    pub input_tokens: i64,
    #[specta(type = specta_typescript::Number)]
    pub cached_tokens: i64,
    #[specta(type = specta_typescript::Number)]
    pub output_tokens: i64,
    /// The share of the input that was read from a cache.
    pub cache_percent: u32,
    pub usd: f64,
    /// The dollars, readable even under a cent, or "unknown".
    pub amount: String,
    /// Where the amount comes from, as in "estimated" or "reported".
    pub basis: String,
    /// Its size against the largest in its list, from 0 to 1: by dollars, or by tokens if nothing cost any.
    pub share: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ContextUsage {
    pub model: String,
    /// The provider's count, which the rows add up to.
    pub total: u32,
    pub window: Option<u32>,
    pub rows: Vec<ContextRow>,
    /// Whether the rows were counted by the model's tokenizer, or estimated from length.
    pub exact: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct ContextRow {
    pub name: String,
    pub tokens: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct LimitView {
    /// The setting that holds it.
    pub key: String,
    pub label: String,
    /// As in "$0.42 of $5.00".
    pub standing: String,
    pub percent: u32,
}

/// A setting to offer to the user.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Proposal {
    pub question: String,
    pub key: String,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Rating {
    Up,
    Down,
}
