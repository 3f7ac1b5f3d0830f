//! Facts about the user, and reminders.

use rusqlite::params;

use crate::{EventId, Millis, Result, Tx};

impl Tx<'_> {
    /// The facts that hold in one conversation, or with `None` all of them. Least recently saved first.
    pub fn facts(&self, conversation: Option<&str>) -> Result<Vec<String>> {
        let sql = "SELECT body FROM facts WHERE ?1 IS NULL OR conversation IS NULL OR conversation = ?1 ORDER BY rowid";
        self.rows(sql, [conversation], |row| row.get(0))
    }

    pub fn fact(&self, id: &str) -> Result<Option<String>> {
        Ok(self.rows("SELECT body FROM facts WHERE id = ?", [id], |row| row.get(0))?.pop())
    }

    pub fn put_fact(&self, id: &str, conversation: Option<&str>, body: &str) -> Result<()> {
        self.change("REPLACE INTO facts VALUES (?, ?, ?)", params![id, conversation, body]).map(drop)
    }

    /// Deletes a fact, and erases every `memory` event that told a model of it. Returns whether it existed.
    pub fn forget_fact(&self, id: &str) -> Result<bool> {
        self.change("UPDATE events SET body = NULL WHERE kind = 'memory' AND instr(body, json_quote(?))", [id])?;
        self.change("DELETE FROM facts WHERE id = ?", [id])
    }

    /// Takes out of the facts what they quote from one message or, with `None`, from a whole conversation.
    pub fn unquote_facts(&self, conversation: &str, message: Option<EventId>) -> Result<()> {
        let sql = "UPDATE facts SET body = json_set(body, '$.quote', NULL, '$.message', NULL)
                   WHERE body ->> 'conversation' = ?1 AND (?2 IS NULL OR body ->> 'message' = ?2)";
        self.change(sql, params![conversation, message]).map(drop)
    }

    /// Erases a conversation's summaries and what was learned from it, which may repeat a message that is being erased.
    pub fn erase_summaries(&self, conversation: &str) -> Result<()> {
        self.change("DELETE FROM trials WHERE conversation = ?", [conversation])?;
        self.change("UPDATE events SET body = NULL WHERE conversation = ? AND kind = 'compaction'", [conversation])
            .map(drop)
    }

    /// Soonest first.
    pub fn reminders(&self) -> Result<Vec<String>> {
        self.rows("SELECT body FROM reminders ORDER BY due IS NULL, due, id", [], |row| row.get(0))
    }

    pub fn reminder(&self, id: &str) -> Result<Option<String>> {
        Ok(self.rows("SELECT body FROM reminders WHERE id = ?", [id], |row| row.get(0))?.pop())
    }

    pub fn reminders_due(&self, by: Millis) -> Result<Vec<String>> {
        self.rows("SELECT body FROM reminders WHERE due <= ? ORDER BY due", [by], |row| row.get(0))
    }

    pub fn put_reminder(&self, id: &str, due: Option<Millis>, body: &str) -> Result<()> {
        self.change("REPLACE INTO reminders VALUES (?, ?, ?)", params![id, due, body]).map(drop)
    }

    pub fn delete_reminder(&self, id: &str) -> Result<bool> {
        self.change("DELETE FROM reminders WHERE id = ?", [id])
    }
}
