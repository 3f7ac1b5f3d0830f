//! Ollama's native API. Unlike its `/v1`, this one can set the context and refuse to drop old messages.

use serde_json::{Value, json};

use super::{Decoder, Flow, arguments, function_tool, items, role_messages, text, tokens};
use crate::draft::Draft;
use crate::failure::Failure;
use crate::history::Answer;
use crate::http::Server;
use crate::{Backend, ModelError, Request, Stop, Usage};

/// Ollama's own default of 4,096 is too small for tools, and a model's maximum can exhaust a laptop's memory.
const DEFAULT_CONTEXT: u32 = 16_384;

pub(crate) struct Profile {
    pub context: u32,
    can_think: bool,
}

pub(crate) async fn profile(server: &Server<'_>, model: &str) -> Result<Profile, ModelError> {
    let question = json!({ "model": model });
    let (shown, running) = tokio::join!(server.post("api/show", &question), server.get("api/ps"));
    let (shown, running) = (shown?, running.unwrap_or_default());
    let info = &shown["model_info"];
    let trained = tokens(&info[format!("{}.context_length", text(&info["general.architecture"]))]);
    let configured =
        text(&shown["parameters"]).lines().find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok());
    // Asking for less than is already loaded would only force a reload.
    let loaded = items(&running["models"]).find(|loaded| {
        let name = text(&loaded["name"]);
        name == model || name.strip_suffix(":latest") == Some(model)
    });
    let loaded = loaded.and_then(|loaded| tokens(&loaded["context_length"])).unwrap_or(0);
    Ok(Profile {
        context: configured.unwrap_or(DEFAULT_CONTEXT).max(loaded).min(trained.unwrap_or(u32::MAX)),
        can_think: items(&shown["capabilities"]).any(|capability| capability == "thinking"),
    })
}

pub(crate) fn body(request: &Request, profile: &Profile) -> Value {
    let options = json!({ "num_ctx": profile.context });
    let mut body =
        json!({ "model": request.model, "stream": true, "truncate": false, "shift": false, "options": options });
    if let Some(limit) = request.max_output_tokens {
        body["options"]["num_predict"] = limit.into();
    }
    if profile.can_think {
        body["think"] = true.into();
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(function_tool).collect();
    }
    let result = |answer: &Answer<'_>| json!({ "role": "tool", "tool_name": answer.name, "content": answer.marked() });
    body["messages"] = role_messages(Backend::Ollama, request, result, |words, calls, native| {
        let mut message = json!({ "role": "assistant", "content": words });
        if let Some(native) = native {
            message["thinking"] = native["thinking"].clone();
        }
        if !calls.is_empty() {
            let calls =
                calls.iter().map(|call| json!({ "function": { "name": call.name, "arguments": call.arguments } }));
            message["tool_calls"] = calls.collect();
        }
        message
    });
    body
}

pub(crate) struct Stream;

impl Decoder for Stream {
    fn event(&mut self, event: Value, draft: &mut Draft<'_>) -> Result<Flow, Failure> {
        let message = &event["message"];
        draft.think(text(&message["thinking"]));
        draft.say(text(&message["content"]));
        for call in items(&message["tool_calls"]) {
            let function = &call["function"];
            draft.add_call(text(&call["id"]), text(&function["name"]), arguments(&function["arguments"]))?;
        }
        if event["done"] != true {
            return Ok(Flow::More);
        }
        draft.stop = Some(if event["done_reason"] == "length" { Stop::OutputLimit } else { Stop::Finished });
        draft.usage = tokens(&event["eval_count"]).map(|output_tokens| Usage {
            input_tokens: tokens(&event["prompt_eval_count"]).unwrap_or(0),
            output_tokens,
            ..Usage::default()
        });
        Ok(Flow::Ended)
    }

    fn native(self, draft: &Draft<'_>) -> Option<Value> {
        (!draft.thinking().is_empty()).then(|| json!({ "thinking": draft.thinking() }))
    }
}
