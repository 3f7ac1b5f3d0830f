//! OpenAI Responses, with nothing stored between requests.

use reins_models::Backend;
use serde_json::{Value, json};

use super::{
    Dialect, fresh_id, is_identifier, list, only_parameters, prose, require, signature, sse, text, usage, words,
};
use crate::seen::{Entry, Transcript};
use crate::{Seen, Step};

pub(super) struct Responses;

impl Dialect for Responses {
    fn read(&self, body: &Value) -> Transcript {
        let mut entries = Vec::new();
        for item in list(&body["input"]) {
            let id = text(&item["call_id"]).to_owned();
            if item["role"] == "user" {
                entries.push(Entry::User(prose(&item["content"])));
            } else if item["type"] == "function_call_output" {
                entries.push(Entry::Result { id, content: prose(&item["output"]) });
            } else {
                let call = (item["type"] == "function_call").then_some(id);
                match entries.last_mut() {
                    Some(Entry::Assistant { calls }) => calls.extend(call),
                    _ => entries.push(Entry::Assistant { calls: call.into_iter().collect() }),
                }
            }
        }
        let tools = list(&body["tools"]).iter().map(|tool| text(&tool["name"]).into()).collect();
        Transcript { system: text(&body["instructions"]).into(), tools, entries }
    }

    fn check(&self, _: Backend, seen: &Seen) -> Result<(), String> {
        let body = &seen.body;
        let known =
            ["model", "instructions", "input", "tools", "stream", "store", "max_output_tokens", "reasoning", "include"];
        only_parameters(body, &known)?;
        require(body["store"] == false, "the conversation would be stored")?;
        require(body["reasoning"].is_null() || !text(&body["model"]).starts_with("gpt-4"), "unsupported: reasoning")?;
        require(body["max_output_tokens"].as_u64().is_none_or(|limit| limit >= 16), "max_output_tokens is below 16")?;
        require(seen.tool_names().iter().all(|name| is_identifier(name, 64)), "invalid tool name")?;
        for item in list(&body["input"]) {
            if item["type"] == "reasoning" {
                let is_valid = item["encrypted_content"] == signature(text(&item["id"]));
                require(is_valid || text(&item["encrypted_content"]).starts_with("raw"), "reasoning item not found")?;
            } else if item["type"] == "function_call" {
                require((1..=64).contains(&text(&item["call_id"]).len()), "a call_id must have 1 to 64 characters")?;
                require(is_identifier(text(&item["name"]), 64), "invalid function name")?;
            }
        }
        Ok(())
    }

    fn stream(&self, _: Backend, seen: &Seen, step: &Step) -> (Vec<String>, Vec<String>) {
        // Each item as it ends, the field that is empty as it begins, and the text streamed in between.
        let mut items = Vec::new();
        if !step.thinking.is_empty() {
            let id = fresh_id("rs");
            let summary = json!([{ "type": "summary_text", "text": step.thinking }]);
            let item = json!({ "type": "reasoning", "id": id, "summary": summary, "encrypted_content": signature(id.as_str()) });
            items.push((item, "encrypted_content", "reasoning_summary_text", &step.thinking));
        }
        if !step.text.is_empty() {
            let content = json!([{ "type": "output_text", "text": step.text }]);
            let item = json!({ "type": "message", "id": fresh_id("msg"), "role": "assistant", "phase": "final_answer", "content": content });
            items.push((item, "content", "output_text", &step.text));
        }
        for (name, arguments) in &step.calls {
            let item = json!({ "type": "function_call", "id": fresh_id("fc"), "call_id": fresh_id("call"), "name": name, "arguments": arguments });
            items.push((item, "arguments", "function_call_arguments", arguments));
        }

        let mut content = vec![sse(&json!({ "type": "response.created", "response": { "error": null } }))];
        for (index, (item, pending, kind, streamed)) in items.into_iter().enumerate() {
            let event = |kind: &str, field: &str, value: Value| {
                sse(&json!({ "type": format!("response.{kind}"), "output_index": index, field: value }))
            };
            let mut begun = item.clone();
            begun[pending] = "".into();
            content.push(event("output_item.added", "item", begun));
            content.extend(words(streamed).map(|word| event(&format!("{kind}.delta"), "delta", word.into())));
            content.push(event("output_item.done", "item", item));
        }
        let (input, output) = usage(seen, step);
        let details = step.hits_limit.then(|| json!({ "reason": "max_output_tokens" }));
        let response =
            json!({ "incomplete_details": details, "usage": { "input_tokens": input, "output_tokens": output } });
        let kind = if step.hits_limit { "response.incomplete" } else { "response.completed" };
        (content, vec![sse(&json!({ "type": kind, "response": response }))])
    }
}
