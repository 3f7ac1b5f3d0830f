//! Making, reading and reshaping conversations.

mod drafts;
mod listing;
mod versions;

use reins_store::{ActionState, Conversation, EventId, Trust};

use super::Assistant;
use crate::action::Action;
use crate::journal::{self, Journaled};
use crate::log::{Branch, Event, Logged, USER_KIND};
use crate::owner::Owner;
use crate::phrase::{new_id, now};
use crate::routing::{self, Signal};
use crate::view::{ConversationState, ConversationView, Id, Queued, Shelf, Source, UndoneExchange};
use crate::{Problem, ProblemCode, Result, core, transcript};

pub(super) const PAGE_EVENTS: u32 = 150;

impl Assistant {
    /// Returns the id of a new conversation or, given a name, of the one with that name, made if it is new.
    /// It records its workspace now, and is listed once something has been typed in it.
    pub fn open_conversation(&self, name: Option<&str>) -> Result<String> {
        if name.is_some_and(|name| !core::is_name(name)) {
            let message = format!("A conversation's name is one line of 1 to {} bytes.", core::MAX_NAME_BYTES);
            return Err(Problem::new(ProblemCode::BadInput, message));
        }
        self.core.store.write(|tx| {
            if let Some(existing) = name.map(|name| tx.conversation(name)).transpose()?.flatten() {
                return Ok(existing.id);
            }
            let new = Conversation { name: name.map(str::to_owned), ..self.blank_conversation()? };
            tx.add_conversation(&new)?;
            Ok(new.id)
        })
    }

    /// Returns the id of a new conversation that stays out of the model's memory and recall, and gets nothing from
    /// them. It is still saved, and the user's own search finds it.
    pub fn open_private_conversation(&self) -> Result<String> {
        let new = Conversation { private: true, ..self.blank_conversation()? };
        self.core.store.write(|tx| tx.add_conversation(&new))?;
        Ok(new.id)
    }

    fn blank_conversation(&self) -> Result<Conversation> {
        Ok(Conversation {
            id: new_id(),
            name: None,
            title: String::new(),
            workspace: self.core.settings()?.workspace()?.to_string_lossy().into_owned(),
            head: None,
            trust: Trust::Trusted,
            model: None,
            updated: now(),
            private: false,
            origin: None,
        })
    }

    /// The latest page of a conversation or, given a view's `earlier`, the page before that.
    pub fn view(&self, conversation: &str, earlier: Option<Id>) -> Result<ConversationView> {
        self.page(conversation, earlier.map(|Id(id)| id), PAGE_EVENTS)
    }

    /// The given number of events, up to `last` or the head.
    pub(super) fn page(&self, conversation: &str, last: Option<EventId>, events: u32) -> Result<ConversationView> {
        let id = self.core.conversation(conversation)?.id;
        let owner = Owner::try_take(&self.core, &id)?;
        self.core.store.read(|tx| {
            let Conversation { title, head, private, .. } = core::conversation(tx, &id)?;
            let page = Branch::load(tx, last.or(head), events, None)?;
            let tail = Branch::load(tx, head, 8, None)?;
            let has_ended = tail.is_answered()
                || tail
                    .last_move()
                    .is_none_or(|last| matches!(last.event, Event::Halt { .. } | Event::Withheld { .. }));
            let pending = if owner.is_some() { journal::approvals(tx, &id)? } else { Vec::new() };
            let queued: Vec<Queued> =
                tx.queued(&id)?.into_iter().map(|message| Queued { id: Id(message.id), text: message.text }).collect();
            let state = match () {
                () if owner.is_none() => ConversationState::Running,
                () if !pending.is_empty() => ConversationState::NeedsApproval,
                () if has_ended && queued.is_empty() => ConversationState::Idle,
                () => ConversationState::Interrupted,
            };
            let earlier = page.0.first().and_then(|first| first.parent).map(Id);
            let entries = transcript::entries(tx, &page.0)?;
            Ok(ConversationView {
                shelf: Shelf::from_flags(tx.shelf(&id)?),
                versions: versions::on_page(tx, &id, &page, &entries, owner.is_none())?,
                id,
                title,
                private,
                state,
                entries,
                earlier,
                pending,
                queued,
            })
        })
    }

    /// The messages and answers up to `head`. It reads back only to the last tally, and notes one a page later.
    pub(super) fn count_messages(&self, head: Option<EventId>) -> Result<u32> {
        let (mut messages, mut pages, mut next) = (0, 0, head);
        while next.is_some() {
            pages += 1;
            next = self.core.store.read(|tx| {
                let page = Branch::load(tx, next, PAGE_EVENTS, None)?;
                for Logged { id, event, .. } in page.0.iter().rev() {
                    if let Some(tally) = tx.tally(*id)? {
                        messages += tally;
                        return Ok(None);
                    }
                    messages +=
                        u32::from(event.is_from_user() || matches!(event, Event::Reply(made) if made.is_answer()));
                }
                Ok::<_, Problem>(page.0.first().and_then(|first| first.parent))
            })?;
        }
        if let Some(head) = head.filter(|_| pages > 1) {
            // The count is right without it, on a full disk too.
            let _ = self.core.store.write(|tx| tx.set_tally(head, messages));
        }
        Ok(messages)
    }

    /// What was really consulted for one reply or, without one, for the last turn.
    pub fn sources(&self, conversation: &str, reply: Option<Id>) -> Result<Vec<Source>> {
        let head = reply.map(|Id(id)| id).or(self.core.conversation(conversation)?.head);
        let turn = self.core.store.read(|tx| Branch::load(tx, head, u32::MAX, Some(USER_KIND)))?;
        let mut sources: Vec<Source> = crate::log::sources(&turn.0).cloned().collect();
        // A page that was read outranks the search result that led to it.
        sources.sort_by_key(|source| source.kind);
        let mut listed = std::collections::HashSet::new();
        sources.retain(|source| listed.insert(source.location.clone()));
        Ok(sources)
    }

    /// Takes the last exchange out of the conversation and declines its pending actions.
    /// Its effects, its cost and any distrust that it brought all stay.
    pub fn undo_exchange(&self, conversation: &str) -> Result<UndoneExchange> {
        let (undone, _) = Owner::take(&self.core, conversation)?.write(|writer| {
            writer.decline_pending("The user took the request back.")?;
            let exchange = writer.back_to(Some(USER_KIND))?;
            let Some(opening) = exchange.0.first().filter(|first| first.event.is_from_user()) else {
                return Err(Problem::new(ProblemCode::BadInput, "There is nothing to undo."));
            };
            if let Some(reply) = exchange.0.iter().rfind(|logged| matches!(logged.event, Event::Reply(_))) {
                routing::learn_quality(writer.tx, writer.lock.conversation(), reply.id, Signal::Undone, Some(false))?;
            }
            versions::rewind_before(writer, &exchange)?;
            writer.tx.attach_again(opening.id)?;
            let mut effects = Vec::new();
            for id in crate::log::actions(&exchange.0) {
                let entry = Journaled::find(writer.tx, id)?.filter(Journaled::took_effect);
                effects.extend(entry.map(|entry| entry.view(writer.tx)).transpose()?);
            }
            let message = if let Event::User { text } = &opening.event { text.clone() } else { String::new() };
            Ok(UndoneExchange { message, effects })
        })?;
        Ok(undone)
    }

    /// Copies a conversation, with its workspace, privacy and distrust but not its grants. Returns the copy's id.
    pub fn fork(&self, conversation: &str) -> Result<String> {
        let original = Owner::take(&self.core, conversation)?;
        let source = self.core.conversation(original.id())?;
        let branch = self.core.store.read(|tx| Branch::load(tx, source.head, u32::MAX, None))?;
        let origin = source.origin.or(Some(source.id));
        let copy = Conversation { id: new_id(), name: None, title: String::new(), head: None, origin, ..source };
        self.core.store.write(|tx| tx.add_conversation(&copy))?;
        Owner::take(&self.core, &copy.id)?.write(|writer| {
            // It will hear of its origin's later receipts, which can quote outside text.
            writer.append(Event::Forked { from: original.id().to_owned() }, Trust::Untrusted)?;
            for mut logged in branch.0 {
                // Nothing before a summary is loaded again, so it has to carry the origin.
                if let Event::Compacted(compaction) = &mut logged.event {
                    compaction.origins.push(original.id().to_owned());
                }
                writer.append_at(logged.time, logged.event, logged.trust)?;
            }
            for waiting in Journaled::all_in(writer.tx, original.id(), ActionState::Pending)? {
                if let Action::Request { messages, .. } = waiting.staged.action {
                    writer.append(Event::Withheld { messages }, Trust::Trusted)?;
                }
            }
            writer.tx.share_attachments(original.id(), &copy.id)?;
            Ok(writer.tx.set_title(&copy.id, &format!("Fork of {}", source.title))?)
        })?;
        Ok(copy.id)
    }

    /// Erases the text of one of the user's messages from the disk and from later requests. Replies to it stay.
    pub fn erase_message(&self, conversation: &str, message: Id) -> Result<()> {
        let owner = Owner::take(&self.core, conversation)?;
        let is_first = self.core.store.read(|tx| {
            if tx.has_pending_action(owner.id())? {
                return Err(Problem::new(ProblemCode::Conflict, "Decide the pending actions first."));
            }
            let upto = Branch::load(tx, Some(message.0), u32::MAX, None)?;
            Ok(upto.events().filter(|event| event.is_from_user()).count() == 1)
        })?;
        let was_there = self.core.store.erase(|tx| {
            let was_there = tx.erase_event(owner.lock(), message.0, USER_KIND)?;
            if was_there {
                tx.erase_summaries(owner.id())?;
                tx.unquote_facts(owner.id(), Some(message.0))?;
            }
            // The title was made from the first message.
            if was_there && is_first {
                tx.set_title(owner.id(), "Conversation")?;
            }
            Ok(was_there)
        })?;
        let missing = || Problem::new(ProblemCode::NotFound, "That is not one of your messages in this conversation.");
        was_there.then_some(()).ok_or_else(missing)?;
        self.erase_prompt_history()
    }

    /// Erases a conversation from the disk, with its journal, grants and snapshots. Files stay as they are.
    pub fn delete_conversation(&self, conversation: &str) -> Result<()> {
        let owner = Owner::take(&self.core, conversation)?;
        self.core
            .store
            .erase(|tx| tx.unquote_facts(owner.id(), None).and_then(|()| tx.delete_conversation(owner.id())))?;
        self.erase_prompt_history()
    }

    /// The terminal's history holds the messages that were typed there.
    fn erase_prompt_history(&self) -> Result<()> {
        let path = self.core.data_dir.join(core::HISTORY_FILE);
        match std::fs::remove_file(&path) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Problem::file(&path, error)),
            _ => Ok(()),
        }
    }
}
