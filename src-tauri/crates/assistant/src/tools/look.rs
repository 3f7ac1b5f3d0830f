//! The tools that read.

use std::path::Path;

use reins_documents::Cursor;
use reins_sandbox::files::{LastLink, is_likely_secret};
use serde::Deserialize;
use serde_json::{from_value, json};

use super::{Bench, Refusal, Tool, object};
use crate::action::Action;
use crate::consult::Consult;
use crate::documents::Wanted;
use crate::documents::attachments::Enclosed;
use crate::files::{Look, Sight};
use crate::gate::Located;
use crate::paging::Position;

/// Which part of something long is wanted.
#[derive(Deserialize)]
pub struct Part {
    page: Option<usize>,
    line: Option<usize>,
    from: Option<Cursor>,
    find: Option<String>,
}

impl Part {
    fn position(&self) -> Position {
        self.page.map(Position::Page).or(self.line.map(Position::Line)).unwrap_or(Position::Page(1))
    }

    pub fn wanted(self) -> Wanted {
        match (self.position(), self.find.filter(|query| !query.trim().is_empty()), self.from) {
            (_, Some(query), from) => Wanted::Passages { query, from: from.unwrap_or_default() },
            (_, None, Some(from)) => Wanted::From(from),
            (position, None, None) => Wanted::Page(position),
        }
    }
}

#[derive(Deserialize)]
struct Paged {
    path: String,
    #[serde(flatten)]
    part: Part,
}

#[derive(Deserialize)]
struct Search {
    pattern: String,
    #[serde(default)]
    path: String,
}

pub const READ_FILE: Tool = Tool {
    name: "read_file",
    description: "Read text, PDF, Office or image files. For more of a long one pass page, line or from; or find words in it.",
    parameters: || {
        object(
            &["path"],
            json!({ "path": { "type": "string" }, "page": { "type": "integer" }, "line": { "type": "integer" },
 "from": { "type": "string" }, "find": { "type": "string" } }),
        )
    },
    is_rare: false,
    switch: None,
    prepare: |bench, arguments| {
        let asked: Paged = from_value(arguments)?;
        read(bench, &asked.path, asked.part.wanted())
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
        look(bench, &asked.path, Sight::Listing(asked.part.position()))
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

/// A file, or an attachment that is spelled like one.
pub fn read(bench: &Bench, spelled: &str, wanted: Wanted) -> Result<Action, Refusal> {
    match Enclosed::parse(spelled).transpose()? {
        Some(Enclosed::Mailed { .. }) if !bench.has_inbox() => {
            Err("the inbox is switched off (enableInbox)".to_owned().into())
        }
        Some(file) => Ok(Action::Consult(Consult::Enclosed { file, wanted })),
        None => look(bench, spelled, Sight::Document(wanted)),
    }
}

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
