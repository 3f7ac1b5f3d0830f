//! Our messages in the shape that chat templates expect, bent to what a given template can take.

use reins_models::{Arguments, Backend, Message, Request, ToolCall, ToolResult};
use serde_json::{Map, Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Calls {
    Together,
    /// Each call gets its own message, followed by its result.
    OneByOne,
    /// Told in words, as when a conversation moves to a chat-only model.
    InProse,
}

pub fn transcript(request: &Request, messages: &[Message], has_system_role: bool, style: Calls) -> Value {
    let mut turns = Turns::default();
    if !request.system.is_empty() {
        turns.say(if has_system_role { "system" } else { "user" }, &request.system);
    }
    for (index, message) in messages.iter().enumerate() {
        match message {
            Message::User(text) => turns.say("user", text),
            Message::Assistant { text, calls, native } => {
                let own = native
                    .as_ref()
                    .filter(|native| native.backend == Backend::Builtin && native.model == request.model);
                let thinking = own.and_then(|native| native.blocks.as_str());
                let results = match messages.get(index + 1) {
                    Some(Message::ToolResults(results)) => &results[..],
                    _ => &[],
                };
                match style {
                    Calls::InProse => turns.narrate(text, calls, results),
                    Calls::OneByOne if calls.len() > 1 => {
                        for (step, (call, result)) in calls.chunks(1).zip(results.chunks(1)).enumerate() {
                            let (text, thinking) = if step == 0 { (&text[..], thinking) } else { ("", None) };
                            turns.exchange(text, thinking, call, result);
                        }
                    }
                    _ => turns.exchange(text, thinking, calls, results),
                }
            }
            // Written with the calls that they answer.
            Message::ToolResults(_) => {}
            Message::Image(_) => turns.say("user", "[An image]"),
        }
    }
    turns.0.into()
}

#[derive(Default)]
struct Turns(Vec<Value>);

impl Turns {
    /// Joins neighbours, because many templates insist that the speakers alternate.
    fn say(&mut self, role: &str, text: &str) {
        match self.0.last_mut().filter(|last| last["role"] == role).map(|last| &mut last["content"]) {
            Some(Value::String(content)) if content.is_empty() => content.push_str(text),
            Some(Value::String(content)) => content.extend(["\n\n", text]),
            _ => self.0.push(json!({"role": role, "content": text})),
        }
    }

    fn exchange(&mut self, text: &str, thinking: Option<&str>, calls: &[ToolCall], results: &[ToolResult]) {
        // Mistral's templates refuse any id but nine letters and digits.
        let first = self.0.len();
        let id = |index: usize| format!("c{:08}", first + index);
        let mut turn = json!({"role": "assistant", "content": text});
        if let Some(thinking) = thinking {
            turn["reasoning_content"] = thinking.into();
            // gpt-oss has its own name for it, and refuses it beside text.
            if text.is_empty() {
                turn["thinking"] = thinking.into();
            }
        }
        if !calls.is_empty() {
            let entry = |(index, call): (usize, &ToolCall)| json!({"id": id(index), "type": "function", "function": {"name": call.name, "arguments": arguments(call)}});
            turn["tool_calls"] = calls.iter().enumerate().map(entry).collect();
        }
        self.0.push(turn);
        self.0.extend(results.iter().enumerate().map(|(index, result)| {
            json!({"role": "tool", "tool_call_id": id(index), "name": result.name, "content": outcome(result)})
        }));
    }

    fn narrate(&mut self, text: &str, calls: &[ToolCall], results: &[ToolResult]) {
        self.say("assistant", text);
        for call in calls {
            self.say("assistant", &format!("(Called {} with {})", call.name, arguments(call)));
        }
        for result in results {
            self.say("user", &format!("Result of {}:\n{}", result.name, outcome(result)));
        }
    }
}

fn arguments(call: &ToolCall) -> Value {
    match &call.arguments {
        Arguments::Object(fields) => fields.clone().into(),
        Arguments::Unreadable(_) => Map::new().into(),
    }
}

/// Templates have no flag for failure.
fn outcome(result: &ToolResult) -> String {
    format!("{}{}", if result.is_error { "Error: " } else { "" }, result.content)
}
