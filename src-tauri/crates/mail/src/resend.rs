//! Resend's HTTP API. The last byte of the request plays the part of SMTP's final dot.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{StreamExt, TryStreamExt, stream};
use lettre::message::Mailbox;
use reins_plumbing::is_loopback;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Body, Client, Method, RequestBuilder, StatusCode, redirect, retry};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio_util::io::StreamReader;
use url::Url;

use crate::MailError;
use crate::error::{excerpt, root_cause};
use crate::handover::Handover;
use crate::mail::Checked;

const ADDRESS: &str = "https://api.resend.com";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_ANSWER_BYTES: u64 = 64 << 10;
const MAX_RETRIES: usize = 2;
const MAX_PAUSE_SECONDS: u64 = 10;

pub(crate) struct Resend<'a> {
    client: Client,
    base: Url,
    key: &'a SecretString,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    id: Option<String>,
    name: String,
    message: String,
    #[serde(skip)]
    status: StatusCode,
    #[serde(skip)]
    retry_after: Option<u64>,
}

impl<'a> Resend<'a> {
    pub fn new(key: &'a SecretString, address: Option<&str>) -> Result<Self, MailError> {
        let is_local = |url: &Url| url.host_str().is_some_and(is_loopback);
        let base = Url::parse(address.unwrap_or(ADDRESS))
            .ok()
            .filter(|url| url.scheme() == "https" || url.scheme() == "http" && is_local(url))
            .ok_or_else(|| MailError::Settings("Resend's address must be an https URL".into()))?;
        let text = key.expose_secret().trim();
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(MailError::Settings("the Resend key is empty or holds characters that no key has".into()));
        }
        let mut client = Client::builder()
            .user_agent(concat!("reins/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            .connect_timeout(CONNECT_TIMEOUT);
        if base.scheme() == "http" {
            client = client.tls_certs_only([]);
        }
        if is_local(&base) {
            client = client.no_proxy();
        }
        Ok(Self { client: client.build().map_err(|error| MailError::Tls(root_cause(&error)))?, base, key })
    }

    pub async fn send(&self, mail: &Checked<'_>, id: &str, handover: &Handover) -> Result<String, MailError> {
        let json = payload(mail).to_string();
        let (mut retries, mut is_in_flight) = (0, false);
        loop {
            let request = self
                .request(Method::POST, "emails")
                .header("idempotency-key", id)
                .header(CONTENT_TYPE, "application/json")
                .header(CONTENT_LENGTH, json.len())
                .body(watched(json.clone().into_bytes(), handover.clone()));
            let answer = ask(request).await?;
            if let Some(id) = answer.id.as_ref().filter(|_| answer.status.is_success()) {
                return Ok(format!("Resend id {}", excerpt(id)));
            }
            // Another request with this key is at work, and nothing but an id can tell how it ended.
            is_in_flight |= answer.name == "concurrent_idempotent_requests";
            let is_refusal = !is_in_flight && (answer.status.is_client_error() || answer.status.is_redirection());
            if is_refusal {
                handover.refused();
            }
            let pause = answer.retry_after.unwrap_or(1);
            let may_retry = matches!(&*answer.name, "rate_limit_exceeded" | "concurrent_idempotent_requests");
            if !may_retry || retries == MAX_RETRIES || pause > MAX_PAUSE_SECONDS {
                return Err(answer.error("the mail"));
            }
            retries += 1;
            tokio::time::sleep(Duration::from_secs(pause)).await;
        }
    }

    pub async fn probe(&self) -> Result<(), MailError> {
        let answer = ask(self.request(Method::GET, "domains")).await?;
        // A key that may only send is recognised, and refused for that reason.
        if answer.status.is_success() || answer.name == "restricted_api_key" {
            return Ok(());
        }
        Err(answer.error("the check"))
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let url = format!("{}/{route}", self.base.as_str().trim_end_matches('/'));
        self.client.request(method, url).bearer_auth(self.key.expose_secret().trim())
    }
}

impl Answer {
    fn error(&self, what: &str) -> MailError {
        let answer = excerpt(&format!("HTTP {} {}", self.status.as_u16(), self.message));
        if self.status == StatusCode::UNAUTHORIZED || self.name == "invalid_api_key" {
            MailError::SignIn(answer)
        } else if self.status.is_client_error() {
            MailError::Refused { what: what.to_owned(), answer }
        } else {
            MailError::Connection(format!("Resend gave no verdict ({answer})"))
        }
    }
}

async fn ask(request: RequestBuilder) -> Result<Answer, MailError> {
    let response = request.send().await.map_err(|error| MailError::Connection(root_cause(&error.without_url())))?;
    let status = response.status();
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let mut body = Vec::new();
    let reader = StreamReader::new(response.bytes_stream().map_err(std::io::Error::other));
    // The status stands even when the rest is cut off.
    let _ = reader.take(MAX_ANSWER_BYTES).read_to_end(&mut body).await;
    Ok(Answer { status, retry_after, ..serde_json::from_slice(&body).unwrap_or_default() })
}

/// The connection runs in a task of its own, so it has to ask before it takes the last byte.
fn watched(mut bytes: Vec<u8>, handover: Handover) -> Body {
    let last = bytes.split_off(bytes.len().saturating_sub(1));
    let last = stream::once(async move { if handover.release() { Ok(last) } else { Err(MailError::Stopped) } });
    Body::wrap_stream(stream::iter([Ok(bytes)]).chain(last))
}

fn payload(mail: &Checked) -> Value {
    let list = |mailboxes: &[Mailbox]| -> Vec<Value> { mailboxes.iter().map(|one| one.to_string().into()).collect() };
    let files =
        mail.files.iter().map(|(name, bytes)| json!({"filename": name, "content": BASE64_STANDARD.encode(bytes)}));
    let mut payload = json!({"from": mail.from.to_string(), "subject": mail.subject, "text": mail.body});
    let lists =
        [("to", list(&mail.to)), ("cc", list(&mail.cc)), ("bcc", list(&mail.bcc)), ("attachments", files.collect())];
    for (field, entries) in lists.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        payload[field] = entries.into();
    }
    for (name, ids) in &mail.thread {
        payload["headers"][name] = ids.join(" ").into();
    }
    payload
}
