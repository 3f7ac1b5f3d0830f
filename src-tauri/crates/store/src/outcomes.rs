//! What routing learns from, and its digest of that.

use rusqlite::params;

use crate::{EventId, Result, Tx};

impl Tx<'_> {
    pub fn outcome(&self, reply: EventId, signal: &str) -> Result<Option<String>> {
        let sql = "SELECT body FROM outcomes WHERE reply = ? AND signal = ?";
        Ok(self.rows(sql, params![reply, signal], |row| row.get(0))?.pop())
    }

    pub fn set_outcome(&self, reply: EventId, signal: &str, body: Option<&str>) -> Result<()> {
        let changed = match body {
            Some(body) => self
                .change("REPLACE INTO outcomes (reply, signal, body) VALUES (?, ?, ?)", params![reply, signal, body]),
            None => self.change("DELETE FROM outcomes WHERE reply = ? AND signal = ?", params![reply, signal]),
        };
        changed.map(drop)
    }

    /// Oldest first.
    pub fn outcomes(&self) -> Result<Vec<String>> {
        self.rows("SELECT body FROM outcomes ORDER BY id", [], |row| row.get(0))
    }

    pub fn router_state(&self) -> Result<Option<Vec<u8>>> {
        Ok(self.rows("SELECT state FROM router", [], |row| row.get(0))?.pop())
    }

    pub fn set_router_state(&self, state: &[u8]) -> Result<()> {
        self.change("REPLACE INTO router VALUES (1, ?)", [state]).map(drop)
    }
}
