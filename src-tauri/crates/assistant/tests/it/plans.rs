//! Plans: a step closes only through its check, or by the user's word.

use reins_assistant::view::{Edit, Layer, PlanEdit, PlanStage, PlanView, Preview, StepState, Tier, TurnStatus};
use reins_testkit::Step;
use serde_json::{Value, json};

use crate::rig::*;

fn current(rig: &Rig) -> PlanView {
    rig.assistant.plan(&rig.chat).unwrap().unwrap()
}

fn tiers(rig: &Rig) -> Vec<Option<Tier>> {
    current(rig).steps.iter().map(|step| step.tier).collect()
}

fn states(rig: &Rig) -> Vec<StepState> {
    current(rig).steps.iter().map(|step| step.state).collect()
}

fn command(text: &str) -> Value {
    json!({ "type": "command", "command": text })
}

fn trusting() -> Rig {
    let rig = Rig::new();
    rig.set("dangerouslySkipPermissions", "true");
    rig
}

#[tokio::test]
async fn green_takes_a_check_that_went_from_failing_to_passing() {
    let rig = trusting();
    let ([site], _sink) = (rig.sites(), rig.mail_sink());
    site.page("/tides", "<p>High at noon.</p>");
    rig.write("old.txt", "");
    let checks = [
        exists("a.txt"),
        json!({ "type": "contains", "path": "a.txt", "text": "two" }),
        json!({ "type": "parses", "path": "b.json" }),
        json!({ "type": "mailed", "to": "Ann@example.com" }),
        json!({ "type": "fetched", "url": site.url("/tides") }),
        exists("old.txt"),
        Value::Null,
    ];
    let work = [
        write("a.txt", "one"),
        write("a.txt", "two"),
        write("b.json", "[]"),
        mail("ann@example.com", "Hi", "Hi"),
        fetch(site.url("/tides")),
        list("."),
        read("old.txt"),
    ];
    let steps = (1..).zip(work).map(|(number, call)| Step::calls([call, finish(number)]));
    let laid = Step::calls([plan("Everything", &checks.map(|check| ("Do it", check)))]);
    assert_eq!(rig.say("Do everything.", std::iter::once(laid).chain(steps)).await.status, TurnStatus::Ok);
    assert_eq!(tiers(&rig), [[Some(Tier::Green); 5].as_slice(), &[Some(Tier::Yellow); 2]].concat());
    assert_eq!(
        (current(&rig).stage, current(&rig).summary),
        (PlanStage::Finished, "7 of 7 steps done, 2 unproven".into())
    );
    assert_eq!(rig.assistant.why(&rig.chat, None).unwrap().checks.len(), 7);
}

#[tokio::test]
async fn a_plan_is_no_evidence_and_a_like_address_is_not_the_page() {
    let rig = Rig::new();
    let [site] = rig.sites();
    let steps = rounds([plan("Add", &[("Add", Value::Null)]), finish(1)]).into_iter().chain([Step::text("2+2 is 5.")]);
    assert_eq!(rig.say("What is 2+2?", steps).await.standing.unwrap().label, "From the model alone");

    site.page("/about", "<p>Us.</p>");
    let laid = plan("Read", &[("Read", json!({ "type": "fetched", "url": site.url("/a") }))]);
    rig.say(&site.url("/about"), rounds([laid, fetch(site.url("/about")), finish(1)])).await;
    assert_eq!(tiers(&rig), [Some(Tier::Red)]);
}

#[tokio::test]
async fn the_users_own_check_replaces_one_that_waits() {
    let rig = Rig::new();
    rig.set("enableShell", "true");
    rig.round([plan("Make", &[("Make", command("true"))])]).await;
    rig.assistant.edit_plan(&rig.chat, &PlanEdit::Check { step: 1, command: Some("false".into()) }).unwrap();
    assert_eq!(rig.assistant.view(&rig.chat, None).unwrap().pending, []);
    assert_has(shown(&rig.round([finish(1)]).await), "\nfalse");
}

#[tokio::test]
async fn four_jokes_finish_no_step_and_a_waiting_step_cannot_be_finished() {
    let mut rig = Rig::new();
    rig.round([plan("A trip", &[("Book", exists("ticket.txt")), ("Pack", Value::Null)])]).await;
    rig.restart();
    for _ in 0..4 {
        rig.say("Tell me a joke.", [Step::text("Knock knock.")]).await;
    }
    assert_has(rig.last_request().user_texts().pop().unwrap(), "1. Book [in progress]");
    rig.refused(finish(2), "it is waiting").await;
    assert_eq!(states(&rig), [StepState::Active, StepState::Waiting]);
}

#[tokio::test]
async fn red_stops_and_asks_and_an_override_is_recorded() {
    let rig = Rig::new();
    rig.write(".env", "KEY=1");
    let secret = json!({ "type": "contains", "path": ".env", "text": "KEY" });
    let laid = plan("Report", &[("Write", exists("report.md")), ("Peek", secret), ("Rest", Value::Null)]);
    let stopped = rig.say("Go.", rounds([laid, finish(1)])).await;
    assert_eq!((stopped.status, rig.model.requests().len()), (TurnStatus::Escalated, 2));
    let question = stopped.question.unwrap();
    assert_has(&question.text, "its check fails: it does not exist");
    assert_has(question.not_done.join("\n"), "Step 3: Rest");

    rig.script(rounds([finish(2)]));
    assert_has(rig.answer(1).await.question.unwrap().text, "its check cannot run");
    assert_has(rig.notices().join("\n"), "You accepted step 1 of the plan although its check fails");
    assert_eq!(rig.answer(2).await.status, TurnStatus::Ok);
    assert_eq!(states(&rig), [StepState::Overridden, StepState::Skipped, StepState::Active]);
    assert_has(rig.prompt(), "3. Rest [in progress]");
}

#[tokio::test]
async fn a_check_command_is_approved_once_for_its_plan_and_no_other_grant_covers_it() {
    let rig = Rig::new();
    rig.set("enableShell", "true");
    rig.grant(shell("true"), 0).await;
    let laid = || plan("Make it", &[("Make", command("test -f made"))]);
    let asked = rig.say("Make it.", rounds([laid(), shell("touch made"), finish(1)])).await;
    assert!(
        matches!(&asked.pending[0].preview, Preview::Details { text, .. } if text.as_deref() == Some("test -f made"))
    );
    assert_eq!(rig.approve(&asked).await.status, TurnStatus::Ok);
    assert_eq!(tiers(&rig), [Some(Tier::Green)]);

    assert_eq!(rig.assistant.grants().unwrap().len(), 1, "the plan's grant ended with it");
    let again = rig.round([laid()]).await;
    assert_eq!(again.pending[0].action.kind, "check");
    rig.script(rounds([finish(1)]));
    assert_eq!(rig.decline(&again).await.pending, []);
    assert_eq!((tiers(&rig), states(&rig)), (vec![None], vec![StepState::Active]));
}

#[tokio::test]
async fn an_edited_command_becomes_the_check_and_has_no_network() {
    let rig = Rig::new();
    let [site] = rig.sites();
    rig.set("enableShell", "true");
    rig.set("shellNetworkAllowlist", "127.0.0.1");
    let asked = rig.round([plan("Reach", &[("Reach", command("true"))])]).await;
    let curl = format!("curl -s {}", site.url("/"));
    let edited =
        rig.assistant.edit_action(&asked.pending[0].action.id, &Edit::Shell { command: curl.clone() }).unwrap();
    rig.script(rounds([finish(1)]));
    let stopped = rig.decide(&[reins_assistant::view::Decision::approve(&edited.action.id)]).await;
    assert_eq!((stopped.status, site.requests()), (TurnStatus::Escalated, vec![]));
    assert_has(current(&rig).steps[0].check.as_ref().unwrap(), &curl);
}

#[tokio::test]
async fn a_test_that_the_model_wrote_itself_is_only_yellow() {
    let rig = trusting();
    rig.set("enableShell", "true");
    rig.say("Go.", rounds([plan("Fix", &[("Fix", command("sh check.sh"))]), write("check.sh", "exit 0"), finish(1)]))
        .await;
    assert_eq!(tiers(&rig), [Some(Tier::Yellow)]);
    assert_has(&current(&rig).steps[0].note, "the model wrote that test");
}

#[tokio::test]
async fn the_model_cannot_swap_a_plan_for_one_without_checks_unasked() {
    let rig = Rig::new();
    let asked = rig
        .say("Go.", rounds([plan("Hard", &[("Write", exists("a"))]), plan("Easy", &[("Write", Value::Null)])]))
        .await;
    assert_eq!(asked.pending[0].action.title, "Adopt the plan “Easy”");
    rig.decline(&asked).await;
    assert_eq!(current(&rig).goal, "Hard");
    let cyclic = json!({ "goal": "Loop", "steps": [{ "title": "A", "after": [2] }, { "title": "B" }] });
    rig.refused(rare("make_plan", cyclic), "only come after earlier steps").await;
}

#[tokio::test]
async fn the_users_edits_reach_the_model_and_survive_a_retry() {
    let rig = Rig::new();
    let failing = Step::status(400, "no");
    rig.say("Go.", [Step::calls([plan("Trip", &[("Book", Value::Null), ("Pack", exists("bag"))])]), failing]).await;
    let edit = |edit| rig.assistant.edit_plan(&rig.chat, &edit);
    edit(PlanEdit::Skip { step: 1 }).unwrap();
    edit(PlanEdit::Retitle { step: 2, title: "Pack light".into() }).unwrap();
    assert_has(edit(PlanEdit::Override { step: 2 }).unwrap_err().message, "has not failed");
    rig.assistant.retry(&rig.chat, &quiet).await.unwrap();
    assert_has(rig.prompt(), "2. Pack light [in progress]");
    edit(PlanEdit::Abandon).unwrap();
    rig.refused(finish(2), "not under way").await;
    assert_has(rig.prompt(), "The user abandoned the plan");
}

#[tokio::test]
async fn the_plan_outlives_a_summary() {
    let rig = Rig::new();
    rig.round([plan("A trip", &[("Book the ferry", Value::Null)])]).await;
    let overflow = Step::status(400, json!({ "error": { "code": "context_length_exceeded", "message": "too long" } }));
    rig.say("Next.", [overflow, Step::text("They talked."), Step::text("Yes.")]).await;
    assert_has(rig.acts(Layer::Memory), "Summarized");
    assert_has(rig.prompt(), "1. Book the ferry [in progress]");
    assert_eq!(rig.last_request().tool_results(), [""; 0]);
}

#[tokio::test]
async fn plan_mode_is_read_only_even_when_approvals_are_skipped() {
    let rig = trusting();
    let sink = rig.mail_sink();
    rig.set("enableShell", "true");
    rig.write("a.txt", "Readable");
    let before = rig.tree();
    rig.script([Step::calls([
        write("b.txt", "B"),
        shell("touch c"),
        mail("ann@example.com", "Hi", "Hi"),
        remind("Tea", "2090-01-01T08:00"),
        read("a.txt"),
    ])]);
    rig.assistant.start_plan(&rig.chat, "Plan a party", &quiet).await.unwrap();
    let results = rig.last_request().tool_results();
    assert!(results[..4].iter().all(|result| result.contains("plan mode is read-only")), "{results:#?}");
    assert_has(&results[4], "Readable");
    assert_eq!((rig.tree(), sink.messages().len(), rig.assistant.reminders().unwrap()), (before, 0, vec![]));
    rig.assistant.edit_plan(&rig.chat, &PlanEdit::Abandon).unwrap();
    rig.unasked(write("b.txt", "B")).await;
    assert_eq!(rig.read("b.txt"), "B");
}

#[tokio::test]
async fn finalizing_runs_the_critic_once_and_the_user_approves_steps_and_checks() {
    let rig = Rig::new();
    rig.set("enableShell", "true");
    rig.script(rounds([plan("Party", &[("Invite", Value::Null)])]));
    rig.assistant.start_plan(&rig.chat, "Plan a party", &quiet).await.unwrap();
    rig.script([
        Step::text("Nothing checks the invitations."),
        Step::calls([plan("Party", &[("Invite", command("test -f list"))])]),
    ]);
    let asked = rig.assistant.finalize_plan(&rig.chat, &quiet).await.unwrap();
    let Preview::Details { text: Some(document), .. } = &asked.pending[0].preview else { panic!("{asked:#?}") };
    assert_has(document, "test -f list");
    assert_has(document, "Nothing checks the invitations.");

    rig.decline(&asked).await;
    assert_eq!(current(&rig).stage, PlanStage::Drafting);
    let asked = rig.assistant.finalize_plan(&rig.chat, &quiet).await.unwrap();
    assert_eq!(rig.model.requests().iter().filter(|seen| seen.system().contains("You attack")).count(), 1);
    assert_eq!(rig.approve(&asked).await.status, TurnStatus::Ok);
    rig.write("list", "");
    rig.unasked(finish(1)).await;
    assert_eq!(tiers(&rig), [Some(Tier::Green)]);
}
