//! Which addresses a page may be read from. Nothing here connects to anything.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use crate::WebError;
use crate::error::one_line;

/// IANA's special-purpose ranges, which hold the clouds' metadata services, and Azure's, which is outside them.
const NOT_PUBLIC_V4: [([u8; 4], u32); 15] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([168, 63, 129, 16], 32),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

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

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    !NOT_PUBLIC_V4.iter().any(|&(start, bits)| (address.to_bits() ^ u32::from_be_bytes(start)) >> (32 - bits) == 0)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64, through which a network without IPv4 reaches every IPv4 site.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => is_public_v4(Ipv4Addr::from_bits(address.to_bits() as u32)),
        // Teredo and other protocols, documentation, and 6to4.
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, 0..0x1000, ..] | [0x2002, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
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
