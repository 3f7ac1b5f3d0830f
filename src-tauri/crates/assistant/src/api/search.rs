//! Searching conversations, and opening one at a hit.

use super::Assistant;
use super::conversations::PAGE_EVENTS;
use crate::search::{self, Query};
use crate::view::{Id, PageView, SearchHit};
use crate::{Problem, ProblemCode, Result, core};

const MAX_HITS: u32 = 1_000;

impl Assistant {
    /// The messages that match best, of all conversations; at most 1,000. It is empty when nothing matches.
    pub fn search(&self, query: &str, limit: u32) -> Result<Vec<SearchHit>> {
        self.hits(&Query::new(query), limit)
    }

    /// As [`search`](Self::search), but the last word may be unfinished.
    pub fn search_as_typed(&self, query: &str, limit: u32) -> Result<Vec<SearchHit>> {
        self.hits(&Query::being_typed(query), limit)
    }

    fn hits(&self, query: &Query, limit: u32) -> Result<Vec<SearchHit>> {
        self.core.store.read(|tx| search::hits(tx, query, limit.min(MAX_HITS) as usize))
    }

    /// The page around an entry. Page back with [`view`](Self::view), and on with [`view_later`](Self::view_later).
    pub fn view_at(&self, conversation: &str, entry: Id) -> Result<PageView> {
        self.page_from(conversation, entry, PAGE_EVENTS / 2)
    }

    /// Given a page's `later`, the page after it.
    pub fn view_later(&self, conversation: &str, later: Id) -> Result<PageView> {
        self.page_from(conversation, later, 0)
    }

    fn page_from(&self, conversation: &str, Id(entry): Id, before: u32) -> Result<PageView> {
        let onward = self.core.store.read(|tx| {
            let missing = || Problem::new(ProblemCode::NotFound, "That message is not in this conversation.");
            tx.onward(&core::conversation(tx, conversation)?, entry)?.ok_or_else(missing)
        })?;
        let (shown, rest) = onward.events.split_at(onward.events.len().min((PAGE_EVENTS - before) as usize));
        Ok(PageView {
            view: self.page(conversation, shown.last().copied(), before + shown.len() as u32)?,
            later: rest.first().copied().map(Id),
            abandoned: onward.is_abandoned,
        })
    }
}
