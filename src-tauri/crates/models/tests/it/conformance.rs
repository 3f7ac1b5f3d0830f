//! What every back end must do alike.

use std::time::Duration;

use reins_models::{Arguments, Backend, ErrorKind, Message, Stop};
use reins_testkit::{ModelServer, Step};
use serde_json::json;

use crate::fixtures::{HTTP, ask, every_backend, go_on, models, request, send};

fn rich_step() -> Step {
    Step::calls([("read_file", json!({ "path": "naïve 日本.txt" })), ("read_file", json!({}))])
        .with_thinking("Let me see… 🤔")
        .with_text("Reading 日本語 now 🎉\n")
        .with_usage(120, 30)
}

#[tokio::test]
async fn a_reply_arrives_whole_however_the_stream_is_split() {
    for backend in every_backend() {
        for step in [rich_step(), rich_step().chunked(1), rich_step().chunked(7), rich_step().chunked(1 << 20)] {
            let reply = ask(backend, step).await.unwrap();
            assert_eq!((&*reply.text, &*reply.thinking), ("Reading 日本語 now 🎉\n", "Let me see… 🤔"), "{backend:?}");
            let calls: Vec<_> = reply.calls.iter().map(|call| (&*call.name, call.arguments.clone())).collect();
            let expected = [r#"{"path":"naïve 日本.txt"}"#, "{}"].map(|raw| ("read_file", Arguments::parse(raw)));
            assert_eq!(calls, expected, "{backend:?}");
            assert_ne!(reply.calls[0].id, reply.calls[1].id);
            let usage = reply.usage.unwrap();
            assert_eq!((reply.stop, usage.input_tokens, usage.output_tokens), (Stop::Finished, 120, 30), "{backend:?}");
        }
    }
}

#[tokio::test]
async fn a_tool_round_replays_validly() {
    for backend in every_backend() {
        let server =
            ModelServer::start(backend, [rich_step(), Step::text("Done").with_thinking("Hm"), Step::text("Ok")]);
        let mut request = request(server.model());
        for _ in 0..3 {
            let reply = send(&server.endpoint(), &request).await.unwrap();
            go_on(&mut request, reply);
        }
        let last = server.requests().pop().unwrap();
        assert!(last.system().starts_with("Be brief."), "{backend:?}");
        assert_eq!(last.tool_names(), ["read_file"], "{backend:?}");
        assert_eq!(last.user_texts(), ["Hello", "More"], "{backend:?}");
        assert_eq!(last.tool_results(), ["contents", "contents"], "{backend:?}");
    }
}

#[tokio::test]
async fn a_wrong_key_is_named_and_never_echoed() {
    for backend in HTTP {
        let server = ModelServer::start(backend, []);
        let wrong = server.endpoint();
        server.require_key("right-key");
        let error = send(&wrong, &request(server.model())).await.unwrap_err();
        assert_eq!((error.kind, error.retryable), (ErrorKind::Auth, false), "{backend:?}");
        assert!(error.message.contains("did not accept") && !error.message.contains("scripted-key"), "{error}");
        assert_eq!(models().list(&wrong).await.unwrap_err().kind, ErrorKind::Auth, "{backend:?}");
        assert!(!models().list(&server.endpoint()).await.unwrap().is_empty(), "{backend:?}");
    }
}

#[tokio::test]
async fn a_stream_without_its_terminal_event_is_a_failure() {
    for backend in every_backend() {
        let error = ask(backend, rich_step().broken_off()).await.unwrap_err();
        assert_eq!((error.kind, error.retryable), (ErrorKind::Unavailable, true), "{backend:?}");
    }
}

#[tokio::test]
async fn silence_times_out_before_or_during_a_reply() {
    for backend in every_backend() {
        for step in [Step::text("Hm").hanging(), Step::text("Late").delayed(Duration::from_secs(600))] {
            let server = ModelServer::start(backend, [step]);
            let models = models().with_stall_timeout(Duration::from_millis(40));
            let error = models.stream(&server.endpoint(), &request(server.model()), &mut |_| {}).await.unwrap_err();
            assert_eq!((error.kind, error.retryable), (ErrorKind::Stalled, true), "{backend:?}");
        }
    }
}

#[tokio::test]
async fn arguments_are_repaired_but_never_completed() {
    let object = |value: serde_json::Value| Arguments::Object(value.as_object().unwrap().clone());
    let cut = r#"{"path": "a.t"#;
    for backend in every_backend() {
        let call = |raw: &str| Step::raw_call("read_file", raw);
        for (step, expected) in [
            (call(""), object(json!({}))),
            (call(r#""{\"path\":\"a\"}""#), object(json!({ "path": "a" }))),
            (call(r#"{"path":"[1]","lines":"[1]"}"#), object(json!({ "path": "[1]", "lines": [1] }))),
            (call(cut).at_output_limit(), Arguments::Unreadable(cut.into())),
            (call("").at_output_limit(), Arguments::Unreadable(String::new())),
        ] {
            assert_eq!(ask(backend, step).await.unwrap().calls[0].arguments, expected, "{backend:?}");
        }
        assert_eq!(ask(backend, Step::text("And so").at_output_limit()).await.unwrap().stop, Stop::OutputLimit);
    }
}

#[tokio::test]
async fn servers_refuse_a_call_without_a_result_and_a_trailing_reply() {
    for backend in every_backend() {
        for (step, violation) in [(rich_step(), "has no result"), (Step::text("Hi"), "must not end with")] {
            let server = ModelServer::start(backend, [step]);
            let mut request = request(server.model());
            let reply = send(&server.endpoint(), &request).await.unwrap();
            request.messages.push(Message::Assistant { text: reply.text, calls: reply.calls, native: reply.native });
            let error = send(&server.endpoint(), &request).await.unwrap_err();
            assert_eq!((error.kind, error.retryable), (ErrorKind::Rejected, false), "{backend:?}");
            assert!(error.message.contains(violation) && server.violations()[0].contains(violation), "{error}");
        }
    }
}

#[tokio::test]
async fn the_futures_can_move_between_threads_and_builtin_is_refused() {
    let endpoint = reins_models::Endpoint { backend: Backend::Builtin, address: String::new(), key: None };
    let calls = tokio::spawn(async move {
        let models = models();
        assert_eq!(models.discover_at(&[]).await, []);
        assert!(models.refresh_catalog(Some("not a URL")).await.is_err());
        (models.list(&endpoint).await.unwrap_err(), send(&endpoint, &request("any")).await.unwrap_err())
    });
    let (listing, call) = calls.await.unwrap();
    assert_eq!((listing.kind, call.kind), (ErrorKind::Rejected, ErrorKind::Rejected));
}
