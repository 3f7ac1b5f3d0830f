//! A skill's `operations.json`: typed HTTP requests whose shape the skill fixes and whose blanks a model fills.

mod arguments;
mod credential;
mod request;
mod send;
mod template;

use std::collections::{BTreeMap, BTreeSet};

pub use arguments::ArgumentError;
use arguments::Schema;
pub use credential::{Credential, CredentialForm, PrefixError, UrlPrefix};
pub use request::{Method, Outcome, Request, Response};
use reqwest::header::{HeaderName, HeaderValue};
pub use send::Reach;
use serde::Deserialize;
use serde_json::Value;
use template::{UrlTemplate, body_blanks, fill_body};

const MAX_OPERATIONS: usize = 100;
const MAX_NAME_BYTES: usize = 64;
/// These would change where a request goes, how it is framed, or whether it writes.
const RESERVED_HEADERS: [&str; 8] = [
    "host",
    "connection",
    "content-length",
    "transfer-encoding",
    "accept-encoding",
    "x-http-method-override",
    "x-http-method",
    "x-method-override",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    credential: Option<CredentialForm>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    operations: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    description: String,
    schema: Value,
    method: Method,
    url: String,
    body: Option<Value>,
    #[serde(default)]
    keep: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Declared {
    pub operations: Vec<Operation>,
    pub credential: Option<CredentialForm>,
}

#[derive(Debug, Clone)]
pub struct Operation {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments, for the model.
    pub schema: Value,
    pub method: Method,
    parameters: Schema,
    url: UrlTemplate,
    body: Option<Value>,
    headers: BTreeMap<String, String>,
    credential: Option<CredentialForm>,
    keep: Vec<String>,
}

pub(crate) fn read(text: &str) -> Result<Declared, String> {
    let File { credential, headers, operations: entries } = serde_json::from_str(text).map_err(|it| it.to_string())?;
    if entries.len() > MAX_OPERATIONS {
        return Err(format!("it has more than {MAX_OPERATIONS} operations"));
    }
    for (name, value) in headers.iter().chain(credential.iter().map(|form| (&form.header, &form.format))) {
        let is_free = HeaderName::try_from(name).is_ok_and(|name| !RESERVED_HEADERS.contains(&name.as_str()));
        if !is_free || HeaderValue::try_from(value).is_err() {
            return Err(format!("the header {name:?} cannot be set to that"));
        }
    }
    if credential.as_ref().is_some_and(|form| !form.format.contains(credential::BLANK)) {
        return Err(format!("the credential's format must hold {}", credential::BLANK));
    }
    let mut operations: Vec<Operation> = Vec::new();
    for entry in entries {
        let name = entry.name.clone();
        if operations.iter().any(|earlier| earlier.name == name) {
            return Err(format!("two operations are named {name}"));
        }
        operations.push(Operation::new(entry, &headers, &credential).map_err(|why| format!("{name:?}: {why}"))?);
    }
    Ok(Declared { operations, credential })
}

impl Operation {
    fn new(
        entry: Entry,
        headers: &BTreeMap<String, String>,
        credential: &Option<CredentialForm>,
    ) -> Result<Self, String> {
        let Entry { name, description, schema, method, url, body, keep } = entry;
        if !template::is_identifier(&name) || name.len() > MAX_NAME_BYTES {
            return Err(format!("a name is 1 to {MAX_NAME_BYTES} letters, digits, hyphens and underscores"));
        }
        if body.is_some() && !method.writes() {
            return Err("a GET request has no body".into());
        }
        let (parameters, url) = (Schema::read(&schema)?, UrlTemplate::read(&url)?);
        if let Some(blank) = url.path_blanks().find(|blank| !parameters.always_has(blank)) {
            return Err(format!("{{{blank}}} is in the path, so the schema must require it or give it a default"));
        }
        let blanks = url.path_blanks().chain(url.query_blanks()).chain(body.iter().flat_map(body_blanks));
        let (blanks, declared): (BTreeSet<&str>, BTreeSet<&str>) = (blanks.collect(), parameters.names().collect());
        if let Some(blank) = blanks.symmetric_difference(&declared).next() {
            return Err(format!("{{{blank}}} must be both in the schema's properties and in the url or the body"));
        }
        let (headers, credential) = (headers.clone(), credential.clone());
        Ok(Self { name, description, schema, method, parameters, url, body, headers, credential, keep })
    }

    /// Sends nothing. The request holds all that decides what will be sent, except the credential's value.
    pub fn bind(&self, arguments: &Value) -> Result<Request, ArgumentError> {
        let arguments = self.parameters.check(arguments)?;
        let url = self.url.fill(&arguments)?;
        Ok(Request {
            method: self.method,
            headers: self.headers.clone(),
            body: self.body.as_ref().and_then(|body| fill_body(body, &arguments)),
            credential: self.credential.clone().filter(|form| form.prefix.covers(&url)),
            keep: self.keep.clone(),
            url,
        })
    }
}
