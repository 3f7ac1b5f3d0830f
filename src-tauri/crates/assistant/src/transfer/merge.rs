//! Stores an imported conversation, adding only the events that are not here yet.

use std::collections::{HashMap, HashSet};

use reins_store::{ActionState, Conversation, EventId, JournalEntry, NewEvent, Store, StoredEvent, Trust, Tx};

use super::chat::{Chat, Content, Deed, Node};
use crate::Result;
use crate::log::{EVENT_VERSION, REPLY_KIND, USER_KIND, encode};
use crate::routing::Preferences;
use crate::search::Terms;

/// A safe conversation, with the costly work done before the store is locked for it.
pub struct Incoming {
    pub chat: Chat,
    terms: Vec<Option<Terms>>,
}

pub enum Merged {
    /// With the number of messages added.
    New(u32),
    Extended(u32),
    Unchanged,
    InUse,
}

fn is_message(kind: &str) -> bool {
    [USER_KIND, REPLY_KIND].contains(&kind)
}

impl Incoming {
    pub fn new(mut chat: Chat) -> Result<Self, &'static str> {
        chat.make_safe()?;
        Ok(Self { terms: chat.events.iter().map(|node| node.content.event().and_then(Terms::of)).collect(), chat })
    }

    pub fn merge(&self, store: &Store, tx: &Tx, workspace: &str) -> Result<Merged> {
        let chat = &self.chat;
        let existing = tx.conversation(&chat.id)?.filter(|found| found.id == chat.id);
        let local = tx.all_events(&chat.id)?;
        let known = counterparts(&chat.events, &local)?;
        let is_new_message = |(node, id): &(&Node, &Option<EventId>)| id.is_none() && is_message(node.content.kind());
        let messages = chat.events.iter().zip(&known).filter(is_new_message).count() as u32;
        match &existing {
            None => self.add_conversation(tx, workspace)?,
            Some(_) if messages == 0 => return Ok(Merged::Unchanged),
            // Whoever takes the lock after this look reads the conversation only after this transaction.
            Some(_) if is_unsettled(tx, &chat.id)? || store.try_lock(&chat.id)?.is_none() => return Ok(Merged::InUse),
            Some(_) => {}
        }

        if let Some(found) = &existing {
            // New messages keep the restrictions that they were written under.
            let mut preferences = Preferences::of(found)?;
            if chat.local_only && !std::mem::replace(&mut preferences.local_only, true) {
                tx.set_model(&found.id, Some(&encode(&preferences)?))?;
            }
            if chat.private {
                tx.make_private(&found.id)?;
            }
        }
        let ids = self.add_events(tx, &known)?;
        for deed in &chat.actions {
            tx.import_action(&entry(deed, &chat.id, &ids)?)?;
        }
        let head = existing.as_ref().and_then(|it| it.head).filter(|head| went_on_here(*head, &local, &known));
        tx.finish_import(&chat.id, head.or(chat.head.map(|head| ids[head])), chat.updated.as_millisecond())?;
        Ok(if existing.is_some() { Merged::Extended(messages) } else { Merged::New(messages) })
    }

    fn add_conversation(&self, tx: &Tx, workspace: &str) -> Result<()> {
        let Chat { id, name, title, private, local_only, shelf, origin, updated, .. } = &self.chat;
        let is_taken = name.as_deref().map(|name| tx.conversation(name)).transpose()?.flatten().is_some();
        tx.add_conversation(&Conversation {
            id: id.clone(),
            name: name.clone().filter(|_| !is_taken),
            title: title.clone(),
            workspace: workspace.to_owned(),
            head: None,
            trust: Trust::Untrusted,
            model: local_only.then(|| encode(&Preferences { local_only: true, ..Default::default() })).transpose()?,
            updated: updated.as_millisecond(),
            private: *private,
            origin: origin.clone(),
        })?;
        Ok(tx.set_shelf(id, shelf.flags())?)
    }

    /// Returns the id of every event.
    fn add_events(&self, tx: &Tx, known: &[Option<EventId>]) -> Result<Vec<EventId>> {
        let mut ids = Vec::new();
        for ((Node { parent, time, content }, known), terms) in self.chat.events.iter().zip(known).zip(&self.terms) {
            if let Some(id) = known {
                ids.push(*id);
                continue;
            }
            let (kind, time, body) = (content.kind(), time.as_millisecond(), content.event().map(encode).transpose()?);
            let event = NewEvent { version: EVENT_VERSION, kind, trust: Trust::Untrusted, time, body: body.as_deref() };
            let id = tx.import_event(&self.chat.id, parent.map(|parent| ids[parent]), &event)?;
            terms.iter().try_for_each(|terms| terms.index(tx, &self.chat.id, id))?;
            ids.push(id);
        }
        Ok(ids)
    }
}

/// For each event, the local one with the same parent, time and content. What was erased on either side still
/// counts as the same, so an import never brings it back.
fn counterparts(events: &[Node], local: &[StoredEvent]) -> Result<Vec<Option<EventId>>> {
    let mut unclaimed: HashMap<_, Vec<(EventId, Content)>> = HashMap::new();
    for stored in local {
        unclaimed.entry((stored.parent, stored.time)).or_default().push((stored.id, Content::of(stored)?));
    }
    let mut known: Vec<Option<EventId>> = Vec::new();
    for Node { parent, time, content } in events {
        let is_same = |(_, other): &(EventId, Content)| match (content.event(), other.event()) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => (content.kind() == USER_KIND) == (other.kind() == USER_KIND),
        };
        let siblings = match parent.map(|parent| known[parent]) {
            Some(None) => None,
            parent => unclaimed.get_mut(&(parent.flatten(), time.as_millisecond())),
        };
        known.push(siblings.and_then(|siblings| Some(siblings.remove(siblings.iter().position(is_same)?).0)));
    }
    Ok(known)
}

fn is_unsettled(tx: &Tx, conversation: &str) -> Result<bool> {
    let is_open = |(_, state): &(String, ActionState)| matches!(state, ActionState::Pending | ActionState::Running);
    Ok(tx.action_states(conversation)?.iter().any(is_open) || !tx.queued(conversation)?.is_empty())
}

/// Whether the branch that ends at `head` has a message of the user's that was typed here and that the import lacks.
fn went_on_here(head: EventId, local: &[StoredEvent], known: &[Option<EventId>]) -> bool {
    let known: HashSet<&EventId> = known.iter().flatten().collect();
    let event = |id: EventId| local.binary_search_by_key(&id, |event| event.id).ok().map(|at| &local[at]);
    std::iter::successors(event(head), |later| event(later.parent?))
        .any(|it| it.kind == USER_KIND && it.trust == Trust::Trusted && !known.contains(&it.id))
}

fn entry(deed: &Deed, conversation: &str, ids: &[EventId]) -> Result<JournalEntry> {
    Ok(JournalEntry {
        id: deed.id.clone(),
        conversation: conversation.to_owned(),
        call: deed.call.map(|(reply, call)| (ids[reply], call)),
        kind: deed.staged.action.kind().to_owned(),
        state: deed.state,
        consent: None,
        time: deed.time.as_millisecond(),
        body: encode(&deed.staged)?,
        outcome: deed.receipt.as_ref().map(encode).transpose()?,
        imported: true,
    })
}
