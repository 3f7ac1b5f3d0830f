//! Chat Completions, as local servers, OpenRouter, Gemini and the proxy each speak it.

use serde_json::{Map, Value, json};

use super::{Decoder, Flow, append, arguments, function_tool, items, role_messages, text, tokens, version};
use crate::draft::Draft;
use crate::failure::Failure;
use crate::history::{Answer, Call};
use crate::{Backend, Request, Stop, Usage};

/// Where `Native::blocks` keeps each call's `extra_content`. Its other fields belong on the message.
const CALL_EXTRAS: &str = "call_extras";

pub(crate) fn body(backend: Backend, request: &Request) -> Value {
    let mut body = json!({ "model": request.model, "stream": true, "stream_options": { "include_usage": true } });
    if let Some(limit) = request.max_output_tokens {
        body[if backend == Backend::Proxy { "max_completion_tokens" } else { "max_tokens" }] = limit.into();
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(function_tool).collect();
        // OpenAI refuses tools together with reasoning on this route.
        if backend == Backend::Proxy && request.model.starts_with("gpt-") && version(&request.model) >= (5, 6) {
            body["reasoning_effort"] = "none".into();
        }
    }
    if backend == Backend::Openrouter {
        // Otherwise small endpoints silently lose the middle of the prompt.
        body["plugins"] = json!([{ "id": "context-compression", "enabled": false }]);
        if request.model.contains("anthropic/") {
            body["cache_control"] = json!({ "type": "ephemeral" });
        }
    }
    if backend == Backend::Gemini && request.model.starts_with("gemini-") && version(&request.model) >= (2, 5) {
        body["extra_body"] = json!({ "google": { "thinking_config": { "include_thoughts": true } } });
    }

    let result = |answer: &Answer<'_>| json!({ "role": "tool", "tool_call_id": answer.id, "content": answer.marked() });
    body["messages"] = role_messages(backend, request, result, |words, calls, native| {
        let mut message = assistant(backend, words, calls, native);
        // DeepSeek wants the field on every tool turn, even one that another model made.
        if backend == Backend::OpenaiCompatible && request.model.starts_with("deepseek") && !calls.is_empty() {
            append(&mut message, "reasoning_content", "");
        }
        message
    });
    body
}

fn assistant(backend: Backend, words: &str, calls: &[Call], native: Option<&Value>) -> Value {
    let mut message = native.and_then(Value::as_object).cloned().unwrap_or_default();
    let extras = message.shift_remove(CALL_EXTRAS).unwrap_or_default();
    message.insert("role".into(), "assistant".into());
    message.insert("content".into(), if words.is_empty() { Value::Null } else { words.into() });
    if !calls.is_empty() {
        let calls = calls.iter().enumerate().map(|(position, call)| {
            let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
            let mut entry = json!({ "id": call.id, "type": "function", "function": function });
            if !extras[position].is_null() {
                entry["extra_content"] = extras[position].clone();
            } else if backend == Backend::Gemini && position == 0 {
                entry["extra_content"] =
                    json!({ "google": { "thought_signature": "skip_thought_signature_validator" } });
            }
            entry
        });
        message.insert("tool_calls".into(), calls.collect());
    }
    message.into()
}

#[derive(Default)]
pub(crate) struct Stream {
    /// The `index` that each of the draft's calls came with, if any.
    indexes: Vec<Option<u64>>,
    extras: Vec<Value>,
    details: Vec<Value>,
    has_reasoning_content: bool,
    is_in_thought: bool,
    is_refusal: bool,
}

impl Decoder for Stream {
    fn event(&mut self, event: Value, draft: &mut Draft<'_>) -> Result<Flow, Failure> {
        draft.usage = usage(&event["usage"]).or(draft.usage);
        let choice = &event["choices"][0];
        // A server that ignores `stream` sends the whole message at once.
        let delta = choice.get("delta").unwrap_or(&choice["message"]);

        let reasoning_content = text(&delta["reasoning_content"]);
        self.has_reasoning_content |= !reasoning_content.is_empty();
        let details = items(&delta["reasoning_details"]).flat_map(|detail| [&detail["text"], &detail["summary"]]);
        let details: String = details.map(text).collect();
        let copies = [reasoning_content, text(&delta["reasoning"]), &details];
        draft.think(copies.into_iter().find(|copy| !copy.is_empty()).unwrap_or_default());
        items(&delta["reasoning_details"]).for_each(|detail| self.add_detail(detail));

        self.add_content(delta, draft);
        draft.say(text(&delta["refusal"]));
        self.is_refusal |= !text(&delta["refusal"]).is_empty();
        items(&delta["tool_calls"]).try_for_each(|piece| self.add_call_piece(piece, draft))?;

        match text(&choice["finish_reason"]) {
            "" => {}
            "error" => return Err(Failure::in_stream(choice.clone())),
            "length" => draft.stop = Some(Stop::OutputLimit),
            reason if self.is_refusal || reason.starts_with("content_filter") => draft.stop = Some(Stop::Refused),
            _ => draft.stop = draft.stop.or(Some(Stop::Finished)),
        }
        // Usage follows the finish reason.
        Ok(Flow::More)
    }

    fn native(self, draft: &Draft<'_>) -> Option<Value> {
        let mut fields = Map::new();
        if self.has_reasoning_content {
            fields.insert("reasoning_content".into(), draft.thinking().into());
        }
        if !self.details.is_empty() {
            fields.insert("reasoning_details".into(), self.details.into());
        }
        if self.extras.iter().any(|extra| !extra.is_null()) {
            fields.insert(CALL_EXTRAS.into(), self.extras.into());
        }
        (!fields.is_empty()).then(|| fields.into())
    }
}

impl Stream {
    /// Gemini sends its thinking as content: flagged, and wrapped in a tag that the answer's first piece closes.
    fn add_content(&mut self, delta: &Value, draft: &mut Draft<'_>) {
        let mut content = text(&delta["content"]);
        if delta["extra_content"]["google"]["thought"] == true {
            self.is_in_thought = true;
            return draft.think(content.trim_start_matches("<thought>").trim_end_matches("</thought>"));
        }
        if !content.is_empty() && std::mem::take(&mut self.is_in_thought) {
            content = content.trim_start_matches("</thought>");
        }
        draft.say(content);
    }

    /// The index is only a label: it may be absent, start anywhere, or be the same for every call.
    fn add_call_piece(&mut self, piece: &Value, draft: &mut Draft<'_>) -> Result<(), Failure> {
        let (id, index) = (text(&piece["id"]), piece["index"].as_u64());
        let (name, arguments) = (text(&piece["function"]["name"]), arguments(&piece["function"]["arguments"]));
        let continued = draft.calls.iter().zip(&self.indexes).rposition(|(call, label)| {
            (index.is_none() || *label == index) && (id.is_empty() || call.id.is_empty() || call.id == id)
        });
        // A name after complete arguments starts a call even when nothing else sets it apart.
        let continued = continued.filter(|&position| {
            let call = &draft.calls[position];
            let is_complete = || {
                call.arguments.ends_with('}') && serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_ok()
            };
            name.is_empty() || call.name.is_empty() || (call.name == name && (arguments.is_empty() || !is_complete()))
        });
        let nameless_tail = || draft.calls.len().checked_sub(1).filter(|_| id.is_empty() && name.is_empty());
        let position = match continued.or_else(nameless_tail) {
            Some(position) => position,
            None => {
                self.indexes.push(index);
                self.extras.push(Value::Null);
                draft.add_call(id, name, String::new())?
            }
        };
        let call = &mut draft.calls[position];
        for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                field.push_str(value);
            }
        }
        call.arguments.push_str(&arguments);
        if !piece["extra_content"].is_null() {
            self.extras[position] = piece["extra_content"].clone();
        }
        Ok(())
    }

    /// Joins the fragments of one reasoning block. A signature closes it; encrypted blocks come whole.
    fn add_detail(&mut self, detail: &Value) {
        let open = self.details.last_mut().filter(|last| {
            (&last["type"], &last["index"]) == (&detail["type"], &detail["index"])
                && last["type"] != "reasoning.encrypted"
                && text(&last["signature"]).is_empty()
        });
        match (open, detail.as_object()) {
            (Some(open), Some(fields)) => {
                for (field, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
                    match field.as_str() {
                        "text" | "summary" => append(open, field, text(value)),
                        _ => open[field] = value.clone(),
                    }
                }
            }
            (None, Some(_)) => self.details.push(detail.clone()),
            (_, None) => {}
        }
    }
}

fn usage(usage: &Value) -> Option<Usage> {
    let input_tokens = tokens(&usage["prompt_tokens"])?;
    let details = &usage["prompt_tokens_details"];
    // Gemini counts thinking in the total only.
    let beyond_input = tokens(&usage["total_tokens"]).unwrap_or(0).saturating_sub(input_tokens);
    Some(Usage {
        input_tokens,
        cache_read_tokens: tokens(&details["cached_tokens"]).unwrap_or(0),
        cache_write_tokens: tokens(&details["cache_write_tokens"]).unwrap_or(0),
        output_tokens: tokens(&usage["completion_tokens"]).unwrap_or(0).max(beyond_input),
        reported_usd: usage["cost"].as_f64().filter(|cost| *cost >= 0.0),
    })
}
