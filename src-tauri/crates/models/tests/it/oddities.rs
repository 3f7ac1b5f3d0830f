//! Streams that real servers send and that clients have broken on, each delivered a byte at a time.

use reins_models::{Arguments, Backend, ErrorKind, Reply, Stop, Usage};
use reins_testkit::{ModelServer, Step};
use serde_json::{Value, json};

use crate::fixtures::{HTTP, ask, go_on, request, send, sse};

fn chunk(delta: Value) -> Value {
    json!({ "choices": [{ "delta": delta }] })
}

fn finish(reason: &str) -> Value {
    json!({ "choices": [{ "delta": {}, "finish_reason": reason }] })
}

/// The reply, and the body of the request that replays it.
async fn replayed(backend: Backend, model: &str, step: Step) -> (Reply, Value) {
    let server = ModelServer::start(backend, [step, Step::text("Ok")]);
    let mut request = request(model);
    let reply = send(&server.endpoint(), &request).await.unwrap();
    go_on(&mut request, reply.clone());
    send(&server.endpoint(), &request).await.unwrap();
    (reply, server.requests().remove(1).body)
}

#[tokio::test]
async fn a_tool_index_is_only_a_label() {
    let piece = |index: Option<u8>, id: Option<&str>, name: Option<&str>, arguments: Value| {
        chunk(
            json!({ "tool_calls": [{ "index": index, "id": id, "function": { "name": name, "arguments": arguments } }] }),
        )
    };
    let start = |index, id, name| piece(index, id, Some(name), "{\"n\":".into());
    let end = |index, rest: &str| piece(index, None, None, rest.into());
    let in_turn = |a, b| vec![start(a, Some("1"), "a"), end(a, "1}"), start(b, Some("2"), "b"), end(b, "2}")];
    let (zero, one) = (Some(0), Some(1));
    for pieces in [
        in_turn(None, None),
        in_turn(one, Some(2)),
        in_turn(zero, zero),
        vec![start(zero, Some("1"), "a"), start(one, Some("2"), "b"), end(zero, "1}"), end(one, "2}")],
        vec![start(None, None, "a"), end(None, "1}"), start(None, None, "b"), end(None, "2}")],
        vec![
            start(zero, Some("1"), "a"),
            piece(zero, Some("1"), Some("a"), "1}".into()),
            start(one, Some("1"), "b"),
            end(one, "2}"),
        ],
        vec![piece(zero, None, Some("a"), json!({ "n": 1 })), piece(zero, None, Some("b"), json!({ "n": 2 }))],
    ] {
        let reply = ask(Backend::OpenaiCompatible, sse([pieces.clone(), vec![finish("stop")]].concat())).await.unwrap();
        let calls: Vec<_> = reply.calls.iter().map(|call| (&*call.name, call.arguments.clone())).collect();
        assert_eq!(calls, [("a", Arguments::parse("{\"n\":1}")), ("b", Arguments::parse("{\"n\":2}"))], "{pieces:?}");
        assert!(!reply.calls[0].id.is_empty() && reply.calls[0].id != reply.calls[1].id);
    }
}

#[tokio::test]
async fn an_error_under_status_200_fails_the_call() {
    let overloaded = json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } });
    let overflow = json!({ "code": 400, "type": "exceed_context_size_error", "message": "too big" });
    for backend in HTTP {
        for (step, kind) in [
            (sse([chunk(json!({ "content": "Half" })), overloaded.clone(), finish("stop")]), ErrorKind::Unavailable),
            (Step::raw(format!("{:#}", json!({ "error": overflow }))), ErrorKind::ContextOverflow),
            (Step::raw(format!("error: {overflow}\n\n")), ErrorKind::ContextOverflow),
            (Step::raw(r#"[{"error":{"code":429,"message":"Slow"}}]"#), ErrorKind::RateLimit),
            (sse([json!({ "error": { "code": 402, "message": "Pay" } })]), ErrorKind::Quota),
            (Step::raw("{\"error\":\"the input length exceeds the context length\"}\n"), ErrorKind::ContextOverflow),
            (Step::raw("<html>\n<body>Sign in to the Wi-Fi</body>\n</html>"), ErrorKind::Rejected),
            (Step::raw("data: [DONE]\n\n"), ErrorKind::Rejected),
            (Step::raw(""), ErrorKind::Unavailable),
        ] {
            assert_eq!(ask(backend, step.clone().chunked(1)).await.unwrap_err().kind, kind, "{backend:?} {step:?}");
        }
    }
    let failed = json!({ "type": "response.failed", "response": { "error": { "code": "rate_limit_exceeded" } } });
    let broke = json!({ "type": "error", "code": "insufficient_quota", "message": "None left" });
    let unfit = json!({ "type": "message_delta", "delta": { "stop_reason": "schema_enforcement_failed" } });
    for (backend, event, kind) in [
        (Backend::Openai, failed, ErrorKind::RateLimit),
        (Backend::Openai, broke, ErrorKind::Quota),
        (Backend::Openrouter, finish("error"), ErrorKind::Unavailable),
        (Backend::Anthropic, unfit, ErrorKind::Unavailable),
    ] {
        assert_eq!(ask(backend, sse([event, json!({ "type": "message_stop" })])).await.unwrap_err().kind, kind);
    }
}

#[tokio::test]
async fn framing_may_vary() {
    for stream in [
        "\u{feff}: ping\r\nnew-field: 1\r\n\r\ndata:{\"choices\":[{\"delta\":{\"content\":\"Hi\"}}],\"new\":1}\r\n\r\ndata: [DONE]",
        "data: {\"choices\":\ndata: [{\"delta\":{\"content\":\"Hi\"},\"finish_reason\":\"new_reason\"}]}\n\n",
        "{\n \"choices\": [{\n  \"message\": {\"content\": \"Hi\"},\n  \"finish_reason\": \"stop\"\n }]\n}",
    ] {
        let reply = ask(Backend::OpenaiCompatible, Step::raw(stream).chunked(1)).await.unwrap();
        assert_eq!((&*reply.text, reply.stop, reply.usage), ("Hi", Stop::Finished, None));
    }
}

#[tokio::test]
async fn thinking_blocks_replay_in_order_even_when_empty_or_redacted() {
    let blocks = [
        json!({ "type": "thinking", "thinking": "One", "signature": "raw1" }),
        json!({ "type": "redacted_thinking", "data": "opaque" }),
        json!({ "type": "tool_use", "id": "toolu_1", "name": "read_file", "input": { "path": "a" } }),
        json!({ "type": "thinking", "thinking": "", "signature": "raw2" }),
        json!({ "type": "text", "text": "Hi" }),
    ];
    let starts = (blocks.iter().enumerate())
        .map(|(index, block)| json!({ "type": "content_block_start", "index": index, "content_block": block }));
    let (_, body) = replayed(Backend::Anthropic, "m", sse(starts.chain([json!({ "type": "message_stop" })]))).await;
    assert_eq!(body["messages"][1]["content"], json!(blocks));
}

#[tokio::test]
async fn openrouter_fragments_merge_within_a_block_only() {
    let detail = |detail: Value| chunk(json!({ "reasoning_details": [detail] }));
    let words = |field: &str, value: &str| json!({ "type": "reasoning.text", "index": 0, field: value });
    let sealed = json!({ "type": "reasoning.encrypted", "index": 0, "data": "opaque" });
    let pieces = [words("text", "A"), words("text", "B"), words("signature", "raw1"), sealed.clone(), sealed.clone()];
    let (reply, body) = replayed(
        Backend::Openrouter,
        "m",
        sse(pieces.map(detail).into_iter().chain([chunk(json!({ "content": "Hi" })), finish("stop")])),
    )
    .await;
    let merged = json!({ "type": "reasoning.text", "index": 0, "text": "AB", "signature": "raw1" });
    assert_eq!((&*reply.thinking, &body["messages"][2]["reasoning_details"]), ("AB", &json!([merged, sealed, sealed])));
}

#[tokio::test]
async fn deepseek_gets_reasoning_content_on_every_tool_turn() {
    for thinking in ["Think first", ""] {
        let step = Step::call("read_file", json!({})).with_thinking(thinking);
        let (_, body) = replayed(Backend::OpenaiCompatible, "deepseek-v4-pro", step).await;
        assert_eq!(body["messages"][2]["reasoning_content"], thinking);
    }
}

#[tokio::test]
async fn a_reasoning_item_without_its_content_is_left_out() {
    let done = |item: Value| json!({ "type": "response.output_item.done", "item": item });
    let call = json!({ "type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "a", "arguments": "{}" });
    let events =
        [done(json!({ "type": "reasoning", "id": "rs_1" })), done(call), json!({ "type": "response.completed" })];
    let (_, body) = replayed(Backend::Openai, "gpt-6-luna", sse(events)).await;
    assert_eq!(
        body["input"][1],
        json!({ "type": "function_call", "call_id": "call_1", "name": "a", "arguments": "{}" })
    );

    let (_, body) = replayed(Backend::Openai, "gpt-6-luna", Step::text("Hi").with_thinking("Hm")).await;
    assert_eq!((&body["input"][1]["type"], &body["input"][2]["phase"]), (&json!("reasoning"), &json!("final_answer")));
}

#[tokio::test]
async fn usage_means_the_same_everywhere() {
    let counts = json!({ "input_tokens": 10, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20, "output_tokens": 1 });
    let anthropic = vec![
        json!({ "type": "message_start", "message": { "usage": counts } }),
        json!({ "type": "message_delta", "usage": { "cache_read_input_tokens": null, "output_tokens": 9 } }),
        json!({ "type": "message_stop" }),
    ];
    let details = json!({ "cached_tokens": 70, "cache_write_tokens": 20 });
    let counts = json!({ "input_tokens": 100, "input_tokens_details": details, "output_tokens": 9 });
    let responses = vec![json!({ "type": "response.completed", "response": { "usage": counts } })];
    let chat = |mut usage: Value| {
        (usage["prompt_tokens"], usage["prompt_tokens_details"]) = (100.into(), details.clone());
        vec![finish("stop"), json!({ "choices": [], "usage": usage })]
    };
    for (backend, events, reported_usd) in [
        (Backend::Anthropic, anthropic, None),
        (Backend::Openai, responses, None),
        (Backend::Openrouter, chat(json!({ "completion_tokens": 9, "cost": 0.25 })), Some(0.25)),
        (Backend::Gemini, chat(json!({ "completion_tokens": 2, "total_tokens": 109 })), None),
    ] {
        let usage =
            Usage { input_tokens: 100, cache_read_tokens: 70, cache_write_tokens: 20, output_tokens: 9, reported_usd };
        assert_eq!(ask(backend, sse(events)).await.unwrap().usage, Some(usage), "{backend:?}");
    }
}

#[tokio::test]
async fn a_refusal_carries_no_calls() {
    let call = json!({ "type": "tool_use", "id": "1", "name": "a", "function": { "name": "a" } });
    let anthropic = vec![
        json!({ "type": "content_block_start", "index": 0, "content_block": call }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "refusal" } }),
        json!({ "type": "message_stop" }),
    ];
    for (backend, events) in [
        (Backend::Anthropic, anthropic),
        (Backend::Gemini, vec![chunk(json!({ "tool_calls": [call] })), finish("content_filter")]),
        (Backend::Openai, vec![json!({ "type": "response.refusal.delta" }), json!({ "type": "response.completed" })]),
    ] {
        let reply = ask(backend, sse(events)).await.unwrap();
        assert_eq!((reply.stop, reply.calls), (Stop::Refused, vec![]), "{backend:?}");
    }
}
