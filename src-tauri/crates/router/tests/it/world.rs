//! Made-up models and prompts whose true quality and cost the tests know.

use fastrand::Rng;
use reins_router::{Ask, Candidate, Decision, Router, Task};

pub const GREETING: &str = "thanks, good morning";

pub fn hard_task() -> Task {
    Task::of(&"fn step(a: &[u8]) -> u32 { a[0] * 31 + (a[1] ^ 7) } // why does this overflow?\n".repeat(30))
}

/// A model at `price` dollars per million output tokens, on a turn of a thousand.
pub fn priced(key: &str, price: f64) -> Candidate {
    Candidate { key: key.to_owned(), list_cost: Some(price / 1000.0), switch_cost: 0.0, price_hint: Some(price) }
}

pub fn unpriced(key: &str) -> Candidate {
    Candidate { key: key.to_owned(), list_cost: None, switch_cost: 0.0, price_hint: None }
}

pub fn pair() -> [Candidate; 2] {
    [priced("cheap", 0.5), priced("dear", 25.0)]
}

/// The decision with exploring ruled out.
pub fn settled(router: &Router, task: &Task, candidates: &[Candidate], quality: f64) -> Decision {
    router.choose(&Ask { task, candidates, quality, consequential: true, seed: 0 }).unwrap()
}

/// Twelve words from the topic's own vocabulary. Topics differ in nothing else.
pub fn task_on(topic: usize, random: &mut Rng) -> Task {
    Task::of(&(0..12).map(|_| format!("{}{} ", ["alpha", "omega"][topic], random.lowercase())).collect::<String>())
}

/// Routes `turns` prompts on two topics. `truth` gives a topic's and a model's chance of success and its cost.
/// Returns each turn's topic and pick.
pub fn live(
    router: &mut Router,
    candidates: &[Candidate],
    (turns, labelled, seed): (usize, f64, u64),
    truth: impl Fn(usize, usize) -> (f64, f64),
) -> Vec<(usize, usize)> {
    let mut random = Rng::with_seed(seed);
    let turn = |_| {
        let topic = random.usize(..2);
        let task = task_on(topic, &mut random);
        let ask = Ask { task: &task, candidates, quality: 0.5, consequential: false, seed: random.u64(..) };
        let index = router.choose(&ask).unwrap().index;
        let (chance, cost) = truth(topic, index);
        router.learn_cost(&task, &candidates[index].key, candidates[index].list_cost, cost);
        if random.f64() < labelled {
            router.learn_quality(&task, &candidates[index].key, f64::from(random.f64() < chance), 1.0);
        }
        (topic, index)
    };
    (0..turns).map(turn).collect()
}

/// The share of the later half's turns on `topic` that went to `model`.
pub fn late_share(picks: &[(usize, usize)], topic: usize, model: usize) -> f64 {
    let late: Vec<_> = picks[picks.len() / 2..].iter().filter(|pick| pick.0 == topic).collect();
    late.iter().filter(|pick| pick.1 == model).count() as f64 / late.len() as f64
}
