//! What the catalog knows about one model, and the arithmetic of its bill.

use serde::{Deserialize, Serialize};

use super::today;
use crate::Usage;

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<u32>,
    /// The last one that has begun applies.
    pub(super) prices: Vec<Prices>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Prices {
    /// The date of a change announced for later.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub from: String,
    pub input: Rate,
    pub output: Rate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<Rate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<Rate>,
}

/// Dollars for a million tokens.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Rate {
    Flat(f64),
    Tiered { base: f64, tiers: Vec<Tier> },
}

/// Applies to every token of a call whose prompt is longer than `start`.
#[derive(Serialize, Deserialize)]
pub(super) struct Tier {
    start: u32,
    price: f64,
}

impl Rate {
    pub fn at(&self, prompt_tokens: u32) -> f64 {
        match self {
            Self::Flat(price) => *price,
            Self::Tiered { base, tiers } => {
                let reached = tiers.iter().filter(|tier| prompt_tokens > tier.start).max_by_key(|tier| tier.start);
                reached.map_or(*base, |tier| tier.price)
            }
        }
    }
}

impl Entry {
    pub fn cost_usd(&self, usage: &Usage) -> Option<f64> {
        let today = today();
        let prices = self.prices.iter().rfind(|prices| prices.from <= today)?;
        let uncached =
            usage.input_tokens.saturating_sub(usage.cache_read_tokens.saturating_add(usage.cache_write_tokens));
        let items = [
            (uncached, &prices.input),
            (usage.cache_read_tokens, prices.cache_read.as_ref().unwrap_or(&prices.input)),
            (usage.cache_write_tokens, prices.cache_write.as_ref().unwrap_or(&prices.input)),
            (usage.output_tokens, &prices.output),
        ];
        Some(items.iter().map(|(tokens, rate)| f64::from(*tokens) * rate.at(usage.input_tokens)).sum::<f64>() / 1e6)
    }
}
