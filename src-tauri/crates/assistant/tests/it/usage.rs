//! What a prompt is made of, and that its beginning stays put.

use reins_assistant::Backend;
use reins_assistant::view::{ContextUsage, FactEdit, TurnStatus};
use reins_testkit::Step;
use serde_json::json;

use crate::rig::*;

/// Their dates always differ, the second being the later.
pub const ZONES: [&str; 2] = ["Etc/GMT+12", "Pacific/Kiritimati"];

async fn context(rig: &Rig) -> Option<ContextUsage> {
    let context = rig.assistant.usage(Some(&rig.chat)).await.unwrap().context?;
    assert_eq!(context.rows.iter().map(|row| row.tokens).sum::<u32>(), context.total);
    Some(context)
}

fn row(context: &ContextUsage, name: &str) -> u32 {
    context.rows.iter().find(|row| row.name == name).unwrap().tokens
}

/// A chat completion that ends with this, in place of the usual counts.
pub fn completion_with(usage: serde_json::Value) -> Step {
    let chunk =
        json!({ "choices": [{ "index": 0, "delta": { "content": "Hi" }, "finish_reason": "stop" }], "usage": usage });
    Step::raw(format!("data: {chunk}\n\ndata: [DONE]\n\n"))
}

#[tokio::test]
async fn rows_add_up_to_the_providers_count_and_stay_put() {
    let rig = Rig::new();
    rig.set("instructions", "Answer in British English.");
    rig.assistant.add_fact("I keep bees.").unwrap();
    rig.write("a.txt", "Some words. ".repeat(50));
    rig.assistant.attach(&rig.chat, "b.txt", b"More words.").unwrap();
    rig.say("Read it.", [Step::calls([read("a.txt")]), Step::text("Read.").with_usage(3_000, 5)]).await;
    let first = context(&rig).await.unwrap();
    assert!(first.total == 3_000 && !first.exact && first.rows.iter().all(|row| row.tokens > 0), "{first:?}");

    rig.say("More.", [Step::text("More.").with_usage(3_777, 5)]).await;
    let second = context(&rig).await.unwrap();
    assert_eq!(second.rows[..7], first.rows[..7]);
    assert_eq!(row(&second, "Conversation"), row(&first, "Conversation") + 777);

    rig.say("Less.", [Step::text("Less.").with_usage(200, 5)]).await;
    assert_eq!(context(&rig).await.unwrap().total, 200);
}

#[tokio::test]
async fn there_is_no_split_without_a_measured_total() {
    let rig = Rig::new();
    assert_eq!(context(&rig).await, None);
    rig.say("Hi", []).await;
    assert!(context(&rig).await.is_some());
    assert_eq!(rig.say("Hi", [completion_with(json!(null))]).await.reply, "Hi");
    assert_eq!(context(&rig).await, None);
}

#[tokio::test]
async fn each_amount_says_where_it_comes_from() {
    let mut rig = Rig::on(Backend::Openrouter);
    let reported = json!({ "prompt_tokens": 1000, "completion_tokens": 9, "cost": 0.0042, "prompt_tokens_details": { "cached_tokens": 800 } });
    let last_turn = async |rig: &Rig| rig.assistant.usage(Some(&rig.chat)).await.unwrap().periods.remove(0);
    rig.say("Hi", []).await;
    assert_eq!(last_turn(&rig).await.amount, "unknown");

    rig.new_chat();
    rig.say("Hi", [completion_with(reported)]).await;
    let turn = last_turn(&rig).await;
    assert_eq!((&*turn.amount, &*turn.basis, turn.cache_percent), ("$0.0042", "reported", 80));

    rig.set("modelPrices", "scripted=1/2");
    rig.say("Hi", [Step::text("Hi").with_usage(1_000, 100)]).await;
    let report = rig.assistant.usage(Some(&rig.chat)).await.unwrap();
    let shown: Vec<_> = report.periods.iter().map(|it| (&*it.label, it.calls, &*it.amount, &*it.basis)).collect();
    assert_eq!(shown[0], ("Last turn", 1, "$0.0012", "estimated"));
    assert_eq!(shown[1], ("This conversation", 2, "$0.0054", "partly reported, partly estimated"));
    assert_has(shown[3].3, "1 call of unknown price left out");
    assert_eq!((report.by_day.len(), report.by_day.iter().map(|day| day.calls).sum::<u32>()), (30, 3));
    assert_eq!((&*report.by_model[0].label, report.by_model[0].calls), ("scripted", 3));
}

#[tokio::test]
async fn with_the_real_model_a_row_is_what_its_text_adds_to_the_prompt() {
    let mut rig = Rig::new();
    let model = std::env::var("REINS_TEST_MODEL").expect("set REINS_TEST_MODEL to what scripts/test-model.sh prints");
    rig.options.env.retain(|name, _| name != "ASSISTANT_BASE_URL" && name != "ASSISTANT_API_KEY");
    let builtin = [("LLM_BACKEND", "builtin"), ("MODEL", &model), ("BUILTIN_THREADS", "1"), ("BUILTIN_CONTEXT", "512")];
    rig.options.env.extend(builtin.map(|(name, value)| (format!("ASSISTANT_{name}"), value.to_owned())));
    rig.restart();
    let mut measured = Vec::new();
    for instructions in ["", "Be brief. let x = f(1); 请简短。 Answer in one word."] {
        rig.set("instructions", instructions);
        rig.new_chat();
        let result = rig.say("What is 2 + 2?", []).await;
        assert_eq!((result.error, result.spend.usd, result.spend.unpriced_calls), (None, 0.0, 0));
        measured.push(context(&rig).await.unwrap());
    }
    let [plain, instructed] = &measured[..] else { unreachable!() };
    assert!(instructed.exact && instructed.window == Some(512), "{instructed:?}");
    assert_eq!(row(plain, "System prompt"), row(instructed, "System prompt"));
    // Tokens can merge where two texts meet.
    assert!(row(instructed, "Your instructions").abs_diff(instructed.total - plain.total) <= 2, "{measured:?}");
}

#[tokio::test]
async fn over_fifty_turns_each_request_starts_with_the_whole_of_the_last() {
    let mut rig = Rig::on(Backend::Anthropic);
    rig.move_to(ZONES[0]);
    rig.write("a.txt", "a");
    let thinking = |call| Step::calls([call]).with_thinking("Hm.");
    for turn in 0..50 {
        let said = format!("I own hive {turn}.");
        let step = match turn % 10 {
            1 => Some(thinking(remember(&said, &said))),
            3 => Some(thinking(read("a.txt"))),
            5 => Some(thinking(write(&format!("{turn}.txt"), "b"))),
            7 => Some(thinking(remind(&said, "2090-01-01T08:00"))),
            _ => None,
        };
        if turn == 25 {
            rig.move_to(ZONES[1]);
            let edit = FactEdit { text: Some("I sold the hives.".into()), pinned: Some(true), ..FactEdit::default() };
            rig.assistant.edit_fact(&rig.assistant.memory().unwrap().facts[0].id, &edit).unwrap();
        }
        let result = rig.say(&said, step).await;
        let result = if result.pending.is_empty() { result } else { rig.approve(&result).await };
        assert_eq!(result.status, TurnStatus::Ok);
    }
    let requests = rig.model.requests();
    assert_eq!(requests.len(), 70);
    for pair in requests.windows(2) {
        let [earlier, later] = [0, 1].map(|index| &pair[index].body);
        assert_eq!((&earlier["system"], &earlier["tools"]), (&later["system"], &later["tools"]));
        assert!(later["messages"].as_array().unwrap().starts_with(earlier["messages"].as_array().unwrap()));
    }
    for part in ["-12:00", "+14:00", "(corrected) I sold the hives.", "\"signature\""] {
        assert_has(&requests[69].raw, part);
    }
}
