//! Chooses a model for each turn, in process and with no model call: a stronger model is bought where the expected
//! gain per dollar is highest. Pure logic; the caller stores the state and reports the outcomes.

mod choice;
mod cost;
mod quality;
mod router;
mod task;
mod weights;

pub use router::Router;
pub use task::Task;

/// A model that may take the turn. A negative or non-finite amount counts as not given.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// `backend/model`: the name under which outcomes are learned.
    pub key: String,
    /// Dollars expected for this turn at list price, with a warm cache. `Some(0.0)` for a local model.
    pub list_cost: Option<f64>,
    /// Dollars of cache that moving to this model would lose.
    pub switch_cost: f64,
    /// List price per million output tokens: a weak prior on strength.
    pub price_hint: Option<f64>,
}

/// One turn to route.
#[derive(Clone, Copy, Debug)]
pub struct Ask<'a> {
    pub task: &'a Task,
    pub candidates: &'a [Candidate],
    /// The slider: 0 is the cheapest model, 1 the best, and 0.5 the default.
    pub quality: f64,
    /// Consequential work is never used to explore.
    pub consequential: bool,
    /// Should differ from turn to turn. The same state, ask and seed give the same decision.
    pub seed: u64,
}

/// Both indices point into [`Ask::candidates`].
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub index: usize,
    /// One plain sentence for the user.
    pub reason: String,
    /// The candidate expected to answer best: the baseline for savings.
    pub strongest: usize,
}

/// Keeps a NaN or a negative price from spreading into comparisons and learned state.
fn valid_amount(amount: f64) -> Option<f64> {
    (0.0..=1e12).contains(&amount).then_some(amount)
}
