//! The plan, the explanation of a turn, and a turn that was interrupted.

use clap::Subcommand;
use reins_assistant::Result;
use reins_assistant::view::PlanEdit;

use super::phrase;
use crate::draw::{self, entry, hint};
use crate::exit::Exit;
use crate::session::Session;
use crate::turn::{self, Request};

#[derive(Subcommand)]
pub enum PlanChange {
    /// Show the plan
    Status,
    /// Turn plan mode on, which is read-only, and begin to plan
    Start {
        #[arg(required = true)]
        goal: Vec<String>,
    },
    /// Have a critic attack the draft, then approve the plan
    Finalize,
    /// Leave plan mode, or abandon the plan
    Cancel,
    /// Reword a step
    Edit {
        step: u32,
        #[arg(required = true)]
        title: Vec<String>,
    },
    /// Make a command a step's check; without one, take its check away
    Check {
        step: u32,
        #[arg(allow_hyphen_values = true)]
        command: Vec<String>,
    },
    /// Add a last step
    Add {
        #[arg(required = true)]
        title: Vec<String>,
    },
    /// Skip a step
    Skip { step: u32 },
    /// Accept a step although its check fails
    Override { step: u32 },
}

#[derive(Subcommand)]
pub enum CheckpointChange {
    /// Set the interrupted turn aside
    Clear,
}

pub async fn run(session: &mut Session<'_>, change: Option<PlanChange>) -> Result<Exit> {
    let edit = match change.unwrap_or(PlanChange::Status) {
        PlanChange::Start { goal } => {
            let conversation = session.open_conversation()?;
            return turn::run(session, &conversation, Request::StartPlan(goal.join(" ")), session.approvals()?).await;
        }
        PlanChange::Finalize => {
            return turn::run(session, &session.subject()?, Request::FinalizePlan, session.approvals()?).await;
        }
        PlanChange::Status => None,
        PlanChange::Cancel => Some(PlanEdit::Abandon),
        PlanChange::Edit { step, title } => Some(PlanEdit::Retitle { step, title: title.join(" ") }),
        PlanChange::Check { step, command } => Some(PlanEdit::Check { step, command: phrase(&command) }),
        PlanChange::Add { title } => Some(PlanEdit::Add { title: title.join(" ") }),
        PlanChange::Skip { step } => Some(PlanEdit::Skip { step }),
        PlanChange::Override { step } => Some(PlanEdit::Override { step }),
    };
    let conversation = session.subject()?;
    let plan = match edit {
        Some(edit) => Some(session.assistant.edit_plan(&conversation, &edit)?),
        None => session.assistant.plan(&conversation)?,
    };
    let none = format!("There is no plan. Begin one with `{} GOAL`.", session.screen.spell("plan start"));
    session.screen.report(&plan, draw::or_else(plan.iter().flat_map(draw::plan::plan).collect(), &none));
    Ok(Exit::Done)
}

pub fn why(session: &Session) -> Result<Exit> {
    let why = session.assistant.why(&session.subject()?, None)?;
    session.screen.report(&why, draw::plan::why(&why));
    Ok(Exit::Done)
}

pub fn checkpoint(session: &Session, change: Option<CheckpointChange>) -> Result<Exit> {
    const NONE: &str = "No turn is interrupted.";
    let (conversation, screen) = (session.subject()?, session.screen);
    if let Some(CheckpointChange::Clear) = change {
        let cleared = session.assistant.clear_checkpoint(&conversation)?;
        screen.report(
            &serde_json::json!({ "cleared": cleared }),
            [hint(if cleared { "The turn is set aside." } else { NONE })],
        );
        return Ok(Exit::Done);
    }
    let checkpoint = session.assistant.checkpoint(&conversation)?;
    let mut lines = Vec::new();
    if let Some(found) = &checkpoint {
        lines.push(entry::user_says(&found.message));
        lines.extend(found.steps.iter().map(|step| hint(&format!("· {step}"))));
        let [resume, clear] = ["retry", "checkpoint clear"].map(|command| screen.spell(command));
        lines.push(hint(&format!("It was interrupted. Resume it with `{resume}`, or set it aside with `{clear}`.")));
    }
    screen.report(&checkpoint, draw::or_else(lines, NONE));
    Ok(Exit::Done)
}
