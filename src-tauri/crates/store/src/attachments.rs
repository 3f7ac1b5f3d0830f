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
        let sql = "INSERT INTO attachments (id, conversation, name, unsent) VALUES (?, ?, ?, ?)";
        self.change(sql, params![id, conversation, name, is_unsent])?;
        self.change("INSERT INTO attachment_contents VALUES (?, ?)", params![id, bytes])?;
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
        let sql = "SELECT name, bytes FROM attachments JOIN attachment_contents USING (id) WHERE id = ?";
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

    pub fn attach_to_message_at(&self, id: &str, time: Millis) -> Result<()> {
        let sql = "UPDATE attachments SET message = (SELECT min(e.id) FROM events e
                       WHERE e.conversation = attachments.conversation AND kind = 'user' AND time = ?2) WHERE id = ?1";
        self.change(sql, params![id, time]).map(drop)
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
