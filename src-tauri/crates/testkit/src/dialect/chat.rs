//! Chat Completions, with the habits of each server that speaks it.

use reins_models::Backend;
use serde_json::{Value, json};

use super::{
    Dialect, fresh_id, is_identifier, list, only_parameters, prose, require, signature, sse, text, usage, words,
};
use crate::seen::{Entry, Transcript};
use crate::{Seen, Step};

pub(super) struct Completions;

impl Dialect for Completions {
    fn read(&self, body: &Value) -> Transcript {
        read_messages(body, |call| &call["id"], "tool_call_id")
    }

    fn check(&self, backend: Backend, seen: &Seen) -> Result<(), String> {
        let body = &seen.body;
        let own: &[&str] = match backend {
            Backend::Proxy => &["max_completion_tokens", "reasoning_effort"],
            Backend::Openrouter => &["max_tokens", "plugins", "cache_control"],
            Backend::Gemini => &["max_tokens", "extra_body"],
            _ => &["max_tokens"],
        };
        only_parameters(body, &[&["model", "messages", "tools", "stream", "stream_options"], own].concat())?;
        require(body["tools"] != json!([]), "tools must not be an empty list")?;
        require(seen.tool_names().iter().all(|name| is_identifier(name, 64)), "invalid tool name")?;
        if backend == Backend::Proxy && text(&body["model"]).starts_with("gpt-6") && !body["tools"].is_null() {
            require(body["reasoning_effort"] == "none", "function tools are not supported with reasoning")?;
        }
        for message in list(&body["messages"]).iter().filter(|message| message["role"] == "assistant") {
            let calls = list(&message["tool_calls"]);
            require(!calls.is_empty() || !prose(&message["content"]).is_empty(), "an assistant message is empty")?;
            if text(&body["model"]).starts_with("deepseek") && !calls.is_empty() {
                require(message["reasoning_content"].is_string(), "reasoning_content must be passed back")?;
            }
            for call in calls {
                require((1..=40).contains(&text(&call["id"]).len()), "a tool call id must have 1 to 40 characters")?;
                let arguments = serde_json::from_str::<Value>(text(&call["function"]["arguments"]));
                require(arguments.is_ok_and(|parsed| parsed.is_object()), "tool call arguments must be JSON")?;
                require(backend == Backend::Gemini || call["extra_content"].is_null(), "unknown field extra_content")?;
            }
            if let (Backend::Gemini, Some(first)) = (backend, calls.first()) {
                let sent = text(&first["extra_content"]["google"]["thought_signature"]);
                let is_valid = sent == signature(text(&first["id"])) || sent.starts_with("raw");
                require(is_valid || sent == "skip_thought_signature_validator", "missing thought_signature")?;
            }
            for detail in list(&message["reasoning_details"]).iter().filter(|d| d["type"] == "reasoning.text") {
                let is_valid = detail["signature"] == signature(text(&detail["text"]));
                require(is_valid || text(&detail["signature"]).starts_with("raw"), "invalid reasoning signature")?;
            }
        }
        Ok(())
    }

    fn stream(&self, backend: Backend, seen: &Seen, step: &Step) -> (Vec<String>, Vec<String>) {
        let mut deltas = vec![json!({ "role": "assistant", "content": null })];
        deltas.extend(thinking_deltas(backend, &step.thinking));
        if backend == Backend::Gemini && !step.thinking.is_empty() {
            deltas.push(json!({ "content": "</thought>" }));
        }
        deltas.extend(words(&step.text).map(|word| json!({ "content": word })));
        for (index, (name, arguments)) in step.calls.iter().enumerate() {
            let id = fresh_id("call");
            let mut pieces =
                vec![json!({ "id": id, "type": "function", "function": { "name": name, "arguments": "" } })];
            pieces.extend(words(arguments).map(|word| json!({ "function": { "arguments": word } })));
            if backend != Backend::Gemini {
                pieces.iter_mut().for_each(|piece| piece["index"] = index.into());
            } else if index == 0 {
                pieces.push(json!({ "extra_content": { "google": { "thought_signature": signature(id.as_str()) } } }));
            }
            deltas.extend(pieces.into_iter().map(|piece| json!({ "tool_calls": [piece] })));
        }
        let chunk = |delta: Value, reason: Option<&str>| {
            sse(&json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }] }))
        };
        let mut content = vec![": PROCESSING\n\n".to_owned()];
        content.extend(deltas.into_iter().map(|delta| chunk(delta, None)));

        let reason = match backend {
            _ if step.hits_limit => "length",
            Backend::Gemini => "stop",
            _ if step.calls.is_empty() => "stop",
            _ => "tool_calls",
        };
        let mut ending = vec![chunk(json!({}), Some(reason))];
        if seen.body["stream_options"]["include_usage"] == true {
            let (input, output) = usage(seen, step);
            ending
                .push(sse(&json!({ "choices": [], "usage": { "prompt_tokens": input, "completion_tokens": output } })));
        }
        ending.push("data: [DONE]\n\n".to_owned());
        (content, ending)
    }
}

fn thinking_deltas(backend: Backend, thinking: &str) -> Vec<Value> {
    if backend == Backend::Gemini && !thinking.is_empty() {
        let flagged = |word: &str| json!({ "content": word, "extra_content": { "google": { "thought": true } } });
        return words(&format!("<thought>{thinking}")).map(flagged).collect();
    }
    if backend != Backend::Openrouter || thinking.is_empty() {
        return words(thinking).map(|word| json!({ "reasoning_content": word })).collect();
    }
    let detail = |field: &str, value: &str| json!([{ "type": "reasoning.text", "index": 0, field: value }]);
    let fragments = words(thinking).map(|word| json!({ "reasoning": word, "reasoning_details": detail("text", word) }));
    fragments.chain([json!({ "reasoning_details": detail("signature", &signature(thinking)) })]).collect()
}

/// `call_key` and `result_key` say what ties a result to its call.
pub(super) fn read_messages(body: &Value, call_key: fn(&Value) -> &Value, result_key: &str) -> Transcript {
    let tools = list(&body["tools"]).iter().map(|tool| text(&tool["function"]["name"]).into()).collect();
    let mut transcript = Transcript { tools, ..Transcript::default() };
    for message in list(&body["messages"]) {
        let content = prose(&message["content"]);
        match text(&message["role"]) {
            "system" => transcript.system = content,
            "user" => transcript.entries.push(Entry::User(content)),
            "tool" => transcript.entries.push(Entry::Result { id: text(&message[result_key]).into(), content }),
            _ => {
                let calls = list(&message["tool_calls"]).iter().map(|call| text(call_key(call)).into()).collect();
                transcript.entries.push(Entry::Assistant { calls });
            }
        }
    }
    transcript
}
