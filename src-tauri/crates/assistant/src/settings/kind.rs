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
    Percent,
    Dollars,
    Text,
    Paragraph,
    Url,
    Secret,
    Folder,
    Hosts,
    HostsWithPorts,
    Prices,
    Models,
}

impl Kind {
    /// The value as it is stored, or what was expected instead.
    pub fn parse(self, typed: &str) -> Result<Value, String> {
        let text = typed.trim();
        let has_lines =
            matches!(self, Self::Hosts | Self::HostsWithPorts | Self::Prices | Self::Models | Self::Paragraph);
        if text.len() > 8192 || text.contains(|c: char| c.is_control() && !(has_lines && c.is_whitespace())) {
            return Err("at most 8192 bytes, without control characters".to_owned());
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
            Self::Percent => Self::Number(0, 100).parse(text),
            Self::Dollars => amount(text.trim_start_matches('$'))
                .map(Value::from)
                .ok_or_else(|| "dollars, such as 5 or 0.25".to_owned()),
            Self::Prices => list(text, |entry| parse_price(entry).is_some()).ok_or_else(|| {
                "prices such as my-model=0.5/1.5, in dollars for a million tokens in and out".to_owned()
            }),
            Self::Models => list(text, |entry| parse_model(entry).is_some())
                .ok_or_else(|| "models such as anthropic/claude-haiku-5-5".to_owned()),
            Self::Url => (Url::parse(text).ok())
                .filter(|url| ["http", "https"].contains(&url.scheme()) && url.password().is_none())
                .map(|_| text.into())
                .ok_or_else(|| "an http or https URL without a password, such as http://127.0.0.1:1234/v1".to_owned()),
            Self::Hosts => {
                list(&text.to_lowercase(), is_host).ok_or_else(|| "host names, such as example.com".to_owned())
            }
            Self::HostsWithPorts => list(&text.to_lowercase(), |entry| {
                entry.rsplit_once(':').is_some_and(|(host, port)| is_host(host) && port.parse::<u16>().is_ok())
            })
            .ok_or_else(|| "hosts with ports, such as localhost:8080".to_owned()),
            Self::Text | Self::Paragraph | Self::Secret | Self::Folder => Ok(text.into()),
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
            Self::Percent => Control::Slider,
            Self::Paragraph => Control::Paragraph,
            Self::Text
            | Self::Dollars
            | Self::Url
            | Self::Hosts
            | Self::HostsWithPorts
            | Self::Prices
            | Self::Models => Control::Text,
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

fn amount(text: &str) -> Option<f64> {
    text.parse().ok().filter(|dollars| (0.0..=1e6).contains(dollars))
}

/// Reads `model=IN/OUT`.
pub fn parse_price(entry: &str) -> Option<(&str, (f64, f64))> {
    let (model, rates) = entry.rsplit_once('=')?;
    let (input, output) = rates.split_once('/')?;
    Some((model, (amount(input)?, amount(output)?)))
}

/// Reads `backend/model`.
pub fn parse_model(entry: &str) -> Option<(Backend, &str)> {
    let (backend, model) = entry.split_once('/').filter(|(_, model)| !model.is_empty())?;
    Some((Backend::from_id(backend)?, model))
}

fn is_host(text: &str) -> bool {
    !text.contains('*') && Host::parse(text).is_ok()
}

fn list(text: &str, is_valid: impl Fn(&str) -> bool) -> Option<Value> {
    let entries = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|entry| !entry.is_empty());
    entries.map(|entry| is_valid(entry).then(|| Value::from(entry))).collect()
}
