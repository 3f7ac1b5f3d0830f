//! The only place that sends a request, and so the only place that attaches a key.

use std::sync::OnceLock;
use std::time::Duration;

use futures_util::TryStreamExt;
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, ClientBuilder, RequestBuilder, Response, redirect};
use secrecy::ExposeSecret;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::timeout;
use tokio_util::io::StreamReader;
use url::{Host, Url};

use crate::events::{Events, MAX_STREAM_BYTES};
use crate::failure::{Failure, with_retry_advice};
use crate::{Backend, Endpoint, ErrorKind, ModelError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(30);
/// Reasoning models can think in silence for minutes.
const HOSTED_STALL_TIMEOUT: Duration = Duration::from_secs(300);
/// A CPU loads the model and reads the whole prompt before the first byte.
const LOCAL_STALL_TIMEOUT: Duration = Duration::from_secs(900);
const MAX_ERROR_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub(crate) struct Http {
    /// By whether the address uses TLS, then by whether it is loopback.
    clients: [[OnceLock<Client>; 2]; 2],
    pub stall_timeout: Option<Duration>,
}

impl Http {
    pub fn stall_timeout(&self, backend: Backend) -> Duration {
        let is_local = matches!(backend, Backend::Ollama | Backend::OpenaiCompatible);
        self.stall_timeout.unwrap_or(if is_local { LOCAL_STALL_TIMEOUT } else { HOSTED_STALL_TIMEOUT })
    }

    pub fn server<'a>(&'a self, endpoint: &'a Endpoint) -> Result<Server<'a>, ModelError> {
        let base = base_url(endpoint)?;
        let who = format!("{} at {}", endpoint.backend.label(), base.origin().ascii_serialization());
        let client = self.client(&base).map_err(|error| unreachable(&error).explain(endpoint, &who))?;
        let stall_timeout = self.stall_timeout(endpoint.backend);
        Ok(Server { client, endpoint, headers: headers(endpoint)?, base, who, stall_timeout })
    }

    fn client(&self, url: &Url) -> reqwest::Result<&Client> {
        let slot = &self.clients[usize::from(url.scheme() == "https")][usize::from(is_loopback(url))];
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let client = client_for(url).redirect(redirect::Policy::none()).build()?;
        Ok(slot.get_or_init(|| client))
    }
}

pub(crate) fn client_for(url: &Url) -> ClientBuilder {
    let mut builder =
        Client::builder().user_agent(concat!("reins/", env!("CARGO_PKG_VERSION"))).connect_timeout(CONNECT_TIMEOUT);
    if url.scheme() != "https" {
        // Reading the system's certificates costs more than the rest of a local call.
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(url) { builder.no_proxy() } else { builder }
}

pub(crate) struct Server<'a> {
    client: &'a Client,
    endpoint: &'a Endpoint,
    headers: HeaderMap,
    base: Url,
    who: String,
    stall_timeout: Duration,
}

impl Server<'_> {
    pub fn backend(&self) -> Backend {
        self.endpoint.backend
    }

    pub fn is_nearby(&self) -> bool {
        is_nearby(&self.base)
    }

    pub fn with_patience(self, stall_timeout: Duration) -> Self {
        Self { stall_timeout, ..self }
    }

    pub fn explain(&self, failure: Failure) -> ModelError {
        failure.explain(self.endpoint, &self.who)
    }

    pub async fn get(&self, route: &str) -> Result<Value, ModelError> {
        self.look_up(self.client.get(self.url(route))).await
    }

    pub async fn post(&self, route: &str, body: &Value) -> Result<Value, ModelError> {
        self.look_up(self.client.post(self.url(route)).json(body)).await
    }

    pub async fn events(&self, route: &str, body: &Value) -> Result<Events<impl AsyncRead + use<>>, ModelError> {
        let response = self.send(self.client.post(self.url(route)).json(body), self.stall_timeout).await?;
        Ok(Events::new(reader(response), self.stall_timeout))
    }

    async fn look_up(&self, request: RequestBuilder) -> Result<Value, ModelError> {
        let patience = self.stall_timeout.min(LOOKUP_TIMEOUT);
        let response = self.send(request, patience).await?;
        let bytes = read(response, MAX_STREAM_BYTES, patience).await.map_err(|failure| self.explain(failure))?;
        match serde_json::from_slice::<Value>(&bytes) {
            Ok(body) if body["error"].is_null() => Ok(body),
            Ok(body) => Err(self.explain(Failure::in_stream(body))),
            Err(_) => Err(self.explain(Failure::NotProtocol)),
        }
    }

    async fn send(&self, request: RequestBuilder, patience: Duration) -> Result<Response, ModelError> {
        let response = match timeout(patience, request.headers(self.headers.clone()).send()).await {
            Ok(Ok(response)) => response,
            Ok(Err(error)) if error.is_connect() => return Err(self.explain(unreachable(&error))),
            Ok(Err(_)) => return Err(self.explain(Failure::BrokeOff)),
            Err(_) => return Err(self.explain(Failure::Stalled(patience))),
        };
        let status = response.status();
        tracing::debug!(backend = self.backend().id(), status = status.as_u16(), "model server answered");
        if status.is_success() {
            return Ok(response);
        }
        if status.is_redirection() {
            return Err(self.explain(Failure::Redirect));
        }
        let headers = response.headers().clone();
        let bytes = read(response, MAX_ERROR_BYTES, patience.min(LOOKUP_TIMEOUT)).await.unwrap_or_default();
        let body = serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
        Err(with_retry_advice(self.explain(Failure::Refusal { status: Some(status.as_u16()), body }), &headers))
    }

    /// A route may carry a query, and may start with `../` to leave `/v1`.
    fn url(&self, route: &str) -> Url {
        let (path, query) = route.split_once('?').map_or((route, None), |(path, query)| (path, Some(query)));
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        url.set_query(self.base.query().or(query));
        url
    }
}

fn reader(response: Response) -> impl AsyncRead + Unpin {
    StreamReader::new(Box::pin(response.bytes_stream().map_err(std::io::Error::other)))
}

/// Reads at most `limit` bytes of a body.
pub(crate) async fn read(response: Response, limit: u64, patience: Duration) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let outcome = timeout(patience, reader(response).take(limit).read_to_end(&mut bytes)).await;
    outcome.map_err(|_| Failure::Stalled(patience))?.map_err(|_| Failure::BrokeOff)?;
    Ok(bytes)
}

fn unreachable(error: &reqwest::Error) -> Failure {
    Failure::Unreachable(reins_plumbing::root_cause(error).to_string())
}

/// On this machine or its private network.
pub(crate) fn is_nearby(url: &Url) -> bool {
    is_loopback(url) || matches!(url.host(), Some(Host::Ipv4(address)) if address.is_private())
}

fn is_loopback(url: &Url) -> bool {
    url.host_str().is_some_and(reins_plumbing::is_loopback)
}

fn base_url(endpoint: &Endpoint) -> Result<Url, ModelError> {
    let url = Url::parse(&endpoint.address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        let (label, example) = (endpoint.backend.label(), endpoint.backend.default_address().unwrap_or_default());
        let message = format!("The address for {label} is not a URL. Set one such as {example} in the settings.");
        ModelError::new(ErrorKind::Rejected, message)
    })?;
    let path = url.path().trim_end_matches('/');
    let root = path.strip_suffix("/v1").unwrap_or(path);
    let path = match endpoint.backend {
        Backend::Anthropic => format!("{root}/v1"),
        Backend::Ollama => root.to_owned(),
        _ => path.to_owned(),
    };
    url.set_path(&path);
    Ok(url)
}

fn headers(endpoint: &Endpoint) -> Result<HeaderMap, ModelError> {
    let mut headers = HeaderMap::new();
    let is_anthropic = endpoint.backend == Backend::Anthropic;
    if is_anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    if let Some(key) = endpoint.key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty()) {
        let (name, scheme) = if is_anthropic { ("x-api-key", "") } else { ("authorization", "Bearer ") };
        let mut value = HeaderValue::try_from(format!("{scheme}{key}")).map_err(|_| {
            ModelError::new(ErrorKind::Auth, "The API key holds a line break or control character. Paste it again.")
        })?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}
