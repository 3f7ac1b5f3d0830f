use proptest::prelude::*;
use reins_documents::{Sheet, samples, write_docx, write_xlsx};
use serde_json::{Value, json};

use crate::{python, seeded, text};

pub const MARKDOWN: &str = "# Minutes\n\nWe **agreed** on *one* [plan](https://example.com/?a=1&b=2).\n\n\
                            3. Call\n   - Bank\n4. Write\n\n| Who | Sum |\n| --- | --- |\n| A & B |  |\n";

pub fn workbook() -> Vec<u8> {
    let rows = json!([
        ["Item", "Value"],
        ["=1+1", "007"],
        [2.5, true],
        [{"formula": "=SUM(A3,Sheet1!A3)"}, {"date": "2027-01-31"}],
    ]);
    samples::xlsx(serde_json::from_value(rows).unwrap()).unwrap()
}

fn opened(name: &str, bytes: &[u8]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    serde_json::from_slice(&python("open", &folder.path().join(name))).unwrap()
}

#[test]
fn a_real_reader_opens_our_docx() {
    let file = write_docx(&format!("{MARKDOWN}\n[run](file:///bin/sh) ![map](https://example.com/a.png)")).unwrap();
    let list = "List Paragraph";
    let expected = json!({
        "paragraphs": [
            ["Heading 1", "Minutes"], ["Normal", "We agreed on one plan."], [list, "Call"], [list, "Bank"],
            [list, "Write"], ["Normal", "run map"],
        ],
        "bold": ["agreed"],
        "links": ["https://example.com/?a=1&b=2"],
        "rows": [["Who", "Sum"], ["A & B", ""]],
    });
    assert_eq!(opened("ours.docx", &file), expected);
}

#[test]
fn a_real_reader_opens_our_xlsx_and_finds_text_as_text() {
    let expected = json!({
        "cells": [
            ["s", "=1+1"], ["s", "007"], ["n", 2.5], ["b", true], ["f", "=SUM(A3,Sheet1!A3)"], ["d", "2027-01-31 00:00:00"],
        ],
        "header": ["Item", true, "A2"],
    });
    assert_eq!(opened("ours.xlsx", &workbook()), expected);
}

#[test]
fn reading_back_is_a_faithful_preview() {
    assert_eq!(text(&write_docx(MARKDOWN).unwrap(), "").unwrap(), MARKDOWN);
    assert_eq!(
        text(&workbook(), "").unwrap(),
        "[Sheet 1 of 1: Sheet1]\n1 | Item | Value |\n2 | =1+1 | 007 |\n3 | 2.5 | TRUE |\n\
         4 | =SUM(A3,Sheet1!A3) (formula) | 2027-01-31 |\n"
    );
}

#[test]
fn the_bytes_do_not_depend_on_the_time() {
    let write = || (write_docx(MARKDOWN).unwrap(), workbook());
    let first = write();
    // A zip file counts time in steps of two seconds.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    assert!(first == write());
}

#[test]
fn a_formula_stays_inside_its_workbook() {
    let write =
        |formula: &str| write_xlsx(&[Sheet { name: "Q'1 a".into(), rows: vec![vec![json!({"formula": formula})]] }]);
    for formula in ["=if($B$1>=1.5E+3,\"a\"\"|[\",'Q''1 a'!B:B)", "ROUND(SUM(2:3)*5%, 2)"] {
        assert!(write(formula).is_ok(), "{formula}");
    }
    for formula in [
        "=WEBSERVICE(B1)",
        "=SUM(hyperlink (B1))",
        "=_xlfn.IMAGE(B1)",
        "=INDIRECT(B1)",
        "=RTD(B1)",
        "=app|'topic'!A0",
        "=[1]Sheet1!A1",
        "='other.xlsx'!A1",
        "='other.ods'#$Sheet1.A1",
        "=Other!A1",
        "=WEBSERVICE",
        "=SUM(1",
        "=\"open",
        "=",
    ] {
        assert!(write(formula).unwrap_err().to_string().contains("cell A1"), "{formula}");
    }
}

#[test]
fn what_a_file_cannot_hold_is_refused() {
    for cell in [json!([1]), json!({"date": "2027-02-30"}), json!(1234567890123456789u64), json!("x".repeat(40_000))] {
        assert!(samples::xlsx(vec![vec![Value::Null, cell]]).unwrap_err().to_string().contains("cell B1"));
    }
    let sheet = |name: &str| Sheet { name: name.to_owned(), rows: Vec::new() };
    for sheets in [vec![], vec![sheet("a/b")], vec![sheet("a"), sheet("A")]] {
        assert!(write_xlsx(&sheets).is_err());
    }
    assert!(write_docx(&">".repeat(1000)).is_err());
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_markdown_makes_a_document_that_reads_back(
        markdown in "(\n|\n\n|- |1\\. |> |# |\\*|~~|`word`|\n```\n|  |\\[a\\]\\(http://b\\)|\\[|!|<b>|&|\u{1}|\\|a\\|\n\\|-\\|\n|word){0,40}",
    ) {
        let file = write_docx(&format!("Start\n\n{markdown}")).unwrap();
        prop_assert_eq!(text(&file, "").unwrap().matches("word").count(), markdown.matches("word").count());
    }

    #[test]
    fn any_string_stays_text(cell in "[=+@0-9-][ -{é]{0,20}[a-z]") {
        let preview = text(&samples::xlsx(vec![vec![json!(cell)]]).unwrap(), "").unwrap();
        prop_assert_eq!(preview, format!("[Sheet 1 of 1: Sheet1]\n1 | {cell} |\n"));
    }
}
