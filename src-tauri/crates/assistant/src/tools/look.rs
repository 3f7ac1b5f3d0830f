//! The tools that read.

use std::path::Path;

use reins_sandbox::files::{LastLink, is_likely_secret};
use serde::Deserialize;
use serde_json::{from_value, json};

use super::{Bench, Refusal, Tool, object};
use crate::action::Action;
use crate::files::{Look, Sight};
use crate::gate::Located;
use crate::paging::Position;

#[derive(Deserialize)]
struct Paged {
    path: String,
    page: Option<usize>,
    line: Option<usize>,
}

impl Paged {
    fn position(&self) -> Position {
        self.page.map(Position::Page).or(self.line.map(Position::Line)).unwrap_or(Position::Page(1))
    }
}

#[derive(Deserialize)]
struct Search {
    pattern: String,
    #[serde(default)]
    path: String,
}

pub const READ_FILE: Tool = Tool {
    name: "read_file",
    description: "Read a text file. A long one comes in pages: pass page, or a line number to get the page that holds it.",
    parameters: || {
        object(
            &["path"],
            json!({ "path": { "type": "string" }, "page": { "type": "integer" }, "line": { "type": "integer" } }),
        )
    },
    is_rare: false,
    switch: None,
    prepare: |bench, arguments| {
        let asked: Paged = from_value(arguments)?;
        look(bench, &asked.path, Sight::Text(asked.position()))
    },
};

pub const LIST_DIRECTORY: Tool = Tool {
    name: "list_directory",
    description: "List a folder, with sizes and dates.",
    parameters: || object(&["path"], json!({ "path": { "type": "string" }, "page": { "type": "integer" } })),
    is_rare: false,
    switch: None,
    prepare: |bench, arguments| {
        let asked: Paged = from_value(arguments)?;
        look(bench, &asked.path, Sight::Listing(asked.position()))
    },
};

pub const SEARCH_FILES: Tool = Tool {
    name: "search_files",
    description: "Search file names and contents under a folder with a regular expression, ignoring case.",
    parameters: || object(&["pattern"], json!({ "pattern": { "type": "string" }, "path": { "type": "string" } })),
    is_rare: false,
    switch: None,
    prepare: |bench, arguments| {
        let asked: Search = from_value(arguments)?;
        look(bench, &asked.path, Sight::Matches(asked.pattern))
    },
};

fn look(bench: &Bench, spelled: &str, sight: Sight) -> Result<Action, Refusal> {
    let located = bench.standing.locate(bench.disk.policy, spelled, LastLink::Follow)?;
    let (Located::Reachable(place) | Located::Offered(place)) = &located;
    let shows_text = !matches!(sight, Sight::Listing(_));
    let is_secret = shows_text && (is_likely_secret(&place.path) || is_likely_secret(Path::new(spelled)));
    let look = Look { place: place.clone(), sight, is_secret };
    Ok(match located {
        Located::Reachable(_) => Action::Look(look),
        Located::Offered(place) => Action::OpenFolder { folder: place.root, then: Some(look) },
    })
}
