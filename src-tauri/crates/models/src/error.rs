//! Why a model call failed, sorted by what the caller can do about it.

use std::time::Duration;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum ErrorKind {
    /// The key is missing, wrong or not allowed.
    Auth,
    /// The account has no credit or hit its spending limit. Waiting does not help.
    Quota,
    RateLimit,
    /// The provider is overloaded or broke off.
    Unavailable,
    /// No connection could be made.
    Unreachable,
    Stalled,
    ContextOverflow,
    UnknownModel,
    /// The provider refused the request, or answered with something that is not its protocol.
    Rejected,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ErrorKind,
    /// For the user: the cause and what to do. Holds no secret.
    pub message: String,
    /// Whether the same request may succeed later.
    pub retryable: bool,
    /// How long the provider asked us to wait.
    pub retry_after: Option<Duration>,
    /// The provider had taken the request on, so it may charge for it.
    pub may_be_billed: bool,
}

impl ModelError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let retryable = matches!(kind, ErrorKind::RateLimit | ErrorKind::Unavailable | ErrorKind::Stalled);
        Self { kind, message: message.into(), retryable, retry_after: None, may_be_billed: kind == ErrorKind::Stalled }
    }
}
