//! File contents kept for undo, named by their hash.

use rusqlite::params;

use crate::{Millis, Result, Tx};

/// How long a snapshot is safe from pruning before any action names it.
const STAGING_GRACE: Millis = 3_600_000;

#[derive(Debug, Clone, Copy)]
pub struct SnapshotLimits {
    pub bytes: u64,
    pub age: Millis,
}

pub fn content_hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

impl Tx<'_> {
    /// Returns the hash that names it.
    pub fn keep_snapshot(&self, bytes: &[u8], time: Millis) -> Result<String> {
        let hash = content_hash(bytes);
        if !self.touch_snapshot(&hash, time)? {
            self.change("INSERT INTO snapshots VALUES (?, ?, ?)", params![hash, bytes.len() as i64, time])?;
            self.change("INSERT INTO snapshot_contents VALUES (?, ?)", params![hash, bytes])?;
        }
        Ok(hash)
    }

    fn touch_snapshot(&self, hash: &str, time: Millis) -> Result<bool> {
        self.change("UPDATE snapshots SET used = ?2 WHERE hash = ?1", params![hash, time])
    }

    /// `None` when it was pruned or is damaged.
    pub fn snapshot(&self, hash: &str) -> Result<Option<Vec<u8>>> {
        let mut found: Vec<Vec<u8>> =
            self.rows("SELECT bytes FROM snapshot_contents WHERE hash = ?", [hash], |row| row.get(0))?;
        Ok(found.pop().filter(|bytes| content_hash(bytes) == hash))
    }

    pub fn has_snapshot(&self, hash: &str) -> Result<bool> {
        Ok(!self.rows("SELECT 1 FROM snapshots WHERE hash = ?", [hash], |_| Ok(()))?.is_empty())
    }

    pub fn use_snapshot(&self, action: &str, hash: &str, time: Millis) -> Result<()> {
        self.touch_snapshot(hash, time)?;
        self.change("INSERT OR IGNORE INTO snapshot_uses VALUES (?, ?)", [action, hash]).map(drop)
    }

    pub fn snapshot_bytes(&self) -> Result<u64> {
        let total: Vec<i64> = self.rows("SELECT coalesce(sum(size), 0) FROM snapshots", [], |row| row.get(0))?;
        Ok(total.iter().sum::<i64>() as u64)
    }

    /// Drops the oldest snapshots until the limits hold, sparing those of unfinished actions.
    pub fn prune_snapshots(&self, limits: SnapshotLimits, now: Millis) -> Result<()> {
        // Ranking a large workspace's snapshots is slow, and there is rarely anything to drop.
        let expired = self.rows("SELECT 1 FROM snapshots WHERE used < ? LIMIT 1", [now - limits.age], |_| Ok(()))?;
        if expired.is_empty() && self.snapshot_bytes()? <= limits.bytes {
            return Ok(());
        }
        let sql = "DELETE FROM snapshots WHERE hash IN (
                       SELECT hash FROM (SELECT *, sum(size) OVER (ORDER BY used DESC, hash) AS total FROM snapshots) s
                       WHERE (total > ?1 OR used < ?2) AND used < ?3 AND NOT EXISTS (
                           SELECT 1 FROM snapshot_uses u JOIN actions a ON a.id = u.action
                           WHERE u.hash = s.hash AND a.state IN ('pending', 'running')))";
        self.change(sql, params![limits.bytes as i64, now - limits.age, now - STAGING_GRACE]).map(drop)
    }

    pub(crate) fn delete_snapshots_only_of(&self, conversation: &str) -> Result<()> {
        let sql = "DELETE FROM snapshots WHERE hash IN (
                       SELECT hash FROM snapshot_uses JOIN actions ON id = action WHERE conversation = ?1
                       EXCEPT SELECT hash FROM snapshot_uses JOIN actions ON id = action WHERE conversation != ?1)";
        self.change(sql, [conversation]).map(drop)
    }
}
