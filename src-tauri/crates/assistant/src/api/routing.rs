//! Steering the choice of model.

use reins_store::Trust;

use super::Assistant;
use crate::log::{Branch, Event, encode, replies};
use crate::routing::{self, Preferences, Signal};
use crate::turn::{Turn, Want, unstarted};
use crate::view::{Id, ModelChoice, Observer, Rating, TurnResult};
use crate::{Problem, ProblemCode, Result, core};

impl Assistant {
    fn prefer(&self, conversation: &str, change: impl FnOnce(&mut Preferences)) -> Result<()> {
        self.core.store.write(|tx| {
            let conversation = core::conversation(tx, conversation)?;
            let mut preferences = Preferences::of(&conversation)?;
            change(&mut preferences);
            Ok(tx.set_model(&conversation.id, Some(&encode(&preferences)?))?)
        })
    }

    /// Switches one conversation to a model from its next turn on, or with `None` back to the settings.
    /// The model `auto`, on any back end, has one chosen for each turn.
    pub fn pick_model(&self, conversation: &str, choice: Option<&ModelChoice>) -> Result<()> {
        if choice.is_some_and(|choice| choice.model.trim().is_empty()) {
            return Err(Problem::new(ProblemCode::BadInput, "Name a model."));
        }
        self.prefer(conversation, |preferences| preferences.pick = choice.cloned())
    }

    /// While on, the conversation goes to no model that runs elsewhere, whether picked or chosen by Auto.
    pub fn keep_local(&self, conversation: &str, local_only: bool) -> Result<()> {
        self.prefer(conversation, |preferences| preferences.local_only = local_only)
    }

    /// Tells Auto how good a reply was, or with `None` takes that back. Without `reply`, it is the last one.
    pub fn rate(&self, conversation: &str, reply: Option<Id>, rating: Option<Rating>) -> Result<()> {
        let remembers = self.core.settings()?.is_on(crate::settings::fields::ENABLE_MEMORY);
        self.core.store.write(|tx| {
            let head = reply.map(|Id(id)| id).or(core::conversation(tx, conversation)?.head);
            let round = Branch::load(tx, head, u32::MAX, Some(crate::log::REPLY_KIND))?;
            let rated = round.0.first().filter(|first| matches!(first.event, Event::Reply(_)));
            let rated = rated.ok_or_else(|| Problem::new(ProblemCode::BadInput, "There is no reply to rate."))?;
            let was_good = rating.map(|rating| rating == Rating::Up);
            if remembers {
                crate::learning::strategy_judged(tx, conversation, rated.id, was_good)?;
            }
            routing::learn_quality(tx, conversation, rated.id, Signal::Thumb, was_good)
        })
    }

    /// Answers the last message afresh with a stronger model. No effect is run again.
    pub async fn retry_stronger(&self, conversation: &str, observer: Observer<'_>) -> Result<TurnResult> {
        let id = self.core.conversation(conversation)?.id;
        let Some(mut turn) = Turn::take(&self.core, &id, observer, || ()).await? else { return Ok(unstarted(&id)) };
        let answer = replies(turn.branch.last_turn()).next_back().filter(|_| turn.branch.is_answered());
        let weak = answer
            .ok_or_else(|| Problem::new(ProblemCode::BadInput, "There is no finished reply to improve on."))?
            .choice();
        let stronger = turn.choose(&self.core.settings()?, Want::StrongerThan(&weak)).await?.ok_or_else(|| {
            let message =
                format!("No model that is set up is known to be stronger than {}. Add one to autoModels.", weak.model);
            Problem::new(ProblemCode::NotFound, message)
        })?;
        super::chat::reopen(&mut turn)?;
        turn.write(|writer, _| writer.append(Event::Routed(stronger), Trust::Trusted))?;
        turn.run().await
    }
}
