//! Messages that the user has sent and no turn has taken up yet. Every message passes through here, so it is
//! on disk before anything else happens.

use rusqlite::params;

use crate::{Millis, Result, Tx};

#[derive(Debug, Clone, PartialEq)]
pub struct QueuedMessage {
    pub id: i64,
    pub text: String,
    pub time: Millis,
}

impl Tx<'_> {
    pub fn enqueue(&self, conversation: &str, text: &str, time: Millis) -> Result<i64> {
        self.insert("INSERT INTO queue (conversation, text, time) VALUES (?, ?, ?)", params![conversation, text, time])
    }

    pub fn queued(&self, conversation: &str) -> Result<Vec<QueuedMessage>> {
        self.rows("SELECT id, text, time FROM queue WHERE conversation = ? ORDER BY id", [conversation], |row| {
            Ok(QueuedMessage { id: row.get(0)?, text: row.get(1)?, time: row.get(2)? })
        })
    }

    /// Returns whether the message was still queued.
    pub fn dequeue(&self, id: i64) -> Result<bool> {
        self.change("DELETE FROM queue WHERE id = ?", [id])
    }
}
