use proptest::prelude::*;
use reins_documents::{Cursor, Document, DocumentError, samples};

use crate::{docx_with, made, part, seeded, text, worker};

fn parts(bytes: &[u8], max_chars: usize) -> Vec<String> {
    let (mut parts, mut next) = (Vec::new(), Some(Cursor::default()));
    while let Some(from) = next {
        let part = part(bytes, "", from.to_string().parse().unwrap(), max_chars).unwrap();
        assert!(part.text.chars().count() <= max_chars && part.next.is_none_or(|next| next > from));
        parts.push(part.text);
        next = part.next;
    }
    parts
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_parts_of_a_text_add_up_to_it(
        lines in prop::collection::vec("[aé😀 ]{0,30}|[bß ]{900,2500}", 0..12),
        max_chars in 1000..1500usize,
    ) {
        let whole: String = lines.iter().map(|line| format!("{line}\n")).collect();
        prop_assert_eq!(parts(whole.as_bytes(), max_chars).concat(), whole);
    }

    #[test]
    fn a_word_is_found_anywhere_in_a_line_and_can_be_read_from_there(before in 0..2000usize, after in 0..900usize) {
        let whole = format!("title\n{}NÉEDLE{}", "é".repeat(before), "x".repeat(after));
        let found = worker().search(Document::new(whole.as_bytes(), ""), "néedle", Cursor::default(), 1000).unwrap();
        prop_assert_eq!(found.passages.len(), 1);
        prop_assert!(part(whole.as_bytes(), "", found.passages[0].at, 1000).unwrap().text.contains("NÉEDLE"));
    }
}

#[test]
fn paging_a_pdf_or_a_workbook_loses_and_repeats_nothing() {
    for file in [samples::long_pdf(2), samples::long_xlsx(80).unwrap()] {
        let lines =
            |text: String| text.lines().filter(|line| !line.starts_with('[')).map(str::to_owned).collect::<Vec<_>>();
        let parts = parts(&file, 1200);
        assert!(parts.len() > 2 && parts.iter().all(|part| part.starts_with('[')));
        assert_eq!(lines(parts.concat()), lines(text(&file, "").unwrap()));
    }
}

#[test]
fn a_page_or_a_row_can_be_asked_for() {
    let (pdf, workbook) = (samples::long_pdf(300), samples::long_xlsx(100).unwrap());
    let page = part(&pdf, "", "250".parse().unwrap(), 1000).unwrap();
    assert!(page.text.starts_with("[Page 250 of 300]\nClause 250.1 binds") && page.sections == 300, "{page:?}");
    let row = part(&workbook, "", "1:101".parse().unwrap(), 1000).unwrap();
    assert_eq!(row.text, "[Sheet 1 of 1: Sheet1]\n101 | 100 | order-100 | North | 0 | 25 |\n");
    assert!(part(&pdf, "", "301".parse().unwrap(), 1000).unwrap_err().to_string().contains("the last is 300"));
    assert!(part(&workbook, "", "1:102".parse().unwrap(), 1000).is_err());
    assert!(["0", "1:0", "x", "1:2:3:4", ""].iter().all(|place| place.parse::<Cursor>().is_err()));
}

#[test]
fn the_first_part_does_not_read_to_the_end() {
    let file = docx_with(&("<p><r><t>Some words</t></r></p>".repeat(200) + "</broken>"), "");
    assert!(part(&file, "", Cursor::default(), 1000).is_ok());
    assert!(matches!(text(&file, ""), Err(DocumentError::Damaged(_))));
}

#[test]
fn a_search_crosses_a_line_end_in_prose_but_not_a_row() {
    let search = |name, query| worker().search(Document::new(made(name), ""), query, Cursor::default(), 1000).unwrap();
    let [passage] = &search("invoice.pdf", "WITHIN thirty").passages[..] else { panic!() };
    assert_eq!((&*passage.section, &*passage.text), ("Page 3 of 3", "Payment is due within thirty days."));
    assert_eq!(search("orders.xlsx", "lines 90210").passages[0].at.to_string(), "1:5");
    assert_eq!(search("orders.xlsx", "02134 90210").passages, []);
}

#[test]
fn a_search_goes_on_from_where_it_stopped() {
    let file = samples::long_xlsx(200).unwrap();
    let (mut rows, mut next, mut calls) = (Vec::new(), Some(Cursor::default()), 0);
    while let Some(from) = next {
        let found = worker().search(Document::new(&file, ""), "north", from, 1000).unwrap();
        rows.extend(found.passages.iter().map(|passage| passage.at.to_string()));
        (next, calls) = (found.next, calls + 1);
    }
    assert!(calls > 2);
    assert_eq!(rows, (1..=50).map(|n| format!("1:{}", n * 4 + 1)).collect::<Vec<_>>());
}
