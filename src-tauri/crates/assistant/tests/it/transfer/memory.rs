use reins_assistant::view::{ExportFormat, FactEdit, ImportStatus, ReminderState, Repeat};
use reins_testkit::Step;
use serde_json::json;

use crate::rig::{Rig, fetch};

async fn remembering() -> Rig {
    let rig = Rig::new();
    rig.assistant.add_fact("I am allergic to peanuts").unwrap();
    rig.assistant.add_reminder("Water the plants", "2040-03-01T09:00", Repeat::Weekly).unwrap();
    let here = json!({ "fact": "Is in Porto", "quote": "I am in Porto", "temporary": true });
    let guess = json!({ "fact": "Likes opera", "quote": "never said" });
    let job = json!({ "prompt": "Summarise the news", "at": "2040-03-01T07:00", "repeat": "daily" });
    let asked =
        rig.say("I am in Porto", [Step::calls([("remember", here), ("remember", guess), ("schedule_job", job)])]).await;
    rig.approve(&asked).await;
    rig
}

#[tokio::test]
async fn memory_comes_back_whole_and_once_with_its_jobs_paused() {
    let exported = remembering().await.exported(None, ExportFormat::Json);
    let mut rig = Rig::new();
    let report = rig.import(&exported).await;
    assert_eq!((report.status, report.facts, report.reminders), (ImportStatus::Complete, 3, 2), "{report:?}");
    assert_eq!(rig.exported(None, ExportFormat::Json), exported);

    let memory = rig.assistant.memory().unwrap();
    assert_eq!((memory.facts.len(), memory.review.len()), (2, 1));
    let states: Vec<_> = memory.reminders.iter().map(|it| (it.is_job, it.state)).collect();
    assert_eq!(states, [(false, ReminderState::Waiting), (true, ReminderState::Paused)]);
    let again = rig.import(&exported).await;
    assert_eq!((again.facts, again.reminders), (0, 0));
}

#[tokio::test]
async fn an_imported_fact_is_outside_text_until_the_user_touches_it() {
    let mut exported = Vec::new();
    remembering().await.assistant.export_memory_to(&mut exported).unwrap();
    let mut rig = Rig::new();
    let report = rig.try_import(exported).await.unwrap();
    assert_eq!((report.status, report.facts), (ImportStatus::Partial, 2), "one fact's conversation is missing");
    let [site] = rig.sites();
    site.page("/", "<p>Hello</p>");

    assert_eq!(rig.round([fetch(site.url("/"))]).await.pending.len(), 1);
    assert!(rig.last_request().raw.contains("allergic to peanuts"));
    let fact = &rig.assistant.memory().unwrap().facts[0];
    rig.assistant.edit_fact(&fact.id, &FactEdit { pinned: Some(true), ..FactEdit::default() }).unwrap();
    rig.new_chat();
    assert_eq!(rig.round([fetch(site.url("/"))]).await.pending.len(), 0);
}
