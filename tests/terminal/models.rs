//! The back ends that are programs: the built-in engine with a real model, and a stand-in for Claude Code.

use reins_assistant::Backend;
use reins_engine::test_hub::Hub;
use reins_testkit::{ModelServer, Step};

use crate::rig::{Rig, assert_says, write};

/// The model samples at random, so the tests assume nothing about its words.
const QUESTION: &str = "What is the capital of France? Answer in one short sentence.";

fn first_run() -> (Rig, Hub) {
    let hub = Hub::serve(std::env::var("REINS_TEST_MODEL").expect("set it to what scripts/test-model.sh prints"));
    let rig = Rig::new([]).without_backend().set("HF_ENDPOINT", hub.endpoint()).set("ASSISTANT_MODEL", hub.model());
    (rig.set("ASSISTANT_BUILTIN_THREADS", 1).set("ASSISTANT_BUILTIN_CONTEXT", 512), hub)
}

fn has_fetched(hub: &Hub) -> bool {
    hub.visits().iter().any(|visit| visit.to_storage)
}

#[test]
fn a_script_downloads_only_with_the_flag_and_a_real_answer_streams() {
    let (rig, hub) = first_run();
    assert_says(rig.run(&["-p", QUESTION]).exited(3).err, &[" MB", "reins retry --download"]);
    assert_eq!(rig.json(3, &["retry"])["status"], "escalated");
    assert!(!has_fetched(&hub));

    let ran = rig.run(&["retry", "--download", "--json"]).exited(0);
    let of_type = |kind: &str| ran.events().into_iter().filter(|event| event["type"] == kind).collect::<Vec<_>>();
    assert_eq!(of_type("download_progress").pop().unwrap()["percent"], 100);
    let pieces: Vec<String> = of_type("text").iter().map(|event| event["text"].as_str().unwrap().to_owned()).collect();
    let result = ran.last();
    let tokens = result["spend"]["outputTokens"].as_u64().unwrap() as usize;
    assert!(tokens > 0 && pieces.len() >= tokens / 4, "{tokens} tokens came as {pieces:?}");
    assert_eq!(result["reply"], pieces.concat());
    assert!(pieces.concat().contains(char::is_alphanumeric), "{pieces:?}");
}

#[cfg(unix)]
#[test]
fn a_chat_asks_before_it_downloads() {
    let (rig, hub) = first_run();
    let chat = crate::pty::Terminal::chat(&rig);
    chat.enters(QUESTION).asks("? Download 14").enters("").sees("/retry downloads it").prompt();
    assert!(!has_fetched(&hub));
    chat.enters("/retry").asks("? Download 14").enters("y").sees("✓ Downloaded").sees("\n│ ").sees("Q8_0.gguf · $0 · ");
    assert_says(chat.bytes(), &["░", "% · "]);
}

#[test]
fn a_turn_through_claude_code_is_gated_like_any_other() {
    let steps = [Step::calls([write("a.txt", "new")]), Step::text("Written.")];
    let rig = Rig::with_model(ModelServer::start(Backend::ClaudeCli, steps));
    let id = &rig.propose("Write it")[0];
    assert!(!rig.has("a.txt"));
    assert_eq!(rig.run(&["approve", id]).exited(0).out, "Written.\n");
    assert_eq!(rig.home.read("a.txt"), "new");
    assert_says(rig.last_request().raw, &["Created a.txt"]);
}
