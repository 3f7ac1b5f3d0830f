//! Reports, settings and the commands that reshape conversations.

use reins_testkit::Step;
use serde_json::json;

use crate::rig::{Rig, assert_says, column, files_under, read, write};

fn after_one_turn() -> Rig {
    let rig = Rig::new([read("notes.md"), Step::text("Buy quinces.").with_thinking("Pondering fruit")]);
    rig.home.write("notes.md", "quinces");
    rig.run(&["-p", "Anything about marmalade?", "--conversation", "main"]).exited(0);
    rig
}

#[test]
fn reports_come_as_text_and_as_one_json_value() {
    let rig = after_one_turn();
    let reports: [(&[&str], &str); 8] = [
        (&["status", "--conversation", "main"], "read_file"),
        (&["conversations"], "Anything about marmalade?"),
        (&["sources"], "notes.md"),
        (&["show", "--thinking"], "Pondering fruit"),
        (&["model"], "scripted"),
        (&["config"], "ASSISTANT_BASE_URL"),
        (&["doctor"], "It answers"),
        (&["export", "-"], "Buy quinces."),
    ];
    for (arguments, fact) in reports {
        assert_says(rig.run(arguments).exited(0).out, &[fact]);
        let [value] = rig.run(&[arguments, &["--json"]].concat()).exited(0).events().try_into().unwrap();
        assert_says(value, &[fact]);
    }
    assert!(!rig.run(&["show"]).out.contains("Pondering"));
    assert_eq!(rig.json(0, &["status", "--continue"])["messages"], 2);
    assert_says(rig.run(&["show", "--conversation", "nope"]).exited(1).err, &["no conversation called"]);
    assert_eq!(rig.model.requests().len(), 2);
}

#[test]
fn an_export_never_overwrites() {
    let rig = after_one_turn();
    let path = rig.json(0, &["export"])["path"].as_str().unwrap().to_owned();
    assert_says(rig.home.read(path), &["# Anything about marmalade?", "Buy quinces."]);
    assert_says(rig.run(&["export", "notes.md"]).exited(1).err, &["notes.md exists"]);
    assert_eq!(rig.home.read("notes.md"), "quinces");
}

#[test]
fn logs_hold_no_message_text() {
    let rig = after_one_turn();
    rig.model.push(Step::calls([write("marmalade.md", "quinces")]));
    rig.model.push(Step::status(400, json!({ "error": { "message": "cannot discuss quinces" } })));
    rig.run(&["approve", &rig.propose("Write about marmalade")[0]]).exited(1);
    let logs = files_under(&rig.home.data_dir().join("logs")).into_iter();
    let log: String = logs.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    assert_says(&log, &["model call finished", "action ended", "model call failed"]);
    for private in ["marmalade", "quinces", "Pondering", "scripted-key"] {
        assert!(!log.contains(private), "{private} is in:\n{log}");
    }
}

#[test]
fn undo_fork_and_delete_reshape_conversations() {
    let rig = after_one_turn();
    let copy = rig.json(0, &["fork"])["conversation"].as_str().unwrap().to_owned();
    assert_says(rig.run(&["undo", "--conversation", "main"]).exited(0).out, &["› Anything about marmalade?"]);
    let messages = |name: &str| rig.json(0, &["status", "--conversation", name])["messages"].clone();
    assert_eq!(json!([messages("main"), messages(&copy)]), json!([0, 2]));

    rig.run(&["delete"]).exited(2);
    rig.run(&["delete", "main"]).exited(0);
    assert_eq!(column(&rig.json(0, &["conversations"]), "id"), [copy.as_str()]);
    rig.run(&["delete", &copy]).exited(0);
    assert_eq!(rig.files_holding("marmalade"), [""; 0]);
}

#[test]
fn settings_are_validated_pinned_and_reset() {
    let rig = Rig::new([]);
    assert_eq!(rig.json(0, &["config", "set", "shellTimeoutMs", "500"])["value"], "500");
    assert_says(rig.run(&["config", "set", "enableWeb", "maybe"]).exited(1).err, &["true, false, 1 or 0"]);
    assert_says(rig.run(&["config", "set", "enableweb", "1"]).exited(1).err, &["Did you mean enableWeb?"]);
    assert_says(rig.run(&["config", "set", "model", "other"]).exited(1).err, &["pinned by ASSISTANT_MODEL"]);
    assert_says(rig.run(&["config", "set", "shellTimeoutMs"]).exited(2).err, &["Give a value"]);
    assert_eq!(rig.json(0, &["config", "reset", "shellTimeoutMs"])["value"], "30000");
    rig.run(&["config", "set", "enableShell", "1"]).exited(0);
    assert_says(rig.run(&["status"]).out, &["run_shell_command"]);
    rig.run(&["config", "reset"]).exited(0);
    assert!(!rig.run(&["status"]).out.contains("run_shell_command"));
}

#[test]
fn a_model_is_picked_for_one_conversation_or_as_the_default() {
    let rig = Rig::new(std::iter::repeat_n(Step::text("Hello."), 3)).unset(&["ASSISTANT_MODEL"]);
    rig.run(&["model", "qwen3:8b"]).exited(0);
    rig.pipe("one\n/model openai-compatible:other\ntwo\n/model default\nthree\n", &[]).exited(0);
    let asked: Vec<_> = rig.model.requests().into_iter().map(|seen| seen.body["model"].clone()).collect();
    assert_eq!(asked, ["qwen3:8b", "other", "qwen3:8b"]);
}

#[test]
fn a_piped_chat_takes_a_line_at_a_time() {
    let rig = Rig::new([Step::text("One."), Step::text("Two.")]);
    let ran = rig.pipe("first\n/hlep me\n/help\n/clear\n//etc/hosts\n/exit\nnever\n", &[]).exited(2);
    assert_says(&ran.err, &["There is no command /hlep"]);
    assert_says(&ran.out, &["Workspace", "│ One.", "/undo-action ID", "│ Two."]);
    let [sent] = rig.last_request().user_texts().try_into().unwrap();
    assert!(sent.contains("/etc/hosts") && !sent.contains("//etc"), "{sent}");
    assert_eq!(rig.model.requests().len(), 2);
}
