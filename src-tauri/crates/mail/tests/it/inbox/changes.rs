use reins_mail::test_servers::{Dovecot, Seed, Setup, Stored};
use reins_mail::{Change, Inbox, Letter, MessageRef, Record, Report, Thread, Verdict};

use super::{Fault, faulty, open, references};
use crate::mail;

const WITHOUT_MOVE: Option<&str> = Some("IMAP4rev1 UIDPLUS");

/// With twins, a message without an id, and ones that another program has marked as deleted.
fn seeded(setup: Setup) -> Dovecot {
    let server = Dovecot::with(setup);
    for (subject, flags) in
        [("A", vec![]), ("B", vec!["Seen"]), ("C", vec!["Flagged", "Answered"]), ("Bystander", vec!["Deleted"])]
    {
        server.seed("INBOX", Seed { flags, ..Seed::new("bob@work.test", subject, "") });
    }
    let twin = "Message-ID: <twin@x.test>\r\nSubject: Twin\r\n\r\n";
    for (folder, raw) in [("INBOX", twin), ("INBOX", twin), ("INBOX", "Subject: Bare\r\n\r\n"), ("Archive", twin)] {
        server.seed(folder, Seed { raw: Some(raw.into()), ..Seed::default() });
    }
    server.seed("Archive", Seed { flags: vec!["Deleted"], ..Seed::new("bob@work.test", "Bystander", "") });
    server
}

fn state(server: &Dovecot) -> [Vec<Stored>; 3] {
    ["INBOX", "Archive", "Drafts"].map(|folder| server.messages(folder))
}

fn outcome(report: &Report) -> (&'static str, usize) {
    let verdict = match report.verdict {
        Verdict::Done => "done",
        Verdict::Failed { .. } => "failed",
        Verdict::Unknown { .. } => "unknown",
    };
    (verdict, report.changed)
}

/// By way of JSON, as after a restart.
async fn undo(inbox: &mut Inbox, report: &Report) -> (&'static str, usize) {
    let record: Record = serde_json::from_str(&serde_json::to_string(&report.record).unwrap()).unwrap();
    outcome(&inbox.undo(&record).await)
}

#[tokio::test]
async fn undo_restores_only_the_flags_that_changed() {
    let server = seeded(Setup::default());
    let (before, mut inbox) = (state(&server), open(&server.account()).await);
    let all = references(&mut inbox, "INBOX").await;
    for (change, flag, changed, marked) in [
        (Change::MarkRead, "Seen", 5, 6),
        (Change::MarkUnread, "Seen", 1, 0),
        (Change::Flag, "Flagged", 5, 6),
        (Change::Unflag, "Flagged", 1, 0),
    ] {
        let report = inbox.change(&[&all[..], &all].concat(), change).await;
        assert_eq!(outcome(&report), ("done", changed));
        assert_eq!(server.messages("INBOX").iter().filter(|one| one.flags.contains(&flag)).count(), marked);
        assert_eq!(undo(&mut inbox, &report).await, ("done", changed));
        assert!(state(&server) == before, "{change:?}");
    }
    let read = inbox.change(&all[..1], Change::MarkRead).await;
    assert_eq!(outcome(&inbox.change(&all[..1], Change::Flag).await), ("done", 1));
    assert_eq!(undo(&mut inbox, &read).await, ("done", 1));
    assert_eq!(server.messages("INBOX")[0].flags, ["Flagged"]);
}

#[tokio::test]
async fn a_series_of_changes_is_undone_with_or_without_move() {
    for capabilities in [None, WITHOUT_MOVE] {
        let server = seeded(Setup { capabilities, ..Setup::default() });
        let (before, mut inbox) = (state(&server), open(&server.account()).await);
        let all = references(&mut inbox, "INBOX").await;
        let read = inbox.change(&all, Change::MarkRead).await;
        let archived = inbox.change(&all, Change::Archive).await;
        assert_eq!(outcome(&archived), ("done", 6));
        assert_eq!((server.subjects("INBOX"), server.messages("Archive").len()), (vec!["Bystander".to_owned()], 8));
        assert_eq!(outcome(&inbox.change(&all, Change::Archive).await), ("failed", 0));
        assert_eq!(undo(&mut inbox, &archived).await, ("done", 6));
        assert_eq!(undo(&mut inbox, &archived).await, ("done", 0));
        assert_eq!(undo(&mut inbox, &read).await, ("done", 5));
        assert!(state(&server) == before, "{capabilities:?}");
    }
}

#[tokio::test]
async fn a_change_or_its_undo_can_fail_at_any_step_and_still_be_undone() {
    let moving = [("UID MOVE", Change::Archive), ("UID STORE", Change::Flag)];
    let copying = ["UID COPY", "UID STORE", "UID EXPUNGE"].map(|word| (word, Change::Archive));
    for (capabilities, steps) in [(None, &moving[..]), (WITHOUT_MOVE, &copying)] {
        let server = seeded(Setup { capabilities, ..Setup::default() });
        let (before, mut inbox) = (state(&server), open(&server.account()).await);
        for &(word, change) in steps {
            for (fault, verdict) in
                [(Fault::DropBefore, "unknown"), (Fault::DropAfter, "unknown"), (Fault::Refuse, "failed")]
            {
                let all = references(&mut inbox, "INBOX").await;
                let report = open(&faulty(&server, word, fault).await).await.change(&all, change).await;
                assert_eq!(outcome(&report).0, verdict, "{word} {fault:?}");
                assert_eq!(undo(&mut inbox, &report).await.0, "done", "{word} {fault:?}");
                assert!(state(&server) == before, "{word} {fault:?}");

                let all = references(&mut inbox, "INBOX").await;
                let report = inbox.change(&all, change).await;
                assert_eq!(undo(&mut open(&faulty(&server, word, fault).await).await, &report).await.0, verdict);
                assert_eq!(undo(&mut inbox, &report).await.0, "done", "undo at {word} {fault:?}");
                assert!(state(&server) == before, "undo at {word} {fault:?}");
            }
        }
    }
}

#[tokio::test]
async fn what_was_done_before_a_failure_is_recorded_and_a_missing_archive_is_made() {
    let server = Dovecot::with(Setup { folders: &[], ..Setup::default() });
    server.seed("INBOX", Seed::new("bob@work.test", "A", ""));
    let mut inbox = open(&server.account()).await;
    let mut all = references(&mut inbox, "INBOX").await;
    all.push(MessageRef { folder: "Vanished".into(), ..all[0].clone() });
    let report = inbox.change(&all, Change::Archive).await;
    assert_eq!((outcome(&report), server.subjects("Archive")), (("failed", 1), vec!["A".to_owned()]));
    assert_eq!((undo(&mut inbox, &report).await, server.subjects("INBOX")), (("done", 1), vec!["A".to_owned()]));
    assert_eq!(outcome(&inbox.change(&vec![all[0].clone(); 501], Change::Flag).await), ("failed", 0));
}

#[tokio::test]
async fn a_server_that_could_only_expunge_everything_is_not_asked_to_move() {
    let server = seeded(Setup { capabilities: Some("IMAP4rev1"), ..Setup::default() });
    let (before, mut inbox) = (state(&server), open(&server.account()).await);
    let all = references(&mut inbox, "INBOX").await;
    assert_eq!(outcome(&inbox.change(&all, Change::Archive).await), ("failed", 0));
    assert!(state(&server) == before);
}

#[tokio::test]
async fn a_draft_keeps_its_blind_copies_is_saved_once_and_is_undone() {
    let server = Dovecot::start();
    server.seed("Drafts", Seed { flags: vec!["Deleted"], ..Seed::new(Dovecot::USER, "Bystander", "") });
    let (before, mut inbox) = (state(&server), open(&server.account()).await);
    let letter = Letter {
        mail: &mail(),
        thread: &Thread::default(),
        attachments: &[],
        id: "id-1",
        date: jiff::Timestamp::now(),
    };
    let report = inbox.save_draft(letter).await;
    assert_eq!([outcome(&report), outcome(&inbox.save_draft(letter).await)], [("done", 1), ("done", 0)]);
    let [_, draft] = &server.messages("Drafts")[..] else { panic!() };
    assert!(
        draft.flags == ["Draft", "Seen"]
            && str::from_utf8(&draft.message.raw).unwrap().contains("Bcc: hidden@work.test")
    );
    assert_eq!(undo(&mut inbox, &report).await, ("done", 1));
    assert!(state(&server) == before);

    let lost = open(&faulty(&server, "APPEND", Fault::DropAfter).await).await.save_draft(letter).await;
    assert_eq!(outcome(&lost), ("unknown", 0));
    assert_eq!(undo(&mut inbox, &report).await, ("failed", 0), "a later version is not the first save's to remove");
    assert_eq!(undo(&mut inbox, &lost).await, ("done", 1));
    assert!(state(&server) == before);
}
