//! A conversation as it travels: all that was said and done, and nothing that carries authority. Export and import
//! disarm it alike, which is why a round trip changes nothing.

use jiff::Timestamp;
use reins_store::{ActionState, EventId, Millis, StoredEvent, Tx};
use serde::{Deserialize, Serialize};

use crate::action::Action;
use crate::journal::{Journaled, Receipt, Staged};
use crate::log::{Event, Evidence, USER_KIND, decode};
use crate::routing::Preferences;
use crate::view::Shelf;
use crate::{Result, core, phrase};

const MAX_ID_BYTES: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct Chat {
    pub id: String,
    pub name: Option<String>,
    pub title: String,
    #[serde(default)]
    pub private: bool,
    /// Kept from cloud models. Unlike a choice of model, a restriction travels.
    #[serde(default, rename = "localOnly")]
    pub local_only: bool,
    #[serde(default)]
    pub shelf: Shelf,
    pub origin: Option<String>,
    pub updated: Timestamp,
    /// This, and every other reference to an event, is a position in `events`.
    pub head: Option<usize>,
    pub events: Vec<Node>,
    #[serde(default)]
    pub actions: Vec<Deed>,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    pub parent: Option<usize>,
    pub time: Timestamp,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Event(Event),
    /// The kind of event that it was.
    Erased(String),
}

#[derive(Serialize, Deserialize)]
pub struct Deed {
    pub id: String,
    /// The reply that proposed it, and which of its calls.
    pub call: Option<(usize, u32)>,
    pub state: ActionState,
    pub time: Timestamp,
    pub staged: Staged,
    pub receipt: Option<Receipt>,
}

pub fn timestamp(time: Millis) -> Timestamp {
    Timestamp::from_millisecond(time).unwrap_or_default()
}

impl Content {
    pub fn of(stored: &StoredEvent) -> Result<Self> {
        let erased = || Ok(Self::Erased(stored.kind.clone()));
        let mut content = stored.body.as_deref().map_or_else(erased, |body| decode(body).map(Self::Event))?;
        content.disarm();
        Ok(content)
    }

    pub fn kind(&self) -> &str {
        match self {
            Self::Event(event) => event.kind(),
            Self::Erased(kind) => kind,
        }
    }

    pub fn event(&self) -> Option<&Event> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }

    /// Every variant is named, so that a new one cannot travel without a decision here.
    fn disarm(&mut self) {
        match self {
            Self::Erased(kind) if kind != USER_KIND => Event::Forgotten.kind().clone_into(kind),
            Self::Erased(_) => {}
            Self::Event(event) => match event {
                // Kept, because other events count positions, but blank: the next turn makes its own.
                Event::Prefix(prefix) => *prefix = Default::default(),
                Event::Reply(made) => made.reply.native = None,
                Event::Step(step) => {
                    let Evidence { sources, findings, images, spend, .. } = std::mem::take(&mut step.evidence);
                    step.evidence = Evidence { sources, findings, images, spend, ..Evidence::default() };
                }
                // Memory is looked up afresh, from the facts that hold here.
                Event::Recalled { facts, text } => (*facts, *text) = Default::default(),
                Event::Compacted(compaction) => {
                    compaction.seen.clear();
                    // Rules pass for the user's own words, while a summary is outside text.
                    compaction.summary.extend(compaction.rules.drain(..).map(|rule| format!("\n- {rule}")));
                }
                Event::User { .. }
                | Event::Routed(_)
                | Event::Carried(_)
                | Event::Unseen { .. }
                | Event::Plan(_)
                | Event::Noted(_)
                | Event::Ruled { .. }
                | Event::Trimmed { .. }
                | Event::Forgotten
                | Event::Context { .. }
                | Event::Halt { .. }
                | Event::Notice { .. }
                | Event::Withheld { .. }
                | Event::Forked { .. }
                | Event::Erased => {}
            },
        }
    }
}

impl Chat {
    pub fn load(tx: &Tx, id: &str) -> Result<Self> {
        let (conversation, stored) = (core::conversation(tx, id)?, tx.all_events(id)?);
        let position = |id: EventId| stored.binary_search_by_key(&id, |event| event.id).ok();
        let node = |event: &StoredEvent| {
            Ok(Node {
                parent: event.parent.and_then(position),
                time: timestamp(event.time),
                content: Content::of(event)?,
            })
        };
        let mut events: Vec<Node> = stored.iter().map(node).collect::<Result<_>>()?;
        let mut head = conversation.head.and_then(position);
        // In a queue they would be taken up as the user's own words.
        for queued in tx.queued(id)? {
            let content = Content::Event(Event::User { text: queued.text });
            events.push(Node { parent: head.replace(events.len()), time: timestamp(queued.time), content });
        }
        let deed = |entry| {
            let Journaled { id, call, state, time, staged, receipt, .. } = Journaled::try_from(entry)?;
            let call = call.and_then(|(reply, call)| Some((position(reply)?, call)));
            Ok(Deed { id, call, state, time: timestamp(time), staged, receipt })
        };
        let mut chat = Self {
            actions: tx.all_actions(id)?.into_iter().map(deed).collect::<Result<_>>()?,
            local_only: Preferences::of(&conversation)?.local_only,
            shelf: Shelf::from_flags(tx.shelf(id)?),
            id: conversation.id,
            name: conversation.name,
            title: conversation.title,
            private: conversation.private,
            origin: conversation.origin,
            updated: timestamp(conversation.updated),
            head,
            events,
        };
        // A log that cannot be mended is still worth having a copy of.
        let _ = chat.make_safe();
        Ok(chat)
    }

    /// Takes out all authority, and makes every branch a valid request. Doing it twice changes nothing.
    pub fn make_safe(&mut self) -> Result<(), &'static str> {
        self.events.iter_mut().for_each(|node| node.content.disarm());
        self.actions.iter_mut().for_each(Deed::disarm);
        self.name.take_if(|name| !core::is_name(name));
        let title = phrase::title(&self.title);
        self.title = if title.is_empty() { "Conversation".to_owned() } else { title };

        let is_id = |id: &String| {
            (1..=MAX_ID_BYTES).contains(&id.len()) && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        if !self.actions.iter().map(|deed| &deed.id).chain([&self.id]).all(is_id) {
            return Err("an id is not made of letters and digits");
        }
        self.mend()
    }
}

impl Deed {
    fn disarm(&mut self) {
        if let Action::Request { last, .. } = &mut self.staged.action {
            *last = 0;
        }
        let (state, ending) = match self.state {
            ActionState::Pending => (ActionState::Stale, "it was still waiting when exported, and will not run"),
            ActionState::Running => (ActionState::Unknown, "it was running when exported, so it may have happened"),
            _ => return,
        };
        let summary = format!("{}: {ending}", self.staged.action.title(&self.staged.paths));
        (self.state, self.receipt) = (state, Some(Receipt { summary, changes: Vec::new(), mailbox: None }));
    }
}
