//! The one learner behind quality and cost: a sum of weights, each with its own uncertainty (a diagonal Kalman
//! filter). A surprise moves the least certain weights most, and the size is fixed however much is learned.

use serde::{Deserialize, Serialize};

use crate::task::Feature;

/// Doubt never falls below this share of the prior's, so learning never stops.
const LEAST_DOUBT: f32 = 0.005;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Weight {
    mean: f32,
    /// The share of the prior variance that is left.
    doubt: f32,
}

const UNSEEN: Weight = Weight { mean: 0.0, doubt: 1.0 };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Weights(Vec<Weight>);

/// A part of an estimate. The prior variance says how much of a surprise this part is expected to explain.
pub(crate) struct Term<'a> {
    pub features: &'a [Feature],
    pub prior_variance: f64,
}

impl Term<'_> {
    /// A level that applies to every task.
    pub const fn level(prior_variance: f64) -> Self {
        Self { features: &[(0, 1.0)], prior_variance }
    }
}

impl Weights {
    pub fn mean(&self, term: &Term) -> f64 {
        term.features.iter().map(|&(slot, value)| f64::from(self.at(slot).mean) * value).sum()
    }

    pub fn variance(&self, term: &Term) -> f64 {
        let doubt: f64 = term.features.iter().map(|&(slot, x)| f64::from(self.at(slot).doubt) * x * x).sum();
        doubt * term.prior_variance
    }

    /// Keeps what was learned, but lets new observations move it as fast as the first ones did.
    pub fn doubt_afresh(&mut self) {
        self.0.iter_mut().for_each(|weight| weight.doubt = UNSEEN.doubt);
    }

    fn at(&self, slot: usize) -> Weight {
        self.0.get(slot).copied().unwrap_or(UNSEEN)
    }
}

/// Learns one observation of the sum of `parts`, given the slope and curvature of its log-likelihood there.
pub(crate) fn observe(parts: &mut [(&mut Weights, &Term)], slope: f64, curvature: f64) {
    let variance: f64 = parts.iter().map(|(weights, term)| weights.variance(term)).sum();
    let damping = 1.0 + curvature * variance;
    for (weights, term) in parts {
        for &(slot, value) in term.features {
            if weights.0.len() <= slot {
                weights.0.resize(slot + 1, UNSEEN);
            }
            let weight = &mut weights.0[slot];
            let gain = term.prior_variance * f64::from(weight.doubt) * value / damping;
            weight.mean += (gain * slope) as f32;
            weight.doubt = (weight.doubt * (1.0 - gain * value * curvature) as f32).max(LEAST_DOUBT);
        }
    }
}
