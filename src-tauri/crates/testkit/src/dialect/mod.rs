//! The server's side of each wire protocol. It shares no code with the client, so that it can catch its mistakes.

mod anthropic;
mod chat;
pub(crate) mod claude;
mod ollama;
mod responses;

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

pub(crate) fn of(backend: Backend, body: &Value) -> &'static dyn Dialect {
    match backend {
        Backend::Anthropic => &anthropic::Messages,
        Backend::Proxy if text(&body["model"]).starts_with("claude-") => &anthropic::Messages,
        Backend::Openai => &responses::Responses,
        Backend::Ollama => &ollama::Native,
        Backend::ClaudeCli => &claude::Headless,
        _ => &chat::Completions,
    }
}

pub(crate) fn is_call(backend: Backend, seen: &Seen) -> bool {
    let is_forwarded = || ["claude-", "gpt-", "o1-", "o3-"].iter().any(|p| text(&seen.body["model"]).starts_with(p));
    match backend {
        Backend::Anthropic => seen.path == "/v1/messages",
        Backend::Openai => seen.path == "/v1/responses",
        Backend::Ollama => seen.path == "/api/chat",
        Backend::Proxy => seen.path == "/llm/chat" && is_forwarded(),
        Backend::ClaudeCli => true,
        _ => seen.path == "/v1/chat/completions",
    }
}

/// Whether the real server answers this path without a key.
pub(crate) fn is_public(backend: Backend, path: &str) -> bool {
    matches!(
        (backend, path),
        (Backend::ClaudeCli, _) | (Backend::Proxy, "/health") | (Backend::Openrouter, "/v1/models")
    )
}

/// Everything that is not a model call.
pub(crate) fn page(backend: Backend, path: &str) -> Option<Step> {
    let page = match (backend, path) {
        (Backend::Anthropic, "/v1/models") => json!({ "data": [{ "id": "scripted", "max_input_tokens": 200_000 }] }),
        (Backend::Gemini, "/v1/models") => json!({ "data": [{ "id": "models/scripted" }] }),
        (Backend::Openrouter, "/v1/key") => json!({ "data": {} }),
        (Backend::Proxy, "/health") => json!({ "status": "ok" }),
        (Backend::Proxy, "/llm/chat") => return Some(Step::status(400, json!({ "error": "unsupported model" }))),
        (Backend::Ollama, "/api/tags") => json!({ "models": [{ "name": "scripted" }] }),
        (Backend::Ollama, "/api/ps") => json!({ "models": [] }),
        (Backend::Ollama, "/api/show") => json!({
            "capabilities": ["completion", "tools", "thinking"],
            "model_info": { "general.architecture": "llama", "llama.context_length": 131_072 },
        }),
        (_, "/v1/models") => json!({ "object": "list", "data": [{ "id": "scripted", "object": "model" }] }),
        _ => return None,
    };
    Some(Step::status(200, page))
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
