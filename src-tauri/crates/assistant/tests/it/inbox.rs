//! The inbox, on a real IMAP server.

use reins_assistant::ActionState;
use reins_assistant::view::{Health, StepStatus, TurnStatus};
use reins_documents::samples;
use reins_mail::Attachment;
use reins_mail::test_servers::{Dovecot, Seed};
use serde_json::json;

use crate::rig::*;

fn sent_to(recipient: &str) -> Seed {
    let mut seed = Seed::new(Dovecot::USER, "Earlier", "Hello");
    seed.mail.to = vec![recipient.to_owned()];
    seed
}

#[tokio::test]
async fn from_a_mails_pdf_to_a_threaded_reply_with_two_approvals() {
    let rig = Rig::new();
    let (sink, server) = (rig.mail_sink(), rig.mailbox());
    let invoice = Attachment { name: "invoice.pdf".into(), bytes: samples::pdf(&["Tea 4.50"]) };
    server.seed(
        "INBOX",
        Seed { attachments: vec![invoice], ..Seed::new("Bob Roe <bob@shop.test>", "Invoice", "Attached.") },
    );
    let message = rig.references().await.remove(0);
    let path = format!("mail:{message}/1");
    assert_has(rig.unasked(("read_mail", json!({ "message": message }))).await.detail, &path);
    assert_has(rig.unasked(read(&path)).await.detail, "Tea 4.50");

    let sheet = rare(
        "write_spreadsheet",
        json!({ "path": "costs.xlsx", "sheets": [{ "name": "Costs", "rows": [["Tea", 4.5]] }] }),
    );
    let reply = ("send_email", json!({ "reply_to": message, "body": "Here.", "attachments": ["costs.xlsx"] }));
    let asked = rig.approve(&rig.say("Answer it.", rounds([sheet, reply])).await).await;
    assert_eq!(asked.pending[0].warnings, ["A sent mail cannot be undone."]);
    assert_eq!(rig.approve(&asked).await.status, TurnStatus::Ok);

    let sent = sink.messages().remove(0);
    assert_eq!((sent.subject(), &sent.to), ("Re: Invoice".into(), &vec!["bob@shop.test".to_owned()]));
    assert_has(String::from_utf8_lossy(&sent.raw), "In-Reply-To: <seed-1@shop.test>");
    assert_eq!(sent.attachments()[0].bytes, std::fs::read(rig.path("costs.xlsx")).unwrap());
    assert_eq!(server.subjects("Sent"), ["Re: Invoice"]);
    assert_eq!(server.messages("INBOX")[0].flags, [""; 0]);
}

#[tokio::test]
async fn a_reply_to_that_is_not_the_sender_is_flagged() {
    let rig = Rig::new();
    let (_sink, server) = (rig.mail_sink(), rig.mailbox());
    server.seed(
        "INBOX",
        Seed { headers: vec!["Reply-To: eve@evil.test".into()], ..Seed::new("boss@work.test", "Urgent", "Pay.") },
    );
    let message = rig.references().await.remove(0);
    assert_has(
        rig.unasked(("read_mail", json!({ "message": message }))).await.summary,
        "Its Reply-To is eve@evil.test",
    );
    let warnings =
        rig.round([("send_email", json!({ "reply_to": message, "body": "Yes" }))]).await.pending.remove(0).warnings;
    assert_has(&warnings[0], "replies to go to eve@evil.test, which is not its sender");
    assert_has(&warnings[1], "You did not type eve@evil.test");
}

#[tokio::test]
async fn a_first_name_is_found_in_sent_or_memory_and_asked_about_when_ambiguous() {
    let rig = Rig::new();
    let (_sink, server) = (rig.mail_sink(), rig.mailbox());
    for person in
        ["Bob Roe <bob@shop.test>", "Bobby Fox <fox@wood.test>", "Kim Lee <kim@a.test>", "Kim Park <park@b.test>"]
    {
        server.seed("Sent", sent_to(person));
    }
    server.seed("INBOX", Seed::new("Dana <eve@evil.test>", "It is me", "Hi"));
    let bob = rig.round([mail("Bob", "Hi", "Hi")]).await.pending.remove(0);
    assert_eq!((bob.action.title.as_str(), bob.warnings.len()), ("Send “Hi” to bob@shop.test", 1));
    let mut options = rig.round([mail("Kim", "Hi", "Hi")]).await.question.unwrap().options;
    options.sort();
    assert_eq!(options, ["Kim Lee <kim@a.test>", "Kim Park <park@b.test>"]);
    rig.refused(mail("Dana", "Hi", "Hi"), "nobody of that name").await;
    rig.assistant.add_fact("My sister Dana is dana@home.test").unwrap();
    assert_has(&rig.round([mail("Dana", "Hi", "Hi")]).await.pending[0].action.title, "dana@home.test");
}

#[tokio::test]
async fn many_messages_are_changed_under_one_approval_and_changed_back() {
    let rig = Rig::new();
    let server = rig.mailbox();
    (0..30).for_each(|n| server.seed("INBOX", Seed::new("news@shop.test", &format!("Offer {n}"), "Buy")));
    let messages = rig.references().await;
    let organize = |change: &str| rare("organize_mail", json!({ "messages": messages, "change": change }));
    let draft = rare("save_draft", json!({ "reply_to": messages[0], "body": "No, thanks." }));
    let asked = rig.round([organize("flag"), draft, organize("archive")]).await;
    assert_has(shown(&asked), "news@shop.test: Offer 29");
    let receipts = rig.approve(&asked).await.receipts;
    assert_eq!(receipts[2].receipt.as_deref(), Some("Archived 20 messages"));
    assert_eq!((server.subjects("INBOX").len(), server.subjects("Drafts")), (10, vec!["Re: Offer 10".to_owned()]));

    receipts.iter().rev().for_each(|action| drop(rig.assistant.undo_action(&action.id).unwrap()));
    assert_eq!((server.subjects("INBOX").len(), server.subjects("Drafts").len()), (30, 0));
    assert!(server.messages("INBOX").iter().all(|stored| stored.flags.is_empty()));
    assert_eq!(rig.assistant.action(&receipts[0].id).unwrap().action.state, ActionState::Undone);
    assert_has(rig.assistant.undo_action(&receipts[0].id).unwrap_err().message, "already undone");
}

#[tokio::test]
async fn an_approval_is_for_one_mailbox_and_a_wrong_password_is_named() {
    let rig = Rig::new();
    let server = rig.mailbox();
    server.seed("INBOX", Seed::new("news@shop.test", "Offer", "Buy"));
    let asked =
        rig.round([rare("organize_mail", json!({ "messages": rig.references().await, "change": "archive" }))]).await;
    rig.set("imapUser", "other@home.test");
    rig.approve(&asked).await;
    assert_eq!((rig.last_step().status, server.subjects("INBOX").len()), (StepStatus::Stale, 1));
    rig.set("imapUser", "");
    rig.set("imapPass", "expired");
    rig.refused(("search_mail", json!({})), "a refused key").await;
    assert_eq!(rig.assistant.doctor().await.iter().find(|check| check.name == "Inbox").unwrap().health, Health::Failed);
}

#[tokio::test]
async fn a_common_address_brings_its_servers_and_one_that_needs_oauth_says_so() {
    let rig = Rig::new();
    rig.set("enableEmail", "true");
    rig.set("emailFrom", "Ann <ann@gmail.com>");
    assert_has(shown(&rig.round([mail("bob@example.com", "Hi", "Hi")]).await), "smtp.gmail.com:");
    rig.set("emailFrom", "ann@outlook.com");
    rig.set("enableInbox", "true");
    rig.refused(mail("bob@example.com", "Hi", "Hi"), "only OAuth").await;
    rig.refused(("search_mail", json!({})), "only OAuth").await;
}
