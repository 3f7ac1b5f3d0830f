//! How many tokens a text takes: by the model's own tokenizer where one is at hand, and else by an estimate.

mod family;
mod shape;
#[rustfmt::skip]
mod weights;

use std::collections::HashSet;
use std::time::Duration;

use serde_json::json;

use crate::http::{Http, Server};
use crate::{Backend, Endpoint};

/// A report should not wait long for a figure that can be estimated.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextKind {
    /// Anything but a tool schema: prose or code, in any language.
    Prose,
    /// Tool definitions as compact JSON.
    Schema,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TokenCounts {
    /// One for each text, without what a chat template adds around it.
    pub tokens: Vec<u32>,
    /// False if any of them is an estimate.
    pub exact: bool,
}

/// Reads the text once and loads nothing. Zero only for an empty text.
pub fn estimate_tokens(model: &str, kind: TextKind, text: &str) -> u32 {
    // Of the measured tokenizers, Llama 3's is a middling one.
    let family = family::recognise(model).unwrap_or(&weights::LLAMA3);
    let weights = match kind {
        TextKind::Prose => family.prose,
        TextKind::Schema => family.schema,
    };
    let thousandths: u64 = shape::shape(text).iter().zip(weights).map(|(count, each)| count * u64::from(each)).sum();
    u32::try_from((thousandths + 500) / 1000).unwrap_or(u32::MAX).max(u32::from(!text.is_empty()))
}

pub(crate) async fn count(http: &Http, endpoint: &Endpoint, model: &str, texts: &[(TextKind, &str)]) -> TokenCounts {
    let mut counted = if let Some(server) = nearby_llama_cpp(http, endpoint).await {
        ask(&server, model, texts).await
    } else if family::recognise(model) == Some(&weights::O200K) {
        o200k(texts).await
    } else {
        Vec::new()
    };
    counted.resize(texts.len(), None);
    let or_estimate = |(count, (kind, text)): (&Option<usize>, &(TextKind, &str))| {
        count.and_then(|count| count.try_into().ok()).unwrap_or_else(|| estimate_tokens(model, *kind, text))
    };
    TokenCounts { tokens: counted.iter().zip(texts).map(or_estimate).collect(), exact: !counted.contains(&None) }
}

/// Asks what the server is before it gets any text, since another kind could be a gateway to a remote one.
async fn nearby_llama_cpp<'a>(http: &'a Http, endpoint: &'a Endpoint) -> Option<Server<'a>> {
    if endpoint.backend != Backend::OpenaiCompatible {
        return None;
    }
    let server = http.server(endpoint).ok().filter(Server::is_nearby)?.with_patience(PATIENCE);
    server.get("../props").await.ok()?["default_generation_settings"].is_object().then_some(server)
}

/// Stops at the first failure, so that a stuck server is waited for once.
async fn ask(server: &Server<'_>, model: &str, texts: &[(TextKind, &str)]) -> Vec<Option<usize>> {
    let mut counted = Vec::new();
    for (_, text) in texts {
        let body = json!({ "model": model, "content": text, "add_special": false, "parse_special": false });
        let Ok(answer) = server.post("../tokenize", &body).await else { break };
        counted.push(answer["tokens"].as_array().map(Vec::len));
    }
    counted
}

async fn o200k(texts: &[(TextKind, &str)]) -> Vec<Option<usize>> {
    let texts: Vec<String> = texts.iter().map(|(_, text)| (*text).to_owned()).collect();
    // Not `count_ordinary`, which panics where its pattern gives up on a very long run.
    let count = |text: &String| tiktoken_rs::o200k_base_singleton().count(text, &HashSet::new()).ok();
    tokio::task::spawn_blocking(move || texts.iter().map(count).collect()).await.unwrap_or_default()
}
