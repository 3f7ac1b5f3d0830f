//! A conversation in Claude's export: a list of messages, which is a tree if they name their parents.

use std::collections::HashMap;

use reins_models::Backend;
use serde::Deserialize;
use serde_json::Value;

use super::chat::Chat;
use super::foreign::{FILES, Foreign, OTHER_BRANCHES, OTHER_SENDERS, Said, TOOL_USE, path_to, text, time};
use super::importer::Importer;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Conversation {
    uuid: Value,
    name: Value,
    model: Value,
    created_at: Value,
    updated_at: Value,
    current_leaf_message_uuid: Option<String>,
    chat_messages: Vec<Option<Box<Message>>>,
}

#[derive(Deserialize)]
struct Message {
    uuid: Option<String>,
    parent_message_uuid: Option<String>,
    sender: Option<String>,
    text: Option<String>,
    content: Option<Vec<Block>>,
    created_at: Option<Box<Value>>,
    attachments: Option<Vec<File>>,
    files: Option<Vec<File>>,
}

#[derive(Deserialize)]
struct Block {
    r#type: Option<String>,
    text: Option<String>,
    thinking: Option<String>,
}

#[derive(Deserialize)]
struct File {
    file_name: Option<String>,
    extracted_content: Option<String>,
}

pub fn chat(given: Conversation, importer: &mut Importer) -> Option<Chat> {
    let mut all = given.chat_messages;
    all.retain(Option::is_some);
    let path = branch(&all.iter().flatten().map(|it| &**it).collect::<Vec<_>>(), given.current_leaf_message_uuid);
    let model = text(&given.model);
    let messages = path.into_iter().filter_map(|at| said(*all[at].take()?, model.clone(), importer)).collect();
    all.iter().flatten().for_each(|_| importer.skip(OTHER_BRANCHES));
    let (created, updated) = (time(&given.created_at), time(&given.updated_at));
    Foreign {
        product: "Claude",
        backend: Backend::Anthropic,
        id: given.uuid,
        title: given.name,
        created,
        updated,
        messages,
    }
    .into_chat(importer)
}

fn branch(all: &[&Message], leaf: Option<String>) -> Vec<usize> {
    let positions: HashMap<&str, usize> =
        all.iter().enumerate().filter_map(|(at, message)| Some((message.uuid.as_deref()?, at))).collect();
    let named_parent = |at: usize| positions.get(all[at].parent_message_uuid.as_deref()?).copied();
    if (0..all.len()).all(|at| named_parent(at).is_none()) {
        return (0..all.len()).collect();
    }
    let leaf = leaf.and_then(|uuid| positions.get(uuid.as_str()).copied()).or(all.len().checked_sub(1));
    // A root names the same absent parent as the first message does. Any other gap is bridged in list order.
    let is_root =
        |at: usize| all[at].parent_message_uuid.is_some() && all[at].parent_message_uuid == all[0].parent_message_uuid;
    path_to(leaf, all.len(), |at| named_parent(at).or_else(|| at.checked_sub(1).filter(|_| !is_root(at))))
}

fn said(message: Message, model: Option<String>, importer: &mut Importer) -> Option<Said> {
    let by_user = match message.sender.unwrap_or_default().trim().to_lowercase().as_str() {
        "human" | "user" => true,
        "assistant" => false,
        _ => {
            importer.skip(OTHER_SENDERS);
            return None;
        }
    };
    let (mut pieces, mut thinking) = (Vec::new(), Vec::new());
    for block in message.content.into_iter().flatten() {
        match block.r#type.as_deref() {
            Some("tool_use" | "tool_result") => importer.skip(TOOL_USE),
            Some("thinking") => thinking.extend(block.thinking),
            Some("image") => importer.skip(FILES),
            _ => pieces.extend(block.text.filter(|text| !text.trim().is_empty())),
        }
    }
    if pieces.is_empty() {
        pieces.extend(message.text.filter(|text| !text.trim().is_empty()));
    }
    for File { file_name, extracted_content } in message.attachments.into_iter().chain(message.files).flatten() {
        let name = file_name.filter(|name| !name.is_empty());
        pieces.push(name.map_or_else(|| "[Attachment]".to_owned(), |name| format!("[Attachment: {name}]")));
        match extracted_content.filter(|content| !content.is_empty()) {
            Some(content) => pieces.push(content),
            None => importer.skip(FILES),
        }
    }
    let time = message.created_at.as_deref().and_then(time);
    Some(Said { by_user, text: pieces.join("\n\n"), thinking: thinking.join("\n\n"), model, time })
}
