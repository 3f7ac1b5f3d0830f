//! Attachments and lessons, going out and coming in. An imported lesson is offered as outside text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use reins_store::{AttachmentPlace, Trust};
use serde::{Deserialize, Serialize};

use super::chat::timestamp;
use super::export::Items;
use super::importer::{DAMAGED, Importer};
use crate::core::Core;
use crate::learning::Trial;
use crate::phrase::shortened;
use crate::{Problem, ProblemCode, Result, visible_line};

const MAX_LESSON_CHARS: usize = 10_000;

#[derive(Serialize, Deserialize)]
struct AttachmentItem {
    id: String,
    conversation: String,
    name: String,
    /// The time of the message that it came with.
    message: Option<Timestamp>,
    base64: String,
}

pub fn export_attachments(core: &Core, only: Option<&str>, items: &mut Items) -> Result<()> {
    for place in core.store.read(|tx| tx.attachment_places(only))? {
        let Some((name, bytes)) = core.store.read(|tx| tx.attachment(&place.id))? else { continue };
        items.push(&AttachmentItem {
            id: place.id,
            conversation: place.conversation,
            name,
            message: place.message_time.map(timestamp),
            base64: STANDARD.encode(bytes),
        })?;
    }
    Ok(())
}

pub fn import_attachment(importer: &mut Importer, json: &[u8]) -> Result<bool> {
    let Some(item) = importer.parse::<AttachmentItem>(json) else { return Ok(true) };
    let Ok(bytes) = STANDARD.decode(&item.base64) else {
        importer.fail(DAMAGED, Problem::new(ProblemCode::BadInput, "an attachment is not valid base64"));
        return Ok(true);
    };
    importer.core.store.write(|tx| {
        let Some(home) = tx.conversation(&item.conversation)?.filter(|found| found.id == item.conversation) else {
            return Ok(true);
        };
        // Never put back in the composer, where it would go along with the user's next message unnoticed.
        let place = AttachmentPlace {
            id: item.id,
            conversation: home.id,
            message_time: item.message.map(Timestamp::as_millisecond),
        };
        tx.restore_attachment(&place, &shortened(&visible_line(&item.name), 200), &bytes)?;
        Ok(true)
    })
}

pub fn export_lessons(core: &Core, only: Option<&str>, items: &mut Items) -> Result<()> {
    let trials = if only.is_none() { core.store.read(Trial::all)? } else { Vec::new() };
    trials.into_iter().rev().try_for_each(|trial| items.push(&Trial { trust: Trust::Untrusted, ..trial }))
}

pub fn import_lesson(importer: &mut Importer, json: &[u8]) -> Result<bool> {
    let Some(trial) = importer.parse::<Trial>(json) else { return Ok(true) };
    let [text, terms] = [&trial.text, &trial.terms].map(|text| shortened(text, MAX_LESSON_CHARS));
    importer.core.store.write(|tx| match tx.has_trial(&trial.id)? {
        true => Ok(true),
        false => Trial { text, terms, trust: Trust::Untrusted, ..trial }.save(tx, None).map(|()| true),
    })
}
