//! The first run. It looks for model servers on this machine's usual ports, so the numbers of its options vary.

use reins_assistant::Backend;
use reins_testkit::{ModelServer, Step};
use serde_json::json;

use crate::pty::Terminal;
use crate::rig::{Rig, assert_says};

fn pick(terminal: &Terminal, question: &str, option: &str) {
    let rows = terminal.asks(question).rows();
    let row = rows.iter().rfind(|row| row.starts_with("  ") && row.contains(option)).unwrap();
    terminal.enters(row.split_whitespace().next().unwrap());
}

#[test]
fn a_newcomer_with_a_key_is_led_to_a_first_reply() {
    let rig = Rig::new([Step::text("Welcome.")]).without_backend().unset(&["ASSISTANT_WORKSPACE_DIR"]);
    rig.model.require_key("right-key");
    let chat = Terminal::open(&rig, &[]);
    let give_key = |key: &str| {
        pick(&chat, "? Use", "A provider");
        pick(&chat, "? Provider", "OpenAI-compatible");
        chat.asks("? Address").enters(&rig.model.base_url()).asks("? API key").enters(key);
    };
    give_key("wrong-key");
    pick(&chat, "? Keep secrets in", "A file");
    chat.asks("? Model").enters("").sees("✗ OpenAI-compatible").asks("? Keep it").enters("");
    give_key("right-key");
    chat.asks("? Model").enters("").sees("✓ OpenAI-compatible");
    chat.asks("? This key can spend money").enters("").sees("/budget set 20 month");
    chat.asks("? Workspace").enters("~/missing").sees("is not a folder").asks("? Workspace").enters("~/workspace");
    chat.asks("? Search and read").enters("").asks("? Run commands").enters("y").asks("? Send mail").enters("n");
    chat.prompt().enters("Hello").sees("│ Welcome.");

    let tools = rig.last_request().tool_names().join(" ");
    assert!(tools.contains("run_shell_command") && !tools.contains("web_search"), "{tools}");
    assert!(!chat.bytes().contains("right-key"));
    assert!(!Terminal::chat(&rig).screen().contains("Where should the model run?"));
}

#[test]
fn the_built_in_model_is_offered_with_its_size_and_set_up_can_be_left() {
    let rig = Rig::new([]).without_backend();
    let mut setup = Terminal::open(&rig, &["setup"]);
    pick(&setup, "? Use", "Built-in model");
    setup.sees("Apache-2.0 (recommended)").sees("1281 MB").asks("? Model").enters("1");
    setup.sees("workspaceRoot is pinned").asks("? Search and read").types("\x03");
    assert_eq!(setup.exit_code(), Some(130));
    assert_says(rig.run(&["status"]).out, &["Built-in model", "Qwen3.5-2B"]);
    assert_says(rig.run(&["setup"]).exited(2).err, &["needs a terminal"]);
}

#[test]
fn a_running_ollama_is_found_and_chosen() {
    let ollama = ModelServer::start(Backend::Ollama, [Step::text("Local.")]);
    let address = ollama.base_url();
    let rig = Rig::with_model(ollama).without_backend().set("OLLAMA_HOST", address);
    let chat = Terminal::open(&rig, &[]);
    pick(&chat, "? Use", "Ollama");
    chat.sees("✓ Ollama")
        .asks("? Search and read")
        .enters("")
        .asks("? Run commands")
        .enters("")
        .asks("? Send mail")
        .enters("");
    chat.prompt().enters("Hello").sees("│ Local.");
    assert_says(rig.run(&["status"]).out, &["Ollama"]);
}

#[test]
fn a_refreshed_catalog_prices_the_next_call() {
    let rig = Rig::with_model(ModelServer::start(Backend::Openai, [Step::text("Hi").with_usage(1_000_000, 0)]));
    let model = json!({ "id": "gpt-99", "prices": { "input_mtok": 7, "output_mtok": 1 } });
    rig.model.route("/v1/prices", Step::status(200, json!({ "providers": [{ "id": "openai", "models": [model] }] })));
    let feed = format!("{}/prices", rig.model.base_url());
    let rig = rig.set("ASSISTANT_CATALOG_URL", feed).set("ASSISTANT_MODEL", "gpt-99");
    rig.run(&["catalog", "refresh"]).exited(0);
    rig.run(&["-p", "Hi"]).exited(0);
    assert_says(rig.run(&["cost"]).out, &["$7.00 (estimated)"]);
}
