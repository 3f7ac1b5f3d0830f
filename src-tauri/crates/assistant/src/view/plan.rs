//! Plans, their steps and their checks.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct PlanView {
    pub goal: String,
    pub stage: PlanStage,
    /// As in "2 of 5 steps done, 1 unchecked".
    pub summary: String,
    pub steps: Vec<PlanStepView>,
    /// The whole plan as text: its approach, steps, checks and what the critic said.
    pub document: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PlanStage {
    /// Plan mode, which is read-only: this and the next two.
    Drafting,
    /// The draft goes to the critic or, once that has spoken, to the user.
    Finalizing,
    Revising,
    Active,
    Finished,
    Abandoned,
}

impl PlanStage {
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Drafting | Self::Finalizing | Self::Revising)
    }

    pub fn is_open(self) -> bool {
        !matches!(self, Self::Finished | Self::Abandoned)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct PlanStepView {
    /// Counted from 1.
    pub number: u32,
    pub title: String,
    /// The numbers of the steps that it waits for.
    pub after: Vec<u32>,
    pub state: StepState,
    pub tier: Option<Tier>,
    /// What has to hold, in words. A command is given verbatim.
    pub check: Option<String>,
    /// Why it has its tier.
    pub note: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    #[default]
    Waiting,
    Active,
    Done,
    Skipped,
    /// The user accepted it although its check fails.
    Overridden,
}

impl StepState {
    pub fn word(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Active => "in progress",
            Self::Done => "done",
            Self::Skipped => "skipped",
            Self::Overridden => "overridden",
        }
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Waiting | Self::Active)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    /// Its check went from failing to passing.
    Green,
    /// Nothing independent shows that it was done.
    Yellow,
    /// Its check fails, or cannot run.
    Red,
}

impl Tier {
    pub fn word(self) -> &'static str {
        match self {
            Self::Green => "green",
            Self::Yellow => "yellow",
            Self::Red => "red",
        }
    }
}

/// The user's change to a plan. `step` is a step's number.
#[derive(Debug, Clone, PartialEq, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PlanEdit {
    Retitle {
        step: u32,
        title: String,
    },
    /// Makes a command the step's check or, with `None`, takes its check away.
    Check {
        step: u32,
        command: Option<String>,
    },
    /// Adds a last step.
    Add {
        title: String,
    },
    Skip {
        step: u32,
    },
    /// Accepts a red step.
    Override {
        step: u32,
    },
    Abandon,
}
