//! Unsent text. It comes in as a draft again, which reaches no model until the user sends it.

use super::export::Items;
use super::importer::Importer;
use crate::Result;
use crate::core::Core;
use crate::view::Draft;

pub fn export(core: &Core, only: Option<&str>, items: &mut Items) -> Result<()> {
    let drafts =
        core.store.read(|tx| tx.drafts())?.into_iter().map(|(conversation, text)| Draft { conversation, text });
    drafts.filter(|draft| only.is_none() || draft.conversation.as_deref() == only).try_for_each(|it| items.push(&it))
}

/// It goes below what is typed here, and to the new conversation if its own is missing.
pub fn import(importer: &mut Importer, item: &[u8]) -> Result<bool> {
    let Ok(Draft { conversation, text }) = serde_json::from_slice(item) else { return Ok(false) };
    importer.core.store.write(|tx| {
        let id = conversation.map(|id| tx.conversation(&id)).transpose()?.flatten().map(|found| found.id);
        let merged = match tx.draft(id.as_deref())? {
            Some(typed) if typed.contains(&text) => typed,
            Some(typed) => format!("{typed}\n\n{text}"),
            None => text,
        };
        tx.set_draft(id.as_deref(), &merged)
    })?;
    Ok(true)
}
