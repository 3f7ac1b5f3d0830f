//! Facts, private conversations and reminders.

use std::time::{Duration, SystemTime};

use reins_assistant::Backend;
use reins_assistant::view::{ReminderState, Repeat};
use reins_testkit::{ModelServer, Seen, Step};
use serde_json::json;
use tokio::runtime::Runtime;

use crate::desktop::{Desktop, eventually};
use crate::history::export;
use crate::window::{ENTER, ESCAPE};

#[test]
fn facts_are_traced_curated_and_kept_out_of_a_private_conversation() {
    let said = json!({ "fact": "Is allergic to peanuts", "quote": "I am allergic to peanuts", "vital": true });
    let guessed = json!({ "fact": "Enjoys cooking", "quote": "" });
    let script = [Step::calls([("remember", said), ("remember", guessed)]), Step::text("Noted."), Step::text("Who?")];
    let desktop = Desktop::new(script);
    let window = desktop.open();
    window.send("I am allergic to peanuts, so leave them out.");
    window.sees_reply("Noted.");

    window.click("New private conversation");
    window.sees(".header", "Private");
    window.shot("private");
    window.send("What am I allergic to?");
    window.sees_reply("Who?");
    assert!(!desktop.model.requests()[2].raw.contains("peanuts"));

    window.click("Memory");
    window.click("To review");
    window.sees(".kept", "Inferred by the model");
    window.shot("memory-review");
    window.click("Accept");
    window.sees_no(".kept");
    window.click("Facts");
    window.fill("New fact", "I live in Porto");
    window.keys(ENTER);
    window.sees(".kept", "I live in Porto");
    window.click_in(".kept", "Edit");
    window.fill("Fact", "I live in Braga");
    window.keys(ENTER);
    window.sees(".kept", "I live in Braga");
    window.click_in(".kept", "Pin");
    window.until("document.querySelector('.kept [aria-pressed=true]')");
    window.click_in(".kept:nth-child(2)", "Forget");
    window.shot("memory");
    window.click("Forget for good");
    window.until("document.querySelectorAll('.kept').length === 2");
    let facts = desktop.other_program().memory().unwrap().facts;
    assert!(facts[0].pinned && facts[0].text == "I live in Braga" && facts[1].vital, "{facts:?}");

    window.click("Options");
    window.click("Remember facts");
    window.shot("memory-options");
    window.click("Facts");
    window.sees("dialog", "Memory is off");
    window.click("“I am allergic to peanuts”");
    window.sees(".found", "so leave them out");

    window.click("Export and import");
    let exported = export(&desktop, &window, "Export memory as JSON");
    assert!(exported.contains("I live in Braga") && !exported.contains("Noted."), "{exported}");
    window.shot("export");
}

fn answer_quit_warning(desktop: &Desktop, key: &str) {
    desktop.ask_window_to_close();
    let question = eventually(|| desktop.native_window("Quit Reins").ok_or("no warning".into()));
    eventually(|| {
        desktop.xdotool(&["windowfocus", &question, "sleep", "0.1", "key", key, "sleep", "0.1"]);
        desktop.native_window("Quit Reins").map_or(Ok(()), |_| Err("the warning stays open".into()))
    });
}

#[test]
fn a_long_conversation_shows_its_summary_folded() {
    let answer = |seen: &Seen| match () {
        () if seen.system().starts_with("Summarize") => Step::text("They planned a **garden**."),
        () if seen.raw.matches("roses").count() > 1_000 => {
            let error = json!({ "message": "prompt is too long: 5000 tokens > 4000 maximum" });
            Step::status(400, json!({ "type": "error", "error": error }))
        }
        () => Step::text("Planted."),
    };
    let desktop = Desktop::with_model(ModelServer::responding(Backend::Anthropic, answer));
    let (other, runtime) = (desktop.other_program(), Runtime::new().unwrap());
    let id = other.open_conversation(None).unwrap();
    for message in ["Garden".to_owned(), "roses ".repeat(900), "roses ".repeat(150)] {
        runtime.block_on(other.send(&id, &message, &drop)).unwrap();
    }
    let window = desktop.open();
    window.click("Garden");
    window.sees(".callout", "a summary of earlier messages");
    assert!(!window.text(".entries").contains("They planned"));
    window.click("Summary");
    window.sees(".detail", "They planned a garden.");
    window.shot("summary");
}

#[test]
fn a_reminder_rings_after_a_restart_and_quitting_warns_of_the_next() {
    let desktop = Desktop::new([]);
    let other = desktop.other_program();
    other.add_reminder("Call <b>Ana</b>", "2090-01-06T17:00", Repeat::Never).unwrap();
    let by_2100 = SystemTime::UNIX_EPOCH + Duration::from_secs(130 * 365 * 86_400);
    Runtime::new().unwrap().block_on(other.fire_due(by_2100, &drop)).unwrap();
    let window = desktop.open();
    window.sees(".banners", "Reminder (late): Call <b>Ana</b>");
    window.sees(".banners", "when you log in");
    window.shot("ringing");
    window.click("Open at login");
    window.sees_no(".banners .info");
    assert!(desktop.home.home().join(".config/autostart/Reins.desktop").exists());
    window.click("Snooze 10 min");
    window.sees_no(".banners .callout");
    assert_eq!(other.reminders().unwrap()[0].state, ReminderState::Waiting);

    window.click("Memory");
    window.click("Reminders");
    window.click("Pause");
    window.sees(".kept", "Paused");
    window.click("New reminder");
    window.fill("Remind me to", "Water the plants");
    window.shot("reminders");
    window.click("Save");
    window.sees_no("dialog form");
    let row =
        window.eval("[...document.querySelectorAll('.kept')].findIndex((row) => row.innerText.includes('Water')) + 1");
    window.click_in(&format!(".kept:nth-child({row})"), "Edit");
    window.fill("Remind me to", "Water the ferns");
    window.eval("document.querySelector('[name=at]').value = '2091-03-04T08:30'");
    window.click("Every week");
    window.click("Save");
    window.sees(".kept", "4 Mar 2091, 08:30, then weekly");
    let edited = other.reminders().unwrap().into_iter().find(|it| it.text == "Water the ferns").unwrap();
    assert_eq!((&*edited.at, edited.repeat), ("2091-03-04T08:30", Repeat::Weekly));
    window.keys(ESCAPE);

    answer_quit_warning(&desktop, "Escape");
    window.click("Memory");
    window.click("Reminders");
    window.click_in(".kept", "Cancel it");
    window.click("Cancel for good");
    window.until("document.querySelectorAll('.kept').length === 1");
    assert_eq!(other.reminders().unwrap().len(), 1);

    other.add_reminder("Stretch", "2090-01-06T17:00", Repeat::Never).unwrap();
    answer_quit_warning(&desktop, "Return");
    desktop.window_goes();
}

#[test]
fn what_was_missed_fires_as_a_notification_whose_text_stays_text() {
    let desktop = Desktop::new([Step::text("Nothing new today.")]).with("ASSISTANT_MODEL_PRICES", "scripted=1/2");
    let bus = desktop.start_bus();

    let other = desktop.other_program();
    other.add_reminder("Pay <a href='x'>rent</a>", "2090-01-06T17:00", Repeat::Never).unwrap();
    let job = other.add_reminder("Sum up the news", "2090-01-06T08:00", Repeat::Daily).unwrap().id;
    // Their times are moved into the past, so that the clock need not be waited for.
    let store = rusqlite::Connection::open(desktop.home.data_dir().join("reins.db")).unwrap();
    store
        .execute(
            "UPDATE reminders SET due = 0, body = json_set(body, '$.next', 0, '$.times.first', '1970-01-01T00:00:00')",
            [],
        )
        .unwrap();
    let terms = json!({ "workspace": desktop.home.workspace(), "budgetUsd": 2, "failures": 0, "lastRun": null });
    store
        .execute("UPDATE reminders SET body = json_set(body, '$.job', json(?)) WHERE id = ?", [terms.to_string(), job])
        .unwrap();
    let window = desktop.open();
    window.sees(".banners", "Pay <a href='x'>rent</a>");
    bus.hears("Pay &lt;a href='x'&gt;rent&lt;/a&gt;");
    window.sees(".banners", "A job has finished: Nothing new today.");
    window.shot("job");
    window.click("No thanks");
    window.click("Done");
    window.sees_no(".banners .warning");
    window.click("Open");
    window.sees_reply("Nothing new today.");
    window.sees_no(".banners .callout");
    assert!(matches!(&other.reminders().unwrap()[..], [left] if left.is_job));
    assert_eq!(desktop.model.requests().len(), 1);
}
