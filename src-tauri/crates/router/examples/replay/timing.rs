//! Times the router once it has seen 100,000 outcomes.

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use reins_router::{Ask, Router, Task};

use crate::data::Turn;
use crate::policies::{DEFAULT_SLIDER, play};
use crate::report::Target;

const OUTCOMES: usize = 100_000;
const SAMPLES: usize = 1000;

pub fn report(turns: &[&Turn]) -> Target {
    let (mut router, mut random) = (Router::default(), Rng::with_seed(0));
    for turn in turns.iter().cycle().take(OUTCOMES) {
        play(&mut router, turn, DEFAULT_SLIDER, 1.0, &mut random);
    }
    let decide = |router: &Router, turn: &Turn, seed: u64| {
        let (task, candidates) = (&Task::of(&turn.prompt), &turn.candidates);
        black_box(router.choose(&Ask { task, candidates, quality: DEFAULT_SLIDER, consequential: false, seed }));
    };
    let bytes = router.to_bytes();
    println!("\nAfter {OUTCOMES} outcomes the state is {} bytes", bytes.len());
    let decision = time("read the prompt and choose", turns, |turn, seed| decide(&router, turn, seed));
    time("load, choose and save", turns, |turn, seed| {
        if let Some(router) = Router::from_bytes(&bytes) {
            decide(&router, turn, seed);
            black_box(router.to_bytes());
        }
    });
    let long: String = turns.iter().flat_map(|turn| turn.prompt.chars().chain([' '])).cycle().take(2 << 20).collect();
    time("read a 2 MB prompt", turns, |_, _| drop(black_box(Task::of(black_box(&long)))));
    Target {
        goal: format!("a decision takes under 1 ms with {OUTCOMES} outcomes stored"),
        figure: format!("{decision:.3} ms at the 99th percentile"),
        met: decision < 1.0,
    }
}

/// Returns the 99th percentile, in milliseconds.
fn time(name: &str, turns: &[&Turn], work: impl Fn(&Turn, u64)) -> f64 {
    let sample = |seed: u64| {
        let turn = turns[Rng::with_seed(seed).usize(..turns.len())];
        let start = Instant::now();
        work(turn, seed);
        start.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = (0..).take(SAMPLES).map(sample).collect();
    times.sort_by(f64::total_cmp);
    let slow = times[SAMPLES * 99 / 100];
    println!("  {name:<28}median {:.3} ms, 99th percentile {slow:.3} ms", times[SAMPLES / 2]);
    slow
}
