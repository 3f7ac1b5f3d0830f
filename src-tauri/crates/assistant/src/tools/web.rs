//! The tools that search and read the web.

use serde::Deserialize;
use serde_json::{from_value, json};

use super::look::Part;
use super::{Bench, Refusal, Tool, object};
use crate::action::Action;
use crate::documents::Wanted;
use crate::gate::Basis;
use crate::paging::Position;
use crate::settings::fields;
use crate::view::{Finding, FindingStatus};
use crate::web::{Fetch, Research};

const ITEMS: std::ops::RangeInclusive<usize> = 3..=200;
const MAX_URL_BYTES: usize = 4_096;

#[derive(Deserialize)]
struct Query {
    query: String,
}

#[derive(Deserialize)]
struct Address {
    url: String,
    #[serde(flatten)]
    part: Part,
}

#[derive(Deserialize)]
struct List {
    question: String,
    items: Vec<String>,
}

pub const WEB_SEARCH: Tool = Tool {
    name: "web_search",
    description: "Search the web. Cite what you use with Markdown links.",
    parameters: || object(&["query"], json!({ "query": { "type": "string" } })),
    is_rare: false,
    switch: Some(fields::ENABLE_WEB),
    prepare: |_, arguments| Ok(Action::Search { query: from_value::<Query>(arguments)?.query }),
};

pub const FETCH_URL: Tool = Tool {
    name: "fetch_url",
    description: "Read a web page or document. Copy URLs exactly. For more of a long one pass page or from; or find words in it.",
    parameters: || {
        object(
            &["url"],
            json!({ "url": { "type": "string" }, "page": { "type": "integer" },
 "from": { "type": "string" }, "find": { "type": "string" } }),
        )
    },
    is_rare: false,
    switch: Some(fields::ENABLE_WEB),
    prepare: |bench, arguments| {
        let asked: Address = from_value(arguments)?;
        fetch(bench, &asked.url, asked.part.wanted())
    },
};

pub const RESEARCH_LIST: Tool = Tool {
    name: "research_list",
    description: "Look up the same question on the web for each of three or more items, in parallel. Use this instead of searching for each.",
    parameters: || {
        object(
            &["question", "items"],
            json!({ "question": { "type": "string" }, "items": { "type": "array", "items": { "type": "string" } } }),
        )
    },
    is_rare: false,
    switch: Some(fields::ENABLE_WEB),
    prepare: |bench, arguments| {
        let asked: List = from_value(arguments)?;
        let mut listed = std::collections::HashSet::new();
        let items = asked
            .items
            .iter()
            .map(|item| item.trim())
            .filter(|item| !item.is_empty() && listed.insert(item.to_lowercase()));
        let unchecked = |item: &str| Finding {
            item: item.to_owned(),
            status: FindingStatus::NotChecked,
            answer: String::new(),
            calls: 0,
        };
        let findings: Vec<Finding> = items.map(unchecked).collect();
        if !ITEMS.contains(&findings.len()) {
            return Err(format!(
                "it takes {} to {} different items; for fewer, use web_search",
                ITEMS.start(),
                ITEMS.end()
            )
            .into());
        }
        // The turn's ceiling is shared out by what has been used, which two at once could not know.
        if std::mem::replace(&mut bench.has_research, true) {
            return Err("a round takes one list; send this one in the next".to_owned().into());
        }
        Ok(Action::Research(Research {
            question: asked.question,
            findings,
            sources: Vec::new(),
            spend: Default::default(),
            used_before: bench.standing.research_calls,
            ask_above: bench.settings.number(fields::BATCH_ASK_ABOVE) as u32,
            ceiling: bench.settings.number(fields::BATCH_CEILING) as u32,
            estimate: None,
        }))
    },
};

pub fn fetch(bench: &mut Bench, spelled: &str, wanted: Wanted) -> Result<Action, Refusal> {
    if !bench.settings.is_on(fields::ENABLE_WEB) {
        return Err("the web is switched off (enableWeb)".to_owned().into());
    }
    let url = reins_web::web_url(spelled.trim()).filter(|_| spelled.len() <= MAX_URL_BYTES);
    let url = url.ok_or_else(|| format!("it takes a whole http or https URL of at most {MAX_URL_BYTES} bytes"))?;
    let is_kept = !matches!(wanted, Wanted::Page(Position::Page(..=1)) | Wanted::Days { .. })
        && bench.core.browser.kept(&url).is_some();
    let basis = if is_kept { Basis::Kept } else { bench.standing.basis(&url, spelled.trim(), &bench.fetches) };
    let fetch = Fetch { url, wanted, basis, private_hosts: bench.settings.list(fields::PRIVATE_HOSTS) };
    bench.fetches.push(fetch.clone());
    Ok(Action::Fetch(fetch))
}
