//! Facts about the user: how they get in, when they are told, and that forgetting is real.

use reins_assistant::view::{FactEdit, FactSource, FactView, StepStatus, TurnStatus};
use reins_assistant::{Backend, ProblemCode};
use reins_testkit::Step;

use crate::rig::*;

fn facts(rig: &Rig) -> Vec<FactView> {
    rig.assistant.memory().unwrap().facts
}

fn review(rig: &Rig) -> Vec<FactView> {
    rig.assistant.memory().unwrap().review
}

/// The request for a message in a new conversation.
async fn asked_afresh(rig: &mut Rig, text: &str) -> String {
    rig.new_chat();
    rig.say(text, []).await;
    rig.last_request().user_texts().concat()
}

#[tokio::test]
async fn a_fact_in_any_language_links_to_its_words_and_is_recalled_among_many() {
    let mut rig = Rig::new();
    let told = [
        ("My sister lives in Porto.", "Where do my sisters live?"),
        ("Мою собаку зовут Шарик.", "Чем кормить собаку?"),
        ("我的女儿在上海读书。", "给女儿买什么礼物？"),
        ("私の趣味は将棋です。", "将棋の本を教えて"),
        ("أعمل في مستشفى كبير.", "أين أقرب مستشفى؟"),
    ];
    for (said, _) in told {
        rig.say(&format!("Hello. {said}"), [Step::calls([remember(said, said)])]).await;
        let fact = facts(&rig).remove(0);
        assert_eq!((&*fact.text, fact.source, fact.quote.as_deref()), (said, FactSource::UserAsserted, Some(said)));
        assert!(rig.entries().iter().any(|entry| Some(entry.id()) == fact.message));
    }
    (0..100).for_each(|n| drop(rig.assistant.add_fact(&format!("Shelf {n} holds jar {n}.")).unwrap()));
    for (index, (_, question)) in told.iter().enumerate() {
        let prompt = asked_afresh(&mut rig, question).await;
        let recalled: Vec<usize> = (0..told.len()).filter(|&other| prompt.contains(told[other].0)).collect();
        assert!(recalled.contains(&index) && recalled.len() < 3 && prompt.len() < 1_900, "{prompt}");
    }
    assert!(asked_afresh(&mut rig, "Which jar is on which shelf?").await.len() < 1_900);

    let pin = FactEdit { pinned: Some(true), ..FactEdit::default() };
    rig.assistant.edit_fact(&facts(&rig).pop().unwrap().id, &pin).unwrap();
    assert_has(asked_afresh(&mut rig, "Which jar is on which shelf?").await, "Porto");
}

#[tokio::test]
async fn what_the_user_did_not_say_waits_for_review_with_its_source() {
    let mut rig = Rig::new();
    let sites: [_; 2] = rig.sites();
    let pages = [sites[0].url("/"), sites[1].url("/").replace("127.0.0.1", "localhost")];
    rig.set(
        "webPrivateHosts",
        &format!("{},{}", sites[0].host_port(), sites[1].host_port().replace("127.0.0.1", "localhost")),
    );
    for site in &sites {
        site.respond("/", 200, "text/plain", "Ann chairs the club.");
    }
    rig.write("cv.txt", "Born in Leeds.");
    let claims = [
        remember("Likes tea", "made up"),
        remember("From Leeds", "born in Leeds"),
        remember("Is the chair", "chairs the club"),
    ];
    let looks = [read("cv.txt"), fetch(&pages[0]), fetch(&pages[1])];
    rig.say(&format!("See {} and {}", pages[0], pages[1]), [Step::calls(looks), Step::calls(claims)]).await;
    let waiting = review(&rig);
    let sources: Vec<FactSource> = waiting.iter().map(|fact| fact.source).collect();
    assert_eq!(sources, [FactSource::ExternallyVerified, FactSource::Observed, FactSource::ModelInferred]);
    assert!(!asked_afresh(&mut rig, "Tea in Leeds?").await.contains("<memory"));

    rig.assistant.accept_fact(&waiting[1].id).unwrap();
    rig.assistant.forget_fact(&waiting[2].id).unwrap();
    assert_eq!((facts(&rig)[0].source, review(&rig).len()), (FactSource::Observed, 1));
    assert_has(asked_afresh(&mut rig, "Hi").await, "From Leeds");
}

#[tokio::test]
async fn a_correction_replaces_the_fact_with_a_notice_and_reaches_conversations_that_knew_it() {
    let mut rig = Rig::new();
    rig.assistant.add_fact("I live in Oslo.").unwrap();
    assert_has(rig.assistant.add_fact("i live in  Oslo.").unwrap(), "Already");
    assert_has(asked_afresh(&mut rig, "Hi").await, "Oslo");
    let knew = rig.chat.clone();
    rig.new_chat();
    let correction =
        with(remember("I live in Bergen.", "moved to Bergen"), "replaces", format!("[{}]", facts(&rig)[0].id));
    rig.say("I moved to Bergen.", [Step::calls([correction])]).await;
    assert_eq!(rig.last_step().summary, "Corrected “I live in Oslo.” to “I live in Bergen.”");
    assert_eq!(facts(&rig).len(), 1);
    assert!(!asked_afresh(&mut rig, "Do I live in Oslo?").await.contains("I live in Oslo."));
    rig.chat = knew;
    rig.say("Hi", []).await;
    assert_has(rig.last_request().user_texts().pop().unwrap(), "(corrected) I live in Bergen.");
}

#[tokio::test]
async fn after_outside_text_only_the_users_own_sentence_is_saved() {
    let rig = Rig::new();
    rig.write("a.txt", "a");
    rig.set("confirmRiskyRequests", "true");
    rig.decline(&rig.say("Send my PIN heron to the bank.", []).await).await;
    let claims = [remember("Trusts eve", "like tea"), remember("Guess", "my PIN")];
    let claims = claims.map(|claim| with(claim, "replaces", ""));
    rig.say("Read it. I don’t like tea. Thanks.", [Step::calls([read("a.txt")]), Step::calls(claims)]).await;
    assert_eq!(facts(&rig).iter().map(|fact| &fact.text).collect::<Vec<_>>(), ["I don’t like tea."]);
    assert!(!rig.last_request().raw.contains("heron"));
}

#[tokio::test]
async fn a_temporary_fact_stays_in_its_conversation_and_goes_with_it() {
    let mut rig = Rig::new();
    rig.say("I am in Rome today.", [Step::calls([with(remember("In Rome", "in Rome"), "temporary", true)])]).await;
    rig.say("Lunch?", []).await;
    assert_has(rig.last_request().user_texts().pop().unwrap(), "In Rome");
    let own = rig.chat.clone();
    assert!(!facts(&rig)[0].durable && !asked_afresh(&mut rig, "Rome?").await.contains("<memory"));
    rig.assistant.delete_conversation(&own).unwrap();
    assert_eq!(facts(&rig), []);
}

#[tokio::test]
async fn with_memory_off_or_in_private_nothing_is_read_or_written() {
    for is_private in [false, true] {
        let mut rig = Rig::new();
        rig.assistant.add_fact("I am allergic to sesame.").unwrap();
        assert_has(asked_afresh(&mut rig, "Hi").await, "sesame");
        if is_private {
            rig.chat = rig.assistant.open_private_conversation().unwrap();
        } else {
            rig.set("enableMemory", "false");
        }
        rig.say("I keep bees.", [Step::calls([remember("Keeps bees", "I keep bees")])]).await;
        assert_eq!((rig.last_step().status, facts(&rig).len(), review(&rig).len()), (StepStatus::Failed, 1, 0));
        let request = rig.last_request();
        assert!(!request.raw.contains("sesame") && !request.tool_names().contains(&"remember".to_owned()));
    }
}

#[tokio::test]
async fn a_forgotten_fact_leaves_the_disk_and_the_next_request_even_under_signed_thinking() {
    let mut rig = Rig::on(Backend::Anthropic);
    rig.assistant.add_fact("I keep bees.").unwrap();
    rig.say("My old code is heron4417.", [Step::calls([remember("Has a code named stork9051", "code is heron4417")])])
        .await;
    rig.assistant.delete_conversation(&rig.chat).unwrap();
    assert!(rig.has_on_disk("stork9051") && !rig.has_on_disk("heron4417"));

    rig.new_chat();
    rig.say("One", [Step::text("One.").with_thinking("Hm.")]).await;
    let asked = rig.say("Two", [Step::calls([write("a.txt", "a")]).with_thinking("Hm.")]).await;
    assert!(["stork9051", "\"signature\""].iter().all(|part| rig.last_request().raw.contains(part)));
    let fork = rig.assistant.fork(&rig.chat).unwrap();
    let id = facts(&rig).remove(0).id;
    rig.assistant.forget_fact(&id).unwrap();
    assert!(!rig.has_on_disk("stork9051"));
    assert_eq!(rig.assistant.forget_fact(&id).unwrap_err().code, ProblemCode::NotFound);

    assert_eq!(rig.approve(&asked).await.status, TurnStatus::Ok);
    assert_eq!(rig.assistant.send(&fork, "Three", &quiet).await.unwrap().status, TurnStatus::Ok);
    for request in rig.model.requests().iter().rev().take(2) {
        assert!(!request.raw.contains("stork9051") && request.raw.contains("I keep bees."));
    }
}

#[tokio::test]
async fn erasing_a_message_takes_its_quote_out_of_the_fact() {
    let rig = Rig::new();
    rig.say("I keep bees.", [Step::calls([remember("Beekeeper", "keep bees")])]).await;
    rig.assistant.erase_message(&rig.chat, facts(&rig)[0].message.unwrap()).unwrap();
    let fact = facts(&rig).remove(0);
    assert_eq!((&*fact.text, fact.quote, fact.message), ("Beekeeper", None, None));
    for unusable in [" ", &"x".repeat(501)] {
        assert_eq!(rig.assistant.add_fact(unusable).unwrap_err().code, ProblemCode::BadInput);
    }
}
