//! A conversation is a pointer into the event log, plus what holds for all of its branches.

use rusqlite::{Row, params};

use crate::{EventId, Millis, Result, Trust, Tx};

#[derive(Debug, Clone, PartialEq)]
pub struct Conversation {
    pub id: String,
    pub name: Option<String>,
    pub title: String,
    pub workspace: String,
    pub head: Option<EventId>,
    pub trust: Trust,
    /// The model chosen for this conversation, when it differs from the settings.
    pub model: Option<String>,
    pub updated: Millis,
    /// Out of the model's memory and recall, both ways.
    pub private: bool,
    /// For a fork, the conversation that its line of forks began with.
    pub origin: Option<String>,
}

fn read(row: &Row) -> rusqlite::Result<Conversation> {
    Ok(Conversation {
        id: row.get("id")?,
        name: row.get("name")?,
        title: row.get("title")?,
        workspace: row.get("workspace")?,
        head: row.get("head")?,
        trust: row.get("trust")?,
        model: row.get("model")?,
        updated: row.get("updated")?,
        private: row.get("private")?,
        origin: row.get("origin")?,
    })
}

impl Tx<'_> {
    pub fn add_conversation(&self, new: &Conversation) -> Result<()> {
        let Conversation { id, name, title, workspace, head, trust, model, updated, private, origin } = new;
        self.change(
            "INSERT INTO conversations (id, name, title, workspace, head, trust, model, updated, private, origin)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![id, name, title, workspace, head, trust, model, updated, private, origin],
        )?;
        Ok(())
    }

    pub fn conversation(&self, id_or_name: &str) -> Result<Option<Conversation>> {
        let sql = "SELECT * FROM conversations WHERE id = ?1 OR name = ?1 ORDER BY id = ?1";
        Ok(self.rows(sql, [id_or_name], read)?.pop())
    }

    /// Those in which something was ever typed, latest first.
    pub fn conversations(&self, limit: u32) -> Result<Vec<Conversation>> {
        self.rows("SELECT * FROM conversations WHERE title != '' ORDER BY updated DESC LIMIT ?", [limit], read)
    }

    pub fn set_title(&self, conversation: &str, title: &str) -> Result<()> {
        self.change("UPDATE conversations SET title = ?2 WHERE id = ?1", [conversation, title]).map(drop)
    }

    pub fn set_model(&self, conversation: &str, model: Option<&str>) -> Result<()> {
        self.change("UPDATE conversations SET model = ?2 WHERE id = ?1", params![conversation, model]).map(drop)
    }

    /// Removes a conversation with its events, actions, grants and the snapshots that only it used.
    pub fn delete_conversation(&self, conversation: &str) -> Result<()> {
        self.unindex("conversation = ?", [conversation])?;
        self.delete_snapshots_only_of(conversation)?;
        self.change("DELETE FROM conversations WHERE id = ?", [conversation]).map(drop)
    }
}
