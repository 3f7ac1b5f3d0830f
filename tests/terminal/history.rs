//! Importing and searching.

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
