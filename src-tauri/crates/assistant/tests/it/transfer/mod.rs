//! Import and export.

mod files;
mod foreign;
mod memory;
mod own;
mod settings;

use std::path::PathBuf;

use reins_assistant::Result;
use reins_assistant::view::{Entry, ExportFormat, ImportReport};
use serde_json::{Value, json};

use crate::rig::Rig;

impl Rig {
    fn download(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    async fn try_import(&self, bytes: impl AsRef<[u8]>) -> Result<ImportReport> {
        self.assistant.import(&self.download("download", bytes), &|_| ()).await
    }

    /// Moves on to the latest conversation.
    async fn import(&mut self, json: impl ToString) -> ImportReport {
        let report = self.try_import(json.to_string()).await.unwrap();
        self.chat = self.assistant.conversations(1).unwrap().pop().map_or(self.chat.clone(), |latest| latest.id);
        report
    }

    fn exported(&self, conversation: Option<&str>, format: ExportFormat) -> String {
        let mut bytes = Vec::new();
        self.assistant.export_to(conversation, format, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    fn everything(&self) -> String {
        self.exported(None, ExportFormat::Json)
    }

    fn transcript(&self) -> Vec<String> {
        let said = |entry| match entry {
            Entry::User(user) => Some(format!("> {}", user.text.unwrap_or_default())),
            Entry::Reply(reply) => Some(reply.text),
            _ => None,
        };
        self.entries().into_iter().filter_map(said).collect()
    }
}

/// A ChatGPT conversation in which the user and the assistant take turns.
fn chatgpt(id: &str, texts: &[&str]) -> Value {
    let mut mapping = json!({ "0": { "parent": null, "message": null } });
    for (at, text) in texts.iter().enumerate() {
        let role = ["user", "assistant"][at % 2];
        let message = json!({
            "author": { "role": role },
            "create_time": 1_700_000_000.25 + at as f64,
            "content": { "content_type": "text", "parts": [text] },
        });
        mapping[(at + 1).to_string()] = json!({ "parent": at.to_string(), "message": message });
    }
    json!({ "id": id, "title": id, "current_node": texts.len().to_string(), "mapping": mapping })
}

fn skipped(report: &ImportReport, reason: &str) -> u32 {
    report.skipped.iter().filter(|it| it.reason.contains(reason)).map(|it| it.count).sum()
}
