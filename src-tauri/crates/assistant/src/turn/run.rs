//! Running an action. Every path through here starts from a permit.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use reins_mail::Verdict;
use reins_store::{Charge, CostBasis, StoreError};
use reins_web::SearchProvider;

use super::Turn;
use crate::action::{Action, Outcome};
use crate::budget::Quote;
use crate::core::Core;
use crate::files::{self, Look, Paths};
use crate::gate::{Grant, Permit};
use crate::log::encode;
use crate::mail::Outgoing;
use crate::memory::{self, Witnesses};
use crate::phrase::now;
use crate::schedule::{Reminder, Scheduling};
use crate::settings::Settings;
use crate::shell::Command;
use crate::view::{StepStatus, TurnEvent};
use crate::web::Fetch;
use crate::{Problem, ProblemCode, Result, inbox, visible, visible_line, web};

/// For the undo that the user starts outside a turn. It blocks.
pub fn run_undo(core: &Core, permit: Permit, paths: &Paths) -> Outcome {
    match permit.spend() {
        Action::Files(action) => files::apply(core.disk(), &action, paths),
        Action::Inbox(tidying) => {
            // On a thread of its own, because the caller may be inside a runtime already.
            let work = || {
                let runtime =
                    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(StoreError::from)?;
                Ok::<_, Problem>(runtime.block_on(tidying.run(core, &core.settings()?, &Default::default())))
            };
            match std::thread::scope(|scope| scope.spawn(work).join()) {
                Ok(ended) => ended.unwrap_or_else(|problem| Outcome::failed(&tidying.title(), problem)),
                Err(_) => Outcome::new(StepStatus::Unknown, format!("{}: Reins hit a bug", tidying.title())),
            }
        }
        other => Outcome::failed(&other.title(paths), "it is not an undo"),
    }
}

impl Turn<'_> {
    /// Boxed because research runs further actions.
    pub(super) fn execute<'s>(&'s self, settings: &'s Settings, permit: Permit) -> BoxFuture<'s, Outcome> {
        let (action, paths) = (permit.spend(), self.core.paths(&self.conversation.workspace));
        let (title, is_effect) = (action.title(&paths), action.is_effect());
        let is_confirmable = matches!(action, Action::Files(_) | Action::Mail(_));
        (self.observer)(TurnEvent::Working { title: visible_line(&title).into_owned() });
        let conclude = move |ended: Result<Option<Outcome>>| match ended {
            Ok(Some(mut outcome)) => {
                outcome.evidence.is_confirmed = is_confirmable && outcome.status == StepStatus::Done;
                outcome
            }
            Ok(None) => Outcome::failed(&title, "it was stopped"),
            Err(problem) if is_effect => {
                Outcome::new(StepStatus::Unknown, format!("{title}: it may or may not have happened. {problem}"))
            }
            Err(problem) => Outcome::failed(&title, problem),
        };
        self.dispatch(settings, action, paths).map(conclude).boxed()
    }

    /// `None` if a read was cancelled. Effects watch for that themselves, so that they can say how far they got.
    async fn dispatch(&self, settings: &Settings, action: Action, paths: Paths) -> Result<Option<Outcome>> {
        let cancel = &self.ticket.token;
        Ok(Some(match action {
            Action::Look(look) => self.look(look, paths).await?,
            Action::OpenFolder { folder, then } => self.open_folder(folder, then, paths).await?,
            // File changes are quick and all-or-nothing, so they are never cancelled midway.
            Action::Files(action) => self.core.blocking(move |core| files::apply(core.disk(), &action, &paths)).await?,
            Action::Command(command) => self.command(command, paths).await?,
            Action::Mail(outgoing) => self.send_mail(settings, *outgoing).await?,
            Action::Inbox(tidying) => tidying.run(self.core, settings, cancel).await,
            Action::Consult(asked) => {
                return cancel.run_until_cancelled(self.consult(settings, asked)).await.transpose();
            }
            Action::Mcp(call) => call.run(self.core.servers(), cancel).await,
            Action::Operation(operating) => {
                let asking = operating.clone();
                let sent = match self.core.blocking(move |core| asking.credential(core)).await? {
                    Ok(credential) => cancel.run_until_cancelled(operating.run(credential)).await,
                    Err(problem) => Some(Outcome::failed(&operating.title(), problem)),
                };
                return Ok(sent.or_else(|| operating.writes().then(|| operating.unknown("it was stopped"))));
            }
            Action::Fetch(fetch) => return cancel.run_until_cancelled(self.fetch(fetch)).await.transpose(),
            Action::Search { query } => {
                let keys = settings.clone();
                let providers = self.core.blocking(move |_| web::search_providers(&keys)).await??;
                return cancel.run_until_cancelled(self.search(settings, &providers, &query)).await.transpose();
            }
            Action::Recall { query } => {
                let id = self.owner.id().to_owned();
                self.core.blocking(move |core| core.store.read(|tx| crate::search::recall(tx, &id, &query))).await??
            }
            Action::Research(research) => self.research(settings, research).await?,
            Action::Remember(claim) if memory::is_on(settings, &self.conversation) => {
                let witnesses = Witnesses {
                    conversation: self.owner.id(),
                    trust: self.conversation.trust,
                    local_only: self.preferences.local_only,
                    branch: &self.branch,
                };
                self.core.store.write(|tx| witnesses.weigh(&claim)?.outcome(tx))?
            }
            Action::Remember(_) => Outcome::failed("Remember", "this conversation is private"),
            Action::Schedule(mut scheduling) => {
                if let Scheduling::Add { reminder: Reminder { job: Some(job), .. }, .. } = &mut scheduling {
                    job.private = self.conversation.private;
                    job.local_only = self.preferences.local_only;
                    job.pick = self.preferences.pick.clone().filter(|_| job.local_only);
                }
                self.core.store.write(|tx| scheduling.run(tx, &self.core.zone()))?
            }
            Action::Plan(asked) => self.move_plan(settings, asked).await?,
            Action::Check(run) => self.run_check(settings, run, paths).await?,
            Action::Delegate(errand) => self.delegate(settings, errand).await?,
            Action::Ask(choice) => {
                let mut outcome = Outcome::new(StepStatus::Done, "Asked you a question");
                outcome.evidence.question = Some(choice);
                Outcome { content: "The user's next message is the answer.".to_owned(), ..outcome }
            }
            Action::LeaveMachine(_) => {
                self.grant(&Grant::Cloud)?;
                Outcome::new(StepStatus::Done, "Let Auto use cloud models in this conversation")
            }
            Action::Request { .. } => Outcome::new(StepStatus::Done, "Passed the message to the model"),
        }))
    }

    /// Gives a permission for this conversation.
    fn grant(&self, grant: &Grant) -> Result<()> {
        self.core.store.write(|tx| Ok(tx.add_grant(Some(self.owner.id()), &encode(grant)?, now())?))
    }

    /// Holds the dearest provider's fee, and is charged that of the one that answered. With no room for the fee, only
    /// the free ones are asked.
    async fn search(&self, settings: &Settings, providers: &[SearchProvider], query: &str) -> Result<Outcome> {
        let Some(dearest) = providers
            .iter()
            .map(|provider| provider.backend)
            .max_by_key(|backend| web::search_fee(*backend))
            .filter(|backend| web::search_fee(*backend) > 0)
        else {
            return Ok(self.core.browser.search(providers, query).await.0);
        };
        let (payer, most) = (self.payer(settings), web::search_fee(dearest));
        let quote = Quote {
            provider: "Web search",
            model: "",
            is_local: false,
            input_tokens: 0,
            output_tokens: 0,
            nanos: Some((most, most)),
        };
        let free: Vec<SearchProvider> =
            providers.iter().filter(|provider| web::search_fee(provider.backend) == 0).cloned().collect();
        let hold = match payer.reserve(&quote).await {
            Err(problem) if problem.code == ProblemCode::BudgetSpent && !free.is_empty() => {
                return Ok(self.core.browser.search(&free, query).await.0);
            }
            reserved => reserved?,
        };
        let (outcome, answered_by) = self.core.browser.search(providers, query).await;
        match answered_by.map(web::search_fee) {
            Some(nanos @ 1..) => hold.settle(&Charge {
                basis: CostBasis::Priced,
                nanos,
                input: 0,
                cached: 0,
                output: 0,
                baseline: None,
            })?,
            _ => hold.release()?,
        }
        Ok(outcome)
    }

    async fn look(&self, look: Look, paths: Paths) -> Result<Outcome> {
        self.with_reader(move |reader| look.take(&reader, &paths)).await
    }

    async fn fetch(&self, fetch: Fetch) -> Result<Outcome> {
        let loaded = self.core.browser.load(&fetch).await;
        self.with_reader(move |reader| fetch.outcome(&reader, loaded)).await
    }

    async fn open_folder(&self, folder: std::path::PathBuf, then: Option<Look>, paths: Paths) -> Result<Outcome> {
        let opened = format!("Opened {}", paths.show(&folder));
        self.grant(&Grant::ReadFolder(folder))?;
        let Some(look) = then else {
            return Ok(
                Outcome::new(StepStatus::Done, opened).telling_model("Nothing else was done; now make the call again.")
            );
        };
        let seen = self.look(look, paths).await?;
        Ok(Outcome { summary: format!("{opened}. {}", seen.summary), ..seen })
    }

    pub(super) async fn command(&self, command: Command, paths: Paths) -> Result<Outcome> {
        let cancel = self.ticket.token.child_token();
        // If this future is dropped, the command must not outlive it.
        let _stop_on_drop = cancel.clone().drop_guard();
        let (output, mut printed) = tokio::sync::mpsc::unbounded_channel();
        let running = self
            .core
            .blocking(move |core| command.run(core, &paths, &cancel, &mut |text| drop(output.send(text.to_owned()))));
        let relaying = async {
            while let Some(text) = printed.recv().await {
                (self.observer)(TurnEvent::Output { text: visible(&text.replace('\r', "")).into_owned() });
            }
        };
        tokio::join!(running, relaying).0?
    }

    async fn send_mail(&self, settings: &Settings, outgoing: Outgoing) -> Result<Outcome> {
        let (packing, keys, cancel) = (outgoing.clone(), settings.clone(), &self.ticket.token);
        let (route, attachments) = match self.core.blocking(move |core| packing.pack(core.disk(), &keys)).await? {
            Ok(packed) => packed,
            Err(outcome) => return Ok(*outcome),
        };
        let letter = outgoing.letter(&attachments);
        let outcome = outgoing.receipt(reins_mail::send_letter(&route, letter, cancel).await);
        if outcome.status != StepStatus::Done || outgoing.mailbox != Some(inbox::label(settings)) {
            return Ok(outcome);
        }
        let verdict = match inbox::open(settings, cancel).await {
            Ok(mut mailbox) => mailbox.file_sent(&route, letter).await.verdict,
            Err(error) => Verdict::Failed { reason: error.to_string() },
        };
        Ok(match verdict {
            Verdict::Done => outcome,
            Verdict::Failed { reason } | Verdict::Unknown { reason } => {
                Outcome { summary: format!("{}. It may be missing from Sent: {reason}", outcome.summary), ..outcome }
            }
        })
    }
}
