use std::io::ErrorKind;
use std::net::{TcpListener, TcpStream};

use reins_mcp::test_servers::Remote;
use reins_mcp::{McpError, Outcome, State};
use secrecy::ExposeSecret;
use serde_json::json;
use url::Url;

use crate::{App, text};

fn browser() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

fn parameter(url: &Url, name: &str) -> String {
    url.query_pairs().find(|(key, _)| key == name).unwrap().1.into_owned()
}

#[tokio::test]
async fn a_pasted_key_goes_to_its_own_origin_only() {
    let server = Remote::modern();
    let with_key = |path: &str, key: &str| App::of(json!({"url": server.url(path), "headers": {"Authorization": key}}));
    assert_eq!(text(with_key("/moved?to=/keyed", "Bearer right-key").call("hello", json!({})).await), "Hello.");

    let app = with_key("/keyed", "Bearer wrong-key");
    assert_eq!(app.pool.list_tools(&app.server).await, Err(McpError::KeyRefused));
    let app = App::of(json!({"url": server.url("/keyed")}));
    assert_eq!(app.pool.list_tools(&app.server).await, Err(McpError::NeedsSignIn));

    let elsewhere = TcpListener::bind("127.0.0.1:0").unwrap();
    elsewhere.set_nonblocking(true).unwrap();
    let app = with_key(&format!("/moved?to=http://{}/", elsewhere.local_addr().unwrap()), "Bearer right-key");
    let error = app.pool.list_tools(&app.server).await.unwrap_err().to_string();
    assert!(error.contains("redirects to another site"), "{error}");
    assert_eq!(elsewhere.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[tokio::test]
async fn a_key_in_the_address_is_used_and_never_shown() {
    let server = Remote::modern();
    let app = App::of(json!({"url": server.url("/mcp?api_key=hunter2-hunter2")}));
    let call = app.prepare("hello", json!({})).await;
    assert_eq!(text(app.send(&call).await), "Hello.");
    drop(server);
    assert!(matches!(app.send(&call).await, Outcome::NotSent(McpError::Start(_))));
    let shown = json!([app.server, app.status()]).to_string();
    assert!(shown.contains("refused") && !shown.contains("hunter2"), "{shown}");
}

#[tokio::test]
async fn signing_in_saves_tokens_that_are_refreshed_until_revoked() {
    let server = Remote::with_sign_in();
    let mut app = App::new(&server.json("it"));
    assert_eq!(app.pool.list_tools(&app.server).await, Err(McpError::NeedsSignIn));
    assert_eq!(app.status().state, State::NeedsSignIn);

    let sign_in = app.pool.sign_in(&app.server).await.unwrap();
    let (back, state) = (parameter(sign_in.url(), "redirect_uri"), parameter(sign_in.url(), "state"));
    let (declined, _) =
        tokio::join!(sign_in.finish(), browser().get(format!("{back}?error=access_denied&state={state}")).send());
    assert!(declined.unwrap_err().to_string().contains("access_denied"));

    let sign_in = app.pool.sign_in(&app.server).await.unwrap();
    let url = sign_in.url().clone();
    let (finished, page) = tokio::join!(sign_in.finish(), async {
        let back = Url::parse(&parameter(&url, "redirect_uri")).unwrap();
        let _unused = TcpStream::connect(("127.0.0.1", back.port().unwrap())).unwrap();
        assert_eq!(browser().get(format!("{back}?code=a&state=stale")).send().await.unwrap().status(), 404);
        browser().get(url.clone()).send().await.unwrap().text().await.unwrap()
    });
    finished.unwrap();
    assert!(page.starts_with("You are signed in"));
    let call = app.prepare("hello", json!({})).await;
    assert_eq!(text(app.send(&call).await), "Hello.");

    let saved = |app: &App| {
        let (name, tokens) = app.keychain.secrets.lock().unwrap().clone().pop_first().unwrap();
        assert!(app.server.secret_names().contains(&name));
        tokens.expose_secret().to_owned()
    };
    let first = saved(&app);
    browser().post(server.url("/expire")).send().await.unwrap();
    app.restart();
    assert_eq!(text(app.send(&call).await), "Hello.");
    assert_ne!(saved(&app), first);

    browser().post(server.url("/revoke")).send().await.unwrap();
    assert_eq!(app.send(&call).await, Outcome::NotSent(McpError::NeedsSignIn));
    assert_eq!(app.status().state, State::NeedsSignIn);
}
