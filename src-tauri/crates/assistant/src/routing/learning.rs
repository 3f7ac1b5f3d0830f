//! What routing learns from. Only what the user did or a check found is a label; silence and outages are not.

use reins_router::{Router, Task};
use reins_store::{EventId, Tx};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::log::{Branch, Event, USER_KIND, decode, encode};
use crate::view::Rating;

const COST: &str = "cost";
const FOLLOW_UP_BYTES: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Signal {
    Thumb,
    Retried,
    Undone,
    Check,
    Judge,
}

impl Signal {
    /// People retry and undo for many reasons, so those count for less.
    fn name_and_weight(self) -> (&'static str, f64) {
        match self {
            Self::Thumb => ("thumb", 2.0),
            Self::Check => ("check", 1.0),
            Self::Judge => ("judge", 0.7),
            Self::Retried => ("retried", 0.5),
            Self::Undone => ("undone", 0.3),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Lesson {
    task: Task,
    model: String,
    observed: Observed,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Observed {
    Quality { quality: f64, weight: f64 },
    Cost { listed: Option<f64>, spent: f64 },
}

impl Lesson {
    fn teach(&self, router: &mut Router) {
        match self.observed {
            Observed::Quality { quality, weight } => router.learn_quality(&self.task, &self.model, quality, weight),
            Observed::Cost { listed, spent } => router.learn_cost(&self.task, &self.model, listed, spent),
        }
    }
}

pub fn router(tx: &Tx) -> Result<Router> {
    tx.router_state()?.and_then(|state| Router::from_bytes(&state)).map_or_else(|| relearned(tx), Ok)
}

fn relearned(tx: &Tx) -> Result<Router> {
    let mut router = Router::default();
    // A lesson whose features are of another version teaches nothing.
    tx.outcomes()?.iter().filter_map(|body| decode::<Lesson>(body).ok()).for_each(|lesson| lesson.teach(&mut router));
    Ok(router)
}

/// The task of the turn that holds `event`. A follow-up such as "go on" is read with the request before it.
pub fn task_at(tx: &Tx, event: Option<EventId>) -> Result<Task> {
    let turn = Branch::load(tx, event, u32::MAX, Some(USER_KIND))?;
    let before =
        turn.0.first().and_then(|message| message.parent).filter(|_| turn.last_message().len() < FOLLOW_UP_BYTES);
    Ok(Task::of(&[Branch::load(tx, before, u32::MAX, Some(USER_KIND))?.last_message(), turn.last_message()].join("\n")))
}

fn record(tx: &Tx, conversation: &str, reply: EventId, signal: &str, observed: Option<Observed>) -> Result<()> {
    if crate::core::conversation(tx, conversation)?.private {
        return Ok(());
    }
    let Some(Event::Reply(made)) = Branch::load(tx, Some(reply), 1, None)?.0.pop().map(|logged| logged.event) else {
        return Ok(());
    };
    let (task, model) = (task_at(tx, Some(reply))?, made.choice().key());
    let lesson = observed.map(|observed| Lesson { task, model, observed });
    let (mut learned, replaces) = (router(tx)?, tx.outcome(reply, signal)?.is_some());
    tx.set_outcome(reply, signal, lesson.as_ref().map(encode).transpose()?.as_deref())?;
    match lesson {
        Some(lesson) if !replaces => lesson.teach(&mut learned),
        _ => learned = relearned(tx)?,
    }
    Ok(tx.set_router_state(&learned.to_bytes())?)
}

/// `None` takes the signal back.
pub fn learn_quality(
    tx: &Tx,
    conversation: &str,
    reply: EventId,
    signal: Signal,
    was_good: Option<bool>,
) -> Result<()> {
    // A retry or an undo after a thumb says the same thing again.
    if matches!(signal, Signal::Retried | Signal::Undone) && rating(tx, reply)?.is_some() {
        return Ok(());
    }
    let (name, weight) = signal.name_and_weight();
    record(
        tx,
        conversation,
        reply,
        name,
        was_good.map(|good| Observed::Quality { quality: f64::from(u8::from(good)), weight }),
    )
}

pub fn learn_cost(tx: &Tx, conversation: &str, reply: EventId, listed: Option<f64>, spent: f64) -> Result<()> {
    record(tx, conversation, reply, COST, Some(Observed::Cost { listed, spent }))
}

pub fn rating(tx: &Tx, reply: EventId) -> Result<Option<Rating>> {
    let lesson = tx.outcome(reply, Signal::Thumb.name_and_weight().0)?.and_then(|body| decode::<Lesson>(&body).ok());
    Ok(lesson.map(|lesson| {
        if matches!(lesson.observed, Observed::Quality { quality: 0.5.., .. }) { Rating::Up } else { Rating::Down }
    }))
}

/// For each model, what the labels say so far.
pub fn experience(tx: &Tx) -> Result<Vec<String>> {
    let mut counts = std::collections::BTreeMap::<String, [usize; 2]>::new();
    for lesson in tx.outcomes()?.iter().filter_map(|body| decode::<Lesson>(body).ok()) {
        if let Observed::Quality { quality, .. } = lesson.observed {
            counts.entry(lesson.model).or_default()[usize::from(quality < 0.5)] += 1;
        }
    }
    Ok(counts
        .into_iter()
        .map(|(model, [good, bad])| format!("{}: {good} good and {bad} poor", crate::visible_line(&model)))
        .collect())
}
