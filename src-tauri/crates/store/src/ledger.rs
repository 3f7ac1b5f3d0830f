//! The ledger. A call is entered before it is made, at the most that it can cost, and corrected afterwards.

use rusqlite::{Row, params};

use crate::{EventId, Millis, Result, Tx, word_enum};

/// Billionths of a dollar.
pub type Nanos = i64;

word_enum! {
    /// Where an amount comes from.
    CostBasis {
        /// The provider stated it.
        Reported = "reported",
        /// The provider's token counts at a known price.
        Priced = "priced",
        /// The provider never said what was used, so it is taken to be more than is likely.
        Cautious = "cautious",
        /// The price is unknown, and the amount is not counted.
        Unpriced = "unpriced",
        /// It ran on the user's own machine, or was turned away.
        Free = "free",
    }
}

#[derive(Debug, Clone)]
pub struct NewHold<'a> {
    pub conversation: &'a str,
    pub turn: EventId,
    pub job: Option<&'a str>,
    pub provider: &'a str,
    pub model: &'a str,
    pub is_local: bool,
    pub time: Millis,
    pub day: &'a str,
    pub most: Charge,
    pub fixed_nanos: Nanos,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Charge {
    pub basis: CostBasis,
    pub nanos: Nanos,
    pub input: u32,
    pub cached: u32,
    pub output: u32,
    pub baseline: Option<(String, Nanos)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct OpenHold {
    pub id: i64,
    pub conversation: String,
    pub time: Millis,
    pub most: Charge,
    pub fixed_nanos: Nanos,
}

/// Which rows to add up.
#[derive(Debug, Clone, Copy)]
pub enum Span<'a> {
    Turn(&'a str, EventId),
    Conversation(&'a str),
    /// From this day on.
    Since(&'a str),
    JobSince(&'a str, &'a str),
}

#[derive(Debug, Clone, Copy)]
pub enum Grouping {
    None,
    Day,
    Model,
    Baseline,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Totals {
    /// The day, model or baseline that these rows share.
    pub group: String,
    /// Model calls; searches are not counted.
    pub calls: u32,
    pub local_calls: u32,
    pub cautious_calls: u32,
    pub unpriced_calls: u32,
    pub input: i64,
    pub cached: i64,
    pub output: i64,
    /// Holds included.
    pub nanos: Nanos,
    pub held_nanos: Nanos,
    pub reported_nanos: Nanos,
    pub baseline_nanos: Nanos,
}

fn read_totals(row: &Row) -> rusqlite::Result<Totals> {
    Ok(Totals {
        group: row.get(0)?,
        calls: row.get(1)?,
        local_calls: row.get(2)?,
        cautious_calls: row.get(3)?,
        unpriced_calls: row.get(4)?,
        input: row.get(5)?,
        cached: row.get(6)?,
        output: row.get(7)?,
        nanos: row.get(8)?,
        held_nanos: row.get(9)?,
        reported_nanos: row.get(10)?,
        baseline_nanos: row.get(11)?,
    })
}

impl Tx<'_> {
    pub fn hold(&self, hold: &NewHold) -> Result<OpenHold> {
        let NewHold { conversation, turn, job, provider, model, is_local, time, day, most, fixed_nanos } = hold.clone();
        let id = self.insert(
            "INSERT INTO ledger (conversation, turn, job, provider, model, is_local, time, day, is_held, basis, nanos, fixed_nanos, input, output)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?, ?, ?, ?)",
            params![conversation, turn, job, provider, model, is_local, time, day, most.basis, most.nanos, fixed_nanos, most.input, most.output],
        )?;
        Ok(OpenHold { id, conversation: conversation.to_owned(), time, most, fixed_nanos })
    }

    /// Returns whether the hold was still open.
    pub fn settle(&self, hold: i64, charge: &Charge) -> Result<bool> {
        let (baseline, baseline_nanos) = charge.baseline.clone().unzip();
        self.change(
            "UPDATE ledger SET is_held = 0, basis = ?2, nanos = ?3, input = ?4, cached = ?5, output = ?6, baseline = ?7, baseline_nanos = ?8
             WHERE id = ?1 AND is_held",
            params![hold, charge.basis, charge.nanos, charge.input, charge.cached, charge.output, baseline, baseline_nanos],
        )
    }

    pub fn open_holds(&self) -> Result<Vec<OpenHold>> {
        let sql = "SELECT id, conversation, time, basis, nanos, input, output, fixed_nanos FROM ledger INDEXED BY ledger_holds WHERE is_held";
        self.rows(sql, [], |row| {
            let most = Charge {
                basis: row.get(3)?,
                nanos: row.get(4)?,
                input: row.get(5)?,
                cached: 0,
                output: row.get(6)?,
                baseline: None,
            };
            Ok(OpenHold {
                id: row.get(0)?,
                conversation: row.get(1)?,
                time: row.get(2)?,
                most,
                fixed_nanos: row.get(7)?,
            })
        })
    }

    pub fn totals(&self, span: Span) -> Result<Totals> {
        Ok(self.grouped_totals(span, Grouping::None)?.pop().unwrap_or_default())
    }

    pub fn grouped_totals(&self, span: Span, grouping: Grouping) -> Result<Vec<Totals>> {
        let group = match grouping {
            Grouping::None => "''",
            Grouping::Day => "day",
            Grouping::Model => "iif(model = '', provider, model)",
            Grouping::Baseline => "coalesce(baseline, '')",
        };
        let query = |filter: &str| {
            format!(
                "SELECT {group}, sum(model != ''), sum(is_local), sum(basis = 'cautious' AND NOT is_held), sum(basis = 'unpriced'),
                        sum(input * (1 - is_held)), sum(cached), sum(output * (1 - is_held)), sum(nanos), sum(nanos * is_held),
                        sum(nanos * (basis = 'reported')), coalesce(sum(baseline_nanos), 0)
                 FROM ledger WHERE {filter} GROUP BY 1 ORDER BY 1"
            )
        };
        match span {
            Span::Turn(conversation, turn) => {
                self.rows(&query("conversation = ? AND turn = ?"), params![conversation, turn], read_totals)
            }
            Span::Conversation(conversation) => self.rows(&query("conversation = ?"), [conversation], read_totals),
            Span::Since(day) => self.rows(&query("day >= ?"), [day], read_totals),
            Span::JobSince(job, day) => self.rows(&query("job = ? AND day >= ?"), [job, day], read_totals),
        }
    }

    /// The latest turn of a conversation in which anything was called.
    pub fn last_paid_turn(&self, conversation: &str) -> Result<Option<EventId>> {
        Ok(self
            .rows("SELECT turn FROM ledger WHERE conversation = ? ORDER BY turn DESC LIMIT 1", [conversation], |row| {
                row.get(0)
            })?
            .pop())
    }
}
