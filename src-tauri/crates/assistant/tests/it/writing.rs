//! Writing and editing: what is shown, what is kept, going stale, and undo.

use std::fs;

use reins_assistant::view::{Decision, DiffKind, Edit, Preview, StepStatus, TurnStatus};
use reins_assistant::{ActionState, ProblemCode};

use crate::rig::*;

#[tokio::test]
async fn a_write_shows_its_diff_and_waits_through_a_restart() {
    let mut rig = Rig::new();
    rig.write("a.txt", "one\ntwo\n");
    let asked = rig.round([write("a.txt", "one\n\u{1b}[2K2\n"), write("b.txt", "b")]).await;
    let Preview::Diff { lines, added: 1, removed: 1, .. } = &asked.pending[0].preview else { panic!("{asked:?}") };
    let lines: Vec<_> = lines.iter().map(|line| (line.kind, &*line.text)).collect();
    assert_eq!(lines, [(DiffKind::Context, "one"), (DiffKind::Removed, "two"), (DiffKind::Added, "⟨U+001B⟩[2K2")]);
    assert_eq!(rig.read("a.txt"), "one\ntwo\n");

    rig.options.env.insert("ASSISTANT_WORKSPACE_DIR".into(), rig.home().display().to_string());
    rig.restart();
    assert_eq!(rig.assistant.view(&rig.chat, None).unwrap().pending, asked.pending);
    let [first, second] = [0, 1].map(|index| &*asked.pending[index].action.id);
    assert_eq!(rig.decide(&[Decision::approve(first)]).await.status, TurnStatus::NeedsApproval);
    assert_eq!((rig.read("a.txt"), rig.model.requests().len()), ("one\n\u{1b}[2K2\n".into(), 1));
    assert_eq!(rig.decide(&[Decision::decline(second)]).await.status, TurnStatus::Ok);
    assert!(!rig.path("b.txt").exists());
    assert_has(&rig.last_request().tool_results()[1], "The user declined");
    for id in [first, second] {
        let again = rig.assistant.decide(&[Decision::approve(id)], &quiet).await;
        assert_eq!(again.unwrap_err().code, ProblemCode::Conflict);
    }
}

#[tokio::test]
async fn edits_and_rewrites_keep_the_encoding_and_line_ends() {
    let rig = Rig::new();
    let french = "Le café est prêt, déjà servi à côté.\nold\nVoilà l'été.\n";
    let russian = "Съешь же ещё этих мягких булок.\nold\nДа выпей же чаю.\n";
    let japanese = "今日はとても良い天気ですね。\nold\n明日も晴れるでしょう。\n";
    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    }
    type Save = fn(&str) -> Vec<u8>;
    let forms: [(&str, Save); 9] = [
        (french, |text| text.into()),
        (french, |text| text.replace('\n', "\r\n").into()),
        (french, |text| text.replace('\n', "\r").into()),
        (french, |text| format!("\u{feff}{text}").into()),
        (french, |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        (japanese, |text| utf16(text, u16::to_be_bytes)),
        (french, |text| encoding_rs::WINDOWS_1252.encode(text).0.into()),
        (russian, |text| encoding_rs::WINDOWS_1251.encode(text).0.into()),
        (japanese, |text| encoding_rs::SHIFT_JIS.encode(text).0.into()),
    ];
    for (index, (text, save)) in forms.into_iter().enumerate() {
        let name = &format!("{index}.txt");
        rig.write(name, save(text));
        assert_eq!(rig.unasked(read(name)).await.detail, text, "form {index}");
        rig.approved(edit(name, "\nold\n", "\nnew\nlines\n")).await;
        assert_eq!(fs::read(rig.path(name)).unwrap(), save(&text.replace("old", "new\nlines")), "form {index}");
        rig.approved(write(name, text)).await;
        assert_eq!(fs::read(rig.path(name)).unwrap(), save(text), "form {index}");
    }
    rig.refused(edit("6.txt", "old", "日本"), "windows-1252").await;
}

#[tokio::test]
async fn an_edit_that_would_change_other_bytes_is_refused() {
    let rig = Rig::new();
    rig.write("damaged.txt", b"\xef\xbb\xbfold \xff");
    // Shift_JIS has two codes for this sign, and only the other one is ever written.
    let japanese = encoding_rs::SHIFT_JIS.encode("今日はとても良い天気ですね。old 明日も晴れるでしょう。").0;
    rig.write("twice.txt", [&japanese[..], b"\x87\x90"].concat());
    for name in ["damaged.txt", "twice.txt"] {
        rig.refused(edit(name, "old", "new"), "would damage it").await;
    }
}

#[tokio::test]
async fn a_write_that_makes_no_sense_or_cannot_be_shown_is_refused() {
    let rig = Rig::new();
    rig.write("folder/a.txt", "x x");
    for (call, reason) in [
        (edit("folder/a.txt", "x", "y"), "occurs 2 times"),
        (edit("folder/a.txt", "z", "y"), "not in the file"),
        (edit("folder/a.txt", "", "y"), "empty"),
        (edit("missing.txt", "x", "y"), "does not exist"),
        (write("folder", "y"), "folder"),
        (write("new/", "y"), "names a folder"),
        (write("folder/a.txt/b", "y"), "a.txt"),
        (write("run.sh", "echo unseen\n#\0"), "NUL"),
    ] {
        rig.refused(call, reason).await;
    }
    rig.approved(with(edit("folder/a.txt", "x", "y"), "replace_all", true)).await;
    assert_eq!(rig.read("folder/a.txt"), "y y");
}

#[cfg(unix)]
#[tokio::test]
async fn the_mode_is_kept_and_a_read_only_file_is_left_alone() {
    use std::os::unix::fs::PermissionsExt;
    let rig = Rig::new();
    rig.write("run.sh", "old");
    fs::set_permissions(rig.path("run.sh"), PermissionsExt::from_mode(0o770)).unwrap();
    rig.approved(edit("run.sh", "old", "new")).await;
    assert_eq!(fs::metadata(rig.path("run.sh")).unwrap().permissions().mode() & 0o777, 0o770);
    fs::set_permissions(rig.path("run.sh"), PermissionsExt::from_mode(0o444)).unwrap();
    rig.refused(write("run.sh", "newer"), "read-only").await;
}

#[tokio::test]
async fn a_rounds_calls_build_on_each_other() {
    let rig = Rig::new();
    let calls =
        [write("new/a.txt", "one"), edit("new/a.txt", "one", "two"), moves(&[("new", "kept")]), read("kept/a.txt")];
    let asked = rig.round(calls).await;
    assert_eq!(asked.pending.len(), 3);
    rig.approve(&asked).await;
    assert_eq!(rig.last_step().detail, "two");

    let asked = rig.round([edit("kept/a.txt", "two", "three"), edit("kept/a.txt", "three", "four")]).await;
    rig.decide(&[Decision::decline(&asked.pending[0].action.id), Decision::approve(&asked.pending[1].action.id)]).await;
    assert_eq!((rig.last_step().status, rig.read("kept/a.txt")), (StepStatus::Stale, "two".into()));
}

#[tokio::test]
async fn a_target_that_changed_meanwhile_is_left_alone() {
    let rig = Rig::new();
    rig.write("a.txt", "one");
    let asked = rig.round([write("a.txt", "model"), write("b.txt", "model")]).await;
    rig.write("a.txt", "two");
    rig.write("b.txt", "mine");
    let before = rig.tree();
    let states: Vec<_> = rig.approve(&asked).await.receipts.iter().map(|action| action.state).collect();
    assert_eq!((states, rig.tree()), (vec![ActionState::Stale; 2], before));

    rig.unasked(read("a.txt")).await;
    rig.write("a.txt", "two, and more");
    rig.refused(edit("a.txt", "two", "2"), "changed since you read it").await;
    rig.unasked(read("a.txt")).await;
    assert_eq!(rig.approved(edit("a.txt", "two", "2")).await.status, StepStatus::Done);
}

#[cfg(unix)]
#[tokio::test]
async fn a_folder_swapped_for_a_link_after_the_approval_leads_nowhere() {
    let rig = Rig::new();
    rig.write("sub/a.txt", "same");
    rig.write("../outside/a.txt", "same");
    let asked = rig.round([write("sub/a.txt", "new"), write("sub/b.txt", "new"), read("sub/a.txt")]).await;
    fs::remove_dir_all(rig.path("sub")).unwrap();
    std::os::unix::fs::symlink("../outside", rig.path("sub")).unwrap();
    let before = rig.tree();
    rig.approve(&asked).await;
    assert_eq!(rig.tree(), before);
    assert!(rig.steps().iter().all(|step| step.status != StepStatus::Done));
}

#[tokio::test]
async fn the_users_edit_is_a_new_action_and_the_model_hears_of_it() {
    let rig = Rig::new();
    rig.write("a.txt", "old\r\n");
    let old = rig.round([write("a.txt", "model\n")]).await.pending.remove(0).action.id;
    let new = rig.assistant.edit_action(&old, &Edit::Write { content: "mine\n".into() }).unwrap().action.id;
    assert!(rig.assistant.decide(&[Decision::approve(&old)], &quiet).await.is_err());
    assert!(rig.assistant.edit_action(&new, &Edit::Shell { command: "ls".into() }).is_err());
    rig.decide(&[Decision::approve(&new)]).await;
    assert_eq!(rig.read("a.txt"), "mine\r\n");
    assert_has(&rig.last_request().tool_results()[0], "The user edited this");
    rig.refused(write("a.txt", "model\n"), "read it again").await;
}

#[tokio::test]
async fn an_undo_can_be_undone_any_number_of_times_and_the_model_is_told() {
    let rig = Rig::new();
    let before = rig.tree();
    let mut last = rig.approved(write("deep/er/a.txt", "text")).await.action.unwrap().id;
    let (first, after) = (last.clone(), rig.tree());
    let undone = (&before, ActionState::Undone, "The user undid this: Created");
    let redone = (&after, ActionState::Done, "This already happened");
    for (tree, state, news) in [undone, redone, undone, redone] {
        let undo = rig.assistant.undo_action(&last).unwrap().id;
        assert_has(rig.assistant.undo_action(&last).unwrap_err().message, &format!("Undo {undo}"));
        assert_eq!((&rig.tree(), rig.assistant.action(&first).unwrap().action.state), (tree, state));
        rig.say("And now?", []).await;
        assert_has(rig.last_request().user_texts().pop().unwrap(), news);
        last = undo;
    }
    rig.write("deep/er/a.txt", "edited since");
    assert_has(rig.assistant.undo_action(&first).unwrap_err().message, "changed afterwards");
    assert_eq!(rig.read("deep/er/a.txt"), "edited since");
}

#[tokio::test]
async fn an_edit_cannot_be_used_to_guess_at_a_secret() {
    let rig = Rig::new();
    rig.write(".env", "PIN=1234");
    let guesses = |path| [edit(path, "PIN=1", "x"), edit(path, "PIN=9", "x")];
    let calls = guesses(".env").into_iter().chain([moves(&[(".env", "plain.txt")])]).chain(guesses("plain.txt"));
    rig.decline(&rig.round(calls).await).await;
    let results = rig.last_request().tool_results();
    assert_eq!((&results[0], &results[3]), (&results[1], &results[4]));
}
