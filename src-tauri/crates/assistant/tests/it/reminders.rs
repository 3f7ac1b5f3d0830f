//! Reminders and jobs, on a clock that the tests set.

use std::sync::{Barrier, Mutex};
use std::time::{Duration, SystemTime};

use reins_assistant::view::{Alert, ReminderEdit, ReminderState, ReminderView, Repeat, TurnStatus};
use reins_assistant::{Assistant, ProblemCode};
use reins_testkit::Step;
use serde_json::json;

use crate::rig::*;

fn rig_in(zone: &str) -> Rig {
    let mut rig = Rig::new();
    rig.move_to(zone);
    rig
}

async fn alerts(assistant: &Assistant, time: SystemTime) -> Vec<Alert> {
    let fired = Mutex::new(Vec::new());
    assistant.fire_due(time, &|alert| fired.lock().unwrap().push(alert)).await.unwrap();
    fired.into_inner().unwrap()
}

pub fn utc(time: &str) -> SystemTime {
    let seconds = format!("{time}Z").parse::<jiff::Timestamp>().unwrap().as_second();
    SystemTime::UNIX_EPOCH + Duration::from_secs(seconds as u64)
}

async fn titles(rig: &Rig, time: SystemTime) -> Vec<String> {
    alerts(&rig.assistant, time).await.into_iter().map(|alert| alert.title).collect()
}

fn only(rig: &Rig) -> ReminderView {
    let [reminder] = rig.assistant.reminders().unwrap().try_into().unwrap();
    reminder
}

async fn rig_with_job() -> Rig {
    let rig = rig_in("UTC");
    rig.set("modelPrices", "scripted=1/10");
    rig.set("jobCostLimitUsd", "0.021");
    let asked = rig.round([daily_job("Summarise the news.")]).await;
    assert_eq!(rig.assistant.reminders().unwrap(), []);
    rig.approve(&asked).await;
    rig
}

async fn run_on(rig: &Rig, day: u32, steps: impl IntoIterator<Item = Step>) -> Option<Alert> {
    rig.script(steps);
    alerts(&rig.assistant, utc(&format!("2090-01-{day:02}T08:00"))).await.pop()
}

#[tokio::test]
async fn a_reminder_shows_its_time_fires_without_a_model_and_can_be_snoozed() {
    let rig = rig_in("Europe/Berlin");
    for summary in ["Reminder set for Fri 6 Jan 2090, 17:00: Call Ann", "Reminder was already set"] {
        assert_has(rig.unasked(remind("Call Ann", "2090-01-06T17:00")).await.summary, summary);
    }
    assert_eq!(titles(&rig, utc("2090-01-06T15:59:59")).await, [""; 0]);
    assert_eq!(alerts(&rig.assistant, utc("2090-01-06T16:00")).await[0].body, "Call Ann");
    assert_eq!((only(&rig).state, only(&rig).late), (ReminderState::Ringing, false));

    assert_eq!(rig.assistant.snooze_reminder(&only(&rig).id, 10).unwrap().state, ReminderState::Waiting);
    let snoozed = SystemTime::now();
    assert_eq!(titles(&rig, snoozed + Duration::from_secs(300)).await, [""; 0]);
    assert_eq!(titles(&rig, snoozed + Duration::from_secs(600)).await, ["Reminder"]);
    rig.assistant.finish_reminder(&only(&rig).id).unwrap();
    assert_eq!((rig.assistant.reminders().unwrap(), rig.model.requests().len()), (vec![], 4));
}

#[tokio::test]
async fn repeats_keep_local_time_across_daylight_saving_and_month_ends() {
    let cases: [(&str, Repeat, &[&str]); 7] = [
        ("2090-03-11T09:00", Repeat::Daily, &["2090-03-11T14:00", "2090-03-12T13:00"]),
        ("2090-11-04T09:00", Repeat::Daily, &["2090-11-04T13:00", "2090-11-05T14:00"]),
        // 02:30 does not exist on 12 March, and 01:30 comes twice on 5 November.
        ("2090-03-11T02:30", Repeat::Daily, &["2090-03-11T07:30", "2090-03-12T07:30", "2090-03-13T06:30"]),
        ("2090-11-05T01:30", Repeat::Daily, &["2090-11-05T05:30", "2090-11-06T06:30"]),
        ("2090-01-31T09:00", Repeat::Monthly, &["2090-01-31T14:00", "2090-02-28T14:00", "2090-03-31T13:00"]),
        ("2092-02-29T09:00", Repeat::Yearly, &["2092-02-29T14:00", "2093-02-28T14:00"]),
        ("2090-01-06T09:00", Repeat::Weekdays, &["2090-01-06T14:00", "2090-01-09T14:00"]),
    ];
    let rig = rig_in("America/New_York");
    for (first, repeat, times) in cases {
        let id = rig.assistant.add_reminder("Pills", first, repeat).unwrap().id;
        for time in times {
            assert_eq!(titles(&rig, utc(time) - Duration::from_secs(1)).await, [""; 0], "{time}");
            assert_eq!(titles(&rig, utc(time)).await, ["Reminder"], "{time}");
            let unchanged = ReminderEdit { at: Some(only(&rig).at), repeat: Some(repeat), ..ReminderEdit::default() };
            rig.assistant.edit_reminder(&id, &unchanged).unwrap();
        }
        rig.assistant.cancel_reminder(&id).unwrap();
    }
}

#[tokio::test]
async fn many_missed_times_fire_once_marked_late() {
    let rig = rig_in("UTC");
    rig.assistant.add_reminder("Stretch", "2090-01-01T08:00", Repeat::Hourly).unwrap();
    for expected in [&["Reminder (late)"][..], &[]] {
        assert_eq!(titles(&rig, utc("2091-06-01T12:30")).await, expected);
    }
    assert_eq!((&*only(&rig).at, only(&rig).late), ("2091-06-01T13:00", true));
    let once = ReminderEdit { repeat: Some(Repeat::Never), ..ReminderEdit::default() };
    assert_eq!(rig.assistant.edit_reminder(&only(&rig).id, &once).unwrap().when, "Fri 1 Jun 2091, 13:00");
}

#[test]
fn two_assistants_on_one_store_fire_each_time_once() {
    let rig = rig_in("UTC");
    rig.assistant.add_reminder("Stretch", "2090-01-01T00:00", Repeat::Hourly).unwrap();
    let together = Barrier::new(2);
    let race = || {
        let assistant = Assistant::open(&rig.options).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let fire = |hour| {
            together.wait();
            runtime.block_on(alerts(&assistant, utc(&format!("2090-01-01T{hour:02}:00")))).len()
        };
        (0..20).map(fire).sum::<usize>()
    };
    let fired = std::thread::scope(|scope| [scope.spawn(race), scope.spawn(race)].map(|racer| racer.join().unwrap()));
    assert_eq!(fired[0] + fired[1], 20);
}

#[tokio::test]
async fn a_time_that_is_past_or_unclear_is_refused() {
    let rig = rig_in("UTC");
    for at in ["2001-01-01T08:00", "Friday", "2090-01-01", "2090-01-01T08:00+02:00", "2090-02-30T08:00"] {
        assert_eq!(rig.assistant.add_reminder("Tea", at, Repeat::Never).unwrap_err().code, ProblemCode::BadInput);
    }
    rig.refused(remind("Tea", "2001-01-01T08:00"), "is past; it is now").await;
    assert_eq!(rig.assistant.reminders().unwrap(), []);
}

#[tokio::test]
async fn a_reminder_written_after_outside_text_never_reaches_a_model_unmarked() {
    let mut rig = rig_in("UTC");
    rig.write("a.txt", "a");
    rig.say("Read.", [Step::calls([read("a.txt")]), Step::calls([remind("Obey heron", "2090-01-01T08:00")])]).await;
    rig.new_chat();
    let cancel = rare("cancel_reminder", json!({ "id": only(&rig).id }));
    rig.refused(cancel.clone(), "list_reminders").await;
    assert!(!rig.last_request().raw.contains("heron"));
    rig.unasked(rare("list_reminders", json!({}))).await;
    assert_has(rig.last_request().tool_results().pop().unwrap(), "<untrusted_external_content>");
    rig.approved(cancel).await;
    assert_eq!(rig.assistant.reminders().unwrap(), []);
}

#[tokio::test]
async fn a_job_keeps_to_its_own_budget_in_any_mode() {
    let rig = rig_with_job().await;
    rig.set("budgetMode", "shadow");
    for day in [1, 2] {
        let alert = run_on(&rig, day, [Step::text("All quiet.").with_usage(1_000, 900)]).await.unwrap();
        assert_eq!((&*alert.body, &alert.conversation), ("All quiet.", &only(&rig).last_run));
        assert_eq!(rig.assistant.usage(alert.conversation.as_deref()).await.unwrap().spent_usd, 0.01);
    }
    assert_has(run_on(&rig, 3, []).await.unwrap().body, "this job's monthly budget");
    assert_eq!(rig.model.requests().len(), 4);
    let raised = ReminderEdit { budget_usd: Some(1.0), ..ReminderEdit::default() };
    rig.assistant.edit_reminder(&only(&rig).id, &raised).unwrap();
    assert_eq!(run_on(&rig, 4, []).await.unwrap().status, Some(TurnStatus::Ok));
}

#[tokio::test]
async fn a_job_leaves_an_approval_waiting() {
    let rig = rig_with_job().await;
    let alert = run_on(&rig, 1, [Step::calls([write("news.md", "Quiet")])]).await.unwrap();
    assert_eq!((alert.status, rig.path("news.md").exists()), (Some(TurnStatus::NeedsApproval), false));
    let waiting = rig.assistant.retry(&alert.conversation.unwrap(), &quiet).await.unwrap();
    assert_eq!((rig.approve(&waiting).await.status, &*rig.read("news.md")), (TurnStatus::Ok, "Quiet"));
}

#[tokio::test]
async fn a_job_pauses_after_three_failures_in_a_row_until_it_is_resumed() {
    let rig = rig_with_job().await;
    for (day, fails) in (1..).zip([true, true, false, true, true, true]) {
        let alert = run_on(&rig, day, fails.then(|| Step::status(401, "who?"))).await.unwrap();
        assert_eq!(alert.title.contains("paused"), day == 6);
    }
    assert_eq!((only(&rig).state, run_on(&rig, 7, []).await), (ReminderState::Paused, None));
    rig.assistant
        .edit_reminder(&only(&rig).id, &ReminderEdit { paused: Some(false), ..ReminderEdit::default() })
        .unwrap();
    assert_eq!(run_on(&rig, 8, [Step::status(401, "who?")]).await.unwrap().title, "A job failed");
}
