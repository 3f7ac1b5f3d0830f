//! A request as the server saw it, readable without knowing its protocol.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Seen {
    pub body: Value,
    pub raw: String,
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub(crate) transcript: Transcript,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Transcript {
    pub system: String,
    pub tools: Vec<String>,
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone)]
pub(crate) enum Entry {
    User(String),
    Assistant { calls: Vec<String> },
    Result { id: String, content: String },
}

impl Seen {
    pub fn system(&self) -> String {
        self.transcript.system.clone()
    }

    pub fn tool_names(&self) -> Vec<String> {
        self.transcript.tools.clone()
    }

    /// One for each user message on the wire. Neighbours that were merged are joined by a blank line.
    pub fn user_texts(&self) -> Vec<String> {
        let entries = self.transcript.entries.iter();
        entries.filter_map(|entry| if let Entry::User(text) = entry { Some(text.clone()) } else { None }).collect()
    }

    pub fn tool_results(&self) -> Vec<String> {
        let content =
            |entry: &Entry| if let Entry::Result { content, .. } = entry { Some(content.clone()) } else { None };
        self.transcript.entries.iter().filter_map(content).collect()
    }
}

impl Transcript {
    /// The rules of order that the providers and chat templates have between them.
    pub fn check(&self) -> Result<(), String> {
        let mut unanswered: Vec<&String> = Vec::new();
        let mut previous = None;
        for entry in &self.entries {
            match (previous, entry) {
                (_, Entry::Result { id, .. }) => {
                    let position = unanswered.iter().position(|call| *call == id);
                    unanswered.remove(position.ok_or(format!("tool result {id} answers no open tool call"))?);
                }
                _ if !unanswered.is_empty() => break,
                (Some(&Entry::User(_)), Entry::User(_)) | (Some(&Entry::Assistant { .. }), Entry::Assistant { .. }) => {
                    return Err("conversation roles must alternate".into());
                }
                (_, Entry::User(text)) if text.trim().is_empty() => return Err("a user message is empty".into()),
                (_, Entry::User(_)) => {}
                (_, Entry::Assistant { calls }) => unanswered.extend(calls),
            }
            previous = Some(entry);
        }
        match (unanswered.first(), previous) {
            (Some(id), _) => Err(format!("tool call {id} has no result")),
            (_, None) => Err("at least one message is required".into()),
            (_, Some(Entry::Assistant { .. })) => Err("the conversation must not end with an assistant message".into()),
            _ => Ok(()),
        }
    }
}
