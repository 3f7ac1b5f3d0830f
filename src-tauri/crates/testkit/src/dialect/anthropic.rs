//! Anthropic Messages, with thinking signatures that bind the whole prefix.

use std::collections::HashSet;

use reins_models::Backend;
use serde_json::{Value, json};

use super::{
    Dialect, fresh_id, is_identifier, list, only_parameters, prose, require, signature, sse, text, usage, words,
};
use crate::seen::{Entry, Transcript};
use crate::{Seen, Step};

pub(super) struct Messages;

impl Dialect for Messages {
    fn read(&self, body: &Value) -> Transcript {
        let mut entries = Vec::new();
        for message in list(&body["messages"]) {
            let content = &message["content"];
            let of_type = |kind: &'static str| list(content).iter().filter(move |block| block["type"] == kind);
            if message["role"] == "assistant" {
                entries.push(Entry::Assistant { calls: of_type("tool_use").map(|b| text(&b["id"]).into()).collect() });
                continue;
            }
            entries.extend(of_type("tool_result").map(|block| Entry::Result {
                id: text(&block["tool_use_id"]).into(),
                content: prose(&block["content"]),
            }));
            if content.is_string() || of_type("text").next().is_some() {
                entries.push(Entry::User(prose(content)));
            }
        }
        let tools = list(&body["tools"]).iter().map(|tool| text(&tool["name"]).into()).collect();
        Transcript { system: prose(&body["system"]), tools, entries }
    }

    fn check(&self, backend: Backend, seen: &Seen) -> Result<(), String> {
        let body = &seen.body;
        let known = ["model", "max_tokens", "stream", "system", "tools", "messages", "thinking", "cache_control"];
        only_parameters(body, &known)?;
        require(backend != Backend::Anthropic || seen.headers.contains_key("anthropic-version"), "no version header")?;
        require(body["max_tokens"].is_u64(), "max_tokens is required")?;
        let thinking = &body["thinking"];
        let is_older = ["-3-", "-4-1", "-4-5", "-4-2025"].iter().any(|old| text(&body["model"]).contains(old));
        require(thinking.is_null() || (thinking["type"] == "adaptive" && !is_older), "unsupported thinking.type")?;
        require(seen.raw.matches("\"cache_control\":{").count() <= 4, "at most 4 cache_control blocks")?;
        require(seen.tool_names().iter().all(|name| is_identifier(name, 128)), "invalid tool name")?;

        let messages = list(&body["messages"]);
        let mut ids = HashSet::new();
        for (position, message) in messages.iter().enumerate() {
            let blocks = list(&message["content"]);
            require(message["content"].is_string() || !blocks.is_empty(), "a message has no content")?;
            require(blocks.is_sorted_by_key(|block| block["type"] != "tool_result"), "tool results must come first")?;
            for block in blocks {
                match text(&block["type"]) {
                    "text" => require(!text(&block["text"]).trim().is_empty(), "text blocks must be non-empty")?,
                    "tool_use" => {
                        let id = text(&block["id"]);
                        require(is_identifier(id, 128) && ids.insert(id), "tool_use ids must be valid and unique")?;
                        require(is_identifier(text(&block["name"]), 128), "invalid tool_use name")?;
                        require(block["input"].is_object(), "tool_use input must be an object")?;
                    }
                    // Signatures from a raw step are not this server's to judge.
                    "thinking" if text(&block["signature"]).starts_with("raw") => {}
                    "thinking" => require(
                        block["signature"] == sign(body, &messages[..position], text(&block["thinking"])),
                        "a thinking block is bound to a different conversation",
                    )?,
                    "image" => require(block["source"]["data"].is_string(), "an image needs its data")?,
                    kind => require(matches!(kind, "tool_result" | "redacted_thinking"), "unknown block type")?,
                }
            }
        }
        Ok(())
    }

    fn stream(&self, _: Backend, seen: &Seen, step: &Step) -> (Vec<String>, Vec<String>) {
        let (content, ending) = events(seen, step);
        (content.iter().map(sse).collect(), ending.iter().map(sse).collect())
    }

    fn error(&self, kind: &str, message: &str) -> Value {
        json!({ "type": "error", "error": { "type": kind, "message": message } })
    }
}

pub(super) fn events(seen: &Seen, step: &Step) -> (Vec<Value>, Vec<Value>) {
    let deltas = |kind: &str, field: &str, whole: &str| -> Vec<Value> {
        words(whole).map(|word| json!({ "type": kind, field: word })).collect()
    };
    let mut blocks = Vec::new();
    if !step.thinking.is_empty() {
        let mut pieces = deltas("thinking_delta", "thinking", &step.thinking);
        let signature = sign(&seen.body, list(&seen.body["messages"]), &step.thinking);
        pieces.push(json!({ "type": "signature_delta", "signature": signature }));
        blocks.push((json!({ "type": "thinking", "thinking": "", "signature": "" }), pieces));
    }
    if !step.text.is_empty() {
        blocks.push((json!({ "type": "text", "text": "" }), deltas("text_delta", "text", &step.text)));
    }
    for (name, arguments) in &step.calls {
        let start = json!({ "type": "tool_use", "id": fresh_id("toolu"), "name": name, "input": {} });
        blocks.push((start, deltas("input_json_delta", "partial_json", arguments)));
    }

    let (input, output) = usage(seen, step);
    let counts = json!({ "input_tokens": input, "cache_read_input_tokens": null, "output_tokens": 1 });
    let message = json!({ "id": fresh_id("msg"), "role": "assistant", "content": [], "usage": counts });
    let mut content = vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
    for (index, (start, pieces)) in blocks.into_iter().enumerate() {
        content.push(json!({ "type": "content_block_start", "index": index, "content_block": start }));
        content.extend(pieces.iter().map(|d| json!({ "type": "content_block_delta", "index": index, "delta": d })));
        content.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let reason = match step.calls.len() {
        _ if step.hits_limit => "max_tokens",
        0 => "end_turn",
        _ => "tool_use",
    };
    let last =
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": { "output_tokens": output } });
    (content, vec![last, json!({ "type": "message_stop" })])
}

fn sign(body: &Value, earlier: &[Value], thinking: &str) -> String {
    signature((prose(&body["system"]), &body["tools"], earlier, thinking))
}
