use reins_mail::test_servers::{Dovecot, Seed, Setup};
use reins_mail::{Body, Inbox, MessageRef, Query, Role};
use serde_json::{Value, json};

use super::{open, references};
use crate::file;

async fn subjects(inbox: &mut Inbox, query: Value) -> Vec<String> {
    let found = inbox.search(&serde_json::from_value(query).unwrap()).await.unwrap();
    found.messages.into_iter().map(|message| message.subject).collect()
}

fn raw(text: &str) -> Seed {
    Seed { raw: Some(text.replace('\n', "\r\n").into()), ..Seed::default() }
}

#[tokio::test]
async fn each_condition_narrows_a_search_and_text_stays_text() {
    let server = Dovecot::start();
    let on = |day: &str| Some(format!("{day}T12:00:00Z").parse().unwrap());
    let (greeting, quoted, old) = ("Grüße aus 東京", r#"Say "hi" \ {3}"#, "Old");
    server.seed("INBOX", Seed { arrived: on("2026-03-05"), ..Seed::new("Jörg <j@x.test>", greeting, "Äpfel") });
    let mut copied =
        Seed { arrived: on("2026-03-15"), flags: vec!["Seen", "Flagged"], ..Seed::new("bob@y.test", quoted, "b") };
    copied.mail.cc = vec!["cy@z.test".into()];
    server.seed("INBOX", copied);
    server.seed("INBOX", Seed { arrived: on("2020-01-01"), ..Seed::new("bob@y.test", old, "c") });
    server.seed("INBOX", Seed { flags: vec!["Deleted"], ..Seed::new("bob@y.test", "Deleted", "d") });
    let mut inbox = open(&server.account()).await;
    for (query, expected) in [
        (json!({}), vec![quoted, greeting, old]),
        (json!({"limit": 1}), vec![quoted]),
        (json!({"from": "jörg"}), vec![greeting]),
        (json!({"to": "cy@z"}), vec![quoted]),
        (json!({"subject": "東京", "text": "äpfel"}), vec![greeting]),
        (json!({"subject": r#""hi" \ {3}"#}), vec![quoted]),
        (json!({"since": "2026-03-01", "before": "2026-03-10"}), vec![greeting]),
        (json!({"unread": true, "from": "bob"}), vec![old]),
        (json!({"flagged": true}), vec![quoted]),
        (json!({"flagged": false, "unread": false}), vec![]),
        (json!({"subject": "x\" OR ALL SUBJECT \"y"}), vec![]),
        (json!({"text": "x\0\r\nr9 CREATE Injected\r\n"}), vec![]),
    ] {
        assert_eq!(subjects(&mut inbox, query.clone()).await, expected, "{query}");
    }
    assert_eq!(inbox.search(&Query { limit: Some(1), ..Query::default() }).await.unwrap().total, 3);
    assert_eq!(open(&server.account()).await.folders().len(), 4);
}

#[tokio::test]
async fn folders_are_known_by_their_mark_or_else_their_name() {
    let folders =
        &[("Outgoing", "\\Sent"), ("Sent", ""), ("Entw&APw-rfe", ""), ("Clients.Archive", ""), ("R&-D: \"x\"", "")];
    let server = Dovecot::with(Setup { folders: &folders[..4], ..Setup::default() });
    server.seed(folders[4].0, Seed::new("bob@y.test", "Odd", ""));
    server.seed("Entw&APw-rfe", Seed::new("bob@y.test", "Draft", ""));
    let mut inbox = open(&server.account()).await;
    let listed: Vec<_> = inbox.folders().iter().map(|folder| (folder.name.as_str(), folder.role)).collect();
    let roles = [("INBOX", Some(Role::Inbox)), ("Outgoing", Some(Role::Sent)), ("Entwürfe", Some(Role::Drafts))];
    assert_eq!(listed, [roles, [("Clients.Archive", None), ("R&D: \"x\"", None), ("Sent", None)]].concat());
    assert_eq!(subjects(&mut inbox, json!({"folder": "drafts"})).await, ["Draft"]);
    let copied: MessageRef = references(&mut inbox, "r&d: \"x\"").await[0].to_string().parse().unwrap();
    assert_eq!(inbox.read(&copied).await.unwrap().subject, "Odd");
    for stale in [MessageRef { uid_validity: 1, ..copied.clone() }, MessageRef { uid: 9, ..copied }] {
        assert!(inbox.read(&stale).await.unwrap_err().to_string().contains("moved or deleted"));
    }
    let error = inbox.search(&Query { folder: Some("Nope".into()), ..Query::default() }).await.unwrap_err();
    assert!(error.to_string().contains("there are INBOX, Outgoing"));
}

#[tokio::test]
async fn a_message_and_its_attachments_come_whole_and_stay_unread() {
    let server = Dovecot::start();
    let files = vec![
        file("Übersicht.pdf", (0..=255).cycle().take(300_000).collect::<Vec<u8>>()),
        file("global.csv", *b"caf\xe9\r\n"),
    ];
    let text = format!("A Global digest für Sie\n{}", "Größe ".repeat(2000));
    server
        .seed("INBOX", Seed { attachments: files.clone(), ..Seed::new("Bob <Bob@global.test>", "The digest", &text) });
    server.seed("INBOX", raw("From: x@y.test\nSubject: =?utf-8?q?a=0D=0Ab=E2=80=AEc?=\nContent-Type: text/html; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n<p>caf=E9</p>"));
    server.seed("INBOX", raw("\u{1}no mail at all"));
    let before = server.messages("INBOX");
    let mut inbox = open(&server.account()).await;
    let found = inbox.search(&Query::default()).await.unwrap().messages;
    let [junk, html, plain] = &found[..] else { panic!("{found:?}") };
    assert!(
        plain.preview.starts_with("A Global digest für Sie Größe") && plain.may_have_attachments && plain.is_unread,
        "{plain:?}"
    );
    assert_eq!((&*html.preview, &*html.subject, html.may_have_attachments), ("café", "a b c", false));
    assert_eq!(inbox.summaries(std::slice::from_ref(&html.reference)).await.unwrap(), std::slice::from_ref(html));

    let message = inbox.read(&plain.reference).await.unwrap();
    assert_eq!(
        (&*message.from[0].address, &*message.subject, &message.body),
        ("bob@global.test", "The digest", &Body::Text(text))
    );
    assert_eq!((&*message.attachments[0].media_type, message.attachments[0].size), ("application/pdf", 300_000));
    for (listed, file) in message.attachments.iter().zip(&files) {
        assert!(inbox.attachment(&plain.reference, listed.number).await.unwrap() == *file, "{listed:?}");
    }
    assert!(inbox.attachment(&plain.reference, 3).await.unwrap_err().to_string().contains("the message has 2"));
    assert_eq!(inbox.read(&html.reference).await.unwrap().body, Body::Html("<p>café</p>".into()));
    assert!(inbox.read(&junk.reference).await.unwrap().reply(Dovecot::USER, true).is_err());
    assert!(server.messages("INBOX") == before);
}

#[tokio::test]
async fn an_attached_mail_stays_a_file_however_deep_it_goes() {
    let server = Dovecot::start();
    let inner = format!("{}Subject: core\n\ntext", "Content-Type: message/rfc822\n\n".repeat(30_000));
    let part = "Content-Type: message/rfc822\nContent-Disposition: attachment; filename=\"../../a.eml\"";
    server.seed(
        "INBOX",
        raw(&format!("Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee this\n--b\n{part}\n\n{inner}\n--b--\n")),
    );
    let mut inbox = open(&server.account()).await;
    let reference = references(&mut inbox, "INBOX").await.remove(0);
    assert_eq!(inbox.read(&reference).await.unwrap().body, Body::Text("See this".into()));
    assert!(inbox.attachment(&reference, 1).await.unwrap() == file("a.eml", inner.replace('\n', "\r\n")));
}

#[tokio::test]
async fn people_are_found_in_sent_by_first_name() {
    let server = Dovecot::start();
    for to in [
        "Anna Berg <ab@x.test>",
        "Anna Berg <ab@x.test>",
        "\"Lee, Ann\" <lee@x.test>",
        "Joanne <jo@x.test>",
        "AB@x.test.example",
    ] {
        let mut seed = Seed::new(Dovecot::USER, "Hi", "");
        (seed.mail.to, seed.mail.cc) = (vec![to.into()], vec!["Jörg <j@x.test>".into()]);
        server.seed("Sent", seed);
    }
    server.seed("INBOX", Seed::new("Ann Other <stranger@x.test>", "Hi", ""));
    let mut inbox = open(&server.account()).await;
    let found = inbox.people("ann").await.unwrap();
    let facts: Vec<_> = found.iter().map(|one| (one.person.entry().unwrap(), one.count, one.is_exact)).collect();
    assert_eq!(facts, [("\"Lee, Ann\" <lee@x.test>".into(), 1, true), ("Anna Berg <ab@x.test>".into(), 2, false)]);
    assert_eq!(found[1].last_written.to_string(), "2026-01-01T12:02:00Z");
    assert_eq!(inbox.people("JÖRG").await.unwrap()[0].count, 5);
    for (address, expected) in
        [("Lee <LEE@x.test>", true), ("j@x.test", true), ("b@x.test", false), ("stranger@x.test", false)]
    {
        assert_eq!(inbox.has_written_to(address).await, Ok(expected), "{address}");
    }
}
