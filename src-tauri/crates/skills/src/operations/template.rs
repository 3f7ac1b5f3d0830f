//! Fills the `{name}` blanks of an address and a body. An argument only ever becomes one value, never structure.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use url::{Position, Url};

use super::arguments::{ArgumentError, Arguments};

const MAX_URL_BYTES: usize = 8000;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Debug, Clone)]
pub(super) struct UrlTemplate {
    /// Has no blanks, and filling only sets its path and its query.
    origin: Url,
    path: String,
    query_pairs: Vec<String>,
}

impl UrlTemplate {
    pub fn read(template: &str) -> Result<Self, String> {
        let (address, query) = template.split_once('?').unwrap_or((template, ""));
        let path_start = address.match_indices('/').nth(2).map_or(address.len(), |(index, _)| index);
        let (origin, path) = address.split_at(path_start);
        let is_bare = |url: &Url| url[Position::BeforeUsername..Position::BeforeHost].is_empty() && url.path() == "/";
        let origin = Url::parse(origin)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && is_bare(url) && !origin.contains(['{', '}']))
            .ok_or("its url must start with http:// or https:// and a fixed host, without a user name")?;
        let query_pairs: Vec<String> = query.split('&').filter(|pair| !pair.is_empty()).map(str::to_owned).collect();
        let is_sound = |text: &str| {
            pieces(text).all(|(literal, blank)| !literal.contains(['{', '}', '#']) && blank.is_none_or(is_identifier))
        };
        if template.contains('#') || !is_sound(path) || !query_pairs.iter().all(|pair| is_sound(pair)) {
            return Err("its url has a #, or braces that are not a blank such as {name}".into());
        }
        Ok(Self { origin, path: path.to_owned(), query_pairs })
    }

    pub fn path_blanks(&self) -> impl Iterator<Item = &str> {
        blanks(&self.path)
    }

    pub fn query_blanks(&self) -> impl Iterator<Item = &str> {
        self.query_pairs.iter().flat_map(|pair| blanks(pair))
    }

    /// A pair of the query is left out when its argument is.
    pub fn fill(&self, arguments: &Arguments) -> Result<Url, ArgumentError> {
        // Split at slashes too, because some servers decode `%2F` before they resolve a path.
        let climbs = |value: &Value| as_text(value).split(['/', '\\']).any(|part| matches!(part, "" | "." | ".."));
        if let Some(name) = self.path_blanks().find(|name| arguments.get(*name).is_none_or(climbs)) {
            return Err(ArgumentError::Invalid {
                name: name.to_owned(),
                expected: "a name, not empty, . or ..".into(),
            });
        }
        let mut url = self.origin.clone();
        url.set_path(&fill_text(&self.path, arguments).unwrap_or_default());
        let pairs: Vec<String> = self.query_pairs.iter().filter_map(|pair| fill_text(pair, arguments)).collect();
        url.set_query((!pairs.is_empty()).then(|| pairs.join("&")).as_deref());
        if url.as_str().len() > MAX_URL_BYTES { Err(ArgumentError::AddressTooLong(MAX_URL_BYTES)) } else { Ok(url) }
    }
}

pub(super) fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}

/// Each run of literal text, with the blank that follows it.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split_inclusive('}').map(|piece| {
        let blank = piece.strip_suffix('}').and_then(|open| open.split_once('{'));
        blank.map_or((piece, None), |(literal, name)| (literal, Some(name)))
    })
}

fn blanks(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter_map(|(_, blank)| blank)
}

fn fill_text(text: &str, arguments: &Arguments) -> Option<String> {
    let mut filled = String::new();
    for (literal, blank) in pieces(text) {
        filled += literal;
        if let Some(name) = blank {
            filled.extend(percent_encoded(&as_text(arguments.get(name)?)));
        }
    }
    Some(filled)
}

pub(super) fn percent_encoded(text: &str) -> impl Iterator<Item = &str> {
    utf8_percent_encode(text, RESERVED)
}

fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// In a body only a whole string is a blank, so text with braces of its own, such as GraphQL, stays as it is.
fn body_blank(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix('{')?.strip_suffix('}').filter(|name| is_identifier(name))
}

pub(super) fn body_blanks(body: &Value) -> Vec<&str> {
    match body {
        Value::Array(items) => items.iter().flat_map(body_blanks).collect(),
        Value::Object(fields) => fields.values().flat_map(body_blanks).collect(),
        other => body_blank(other).into_iter().collect(),
    }
}

/// A field or an item is left out when its argument is.
pub(super) fn fill_body(body: &Value, arguments: &Arguments) -> Option<Value> {
    match body {
        Value::Array(items) => Some(items.iter().filter_map(|item| fill_body(item, arguments)).collect()),
        Value::Object(fields) => {
            Some(fields.iter().filter_map(|(key, value)| Some((key.clone(), fill_body(value, arguments)?))).collect())
        }
        other => body_blank(other).map_or(Some(other), |name| arguments.get(name)).cloned(),
    }
}
