use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reins_mail::test_servers::MailSink;
use reins_mail::{MAX_ATTACHMENT_BYTES, Mail, MailError, split_addresses};
use tokio_util::sync::CancellationToken;

use crate::{assert_not_sent, file, local, mail, send, verdict};

#[test]
fn lists_are_split_as_people_and_models_type_them() {
    let cases: [(&str, &[&str]); 8] = [
        (r#"a@x, "B, C" <b@y>; c@z"#, &["a@x", r#""B, C" <b@y>"#, "c@z"]),
        ("a@x b@y and mailto:c@z,\n", &["a@x", "b@y", "c@z"]),
        ("Ann <a@x> and Bob Ö <b@y> <c@z>", &["Ann <a@x>", "Bob Ö <b@y>", "c@z"]),
        (r#"["a@x", "Bob <b@y>"]"#, &["a@x", "Bob <b@y>"]),
        ("Ann (work) < a@x >", &[r#""Ann (work)" <a@x>"#]),
        (r#""A \"q;\" B" <a@x>"#, &[r#""A \"q;\" B" <a@x>"#]),
        ("a@x <a@x>", &[r#""a@x" <a@x>"#]),
        (" ", &[]),
    ];
    for (typed, expected) in cases {
        assert_eq!(split_addresses(typed).unwrap(), expected);
    }
    for typed in
        ["bob", "bob, Ann <a@x>", "a@x <b@y>", "a@x\r\nBcc: b@y", "\"open <a@x>", "a\u{202e}b@x", "=?x?q?A?= <a@x>"]
    {
        assert!(matches!(split_addresses(typed), Err(MailError::Address(_))), "{typed}");
    }
}

#[tokio::test]
async fn the_envelope_holds_exactly_the_listed_recipients() {
    let sink = MailSink::start();
    let mail = Mail { to: vec!["\"boss@work.test\" <Else@other.test>".into(), "cy@work.test".into()], ..mail() };
    assert_eq!(mail.recipients(), ["else@other.test", "cy@work.test", "hidden@work.test"]);
    assert_eq!(verdict(&send(&local(sink.port()), &mail, &[file("notes/a.txt", "a")]).await), "accepted");
    assert_eq!(sink.messages()[0].to, ["Else@other.test", "cy@work.test", "hidden@work.test"]);
    assert_eq!(sink.messages()[0].attachments(), [file("a.txt", "a")]);
}

#[tokio::test]
async fn a_bad_mail_is_refused_before_any_connection() {
    let sink = MailSink::start();
    let route = local(sink.port());
    for (mail, words) in [
        (Mail { subject: "Hi\r\nBcc: x@y.test".into(), ..mail() }, "one line"),
        (Mail { subject: "s".repeat(501), ..mail() }, "500 characters"),
        (Mail { to: vec!["a@x.test>\r\nRCPT TO:<b@y.test".into()], ..mail() }, "not a mail address"),
        (Mail { cc: vec!["a@x.test, Bob <b@y.test>".into()], ..mail() }, "not a mail address"),
        (Mail { to: vec![], ..mail() }, "an address in To"),
        (Mail { bcc: vec!["a@x.test".into(); 49], ..mail() }, "at most 50"),
        (Mail { from: String::new(), ..mail() }, "no sender"),
        (Mail { body: "b".repeat(1_000_001), ..mail() }, "attach it"),
    ] {
        assert!(mail.check().is_err());
        assert_not_sent(&send(&route, &mail, &[]).await, words);
    }
    assert_not_sent(&send(&route, &mail(), &[file("a\r\nX: y", "")]).await, "rename the file");
    let too_much = [file("a", vec![0; MAX_ATTACHMENT_BYTES as usize]), file("b", "1")];
    assert_not_sent(&send(&route, &mail(), &too_much).await, "18 MB");
    assert_not_sent(&reins_mail::send(&route, &mail(), &[], "a>\r\nX: y", &CancellationToken::new()).await, "id");
    assert_eq!(sink.steps(), []);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_arrives_as_it_was_written(
        subject in r"([ -~]| |=\?utf-8\?q\?x\?=|ü|🌊|w{20}){0,24}",
        body in r"([ -~]|\n|\n\.\n|\r\.\rx| \n|\x00|ü|w{1000}){0,30}",
        name in r#"[a-z][a-z "';ü]{0,90}\.(txt|bin)"#,
        bytes in prop::option::of(prop::collection::vec(any::<u8>(), 1..200)),
    ) {
        let sink = MailSink::start();
        let files: Vec<_> = bytes.into_iter().map(|bytes| file(&name, [b"\xff", &bytes[..]].concat())).collect();
        let mail = Mail { subject, body: body + "\n", ..mail() };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        prop_assert_eq!(verdict(&runtime.block_on(send(&local(sink.port()), &mail, &files))), "accepted");

        let message = &sink.messages()[0];
        let raw = str::from_utf8(&message.raw).unwrap();
        prop_assert!(raw.split("\r\n").all(|line| line.len() <= 998 && !line.contains(['\r', '\n', '\0'])));
        prop_assert_eq!(message.subject(), mail.subject);
        prop_assert_eq!(message.body(), mail.body);
        prop_assert_eq!(message.attachments().len(), files.len());
        prop_assert!(message.attachments().iter().all(|one| one.name == name && (name.ends_with("txt") || *one == files[0])));
    }

    #[test]
    fn splitting_is_stable_and_gives_what_a_mail_accepts(typed in r#"([a-c]@[x-z]|<[a-c]@[x-z]>|Ann|"A, \\" B"|[ ,;<>"()\\]){0,6}"#) {
        if let Ok(entries) = split_addresses(&typed) {
            prop_assert_eq!(&split_addresses(&entries.join(", ")).unwrap(), &entries);
            prop_assert_eq!(Mail { cc: entries, ..mail() }.check(), Ok(()));
        }
    }
}
