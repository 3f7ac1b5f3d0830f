//! Sorts every way a call can fail into an [`ErrorKind`], and words it for the user.
//!
//! All provider text reaches a message through [`quote`], which is what keeps keys out of errors.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use secrecy::ExposeSecret;
use serde_json::Value;

use crate::{Backend, Endpoint, ErrorKind, ModelError};

const MAX_QUOTE_CHARS: usize = 400;

pub(crate) enum Failure {
    /// The provider said no: by status, or inside a stream that began with 200.
    Refusal {
        status: Option<u16>,
        body: Value,
    },
    Unreachable(String),
    Redirect,
    Stalled(Duration),
    BrokeOff,
    Empty,
    TooLarge,
    NotProtocol,
}

impl Failure {
    pub fn in_stream(body: Value) -> Self {
        Self::Refusal { status: None, body }
    }

    /// `who` names the back end and its host.
    pub fn explain(self, endpoint: &Endpoint, who: &str) -> ModelError {
        let (kind, message) = match self {
            Self::Refusal { status, body } => return refusal(status, &body, endpoint, who),
            Self::Unreachable(cause) => {
                let advice = match endpoint.backend {
                    _ if cause.contains("certificate") => "Check the address, or add its certificate to the system's.",
                    Backend::Ollama | Backend::OpenaiCompatible | Backend::Proxy => {
                        "Check that the server is running, and its address in the settings."
                    }
                    _ => "Check your connection, any proxy, and the address in the settings.",
                };
                (ErrorKind::Unreachable, format!("Could not reach {who} ({}). {advice}", quote(&cause, endpoint)))
            }
            Self::Redirect => (
                ErrorKind::Rejected,
                format!(
                    "{who} redirects elsewhere, and a key is never sent on. Put the final address in the settings."
                ),
            ),
            Self::Stalled(silence) => {
                (ErrorKind::Stalled, format!("{who} sent nothing for {silence:?}. Try again, or choose another model."))
            }
            Self::BrokeOff => (ErrorKind::Unavailable, format!("{who} broke off before its reply ended. Try again.")),
            Self::Empty => (
                ErrorKind::Rejected,
                format!("{who} sent an empty reply. Check that the model is loaded with enough context."),
            ),
            Self::TooLarge => (
                ErrorKind::Rejected,
                format!("{who} sent more than any reply can hold, so it was cut off. Check the server and the model."),
            ),
            Self::NotProtocol => (
                ErrorKind::Rejected,
                format!("{who} answered, but not as this back end should. Check the back end and its address."),
            ),
        };
        ModelError::new(kind, message)
    }
}

fn refusal(status: Option<u16>, body: &Value, endpoint: &Endpoint, who: &str) -> ModelError {
    let body = body.get(0).unwrap_or(body);
    let error = body.get("error").filter(|error| !error.is_null()).unwrap_or(body);
    let said = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str).unwrap_or_default();
    let status = status.or_else(|| error["code"].as_u64().and_then(|code| u16::try_from(code).ok()));
    let labels = ["/type", "/code", "/status", "/details/error_code", "/metadata/error_type"];
    let labels: Vec<&str> = labels.iter().filter_map(|path| error.pointer(path)?.as_str()).collect();
    let kind = classify(status, &labels.join(" ").to_lowercase(), &said.to_lowercase());

    let (cause, advice) = match kind {
        ErrorKind::Auth if endpoint.backend == Backend::ClaudeCli => ("is not signed in", "Run it once and sign in."),
        ErrorKind::Auth if endpoint.backend == Backend::Proxy => {
            ("did not accept the token", "A token lasts an hour: put a new one in the settings.")
        }
        ErrorKind::Auth if endpoint.key.is_none() => ("needs an API key", "Add one in the settings."),
        ErrorKind::Auth => ("did not accept the API key", "Check the key in the settings."),
        ErrorKind::Quota => ("reports no credit, or a spending limit reached", "Add credit or raise the limit there."),
        ErrorKind::RateLimit => ("is limiting the rate of requests", "Wait a moment and try again."),
        ErrorKind::Unavailable => ("is overloaded or failing", "Try again shortly."),
        ErrorKind::ContextOverflow => {
            ("cannot fit the conversation in the model's context", "Start a new one, or choose a larger model.")
        }
        ErrorKind::UnknownModel => ("does not have that model", "Choose one that it lists."),
        _ if said.contains("different conversation") => (
            "refused thinking that was signed for an earlier form of this conversation",
            "Switch to another model, or start a new conversation.",
        ),
        _ if matches!(status, Some(404 | 405)) => {
            ("has no such route", "Check the address in the settings; most end in /v1.")
        }
        _ => ("refused the request", "Try another model, or a new conversation."),
    };
    let code = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
    // A 401 tends to quote part of the key, and a gateway's HTML page explains nothing.
    let is_quotable = status != Some(401) && !said.trim().is_empty() && !said.trim_start().starts_with('<');
    let said = if is_quotable { format!(": \"{}\"", quote(said, endpoint)) } else { String::new() };
    let mut error = ModelError::new(kind, format!("{who} {cause}{code}{said}. {advice}"));
    error.retry_after = crate::wire::items(&body["error"]["details"])
        .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?));
    error
}

fn classify(status: Option<u16>, labels: &str, said: &str) -> ErrorKind {
    let labelled = |words: &[&str]| words.iter().any(|word| labels.contains(word));
    let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
    let is = |codes: &[u16]| status.is_some_and(|status| codes.contains(&status));
    if is(&[402])
        || labelled(&["insufficient_quota", "credit_balance", "billing", "spend_limit", "usage_limit", "payment"])
        || says(&["credit balance is too low"])
    {
        ErrorKind::Quota
    } else if is(&[429]) || labelled(&["rate_limit", "slow_down", "resource_exhausted"]) {
        ErrorKind::RateLimit
    } else if is(&[413])
        || labelled(&["context_length", "context_size", "request_too_large"])
        || says(&["prompt is too long", "context length", "context window", "context size", "input token count"])
    {
        ErrorKind::ContextOverflow
    } else if is(&[401, 403])
        || labelled(&["authentication", "permission", "invalid_api_key"])
        || says(&["api key not valid", "valid api key", "/login"])
    {
        ErrorKind::Auth
    } else if labelled(&["model_not_found"])
        || (is(&[404]) && says(&["model"]) && !says(&["/models"]))
        || says(&["not a valid model", "unknown model", "unsupported model"])
    {
        ErrorKind::UnknownModel
    } else if is(&[408, 409]) || status.map_or(!labelled(&["invalid", "not_found"]), |status| status >= 500) {
        ErrorKind::Unavailable
    } else {
        ErrorKind::Rejected
    }
}

/// Applies what the provider's headers say about trying again.
pub(crate) fn with_retry_advice(mut error: ModelError, headers: &HeaderMap) -> ModelError {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let until =
        |date: &str| Some(httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    error.retry_after = (header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
        .or_else(|| header("retry-after").and_then(|wait| seconds(wait).or_else(|| until(wait))))
        .or(error.retry_after);
    if let Some(should_retry) = header("x-should-retry").and_then(|flag| flag.parse::<bool>().ok()) {
        error.retryable = should_retry && error.kind != ErrorKind::Quota;
    }
    error
}

fn seconds(number: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(number.trim().parse().ok()?).ok()
}

/// Outside text made fit for a message: one short line, without the key.
pub(crate) fn quote(text: &str, endpoint: &Endpoint) -> String {
    // Local servers get placeholder keys such as "x", which would blot out ordinary letters.
    let key = endpoint.key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| key.len() > 3);
    let text = key.map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"));
    text.trim().chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_QUOTE_CHARS).collect()
}
