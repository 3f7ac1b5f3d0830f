//! Why a mail cannot be sent or a mailbox used, in words for the user.

use std::error::Error;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MailError {
    #[error("{0:?} is not a mail address; write it as name@example.com or \"Full Name\" <name@example.com>")]
    Address(String),
    /// The mail itself has to change.
    #[error("{0}")]
    Content(String),
    #[error("the mail settings cannot be used: {0}")]
    Settings(String),
    #[error("the connection to the mail server failed: {0}")]
    Connection(String),
    #[error("no secure connection to the mail server could be made: {0}")]
    Tls(String),
    #[error("the mail server did not accept the sign-in: {0}")]
    SignIn(String),
    #[error("the mail server refused {what}: {answer}")]
    Refused { what: String, answer: String },
    #[error("the mail server did not answer in time")]
    Timeout,
    #[error("sending was stopped")]
    Stopped,
    #[error("stopped before the mail server had finished")]
    Interrupted,
    /// A folder, message or attachment is not there, or is beyond a limit.
    #[error("{0}")]
    Mailbox(String),
}

/// Text from outside, cut to one short line.
pub(crate) fn excerpt(text: &str) -> String {
    text.trim().chars().take(300).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    excerpt(&reins_plumbing::root_cause(error).to_string())
}
