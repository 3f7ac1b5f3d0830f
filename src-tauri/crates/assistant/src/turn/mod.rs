//! The turn loop. It keeps no state of its own: what to do next is read from the log and the journal, so a
//! turn can be cut anywhere and carried on by any program.

mod call;
mod cancels;
mod lookup;
mod result;
mod round;
mod run;

use std::sync::Arc;

use reins_models::Stop;
use reins_store::{Conversation, Trust};

pub use self::call::Route;
pub use self::cancels::Cancels;
use self::cancels::Ticket;
pub use self::result::unstarted;
pub use self::run::run_file_action;
use crate::action::Action;
use crate::core::Core;
use crate::journal::Staged;
use crate::log::{Branch, Event, Halt, ModelReply, replies};
use crate::owner::{LOCK_POLL, Owner, Writer};
use crate::settings::{Settings, fields};
use crate::view::{Observer, TurnEvent, TurnResult};
use crate::{Problem, ProblemCode, Result, gate, prompt, transcript};

pub const MAX_ROUNDS: usize = 40;

pub struct Turn<'a> {
    core: &'a Arc<Core>,
    owner: Owner<'a>,
    conversation: Conversation,
    pub branch: Branch,
    ticket: Arc<Ticket>,
    observer: Observer<'a>,
    /// What the call in flight has streamed.
    partial: String,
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
        let branch = core.store.read(|tx| Branch::load(tx, conversation.head, u32::MAX, None))?;
        Ok(Some(Self { core, owner, conversation, branch, ticket, observer, partial: String::new() }))
    }

    /// Commits, then tells the observer.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut Writer, &Branch) -> Result<T>) -> Result<T> {
        let (value, appended) = self.owner.write(|writer| work(writer, &self.branch))?;
        let entries = self.core.store.read(|tx| transcript::entries(tx, &appended));
        for logged in appended {
            while self.branch.0.pop_if(|last| Some(last.id) != logged.parent).is_some() {}
            if logged.trust == Trust::Untrusted {
                self.conversation.trust = Trust::Untrusted;
            }
            self.branch.0.push(logged);
        }
        entries?.into_iter().for_each(|entry| (self.observer)(TurnEvent::Entry { entry: Box::new(entry) }));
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
                writer.tx.dequeue(message.id)?;
            }
            if confirms && queued.iter().any(|message| gate::reads_as_consequential(&message.text)) {
                let action = Action::Request { last, messages: queued.len() };
                writer.stage(&Staged { action, tool: String::new(), paths, edited: false }, None, None)?;
            }
            Ok(true)
        })
    }

    /// Logs what rides with the message, and a new prefix if the settings call for one.
    fn brief_model(&mut self, settings: &Settings) -> Result<()> {
        let prefix = prompt::prefix(self.conversation.workspace.as_ref(), settings, &self.branch);
        self.write(|writer, branch| {
            if prompt::current_prefix(branch).is_none_or(|(_, current)| *current != prefix) {
                writer.append(Event::Prefix(prefix), Trust::Trusted)?;
            }
            writer.append(prompt::context(writer.tx, writer.lock.conversation(), branch)?, Trust::Trusted).map(drop)
        })
    }

    /// Runs until there is an answer, an approval to wait for, or a reason to halt.
    pub async fn run(&mut self) -> Result<TurnResult> {
        let Err(reason) = self.advance().await else { return self.result() };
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
                self.brief_model(&settings)?;
            }
            let since_briefing = self.branch.events().rev().take_while(|event| !matches!(event, Event::Context { .. }));
            if since_briefing.filter(|event| matches!(event, Event::Reply(_))).count() >= MAX_ROUNDS {
                return Err(Halt::StepLimit);
            }
            let route = match &mut route {
                Some(route) => route,
                unresolved => unresolved.insert(self.route(&settings).await?),
            };
            let (reply, spend) = self.call_model(route).await?;
            let turn = result::spend(self.branch.last_turn()) + spend;
            let made = ModelReply { reply, backend: route.endpoint.backend, model: route.model.clone(), spend, turn };
            let (calls, stop, is_answer) = (made.reply.calls.clone(), made.reply.stop, made.is_answer());
            let trust = self.conversation.trust;
            let id = self.write(|writer, _| writer.append(Event::Reply(Box::new(made)), trust))?;
            self.partial.clear();
            if calls.is_empty() {
                return self.conclude(is_answer, stop);
            }
            self.open_round(&settings, id, calls).await?;
        }
        Ok(())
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

    fn last_words(&self) -> String {
        replies(self.branch.last_turn()).next_back().map(|made| made.reply.text.clone()).unwrap_or_default()
    }
}

impl Halt {
    fn problem(&self) -> Option<&Problem> {
        if let Self::Failed(problem) = self { Some(problem) } else { None }
    }
}
