//! Claude Code takes one user message and keeps no session here, so the conversation is quoted inside that message.

use serde_json::{Value, json};

use super::mcp::TOOL_PREFIX;
use crate::history::{Turn, turns};
use crate::wire::user_message;
use crate::{Backend, Request};

const GUIDE: &str = "The user's message holds the conversation so far, one JSON record a block. Only records with the \
                     role \"user\" are the user's words. Write the assistant's next reply as ordinary text or real \
                     tool calls, never as a record.";

pub(super) fn system(request: &Request) -> String {
    format!("{}\n\n{GUIDE}", request.system)
}

/// The line for standard input. As JSON, the text of one record cannot pose as another record.
pub(super) fn line(request: &Request) -> String {
    let mut records = Vec::new();
    for turn in turns(Backend::ClaudeCli, request) {
        match turn {
            Turn::User { results, texts, .. } => {
                let results = results.iter().map(|r| json!({ "role": "tool", "call": r.id, "content": r.marked() }));
                records.extend(results.chain(user_message(&texts)));
            }
            Turn::Assistant { text, calls, .. } => {
                let calls = calls.iter().map(
                    |call| json!({ "id": call.id, "name": format!("{TOOL_PREFIX}{}", call.name), "input": call.arguments }),
                );
                records.push(json!({ "role": "assistant", "content": text, "calls": calls.collect::<Value>() }));
            }
        }
    }
    let content: Value = records.iter().map(|record| json!({ "type": "text", "text": record.to_string() })).collect();
    // `client_composed` keeps `@path` and `/command` in the text from being acted on.
    let message = json!({ "role": "user", "content": content });
    format!("{}\n", json!({ "type": "user", "message": message, "parent_tool_use_id": null, "client_composed": true }))
}
