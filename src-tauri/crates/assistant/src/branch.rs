//! A run of consecutive events, and the questions that the rest of the core asks of one.

use std::collections::HashMap;
use std::path::PathBuf;

use reins_store::{EventId, StoredEvent, Trust, Tx};

use crate::Result;
use crate::log::{COMPACTION_KIND, Compaction, Event, Halt, Logged, USER_KIND, decode, notes, steps};
use crate::question::Question;

/// The note that a resume leaves.
pub const RESUMED: &str = "Resumed the interrupted turn";

/// Oldest first.
#[derive(Debug, Default)]
pub struct Branch(pub Vec<Logged>);

impl TryFrom<StoredEvent> for Logged {
    type Error = crate::Problem;

    fn try_from(StoredEvent { id, parent, time, trust, body, kind, .. }: StoredEvent) -> Result<Self> {
        let erased = if kind == USER_KIND { Event::Erased } else { Event::Forgotten };
        Ok(Self { id, parent, time, trust, event: body.as_deref().map_or(Ok(erased), decode)? })
    }
}

impl Branch {
    pub fn load(tx: &Tx, head: Option<EventId>, limit: u32, stop_at: Option<&str>) -> Result<Self> {
        let stored = head.map(|head| tx.branch(head, limit, stop_at)).transpose()?.unwrap_or_default();
        stored.into_iter().map(Logged::try_from).collect::<Result<_>>().map(Self)
    }

    /// What the model still sees: everything since the last compaction, and the turns that it kept whole.
    pub fn live(tx: &Tx, head: Option<EventId>) -> Result<Self> {
        let mut branch = Self::load(tx, head, u32::MAX, Some(COMPACTION_KIND))?;
        let mut earlier = match branch.0.first() {
            Some(Logged { event: Event::Compacted(compaction), parent, .. }) => {
                Self::load(tx, *parent, compaction.kept as u32, None)?
            }
            // An erased summary counts for nothing.
            Some(Logged { parent: parent @ Some(_), .. }) => Self::live(tx, *parent)?,
            _ => return Ok(branch),
        };
        earlier.0.append(&mut branch.0);
        Ok(earlier)
    }

    /// Makes it what [`Self::live`] would load, after a compaction was appended.
    pub fn drop_summarized(&mut self) {
        if let Some(Logged { event: Event::Compacted(compaction), .. }) = self.0.last() {
            let summarized = self.0.len().saturating_sub(compaction.kept + 1);
            self.0.drain(..summarized);
        }
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Event> + use<'_> {
        self.0.iter().map(|logged| &logged.event)
    }

    pub fn latest_compaction(&self) -> Option<(Trust, &Compaction)> {
        self.0.iter().rev().find_map(|logged| {
            if let Event::Compacted(it) = &logged.event { Some((logged.trust, &**it)) } else { None }
        })
    }

    pub fn compaction(&self) -> Option<&Compaction> {
        self.latest_compaction().map(|(_, compaction)| compaction)
    }

    /// The conversations that this one was forked from.
    pub fn origins(&self) -> impl Iterator<Item = &str> {
        let carried = self.compaction().into_iter().flat_map(|earlier| &earlier.origins);
        carried
            .chain(self.events().filter_map(|event| if let Event::Forked { from } = event { Some(from) } else { None }))
            .map(String::as_str)
    }

    /// The hash of each file as the model last saw it.
    pub fn seen(&self) -> HashMap<PathBuf, String> {
        let carried = self.compaction().into_iter().flat_map(|earlier| &earlier.seen);
        carried.chain(steps(&self.0).flat_map(|step| &step.evidence.seen)).cloned().collect()
    }

    /// The user's last message and everything after it.
    pub fn last_turn(&self) -> &[Logged] {
        &self.0[self.0.iter().rposition(|logged| logged.event.is_from_user()).unwrap_or(0)..]
    }

    /// The answer in progress: from the message that opened it, or from the retry.
    pub fn this_answer(&self) -> &[Logged] {
        &self.0[self.0.iter().rposition(|logged| logged.event.opens_answer()).unwrap_or(0)..]
    }

    /// The last reply of the answer in progress, and everything after it.
    pub fn last_round(&self) -> &[Logged] {
        let answer = self.this_answer();
        &answer[answer.iter().rposition(|logged| matches!(logged.event, Event::Reply(_))).unwrap_or(answer.len())..]
    }

    pub fn halt(&self) -> Option<&Halt> {
        if let Event::Halt { reason, .. } = &self.last_move()?.event { Some(reason) } else { None }
    }

    pub fn question(&self) -> Option<&Question> {
        if let Halt::Asked(question) = self.halt()? { Some(question) } else { None }
    }

    /// Whether the last turn came to an end of any kind.
    pub fn has_ended(&self) -> bool {
        self.last_move().is_none() || self.is_answered() || self.is_withheld() || self.halt().is_some()
    }

    pub fn resumes(&self) -> u32 {
        notes(self.last_turn()).filter(|note| note.text == RESUMED).count() as u32
    }

    pub fn last_message(&self) -> &str {
        self.last_turn().first().and_then(|logged| logged.event.typed()).unwrap_or_default()
    }

    /// Names the answer in progress in the ledger: the message that opened it, or the retry.
    pub fn turn_id(&self) -> EventId {
        self.0.iter().rfind(|logged| logged.event.opens_answer()).map_or(0, |logged| logged.id)
    }

    /// The last event that moved the conversation on, as opposed to bookkeeping.
    pub fn last_move(&self) -> Option<&Logged> {
        self.0.iter().rfind(|logged| {
            logged.event.is_from_user()
                || matches!(
                    logged.event,
                    Event::Reply(_) | Event::Step(_) | Event::Halt { .. } | Event::Withheld { .. }
                )
        })
    }

    /// The user's own words. Imported messages only claim to be, so they are untrusted and left out.
    pub fn typed(&self) -> Vec<String> {
        let trusted = self.0.iter().filter(|logged| logged.trust == Trust::Trusted);
        trusted.filter_map(|logged| logged.event.typed()).map(str::to_owned).collect()
    }

    pub fn is_withheld(&self) -> bool {
        self.last_move().is_some_and(|logged| matches!(logged.event, Event::Withheld { .. }))
    }

    /// Whether a message or a retry still lacks the context that rides with it.
    pub fn needs_briefing(&self) -> bool {
        self.events()
            .rfind(|event| event.is_from_user() || matches!(event, Event::Context { .. }))
            .is_none_or(Event::opens_answer)
    }

    pub fn is_answered(&self) -> bool {
        self.last_move().is_some_and(|logged| matches!(&logged.event, Event::Reply(made) if made.is_answer()))
    }
}
