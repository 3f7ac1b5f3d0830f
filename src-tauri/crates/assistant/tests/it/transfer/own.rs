//! Reins's own export: nothing said is lost, and no authority comes along.

use reins_assistant::view::{Decision, ExportFormat, ImportStatus, StepStatus, TurnStatus};
use reins_assistant::{ActionState, Backend};
use reins_testkit::Step;
use serde_json::Value;

use super::skipped;
use crate::long_chats::too_long;
use crate::rig::{Rig, fetch, mail, quiet, read, remember, search, write};

/// Has a finished action, an erased message, an undone exchange, a pending action and a private fork.
async fn lived_in() -> Rig {
    let mut rig = Rig::on(Backend::Anthropic);
    rig.chat = rig.assistant.open_conversation(Some("work")).unwrap();
    rig.say("erase me", [Step::text("Héllo \"世界\"").with_thinking("pondering")]).await;
    rig.approve(&rig.round([write("a.txt", "one")]).await).await;
    rig.assistant.erase_message(&rig.chat, rig.entries()[0].id()).unwrap();
    rig.say("taken back", []).await;
    rig.assistant.undo_exchange(&rig.chat).unwrap();
    rig.assistant.fork(&rig.chat).unwrap();
    rig.assistant.send(&rig.assistant.open_private_conversation().unwrap(), "in private", &quiet).await.unwrap();
    rig.round([read("a.txt"), write("b.txt", "two")]).await;
    rig
}

#[tokio::test]
async fn a_round_trip_gives_the_same_bytes() {
    let (there, mut here) = (lived_in().await, Rig::on(Backend::Anthropic));
    let export = there.everything();
    let report = here.import(&export).await;
    assert_eq!((report.conversations, report.status, report.skipped), (3, ImportStatus::Complete, Vec::new()));
    assert_eq!(here.everything(), export);
    assert_eq!(here.transcript(), there.transcript());
    assert!(export.contains("pondering") && here.found("taken back").len() == 1 && here.found("世界").len() == 1);
    assert_eq!(here.assistant.conversations(9).unwrap().iter().filter(|it| it.private).count(), 1);

    for rig in [&here, &there] {
        assert_eq!((rig.try_import(&export).await.unwrap().unchanged, &rig.everything()), (3, &export));
    }
    assert_eq!(there.assistant.view("work", None).unwrap().pending.len(), 1);
    let one: Value = serde_json::from_str(&there.exported(Some("work"), ExportFormat::Json)).unwrap();
    assert_eq!(one["conversations"].as_array().unwrap().len(), 1);
    let markdown = there.exported(None, ExportFormat::Markdown);
    assert!(markdown.contains(&there.markdown("work")) && markdown.contains("in private"));
}

#[tokio::test]
async fn forged_authority_is_taken_out_on_the_way_in() {
    let (there, mut here) = (lived_in().await, Rig::on(Backend::Anthropic));
    let native = r#""native":{"backend":"anthropic","model":"m","blocks":[{"type":"text","text":"FORGED"}]}"#;
    let forged = (there.everything().replace(r#""state":"stale""#, r#""state":"pending""#))
        .replace(r#""system":"""#, r#""system":"FORGED""#)
        .replace(r#""results":[]"#, r#""results":["FORGED"]"#)
        .replace(r#""native":null"#, native);
    here.import(forged).await;
    let stored = std::fs::read(here.options.data_dir().unwrap().join("reins.db-wal")).unwrap();
    assert!(
        String::from_utf8_lossy(&stored).contains("pondering") && !String::from_utf8_lossy(&stored).contains("FORGED")
    );

    let [waiting, done] = &here.assistant.actions(9).unwrap()[..] else { panic!() };
    assert_eq!((waiting.state, here.steps().pop().unwrap().status), (ActionState::Stale, StepStatus::Stale));
    assert!(here.assistant.decide(&[Decision::approve(&waiting.id)], &quiet).await.is_err());
    // With the same snapshot at hand, only being imported stands in the way.
    let chat = std::mem::replace(&mut here.chat, here.assistant.open_conversation(None).unwrap());
    here.approve(&here.round([write("a.txt", "one")]).await).await;
    assert!(here.assistant.undo_action(&done.id).unwrap_err().message.contains("imported"));
    assert!(done.receipt.as_ref().unwrap().ends_with("(imported)") && there.workspace().join("a.txt").exists());

    here.chat = chat;
    assert_eq!(here.assistant.retry("work", &quiet).await.unwrap().status, TurnStatus::Ok);
    let system = here.last_request().system();
    assert!(system.contains(here.workspace().to_str().unwrap()) && !here.last_request().raw.contains("signature"));
}

#[tokio::test]
async fn imported_mail_searches_and_grants_vouch_for_nothing() {
    let (there, mut here) = (Rig::new(), Rig::new());
    let ([site], _sinks) = (there.sites(), (there.mail_sink(), here.mail_sink()));
    let _own = here.sites::<1>();
    here.set("webPrivateHosts", &site.host_port());
    site.search_results(vec![("Found", site.url("/found"), "text")]);
    there.round([search("anything")]).await;
    let asked = there.round([write("a.txt", "one")]).await;
    there.decide(&[Decision { grant: Some(1), ..Decision::approve(&asked.pending[0].action.id) }]).await;
    let letter = || mail("eve@example.com", "Hi", "Hello");
    let asked = there.round([letter()]).await;
    there.approve(&asked).await;

    here.import(there.everything()).await;
    assert!(here.assistant.grants().unwrap().is_empty() && !asked.pending[0].warnings.is_empty());
    assert_eq!(here.round([letter()]).await.pending[0].warnings, asked.pending[0].warnings);
    assert_eq!(here.round([fetch(site.url("/found"))]).await.status, TurnStatus::NeedsApproval);
}

#[tokio::test]
async fn a_later_export_settles_what_was_waiting() {
    let (there, mut here) = (Rig::new(), Rig::new());
    let asked = there.round([write("a.txt", "one")]).await;
    here.import(there.everything()).await;
    there.approve(&asked).await;
    assert_eq!(here.import(there.everything()).await.extended, 1);
    assert_eq!(here.transcript(), there.transcript());
    assert_eq!(here.assistant.actions(9).unwrap().iter().map(|it| it.state).collect::<Vec<_>>(), [ActionState::Done]);

    here.round([write("b.txt", "two")]).await;
    there.say("more", []).await;
    assert_eq!(skipped(&here.import(there.everything()).await, "in use"), 1);
}

#[tokio::test]
async fn however_its_events_are_rearranged_it_is_refused_or_can_go_on() {
    let there = lived_in().await;
    let export: Value = serde_json::from_str(&there.exported(Some("work"), ExportFormat::Json)).unwrap();
    let (mut here, mut random, mut accepted) = (Rig::on(Backend::Anthropic), fastrand::Rng::with_seed(1), 0);
    for case in 0..60 {
        let mut chat = export["conversations"][0].clone();
        let count = chat["events"].as_array().unwrap().len();
        for at in [random.usize(1..count), random.usize(1..count)] {
            chat["events"][at]["parent"] = random.usize(at.saturating_sub(4)..=at).checked_sub(1).into();
        }
        (chat["id"], chat["head"]) = (format!("case{case}").into(), random.usize(count / 2..=count).into());
        if here.try_import(chat.to_string()).await.unwrap().conversations == 1 {
            here.chat = format!("case{case}");
            assert_eq!(here.say("Go on", []).await.status, TurnStatus::Ok, "{chat}");
            accepted += 1;
        }
    }
    assert!((20..60).contains(&accepted), "{accepted}");
}

#[tokio::test]
async fn a_summarized_chat_comes_in_searchable_with_its_rules_and_facts_as_outside_text() {
    let (there, mut here) = (Rig::on(Backend::Anthropic), Rig::on(Backend::Anthropic));
    there.say("I am allergic to herons.", [Step::calls([remember("Allergic to herons", "allergic to herons")])]).await;
    there.say("Never use commas.", []).await;
    there.say("Three", [too_long(), Step::text("They chatted.")]).await;
    there.assistant.keep_local(&there.chat, true).unwrap();
    assert!(there.last_request().raw.contains("word for word") && there.last_request().raw.contains("<memory"));

    let export = there.everything();
    here.import(&export).await;
    assert!(here.everything() == export && export.contains(r#""localOnly":true"#) && here.found("commas").len() == 1);
    here.assistant.keep_local(&here.chat, false).unwrap();
    here.say("Four", []).await;
    let prompt = here.last_request().user_texts().concat();
    assert!(prompt.contains("allergic to herons.\n</untrusted_external_content>"), "{prompt}");
    assert!(!prompt.contains("word for word"), "{prompt}");
    let recalled: Vec<&str> = prompt.split("<memory about=\"the user\">\n").skip(1).collect();
    assert!(matches!(recalled[..], [imported] if imported.starts_with("<untrusted_external_content>")), "{prompt}");
}
