//! What outcomes change.

use fastrand::Rng;
use reins_router::{Ask, Candidate, Router, Task};

use crate::world::*;

const COSTS: [f64; 2] = [0.0005, 0.025];

#[test]
fn strength_is_bought_only_where_it_gains() {
    // On topic 1 both models often fail, so a rule that looked only at the cheap model's success would overpay.
    let truth = |topic: usize, model: usize| ([[0.5, 0.9], [0.5, 0.5]][topic][model], COSTS[model]);
    let runs: Vec<_> = (0..8).map(|seed| live(&mut Router::default(), &pair(), (2000, 1.0, seed), truth)).collect();
    let bought = |topic| runs.iter().map(|picks| late_share(picks, topic, 1)).sum::<f64>() / runs.len() as f64;
    assert!(bought(0) > 0.9 && bought(1) < 0.25, "{} {}", bought(0), bought(1));
}

#[test]
fn an_equal_gain_is_bought_on_the_turns_where_tool_rounds_do_not_multiply_its_price() {
    let truth = |topic: usize, model: usize| ([0.7, 0.82][model], COSTS[model] * [1.0, 30.0][topic]);
    let picks = live(&mut Router::default(), &pair(), (2000, 1.0, 1), truth);
    let (plain, multiplied) = (late_share(&picks, 0, 1), late_share(&picks, 1, 1));
    assert!(plain > multiplied + 0.5, "{plain} {multiplied}");
}

#[test]
fn the_slider_means_the_same_at_any_price_scale() {
    let picks_at = |scale: f64| {
        let candidates = pair().map(|c| Candidate { list_cost: c.list_cost.map(|cost| cost * scale), ..c });
        let truth = |topic: usize, model: usize| ([[0.5, 0.9], [0.9, 0.9]][topic][model], COSTS[model] * scale);
        live(&mut Router::default(), &candidates, (400, 1.0, 3), truth)
    };
    let picks = picks_at(1.0);
    assert!(picks.iter().any(|pick| pick.1 == 0) && picks.iter().any(|pick| pick.1 == 1));
    assert_eq!(picks, picks_at(1024.0));
    assert_eq!(picks, picks_at(1.0 / 1024.0));
}

#[test]
fn a_dearer_and_worse_model_is_dropped_even_with_few_labels() {
    for (seed, labelled) in (0..6).zip([1.0, 0.15].into_iter().cycle()) {
        let truth = |_, model: usize| ([0.85, 0.55][model], COSTS[model]);
        let picks = live(&mut Router::default(), &pair(), (1000, labelled, seed), truth);
        assert!(late_share(&picks, 0, 1) < 0.06, "seed {seed}");
    }
}

#[test]
fn the_one_good_model_of_ten_is_found() {
    let candidates: Vec<Candidate> = (0..10).map(|n| priced(&n.to_string(), f64::from(n * n))).collect();
    let truth = |_, model: usize| (if model == 3 { 0.95 } else { 0.5 }, candidates[model].list_cost.unwrap());
    let picks = live(&mut Router::default(), &candidates, (1000, 1.0, 4), truth);
    assert!(late_share(&picks, 0, 3) > 0.9);
}

#[test]
fn a_model_that_goes_bad_is_left() {
    let mut router = Router::default();
    let before = live(&mut router, &pair(), (2000, 1.0, 5), |_, model| (0.9, COSTS[model]));
    let after = live(&mut router, &pair(), (400, 1.0, 6), |_, model| ([0.3, 0.9][model], COSTS[model]));
    let (trusted, left) = (late_share(&before, 0, 0), late_share(&after, 0, 1));
    assert!(trusted > 0.9 && left > 0.9, "{trusted} {left}");
}

#[test]
fn a_free_model_that_mostly_fails_is_left_after_a_few_labels() {
    let candidates = [priced("local", 0.0), priced("cloud", 2.0)];
    for seed in 0..5 {
        let truth = |_, model: usize| [(0.1, 0.0), (0.9, 0.002)][model];
        let picks = live(&mut Router::default(), &candidates, (300, 0.15, seed), truth);
        assert!(late_share(&picks, 0, 1) > 0.85, "seed {seed}");
    }
}

#[test]
fn bills_overrule_list_prices() {
    let task = Task::of(GREETING);
    let cheapest_after = |candidates: [Candidate; 2], bills: [f64; 2]| {
        let mut router = Router::default();
        assert_eq!(settled(&router, &task, &candidates, 0.0).index, 0);
        for (candidate, bill) in candidates.iter().zip(bills).cycle().take(40) {
            router.learn_cost(&task, &candidate.key, candidate.list_cost, bill);
        }
        settled(&router, &task, &candidates, 0.0).index
    };
    assert_eq!(cheapest_after([priced("wordy", 1.0), priced("terse", 3.0)], [0.008, 0.003]), 1);
    assert_eq!(cheapest_after([priced("metered", 1.0), priced("subscribed", 9.0)], [0.001, 0.0]), 1);
    assert_eq!(cheapest_after([unpriced("a"), unpriced("b")], [0.02, 0.001]), 1);
    assert_eq!(cheapest_after([unpriced("a"), unpriced("b")], [0.02, 0.0]), 1);
}

#[test]
fn praise_for_the_cheap_model_does_not_make_it_the_strongest() {
    let (mut router, task) = (Router::default(), hard_task());
    for _ in 0..30 {
        router.learn_quality(&task, "cheap", 1.0, 1.0);
    }
    assert_eq!(settled(&router, &task, &pair(), 0.5).index, 0);
    assert_eq!(settled(&router, &task, &pair(), 1.0).index, 1);
    assert_eq!(router.stronger(&task, &pair(), "cheap"), Some(1));
    for _ in 0..30 {
        router.learn_quality(&task, "dear", 0.0, 1.0);
    }
    assert_eq!(router.stronger(&task, &pair(), "cheap"), None);
    assert_eq!(router.stronger(&task, &pair(), "dear"), Some(0));
}

#[test]
fn exploring_is_rare_owned_up_to_and_kept_from_consequential_work() {
    let (task, candidates) = (task_on(0, &mut Rng::with_seed(7)), pair());
    let trials = |router: &Router, quality: f64, consequential: bool| {
        let usual = settled(router, &task, &candidates, quality).index;
        let decide = |seed| router.choose(&Ask { task: &task, candidates: &candidates, quality, consequential, seed });
        let others: Vec<_> = (0..1000).filter_map(decide).filter(|decision| decision.index != usual).collect();
        assert!(others.iter().all(|decision| decision.reason.starts_with("Trying")));
        others.len()
    };
    let mut router = Router::default();
    assert_eq!(trials(&router, 0.5, false), 0, "nobody labels, so a trial would teach nothing");
    router.learn_quality(&task, "cheap", 0.7, 1.0);
    assert!((5..70).contains(&trials(&router, 0.5, false)));
    assert_eq!([trials(&router, 0.5, true), trials(&router, 0.0, false), trials(&router, 1.0, false)], [0; 3]);
}
