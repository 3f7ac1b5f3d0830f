//! From an empty data folder to an answer: from the built-in engine, with a real model, and from a server that is found.

use reins_assistant::Backend;
use reins_engine::test_hub::{Faults, Hub};
use reins_testkit::{ModelServer, Step};
use serde_json::json;

use crate::desktop::Desktop;
use crate::window::ESCAPE;

#[test]
fn a_newcomer_downloads_the_model_and_gets_a_streamed_answer() {
    let model = std::env::var("REINS_TEST_MODEL").expect("set REINS_TEST_MODEL to what scripts/test-model.sh prints");
    let hub = Hub::serve(model);
    hub.set_faults(Faults { cut_after: Some(40_000_000), hang_when_cut: true, ..Faults::default() });
    let mut desktop = Desktop::unconfigured().with("HF_ENDPOINT", hub.endpoint()).with("ASSISTANT_BUILTIN_THREADS", 1);
    desktop.env.remove("HF_HUB_OFFLINE");
    let window = desktop.open();
    window.sees("h1", "Welcome to Reins");
    window.shot("setup");
    window.click("Use the built-in model");
    window.sees("button", "Download 14");
    window.shot("setup-builtin");
    assert!(hub.visits().iter().all(|visit| !visit.to_storage), "nothing is fetched before consent");
    let consent = window.text(".callout button");
    window.click(&consent);
    window.until("document.querySelector('progress')?.value > 0");
    window.shot("setup-tools");
    window.click("Start");

    window.send("Write three sentences about Paris.");
    window.sees(".live", "Waiting for the model to download");
    window.shot("downloading");
    window.click("Cancel");
    window.sees(".halt", "has to be downloaded once");
    window.shot("needs-download");

    hub.set_faults(Faults::default());
    window.eval(
        "new MutationObserver(() => (window.streamed ||= document.querySelector('.live .markdown')?.innerText))
            .observe(document.body, { childList: true, subtree: true })",
    );
    window.click(&window.text(".halt button"));
    // The words are sampled at random, and so is their number: a long answer is stopped.
    window.until("document.querySelector('.footer') || document.querySelector('.markdown')?.innerText.length > 150");
    window.shot("builtin-answer");
    window.click("Message");
    window.keys(ESCAPE);
    window.sees_no(".live");
    window.sees_no("[role=alert]");
    let (streamed, reply) = (window.eval("window.streamed"), window.text(".markdown"));
    assert!(streamed.as_str().is_some_and(|start| start.len() < reply.len()), "{streamed} of {reply}");
    assert!(hub.visits().iter().any(|visit| visit.range_start > Some(0)), "the download resumes");
    assert!(desktop.home.home().join("Documents/Reins").is_dir());
}

#[test]
fn a_running_ollama_is_adopted_and_the_catalog_is_refreshed() {
    let ollama = ModelServer::start(Backend::Ollama, [Step::text("From next door.")]);
    let desktop = Desktop::unconfigured().with("OLLAMA_HOST", ollama.base_url());
    let model = json!({ "id": "gpt-99", "prices": { "input_mtok": 7, "output_mtok": 1 } });
    let prices = json!({ "providers": [{ "id": "openai", "models": [model] }] });
    desktop.model.route("/v1/prices", Step::status(200, prices));
    let feed = format!("{}/prices", desktop.model.base_url());
    let desktop = desktop.with("ASSISTANT_CATALOG_URL", feed);
    let window = desktop.open();
    window.click("Use Ollama");
    window.click("Start");
    window.send("Hello");
    window.sees_reply("From next door.");

    window.click("Settings");
    window.click("Refresh");
    window.sees("dialog .callout.ok", "The catalog now knows");
}
