//! The palette, slash commands and searching the settings, by keyboard alone.

use reins_testkit::Step;

use crate::desktop::Desktop;
use crate::window::{CONTROL, DOWN, ENTER, ESCAPE, TAB};

#[test]
fn slash_commands_and_the_palette_reach_no_model() {
    let desktop = Desktop::new([Step::text("A file of names.")]);
    let window = desktop.open();
    window.keys(&format!("/etc/hosts is what?{ENTER}"));
    window.sees_reply("A file of names.");
    window.keys(&format!("/ren{TAB}Hosts{ENTER}"));
    window.sees("h1", "Hosts");
    window.keys(&format!("/budget set 5{ENTER}"));
    window.sees("[role=alert]", "takes nothing after it");
    window.has_draft("/budget set 5");
    window.fill("Message", "/");
    window.keys(&format!("{DOWN}{DOWN}{ENTER}"));
    window.sees("dialog", "Export everything");
    window.keys(ESCAPE);
    window.has_draft("");

    let choose = |words: &str, chosen: &str| {
        window.chord(CONTROL, "k");
        window.sees("dialog", "Command palette");
        window.keys(words);
        window.sees("[data-selected=true]", chosen);
        window.keys(ENTER);
    };
    choose("pin", "Pin");
    window.sees("nav h2", "Pinned");
    choose("new conv", "New conversation");
    window.sees("main", "What shall we do?");
    choose("hosts", "Hosts");
    window.sees_reply("A file of names.");
    choose("names", "Search messages");
    window.sees("dialog mark", "names");
    assert_eq!(desktop.model.requests().len(), 1);
}

#[test]
fn settings_are_found_and_changed_and_the_report_is_redacted() {
    let desktop = Desktop::new([]);
    let window = desktop.open();
    window.keys(&format!("/config pinned{ENTER}"));
    window.sees(".found-settings", "ASSISTANT_WORKSPACE_DIR");
    window.fill("Search settings", "zeppelin");
    window.sees("dialog", "No setting matches");
    window.fill("Search settings", "hotkey");
    window.fill("Quick question hotkey", "Control+Nonsense");
    window.keys(ENTER);
    window.sees("dialog .callout", "The hotkey does not work");
    window.fill("Quick question hotkey", "off");
    window.keys(ENTER);
    window.sees_no("dialog .callout");
    window.keys(ESCAPE);

    window.keys(&format!("/doctor{ENTER}"));
    window.until("/Memory in use\\s+[1-9]/.test(document.querySelector('.figures').innerText)");
    window.click("Report for a bug, with no key, path, address or message");
    window.sees(".report", "quickHotkey: (hidden)");
    assert!(!window.text(".report").contains('/'));
}
