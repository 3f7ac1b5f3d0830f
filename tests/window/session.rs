//! Conversations as a whole, other programs on the same data, and the window's start and end.

use reins_assistant::Backend;
use reins_assistant::view::{ConversationState, Entry};
use reins_testkit::{ModelServer, Step};
use tokio::runtime::Runtime;

use crate::approvals::write;
use crate::desktop::{Desktop, eventually};
use crate::window::CONTROL;

#[test]
fn a_conversation_is_exported_erased_from_and_deleted() {
    let desktop = Desktop::new([Step::text("Noted."), Step::text("Still here.")]);
    let window = desktop.open();
    window.send("My door code is 4711");
    window.sees_reply("Noted.");

    window.click("Export and import");
    window.click("Export this conversation as Markdown");
    desktop.accept_file_dialog("Export");
    let exported = eventually(|| {
        let mut paths = std::fs::read_dir(desktop.home.home()).unwrap().map(|entry| entry.unwrap().path());
        let file = paths.find(|path| path.extension().is_some_and(|ending| ending == "md")).ok_or("no export")?;
        std::fs::read_to_string(file).ok().filter(|text| !text.is_empty()).ok_or("the export is empty".into())
    });
    assert!(exported.contains("My door code is 4711") && exported.contains("Noted."), "{exported}");

    window.click("Close");
    window.click("Erase message");
    window.shot("confirm");
    window.click("Erase");
    window.until("!document.body.innerText.includes('4711')");
    window.send("Are you there?");
    window.sees_reply("Still here.");
    assert!(!desktop.model.requests()[1].raw.contains("door code"));

    window.fill("Message", "half a thought");
    window.chord(CONTROL, "n");
    window.has_draft("");
    window.click("Conversation");
    window.has_draft("half a thought");
    window.click("Options for Conversation");
    window.click("Delete");
    window.click("Delete");
    window.sees("main", "What shall we do?");
    window.sees_no(".conversation");
    assert_eq!(desktop.other_program().conversations(10).unwrap(), []);
}

#[test]
fn earlier_pages_are_shown_on_request_and_stay() {
    let desktop = Desktop::with_model(ModelServer::responding(Backend::OpenaiCompatible, |_| Step::text("Yes.")));
    let (other, runtime) = (desktop.other_program(), Runtime::new().unwrap());
    let id = other.open_conversation(None).unwrap();
    for number in 1..=60 {
        runtime.block_on(other.send(&id, &format!("Question {number}."), &drop)).unwrap();
    }
    let window = desktop.open();
    window.click("Question 1.");
    window.sees(".user", "Question 60.");
    assert!(!window.text(".user").contains("Question 1."));
    window.click("Show earlier messages");
    window.sees(".user", "Question 1.");
    window.send("Question 61.");
    window.until("document.querySelectorAll('.footer').length === 61");
    let asked: Vec<String> = (1..=61).map(|number| format!("Question {number}.")).collect();
    assert_eq!(window.text(".bubble"), asked.join("\n"));
}

#[test]
fn the_window_follows_another_program_and_notices_its_death() {
    let desktop =
        Desktop::new([Step::calls([write("a.txt", "a")]), Step::text("Wrote it."), Step::text("Never ").hanging()]);
    let window = desktop.open();
    let (other, runtime) = (desktop.other_program(), Runtime::new().unwrap());
    let id = other.open_conversation(None).unwrap();
    let asked = runtime.block_on(other.send(&id, "From the terminal", &drop)).unwrap();
    window.click("From the terminal");
    window.sees("dialog", "a.txt");

    let approval = reins_assistant::view::Decision::approve(&asked.pending[0].action.id);
    runtime.block_on(other.decide(&[approval], &drop)).unwrap();
    window.sees_reply("Wrote it.");
    window.sees_no("dialog");

    other.set_setting("dangerouslySkipPermissions", "true").unwrap();
    window.sees("main > .callout", "Approvals are off");
    let turn = runtime.spawn(async move { other.send(&id, "And more", &drop).await });
    window.sees(".entries", "Running in another Reins program");
    window.shot("elsewhere");
    turn.abort();
    window.sees(".entries", "This turn was interrupted");
    window.sees(".entries", "Set aside");
    window.send("/checkpoint clear");
    window.sees(".halt", "set aside");
    window.sees_no("#carry-on");
}

#[test]
fn closing_the_window_stops_its_turn_and_keeps_what_was_typed() {
    let desktop = Desktop::new([Step::text("So far ").hanging()]);
    let window = desktop.open();
    window.send("Go");
    window.sees(".live", "So far");
    window.send("Then this");
    window.sees(".queue", "Then this");
    desktop.ask_window_to_close();

    let other = desktop.other_program();
    let id = other.conversations(1).unwrap().remove(0).id;
    let view = eventually(|| {
        Some(other.view(&id, None).unwrap())
            .filter(|view| view.state != ConversationState::Running)
            .ok_or("still running".into())
    });
    assert!(matches!(view.entries.last(), Some(Entry::Halt(halt)) if halt.partial == "So far "), "{view:?}");
    assert_eq!(view.queued[0].text, "Then this");
}

#[test]
fn damaged_data_is_reported_and_left_alone_until_it_is_mended() {
    let desktop = Desktop::new([Step::text("Hello again.")]);
    let (store, settings) = (desktop.home.data_dir().join("reins.db"), desktop.home.data_dir().join("config.json"));
    let rubbish = "This is no database. ".repeat(500);
    std::fs::write(&store, &rubbish).unwrap();
    std::fs::write(&settings, "{ \"enableWeb\": ").unwrap();
    let window = desktop.open();
    window.sees("[role=alert]", "Restore reins.db from a backup");
    window.sees_no(".composer");
    window.shot("cannot-start");
    assert_eq!(std::fs::read_to_string(&store).unwrap(), rubbish);

    std::fs::remove_file(store).unwrap();
    window.click("Try again");
    window.sees("[role=alert]", "config.json is not valid");
    std::fs::write(&settings, "{}").unwrap();
    window.click("Try again");
    window.send("Hello");
    window.sees_reply("Hello again.");
}
