//! The action journal. Intent is recorded before the effect, and every change of state is a compare-and-swap
//! along the arrows of [`ActionState::may_become`], so nothing starts twice.

use rusqlite::{Row, params};

use crate::{ConversationLock, EventId, Millis, Result, Tx, word_enum};

word_enum! {
    ActionState {
        Pending = "pending",
        Running = "running",
        Done = "done",
        Failed = "failed",
        /// It was started, and nobody saw how it ended.
        Unknown = "unknown",
        Declined = "declined",
        /// What it was prepared against has changed, so it did nothing.
        Stale = "stale",
        Undone = "undone",
    }
}

impl ActionState {
    pub fn may_become(self, next: Self) -> bool {
        use ActionState::*;
        matches!(
            (self, next),
            (Pending, Running | Declined | Stale)
                | (Running, Done | Failed | Unknown | Stale)
                | (Done | Failed | Unknown, Undone)
                | (Undone, Done | Failed | Unknown)
        )
    }
}

word_enum! {
    /// Who let a pending action go ahead.
    Consent {
        User = "user",
        /// A default or a grant.
        Rule = "rule",
    }
}

pub struct NewAction<'a> {
    pub id: &'a str,
    /// The reply that proposed it, and which of its calls.
    pub call: Option<(EventId, u32)>,
    pub kind: &'a str,
    pub consent: Option<Consent>,
    pub fingerprint: Option<&'a str>,
    pub time: Millis,
    pub body: &'a str,
}

#[derive(Debug, Clone, PartialEq)]
pub struct JournalEntry {
    pub id: String,
    pub conversation: String,
    pub call: Option<(EventId, u32)>,
    pub kind: String,
    pub state: ActionState,
    pub consent: Option<Consent>,
    pub time: Millis,
    pub body: String,
    pub outcome: Option<String>,
    pub imported: bool,
}

pub(crate) fn read(row: &Row) -> rusqlite::Result<JournalEntry> {
    Ok(JournalEntry {
        id: row.get("id")?,
        conversation: row.get("conversation")?,
        call: row.get::<_, Option<EventId>>("reply")?.zip(row.get("call")?),
        kind: row.get("kind")?,
        state: row.get("state")?,
        consent: row.get("consent")?,
        time: row.get("time")?,
        body: row.get("body")?,
        outcome: row.get("outcome")?,
        imported: row.get("imported")?,
    })
}

impl Tx<'_> {
    pub fn stage(&self, lock: &ConversationLock, action: &NewAction) -> Result<()> {
        let NewAction { id, call, kind, consent, fingerprint, time, body } = action;
        let (reply, call) = call.unzip();
        self.change(
            "INSERT INTO actions (id, conversation, reply, call, kind, state, consent, fingerprint, time, body)
             VALUES (?, ?, ?, ?, ?, 'pending', ?, ?, ?, ?)",
            params![id, lock.conversation(), reply, call, kind, consent, fingerprint, time, body],
        )?;
        Ok(())
    }

    pub fn action(&self, id: &str) -> Result<Option<JournalEntry>> {
        Ok(self.rows("SELECT * FROM actions WHERE id = ?", [id], read)?.pop())
    }

    /// The journal of all conversations, newest first.
    pub fn actions(&self, limit: u32) -> Result<Vec<JournalEntry>> {
        self.rows("SELECT * FROM actions ORDER BY sequence DESC LIMIT ?", [limit], read)
    }

    /// A conversation's actions in one state, in the order of their calls.
    pub fn actions_in(&self, conversation: &str, state: ActionState) -> Result<Vec<JournalEntry>> {
        let sql = "SELECT * FROM actions WHERE conversation = ? AND state = ? ORDER BY reply, call, sequence";
        self.rows(sql, params![conversation, state], read)
    }

    /// The id and state of each of a conversation's actions, oldest first, without their bodies.
    pub fn action_states(&self, conversation: &str) -> Result<Vec<(String, ActionState)>> {
        let sql = "SELECT id, state FROM actions WHERE conversation = ? ORDER BY sequence";
        self.rows(sql, [conversation], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The finished actions of one kind, in all conversations.
    pub fn done_actions(&self, kind: &str) -> Result<Vec<JournalEntry>> {
        self.rows("SELECT * FROM actions WHERE kind = ? AND state = 'done' AND fingerprint IS NOT NULL", [kind], read)
    }

    pub fn has_pending_action(&self, conversation: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM actions WHERE conversation = ? AND state = 'pending' LIMIT 1";
        Ok(!self.rows(sql, [conversation], |_| Ok(()))?.is_empty())
    }

    pub fn conversations_with_pending_actions(&self) -> Result<Vec<String>> {
        self.rows("SELECT DISTINCT conversation FROM actions WHERE state = 'pending'", [], |row| row.get(0))
    }

    /// The latest action, in any conversation, that had or may have had this effect.
    pub fn earlier_effect(&self, fingerprint: &str) -> Result<Option<JournalEntry>> {
        let sql = "SELECT * FROM actions WHERE fingerprint = ? AND state IN ('running', 'done', 'unknown')
                   ORDER BY sequence DESC LIMIT 1";
        Ok(self.rows(sql, [fingerprint], read)?.pop())
    }

    /// Gives or withdraws consent to a pending action. Returns whether it was pending.
    pub fn set_consent(&self, lock: &ConversationLock, id: &str, consent: Option<Consent>) -> Result<bool> {
        self.change(
            "UPDATE actions SET consent = ? WHERE id = ? AND conversation = ? AND state = 'pending'",
            params![consent, id, lock.conversation()],
        )
    }

    /// Returns whether this call made the change. An action only starts running with consent.
    pub fn transition(
        &self,
        lock: &ConversationLock,
        id: &str,
        (from, to): (ActionState, ActionState),
        outcome: Option<&str>,
    ) -> Result<bool> {
        let sql = "UPDATE actions SET state = ?4, outcome = coalesce(?5, outcome)
                   WHERE id = ?1 AND conversation = ?2 AND state = ?3 AND (?4 != 'running' OR consent IS NOT NULL)";
        Ok(from.may_become(to) && self.change(sql, params![id, lock.conversation(), from, to, outcome])?)
    }
}
