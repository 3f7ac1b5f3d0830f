//! Plans, questions, Why and checkpoints.

use reins_testkit::Step;
use serde_json::{Value, json};

use crate::pty::Terminal;
use crate::rig::{Rig, assert_says, eventually, read};

fn rare(name: &str, arguments: Value) -> Step {
    Step::call("call_tool", json!({ "name": name, "arguments": arguments }))
}

fn report_plan() -> Step {
    let steps =
        json!([{ "title": "Write it", "check": { "type": "exists", "path": "report.md" } }, { "title": "Tidy up" }]);
    rare("make_plan", json!({ "goal": "Write a report", "steps": steps }))
}

#[test]
fn a_red_step_exits_3_and_an_answer_carries_on() {
    let rig = Rig::new([report_plan(), rare("finish_step", json!({ "step": 1 })), Step::text("Moving on.")]);
    let asked = rig.run(&["-p", "Write a report", "--json"]).exited(3).last();
    assert_eq!(
        (&asked["status"], &asked["question"]["options"][1]),
        (&json!("escalated"), &json!("Accept the step anyway"))
    );
    assert_says(rig.run(&["plan"]).exited(0).out, &["0 of 2 steps done, 1 failing", "report.md exists", "red:"]);
    assert_says(
        rig.run(&["why"]).exited(0).out,
        &["You chose this model", "Control state", "Gate", "(red)", "2 model calls"],
    );
    rig.run(&["answer", "9"]).exited(2);
    assert_says(rig.run(&["answer", "2"]).exited(0).out, &["Moving on."]);
    assert_eq!(rig.json(0, &["plan", "skip", "2"])["stage"], "finished");
}

#[test]
fn plan_mode_leads_from_a_goal_to_an_approved_plan() {
    let critic = Step::text("Step 2 has no check.");
    let rig = Rig::new([
        report_plan(),
        Step::text("Here is a draft."),
        critic,
        Step::text("It stands."),
        Step::text("Under way."),
    ]);
    let chat = Terminal::chat(&rig);
    chat.enters("/plan start Write a report").sees("Plan mode, read-only: 2 steps drafted").sees("Here is a draft.");
    chat.prompt()
        .enters("/plan finalize")
        .sees("Adopt the plan")
        .sees("Step 2 has no check.")
        .asks("? Approve")
        .enters("y");
    chat.sees("0 of 2 steps done").sees("Under way.").prompt().enters("/status").sees("Write a report: 0 of 2");
}

#[test]
fn a_number_answers_a_question_and_a_false_claim_is_flagged() {
    let question = rare("ask_user", json!({ "question": "Which Ann?", "options": ["Ann Lee", "Ann Roe"] }));
    let rig = Rig::new([question, Step::text("I sent the mail to Ann."), Step::text("I could not send it.")]);
    let chat = Terminal::chat(&rig);
    chat.enters("Mail Ann").sees("? Which Ann?").sees("2 Ann Roe").prompt().enters("2");
    chat.sees("Contradicted by the log").sees("I could not send it.").sees("from the model alone");
    assert!(rig.model.requests()[1].user_texts().last().unwrap().ends_with("Ann Roe"));
}

#[test]
fn a_killed_turn_is_a_checkpoint_that_can_be_cleared() {
    let rig = Rig::new([read("a.txt"), Step::text("Hm").hanging()]);
    rig.home.write("a.txt", "A");
    let mut child = rig.command(&["-p", "Read it"]).spawn().unwrap();
    assert!(eventually(|| rig.model.requests().len() == 2));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_says(rig.run(&["checkpoint"]).exited(0).out, &["Read it", "Read a.txt", "reins retry"]);
    assert_eq!(rig.json(0, &["checkpoint", "clear"])["cleared"], true);
    assert_eq!(rig.json(0, &["checkpoint"]), Value::Null);
    assert_says(rig.run(&["show"]).out, &["Read a.txt", "set aside"]);
}
