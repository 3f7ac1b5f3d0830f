//! The inverted index. It only says which messages hold a term: the assistant makes the terms and does the ranking.

use rusqlite::{Params, params};

use crate::{EventId, Result, StoredEvent, Tx, events};

/// How many places to either side of a message can only belong to its own conversation.
pub const NEIGHBOUR_REACH: i64 = 2;
/// A rowid's low bits hold the length, so that ranking needs no look-up for each match.
const LENGTH_BITS: u32 = 5;
const LONGEST: i64 = (1 << LENGTH_BITS) - 1;

/// A message in the index. Later ones are greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting(i64);

impl Posting {
    fn new(place: i64, words: usize) -> Self {
        Self(place << LENGTH_BITS | ((2.0 * (words as f32).log2()).round() as i64).clamp(0, LONGEST))
    }

    pub fn place(self) -> i64 {
        self.0 >> LENGTH_BITS
    }

    /// Its length, to within a fifth.
    pub fn words(self) -> f32 {
        ((self.0 & LONGEST) as f32 / 2.0).exp2()
    }
}

/// What a message must hold. Lists are never empty.
#[derive(Debug, Clone)]
pub enum Holding<'a> {
    Term(&'a str),
    Prefix(&'a str),
    Any(Vec<Holding<'a>>),
    All(Vec<Holding<'a>>),
}

impl Holding<'_> {
    fn expression(&self) -> String {
        let joined = |parts: &[Self], operator| {
            format!("({})", parts.iter().map(Self::expression).collect::<Vec<_>>().join(operator))
        };
        match self {
            Self::Term(term) => format!("\"{}\"", term.replace('"', "\"\"")),
            Self::Prefix(start) => Self::Term(start).expression() + "*",
            Self::Any(parts) => joined(parts, " OR "),
            Self::All(parts) => joined(parts, " AND "),
        }
    }
}

impl Tx<'_> {
    /// `terms` are separated by spaces, and hold no ASCII but lower-case letters and digits.
    pub fn index_message(&self, conversation: &str, event: EventId, terms: &str, words: usize) -> Result<()> {
        let sql = "SELECT place, conversation = ? FROM messages JOIN events ON id = event ORDER BY place DESC LIMIT 1";
        let (last, follows): (i64, bool) =
            self.rows(sql, [conversation], |row| Ok((row.get(0)?, row.get(1)?)))?.pop().unwrap_or((0, true));
        let place = last + 1 + if follows { 0 } else { NEIGHBOUR_REACH };
        self.change("INSERT INTO messages VALUES (?, ?)", [place, event])?;
        let sql = "INSERT INTO message_terms (rowid, terms) VALUES (?, ?)";
        self.change(sql, params![Posting::new(place, words).0, terms]).map(drop)
    }

    pub fn last_place(&self) -> Result<i64> {
        Ok(self.rows("SELECT coalesce(max(place), 0) FROM messages", [], |row| row.get(0))?.pop().unwrap_or(0))
    }

    /// Latest first.
    pub fn postings(&self, holding: &Holding, limit: u32) -> Result<Vec<Posting>> {
        let sql = "SELECT rowid FROM message_terms WHERE message_terms MATCH ? ORDER BY rowid DESC LIMIT ?";
        self.rows(sql, params![holding.expression(), limit], |row| row.get(0).map(Posting))
    }

    /// The message at a place, and the id of its conversation.
    pub fn message_at(&self, place: i64) -> Result<Option<(StoredEvent, String)>> {
        let sql = "SELECT id, parent, version, kind, trust, time, body, conversation
                   FROM messages JOIN events ON id = event WHERE place = ?";
        Ok(self.rows(sql, [place], |row| Ok((events::read(row)?, row.get("conversation")?)))?.pop())
    }

    /// Takes out the events for which `condition` holds.
    pub(crate) fn unindex(&self, condition: &str, params: impl Params) -> Result<()> {
        let sql = format!("SELECT place FROM events JOIN messages ON event = id WHERE {condition} ORDER BY place");
        for place in self.rows(&sql, params, |row| row.get::<_, i64>(0))? {
            let Posting(first) = Posting::new(place, 0);
            self.change("DELETE FROM message_terms WHERE rowid BETWEEN ? AND ?", [first, first + LONGEST])?;
            self.change("DELETE FROM messages WHERE place = ?", [place])?;
        }
        Ok(())
    }
}
