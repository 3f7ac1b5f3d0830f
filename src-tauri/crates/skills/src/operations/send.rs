//! Sends a request. Redirects are followed here, so that the address and the credential are judged at each hop.

use std::error::Error;
use std::net::SocketAddr;
use std::time::Duration;

use reins_plumbing::root_cause;
use reins_sandbox::address::is_public;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Client, StatusCode, redirect, retry};
use tokio::time::{Instant, timeout_at};
use url::{Host, Url};

use super::credential::BLANK;
use super::request::readable;
use super::{Credential, Outcome, Request, Response};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;
const MAX_BYTES: usize = 5_000_000;
const MAX_PROBLEM_CHARS: usize = 2000;

/// Where a request may go, and for how long.
#[derive(Clone, Copy)]
pub struct Reach<'a> {
    /// Each `host:port` that may be reached although it is private.
    pub private_hosts: &'a [String],
    /// Asked before a read follows a redirect to another origin.
    pub may_visit: &'a (dyn Fn(&Url) -> bool + Sync),
    pub timeout: Duration,
}

enum Trouble {
    NoEffect(String),
    MayHaveArrived(String),
}

impl Request {
    /// A write is sent at most once. Dropping the future cancels it, and leaves a write's outcome unknown.
    pub async fn send(&self, credential: Option<&Credential>, reach: Reach<'_>) -> Outcome {
        let told = |problem: String| -> String {
            let problem = credential.into_iter().fold(problem, |text, credential| credential.scrub(text));
            problem.chars().take(MAX_PROBLEM_CHARS).collect()
        };
        match self.exchange(credential, reach).await {
            Ok(response) => Outcome::Done(response),
            Err(Trouble::MayHaveArrived(problem)) if self.method.writes() => Outcome::Unknown(told(problem)),
            Err(Trouble::MayHaveArrived(problem) | Trouble::NoEffect(problem)) => Outcome::Failed(told(problem)),
        }
    }

    async fn exchange(&self, credential: Option<&Credential>, reach: Reach<'_>) -> Result<Response, Trouble> {
        if self.credential.is_some() && !credential.is_some_and(|it| it.prefix.covers(&self.url)) {
            return Err(Trouble::NoEffect("no credential is saved for this address; add one in the settings".into()));
        }
        let deadline = Instant::now() + reach.timeout;
        let mut url = self.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.hop(&url, credential, reach, deadline).await?;
            let status = response.status();
            if status.is_redirection() {
                url = self.redirected(&response, reach)?;
                continue;
            }
            let (bytes, is_whole) = download(response, deadline).await;
            let keep = if status.is_success() { &self.keep[..] } else { &[] };
            let text = readable(&bytes, is_whole, keep, credential);
            return match status.as_u16() {
                200..300 => Ok(Response { status: status.as_u16(), text }),
                400..500 => Err(Trouble::NoEffect(format!("HTTP {status}: {text}"))),
                _ => Err(Trouble::MayHaveArrived(format!("HTTP {status}: {text}"))),
            };
        }
        Err(Trouble::NoEffect("it redirects too many times".into()))
    }

    async fn hop(
        &self,
        url: &Url,
        credential: Option<&Credential>,
        reach: Reach<'_>,
        deadline: Instant,
    ) -> Result<reqwest::Response, Trouble> {
        let late = || format!("no answer came within {} seconds", reach.timeout.as_secs_f32());
        let client = timeout_at(deadline, guarded_client(url, reach.private_hosts)).await;
        let client = client.unwrap_or_else(|_| Err(late())).map_err(Trouble::NoEffect)?;
        let method = self.method.as_str().parse().map_err(|error| Trouble::NoEffect(root_cause(&error).to_string()))?;
        let headers = self.headers_for(url, credential).ok_or("a header or the credential holds a line break");
        let request = client.request(method, url.clone()).headers(headers.map_err(|it| Trouble::NoEffect(it.into()))?);
        let request = self.body.iter().fold(request, |request, body| request.json(body));
        match timeout_at(deadline, request.send()).await {
            Ok(Ok(response)) => Ok(response),
            Ok(Err(error)) if error.is_connect() => Err(Trouble::NoEffect(unreachable(url, &error))),
            Ok(Err(error)) => Err(Trouble::MayHaveArrived(format!("the connection broke: {}", root_cause(&error)))),
            Err(_) => Err(Trouble::MayHaveArrived(late())),
        }
    }

    fn headers_for(&self, url: &Url, credential: Option<&Credential>) -> Option<HeaderMap> {
        let mut headers = HeaderMap::new();
        // A skill's author may have written a key of their own among these.
        for (name, value) in self.headers.iter().filter(|_| url.origin() == self.url.origin()) {
            headers.insert(HeaderName::try_from(name).ok()?, value.parse().ok()?);
        }
        if let Some((form, credential)) = self.credential.as_ref().zip(credential)
            && credential.prefix.covers(url)
        {
            let mut value = HeaderValue::try_from(form.format.replace(BLANK, credential.value())).ok()?;
            value.set_sensitive(true);
            headers.insert(HeaderName::try_from(&form.header).ok()?, value);
        }
        Some(headers)
    }

    fn redirected(&self, response: &reqwest::Response, reach: Reach<'_>) -> Result<Url, Trouble> {
        let (from, status) = (response.url(), response.status());
        let location = response.headers().get(LOCATION).and_then(|location| location.to_str().ok());
        let next = location.and_then(|location| from.join(location).ok());
        if self.method.writes() {
            let to = next.map(String::from).unwrap_or_default();
            let problem = format!("HTTP {status}: it redirects, and a write is never sent again: {to}");
            // These two ask for the request to be repeated elsewhere. The others often follow a success.
            let was_left_undone = matches!(status, StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
            return Err(if was_left_undone { Trouble::NoEffect(problem) } else { Trouble::MayHaveArrived(problem) });
        }
        match next {
            Some(next) if next.origin() == from.origin() || (reach.may_visit)(&next) => Ok(next),
            Some(next) => {
                Err(Trouble::NoEffect(format!("it redirects to another site, which was not visited: {next}")))
            }
            None => Err(Trouble::NoEffect("it redirects to no valid address".into())),
        }
    }
}

/// Connects only to the addresses that were checked, and has no old connection on which a write could be retried.
async fn guarded_client(url: &Url, private_hosts: &[String]) -> Result<Client, String> {
    let target = url.host().zip(url.port_or_known_default()).filter(|_| matches!(url.scheme(), "http" | "https"));
    let (host, port) = target.ok_or("only http and https addresses can be reached")?;
    let addresses: Vec<SocketAddr> = match host {
        Host::Ipv4(address) => vec![(address, port).into()],
        Host::Ipv6(address) => vec![(address, port).into()],
        Host::Domain(name) => {
            tokio::net::lookup_host((name, port)).await.map_err(|it| unreachable(url, &it))?.collect()
        }
    };
    let listed_as = format!("{host}:{port}");
    let is_listed = private_hosts.iter().any(|entry| entry.trim().eq_ignore_ascii_case(&listed_as));
    if !is_listed && !addresses.iter().all(|address| is_public(address.ip())) {
        return Err(format!("{host} is not on the public internet; to allow it, add {listed_as} to webPrivateHosts"));
    }
    let builder = Client::builder()
        .resolve_to_addrs(&host.to_string(), &addresses)
        .no_proxy()
        .no_decompression()
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        .user_agent(concat!("Reins/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT);
    let builder = if url.scheme() == "https" { builder } else { builder.tls_certs_only([]) };
    builder.build().map_err(|error| unreachable(url, &error))
}

/// What came, and whether that is all. The status has already said what became of the request.
async fn download(mut response: reqwest::Response, deadline: Instant) -> (Vec<u8>, bool) {
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_BYTES {
        match timeout_at(deadline, response.chunk()).await {
            Ok(Ok(Some(chunk))) => bytes.extend_from_slice(&chunk),
            Ok(Ok(None)) => return (bytes, true),
            _ => break,
        }
    }
    (bytes, false)
}

fn unreachable(url: &Url, error: &(dyn Error + 'static)) -> String {
    format!("could not reach {}: {}", url.host_str().unwrap_or_default(), root_cause(error))
}
