//! One request and stream type over every model wire protocol.

mod backend;
mod catalog;
mod claude;
mod client;
mod discovery;
mod draft;
mod error;
mod events;
mod failure;
mod history;
mod http;
mod listing;
mod message;
mod tokens;
mod wire;

pub use backend::{Backend, Endpoint};
pub use client::Models;
pub use discovery::LocalServer;
pub use error::{ErrorKind, ModelError};
pub use listing::ModelInfo;
pub use message::{
    Arguments, Delta, Image, Message, Native, Reply, Request, Stop, ToolCall, ToolResult, ToolSpec, Usage,
};
pub use tokens::{TextKind, TokenCounts, estimate_tokens};
