//! What a setting may hold. A value from the file, the environment or a form passes the same check.

use std::path::Path;

use reins_models::Backend;
use serde_json::Value;
use url::{Host, Url};

use crate::view::{Choice, Control};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Switch,
    Backend,
    Choice(&'static [(&'static str, &'static str)]),
    /// The least and the most allowed.
    Number(u64, u64),
    Text,
    Url,
    Secret,
    Folder,
    Hosts,
    HostsWithPorts,
}

impl Kind {
    /// The value as it is stored, or what was expected instead.
    pub fn parse(self, typed: &str) -> Result<Value, String> {
        let text = typed.trim();
        let is_list = matches!(self, Self::Hosts | Self::HostsWithPorts);
        if text.len() > 8192 || (!is_list && text.contains(char::is_control)) {
            return Err("one line of at most 8192 bytes".to_owned());
        }
        match self {
            Self::Switch => match text {
                "1" | "true" => Ok(true.into()),
                "0" | "false" => Ok(false.into()),
                _ => Err("true, false, 1 or 0".to_owned()),
            },
            Self::Backend | Self::Choice(_) => {
                let values: Vec<String> = self.choices().into_iter().map(|choice| choice.value).collect();
                let known = values.iter().any(|value| value == text);
                known.then(|| text.into()).ok_or_else(|| format!("one of {}", values.join(", ")))
            }
            Self::Number(least, most) => (text.parse::<u64>().ok())
                .filter(|number| (least..=most).contains(number))
                .map(Value::from)
                .ok_or_else(|| format!("a whole number from {least} to {most}")),
            Self::Url => (Url::parse(text).ok())
                .filter(|url| ["http", "https"].contains(&url.scheme()) && url.password().is_none())
                .map(|_| text.into())
                .ok_or_else(|| "an http or https URL without a password, such as http://127.0.0.1:1234/v1".to_owned()),
            Self::Hosts => list(text, is_host).ok_or_else(|| "host names, such as example.com".to_owned()),
            Self::HostsWithPorts => list(text, |entry| {
                entry.rsplit_once(':').is_some_and(|(host, port)| is_host(host) && port.parse::<u16>().is_ok())
            })
            .ok_or_else(|| "hosts with ports, such as localhost:8080".to_owned()),
            Self::Text | Self::Secret | Self::Folder => Ok(text.into()),
        }
    }

    pub fn choices(self) -> Vec<Choice> {
        let choice = |value: &str, label: &str| Choice { value: value.to_owned(), label: label.to_owned() };
        match self {
            Self::Backend => Backend::ALL.iter().map(|backend| choice(backend.id(), backend.label())).collect(),
            Self::Choice(pairs) => pairs.iter().map(|(value, label)| choice(value, label)).collect(),
            _ => Vec::new(),
        }
    }

    pub fn control(self) -> Control {
        match self {
            Self::Switch => Control::Switch,
            Self::Backend | Self::Choice(_) => Control::Choice,
            Self::Number(..) => Control::Number,
            Self::Secret => Control::Secret,
            Self::Folder => Control::Folder,
            Self::Text | Self::Url | Self::Hosts | Self::HostsWithPorts => Control::Text,
        }
    }
}

/// A stored value as someone would type it.
pub fn as_typed(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_typed).collect::<Vec<_>>().join(", "),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

pub fn expand_home(typed: &str, home: &Path) -> std::path::PathBuf {
    Path::new(typed).strip_prefix("~").map_or_else(|_| typed.into(), |rest| home.join(rest))
}

fn is_host(text: &str) -> bool {
    !text.contains('*') && Host::parse(text).is_ok()
}

fn list(text: &str, is_valid: impl Fn(&str) -> bool) -> Option<Value> {
    let entries = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|entry| !entry.is_empty());
    entries.map(|entry| is_valid(entry).then(|| Value::from(entry.to_lowercase()))).collect()
}
