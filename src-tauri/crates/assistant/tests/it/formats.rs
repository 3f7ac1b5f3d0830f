//! Stores that earlier versions wrote, which every later one must open whole. A fixture never changes once its format
//! is released. For a new format, run the ignored test and add a case.

use std::path::{Path, PathBuf};

use reins_assistant::ActionState;
use reins_assistant::view::{Entry, ExportFormat, Tier, TurnStatus};

use crate::rig::*;

fn fixture(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{format}.db"))
}

#[cfg(unix)]
#[tokio::test]
#[ignore = "writes the fixture of the current format"]
async fn write_fixture() {
    use reins_assistant::Backend;
    use reins_assistant::view::{Rating, Repeat};
    use reins_testkit::Step;
    use serde_json::json;

    let mut rig = Rig::on(Backend::Anthropic);
    let ([site], _sink, _mailbox) = (rig.sites(), rig.mail_sink(), rig.mailbox());
    let _server = rig.mcp_server(1).await;
    rig.chat = rig.assistant.open_conversation(Some("garden")).unwrap();
    rig.set("enableShell", "true");
    rig.set("modelPrices", "scripted=1/10");
    site.page("/roses", "<p>Prune in March.</p>");
    rig.assistant.add_fact("I keep bees").unwrap();
    rig.assistant.add_reminder("Prune", "2090-03-01T09:00", Repeat::Yearly).unwrap();
    rig.assistant.attach(&rig.chat, "beds.txt", b"Three beds").unwrap();

    let steps = [("Write", exists("plan.md")), ("Check", json!({ "type": "command", "command": "test -f ready" }))];
    let work = [
        vec![plan("Plan the rose garden", &steps), fetch(site.url("/roses"))],
        vec![write("plan.md", "Roses"), finish(1)],
        vec![shell("touch ready"), finish(2)],
        vec![mail("ann@example.com", "Roses", "Planned"), rare("notes/tool_0", json!({}))],
        vec![rare("save_draft", json!({ "to": "ann@example.com", "subject": "Later", "body": "More" }))],
    ];
    let script = work
        .map(|calls| Step::calls(calls).with_thinking("Hm."))
        .into_iter()
        .chain([Step::text("Here is the rose plan.")]);
    let mut result = rig.say(&format!("Plan the rose garden from {}", site.url("/roses")), script).await;
    while !result.pending.is_empty() {
        result = rig.approve(&result).await;
    }
    rig.assistant.rate(&rig.chat, None, Some(Rating::Up)).unwrap();
    rig.round([rare("ask_user", json!({ "question": "Which colour?", "options": ["Red", "White"] }))]).await;
    rig.say("Red.", [Step::calls([write("colour.md", "Red")])]).await;
    rig.close();
    std::fs::create_dir_all(fixture(1).parent().unwrap()).unwrap();
    std::fs::copy(rig.data_dir().join("reins.db"), fixture(1)).unwrap();
}

#[tokio::test]
async fn format_1_opens_whole_and_its_conversation_goes_on() {
    let mut rig = Rig::new();
    rig.close();
    std::fs::copy(fixture(1), rig.data_dir().join("reins.db")).unwrap();
    rig.restart();
    rig.chat = "garden".into();

    let Entry::User(first) = rig.entries().remove(0) else { panic!("no message") };
    assert_eq!(first.attachments[0].name, "beds.txt");
    let plan = rig.assistant.plan(&rig.chat).unwrap().unwrap();
    assert_eq!(plan.steps.iter().map(|step| step.tier).collect::<Vec<_>>(), [Some(Tier::Green); 2]);
    let actions = rig.assistant.actions(99).unwrap();
    for kind in ["write", "shell", "check", "email", "mcp", "draft"] {
        let done = actions.iter().find(|action| action.kind == kind && action.state == ActionState::Done).unwrap();
        rig.assistant.action(&done.id).unwrap();
    }
    let memory = rig.assistant.memory().unwrap();
    assert_eq!(
        (memory.facts[0].text.as_str(), memory.reminders[0].text.as_str(), memory.lessons.len()),
        ("I keep bees", "Prune", 2)
    );
    assert_eq!(rig.assistant.usage(None).await.unwrap().calls, 8);
    assert_eq!(rig.assistant.search("roses", 9).unwrap().len(), 2);
    let mut export = Vec::new();
    rig.assistant.export_to(None, ExportFormat::Json, &mut export).unwrap();
    assert_has(String::from_utf8(export).unwrap(), "Which colour?");

    assert_eq!(rig.say("Go on.", []).await.status, TurnStatus::Ok);
    assert!(["Three beds", "Prune in March"].iter().all(|text| rig.prompt().contains(text)));
}
