//! A request that can be shown, approved and journalled, and what became of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Credential, CredentialForm};

const MAX_TEXT_BYTES: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

impl Method {
    /// Judged by the method alone: a skill cannot declare a POST harmless.
    pub fn writes(self) -> bool {
        self != Self::Get
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Post => "POST",
            Self::Put => "PUT",
            Self::Patch => "PATCH",
            Self::Delete => "DELETE",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: BTreeMap<String, String>,
    /// Sent as JSON.
    pub body: Option<Value>,
    /// `Some` if it needs the user's credential.
    pub credential: Option<CredentialForm>,
    /// The fields of a JSON answer that are worth a model's reading. Empty keeps all.
    pub keep: Vec<String>,
}

/// Every text in it is outside text, with the credential taken out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Done(Response),
    /// Nothing was changed: it was not sent, the server refused it, or it was only a read.
    Failed(String),
    /// A write that may have taken effect.
    Unknown(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    /// Ends with a note if it is not the whole answer.
    pub text: String,
}

pub(super) fn readable(bytes: &[u8], is_whole: bool, keep: &[String], credential: Option<&Credential>) -> String {
    let text = match serde_json::from_slice::<Value>(bytes) {
        Ok(json) => kept(json, &keep.iter().map(String::as_str).collect::<Vec<_>>()).to_string(),
        Err(_) => String::from_utf8_lossy(bytes).into_owned(),
    };
    let mut text = credential.into_iter().fold(text, |text, credential| credential.scrub(text));
    if !is_whole || text.len() > MAX_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text += "\n[cut: this is not the whole answer]";
    }
    text
}

/// A path such as `user.login` passes through lists.
fn kept(value: Value, paths: &[&str]) -> Value {
    match value {
        _ if paths.is_empty() => value,
        Value::Array(items) => items.into_iter().map(|item| kept(item, paths)).collect(),
        Value::Object(fields) => {
            let wanted = fields.into_iter().filter_map(|(key, value)| {
                if paths.contains(&key.as_str()) {
                    return Some((key, value));
                }
                let below: Vec<&str> = paths.iter().filter_map(|it| it.strip_prefix(&key)?.strip_prefix('.')).collect();
                (!below.is_empty()).then(|| (key, kept(value, &below)))
            });
            wanted.collect()
        }
        other => other,
    }
}
