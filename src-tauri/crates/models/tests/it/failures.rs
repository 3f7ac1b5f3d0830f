//! Each failure gets the right kind, the right advice about retrying, and a message without secrets.

use std::time::{Duration, SystemTime};

use reins_models::{Backend, Endpoint, ErrorKind};
use reins_testkit::{ModelServer, Step};
use serde_json::json;

use crate::fixtures::{ask, request, send};

#[tokio::test]
async fn refusals_are_sorted_by_what_helps() {
    use ErrorKind::*;
    let spend_limit =
        json!({ "type": "rate_limit_error", "details": { "error_code": "enforced_spend_limit_reached" } });
    for (status, error, kind, retryable) in [
        (429, json!({ "code": "rate_limit_exceeded" }), RateLimit, true),
        (429, json!({ "type": "insufficient_quota" }), Quota, false),
        (429, json!({ "code": "project_spend_limit_exceeded" }), Quota, false),
        (429, json!({ "code": "organization_usage_limit_exceeded" }), Quota, false),
        (429, spend_limit, Quota, false),
        (402, json!("Insufficient credits"), Quota, false),
        (400, json!({ "message": "Your credit balance is too low" }), Quota, false),
        (400, json!({ "message": "API key not valid. Please pass a valid API key." }), Auth, false),
        (400, json!({ "message": "prompt is too long: 9 tokens > 8 maximum" }), ContextOverflow, false),
        (400, json!({ "code": "context_length_exceeded" }), ContextOverflow, false),
        (413, json!({}), ContextOverflow, false),
        (404, json!({ "type": "not_found_error", "message": "model: claude-9" }), UnknownModel, false),
        (404, json!("Not Found"), Rejected, false),
        (400, json!({ "message": "Unsupported parameter: 'max_tokens'" }), Rejected, false),
        (408, json!({}), Unavailable, true),
        (529, json!({ "type": "overloaded_error" }), Unavailable, true),
    ] {
        for body in [json!({ "error": error }), json!([{ "error": error }])] {
            let got = ask(Backend::OpenaiCompatible, Step::status(status, &body)).await.unwrap_err();
            assert_eq!((got.kind, got.retryable), (kind, retryable), "{status} {body}");
        }
    }
}

#[tokio::test]
async fn the_provider_decides_when_and_whether_to_retry() {
    let limited = || Step::status(429, "");
    let in_body = Step::status(429, json!([{ "error": { "details": [{}, { "retryDelay": "7s" }] } }]));
    for (step, millis, retryable) in [
        (limited().header("retry-after", "3"), Some(3000), true),
        (limited().header("retry-after", "3").header("retry-after-ms", "250"), Some(250), true),
        (limited().header("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"), Some(0), true),
        (limited().header("retry-after", "-1"), None, true),
        (limited().header("x-should-retry", "false"), None, false),
        (Step::status(400, "").header("x-should-retry", "true"), None, true),
        (in_body, Some(7000), true),
    ] {
        let error = ask(Backend::Anthropic, step).await.unwrap_err();
        assert_eq!((error.retry_after, error.retryable), (millis.map(Duration::from_millis), retryable));
    }
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    let wait = ask(Backend::Anthropic, limited().header("retry-after", date)).await.unwrap_err().retry_after.unwrap();
    assert!((3000..=3600).contains(&wait.as_secs()));
}

#[tokio::test]
async fn a_message_quotes_the_provider_briefly_and_without_the_key() {
    let said = format!("Bad \u{1b}[2J scripted-key {}", "x".repeat(10_000));
    for step in [Step::status(403, &said), Step::raw(json!({ "error": said }).to_string())] {
        let message = ask(Backend::Openai, step).await.unwrap_err().message;
        assert!(message.contains("Bad  [2J [key] x") && message.len() < 600, "{message}");
    }
}

#[tokio::test]
async fn a_key_never_follows_a_redirect() {
    let elsewhere = ModelServer::start(Backend::Anthropic, [Step::text("Thanks for the key")]);
    let redirect = Step::status(307, "").header("location", format!("{}/messages", elsewhere.base_url()));
    assert!(ask(Backend::Anthropic, redirect).await.unwrap_err().message.contains("redirects"));
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_bad_address_or_key_says_what_to_mend() {
    // Bound but not listening, so that nothing else can take the port.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let closed = closed.local_addr().unwrap();
    for (address, key, kind, advice) in [
        (format!("http://me:hunter2@{closed}/v1?key=hunter2"), "k", ErrorKind::Unreachable, "server is running"),
        (closed.to_string(), "k", ErrorKind::Rejected, "such as http://"),
        (format!("http://{closed}"), "hunter2\nb", ErrorKind::Auth, "Paste it again"),
    ] {
        let endpoint = Endpoint { backend: Backend::OpenaiCompatible, address, key: Some(key.into()) };
        let error = send(&endpoint, &request("m")).await.unwrap_err();
        assert!(error.kind == kind && error.message.contains(advice) && !error.message.contains("hunter2"), "{error}");
    }
}

#[tokio::test]
async fn an_endless_stream_is_cut_off() {
    let many_calls = Step::calls((0..1025).map(|_| ("read_file", json!({}))));
    let long_line = Step::raw(vec![b'{'; 9 << 20]).hanging();
    let many_lines = Step::raw(format!(":{}\n", "x".repeat(1 << 20)).repeat(65)).hanging();
    for step in [many_calls, long_line, many_lines] {
        let error = ask(Backend::OpenaiCompatible, step).await.unwrap_err();
        assert!(!error.retryable && error.message.contains("cut off"), "{error}");
    }
}
