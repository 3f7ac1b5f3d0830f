//! One request and stream type over every model wire protocol.

mod backend;
mod error;
mod message;

pub use backend::{Backend, Endpoint};
pub use error::{ErrorKind, ModelError};
pub use message::{Arguments, Delta, Message, Native, Reply, Request, Stop, ToolCall, ToolResult, ToolSpec, Usage};
