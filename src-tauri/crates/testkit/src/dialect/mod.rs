//! The server's side of each wire protocol. It shares no code with the client, so that it can catch its mistakes.

mod anthropic;
mod chat;

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};

use reins_models::Backend;
use serde_json::{Value, json};

use crate::seen::Transcript;
use crate::{Seen, Step};

pub(crate) trait Dialect {
    fn read(&self, body: &Value) -> Transcript;

    /// The refusals particular to this protocol.
    fn check(&self, backend: Backend, seen: &Seen) -> Result<(), String>;

    /// The chunks that carry the content, and those that end the reply.
    fn stream(&self, backend: Backend, seen: &Seen, step: &Step) -> (Vec<String>, Vec<String>);

    fn error(&self, kind: &str, message: &str) -> Value {
        json!({ "error": { "type": kind, "message": message } })
    }
}

pub(crate) fn of(backend: Backend, _body: &Value) -> &'static dyn Dialect {
    match backend {
        Backend::Anthropic => &anthropic::Messages,
        _ => &chat::Completions,
    }
}

pub(crate) fn route(backend: Backend) -> &'static str {
    match backend {
        Backend::Anthropic => "/v1/messages",
        _ => "/v1/chat/completions",
    }
}

/// Everything that is not a model call.
pub(crate) fn page(backend: Backend, path: &str) -> Option<Value> {
    Some(match (backend, path) {
        (Backend::Anthropic, "/v1/models") => json!({ "data": [{ "id": "scripted", "max_input_tokens": 200_000 }] }),
        (_, "/v1/models") => json!({ "object": "list", "data": [{ "id": "scripted", "object": "model" }] }),
        _ => return None,
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Content given as a string or as text blocks.
fn prose(content: &Value) -> String {
    let blocks: Vec<&str> = list(content).iter().filter_map(|block| block["text"].as_str()).collect();
    content.as_str().map_or_else(|| blocks.join("\n\n"), str::to_owned)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(' ')
}

fn sse(event: &Value) -> String {
    let name = event["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
    format!("{name}data: {event}\n\n")
}

/// Unique even across servers, since a conversation can outlive one.
fn fresh_id(prefix: &str) -> String {
    format!("{prefix}_{:016x}", RandomState::new().hash_one(prefix))
}

fn signature(of: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    format!("sig{:016x}", hasher.finish())
}

/// Input and output tokens, at four bytes each unless the step states them.
fn usage(seen: &Seen, step: &Step) -> (usize, usize) {
    let calls: usize = step.calls.iter().map(|(name, arguments)| name.len() + arguments.len()).sum();
    step.usage.unwrap_or((seen.raw.len().div_ceil(4), (step.text.len() + step.thinking.len() + calls).div_ceil(4)))
}

fn require(holds: bool, violation: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(violation.to_owned()) }
}

fn only_parameters(body: &Value, known: &[&str]) -> Result<(), String> {
    let unknown = body.as_object().into_iter().flatten().find(|(name, _)| !known.contains(&name.as_str()));
    unknown.map_or(Ok(()), |(name, _)| Err(format!("unsupported parameter: {name}")))
}

fn is_identifier(name: &str, limit: usize) -> bool {
    (1..=limit).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
