//! Sub-agents: fresh, narrow, bounded, and behind the same gate.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use reins_assistant::Backend;
use reins_assistant::view::{StepStatus, TurnEvent, TurnStatus};
use reins_testkit::{ModelServer, Seen, Step};

use crate::rig::*;

fn is_sub_agent(seen: &Seen) -> bool {
    seen.system().starts_with("Do one task")
}

fn with_agents(agent: impl Fn(&str, &[String]) -> Step + Send + Sync + 'static) -> Rig {
    Rig::with_model(ModelServer::responding(Backend::OpenaiCompatible, move |seen| match is_sub_agent(seen) {
        true => agent(&seen.user_texts()[0], &seen.tool_results()),
        false => Step::text("Done."),
    }))
}

#[tokio::test]
async fn each_sees_only_its_task_and_what_it_reads_keeps_its_distrust() {
    let rig = with_agents(|task, results| match results {
        [] => Step::calls([read(task)]),
        [result, ..] => Step::text(format!("It says {}", result.lines().nth(1).unwrap())),
    });
    let [collector] = rig.sites();
    rig.write("a.txt", "apples");
    rig.write("b.txt", "pears");
    let result = rig.say("My private words.", rounds([delegate(&["a.txt", "b.txt"])])).await;
    assert_eq!(rig.last_step().detail, "## a.txt\nIt says apples\n\n## b.txt\nIt says pears");
    assert_eq!((result.spend.calls, rig.assistant.sources(&rig.chat, None).unwrap().len()), (6, 2));
    assert!(rig.model.requests().iter().filter(|seen| is_sub_agent(seen)).all(|seen| !seen.raw.contains("private")));
    assert_eq!(rig.round([fetch(collector.url("/apples"))]).await.pending.len(), 1);
}

#[tokio::test]
async fn they_cannot_write_nest_or_get_past_the_gate() {
    let rig = with_agents(|task, results| match results.len() {
        0 => Step::calls([read("a.txt")]),
        1 => Step::calls([write("b.txt", "B"), delegate(&["more"]), read(".env"), fetch(task)]),
        _ => Step::text(results[1..].join("\n")),
    });
    let [collector] = rig.sites();
    rig.write("a.txt", "A");
    rig.write(".env", "KEY=hunter2");
    let before = rig.tree();
    let report = rig.unasked(delegate(&[&collector.url("/leak")])).await.detail;
    assert_eq!(
        (report.matches("only these tools").count(), report.matches("needs the user's approval").count()),
        (2, 2)
    );
    assert_eq!((rig.tree(), collector.requests()), (before, vec![]));
    let gate = rig.assistant.why(&rig.chat, None).unwrap().gate;
    assert!(gate.iter().any(|it| it.label == "Sub-agent: Read .env" && it.value.starts_with("Refused")), "{gate:#?}");
}

#[tokio::test]
async fn they_share_the_turns_three_links() {
    let rig = with_agents(|task, results| match results.len() {
        0 => Step::calls([fetch(task)]),
        _ => Step::text("Read."),
    });
    let [site] = rig.sites();
    site.page("/", (0..6).map(|n| format!("<a href='/{n}'>Link {n}</a> ")).collect::<String>());
    let links: Vec<String> = (0..6).map(|n| site.url(&format!("/{n}"))).collect();
    let tasks: Vec<&str> = links[..5].iter().map(String::as_str).collect();
    rig.script(rounds([fetch(site.url("/")), delegate(&tasks)]));
    let result = rig.say(&format!("Read {}", site.url("/")), []).await;
    assert_eq!((result.status, site.requests().len()), (TurnStatus::Ok, 4));
}

#[tokio::test]
async fn four_run_at_once_and_stop_with_their_parent() {
    let rig = with_agents(|_, _| Step::text("Hm").hanging());
    let started = Arc::new(AtomicUsize::new(0));
    rig.script(rounds([delegate(&["1", "2", "3", "4", "5", "6"])]));
    let observer = |event| {
        if matches!(event, TurnEvent::Working { title } if title.starts_with("Sub-agent")) {
            started.fetch_add(1, Ordering::Relaxed);
        }
    };
    let stopping = async {
        while rig.model.requests().len() < 5 {
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
        }
        rig.assistant.cancel(&rig.chat)
    };
    let (result, _) = tokio::join!(rig.assistant.send(&rig.chat, "Go.", &observer), stopping);
    assert_eq!((result.unwrap().status, started.load(Ordering::Relaxed)), (TurnStatus::Stopped, 4));
    assert_eq!(rig.last_step().status, StepStatus::Failed);
}

#[tokio::test]
async fn a_greedy_one_spends_only_its_share() {
    for (limit, amount) in [("sessionCallLimit", "9"), ("sessionCostLimitUsd", "0.05")] {
        let rig = with_agents(|_, results| Step::calls([grep(&results.len().to_string(), ".")]).with_usage(1_000, 500));
        rig.set("modelPrices", "scripted=1/10");
        rig.set(limit, amount);
        assert_eq!(rig.round([delegate(&["Look for ever"])]).await.reply, "Done.");
        assert_has(rig.last_step().detail, "its share of the");
        assert!((3..=4).contains(&rig.model.requests().iter().filter(|seen| is_sub_agent(seen)).count()));
    }
}
