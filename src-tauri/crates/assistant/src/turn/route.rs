//! Choosing the model for a turn, and another when it fails. A choice is logged, so a turn that is carried on
//! later stays with its model.

use reins_models::Backend;
use reins_router::{Ask, Candidate};
use reins_store::{Span, Trust};

use super::{Route, Turn};
use crate::action::Action;
use crate::gate::{self, Grant};
use crate::journal::Staged;
use crate::log::{Event, Halt, Note, Routed, replies};
use crate::routing::{self, AUTO, Target};
use crate::settings::{Settings, fields};
use crate::view::{Layer, ModelChoice, TurnEvent};
use crate::{Problem, ProblemCode, Result, prompt};

const ATTEMPTS: u32 = 4;
const ATTEMPTS_BEFORE_FAILOVER: u32 = 2;
pub const STAYS_LOCAL: &str = "Auto will keep this conversation on this machine.";
const CHAT_ONLY: &str =
    "This model's chat template cannot take tools, so it can only chat: it cannot see or change your files.";

/// What Auto is asked for.
pub enum Want<'a> {
    BestValue,
    StrongerThan(&'a ModelChoice),
}

impl Turn<'_> {
    pub(super) fn is_auto(&self, settings: &Settings) -> bool {
        self.preferences.chosen(self.core, settings).1.as_deref() == Some(AUTO)
    }

    /// The latest choice that was logged for this answer, if it can still be used.
    pub(super) fn routed(&self) -> Option<&Routed> {
        let since_opening = self.branch.events().rev().take_while(|event| !event.opens_answer());
        let latest = since_opening
            .into_iter()
            .find_map(|event| if let Event::Routed(routed) = event { Some(routed) } else { None });
        latest.filter(|routed| {
            !self.passed_over.contains(&routed.choice) && (routed.is_local || !self.has_notice(STAYS_LOCAL))
        })
    }

    /// `None` when the user has to be asked first.
    pub(super) async fn route(&mut self, settings: &Settings) -> Result<Option<Route>, Halt> {
        if self.is_auto(settings) && self.routed().is_none() {
            let none = "Auto has no model that it may use. Set up a back end, or check autoModels and the conversation's privacy.";
            let routed = self
                .choose(settings, Want::BestValue)
                .await?
                .ok_or_else(|| Problem::new(ProblemCode::BadSettings, none))?;
            self.write(|writer, _| writer.append(Event::Routed(routed), Trust::Trusted))?;
        }
        if let Some(routed) = self.routed().cloned().filter(|routed| !routed.is_local)
            && self.has_stayed_local(settings)?
        {
            let staged = Staged {
                action: Action::LeaveMachine(routed.choice),
                tool: String::new(),
                paths: self.core.paths(&self.conversation.workspace),
                edited: false,
            };
            return Ok(self.write(|writer, _| writer.stage(&staged, None, None)).map(|_| None)?);
        }
        let route =
            self.ticket.token.run_until_cancelled(self.current_route(settings)).await.ok_or(Halt::Cancelled)??;
        if !route.takes_tools && !self.has_notice(CHAT_ONLY) {
            self.notice(CHAT_ONLY)?;
        }
        Ok(Some(route))
    }

    fn has_notice(&self, notice: &str) -> bool {
        self.branch.events().any(|event| matches!(event, Event::Notice { text } if text == notice))
    }

    /// Whether only models on this machine have seen the conversation, and the user has not agreed to others.
    pub(super) fn has_stayed_local(&self, settings: &Settings) -> Result<bool> {
        let standing = self.standing(settings)?;
        let (mut calls, mut local_calls) = (0, 0);
        for conversation in self.branch.origins().chain([self.owner.id()]) {
            let totals = self.core.store.read(|tx| tx.totals(Span::Conversation(conversation)))?;
            (calls, local_calls) = (calls + totals.calls, local_calls + totals.local_calls);
        }
        Ok(calls > 0 && calls == local_calls && !standing.skip_asks && !standing.grants.contains(&Grant::Cloud))
    }

    /// The route that is logged or pinned. Every route is made here, so the privacy filter cannot be bypassed.
    pub(super) async fn current_route(&self, settings: &Settings) -> Result<Route> {
        let (backend, model) = match self.routed() {
            Some(routed) => (routed.choice.backend, Some(routed.choice.model.clone())),
            // Auto was switched on while the round waited, so the model that opened it finishes it.
            None => match replies(&self.branch.0).next_back().filter(|_| self.is_auto(settings)) {
                Some(last) => (last.backend, Some(last.model.clone())),
                None => self.preferences.chosen(self.core, settings),
            },
        };
        let mut route = self.route_to(Target::of(self.core, settings, backend, model).await?).await?;
        if let Some(ModelChoice { backend, model }) = self.routed().and_then(|routed| routed.strongest.clone()) {
            route.baseline = Target::of(self.core, settings, backend, Some(model)).await.ok();
            route.attempts = ATTEMPTS_BEFORE_FAILOVER;
        }
        Ok(route)
    }

    pub(super) async fn route_to(&self, target: Target) -> Result<Route> {
        let (engine, model) = (&self.core.engine, &target.model);
        if self.preferences.local_only && !target.is_local {
            let message = format!(
                "This conversation is kept on this machine, and {model} runs elsewhere. Pick a local model, or lift that."
            );
            return Err(Problem::new(ProblemCode::BadSettings, message));
        }
        let mut takes_tools = true;
        if target.endpoint.backend == Backend::Builtin {
            if !engine.is_ready(model)? && self.core.downloading.try_lock().is_err() {
                (self.observer)(TurnEvent::Working { title: "Waiting for the model to download".to_owned() });
                drop(self.core.downloading.lock().await);
            }
            if !engine.is_ready(model)? {
                let message = format!("The built-in model ({model}) has to be downloaded first. Your message is kept.");
                return Err(Problem::new(ProblemCode::NeedsDownload, message));
            }
            takes_tools = engine.describe(model).await?.supports_tools;
        }
        Ok(Route { target, takes_tools, attempts: ATTEMPTS, baseline: None })
    }

    async fn open_targets(&self, settings: &Settings) -> Vec<Target> {
        let local_only = self.preferences.local_only || self.has_notice(STAYS_LOCAL);
        let mut targets = routing::targets(self.core, settings).await;
        targets.retain(|target| (target.is_local || !local_only) && !self.passed_over.contains(&target.choice()));
        targets
    }

    /// Asks the router. It makes no model call.
    pub async fn choose(&self, settings: &Settings, want: Want<'_>) -> Result<Option<Routed>> {
        let mut targets = self.open_targets(settings).await;
        if let Want::StrongerThan(weak) = want
            && !targets.iter().any(|target| target.choice() == *weak)
        {
            targets.extend(Target::of(self.core, settings, weak.backend, Some(weak.model.clone())).await);
        }
        let last = replies(&self.branch.0).next_back();
        let warm = last.and_then(|made| Some((made.choice(), made.reply.usage?.input_tokens)));
        let input_tokens = prompt::expected_tokens(&self.branch, "");
        let candidate = |target: &Target| {
            target.candidate(self.core, input_tokens, warm.as_ref().map(|(choice, tokens)| (choice, *tokens)))
        };
        let candidates: Vec<Candidate> = targets.iter().map(candidate).collect();

        let message = self.branch.last_message();
        let (router, task) = self.core.store.read(|tx| {
            Ok::<_, Problem>((routing::router(tx)?, routing::task_at(tx, self.branch.0.last().map(|last| last.id))?))
        })?;
        let decided = match want {
            Want::StrongerThan(weak) => router
                .stronger(&task, &candidates, &weak.key())
                .map(|index| (index, format!("It is stronger than {}.", weak.model), None)),
            Want::BestValue => {
                let quality = settings.number(fields::AUTO_QUALITY) as f64 / 100.0;
                let consequential = gate::reads_as_consequential(message)
                    || !self.core.store.read(|tx| tx.action_states(self.owner.id()))?.is_empty();
                let decision = router.choose(&Ask {
                    task: &task,
                    candidates: &candidates,
                    quality,
                    consequential,
                    seed: fastrand::u64(..),
                });
                decision.map(|decision| {
                    (decision.index, decision.reason, Some(decision.strongest).filter(|_| targets.len() > 1))
                })
            }
        };
        Ok(decided.map(|(index, reason, strongest)| Routed {
            choice: targets[index].choice(),
            is_local: targets[index].is_local,
            reason,
            list_cost: candidates[index].list_cost,
            strongest: strongest.map(|index| targets[index].choice()),
        }))
    }

    /// Under Auto, passes over a model that cannot be used now. Returns whether another is left.
    /// The turn goes on from its log, so nothing that is done is done again.
    pub(super) async fn fail_over(&mut self, settings: &Settings, route: &Route, problem: &Problem) -> Result<bool> {
        use ProblemCode::*;
        let (failed, is_account_wide) = (route.target.choice(), matches!(problem.code, ModelAuth | ModelQuota));
        if !self.is_auto(settings)
            || !(is_account_wide || matches!(problem.code, ModelUnavailable | BudgetSpent | UnknownPrice))
        {
            return Ok(false);
        }
        let choices: Vec<ModelChoice> = self.open_targets(settings).await.iter().map(Target::choice).collect();
        let (lost, left): (Vec<_>, Vec<_>) = choices
            .into_iter()
            .partition(|choice| *choice == failed || (is_account_wide && choice.backend == failed.backend));
        if left.is_empty() {
            return Ok(false);
        }
        self.passed_over.extend(lost.into_iter().chain([failed.clone()]));
        self.partial.clear();
        let why = if matches!(problem.code, BudgetSpent | UnknownPrice) {
            "does not fit the budget"
        } else {
            "is not available"
        };
        (self.observer)(TurnEvent::Retrying { reason: problem.message.clone(), seconds: 0 });
        let text = format!("{} {why}, so Auto is trying another model.", failed.model);
        self.write(|writer, _| {
            writer.log(vec![Event::Noted(Note::new(Layer::Recovery, &text)), Event::Notice { text }])
        })?;
        Ok(true)
    }
}
