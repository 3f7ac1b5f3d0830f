//! What the router does before it has learned anything, and what holds whatever it has learned.

use fastrand::Rng;
use reins_router::{Ask, Candidate, Router, Task};

use crate::world::*;

#[test]
fn with_no_labels_small_talk_goes_cheap_and_hard_work_goes_strong() {
    let router = Router::default();
    for candidates in [pair(), [priced("local", 0.0), priced("cloud", 15.0)], [priced("a", 5.0), priced("b", 15.0)]] {
        for greeting in [GREETING, "谢谢，早上好", ""] {
            let easy = settled(&router, &Task::of(greeting), &candidates, 0.5);
            assert_eq!((easy.index, easy.strongest), (0, 1), "{greeting} {candidates:?}");
            assert!(easy.reason.contains("not expected to gain enough") && easy.reason.contains("prices"));
        }
        let hard = settled(&router, &hard_task(), &candidates, 0.5);
        assert_eq!(hard.index, 1, "{candidates:?}");
        assert!(hard.reason.contains("worth its extra cost"));
    }
}

#[test]
fn the_slider_runs_from_cheapest_to_best_and_never_back() {
    let mut random = Rng::with_seed(1);
    for count in (1..=10).cycle().take(100) {
        let candidates: Vec<Candidate> =
            (0..count).map(|n| priced(&n.to_string(), 0.2 * 400_f64.powf(random.f64()))).collect();
        let task = Task::of(&"word ".repeat(random.usize(..400)));
        let prices: Vec<f64> = (0..=20)
            .map(|step| settled(&Router::default(), &task, &candidates, f64::from(step) / 20.0).index)
            .map(|index| candidates[index].price_hint.unwrap())
            .collect();
        assert!(prices.is_sorted(), "{prices:?}");
        assert!(candidates.iter().all(|c| (prices[0]..=prices[20]).contains(&c.price_hint.unwrap())));
    }
}

#[test]
fn a_warm_cache_holds_the_conversation_and_the_reason_says_so() {
    let [mut cheap, dear] = pair();
    cheap.switch_cost = 0.05;
    let decision = settled(&Router::default(), &Task::of(GREETING), &[cheap, dear], 0.5);
    assert_eq!(decision.index, 1);
    assert!(decision.reason.contains("cache"));
}

#[test]
fn an_unknown_price_is_not_taken_for_free() {
    let (router, task) = (Router::default(), Task::of(GREETING));
    assert_eq!(settled(&router, &task, &[unpriced("new"), priced("local", 0.0)], 0.0).index, 1);
    assert_eq!(settled(&router, &task, &[unpriced("new"), priced("a", 1.0), priced("b", 9.0)], 0.0).index, 1);
    assert!(settled(&router, &task, &[unpriced("a"), unpriced("b")], 0.5).reason.contains("Nothing yet"));
}

#[test]
fn stronger_goes_up_and_stops_at_the_top() {
    let (router, task) = (Router::default(), Task::of(GREETING));
    let candidates = [priced("middle", 4.0), priced("top", 30.0), priced("local", 0.0)];
    assert_eq!(router.stronger(&task, &candidates, "local"), Some(1));
    assert_eq!(router.stronger(&task, &candidates, "removed"), Some(1));
    assert_eq!(router.stronger(&task, &candidates, "top"), None);
    assert_eq!(router.stronger(&task, &[], "top"), None);
}

#[test]
fn nonsense_numbers_neither_stop_a_decision_nor_spoil_the_state() {
    let odd = [f64::NAN, f64::INFINITY, -1.0, 0.0, 1e-300, 1e300, 0.5, 1e12];
    let (mut router, mut random) = (Router::default(), Rng::with_seed(2));
    let mut any = || odd[random.usize(..odd.len())];
    let task = hard_task();
    for seed in 0..1000 {
        let candidates = ["a", "b", "c"].map(|key| Candidate {
            key: key.to_owned(),
            list_cost: Some(any()),
            switch_cost: any(),
            price_hint: Some(any()),
        });
        let ask = Ask { task: &task, candidates: &candidates, quality: any(), consequential: false, seed };
        let chosen = &candidates[router.choose(&ask).unwrap().index];
        router.learn_cost(&task, &chosen.key, chosen.list_cost, any());
        router.learn_quality(&task, &chosen.key, any(), any());
        assert_eq!(router.choose(&Ask { candidates: &[], ..ask }), None);
    }
    // JSON writes a number that is not finite as null, which does not read back.
    serde_json::from_str::<Router>(&serde_json::to_string(&router).unwrap()).unwrap();
}
