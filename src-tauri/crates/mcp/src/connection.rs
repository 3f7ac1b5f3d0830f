//! Reaches a server over stdio or HTTP, in whichever version of the protocol it speaks.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderName, HeaderValue};
use reqwest::{Client, StatusCode, redirect};
use rmcp::RoleClient;
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientCacheConfig, ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::auth::{AuthClient, AuthError};
use rmcp::transport::common::client_side_sse::ExponentialBackoff;
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use url::Url;

use crate::definition::{URL_SLOT, argument_slot, env_slot, header_slot};
use crate::error::causes;
use crate::mask::{Mask, printable};
use crate::paste::option_before;
use crate::process::{Process, Stderr, Variables};
use crate::secrets::Secrets;
use crate::{McpError, Transport, oauth};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 3;
const MAX_RESUMES: usize = 3;
const FIRST_RESUME_WAIT: Duration = Duration::from_millis(250);
const MAX_ERROR_CHARS: usize = 1000;

type Session = RunningService<RoleClient, ClientConfig>;
type HttpError = StreamableHttpError<reqwest::Error>;

pub(crate) struct Connection {
    pub session: Session,
    _process: Option<Process>,
}

pub(crate) struct Launch<'a> {
    pub program: &'a str,
    pub args: Vec<String>,
    pub variables: Variables,
}

impl<'a> Launch<'a> {
    pub async fn new(
        program: &'a str,
        (args, secret_args): (&[String], &[usize]),
        env: &[String],
        mut variables: Variables,
        secrets: &Secrets,
    ) -> Result<Self, McpError> {
        let mut args = args.to_vec();
        for index in (0..args.len()).filter(|index| secret_args.contains(index)) {
            args[index] = secrets.require(&argument_slot(index), option_before(&args, index)).await?;
        }
        for name in env {
            variables.insert(name.clone(), secrets.require(&env_slot(name), name).await?.into());
        }
        Ok(Self { program, args, variables })
    }
}

impl Connection {
    pub async fn stdio(launch: Launch<'_>, folder: &Path, stderr: &Stderr, mask: &Mask) -> Result<Self, McpError> {
        let mut lifecycle = any_version();
        loop {
            let is_probing = matches!(lifecycle, ClientLifecycleMode::Auto { .. });
            let (process, pipes) =
                Process::start(launch.program, &launch.args, &launch.variables, folder, stderr.clone())?;
            let error = match greet(pipes, lifecycle).await {
                Ok(session) => return Ok(Self { session, _process: Some(process) }),
                Err(error) => error,
            };
            // Some older servers crash on the question that tells the versions apart.
            if is_probing {
                lifecycle = ClientLifecycleMode::Initialize;
                continue;
            }
            return Err(McpError::Start(match process.ending().await {
                Some(status) => format!("it ended ({status}); Diagnostics shows what it printed"),
                None => explain(&*error, mask),
            }));
        }
    }

    pub async fn http(headers: &[String], secrets: &Secrets) -> Result<Self, McpError> {
        let url = address(secrets).await?;
        let mut values = HashMap::new();
        for name in headers {
            let invalid = || McpError::Start(format!("its header {name} is not valid"));
            let value = secrets.require(&header_slot(name), name).await?;
            let mut value = HeaderValue::try_from(value).map_err(|_| invalid())?;
            value.set_sensitive(true);
            values.insert(HeaderName::try_from(name).map_err(|_| invalid())?, value);
        }
        let signed_in = match values.contains_key(&AUTHORIZATION) {
            true => None,
            false => oauth::resume(&url, secrets).await?,
        };
        let client = client(&url).map_err(|error| McpError::Start(explain(&error, &secrets.mask)))?;
        // Left on, the library would send a call again in a new session.
        let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).reinit_on_expired_session(false);
        let mut config = config.custom_headers(values);
        // By default a broken stream is resumed without end, so a dead server would hold a call until its time-out.
        let mut resuming = ExponentialBackoff::default();
        (resuming.max_times, resuming.base_duration) = (Some(MAX_RESUMES), FIRST_RESUME_WAIT);
        config.retry_config = Arc::new(resuming);
        let greeted = match signed_in {
            Some(tokens) => {
                let client = AuthClient::new(client, tokens);
                greet(StreamableHttpClientTransport::with_client(client, config), any_version()).await
            }
            None => greet(StreamableHttpClientTransport::with_client(client, config), any_version()).await,
        };
        let session = greeted.map_err(|error| failure(&*error, secrets, McpError::Start))?;
        Ok(Self { session, _process: None })
    }

    pub fn is_open(&self) -> bool {
        !self.session.is_transport_closed()
    }
}

pub(crate) async fn address(secrets: &Secrets) -> Result<Url, McpError> {
    let url = match &secrets.definition.transport {
        Transport::Http { secret_url: true, .. } => secrets.require(URL_SLOT, "").await?,
        Transport::Http { url, .. } => url.clone(),
        Transport::Stdio { .. } => return Err(McpError::SignIn("only a server with a url has a sign-in".to_owned())),
    };
    Url::parse(&url).map_err(|error| McpError::Start(format!("its url is not valid ({error})")))
}

fn client(url: &Url) -> reqwest::Result<Client> {
    let origin = url.origin();
    let redirects = redirect::Policy::custom(move |attempt| {
        let keeps_request = matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
        if attempt.url().origin() != origin {
            attempt.error("it redirects to another site, which was not visited; if you trust that one, use its address")
        } else if keeps_request && attempt.previous().len() <= MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    let builder = Client::builder().redirect(redirects).retry(reqwest::retry::never()).connect_timeout(CONNECT_TIMEOUT);
    let builder = builder.user_agent(concat!("Reins/", env!("CARGO_PKG_VERSION")));
    // Plain HTTP stays on the user's own network, so it must not pass through a proxy.
    if url.scheme() == "http" { builder.no_proxy().tls_certs_only([]).build() } else { builder.build() }
}

fn any_version() -> ClientLifecycleMode {
    ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::V_2026_07_28], legacy_version: None }
}

/// Offers no capabilities: a server cannot use the model, see the workspace or put questions to the user.
async fn greet<E: Error + Send + Sync + 'static, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    lifecycle: ClientLifecycleMode,
) -> Result<Session, Box<dyn Error + Send + Sync>> {
    let mut client =
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("Reins", env!("CARGO_PKG_VERSION")));
    client.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
    let session = client.serve_with_lifecycle(transport, lifecycle).await.map_err(innermost)?;
    // A call is checked against the tool's definition of that moment.
    session.set_response_cache_config(ClientCacheConfig::disabled()).await;
    Ok(session)
}

fn innermost(error: ClientInitializeError) -> Box<dyn Error + Send + Sync> {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => innermost(*fallback),
        ClientInitializeError::TransportError { error, .. } => error.error,
        other => Box::new(other),
    }
}

/// `Some` if the server turned the request away for want of credentials.
pub(crate) fn refusal(error: &(dyn Error + 'static), secrets: &Secrets) -> Option<McpError> {
    let is_refused = causes(error).filter_map(|cause| cause.downcast_ref::<HttpError>()).any(|error| match error {
        HttpError::AuthRequired(_) | HttpError::InsufficientScope(_) => true,
        HttpError::Auth(error) => matches!(error, AuthError::AuthorizationRequired),
        // The library has no variant for a 401 that comes without a challenge.
        HttpError::UnexpectedServerResponse(text) => text.starts_with("HTTP 401"),
        _ => false,
    });
    let has_key = matches!(&secrets.definition.transport, Transport::Http { headers, .. }
        if headers.iter().any(|name| name.eq_ignore_ascii_case(AUTHORIZATION.as_str())));
    is_refused.then_some(if has_key { McpError::KeyRefused } else { McpError::NeedsSignIn })
}

pub(crate) fn failure(error: &(dyn Error + 'static), secrets: &Secrets, kind: fn(String) -> McpError) -> McpError {
    refusal(error, secrets).unwrap_or_else(|| kind(explain(error, &secrets.mask)))
}

/// The innermost cause is the one that names the problem.
pub(crate) fn explain(error: &(dyn Error + 'static), mask: &Mask) -> String {
    let cause = causes(error).last().unwrap_or(error);
    match cause.downcast_ref::<HttpError>() {
        Some(HttpError::Client(error)) => explain(error, mask),
        _ => printable(&mask.diagnostic(&cause.to_string()), MAX_ERROR_CHARS),
    }
}
