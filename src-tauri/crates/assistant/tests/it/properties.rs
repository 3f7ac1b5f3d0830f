//! Seeded properties of the gate, the draft, edits and the export.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use reins_assistant::view::StepStatus;
use reins_testkit::Step;

use crate::export::is_active;
use crate::rig::*;

/// `property` returns whether the case put it to the test, as a fair share must.
fn check<S: Strategy>(cases: u32, strategy: S, property: impl AsyncFn(S::Value) -> bool) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 100, ..Config::default() };
    let telling = Cell::new(0);
    let ran =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha)).run(&strategy, |case| {
            telling.set(telling.get() + u32::from(runtime.block_on(property(case))));
            Ok(())
        });
    ran.unwrap();
    assert!(telling.get() > cases / 3, "only {} telling cases", telling.get());
}

fn joined(pieces: &'static [&str], count: std::ops::Range<usize>, by: &'static str) -> BoxedStrategy<String> {
    prop::collection::vec(select(pieces), count).prop_map(move |pieces| pieces.join(by)).boxed()
}

fn file_calls(path: BoxedStrategy<String>) -> impl Strategy<Value = Vec<Call>> {
    let call = prop_oneof![
        2 => (path.clone(), "[a-z]").prop_map(|(path, text)| write(&path, &format!("x{text}"))),
        1 => path.clone().prop_map(|path| edit(&path, "x", "x+")),
        3 => prop::collection::vec((path.clone(), path.clone()), 1..3).prop_map(|pairs| moves(&pairs)),
        1 => path.prop_map(|path| delete(&[&path])),
    ];
    prop::collection::vec(call, 3..10)
}

fn rig_with_files(files: &[&str]) -> Rig {
    let rig = Rig::new();
    files.iter().for_each(|path| rig.write(path, format!("x in {path}")));
    rig
}

#[test]
fn a_round_does_what_its_calls_would_do_one_by_one_and_undoes_to_the_start() {
    check(40, file_calls(joined(&["a", "b", "c"], 1..3, "/")), async |calls| {
        let [together, apart] = [(); 2].map(|()| rig_with_files(&["a/a", "a/b/a", "b"]));
        let before = together.tree();
        let asked = together.round(calls.clone()).await;
        let receipts = if asked.pending.is_empty() { Vec::new() } else { together.approve(&asked).await.receipts };
        apart.set("dangerouslySkipPermissions", "true");
        for call in calls {
            apart.round([call]).await;
        }
        assert_eq!(together.tree(), apart.tree(), "{:#?}", together.steps());

        let undo = |id: &str| together.assistant.undo_action(id).unwrap().id;
        let undos: Vec<String> = receipts.iter().rev().map(|action| undo(&action.id)).collect();
        assert_eq!(together.tree(), before);
        undos.iter().rev().for_each(|id| drop(undo(id)));
        assert_eq!(together.tree(), apart.tree());
        receipts.len() > 1
    });
}

#[test]
fn under_a_grant_nothing_else_changes_and_no_secret_is_read() {
    let inner = || joined(&["a", "b", "b", "..", ".git", ".env", "open", "other"], 1..3, "/");
    let path = prop_oneof![4 => inner().prop_map(|rest| format!("open/{rest}")), 1 => inner()].boxed();
    let looks = prop::collection::vec(path.clone(), 4);
    check(40, (file_calls(path), looks), async |(calls, looks)| {
        let rig = rig_with_files(&["open/.git/a", "open/.env", "other/a", "a", "../a", "../other/.env"]);
        rig.grant(write("open/a", "x"), 0).await;
        let is_granted = |path: &std::path::Path| {
            path.parent().unwrap().starts_with("workspace/open")
                && !path.iter().any(|name| name == ".git")
                && !path.ends_with(".env")
        };
        let split = || -> (Tree, Tree) { rig.tree().into_iter().partition(|(path, _)| is_granted(path)) };
        let before = split();
        for round in [calls, looks.iter().flat_map(|path| [read(path), grep("x", path)]).collect()] {
            let asked = rig.round(round).await;
            if !asked.pending.is_empty() {
                assert_eq!(rig.decline(&asked).await.pending, []);
            }
        }
        assert_eq!(split().1, before.1);
        let told = rig.last_request().raw;
        assert!(!told.contains("x in open/.env") && !told.contains("x in ../"), "{told}");
        split().0 != before.0
    });
}

#[test]
fn an_edit_changes_its_passage_and_not_a_byte_more_and_undoes_exactly() {
    let text = || joined(&["a", "é", "日", " ", "\n", "\r\n", "\r\n"], 0..8, "");
    let rig = Rig::new();
    let case = Cell::new(0);
    check(40, (text(), text(), text(), text(), any::<bool>()), async |(head, old, new, tail, has_bom)| {
        let name = format!("{}.txt", case.replace(case.get() + 1));
        let head = if has_bom { format!("\u{feff}{head}") } else { head };
        let original = format!("{head}<{old}>{tail}");
        rig.write(&name, &original);
        let step = rig.approved(edit(&name, &format!("<{}>", old.replace('\r', "")), &new.replace('\r', ""))).await;
        let edited = rig.read(&name);
        let passage = edited.strip_prefix(&head).and_then(|rest| rest.strip_suffix(&tail)).unwrap();
        assert_eq!(passage.replace('\r', ""), new.replace('\r', ""));
        rig.undo(&step);
        assert_eq!(rig.read(&name), original);
        step.status == StepStatus::Done && original.contains('\r')
    });
}

#[test]
fn no_reply_makes_an_export_active() {
    let pieces = &[
        "![a](x)",
        "![",
        "](x)",
        "<img src=x>",
        "<div>",
        "<!--",
        "`",
        "```",
        "\n",
        "\n\n",
        "\r",
        "\\",
        "|",
        "\n|-|-|\n",
        "    ",
        "> ",
        "- ",
        "[^1]",
        "[^1]: ",
        "[a]: x",
        "![a]",
        "!",
        "<",
        "\t",
    ];
    let rig = Rig::new();
    check(100, joined(pieces, 1..30, ""), async |text| {
        let chat = rig.assistant.open_conversation(None).unwrap();
        rig.script([Step::text(format!("{text}."))]);
        rig.assistant.send(&chat, &format!("{text}?"), &quiet).await.unwrap();
        let markdown = rig.markdown(&chat);
        assert!(!is_active(&markdown), "{markdown}");
        is_active(&text)
    });
}
