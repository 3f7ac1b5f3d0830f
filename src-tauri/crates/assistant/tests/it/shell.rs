//! Commands: receipts, undo, and the grant with its guards. These need bubblewrap.

use reins_assistant::view::{Decision, Edit, FileChange, StepStatus, TurnEvent, TurnStatus};

use crate::rig::*;

fn rig() -> Rig {
    let rig = Rig::new();
    rig.set("enableShell", "true");
    rig
}

#[tokio::test]
async fn the_receipt_lists_the_changes_and_undo_restores_them_all() {
    let rig = rig();
    rig.write("photo.bin", b"\0\xff\xfe\0");
    ["gone/deep/a", "tool", "becomes-folder", "becomes-file/a", "same"].into_iter().for_each(|it| rig.write(it, it));
    let before = rig.tree();
    let script = "printf '\\0\\1\\2\\3' > photo.bin; rm -r gone becomes-*; chmod +x tool; touch same becomes-file; \
                  mkdir -p new becomes-folder; echo > becomes-folder/a; ln -s tool new/link; echo oops; exit 3";
    let step = rig.approved(shell(script)).await;
    assert_eq!(step.status, StepStatus::Done);
    assert_has(&step.detail, "oops\n[exit code 3]");
    let rows = &step.action.as_ref().unwrap().changed;
    let change = |path: &str| rows.iter().find(|row| row.path == path).map(|row| row.change);
    let expected = [Some(FileChange::Changed), Some(FileChange::Deleted), Some(FileChange::Created), None];
    assert_eq!(["photo.bin", "gone/deep/a", "new/link", "same"].map(change), expected);

    let (after, undo) = (rig.tree(), rig.undo(&step));
    assert_eq!(rig.tree(), before);
    rig.assistant.undo_action(&undo).unwrap();
    assert_eq!(rig.tree(), after);
}

#[tokio::test]
async fn undo_goes_back_to_the_users_latest_version() {
    let rig = rig();
    rig.write("a", "one");
    assert!(!rig.approved(shell("cat a")).await.action.unwrap().undoable);
    rig.write("a", "two");
    rig.undo(&rig.approved(shell("printf six > a")).await);
    assert_eq!(rig.read("a"), "two");
}

#[tokio::test]
async fn undo_never_removes_a_file_that_it_could_not_bring_back() {
    let rig = rig();
    std::fs::File::create(rig.path("film.mkv")).unwrap().set_len(33 << 20).unwrap();
    let asked = rig.round([shell("mv film.mkv only-copy.mkv; echo > log")]).await;
    assert_has(&asked.pending[0].warnings[0], "Undo will not cover 1 file");
    rig.approve(&asked).await;
    rig.undo(&rig.last_step());
    assert!(rig.path("only-copy.mkv").exists() && !rig.path("log").exists());
    assert_has(rig.last_step().summary, "Undo will not cover 2 files");
}

#[tokio::test]
async fn the_approval_is_honest_about_what_undo_covers() {
    let rig = rig();
    let asked = rig.round([shell("echo > ran")]).await;
    let grow = |n| std::fs::File::create(rig.path(&format!("{n}.iso"))).unwrap().set_len(32 << 20).unwrap();
    (0..31).for_each(grow);
    rig.approve(&asked).await;
    assert_eq!((rig.last_step().status, rig.path("ran").exists()), (StepStatus::Stale, false));

    let asked = rig.round([shell("echo > ran")]).await;
    assert_has(&asked.pending[0].warnings[0], "too large to protect");
    assert!(asked.pending[0].offers.is_empty());
    assert!(!rig.approve(&asked).await.receipts[0].undoable && rig.path("ran").exists());
}

#[tokio::test]
async fn a_stopped_or_timed_out_command_still_has_a_receipt() {
    let rig = rig();
    let id = rig.round([shell("echo > a; echo started; sleep 60"), write("b", "b")]).await.pending.remove(0).action.id;
    let stop = |event| {
        if matches!(event, TurnEvent::Output { text } if text.contains("started")) {
            rig.assistant.cancel(&rig.chat);
        }
    };
    let result = rig.assistant.decide(&[Decision::approve(&id)], &stop).await.unwrap();
    assert_eq!((result.status, result.pending.len()), (TurnStatus::Stopped, 0));
    rig.assistant.undo_action(&id).unwrap();
    assert!(!rig.path("a").exists());

    rig.set("shellTimeoutMs", "50");
    assert_has(rig.approved(shell("sleep 60")).await.summary, "shellTimeoutMs");
}

#[tokio::test]
async fn an_edited_command_runs_as_edited_with_no_key_in_its_environment() {
    let rig = rig();
    let old = rig.round([shell("echo > model")]).await.pending.remove(0).action.id;
    let new = rig.assistant.edit_action(&old, &Edit::Shell { command: "env > mine".into() }).unwrap();
    rig.decide(&[Decision::approve(&new.action.id)]).await;
    assert!(
        rig.read("mine").contains("PATH=") && !rig.read("mine").contains("ASSISTANT") && !rig.path("model").exists()
    );
}

#[tokio::test]
async fn granted_commands_run_unasked_within_their_guards_in_one_conversation() {
    let mut rig = rig();
    rig.write("app/.env", "heron");
    rig.write(".git/config", "mine");
    std::fs::File::create(rig.path("film.mkv")).unwrap().set_len(33 << 20).unwrap();
    rig.grant(shell("true"), 0).await;
    let script = "cat app/.env; echo > .git/config; rm film.mkv; mkdir .vscode; echo > .vscode/tasks.json; \
                  truncate -s 33M AGENTS.md; echo > fine";
    let step = rig.unasked(shell(script)).await;
    assert!(!step.detail.contains("heron"));
    assert_eq!(rig.read(".git/config"), "mine");
    let exists = ["film.mkv", "fine", ".vscode", "AGENTS.md"].map(|path| rig.path(path).exists());
    assert_eq!((exists, step.action.unwrap().changed.len()), ([true, true, false, false], 1));

    let step = rig.unasked(shell("mkdir .husky; mkfifo .husky/pre-commit")).await;
    assert_has(step.summary, "could not be removed");
    assert_has(rig.approved(with(shell("cat app/.env"), "ask", true)).await.detail, "heron");
    rig.new_chat();
    assert_eq!(rig.round([shell("true")]).await.pending.len(), 1);
}

#[tokio::test]
async fn a_granted_command_that_may_have_run_asks_before_it_runs_again() {
    let rig = rig();
    rig.grant(shell("true"), 0).await;
    let (call, started) = (shell("echo started; sleep 60"), tokio::sync::Notify::new());
    rig.script([reins_testkit::Step::calls([call.clone()])]);
    let watch = |event| {
        if matches!(event, TurnEvent::Output { .. }) {
            started.notify_one();
        }
    };
    tokio::select! {
        () = started.notified() => {}
        ended = rig.assistant.send(&rig.chat, "Go", &watch) => panic!("{ended:?}"),
    }
    assert_eq!(rig.last_step().status, StepStatus::Unknown);
    assert_has(&rig.round([call]).await.pending[0].warnings[0], "may have run already");
}
