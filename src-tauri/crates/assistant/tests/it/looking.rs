//! Reading, listing and searching, and the paths that they can reach.

use reins_assistant::view::{SourceKind, StepStatus};
use reins_testkit::Step;
use serde_json::json;

use crate::rig::*;

#[tokio::test]
async fn pages_add_up_to_the_file_and_a_line_finds_its_page() {
    let rig = Rig::new();
    let text: String = (1..=5_000).map(|n| format!("línea {n}\n")).collect();
    rig.write("long.txt", &text);
    let mut joined = String::new();
    for page in 1..=3 {
        let detail = rig.unasked(with(read("long.txt"), "page", page)).await.detail;
        assert!(detail.len() < 24_100);
        joined += detail.strip_suffix(&format!("\n[page {page} of 3]")).unwrap();
    }
    assert_eq!(joined, text);
    assert_has(rig.unasked(with(read("long.txt"), "line", 2_500)).await.detail, "\nlínea 2500\n");
    rig.refused(with(read("long.txt"), "page", 4), "the last is 3").await;

    rig.write("one-line.txt", "€".repeat(10_000));
    assert!(rig.unasked(read("one-line.txt")).await.detail.ends_with("€\n[page 1 of 2]"));
    let source = rig.assistant.sources(&rig.chat, None).unwrap().remove(0);
    assert_eq!((source.kind, &*source.title), (SourceKind::File, "one-line.txt"));
}

#[tokio::test]
async fn what_cannot_be_read_fails_with_its_reason() {
    let rig = Rig::new();
    rig.write("folder/photo.png", b"II*\0\x08\0\0\0\x01\0\0\x01");
    rig.write("empty.txt", "");
    std::fs::File::create(rig.path("huge.log")).unwrap().set_len(33 << 20).unwrap();
    for (call, reason) in [
        (read("missing.txt"), "does not exist"),
        (read("folder/photo.png"), "save it as PNG or JPEG"),
        (read("folder"), "folder"),
        (read("huge.log"), "32 MiB"),
        (read("a\u{1b}b"), "control character"),
        (list("missing"), "does not exist"),
        (grep("(", "."), "unclosed group"),
        (("read_file", json!({})), "missing field `path`"),
        (("read_minds", json!({})), "no such tool"),
        (shell("ls"), "enableShell"),
    ] {
        rig.refused(call, reason).await;
    }
    assert_eq!(rig.unasked(read("empty.txt")).await.detail, "(empty)");
}

#[tokio::test]
async fn a_listing_gives_sizes_and_dates() {
    let rig = Rig::new();
    rig.write("b.txt", [b'x'; 1_500]);
    rig.write("a/inner.txt", "");
    let midyear = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_592_222_400);
    std::fs::File::options().write(true).open(rig.path("b.txt")).unwrap().set_modified(midyear).unwrap();
    let step = rig.unasked(list(".")).await;
    assert_eq!(step.summary, "Listed . (2 items)");
    assert!(step.detail.starts_with("a/\t"));
    assert_has(step.detail, "\nb.txt\t1.5 kB\t2020-06-1");
}

#[tokio::test]
async fn a_search_finds_names_and_lines_and_owns_up_to_what_it_skipped() {
    let rig = Rig::new();
    rig.write("notes.txt", "one\r\ntwo Kettle\r\nthree\r\nkettle kettle");
    rig.write("kettle.bin", b"kettle\0");
    rig.write(".env", "kettle=1");
    rig.write("node_modules/x.js", "kettle");
    let expected = "kettle.bin (name)\nnotes.txt:2: two Kettle\nnotes.txt:4: kettle kettle\n[not searched: 3 ";
    let detail = rig.unasked(grep("kettle", ".")).await.detail;
    assert!(detail.starts_with(expected), "{detail}");
    assert_eq!(rig.unasked(grep("^three$", "notes.txt")).await.detail, "notes.txt:3: three");

    rig.write("menu/cafe\u{301}.txt", "Cafe\u{301} noir");
    assert_has(rig.unasked(grep("café", "menu")).await.summary, "2 hits");

    rig.write("many.txt", "hit\n".repeat(500));
    let detail = rig.unasked(grep("hit", "many.txt")).await.detail;
    assert_eq!(detail.lines().count(), 101);
    assert_has(detail, "stopped early");
}

#[tokio::test]
async fn slips_in_arguments_are_mended_and_cut_off_ones_never_run() {
    let rig = Rig::new();
    rig.write("a.txt", "text");
    assert_eq!(rig.unasked(with(with(read("a.txt"), "page", "1"), "line", ())).await.detail, "text");
    let quoted = json!({ "name": "delete_files", "arguments": json!({ "paths": "a.txt" }).to_string() });
    assert_eq!(rig.round([("call_tool", quoted)]).await.pending[0].action.title, "Delete a.txt");
    assert_has(rig.unasked(("find_tools", json!({ "query": "move" }))).await.detail, "\"moves\"");

    let cut = Step::raw_call("write_file", r#"{"path": "a.txt", "content": "half of"#).at_output_limit();
    assert_eq!(rig.say("Write.", [cut]).await.pending, []);
    assert_eq!((rig.last_step().status, rig.read("a.txt")), (StepStatus::Failed, "text".into()));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_name_that_is_not_unicode_fails_the_call_and_not_the_turn() {
    use std::os::unix::ffi::OsStrExt;
    let rig = Rig::new();
    let name = std::path::Path::new(std::ffi::OsStr::from_bytes(b"caf\xe9.txt"));
    rig.write(name, "text");
    std::os::unix::fs::symlink(name, rig.path("link")).unwrap();
    for call in [read("link"), write("link", "new"), delete(&["link"])] {
        let result = rig.round([call]).await;
        assert_eq!((result.error, rig.last_step().status), (None, StepStatus::Failed));
    }
    assert_has(rig.unasked(list(".")).await.detail, "caf\u{fffd}.txt");
}
