//! What a turn under Auto teaches the router: its real cost, a failed check, and now and then a judge's verdict.

use reins_models::{Message, Request};
use reins_store::{EventId, Span, Tx};

use super::Turn;
use super::route::Want;
use crate::budget::as_dollars;
use crate::log::{Event, Note, notes, replies, steps};
use crate::phrase::shortened;
use crate::routing::{self, Signal, Target};
use crate::settings::{Settings, fields};
use crate::view::{Layer, Tier};
use crate::{Result, untrusted};

/// This many malformed tool calls in a row fail the check.
const MALFORMED_LIMIT: usize = 3;
const JUDGED_CHARS: usize = 6_000;
const JUDGE: &str =
    "You grade an assistant's reply to a request. Answer with one word: GOOD if it is right and useful, else BAD.";

impl Turn<'_> {
    /// Teaches the router how the last round's checks went. Under Auto, a red step or calls that keep failing to parse
    /// hand the turn to a stronger model. Returns whether they did.
    pub(super) async fn grade_checks(&mut self, settings: &Settings, has_red_step: bool) -> Result<bool> {
        let round = self.branch.last_round();
        let Some((reply, made)) = round.first().zip(replies(round).next()).filter(|_| self.is_auto(settings)) else {
            return Ok(false);
        };
        let since_choice =
            self.branch.0.iter().rposition(|logged| matches!(logged.event, Event::Routed(_))).unwrap_or(0);
        let malformed =
            steps(&self.branch.0[since_choice..]).rev().take_while(|step| step.evidence.is_malformed).count();
        let has_failed = has_red_step || malformed >= MALFORMED_LIMIT;
        if has_failed || notes(round).any(|note| note.tier == Some(Tier::Green)) {
            let learn =
                |tx: &Tx| routing::learn_quality(tx, self.owner.id(), reply.id, Signal::Check, Some(!has_failed));
            self.core.store.write(learn)?;
        }
        if !has_failed {
            return Ok(false);
        }
        let weak = made.choice();
        let Some(stronger) = self.choose(settings, Want::StrongerThan(&weak)).await? else { return Ok(false) };
        let fault = if has_red_step { "failed a step's check" } else { "kept making malformed tool calls" };
        let text = format!("{} {fault}, so {} takes over.", weak.model, stronger.choice.model);
        let events =
            vec![Event::Noted(Note::new(Layer::Recovery, &text)), Event::Notice { text }, Event::Routed(stronger)];
        self.write(|writer, _| writer.log(events)).map(|()| true)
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
