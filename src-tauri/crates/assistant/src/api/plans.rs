//! Plans, and plan mode.

use reins_store::Trust;

use super::Assistant;
use crate::log::{Event, Note};
use crate::owner::{Owner, Writer};
use crate::phrase::shortened;
use crate::plan::{self, Plan};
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
        let title = plan::title(&shortened(goal.trim(), 200)).map_err(|_| unusable("say what to plan".to_owned()))?;
        Owner::take(&self.core, conversation)?.write(|writer| {
            if writer.plan()?.is_some_and(|plan| plan.stage.is_open()) {
                return Err(unusable("one is under way, so finish or cancel that first".to_owned()));
            }
            writer.append(Event::Plan(Plan::new(title, PlanStage::Drafting).into()), Trust::Trusted)
        })?;
        self.send(conversation, goal, observer).await
    }

    /// Has a critic attack the draft, once, and the model mend it. The result waits for the user's approval, which
    /// ends plan mode and begins the work.
    pub async fn finalize_plan(&self, conversation: &str, observer: Observer<'_>) -> Result<TurnResult> {
        Owner::take(&self.core, conversation)?.write(|writer| {
            let draft = writer.plan()?.filter(|plan| plan.stage.is_read_only());
            let draft = draft.ok_or_else(|| unusable("plan mode is not on".to_owned()))?;
            writer.decline_pending("The user finalized the plan instead.")?;
            writer.append(Event::Plan(Plan { stage: PlanStage::Finalizing, ..draft }.into()), Trust::Trusted)
        })?;
        self.send(conversation, "Finalize the plan.", observer).await
    }
}

pub(super) fn edit_plan(writer: &mut Writer, edit: &PlanEdit) -> Result<PlanView> {
    let open = writer.plan()?.filter(|plan| plan.stage.is_open());
    let mut plan = open.ok_or_else(|| unusable("none is under way".to_owned()))?;
    let text = plan.edit(edit).map_err(unusable)?;
    // What waits for approval must be the plan as it now stands.
    for entry in writer.pending()?.iter().filter(|entry| entry.call.is_none() && entry.staged.action.is_of_plan()) {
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
