//! Prices: right where known, and unknown otherwise.

use reins_models::{Backend, Endpoint, Models, Usage};
use reins_testkit::{ModelServer, Step, TempHome};
use serde_json::json;

use crate::fixtures::models;

fn usage(input_tokens: u32, cache_read_tokens: u32, cache_write_tokens: u32, output_tokens: u32) -> Usage {
    Usage { input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, reported_usd: None }
}

/// In millionths of a dollar. The address is only read, never contacted.
fn cost(models: &Models, backend: Backend, address: &str, model: &str, usage: Usage) -> Option<u64> {
    let endpoint = Endpoint { backend, address: address.into(), key: None };
    models.cost_usd(&endpoint, model, &usage).map(|usd| (usd * 1e6).round() as u64)
}

#[test]
fn the_snapshot_prices_caches_and_tiers() {
    let cost = |model, usage| cost(&models(), Backend::Anthropic, "", model, usage);
    assert_eq!(cost("claude-sonnet-5-6", usage(1000, 700, 200, 50)), Some(200 + 70 + 500 + 500));
    assert_eq!(cost("claude-sonnet-5-6-20261221", usage(1000, 0, 0, 0)), Some(2000));
    assert_eq!(cost("claude-haiku-5-5", usage(100_000, 0, 0, 1000)), Some(10_000 + 500));
    assert_eq!(cost("claude-haiku-5-5", usage(200_000, 150_000, 0, 1000)), Some(25_000 + 7500 + 2500));
    assert_eq!(cost("claude-opus-5-99", usage(1000, 0, 0, 0)), None);
    assert_eq!(cost("any", Usage { reported_usd: Some(0.5), ..Usage::default() }), Some(500_000));
}

#[test]
fn default_models_have_a_price_and_a_context_size() {
    for backend in [Backend::Anthropic, Backend::Openai, Backend::Gemini, Backend::Proxy, Backend::ClaudeCli] {
        let model = backend.default_model().unwrap();
        assert!(cost(&models(), backend, backend.default_address().unwrap(), model, usage(1000, 0, 0, 0)) > Some(0));
        assert!(models().context_tokens(backend, model) >= Some(200_000), "{model}");
    }
}

#[test]
fn only_a_local_ollama_is_free() {
    let cost = |backend, address, model| cost(&models(), backend, address, model, usage(1000, 0, 0, 0));
    let local = "http://127.0.0.1:11434";
    assert_eq!(cost(Backend::Ollama, local, "qwen3"), Some(0));
    assert_eq!(cost(Backend::Ollama, local, "gpt-oss:120b-cloud"), None);
    assert_eq!(cost(Backend::Ollama, "https://ollama.com", "qwen3"), None);
    assert_eq!(cost(Backend::OpenaiCompatible, local, "gpt-oss-20b"), None);
    assert_eq!(cost(Backend::OpenaiCompatible, local, "gpt-6.1-terra"), Some(1000));
    assert_eq!(cost(Backend::Gemini, "", "gemma-3"), None);
    assert!(cost(Backend::OpenaiCompatible, "https://api.deepseek.com/v1", "deepseek-v4-pro") > Some(0));
}

#[tokio::test]
async fn a_refresh_is_kept_and_a_bad_one_changes_nothing() {
    let rates = |input: u8| json!({ "input_mtok": input, "output_mtok": 1 });
    let from = |date: &str, input| json!({ "constraint": { "start_date": date }, "prices": rates(input) });
    let feed = json!({ "units": {}, "providers": [{ "id": "openai", "models": [
        { "id": "gpt-9", "match": { "or": [{ "equals": "gpt-9-latest" }] }, "context_window": 77,
          "prices": [{ "prices": rates(1) }, from("2020-01-01", 2), from("2999-01-01", 3)] },
        { "id": "gpt-6.1-terra", "prices": rates(7) },
        { "id": "unpriced", "prices": {} },
    ] }] });
    let (home, server) = (TempHome::new(), ModelServer::start(Backend::Openai, []));
    let url = format!("{}/prices", server.base_url());
    let price = |models: &Models, model| cost(models, Backend::Openai, "", model, usage(1, 0, 0, 0));
    let models = Models::new(home.data_dir());
    assert_eq!(price(&models, "gpt-9"), None);
    server.route("/v1/prices", Step::status(200, feed));
    assert_eq!(models.refresh_catalog(Some(&url)).await, Ok(2));

    for bad in [Step::status(500, ""), Step::raw("<html>"), Step::raw("[]")] {
        server.route("/v1/prices", bad);
        assert!(models.refresh_catalog(Some(&url)).await.unwrap_err().message.contains("old ones stay"));
    }
    for models in [models, Models::new(home.data_dir())] {
        let prices = ["gpt-9-latest", "gpt-6.1-terra", "gpt-6.2-sol", "unpriced"].map(|model| price(&models, model));
        assert_eq!(prices, [Some(2), Some(7), Some(2), None]);
        assert_eq!(models.context_tokens(Backend::Openai, "gpt-9"), Some(77));
    }

    let outdated = "# 2001-01-01\nopenai\tgpt-6.1-terra\t{\"prices\":[{\"input\":9,\"output\":9}]}";
    for unusable in ["# 2999-01-01\nopenai\tgpt-6.1-terra\t{\"pri", outdated] {
        std::fs::write(home.data_dir().join("catalog.tsv"), unusable).unwrap();
        assert_eq!(price(&Models::new(home.data_dir()), "gpt-6.1-terra"), Some(1));
    }
}
