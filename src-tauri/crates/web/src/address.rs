//! Which addresses a page may be read from. Nothing here connects to anything.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use reins_sandbox::address::is_public;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use crate::WebError;
use crate::error::one_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    PublicOnly,
    /// For a destination that the user's settings name.
    Anywhere,
}

/// Judges all that can be judged without DNS. `Url` has already reduced every spelling of an IP address to one.
pub(crate) fn reach(url: &Url, private_hosts: &[String]) -> Result<Reach, WebError> {
    if !is_web(url) {
        return Err(WebError::Scheme(one_line(url.scheme(), 30)));
    }
    if private_hosts.iter().any(|entry| names(entry, url)) {
        return Ok(Reach::Anywhere);
    }
    let literal = match url.host() {
        Some(Host::Ipv4(address)) => Some(address.into()),
        Some(Host::Ipv6(address)) => Some(address.into()),
        _ => None,
    };
    require_public(url.host_str().unwrap_or_default(), literal)?;
    Ok(Reach::PublicOnly)
}

pub(crate) fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn names(entry: &str, url: &Url) -> bool {
    entry.trim().rsplit_once(':').is_some_and(|(host, port)| {
        Host::parse(host).ok() == url.host().map(|host| host.to_owned())
            && port.parse().ok() == url.port_or_known_default()
    })
}

fn require_public(host: &str, addresses: impl IntoIterator<Item = IpAddr>) -> Result<(), WebError> {
    match addresses.into_iter().find(|address| !is_public(*address)) {
        Some(address) => Err(WebError::PrivateAddress { host: host.to_owned(), address }),
        None => Ok(()),
    }
}

/// The HTTP client connects to exactly what this returns, so a name cannot change between the check and the use.
pub(crate) struct PublicOnly(pub Arc<dyn Resolve>);

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        let host = name.as_str().to_owned();
        let answer = self.0.resolve(name);
        Box::pin(async move {
            let addresses: Vec<SocketAddr> = answer.await?.collect();
            require_public(&host, addresses.iter().map(SocketAddr::ip))?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

pub(crate) struct SystemDns;

impl Resolve for SystemDns {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move { Ok(Box::new(tokio::net::lookup_host((name.as_str().to_owned(), 0)).await?) as Addrs) })
    }
}

#[cfg(test)]
mod tests;
