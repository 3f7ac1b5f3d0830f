//! `-p`: what goes to which stream, and the exit codes.

use reins_testkit::Step;
use serde_json::json;

use crate::rig::{Rig, assert_says, column, finish, read, write};

const HOSTILE: &str = "a\x1b[2Jb\x1b]0;title\x07c\rd\u{9b}31me\u{202e}f\u{e0041}";

#[test]
fn stdout_holds_the_reply_alone() {
    let broken = Step::text("Half a rep").broken_off();
    let rig = Rig::new([read("notes.md").with_text("Let me look."), broken, Step::text("It says\n\tmilk.")]);
    rig.home.write("notes.md", "milk");
    let ran = rig.run(&["-p", "What is in my notes?"]).exited(0);
    assert_eq!(ran.out, "It says\n\tmilk.\n");
    assert_says(&ran.err, &["│ Let me look.", "Read notes.md", "Trying again"]);
}

#[test]
fn json_has_every_event_and_then_the_result() {
    let rig = Rig::new([read("notes.md"), Step::text("Milk.").with_usage(40, 2)]);
    rig.home.write("notes.md", "milk");
    let ran = rig.pipe("From\nstandard input", &["-p", "-", "--json"]).exited(0);
    let events = ran.events();
    let entries: Vec<_> = events.iter().filter_map(|event| event.get("entry")).collect();
    assert_eq!(column(&json!(entries), "type"), ["user", "reply", "step", "reply"]);
    assert_eq!(entries[0]["text"], "From\nstandard input");
    assert_eq!(entries[1]["calls"], json!([{ "name": "read_file", "arguments": { "path": "notes.md" } }]));
    assert_eq!((&entries[3]["model"], &entries[3]["usage"]["inputTokens"]), (&json!("scripted"), &json!(40)));
    let result = ran.last();
    let fields = ["type", "status", "reply", "riskLevel", "pending"].map(|field| &result[field]);
    assert_eq!(json!(fields), json!(["result", "ok", "Milk.", "LOW", []]));
    assert_eq!(result["conversation"], rig.json(0, &["conversations"])[0]["id"]);
    assert_eq!(ran.err, "");
}

#[test]
fn a_turn_is_in_a_new_conversation_unless_one_is_named_or_continued() {
    let rig = Rig::new(std::iter::repeat_n(Step::text("Noted."), 4));
    let history = |arguments: &[&str]| {
        rig.run(arguments).exited(0);
        rig.last_request().user_texts().len()
    };
    assert_eq!(history(&["-p", "one", "--conversation", "trip"]), 1);
    assert_eq!(history(&["-p", "two"]), 1);
    assert_eq!(history(&["--conversation", "trip", "-p", "three"]), 2);
    assert_eq!(history(&["--continue", "-p", "four"]), 3);
}

#[test]
fn bad_usage_exits_2_and_still_ends_json_with_a_result() {
    let rig = Rig::new([]);
    let cases: [&[&str]; 6] =
        [&["--nonsense"], &["-p"], &["-p", " "], &["-p", "hi", "status"], &["approve"], &["aprove", "x"]];
    for arguments in cases {
        let plain = rig.run(arguments).exited(2);
        assert!(plain.out.is_empty() && !plain.err.is_empty(), "{plain:?}");
        let result = rig.json(2, arguments);
        assert_eq!(json!([result["type"], result["status"]]), json!(["result", "failed"]));
    }
    assert_says(rig.pipe(&"x".repeat(5 << 20), &["-p", "-"]).exited(2).err, &["over 2 MiB"]);
    assert!(rig.model.requests().is_empty());
    assert_says(rig.run(&["--help"]).exited(0).out, &["undo-action", "Exit codes"]);
}

#[test]
fn control_characters_never_leave_the_program_raw() {
    let propose = || Step::calls([write("odd\u{202e}.txt", HOSTILE)]).with_text(HOSTILE);
    let refusal = Step::status(400, json!({ "error": { "message": HOSTILE } }));
    let rig = Rig::new([Step::text(HOSTILE), read("odd.txt"), Step::text(HOSTILE), propose(), propose(), refusal]);
    rig.home.write("odd.txt", HOSTILE);
    let plain = rig.run(&["-p", HOSTILE, "--conversation", "main"]).exited(0);
    assert_says(&plain.out, &["a⟨U+001B⟩[2Jb", "d⟨U+009B⟩31m"]);
    let json = rig.run(&["--continue", "-p", "read it", "--json"]).exited(0);
    assert_eq!(json.last()["reply"], HOSTILE);

    let others: [&[&str]; 9] = [
        &["-c", "-p", "write it"],
        &["-c", "-p", "write it", "--json"],
        &["-c", "-p", "fail"],
        &["show"],
        &["show", "--json"],
        &["export", "-"],
        &["conversations"],
        &["actions"],
        &[HOSTILE],
    ];
    for ran in [plain, json].into_iter().chain(others.map(|arguments| rig.run(arguments))) {
        let is_raw = |c: char| (c.is_control() && c != '\n') || ['\u{202e}', '\u{e0041}'].contains(&c);
        let shown = ran.out + &ran.err;
        assert!(!shown.is_empty() && !shown.contains(is_raw), "{shown:?}");
    }
    assert_eq!(rig.model.requests().len(), 6);
}

#[test]
fn a_closed_stdout_neither_panics_nor_loses_the_turn() {
    let rig = Rig::new([Step::text("Kept."), Step::text("Kept too.")]);
    let cases: [&[&str]; 4] = [&["-p", "one"], &["-c", "-p", "two", "--json"], &["config"], &["--help"]];
    for arguments in cases {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(finish(rig.command(arguments).stdout(writer).spawn().unwrap()).exited(0).err, "");
    }
    assert_says(rig.run(&["show"]).out, &["Kept.", "Kept too."]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_the_turn_with_130() {
    use rustix::process::{Pid, Signal, kill_process};

    let rig = Rig::new([Step::text("Once upon").hanging(), Step::text("The end.")]);
    let child = rig.command(&["-p", "A story", "--json"]).spawn().unwrap();
    assert!(crate::rig::eventually(|| !rig.model.requests().is_empty()));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(finish(child).exited(130).last()["status"], "stopped");
    assert_eq!(rig.run(&["retry"]).exited(0).out, "The end.\n");
}

#[test]
fn the_standing_warning_is_shown_with_every_turn() {
    let rig = Rig::new([Step::calls([write("a.txt", "a")]), Step::text("Done.")]);
    let rig = rig.set("ASSISTANT_DANGEROUSLY_SKIP_PERMISSIONS", 1);
    assert_says(rig.run(&["-p", "Write it", "--json"]).exited(0).err, &["Approvals are off"]);
    assert!(rig.has("a.txt"));
    assert_eq!(rig.pipe("/sources\n", &["-c"]).exited(0).err.matches("Approvals are off").count(), 2);
}
