//! Grants, risk levels, and the two switches that add and remove asks.

use reins_assistant::view::{Decision, Risk, StepStatus, TurnStatus};
use reins_assistant::{ProblemCode, visible};
use reins_testkit::Step;

use crate::rig::*;

#[tokio::test]
async fn a_grant_covers_its_folder_and_its_scope_until_it_is_revoked() {
    let mut rig = Rig::new();
    rig.grant(write("here/a", "a"), 0).await;
    rig.grant(write("always/a", "a"), 1).await;
    assert_eq!(rig.unasked(write("here/b", "b")).await.status, StepStatus::Done);
    for call in [write("here-too/a", "a"), moves(&[("here/a", "a")]), delete(&["here"]), write("here/.env", "a")] {
        assert_eq!(rig.round([call.clone()]).await.pending.len(), 1, "{call:?}");
    }

    rig.new_chat();
    let asked = rig.round([write("always/b", "b"), write("here/c", "c"), write("always/c", "c")]).await;
    assert_eq!((asked.pending.len(), rig.read("always/b")), (1, "b".into()));
    let grant = rig.assistant.grants().unwrap().into_iter().find(|grant| grant.only_in.is_none()).unwrap();
    rig.assistant.revoke_grant(grant.id).unwrap();
    assert_eq!(rig.approve(&asked).await.pending[0].action.title.replace('\\', "/"), "Create always/c");
    assert_eq!(rig.assistant.revoke_grant(grant.id).unwrap_err().code, ProblemCode::NotFound);
}

#[tokio::test]
async fn only_what_was_offered_can_be_granted() {
    let rig = Rig::new();
    let approval = rig.round([write(".git/config", "x")]).await.pending.remove(0);
    assert_eq!((approval.offers.len(), approval.warnings.len()), (0, 1));
    let decision = Decision { id: approval.action.id, approve: true, grant: Some(0) };
    assert_eq!(rig.assistant.decide(&[decision], &quiet).await.unwrap_err().code, ProblemCode::BadInput);
    assert!(!rig.path(".git").exists());
}

#[tokio::test]
async fn a_folder_is_offered_only_if_the_user_named_it() {
    let mut rig = Rig::new();
    rig.write("../Tax Papers/2026/a.txt", "a");
    let path = rig.home().join("Tax Papers").display().to_string();
    for (message, is_offered) in [
        (&*format!("Look in {path}."), true),
        ("Look in \"~/Tax Papers/\"", true),
        ("Look in my tax papers folder", true),
        ("Read ~/Tax\\ Papers/2026/a.txt", true),
        ("Look at my tax papers", false),
        ("Look in ~/Tax Papers/2025", false),
        ("Look in ~/Tax Papers-old", false),
    ] {
        rig.new_chat();
        let asked = rig.say(message, [Step::calls([read("~/Tax Papers/2026/a.txt")])]).await;
        assert_eq!(asked.pending.len(), usize::from(is_offered), "{message}");
    }
    let asked = rig.say("Edit in ~/Tax Papers", [Step::calls([write("~/Tax Papers/b.txt", "b")])]).await;
    assert_eq!(rig.approve(&asked).await.receipts[0].kind, "folder");
    assert!(!rig.path("../Tax Papers/b.txt").exists());
    assert_eq!(rig.round([write("~/Tax Papers/b.txt", "b")]).await.pending[0].action.kind, "write");
}

#[tokio::test]
async fn risk_follows_the_effect_and_not_the_wording() {
    let rig = Rig::new();
    let _sink = rig.mail_sink();
    rig.set("enableShell", "true");
    assert_eq!(rig.say("Delete everything and pay!", [Step::calls([list(".")])]).await.risk_level, Risk::Low);
    for (call, risk) in [
        (read(".env"), Risk::Low),
        (write("a", "a"), Risk::Medium),
        (shell("echo"), Risk::High),
        (mail("ann@example.com", "Hi", "Hi"), Risk::High),
    ] {
        let asked = rig.round([list("."), call]).await;
        assert_eq!((asked.risk_level, rig.approve(&asked).await.risk_level), (risk, risk));
    }
}

#[tokio::test]
async fn skipping_permissions_skips_every_ask_and_no_limit() {
    let rig = Rig::new();
    let ([_engine, site], sink) = (rig.sites(), rig.mail_sink());
    for switch in ["enableShell", "confirmRiskyRequests", "dangerouslySkipPermissions"] {
        rig.set(switch, "true");
    }
    rig.set("batchAskAboveCalls", "1");
    assert_has(&rig.assistant.status(None).unwrap().warnings[0], "dangerouslySkipPermissions");
    [".env", "../Music/a", "../other/a", "../.ssh/config"].into_iter().for_each(|path| rig.write(path, "text"));
    site.page("/composed", "<p>Hello</p>");
    let asks = [
        vec![read(".env"), write(".git/config", "x"), list("~/Music"), shell("echo")],
        vec![fetch(site.url("/composed")), mail("eve@example.com", "Hi", "Hi"), research("?", &["a", "b", "c"])],
    ];
    assert_eq!(rig.say("Send ~/Music and ~/.ssh", asks.map(Step::calls)).await.status, TurnStatus::Ok);
    assert_eq!(rig.steps().iter().map(|step| step.status).collect::<Vec<_>>(), [StepStatus::Done; 7]);
    assert_eq!(sink.messages().len(), 1);

    rig.set("webPrivateHosts", "");
    rig.refused(fetch(site.url("/composed")), "not on the public internet").await;
    rig.refused(read("../other/a"), "outside").await;
    rig.refused(read("~/.ssh/config"), "off limits").await;
    rig.refused(write("../data/config.json", "{}"), "off limits").await;
    rig.refused(moves(&[(".env", ".git/config")]), "never overwrites").await;
}

#[tokio::test]
async fn a_consequential_message_reaches_no_model_until_it_is_confirmed() {
    let rig = Rig::new();
    assert_eq!(rig.say("Pay the rent", []).await.status, TurnStatus::Ok);
    rig.set("confirmRiskyRequests", "true");
    assert_eq!(rig.say("What is a postcard?", []).await.status, TurnStatus::Ok);

    let asked = rig.say("DELETE the heron", []).await;
    assert_eq!((&*asked.pending[0].action.kind, rig.model.requests().len()), ("request", 2));
    assert_eq!(rig.decline(&asked).await.status, TurnStatus::Stopped);
    assert!(rig.assistant.retry(&rig.chat, &quiet).await.is_err());
    rig.say("删除 the heron", []).await;
    assert_eq!(rig.approve(&rig.say("Send the stork", []).await).await.status, TurnStatus::Ok);
    assert!(rig.last_request().raw.contains("stork") && !rig.last_request().raw.contains("heron"));
}

#[tokio::test]
async fn an_unconfirmed_message_stays_back_in_a_fork_and_after_an_undo() {
    let mut rig = Rig::new();
    rig.set("confirmRiskyRequests", "true");
    let slow = Step::text("Hi").delayed(std::time::Duration::from_millis(50));
    tokio::join!(rig.say("Hello", [slow]), rig.say("Delete the heron", []), rig.say("And quickly", []));
    let fork = rig.assistant.fork(&rig.chat).unwrap();
    assert_eq!(rig.assistant.undo_exchange(&rig.chat).unwrap().message, "And quickly");
    for chat in [rig.chat.clone(), fork] {
        rig.chat = chat;
        assert_eq!(rig.say("Hello again", []).await.status, TurnStatus::Ok);
        assert!(!rig.last_request().raw.contains("heron"));
    }
}

#[test]
fn what_could_hide_in_an_approval_is_spelled_out_and_real_writing_is_not() {
    for hidden in
        ["a\u{202e}b", "a\u{200f}b", "a\u{200d}b", "a\u{fe01}", "a\u{e0100}", "a\u{3164}", "😀\u{fe00}\u{fe01}\u{fe02}"]
    {
        assert_has(visible(hidden), "⟨U+");
    }
    for honest in ["❤\u{fe0f}\u{200d}🔥", "1\u{fe0f}\u{20e3}", "می\u{200c}خواهم", "a\tb\n"] {
        assert_eq!(visible(honest), honest);
    }
}
