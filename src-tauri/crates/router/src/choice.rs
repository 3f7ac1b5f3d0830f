//! Trades expected quality against expected cost, and says in words what decided it.

use std::cmp::Ordering;

use crate::quality::{Estimate, chance};
use crate::{Ask, Decision};

/// At the middle of the slider, the quality that a usual turn's cost on the strongest model must buy.
const MIDDLE_RATE: f64 = 0.14;
/// An exploring turn gives each model the benefit of up to this many standard deviations.
const OPTIMISM: f64 = 3.0;
/// Less for a dearer model, whose trial costs money as well as risking quality.
const DEAR_OPTIMISM: f64 = 2.0;

/// What is expected of one candidate on this turn.
pub(crate) struct Prospect {
    pub quality: Estimate,
    pub cost: f64,
    pub cost_known: bool,
    pub switch_cost: f64,
}

#[derive(Clone, Copy)]
struct Offer {
    quality: f64,
    cost: f64,
    switch_cost: f64,
}

impl Offer {
    fn total(&self) -> f64 {
        self.cost + self.switch_cost
    }
}

struct Tradeoff {
    slider: f64,
    usual_size: f64,
}

impl Tradeoff {
    /// Maximising quality less priced cost buys every upgrade whose gain per dollar beats the slider's rate.
    fn pick(&self, offers: &[Offer]) -> Option<usize> {
        let strongest = &offers[strongest(offers)?];
        let usual_cost = strongest.cost * self.usual_size;
        // Multiplied out, so that the slider's ends and a free strongest model need no division.
        let per_quality = self.slider * if usual_cost > 0.0 { usual_cost } else { strongest.switch_cost };
        let per_dollar = (1.0 - self.slider) * MIDDLE_RATE;
        best(offers, |offer| [per_quality * offer.quality - per_dollar * offer.total(), offer.quality, -offer.total()])
    }
}

fn strongest(offers: &[Offer]) -> Option<usize> {
    best(offers, |offer| [offer.quality, -offer.total()])
}

/// The first of those that rank highest.
fn best<const N: usize>(offers: &[Offer], rank: impl Fn(&Offer) -> [f64; N]) -> Option<usize> {
    (0..offers.len()).min_by(|&a, &b| rank(&offers[b]).partial_cmp(&rank(&offers[a])).unwrap_or(Ordering::Equal))
}

fn offers(prospects: &[Prospect], mut hope: impl FnMut(&Prospect) -> f64) -> Vec<Offer> {
    let offer = |prospect: &Prospect| Offer {
        quality: chance(prospect.quality.log_odds + hope(prospect)),
        cost: prospect.cost,
        switch_cost: prospect.switch_cost,
    };
    prospects.iter().map(offer).collect()
}

pub(crate) fn decide(ask: &Ask, prospects: &[Prospect], usual_size: f64, explore_rate: f64) -> Option<Decision> {
    let slider = if ask.quality.is_nan() { 0.5 } else { ask.quality.clamp(0.0, 1.0) };
    let tradeoff = Tradeoff { slider, usual_size };
    let expected = offers(prospects, |_| 0.0);
    let (index, strongest) = (tradeoff.pick(&expected)?, strongest(&expected)?);

    let mut random = fastrand::Rng::with_seed(ask.seed);
    if !ask.consequential && 0.0 < slider && slider < 1.0 && random.f64() < explore_rate {
        let mut hopeful = offers(prospects, |prospect| {
            let Estimate { spread, task_spread, .. } = prospect.quality;
            let dearer = prospect.cost + prospect.switch_cost > expected[index].total();
            // Doubt about a particular task never runs out, so it may prompt only the trials that save money.
            random.f64() * if dearer { DEAR_OPTIMISM * spread } else { OPTIMISM * task_spread }
        });
        hopeful[index] = expected[index];
        let trial = tradeoff.pick(&hopeful)?;
        if trial != index {
            let reason = "Trying this model to learn how well it does on tasks like this.".to_owned();
            return Some(Decision { index: trial, reason, strongest });
        }
    }
    Some(Decision { index, reason: explain(&tradeoff, prospects, &expected, index, strongest), strongest })
}

fn explain(tradeoff: &Tradeoff, prospects: &[Prospect], offers: &[Offer], index: usize, strongest: usize) -> String {
    if offers.len() == 1 {
        return "It is the only model available.".to_owned();
    }
    let chosen = &offers[index];
    let cheapest = offers.iter().all(|offer| chosen.total() <= offer.total());
    let without_cache: Vec<Offer> = offers.iter().map(|&offer| Offer { switch_cost: 0.0, ..offer }).collect();
    let tied = offers.iter().all(|offer| offer.quality == chosen.quality && offer.total() == chosen.total());
    if tied {
        return "Nothing yet tells your models apart, so this is the first of them.".to_owned();
    }
    if tradeoff.pick(&without_cache) != Some(index) {
        return "Another model would lose this conversation's cache, which costs more than it would gain.".to_owned();
    }
    let verdict = match (index == strongest, cheapest) {
        _ if tradeoff.slider == 0.0 => {
            return "You asked for the lowest cost, and no model is expected to cost less.".to_owned();
        }
        _ if tradeoff.slider == 1.0 => "You asked for the best, and this model is expected to answer best",
        (true, true) => "No other model is expected to answer better or to cost less",
        (true, false) => "This model's expected gain on this task is worth its extra cost",
        (false, true) => "A stronger model is not expected to gain enough on this task to be worth its cost",
        (false, false) => "This model is expected to give the best balance of quality and cost on this task",
    };
    let basis = if prospects.iter().all(|prospect| prospect.quality.proven) {
        "going by past results"
    } else if prospects.iter().any(|prospect| prospect.quality.proven) {
        "going by past results and prices"
    } else if prospects.iter().all(|prospect| prospect.cost_known) {
        "going mostly by prices so far"
    } else {
        "though not every price is known"
    };
    format!("{verdict}, {basis}.")
}
