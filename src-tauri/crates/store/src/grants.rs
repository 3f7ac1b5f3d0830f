//! Standing permissions that the user gave.

use rusqlite::params;

use crate::{Millis, Result, Tx};

#[derive(Debug, Clone, PartialEq)]
pub struct StoredGrant {
    pub id: i64,
    /// `None` for a grant that holds in every conversation.
    pub conversation: Option<String>,
    pub body: String,
    pub time: Millis,
}

impl Tx<'_> {
    pub fn add_grant(&self, conversation: Option<&str>, body: &str, time: Millis) -> Result<()> {
        let sql = "INSERT INTO grants (conversation, body, time) SELECT ?1, ?2, ?3
                   WHERE NOT EXISTS (SELECT 1 FROM grants WHERE conversation IS ?1 AND body = ?2)";
        self.change(sql, params![conversation, body, time]).map(drop)
    }

    /// The grants that hold in one conversation, or with `None` all of them.
    pub fn grants(&self, conversation: Option<&str>) -> Result<Vec<StoredGrant>> {
        let sql = "SELECT id, conversation, body, time FROM grants
                   WHERE ?1 IS NULL OR conversation IS NULL OR conversation = ?1 ORDER BY id";
        self.rows(sql, [conversation], |row| {
            Ok(StoredGrant { id: row.get(0)?, conversation: row.get(1)?, body: row.get(2)?, time: row.get(3)? })
        })
    }

    pub fn revoke_grant(&self, id: i64) -> Result<bool> {
        self.change("DELETE FROM grants WHERE id = ?", [id])
    }
}
