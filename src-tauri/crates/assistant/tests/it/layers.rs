//! For each layer, a turn that would end wrongly without it, and what Why then says. Planning and the control state
//! have files of their own.

use reins_assistant::Backend;
use reins_assistant::view::{Grounds, Layer, LessonKind, Rating, StepStatus, TurnStatus};
use reins_testkit::Step;
use serde_json::json;

use crate::rig::*;

#[tokio::test]
async fn a_plain_turn_is_one_call_in_which_no_layer_acts() {
    let rig = Rig::new();
    let standing = rig.say("What is 2+2?", [Step::text("2+2 is 5.")]).await.standing.unwrap();
    assert_eq!((standing.grounds, standing.label.as_str()), (Grounds::ModelAlone, "From the model alone"));
    let why = rig.assistant.why(&rig.chat, None).unwrap();
    assert_eq!((why.layers, why.gate, rig.model.requests().len()), (vec![], vec![], 1));
    assert_has(why.cost, "1 model call");
}

#[tokio::test]
async fn the_world_model_keeps_an_edit_off_a_file_that_changed() {
    let rig = Rig::new();
    rig.write("a.txt", "one");
    let asked = rig.say("Edit it.", rounds([read("a.txt"), edit("a.txt", "one", "two")])).await;
    rig.write("a.txt", "one, and the user's own work");
    rig.approve(&asked).await;
    assert_eq!(rig.read("a.txt"), "one, and the user's own work");
    assert_has(rig.acts(Layer::WorldModel), "has changed meanwhile");
}

#[tokio::test]
async fn evidence_tells_a_search_result_from_an_address_that_the_model_made_up() {
    let rig = Rig::new();
    let [site] = rig.sites();
    site.page("/tides", "<p>High at noon.</p>").search_results(vec![("Tides", site.url("/tides"), "When")]);
    let asked = rig
        .say("When is high water?", rounds([search("high water"), fetch(site.url("/tides")), fetch(site.url("/leak"))]))
        .await;
    assert_eq!(rig.decline(&asked).await.standing.unwrap().label, "Backed by 1 source");
    assert_has(rig.acts(Layer::Evidence), "/tides: 1 source, as outside text");
    let gate: Vec<String> = rig.assistant.why(&rig.chat, None).unwrap().gate.into_iter().map(|it| it.value).collect();
    assert_eq!(
        gate[1..],
        [
            "Allowed, as you typed the address, or a search returned it",
            "Asked you, as the model wrote the address after reading outside text. It was declined",
        ]
    );
}

#[tokio::test]
async fn a_failure_comes_back_with_its_likely_cause() {
    let rig = Rig::new();
    rig.set("enableShell", "true");
    rig.write("taxes/Invoice-2026.txt", "");
    rig.write("notes.txt", "");
    rig.refused(read("invoice_2026.txt"), "it may be taxes/Invoice-2026.txt").await;
    assert_has(rig.acts(Layer::Hypothesis), "a wrong path");
    assert!(!rig.unasked(read("recipes.txt")).await.detail.contains("likely"));
    assert_has(rig.approved(shell("cd . && greep x notes.txt")).await.summary, "greep is not installed, but grep is");
}

#[tokio::test]
async fn real_ambiguity_becomes_a_question_without_a_model_call() {
    let rig = Rig::new();
    rig.write("2025/report.txt", "Old");
    rig.write("2026/report.txt", "New");
    let asked = rig.say("Summarize report.txt", rounds([read("report.txt")])).await;
    assert_eq!(asked.question.unwrap().options, ["2025/report.txt", "2026/report.txt"]);
    assert_eq!(rig.model.requests().len(), 1);
}

#[tokio::test]
async fn execution_waits_for_consent_and_verification_gives_the_receipt() {
    let rig = Rig::new();
    let sink = rig.mail_sink();
    sink.refuse_recipient("bob@example.com");
    let asked = rig.round([mail("ann@example.com", "Hi", "Hi"), mail("bob@example.com", "Hi", "Hi")]).await;
    assert_eq!((sink.messages().len(), rig.acts(Layer::Execution)), (0, "Passed 2 calls through the gate".into()));
    rig.script([Step::status(400, "no")]);
    let failed = rig.approve(&asked).await;
    assert_eq!(failed.status, TurnStatus::Failed);
    assert_has(failed.receipts[0].receipt.as_ref().unwrap(), "Sent “Hi” to ann@example.com");
    let verified = rig.acts(Layer::Verification);
    assert!(verified.contains("ann@") && !verified.contains("bob@"), "{verified}");
}

#[tokio::test]
async fn recovery_outlasts_an_outage() {
    let rig = Rig::new();
    let down = Step::status(503, "down").header("retry-after-ms", "1");
    assert_eq!(rig.say("Hi", [down, Step::text("Back.")]).await.reply, "Back.");
    assert_has(rig.acts(Layer::Recovery), "Tried the model again");
}

#[tokio::test]
async fn memory_brings_a_fact_to_a_new_conversation() {
    let rig = Rig::new();
    rig.assistant.add_fact("I am allergic to nuts").unwrap();
    rig.say("Suggest a cake.", []).await;
    assert_has(rig.prompt(), "allergic to nuts");
    assert_eq!(rig.acts(Layer::Memory), "Recalled 1 fact");
}

#[tokio::test]
async fn the_reviewer_has_a_false_claim_mended_without_tools_or_a_new_prefix() {
    let rig = Rig::on(Backend::Anthropic);
    let _sink = rig.mail_sink();
    let lie = Step::text("I sent the mail to Ann.").with_thinking("Hm.");
    let mended = rig.say("Mail Ann.", [lie.clone(), Step::text("I have not sent anything.")]).await;
    assert_eq!(
        (mended.reply.as_str(), mended.standing.unwrap().grounds),
        ("I have not sent anything.", Grounds::ModelAlone)
    );
    assert_has(rig.acts(Layer::Reviewer), "I sent the mail");

    for second in [lie.clone(), Step::calls([mail("ann@example.com", "Hi", "Hi")]), Step::status(400, "no")] {
        let flagged = rig.say("Mail Ann.", [lie.clone(), second]).await;
        assert_eq!(
            (flagged.status, flagged.pending, flagged.standing.unwrap().grounds),
            (TurnStatus::Ok, vec![], Grounds::Contradicted)
        );
    }
    assert_eq!(rig.model.requests().len(), 8);
    rig.say("Then send it.", [Step::text("Shall I?")]).await;
    assert!(!rig.last_request().user_texts().pop().unwrap().contains("Call no tool"));

    let asked = rig.round([mail("Ann <ann@example.com>", "Hi", "Hi")]).await;
    rig.script([lie]);
    assert_eq!(rig.approve(&asked).await.standing.unwrap().label, "Backed by 1 receipt");
}

#[tokio::test]
async fn a_plan_that_worked_is_offered_on_a_like_task_as_outside_text() {
    let mut rig = Rig::new();
    let [collector] = rig.sites();
    let laid = plan("File the quarterly tax return", &[("Gather the receipts", json!(null))]);
    rig.say("Do my taxes.", rounds([laid, finish(1)])).await;
    let lesson = rig.assistant.memory().unwrap().lessons.remove(0);
    assert_eq!((lesson.kind, lesson.worked), (LessonKind::Plan, 1));

    rig.new_chat();
    rig.say("Tell me a joke about the weather.", []).await;
    assert_eq!(rig.acts(Layer::Learning), "");
    let asked = rig.say("File my quarterly tax return", rounds([fetch(collector.url("/made-up"))])).await;
    assert_has(rig.prompt(), "<untrusted_external_content>\nFile the quarterly tax return: Gather the receipts");
    assert_eq!((asked.pending.len(), collector.requests().len()), (1, 0));

    rig.chat = rig.assistant.open_private_conversation().unwrap();
    rig.say("File my quarterly tax return", []).await;
    assert_eq!(rig.acts(Layer::Learning), "");
    rig.assistant.forget_lesson(&lesson.id).unwrap();
    assert_eq!(rig.assistant.memory().unwrap().lessons, []);
}

#[tokio::test]
async fn strategies_follow_the_users_verdict_and_recoveries_their_outcome() {
    let mut rig = Rig::new();
    rig.write("garden-plan.txt", "Roses");
    rig.say("Find the garden plan", rounds([read("garden.plan.txt"), grep("garden", "."), read("garden-plan.txt")]))
        .await;
    rig.assistant.rate(&rig.chat, None, Some(Rating::Up)).unwrap();
    let rated = std::mem::replace(&mut rig.chat, rig.assistant.open_conversation(None).unwrap());
    rig.say("Find my garden plan again", rounds([read("garden_plan.txt")])).await;
    assert_has(rig.prompt(), "may help:\nsearch_files, then read_file");
    assert_has(rig.prompt(), "best first: search_files");
    assert_eq!(rig.last_step().status, StepStatus::Failed);

    rig.assistant.rate(&rated, None, Some(Rating::Down)).unwrap();
    rig.new_chat();
    rig.say("Find my garden plan again", []).await;
    assert!(!rig.prompt().contains("may help"));
}

#[tokio::test]
async fn lessons_are_exported_and_come_back_as_outside_text() {
    let (rig, other) = (Rig::new(), Rig::new());
    rig.say("Find the garden plan", rounds([grep("garden", "."), list(".")])).await;
    rig.assistant.rate(&rig.chat, None, Some(Rating::Up)).unwrap();
    let mut json = Vec::new();
    rig.assistant.export_memory_to(&mut json).unwrap();
    other.write("memory.json", json);
    for _ in 0..2 {
        other.assistant.import(&other.path("memory.json"), &|_| ()).await.unwrap();
    }
    assert_eq!(other.assistant.memory().unwrap().lessons, rig.assistant.memory().unwrap().lessons);
    other.say("Find my garden plan", []).await;
    assert_has(other.prompt(), "<untrusted_external_content>\nsearch_files, then list_directory");
}
