//! Auto: what it chooses, where it may not go, and what it learns from.

use reins_assistant::view::{Entry, ModelChoice, Rating, ReplyEntry, TurnStatus};
use reins_assistant::{Backend, ProblemCode};
use reins_testkit::{ModelServer, Step};

use crate::rig::*;

fn auto(quality: &str) -> Rig {
    let mut rig = Rig::new();
    rig.options.env.insert("ASSISTANT_MODEL".into(), "auto".into());
    rig.restart();
    rig.set("autoModels", "openai-compatible/small, openai-compatible/large");
    rig.set("modelPrices", "small=1/2, large=10/20");
    rig.set("autoQuality", quality);
    rig
}

/// A conversation that a model on this machine has answered, where Auto now wants the one elsewhere.
async fn begun_locally(rig: &Rig) -> ModelServer {
    let local = ModelServer::responding(Backend::Ollama, |_| Step::text("Local."));
    rig.set("ollama.baseUrl", &local.base_url());
    rig.set("autoModels", "ollama/scripted, openai-compatible/large");
    rig.set("autoQuality", "0");
    assert_eq!(rig.say("My diagnosis is private.", []).await.reply, "Local.");
    rig.set("autoQuality", "100");
    local
}

fn called(rig: &Rig) -> Vec<String> {
    rig.model.requests().iter().map(|seen| seen.body["model"].as_str().unwrap().to_owned()).collect()
}

fn last_reply(rig: &Rig) -> ReplyEntry {
    rig.entries()
        .into_iter()
        .rev()
        .find_map(|it| if let Entry::Reply(reply) = it { Some(reply) } else { None })
        .unwrap()
}

fn learned(rig: &Rig) -> Vec<String> {
    rig.assistant.memory().unwrap().learned
}

fn pin(rig: &Rig, model: &str) {
    let choice = ModelChoice { backend: Backend::OpenaiCompatible, model: model.into() };
    rig.assistant.pick_model(&rig.chat, Some(&choice)).unwrap();
}

fn down() -> Step {
    Step::status(503, "down").header("retry-after-ms", "1")
}

#[tokio::test]
async fn a_red_step_goes_to_a_stronger_model_before_it_goes_to_the_user() {
    let rig = auto("0");
    let calls = [plan("Report", &[("Write it", exists("report.md"))]), finish(1), finish(1)];
    let result = rig.say("Write the report.", rounds(calls)).await;
    assert_eq!(called(&rig), ["small", "small", "large"]);
    assert_has(result.question.unwrap().text, "is not done");
    assert_has(learned(&rig).join("; "), "small: 0 good and 1 poor");
}

#[tokio::test]
async fn the_slider_chooses_without_a_model_call_and_a_pin_bypasses_it() {
    let rig = auto("0");
    rig.say("Hi", [Step::text("Hi").with_usage(1_000, 500)]).await;
    assert_has(last_reply(&rig).why, "lowest cost");
    assert_has(last_reply(&rig).footer.unwrap(), "small · $0.0020 estimated");
    let savings = rig.assistant.usage(None).await.unwrap().savings;
    assert_eq!(savings, ["Auto saved $0.0180 this month (estimated), against the same tokens on large."]);

    rig.set("autoQuality", "100");
    rig.say("Hi", []).await;
    pin(&rig, "small");
    assert_eq!(rig.say("Hi", [Step::text("Hi").with_usage(1_000, 0)]).await.spend.usd, 0.001);
    assert_eq!(called(&rig), ["small", "large", "small"]);
    assert_eq!((&*last_reply(&rig).why, learned(&rig)), ("You chose this model.", vec![]));
}

#[tokio::test]
async fn a_conversation_kept_local_reaches_no_cloud_by_any_road() {
    let rig = auto("0");
    let local = begun_locally(&rig).await;
    rig.assistant.keep_local(&rig.chat, true).unwrap();
    rig.set("dangerouslySkipPermissions", "true");
    rig.set("autoJudgePercent", "100");
    assert_eq!(rig.say("Best, please.", []).await.reply, "Local.");
    assert_eq!(rig.assistant.retry_stronger(&rig.chat, &quiet).await.unwrap_err().code, ProblemCode::NotFound);
    (0..4).for_each(|_| local.push(down()));
    assert_eq!(rig.say("And in an outage?", []).await.error.unwrap().code, ProblemCode::ModelUnavailable);
    let fork = rig.assistant.fork(&rig.chat).unwrap();
    assert_eq!(rig.assistant.send(&fork, "And here?", &quiet).await.unwrap().reply, "Local.");
    pin(&rig, "large");
    assert_has(rig.say("And pinned?", []).await.error.unwrap().message, "kept on this machine");
    assert_eq!(called(&rig), [""; 0]);
}

#[tokio::test]
async fn what_is_kept_local_does_not_get_out_through_a_fact_a_search_or_a_job() {
    let mut rig = auto("0");
    let local = begun_locally(&rig).await;
    rig.assistant.add_fact("I am well.").unwrap();
    rig.assistant.keep_local(&rig.chat, true).unwrap();
    let fact = remember("Has heron fever", "heron fever");
    let correction = with(
        remember("Ill with heron fever", "heron fever"),
        "replaces",
        rig.assistant.memory().unwrap().facts.remove(0).id,
    );
    local.push(Step::calls([fact, correction, daily_job("Log the heron fever.")]));
    rig.approve(&rig.say("My illness is heron fever.", []).await).await;
    assert_eq!(rig.steps()[0].summary, "Remembered for this conversation: Has heron fever");
    rig.assistant
        .fire_due(crate::reminders::utc("2090-01-03T00:00"), &|alert| assert_eq!(alert.body, "Local."))
        .await
        .unwrap();

    rig.new_chat();
    let looking = || Step::call("search_history", serde_json::json!({ "query": "illness fever" }));
    rig.say("Am I well?", [looking()]).await;
    assert!(called(&rig).len() == 2 && !rig.last_request().raw.contains("heron"));
    rig.new_chat();
    rig.assistant.keep_local(&rig.chat, true).unwrap();
    local.push(looking());
    rig.say("Am I well?", []).await;
    assert_has(rig.last_step().detail, "heron");
}

#[tokio::test]
async fn switching_to_auto_while_research_waits_leaves_it_with_its_model() {
    let rig = auto("100");
    let _sites: [_; 1] = rig.sites();
    rig.set("batchAskAboveCalls", "1");
    pin(&rig, "small");
    let asked = rig.round([research("When?", &["a", "b", "c"])]).await;
    rig.assistant.pick_model(&rig.chat, None).unwrap();
    rig.approve(&asked).await;
    let mut models = called(&rig);
    models.dedup();
    assert_eq!(models, ["small", "large"]);
}

#[tokio::test]
async fn auto_asks_once_before_a_local_conversation_goes_to_a_cloud() {
    for (agrees, reply) in [(true, "Done."), (false, "Local.")] {
        let rig = auto("0");
        let _local = begun_locally(&rig).await;
        let asked = rig.say("Now think hard.", []).await;
        assert_eq!((asked.status, called(&rig).len()), (TurnStatus::NeedsApproval, 0));
        let answered = if agrees { rig.approve(&asked).await } else { rig.decline(&asked).await };
        assert_eq!((&*answered.reply, &*rig.say("Again.", []).await.reply), (reply, reply));
    }
}

#[tokio::test]
async fn a_fork_of_a_summarized_local_conversation_asks_too() {
    let mut rig = auto("0");
    let local = begun_locally(&rig).await;
    rig.set("autoQuality", "0");
    local.push(Step::status(400, r#"{"error":"the input length exceeds the context length"}"#));
    assert_eq!(rig.say("More.", []).await.error, None);
    assert_has(rig.notices().join("\n"), "summary");
    rig.set("autoQuality", "100");
    rig.chat = rig.assistant.fork(&rig.chat).unwrap();
    assert_eq!((rig.say("Think hard.", []).await.status, called(&rig).len()), (TurnStatus::NeedsApproval, 0));
}

#[tokio::test]
async fn an_outage_moves_the_turn_on_without_repeating_an_effect_or_giving_a_label() {
    let rig = auto("0");
    let sink = rig.mail_sink();
    let asked =
        rig.say("Mail ann@example.com.", [Step::calls([mail("ann@example.com", "Hi", "Hi")]), down(), down()]).await;
    let result = rig.approve(&asked).await;
    assert_eq!((result.status, result.receipts.len(), sink.messages().len()), (TurnStatus::Ok, 1, 1));
    assert_eq!(called(&rig), ["small", "small", "small", "large"]);
    assert_eq!((rig.last_request().tool_results().len(), learned(&rig)), (1, vec![]));
    assert_has(&rig.notices()[0], "small is not available");

    let failed = rig.say("Hi", vec![down(); 6]).await;
    assert_eq!(failed.error.unwrap().code, ProblemCode::ModelUnavailable);
    assert_eq!(rig.assistant.retry(&rig.chat, &quiet).await.unwrap().status, TurnStatus::Ok);
    assert_eq!(learned(&rig), [""; 0]);
}

#[tokio::test]
async fn a_model_that_does_not_fit_the_budget_gives_way_to_one_that_does() {
    let rig = auto("100");
    rig.set("dailyCostLimitUsd", "0.01");
    assert_eq!((rig.say("Hi", []).await.status, called(&rig)), (TurnStatus::Ok, vec!["small".to_owned()]));
    rig.set("dailyCostLimitUsd", "0.001");
    assert_eq!(rig.say("Hi", []).await.error.unwrap().code, ProblemCode::BudgetSpent);
}

#[tokio::test]
async fn a_failed_check_escalates_and_what_was_done_stays_done() {
    let rig = auto("0");
    let garbled = std::iter::repeat_n(Step::raw_call("read_file", "{\"pa"), 3);
    let asked = rig.say("Write.", std::iter::once(Step::calls([write("a.txt", "a")])).chain(garbled)).await;
    let result = rig.approve(&asked).await;
    assert_eq!((result.status, result.receipts.len()), (TurnStatus::Ok, 1));
    assert_eq!(called(&rig), ["small", "small", "small", "small", "large"]);
    assert_eq!(learned(&rig), ["openai-compatible/small: 0 good and 1 poor"]);
}

#[tokio::test]
async fn a_stronger_model_answers_afresh_and_hears_of_what_was_done() {
    let rig = auto("0");
    rig.approved(write("a.txt", "a")).await;
    assert_eq!(rig.assistant.retry_stronger(&rig.chat, &quiet).await.unwrap().status, TurnStatus::Ok);
    assert_eq!((&*last_reply(&rig).model, &*last_reply(&rig).why), ("large", "It is stronger than small."));
    assert_has(&rig.last_request().user_texts()[0], "a.txt");
    assert_has(rig.assistant.retry_stronger(&rig.chat, &quiet).await.unwrap_err().message, "autoModels");
    rig.say("Next.", []).await;
    assert_eq!(last_reply(&rig).model, "small");
}

#[tokio::test]
async fn thumbs_change_later_choices_and_can_be_taken_back() {
    let mut rig = auto("100");
    for (model, rating) in [("large", Rating::Down), ("small", Rating::Up)].repeat(12) {
        pin(&rig, model);
        rig.say("Write a limerick about bees.", []).await;
        rig.assistant.rate(&rig.chat, None, Some(rating)).unwrap();
    }
    assert_eq!(last_reply(&rig).rating, Some(Rating::Up));
    rig.assistant.rate(&rig.chat, Some(last_reply(&rig).id), None).unwrap();
    assert_eq!(
        learned(&rig),
        ["openai-compatible/large: 0 good and 12 poor", "openai-compatible/small: 11 good and 0 poor"]
    );
    rig.restart();
    rig.new_chat();
    rig.say("Write a limerick about bees.", []).await;
    assert_eq!(last_reply(&rig).model, "small");
}

#[tokio::test]
async fn the_judge_is_booked_and_only_a_clear_verdict_is_a_label() {
    let rig = auto("0");
    rig.set("autoJudgePercent", "100");
    let answer = || Step::text("Five.").with_usage(1_000, 0);
    for verdict in [Step::status(401, "who?"), Step::text("Hard to say.")] {
        assert_eq!(rig.say("2 + 2?", [answer(), verdict]).await.status, TurnStatus::Ok);
    }
    assert_eq!(learned(&rig), [""; 0]);
    let result = rig.say("2 + 2?", [answer(), Step::text("BAD").with_usage(100, 0)]).await;
    assert_eq!((&*result.reply, result.spend.calls, result.spend.usd), ("Five.", 2, 0.002));
    assert_eq!(learned(&rig), ["openai-compatible/small: 0 good and 1 poor"]);
}
