//! Long text goes to the model a page at a time.

pub const PAGE_BYTES: usize = 24_000;

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    /// Counted from 1.
    Page(usize),
    /// The page that holds this line.
    Line(usize),
}

/// Pages end at a line's end where one is near.
fn pages(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut end = rest.floor_char_boundary(PAGE_BYTES);
        if end < rest.len() {
            end = rest[..end].rfind('\n').filter(|&at| at > PAGE_BYTES / 2).map_or(end, |at| at + 1);
        }
        let page;
        (page, rest) = rest.split_at(end);
        (!page.is_empty()).then_some(page)
    })
}

pub fn page(text: &str, position: Position) -> Result<String, String> {
    let pages: Vec<&str> = pages(text).collect();
    let number = match position {
        Position::Page(number) => number.max(1),
        Position::Line(line) => {
            let mut ended = 0;
            let found = pages.iter().position(|page| {
                ended += page.matches('\n').count();
                ended >= line
            });
            found.map_or(pages.len().max(1), |index| index + 1)
        }
    };
    match (pages.get(number - 1), pages.len()) {
        (None, 0) if number == 1 => Ok("(empty)".to_owned()),
        (None, total) => Err(format!("there is no page {number}; the last is {}", total.max(1))),
        (Some(page), 1) => Ok((*page).to_owned()),
        (Some(page), total) => Ok(format!("{page}\n[page {number} of {total}]")),
    }
}
