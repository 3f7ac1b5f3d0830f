//! Mail: what is shown is what is sent, and what is reported is what happened.

use reins_assistant::view::{Decision, Edit, Preview, StepStatus};
use reins_mail::test_servers::{Behaviour, MailSink, Step as Smtp};
use reins_testkit::Step;

use crate::rig::*;

#[tokio::test]
async fn the_whole_mail_is_shown_and_goes_through_the_server_that_was_shown() {
    let rig = Rig::new();
    let sink = rig.mail_sink();
    let call = mail("ann@example.com, Bob <bob@example.com>", "Café", "Line one\n.\nLine three\n");
    let call = with(with(call, "bcc", "cy@example.com"), "attachments", "report.txt");
    let asked = rig.round([write("report.txt", "figures"), call]).await;
    let Preview::Details { facts, text, .. } = &asked.pending[1].preview else { panic!("{asked:?}") };
    let labels: Vec<&str> = facts.iter().map(|fact| &*fact.label).collect();
    assert_eq!(labels, ["From", "To", "Bcc", "Subject", "Attached", "Through"]);
    assert!(asked.pending[1].offers.is_empty() && sink.steps().is_empty());

    let other = MailSink::start();
    rig.set("smtpPort", &other.port().to_string());
    rig.set("emailFrom", "else@example.com");
    assert!(!rig.approve(&asked).await.receipts[1].undoable);
    let [sent] = &sink.messages()[..] else { panic!("{:?}", rig.last_step()) };
    assert_eq!((&*sent.from, sent.to.len(), Some(sent.body())), ("me@example.com", 3, text.clone()));
    assert_eq!((sent.subject(), &sent.attachments()[0].bytes[..]), ("Café".into(), &b"figures"[..]));
    assert!(other.steps().is_empty());
}

#[tokio::test]
async fn each_outcome_is_reported_and_a_later_proposal_carries_its_warning() {
    let mut rig = Rig::new();
    let sink = rig.mail_sink();
    for (behaviour, status, told, warning) in [
        (Behaviour::Accept, StepStatus::Done, "Sent", "was already sent"),
        (Behaviour::Drop(Smtp::Dot), StepStatus::Unknown, "may have been sent", "may have been sent already"),
        (Behaviour::Drop(Smtp::Sender), StepStatus::Failed, "Did not send", "You did not type"),
        (Behaviour::Answer(Smtp::Dot, 554), StepStatus::Failed, "Did not send", "You did not type"),
    ] {
        sink.behave(behaviour);
        let (to, subject) = (format!("{status:?}@example.com"), format!("{behaviour:?}"));
        assert_eq!(rig.approved(mail(&to, &subject, "Hello")).await.status, status);
        assert_has(rig.last_request().tool_results().pop().unwrap(), told);
        rig.new_chat();
        let again = rig.round([mail(&to.to_uppercase(), &subject.to_lowercase(), "Other words")]).await;
        assert_has(&again.pending[0].warnings[0], warning);
    }
    assert_eq!(sink.messages().len(), 2);
}

#[tokio::test]
async fn stop_says_whether_the_mail_may_have_left() {
    let rig = Rig::new();
    let sink = rig.mail_sink();
    for (step, status) in [(Smtp::Recipient, StepStatus::Failed), (Smtp::Dot, StepStatus::Unknown)] {
        sink.behave(Behaviour::Hang(step));
        let stopping = async {
            sink.reached(step).await;
            rig.assistant.cancel(&rig.chat)
        };
        assert_eq!(tokio::join!(rig.approved(mail("ann@example.com", "Hi", "Hi")), stopping).0.status, status);
    }
}

#[tokio::test]
async fn a_recipient_is_a_stranger_until_typed_or_written_to() {
    let mut rig = Rig::new();
    let _sink = rig.mail_sink();
    let to = "ann@example.com, me@example.com, nn@example.com, \"ann@example.com\" <eve@example.com>";
    let asked = rig.say("Write to <Ann@Example.com>.", [Step::calls([mail(to, "Hi", "Hi")])]).await;
    let warnings = &asked.pending[0].warnings;
    assert_eq!(warnings.len(), 3, "{warnings:?}");
    assert_has(&warnings[0], "type nn@example.com");
    assert_has(&warnings[1], "type eve@example.com");
    rig.approve(&asked).await;
    rig.new_chat();
    let asked = rig.round([mail("eve@example.com", "Again", "Hi"), mail("eve@example.com", "Again", "Hi!")]).await;
    assert_eq!((asked.pending.len(), asked.pending[0].warnings.len()), (1, 1));
}

#[tokio::test]
async fn the_users_version_is_the_one_that_is_sent() {
    let rig = Rig::new();
    let sink = rig.mail_sink();
    let old = rig.round([mail("eve@example.com", "Hi", "Model")]).await.pending.remove(0).action.id;
    let version = |to: &str| {
        let [to, cc, bcc, subject, body] = [to, "", "", "Hello", "Mine\n"].map(str::to_owned);
        rig.assistant.edit_action(&old, &Edit::Mail { to, cc, bcc, subject, body })
    };
    assert!(version("not an address").is_err());
    let new = version("ann@example.com").unwrap();
    assert_eq!((new.warnings.len(), sink.messages().len()), (1, 0));
    rig.decide(&[Decision::approve(&new.action.id)]).await;
    let sent = sink.messages().remove(0);
    assert_eq!((sent.body(), sent.to), ("Mine\n".into(), vec!["ann@example.com".to_owned()]));
    assert_has(&rig.last_request().tool_results()[0], "The user edited this");
}

#[tokio::test]
async fn nothing_is_sent_if_an_attachment_changed_or_cannot_be_had() {
    let rig = Rig::new();
    let sink = rig.mail_sink();
    let attaching = |path: &str| with(mail("ann@example.com", "Hi", "Hi"), "attachments", path);
    rig.write("key.pem", "one");
    let asked = rig.round([attaching("key.pem")]).await;
    assert_has(asked.pending[0].warnings.join(" "), "likely to hold a secret");
    rig.write("key.pem", "two");
    rig.approve(&asked).await;
    assert_eq!((rig.last_step().status, sink.steps()), (StepStatus::Stale, vec![]));
    rig.refused(attaching("missing.pdf"), "is not a file").await;
    rig.refused(attaching("../data/reins.db"), "off limits").await;
    rig.set("emailFrom", "");
    rig.refused(attaching("key.pem"), "emailFrom").await;
}
