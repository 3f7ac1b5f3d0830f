//! Moves a turn's expected cost from list price to what like turns really cost, tool rounds included.

use serde::{Deserialize, Serialize};

use crate::task::{Feature, Task};
use crate::weights::{Term, Weights, observe};

/// Variances of the logarithm of observed cost over list price.
const LEVEL: Term = Term::level(0.5);
const TASK_VARIANCE: f64 = 1.0;
const SIZE_VARIANCE: f64 = 0.3;
const NOISE_VARIANCE: f64 = 0.5;
/// No one turn counts as more than a factor of e³, about 20, from what was expected.
const LARGEST_SURPRISE: f64 = 3.0;
/// Averages cover roughly the last 500 turns.
pub(crate) const RETAINED: f64 = 0.998;

/// What bills have taught about one model.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Spending {
    listed: Curve,
    /// For turns that had no list price: it scales the first cost that was seen.
    unlisted: Curve,
    first_unlisted_cost: Option<f64>,
    /// This model's part in the recent turns of all models.
    pub recent_turns: f64,
    pub recent_dollars: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Curve {
    level: Weights,
    size: Weights,
    /// The mean of observed over predicted cost, less one. A fit of logarithms misses rare dear turns and free ones.
    shortfall: f64,
    turns: f64,
}

impl Curve {
    fn fitted(&self, base: f64, size: &[Feature]) -> f64 {
        base * (self.level.mean(&LEVEL) + self.size.mean(&size_term(size))).exp()
    }

    fn expected(&self, base: f64, task: &Task) -> f64 {
        self.fitted(base, &task.size_features()) * (1.0 + self.shortfall)
    }

    fn learn(&mut self, base: f64, task: &Task, observed: f64, appetite: (&mut Weights, &Term)) {
        let size = task.size_features();
        let ratio = |curve: &Self, shared: f64| observed / curve.fitted(base * shared.exp(), &size);
        let (weights, term) = appetite;
        if observed > 0.0 {
            let surprise = ratio(self, weights.mean(term)).ln().clamp(-LARGEST_SURPRISE, LARGEST_SURPRISE);
            let size_term = size_term(&size);
            let mut parts = [(&mut *weights, term), (&mut self.level, &LEVEL), (&mut self.size, &size_term)];
            observe(&mut parts, surprise / NOISE_VARIANCE, 1.0 / NOISE_VARIANCE);
        }
        self.turns = (self.turns + 1.0).min(50.0);
        let left = ratio(self, weights.mean(term)).min(LARGEST_SURPRISE.exp()) - 1.0;
        self.shortfall += (left - self.shortfall) / (self.turns + 1.0);
    }
}

impl Spending {
    /// `list_cost` scaled by [`appetite`]. `None` when there is neither a price nor a bill to go by.
    pub fn expected(&self, task: &Task, list_cost: Option<f64>, appetite: f64) -> Option<f64> {
        match list_cost {
            Some(list) => Some(self.listed.expected(list * appetite, task)),
            None => match self.first_unlisted_cost {
                Some(first) => Some(self.unlisted.expected(first, task)),
                None => (self.unlisted.turns > 0.0).then_some(0.0),
            },
        }
    }

    pub fn learn(&mut self, appetite: &mut Weights, task: &Task, list_cost: Option<f64>, observed: f64) {
        self.recent_turns += 1.0;
        self.recent_dollars += observed;
        match list_cost {
            Some(list) if list > 0.0 => {
                self.listed.learn(list, task, observed, (appetite, &task_term(&task.features())))
            }
            Some(_) => {}
            None => {
                self.first_unlisted_cost = self.first_unlisted_cost.or((observed > 0.0).then_some(observed));
                // With no list price to compare, the turn says nothing of what other models would cost.
                self.unlisted.learn(
                    self.first_unlisted_cost.unwrap_or(1.0),
                    task,
                    observed,
                    (appetite, &task_term(&[])),
                );
            }
        }
    }
}

/// How many times its list price such a task costs on any model, as when it takes many tool rounds.
pub(crate) fn appetite(weights: &Weights, task: &Task) -> f64 {
    weights.mean(&task_term(&task.features())).exp()
}

/// The size of the user's usual turn as a multiple of this one, from each model's spending and its cost for this turn.
/// Every turn is compared on the model that took it, so sending the small turns to one model does not skew it.
pub(crate) fn usual_size<'a>(models: impl Iterator<Item = (&'a Spending, f64)>) -> f64 {
    let (mut size, mut turns) = (1.0, 1.0);
    for (spending, cost) in models {
        let billed = cost > 0.0 && spending.recent_dollars > 0.0;
        size += if billed { spending.recent_dollars / cost } else { spending.recent_turns };
        turns += spending.recent_turns;
    }
    size / turns
}

fn task_term(features: &[Feature]) -> Term<'_> {
    Term { features, prior_variance: TASK_VARIANCE }
}

fn size_term(features: &[Feature]) -> Term<'_> {
    Term { features, prior_variance: SIZE_VARIANCE }
}
