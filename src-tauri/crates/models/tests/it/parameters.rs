//! Each model gets the parameters that it takes, at the address that the user meant.

use reins_models::{Backend, Endpoint, Request};
use reins_testkit::{ModelServer, Step};
use serde_json::{Value, json};

use crate::fixtures::{body_sent, request, send};

#[tokio::test]
async fn parameters_follow_the_model() {
    use Backend::*;
    let cache = json!({ "type": "ephemeral" });
    for (backend, model, field, expected) in [
        (Anthropic, "claude-sonnet-5-6", "/thinking", json!({ "type": "adaptive", "display": "summarized" })),
        (Anthropic, "claude-opus-5", "/thinking/type", json!("adaptive")),
        (Anthropic, "claude-sonnet-4-6", "/thinking", json!({ "type": "adaptive" })),
        (Anthropic, "claude-haiku-4-5-20251001", "/thinking", Value::Null),
        (Anthropic, "claude-sonnet-4-20250514", "/thinking", Value::Null),
        (Anthropic, "glm-5.2", "/thinking", Value::Null),
        (Anthropic, "claude-sonnet-5-6", "/cache_control", cache.clone()),
        (Anthropic, "claude-sonnet-5-6", "/system/0/cache_control", cache.clone()),
        (Openai, "gpt-6.1-terra", "/reasoning", json!({ "summary": "auto" })),
        (Openai, "gpt-4.1", "/reasoning", Value::Null),
        (Openai, "gpt-4.1", "/max_output_tokens", json!(16)),
        (Openrouter, "anthropic/claude-sonnet-5.6", "/cache_control", cache.clone()),
        (Openrouter, "openrouter/auto", "/plugins/0/enabled", json!(false)),
        (Gemini, "gemini-3.8-flash", "/extra_body/google/thinking_config/include_thoughts", json!(true)),
        (Gemini, "gemma-4-31b-it", "/extra_body", Value::Null),
        (OpenaiCompatible, "claude-sonnet-5-6", "/max_tokens", json!(8)),
        (Ollama, "scripted", "/options", json!({ "num_ctx": 16_384, "num_predict": 8 })),
        (Ollama, "scripted", "/think", json!(true)),
        (Proxy, "claude-sonnet-5-6", "/cache_control", cache),
        (Proxy, "gpt-6.1-terra", "/max_completion_tokens", json!(8)),
        (Proxy, "gpt-4.1", "/reasoning_effort", Value::Null),
    ] {
        let body = body_sent(backend, &Request { max_output_tokens: Some(8), ..request(model) }).await;
        assert_eq!(body.pointer(field).unwrap_or(&Value::Null), &expected, "{backend:?} {model} {field}");
    }
}

#[tokio::test]
async fn ollama_gets_a_context_that_the_model_can_hold() {
    for (parameters, trained, loaded, expected) in [
        ("", 8192, 0, 8192),
        ("stop x\nnum_ctx   6000", 99_000, 0, 6000),
        ("", 99_000, 65_536, 65_536),
        ("", 99_000, 4096, 16_384),
    ] {
        let server = ModelServer::start(Backend::Ollama, [Step::text("Ok")]);
        let info = json!({ "general.architecture": "q", "q.context_length": trained });
        server.route("/api/show", Step::status(200, json!({ "parameters": parameters, "model_info": info })));
        server.route(
            "/api/ps",
            Step::status(200, json!({ "models": [{ "name": "m:latest", "context_length": loaded }] })),
        );
        send(&server.endpoint(), &request("m")).await.unwrap();
        let body = &server.requests()[0].body;
        assert_eq!((&body["options"]["num_ctx"], body.get("think")), (&json!(expected), None));
    }
}

#[tokio::test]
async fn an_address_may_be_written_several_ways() {
    for (backend, paths) in [
        (Backend::Anthropic, &["", "/", "/v1", "/v1/"][..]),
        (Backend::Ollama, &["", "/", "/v1"]),
        (Backend::OpenaiCompatible, &["/v1/", "/v1?api-version=1"]),
    ] {
        let server = ModelServer::responding(backend, |_| Step::text("Ok"));
        for path in paths {
            let address = format!("{}{path}", server.base_url().trim_end_matches("/v1"));
            assert_eq!(send(&Endpoint { address, ..server.endpoint() }, &request("m")).await.unwrap().text, "Ok");
        }
    }
}
