//! Counting with a real tokenizer, and the estimate that stands in for one.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reins_models::TextKind::{Prose, Schema};
use reins_models::{Backend, Endpoint, TextKind, TokenCounts, estimate_tokens};
use reins_testkit::{ModelServer, Step};
use serde_json::json;

use crate::fixtures::{every_backend, models};

const ENGLISH: &str = "The ferry leaves at half past seven, so we should be at the harbour a little before that. If the \
    weather turns, the crossing is put off until the afternoon, and the tickets stay good for the rest of the week.";
const CODE: &str = "def total_price(items, tax_rate=0.2):\n    total = 0\n    for item in items:\n        if item.count \
    > 0:\n            total += item.price * item.count\n    return round(total * (1 + tax_rate), 2)\n";
const CHINESE: &str =
    "渡轮七点半出发，所以我们应该提前一点到达港口。如果天气变坏，航班会推迟到下午，船票在本周之内仍然有效。";
const TOOL: &str = r#"{"name":"read_file","description":"Read a text file in the workspace.","parameters":{"type":"object","properties":{"path":{"type":"string","description":"The path of the file."},"lines":{"type":"integer"}},"required":["path"]}}"#;
const TEXTS: [(TextKind, &str); 4] = [(Prose, ENGLISH), (Prose, CODE), (Prose, CHINESE), (Schema, TOOL)];

fn estimated(model: &str) -> TokenCounts {
    TokenCounts { tokens: TEXTS.map(|(kind, text)| estimate_tokens(model, kind, text)).into(), exact: false }
}

fn serving_tokenize(backend: Backend, answer: Step) -> ModelServer {
    let server = ModelServer::start(backend, []);
    server.route("/props", Step::status(200, json!({ "default_generation_settings": {} })));
    server.route("/tokenize", answer);
    server
}

fn three_tokens() -> Step {
    Step::status(200, json!({ "tokens": [5, 6, 7] }))
}

#[tokio::test]
async fn openai_models_are_counted_with_o200k_and_estimated_near_it() {
    let endpoint = ModelServer::start(Backend::Openrouter, []).endpoint();
    let texts = [(Prose, "hello world"), (Prose, ""), (Prose, "<|endoftext|>")];
    for model in ["gpt-4o", "openai/gpt-5.4-mini", "o3", "gpt-oss:20b"] {
        let counts = models().count_tokens(&endpoint, model, &texts).await;
        assert_eq!(counts, TokenCounts { tokens: vec![2, 0, 7], exact: true }, "{model}");
    }
    let real = models().count_tokens(&endpoint, "gpt-4o", &TEXTS).await.tokens;
    for (real, estimate) in real.into_iter().zip(estimated("gpt-4o").tokens) {
        assert!(real.abs_diff(estimate) * 100 <= real * 15, "{estimate} for {real}");
    }
    for model in ["gpt-4-turbo", "claude-sonnet-5-6", "marco-o1", "gpt-4o/mine.gguf"] {
        assert_eq!(models().count_tokens(&endpoint, model, &TEXTS).await, estimated(model), "{model}");
    }
}

#[tokio::test]
async fn only_a_nearby_llama_cpp_is_asked_whatever_it_calls_its_model() {
    for backend in every_backend() {
        let server = serving_tokenize(backend, three_tokens());
        let counts = models().count_tokens(&server.endpoint(), "mine", &TEXTS).await;
        if backend == Backend::OpenaiCompatible {
            assert_eq!(counts, TokenCounts { tokens: vec![3; 4], exact: true });
            assert_eq!(models().count_tokens(&server.endpoint(), "gpt-4o", &TEXTS).await, counts);
        } else {
            assert_eq!(counts, estimated("mine"), "{backend:?}");
        }
    }
}

#[tokio::test]
async fn a_server_that_is_not_nearby_is_not_asked() {
    let server = serving_tokenize(Backend::OpenaiCompatible, three_tokens());
    // The same socket, under a spelling that does not count as nearby.
    let address = server.base_url().replace("127.0.0.1", "[::ffff:127.0.0.1]");
    let endpoint = Endpoint { address, ..server.endpoint() };
    assert_eq!(models().count_tokens(&endpoint, "mine", &TEXTS).await, estimated("mine"));
}

#[tokio::test]
async fn another_server_or_a_failing_one_leaves_the_estimate() {
    let gateway = ModelServer::start(Backend::OpenaiCompatible, []);
    gateway.route("/tokenize", three_tokens());
    let failing = [Step::status(500, "{}"), Step::status(200, "<html>"), Step::status(200, json!({ "tokens": 3 }))];
    for server in failing.map(|answer| serving_tokenize(Backend::OpenaiCompatible, answer)).into_iter().chain([gateway])
    {
        assert_eq!(models().count_tokens(&server.endpoint(), "mine", &TEXTS).await, estimated("mine"));
    }
}

#[test]
fn a_family_is_recognised_under_the_names_that_back_ends_use() {
    let families = [
        ["qwen3.5:4b", "unsloth/Qwen3.6-35B-A3B-GGUF/Qwen3.6-35B-A3B-UD-Q4_K_M.gguf"],
        ["qwen3", "DeepSeek-R1-Distill-Qwen-7B"],
        ["smollm2:135m", r"C:\llama.cpp\SmolLM2-135M-Instruct-Q8_0.gguf"],
        ["gemini-3.8-flash", "google/gemma-3-27b-it"],
        ["sonnet", "anthropic/claude-sonnet-5-6"],
        ["llama3.2", "never-heard-of"],
    ];
    for (index, [name, other]) in families.iter().enumerate() {
        assert_eq!(estimated(name), estimated(other), "{other}");
        assert!(families[..index].iter().all(|[earlier, _]| estimated(earlier) != estimated(name)), "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn more_text_is_never_fewer_tokens(start in "(?s).{0,40}|[ -~\n\t]{0,80}", more in "(?s).{1,9}|[ -~\n\t]{1,9}") {
        for (model, kind) in [("gpt-4o", Prose), ("smollm2", Prose), ("qwen3.5", Schema)] {
            let before = estimate_tokens(model, kind, &start);
            prop_assert_eq!(before == 0, start.is_empty());
            prop_assert!(estimate_tokens(model, kind, &(start.clone() + &more)) >= before);
        }
    }
}
