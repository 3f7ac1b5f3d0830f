//! Reading and curating memory.

use reins_store::Tx;

use super::Assistant;
use crate::memory::Fact;
use crate::settings::fields;
use crate::view::{FactEdit, FactSource, FactView, MemoryView};
use crate::{Problem, ProblemCode, Result, learning, routing};

impl Assistant {
    pub fn memory(&self) -> Result<MemoryView> {
        let (enabled, reminders) = (self.core.settings()?.is_on(fields::ENABLE_MEMORY), self.reminders()?);
        self.core.store.read(|tx| {
            let all = Fact::all(tx, None)?;
            let views = |accepted: bool| -> Result<Vec<FactView>> {
                all.iter().rev().filter(|fact| fact.accepted == accepted).map(|fact| fact.view(tx)).collect()
            };
            Ok(MemoryView {
                enabled,
                facts: views(true)?,
                review: views(false)?,
                reminders,
                learned: routing::experience(tx)?,
                lessons: learning::views(tx)?,
            })
        })
    }

    /// Saves a durable fact in the user's own words. Returns what to tell them.
    pub fn add_fact(&self, text: &str) -> Result<String> {
        self.core.store.write(|tx| Fact::stated(text)?.save(tx))
    }

    /// Moves a fact from the review list into memory. Returns what to tell the user.
    pub fn accept_fact(&self, id: &str) -> Result<String> {
        self.core.store.write(|tx| Fact { accepted: true, imported: false, ..Fact::load(tx, id)? }.save(tx))
    }

    pub fn edit_fact(&self, id: &str, edit: &FactEdit) -> Result<()> {
        self.core.store.write(|tx: &Tx| {
            let mut fact = Fact::load(tx, id)?;
            if let Some(text) = edit.text.as_ref().filter(|text| **text != fact.text) {
                fact.reword(text)?;
                (fact.source, fact.quote, fact.message) = (FactSource::UserAsserted, None, None);
            }
            fact.imported = false;
            fact.pinned = edit.pinned.unwrap_or(fact.pinned);
            fact.vital = edit.vital.unwrap_or(fact.vital);
            fact.durable = edit.durable.unwrap_or(fact.durable) || fact.view(tx)?.conversation.is_none();
            fact.put(tx)
        })
    }

    /// Erases all that was learned about one plan, strategy or recovery.
    pub fn forget_lesson(&self, id: &str) -> Result<()> {
        let was_there = self.core.store.erase(|tx| tx.forget_lesson(id))?;
        was_there
            .then_some(())
            .ok_or_else(|| Problem::new(ProblemCode::NotFound, format!("There is no lesson {id:?}.")))
    }

    /// Erases a fact, or rejects one under review: from memory, from every prompt that it rode in, and from the
    /// backups. The conversation in which it was said stays as it is.
    pub fn forget_fact(&self, id: &str) -> Result<()> {
        self.core.store.read(|tx| Fact::load(tx, id))?;
        Ok(self.core.store.erase(|tx| tx.forget_fact(id).map(drop))?)
    }
}
