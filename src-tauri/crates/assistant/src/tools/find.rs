//! The fixed pair through which rare and added tools are reached, so that many tools do not mean a big prompt.

use reins_models::ToolSpec;
use reins_store::Trust;
use serde_json::json;

use super::{Tool, enabled, object};
use crate::action::Outcome;
use crate::paging::PAGE_BYTES;
use crate::phrase::{counted, shortened};
use crate::search::terms;
use crate::settings::Settings;
use crate::view::StepStatus;

pub const FIND: &str = "find_tools";
pub const CALL: &str = "call_tool";
const MAX_FOUND: usize = 5;
const MAX_DESCRIPTION_CHARS: usize = 1_500;

pub fn pair(rare: &[&str], servers: &[String]) -> [ToolSpec; 2] {
    let servers = if servers.is_empty() {
        String::new()
    } else {
        format!(" Also searches the MCP servers {}.", servers.join(", "))
    };
    let find = ToolSpec {
        name: FIND.to_owned(),
        description: format!("Look up the parameters of more tools: {}.{servers}", rare.join(", ")),
        parameters: object(&["query"], json!({ "query": { "type": "string" } })),
    };
    let call = ToolSpec {
        name: CALL.to_owned(),
        description: format!("Call a tool that {FIND} returned."),
        parameters: object(
            &["name", "arguments"],
            json!({ "name": { "type": "string" }, "arguments": { "type": "object" } }),
        ),
    };
    [find, call]
}

/// The best few tools in full or, if none matches, the names of all.
pub fn find(settings: &Settings, query: &str, added: Vec<ToolSpec>, unlisted: &[String]) -> Outcome {
    let all: Vec<ToolSpec> = enabled(settings).filter(|tool| tool.is_rare).map(Tool::spec).chain(added).collect();
    let mut found = best(&all, query);
    let mut room = PAGE_BYTES;
    found.retain(|spec| {
        let is_first = room == PAGE_BYTES;
        room = room.saturating_sub(spec.parameters.to_string().len() + 1);
        is_first || room > 0
    });
    let names = |specs: &[ToolSpec]| specs.iter().map(|spec| spec.name.as_str()).collect::<Vec<_>>().join(", ");
    let (summary, mut content) = match found.is_empty() {
        true => (
            format!("Listed {}", counted(all.len(), "tool")),
            shortened(&format!("None matches. There are: {}", names(&all)), PAGE_BYTES),
        ),
        false => (format!("Loaded {}", names(&found)), json!(found).to_string()),
    };
    content.extend(unlisted.iter().map(|server| {
        format!("\nThe server {server} has not listed its tools. The user can test it in the settings.")
    }));
    let shown = if found.is_empty() { &all } else { &found };
    let is_ours = shown.iter().all(|spec| super::own_name(&spec.name).is_some());
    Outcome {
        content,
        trust: if is_ours { Trust::Trusted } else { Trust::Untrusted },
        ..Outcome::new(StepStatus::Done, summary)
    }
}

/// Tools that the query names whole, or else those that share its rarest words.
fn best(all: &[ToolSpec], query: &str) -> Vec<ToolSpec> {
    let named: Vec<&str> = query.split(|c: char| c.is_whitespace() || c == ',').collect();
    let mut chosen: Vec<&ToolSpec> = all.iter().filter(|spec| named.contains(&spec.name.as_str())).collect();
    if chosen.is_empty() {
        let words = |text: &str| terms(&text.replace(['_', '-', '/'], " "));
        let texts: Vec<_> =
            all.iter().map(|it| (words(&it.name), words(&shortened(&it.description, MAX_DESCRIPTION_CHARS)))).collect();
        let mut scores = vec![0.0; all.len()];
        for term in words(&shortened(query, 500)) {
            let hits =
                texts.iter().map(|(name, about)| 3 * u8::from(name.contains(&term)) + u8::from(about.contains(&term)));
            let hits: Vec<u8> = hits.collect();
            let rarity = (1.0 + all.len() as f64 / hits.iter().filter(|hit| **hit > 0).count().max(1) as f64).ln();
            scores.iter_mut().zip(hits).for_each(|(score, hit)| *score += f64::from(hit) * rarity);
        }
        let mut ranked: Vec<(f64, &ToolSpec)> = scores.into_iter().zip(all).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least = ranked.first().map_or(0.0, |(best, _)| best / 2.0);
        chosen =
            ranked.into_iter().take_while(|(score, _)| *score > least).take(MAX_FOUND).map(|(_, spec)| spec).collect();
    }
    let brief =
        |spec: &ToolSpec| ToolSpec { description: shortened(&spec.description, MAX_DESCRIPTION_CHARS), ..spec.clone() };
    chosen.into_iter().map(brief).collect()
}
