//! Files that came with a message, and images that a tool returned.

use rusqlite::{Row, params};

use crate::{EventId, Millis, Result, Tx};

#[derive(Debug, Clone, PartialEq)]
pub struct AttachmentInfo {
    pub id: String,
    pub name: String,
    pub size: u64,
}

/// Where an attachment belongs.
pub struct AttachmentPlace {
    pub id: String,
    pub conversation: String,
    pub message_time: Option<Millis>,
}

fn read(row: &Row) -> rusqlite::Result<AttachmentInfo> {
    Ok(AttachmentInfo { id: row.get(0)?, name: row.get(1)?, size: row.get::<_, u32>(2)?.into() })
}

impl Tx<'_> {
    /// With `is_unsent`, it goes along with the conversation's next message.
    pub fn add_attachment(
        &self,
        id: &str,
        conversation: &str,
        name: &str,
        bytes: &[u8],
        is_unsent: bool,
    ) -> Result<AttachmentInfo> {
        self.change("INSERT INTO attachment_contents VALUES (?, ?, ?)", params![id, name, bytes])?;
        self.change(
            "INSERT INTO attachments (id, conversation, unsent) VALUES (?, ?, ?)",
            params![id, conversation, is_unsent],
        )?;
        Ok(AttachmentInfo { id: id.to_owned(), name: name.to_owned(), size: bytes.len() as u64 })
    }

    fn attachments_where(&self, condition: &str, params: impl rusqlite::Params) -> Result<Vec<AttachmentInfo>> {
        let sql = format!(
            "SELECT id, name, length(bytes) FROM attachments a JOIN attachment_contents USING (id) WHERE {condition} ORDER BY a.rowid"
        );
        self.rows(&sql, params, read)
    }

    pub fn unsent_attachments(&self, conversation: &str) -> Result<Vec<AttachmentInfo>> {
        self.attachments_where("conversation = ? AND unsent AND queued IS NULL", [conversation])
    }

    pub fn attachments_of(&self, message: EventId) -> Result<Vec<AttachmentInfo>> {
        self.attachments_where("message = ?", [message])
    }

    /// Its name and bytes.
    pub fn attachment(&self, id: &str) -> Result<Option<(String, Vec<u8>)>> {
        let sql = "SELECT name, bytes FROM attachment_contents WHERE id = ?";
        Ok(self.rows(sql, [id], |row| Ok((row.get(0)?, row.get(1)?)))?.pop())
    }

    /// Those of one conversation or, with `None`, all.
    pub fn attachment_places(&self, conversation: Option<&str>) -> Result<Vec<AttachmentPlace>> {
        let sql = "SELECT a.id, a.conversation, e.time FROM attachments a LEFT JOIN events e ON e.id = a.message
                   WHERE ?1 IS NULL OR a.conversation = ?1 ORDER BY a.rowid";
        self.rows(sql, [conversation], |row| {
            Ok(AttachmentPlace { id: row.get(0)?, conversation: row.get(1)?, message_time: row.get(2)? })
        })
    }

    /// Puts a file in its place, unless it is there already or the message is erased or missing.
    pub fn restore_attachment(&self, place: &AttachmentPlace, name: &str, bytes: &[u8]) -> Result<()> {
        let sql = "SELECT id FROM events WHERE conversation = ? AND kind = 'user' AND time = ? AND body IS NOT NULL";
        let found: Option<EventId> =
            self.rows(sql, params![place.conversation, place.message_time], |row| row.get(0))?.pop();
        if place.message_time.is_some() && found.is_none() {
            return Ok(());
        }
        self.change("INSERT OR IGNORE INTO attachment_contents VALUES (?, ?, ?)", params![place.id, name, bytes])?;
        let sql = "INSERT INTO attachments (id, conversation, unsent, message) SELECT ?1, ?2, 0, ?3
                   WHERE NOT EXISTS (SELECT 1 FROM attachments WHERE id = ?1 AND conversation = ?2 AND message IS ?3)";
        self.change(sql, params![place.id, place.conversation, found]).map(drop)
    }

    /// Gives a fork the files of the messages that it copied, and the tools' images.
    pub fn share_attachments(&self, from: &str, fork: &str) -> Result<()> {
        let sql = "INSERT INTO attachments (id, conversation, unsent, message)
                   SELECT DISTINCT a.id, ?2, 0, copy.id FROM attachments a LEFT JOIN events e ON e.id = a.message
                   LEFT JOIN events copy ON copy.conversation = ?2 AND copy.kind = 'user' AND copy.time = e.time
                   WHERE a.conversation = ?1 AND NOT a.unsent AND (a.message IS NULL OR copy.id IS NOT NULL)";
        self.change(sql, [from, fork]).map(drop)
    }

    /// Has a message's files go along with the next one too.
    pub fn attach_again(&self, message: EventId) -> Result<()> {
        let sql = "INSERT INTO attachments (id, conversation, unsent) SELECT id, conversation, 1 FROM attachments a
                   WHERE message = ? AND NOT EXISTS (SELECT 1 FROM attachments WHERE id = a.id AND conversation = a.conversation AND unsent)";
        self.change(sql, [message]).map(drop)
    }

    pub fn drop_unsent_attachment(&self, id: &str) -> Result<()> {
        self.change("DELETE FROM attachments WHERE id = ? AND unsent", [id]).map(drop)
    }

    /// If the message is taken out of the queue, they wait for the next one again.
    pub fn queue_attachments(&self, conversation: &str, queued: i64) -> Result<()> {
        let sql = "UPDATE attachments SET queued = ?2 WHERE conversation = ?1 AND unsent AND queued IS NULL";
        self.change(sql, params![conversation, queued]).map(drop)
    }

    pub fn send_attachments(&self, queued: i64, message: EventId) -> Result<()> {
        self.change("UPDATE attachments SET message = ?2, unsent = 0 WHERE queued = ?1", [queued, message]).map(drop)
    }
}
