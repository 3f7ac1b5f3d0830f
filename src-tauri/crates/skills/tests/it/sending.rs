use std::io::Read;
use std::net::TcpListener;
use std::time::Duration;

use reins_skills::{Credential, Outcome, Reach, Request, Response};
use reins_web::test_servers::Site;
use serde_json::json;

use crate::github;

const SECRET: &str = "tok/en+123";
const ISSUES: &str = "/repos/a/b/issues";

fn request(origin: &str, name: &str) -> Request {
    let mut arguments = json!({"owner": "a", "repo": "b"});
    if name == "create_issue" {
        arguments["title"] = json!("It broke");
    }
    github(origin, name).bind(&arguments).unwrap()
}

fn credential(prefix: &str) -> Credential {
    Credential { prefix: prefix.parse().unwrap(), secret: format!("{SECRET}\n").into() }
}

fn reach(private_hosts: &[String]) -> Reach<'_> {
    Reach { private_hosts, may_visit: &|_| true, timeout: Duration::from_secs(60) }
}

async fn send(site: &Site, name: &str) -> Outcome {
    request(&site.url(""), name).send(Some(&credential(&site.url("/repos"))), reach(&[site.host_port()])).await
}

fn redirect(status: u16, to: &str) -> String {
    format!("HTTP/1.1 {status} \r\nlocation: {to}\r\ncontent-length: 0\r\n\r\n")
}

fn done(status: u16, text: impl ToString) -> Outcome {
    Outcome::Done(Response { status, text: text.to_string() })
}

#[tokio::test]
async fn the_github_example_lists_and_files_issues() {
    let site = Site::start();
    let issue = json!({"id": 9, "number": 7, "user": {"id": 1, "login": "me"}, "labels": [{"name": "bug", "id": 2}]});
    site.respond(ISSUES, 200, "application/json", json!([issue]).to_string());
    let kept = json!([{"number": 7, "user": {"login": "me"}, "labels": [{"name": "bug"}]}]);
    assert_eq!(send(&site, "list_issues").await, done(200, kept));

    site.respond(ISSUES, 201, "application/json", issue.to_string());
    assert_eq!(send(&site, "create_issue").await, done(201, json!({"number": 7})));
    let sent = site.requests().remove(1);
    assert!(sent.starts_with("POST /repos/a/b/issues HTTP/1.1") && sent.ends_with(r#"{"title":"It broke"}"#));
    for header in
        [&format!("authorization: Bearer {SECRET}\r\n"), "accept: application/vnd.github+json", "user-agent: "]
    {
        assert!(sent.contains(header), "{sent}");
    }
}

#[tokio::test]
async fn nothing_is_sent_to_a_private_host_or_without_the_right_credential() {
    let site = Site::start();
    let (request, listed) = (request(&site.url(""), "create_issue"), [site.host_port()]);
    let failed_for = |outcome: Outcome, why: &str| matches!(outcome, Outcome::Failed(text) if text.contains(why));
    assert!(failed_for(request.send(Some(&credential(&site.url(""))), reach(&[])).await, "webPrivateHosts"));
    assert!(failed_for(request.send(None, reach(&listed)).await, "no credential"));
    assert!(failed_for(
        request.send(Some(&credential(&site.url("/repos/a/c"))), reach(&listed)).await,
        "no credential"
    ));
    let by_name = site.url("").replace("127.0.0.1", "localhost");
    let outcome = self::request(&by_name, "list_issues").send(Some(&credential(&by_name)), reach(&listed)).await;
    assert!(failed_for(outcome, "webPrivateHosts"));
    assert!(site.requests().is_empty());
}

#[tokio::test]
async fn each_redirect_is_judged_and_carries_the_credential_only_under_its_prefix() {
    let (site, other) = (Site::start(), Site::start());
    site.redirect(ISSUES, "/repos/renamed")
        .redirect("/repos/renamed", "/repos2")
        .redirect("/repos2", other.url("/repos"));
    other.respond("/repos", 200, "text/plain", "there");
    let (request, key) = (request(&site.url(""), "list_issues"), credential(&site.url("/repos")));
    let both = [site.host_port(), other.host_port()];

    assert!(matches!(request.send(Some(&key), reach(&both[..1])).await, Outcome::Failed(_)));
    let stay = Reach { may_visit: &|_| false, ..reach(&both) };
    assert!(matches!(request.send(Some(&key), stay).await, Outcome::Failed(_)));
    assert!(other.requests().is_empty());

    assert_eq!(request.send(Some(&key), reach(&both)).await, done(200, "there"));
    let hops = site.requests().into_iter().skip(6).chain(other.requests());
    assert_eq!(hops.map(|sent| sent.contains(SECRET)).collect::<Vec<_>>(), [true, true, false, false]);

    site.redirect(ISSUES, ISSUES);
    assert_eq!(send(&site, "list_issues").await, Outcome::Failed("it redirects too many times".into()));
}

#[tokio::test]
async fn a_write_is_sent_once_and_its_outcome_is_honest() {
    for (status, is_unknown) in [(303, true), (307, false), (308, false), (422, false), (429, false), (502, true)] {
        let site = Site::start();
        site.raw(ISSUES, redirect(status, "/repos/again"));
        let outcome = send(&site, "create_issue").await;
        assert!(
            matches!((&outcome, is_unknown), (Outcome::Unknown(_), true) | (Outcome::Failed(_), false)),
            "{outcome:?}"
        );
        assert_eq!(site.requests().len(), 1);
    }

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = [listener.local_addr().unwrap().to_string()];
    let origin = format!("http://{}", host[0]);
    let (request, key) = (request(&origin, "create_issue"), credential(&origin));
    let hangs_up = std::thread::spawn(move || listener.accept().unwrap().0.read_exact(&mut [0]).unwrap());
    assert!(matches!(request.send(Some(&key), reach(&host)).await, Outcome::Unknown(_)));
    hangs_up.join().unwrap();
    assert!(matches!(request.send(Some(&key), reach(&host)).await, Outcome::Failed(why) if why.contains("reach")));
}

#[tokio::test]
async fn silence_leaves_a_write_unknown_and_a_read_failed() {
    let site = Site::start();
    site.raw(ISSUES, "");
    let (host, key) = ([site.host_port()], credential(&site.url("")));
    let brief = Reach { timeout: Duration::from_millis(50), ..reach(&host) };
    assert!(matches!(request(&site.url(""), "create_issue").send(Some(&key), brief).await, Outcome::Unknown(_)));
    assert!(matches!(request(&site.url(""), "list_issues").send(Some(&key), brief).await, Outcome::Failed(_)));
}

#[tokio::test]
async fn an_answer_is_bounded_and_never_holds_the_credential() {
    let site = Site::start();
    site.respond(ISSUES, 200, "application/json", r#"{"title": "tok\/en\u002b123"}"#);
    assert_eq!(send(&site, "list_issues").await, done(200, json!({"title": "[secret]"})));
    site.respond(ISSUES, 401, "text/plain", format!("{SECRET} tok%2Fen%2B123"));
    assert_eq!(send(&site, "list_issues").await, Outcome::Failed("HTTP 401 Unauthorized: [secret] [secret]".into()));

    // It promises more than it sends, so reading to the end would never finish.
    site.raw(ISSUES, format!("HTTP/1.1 200 \r\ncontent-length: 999999999\r\n\r\n{}", "x".repeat(5_100_000)));
    let expected = format!("{}\n[cut: this is not the whole answer]", "x".repeat(100_000));
    assert!(send(&site, "create_issue").await == done(200, expected));
}
