//! Facts, private conversations and summaries.

use reins_assistant::Backend;
use reins_testkit::{ModelServer, Step};
use serde_json::json;

use crate::rig::{Rig, assert_says, column};

fn answering() -> Rig {
    Rig::with_model(ModelServer::responding(Backend::OpenaiCompatible, |_| Step::text("Noted.")))
}

#[test]
fn a_fact_is_added_edited_pinned_exported_and_forgotten() {
    let rig = answering();
    assert_says(rig.run(&["memory"]).exited(0).out, &["No facts yet."]);
    rig.run(&["memory", "add", "I", "keep", "bees"]).exited(0);
    let id = &column(&rig.json(0, &["memory"])["facts"], "id")[0];
    rig.run(&["memory", "edit", id, "I keep alpacas"]).exited(0);
    rig.run(&["memory", "pin", id]).exited(0);
    assert_says(rig.run(&["memory"]).out, &[id, "I keep alpacas", "pinned · you said so"]);
    rig.run(&["-p", "Hello"]).exited(0);
    assert_says(rig.last_request().raw, &["I keep alpacas"]);

    let path = rig.json(0, &["memory", "export"])["path"].as_str().unwrap().to_owned();
    assert!(path.starts_with("reins-memory-20") && path.ends_with(".json"), "{path}");
    let saved: serde_json::Value = serde_json::from_str(&rig.home.read(&path)).unwrap();
    assert_eq!(column(&saved["facts"], "text"), ["I keep alpacas"]);
    assert_eq!(rig.run(&["memory", "export", "-"]).exited(0).last(), saved);
    assert_says(rig.run(&["memory", "export", &path]).exited(1).err, &["exists"]);

    rig.run(&["memory", "forget", id]).exited(0);
    assert_eq!(rig.files_holding("alpacas"), [path]);
    assert_says(rig.run(&["memory", "pin", id]).exited(1).err, &["There is no fact"]);
}

#[test]
fn a_fact_that_the_user_never_stated_waits_for_review() {
    let guess = Step::call("remember", json!({ "fact": "Likes opera", "quote": "I adore opera" }));
    let rig = Rig::new([guess, Step::text("Noted.")]);
    rig.run(&["-p", "Hello"]).exited(0);
    assert_says(rig.run(&["memory"]).out, &["No facts yet.", "To review", "Likes opera", "inferred by the model"]);
    rig.run(&["memory", "accept", &column(&rig.json(0, &["memory"])["review"], "id")[0]]).exited(0);
    assert_eq!(column(&rig.json(0, &["memory"])["facts"], "text"), ["Likes opera"]);
}

#[test]
fn a_private_conversation_is_marked_and_told_no_facts() {
    let rig = answering();
    rig.run(&["memory", "add", "I am allergic to walnuts"]).exited(0);
    rig.run(&["--private", "-p", "One"]).exited(0);
    let chat = rig.pipe("Two\n/new\nThree\n/new private\nFour\n", &["--private"]).exited(0);
    assert_says(chat.out, &["Private  ", "A new private conversation"]);
    let told: Vec<bool> = rig.model.requests().iter().map(|seen| seen.raw.contains("walnuts")).collect();
    assert_eq!(told, [false, false, true, false]);
    assert_eq!(rig.run(&["conversations"]).out.matches("private").count(), 3);
    rig.run(&["--private", "--conversation", "main"]).exited(2);
    rig.run(&["--private", "status"]).exited(2);
}

#[test]
fn the_summary_of_a_long_chat_is_shown() {
    let overflow =
        json!({ "error": { "code": "context_length_exceeded", "message": "maximum context length exceeded" } });
    let rig = Rig::with_model(ModelServer::responding(Backend::OpenaiCompatible, move |seen| match seen {
        _ if seen.tool_names().is_empty() => Step::text("They spoke of figs."),
        _ if seen.raw.contains("They spoke of figs.") => Step::text("Still here."),
        _ if seen.user_texts().len() == 5 => Step::status(400, &overflow),
        _ => Step::text("Noted."),
    }));
    let shown = rig.pipe(&format!("{}\n", "Figs ripen late. ".repeat(200)).repeat(5), &[]).exited(0).out;
    assert_says(shown, &["a summary of earlier messages", "│ They spoke of figs.", "│ Still here."]);
}
