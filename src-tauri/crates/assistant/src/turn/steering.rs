//! Between rounds: whether the turn may go on, and what the last round teaches.

use std::collections::BTreeSet;

use super::Turn;
use crate::control::{self, Control};
use crate::log::{Event, Halt, Logged, Note, notes, steps};
use crate::phrase::counted;
use crate::question::{About, Question};
use crate::settings::{Settings, fields};
use crate::view::{Layer, StepStatus, Tier};
use crate::{Result, learning, memory, tools};

const MAX_LISTED: usize = 12;

impl Turn<'_> {
    pub(super) fn control(&self, settings: &Settings) -> Result<Control> {
        let is_budget_low = self.payer(settings).is_nearly_spent()?;
        Ok(Control::of(self.branch.this_answer(), settings.number(fields::MAX_ROUNDS) as usize, is_budget_low))
    }

    /// Halts if the user has to be asked. Returns whether another model has taken over.
    pub(super) async fn steer(&mut self, settings: &Settings) -> Result<bool, Halt> {
        let round = self.branch.last_round();
        let Some(reply) = round.first().map(|logged| logged.id) else { return Ok(false) };
        // A model that took over has answered for this round already.
        if round.iter().any(|logged| matches!(logged.event, Event::Routed(_))) {
            return Ok(false);
        }
        let choice = steps(round).find_map(|step| step.evidence.question.clone());
        let red = self.red_step(round);
        self.learn_recovery(settings, reply)?;
        if let Some(choice) = choice {
            return Err(Halt::Asked(
                Question { about: About::Choice(choice), done: Vec::new(), not_done: Vec::new() }.into(),
            ));
        }
        let is_escalated = self.grade_checks(settings, red.is_some()).await?;
        match (red.filter(|_| !is_escalated), self.control(settings)?) {
            (Some(about), _) => Err(self.stop_and_ask(about)),
            (None, Control::Blocked(reason)) => Err(self.stop_and_ask(About::Blocked(reason))),
            (None, Control::Cautious(reason)) => {
                let note = Note::new(Layer::Control, &format!("Cautious, because {reason}")).telling(&format!(
                    "Take care: {reason}. Change course, or end the turn and tell the user how things stand."
                ));
                let is_known = notes(self.branch.this_answer()).any(|earlier| *earlier == note);
                Ok(if is_known { is_escalated } else { self.note(note).map(|()| is_escalated)? })
            }
            (None, Control::Normal) => Ok(is_escalated),
        }
    }

    fn red_step(&self, round: &[Logged]) -> Option<About> {
        let plan = self.plan.as_ref().filter(|_| notes(round).any(|note| note.tier == Some(Tier::Red)))?;
        let (step, red) = plan.open_steps().find(|(_, step)| step.tier == Some(Tier::Red))?;
        Some(About::RedStep { step, title: red.title.clone(), note: red.note.clone() })
    }

    /// The first call after a diagnosed failure is how the model tried to recover.
    fn learn_recovery(&self, settings: &Settings, reply: reins_store::EventId) -> Result<()> {
        let rounds = control::rounds(self.branch.this_answer());
        let [.., before, last] = &rounds[..] else { return Ok(()) };
        let cause = before.steps.iter().find_map(|step| step.evidence.cause);
        let tried = last.steps.first().and_then(|step| {
            Some((tools::own_name(&step.tool)?, step.status == StepStatus::Done && step.evidence.cause.is_none()))
        });
        match cause.zip(tried).filter(|_| memory::is_on(settings, &self.conversation)) {
            Some((cause, tried)) => {
                self.core.store.write(|tx| learning::recovery_tried(tx, self.owner.id(), reply, cause, tried))
            }
            None => Ok(()),
        }
    }

    fn stop_and_ask(&self, about: About) -> Halt {
        let (finished, unfinished): (Vec<_>, Vec<_>) =
            steps(self.branch.last_turn()).partition(|step| step.status == StepStatus::Done);
        let (effects, reads): (Vec<_>, Vec<_>) = finished.into_iter().partition(|step| step.action.is_some());
        let reads = (!reads.is_empty()).then(|| counted(reads.len(), "look-up"));
        let done = listed(effects.iter().map(|step| step.summary.clone()).chain(reads));
        let open = self.plan.iter().flat_map(|plan| plan.open_steps());
        let open = open.map(|(number, step)| format!("Step {number}: {}", step.title));
        // A step that did not close is among the open ones.
        let unfinished = unfinished.iter().filter(|step| step.tool != tools::FINISH_STEP_NAME);
        let mut not_done = listed(open.chain(unfinished.map(|step| step.summary.clone())));
        if not_done.is_empty() {
            not_done.push("The answer to your message".to_owned());
        }
        Halt::Asked(Question { about, done, not_done }.into())
    }
}

fn listed(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let mut lines: Vec<String> = lines.filter(|line| seen.insert(line.clone())).collect();
    if lines.len() > MAX_LISTED {
        let more = lines.drain(MAX_LISTED..).count();
        lines.push(format!("and {more} more"));
    }
    lines
}
