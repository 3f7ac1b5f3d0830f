//! The tool that searches earlier conversations.

use serde::Deserialize;
use serde_json::{from_value, json};

use super::{Tool, object};
use crate::action::Action;

#[derive(Deserialize)]
struct Asked {
    query: String,
}

pub const SEARCH_HISTORY: Tool = Tool {
    name: "search_history",
    description: "Search what was said in earlier conversations, and earlier in this one, by keywords.",
    parameters: || object(&["query"], json!({ "query": { "type": "string" } })),
    is_rare: true,
    switch: None,
    prepare: |_, arguments| Ok(Action::Recall { query: from_value::<Asked>(arguments)?.query }),
};
