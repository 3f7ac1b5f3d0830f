//! Which hosts, and which of their addresses, a command may reach.

use std::net::IpAddr;

use url::Host;

use crate::address::is_public;
use crate::process::ProcessError;

const MAX_NAME_BYTES: usize = 253;

pub(super) struct Allowlist(Vec<Host>);

impl Allowlist {
    pub fn parse(entries: &[String]) -> Result<Self, ProcessError> {
        let parse = |entry: &String| parse_host(entry.trim()).ok_or_else(|| ProcessError::BadHost(entry.clone()));
        entries.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }

    pub fn allows_host(&self, host: &Host) -> bool {
        self.0.iter().any(|listed| match (listed, host) {
            (Host::Domain(listed), Host::Domain(name)) => {
                name.strip_suffix(listed.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            }
            _ => listed == host,
        })
    }

    /// Whoever runs a listed name's DNS must not be able to point it at the user's own machine or network.
    pub fn allows_address(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        is_public(address)
            || self.0.contains(&host_at(address))
            || (address.is_loopback() && self.0.contains(&Host::Domain("localhost".to_owned())))
    }

    /// For `no_proxy`: unless the user listed them, these names mean the servers that the command itself starts.
    pub fn unlisted_loopback(&self) -> String {
        let unlisted = |name: &&str| parse_host(name).is_some_and(|host| !self.allows_host(&host));
        ["localhost", "127.0.0.1", "::1"].into_iter().filter(unlisted).collect::<Vec<_>>().join(",")
    }
}

/// One spelling for each host: lower case, Punycode, no final dot, and addresses as addresses.
pub(super) fn parse_host(text: &str) -> Option<Host> {
    if let Ok(address) = text.parse() {
        return Some(host_at(address));
    }
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    };
    Host::parse(text.strip_suffix('.').unwrap_or(text)).ok().filter(|host| match host {
        Host::Domain(name) => name.len() <= MAX_NAME_BYTES && name.split('.').all(is_label),
        _ => true,
    })
}

fn host_at(address: IpAddr) -> Host {
    match address {
        IpAddr::V4(address) => Host::Ipv4(address),
        IpAddr::V6(address) => Host::Ipv6(address),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(entries: &[&str]) -> Result<Allowlist, ProcessError> {
        Allowlist::parse(&entries.iter().map(|entry| entry.to_string()).collect::<Vec<_>>())
    }

    #[test]
    fn a_listed_name_covers_its_subdomains_and_nothing_else() {
        let list = list(&["Example.com", "bücher.test", "10.0.0.7"]).unwrap();
        let allows = |host| list.allows_host(&parse_host(host).unwrap());
        for host in ["example.com", "EXAMPLE.COM.", "a.b.example.com", "xn--bcher-kva.test", "10.0.0.7", "0xa000007"] {
            assert!(allows(host), "{host}");
        }
        for host in ["notexample.com", "example.com.evil.test", "com", "110.0.0.7", "localhost"] {
            assert!(!allows(host), "{host}");
        }
    }

    #[test]
    fn a_private_address_must_itself_be_listed() {
        let allows = |entries: &[&str], address: &str| list(entries).unwrap().allows_address(address.parse().unwrap());
        for address in ["11.0.0.9", "2001:200::1", "::ffff:11.0.0.9"] {
            assert!(allows(&["example.com"], address), "{address}");
        }
        for address in ["10.0.0.7", "169.254.1.1", "0.0.0.0", "100.64.0.1", "fd00::1", "fe80::1", "2002:a00:7::"] {
            assert!(!allows(&["example.com", "localhost", "10.0.0.8"], address), "{address}");
            assert!(allows(&[address], address), "{address}");
        }
        for address in ["127.0.0.1", "::1", "::ffff:127.0.0.1"] {
            assert!(!allows(&["example.com"], address) && allows(&["localhost"], address), "{address}");
        }
    }

    #[test]
    fn an_entry_that_is_not_a_host_is_refused() {
        for entry in ["", ".", "*", "*.example.com", ".example.com", "https://example.com", "example.com:443", "a b"] {
            assert!(matches!(list(&[entry]), Err(ProcessError::BadHost(_))), "{entry:?}");
        }
    }
}
