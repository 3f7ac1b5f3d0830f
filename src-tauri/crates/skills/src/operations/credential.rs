//! A secret, and the addresses that the user said it may go to.

use std::fmt;
use std::str::FromStr;

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::template::percent_encoded;

pub(super) const BLANK: &str = "{credential}";

/// What a skill says about the credential it wants. It holds no secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CredentialForm {
    /// A suggestion to show the user. What counts is [`Credential::prefix`].
    pub prefix: UrlPrefix,
    #[serde(default = "authorization")]
    pub header: String,
    #[serde(default = "bearer")]
    pub format: String,
    /// Where to get one.
    #[serde(default)]
    pub help: String,
}

fn authorization() -> String {
    "Authorization".to_owned()
}

fn bearer() -> String {
    format!("Bearer {BLANK}")
}

/// The caller saves the prefix with the secret, so that editing a skill cannot send the secret elsewhere.
#[derive(Debug, Clone)]
pub struct Credential {
    pub prefix: UrlPrefix,
    pub secret: SecretString,
}

impl Credential {
    /// A pasted token often ends in a line break.
    pub(super) fn value(&self) -> &str {
        self.secret.expose_secret().trim()
    }

    /// Takes the secret out of text, in the spellings that a server echoes it in.
    pub(super) fn scrub(&self, text: String) -> String {
        let quoted = Value::from(self.value()).to_string();
        let in_json = &quoted[1..quoted.len() - 1];
        let in_url: String = percent_encoded(self.value()).collect();
        let spellings = [self.value(), in_json, &in_json.replace('/', "\\/"), &in_url];
        spellings.iter().filter(|it| !it.is_empty()).fold(text, |text, spelling| text.replace(spelling, "[secret]"))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct UrlPrefix(Url);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "a credential's prefix must be an https address with no user name or query, such as https://api.example.com/v1"
)]
pub struct PrefixError;

impl UrlPrefix {
    /// The same scheme, host and port, and a path at or below this one.
    pub fn covers(&self, url: &Url) -> bool {
        let below = url.path().strip_prefix(self.0.path().trim_end_matches('/'));
        url.origin() == self.0.origin() && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl FromStr for UrlPrefix {
    type Err = PrefixError;

    fn from_str(text: &str) -> Result<Self, PrefixError> {
        let url = Url::parse(text).map_err(|_| PrefixError)?;
        let is_loopback = url.host_str().is_some_and(reins_plumbing::is_loopback);
        let is_safe = url.scheme() == "https" || (url.scheme() == "http" && is_loopback);
        let is_bare = url.as_str() == url.origin().ascii_serialization() + url.path();
        if is_safe && is_bare { Ok(Self(url)) } else { Err(PrefixError) }
    }
}

impl TryFrom<String> for UrlPrefix {
    type Error = PrefixError;

    fn try_from(text: String) -> Result<Self, PrefixError> {
        text.parse()
    }
}

impl From<UrlPrefix> for String {
    fn from(prefix: UrlPrefix) -> Self {
        prefix.0.into()
    }
}

impl fmt::Display for UrlPrefix {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
