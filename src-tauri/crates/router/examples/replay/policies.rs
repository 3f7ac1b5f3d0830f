//! Plays a file through the real router, and through the policies that it is compared with.

use fastrand::Rng;
use reins_router::{Ask, Router};

use crate::data::{Outcome, Turn};

pub const DEFAULT_SLIDER: f64 = 0.5;
const SHUFFLES: u64 = 10;

/// Means per turn, and how often each model was picked.
#[derive(Clone)]
pub struct Score {
    pub cost: f64,
    pub quality: f64,
    pub picks: Vec<f64>,
}

impl Score {
    pub fn of(turns: &[&Turn], mut pick: impl FnMut(&Turn) -> usize) -> Self {
        let mut score = Self { cost: 0.0, quality: 0.0, picks: vec![0.0; turns[0].outcomes.len()] };
        for turn in turns {
            let index = pick(turn);
            score.cost += turn.outcomes[index].cost / turns.len() as f64;
            score.quality += turn.outcomes[index].quality / turns.len() as f64;
            score.picks[index] += 1.0;
        }
        score
    }
}

/// What hindsight says of a file.
pub struct Baselines {
    pub cheap: Score,
    pub best: Score,
    pub oracle: Score,
    /// The model that is both the cheapest and the best, if there is one.
    pub dominant: Option<usize>,
}

impl Baselines {
    pub fn of(turns: &[&Turn]) -> Self {
        let always: Vec<Score> = (0..turns[0].outcomes.len()).map(|model| Score::of(turns, |_| model)).collect();
        let means: Vec<Outcome> = always.iter().map(|s| Outcome { quality: s.quality, cost: s.cost }).collect();
        let cheap = highest(&means, |outcome| (-outcome.cost, outcome.quality));
        let best = best_then_cheapest(&means);
        Self {
            cheap: always[cheap].clone(),
            best: always[best].clone(),
            oracle: Score::of(turns, |turn| best_then_cheapest(&turn.outcomes)),
            dominant: (cheap == best).then_some(best),
        }
    }

    /// The expected score of a coin toss between the cheapest and the best model, weighted to spend `cost`.
    /// Beyond the best model's cost, it is the best model.
    pub fn random_mix(&self, cost: f64) -> Score {
        let range = self.best.cost - self.cheap.cost;
        let share = if range > 0.0 { ((cost - self.cheap.cost) / range).clamp(0.0, 1.0) } else { 1.0 };
        let mix = |cheap: f64, best: f64| cheap + share * (best - cheap);
        Score {
            cost: mix(self.cheap.cost, self.best.cost),
            quality: mix(self.cheap.quality, self.best.quality),
            picks: self.cheap.picks.iter().zip(&self.best.picks).map(|(&cheap, &best)| mix(cheap, best)).collect(),
        }
    }
}

fn best_then_cheapest(outcomes: &[Outcome]) -> usize {
    highest(outcomes, |outcome| (outcome.quality, -outcome.cost))
}

fn highest(outcomes: &[Outcome], rank: impl Fn(&Outcome) -> (f64, f64)) -> usize {
    (1..outcomes.len()).fold(0, |top, next| if rank(&outcomes[next]) > rank(&outcomes[top]) { next } else { top })
}

/// One shuffle, from an empty router.
pub struct Run {
    pub score: Score,
    /// Each model's share of the later half of the turns.
    pub late_shares: Vec<f64>,
}

pub fn shuffled_runs(turns: &[&Turn], slider: f64, labelled: f64) -> Vec<Run> {
    let run = |seed: u64| {
        let (mut router, mut random, mut turns) = (Router::default(), Rng::with_seed(seed), turns.to_vec());
        random.shuffle(&mut turns);
        let mut picks: Vec<usize> = Vec::new();
        let score = Score::of(&turns, |turn| {
            let pick = play(&mut router, turn, slider, labelled, &mut random);
            picks.push(pick);
            pick
        });
        let late = &picks[picks.len() / 2..];
        let share = |model| late.iter().filter(|&&pick| pick == model).count() as f64 / late.len() as f64;
        Run { late_shares: (0..score.picks.len()).map(share).collect(), score }
    };
    (0..SHUFFLES).map(run).collect()
}

/// The only place where the router meets an outcome: the chosen model's, after choosing.
pub fn play(router: &mut Router, turn: &Turn, slider: f64, labelled: f64, random: &mut Rng) -> usize {
    let Turn { task, candidates, .. } = turn;
    let ask = Ask { task, candidates, quality: slider, consequential: false, seed: random.u64(..) };
    let index = router.choose(&ask).map_or(0, |decision| decision.index);
    let (candidate, outcome) = (&candidates[index], turn.outcomes[index]);
    router.learn_cost(task, &candidate.key, candidate.list_cost, outcome.cost);
    if random.f64() < labelled {
        router.learn_quality(task, &candidate.key, outcome.quality, 1.0);
    }
    index
}
