//! Live model lists, and finding local servers.

use std::time::Duration;

use reins_models::Backend;
use reins_testkit::{ModelServer, Step};
use serde_json::{Value, json};

use crate::fixtures::models;

fn serving(backend: Backend, pages: &[(&str, Value)]) -> ModelServer {
    let server = ModelServer::start(backend, []);
    for (path, page) in pages {
        server.route(path, Step::status(200, page));
    }
    server
}

async fn listed(server: ModelServer) -> Vec<(String, Option<u32>)> {
    let models = models().list(&server.endpoint()).await.unwrap();
    assert!(server.requests().is_empty() && server.violations().is_empty());
    models.into_iter().map(|model| (model.id, model.context_tokens)).collect()
}

#[tokio::test]
async fn lists_hold_chat_models_with_their_usable_context() {
    let openai = json!({ "data": [
        { "id": "text-embedding-3-small" }, { "id": "o1", "shutdown_date": "2020-01-01" },
        { "id": "gpt-4o", "shutdown_date": "2999-01-01" },
    ] });
    let llama = json!({ "default_generation_settings": { "n_ctx": 4096 } });
    let studio =
        json!({ "models": [{ "key": "scripted", "loaded_instances": [{ "config": { "context_length": 8000 } }] }] });
    for (server, id, context) in [
        (serving(Backend::Anthropic, &[]), "scripted", Some(200_000)),
        (serving(Backend::Gemini, &[]), "scripted", None),
        (serving(Backend::Ollama, &[]), "scripted", Some(16_384)),
        (serving(Backend::Openai, &[("/v1/models", openai)]), "gpt-4o", Some(128_000)),
        (serving(Backend::OpenaiCompatible, &[("/props", llama)]), "scripted", Some(4096)),
        (serving(Backend::OpenaiCompatible, &[("/api/v1/models", studio)]), "scripted", Some(8000)),
    ] {
        assert_eq!(listed(server).await, [(id.to_owned(), context)]);
    }
    assert!(listed(serving(Backend::Proxy, &[])).await.contains(&("claude-sonnet-5-6".into(), Some(1_000_000))));
    assert_eq!(listed(serving(Backend::ClaudeCli, &[])).await[0].0, "sonnet");
}

#[tokio::test]
async fn discovery_keeps_only_model_servers_that_answer() {
    let (ollama, llama) = (serving(Backend::Ollama, &[]), serving(Backend::OpenaiCompatible, &[]));
    let website = serving(Backend::OpenaiCompatible, &[("/v1/models", json!({ "hello": "world" }))]);
    let silent = serving(Backend::OpenaiCompatible, &[]);
    silent.route("/v1/models", Step::raw("").delayed(Duration::from_secs(600)));
    let addresses = [&silent, &ollama, &website, &llama].map(ModelServer::base_url);
    let places = [
        ("Silent", Backend::OpenaiCompatible, &*addresses[0]),
        ("Ollama", Backend::Ollama, &addresses[1]),
        ("Website", Backend::OpenaiCompatible, &addresses[2]),
        ("llama.cpp", Backend::OpenaiCompatible, &addresses[3]),
    ];
    let found = models().discover_at(&places).await;
    let found: Vec<_> = found.iter().map(|server| (&*server.label, &server.address, &*server.models[0].id)).collect();
    assert_eq!(found, [("Ollama", &addresses[1], "scripted"), ("llama.cpp", &addresses[3], "scripted")]);
}
