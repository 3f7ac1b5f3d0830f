//! What a turn under Auto teaches the router: its real cost, a failed check, and now and then a judge's verdict.

use reins_models::{Message, Request};
use reins_store::{EventId, Span, Trust};

use super::route::Want;
use super::{Route, Turn};
use crate::budget::as_dollars;
use crate::log::{Event, steps};
use crate::phrase::shortened;
use crate::routing::{self, Signal, Target};
use crate::settings::{Settings, fields};
use crate::{Result, untrusted};

/// This many malformed tool calls in a row fail the check.
const MALFORMED_LIMIT: usize = 3;
const JUDGED_CHARS: usize = 6_000;
const JUDGE: &str =
    "You grade an assistant's reply to a request. Answer with one word: GOOD if it is right and useful, else BAD.";

impl Turn<'_> {
    /// Hands the turn to a stronger model if this one keeps making calls that do not parse. Returns whether it did.
    pub(super) async fn escalate_on_failed_check(
        &mut self,
        settings: &Settings,
        route: &Route,
        reply: EventId,
    ) -> Result<bool> {
        let since_choice =
            self.branch.0.iter().rposition(|logged| matches!(logged.event, Event::Routed(_))).unwrap_or(0);
        let malformed =
            steps(&self.branch.0[since_choice..]).rev().take_while(|step| step.evidence.is_malformed).count();
        if malformed < MALFORMED_LIMIT || !self.is_auto(settings) {
            return Ok(false);
        }
        let weak = route.target.choice();
        self.core.store.write(|tx| routing::learn_quality(tx, self.owner.id(), reply, Signal::Check, Some(false)))?;
        let Some(stronger) = self.choose(settings, Want::StrongerThan(&weak)).await? else { return Ok(false) };
        self.notice(&format!(
            "{} kept making malformed tool calls, so {} takes over.",
            weak.model, stronger.choice.model
        ))?;
        self.write(|writer, _| writer.append(Event::Routed(stronger), Trust::Trusted)).map(|_| true)
    }

    pub(super) async fn grade(&mut self, settings: &Settings, reply: EventId, answer: &str) -> Result<()> {
        let Some(routed) = self.routed().cloned() else { return Ok(()) };
        self.core.store.write(|tx| {
            let totals = tx.totals(Span::Turn(self.owner.id(), self.branch.turn_id()))?;
            let is_comparable = totals.unpriced_calls == 0 && self.passed_over.is_empty();
            if is_comparable {
                routing::learn_cost(tx, self.owner.id(), reply, routed.list_cost, as_dollars(totals.nanos))
            } else {
                Ok(())
            }
        })?;
        let Some(judge) = routed.strongest.filter(|_| fastrand::u64(..100) < settings.number(fields::JUDGE_PERCENT))
        else {
            return Ok(());
        };
        // A judge that cannot be reached or afforded gives no label, and is no reason to fail the turn.
        let judging = self.judge(settings, judge, answer);
        match self.ticket.token.run_until_cancelled(judging).await {
            Some(Ok(Some(was_good))) => self
                .core
                .store
                .write(|tx| routing::learn_quality(tx, self.owner.id(), reply, Signal::Judge, Some(was_good))),
            _ => Ok(()),
        }
    }

    async fn judge(&self, settings: &Settings, judge: crate::view::ModelChoice, answer: &str) -> Result<Option<bool>> {
        let route = self.route_to(Target::of(self.core, settings, judge.backend, Some(judge.model)).await?).await?;
        if !route.target.is_local && self.has_stayed_local(settings)? {
            return Ok(None);
        }
        let [asked, answer] =
            [self.branch.last_message(), answer].map(|text| untrusted::wrap(&shortened(text, JUDGED_CHARS)));
        let mut request = Request {
            model: route.target.model.clone(),
            system: JUDGE.to_owned(),
            tools: Vec::new(),
            messages: vec![Message::User(format!("Request:\n{asked}\n\nReply:\n{answer}"))],
            max_output_tokens: Some(2_000),
        };
        let (verdict, _) = route.call(self.core, &self.payer(settings), &mut request, None, &mut |_| ()).await?;
        let said = |word: &str| verdict.text.to_uppercase().contains(word);
        Ok((said("GOOD") != said("BAD")).then(|| said("GOOD")))
    }
}
