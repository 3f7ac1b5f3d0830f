//! Reads the answers of Brave, Exa and SearXNG, which differ only in their field names.

use serde::Deserialize;

use super::{Hit, SearchBackend};
use crate::WebError;
use crate::error::one_line;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    results: Option<Vec<Entry>>,
    /// Brave's results. It leaves this out when it found nothing.
    web: Option<Box<Answer>>,
    r#type: String,
    /// SearXNG's, each as its name and the reason.
    unresponsive_engines: Vec<Vec<String>>,
}

#[derive(Deserialize)]
struct Entry {
    url: Option<String>,
    title: Option<String>,
    description: Option<String>,
    text: Option<String>,
    content: Option<String>,
}

pub(super) fn hits(backend: SearchBackend, bytes: &[u8]) -> Result<Vec<Hit>, WebError> {
    let malformed = || WebError::Malformed("it is not a list of results in JSON".into());
    let answer: Answer = serde_json::from_slice(bytes).map_err(|_| malformed())?;
    let entries = match (backend, answer.web) {
        (SearchBackend::Brave, Some(web)) => web.results,
        (SearchBackend::Brave, None) => (answer.r#type == "search").then(Vec::new),
        _ => answer.results,
    };
    let entries = entries.ok_or_else(malformed)?;
    if entries.is_empty() && !answer.unresponsive_engines.is_empty() {
        let engines: Vec<String> = answer.unresponsive_engines.iter().map(|engine| engine.join(": ")).collect();
        return Err(WebError::Blocked(format!("its engines did not answer ({})", one_line(&engines.join(", "), 200))));
    }
    let hit = |entry: Entry| {
        let snippet = entry.description.or(entry.text).or(entry.content).unwrap_or_default();
        Hit::new(&entry.title.unwrap_or_default(), &entry.url?, &snippet)
    };
    Ok(entries.into_iter().filter_map(hit).collect())
}
