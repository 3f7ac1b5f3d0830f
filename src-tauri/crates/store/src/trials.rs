//! What was tried and how it went, and the plans that much of it comes from.

use rusqlite::params;

use crate::{EventId, Result, Tx};

impl Tx<'_> {
    /// Keeps only the newest `kept`.
    pub fn put_trial(
        &self,
        id: &str,
        conversation: Option<&str>,
        (lesson, terms): (&str, &str),
        body: &str,
        kept: u32,
    ) -> Result<()> {
        self.change("REPLACE INTO trials VALUES (?, ?, ?, ?, ?)", params![id, conversation, lesson, terms, body])?;
        let sql = "DELETE FROM trials WHERE rowid <= (SELECT rowid FROM trials ORDER BY rowid DESC LIMIT 1 OFFSET ?)";
        self.change(sql, [kept]).map(drop)
    }

    /// Those whose terms are wanted, newest first.
    pub fn trials(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
        let read = |row: &rusqlite::Row| wanted(row.get_ref(0)?.as_str()?).then(|| row.get(1)).transpose();
        Ok(self.rows("SELECT terms, body FROM trials ORDER BY rowid DESC", [], read)?.into_iter().flatten().collect())
    }

    pub fn has_trial(&self, id: &str) -> Result<bool> {
        Ok(!self.rows("SELECT 1 FROM trials WHERE id = ?", [id], |_| Ok(()))?.is_empty())
    }

    pub fn drop_trial(&self, id: &str) -> Result<()> {
        self.change("DELETE FROM trials WHERE id = ?", [id]).map(drop)
    }

    /// Returns whether there was one.
    pub fn forget_lesson(&self, lesson: &str) -> Result<bool> {
        self.change("DELETE FROM trials WHERE lesson = ?", [lesson])
    }

    /// The last `plan` event on the branch that ends at `head`. Without any, the branch is not walked.
    pub fn latest_plan(&self, conversation: &str, head: EventId) -> Result<Option<EventId>> {
        let sql = "WITH RECURSIVE branch AS (
                       SELECT id, parent, kind FROM events WHERE id = ?2
                           AND EXISTS (SELECT 1 FROM events INDEXED BY plan_events WHERE kind = 'plan' AND conversation = ?1)
                       UNION ALL
                       SELECT e.id, e.parent, e.kind FROM events e JOIN branch b ON e.id = b.parent WHERE b.kind != 'plan')
                   SELECT id FROM branch WHERE kind = 'plan'";
        Ok(self.rows(sql, params![conversation, head], |row| row.get(0))?.pop())
    }
}
