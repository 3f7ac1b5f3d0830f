//! Why a server could not be used, in words for the user and the model.

use std::error::Error;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum McpError {
    #[error("{0} is not installed, or not on the PATH of your login shell")]
    NoProgram(String),
    #[error("the saved value of {0} is gone; paste the server's settings again")]
    MissingSecret(String),
    #[error("{0}")]
    SecretStore(String),
    #[error("the server needs you to sign in")]
    NeedsSignIn,
    #[error("the server refused its Authorization header; paste its settings again with a valid key")]
    KeyRefused,
    #[error("signing in failed: {0}")]
    SignIn(String),
    #[error("the server did not start: {0}")]
    Start(String),
    #[error("the server did not list its tools: {0}")]
    List(String),
    #[error("the server has no tool named {0:?}")]
    NoSuchTool(String),
    #[error("the server has changed its definition of {0:?}; look the tool up again")]
    ToolChanged(String),
    #[error("the server was not ready in time")]
    TimedOut,
    #[error("it was cancelled")]
    Cancelled,
}

pub(crate) fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}
