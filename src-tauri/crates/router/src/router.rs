//! The router's whole state, bounded in size, and the calls that read it and teach it.

use serde::{Deserialize, Serialize};

use crate::choice::{Prospect, decide};
use crate::cost::{self, RETAINED, Spending};
use crate::quality::{self, Estimate, Skill};
use crate::task::stable_hash;
use crate::weights::Weights;
use crate::{Ask, Candidate, Decision, Task, valid_amount};

/// Raise it when the layout or the meaning of any stored number changes.
const VERSION: u8 = 2;
/// Beyond this, the model unused for longest is forgotten.
const MOST_MODELS: usize = 24;
const MOST_EXPLORING: f64 = 0.05;
/// Below this share of turns labelled, exploring falls in proportion: a trial that nobody rates teaches little.
const AMPLE_LABELS: f64 = 0.1;
const HEAVIEST_LABEL: f64 = 10.0;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Model {
    key_hash: u64,
    skill: Skill,
    spending: Spending,
}

/// What has been learned from outcomes. It does not grow with their number.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Router {
    /// The most recently used is last.
    models: Vec<Model>,
    ease: Weights,
    appetite: Weights,
    recent_labels: f64,
}

impl Router {
    /// `None` only when there is no candidate.
    pub fn choose(&self, ask: &Ask) -> Option<Decision> {
        let unseen = Model::default();
        let models = self.models_of(ask.candidates, &unseen);
        let appetite = cost::appetite(&self.appetite, ask.task);
        let costs: Vec<Option<f64>> = models
            .iter()
            .map(|(candidate, model)| {
                model.spending.expected(ask.task, candidate.list_cost.and_then(valid_amount), appetite)
            })
            .collect();
        // An unknown price is never taken for free: it is the dearest known, or a nominal cent.
        let assumed = costs.iter().flatten().copied().filter(|&cost| cost > 0.0).reduce(f64::max).unwrap_or(0.01);
        let prospects: Vec<Prospect> = (self.estimates(ask.task, &models).into_iter().zip(costs).zip(ask.candidates))
            .map(|((quality, cost), candidate)| Prospect {
                quality,
                cost: cost.unwrap_or(assumed),
                cost_known: cost.is_some(),
                switch_cost: valid_amount(candidate.switch_cost).unwrap_or(0.0),
            })
            .collect();
        let usual_size =
            cost::usual_size(models.iter().zip(&prospects).map(|((_, model), p)| (&model.spending, p.cost)));
        decide(ask, &prospects, usual_size, self.explore_rate())
    }

    /// The best candidate that is expected to beat `than`, or that is dearer and not yet shown to be worse.
    /// If `than` is not among the candidates, the best of them.
    pub fn stronger(&self, task: &Task, candidates: &[Candidate], than: &str) -> Option<usize> {
        let estimates = self.estimates(task, &self.models_of(candidates, &Model::default()));
        let bar = candidates.iter().position(|candidate| candidate.key == than).map(|index| &estimates[index]);
        let beats = |estimate: &Estimate| {
            bar.is_none_or(|bar| {
                let benefit = if estimate.presumed > bar.presumed { 2.0 * estimate.spread } else { 0.0 };
                estimate.log_odds + benefit > bar.log_odds
            })
        };
        (0..candidates.len())
            .filter(|&index| candidates[index].key != than && beats(&estimates[index]))
            .min_by(|&a, &b| estimates[b].log_odds.total_cmp(&estimates[a].log_odds))
    }

    /// Learns from a true signal. `quality` runs from 0 to 1, and a `weight` of 1 is one ordinary label (10 at most).
    /// Values out of range teach nothing.
    pub fn learn_quality(&mut self, task: &Task, model: &str, quality: f64, weight: f64) {
        if (0.0..=1.0).contains(&quality) && weight > 0.0 {
            let mut model = self.take(model);
            model.skill.learn(&mut self.ease, task, quality, weight.min(HEAVIEST_LABEL));
            self.models.push(model);
            self.recent_labels += 1.0;
        }
    }

    /// Learns what a whole turn cost, beside the `list_cost` that its candidate carried. Call it for free turns too.
    pub fn learn_cost(&mut self, task: &Task, model: &str, list_cost: Option<f64>, observed: f64) {
        let Some(observed) = valid_amount(observed) else { return };
        self.recent_labels *= RETAINED;
        for model in &mut self.models {
            model.spending.recent_turns *= RETAINED;
            model.spending.recent_dollars *= RETAINED;
        }
        let mut model = self.take(model);
        model.spending.learn(&mut self.appetite, task, list_cost.and_then(valid_amount), observed);
        self.models.push(model);
    }

    /// A version, the state and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        // Plain numbers always serialise; were it otherwise, `from_bytes` would refuse the empty result.
        let mut bytes = postcard::to_extend(self, vec![VERSION]).unwrap_or_default();
        bytes.extend(stable_hash(&bytes).to_le_bytes());
        bytes
    }

    /// `None` for another version's state, or a damaged one.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (body, checksum) = bytes.split_last_chunk()?;
        let state = body.strip_prefix(&[VERSION])?;
        (stable_hash(body).to_le_bytes() == *checksum).then(|| postcard::from_bytes(state).ok())?
    }

    fn position(&self, key: &str) -> Option<usize> {
        let key_hash = stable_hash(key.as_bytes());
        self.models.iter().position(|model| model.key_hash == key_hash)
    }

    fn models_of<'a>(&'a self, candidates: &'a [Candidate], unseen: &'a Model) -> Vec<(&'a Candidate, &'a Model)> {
        candidates.iter().map(|c| (c, self.position(&c.key).map_or(unseen, |index| &self.models[index]))).collect()
    }

    fn estimates(&self, task: &Task, models: &[(&Candidate, &Model)]) -> Vec<Estimate> {
        let skills: Vec<(&Candidate, &Skill)> = models.iter().map(|&(c, model)| (c, &model.skill)).collect();
        quality::estimate(&self.ease, task, &skills)
    }

    /// Removes a model's record, or makes one, leaving room to put it back as the most recent.
    fn take(&mut self, key: &str) -> Model {
        if let Some(index) = self.position(key) {
            return self.models.remove(index);
        }
        if self.models.len() >= MOST_MODELS {
            self.models.remove(0);
        }
        Model { key_hash: stable_hash(key.as_bytes()), ..Model::default() }
    }

    fn explore_rate(&self) -> f64 {
        let turns: f64 = self.models.iter().map(|model| model.spending.recent_turns).sum();
        MOST_EXPLORING * (self.recent_labels / (turns + 1.0) / AMPLE_LABELS).min(1.0)
    }
}
