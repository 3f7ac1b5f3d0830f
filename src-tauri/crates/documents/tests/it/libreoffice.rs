//! Installing LibreOffice takes too long for every run: `cargo test -p reins-documents -- --ignored`.

use std::process::Command;

use reins_documents::write_docx;

use crate::write::{MARKDOWN, workbook};
use crate::{made, text};

fn converted(bytes: &[u8], from: &str, to: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("file").with_extension(from);
    std::fs::write(&input, bytes).unwrap();
    let mut office = Command::new("soffice");
    office.arg(format!("-env:UserInstallation=file://{}/profile", folder.path().display()));
    office.args(["--headless", "--convert-to", to, "--outdir", "out"]).arg(input).current_dir(&folder);
    assert!(office.output().unwrap().status.success());
    text(&std::fs::read(folder.path().join("out/file").with_extension(to.split(':').next().unwrap())).unwrap(), "")
        .unwrap()
}

#[test]
#[ignore = "needs LibreOffice"]
fn libreoffice_opens_our_documents_and_we_read_its() {
    let ours = write_docx(MARKDOWN).unwrap();
    assert_eq!(converted(&ours, "docx", "docx"), MARKDOWN);
    let printed = converted(&ours, "docx", "pdf").split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(printed, "[Page 1 of 1] Minutes We agreed on one plan. 3. Call • Bank 4. Write Who Sum A & B");
    let noted = converted(
        b"<p>Claim<a class=sdfootnoteanc name=sdfootnote1anc href=#sdfootnote1sym></a></p>\
        <div id=sdfootnote1><p><a class=sdfootnotesym name=sdfootnote1sym href=#sdfootnote1anc>1</a>Source</p></div>",
        "html",
        "docx:MS Word 2007 XML",
    );
    assert_eq!(noted, "Claim[^1]\n\n[^1]: Source\n");
    assert!(converted(made("plan.pptx"), "pptx", "pptx").contains("- Grow\n  - In Lyon\n\nSpeaker notes: Pause here"));
}

#[test]
#[ignore = "needs LibreOffice"]
fn libreoffice_computes_our_formulas_and_leaves_our_text() {
    for format in ["xlsx", "xls", "ods"] {
        let saved = converted(&workbook(), "xlsx", format);
        assert!(saved.contains("2 | =1+1 | 007 |\n") && saved.ends_with("4 | 5 | 2027-01-31 |\n"), "{format}: {saved}");
    }
}
