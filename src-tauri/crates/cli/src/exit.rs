//! How the program ends: exit codes, and the last thing that it prints.

use std::process::ExitCode;

use reins_assistant::view::{TurnResult, TurnStatus};
use reins_assistant::{Problem, ProblemCode};

use crate::draw;
use crate::screen::Screen;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Waiting = 3,
    Budget = 4,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl From<&TurnResult> for Exit {
    fn from(result: &TurnResult) -> Self {
        match result.status {
            TurnStatus::Ok => Self::Done,
            TurnStatus::Failed => Self::Failed,
            TurnStatus::NeedsApproval | TurnStatus::Escalated => Self::Waiting,
            TurnStatus::Stopped if result.error.is_some() => Self::Budget,
            TurnStatus::Stopped => Self::Interrupted,
        }
    }
}

/// Reports a request that was not accepted. In JSON it looks like a failed turn, so scripts need one parser.
pub fn fail(screen: &Screen, problem: Problem) -> Exit {
    let exit = if problem.code == ProblemCode::BadInput { Exit::Usage } else { Exit::Failed };
    screen.alert(draw::problem(&problem));
    let result = TurnResult {
        standing: None,
        question: None,
        status: TurnStatus::Failed,
        reply: String::new(),
        conversation: String::new(),
        risk_level: Default::default(),
        pending: Vec::new(),
        receipts: Vec::new(),
        error: Some(problem),
        spend: Default::default(),
    };
    screen.event("result", &result);
    exit
}

pub fn bad_usage(message: impl Into<String>) -> Problem {
    Problem::new(ProblemCode::BadInput, message)
}

pub fn usage_problem(error: &clap::Error) -> Problem {
    bad_usage(error.to_string().trim_start_matches("error: ").trim_end())
}

/// `doing` completes "Reins cannot …".
pub fn io_problem(doing: &str, error: &dyn std::fmt::Display) -> Problem {
    Problem::new(ProblemCode::Storage, format!("Reins cannot {doing}: {error}."))
}
