//! Documents for tests and benchmarks. For a DOCX, call [`crate::write_docx`].

use pdf_writer::{Content, Name, Pdf, Rect, Ref, Str};
use serde_json::{Value, json};

use crate::{DocumentError, Sheet, write_xlsx};

/// A page for each text, a line for each of its lines. Characters beyond Windows-1252 do not survive.
pub fn pdf(pages: &[impl AsRef<str>]) -> Vec<u8> {
    let (catalog, tree, font) = (Ref::new(1), Ref::new(2), Ref::new(3));
    let ids = (0..pages.len() as i32).map(|index| Ref::new(4 + index * 2));
    let mut file = Pdf::new();
    file.catalog(catalog).pages(tree);
    file.pages(tree).kids(ids.clone()).count(pages.len() as i32);
    file.type1_font(font).base_font(Name(b"Helvetica")).encoding_predefined(Name(b"WinAnsiEncoding"));
    for (id, text) in ids.zip(pages) {
        let (mut content, stream) = (Content::new(), Ref::new(id.get() + 1));
        content.begin_text().set_font(Name(b"F"), 11.0).next_line(56.0, 800.0);
        for line in text.as_ref().lines() {
            content.next_line(0.0, -14.0).show(Str(&encoding_rs::WINDOWS_1252.encode(line).0));
        }
        content.end_text();
        file.stream(stream, &content.finish());
        let mut page = file.page(id);
        page.parent(tree).media_box(Rect::new(0.0, 0.0, 595.0, 842.0)).contents(stream);
        page.resources().fonts().pair(Name(b"F"), font);
    }
    file.finish()
}

/// Each page has 45 lines, which begin as in "Clause 12.3".
pub fn long_pdf(pages: usize) -> Vec<u8> {
    let line =
        |page: usize, line: usize| format!("Clause {page}.{line} binds both parties until it is ended in writing.\n");
    pdf(&(1..=pages).map(|page| (1..=45).map(|number| line(page, number)).collect()).collect::<Vec<String>>())
}

/// One sheet, named Sheet1.
pub fn xlsx(rows: Vec<Vec<Value>>) -> Result<Vec<u8>, DocumentError> {
    write_xlsx(&[Sheet { name: "Sheet1".to_owned(), rows }])
}

/// A header, then rows whose `id` counts from 1 and whose `reference` differs in each.
pub fn long_xlsx(rows: usize) -> Result<Vec<u8>, DocumentError> {
    let header = ["id", "reference", "region", "quantity", "price"].map(Value::from).into();
    let row = |id: usize| {
        let region = ["North", "South", "East", "West"][id % 4];
        vec![json!(id), json!(format!("order-{id}")), json!(region), json!(id % 10), json!((id % 400) as f64 / 4.0)]
    };
    xlsx(std::iter::once(header).chain((1..=rows).map(row)).collect())
}
