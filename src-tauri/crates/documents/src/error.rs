//! Each way that a call can fail, worded for the person who has the file.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum DocumentError {
    #[error("the file is protected by a password; save a copy without one")]
    Encrypted,
    #[error("the PDF has no text layer, as with a scan; run it through OCR, or attach its pages as images")]
    Scanned,
    #[error("the file is damaged ({0}); get a new copy, or save it again from its own program")]
    Damaged(String),
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    TooLarge(String),
    /// The cursor, query, expression or content to write is at fault.
    #[error("{0}")]
    Invalid(String),
    #[error("the work was stopped at its time limit of {seconds} s; ask for less at once")]
    TimedOut { seconds: u64 },
    #[error("the work was stopped at its memory limit of {mebibytes} MiB; the file or the request is too large")]
    OutOfMemory { mebibytes: usize },
    #[error("the worker crashed ({0}); its input is probably damaged or too deeply nested")]
    Crashed(String),
    #[error("the worker could not be started: {0}")]
    NoWorker(String),
    #[error("cancelled")]
    Cancelled,
}

pub(crate) fn damaged(cause: impl ToString) -> DocumentError {
    DocumentError::Damaged(crate::excerpt(&cause.to_string(), 200))
}

pub(crate) fn invalid(cause: impl ToString) -> DocumentError {
    DocumentError::Invalid(cause.to_string())
}
