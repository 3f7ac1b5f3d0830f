//! Ollama's native chat: JSON lines, and calls without ids.

use reins_models::Backend;
use serde_json::{Value, json};

use super::{Dialect, chat, list, only_parameters, require, usage, words};
use crate::seen::Transcript;
use crate::{Seen, Step};

pub(super) struct Native;

impl Dialect for Native {
    fn read(&self, body: &Value) -> Transcript {
        chat::read_messages(body, |call| &call["function"]["name"], "tool_name")
    }

    fn check(&self, _: Backend, seen: &Seen) -> Result<(), String> {
        let body = &seen.body;
        only_parameters(body, &["model", "messages", "tools", "stream", "options", "think", "truncate", "shift"])?;
        let keeps_all = body["truncate"] == false && body["shift"] == false && body["options"]["num_ctx"].is_u64();
        require(keeps_all, "old messages would be dropped silently")?;
        let mut calls = list(&body["messages"]).iter().flat_map(|message| list(&message["tool_calls"]));
        require(calls.all(|call| call["function"]["arguments"].is_object()), "tool call arguments must be an object")
    }

    fn stream(&self, _: Backend, seen: &Seen, step: &Step) -> (Vec<String>, Vec<String>) {
        let line = |field: &str, value: Value| format!("{}\n", json!({ "message": { field: value }, "done": false }));
        let mut content: Vec<String> = words(&step.thinking).map(|word| line("thinking", word.into())).collect();
        content.extend(words(&step.text).map(|word| line("content", word.into())));
        content.extend(step.calls.iter().map(|(name, raw)| {
            let arguments = serde_json::from_str::<Value>(raw).unwrap_or_else(|_| raw.as_str().into());
            line("tool_calls", json!([{ "function": { "name": name, "arguments": arguments } }]))
        }));
        let (input, output) = usage(seen, step);
        let reason = if step.hits_limit { "length" } else { "stop" };
        let last = json!({ "done": true, "done_reason": reason, "prompt_eval_count": input, "eval_count": output });
        (content, vec![format!("{last}\n")])
    }

    fn error(&self, _: &str, message: &str) -> Value {
        json!({ "error": message })
    }
}
