//! Batch research: every item ends in the table, whatever happens to the batch.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use reins_assistant::Backend;
use reins_assistant::view::FindingStatus::{self, CutShort, Found, NotChecked, NotFound};
use reins_assistant::view::{Preview, StepStatus, TurnEvent, TurnStatus};
use reins_testkit::{ModelServer, Seen, Step};
use reins_web::test_servers::Site;

use crate::rig::*;

/// The item that a request is about, if it comes from a research context.
pub fn item(seen: &Seen) -> Option<String> {
    Some(seen.user_texts()[0].split_once("\nItem: ")?.1.to_owned())
}

/// Behaves as the item's name says. After its first search, `endless` follows a chain of pages.
fn researcher(seen: &Seen) -> Step {
    let (Some(item), results) = (item(seen), seen.tool_results()) else { return Step::text("Done.") };
    match (item.split(' ').next().unwrap(), results.last()) {
        ("failing", _) => Step::status(401, "expired"),
        ("hanging", _) => Step::text("Hm").hanging(),
        ("guessed", _) => Step::text("Surely at nine."),
        ("stuck", _) | (_, None) => Step::calls([search(&item)]),
        ("endless", Some(last)) => {
            let link = last[last.rfind("http://").unwrap()..].split([')', '\n']).next().unwrap();
            Step::calls([fetch(link)])
        }
        ("absent", _) => Step::text("NOT FOUND"),
        _ => Step::text(format!("{item} opens at nine.")),
    }
}

fn rig_with(model: impl Fn(&Seen) -> Step + Send + Sync + 'static) -> (Rig, Site) {
    let rig = Rig::with_model(ModelServer::responding(Backend::OpenaiCompatible, model));
    let [site] = rig.sites();
    site.search_results(vec![("Hours", site.url("/0"), "At nine")]);
    for n in 0..20 {
        site.respond(&format!("/{n}"), 200, "text/markdown", format!("See [more](/{})", n + 1));
    }
    (rig, site)
}

fn museums(count: usize) -> Call {
    research("When does it open?", &(0..count).map(|n| format!("museum {n}")).collect::<Vec<_>>())
}

fn table(rig: &Rig) -> Vec<FindingStatus> {
    rig.last_step().findings.iter().map(|finding| finding.status).collect()
}

#[tokio::test]
async fn each_item_has_its_own_small_context_and_one_of_four_endings() {
    let (rig, _site) = rig_with(researcher);
    let items = ["Музей", "absent", "endless", "guessed", " музей "];
    let result = rig.say("My PIN is heron.", [Step::calls([research("When?", &items)])]).await;
    assert_eq!((result.status, table(&rig)), (TurnStatus::Ok, vec![Found, NotFound, CutShort, NotChecked]));
    let step = rig.last_step();
    assert_eq!(step.findings[0].answer, "Музей opens at nine.");
    assert_has(step.summary, "Used 8 calls of 11 projected");
    assert_eq!(result.spend.calls as usize, rig.model.requests().len());
    for request in rig.model.requests().iter().filter(|request| item(request).is_some()) {
        assert!(!request.raw.contains("heron") && request.tool_names() == ["web_search", "fetch_url"]);
    }
    rig.refused(museums(2), "3 to 200").await;
}

#[tokio::test]
async fn the_first_item_sets_the_budget_and_three_dead_ends_end_one() {
    let (rig, _site) = rig_with(researcher);
    rig.round([research("When?", &["stuck", "endless 1", "endless 2"])]).await;
    let calls: Vec<u32> = rig.last_step().findings.iter().map(|finding| finding.calls).collect();
    assert_eq!((table(&rig), calls[0]), (vec![NotFound, CutShort, CutShort], 4));
    // 4 × 1.4 for whichever ends first, and then (4 + 6) / 2 × 1.4.
    assert!(calls[1].min(calls[2]) == 6 && calls[1].max(calls[2]) <= 7, "{calls:?}");
}

#[tokio::test]
async fn a_blocked_search_is_not_passed_off_as_not_found() {
    let (rig, site) = rig_with(researcher);
    site.respond("/search", 429, "text/plain", "slow down");
    rig.round([research("When?", &["stuck", "absent", "museum"])]).await;
    assert_eq!(table(&rig), [NotChecked; 3]);
}

#[tokio::test]
async fn a_large_batch_asks_after_calibrating_and_declining_keeps_the_table() {
    let (mut rig, _site) = rig_with(researcher);
    let asked = rig.round([museums(20)]).await;
    let Preview::Details { facts, text, .. } = &asked.pending[0].preview else { panic!("{asked:?}") };
    assert_eq!(facts.iter().map(|fact| &*fact.label).collect::<Vec<_>>(), ["Question", "Model calls", "Price", "Time"]);
    assert_has(&facts[1].value, "About 55, of which 4 are made");
    assert_eq!((text.as_ref().unwrap().lines().count(), rig.model.requests().len()), (18, 5));
    assert_eq!(rig.decline(&asked).await.spend.calls, 6);
    assert_eq!(table(&rig), [vec![Found; 2], vec![NotChecked; 18]].concat());

    let asked = rig.round([museums(20)]).await;
    rig.restart();
    // One of the calls is the reviewer's, since "Done." leaves every item out.
    assert_eq!((rig.approve(&asked).await.spend.calls, table(&rig)), (43, vec![Found; 20]));
}

#[tokio::test]
async fn the_ceiling_caps_the_whole_turn_even_with_approvals_off() {
    let (rig, _site) = rig_with(researcher);
    rig.set("batchMaxCalls", "10");
    rig.set("dangerouslySkipPermissions", "true");
    rig.round([museums(30)]).await;
    assert_eq!(rig.model.requests().iter().filter_map(item).count(), 10);
    assert_eq!((table(&rig).len(), table(&rig)[29]), (30, NotChecked));
    assert_has(rig.last_step().summary, "batchMaxCalls");

    let (rig, _site) = rig_with(|seen| match (item(seen), seen.tool_results().len()) {
        (None, ..3) => Step::calls([museums(3)]),
        _ => researcher(seen),
    });
    rig.set("batchMaxCalls", "10");
    rig.say("Go", []).await;
    assert_eq!((rig.model.requests().iter().filter_map(item).count(), table(&rig)), (10, vec![NotChecked; 3]));
}

#[tokio::test]
async fn stop_and_a_failing_model_keep_the_table() {
    let (rig, _site) = rig_with(researcher);
    rig.script([Step::calls([research("When?", &["museum", "hanging 1", "hanging 2"])])]);
    let stop = |event| {
        if matches!(event, TurnEvent::Working { title } if title.contains("hanging 2")) {
            rig.assistant.cancel(&rig.chat);
        }
    };
    assert_eq!(rig.assistant.send(&rig.chat, "Go", &stop).await.unwrap().status, TurnStatus::Stopped);
    assert_eq!(table(&rig), [Found, NotChecked, NotChecked]);

    rig.round([research("When?", &["museum", "failing 1", "failing 2"])]).await;
    assert_eq!((rig.last_step().status, table(&rig)), (StepStatus::Failed, vec![Found, NotChecked, NotChecked]));
}

#[tokio::test]
async fn after_calibration_eight_items_run_at_once() {
    let arrivals = Arc::new((Mutex::new(0), Condvar::new()));
    let (rig, _site) = rig_with(move |seen| {
        if item(seen).is_some_and(|item| &*item > "museum 1") && seen.tool_results().is_empty() {
            let mut count = arrivals.0.lock().unwrap();
            *count += 1;
            arrivals.1.notify_all();
            if arrivals.1.wait_timeout_while(count, Duration::from_secs(20), |count| *count < 8).unwrap().1.timed_out()
            {
                return Step::status(400, "the others never came");
            }
        }
        researcher(seen)
    });
    rig.round([museums(10)]).await;
    assert_eq!(table(&rig), [Found; 10]);
}
