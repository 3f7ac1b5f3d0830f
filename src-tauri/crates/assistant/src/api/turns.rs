//! Looking into a turn, and answering the question that it ended with.

use std::sync::PoisonError;

use super::Assistant;
use super::chat::reopen;
use super::plans::edit_plan;
use crate::hooks::Hook;
use crate::log::{Branch, Event, USER_KIND, steps};
use crate::owner::Owner;
use crate::question::Answer;
use crate::turn::{Turn, unstarted};
use crate::view::{Checkpoint, Id, Observer, TurnResult, Why};
use crate::{Problem, ProblemCode, Result, visible_line, why};

fn bad_input(message: &str) -> Problem {
    Problem::new(ProblemCode::BadInput, message)
}

impl Assistant {
    /// Picks an option, counted from 0, of the question that the last turn ended with.
    pub async fn answer(&self, conversation: &str, option: u32, observer: Observer<'_>) -> Result<TurnResult> {
        let found = self.core.conversation(conversation)?;
        let Some(mut turn) = Turn::take(&self.core, &found.id, observer, || ()).await? else {
            return Ok(unstarted(&found.id));
        };
        let question =
            turn.branch.question().cloned().ok_or_else(|| bad_input("No question is waiting for an answer."))?;
        let picked = question.options().into_iter().nth(option as usize);
        match picked.ok_or_else(|| bad_input("The question has no such option."))?.1 {
            // The model wrote these words, so they count as typed only if nothing could have steered it.
            Answer::Say(text) => {
                let trust = self.core.conversation(&found.id)?.trust;
                turn.write(|writer, _| writer.append(Event::User { text }, trust)).map(drop)?;
            }
            Answer::Continue => reopen(&mut turn)?,
            Answer::Edit(edit) => turn.write(|writer, _| {
                edit_plan(writer, &edit)?;
                writer.open_answer()
            })?,
        }
        turn.run().await
    }

    /// Explains the turn that holds a reply or, without one, the last turn.
    pub fn why(&self, conversation: &str, reply: Option<Id>) -> Result<Why> {
        let found = self.core.conversation(conversation)?;
        let head = reply.map(|Id(id)| id).or(found.head);
        self.core.store.read(|tx| why::explain(tx, &found.id, &Branch::load(tx, head, u32::MAX, Some(USER_KIND))?))
    }

    /// The turn that was interrupted, if there is one. [`retry`](Self::retry) resumes it.
    pub fn checkpoint(&self, conversation: &str) -> Result<Option<Checkpoint>> {
        let Some(owner) = Owner::try_take(&self.core, &self.core.conversation(conversation)?.id)? else {
            return Ok(None);
        };
        let (interrupted, _) = owner.write(|writer| writer.interrupted_turn())?;
        Ok(interrupted.map(|turn| Checkpoint {
            message: turn.last_message().to_owned(),
            steps: steps(&turn.0).map(|step| visible_line(&step.summary).into_owned()).collect(),
            resumes: turn.resumes(),
        }))
    }

    /// Sets the interrupted turn aside, and touches nothing else. Returns whether there was one.
    pub fn clear_checkpoint(&self, conversation: &str) -> Result<bool> {
        let (cleared, _) = Owner::take(&self.core, conversation)?
            .write(|writer| writer.interrupted_turn()?.map(|_| writer.set_aside()).transpose())?;
        Ok(cleared.is_some())
    }

    /// Adds a hook for as long as this program runs. It runs before those in the settings.
    pub fn add_hook(&self, hook: Hook) {
        self.core.hooks.write().unwrap_or_else(PoisonError::into_inner).push(hook);
    }
}
