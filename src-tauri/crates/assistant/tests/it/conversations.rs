//! Queueing, retrying, and taking things back.

use std::time::Duration;

use reins_assistant::view::{ConversationState, Draft, Entry, ExportFormat, Shelf, TurnEvent, TurnStatus};
use reins_assistant::{ActionState, Backend, ProblemCode};
use reins_testkit::Step;
use tokio::sync::Notify;

use crate::rig::*;

fn is_on_disk(rig: &Rig, text: &str) -> bool {
    let files = std::fs::read_dir(rig.data_dir()).unwrap().filter_map(|it| std::fs::read(it.unwrap().path()).ok());
    files.into_iter().any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}

#[tokio::test]
async fn a_message_typed_during_a_turn_waits_and_survives_a_stop() {
    let rig = Rig::new();
    rig.script([Step::text("Once upon").hanging()]);
    let streaming = Notify::new();
    let watch = |event| {
        if matches!(event, TurnEvent::Text { text } if text == "upon") {
            streaming.notify_one();
        }
    };
    let typing = async {
        streaming.notified().await;
        let take_back = |event| {
            if let TurnEvent::Queued { message } = event {
                assert_eq!(rig.assistant.view(&rig.chat, None).unwrap().state, ConversationState::Running);
                assert!(rig.assistant.unqueue(message.id).unwrap() && rig.assistant.cancel(&rig.chat));
            }
        };
        tokio::join!(rig.assistant.send(&rig.chat, "Second", &quiet), rig.assistant.send(&rig.chat, "Oops", &take_back))
    };
    let (first, (second, _)) = tokio::join!(rig.assistant.send(&rig.chat, "First", &watch), typing);
    let statuses = [first, second].map(|result| result.unwrap().status);
    assert_eq!(statuses, [TurnStatus::Stopped, TurnStatus::Ok]);
    let request = rig.last_request();
    assert_has(&request.raw, "Once upon\\n[stopped by the user]");
    assert!(request.user_texts()[1].contains("Second") && !request.raw.contains("Oops"));
}

#[tokio::test]
async fn a_queued_message_waits_for_an_approval_that_its_writer_never_saw() {
    let rig = Rig::new();
    let slow = Step::calls([write("a.txt", "a")]).delayed(Duration::from_millis(50));
    let (first, second) = tokio::join!(rig.say("Write.", [slow]), rig.say("Then rest.", []));
    assert_eq!((first.status, &second.pending), (TurnStatus::NeedsApproval, &first.pending));
    assert_eq!(rig.assistant.view(&rig.chat, None).unwrap().queued[0].text, "Then rest.");
    rig.approve(&first).await;
    assert_eq!(rig.read("a.txt"), "a");
    assert_has(rig.last_request().user_texts().pop().unwrap(), "Then rest.");

    let id = rig.round([write("b.txt", "b")]).await.pending.remove(0).action.id;
    assert_eq!(rig.say("No, leave it.", []).await.status, TurnStatus::Ok);
    assert_eq!(rig.assistant.action(&id).unwrap().action.state, ActionState::Declined);
}

#[tokio::test]
async fn retry_and_regenerate_repeat_no_effect_and_tell_the_model() {
    let rig = Rig::on(Backend::Anthropic);
    let sink = rig.mail_sink();
    let send = || Step::calls([mail("ann@example.com", "Hi", "Hello")]).with_thinking("Hm.");
    let failed = rig.approve(&rig.say("Mail ann@example.com", [send(), Step::status(400, "broken")]).await).await;
    assert_eq!((failed.status, failed.receipts[0].state), (TurnStatus::Failed, ActionState::Done));

    assert_eq!(rig.assistant.retry(&rig.chat, &quiet).await.unwrap().status, TurnStatus::Ok);
    assert_has(&rig.last_request().tool_results()[0], "Sent “Hi”");

    rig.script([send()]);
    let asked = rig.assistant.retry(&rig.chat, &quiet).await.unwrap();
    let request = rig.last_request();
    assert!(request.tool_results().is_empty());
    assert_has(&request.user_texts()[0], "already happened, so do not repeat it unasked: Sent “Hi”");
    assert_has(&asked.pending[0].warnings[0], "Repeat:");
    assert_eq!(sink.messages().len(), 1);
}

#[tokio::test]
async fn undoing_an_exchange_keeps_its_effects_and_declines_what_waits() {
    let rig = Rig::on(Backend::Anthropic);
    assert_eq!(rig.assistant.undo_exchange(&rig.chat).unwrap_err().code, ProblemCode::BadInput);
    rig.say("Hello", [Step::text("Hi").with_thinking("Hm.")]).await;
    let steps = [write("a.txt", "a"), write("b.txt", "b")].map(|call| Step::calls([call]));
    let waiting = rig.approve(&rig.say("Write both", steps).await).await.pending.remove(0).action.id;

    let undone = rig.assistant.undo_exchange(&rig.chat).unwrap();
    assert_eq!((&*undone.message, undone.effects.len(), rig.entries().len()), ("Write both", 1, 2));
    assert_eq!(rig.assistant.action(&waiting).unwrap().action.state, ActionState::Declined);
    rig.say("Something else", []).await;
    assert!(!rig.last_request().raw.contains("Write both"));
    assert_has(&rig.last_request().user_texts()[1], "Created a.txt");
    rig.assistant.undo_action(&undone.effects[0].id).unwrap();
    assert!(!rig.path("a.txt").exists());
}

#[tokio::test]
async fn a_fork_has_the_history_but_not_the_grants_and_hears_of_its_origins_effects() {
    let mut rig = Rig::on(Backend::Anthropic);
    rig.grant(write("sub/a.txt", "a"), 0).await;
    let asked = rig.say("More", [Step::calls([write("b.txt", "b")]).with_thinking("Hm.")]).await;
    let fork = rig.assistant.fork(&rig.chat).unwrap();
    rig.approve(&asked).await;
    let origin = std::mem::replace(&mut rig.chat, fork);

    let asked = rig.round([write("sub/c.txt", "c")]).await;
    assert_has(rig.last_request().user_texts().pop().unwrap(), "Created b.txt");
    rig.assistant.delete_conversation(&origin).unwrap();
    assert_eq!(rig.approve(&asked).await.status, TurnStatus::Ok);
    assert_eq!((rig.steps().len(), rig.say("Bye", []).await.status), (3, TurnStatus::Ok));
}

#[tokio::test]
async fn an_erased_message_leaves_the_disk_and_later_requests() {
    let rig = Rig::on(Backend::Anthropic);
    rig.say("My PIN is heron-4417", [Step::text("Noted.").with_thinking("Hm.")]).await;
    assert!(is_on_disk(&rig, "heron-4417"));
    let [message, reply] = [0, 1].map(|index| rig.entries()[index].id());
    assert_eq!(rig.assistant.erase_message(&rig.chat, reply).unwrap_err().code, ProblemCode::NotFound);
    rig.assistant.erase_message(&rig.chat, message).unwrap();
    assert!(!is_on_disk(&rig, "heron-4417"));
    assert!(matches!(&rig.entries()[0], Entry::User(user) if user.text.is_none()));
    assert_eq!(rig.say("Hello", []).await.status, TurnStatus::Ok);
    assert!(!rig.last_request().raw.contains("heron"));
}

#[tokio::test]
async fn a_deleted_conversation_takes_its_journal_grants_and_snapshots_along() {
    let rig = Rig::new();
    rig.grant(write("a.txt", "heron-4417"), 0).await;
    assert!(is_on_disk(&rig, "heron-4417"));
    rig.assistant.delete_conversation(&rig.chat).unwrap();
    assert!(!is_on_disk(&rig, "heron-4417"));
    assert_eq!((rig.assistant.actions(9).unwrap(), rig.assistant.grants().unwrap()), (vec![], vec![]));
    assert_eq!(rig.assistant.send(&rig.chat, "Hi", &quiet).await.unwrap_err().code, ProblemCode::NotFound);
    assert_eq!(rig.read("a.txt"), "heron-4417");
}

#[tokio::test]
async fn a_long_turn_pauses_and_a_long_conversation_comes_in_pages() {
    let rig = Rig::new();
    let rounds = (0..40).map(|n| {
        rig.write(n.to_string(), n.to_string());
        Step::calls([1, 2, 3].map(|line| with(read(&n.to_string()), "line", line)))
    });
    assert_eq!(rig.say("Read on.", rounds).await.status, TurnStatus::Escalated);
    assert_eq!(rig.assistant.retry(&rig.chat, &quiet).await.unwrap().status, TurnStatus::Ok);
    let last = rig.assistant.view(&rig.chat, None).unwrap();
    let first = rig.assistant.view(&rig.chat, last.earlier).unwrap();
    assert_eq!((first.earlier, first.entries.len() + last.entries.len()), (None, 1 + 40 * 4 + 2));

    // The first count notes a tally, which the second starts from.
    assert_eq!(rig.assistant.status(Some(&rig.chat)).unwrap().messages, 2);
    rig.say("More", []).await;
    assert_eq!(rig.assistant.status(Some(&rig.chat)).unwrap().messages, 4);
}

fn said(rig: &Rig) -> Vec<String> {
    let text = |entry| match entry {
        Entry::User(user) => user.text,
        Entry::Reply(reply) => Some(reply.text).filter(|text| !text.is_empty()),
        _ => None,
    };
    rig.entries().into_iter().filter_map(text).collect()
}

#[tokio::test]
async fn an_edit_branches_and_the_other_branch_can_be_gone_back_to() {
    let rig = Rig::on(Backend::Anthropic);
    let steps = [Step::calls([write("a.txt", "a")]), Step::text("Wrote it.")];
    rig.approve(&rig.say("Write a", steps).await).await;
    let waiting = rig.say("And b", [Step::calls([write("b.txt", "b")])]).await.pending.remove(0).action.id;
    assert_eq!(rig.assistant.waiting_conversations().unwrap()[0].id, rig.chat);
    let [message, reply] = [0, 1].map(|index| rig.entries()[index].id());
    for (entry, text) in [(reply, "Not mine"), (message, " ")] {
        let refused = rig.assistant.edit_message(&rig.chat, entry, text, &quiet).await.unwrap_err();
        assert_eq!((refused.code, said(&rig).len()), (ProblemCode::BadInput, 3));
    }

    rig.script([Step::text("First try."), Step::text("Second try.")]);
    rig.assistant.edit_message(&rig.chat, message, "Just talk", &quiet).await.unwrap();
    assert!(!rig.last_request().raw.contains("Write a"));
    assert_has(&rig.last_request().user_texts()[0], "Created a.txt");
    assert_eq!(rig.assistant.action(&waiting).unwrap().action.state, ActionState::Declined);
    rig.assistant.retry(&rig.chat, &quiet).await.unwrap();
    assert_eq!(said(&rig), ["Just talk", "Second try."]);

    let versions = rig.assistant.view(&rig.chat, None).unwrap().versions;
    let places: Vec<_> = versions.iter().map(|it| (it.entry, it.shown, it.starts.len())).collect();
    assert_eq!(places, [0, 1].map(|index| (rig.entries()[index].id(), 1, 2)));
    rig.assistant.switch_version(&rig.chat, versions[1].starts[0]).unwrap();
    assert_eq!(said(&rig), ["Just talk", "First try."]);
    rig.assistant.switch_version(&rig.chat, versions[0].starts[0]).unwrap();
    assert_eq!(said(&rig), ["Write a", "Wrote it.", "And b"]);
    assert_eq!(rig.say("Go on", []).await.status, TurnStatus::Ok);
}

#[tokio::test]
async fn titles_shelves_and_drafts_survive_a_restart_and_an_export() {
    let mut rig = Rig::new();
    let mut ids = Vec::new();
    for shelf in [Shelf::Pinned, Shelf::Archived, Shelf::Recent] {
        rig.new_chat();
        rig.say("Hello", []).await;
        rig.assistant.rename(&rig.chat, &format!(" {shelf:?}\tone ")).unwrap();
        rig.assistant.shelve(&rig.chat, shelf).unwrap();
        ids.push(rig.chat.clone());
    }
    assert_eq!(rig.assistant.rename(&rig.chat, " ").unwrap_err().code, ProblemCode::BadInput);
    let drafts = [(None, "new"), (Some(&ids[0]), "heron-4417")]
        .map(|(id, text)| Draft { conversation: id.cloned(), text: text.to_owned() });
    drafts.iter().chain(&drafts).for_each(|draft| rig.assistant.save_draft(draft).unwrap());
    rig.restart();

    let (copy, mut export) = (Rig::new(), std::fs::File::create(rig.path("all.json")).unwrap());
    rig.assistant.export_to(None, ExportFormat::Json, &mut export).unwrap();
    for _ in 0..2 {
        copy.assistant.import(&rig.path("all.json"), &drop).await.unwrap();
    }
    let titles = |rig: &Rig, archived| -> Vec<String> {
        rig.assistant.shelved(archived, 9).unwrap().into_iter().map(|it| it.title).collect()
    };
    for rig in [&rig, &copy] {
        assert_eq!([titles(rig, false), titles(rig, true)], [vec!["Pinned one", "Recent one"], vec!["Archived one"]]);
        assert_eq!(rig.assistant.drafts().unwrap(), drafts);
    }

    rig.assistant.send(&ids[1], "Back again", &quiet).await.unwrap();
    assert!(titles(&rig, true).is_empty());
    rig.assistant.delete_conversation(&ids[0]).unwrap();
    assert!(!is_on_disk(&rig, "heron-4417"));
}

#[tokio::test]
async fn the_diagnostic_report_holds_nothing_private() {
    let rig = Rig::new();
    rig.set("smtpUser", "heron-4417");
    rig.set("shellTimeoutMs", "4321");
    rig.say("My PIN is heron-4417", []).await;
    let report = rig.assistant.diagnostics(None).await.report;
    for line in ["Store: Ok", "smtpUser: (hidden)", "shellTimeoutMs: 4321", "Today: 1 call"] {
        assert_has(&report, line);
    }
    assert!(!report.contains("heron") && !report.contains(['/', '\\']), "{report}");
}
