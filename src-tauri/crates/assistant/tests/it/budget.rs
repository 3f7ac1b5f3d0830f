//! The ledger and its limits. The scripted model costs a dollar for a million tokens in, and ten out.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use reins_assistant::view::{FindingStatus, StepStatus, TurnEvent, TurnResult, TurnStatus};
use reins_assistant::{Backend, ProblemCode};
use reins_testkit::{ModelServer, Seen, Step};

use crate::rig::*;
use crate::usage::{ZONES, completion_with};

fn priced(rig: Rig) -> Rig {
    rig.set("modelPrices", "scripted=1/10");
    rig
}

fn micros(usd: f64) -> usize {
    (usd * 1e6).round() as usize
}

async fn spent(rig: &Rig) -> usize {
    micros(rig.assistant.usage(None).await.unwrap().spent_usd)
}

/// A cent.
fn cent() -> Step {
    Step::text("Done.").with_usage(1_000, 900)
}

fn output_limit(seen: &Seen) -> usize {
    seen.body["max_tokens"].as_u64().unwrap() as usize
}

#[track_caller]
fn assert_stopped(result: &TurnResult, code: ProblemCode, advice: &str) {
    let problem = result.error.as_ref().expect("a refusal");
    assert_eq!((result.status, problem.code), (TurnStatus::Stopped, code));
    assert_has(&problem.message, advice);
}

async fn cancelled(rig: &Rig) -> TurnResult {
    let stop = |event| {
        if matches!(event, TurnEvent::Text { text } if text == "Hm") {
            rig.assistant.cancel(&rig.chat);
        }
    };
    rig.assistant.send(&rig.chat, "Hang.", &stop).await.unwrap()
}

#[tokio::test]
async fn a_refused_call_is_free_and_one_that_never_reported_is_charged_cautiously() {
    let rig = priced(Rig::new());
    let busy = Step::status(503, "busy").header("retry-after-ms", "1");
    let retried = rig.say("Hi", [busy, cent()]).await.spend;
    assert_eq!((retried.calls, retried.cautious_calls, micros(retried.usd)), (2, 0, 10_000));
    let failed = rig.say("Hi", [Step::status(401, "who?")]).await.spend;
    assert_eq!((failed.calls, failed.usd), (1, 0.0));

    rig.script([Step::text("Hm").hanging()]);
    let stopped = cancelled(&rig).await.spend;
    let broken = rig.say("Hi", [Step::text("Half a").broken_off(), cent()]).await.spend;
    let silent = rig.say("Hi", [completion_with(serde_json::Value::Null)]).await.spend;
    for spend in [stopped, broken, silent] {
        assert!(spend.cautious_calls == 1 && micros(spend.usd) > 5_000, "{spend:?}");
    }
    assert_has(&rig.assistant.usage(None).await.unwrap().periods[1].basis, "3 calls charged at a cautious guess");
}

#[tokio::test]
async fn over_a_mixed_run_the_ledger_matches_the_servers_count_and_is_never_below_it() {
    let (bill, random) = (Arc::new(Mutex::new(0)), Mutex::new(fastrand::Rng::with_seed(5)));
    let servers_bill = bill.clone();
    let mut rig = priced(Rig::with_model(ModelServer::responding(Backend::Anthropic, move |seen| {
        let (mut random, asked) = (random.lock().unwrap(), seen.user_texts().pop().unwrap());
        let is_last_word =
            !seen.body["messages"].as_array().unwrap().last().unwrap().to_string().contains("tool_result");
        let step = match () {
            () if random.u8(..8) == 0 => return Step::status(529, "busy").header("retry-after-ms", "1"),
            () if seen.tool_names().is_empty() || !is_last_word => Step::text("Done."),
            () if asked.ends_with("Hang.") => Step::text("Hm").hanging(),
            () if asked.ends_with("Refuse.") => return Step::status(401, "who?"),
            () if asked.ends_with("Read.") => Step::calls([read("a.txt")]),
            () if asked.ends_with("Research.") => Step::calls([research("When?", &["a", "b", "c"])]),
            () => Step::text("Done."),
        };
        let (input, output) = (seen.raw.len() / 4, random.usize(1..400));
        *servers_bill.lock().unwrap() += input + 10 * output;
        step.with_usage(input, output)
    })));
    crate::long_chats::set_window(&rig, 4_000);
    let _sites: [_; 1] = rig.sites();
    rig.write("a.txt", "word ".repeat(400));
    let (mut random, mut overcharge) = (fastrand::Rng::with_seed(6), 0);
    for turn in 0..30 {
        let request = ["Hang.", "Refuse.", "Read.", "Research.", "Talk.", "Again."][turn % 6];
        match request {
            "Hang." => assert_eq!(cancelled(&rig).await.spend.cautious_calls, 1),
            "Again." => drop(rig.assistant.retry(&rig.chat, &quiet).await.unwrap()),
            _ => drop(rig.say(&format!("{} {request}", "word ".repeat(random.usize(..500))), []).await),
        }
        let above = spent(&rig).await.checked_sub(*bill.lock().unwrap()).expect("the ledger is below the bill");
        assert!(if request == "Hang." { above > overcharge } else { above == overcharge }, "turn {turn}");
        overcharge = above;
        if random.u8(..10) == 0 {
            rig.restart();
        }
    }
    let requests = rig.model.requests();
    assert_eq!(rig.assistant.usage(None).await.unwrap().calls as usize, requests.len());
    for system in ["Summarize", "Answer one question"] {
        assert!(requests.iter().any(|seen| seen.system().starts_with(system)), "{system}");
    }
    rig.assistant.delete_conversation(&rig.chat).unwrap();
    assert_eq!(spent(&rig).await, *bill.lock().unwrap() + overcharge);
}

#[tokio::test]
async fn each_limit_refuses_before_spending_and_a_change_keeps_what_was_spent() {
    for (key, low, high, is_shared) in [
        ("sessionCostLimitUsd", "0.021", "0.04", false),
        ("sessionCallLimit", "2", "4", false),
        ("dailyCostLimitUsd", "0.021", "0.04", true),
        ("monthlyCostLimitUsd", "0.021", "0.04", true),
    ] {
        let mut rig = priced(Rig::new());
        rig.say("Before any limit.", [cent()]).await;
        rig.set(key, low);
        assert_eq!(rig.say("Two", [cent()]).await.status, TurnStatus::Ok, "{key}");
        assert_stopped(&rig.say("Three", []).await, ProblemCode::BudgetSpent, key);
        assert_eq!(rig.model.requests().len(), 2);

        rig.set(key, high);
        assert_eq!(rig.assistant.usage(Some(&rig.chat)).await.unwrap().limits[0].percent, 50);
        assert_eq!(rig.assistant.retry(&rig.chat, &quiet).await.unwrap().status, TurnStatus::Ok);
        rig.set(key, low);
        rig.new_chat();
        assert_eq!(rig.say("Elsewhere", []).await.error.is_some(), is_shared, "{key}");
    }
}

#[tokio::test]
async fn the_days_budget_starts_afresh_on_the_next_local_date() {
    let mut rig = priced(Rig::new());
    rig.move_to(ZONES[0]);
    rig.set("dailyCostLimitUsd", "0.011");
    rig.say("One", [cent()]).await;
    assert_eq!(rig.say("Two", []).await.status, TurnStatus::Stopped);
    rig.move_to(ZONES[1]);
    assert_eq!(rig.say("Three", [cent()]).await.status, TurnStatus::Ok);
}

#[tokio::test]
async fn warn_gives_each_notice_once_and_shadow_only_records() {
    for (mode, percents) in [("warn", &[50, 75, 90, 100][..]), ("shadow", &[])] {
        let rig = priced(Rig::new());
        rig.set("budgetMode", mode);
        rig.set("sessionCostLimitUsd", "0.1");
        for _ in 0..11 {
            assert_eq!(rig.say("Hi", [cent()]).await.status, TurnStatus::Ok);
        }
        assert_eq!((rig.notices().len(), spent(&rig).await), (percents.len(), 110_000));
        rig.notices().iter().zip(percents).for_each(|(notice, percent)| assert_has(notice, &format!("{percent}%")));
        assert!(rig.last_request().body["max_tokens"].is_null());
    }
}

#[tokio::test]
async fn output_is_bounded_by_what_is_left_and_the_user_is_told_why() {
    let wordy =
        |seen: &Seen| Step::text("On and on").at_output_limit().with_usage(seen.raw.len() / 3, output_limit(seen));
    let rig = priced(Rig::with_model(ModelServer::responding(Backend::Anthropic, wordy)));
    rig.set("monthlyCostLimitUsd", "0.02");
    rig.say("Write a novel.", []).await;
    assert!((15_000..=20_000).contains(&spent(&rig).await));
    assert_has(rig.notices().join("\n"), &format!("room for only {} tokens", output_limit(&rig.last_request())));
}

#[tokio::test]
async fn an_ample_cap_asks_for_no_more_output_than_the_model_takes() {
    for model in ["claude-3-5-haiku-latest", "claude-sonnet-4-5"] {
        let mut rig = Rig::on(Backend::Anthropic);
        rig.options.env.insert("ASSISTANT_MODEL".into(), model.into());
        rig.restart();
        rig.set("modelPrices", &format!("{model}=1/5"));
        rig.say("Hi", []).await;
        let uncapped = output_limit(&rig.last_request());
        rig.set("monthlyCostLimitUsd", "20");
        assert_eq!((rig.say("Hi", []).await.error, output_limit(&rig.last_request())), (None, uncapped));
    }
}

#[tokio::test]
async fn an_unknown_price_is_refused_only_under_an_enforced_dollar_cap() {
    let rig = Rig::new();
    rig.set("sessionCallLimit", "9");
    assert_eq!(rig.say("Hi", []).await.spend.unpriced_calls, 1);
    rig.set("dailyCostLimitUsd", "5");
    assert_stopped(&rig.say("Hi", []).await, ProblemCode::UnknownPrice, "modelPrices to \"scripted=IN/OUT\"");
    assert_eq!(rig.model.requests().len(), 1);
    rig.set("budgetMode", "warn");
    assert_eq!(rig.say("Hi", []).await.status, TurnStatus::Ok);

    let local = Rig::on(Backend::Ollama);
    local.set("dailyCostLimitUsd", "0");
    assert_eq!(local.say("Hi", []).await.status, TurnStatus::Ok);
}

#[tokio::test]
async fn research_in_parallel_never_passes_a_cap() {
    let greedy = |seen: &Seen| {
        let step = if seen.tool_results().is_empty() { Step::calls([search("hours")]) } else { Step::text("Nine.") };
        step.with_usage(seen.raw.len() / 4, output_limit(seen).min(4_000)).delayed(Duration::from_millis(5))
    };
    let rig = priced(Rig::with_model(ModelServer::responding(Backend::OpenaiCompatible, greedy)));
    let [site] = rig.sites();
    site.search_results(vec![("Hours", site.url("/0"), "At nine")]);
    rig.set("sessionCostLimitUsd", "0.5");
    let items: Vec<String> = (0..12).map(|n| format!("museum {n}")).collect();
    let result = rig.round([research("When?", &items)]).await;
    assert!((490_000..=500_000).contains(&spent(&rig).await), "{result:?}");
    let findings = rig.last_step().findings;
    assert_eq!((findings.len(), findings[0].status), (12, FindingStatus::Found));
    assert_has(rig.last_step().detail, "sessionCostLimitUsd");
}

#[tokio::test]
async fn a_search_fee_is_held_and_a_free_provider_still_answers_without_room_for_it() {
    let rig = priced(Rig::new());
    let [site] = rig.sites();
    site.search_results(vec![("Hours", site.url("/0"), "At nine")]);
    rig.set("secretStorage", "file");
    rig.set("exaApiKey", "unusable");
    // No header can carry this key, so no request can ever go to the paid provider.
    let secrets = rig.data_dir().join("secrets.json");
    std::fs::write(&secrets, std::fs::read_to_string(&secrets).unwrap().replace("unusable", "two\\nlines")).unwrap();
    for cap in ["1", "0.019"] {
        rig.set("dailyCostLimitUsd", cap);
        assert_eq!(rig.unasked(search("hours")).await.status, StepStatus::Done);
    }
    let report = rig.assistant.usage(None).await.unwrap();
    let searches = report.by_model.iter().find(|row| row.label == "Web search").unwrap();
    assert_eq!((report.calls, searches.usd), (4, 0.0));
}

#[test]
fn saving_a_paid_key_proposes_a_monthly_cap_until_there_is_one() {
    let rig = Rig::new();
    assert_eq!(rig.assistant.proposal_after("resendApiKey").unwrap(), None);
    let proposal = rig.assistant.proposal_after("openai.apiKey").unwrap().unwrap();
    rig.set(&proposal.key, &proposal.value);
    assert_eq!(rig.assistant.proposal_after("apiKey").unwrap(), None);
}

#[tokio::test]
async fn a_paid_search_is_charged_its_fee_and_a_refused_one_is_not() {
    let (mut rig, brave) = (Rig::new(), reins_web::test_servers::Site::start());
    rig.options.env.insert("ASSISTANT_SEARCH_URL".into(), brave.url(""));
    rig.options.env.insert("BRAVE_SEARCH_API_KEY".into(), "key".into());
    rig.restart();
    rig.set("modelPrices", "scripted=0/0");
    rig.set("enableWeb", "true");
    rig.set("searchBackend", "brave");
    brave.respond("/res/v1/web/search", 200, "application/json", r#"{"type":"search"}"#);
    assert_eq!(rig.unasked(search("tides")).await.status, StepStatus::Done);
    assert_eq!(spent(&rig).await, 5_000);
    assert_eq!(rig.assistant.usage(None).await.unwrap().basis, "estimated");

    brave.respond("/res/v1/web/search", 401, "application/json", "{}");
    rig.refused(search("tides"), "The likely cause is a refused key").await;
    rig.set("dailyCostLimitUsd", "0.009");
    rig.refused(search("tides"), "today's budget").await;
    assert_eq!((spent(&rig).await, brave.requests().len()), (5_000, 2));
}
