//! Reads pages and searches the web, treating every server as hostile. Which URLs may be read is the caller's business.
//!
//! All that comes back is outside text, the errors included: they can quote a host or a type that a server chose.

mod address;
mod error;
mod fetch;
mod http;
mod page;
mod search;
#[cfg(feature = "test-servers")]
pub mod test_servers;

use std::sync::Mutex;

pub use error::{Wall, WebError};
pub use page::{Page, web_url};
pub use search::{Found, Hit, SearchBackend, SearchProvider};
use tokio::time::Instant;

/// Keeps connections open between calls. Dropping a call's future cancels it.
#[derive(Default)]
pub struct Web {
    clients: http::Clients,
    ddg_blocked_at: Mutex<Option<Instant>>,
}

impl Web {
    /// Does no I/O: clients and certificates load on first use.
    pub fn new() -> Self {
        Self::default()
    }
}
