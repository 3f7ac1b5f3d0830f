//! Runs and calls MCP servers. Whether a call is allowed is the caller's business.
//!
//! All that a server says is outside text: its tools' names and descriptions, its results, its stderr and its errors.

mod connection;
mod definition;
mod error;
mod mask;
mod oauth;
mod outcome;
mod paste;
mod pool;
mod process;
mod secrets;
mod server;
#[cfg(feature = "test-servers")]
pub mod test_servers;
mod tool;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use definition::{Definition, Transport};
pub use error::McpError;
pub use oauth::SignIn;
pub use outcome::{Image, Outcome, Output};
pub use paste::{PasteError, Pasted, parse};
pub use pool::{Call, Host, Pool};
pub use secrets::SecretStore;
pub use server::{State, Status};
pub use tool::Tool;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
