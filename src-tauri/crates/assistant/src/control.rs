//! The control state of the answer in progress, worked out from its events. Cautious suspends grants, and blocked
//! ends the loop.

use reins_models::{Arguments, ToolCall};

use crate::log::{Event, Logged, Step};
use crate::view::StepStatus;
use crate::{tools, untrusted};

/// The counts at which the state becomes cautious, and blocked.
const SAME_CALLS: (usize, usize) = (3, 4);
const FAILED_ROUNDS: (usize, usize) = (3, 5);
const CAUTIOUS_LAST_ROUNDS: usize = 2;

/// Each comes with its reason, as a clause.
#[derive(Debug, Clone, PartialEq)]
pub enum Control {
    Normal,
    Cautious(String),
    Blocked(String),
}

/// A reply's calls, and the results that they have so far.
pub struct Round<'a> {
    calls: &'a [ToolCall],
    pub steps: Vec<&'a Step>,
}

pub fn rounds(events: &[Logged]) -> Vec<Round<'_>> {
    let mut rounds: Vec<Round> = Vec::new();
    for logged in events {
        match (&logged.event, rounds.last_mut()) {
            (Event::Reply(made), _) if !made.reply.calls.is_empty() => {
                rounds.push(Round { calls: &made.reply.calls, steps: Vec::new() });
            }
            (Event::Step(step), Some(round)) => round.steps.push(step),
            _ => {}
        }
    }
    rounds.retain(|round| round.steps.len() == round.calls.len());
    rounds
}

impl Control {
    pub fn of(answer: &[Logged], max_rounds: usize, is_budget_low: bool) -> Self {
        let rounds = rounds(answer);
        let (repeats, repeated) = most_repeated(&rounds);
        let is_failure = |round: &&Round| round.steps.iter().all(|step| step.status != StepStatus::Done);
        let failures = rounds.iter().rev().take_while(is_failure).count();
        let is_steered = rounds.iter().flat_map(|round| &round.steps).any(|step| untrusted::is_flagged(&step.content));
        match () {
            () if repeats >= SAME_CALLS.1 => {
                Self::Blocked(format!("the model made the same {repeated} call {repeats} times"))
            }
            () if failures >= FAILED_ROUNDS.1 => Self::Blocked(format!("{failures} rounds of tools failed in a row")),
            () if rounds.len() >= max_rounds => {
                Self::Blocked(format!("the turn has had {max_rounds} rounds of tools (maxRounds)"))
            }
            () if repeats >= SAME_CALLS.0 => Self::Cautious(format!("the same {repeated} call keeps being made")),
            () if failures >= FAILED_ROUNDS.0 => Self::Cautious("calls keep failing".to_owned()),
            () if !rounds.is_empty() && rounds.len() + CAUTIOUS_LAST_ROUNDS >= max_rounds => {
                Self::Cautious("the turn is about to run out of rounds".to_owned())
            }
            () if is_steered => Self::Cautious("outside text looks like instructions".to_owned()),
            () if is_budget_low => Self::Cautious("the budget is nearly spent".to_owned()),
            () => Self::Normal,
        }
    }
}

/// The most rounds in which one call of the last round was made, and its tool. A new change to the world starts
/// the count afresh, so that running the same tests after each edit is no loop.
fn most_repeated(rounds: &[Round]) -> (usize, String) {
    let mut counts = std::collections::HashMap::<(String, String), usize>::new();
    let mut most = (0, String::new());
    for round in rounds {
        let identity = |step: &Step| round.calls.get(step.call as usize).map(identity).unwrap_or_default();
        let is_progress = |step: &&Step| {
            step.status == StepStatus::Done && step.action.is_some() && !counts.contains_key(&identity(step))
        };
        if round.steps.iter().any(is_progress) {
            counts.values_mut().for_each(|count| *count = 0);
        }
        most.0 = 0;
        for call in round.steps.iter().map(|step| identity(step)).collect::<std::collections::BTreeSet<_>>() {
            let count = counts.entry(call.clone()).or_default();
            *count += 1;
            if *count > most.0 {
                most = (*count, call.0);
            }
        }
    }
    most
}

fn identity(call: &ToolCall) -> (String, String) {
    match (tools::resolve(call), &call.arguments) {
        (Some((name, mut arguments)), _) => {
            arguments.sort_all_objects();
            // The name goes into a note of the app's, so it is one of ours.
            let known = tools::own_name(&name).unwrap_or("tool");
            (known.to_owned(), format!("{name} {arguments}"))
        }
        (None, Arguments::Unreadable(raw)) => ("tool".to_owned(), raw.clone()),
        (None, Arguments::Object(fields)) => ("tool".to_owned(), serde_json::json!(fields).to_string()),
    }
}
