//! Anthropic Messages: signed thinking, and caching that has to be asked for.

use serde_json::{Value, json};

use super::{Decoder, Flow, append, items, text, tokens, version};
use crate::draft::{Draft, MAX_PARTS};
use crate::failure::Failure;
use crate::history::{Call, Turn, turns};
use crate::{Backend, Request, Stop, Usage};

pub(crate) fn body(backend: Backend, request: &Request) -> Value {
    let generation = if request.model.contains("claude") { version(&request.model) } else { (0, 0) };
    let max_tokens = request.max_output_tokens.unwrap_or(if generation >= (4, 0) { 32_000 } else { 8_192 });
    let cache = json!({ "type": "ephemeral" });
    // The top-level mark follows the end of the conversation without touching any message.
    let mut body = json!({ "model": request.model, "max_tokens": max_tokens, "stream": true, "cache_control": cache });
    if generation >= (4, 7) {
        body["thinking"] = json!({ "type": "adaptive", "display": "summarized" });
    } else if generation >= (4, 6) {
        body["thinking"] = json!({ "type": "adaptive" });
    }
    if !request.tools.is_empty() {
        body["tools"] = (request.tools.iter())
            .map(|tool| json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters }))
            .collect();
    }
    if !request.system.trim().is_empty() {
        // This mark lets a new conversation reuse the tools and system text.
        body["system"] = json!([{ "type": "text", "text": request.system, "cache_control": cache }]);
    }
    body["messages"] = turns(backend, request).iter().map(message).collect();
    body
}

fn message(turn: &Turn<'_>) -> Value {
    let (role, content): (&str, Value) = match turn {
        Turn::User { results, texts, images } => {
            let results = results.iter().map(|result| {
                let mut block = json!({ "type": "tool_result", "tool_use_id": result.id, "content": result.content });
                if result.is_error {
                    block["is_error"] = true.into();
                }
                block
            });
            let images = images.iter().map(|image| {
                json!({ "type": "image", "source": { "type": "base64", "media_type": image.media_type, "data": image.base64 } })
            });
            ("user", results.chain(images).chain(texts.iter().filter_map(|words| text_block(words))).collect())
        }
        Turn::Assistant { text: _, calls, native: Some(blocks) } => {
            // The order is the provider's; the calls are ours, so that each still has its result.
            let mut calls = calls.iter().map(tool_use);
            let mut content: Vec<Value> = items(blocks)
                .filter_map(|block| match text(&block["type"]) {
                    "tool_use" => calls.next(),
                    "text" => text_block(text(&block["text"])),
                    _ => Some(block.clone()),
                })
                .collect();
            content.extend(calls);
            ("assistant", content.into())
        }
        Turn::Assistant { text, calls, native: None } => {
            ("assistant", text_block(text).into_iter().chain(calls.iter().map(tool_use)).collect())
        }
    };
    json!({ "role": role, "content": content })
}

fn text_block(words: &str) -> Option<Value> {
    (!words.trim().is_empty()).then(|| json!({ "type": "text", "text": words }))
}

fn tool_use(call: &Call) -> Value {
    json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments })
}

struct Block {
    index: Value,
    content: Value,
    /// Its place among the draft's calls.
    call: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Stream {
    blocks: Vec<Block>,
    stop: Option<Stop>,
}

impl Decoder for Stream {
    fn event(&mut self, event: Value, draft: &mut Draft<'_>) -> Result<Flow, Failure> {
        match text(&event["type"]) {
            "message_start" => count(&event["message"]["usage"], draft),
            "content_block_start" if self.blocks.len() == MAX_PARTS => return Err(Failure::TooLarge),
            "content_block_start" => self.open(&event, draft)?,
            "content_block_delta" => self.extend(&event, draft),
            "message_delta" => {
                count(&event["usage"], draft);
                match text(&event["delta"]["stop_reason"]) {
                    "max_tokens" | "model_context_window_exceeded" => self.stop = Some(Stop::OutputLimit),
                    "refusal" => self.stop = Some(Stop::Refused),
                    "schema_enforcement_failed" => {
                        return Err(Failure::in_stream("The model's tool call did not fit its schema".into()));
                    }
                    _ => {}
                }
            }
            "message_stop" => {
                self.take_unstreamed_inputs(draft);
                draft.stop = self.stop.or(Some(Stop::Finished));
                return Ok(Flow::Ended);
            }
            _ => {}
        }
        Ok(Flow::More)
    }

    fn native(self, _: &Draft<'_>) -> Option<Value> {
        // Thinking that was cut before its signature cannot be replayed.
        let is_whole = |block: &Value| block["type"] != "thinking" || !text(&block["signature"]).is_empty();
        let blocks: Vec<Value> = self.blocks.into_iter().map(|block| block.content).filter(is_whole).collect();
        blocks.iter().any(|block| text(&block["type"]).ends_with("thinking")).then(|| blocks.into())
    }
}

impl Stream {
    fn open(&mut self, event: &Value, draft: &mut Draft<'_>) -> Result<(), Failure> {
        let content = event["content_block"].clone();
        let mut call = None;
        match text(&content["type"]) {
            "text" => draft.say(text(&content["text"])),
            "thinking" => {
                draft.next_thought();
                draft.think(text(&content["thinking"]));
            }
            "tool_use" => call = Some(draft.add_call(text(&content["id"]), text(&content["name"]), String::new())?),
            _ => {}
        }
        self.blocks.push(Block { index: event["index"].clone(), content, call });
        Ok(())
    }

    fn extend(&mut self, event: &Value, draft: &mut Draft<'_>) {
        let Some(block) = self.blocks.iter_mut().rfind(|block| block.index == event["index"]) else { return };
        let delta = &event["delta"];
        match text(&delta["type"]) {
            "text_delta" => {
                append(&mut block.content, "text", text(&delta["text"]));
                draft.say(text(&delta["text"]));
            }
            "thinking_delta" => {
                append(&mut block.content, "thinking", text(&delta["thinking"]));
                draft.think(text(&delta["thinking"]));
            }
            "signature_delta" => append(&mut block.content, "signature", text(&delta["signature"])),
            "input_json_delta" => {
                if let Some(call) = block.call.and_then(|position| draft.calls.get_mut(position)) {
                    call.arguments.push_str(text(&delta["partial_json"]));
                }
            }
            _ => {}
        }
    }

    /// Some compatible servers put the whole input in the block's first event.
    fn take_unstreamed_inputs(&self, draft: &mut Draft<'_>) {
        for (block, call) in self.blocks.iter().filter(|block| block.call.is_some()).zip(&mut draft.calls) {
            let input = &block.content["input"];
            if call.arguments.is_empty() && input.as_object().is_some_and(|fields| !fields.is_empty()) {
                call.arguments = input.to_string();
            }
        }
    }
}

/// Counts are running totals: each one given replaces the last.
pub(crate) fn count(usage: &Value, draft: &mut Draft<'_>) {
    if !usage.is_object() {
        return;
    }
    let last = draft.usage.unwrap_or_default();
    let latest = |field: &str, last: u32| tokens(&usage[field]).unwrap_or(last);
    let last_uncached =
        last.input_tokens.saturating_sub(last.cache_read_tokens).saturating_sub(last.cache_write_tokens);
    let cache_read_tokens = latest("cache_read_input_tokens", last.cache_read_tokens);
    let cache_write_tokens = latest("cache_creation_input_tokens", last.cache_write_tokens);
    let input_tokens =
        latest("input_tokens", last_uncached).saturating_add(cache_read_tokens).saturating_add(cache_write_tokens);
    let output_tokens = latest("output_tokens", last.output_tokens);
    draft.usage =
        Some(Usage { input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, reported_usd: None });
}
