//! The one error type that leaves the core. Interfaces act on the code and show the message.

use std::path::Path;

use reins_models::{ErrorKind, ModelError};
use reins_store::StoreError;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize, specta::Type)]
#[error("{message}")]
pub struct Problem {
    pub code: ProblemCode,
    /// Names the cause and what to do.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "snake_case")]
pub enum ProblemCode {
    /// The caller asked for something that makes no sense.
    BadInput,
    NotFound,
    /// A turn is running in the conversation.
    Busy,
    /// What the request relied on has changed.
    Conflict,
    BadSettings,
    /// There is no usable keychain: set `secretStorage` to say where secrets go.
    NoKeychain,
    DiskFull,
    DamagedStore,
    NewerStore,
    Storage,
    /// The built-in model has to be downloaded first.
    NeedsDownload,
    /// A limit on spending or calls stopped the turn.
    BudgetSpent,
    /// A dollar limit is enforced, and the model's price is not known.
    UnknownPrice,
    ModelAuth,
    ModelQuota,
    ModelUnavailable,
    ModelRejected,
    ContextOverflow,
    Internal,
}

impl Problem {
    pub fn new(code: ProblemCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// A failure to read or write one of the app's own files.
    pub(crate) fn file(path: &Path, error: std::io::Error) -> Self {
        match StoreError::from(error) {
            StoreError::Other(cause) => Self::new(
                ProblemCode::Storage,
                format!("Reins cannot use {}: {cause}. Check the path and its permissions.", path.display()),
            ),
            other => other.into(),
        }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        let (code, advice) = match error {
            StoreError::DiskFull => (ProblemCode::DiskFull, "Free some space and try again; what was saved is safe."),
            StoreError::Damaged(_) => (
                ProblemCode::DamagedStore,
                "Reins left it untouched. Restore reins.db from a backup, or move it and reins.db-wal out of \
                 the data folder to start afresh.",
            ),
            StoreError::Newer { .. } => (ProblemCode::NewerStore, "Update Reins to open it."),
            StoreError::Busy => (ProblemCode::Busy, "Close that program and try again."),
            StoreError::Other(_) => (ProblemCode::Storage, "Check the data folder's permissions and free space."),
        };
        Self::new(code, format!("Reins cannot use its data: {error}. {advice}"))
    }
}

impl From<ModelError> for Problem {
    fn from(error: ModelError) -> Self {
        let code = match error.kind {
            ErrorKind::Auth => ProblemCode::ModelAuth,
            ErrorKind::Quota => ProblemCode::ModelQuota,
            ErrorKind::ContextOverflow => ProblemCode::ContextOverflow,
            ErrorKind::UnknownModel | ErrorKind::Rejected => ProblemCode::ModelRejected,
            ErrorKind::RateLimit | ErrorKind::Unavailable | ErrorKind::Unreachable | ErrorKind::Stalled => {
                ProblemCode::ModelUnavailable
            }
        };
        Self::new(code, error.message)
    }
}

impl From<tokio::task::JoinError> for Problem {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::new(ProblemCode::Internal, format!("Reins hit a bug ({error}). Your data is safe; please report it."))
    }
}
