//! What was spent, and limits that hold across programs.

use std::time::Duration;

use reins_assistant::Backend;
use reins_testkit::{ModelServer, Seen, Step};
use serde_json::{Value, json};

use crate::rig::{Rig, assert_says, column, eventually, finish, read};

/// The dollars for a million tokens in and out.
const PRICE: (f64, f64) = (3.0, 15.0);

fn paying(respond: impl Fn(&Seen) -> Step + Send + Sync + 'static) -> Rig {
    let rig = Rig::with_model(ModelServer::responding(Backend::Anthropic, respond));
    let prices = format!("claude-sonnet-5-6={}/{}", PRICE.0, PRICE.1);
    rig.set("ASSISTANT_MODEL", "claude-sonnet-5-6").set("ASSISTANT_MODEL_PRICES", prices)
}

/// A model that writes 300 tokens, or as many as it is allowed.
fn usage(seen: &Seen) -> (usize, usize) {
    (seen.raw.len() / 4, seen.body["max_tokens"].as_u64().unwrap().min(300) as usize)
}

fn answer(seen: &Seen) -> Step {
    let (input, output) = usage(seen);
    Step::text("Hello.").with_usage(input, output)
}

/// By the server's own count.
fn billed(requests: &[Seen]) -> f64 {
    requests.iter().map(usage).map(|(input, output)| (input as f64 * PRICE.0 + output as f64 * PRICE.1) / 1e6).sum()
}

fn spent(report: &Value) -> f64 {
    report["spentUsd"].as_f64().unwrap()
}

#[test]
fn cost_has_its_fixed_shape_and_adds_up() {
    let rig = paying(answer);
    for name in ["main", "main", "other"] {
        rig.run(&["-p", "Hello", "--conversation", name]).exited(0);
    }
    let requests = rig.model.requests();
    let (all, main) = (rig.json(0, &["cost"]), rig.json(0, &["cost", "--conversation", "main"]));
    assert_eq!(json!([all["calls"], all["context"], main["calls"]]), json!([3, null, 2]));
    assert!((spent(&all) - billed(&requests)).abs() < 1e-9 && (spent(&main) - billed(&requests[..2])).abs() < 1e-9);
    let rows = &main["context"]["rows"];
    let sum: u64 = rows.as_array().unwrap().iter().map(|row| row["tokens"].as_u64().unwrap()).sum();
    assert_eq!(json!([main["context"]["total"], sum]), json!([usage(&requests[1]).0, usage(&requests[1]).0]));
    assert!(column(rows, "name").contains(&"Tools".to_owned()));

    let shown = rig.pipe("/cost\n", &["--conversation", "main"]).exited(0).out;
    assert_says(shown, &["Context", "█", "Tools", "Last turn", "(estimated)", "By model", "does not mean free"]);
    assert_says(rig.run(&["cost"]).exited(0).out, &["All time  3 calls"]);
    assert_says(rig.run(&["cost", "--conversation", "nope"]).exited(1).err, &["no conversation called"]);
    assert_eq!(rig.model.requests().len(), 3);
}

#[test]
fn eight_programs_racing_for_the_last_cent_never_pass_the_cap() {
    // Slow enough that the others arrive while a call is open.
    let rig = paying(|seen| answer(seen).delayed(Duration::from_millis(100)));
    rig.run(&["-p", "Hello"]).exited(0);
    let cap = (billed(&rig.model.requests()) * 450.0).ceil() / 100.0;
    rig.run(&["budget", "set", &cap.to_string(), "day"]).exited(0);

    let racers: Vec<_> = (0..8).map(|_| rig.command(&["-p", "Hello", "--json"]).spawn().unwrap()).collect();
    let (through, stopped): (Vec<_>, Vec<_>) = racers.into_iter().map(finish).partition(|ran| ran.code == Some(0));
    assert!(!through.is_empty() && !stopped.is_empty(), "{} got through", through.len());
    for ran in stopped {
        let result = ran.exited(4).last();
        assert_eq!(json!([result["status"], result["error"]["code"]]), json!(["stopped", "budget_spent"]));
    }
    let requests = rig.model.requests();
    assert_eq!(requests.len(), through.len() + 1);
    assert!(billed(&requests) <= cap, "{} of {cap}", billed(&requests));
    assert!((spent(&rig.json(0, &["cost"])) - billed(&requests)).abs() < 1e-9);
}

#[test]
fn a_program_killed_in_mid_call_strands_no_hold() {
    let rig = paying(|seen| if seen.raw.contains("Take your time") { answer(seen).hanging() } else { answer(seen) });
    // The first call holds all of it.
    rig.run(&["budget", "set", "0.4", "month"]).exited(0);
    let mut victim = rig.command(&["-p", "Take your time", "--conversation", "killed"]).spawn().unwrap();
    assert!(eventually(|| rig.model.requests().len() == 1));
    let mut waiting = rig.command(&["-p", "Hello"]).spawn().unwrap();
    victim.kill().unwrap();
    victim.wait().unwrap();
    let has_ended = eventually(|| waiting.try_wait().unwrap().is_some());
    let _ = waiting.kill();
    assert!(has_ended);
    assert_eq!(finish(waiting).exited(0).out, "Hello.\n");

    let killed = rig.json(0, &["cost", "--conversation", "killed"]);
    assert!((billed(&rig.model.requests()[..1])..0.4).contains(&spent(&killed)), "{killed}");
    assert_says(&killed["periods"][1]["basis"], &["cautious guess"]);
}

#[test]
fn the_call_limit_stops_one_conversation_until_it_is_raised() {
    let rig = Rig::new([read("a.md"), read("b.md"), Step::text("Elsewhere."), Step::text("Done.")]);
    rig.run(&["config", "set", "sessionCallLimit", "2"]).exited(0);
    let stopped = rig.run(&["-p", "Read on", "--conversation", "main"]).exited(4);
    assert_says(&stopped.err, &["2 of 2 calls", "sessionCallLimit"]);
    assert_eq!((stopped.out.as_str(), rig.model.requests().len()), ("", 2));
    rig.pipe("More\n", &["--conversation", "main"]).exited(4);
    assert_eq!(rig.run(&["-p", "Hello"]).exited(0).out, "Elsewhere.\n");
    rig.run(&["config", "set", "sessionCallLimit", "3"]).exited(0);
    assert_eq!(rig.run(&["retry", "--conversation", "main"]).exited(0).out, "Done.\n");
}

#[test]
fn a_budget_is_set_softened_and_lifted() {
    let rig = paying(answer);
    assert_says(rig.run(&["budget", "set", "0.001"]).exited(0).out, &["0.001", "enforce"]);
    assert_says(rig.run(&["-p", "Hello"]).exited(4).err, &["this conversation's budget"]);
    assert!(rig.model.requests().is_empty());
    assert_eq!(rig.json(0, &["budget", "mode", "warn"])["mode"], "warn");
    assert_says(rig.run(&["retry"]).exited(0).err, &["You have used 100%"]);
    assert_eq!(column(&rig.json(0, &["budget", "--continue"])["limits"], "key"), ["sessionCostLimitUsd"]);
    assert_eq!(rig.json(0, &["budget", "set", "off", "--continue"])["limits"], json!([]));
    rig.run(&["budget", "set", "lots"]).exited(1);
    rig.run(&["budget", "set", "5", "week"]).exited(2);
    assert_says(rig.run(&["budget", "mode", "strict"]).exited(1).err, &["shadow"]);
}

#[test]
fn a_script_that_saves_a_paid_key_is_only_told_of_the_cap() {
    let rig = Rig::new([]);
    rig.run(&["config", "set", "secretStorage", "file"]).exited(0);
    let save = || rig.pipe("sk-test", &["config", "set", "anthropic.apiKey"]).exited(0).err;
    assert_says(save(), &["reins budget set 20 month"]);
    assert_eq!(rig.json(0, &["budget"])["limits"], json!([]));
    rig.run(&["budget", "set", "20", "month"]).exited(0);
    assert_eq!(save(), "");
}
