//! Editing a message, and going between the branches that edits and retries leave. Effects stay where they happened,
//! and whichever branch goes on is told of them.

use reins_store::{EventId, Trust, Tx};

use super::PAGE_EVENTS;
use crate::log::{Branch, Event, Halt};
use crate::owner::{Owner, Writer};
use crate::view::{Entry, Id, Observer, TurnResult, Versions};
use crate::{Assistant, Problem, ProblemCode, Result, core};

impl Assistant {
    /// Sends `text` in place of one of the user's messages, on a new branch and with its attachments.
    /// Pending actions are declined.
    /// After an `Err` the conversation stands where it stood.
    pub async fn edit_message(
        &self,
        conversation: &str,
        message: Id,
        text: &str,
        observer: Observer<'_>,
    ) -> Result<TurnResult> {
        crate::api::chat::check_message(text)?;
        let ((left, copies), _) = Owner::take(&self.core, conversation)?.write(|writer| {
            writer.decline_pending("The user edited an earlier message.")?;
            let mut way = onward(writer, message)?;
            way.truncate(PAGE_EVENTS as usize);
            let from_message = Branch::load(writer.tx, way.last().copied(), way.len() as u32, None)?;
            if !from_message.events().next().is_some_and(Event::is_from_user) {
                return Err(Problem::new(ProblemCode::BadInput, "Only your own messages can be edited."));
            }
            let left = core::conversation(writer.tx, writer.lock.conversation())?.head;
            rewind_before(writer, &from_message)?;
            writer.tx.attach_again(message.0)?;
            Ok((left, writer.tx.attachments_of(message.0)?))
        })?;
        let sent = self.send(conversation, text, observer).await;
        if sent.is_err() {
            Owner::take(&self.core, conversation)?.write(|writer| writer.rewind_to(left))?;
            copies.iter().try_for_each(|file| self.detach(&file.id))?;
        }
        sent
    }

    /// Goes on from the latest branch that holds an entry, or a version's start. Pending actions are declined.
    pub fn switch_version(&self, conversation: &str, start: Id) -> Result<()> {
        let switching = Owner::take(&self.core, conversation)?.write(|writer| {
            writer.decline_pending("The user went to another version of the conversation.")?;
            writer.rewind_to(onward(writer, start)?.pop())
        });
        switching.map(drop)
    }
}

fn onward(writer: &Writer, Id(from): Id) -> Result<Vec<EventId>> {
    let found = writer.tx.onward(&core::conversation(writer.tx, writer.lock.conversation())?, from)?;
    let missing = || Problem::new(ProblemCode::NotFound, "That message is not in this conversation.");
    Ok(found.ok_or_else(missing)?.events)
}

/// Moves the head to before the message that opens `taken`. Messages that were held back along with it stay so.
pub(super) fn rewind_before(writer: &mut Writer, taken: &Branch) -> Result<()> {
    writer.rewind_to(taken.0.first().and_then(|message| message.parent))?;
    let run = taken.events().take_while(|event| event.is_from_user()).count();
    match taken.events().nth(run) {
        Some(&Event::Withheld { messages }) if messages > run => {
            writer.append(Event::Withheld { messages: messages - run }, Trust::Trusted).map(drop)
        }
        _ => Ok(()),
    }
}

pub(super) fn on_page(
    tx: &Tx,
    conversation: &str,
    page: &Branch,
    entries: &[Entry],
    is_running: bool,
) -> Result<Vec<Versions>> {
    // A halt that was retried is no version: the answer went on from it.
    let halt = Event::Halt { reason: Halt::Cancelled, partial: String::new() }.kind();
    let mut found = Vec::new();
    for logged in &page.0 {
        let siblings = tx.children(conversation, logged.parent)?.into_iter();
        let starts: Vec<Id> =
            siblings.filter(|(id, kind)| *id == logged.id || kind != halt).map(|(id, _)| Id(id)).collect();
        if starts.len() < 2 {
            continue;
        }
        let mut onward = entries.iter().skip_while(|entry| entry.id().0 < logged.id);
        let entry = match logged.event.is_from_user() {
            true => onward.next(),
            false => onward.take_while(|entry| !matches!(entry, Entry::User(_))).last(),
        };
        // A version that was cut before it said anything still needs its way back.
        let before = || entries.iter().rfind(|entry| entry.id().0 < logged.id).filter(|_| !is_running);
        let shown = starts.iter().take_while(|start| start.0 < logged.id).count() as u32;
        found.extend(entry.or_else(before).map(|entry| Versions { entry: entry.id(), starts, shown }));
    }
    Ok(found)
}
