//! What is stored: bounded, faithful, and free of text.

use fastrand::Rng;
use reins_router::{Router, Task};

use crate::world::*;

#[test]
fn saved_state_goes_on_as_the_original_would() {
    let truth = |topic: usize, model: usize| ([[0.5, 0.9], [0.9, 0.9]][topic][model], [0.001, 0.02][model]);
    let mut router = Router::default();
    live(&mut router, &pair(), (200, 1.0, 1), truth);
    let mut loaded = Router::from_bytes(&router.to_bytes()).unwrap();
    assert_eq!(live(&mut loaded, &pair(), (200, 1.0, 2), truth), live(&mut router, &pair(), (200, 1.0, 2), truth));
}

#[test]
fn damaged_state_is_refused() {
    let mut router = Router::default();
    router.learn_cost(&Task::of(""), "model", Some(0.1), 0.2);
    let bytes = router.to_bytes();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 2;
        assert!(Router::from_bytes(&changed).is_none() && Router::from_bytes(&bytes[..at]).is_none());
    }
}

#[test]
fn state_stays_small_however_many_models_and_words_it_sees() {
    let (mut router, mut random) = (Router::default(), Rng::with_seed(3));
    for turn in 0..600 {
        let task = Task::of(&(0..100).map(|_| format!("w{} ", random.u32(..))).collect::<String>());
        let key = format!("model-{}", turn / 3);
        router.learn_cost(&task, &key, Some(0.01), 0.02);
        router.learn_quality(&task, &key, 1.0, 1.0);
    }
    assert!(router.to_bytes().len() < 450_000);
}

#[test]
fn a_task_holds_no_text_and_reads_only_the_ends_of_a_long_prompt() {
    let ends = "Passwort für Zoë 密码 🙂 ".repeat(60);
    let around = |middle: &str| Task::of(&[&ends, middle.repeat(1 << 20).as_str(), &ends].concat());
    assert_eq!(around("a "), around("é"));
    assert_ne!(Task::of("写一首诗"), Task::of("修复代码"));
    let stored = serde_json::to_string(&around("a ")).unwrap();
    assert!(stored.len() < 200 && stored.is_ascii() && !stored.to_lowercase().contains("passwort"), "{stored}");
    assert_eq!(serde_json::from_str::<Task>(&stored).unwrap(), around("a "));
}
