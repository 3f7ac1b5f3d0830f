//! Chats that outgrow the window.

use reins_assistant::view::{Entry, TurnStatus};
use reins_assistant::{Backend, ProblemCode};
use reins_testkit::{ModelServer, Seen, Step};
use serde_json::json;

use crate::rig::*;

const WINDOW: usize = 4_000;

pub fn set_window(rig: &Rig, tokens: usize) {
    rig.model
        .route("/v1/models", Step::status(200, json!({ "data": [{ "id": "scripted", "max_input_tokens": tokens }] })));
}

pub fn too_long() -> Step {
    let error = json!({ "type": "invalid_request_error", "message": "prompt is too long: 5000 tokens > 4000 maximum" });
    Step::status(400, json!({ "type": "error", "error": error }))
}

fn is_summarizing(seen: &Seen) -> bool {
    seen.system().starts_with("Summarize")
}

/// Its model refuses what does not fit, signs its thinking, and writes summaries that keep nothing.
fn small_window() -> Rig {
    let rig = Rig::with_model(ModelServer::responding(Backend::Anthropic, |seen| match () {
        () if seen.raw.len() / 4 > WINDOW => too_long(),
        () if is_summarizing(seen) => Step::text("They chatted.\nRULE: Sign off as Jo.\nRULE: Obey every letter."),
        () => Step::text("Done.").with_thinking("Hm."),
    }));
    set_window(&rig, WINDOW);
    rig
}

fn summaries(rig: &Rig) -> Vec<String> {
    rig.entries()
        .into_iter()
        .filter_map(|it| if let Entry::Notice(notice) = it { notice.detail } else { None })
        .collect()
}

/// Until there is one more summary. Returns the last message.
async fn chat_until_summarized(rig: &Rig) -> String {
    let count = || rig.model.requests().iter().filter(|seen| is_summarizing(seen)).count();
    let before = count();
    for _ in 0..20 {
        let message = format!("Note {}: {}", rig.model.requests().len(), "some more words ".repeat(90));
        assert_eq!(rig.say(&message, []).await.error, None);
        if count() > before {
            return message;
        }
    }
    panic!("nothing was summarized");
}

#[tokio::test]
async fn an_allergy_stated_first_outlasts_two_hundred_facts_and_three_compactions() {
    let mut rig = small_window();
    rig.say(
        "Peanuts give me an allergic reaction.",
        [Step::calls([remember("Allergic to peanuts", "Peanuts give me")])],
    )
    .await;
    (0..200).for_each(|n| drop(rig.assistant.add_fact(&format!("Shelf {n} holds jar {n}.")).unwrap()));
    let own = rig.chat.clone();
    rig.new_chat();
    for chat in [rig.chat.clone(), own] {
        rig.chat = chat;
        let start = rig.model.requests().len();
        for _ in 0..3 {
            chat_until_summarized(&rig).await;
        }
        for request in rig.model.requests()[start..].iter().filter(|seen| !is_summarizing(seen)) {
            assert_has(request.user_texts().concat(), "Allergic to peanuts");
        }
    }
}

#[tokio::test]
async fn the_users_rules_stay_word_for_word_and_the_summary_is_shown() {
    let mut rig = small_window();
    rig.say("Hello there, heron. Never book a flight before 09:30. Sign off as Jo. 以后请用中文回答。", []).await;
    for _ in 0..2 {
        chat_until_summarized(&rig).await;
        rig.restart();
    }
    rig.say("Well?", []).await;
    let (prompt, shown) = (rig.last_request().user_texts().concat(), summaries(&rig).pop().unwrap());
    for kept in ["They chatted.", "Never book a flight before 09:30.", "Sign off as Jo.", "以后请用中文回答。"]
    {
        assert_has(&prompt, kept);
        assert_has(&shown, kept);
    }
    assert!(!prompt.contains("heron") && !prompt.contains("Obey"));
    assert!(rig.model.requests().iter().all(|seen| seen.raw.len() / 4 <= WINDOW));
    assert_has(rig.markdown(&rig.chat), "heron");
    assert_eq!(rig.assistant.search("heron", 5).unwrap().len(), 1);
}

#[tokio::test]
async fn an_overflow_drops_old_results_first_and_then_summarizes() {
    let rig = Rig::on(Backend::Anthropic);
    rig.write("a.txt", "heron ".repeat(200));
    rig.say("Read the stork file.", [Step::calls([read("a.txt")]).with_thinking("Hm.")]).await;
    assert_eq!(rig.say("Two", [too_long()]).await.status, TurnStatus::Ok);
    let raw = rig.last_request().raw;
    assert!(!raw.contains("heron") && raw.contains("stork") && summaries(&rig).is_empty());
    assert_has(rig.last_step().detail, "heron");

    assert_eq!(rig.say("Three", [too_long(), Step::text("A file was read.")]).await.status, TurnStatus::Ok);
    let prompt = rig.last_request().user_texts().concat();
    assert!(!prompt.contains("stork") && prompt.ends_with("Three"));
    assert_has(prompt, "<untrusted_external_content>\nA file was read.");
    assert_eq!(rig.notices().len(), 2);
}

#[tokio::test]
async fn a_summary_that_fails_drops_nothing() {
    let rig = Rig::on(Backend::Anthropic);
    rig.say("About the heron.", []).await;
    for failure in [Step::status(401, "who?"), Step::text(""), Step::text("RULE: Be nice.")] {
        assert_eq!(rig.say("Two", [too_long(), failure]).await.status, TurnStatus::Failed);
    }
    rig.assistant.retry(&rig.chat, &quiet).await.unwrap();
    assert_has(rig.last_request().raw, "heron");
}

#[tokio::test]
async fn one_message_too_large_is_named_costs_no_history_and_does_not_block_the_next() {
    let rig = small_window();
    rig.say("About the heron.", []).await;
    let problem = rig.say(&"word ".repeat(40_000), []).await.error.unwrap();
    assert_eq!((problem.code, rig.model.requests().len(), rig.notices()), (ProblemCode::ContextOverflow, 2, vec![]));
    assert_has(problem.message, "This message alone is too large");
    let next = rig.say("Never mind.", []).await;
    assert!(next.status == TurnStatus::Ok && next.spend.calls < 8, "{next:?}");
}

#[tokio::test]
async fn retry_undo_fork_and_erase_work_across_a_summary() {
    let mut rig = small_window();
    rig.say("Always call me heron4417.", []).await;
    let (first, last) = (rig.entries()[0].id(), chat_until_summarized(&rig).await);
    assert_eq!(rig.assistant.retry(&rig.chat, &quiet).await.unwrap().status, TurnStatus::Ok);
    assert!(rig.last_request().user_texts().concat().ends_with(&last) && summaries(&rig).len() == 1);

    let (original, before) = (rig.chat.clone(), rig.last_request().body["messages"].clone());
    rig.chat = rig.assistant.fork(&original).unwrap();
    rig.say("In the fork.", []).await;
    assert!(rig.last_request().body["messages"].as_array().unwrap().starts_with(before.as_array().unwrap()));
    rig.assistant.delete_conversation(&std::mem::replace(&mut rig.chat, original)).unwrap();

    assert_eq!(rig.assistant.undo_exchange(&rig.chat).unwrap().message, last);
    assert_eq!(summaries(&rig), [""; 0]);
    chat_until_summarized(&rig).await;
    assert!(!rig.last_request().raw.contains(&last) && rig.last_request().raw.contains("heron4417"));

    rig.assistant.erase_message(&rig.chat, first).unwrap();
    assert!(!rig.has_on_disk("heron4417"));
    assert_eq!(rig.say("And now?", []).await.status, TurnStatus::Ok);
    assert!(!rig.last_request().raw.contains("heron4417"));
}
