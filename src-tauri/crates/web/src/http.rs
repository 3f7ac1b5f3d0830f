//! The HTTP clients, and the limits of size and time that every answer is read under.

use std::io::Read;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use reins_plumbing::root_cause;
use reqwest::dns::Resolve;
use reqwest::header::{ACCEPT_ENCODING, AsHeaderName, CONTENT_ENCODING, HeaderMap};
use reqwest::{Client, RequestBuilder, Response, StatusCode, redirect};
use tokio::sync::oneshot;
use url::Url;

use crate::WebError;
use crate::address::{PublicOnly, Reach, SystemDns};
use crate::error::one_line;

/// As sent, and again when unpacked.
pub(crate) const MAX_BYTES: usize = 5_000_000;
const USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; Reins/", env!("CARGO_PKG_VERSION"), ")");
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The Markdown writer recurses once for each level of nesting.
const PARSER_STACK_BYTES: usize = 16 << 20;

pub(crate) struct Clients {
    dns: Arc<dyn Resolve>,
    /// By reach, so that a pooled connection to a private host never serves a guarded request; then by TLS.
    slots: [[OnceLock<Client>; 2]; 2],
}

impl Default for Clients {
    fn default() -> Self {
        Self::with_dns(Arc::new(SystemDns))
    }
}

impl Clients {
    pub fn with_dns(dns: Arc<dyn Resolve>) -> Self {
        Self { dns, slots: Default::default() }
    }

    pub fn get(&self, url: &Url, reach: Reach) -> Result<&Client, WebError> {
        let is_tls = url.scheme() == "https";
        let slot = &self.slots[reach as usize][usize::from(is_tls)];
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let dns: Arc<dyn Resolve> = match reach {
            Reach::PublicOnly => Arc::new(PublicOnly(self.dns.clone())),
            Reach::Anywhere => self.dns.clone(),
        };
        let mut builder = Client::builder()
            .dns_resolver(dns)
            .no_proxy()
            .no_decompression()
            .redirect(redirect::Policy::none())
            .user_agent(USER_AGENT)
            .connect_timeout(CONNECT_TIMEOUT);
        if !is_tls {
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|error| unreachable(url, error))?;
        Ok(slot.get_or_init(|| client))
    }
}

pub(crate) async fn send(request: RequestBuilder, url: &Url) -> Result<Response, WebError> {
    request.header(ACCEPT_ENCODING, "gzip").send().await.map_err(|error| unreachable(url, error))
}

pub(crate) fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

pub(crate) fn status_error(url: &Url, status: StatusCode) -> WebError {
    WebError::Status { host: host(url), status }
}

pub(crate) async fn within<T>(seconds: u64, work: impl Future<Output = Result<T, WebError>>) -> Result<T, WebError> {
    tokio::time::timeout(Duration::from_secs(seconds), work).await.unwrap_or(Err(WebError::Timeout { seconds }))
}

/// Tells a parser that nobody waits for it any more.
pub(crate) type IsAbandoned<'a> = &'a dyn Fn() -> bool;

/// Downloads the body, then unpacks and parses it on a thread of its own. A panic there is only an error here, and
/// unlike a blocking task, the thread does not hold up the end of the runtime.
pub(crate) async fn read<T: Send + 'static>(
    mut response: Response,
    parse: impl FnOnce(&[u8], IsAbandoned) -> Result<T, WebError> + Send + 'static,
) -> Result<T, WebError> {
    let encoding = header(response.headers(), CONTENT_ENCODING).unwrap_or_default().to_ascii_lowercase();
    check_size(response.content_length().unwrap_or(0))?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| unreachable(response.url(), error))? {
        bytes.extend_from_slice(&chunk);
        check_size(bytes.len() as u64)?;
    }
    let (sender, receiver) = oneshot::channel();
    let work = move || {
        let parsed = unpack(bytes, &encoding).and_then(|bytes| parse(&bytes, &|| sender.is_closed()));
        let _ = sender.send(parsed);
    };
    // A thread that cannot start drops the sender too.
    let _ = std::thread::Builder::new().name("page parser".into()).stack_size(PARSER_STACK_BYTES).spawn(work);
    receiver.await.unwrap_or_else(|_| Err(WebError::Malformed("it could not be parsed".into())))
}

fn unpack(bytes: Vec<u8>, encoding: &str) -> Result<Vec<u8>, WebError> {
    match encoding {
        "" | "identity" => Ok(bytes),
        "gzip" | "x-gzip" => {
            let mut unpacked = Vec::new();
            let mut reader = MultiGzDecoder::new(&bytes[..]).take(MAX_BYTES as u64 + 1);
            reader.read_to_end(&mut unpacked).map_err(|error| WebError::Malformed(error.to_string()))?;
            check_size(unpacked.len() as u64)?;
            Ok(unpacked)
        }
        other => Err(WebError::UnsupportedType(format!("packed as {}", one_line(other, 30)))),
    }
}

fn check_size(bytes: u64) -> Result<(), WebError> {
    if bytes > MAX_BYTES as u64 {
        return Err(WebError::TooLarge(format!("it has more than {} MB", MAX_BYTES / 1_000_000)));
    }
    Ok(())
}

fn unreachable(url: &Url, error: reqwest::Error) -> WebError {
    let error = error.without_url();
    let cause = root_cause(&error);
    let refusal = cause.downcast_ref::<WebError>().cloned();
    refusal.unwrap_or_else(|| WebError::Unreachable { host: host(url), cause: one_line(&cause.to_string(), 200) })
}

fn host(url: &Url) -> String {
    one_line(url.host_str().unwrap_or_default(), 253)
}
