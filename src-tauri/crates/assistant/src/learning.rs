//! Which plans, strategies and recoveries worked. A lesson is only ever advice in a prompt, and keeps the trust of
//! the conversation that it came from, so it can neither widen a permission nor launder outside text.

use std::collections::BTreeSet;

use reins_store::{EventId, Trust, Tx, content_hash};
use serde::{Deserialize, Serialize};

use crate::hypothesis::Cause;
use crate::log::{Branch, USER_KIND, decode, encode, steps};
use crate::plan::Plan;
use crate::routing::Preferences;
use crate::view::{LessonKind, LessonView, PlanStage, StepState, StepStatus};
use crate::{Result, core, search, tools, untrusted, visible};

const KEPT_TRIALS: u32 = 500;
const MAX_TERMS: usize = 40;
/// The share of their words that two tasks have in common to be alike.
const LIKENESS: f64 = 0.4;

/// One use of a plan, strategy or recovery.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trial {
    pub id: String,
    pub kind: LessonKind,
    pub text: String,
    /// The words of the task, which a recovery has none of.
    pub terms: String,
    pub worked: bool,
    pub trust: Trust,
}

struct Lesson {
    trial: Trial,
    worked: u32,
    failed: u32,
}

impl Lesson {
    fn weight(&self) -> f64 {
        f64::from(self.worked + 1) / f64::from(self.worked + self.failed + 2)
    }
}

fn terms(task: &str) -> BTreeSet<String> {
    let opening = search::terms(&task[..task.floor_char_boundary(2_000)]);
    opening.into_iter().filter(|term| term.len() > 2).take(MAX_TERMS).collect()
}

impl Trial {
    pub fn lesson(&self) -> String {
        content_hash(self.text.as_bytes())[..10].to_owned()
    }

    pub fn save(&self, tx: &Tx, conversation: Option<&str>) -> Result<()> {
        Ok(tx.put_trial(&self.id, conversation, (&self.lesson(), &self.terms), &encode(self)?, KEPT_TRIALS)?)
    }

    /// What is private, or kept on this machine, must not turn up in another conversation.
    fn record(self, tx: &Tx, conversation: &str) -> Result<()> {
        let found = core::conversation(tx, conversation)?;
        if found.private || Preferences::of(&found)?.local_only { Ok(()) } else { self.save(tx, Some(&found.id)) }
    }

    pub fn all(tx: &Tx) -> Result<Vec<Self>> {
        tx.trials(|_| true)?.iter().map(|body| decode(body)).collect()
    }
}

fn joined(terms: BTreeSet<String>) -> String {
    terms.into_iter().collect::<Vec<_>>().join(" ")
}

pub fn plan_ended(tx: &Tx, conversation: &str, plan: &Plan) -> Result<()> {
    if plan.steps.iter().all(|step| step.tier.is_none()) {
        return Ok(());
    }
    let titles: Vec<&str> = plan.steps.iter().map(|step| step.title.as_str()).collect();
    let trial = Trial {
        id: format!("plan {}", plan.id),
        kind: LessonKind::Plan,
        text: format!("{}: {}", plan.goal, titles.join("; ")),
        terms: joined(terms(&plan.goal)),
        worked: plan.stage == PlanStage::Finished && plan.steps.iter().all(|step| step.state != StepState::Overridden),
        trust: core::conversation(tx, conversation)?.trust,
    };
    trial.record(tx, conversation)
}

/// The user judged a reply, and with it the tools that led there. Those are named in our own words alone.
pub fn strategy_judged(tx: &Tx, conversation: &str, reply: EventId, worked: Option<bool>) -> Result<()> {
    let (id, turn) = (format!("strategy {reply}"), Branch::load(tx, Some(reply), u32::MAX, Some(USER_KIND))?);
    let done = steps(&turn.0).filter(|step| step.status == StepStatus::Done);
    let mut used: Vec<&str> = done.filter_map(|step| tools::own_name(&step.tool)).collect();
    used.dedup();
    let Some(worked) = worked.filter(|_| (2..=12).contains(&used.len())) else { return Ok(tx.drop_trial(&id)?) };
    let (text, terms) = (used.join(", then "), joined(terms(turn.last_message())));
    Trial { id, kind: LessonKind::Strategy, text, terms, worked, trust: Trust::Trusted }.record(tx, conversation)
}

fn recovery_opening(cause: Cause) -> String {
    format!("After {}: ", cause.words())
}

pub fn recovery_tried(
    tx: &Tx,
    conversation: &str,
    reply: EventId,
    cause: Cause,
    (tool, worked): (&'static str, bool),
) -> Result<()> {
    let (id, text) = (format!("recovery {reply}"), recovery_opening(cause) + tool);
    Trial { id, kind: LessonKind::Recovery, text, terms: String::new(), worked, trust: Trust::Trusted }
        .record(tx, conversation)
}

/// Weightiest first.
fn lessons(tx: &Tx, wanted: impl Fn(&str) -> bool) -> Result<Vec<Lesson>> {
    let mut lessons: Vec<Lesson> = Vec::new();
    for body in tx.trials(wanted)? {
        let trial: Trial = decode(&body)?;
        let (worked, failed) = (u32::from(trial.worked), u32::from(!trial.worked));
        match lessons.iter_mut().find(|lesson| lesson.trial.text == trial.text) {
            Some(lesson) => {
                (lesson.worked, lesson.failed) = (lesson.worked + worked, lesson.failed + failed);
                lesson.trial.trust = if trial.trust == Trust::Untrusted { trial.trust } else { lesson.trial.trust };
            }
            None => lessons.push(Lesson { trial, worked, failed }),
        }
    }
    lessons.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
    Ok(lessons)
}

/// The tools that worked after this cause, best first.
pub fn recoveries(tx: &Tx, cause: Cause) -> Result<Vec<&'static str>> {
    let opening = recovery_opening(cause);
    let good = lessons(tx, str::is_empty)?.into_iter().filter(|lesson| lesson.weight() > 0.5);
    Ok(good.filter_map(|lesson| tools::own_name(lesson.trial.text.strip_prefix(&opening)?)).take(3).collect())
}

/// What worked best on like tasks, for the model.
pub fn advice(tx: &Tx, message: &str) -> Result<Option<(String, Trust)>> {
    let task = std::cell::LazyCell::new(|| terms(message));
    let is_like = |other: &str| {
        let shared = other.split(' ').filter(|term| task.contains(*term)).count();
        shared >= 2 && 2.0 * shared as f64 >= LIKENESS * (task.len() + other.split(' ').count()) as f64
    };
    let best = lessons(tx, is_like)?.into_iter().next().filter(|lesson| lesson.weight() > 0.5);
    Ok(best.map(|Lesson { trial: Trial { text, trust, .. }, .. }| {
        let text = text.replace('<', "‹");
        let text = if trust == Trust::Untrusted { untrusted::wrap(&text) } else { text };
        (format!("This worked on a like task, and may help:\n{text}"), trust)
    }))
}

pub fn views(tx: &Tx) -> Result<Vec<LessonView>> {
    let view = |lesson: Lesson| LessonView {
        id: lesson.trial.lesson(),
        kind: lesson.trial.kind,
        text: visible(&lesson.trial.text).into_owned(),
        worked: lesson.worked,
        failed: lesson.failed,
        weight: lesson.weight(),
    };
    Ok(lessons(tx, |_| true)?.into_iter().map(view).collect())
}
