//! Puts a conversation, made on any mix of back ends, into the shape that all of them accept.
//!
//! How a turn comes out depends only on what precedes it, so a growing conversation keeps its prefix, and with
//! it the provider's cache and thinking signatures.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::{Arguments, Backend, Image, Message, Request, ToolCall, ToolResult};

/// The strictest limits among providers.
const MAX_ID_CHARS: usize = 40;
const MAX_NAME_CHARS: usize = 64;

pub(crate) enum Turn<'a> {
    User {
        results: Vec<Answer<'a>>,
        texts: Vec<&'a str>,
        images: Vec<&'a Image>,
    },
    /// `native` is present only when this very model made it.
    Assistant {
        text: &'a str,
        calls: Vec<Call>,
        native: Option<&'a Value>,
    },
}

pub(crate) struct Call {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

pub(crate) struct Answer<'a> {
    pub id: String,
    pub name: String,
    pub content: &'a str,
    pub is_error: bool,
}

impl Answer<'_> {
    /// The content, for protocols that have no failure flag.
    pub fn marked(&self) -> Cow<'_, str> {
        if self.is_error && !self.content.starts_with("Error") {
            format!("Error: {}", self.content).into()
        } else {
            self.content.into()
        }
    }
}

pub(crate) fn turns(backend: Backend, request: &Request) -> Vec<Turn<'_>> {
    let mut turns = Vec::new();
    let mut used_ids = HashSet::new();
    for message in &request.messages {
        match message {
            Message::User(text) => {
                let text = or_placeholder(text, "(empty)");
                match turns.last_mut() {
                    Some(Turn::User { texts, .. }) => texts.push(text),
                    _ => turns.push(Turn::User { results: Vec::new(), texts: vec![text], images: Vec::new() }),
                }
            }
            Message::Image(image) => match turns.last_mut() {
                Some(Turn::User { images, .. }) => images.push(image),
                _ => turns.push(Turn::User { results: Vec::new(), texts: Vec::new(), images: vec![image] }),
            },
            Message::ToolResults(results) => {
                if let Some(Turn::Assistant { calls, .. }) = turns.last()
                    && !results.is_empty()
                {
                    let results = calls.iter().zip(results).map(|(call, result)| answer(call, result)).collect();
                    turns.push(Turn::User { results, texts: Vec::new(), images: Vec::new() });
                }
            }
            Message::Assistant { text, calls, .. } if text.trim().is_empty() && calls.is_empty() => {}
            Message::Assistant { text, calls, native } => {
                let native = native.as_ref().filter(|made| made.backend == backend && made.model == request.model);
                let calls = calls.iter().map(|call| portable(call, native.is_some(), &mut used_ids)).collect();
                turns.push(Turn::Assistant { text, calls, native: native.map(|made| &made.blocks) });
            }
        }
    }
    turns
}

fn portable(call: &ToolCall, is_own: bool, used_ids: &mut HashSet<String>) -> Call {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut id = call.id.clone();
    let mut is_valid = is_own || ((1..=MAX_ID_CHARS).contains(&id.len()) && id.chars().all(is_safe));
    let mut serial = used_ids.len();
    while !is_valid || !used_ids.insert(id.clone()) {
        (id, is_valid) = (format!("call{serial:05}"), true);
        serial += 1;
    }
    let name = call.name.chars().map(|c| if is_safe(c) { c } else { '_' }).take(MAX_NAME_CHARS).collect();
    // Servers parse replayed arguments, and refuse the whole request over broken ones.
    let arguments = match &call.arguments {
        Arguments::Object(fields) => fields.clone(),
        Arguments::Unreadable(_) => Map::new(),
    };
    Call { id, name, arguments: arguments.into() }
}

fn answer<'a>(call: &Call, result: &'a ToolResult) -> Answer<'a> {
    let content = or_placeholder(&result.content, "(no output)");
    Answer { id: call.id.clone(), name: call.name.clone(), content, is_error: result.is_error }
}

fn or_placeholder<'a>(text: &'a str, placeholder: &'static str) -> &'a str {
    if text.trim().is_empty() { placeholder } else { text }
}
