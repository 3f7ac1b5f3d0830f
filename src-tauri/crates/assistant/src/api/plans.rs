//! Plans, and plan mode.

use reins_store::Trust;

use super::Assistant;
use crate::log::{Event, Note};
use crate::owner::{Owner, Writer};
use crate::plan::Plan;
use crate::turn::{Turn, unstarted};
use crate::view::{Layer, Observer, PlanEdit, PlanStage, PlanView, TurnResult};
use crate::{Problem, ProblemCode, Result};

fn unusable(reason: String) -> Problem {
    Problem::new(ProblemCode::BadInput, format!("The plan was not changed: {reason}."))
}

impl Assistant {
    /// The conversation's latest plan, also if that is over.
    pub fn plan(&self, conversation: &str) -> Result<Option<PlanView>> {
        let found = self.core.conversation(conversation)?;
        Ok(self.core.store.read(|tx| Plan::at(tx, &found.id, found.head))?.as_ref().map(Plan::view))
    }

    /// The model hears of the change when the conversation next goes on. Abandoning also ends plan mode.
    pub fn edit_plan(&self, conversation: &str, edit: &PlanEdit) -> Result<PlanView> {
        Ok(Owner::take(&self.core, conversation)?.write(|writer| edit_plan(writer, edit))?.0)
    }

    /// Turns plan mode on, in which the gate refuses every change, and sends the goal as a message.
    pub async fn start_plan(&self, conversation: &str, goal: &str, observer: Observer<'_>) -> Result<TurnResult> {
        super::chat::check_message(goal)?;
        Owner::take(&self.core, conversation)?.write(|writer| {
            if writer.plan()?.is_some_and(|plan| plan.stage.is_open()) {
                return Err(unusable("one is under way, so finish or cancel that first".to_owned()));
            }
            // The goal stays out of the plan, because its message may yet be withheld or erased.
            writer.append(Event::Plan(Plan::new("A new plan".to_owned(), PlanStage::Drafting).into()), Trust::Trusted)
        })?;
        self.send(conversation, goal, observer).await
    }

    /// Has a critic attack the draft, once, and the model mend it. The result waits for the user's approval, which
    /// ends plan mode and begins the work.
    pub async fn finalize_plan(&self, conversation: &str, observer: Observer<'_>) -> Result<TurnResult> {
        let id = self.core.conversation(conversation)?.id;
        let Some(mut turn) = Turn::take(&self.core, &id, observer, || ()).await? else { return Ok(unstarted(&id)) };
        turn.write(|writer, _| {
            let draft = writer.plan()?.filter(|plan| plan.stage.is_read_only());
            let draft = draft.ok_or_else(|| unusable("plan mode is not on".to_owned()))?;
            writer.decline_pending("The user finalized the plan instead.")?;
            // In this order, so that undoing the message undoes the stage.
            let message = Event::User { text: "Finalize the plan.".to_owned() };
            writer.log(vec![message, Event::Plan(Plan { stage: PlanStage::Finalizing, ..draft }.into())])
        })?;
        turn.run().await
    }
}

pub(super) fn edit_plan(writer: &mut Writer, edit: &PlanEdit) -> Result<PlanView> {
    let open = writer.plan()?.filter(|plan| plan.stage.is_open());
    let mut plan = open.ok_or_else(|| unusable("none is under way".to_owned()))?;
    let text = plan.edit(edit).map_err(unusable)?;
    // What waits for approval must be the plan as it now stands.
    for entry in writer.pending()?.iter().filter(|entry| entry.staged.action.is_of_plan()) {
        writer.decline(entry, "The user changed the plan instead.")?;
    }
    let view = plan.view();
    writer.log(vec![
        Event::Noted(Note::new(Layer::Planning, &text)),
        Event::Notice { text },
        Event::Plan(plan.into()),
    ])?;
    Ok(view)
}
