//! Importing, searching and exporting.

use reins_testkit::Step;
use serde_json::json;

use crate::rig::{Rig, assert_says, column};

#[test]
fn imported_chats_are_searched() {
    let rig = Rig::new([]);
    let messages = json!([{ "sender": "human", "text": "Herons \u{1b}[2J wade" }, { "sender": "system" }]);
    let path = rig.home.workspace().join("my chats.json");
    std::fs::write(&path, json!([{ "name": "Birds", "chat_messages": messages }]).to_string()).unwrap();
    assert_says(rig.run(&["import", path.to_str().unwrap()]).exited(0).out, &["Imported 1 message", "Skipped 1"]);

    assert_eq!(column(&rig.json(0, &["search", "heron", "--limit", "3"]), "role"), ["user"]);
    assert_says(rig.run(&["search", "wading", "heron"]).exited(0).out, &["Birds", "Herons ⟨U+001B⟩[2J wade"]);
    assert_says(rig.run(&["search", "storks"]).exited(0).out, &["Nothing matches."]);
}

#[test]
fn a_script_must_confirm_imported_settings() {
    let rig = Rig::new([]);
    let path = rig.home.workspace().join("config.json");
    std::fs::write(&path, r#"{"enableShell": true}"#).unwrap();
    let changes = |code, extra: &[&str]| {
        column(&rig.json(code, &[&["import", path.to_str().unwrap()], extra].concat())["settings"]["changes"], "key")
    };
    assert_eq!(changes(3, &[]), ["enableShell"]);
    assert_eq!(changes(0, &["--yes"]), ["enableShell"]);
    assert!(changes(0, &[]).is_empty());
}

#[test]
fn a_hit_has_its_fixed_shape_and_opens_among_its_neighbours() {
    let rig = Rig::new(
        (1..=9).map(|number| Step::text(if number == 5 { "Herons wade.".into() } else { format!("Reply {number}.") })),
    );
    rig.pipe(&(1..=9).map(|number| format!("Message {number}\n")).collect::<String>(), &[]).exited(0);
    let hit = &rig.json(0, &["search", "heron"])[0];
    let conversation = &rig.json(0, &["conversations"])[0]["id"];
    assert_eq!(
        json!([hit["conversation"], hit["role"], hit["text"]]),
        json!([conversation, "assistant", "Herons wade."])
    );
    hit["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert_eq!(column(&rig.json(0, &["search", "message", "--limit", "3"]), "role").len(), 3);
    assert_eq!(rig.json(0, &["search", "\"storks*", "NEAR("]), json!([]));

    let opened = rig.run(&["search", "heron", "--open", "1"]).exited(0).out;
    assert_says(&opened, &["› Message 5\n▼ Hit 1\n│ Herons wade.", "Reply 3.", "Reply 7."]);
    assert!(!opened.contains("Reply 2.") && !opened.contains("Reply 8."), "{opened}");
    assert_says(rig.run(&["search", "heron", "--open", "99"]).exited(1).err, &["no hit 99"]);
    assert_eq!(rig.model.requests().len(), 9);
}

#[test]
fn one_conversation_or_all_are_exported_and_json_comes_back_whole() {
    let rig = Rig::new([Step::text("Plums \u{9b}."), Step::text("Pears.")]);
    rig.run(&["-p", "One", "--conversation", "one"]).exited(0);
    rig.run(&["-p", "Two"]).exited(0);
    let printed = |arguments: &[&str]| rig.run(&[&["export", "-"], arguments].concat()).exited(0);
    assert_says(printed(&["--all"]).out, &["# One", "# Two"]);
    let one = printed(&["--format", "json", "--conversation", "one"]);
    assert_eq!(column(&one.last()["conversations"], "title"), ["One"]);
    assert!(one.out.contains("Plums \\u009b."), "{}", one.out);

    rig.run(&["export", "--all", "all.json"]).exited(0);
    let elsewhere = Rig::new([]);
    elsewhere.home.write("all.json", rig.home.read("all.json"));
    assert_eq!(elsewhere.json(0, &["import", "all.json"])["conversations"], 2);
    let again = elsewhere.json(0, &["export", "--all", "--format", "json"]);
    assert_eq!(elsewhere.home.read(again["path"].as_str().unwrap()), rig.home.read("all.json"));

    rig.run(&["export", "none.md", "--conversation", "nope"]).exited(1);
    assert_says(rig.run(&["export", "missing/one.md"]).exited(1).err, &["missing/one.md"]);
    assert_eq!(crate::rig::files_under(rig.home.workspace()).len(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn imported_settings_are_confirmed_and_their_key_is_found_a_place() {
    let rig = Rig::new([]);
    rig.home.write("config.json", r#"{"enableShell": true, "anthropic.apiKey": "sk-imported-0451"}"#);
    let chat = crate::pty::Terminal::chat(&rig);
    chat.enters("/import config.json").asks("? Keep secrets in").enters("3");
    chat.sees("false → true").asks("? Make these").enters("").sees("Nothing was changed");
    chat.prompt().enters("/import config.json").asks("? Make these").enters("y");
    chat.asks("? This key can spend money").enters("y").sees("✓ Capped").prompt();
    assert!(!chat.bytes().contains("sk-imported-0451"));
    assert!(rig.files_holding("sk-imported-0451").contains(&"secrets.json".to_owned()));
    assert_says(rig.run(&["status"]).out, &["run_shell_command"]);
}
