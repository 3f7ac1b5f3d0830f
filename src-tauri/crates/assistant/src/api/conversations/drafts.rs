//! What was typed and not sent. It is kept for the user alone: no model, search or memory sees it.

use crate::view::Draft;
use crate::{Assistant, Problem, ProblemCode, Result, core};

const MAX_DRAFT_BYTES: usize = 8 << 20;

impl Assistant {
    pub fn drafts(&self) -> Result<Vec<Draft>> {
        let stored = self.core.store.read(|tx| tx.drafts())?;
        Ok(stored.into_iter().map(|(conversation, text)| Draft { conversation, text }).collect())
    }

    /// Replaces a conversation's draft. An empty text removes it.
    pub fn save_draft(&self, Draft { conversation, text }: &Draft) -> Result<()> {
        if text.len() > MAX_DRAFT_BYTES {
            return Err(Problem::new(ProblemCode::BadInput, "A draft of over 8 MiB is not saved. Keep it in a file."));
        }
        self.core.store.write(|tx| {
            let id = conversation.as_deref().map(|name| core::conversation(tx, name)).transpose()?.map(|it| it.id);
            Ok(tx.set_draft(id.as_deref(), text)?)
        })
    }
}
