//! The log. Each event names its parent, so moving a conversation's head makes a branch and loses nothing.

use std::collections::HashMap;

use rusqlite::{Row, params};

use crate::{Conversation, ConversationLock, Millis, Result, Tx, word_enum};

pub type EventId = i64;

word_enum! {
    Trust {
        /// What the user typed or set, and what was made from that alone.
        Trusted = "trusted",
        Untrusted = "untrusted",
    }
}

pub struct NewEvent<'a> {
    pub version: u32,
    pub kind: &'a str,
    pub trust: Trust,
    pub time: Millis,
    pub body: Option<&'a str>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StoredEvent {
    pub id: EventId,
    pub parent: Option<EventId>,
    pub version: u32,
    pub kind: String,
    pub trust: Trust,
    pub time: Millis,
    /// `None` once erased.
    pub body: Option<String>,
}

/// The way from an event to the end of its branch.
#[derive(Debug, Clone, PartialEq)]
pub struct Onward {
    /// The event itself, then those after it.
    pub events: Vec<EventId>,
    /// Whether the head is elsewhere. The way then leads to the event's latest descendant.
    pub is_abandoned: bool,
}

pub(crate) fn read(row: &Row) -> rusqlite::Result<StoredEvent> {
    Ok(StoredEvent {
        id: row.get(0)?,
        parent: row.get(1)?,
        version: row.get(2)?,
        kind: row.get(3)?,
        trust: row.get(4)?,
        time: row.get(5)?,
        body: row.get(6)?,
    })
}

impl Tx<'_> {
    /// Adds an event after the head and makes it the head. A message brings its conversation out of the archive.
    pub fn append(&self, lock: &ConversationLock, event: &NewEvent) -> Result<EventId> {
        let id = self.insert(
            "INSERT INTO events (conversation, parent, version, kind, trust, time, body)
             VALUES (?1, (SELECT head FROM conversations WHERE id = ?1), ?2, ?3, ?4, ?5, ?6)",
            params![lock.conversation(), event.version, event.kind, event.trust, event.time, event.body],
        )?;
        self.change(
            "UPDATE conversations
             SET head = ?2, updated = ?3, trust = iif(?4 = 'untrusted', ?4, trust), archived = archived AND ?5 != 'user'
             WHERE id = ?1",
            params![lock.conversation(), id, event.time, event.trust, event.kind],
        )?;
        Ok(id)
    }

    pub fn move_head(&self, lock: &ConversationLock, head: Option<EventId>) -> Result<()> {
        self.change("UPDATE conversations SET head = ?2 WHERE id = ?1", params![lock.conversation(), head]).map(drop)
    }

    /// The branch that ends at `head`, oldest first. It reaches back `limit` events at most, and no further than
    /// the nearest event of kind `stop_at`.
    pub fn branch(&self, head: EventId, limit: u32, stop_at: Option<&str>) -> Result<Vec<StoredEvent>> {
        let sql = "WITH RECURSIVE branch AS (
                       SELECT id, parent, version, kind, trust, time, body FROM events WHERE id = ?1
                       UNION ALL
                       SELECT e.id, e.parent, e.version, e.kind, e.trust, e.time, e.body
                       FROM events e JOIN branch b ON e.id = b.parent WHERE b.kind IS NOT ?3
                       LIMIT ?2)
                   SELECT * FROM branch";
        let mut events = self.rows(sql, params![head, limit, stop_at], read)?;
        events.reverse();
        Ok(events)
    }

    /// `None` if the conversation has no such event.
    pub fn onward(&self, conversation: &Conversation, from: EventId) -> Result<Option<Onward>> {
        let sql = "SELECT id, parent FROM events WHERE conversation = ? AND id >= ? ORDER BY id";
        let (mut parents, mut latest): (HashMap<EventId, Option<EventId>>, _) = Default::default();
        for (id, parent) in self.rows(sql, params![conversation.id, from], |row| Ok((row.get(0)?, row.get(1)?)))? {
            if id == from || Option::is_some_and(parent, |parent| parents.contains_key(&parent)) {
                parents.insert(id, parent.filter(|_| id != from));
                latest = Some(id);
            }
        }
        let head = conversation.head.filter(|head| parents.contains_key(head));
        let mut events: Vec<EventId> = std::iter::successors(head.or(latest), |id| *parents.get(id)?).collect();
        events.reverse();
        Ok(latest.map(|_| Onward { events, is_abandoned: head.is_none() }))
    }

    /// The id and kind of each event that directly follows `parent`, oldest first.
    pub fn children(&self, conversation: &str, parent: Option<EventId>) -> Result<Vec<(EventId, String)>> {
        let sql = "SELECT id, kind FROM events INDEXED BY events_by_parent
                   WHERE parent IS ? AND conversation = ? ORDER BY id";
        self.rows(sql, params![parent, conversation], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// How many messages lead up to an event, if that was noted.
    pub fn tally(&self, event: EventId) -> Result<Option<u32>> {
        Ok(self.rows("SELECT messages FROM tallies WHERE event = ?", [event], |row| row.get(0))?.pop())
    }

    pub fn set_tally(&self, event: EventId, messages: u32) -> Result<()> {
        self.change("INSERT OR REPLACE INTO tallies VALUES (?, ?)", params![event, messages]).map(drop)
    }

    /// Erases an event's content and keeps its place. Returns whether the conversation has such an event.
    pub fn erase_event(&self, lock: &ConversationLock, id: EventId, kind: &str) -> Result<bool> {
        let (condition, params) = ("id = ? AND conversation = ? AND kind = ?", params![id, lock.conversation(), kind]);
        self.unindex(condition, params)?;
        self.change(&format!("UPDATE events SET body = NULL WHERE {condition}"), params)
    }
}
