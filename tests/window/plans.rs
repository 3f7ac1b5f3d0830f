//! Plans, questions, and what the window says of a reply's standing.

use reins_testkit::Step;
use serde_json::{Value, json};

use crate::approvals::write;
use crate::desktop::Desktop;
use crate::window::{CONTROL, ENTER, UP};

pub fn rare(name: &str, arguments: Value) -> (&'static str, Value) {
    ("call_tool", json!({ "name": name, "arguments": arguments }))
}

pub fn finish(step: u32) -> (&'static str, Value) {
    rare("finish_step", json!({ "step": step }))
}

pub fn party() -> Step {
    let steps = json!([
        { "title": "List the guests", "check": { "type": "exists", "path": "guests.md" } },
        { "title": "Choose the menu" },
        { "title": "Write the invitation", "check": { "type": "contains", "path": "invitation.md", "text": "14 June" } },
        { "title": "Order the cake" },
    ]);
    let approach = "Settle who comes first, since the menu and the cake depend on it.";
    Step::calls([rare("make_plan", json!({ "goal": "A garden party for Ana", "approach": approach, "steps": steps }))])
}

#[test]
fn a_plan_is_drafted_approved_followed_and_changed() {
    let desktop = Desktop::new([
        party(),
        Step::text("Here is a draft."),
        Step::text("Nothing checks the menu."),
        party(),
        Step::calls([write("guests.md", "Rui\n"), finish(1)]),
        Step::calls([finish(2)]).hanging(),
        Step::calls([finish(2), finish(3)]),
    ]);
    let window = desktop.open();
    window.send("/plan start A party\nin the garden");
    window.sees_reply("Here is a draft.");
    window.sees(".plan.planning", "Plan mode, read-only: 4 steps");
    window.send("/plan status");
    window.sees(".plan-step", "guests.md");
    window.shot("plan-mode");
    window.click("Finalize");
    window.sees("dialog", "Approve this plan?");
    window.sees("dialog .plan-document", "Nothing checks the menu.");
    window.shot("plan-approval");
    window.click("Approve");
    window.sees("dialog .diff", "Rui");
    window.click("Approve");
    window.sees(".plan-step.done", "Proven");
    window.click("Stop");
    window.click("Go on");
    window.sees(".question.waits", "Step 3, “Write the invitation”, is not done");
    window.sees(".tally", "Order the cake");
    window.shot("plan-red");

    window.click("Override step 3");
    window.sees(".plan-step.overridden", "Overridden");
    window.fill("Add a step", "Borrow chairs");
    window.keys(ENTER);
    window.click("Edit step 5");
    window.fill("Step", "Borrow twelve chairs");
    window.fill("Command that checks it", "test -f chairs");
    window.shot("plan-edit");
    window.keys(ENTER);
    window.sees(".plan-step:last-child", "5. Borrow twelve chairs");
    window.sees(".plan-step:last-child", "test -f chairs");
    window.click("Skip step 4");
    window.sees(".plan-line", "2 of 5 steps done, 1 unproven, 1 overridden, 1 skipped");
    window.send("/plan cancel");
    window.sees(".plan.over", "Abandoned");
    window.sees_no(".question.waits");
    window.click("Hide the plan");
    window.sees_no(".plan");

    window.click("Memory");
    window.click("Learned");
    window.sees(".lessons", "A garden party for Ana");
    window.click("Forget this lesson");
    window.sees_no(".lessons li");
}

#[test]
fn questions_are_answered_by_keyboard_and_a_false_claim_is_flagged() {
    let ask =
        |question: &str| Step::calls([rare("ask_user", json!({ "question": question, "options": ["Ana", "Rui"] }))]);
    let lie = || Step::text("I have sent the email to Ana.");
    let desktop = Desktop::new([ask("Who is it from?"), ask("Who is it for?"), lie(), lie()]);
    let window = desktop.open();
    window.send("Send the invitation");
    window.sees(".question.waits", "Who is it from?");
    window.chord(CONTROL, "2");
    window.sees(".question.waits", "Who is it for?");
    window.click("Message");
    window.keys(&[UP, UP, ENTER].concat());
    window.sees(".reply .doubts", "mail");
    assert_eq!(window.text(".bubble"), "Send the invitation\nRui\nAna");
    window.sees(".footer", "Contradicted by the log");
    window.send("/why");
    window.sees("dialog .why", "Reviewer");
}
