//! A turn that is cut at any event leaves a valid conversation, and hides or repeats no effect.

use std::sync::atomic::{AtomicUsize, Ordering};

use reins_assistant::view::{ConversationState, Decision, Observer, TurnStatus};
use reins_assistant::{ActionState, Backend};
use reins_testkit::{ModelServer, Seen, Step};
use tokio::sync::Notify;

use crate::rig::*;

/// Reads, then edits a file and sends a mail. The file that the first message names is also its subject.
fn errand(seen: &Seen) -> Step {
    let opening = seen.user_texts().remove(0);
    let name = opening.split_whitespace().find(|word| word.ends_with(".txt")).unwrap();
    let step = match seen.tool_results().len() {
        0 => Step::calls([read(name), list(".")]).with_text("Looking."),
        2 => Step::calls([edit(name, "end", "+end"), read(name), mail("ann@example.com", name, "Done")]),
        _ => Step::text("All done."),
    };
    step.with_thinking("Hm.")
}

async fn run_through(rig: &Rig, message: &str, observer: Observer<'_>) {
    let asked = rig.assistant.send(&rig.chat, message, observer).await.unwrap();
    let decisions: Vec<_> = asked.pending.iter().map(|it| Decision::approve(&it.action.id)).collect();
    if !decisions.is_empty() {
        rig.assistant.decide(&decisions, observer).await.unwrap();
    }
}

async fn cut_at_every_event(backend: Backend, drops: bool) {
    let mut rig = Rig::with_model(ModelServer::responding(backend, errand));
    let sink = rig.mail_sink();
    for cut in 0.. {
        rig.new_chat();
        let (name, events, reached) = (format!("{cut}.txt"), AtomicUsize::new(0), Notify::new());
        let message = format!("{name} needs a plus.");
        rig.write(&name, "end");
        let observer = |_| match events.fetch_add(1, Ordering::Relaxed) == cut {
            true if drops => reached.notify_one(),
            true => assert!(rig.assistant.cancel(&rig.chat)),
            false => {}
        };
        tokio::select! {
            biased;
            () = reached.notified() => {}
            () = run_through(&rig, &message, &observer) => {}
        }
        if cut >= events.load(Ordering::Relaxed) {
            return assert!(cut > 15, "only {cut} events");
        }

        let view = rig.assistant.view(&rig.chat, None).unwrap();
        assert!(drops || view.state == ConversationState::Idle, "cut {cut}: {view:#?}");
        rig.script([Step::text("Still here.").with_thinking("Hm.")]);
        let next = match cut % 2 == 0 && view.pending.is_empty() {
            true => rig.assistant.retry(&rig.chat, &quiet).await.unwrap(),
            false => rig.say("Are you there?", []).await,
        };
        assert_eq!((next.error, rig.model.violations()), (None, vec![]), "cut {cut}");
        assert_eq!(rig.say("And now?", []).await.error, None, "cut {cut}");
        assert_has(&rig.last_request().user_texts()[0], &message);
        assert_ne!(next.status, TurnStatus::Stopped);

        let mails = sink.messages().iter().filter(|mail| mail.subject() == name).count();
        for (kind, times) in [("write", rig.read(&name).matches('+').count()), ("email", mails)] {
            let journal = rig.assistant.actions(20).unwrap();
            let in_state = |state| {
                journal.iter().filter(|it| it.conversation == rig.chat && it.kind == kind && it.state == state).count()
            };
            let (done, unknown) = (in_state(ActionState::Done), in_state(ActionState::Unknown));
            assert!((done..=done + unknown).contains(&times) && times <= 1, "cut {cut}: {kind} {journal:#?}");
        }
    }
}

#[tokio::test]
async fn stop_on_chat_completions() {
    cut_at_every_event(Backend::OpenaiCompatible, false).await;
}

#[tokio::test]
async fn stop_with_signed_thinking() {
    cut_at_every_event(Backend::Anthropic, false).await;
}

#[tokio::test]
async fn a_dropped_future_on_chat_completions() {
    cut_at_every_event(Backend::OpenaiCompatible, true).await;
}

#[tokio::test]
async fn a_dropped_future_with_signed_thinking() {
    cut_at_every_event(Backend::Anthropic, true).await;
}
