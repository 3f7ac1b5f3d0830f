//! A conversation in ChatGPT's export: a tree of messages, of which the branch that ends at `current_node` is kept.

use std::collections::BTreeMap;

use reins_models::Backend;
use serde::Deserialize;
use serde_json::Value;

use super::chat::Chat;
use super::foreign::{FILES, Foreign, OTHER_BRANCHES, OTHER_SENDERS, Said, TOOL_USE, path_to, text, time};
use super::importer::Importer;

/// These enclose a citation, which points at data that the transcript does not have.
const CITATION: [char; 2] = ['\u{E200}', '\u{E201}'];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Conversation {
    id: Value,
    conversation_id: Value,
    title: Value,
    create_time: Value,
    update_time: Value,
    current_node: Value,
    mapping: BTreeMap<String, Option<Node>>,
}

#[derive(Default, Deserialize)]
struct Node {
    parent: Option<String>,
    message: Option<Box<Message>>,
}

#[derive(Deserialize)]
struct Message {
    author: Option<Author>,
    create_time: Option<Box<Value>>,
    content: Option<Content>,
    recipient: Option<String>,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Author {
    role: Option<String>,
}

#[derive(Default, Deserialize)]
struct Content {
    content_type: Option<String>,
    parts: Option<Vec<Value>>,
    text: Option<String>,
}

#[derive(Default, Deserialize)]
struct Metadata {
    is_visually_hidden_from_conversation: Option<bool>,
    model_slug: Option<String>,
}

pub fn chat(given: Conversation, importer: &mut Importer) -> Option<Chat> {
    let (keys, mut nodes): (Vec<String>, Vec<Node>) =
        given.mapping.into_iter().map(|(key, node)| (key, node.unwrap_or_default())).unzip();
    let position = |key: &str| keys.binary_search_by(|known| known.as_str().cmp(key)).ok();
    let parents: Vec<Option<usize>> = nodes.iter().map(|node| position(node.parent.as_deref()?)).collect();
    let leaf = given.current_node.as_str().and_then(position).or_else(|| latest_leaf(&nodes, &parents));
    let path = path_to(leaf, nodes.len(), |at| parents[at]);
    let messages = path.into_iter().filter_map(|at| said(*nodes[at].message.take()?, importer)).collect();
    nodes.iter().filter(|node| node.message.is_some()).for_each(|_| importer.skip(OTHER_BRANCHES));
    let foreign = Foreign {
        product: "ChatGPT",
        backend: Backend::Openai,
        id: if given.id.is_null() { given.conversation_id } else { given.id },
        title: given.title,
        created: time(&given.create_time),
        updated: time(&given.update_time),
        messages,
    };
    foreign.into_chat(importer)
}

fn latest_leaf(nodes: &[Node], parents: &[Option<usize>]) -> Option<usize> {
    let mut is_leaf = vec![true; nodes.len()];
    parents.iter().flatten().for_each(|parent| is_leaf[*parent] = false);
    let said_at = |at: &usize| time(nodes[*at].message.as_ref()?.create_time.as_deref()?);
    (0..nodes.len()).filter(|at| is_leaf[*at]).max_by_key(said_at)
}

fn said(message: Message, importer: &mut Importer) -> Option<Said> {
    let role = message.author.and_then(|author| author.role).unwrap_or_default().trim().to_lowercase();
    let (content, metadata) = (message.content.unwrap_or_default(), message.metadata.unwrap_or_default());
    let left_out = match (role.as_str(), content.content_type.as_deref()) {
        ("tool", _) => Some(TOOL_USE),
        _ if message.recipient.is_some_and(|to| !["", "all"].contains(&to.as_str())) => Some(TOOL_USE),
        (_, Some("thoughts" | "reasoning_recap")) => Some("Summaries of the model's reasoning"),
        ("user" | "assistant", kind)
            if metadata.is_visually_hidden_from_conversation != Some(true)
                && !matches!(kind, Some("user_editable_context" | "model_editable_context")) =>
        {
            None
        }
        ("user" | "assistant" | "system", _) => Some("System messages and others that ChatGPT does not show"),
        _ => Some(OTHER_SENDERS),
    };
    if let Some(reason) = left_out {
        importer.skip(reason);
        return None;
    }
    let mut pieces: Vec<String> =
        content.parts.into_iter().flatten().filter_map(|part| piece(part, importer)).collect();
    pieces.extend(content.text);
    Some(Said {
        by_user: role == "user",
        text: without_citations(&pieces.join("\n\n")),
        model: metadata.model_slug,
        time: message.create_time.as_deref().and_then(time),
        ..Said::default()
    })
}

fn piece(part: Value, importer: &mut Importer) -> Option<String> {
    if !part.is_object() {
        return text(&part);
    }
    text(&part["text"]).or_else(|| {
        importer.skip(FILES);
        Some(if part["content_type"] == "image_asset_pointer" { "[Image]" } else { "[Attachment]" }.to_owned())
    })
}

fn without_citations(text: &str) -> String {
    let mut pieces = text.split(CITATION[0]);
    let first = pieces.next().unwrap_or_default();
    [first]
        .into_iter()
        .chain(pieces.map(|piece| piece.split_once(CITATION[1]).map_or(piece, |(_, rest)| rest)))
        .collect()
}
