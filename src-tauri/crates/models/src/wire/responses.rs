//! OpenAI Responses. Nothing is stored at OpenAI, so reasoning travels back in encrypted form.

use serde_json::{Value, json};

use super::{Decoder, Flow, items, text, tokens, user_message_with, version};
use crate::draft::Draft;
use crate::failure::Failure;
use crate::history::{Call, Turn, turns};
use crate::{Backend, Request, Stop, Usage};

/// OpenAI refuses a lower limit.
const MIN_OUTPUT_TOKENS: u32 = 16;

pub(crate) fn body(request: &Request) -> Value {
    let model = request.model.as_str();
    let mut body = json!({ "model": model, "stream": true, "store": false, "instructions": request.system });
    if let Some(limit) = request.max_output_tokens {
        body["max_output_tokens"] = limit.max(MIN_OUTPUT_TOKENS).into();
    }
    let is_reasoning_gpt = model.starts_with("gpt-") && version(model) >= (5, 0) && !model.contains("chat");
    if is_reasoning_gpt || model.starts_with("o3") || model.starts_with("o4") {
        // Valid efforts differ by model, so each keeps its default.
        body["reasoning"] = json!({ "summary": "auto" });
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|tool| {
            json!({
                "type": "function", "name": tool.name, "description": tool.description,
                "parameters": tool.parameters, "strict": false,
            })
        });
        body["tools"] = tools.collect();
    }

    let mut input = Vec::new();
    for turn in turns(Backend::Openai, request) {
        match turn {
            Turn::User { results, texts, images } => {
                let results = results.iter().map(
                    |answer| json!({ "type": "function_call_output", "call_id": answer.id, "output": answer.marked() }),
                );
                input.extend(results.chain(user_message_with(Backend::Openai, &texts, &images)));
            }
            Turn::Assistant { text, calls, native } => {
                let mut calls = calls.iter();
                match native {
                    Some(output) => input.extend(items(output).filter_map(|item| match item["type"].as_str() {
                        Some("function_call") => Some(function_call(item.clone(), calls.next()?)),
                        _ => Some(item.clone()),
                    })),
                    None if text.is_empty() => {}
                    None => input.push(json!({ "role": "assistant", "content": text })),
                }
                input.extend(calls.map(|call| function_call(json!({ "type": "function_call" }), call)));
            }
        }
    }
    body["input"] = input.into();
    body
}

fn function_call(mut item: Value, call: &Call) -> Value {
    item["call_id"] = call.id.as_str().into();
    item["name"] = call.name.as_str().into();
    item["arguments"] = call.arguments.to_string().into();
    item
}

#[derive(Default)]
pub(crate) struct Stream {
    /// The `output_index` of each of the draft's calls.
    indexes: Vec<Value>,
    output: Vec<Value>,
    is_refusal: bool,
}

impl Decoder for Stream {
    fn event(&mut self, mut event: Value, draft: &mut Draft<'_>) -> Result<Flow, Failure> {
        let (item, delta, response) = (&event["item"], text(&event["delta"]), &event["response"]);
        let call = self.indexes.iter().rposition(|index| *index == event["output_index"]);
        match text(&event["type"]) {
            "response.output_text.delta" => draft.say(delta),
            "response.refusal.delta" => {
                self.is_refusal = true;
                draft.say(delta);
            }
            "response.reasoning_summary_part.added" => draft.next_thought(),
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => draft.think(delta),
            "response.function_call_arguments.delta" => {
                if let Some(position) = call {
                    draft.calls[position].arguments.push_str(delta);
                }
            }
            kind @ ("response.output_item.added" | "response.output_item.done") => {
                let is_done = kind.ends_with("done");
                if item["type"] == "function_call" {
                    let arguments = text(&item["arguments"]).to_owned();
                    if let Some(position) = call.filter(|_| is_done) {
                        draft.calls[position].arguments = arguments;
                    } else {
                        draft.add_call(text(&item["call_id"]), text(&item["name"]), arguments)?;
                        self.indexes.push(event["output_index"].clone());
                    }
                }
                if is_done {
                    self.output.push(event["item"].take());
                }
            }
            kind @ ("response.completed" | "response.incomplete") => {
                let is_filtered = response["incomplete_details"]["reason"] == "content_filter";
                draft.stop = Some(match kind {
                    _ if self.is_refusal || is_filtered => Stop::Refused,
                    "response.completed" => Stop::Finished,
                    _ => Stop::OutputLimit,
                });
                draft.usage = usage(&response["usage"]);
                return Ok(Flow::Ended);
            }
            "response.failed" => return Err(Failure::in_stream(response["error"].clone())),
            "error" => return Err(Failure::in_stream(event)),
            _ => {}
        }
        Ok(Flow::More)
    }

    fn native(mut self, draft: &Draft<'_>) -> Option<Value> {
        let count = self.output.len();
        // With nothing stored, a reasoning item that has only its id cannot be looked up.
        self.output.retain(|item| item["type"] != "reasoning" || !text(&item["encrypted_content"]).is_empty());
        while self.output.pop_if(|item| item["type"] == "reasoning").is_some() {}
        if self.output.len() < count {
            // An item that keeps its id is refused without the reasoning that led to it.
            for item in self.output.iter_mut().filter_map(Value::as_object_mut) {
                item.shift_remove("id");
            }
        }
        (draft.stop == Some(Stop::Finished) && !self.output.is_empty()).then(|| self.output.into())
    }
}

fn usage(usage: &Value) -> Option<Usage> {
    let details = &usage["input_tokens_details"];
    Some(Usage {
        input_tokens: tokens(&usage["input_tokens"])?,
        cache_read_tokens: tokens(&details["cached_tokens"]).unwrap_or(0),
        cache_write_tokens: tokens(&details["cache_write_tokens"]).unwrap_or(0),
        output_tokens: tokens(&usage["output_tokens"])?,
        reported_usd: None,
    })
}
