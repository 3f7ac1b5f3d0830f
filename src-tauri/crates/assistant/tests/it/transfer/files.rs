//! The files that an export comes in, whole or damaged.

use std::io::{Cursor, Write};
use std::sync::Mutex;

use reins_assistant::view::ImportStatus;
use serde_json::json;
use zip::write::SimpleFileOptions;

use super::{chatgpt, skipped};
use crate::rig::Rig;

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn every_packaging_reads_the_same() {
    let [a, b] = [chatgpt("a", &["é \"]}", "世界"]), chatgpt("b", &["three"])];
    let (whole, shards) = (json!([a, b]), [json!([a]).to_string(), json!([b]).to_string()]);
    let mut clean = Rig::new();
    assert_eq!(clean.import(&whole).await.messages, 3);

    let packagings = [
        format!("\u{FEFF}{whole:#}").replace('\n', "\r\n").into_bytes(),
        format!("\u{FEFF}{whole}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("{a}\n{b}\n").into_bytes(),
        json!({ "conversations": whole }).to_string().into_bytes(),
        zipped(&[
            ("../user.json", r#"{"id": "me", "model": "x"}"#),
            ("export/conversations-000.json", &shards[0]),
            ("export/conversations-001.json", &shards[1]),
            ("__MACOSX/._conversations-000.json", "\0"),
            ("chat.html", "<html>"),
        ]),
    ];
    for bytes in packagings {
        let rig = Rig::new();
        assert_eq!(rig.try_import(bytes).await.unwrap().status, ImportStatus::Complete);
        assert_eq!(rig.everything(), clean.everything());
    }
    let rig = Rig::new();
    rig.download("folder/conversations-000.zip", zipped(&[("conversations.json", &shards[0])]));
    rig.download("folder/unpacked/conversations-001.json", &shards[1]);
    rig.assistant.import(&rig.home().join("folder"), &|_| ()).await.unwrap();
    assert_eq!(rig.everything(), clean.everything());
}

#[tokio::test]
async fn what_cannot_be_imported_is_refused_with_its_cause() {
    let whole = zipped(&[("conversations.json", "[]")]);
    let mut bomb = whole.clone();
    let directory = bomb.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bomb[directory + 24..][..4].copy_from_slice(&4_000_000_000u32.to_le_bytes());
    let manifest =
        json!({ "data_files": [{ "export_url": "https://example.com/x", "filename": "conversations-000.zip" }] });
    let cases: [(Vec<u8>, &str); 9] = [
        (manifest.to_string().into(), "Download the conversations zips"),
        (bomb, "would unpack to 4.0 GB"),
        (whole[..whole.len() / 2].into(), "damaged or incomplete"),
        (r#"{"format": "reins", "version": 2, "conversations": []}"#.into(), "update Reins"),
        ("[".repeat(100_000).into(), "cut short"),
        (r#"[{"mapping": tru}]"#.into(), "item 1"),
        ("<html>".into(), "not valid JSON"),
        ("{}".into(), "holds no ChatGPT"),
        (Vec::new(), "is empty"),
    ];
    let rig = Rig::new();
    for (bytes, cause) in cases {
        let problem = rig.try_import(bytes).await.unwrap_err();
        assert!(problem.message.contains(cause), "{problem}");
    }
}

#[tokio::test]
async fn damage_costs_only_the_conversations_that_it_touches() {
    let mut looped = chatgpt("looped", &["one", "two"]);
    looped["mapping"]["1"]["parent"] = "2".into();
    let huge = format!(r#"{{"mapping": [{}0]}}"#, "0,".repeat(3_000_001));
    let (last, mut rig) = (chatgpt("last", &["three"]).to_string(), Rig::new());
    let report = rig.import(format!(r#"[7, {looped}, {{"mapping": 1}}, {huge}, {last}, {}"#, &last[..50])).await;
    assert_eq!((report.status, report.conversations, report.messages), (ImportStatus::Partial, 2, 3));
    assert_eq!(["not conv", "Damaged", "too large", "to their end"].map(|reason| skipped(&report, reason)), [1; 4]);
}

#[tokio::test]
async fn an_import_reports_progress_and_can_be_stopped_and_finished() {
    let padded = |id: usize| {
        let mut chat = chatgpt(&id.to_string(), &["text"]);
        chat["padding"] = "x".repeat(100_000).into();
        chat
    };
    let rig = Rig::new();
    let path = rig.download("big.json", json!((0..100).map(padded).collect::<Vec<_>>()).to_string());
    let stopped = rig.assistant.import(&path, &|_| rig.assistant.cancel_import()).await.unwrap();
    assert!(stopped.status == ImportStatus::Cancelled && stopped.conversations < 100);

    let percents = Mutex::new(Vec::new());
    let rest = rig.assistant.import(&path, &|now| percents.lock().unwrap().push(now.percent)).await.unwrap();
    assert_eq!((rest.unchanged, rest.conversations), (stopped.conversations, 100 - stopped.conversations));
    let percents = percents.into_inner().unwrap();
    assert!(percents.is_sorted() && percents.last() == Some(&100));
}
