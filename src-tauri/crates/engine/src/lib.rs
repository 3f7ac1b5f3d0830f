//! The built-in model. llama.cpp runs in a worker process, so that its crashes and its memory stay out of the app.

mod chat;
mod download;
mod engine;
mod hub;
mod library;
mod machine;
mod offers;
mod options;
mod process;
mod protocol;
#[cfg(test)]
#[path = "../tests/templates/mod.rs"]
mod templates;
#[cfg(feature = "test-hub")]
pub mod test_hub;
mod worker;

pub use engine::Engine;
pub use offers::Offer;
pub use protocol::Loaded;
pub use worker::run_worker;

use reins_models::{ErrorKind, ModelError};

/// A program started with this as its first argument must call [`run_worker`] and do nothing else.
pub const WORKER_ARGUMENT: &str = "__engine";

type Variables = std::collections::HashMap<String, String>;

/// The first of `names` that is set and not empty.
fn variable<'a>(env: &'a Variables, names: &[&str]) -> Option<&'a str> {
    names.iter().filter_map(|name| env.get(*name)).map(|value| value.trim()).find(|value| !value.is_empty())
}

/// An error that asking again will not mend.
fn rejected(message: impl Into<String>) -> ModelError {
    ModelError::new(ErrorKind::Rejected, message)
}
