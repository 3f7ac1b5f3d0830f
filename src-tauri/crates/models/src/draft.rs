//! A reply under assembly. Every protocol ends here, so the rules about tool calls hold for all of them.

use std::collections::HashSet;

use serde_json::Value;

use crate::failure::Failure;
use crate::{Arguments, Backend, Delta, Native, Reply, Request, Stop, ToolCall, ToolSpec, Usage};

/// The most tool calls, or blocks, in one reply.
pub(crate) const MAX_PARTS: usize = 1024;

pub(crate) struct RawCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
}

pub(crate) struct Draft<'a> {
    backend: Backend,
    request: &'a Request,
    on_delta: &'a mut (dyn FnMut(Delta) + Send),
    text: String,
    thinking: String,
    pub calls: Vec<RawCall>,
    pub usage: Option<Usage>,
    /// Set by the terminal event only.
    pub stop: Option<Stop>,
}

impl<'a> Draft<'a> {
    pub fn new(backend: Backend, request: &'a Request, on_delta: &'a mut (dyn FnMut(Delta) + Send)) -> Self {
        let (text, thinking) = Default::default();
        Self { backend, request, on_delta, text, thinking, calls: Vec::new(), usage: None, stop: None }
    }

    pub fn say(&mut self, piece: &str) {
        if !piece.is_empty() {
            self.text.push_str(piece);
            (self.on_delta)(Delta::Text(piece.to_owned()));
        }
    }

    pub fn think(&mut self, piece: &str) {
        if !piece.is_empty() {
            self.thinking.push_str(piece);
            (self.on_delta)(Delta::Thinking(piece.to_owned()));
        }
    }

    /// Keeps separate thinking blocks from running into one another on screen.
    pub fn next_thought(&mut self) {
        if !self.thinking.is_empty() && !self.thinking.ends_with('\n') {
            self.think("\n\n");
        }
    }

    /// Returns the call's position.
    pub fn add_call(&mut self, id: &str, name: &str, arguments: String) -> Result<usize, Failure> {
        if self.calls.len() == MAX_PARTS {
            return Err(Failure::TooLarge);
        }
        self.calls.push(RawCall { id: id.to_owned(), name: name.to_owned(), arguments });
        Ok(self.calls.len() - 1)
    }

    /// Forgets an attempt that the back end gave up and made again.
    pub fn start_over(&mut self) {
        self.text.clear();
        self.calls.clear();
    }

    pub fn thinking(&self) -> &str {
        &self.thinking
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.thinking.is_empty() && self.calls.is_empty()
    }

    /// `None` when no terminal event came.
    pub fn finish(mut self, blocks: Option<Value>) -> Option<Reply> {
        let stop = self.stop?;
        self.calls.retain(|call| stop != Stop::Refused && !call.name.is_empty());
        let count = self.calls.len();
        let mut ids = HashSet::new();
        let calls = self.calls.into_iter().enumerate().map(|(position, RawCall { mut id, name, arguments })| {
            while id.is_empty() || !ids.insert(id.clone()) {
                id = format!("call_{position}{id}");
            }
            // Empty arguments mean "none", unless the limit fell just before they began.
            let cut = stop == Stop::OutputLimit && position + 1 == count && arguments.trim().is_empty();
            let arguments = if cut { Arguments::Unreadable(arguments) } else { Arguments::parse(&arguments) };
            let arguments = decode_fields(arguments, self.request.tools.iter().find(|tool| tool.name == name));
            ToolCall { id, name, arguments }
        });
        let native = blocks.filter(|_| stop != Stop::Refused);
        let native = native.map(|blocks| Native { backend: self.backend, model: self.request.model.clone(), blocks });
        Some(Reply {
            text: self.text,
            thinking: self.thinking,
            calls: calls.collect(),
            native,
            stop,
            usage: self.usage,
        })
    }
}

/// Weak models also encode a single list or object as a string. Only the schema can tell that from real text.
fn decode_fields(mut arguments: Arguments, tool: Option<&ToolSpec>) -> Arguments {
    if let (Arguments::Object(fields), Some(tool)) = (&mut arguments, tool) {
        for (name, value) in fields {
            let fits = match tool.parameters["properties"][name]["type"].as_str() {
                Some("array") => Value::is_array,
                Some("object") => Value::is_object,
                _ => continue,
            };
            if let Some(decoded) = value.as_str().and_then(|raw| serde_json::from_str(raw).ok()).filter(fits) {
                *value = decoded;
            }
        }
    }
    arguments
}
