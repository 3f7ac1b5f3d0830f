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

    /// The archive or the rest, the pinned first and then the latest. Those that hold only a draft are among them.
    pub fn shelved(&self, archived: bool, limit: u32) -> Result<Vec<Conversation>> {
        let sql = "SELECT * FROM conversations
                   WHERE archived = ? AND (title != '' OR EXISTS (SELECT 1 FROM drafts WHERE conversation = id))
                   ORDER BY pinned DESC, updated DESC LIMIT ?";
        self.rows(sql, params![archived, limit], read)
    }

    /// Whether it is pinned, and whether it is archived.
    pub fn shelf(&self, conversation: &str) -> Result<(bool, bool)> {
        let sql = "SELECT pinned, archived FROM conversations WHERE id = ?";
        Ok(self.rows(sql, [conversation], |row| Ok((row.get(0)?, row.get(1)?)))?.pop().unwrap_or_default())
    }

    pub fn set_shelf(&self, conversation: &str, (pinned, archived): (bool, bool)) -> Result<()> {
        let sql = "UPDATE conversations SET pinned = ?2, archived = ?3 WHERE id = ?1";
        self.change(sql, params![conversation, pinned, archived]).map(drop)
    }

    /// The ids of those in which an action waits for the user.
    pub fn undecided_conversations(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT conversation FROM actions WHERE state = 'pending' AND consent IS NULL";
        self.rows(sql, [], |row| row.get(0))
    }

    /// Each draft's conversation and text.
    pub fn drafts(&self) -> Result<Vec<(Option<String>, String)>> {
        self.rows("SELECT conversation, text FROM drafts ORDER BY conversation", [], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })
    }

    pub fn draft(&self, conversation: Option<&str>) -> Result<Option<String>> {
        Ok(self.rows("SELECT text FROM drafts WHERE conversation IS ?", [conversation], |row| row.get(0))?.pop())
    }

    /// An empty text removes the draft.
    pub fn set_draft(&self, conversation: Option<&str>, text: &str) -> Result<()> {
        self.change("DELETE FROM drafts WHERE conversation IS ?", [conversation])?;
        self.change("INSERT INTO drafts SELECT ?1, ?2 WHERE ?2 != ''", params![conversation, text]).map(drop)
    }

    pub fn make_private(&self, conversation: &str) -> Result<()> {
        self.change("UPDATE conversations SET private = 1 WHERE id = ?", [conversation]).map(drop)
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
