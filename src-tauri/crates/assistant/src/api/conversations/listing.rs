//! The list of conversations, and putting it in order.

use reins_store::{Conversation, Tx};

use crate::phrase::{self, MAX_TITLE_CHARS, rfc3339};
use crate::view::{Activity, ConversationSummary, Shelf};
use crate::{Assistant, Problem, ProblemCode, Result, core};

fn summary(
    tx: &Tx,
    Conversation { id, name, title, updated, private, .. }: Conversation,
) -> Result<ConversationSummary> {
    Ok(ConversationSummary {
        needs_approval: tx.has_pending_action(&id)?,
        shelf: Shelf::from_flags(tx.shelf(&id)?),
        id,
        name,
        title,
        updated: rfc3339(updated),
        private,
    })
}

impl Assistant {
    /// Latest first, whatever their shelf.
    pub fn conversations(&self, limit: u32) -> Result<Vec<ConversationSummary>> {
        self.core.store.read(|tx| tx.conversations(limit)?.into_iter().map(|found| summary(tx, found)).collect())
    }

    /// The archive or the rest, the pinned first and then the latest. One that holds only a draft has no title yet.
    pub fn shelved(&self, archived: bool, limit: u32) -> Result<Vec<ConversationSummary>> {
        self.core.store.read(|tx| tx.shelved(archived, limit)?.into_iter().map(|found| summary(tx, found)).collect())
    }

    /// Those in which an action waits for approval.
    pub fn waiting_conversations(&self) -> Result<Vec<ConversationSummary>> {
        self.core.store.read(|tx| {
            tx.undecided_conversations()?.iter().map(|id| summary(tx, core::conversation(tx, id)?)).collect()
        })
    }

    pub fn shelve(&self, conversation: &str, shelf: Shelf) -> Result<()> {
        self.core.store.write(|tx| Ok(tx.set_shelf(&core::conversation(tx, conversation)?.id, shelf.flags())?))
    }

    /// Changes the title. A name that the conversation was opened by stays.
    pub fn rename(&self, conversation: &str, title: &str) -> Result<()> {
        if !(1..=MAX_TITLE_CHARS).contains(&title.trim().chars().count()) {
            return Err(Problem::new(ProblemCode::BadInput, format!("A title has 1 to {MAX_TITLE_CHARS} characters.")));
        }
        let title = phrase::title(title);
        self.core.store.write(|tx| Ok(tx.set_title(&core::conversation(tx, conversation)?.id, &title)?))
    }

    /// As [`actions`](Self::actions), with where each happened.
    pub fn activity(&self, limit: u32) -> Result<Vec<Activity>> {
        let actions = self.actions(limit)?;
        self.core.store.read(|tx| {
            let mut listed = Vec::new();
            for action in actions {
                listed.extend(
                    tx.conversation(&action.conversation)?.map(|found| Activity { action, title: found.title }),
                );
            }
            Ok(listed)
        })
    }
}
