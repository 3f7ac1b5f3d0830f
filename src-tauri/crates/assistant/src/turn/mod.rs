//! The turn loop. It keeps no state of its own: what to do next is read from the log and the journal, so a
//! turn can be cut anywhere and carried on by any program.

mod around;
mod briefing;
mod call;
mod cancels;
mod carrying;
mod compact;
mod consulting;
mod errand;
mod grading;
mod lookup;
mod planning;
mod result;
mod review;
mod round;
mod route;
mod run;
mod steering;

use std::sync::{Arc, Mutex, PoisonError};

use reins_models::{Message, Reply, Stop};
use reins_store::{Conversation, EventId, Span, Trust};

pub use self::call::{Measured, Route};
pub use self::cancels::Cancels;
use self::cancels::Ticket;
pub use self::result::unstarted;
pub use self::route::{STAYS_LOCAL, Want};
pub use self::run::run_undo;
use crate::action::Action;
use crate::budget::Payer;
use crate::core::Core;
use crate::journal::Staged;
use crate::log::{Branch, Event, Halt, ModelReply, Note, replies};
use crate::owner::{LOCK_POLL, Owner, Writer};
use crate::plan::Plan;
use crate::routing::Preferences;
use crate::settings::{Settings, fields};
use crate::view::{Layer, ModelChoice, Observer, Spend, TurnEvent, TurnResult};
use crate::{Problem, ProblemCode, Result, gate, prompt, transcript};

pub struct Turn<'a> {
    core: &'a Arc<Core>,
    owner: Owner<'a>,
    conversation: Conversation,
    preferences: Preferences,
    pub branch: Branch,
    plan: Option<Plan>,
    ticket: Arc<Ticket>,
    observer: Observer<'a>,
    /// What the call in flight has streamed.
    partial: String,
    /// Models that failed in this run.
    passed_over: Vec<ModelChoice>,
    budget_notices: Mutex<Vec<String>>,
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem)
    }
}

impl<'a> Turn<'a> {
    /// Waits for the conversation, calling `on_wait` once if it is taken. `None` if the wait was cancelled.
    pub async fn take(
        core: &'a Arc<Core>,
        id: &str,
        observer: Observer<'a>,
        on_wait: impl FnOnce(),
    ) -> Result<Option<Self>> {
        let (ticket, mut on_wait) = (core.cancels.ticket(id), Some(on_wait));
        let owner = loop {
            if let Some(owner) = Owner::try_take(core, id)? {
                break owner;
            }
            if ticket.token.run_until_cancelled(tokio::time::sleep(LOCK_POLL)).await.is_none() {
                return Ok(None);
            }
            on_wait.take().into_iter().for_each(|announce| announce());
        };
        ticket.start_running();
        let conversation = core.conversation(id)?;
        let branch = core.store.read(|tx| Branch::live(tx, conversation.head))?;
        let plan = core.store.read(|tx| Plan::at(tx, id, conversation.head))?;
        let (preferences, (partial, passed_over, budget_notices)) =
            (Preferences::of(&conversation)?, Default::default());
        Ok(Some(Self {
            core,
            owner,
            conversation,
            preferences,
            branch,
            plan,
            ticket,
            observer,
            partial,
            passed_over,
            budget_notices,
        }))
    }

    /// Commits, then tells the observer.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut Writer, &Branch) -> Result<T>) -> Result<T> {
        let (value, appended) = self.owner.write(|writer| work(writer, &self.branch))?;
        let entries = self.core.store.read(|tx| transcript::entries(tx, &appended));
        let earlier_plan = self.plan.clone();
        for logged in appended {
            if self.branch.0.last().map(|last| last.id) != logged.parent {
                self.branch = self.core.store.read(|tx| Branch::live(tx, logged.parent))?;
                self.plan = self.core.store.read(|tx| Plan::at(tx, self.owner.id(), logged.parent))?;
            }
            if let Event::Plan(plan) = &logged.event {
                self.plan = Some((**plan).clone());
            }
            if logged.trust == Trust::Untrusted {
                self.conversation.trust = Trust::Untrusted;
            }
            self.branch.0.push(logged);
        }
        entries?.into_iter().for_each(|entry| (self.observer)(TurnEvent::Entry { entry: Box::new(entry) }));
        if let Some(plan) = self.plan.as_ref().filter(|plan| Some(*plan) != earlier_plan.as_ref()) {
            (self.observer)(TurnEvent::Plan { plan: plan.view() });
        }
        Ok(value)
    }

    /// Moves every queued message into the log. Returns whether there were any.
    pub fn take_up_queue(&mut self) -> Result<bool> {
        let settings = self.core.settings()?;
        let confirms = settings.is_on(fields::CONFIRM_RISKY) && !settings.is_on(fields::SKIP_PERMISSIONS);
        let paths = self.core.paths(&self.conversation.workspace);
        self.write(|writer, _| {
            let queued = writer.tx.queued(writer.lock.conversation())?;
            if queued.is_empty() {
                return Ok(false);
            }
            writer.decline_pending("The user wrote a new message instead of approving.")?;
            let mut last = 0;
            for message in &queued {
                last = writer.append_at(message.time, Event::User { text: message.text.clone() }, Trust::Trusted)?;
                writer.tx.send_attachments(message.id, last)?;
                writer.tx.dequeue(message.id)?;
            }
            if confirms && queued.iter().any(|message| gate::reads_as_consequential(&message.text)) {
                let action = Action::Request { last, messages: queued.len() };
                writer.stage(&Staged { action, tool: String::new(), paths, edited: false }, None, None)?;
            }
            Ok(true)
        })
    }

    fn payer(&self, settings: &Settings) -> Payer<'_> {
        let turn = (self.owner.id(), self.branch.turn_id());
        Payer::new(self.core, settings, turn, self.preferences.job.as_ref(), &self.budget_notices)
    }

    fn tell_of_budget(&mut self) -> Result<()> {
        let notices = std::mem::take(self.budget_notices.get_mut().unwrap_or_else(PoisonError::into_inner));
        notices.iter().try_for_each(|notice| self.notice(notice))
    }

    /// Runs until there is an answer, an approval to wait for, or a reason to halt.
    pub async fn run(&mut self) -> Result<TurnResult> {
        let result = self.run_and_log_halt().await?;
        self.after_run(&result).await.map(|()| result)
    }

    async fn run_and_log_halt(&mut self) -> Result<TurnResult> {
        let advanced = self.advance().await;
        let Err(reason) = advanced.and(self.tell_of_budget().map_err(Halt::from)) else { return self.result() };
        tracing::info!(code = ?reason.problem().map(|problem| problem.code), "turn halted");
        let (partial, problem) = (std::mem::take(&mut self.partial), reason.problem().cloned());
        let logged = self.write(|writer, _| {
            writer.settle_cut_round()?;
            writer.append(Event::Halt { reason, partial }, Trust::Trusted)
        });
        match logged {
            Ok(_) => self.result(),
            // The store is refusing writes. The next owner will mend the log.
            Err(unlogged) => Ok(TurnResult::failed(self.result()?, problem.unwrap_or(unlogged))),
        }
    }

    async fn advance(&mut self) -> Result<(), Halt> {
        let settings = self.core.settings()?;
        let mut route = None;
        while self.run_staged(&settings).await? && !self.branch.is_withheld() {
            if self.branch.needs_briefing() {
                self.before_run(&settings).await?;
                self.carry(&settings).await?;
            }
            self.refresh_prompt(&settings, false)?;
            if self.steer(&settings).await? {
                route = None;
            }
            let current = match route.take() {
                Some(current) => current,
                None => match self.route(&settings).await? {
                    Some(chosen) => chosen,
                    None => continue,
                },
            };
            if self.tend_plan(&settings, &current).await? {
                route = Some(current);
                continue;
            }
            let made = match self.ask_model(&settings, &current).await {
                Err(Halt::Failed(problem)) if self.fail_over(&settings, &current, &problem).await? => continue,
                other => other?,
            };
            let Reply { calls, stop, text, .. } = made.reply.clone();
            let is_answer = made.is_answer();
            let (id, doubts) = self.log_reply(made, None)?;
            if calls.is_empty() {
                self.conclude(is_answer, stop)?;
                let mended = if doubts.is_empty() { None } else { self.repair(&settings, &current, &doubts).await? };
                if !self.keep_draft(&settings)? {
                    let (id, text) = mended.unwrap_or((id, text));
                    return Ok(self.grade(&settings, id, &text).await?);
                }
            } else {
                self.tell_of_budget()?;
                self.open_round(&settings, id, calls).await?;
            }
            route = Some(current);
        }
        Ok(())
    }

    /// An answer is reviewed first, so that it never stands in the log without its flag. Returns the doubts too.
    fn log_reply(&mut self, mut made: ModelReply, asked_by: Option<Note>) -> Result<(EventId, Vec<String>)> {
        made.review = made.is_answer().then(|| self.review(&made.reply.text)).transpose()?;
        let (trust, doubts) = (self.conversation.trust, made.review.iter().flat_map(|it| it.doubts.clone()).collect());
        let id = self.write(|writer, _| {
            writer.log(asked_by.map(Event::Noted).into_iter().collect())?;
            writer.append(Event::Reply(Box::new(made)), trust)
        })?;
        self.partial.clear();
        Ok((id, doubts))
    }

    /// One reply, shrinking the prompt first or after an overflow if need be.
    async fn ask_model(&mut self, settings: &Settings, route: &Route) -> Result<ModelReply, Halt> {
        self.make_room(settings, route).await?;
        loop {
            match self.stream_reply(settings, route, None).await {
                Err(Halt::Failed(problem)) if problem.code == ProblemCode::ContextOverflow => {
                    self.recover_from_overflow(settings, route, problem).await?;
                }
                Err(Halt::Failed(problem)) if self.withhold_refused_images(route, &problem)? => {}
                other => return other,
            }
        }
    }

    /// `unlogged` ends the request, and is the caller's to log with the reply.
    async fn stream_reply(
        &mut self,
        settings: &Settings,
        route: &Route,
        unlogged: Option<&str>,
    ) -> Result<ModelReply, Halt> {
        let (model, had_tools) = (route.target.model.clone(), route.takes_tools);
        let (mut request, measured) =
            (prompt::request(&self.branch, &model, had_tools), prompt::measured(&self.branch, &model));
        request.messages.extend(unlogged.map(|text| Message::User(text.to_owned())));
        self.load_images(route, &mut request)?;
        let (mut partial, mut retries) = (String::new(), Vec::new());
        let on_event = &mut |event| {
            match &event {
                TurnEvent::Text { text } => partial.push_str(text),
                TurnEvent::Retrying { reason, seconds } => {
                    partial.clear();
                    retries.push(format!("Tried the model again after {seconds} s: {reason}"));
                }
                _ => {}
            }
            (self.observer)(event);
        };
        let payer = self.payer(settings);
        let called = self
            .ticket
            .token
            .run_until_cancelled(route.call(self.core, &payer, &mut request, measured, on_event))
            .await;
        self.partial = partial;
        retries.iter().try_for_each(|retry| self.note(Note::new(Layer::Recovery, retry)))?;
        let (reply, spend) = called.ok_or(Halt::Cancelled)??;
        let so_far = self.spend()?;
        Ok(ModelReply {
            reply,
            backend: route.target.endpoint.backend,
            model,
            spend,
            turn: Spend { milliseconds: so_far.milliseconds + spend.milliseconds, ..so_far },
            messages: request.messages.len(),
            had_tools,
            why: self.routed().map_or(crate::view::ReplyEntry::PICKED, |routed| &routed.reason).to_owned(),
            review: None,
        })
    }

    /// Everything that the ledger holds for the answer in progress, and the time that its replies took.
    fn spend(&self) -> Result<Spend> {
        let totals = self.core.store.read(|tx| tx.totals(Span::Turn(self.owner.id(), self.branch.turn_id())))?;
        Ok(Spend {
            milliseconds: replies(self.branch.last_turn()).map(|made| made.spend.milliseconds).sum(),
            ..Spend::from(&totals)
        })
    }

    fn conclude(&mut self, is_answer: bool, stop: Stop) -> Result<(), Halt> {
        let trouble = match stop {
            Stop::Finished if is_answer => return Ok(()),
            Stop::Finished => "The model returned an empty reply.",
            Stop::OutputLimit => "The reply was cut off at the model's output limit.",
            Stop::Refused => "The model declined to go on.",
        };
        if is_answer {
            return Ok(self.notice(trouble)?);
        }
        Err(Problem::new(ProblemCode::ModelRejected, format!("{trouble} Retry, reword it, or pick another model."))
            .into())
    }

    fn notice(&mut self, text: &str) -> Result<()> {
        self.write(|writer, _| writer.append(Event::Notice { text: text.to_owned() }, Trust::Trusted).map(drop))
    }

    fn note(&mut self, note: Note) -> Result<()> {
        self.write(|writer, _| writer.log(vec![Event::Noted(note)]))
    }

    fn last_words(&self) -> String {
        replies(self.branch.last_turn()).next_back().map(|made| made.reply.text.clone()).unwrap_or_default()
    }
}

impl Halt {
    pub fn problem(&self) -> Option<&Problem> {
        if let Self::Failed(problem) = self { Some(problem) } else { None }
    }
}
