//! One round of tool calls. All of them pass the gate before any runs; plain reads then run together, and the
//! rest run from the journal, in order, as their consent arrives.

use futures_util::future::join_all;
use reins_models::ToolCall;
use reins_store::{ActionState, Consent, EventId, Trust};

use super::Turn;
use super::around::Vetted;
use crate::Result;
use crate::action::{Action, Outcome};
use crate::control::Control;
use crate::gate::{self, Ruling, Standing};
use crate::journal::{Journaled, Staged};
use crate::log::{Event, Halt, Ruled, decode, replies, steps};
use crate::settings::{Settings, fields};
use crate::tools::{self, Bench, Prepared};

const MAX_CALLS: usize = 500;
const EDITED: &str =
    "The user edited this before approving it, or a hook of theirs did, so it differs from your proposal.";

impl Turn<'_> {
    pub(super) fn standing(&self, settings: &Settings) -> Result<Standing> {
        let grants = self.core.store.read(|tx| tx.grants(Some(self.owner.id())))?;
        let this_turn = || steps(self.branch.last_turn()).map(|step| &step.evidence);
        let mut standing = Standing {
            workspace: self.conversation.workspace.clone().into(),
            grants: grants.iter().map(|grant| decode(&grant.body)).collect::<Result<_>>()?,
            typed: self.branch.typed(),
            skip_asks: settings.is_on(fields::SKIP_PERMISSIONS),
            is_untrusted: self.conversation.trust == Trust::Untrusted,
            requested: this_turn().flat_map(|evidence| evidence.requested.clone()).collect(),
            links_followed: this_turn().map(|evidence| evidence.links_followed).sum(),
            research_calls: this_turn().map(|evidence| evidence.spend.calls).sum(),
            is_cautious: self.control(settings)? != Control::Normal,
            recalls: crate::memory::is_on(settings, &self.conversation),
            began: self.branch.last_turn().first().map_or(0, |message| message.time),
            plan_stage: self.plan_stage(),
            declined: self.declined()?,
            ..Standing::default()
        };
        steps(&self.branch.0).for_each(|step| standing.learn(&step.evidence, self.conversation.trust));
        Ok(standing)
    }

    fn declined(&self) -> Result<Vec<Action>> {
        let refused = steps(self.branch.last_turn()).filter(|step| step.evidence.is_refused);
        let load = |id| self.core.store.read(|tx| Journaled::find(tx, id)).transpose();
        refused.filter_map(|step| load(step.action.as_deref()?)).map(|entry| Ok(entry?.staged.action)).collect()
    }

    /// Returns each call's tool and what it prepared, and what the gate made of that.
    async fn prepare(
        &self,
        settings: &Settings,
        calls: Vec<Vetted>,
    ) -> Result<(Standing, Vec<(String, Prepared, Ruled)>)> {
        let (settings, standing) = (settings.clone(), self.standing(settings)?);
        let (seen, cancel) = (self.branch.seen(), self.ticket.token.clone());
        let preparing = self.core.blocking(move |core| {
            let (mut bench, paths) =
                (Bench::new(core, &settings, &standing, seen, &cancel), core.paths(&standing.workspace));
            let prepare = |Vetted { call, refusal, is_rewritten }: Vetted| {
                let (tool, prepared) = match refusal {
                    Some(reason) => (call.name.clone(), Prepared::Answered(Outcome::failed(&call.name, reason))),
                    None => tools::prepare(&mut bench, &call),
                };
                let Prepared::Action(action) = prepared else {
                    let ruled =
                        Ruled { title: tool.clone(), ruling: "There was nothing to run".to_owned(), action: None };
                    return (tool, prepared, ruled);
                };
                let (title, ruling) = (action.title(&paths), standing.rule(&action));
                let prepared = match ruling {
                    Ruling::Refused(reason) => Prepared::Answered(Outcome::failed(&title, reason)),
                    _ => Prepared::Action(action),
                };
                let title = if is_rewritten { format!("{title}, as a hook rewrote it") } else { title };
                (tool, prepared, Ruled { title, ruling: ruling.describe(), action: None })
            };
            let prepared = calls.into_iter().map(prepare).collect();
            (standing, prepared)
        });
        preparing.await
    }

    pub(super) async fn open_round(
        &mut self,
        settings: &Settings,
        reply: EventId,
        mut calls: Vec<ToolCall>,
    ) -> Result<()> {
        let surplus = calls.split_off(calls.len().min(MAX_CALLS));
        let mut calls = self.before_tools(settings, calls).await;
        let refusal = Some(format!("a round takes at most {MAX_CALLS} calls"));
        calls.extend(surplus.into_iter().map(|call| Vetted { call, is_rewritten: false, refusal: refusal.clone() }));
        let (standing, prepared) = self.prepare(settings, calls.clone()).await?;
        let paths = self.core.paths(&self.conversation.workspace);
        let immediate = self.write(|writer, _| {
            let (mut immediate, mut rulings, mut after_effect) = (Vec::new(), Vec::new(), false);
            for (call, (tool, prepared, mut ruled)) in (0..).zip(prepared) {
                match prepared {
                    Prepared::Answered(outcome) => immediate.push((call, tool, Err(outcome))),
                    // A read that follows an effect waits for it, so that it sees what the model expects.
                    Prepared::Action(action) => {
                        match standing
                            .pass_read(&action)
                            .filter(|_| !after_effect || matches!(action, Action::Remember(_)))
                        {
                            Some(permit) => immediate.push((call, tool, Ok(permit))),
                            None => {
                                after_effect |= action.is_effect();
                                let consent = standing.allows_unasked(&action).then_some(Consent::Rule);
                                let staged = Staged {
                                    action,
                                    tool,
                                    paths: paths.clone(),
                                    edited: calls[call as usize].is_rewritten,
                                };
                                ruled.action = Some(writer.stage(&staged, Some((reply, call)), consent)?);
                            }
                        }
                    }
                }
                rulings.push(ruled);
            }
            writer.log(vec![Event::Ruled { rulings }]).map(|()| immediate)
        })?;

        let (turn, calls) = (&*self, &calls);
        let reading = immediate.into_iter().map(|(index, tool, ready)| async move {
            let (Vetted { call, is_rewritten, .. }, has_run) = (&calls[index as usize], ready.is_ok());
            let outcome = match ready {
                Ok(permit) => turn.execute(settings, permit).await,
                Err(outcome) => outcome,
            };
            let outcome = if *is_rewritten { outcome.telling_model(EDITED) } else { outcome };
            (index, tool, turn.after_tool(settings, call, outcome, has_run).await)
        });
        let results = join_all(reading).await;
        self.write(|writer, _| {
            results.into_iter().try_for_each(|(call, tool, outcome)| writer.answer(call, &tool, None, outcome))
        })
    }

    /// Runs staged actions for as long as the next one has consent. Returns whether none is left.
    pub(super) async fn run_staged(&mut self, settings: &Settings) -> Result<bool, Halt> {
        let mut pending = self.core.store.read(|tx| Journaled::all_in(tx, self.owner.id(), ActionState::Pending))?;
        pending.reverse();
        while let Some(entry) = pending.pop() {
            if self.ticket.token.is_cancelled() {
                return Err(Halt::Cancelled);
            }
            match (entry.consent, self.standing(settings)?.rule(&entry.staged.action)) {
                (_, Ruling::Refused(reason)) => {
                    self.write(|writer, _| writer.decline(&entry, &format!("It was refused, as {reason}.")))?;
                    continue;
                }
                (None, _) => return Ok(false),
                // The grant that allowed it may have been revoked while it waited.
                (Some(Consent::Rule), Ruling::Asks(_)) => {
                    self.write(|writer, _| Ok(writer.tx.set_consent(writer.lock, &entry.id, None)?))?;
                    return Ok(false);
                }
                (Some(_), _) => {}
            }
            let permit = self.write(|writer, _| gate::start(writer.tx, writer.lock, &entry.id))?;
            let mut outcome = self.execute(settings, permit).await;
            if entry.staged.edited {
                // The model has not seen the user's version, so it must not count as read.
                outcome.evidence.seen.iter_mut().for_each(|(_, hash)| hash.clear());
                outcome = outcome.telling_model(EDITED);
            }
            if let Some(next) = outcome.next.take() {
                pending.push(self.hand_over(settings, &entry, outcome, *next)?);
                continue;
            }
            if let Some(call) = self.call_behind(&entry) {
                outcome = self.after_tool(settings, &call, outcome, true).await;
            }
            self.write(|writer, _| writer.finish(&entry, ActionState::Running, outcome))?;
        }
        Ok(true)
    }

    /// A check that no call asked for still prints for the model, so hooks see it as a command.
    fn call_behind(&self, entry: &Journaled) -> Option<ToolCall> {
        match (entry.call, &entry.staged.action) {
            (Some((_, index)), _) => replies(&self.branch.0).next_back()?.reply.calls.get(index as usize).cloned(),
            (None, Action::Check(run)) => Some(tools::shell_call(&run.command.text)),
            (None, _) => None,
        }
    }

    /// Ends an action, and stages the one that takes over its call.
    fn hand_over(
        &mut self,
        settings: &Settings,
        entry: &Journaled,
        mut outcome: Outcome,
        next: Action,
    ) -> Result<Journaled> {
        let mut standing = self.standing(settings)?;
        // A plan that has just been adopted is no longer read-only.
        for event in &outcome.events {
            if let Event::Plan(plan) = event {
                standing.plan_stage = Some(plan.stage);
            }
        }
        let (title, ruling) = (next.title(&entry.staged.paths), standing.rule(&next));
        self.write(|writer, _| {
            writer.close(entry, ActionState::Running, &outcome)?;
            let consent = matches!(ruling, Ruling::Runs(_)).then_some(Consent::Rule);
            let id = writer.stage(&Staged { action: next, ..entry.staged.clone() }, entry.call, consent)?;
            let rulings = vec![Ruled { title, ruling: ruling.describe(), action: Some(id.clone()) }];
            outcome.events.push(Event::Ruled { rulings });
            writer.log(outcome.events)?;
            Journaled::load(writer.tx, &id)
        })
    }
}
