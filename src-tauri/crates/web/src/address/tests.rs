use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::Web;
use crate::http::Clients;
use crate::test_servers::Site;

struct FixedDns(&'static [&'static str], AtomicUsize);

impl Resolve for FixedDns {
    fn resolve(&self, _: Name) -> Resolving {
        self.1.fetch_add(1, Ordering::Relaxed);
        let addresses = self.0.iter().map(|address| SocketAddr::new(address.parse().unwrap(), 0));
        Box::pin(async { Ok(Box::new(addresses) as Addrs) })
    }
}

fn dns(addresses: &'static [&'static str]) -> Arc<FixedDns> {
    Arc::new(FixedDns(addresses, AtomicUsize::new(0)))
}

fn judge(url: &str, private_hosts: &[&str]) -> Result<Reach, WebError> {
    reach(&url.parse().unwrap(), &private_hosts.iter().map(ToString::to_string).collect::<Vec<_>>())
}

fn is_refused(host: &str) -> bool {
    matches!(judge(&format!("http://{host}/"), &[]), Err(WebError::PrivateAddress { .. }))
}

#[test]
fn private_addresses_are_refused_in_any_spelling() {
    let hosts = "127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 127.0.0.1. %31%32%37.0.0.1 １２７。０。０。１ 0 \
        example.com@10.0.0.1 172.31.255.255 192.168.0.1 169.254.169.254 100.100.100.200 192.0.0.192 168.63.129.16 \
        198.19.0.1 224.0.0.1 255.255.255.255 [::] [::1] [::127.0.0.1] [::ffff:7f00:1] [::ffff:0:a00:1] [fe80::1] \
        [fd00:ec2::254] [fec0::1] [ff02::1] [64:ff9b::a9fe:a9fe] [64:ff9b:1::1] [2002:7f00:1::] [2001::1] [2001:db8::1]";
    for host in hosts.split_whitespace() {
        assert!(is_refused(host), "{host}");
    }
}

#[test]
fn their_public_neighbours_are_not() {
    let hosts = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 168.63.129.17 \
        198.20.0.0 223.255.255.255 [2606:4700::1111] [2001:200::1] [::ffff:808:808] [64:ff9b::808:808] example.com";
    for host in hosts.split_whitespace() {
        assert_eq!(judge(&format!("https://{host}/"), &[]), Ok(Reach::PublicOnly), "{host}");
    }
}

#[test]
fn an_exception_covers_one_host_and_port() {
    let listed = ["NAS.lan:80", " [::1]:8080", "10.0.0.1"];
    assert_eq!(judge("http://nas.lan/a", &listed), Ok(Reach::Anywhere));
    assert_eq!(judge("http://[0::1]:8080", &listed), Ok(Reach::Anywhere));
    assert_eq!(judge("https://nas.lan", &listed), Ok(Reach::PublicOnly));
    assert_eq!(judge("http://a.nas.lan", &listed), Ok(Reach::PublicOnly));
    assert!(judge("http://[::1]:8081", &listed).is_err());
    assert!(judge("http://10.0.0.1", &listed).is_err());
    assert_eq!(judge("ftp://nas.lan:80", &listed), Err(WebError::Scheme("ftp".into())));
}

#[tokio::test]
async fn one_private_answer_spoils_a_name() {
    let resolve = |addresses| PublicOnly(dns(addresses)).resolve("site.test".parse().unwrap());
    let public: Vec<_> = resolve(&["8.8.8.8", "2606:4700::1111"]).await.unwrap().map(|a| a.ip().to_string()).collect();
    assert_eq!(public, ["8.8.8.8", "2606:4700::1111"]);
    let error = resolve(&["8.8.8.8", "169.254.169.254"]).await.err().unwrap();
    assert!(error.to_string().starts_with("site.test is not on the public internet (169.254.169.254)"));
}

#[tokio::test]
async fn a_name_is_resolved_once_and_a_connection_under_an_exception_is_not_reused_without_it() {
    let site = Site::start();
    site.page("/", "<p>Inside</p>");
    let lookups = dns(&["127.0.0.1"]);
    let web = Web { clients: Clients::with_dns(lookups.clone()), ..Web::new() };
    let host = site.host_port().replace("127.0.0.1", "site.test");
    let url = format!("http://{host}/").parse().unwrap();

    assert_eq!(web.fetch(&url, &[host]).await.unwrap().markdown, "Inside");
    assert_eq!(lookups.1.load(Ordering::Relaxed), 1);
    assert!(matches!(web.fetch(&url, &[]).await, Err(WebError::PrivateAddress { .. })));
    assert_eq!(site.requests().len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn spelling_never_changes_the_verdict(
        first in prop::sample::select(vec![8u8, 10, 100, 127, 169, 172, 192, 240]),
        rest: [u8; 3],
    ) {
        let address = Ipv4Addr::new(first, rest[0], rest[1], rest[2]);
        let refused = is_refused(&address.to_string());
        prop_assert!(refused || !(address.is_private() || address.is_loopback() || address.is_link_local()));
        let bits = address.to_bits();
        let octal = address.octets().map(|octet| format!("0{octet:o}")).join(".");
        for host in [bits.to_string(), format!("{bits:#x}"), octal, format!("[::ffff:{address}]"), format!("[64:ff9b::{address}]")] {
            prop_assert_eq!(is_refused(&host), refused, "{}", host);
        }
    }
}
