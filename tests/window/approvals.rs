//! Deciding on actions, and what is left of them afterwards.

use std::time::Duration;

use reins_testkit::Step;
use serde_json::{Value, json};

use crate::desktop::Desktop;
use crate::window::{ENTER, ESCAPE};

pub fn write(path: &str, content: &str) -> (&'static str, Value) {
    ("write_file", json!({ "path": path, "content": content }))
}

const PLAN: &str = "# Lisbon\n\n- Friday: arrive, dinner in Alfama\n- Saturday: Belém\n- Sunday: fly home\n";
const NEW_PLAN: &str =
    "# Lisbon\n\n- Friday: arrive, dinner in Alfama\n- Saturday: Sintra by train\n- Sunday: Belém, then fly home\n";

#[test]
fn one_write_is_approved_and_one_declined_across_restarts() {
    let desktop = Desktop::new([
        Step::call("read_file", json!({ "path": "trip.md" })),
        Step::calls([write("trip.md", NEW_PLAN), write("packing.md", "- Walking shoes\n- Rain jacket\n")]),
        Step::text("Saturday is now **Sintra**, and Belém moves to Sunday morning. I left the packing list unwritten."),
    ]);
    desktop.home.write("trip.md", PLAN);
    let title = "Add Sintra to my trip and make a packing list";
    let window = desktop.open();
    window.shot("welcome");
    window.send(title);
    window.sees("dialog .removed", "- Saturday: Belém");
    window.sees("dialog .added", "- Rain jacket");
    window.click("Decide later");
    window.until("document.querySelector('nav [aria-label=\"Needs approval\"]')");
    window.shot("put-aside");
    assert_eq!(desktop.home.read("trip.md"), PLAN);

    drop(window);
    let window = desktop.open();
    window.click(title);
    window.sees("dialog", "Approve these 2 actions?");
    window.click_in(".action:last-child", "Decline");
    window.keys(ESCAPE);
    window.sees_no("dialog");
    window.click("Review");
    window.shot("approval");
    window.click("Approve 1, decline 1");
    window.sees_reply("Saturday is now Sintra");
    assert_eq!(desktop.home.read("trip.md"), NEW_PLAN);
    assert!(!desktop.has_file("packing.md"));
    let results = desktop.model.requests()[2].tool_results();
    assert!(results[0].contains("dinner in Alfama") && results[2].contains("declined"), "{results:?}");
    let before = window.text(".entries");

    drop(window);
    let window = desktop.open();
    window.click(title);
    window.sees(".receipt.done", "trip.md");
    window.sees(".step.declined", "packing.md");
    assert_eq!(window.text(".entries"), before);
    window.sees_no("nav [aria-label='Needs approval']");
    window.shot("receipts");

    window.click("Undo");
    window.sees(".receipt", "Undone");
    assert_eq!(desktop.home.read("trip.md"), PLAN);
    window.click("Redo");
    window.sees_no(".undone");
    assert_eq!(desktop.home.read("trip.md"), NEW_PLAN);

    desktop.home.write("trip.md", "my own words");
    window.click("Undo");
    window.sees("[role=alert]", "was changed afterwards");
    assert_eq!(desktop.home.read("trip.md"), "my own words");
    assert_eq!(desktop.model.requests().len(), 3);
}

#[test]
fn stray_keys_and_clicks_approve_nothing() {
    let proposal = Step::calls([write("note.txt", "hello")]).delayed(Duration::from_millis(200));
    let desktop = Desktop::new([proposal, Step::text("Written.")]);
    let window = desktop.open();
    // Clicks every button that decides, in the very moment that the dialog appears.
    window.eval(
        "new MutationObserver((_, observer) => {
            const buttons = document.querySelectorAll('dialog[open] > footer button');
            if (buttons.length) observer.disconnect();
            for (const button of [...buttons].reverse()) button.click();
            window.strayClicks = buttons.length;
        }).observe(document.body, { childList: true, subtree: true })",
    );
    window.send("Write a note");
    window.keys("and then");
    window.until("window.strayClicks === 2");
    window.keys(&format!(" {ENTER} y{ENTER}"));
    window.until("document.querySelector('dialog .primary:enabled')");
    window.keys(&format!(" {ENTER} y{ENTER}"));

    window.click("Decide later");
    window.sees(".dock", "An action waits");
    assert!(!desktop.has_file("note.txt"));
    window.click("Review");
    window.click("Approve");
    window.sees_reply("Written.");
    assert_eq!(desktop.home.read("note.txt"), "hello");
}

#[test]
fn an_edited_write_is_shown_again_and_its_grant_can_be_revoked() {
    let desktop = Desktop::new([
        Step::calls([write("notes/a.txt", "the model's words\n")]),
        Step::calls([write("notes/b.txt", "unasked\n")]),
        Step::text("Both are there."),
        Step::calls([write("notes/c.txt", "asked again\n")]),
        Step::text("Left alone."),
    ]);
    let window = desktop.open();
    window.send("Take notes");
    window.click("Edit");
    window.fill("Content", "my words\n");
    window.sees("dialog", "Save or discard your edit first");
    window.shot("edit");
    window.click("Save edit");
    window.sees("dialog .added", "my words");
    assert!(!desktop.has_file("notes"));
    window.click(window.text(".offers label:first-of-type").trim());
    window.click("Approve");
    window.sees_reply("Both are there.");
    assert_eq!([desktop.home.read("notes/a.txt"), desktop.home.read("notes/b.txt")], ["my words\n", "unasked\n"]);

    window.click("Settings");
    window.click("Safety");
    window.sees("dialog li", "Only in “Take notes”");
    window.shot("settings-safety");
    window.click("Revoke");
    window.sees_no("dialog li");
    window.click("Close");
    window.send("One more");
    window.click("Decline");
    window.sees_reply("Left alone.");
    assert!(!desktop.has_file("notes/c.txt"));
}

#[test]
fn three_hundred_moves_are_one_approval_and_one_undo() {
    let name = |number: u32| format!("IMG_{number:04}.jpg");
    let moves: Vec<Value> =
        (1..=300).map(|n| json!({ "from": name(n), "to": format!("Photos/2025-{:02}/", n.div_ceil(25)) })).collect();
    let desktop = Desktop::new([Step::call("move_files", json!({ "moves": moves })), Step::text("Sorted by month.")]);
    (1..=300).for_each(|number| desktop.home.write(name(number), "photo"));
    let window = desktop.open();
    window.send("Sort my photos");
    window.until("document.querySelectorAll('dialog td.moved').length === 300");
    window.shot("moves");
    window.fill("Filter files", "IMG_0299");
    window.until("document.querySelectorAll('dialog tr').length === 1");
    window.click("Approve");
    window.sees_reply("Sorted by month.");
    assert!(desktop.has_file("Photos/2025-01/IMG_0001.jpg") && !desktop.has_file("IMG_0300.jpg"));

    window.click("Undo last exchange");
    window.sees("dialog li", "300");
    window.shot("undone-exchange");
    assert!(desktop.has_file("Photos/2025-12/IMG_0300.jpg"));
    window.click("Undo");
    window.sees("dialog li", "Undone");
    assert!((1..=300).all(|number| desktop.has_file(&name(number))));
    window.click("Done");
    window.sees_no(".user");
    window.has_draft("Sort my photos");
}
