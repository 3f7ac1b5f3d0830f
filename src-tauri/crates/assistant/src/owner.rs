//! Owning a conversation, and writing to it. The log and the journal change together, in one transaction, which
//! is what gives every tool call exactly one result wherever a turn is cut.

use std::time::Duration;

use reins_store::{
    ActionState, Consent, ConversationLock, EventId, Millis, NewAction, NewEvent, SnapshotLimits, Trust, Tx,
};

use crate::action::{Action, Outcome};
use crate::core::{self, Core};
use crate::documents::Picture;
use crate::files;
use crate::gate::Grant;
use crate::journal::{Journaled, Receipt, Staged};
use crate::log::{
    Branch, EVENT_VERSION, Event, Halt, Logged, Note, REPLY_KIND, Seen, Step, USER_KIND, decode, encode, steps,
};
use crate::phrase::{new_id, now};
use crate::plan::Plan;
use crate::settings::fields;
use crate::turn::STAYS_LOCAL;
use crate::view::{Layer, StepStatus};
use crate::{Problem, ProblemCode, Result, learning};

pub const UNDO_LIMITS: SnapshotLimits = SnapshotLimits { bytes: 2_000_000_000, age: 30 * 86_400_000 };
const MAX_RESUMES: u32 = 2;
pub const LOCK_POLL: Duration = Duration::from_millis(25);

pub struct Owner<'a> {
    core: &'a Core,
    lock: ConversationLock,
}

impl<'a> Owner<'a> {
    /// Takes a free conversation, and settles whatever its last owner left unfinished.
    pub fn try_take(core: &'a Core, conversation: &str) -> Result<Option<Self>> {
        let Some(lock) = core.store.try_lock(conversation)? else { return Ok(None) };
        let owner = Self { core, lock };
        owner.write(|writer| {
            writer.recover()?;
            // Whatever keeps killing the program in this turn must not get to do so for ever.
            let is_hopeless = writer.interrupted_turn()?.is_some_and(|turn| turn.resumes() >= MAX_RESUMES);
            if is_hopeless { writer.set_aside() } else { Ok(()) }
        })?;
        Ok(Some(owner))
    }

    /// For quick changes. It waits out a reader, but not a turn.
    pub fn take(core: &'a Core, id_or_name: &str) -> Result<Self> {
        let id = core.conversation(id_or_name)?.id;
        for _ in 0..20 {
            if let Some(owner) = Self::try_take(core, &id)? {
                return Ok(owner);
            }
            std::thread::sleep(LOCK_POLL);
        }
        Err(Problem::new(ProblemCode::Busy, "A turn is running in that conversation. Stop it, or wait for it to end."))
    }

    pub fn id(&self) -> &str {
        self.lock.conversation()
    }

    pub fn lock(&self) -> &ConversationLock {
        &self.lock
    }

    /// Returns the work's value and the events that it appended.
    pub fn write<T>(&self, work: impl FnOnce(&mut Writer) -> Result<T>) -> Result<(T, Vec<Logged>)> {
        self.core.store.write(|tx| {
            let head = core::conversation(tx, self.id())?.head;
            let mut writer = Writer { tx, lock: &self.lock, core: self.core, head, appended: Vec::new() };
            Ok((work(&mut writer)?, writer.appended))
        })
    }
}

pub struct Writer<'a> {
    pub tx: &'a Tx<'a>,
    pub lock: &'a ConversationLock,
    core: &'a Core,
    head: Option<EventId>,
    appended: Vec<Logged>,
}

impl Writer<'_> {
    pub fn append(&mut self, event: Event, trust: Trust) -> Result<EventId> {
        self.append_at(now(), event, trust)
    }

    pub fn append_at(&mut self, time: Millis, event: Event, trust: Trust) -> Result<EventId> {
        let body = (!matches!(event, Event::Erased | Event::Forgotten)).then(|| encode(&event)).transpose()?;
        let new = NewEvent { version: EVENT_VERSION, kind: event.kind(), trust, time, body: body.as_deref() };
        let id = self.tx.append(self.lock, &new)?;
        crate::search::index(self.tx, self.lock.conversation(), id, &event)?;
        self.appended.push(Logged { id, parent: self.head.replace(id), time, trust, event });
        Ok(id)
    }

    /// Appends events of the app's own making. A plan that ends leaves its lesson, and takes its grants along.
    pub fn log(&mut self, events: Vec<Event>) -> Result<()> {
        for event in events {
            if let Event::Plan(plan) = &event {
                self.settle_plan(plan)?;
            }
            self.append(event, Trust::Trusted)?;
        }
        Ok(())
    }

    fn settle_plan(&self, plan: &Plan) -> Result<()> {
        let (conversation, is_open) = (self.lock.conversation(), plan.stage.is_open());
        for stored in self.tx.grants(Some(conversation))? {
            if matches!(decode(&stored.body)?, Grant::Check { plan: id, .. } if id != plan.id || !is_open) {
                self.tx.revoke_grant(stored.id)?;
            }
        }
        let learns = !is_open && self.core.settings()?.is_on(fields::ENABLE_MEMORY);
        if learns { learning::plan_ended(self.tx, conversation, plan) } else { Ok(()) }
    }

    pub fn plan(&self) -> Result<Option<Plan>> {
        Plan::at(self.tx, self.lock.conversation(), self.head)
    }

    /// An empty context opens a new answer to the last message, and asks for a fresh briefing.
    pub fn open_answer(&mut self) -> Result<()> {
        self.log(vec![Event::Context { text: String::new(), told: Vec::new() }])
    }

    /// The last turn, if it neither ended nor waits for the user.
    pub fn interrupted_turn(&self) -> Result<Option<Branch>> {
        let is_settled = Branch::load(self.tx, self.head, 1, None)?.is_answered()
            || self.tx.has_pending_action(self.lock.conversation())?;
        if is_settled { Ok(None) } else { Ok(Some(self.back_to(Some(USER_KIND))?).filter(|turn| !turn.has_ended())) }
    }

    pub fn set_aside(&mut self) -> Result<()> {
        self.log(vec![Event::Halt { reason: Halt::SetAside, partial: String::new() }])
    }

    pub fn rewind_to(&mut self, head: Option<EventId>) -> Result<()> {
        self.head = head;
        Ok(self.tx.move_head(self.lock, head)?)
    }

    /// The branch back to the nearest event of a kind.
    pub fn back_to(&self, kind: Option<&str>) -> Result<Branch> {
        Branch::load(self.tx, self.head, u32::MAX, kind)
    }

    pub fn pending(&self) -> Result<Vec<Journaled>> {
        Journaled::all_in(self.tx, self.lock.conversation(), ActionState::Pending)
    }

    /// Logs a call's result.
    pub fn answer(&mut self, call: u32, tool: &str, action: Option<&str>, outcome: Outcome) -> Result<()> {
        let content = outcome.for_model();
        let Outcome { status, summary, trust, mut evidence, events, pictures, .. } = outcome;
        for Picture { media_type, bytes, stored } in pictures {
            let attachment = match stored {
                Some(id) => id,
                None => self.tx.add_attachment(&new_id(), self.lock.conversation(), "image", &bytes, false)?.id,
            };
            evidence.images.push(Seen { attachment, media_type });
        }
        self.log(events)?;
        let trust = if crate::tools::may_quote_outside_text(tool) { Trust::Untrusted } else { trust };
        let (tool, action) = (tool.to_owned(), action.map(str::to_owned));
        self.append(Event::Step(Box::new(Step { call, tool, status, summary, content, action, evidence })), trust)
            .map(drop)
    }

    /// Records an intent. Returns the action's id.
    pub fn stage(&self, staged: &Staged, call: Option<(EventId, u32)>, consent: Option<Consent>) -> Result<String> {
        let (id, time, action) = (new_id(), now(), &staged.action);
        let (fingerprint, body) = (action.fingerprint(), encode(staged)?);
        let new = NewAction {
            id: &id,
            call,
            kind: action.kind(),
            consent,
            fingerprint: fingerprint.as_deref(),
            time,
            body: &body,
        };
        self.tx.stage(self.lock, &new)?;
        self.keep_snapshots(&id, action.planned_changes())?;
        Ok(id)
    }

    fn keep_snapshots(&self, action: &str, changes: &[files::Change]) -> Result<()> {
        let time = now();
        Ok(changes
            .iter()
            .flat_map(files::Change::snapshots)
            .try_for_each(|hash| self.tx.use_snapshot(action, hash, time))?)
    }

    /// Ends an action in the journal alone.
    pub fn close(&self, entry: &Journaled, from: ActionState, outcome: &Outcome) -> Result<()> {
        let receipt = encode(&Receipt {
            summary: outcome.summary.clone(),
            changes: outcome.changes.clone(),
            mailbox: outcome.mailbox.clone(),
        })?;
        if !self.tx.transition(self.lock, &entry.id, (from, outcome.status.into()), Some(&receipt))? {
            return Err(Problem::new(
                ProblemCode::Conflict,
                format!("Action {} is no longer {}.", entry.id, from.word()),
            ));
        }
        tracing::info!(action = entry.id, kind = entry.staged.action.kind(), status = ?outcome.status, "action ended");
        if !outcome.changes.is_empty() {
            self.keep_snapshots(&entry.id, &outcome.changes)?;
            self.tx.prune_snapshots(UNDO_LIMITS, now())?;
        }
        if outcome.status == StepStatus::Done { self.mark_undone_by(entry, true) } else { Ok(()) }
    }

    /// An undo that holds makes its subject undone. If that was itself an undo, its own subject holds again.
    fn mark_undone_by(&self, undo: &Journaled, holds: bool) -> Result<()> {
        let Some((of, was)) = undo.staged.action.undoes() else { return Ok(()) };
        let states = if holds { (was, ActionState::Undone) } else { (ActionState::Undone, was) };
        self.tx.transition(self.lock, of, states, None)?;
        self.mark_undone_by(&Journaled::load(self.tx, of)?, !holds)
    }

    /// Ends an action, and answers the call that proposed it.
    pub fn finish(&mut self, entry: &Journaled, from: ActionState, outcome: Outcome) -> Result<()> {
        self.close(entry, from, &outcome)?;
        match (entry.call, &entry.staged.action) {
            (Some((_, call)), _) => self.answer(call, &entry.staged.tool, Some(&entry.id), outcome),
            (None, &Action::Request { messages, .. }) if outcome.status != StepStatus::Done => {
                self.append(Event::Withheld { messages }, Trust::Trusted).map(drop)
            }
            (None, Action::LeaveMachine(_)) if outcome.status == StepStatus::Declined => {
                self.append(Event::Notice { text: STAYS_LOCAL.to_owned() }, Trust::Trusted).map(drop)
            }
            // No call waits for what the harness did to a plan, so the model hears of it in a note.
            (None, action) if action.is_of_plan() => {
                let note = Note::new(Layer::Planning, &outcome.summary).telling(&outcome.content);
                self.log(outcome.events)?;
                self.append(Event::Noted(note), trust_after(action)).map(drop)
            }
            (None, _) => Ok(()),
        }
    }

    pub fn decline(&mut self, entry: &Journaled, why: &str) -> Result<()> {
        self.finish(entry, ActionState::Pending, declined(entry).telling_model(why))
    }

    /// The user said no, so the gate will not put the same to them again in this turn.
    pub fn refuse(&mut self, entry: &Journaled) -> Result<()> {
        let mut outcome = declined(entry).telling_model("The user declined.");
        outcome.evidence.is_refused = true;
        self.finish(entry, ActionState::Pending, outcome)
    }

    pub fn decline_pending(&mut self, why: &str) -> Result<()> {
        self.pending()?.iter().try_for_each(|entry| self.decline(entry, why))
    }

    /// Gives a result to each call of the last reply that has none and waits for nobody.
    fn answer_the_rest(&mut self) -> Result<()> {
        let round = self.back_to(Some(REPLY_KIND))?;
        let Some(Event::Reply(made)) = round.events().next() else { return Ok(()) };
        let waiting = self.pending()?.into_iter().filter_map(|entry| entry.call).map(|(_, call)| call);
        let settled: Vec<u32> = steps(&round.0).map(|step| step.call).chain(waiting).collect();
        for (index, call) in (0..).zip(&made.reply.calls).filter(|(index, _)| !settled.contains(index)) {
            self.answer(
                index,
                &call.name,
                None,
                Outcome::failed(&call.name, "the turn was interrupted, and it changed nothing"),
            )?;
        }
        Ok(())
    }

    /// Leaves nothing open in a round that will not go on.
    pub fn settle_cut_round(&mut self) -> Result<()> {
        self.recover()?;
        self.decline_pending("The turn was stopped first.")
    }

    fn recover(&mut self) -> Result<()> {
        crate::budget::settle_left_in(self.tx, self.lock.conversation())?;
        for entry in Journaled::all_in(self.tx, self.lock.conversation(), ActionState::Running)? {
            let action = &entry.staged.action;
            let outcome = if action.is_effect() {
                let summary =
                    format!("{}: Reins stopped while doing this, so it may or may not have happened", entry.title());
                let changes = files::already_made(self.core.disk(), action.planned_changes());
                Outcome { changes, ..Outcome::new(StepStatus::Unknown, summary) }
                    .telling_model("Do not repeat it unasked.")
            } else {
                action.unfinished(Outcome::failed(&entry.title(), "the turn was interrupted"))
            };
            self.finish(&entry, ActionState::Running, outcome)?;
        }
        // Nobody is about to run what was approved before the crash, so it goes back to the user.
        let pending = self.pending()?;
        if pending.first().is_some_and(|next| next.consent.is_some()) {
            for entry in &pending {
                self.tx.set_consent(self.lock, &entry.id, None)?;
            }
        }
        self.answer_the_rest()
    }
}

fn declined(entry: &Journaled) -> Outcome {
    entry.staged.action.unfinished(Outcome::new(StepStatus::Declined, format!("Declined: {}", entry.title())))
}

/// A check's result quotes what the command printed.
fn trust_after(action: &Action) -> Trust {
    if matches!(action, Action::Check(_)) { Trust::Untrusted } else { Trust::Trusted }
}
