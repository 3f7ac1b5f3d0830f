//! What every back end must do alike.

use reins_models::{Arguments, ErrorKind, Stop};
use reins_testkit::{ModelServer, Step};
use serde_json::json;

use crate::fixtures::{HTTP, ask, go_on, models, request, send};

fn rich_step() -> Step {
    Step::calls([("read_file", json!({ "path": "naïve 日本.txt" })), ("read_file", json!({}))])
        .with_thinking("Let me see… 🤔")
        .with_text("Reading 日本語 now 🎉\n")
        .with_usage(120, 30)
}

#[tokio::test]
async fn a_reply_arrives_whole_however_the_stream_is_split() {
    for backend in HTTP {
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
    for backend in HTTP {
        let server =
            ModelServer::start(backend, [rich_step(), Step::text("Done").with_thinking("Hm"), Step::text("Ok")]);
        let mut request = request(server.model());
        for _ in 0..3 {
            let reply = send(&server.endpoint(), &request).await.unwrap();
            go_on(&mut request, reply);
        }
        let last = server.requests().pop().unwrap();
        assert_eq!((last.system(), last.tool_names()), ("Be brief.".into(), vec!["read_file".into()]), "{backend:?}");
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
        assert!(!models().list(&server.endpoint()).await.unwrap().is_empty(), "{backend:?}");
    }
}
