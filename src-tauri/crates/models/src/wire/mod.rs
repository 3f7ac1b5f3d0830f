//! The wire protocols. Each builds a request body and decodes events; the exchange around them is shared.

pub(crate) mod anthropic;
pub(crate) mod chat;
pub(crate) mod ollama;
pub(crate) mod responses;

use serde_json::{Value, json};

use crate::draft::Draft;
use crate::events::Event;
use crate::failure::Failure;
use crate::history::{Answer, Call, Turn, turns};
use crate::http::Server;
use crate::{Backend, ModelError, Reply, Request, Stop, ToolSpec};

#[derive(PartialEq)]
pub(crate) enum Flow {
    More,
    Ended,
}

pub(crate) trait Decoder {
    fn event(&mut self, event: Value, draft: &mut Draft<'_>) -> Result<Flow, Failure>;

    /// What the provider needs back on later requests, beyond the text and the calls.
    fn native(self, draft: &Draft<'_>) -> Option<Value>;
}

pub(crate) async fn exchange(
    server: &Server<'_>,
    route: &str,
    body: &Value,
    mut decoder: impl Decoder,
    mut draft: Draft<'_>,
) -> Result<Reply, ModelError> {
    let mut events = server.events(route, body).await?;
    let reply = async {
        while let Some(event) = events.next().await? {
            match event {
                Event::Done if draft.stop.is_none() && draft.is_empty() => return Err(Failure::Empty),
                Event::Done => {
                    draft.stop.get_or_insert(Stop::Finished);
                    break;
                }
                Event::Json(event) if !event.get(0).unwrap_or(&event)["error"].is_null() => {
                    return Err(Failure::in_stream(event));
                }
                Event::Json(event) => {
                    if decoder.event(event, &mut draft)? == Flow::Ended {
                        break;
                    }
                }
            }
        }
        let native = decoder.native(&draft);
        draft.finish(native).ok_or(Failure::BrokeOff)
    };
    reply.await.map_err(|failure| ModelError { may_be_billed: true, ..server.explain(failure) })
}

/// The conversation as Chat Completions and Ollama lay it out: the system text first, and a message for each result.
fn role_messages(
    backend: Backend,
    request: &Request,
    result: fn(&Answer<'_>) -> Value,
    assistant: impl Fn(&str, &[Call], Option<&Value>) -> Value,
) -> Value {
    let mut messages = Vec::new();
    if !request.system.is_empty() {
        messages.push(json!({ "role": "system", "content": request.system }));
    }
    for turn in turns(backend, request) {
        match turn {
            Turn::User { results, texts, images } => {
                messages.extend(results.iter().map(result).chain(user_message_with(backend, &texts, &images)))
            }
            Turn::Assistant { text, calls, native } => messages.push(assistant(text, &calls, native)),
        }
    }
    messages.into()
}

/// Neighbours become one message, because many chat templates insist that roles alternate.
pub(crate) fn user_message(texts: &[&str]) -> Option<Value> {
    (!texts.is_empty()).then(|| json!({ "role": "user", "content": texts.join("\n\n") }))
}

fn user_message_with(backend: Backend, texts: &[&str], images: &[&crate::Image]) -> Option<Value> {
    if images.is_empty() {
        return user_message(texts);
    }
    let text = if texts.is_empty() { "The image:".to_owned() } else { texts.join("\n\n") };
    let parts = |kind: &str, image: fn(String) -> Value| {
        let images = images.iter().map(|it| image(it.data_url()));
        json!({ "role": "user", "content": images.chain([json!({ "type": kind, "text": text })]).collect::<Value>() })
    };
    Some(match backend {
        Backend::Ollama => {
            json!({ "role": "user", "content": text, "images": images.iter().map(|it| &*it.base64).collect::<Value>() })
        }
        Backend::Openai => parts("input_text", |url| json!({ "type": "input_image", "image_url": url })),
        _ => parts("text", |url| json!({ "type": "image_url", "image_url": { "url": url } })),
    })
}

/// A tool as Chat Completions and Ollama describe it.
fn function_tool(tool: &ToolSpec) -> Value {
    let function = json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
    json!({ "type": "function", "function": function })
}

/// The major and minor version in a model's id: (5, 6) for `claude-opus-5-6`, (6, 0) for `gpt-6-luna`.
pub(crate) fn version(model: &str) -> (u8, u8) {
    let mut numbers = model.split(['-', '.', '@', ':']).map(str::parse::<u8>).skip_while(Result::is_err);
    let mut next = || numbers.next().and_then(Result::ok).unwrap_or(0);
    (next(), next())
}

// Providers omit fields or send null at will, so absent reads as empty.

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().map(Vec::as_slice).unwrap_or_default().iter()
}

pub(crate) fn tokens(value: &Value) -> Option<u32> {
    value.as_f64().map(|count| count as u32)
}

/// Arguments arrive as JSON text, or from some servers already parsed.
pub(crate) fn arguments(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(raw) => raw.clone(),
        parsed => parsed.to_string(),
    }
}

/// Extends a string field of an object in place.
fn append(object: &mut Value, field: &str, piece: &str) {
    match object.as_object_mut().map(|fields| fields.entry(field).or_insert(Value::Null)) {
        Some(Value::String(whole)) => whole.push_str(piece),
        Some(slot) => *slot = piece.into(),
        None => {}
    }
}
