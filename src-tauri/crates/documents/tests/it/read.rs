use std::path::Path;

use reins_documents::{Cursor, Document, DocumentError, Kind, Reading, Worker};

use crate::{docx_with, made, part, text, worker, zipped};

#[test]
fn a_word_document_keeps_its_structure() {
    assert_eq!(
        text(made("lease.docx"), "").unwrap(),
        "# Lease\n\nRent is **950 €** & due <monthly>.\n\nComment by Tenant: Too high?\n\n- Keys\n1. Sign\n2. Pay\n\n\
         | Room |  | Area |\n| --- | --- | --- |\n| a\\|b |  | 12 |\n\nFooter: Draft\n"
    );
}

#[test]
fn footnotes_follow_their_paragraph_and_tracked_changes_are_accepted() {
    let body = r#"<p><del><r><t>Old</t></r></del><ins><r><t>New</t></r></ins><r><footnoteReference id="7"/></r></p>"#;
    let file = docx_with(body, r#"<footnote id="7"><p><r><t> Since May.</t></r></p></footnote>"#);
    assert_eq!(text(&file, "").unwrap(), "New[^1]\n\n[^1]: Since May.\n");
}

#[test]
fn a_workbook_reads_as_it_is_shown() {
    assert_eq!(
        text(made("orders.xlsx"), "").unwrap(),
        "[Sheet 1 of 2: Orders 2027]\n1 | Spring orders |\n3 | Day | Zip | Share | Note | Net |\n\
         4 | 2027-03-01 | 02134 | 7% |  | 0.3 |\n5 | 2027-03-02 14:30:00 | 90210 | 0.5 | two<br>lines | 4 |\n\
         [Sheet 2 of 2, hidden: Spare]\n(This sheet is empty.)\n"
    );
    assert!(text(made("uncomputed.xlsx"), "").unwrap().ends_with("2 | 2 | =A2*2 (formula) |\n"));
}

#[test]
fn a_presentation_has_its_notes_tables_and_charts() {
    assert_eq!(
        text(made("plan.pptx"), "").unwrap(),
        "[Slide 1 of 2]\n# Plan\n\n- Grow\n  - In Lyon\n\nSpeaker notes: Pause here\n\
         [Slide 2 of 2]\n| City | Staff |\n| --- | --- |\n| Lyon | 4 |\n\nChart series Sales: Q1 = 3; Q2 = 5\n"
    );
}

#[test]
fn a_pdf_reads_by_pages_even_with_an_owners_password() {
    for name in ["invoice.pdf", "restricted.pdf"] {
        assert_eq!(
            text(made(name), "misnamed.txt").unwrap(),
            "[Page 1 of 3]\nInvoice 42\nCafé crème\t3.50\n\
             [Page 2 of 3]\n(This page has no text layer: it is a scan or a picture.)\n\
             [Page 3 of 3]\nPayment is due within\nthirty days.\n"
        );
    }
}

#[test]
fn html_becomes_markdown() {
    let html = b"<h1>Bill</h1><script>run()</script><p>Caf\xe9 <b>now</b></p><img alt=logo src=data:AAAA>";
    let part = part(html, "bill.HTM", Cursor::default(), 1000).unwrap();
    assert_eq!((part.kind, part.text.as_str()), (Kind::Html, "# Bill\n\nCafé **now**\n\nlogo\n"));
}

#[test]
fn text_in_any_encoding_needs_no_process() {
    let worker = Worker::new(Path::new("no such program"), &|| false);
    let saved = "BM Größe;Straße\r\nMüller;für Bücher\r\n";
    let marked = format!("\u{feff}{saved}");
    for (bytes, media_type) in [
        (marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), None),
        (marked.encode_utf16().flat_map(u16::to_be_bytes).collect(), None),
        (marked.clone().into_bytes(), None),
        (encoding_rs::WINDOWS_1252.encode(saved).0.into_owned(), None),
        (encoding_rs::MACINTOSH.encode(saved).0.into_owned(), Some("text/csv; charset=\"macintosh\"")),
    ] {
        let document = Document { bytes: &bytes, name: "a.csv", media_type };
        let Ok(Reading::Text(part)) = worker.read(document, Cursor::default(), 1000) else { panic!("{bytes:?}") };
        assert_eq!((part.kind, part.text), (Kind::Csv, saved.replace('\r', "")));
        assert!(document.is_plain_text());
    }
    let pdf = worker.read(Document::new(b"%PDF-1.7", ""), Cursor::default(), 1000);
    assert!(matches!(pdf, Err(DocumentError::NoWorker(_))));
}

#[test]
fn an_image_is_known_by_its_bytes() {
    for (name, media_type) in [("photo.png", "image/png"), ("photo.jpg", "image/jpeg")] {
        let reading = worker().read(Document::new(made(name), "photo.gif"), Cursor::default(), 1000);
        assert_eq!(reading, Ok(Reading::Image { media_type: media_type.to_owned() }));
    }
}

#[test]
fn an_unreadable_file_names_its_cause() {
    assert_eq!(text(made("locked.pdf"), ""), Err(DocumentError::Encrypted));
    assert_eq!(text(made("locked.xlsx"), ""), Err(DocumentError::Encrypted));
    assert_eq!(text(made("scan.pdf"), ""), Err(DocumentError::Scanned));
    for name in ["lease.docx", "orders.xlsx", "plan.pptx", "invoice.pdf"] {
        for bytes in [&made(name)[..200], &[], &[0; 100], b"Not found"] {
            assert!(matches!(text(bytes, name), Err(DocumentError::Damaged(_))), "{name}: {:?}", text(bytes, name));
        }
    }
    for bytes in [zipped(&[("notes.txt", "hello")]), vec![1, 0, 2]] {
        assert!(matches!(text(&bytes, "file"), Err(DocumentError::Unsupported(_))));
    }
}
