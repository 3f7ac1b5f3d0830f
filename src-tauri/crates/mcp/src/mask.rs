//! Tells secrets from ordinary settings, and keeps them out of what is shown.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use url::Url;

use crate::locked;

const MASK: &str = "[secret]";
/// Masking a value such as `1` or `true` would garble everything.
const LEAST_MASKED_BYTES: usize = 6;
const SECRET_ENDINGS: [&str; 12] = [
    "key",
    "token",
    "secret",
    "password",
    "passwd",
    "authorization",
    "credential",
    "credentials",
    "cookie",
    "_pat",
    "_pass",
    "_pwd",
];

/// The parts of `text` that look secret. `label` is the variable, header or option that `text` is the value of.
pub(crate) fn secret_parts<'a>(label: &str, text: &'a str) -> Vec<&'a str> {
    let labelled = text.split(['?', '&', ';']).flat_map(|pair| {
        let whole = pair.split_once(['=', ':']);
        // As in `--env=TOKEN=value`.
        whole.into_iter().chain(whole.and_then(|(_, value)| value.split_once(['=', ':'])))
    });
    let values = labelled.chain([(label, text)]).filter(|(label, _)| names_a_secret(label));
    // The last word is the token of `Bearer token`.
    let values =
        values.flat_map(|(_, value)| [value.trim_start(), value.split_whitespace().last().unwrap_or_default()]);
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'));
    let parts = values.chain(url_password(text)).chain(words.filter(|word| looks_random(word)));
    parts.filter(|part| !part.is_empty()).collect()
}

fn names_a_secret(label: &str) -> bool {
    let label = label.trim().to_ascii_lowercase();
    !label.starts_with("--no-") && SECRET_ENDINGS.iter().any(|ending| label.ends_with(ending))
}

fn url_password(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split('/').next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

fn looks_random(word: &str) -> bool {
    let is_uuid = word.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_mixed = |run: &str| run.contains(char::is_numeric) && run.contains(char::is_alphabetic);
    is_uuid || word.split(['-', '_']).any(|run| run.len() >= 20 && is_mixed(run))
}

/// In one pass, so that parts may overlap each other or occur in the mask itself.
pub(crate) fn without(text: &str, parts: Vec<&str>) -> String {
    let distinct = BTreeSet::from_iter(parts);
    let mut found: Vec<(usize, &str)> = distinct.into_iter().flat_map(|part| text.match_indices(part)).collect();
    found.sort_unstable();
    let (mut masked, mut done) = (String::new(), 0);
    for (start, part) in found {
        if start >= done {
            masked.extend([&text[done..start], MASK]);
        }
        done = done.max(start + part.len());
    }
    masked + &text[done..]
}

/// The first `limit` characters of outside text, without the control characters that a terminal would obey.
pub(crate) fn printable(text: &str, limit: usize) -> String {
    text.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).take(limit).collect()
}

/// What one server was given. Clones share it, so a token that arrives later is masked everywhere.
#[derive(Clone, Default)]
pub(crate) struct Mask(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    values: Vec<String>,
    secret_parts: Vec<String>,
}

impl Mask {
    pub fn learn(&self, label: &str, value: &str) {
        let known = &mut *locked(&self.0);
        // An error quotes an address in its normal form.
        let normal = Url::parse(value).map(String::from).unwrap_or_default();
        for part in secret_parts(label, value).into_iter().chain(secret_parts("", &normal)) {
            remember(&mut known.secret_parts, part);
        }
        remember(&mut known.values, value);
    }

    /// For stderr and errors: hides every value that is kept in the secret store.
    pub fn diagnostic(&self, text: &str) -> String {
        let known = locked(&self.0);
        without(text, known.values.iter().chain(&known.secret_parts).map(String::as_str).collect())
    }

    /// For results, which must still be able to name a folder or a region that was given as a variable.
    pub fn result(&self, text: &str) -> String {
        without(text, locked(&self.0).secret_parts.iter().map(String::as_str).collect())
    }
}

fn remember(list: &mut Vec<String>, value: &str) {
    let quoted = Value::from(value).to_string();
    for form in [value, &quoted[1..quoted.len() - 1]] {
        if value.len() >= LEAST_MASKED_BYTES && !list.iter().any(|known| known == form) {
            list.push(form.to_owned());
        }
    }
}
