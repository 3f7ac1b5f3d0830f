//! History goes back to a provider valid, whole, and with its prefix unchanged.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use reins_models::{Arguments, Backend, ErrorKind, Message, ToolCall, ToolResult};
use reins_testkit::{ModelServer, Step};
use serde_json::{Value, json};

use crate::fixtures::{HTTP, body_sent, every_backend, go_on, request, send};

fn thoughtful_call() -> Step {
    Step::call("read_file", json!({ "path": "a" })).with_thinking("A private thought")
}

#[tokio::test]
async fn a_conversation_can_move_between_any_two_back_ends_and_back() {
    let servers: Vec<_> = every_backend().map(|b| ModelServer::responding(b, |_| thoughtful_call())).collect();
    for first in &servers {
        for second in &servers {
            let mut request = request("");
            for server in [first, second, first] {
                request.model = server.model().into();
                let reply = send(&server.endpoint(), &request).await.unwrap();
                go_on(&mut request, reply);
            }
            if first.base_url() != second.base_url() {
                assert!(!second.requests().pop().unwrap().raw.contains("private"));
            }
        }
    }
}

#[tokio::test]
async fn thinking_returns_to_the_model_that_made_it() {
    for backend in HTTP {
        let server = ModelServer::responding(backend, |_| thoughtful_call());
        let mut request = request(server.model());
        let reply = send(&server.endpoint(), &request).await.unwrap();
        go_on(&mut request, reply);
        send(&server.endpoint(), &request).await.unwrap();
        request.model.push_str("-other");
        send(&server.endpoint(), &request).await.unwrap();
        let proof = if backend == Backend::Gemini { "\"thought_signature\":\"sig" } else { "A private thought" };
        let replayed: Vec<bool> = server.requests().iter().map(|seen| seen.raw.contains(proof)).collect();
        assert_eq!(replayed, [false, true, false], "{backend:?}");
    }
}

#[tokio::test]
async fn a_changed_prefix_under_signed_thinking_is_refused_and_explained() {
    let server = ModelServer::responding(Backend::Anthropic, |_| thoughtful_call());
    let mut request = request("claude-sonnet-5-6");
    let reply = send(&server.endpoint(), &request).await.unwrap();
    go_on(&mut request, reply);
    request.system.push_str(" It is Tuesday.");
    let error = send(&server.endpoint(), &request).await.unwrap_err();
    assert_eq!((error.kind, error.retryable), (ErrorKind::Rejected, false));
    assert!(error.message.contains("start a new conversation"), "{error}");
}

#[tokio::test]
async fn a_failed_result_is_marked_in_every_protocol() {
    let mut request = request("claude-any");
    request.messages.extend(round("", vec![("id".into(), "read_file".into(), "no such file".into(), true)]));
    for backend in every_backend() {
        let body = body_sent(backend, &request).await.to_string();
        assert!(body.contains("Error: no such file") || body.contains("\"is_error\":true"), "{body}");
    }
}

/// A reply with its results, from each call's id, name, result and whether it failed.
fn round(text: &str, calls: Vec<(String, String, String, bool)>) -> Vec<Message> {
    let (calls, results): (Vec<_>, Vec<_>) = (calls.into_iter())
        .map(|(id, name, content, is_error)| {
            let arguments = Arguments::parse(if is_error { "{\"cut" } else { "{}" });
            let result = ToolResult { call_id: id.clone(), name: name.clone(), content, is_error };
            (ToolCall { id, name, arguments }, result)
        })
        .unzip();
    let next = if results.is_empty() { Message::User("Next".into()) } else { Message::ToolResults(results) };
    vec![Message::Assistant { text: text.into(), calls, native: None }, next]
}

#[test]
fn any_history_is_accepted_and_keeps_its_prefix_as_it_grows() {
    let words = || prop::sample::select(vec!["", " \n", "plain", "日本 \"quoted\"\n"]).prop_map(String::from);
    let id = prop::sample::select(vec!["a".into(), "call00001".into(), "functions.read:0".into(), "x".repeat(80)]);
    let name = prop::sample::select(vec!["read_file", "no such.tool"]).prop_map(String::from);
    let calls = prop::collection::vec((id, name, words(), any::<bool>()), 0..3);
    let part = prop_oneof![
        words().prop_map(|text| vec![Message::User(text)]),
        (words(), calls).prop_map(|(text, calls)| round(&text, calls)),
    ];
    let servers = HTTP.map(|backend| ModelServer::responding(backend, |_| Step::text("Ok")));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let config = Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(part, 0..7), |parts| {
        for server in &servers {
            let mut request = request(server.model());
            request.messages.extend(parts.concat());
            let mut sent: Vec<Vec<Value>> = Vec::new();
            for _ in 0..2 {
                let reply = runtime.block_on(send(&server.endpoint(), &request))?;
                go_on(&mut request, reply);
                let body = server.requests().pop().unwrap().body;
                sent.push(body.get("input").unwrap_or(&body["messages"]).as_array().unwrap().clone());
            }
            prop_assert!(sent[1].starts_with(&sent[0]));
        }
        Ok(())
    });
    outcome.unwrap();
}
