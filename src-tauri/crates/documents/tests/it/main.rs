#![allow(clippy::unwrap_used, clippy::expect_used)]

mod calculate;
mod libreoffice;
mod limits;
mod paging;
mod read;
mod sql;
mod write;

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use proptest::test_runner::{Config, RngSeed};
use reins_documents::{Cursor, Document, DocumentError, Part, Reading, Worker};

const PROGRAM: &str = env!("CARGO_BIN_EXE_reins-documents-test-worker");

fn worker() -> Worker<'static> {
    Worker::new(Path::new(PROGRAM), &|| false)
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() }
}

fn part(bytes: &[u8], name: &str, from: Cursor, max_chars: usize) -> Result<Part, DocumentError> {
    match worker().read(Document::new(bytes, name), from, max_chars)? {
        Reading::Text(part) => Ok(part),
        image => panic!("{image:?}"),
    }
}

fn text(bytes: &[u8], name: &str) -> Result<String, DocumentError> {
    part(bytes, name, Cursor::default(), 100_000).map(|part| part.text)
}

fn python(command: &str, path: &Path) -> Vec<u8> {
    let python = std::env::var_os("REINS_TEST_DOCUMENTS_PYTHON")
        .expect("set REINS_TEST_DOCUMENTS_PYTHON to what scripts/test-documents.sh prints");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../scripts/test-documents.py");
    let output = Command::new(python).args([script, command]).arg(path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// A file that a real writer made.
fn made(name: &str) -> &'static [u8] {
    static FILES: LazyLock<HashMap<String, Vec<u8>>> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        python("make", folder.path());
        let files = folder.path().read_dir().unwrap().map(Result::unwrap);
        files.map(|file| (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap())).collect()
    });
    &FILES[name]
}

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn docx_with(body: &str, footnotes: &str) -> Vec<u8> {
    let link = |role: &str, target: &str| {
        format!(r#"<Relationships><Relationship Id="1" Type="x/{role}" Target="{target}"/></Relationships>"#)
    };
    zipped(&[
        ("_rels/.rels", &link("officeDocument", "/word/main.xml")),
        ("word/_rels/main.xml.rels", &link("footnotes", "notes.xml")),
        ("word/main.xml", &format!("<document><body>{body}</body></document>")),
        ("word/notes.xml", &format!("<footnotes>{footnotes}</footnotes>")),
    ])
}
