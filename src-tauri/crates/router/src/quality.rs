//! Estimates how well a model will answer. In log-odds, that is the ease of the task, which every model's outcomes
//! teach, plus the model's level, plus its knack for such tasks. Price stands in for outcomes until there are some.

use serde::{Deserialize, Serialize};

use crate::task::{Feature, Task};
use crate::weights::{Term, Weights, observe};
use crate::{Candidate, valid_amount};

const LEVEL: Term = Term::level(0.1);
const EASE_VARIANCE: f64 = 0.5;
const KNACK_VARIANCE: f64 = 0.3;
/// After this many labels, price and outcomes have an equal say in a model's level.
const LABELS_WORTH_A_PRICE: f64 = 50.0;
/// Which tasks need strength takes longer to learn than the level does.
const LABELS_WORTH_A_DEMAND: f64 = 100.0;
/// Output prices per million tokens: assumed for a model with none, and the least that any model is ranked at.
const MIDDLE_PRICE: f64 = 3.0;
const SMALL_PRICE: f64 = 0.1;
/// Log-odds for each factor of e in price, on a task of middling demand.
const STRENGTH_PER_LOG_PRICE: f64 = 0.2;
const MIDDLE_DEMAND: f64 = 0.4;
/// An even chance. Failure beyond it is blamed on the model, or a bad one would make every other look hopeless too.
const LEAST_EASE: f64 = 0.0;
/// A mean surprise this large over this many labels is over three standard errors: the model is not what it was.
const CHANGED: f64 = 0.2;
const RECENT_LABELS: f64 = 30.0;

/// What labels have taught about one model.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Skill {
    level: Weights,
    knack: Weights,
    labels: f64,
    recent_surprise: f64,
}

pub(crate) struct Estimate {
    pub log_odds: f64,
    /// The standard deviation of the model's level.
    pub spread: f64,
    /// The same with the doubt about this kind of task added.
    pub task_spread: f64,
    /// What price alone says.
    pub presumed: f64,
    /// Whether outcomes have more say than price.
    pub proven: bool,
}

pub(crate) fn chance(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

impl Skill {
    pub fn learn(&mut self, ease: &mut Weights, task: &Task, quality: f64, weight: f64) {
        let features = task.features();
        let (ease_term, knack_term) = terms(&features);
        let task_ease = ease_of(task, ease, &ease_term);
        let expected = chance(task_ease + self.learned(&knack_term));
        let surprise = quality - expected;
        self.recent_surprise += (surprise - self.recent_surprise) * weight / RECENT_LABELS;
        if self.recent_surprise.abs() > CHANGED {
            self.level.doubt_afresh();
        }
        let spared = Term { features: &[], ..ease_term };
        let ease_term = if task_ease <= LEAST_EASE && surprise < 0.0 { spared } else { ease_term };
        let mut parts = [(ease, &ease_term), (&mut self.level, &LEVEL), (&mut self.knack, &knack_term)];
        // The floor keeps a confident mistake from throwing the weights far.
        observe(&mut parts, weight * surprise, weight * (expected * (1.0 - expected)).max(0.05));
        self.labels += weight;
    }

    fn learned(&self, knack_term: &Term) -> f64 {
        self.level.mean(&LEVEL) + self.knack.mean(knack_term)
    }

    fn prior_share(&self, worth: f64) -> f64 {
        worth / (worth + self.labels)
    }
}

pub(crate) fn estimate(ease: &Weights, task: &Task, models: &[(&Candidate, &Skill)]) -> Vec<Estimate> {
    let features = task.features();
    let (ease_term, knack_term) = terms(&features);
    let ease = ease_of(task, ease, &ease_term);
    // How far each model has outdone its price.
    let surprises: Vec<(f64, f64)> = models
        .iter()
        .map(|(candidate, skill)| {
            let presumed = presumed_strength(candidate);
            (presumed, skill.learned(&knack_term) - presumed * (1.0 - skill.prior_share(LABELS_WORTH_A_PRICE)))
        })
        .collect();
    models
        .iter()
        .map(|(candidate, skill)| {
            let presumed = presumed_strength(candidate);
            // Praise for a cheap model is no evidence that an untried, dearer one is worse.
            let lift = surprises.iter().filter(|(other, _)| *other < presumed).map(|s| s.1).fold(0.0, f64::max);
            let price_share = skill.prior_share(LABELS_WORTH_A_PRICE);
            let need = (task.demand() / MIDDLE_DEMAND - 1.0) * skill.prior_share(LABELS_WORTH_A_DEMAND);
            // On the easiest task strength matters little, but a stronger model is still not presumed worse.
            let prior = presumed * (price_share + need).max(0.1 * price_share) + lift * price_share;
            Estimate {
                log_odds: ease + skill.learned(&knack_term) + prior,
                spread: skill.level.variance(&LEVEL).sqrt(),
                task_spread: (skill.level.variance(&LEVEL) + skill.knack.variance(&knack_term)).sqrt(),
                presumed,
                proven: price_share <= 0.5,
            }
        })
        .collect()
}

fn terms(features: &[Feature]) -> (Term<'_>, Term<'_>) {
    (Term { features, prior_variance: EASE_VARIANCE }, Term { features, prior_variance: KNACK_VARIANCE })
}

/// Before any label, from 86% for a greeting to 57% for long technical work.
fn ease_of(task: &Task, ease: &Weights, term: &Term) -> f64 {
    (1.8 - 1.5 * task.demand() + ease.mean(term)).max(LEAST_EASE)
}

fn presumed_strength(candidate: &Candidate) -> f64 {
    let unstated = if candidate.list_cost == Some(0.0) { SMALL_PRICE } else { MIDDLE_PRICE };
    let price = candidate.price_hint.and_then(valid_amount).unwrap_or(unstated);
    STRENGTH_PER_LOG_PRICE * (price.max(SMALL_PRICE) / MIDDLE_PRICE).ln()
}
