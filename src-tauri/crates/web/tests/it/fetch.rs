use std::process::Command;
use std::time::Duration;

use reins_web::test_servers::Site;
use reins_web::{Web, WebError};

use crate::fetch;

#[tokio::test]
async fn loopback_is_refused_in_any_spelling_before_a_byte_is_sent() {
    let site = Site::start();
    site.page("/", "<p>Inside</p>");
    for host in ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost", "LOCALHOST"] {
        let url = site.url("/").replace("127.0.0.1", host).parse().unwrap();
        let error = Web::new().fetch(&url, &[]).await.unwrap_err();
        assert!(matches!(error, WebError::PrivateAddress { .. }), "{host}: {error}");
    }
    assert_eq!(site.requests(), [""; 0]);
}

#[tokio::test]
async fn every_redirect_is_judged_again() {
    let (site, inside) = (Site::start(), Site::start());
    inside.page("/", "<p>Inside</p>");
    site.redirect("/start", "/literal").redirect("/literal", inside.url("/"));
    site.redirect("/name", inside.url("/").replace("127.0.0.1", "localhost"));
    site.redirect("/file", "file:///no/such/file").redirect("/loop", "/loop").redirect("/nowhere", "http://[");

    assert!(matches!(fetch(&site, "/start").await, Err(WebError::PrivateAddress { .. })));
    assert!(matches!(fetch(&site, "/name").await, Err(WebError::PrivateAddress { .. })));
    assert_eq!(fetch(&site, "/file").await, Err(WebError::Scheme("file".into())));
    assert_eq!(fetch(&site, "/loop").await, Err(WebError::Redirect("too many times")));
    assert_eq!(fetch(&site, "/nowhere").await, Err(WebError::Redirect("to no valid address")));
    assert_eq!(inside.requests(), [""; 0]);
}

#[tokio::test]
async fn no_cookie_credential_referrer_or_fragment_is_sent() {
    let site = Site::start();
    let with_login = |path| site.url(path).replace("//", "//ann:secret@");
    let head = format!(
        "HTTP/1.1 302 \r\nset-cookie: id=1\r\nlocation: {}\r\ncontent-length: 0\r\n\r\n",
        with_login("/end#secret")
    );
    site.raw("/", head).page("/end", "<p>Here</p>");

    let page = Web::new().fetch(&with_login("/#secret").parse().unwrap(), &[site.host_port()]).await.unwrap();
    assert_eq!(page.url.as_str(), site.url("/end"));
    assert_eq!(site.requests().len(), 2);
    for request in site.requests() {
        let mut headers: Vec<_> = request.lines().skip(1).filter_map(|line| Some(line.split_once(':')?.0)).collect();
        headers.sort_unstable();
        assert_eq!(headers, ["accept", "accept-encoding", "host", "user-agent"]);
        assert!(!request.contains("secret"));
    }
}

#[test]
fn plain_http_uses_no_proxy_and_needs_no_certificates() {
    let proxy = Site::start();
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "fetch::no_cookie_credential_referrer_or_fragment_is_sent"]);
    child.envs(["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, proxy.url(""))));
    child.envs([("no_proxy", ""), ("NO_PROXY", ""), ("SSL_CERT_FILE", "missing"), ("SSL_CERT_DIR", "missing")]);
    let output = String::from_utf8(child.output().unwrap().stdout).unwrap();
    assert!(output.contains("ok. 1 passed"), "{output}");
    assert_eq!(proxy.requests(), [""; 0]);
}

#[tokio::test]
async fn failures_name_their_cause() {
    let site = Site::start();
    site.respond("/video", 200, "video/mp4", "ftyp").respond("/binary", 200, "text/plain", b"PK\x03\x04\0\0");
    site.respond("/forbidden", 403, "text/html", "<p>Members only</p>").raw("/garbage", "SSH-2.0\r\n\r\n");
    for (path, words) in [
        ("/missing", "127.0.0.1 answered with HTTP 404 Not Found"),
        ("/forbidden", "HTTP 403"),
        ("/video", "cannot read this type of content (video/mp4)"),
        ("/binary", "cannot read this type of content (binary data)"),
        ("/garbage", "could not reach 127.0.0.1: invalid HTTP"),
    ] {
        let message = fetch(&site, path).await.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[tokio::test]
async fn a_body_that_never_ends_times_out() {
    let site = Site::start();
    site.raw("/", "HTTP/1.1 200 \r\ncontent-length: 100\r\n\r\n<p>");
    let (url, allowed) = (site.url("/").parse().unwrap(), [site.host_port()]);
    let fetching = tokio::spawn(async move { Web::new().fetch(&url, &allowed).await });
    while site.requests().is_empty() {
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    tokio::time::pause();
    assert_eq!(fetching.await.unwrap(), Err(WebError::Timeout { seconds: 30 }));
}
