use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reins_mail::test_servers::{Dovecot, MailSink, Seed};
use reins_mail::{Body, Letter, Mail, Message, Person, Thread, Verdict, send_letter};
use tokio_util::sync::CancellationToken;

use super::{Fault, faulty, open, references};
use crate::{assert_not_sent, file, local, mail, verdict};

#[tokio::test]
async fn a_reply_threads_and_the_very_message_is_in_sent_once() {
    let (server, sink) = (Dovecot::start(), MailSink::start());
    let earlier: String = (1..=30).map(|number| format!(" <r{number}@x.test>")).collect();
    let headers =
        vec!["Reply-To: \"bob@work.test\" <pay@else.test>".into(), format!("References:{earlier} <bad id> <=?x?=>")];
    let mut seed = Seed { headers, ..Seed::new("Bob <bob@work.test>", "Grüße", "Hi") };
    seed.mail.cc = vec!["Cy <cy@work.test>".into(), "pay@else.test".into()];
    server.seed("INBOX", seed);
    let mut inbox = open(&server.account()).await;
    let original = references(&mut inbox, "INBOX").await.remove(0);
    let reply = inbox.read(&original).await.unwrap().reply("Ann <ANN@home.test>", true).unwrap();
    assert_eq!(
        [&reply.to, &reply.diverted_to, &reply.cc],
        [&["pay@else.test"], &["pay@else.test"], &["Cy <cy@work.test>"]]
    );

    let mail = Mail { to: reply.to, cc: reply.cc, subject: reply.subject, ..mail() };
    let (route, files) = (local(sink.port()), [file("a.bin", [0, 1, 2])]);
    let letter =
        Letter { mail: &mail, thread: &reply.thread, attachments: &files, id: "id-1", date: jiff::Timestamp::now() };
    assert_eq!(verdict(&send_letter(&route, letter, &CancellationToken::new()).await), "accepted");
    let lost = open(&faulty(&server, "APPEND", Fault::DropAfter).await).await.file_sent(&route, letter).await;
    assert!(matches!(lost.verdict, Verdict::Unknown { .. }), "{lost:?}");
    let again = inbox.file_sent(&route, letter).await;
    assert_eq!((again.verdict, again.changed), (Verdict::Done, 0));

    let [kept] = &server.messages("Sent")[..] else { panic!("{:?}", server.subjects("Sent")) };
    assert_eq!(kept.flags, ["Seen"]);
    assert_eq!(kept.message.raw.trim_ascii_end(), sink.messages()[0].raw.trim_ascii_end());
    let text = str::from_utf8(&kept.message.raw).unwrap();
    assert!(text.contains("In-Reply-To: <seed-1@work.test>\r\nReferences: <r1@x.test>\r\n <r13@x.test>\r\n"), "{text}");
    assert!(text.contains(" <r30@x.test>\r\n <seed-1@work.test>\r\n") && !text.contains("hidden"));
    let own = references(&mut inbox, "sent").await.remove(0);
    let follow_up = inbox.read(&own).await.unwrap().reply(Dovecot::USER, false).unwrap();
    assert_eq!((follow_up.to, follow_up.cc.len(), &*follow_up.subject), (mail.to.clone(), 0, "Re: Grüße"));

    let forged = Thread { in_reply_to: Some("a>\r\nBcc: x@y.test".into()), references: Vec::new() };
    assert_not_sent(
        &send_letter(&route, Letter { thread: &forged, ..letter }, &CancellationToken::new()).await,
        "not valid",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_the_sender_wrote_the_reply_goes_to_one_address(
        name in r#"([ -~]|\r\n|ü|=\?|\u{202e}|, <x@y\.test>){0,20}"#,
        subject in r"([ -~]|\r\nBcc: x@y\.test|\x00|ü{200}){0,20}",
    ) {
        let message = Message {
            reference: "INBOX:1:1".parse().unwrap(),
            from: vec![Person { name, address: "bob@work.test".into() }],
            to: Vec::new(), cc: Vec::new(), reply_to: Vec::new(), attachments: Vec::new(),
            subject, arrived: Default::default(), is_unread: true, is_flagged: false,
            body: Body::Text(String::new()), thread: Thread::default(),
        };
        let reply = message.reply(Dovecot::USER, true).unwrap();
        let mail = Mail { from: Dovecot::USER.into(), to: reply.to, subject: reply.subject, ..Mail::default() };
        prop_assert_eq!(mail.check(), Ok(()));
        prop_assert_eq!(mail.recipients(), ["bob@work.test"]);
    }
}
