use reins_mail::test_servers::{Behaviour, MailSink, Step};
use reins_mail::{Attachment, Delivery, MAX_ATTACHMENT_BYTES, probe};
use tokio_util::sync::CancellationToken;

use crate::{assert_not_sent, file, local, mail, send, smtp, verdict};

const BEFORE_THE_MESSAGE: [Step; 6] =
    [Step::Greeting, Step::Hello, Step::Auth, Step::Sender, Step::Recipient, Step::Data];

async fn outcome(behaviour: Behaviour) -> (&'static str, usize) {
    let sink = MailSink::start();
    (verdict(&send(&local(sink.behave(behaviour).port()), &mail(), &[]).await), sink.messages().len())
}

/// Hangs at the step, and then ends the wait by `interrupt`.
async fn interrupted(sink: &MailSink, step: Step, files: &[Attachment], interrupt: fn(&CancellationToken)) -> Delivery {
    let (route, mail, cancel) = (local(sink.behave(Behaviour::Hang(step)).port()), mail(), CancellationToken::new());
    let interruption = async {
        sink.reached(step).await;
        interrupt(&cancel);
    };
    tokio::join!(reins_mail::send(&route, &mail, files, "id-1", &cancel), interruption).0
}

#[tokio::test]
async fn a_drop_is_unknown_only_after_the_dot() {
    for step in BEFORE_THE_MESSAGE {
        assert_eq!(outcome(Behaviour::Drop(step)).await, ("not sent", 0), "{step:?}");
    }
    assert_eq!(outcome(Behaviour::Drop(Step::Dot)).await, ("unknown", 1));
    assert_eq!(outcome(Behaviour::Drop(Step::Quit)).await, ("accepted", 1));
    assert_eq!(outcome(Behaviour::Hang(Step::Quit)).await, ("accepted", 1));
}

#[tokio::test]
async fn a_refusal_is_not_sent_and_an_answer_out_of_turn_confirms_nothing() {
    for step in BEFORE_THE_MESSAGE.into_iter().chain([Step::Dot]) {
        for code in [451, 554] {
            assert_eq!(outcome(Behaviour::Answer(step, code)).await, ("not sent", 0), "{step:?} {code}");
        }
    }
    assert_eq!(outcome(Behaviour::Answer(Step::Data, 250)).await, ("not sent", 0));
    assert_eq!(outcome(Behaviour::Answer(Step::Dot, 354)).await, ("unknown", 1));
}

#[tokio::test]
async fn a_stop_or_a_time_out_is_unknown_only_after_the_dot() {
    for step in BEFORE_THE_MESSAGE.into_iter().chain([Step::Dot]) {
        let expected = if step == Step::Dot { ("unknown", 1) } else { ("not sent", 0) };
        let sink = MailSink::start();
        let stopped = interrupted(&sink, step, &[], CancellationToken::cancel).await;
        assert_eq!((verdict(&stopped), sink.messages().len()), expected, "{step:?}");

        let sink = MailSink::start();
        let timed_out = interrupted(&sink, step, &[], |_| tokio::time::pause()).await;
        tokio::time::resume();
        assert_eq!((verdict(&timed_out), sink.messages().len()), expected, "{step:?}");
        assert!(format!("{timed_out:?}").contains("in time"));
    }
}

#[tokio::test]
async fn a_stop_in_the_middle_of_a_large_message_is_not_sent() {
    let sink = MailSink::start();
    let files = [file("large.bin", vec![0; MAX_ATTACHMENT_BYTES as usize])];
    assert_not_sent(&interrupted(&sink, Step::Content, &files, CancellationToken::cancel).await, "stopped");
}

#[tokio::test]
async fn a_stop_beforehand_connects_to_nothing() {
    let (sink, cancel) = (MailSink::start(), CancellationToken::new());
    cancel.cancel();
    assert_not_sent(&reins_mail::send(&local(sink.port()), &mail(), &[], "id-1", &cancel).await, "stopped");
    assert_eq!(sink.steps(), []);
}

#[tokio::test]
async fn one_refused_recipient_means_that_nobody_gets_it() {
    let sink = MailSink::start();
    let delivery = send(&local(sink.refuse_recipient("hidden@work.test").port()), &mail(), &[]).await;
    assert_not_sent(&delivery, "refused the recipient hidden@work.test: 550 no such user");
    assert!(!sink.steps().contains(&Step::Data));
}

/// `127.1` reaches our own server, but is not a name that counts as loopback.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn no_password_or_mail_goes_to_another_host_without_tls() {
    let sink = MailSink::start();
    assert_not_sent(&send(&smtp("127.1", sink.port(), "ann", "secret"), &mail(), &[]).await, "offers no STARTTLS");
    assert_eq!(sink.steps(), [Step::Greeting, Step::Hello]);
}

#[tokio::test]
async fn a_probe_signs_in_and_sends_nothing() {
    let sink = MailSink::start();
    probe(&smtp("localhost", sink.port(), "ann", "secret")).await.unwrap();
    sink.reached(Step::Quit).await;
    assert_eq!(sink.steps(), [Step::Greeting, Step::Hello, Step::Auth, Step::Quit]);
}
