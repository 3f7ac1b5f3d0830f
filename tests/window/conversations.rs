//! Keeping conversations in order, their drafts and versions, and several turns at once.

use std::sync::{Mutex, mpsc};

use reins_assistant::Backend;
use reins_testkit::{ModelServer, Step};

use crate::approvals::write;
use crate::desktop::Desktop;
use crate::window::{CONTROL, DOWN, ENTER, ESCAPE, Window};

#[track_caller]
fn lists(window: &Window, lines: &str) {
    window.until(&format!("[...document.querySelectorAll('.conversations :is(h2, .clipped)')].map((it) => it.innerText).join() === {lines:?}"));
}

#[test]
fn conversations_are_renamed_pinned_and_archived() {
    let desktop = Desktop::with_model(ModelServer::responding(Backend::OpenaiCompatible, |_| Step::text("Yes.")));
    let window = desktop.open();
    for title in ["One", "Two"] {
        window.click("New conversation");
        window.send(title);
        window.sees_reply("Yes.");
    }
    window.click("Options for One");
    window.keys(&format!("{DOWN}{ENTER}"));
    lists(&window, "Pinned,One,Today,Two");
    window.click("Options for One");
    window.click("Rename");
    window.fill("Title", " ");
    window.keys(ENTER);
    window.sees("dialog [role=alert]", "1 to 200 characters");
    window.fill("Title", "First");
    window.keys(ENTER);
    window.sees_no("dialog");

    window.click("Options for Two");
    window.click("Archive");
    lists(&window, "Pinned,First");
    window.click("Archived");
    lists(&window, "Today,Two");
    window.send("Back again");
    window.sees("nav", "Nothing is archived");
}

#[test]
fn drafts_and_the_size_of_the_window_survive_quitting() {
    let desktop = Desktop::new([Step::text("Yes.")]);
    let window = desktop.open();
    window.send("Hello");
    window.sees_reply("Yes.");
    window.resize(900, 600);
    let height = window.eval("innerHeight");
    window.keys("half a thought");
    window.click("New private conversation");
    window.sees(".header", "Private");
    window.keys("a secret");
    window.chord(CONTROL, "n");
    window.keys("typed last");
    desktop.ask_window_to_close();
    desktop.window_goes();

    let window = desktop.open();
    window.has_draft("typed last");
    window.until(&format!("innerWidth === 900 && innerHeight === {height}"));
    window.click("Hello");
    window.has_draft("half a thought");
    window.click("Draft");
    window.has_draft("a secret");
}

#[test]
fn an_edit_and_a_new_answer_are_versions_to_go_between() {
    let desktop = Desktop::new(["Lisbon.", "Porto.", "Madrid.", "It is Madrid."].map(Step::text));
    let window = desktop.open();
    window.send("Capital of Portugal?");
    window.sees_reply("Lisbon.");
    window.send("And second city?");
    window.sees_reply("Porto.");
    window.click_in(".user", "Edit message");
    window.keys(ESCAPE);
    window.sees_no(".editing");
    window.keys(ENTER);
    window.fill("Edited message", "Capital of Spain?");
    window.keys(ENTER);
    window.sees_reply("Madrid.");
    window.sees(".user .versions", "2 / 2");
    assert!(!window.text(".entries").contains("Porto") && !desktop.model.requests()[2].raw.contains("Portugal"));

    window.click("Regenerate");
    window.sees_reply("It is Madrid.");
    window.shot("versions");
    window.click_in(".reply", "Previous version");
    window.sees(".reply .versions", "1 / 2");
    assert_eq!(window.text(".markdown").trim(), "Madrid.");
    window.click_in(".user", "Previous version");
    window.sees_reply("Porto.");
    window.until("document.activeElement.ariaLabel === 'Next version'");
    window.keys(ENTER);
    window.sees_reply("It is Madrid.");
}

#[test]
fn turns_run_side_by_side_and_one_that_waits_calls_for_the_user() {
    let (release, held) = mpsc::channel::<()>();
    let held = Mutex::new(held);
    let desktop = Desktop::with_model(ModelServer::responding(Backend::OpenaiCompatible, move |seen| match () {
        () if seen.raw.contains("Tell a story") => Step::text("Once upon ").hanging(),
        () if seen.tool_results().is_empty() => {
            held.lock().unwrap().recv().unwrap_or(());
            Step::calls([write("notes.md", "Milk\n")])
        }
        () => Step::text("Written."),
    }));
    // Dropped before the server, which would otherwise wait for it after a failure.
    let (release, bus) = (release, desktop.start_bus());
    let window = desktop.open();
    window.send("Tell a story");
    window.sees(".live", "Once upon");
    window.chord(CONTROL, "n");
    window.send("Take a note");
    window.until("document.querySelectorAll('nav [aria-label=Running]').length === 2");
    window.click("Tell a story");
    window.sees(".live", "Once upon");
    release.send(()).unwrap();
    bus.hears("Create notes.md");
    window.until("document.querySelector('nav .waits')");
    window.shot("waiting");
    window.click("1 waiting for approval");
    window.click("Approve");
    window.sees_reply("Written.");

    window.chord(CONTROL, "j");
    window.sees("dialog .receipt", "Take a note");
    window.click("Undo");
    window.sees("dialog .receipt", "Undone");
    assert!(!desktop.has_file("notes.md"));
    window.fill("Filter the activity", "zeppelin");
    window.sees("dialog", "Try other words");
    window.keys(ESCAPE);
    window.click("Tell a story");
    window.sees(".live", "Once upon");
}
