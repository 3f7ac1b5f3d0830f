//! Which facts ride with a message. A fact is told once and stays in the history, so the prompt's earlier bytes
//! never change.

use std::collections::{HashMap, HashSet};

use reins_store::{Trust, Tx};

use super::Fact;
use crate::log::{Branch, Event};
use crate::{Result, search, untrusted};

/// About 400 tokens: for each message, beside the facts that are always told.
const BUDGET_BYTES: usize = 1_600;

pub fn recall(tx: &Tx, conversation: &str, branch: &Branch) -> Result<Option<(Event, Trust)>> {
    let facts: Vec<Fact> = Fact::all(tx, Some(conversation))?.into_iter().filter(|fact| fact.accepted).collect();
    if facts.is_empty() {
        return Ok(None);
    }
    let (mut told, mut told_bytes) = (HashMap::new(), 0);
    for event in branch.events() {
        if let Event::Recalled { facts, text } = event {
            told.extend(facts.iter().map(|(id, revision)| (id.as_str(), *revision)));
            told_bytes += text.len();
        }
    }
    let weights = term_weights(&facts, branch.last_message());
    let untold = facts.iter().rev().filter(|fact| told.get(fact.id.as_str()) != Some(&fact.revision));
    let (mut chosen, mut optional): (Vec<&Fact>, Vec<&Fact>) =
        untold.partition(|fact| fact.pinned || fact.vital || told.contains_key(fact.id.as_str()));

    let relevance = |fact: &Fact| {
        fact.terms.iter().collect::<HashSet<_>>().iter().filter_map(|term| weights.get(*term)).sum::<u32>()
    };
    optional.sort_by_cached_key(|fact| std::cmp::Reverse(relevance(fact)));
    let mut used = 0;
    for fact in optional {
        // Words alone miss much, so recent facts fill whatever room the conversation has not yet used.
        let room = if relevance(fact) > 0 { BUDGET_BYTES } else { BUDGET_BYTES.saturating_sub(told_bytes) };
        used += line(fact, false).len();
        if used > room {
            break;
        }
        chosen.push(fact);
    }

    let lines: String = chosen.iter().map(|fact| line(fact, told.contains_key(fact.id.as_str()))).collect();
    let facts = chosen.iter().map(|fact| (fact.id.clone(), fact.revision)).collect();
    let (lines, trust) = match chosen.iter().any(|fact| fact.imported) {
        true => (untrusted::wrap(&lines), Trust::Untrusted),
        false => (lines, Trust::Trusted),
    };
    let text = format!("<memory about=\"the user\">\n{lines}</memory>");
    Ok((!chosen.is_empty()).then_some((Event::Recalled { facts, text }, trust)))
}

fn line(fact: &Fact, is_correction: bool) -> String {
    format!("[{}] {}{}\n", fact.id, if is_correction { "(corrected) " } else { "" }, fact.text)
}

/// The rarer one of the message's words is among the facts, the more it counts.
fn term_weights(facts: &[Fact], message: &str) -> HashMap<String, u32> {
    let opening = &message[..message.floor_char_boundary(20_000)];
    let mut counts: HashMap<String, u32> = search::terms(opening).into_iter().map(|term| (term, 0)).collect();
    for term in facts.iter().flat_map(|fact| &fact.terms) {
        if let Some(count) = counts.get_mut(term) {
            *count += 1;
        }
    }
    let weight = |count: u32| (100.0 * (1.0 + facts.len() as f64 / f64::from(count.max(1))).ln()) as u32;
    counts.into_iter().map(|(term, count)| (term, weight(count))).collect()
}
