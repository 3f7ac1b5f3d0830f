//! A plan: steps with dependencies, each of which closes only through its check or by the user's word. Every change
//! logs the whole plan, so the latest such event on a branch is the plan.

mod check;
mod words;

use reins_store::{EventId, Millis, Tx};
use serde::{Deserialize, Serialize};

pub use self::check::{Check, CheckRun, Scene, Verdict};
use crate::Result;
use crate::log::{Branch, Event, PLAN_KIND};
use crate::phrase::{new_id, now};
use crate::view::{PlanEdit, PlanStage, StepState, Tier};

pub const MAX_STEPS: usize = 30;
const MAX_TITLE_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub id: String,
    pub goal: String,
    pub approach: String,
    pub stage: PlanStage,
    pub steps: Vec<PlanStep>,
    pub critique: Option<String>,
    pub began: Millis,
    /// The user changed it, and steps that are ready by that have not started yet.
    pub is_edited: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanStep {
    pub title: String,
    /// Only earlier steps, so there is no cycle.
    pub after: Vec<u32>,
    pub check: Option<Check>,
    pub state: StepState,
    /// Whether its check passed when it started. `None` if that did not run.
    pub passed_at_start: Option<bool>,
    pub tier: Option<Tier>,
    pub note: String,
}

/// What can be asked of the plan.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanMove {
    /// Begins a plan or, in plan mode, saves the draft.
    Lay(Box<Plan>),
    /// Begins a plan that ends plan mode or replaces an unfinished one, which is for the user to decide.
    Adopt(Box<Plan>),
    Finish(u32),
    /// Starts the steps that the user's edit has made ready.
    Advance,
}

pub fn title(text: &str) -> Result<String, String> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let fits = (1..=MAX_TITLE_CHARS).contains(&line.chars().count());
    fits.then_some(line).ok_or_else(|| format!("a goal or a step's title has 1 to {MAX_TITLE_CHARS} characters"))
}

impl Plan {
    pub fn new(goal: String, stage: PlanStage) -> Self {
        let (approach, steps, critique, is_edited) = Default::default();
        Self { id: new_id(), goal, approach, stage, steps, critique, began: now(), is_edited }
    }

    /// The plan of the branch that ends at `head`.
    pub fn at(tx: &Tx, conversation: &str, head: Option<EventId>) -> Result<Option<Self>> {
        let latest = head.map(|head| tx.latest_plan(conversation, head)).transpose()?.flatten();
        let logged = Branch::load(tx, latest, 1, Some(PLAN_KIND))?.0.pop();
        Ok(logged.and_then(|logged| if let Event::Plan(plan) = logged.event { Some(*plan) } else { None }))
    }

    pub fn numbered(&self) -> impl Iterator<Item = (u32, &PlanStep)> {
        (1..).zip(&self.steps)
    }

    pub fn step(&mut self, number: u32) -> Result<&mut PlanStep, String> {
        let last = self.steps.len();
        let step = (number as usize).checked_sub(1).and_then(|index| self.steps.get_mut(index));
        step.ok_or_else(|| format!("there is no step {number}; the last is {last}"))
    }

    pub fn open_steps(&self) -> impl Iterator<Item = (u32, &PlanStep)> {
        self.numbered().filter(|(_, step)| self.stage.is_open() && step.state.is_open())
    }

    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| step.check.as_ref()?.command())
    }

    /// Starts each step that waits for nothing any more, and returns their numbers.
    pub fn start_ready_steps(&mut self) -> Vec<u32> {
        let open: Vec<u32> = self.open_steps().map(|(number, _)| number).collect();
        let mut started = Vec::new();
        for (number, step) in (1..).zip(&mut self.steps) {
            if step.state == StepState::Waiting && !step.after.iter().any(|earlier| open.contains(earlier)) {
                step.state = StepState::Active;
                started.push(number);
            }
        }
        self.end_if_closed();
        started
    }

    fn end_if_closed(&mut self) {
        if self.stage == PlanStage::Active && self.open_steps().next().is_none() {
            self.stage = PlanStage::Finished;
        }
    }

    /// Returns what to log of the change.
    pub fn edit(&mut self, edit: &PlanEdit) -> Result<String, String> {
        let said = match edit {
            PlanEdit::Retitle { step, title: text } => {
                self.open_step(*step)?.title = title(text)?;
                format!("You reworded step {step} of the plan.")
            }
            PlanEdit::Check { step, command } => {
                let command = command.as_deref().map(str::trim).filter(|command| !command.is_empty());
                self.open_step(*step)?.set_check(command.map(|it| Check::Command { command: it.to_owned() }));
                format!("You changed the check of step {step} of the plan.")
            }
            PlanEdit::Add { .. } if self.steps.len() >= MAX_STEPS => {
                return Err(format!("a plan has at most {MAX_STEPS} steps"));
            }
            PlanEdit::Add { title: text } => {
                let after = self.numbered().map(|(number, _)| number).collect();
                self.steps.push(PlanStep { title: title(text)?, after, ..PlanStep::default() });
                format!("You added step {} to the plan.", self.steps.len())
            }
            PlanEdit::Skip { step } => {
                self.open_step(*step)?.state = StepState::Skipped;
                format!("You skipped step {step} of the plan.")
            }
            PlanEdit::Override { step } => {
                let red = Some(self.open_step(*step)?).filter(|it| it.tier == Some(Tier::Red));
                red.ok_or_else(|| format!("the check of step {step} has not failed"))?.state = StepState::Overridden;
                format!("You accepted step {step} of the plan although its check fails.")
            }
            PlanEdit::Abandon => {
                self.stage = PlanStage::Abandoned;
                "You abandoned the plan.".to_owned()
            }
        };
        self.is_edited = true;
        self.end_if_closed();
        Ok(said)
    }

    fn open_step(&mut self, number: u32) -> Result<&mut PlanStep, String> {
        Some(self.step(number)?).filter(|step| step.state.is_open()).ok_or_else(|| format!("step {number} is closed"))
    }
}

impl PlanStep {
    /// How another check stood at the start says nothing about this one.
    pub fn set_check(&mut self, check: Option<Check>) {
        if self.check != check {
            (self.check, self.passed_at_start) = (check, None);
        }
    }

    pub fn note_start(&mut self, verdict: &Verdict) {
        self.passed_at_start = match verdict {
            Verdict::Passes => Some(true),
            Verdict::Fails(_) => Some(false),
            Verdict::CannotRun(_) => None,
        };
    }

    /// Takes the model's word that it is done, as far as the check bears that out.
    pub fn close(&mut self, verdict: Option<Verdict>, is_own_test: bool) -> Tier {
        let (tier, note) = match (verdict, self.passed_at_start) {
            (None, _) => (Tier::Yellow, "it has no check, so this is the model's own word".to_owned()),
            (Some(Verdict::Fails(why)), _) => (Tier::Red, format!("its check fails: {why}")),
            (Some(Verdict::CannotRun(why)), _) => (Tier::Red, format!("its check cannot run: {why}")),
            (_, Some(true)) => (Tier::Yellow, "its check already passed at the start".to_owned()),
            (_, None) => (Tier::Yellow, "its check passes, but did not run at the start".to_owned()),
            _ if is_own_test => (Tier::Yellow, "its check passes, but the model wrote that test".to_owned()),
            _ => (Tier::Green, "its check went from failing to passing".to_owned()),
        };
        (self.tier, self.note) = (Some(tier), note);
        if tier != Tier::Red {
            self.state = StepState::Done;
        }
        tier
    }
}
