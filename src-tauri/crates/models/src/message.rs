//! The provider-neutral shape of a request and its reply. These types are stored in the log, so their
//! serialized form only ever gains optional fields.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Backend;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub model: String,
    pub system: String,
    pub tools: Vec<ToolSpec>,
    /// Never ends with [`Message::Assistant`]. Neighbours on the user's side may follow one another.
    pub messages: Vec<Message>,
    /// `None` leaves the limit to the back end's default.
    pub max_output_tokens: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema object.
    pub parameters: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Message {
    User(String),
    Assistant {
        text: String,
        calls: Vec<ToolCall>,
        native: Option<Native>,
    },
    /// One result for each call of the previous message, in the calls' order.
    ToolResults(Vec<ToolResult>),
    /// On the user's side. Only HTTP back ends send it.
    Image(Image),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// The caller's own name for it.
    pub id: String,
    pub media_type: String,
    /// Left out when a message is measured, because its length says nothing about its tokens.
    #[serde(skip)]
    pub base64: String,
}

impl Image {
    /// About the most that a provider charges for one, after scaling it down.
    pub const TOKENS: u32 = 5_000;

    pub(crate) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

/// A reply as its provider sent it (thinking, signatures). Replayed whole to that back end, and ignored by others.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Native {
    pub backend: Backend,
    pub model: String,
    pub blocks: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Not empty, and unique within its reply.
    pub id: String,
    pub name: String,
    pub arguments: Arguments,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Arguments {
    Object(Map<String, Value>),
    /// Cut off or not JSON. Never completed by guessing: the call fails and the model is told.
    Unreadable(String),
}

impl Arguments {
    /// Reads what a model streamed, undoing the double encoding that weak models add.
    pub fn parse(raw: &str) -> Self {
        if raw.trim().is_empty() {
            return Self::Object(Map::new());
        }
        match serde_json::from_str(raw) {
            Ok(Value::Object(fields)) => Self::Object(fields),
            Ok(Value::String(inner)) => Self::parse(&inner),
            _ => Self::Unreadable(raw.to_owned()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call_id: String,
    pub name: String,
    pub content: String,
    pub is_error: bool,
}

/// A piece of a reply, for display while it streams.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Delta {
    Text(String),
    Thinking(String),
}

/// A reply that reached its terminal event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub thinking: String,
    pub calls: Vec<ToolCall>,
    pub native: Option<Native>,
    pub stop: Stop,
    /// `None` when the provider reported none.
    pub usage: Option<Usage>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The model finished, with or without tool calls.
    Finished,
    OutputLimit,
    Refused,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// The whole prompt, cache reads and writes included.
    pub input_tokens: u32,
    pub cache_read_tokens: u32,
    pub cache_write_tokens: u32,
    /// Thinking included.
    pub output_tokens: u32,
    /// Dollars, when the provider itself states them.
    pub reported_usd: Option<f64>,
}
