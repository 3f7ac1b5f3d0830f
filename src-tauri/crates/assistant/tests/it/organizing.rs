//! Moving and deleting, many items at a time.

#[cfg(unix)]
use std::fs;

use reins_assistant::view::{Preview, StepStatus, TurnStatus};
use reins_testkit::Step;

use crate::rig::*;

#[tokio::test]
async fn tidying_300_files_in_a_named_folder_is_one_grant_one_approval_and_one_undo() {
    let rig = Rig::new();
    (0..300).for_each(|n| rig.write(format!("../Downloads/{n}.dat"), n.to_string()));
    let plan: Vec<_> = (0..300).map(|n| (format!("~/Downloads/{n}.dat"), format!("~/Downloads/{}/", n % 7))).collect();
    let before = rig.tree();
    rig.refused(list("~/Downloads"), "outside").await;

    let asked = rig.say("Tidy ~/Downloads.", [list("~/Downloads"), moves(&plan)].map(|it| Step::calls([it]))).await;
    assert_eq!(asked.pending.iter().map(|it| &*it.action.kind).collect::<Vec<_>>(), ["folder"]);
    let asked = rig.approve(&asked).await;
    let [only] = &asked.pending[..] else { panic!("{asked:?}") };
    assert!(matches!(&only.preview, Preview::Files { rows } if rows.len() == 300));
    assert_eq!(rig.approve(&asked).await.status, TurnStatus::Ok);
    assert_eq!((rig.last_step().summary, rig.read("../Downloads/5/299.dat")), ("Moved 300 items".into(), "299".into()));
    assert_eq!(rig.assistant.grants().unwrap().len(), 1);
    rig.undo(&rig.last_step());
    assert_eq!(rig.tree(), before);
}

#[tokio::test]
async fn a_move_never_overwrites() {
    let rig = Rig::new();
    ["a", "b", "folder/a"].into_iter().for_each(|name| rig.write(name, name));
    for (call, reason) in [
        (moves(&[("a", "b")]), "never overwrites"),
        (moves(&[("a", "folder")]), "never overwrites"),
        (moves(&[("a", "c"), ("b", "c")]), "never overwrites"),
        (moves(&[("a", "c"), ("b", "c/")]), "a directory"),
        (moves(&[("folder", "folder/inner")]), "into itself"),
        (moves(&[("missing", "c")]), "does not exist"),
        (moves(&[("a", "../a")]), "outside"),
        (delete(&["."]), "open folder itself"),
        (delete(&[]), "give 1 to"),
    ] {
        rig.refused(call, reason).await;
    }
    let asked = rig.round([moves(&[("a", "c"), ("b", "d")])]).await;
    rig.write("d", "mine");
    let before = rig.tree();
    rig.approve(&asked).await;
    assert_eq!((rig.last_step().status, rig.tree()), (StepStatus::Stale, before));
}

#[tokio::test]
async fn the_moves_of_one_call_build_on_each_other() {
    let rig = Rig::new();
    ["a", "b"].into_iter().for_each(|name| rig.write(name, name));
    let before = rig.tree();
    let step = rig.approved(moves(&[("a", "t"), ("b", "a"), ("t", "b"), ("a", "new/"), ("b", "new")])).await;
    assert_eq!([rig.read("new/a"), rig.read("new/b")], ["b", "a"]);
    rig.undo(&step);
    assert_eq!(rig.tree(), before);
}

#[tokio::test]
async fn a_move_that_fails_halfway_is_rolled_back() {
    let rig = Rig::new();
    ["a", "b"].into_iter().for_each(|name| rig.write(name, name));
    let before = rig.tree();
    // Only making the folder shows that its name is too long.
    let step = rig.approved(moves(&[("a", "new/"), ("b", &*format!("other/{}/", "x".repeat(300)))])).await;
    assert_eq!((step.status, rig.tree()), (StepStatus::Failed, before));
    assert_has(step.summary, "Nothing was changed");
    assert!(!step.action.unwrap().undoable);
}

#[cfg(unix)]
#[tokio::test]
async fn a_deleted_folder_comes_back_whole_and_links_are_not_followed() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let rig = Rig::new();
    rig.write("old/bin/tool", b"\0\xff");
    rig.write("../outside/keep.txt", "keep");
    fs::create_dir(rig.path("old/empty")).unwrap();
    fs::set_permissions(rig.path("old/bin/tool"), PermissionsExt::from_mode(0o700)).unwrap();
    symlink("../../outside", rig.path("old/link")).unwrap();
    symlink("../outside", rig.path("link")).unwrap();
    let before = rig.tree();
    let step = rig.approved(delete(&["old/bin", "old", "link"])).await;
    assert_eq!((fs::read_dir(rig.workspace()).unwrap().count(), rig.read("../outside/keep.txt")), (0, "keep".into()));
    rig.undo(&step);
    assert_eq!(rig.tree(), before);
}

#[tokio::test]
async fn a_deletion_takes_what_it_showed_and_says_what_it_left() {
    let rig = Rig::new();
    rig.write("old/a", "a");
    rig.approve(&rig.round([write("old/new/b", "b"), delete(&["old"])]).await).await;
    assert!(!rig.path("old").exists());

    rig.write("old/a", "a");
    let asked = rig.round([delete(&["old"])]).await;
    rig.write("old/late", "mine");
    rig.approve(&asked).await;
    assert_eq!((rig.path("old/a").exists(), rig.read("old/late")), (false, "mine".into()));
    assert_has(rig.last_step().summary, "The folder old stays");
}

/// The trash is found through the process's own environment, so the test runs itself again with another.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn what_is_too_large_to_keep_goes_to_the_trash_and_always_asks() {
    let Some(trash_home) = std::env::var_os("REINS_TEST_TRASH_HOME") else {
        let home = tempfile::tempdir().unwrap();
        let run = std::process::Command::new(std::env::current_exe().unwrap())
            .arg("what_is_too_large_to_keep_goes_to_the_trash")
            .envs(["REINS_TEST_TRASH_HOME", "HOME", "XDG_DATA_HOME"].map(|name| (name, home.path())))
            .output();
        return assert_has(String::from_utf8_lossy(&run.unwrap().stdout), "ok. 1 passed");
    };
    let rig = Rig::new();
    rig.grant(write("a.txt", "a"), 0).await;
    fs::File::create(rig.path("film.mkv")).unwrap().set_len(33 << 20).unwrap();
    let asked = rig.round([delete(&["film.mkv"])]).await;
    assert_has(&asked.pending[0].warnings[0], "cannot undo");
    let receipt = rig.approve(&asked).await.receipts.remove(0);
    assert_eq!((receipt.receipt.as_deref(), receipt.undoable), (Some("Sent to the trash film.mkv"), false));
    assert!(std::path::Path::new(&trash_home).join("Trash/files/film.mkv").exists() && !rig.path("film.mkv").exists());
}
