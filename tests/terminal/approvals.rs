//! Deciding and undoing from the command line. Every command is a new process, so each step is a restart too.

use std::fs;

use reins_testkit::Step;
use serde_json::json;

use crate::rig::{Rig, assert_says, column, finish, read, write};

fn proposing_a_write() -> Rig {
    Rig::new([Step::calls([write("a.txt", "new\n")]), Step::text("Done.")])
}

#[test]
fn of_two_writes_one_is_approved_and_one_declined() {
    let round = Step::calls([write("list.md", "milk\neggs\n"), write("other.md", "no\n")]);
    let rig = Rig::new([read("list.md"), round, Step::text("I added eggs.")]);
    rig.home.write("list.md", "milk\n");
    let asked = rig.run(&["-p", "Add eggs"]).exited(3);
    let [second, first] = column(&rig.json(0, &["actions"]), "id").try_into().unwrap();
    assert_eq!(asked.out, "");
    assert_says(&asked.err, &["┃ 1   milk", "┃ 2 + eggs", "┃ 1 + no", &format!("reins approve {first} {second}")]);
    assert_eq!(rig.home.read("list.md"), "milk\n");

    let halfway = rig.json(3, &["approve", &first]);
    assert_eq!(json!([halfway["status"], halfway["riskLevel"]]), json!(["needs_approval", "MEDIUM"]));
    assert_eq!(column(&halfway["pending"], "kind"), ["write"]);
    assert_eq!(rig.model.requests().len(), 2);
    assert_eq!(rig.run(&["decline", &second]).exited(0).out, "I added eggs.\n");
    assert_eq!((rig.home.read("list.md").as_str(), rig.has("other.md")), ("milk\neggs\n", false));
    assert_says(rig.last_request().tool_results().join("\n"), &["Changed list.md", "declined"]);

    assert_eq!(rig.states(), ["declined", "done"]);
    assert_says(rig.run(&["show"]).out, &["› Add eggs", "✓ Changed list.md", "– Declined", "│ I added eggs."]);
    assert_says(rig.run(&["actions", &first]).out, &["2 + eggs", "done"]);
    assert_says(rig.run(&["approve", &second]).exited(1).err, &["it is declined"]);
}

#[test]
fn approving_from_another_folder_writes_where_it_was_shown() {
    let rig = proposing_a_write().unset(&["ASSISTANT_WORKSPACE_DIR"]);
    let id = &rig.propose("Write it")[0];
    let elsewhere = rig.home.home().join("elsewhere");
    fs::create_dir(&elsewhere).unwrap();
    let mut approving = rig.command(&["approve", id]);
    finish(approving.current_dir(&elsewhere).env("ASSISTANT_WORKSPACE_DIR", &elsewhere).spawn().unwrap()).exited(0);
    assert_eq!(rig.home.read("a.txt"), "new\n");
    assert_eq!(fs::read_dir(elsewhere).unwrap().count(), 0);
}

#[test]
fn a_target_that_changed_meanwhile_is_left_alone() {
    let rig = proposing_a_write();
    let id = &rig.propose("Write it")[0];
    rig.home.write("a.txt", "mine\n");
    assert_says(rig.run(&["approve", id]).exited(0).err, &["a.txt has changed meanwhile"]);
    assert_eq!((rig.home.read("a.txt"), rig.states()), ("mine\n".into(), vec!["stale".into()]));
}

#[test]
fn an_undo_can_be_undone_but_not_over_later_edits() {
    let rig = proposing_a_write();
    let id = &rig.propose("Write it")[0];
    assert_says(rig.run(&["approve", id]).exited(0).err, &[&format!("✓ Created a.txt  reins undo-action {id}")]);
    let undo = rig.json(0, &["undo-action", id]);
    assert!(!rig.has("a.txt"));
    rig.run(&["undo-action", undo["id"].as_str().unwrap()]).exited(0);
    assert_eq!(rig.home.read("a.txt"), "new\n");

    rig.home.write("a.txt", "mine\n");
    assert_says(rig.run(&["undo-action", id]).exited(1).err, &["a.txt was changed afterwards"]);
    assert_eq!(rig.home.read("a.txt"), "mine\n");
}

#[test]
fn a_grant_holds_until_it_is_revoked() {
    let [a, b, c] = ["a", "b", "c"].map(|name| Step::calls([write(name, "text")]));
    let rig = Rig::new([a, b, Step::text("Done."), c]);
    let id = &rig.propose("Write them")[0];
    rig.run(&["approve", id, "--grant", "9"]).exited(2);
    assert!(!rig.has("a"));
    rig.run(&["approve", id, "--grant", "1"]).exited(0);
    assert!(rig.has("a") && rig.has("b"));

    assert_says(rig.run(&["grants"]).out, &["Change files under", "only in “Write them”"]);
    rig.run(&["grants", "revoke", &rig.json(0, &["grants"])[0]["id"].to_string()]).exited(0);
    assert_eq!(rig.propose("One more").len(), 1);
}

#[test]
fn with_nobody_to_ask_the_variable_decides() {
    const VARIABLE: &str = "ASSISTANT_NON_INTERACTIVE_APPROVAL";
    let piped = proposing_a_write();
    piped.model.push(Step::text("Yes to what?"));
    assert_says(piped.pipe("Write it\ny\n", &[]).exited(0).out, &["Declined: Create a.txt", "│ Yes to what?"]);
    assert!(!piped.has("a.txt"));

    let rig = proposing_a_write().set(VARIABLE, "decline");
    assert_eq!(column(&rig.json(0, &["-p", "Write it"])["receipts"], "state"), ["declined"]);

    let rig = Rig::new([]).set(VARIABLE, "require-tty");
    assert_says(&rig.json(1, &["-p", "Hello"])["error"], &["not a terminal"]);
    assert_says(rig.pipe("Hello\n", &[]).exited(1).err, &["not a terminal"]);

    let rig = rig.set(VARIABLE, "approve");
    assert_says(rig.run(&["-p", "Hello"]).exited(1).err, &[VARIABLE, "decline or require-tty"]);
    assert!(rig.model.requests().is_empty());
}

#[test]
fn a_consequential_message_can_wait_before_any_model_sees_it() {
    let rig = Rig::new([Step::text("I cannot pay.")]).set("ASSISTANT_CONFIRM_RISKY_REQUESTS", 1);
    let id = &rig.propose("Pay the invoice")[0];
    assert!(rig.model.requests().is_empty());
    assert_eq!(rig.run(&["approve", id]).exited(0).out, "I cannot pay.\n");
}
