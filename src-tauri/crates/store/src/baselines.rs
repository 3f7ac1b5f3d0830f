//! The snapshot that each file of a workspace had when it was last looked at.

use std::collections::HashMap;

use rusqlite::params;

use crate::{Result, Tx};

#[derive(Debug, Clone, PartialEq)]
pub struct KnownFile {
    /// Differs whenever the file may differ.
    pub stamp: i64,
    /// `None` if it was not kept.
    pub hash: Option<String>,
}

impl Tx<'_> {
    /// By the bytes of each relative path.
    pub fn baseline(&self, workspace: &str) -> Result<HashMap<Vec<u8>, KnownFile>> {
        let sql = "SELECT path, stamp, hash FROM baselines WHERE workspace = ?";
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, KnownFile { stamp: row.get(1)?, hash: row.get(2)? }));
        Ok(self.rows(sql, [workspace], read)?.into_iter().collect())
    }

    /// How many of its files were not kept, or `None` if the workspace has no baseline.
    pub fn unkept_in_baseline(&self, workspace: &str) -> Result<Option<u32>> {
        let sql =
            "SELECT (SELECT count(*) FROM baselines INDEXED BY baselines_by_hash WHERE hash IS NULL AND workspace = ?1)
                   FROM baselines WHERE workspace = ?1 LIMIT 1";
        Ok(self.rows(sql, [workspace], |row| row.get(0))?.pop())
    }

    pub fn set_baseline(&self, workspace: &str, path: &[u8], file: Option<&KnownFile>) -> Result<()> {
        let changed = match file {
            Some(file) => self
                .change("REPLACE INTO baselines VALUES (?, ?, ?, ?)", params![workspace, path, file.stamp, file.hash]),
            None => self.change("DELETE FROM baselines WHERE workspace = ? AND path = ?", params![workspace, path]),
        };
        changed.map(drop)
    }

    pub fn forget_baseline(&self, workspace: &str) -> Result<()> {
        self.change("DELETE FROM baselines WHERE workspace = ?", [workspace]).map(drop)
    }
}
