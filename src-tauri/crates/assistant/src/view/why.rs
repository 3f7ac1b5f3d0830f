//! What the harness did in a turn, and what it needs from the user.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::Tier;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    WorldModel,
    Evidence,
    Hypothesis,
    Control,
    Planning,
    Execution,
    Verification,
    Recovery,
    Memory,
    Learning,
    Reviewer,
}

impl Layer {
    pub fn label(self) -> &'static str {
        match self {
            Self::WorldModel => "World model",
            Self::Evidence => "Evidence",
            Self::Hypothesis => "Hypothesis",
            Self::Control => "Control state",
            Self::Planning => "Planning",
            Self::Execution => "Execution",
            Self::Verification => "Verification",
            Self::Recovery => "Recovery",
            Self::Memory => "Memory",
            Self::Learning => "Learning",
            Self::Reviewer => "Reviewer",
        }
    }
}

/// One turn, explained from the log.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Why {
    /// Each model that answered, with the reason for it.
    pub models: Vec<super::Fact>,
    /// Only the layers that acted.
    pub layers: Vec<LayerActs>,
    /// Each call, with what the gate decided and what then became of it.
    pub gate: Vec<super::Fact>,
    pub checks: Vec<CheckView>,
    pub standing: Option<ReplyStanding>,
    pub cost: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct LayerActs {
    pub layer: Layer,
    pub label: String,
    pub acts: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct CheckView {
    pub tier: Tier,
    pub text: String,
}

/// How a finished reply stands against the log.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct ReplyStanding {
    pub grounds: Grounds,
    /// As in "Backed by 2 sources".
    pub label: String,
    /// What the log does not bear out, to be shown with the reply.
    pub doubts: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Grounds {
    Sources,
    ModelAlone,
    Contradicted,
}

/// A turn ended with this. The user picks an option, or types anything.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct QuestionView {
    pub text: String,
    pub options: Vec<String>,
    /// Where the harness stopped the turn: what was done by then, and what was not.
    pub done: Vec<String>,
    pub not_done: Vec<String>,
}

/// A turn that was interrupted, and can be resumed.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Checkpoint {
    pub message: String,
    /// The results that it already has.
    pub steps: Vec<String>,
    /// How many resumes were interrupted too.
    pub resumes: u32,
}

/// Something that was tried on earlier tasks, and how it went.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct LessonView {
    pub id: String,
    pub kind: LessonKind,
    pub text: String,
    pub worked: u32,
    pub failed: u32,
    /// From 0 to 1. Above a half, it is offered on like tasks.
    pub weight: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum LessonKind {
    Plan,
    Strategy,
    Recovery,
}
