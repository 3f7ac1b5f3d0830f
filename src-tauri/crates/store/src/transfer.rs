//! Whole conversations, going out and coming in. What comes in through here is untrusted and can never run.

use rusqlite::params;

use crate::{
    ActionState, EventId, JournalEntry, Millis, NewEvent, Result, StoreError, StoredEvent, Tx, events, journal,
};

impl Tx<'_> {
    /// Every listed conversation, the one changed longest ago first.
    pub fn conversation_ids(&self) -> Result<Vec<String>> {
        self.rows("SELECT id FROM conversations WHERE title != '' ORDER BY updated, id", [], |row| row.get(0))
    }

    /// The events of all of a conversation's branches, each after its parent.
    pub fn all_events(&self, conversation: &str) -> Result<Vec<StoredEvent>> {
        let sql = "SELECT id, parent, version, kind, trust, time, body FROM events WHERE conversation = ? ORDER BY id";
        self.rows(sql, [conversation], events::read)
    }

    pub fn all_actions(&self, conversation: &str) -> Result<Vec<JournalEntry>> {
        self.rows("SELECT * FROM actions WHERE conversation = ? ORDER BY sequence", [conversation], journal::read)
    }

    /// Adds an event under any parent and leaves the head alone. It is untrusted, whatever `event` says.
    pub fn import_event(&self, conversation: &str, parent: Option<EventId>, event: &NewEvent) -> Result<EventId> {
        self.insert(
            "INSERT INTO events (conversation, parent, version, kind, trust, time, body)
             VALUES (?, ?, ?, ?, 'untrusted', ?, ?)",
            params![conversation, parent, event.version, event.kind, event.time, event.body],
        )
    }

    /// Ends an import into a conversation that is new, or that nobody owns.
    pub fn finish_import(&self, conversation: &str, head: Option<EventId>, updated: Millis) -> Result<()> {
        let sql = "UPDATE conversations SET head = ?2, updated = max(updated, ?3), trust = 'untrusted' WHERE id = ?1";
        self.change(sql, params![conversation, head, updated]).map(drop)
    }

    /// Records an action that has ended. It gets no consent and no fingerprint, so nothing counts it as an earlier
    /// effect. It can update an earlier import of itself, and never an action that was staged here.
    pub fn import_action(&self, entry: &JournalEntry) -> Result<()> {
        let JournalEntry { id, conversation, call, kind, state, time, body, outcome, .. } = entry;
        if matches!(state, ActionState::Pending | ActionState::Running) {
            return Err(StoreError::Other(format!("the imported action {id} has not ended")));
        }
        let (reply, call) = call.unzip();
        self.change(
            "INSERT INTO actions (id, conversation, reply, call, kind, state, time, body, outcome, imported)
             VALUES (?, ?2, ?, ?, ?, ?6, ?, ?, ?9, 1)
             ON CONFLICT (id) DO UPDATE SET state = ?6, outcome = ?9 WHERE imported AND conversation = ?2",
            params![id, conversation, reply, call, kind, state, time, body, outcome],
        )?;
        Ok(())
    }
}
