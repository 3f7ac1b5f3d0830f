//! Why a page or a search failed, in words for the user and the model.

use std::net::IpAddr;

use crate::SearchBackend;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum WebError {
    #[error("only http and https addresses can be read, not {0}:")]
    Scheme(String),
    #[error("{host} is not on the public internet ({address}); to allow it, add its host:port to webPrivateHosts")]
    PrivateAddress { host: String, address: IpAddr },
    #[error("could not reach {host}: {cause}")]
    Unreachable { host: String, cause: String },
    #[error("no complete answer came within {seconds} seconds")]
    Timeout { seconds: u64 },
    #[error("{host} answered with HTTP {status}")]
    Status { host: String, status: reqwest::StatusCode },
    #[error("the page redirects {0}")]
    Redirect(&'static str),
    #[error("the page redirects to another site, which was not visited: {0}")]
    RedirectedAway(String),
    #[error("the page is too large to read: {0}")]
    TooLarge(String),
    #[error("cannot read this type of content ({0}); only pages, documents and images can be read")]
    UnsupportedType(String),
    #[error("the answer is damaged: {0}")]
    Malformed(String),
    #[error("the page is unreadable: {0}")]
    Unreadable(Wall),
    #[error("the query {0}")]
    Query(String),
    #[error("{} cannot be used: {problem}", backend.label())]
    Settings { backend: SearchBackend, problem: &'static str },
    #[error("no search back end is set up")]
    NoProvider,
    /// The search was turned away, so nothing is known about its results.
    #[error("the search was blocked: {0}")]
    Blocked(String),
    /// Several back ends were tried, and not all of them failed by blocking.
    #[error("no search back end answered: {0}")]
    SearchFailed(String),
}

/// What stands between a reader without a browser and a page's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Wall {
    #[error("the site answered with a check for bots")]
    BotCheck,
    #[error("the site shows only a request for consent to cookies")]
    Consent,
    #[error("its content appears only when JavaScript runs")]
    ScriptOnly,
    #[error("it holds no text")]
    Empty,
}

/// Outside text as one line of at most `limit` characters.
pub(crate) fn one_line(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1).take(limit).collect()
}
