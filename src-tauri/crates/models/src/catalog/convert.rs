//! Reduces the genai-prices feed to the catalog's table. The snapshot and a refresh both come through here.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::PROVIDERS;
use super::entry::{Entry, Prices, Rate};
use crate::wire::{items, text, tokens};

const CREDIT: &str = "from genai-prices, MIT License, Copyright (c) Pydantic Services Inc. 2025 to present";

/// The table and its number of models; `None` when the feed holds none.
pub(super) fn table(feed: &[u8], today: &str) -> Option<(String, usize)> {
    let feed: Value = serde_json::from_slice(feed).ok()?;
    let mut lines = vec![format!("# {today} {CREDIT}\n")];
    for provider in items(feed.get("providers").unwrap_or(&feed)) {
        let Some((provider_id, _)) = PROVIDERS.iter().find(|(id, _)| provider["id"] == *id) else { continue };
        // A model's own id beats another's alias for it.
        let mut taken: HashSet<String> = items(&provider["models"]).map(|m| text(&m["id"]).to_lowercase()).collect();
        for model in items(&provider["models"]) {
            let mut names = vec![text(&model["id"]).to_lowercase()];
            names.extend(aliases(&model["match"]).into_iter().filter(|alias| taken.insert(alias.clone())));
            names.retain(|name| !name.is_empty() && !name.contains(char::is_whitespace));
            let entry = Entry { context: tokens(&model["context_window"]), prices: schedule(&model["prices"], today) };
            if !names.is_empty() && (entry.context.is_some() || !entry.prices.is_empty()) {
                lines.push(format!("{provider_id}\t{}\t{}\n", names.join(" "), serde_json::to_string(&entry).ok()?));
            }
        }
    }
    (lines.len() > 1).then(|| (lines.concat(), lines.len() - 1))
}

/// The literal names in a matching rule.
fn aliases(rule: &Value) -> Vec<String> {
    let literals = ["equals", "starts_with", "contains"].into_iter().filter_map(|kind| rule[kind].as_str());
    let literals = literals.filter(|name| name.ends_with(char::is_alphanumeric)).map(str::to_lowercase);
    literals.chain(items(&rule["or"]).flat_map(aliases)).collect()
}

/// Today's prices, then those announced for later. Prices for peak hours count all day, so that a cap holds.
fn schedule(listed: &Value, today: &str) -> Vec<Prices> {
    if !listed.is_array() {
        return prices(listed, "").into_iter().collect();
    }
    let start = |period: &Value| text(&period["constraint"]["start_date"]).to_owned();
    let (later, begun): (Vec<&Value>, Vec<&Value>) = items(listed).partition(|period| *start(period) > *today);
    let current = begun.last().and_then(|period| prices(&period["prices"], ""));
    current.into_iter().chain(later.iter().filter_map(|period| prices(&period["prices"], &start(period)))).collect()
}

/// A missing or zero price counts as unknown.
fn prices(listed: &Value, from: &str) -> Option<Prices> {
    let rate = |field: &str| Rate::deserialize(&listed[field]).ok().filter(|rate| rate.at(0) > 0.0);
    Some(Prices {
        from: from.to_owned(),
        input: rate("input_mtok")?,
        output: rate("output_mtok")?,
        cache_read: rate("cache_read_mtok"),
        cache_write: rate("cache_write_mtok"),
    })
}
