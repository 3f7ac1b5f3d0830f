//! Every screen, held to axe-core and to the width of the window. With `REINS_SCREENSHOTS`, each is also pictured.

use reins_assistant::view::{Decision, Repeat, Shelf};
use reins_testkit::Step;
use serde_json::json;
use tokio::runtime::Runtime;

use crate::approvals::write;
use crate::desktop::Desktop;
use crate::markdown::ANSWER;
use crate::window::{CONTROL, ENTER, ESCAPE, Window};

use Move::*;

enum Move {
    Click(&'static str),
    Fill(&'static str, &'static str),
    /// A command or a conversation, from the palette.
    Choose(&'static str),
    Escape,
}

/// Its name, the way there from the screen before, and words that show that it is ready.
type Screen = (&'static str, &'static [Move], &'static str);

const FIRST_RUN: &[Screen] = &[
    ("setup", &[], "Welcome to Reins"),
    ("setup-builtin", &[Click("Use the built-in model")], "Recommended"),
    ("setup-key", &[Click("Back"), Click("Use a key or a server")], "Connect a model"),
];

const DAILY: &[Screen] = &[
    ("welcome", &[], "What shall we do?"),
    ("slash", &[Click("No thanks"), Fill("Message", "/")], "/private"),
    ("chat", &[Fill("Message", ""), Choose("A day in Sintra")], "Getting to Sintra"),
    ("edit", &[Click("Edit message")], "The earlier version is kept"),
    ("receipts", &[Choose("Weekend plan"), Click("Created trip.md")], "dinner in Alfama"),
    ("palette", &[Click("Command palette")], "Weekend plan"),
    ("rename", &[Choose("Rename")], "Rename this conversation"),
    ("delete", &[Choose("Delete")], "erased for good"),
    ("models", &[Choose("Choose a model")], "Use the default"),
    ("search", &[Choose("Search")], "Type a few words"),
    ("search-hits", &[Fill("Search all conversations", "sintra")], "You in"),
    ("activity", &[Choose("Activity")], "Created trip.md"),
    ("usage", &[Choose("Usage")], "Limits"),
    ("transfer", &[Choose("Export and import")], "Export everything"),
    ("memory", &[Choose("Memory")], "I live in Porto"),
    ("memory-review", &[Click("To review")], ""),
    ("reminders", &[Click("Reminders"), Click("Edit")], "Save"),
    ("memory-learned", &[Click("Learned")], "Auto"),
    ("memory-options", &[Click("Options")], "Take it with you"),
    ("settings", &[Choose("Settings")], "Back end"),
    ("settings-general", &[Click("General")], "hotkey"),
    ("settings-budget", &[Click("Budget")], ""),
    ("settings-auto", &[Click("Auto")], ""),
    ("settings-memory", &[Click("Memory")], ""),
    ("settings-web", &[Click("Web")], ""),
    ("settings-shell", &[Click("Shell")], ""),
    ("settings-mail", &[Click("Mail")], ""),
    ("settings-safety", &[Click("Safety")], "Allowed without asking"),
    ("diagnostics", &[Click("Diagnostics")], "Memory in use"),
    ("settings-found", &[Fill("Search settings", "limit")], "Budget"),
    ("halt", &[Choose("What is the weather?")], "Retry"),
    ("approval", &[Choose("Make a packing list")], "Rain jacket"),
    ("approval-edit", &[Click("Edit")], "Discard edit"),
    ("approval-aside", &[Click("Discard edit"), Escape], "waits for your approval"),
];

const NARROW: &[Screen] = &[("list", &[Click("Conversations")], "Archived")];
const ROW_MENU: &[Screen] = &[("row-menu", &[Click("Options for Weekend plan")], "Archive")];

fn lived_in() -> Desktop {
    let plan = "# Lisbon\n\n- Friday: arrive, dinner in Alfama\n- Saturday: Sintra by train\n";
    let desktop = Desktop::new([
        Step::text(ANSWER).with_usage(1400, 220),
        Step::calls([write("trip.md", plan)]),
        Step::text("The plan is in `trip.md`."),
        Step::status(401, json!({ "error": { "message": "Incorrect API key" } })),
        Step::calls([write("packing.md", "- Walking shoes\n- Rain jacket\n")]),
    ]);
    let (other, runtime) = (desktop.other_program(), Runtime::new().unwrap());
    let ask = |text| runtime.block_on(other.send(&other.open_conversation(None).unwrap(), text, &drop)).unwrap();
    let sintra = ask("How do I get to Sintra?").conversation;
    other.rename(&sintra, "A day in Sintra").unwrap();
    other.shelve(&sintra, Shelf::Pinned).unwrap();
    let approval = Decision::approve(&ask("Weekend plan").pending[0].action.id);
    runtime.block_on(other.decide(&[approval], &drop)).unwrap();
    ask("What is the weather?");
    ask("Make a packing list");
    other.add_fact("I live in Porto").unwrap();
    other.add_reminder("Book the palace", "2090-01-06T17:00", Repeat::Never).unwrap();
    desktop
}

/// Returns the faults.
fn visit(window: &Window, screens: &[Screen], look: &str) -> Vec<String> {
    let mut faults = Vec::new();
    for (name, moves, words) in screens {
        for step in *moves {
            match step {
                Click(control) => window.click(control),
                Fill(field, text) => window.fill(field, text),
                Escape => window.keys(ESCAPE),
                Choose(row) => {
                    window.chord(CONTROL, "k");
                    window.fill("Type a command or a title", row);
                    window.sees(".palette [data-selected=true]", row);
                    window.keys(ENTER);
                    window.sees_no(".palette");
                }
            }
        }
        window.sees("body", words);
        window.sees_no(".loading");
        window.shot(&format!("{look}-{name}"));
        faults.extend(window.faults().iter().map(|fault| format!("{name}: {fault}")));
        let too_wide =
            "[...document.querySelectorAll('.header, .viewport, .dock, dialog, .dialog-body, [role=tabpanel]')]
            .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className || box.role)";
        faults
            .extend(window.eval(too_wide).as_array().unwrap().iter().map(|part| format!("{name}: {part} is too wide")));
    }
    faults
}

fn tour(theme: &str, is_narrow: bool) {
    let look = format!(
        "{}-{}",
        if theme.ends_with("dark") { "dark" } else { "light" },
        if is_narrow { "narrow" } else { "wide" }
    );
    let damaged = Desktop::new([]);
    std::fs::write(damaged.home.data_dir().join("config.json"), "{").unwrap();
    let daily: &[&[Screen]] = if is_narrow { &[DAILY, NARROW, ROW_MENU] } else { &[DAILY, ROW_MENU] };
    let tours: [(Desktop, &[&[Screen]]); 3] = [
        (Desktop::unconfigured(), &[FIRST_RUN]),
        (damaged, &[&[("cannot-start", &[], "Try again")]]),
        (lived_in(), daily),
    ];
    let mut faults = Vec::new();
    for (desktop, tables) in tours {
        let desktop = desktop.with("GTK_THEME", theme);
        let window = desktop.open();
        if is_narrow {
            window.resize(420, 700);
        }
        faults.extend(tables.iter().flat_map(|screens| visit(&window, screens, &look)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Two of the four looks cover both themes and both widths. `REINS_OTHER_LOOKS` swaps them for the other two.
fn is_swapped() -> bool {
    std::env::var_os("REINS_OTHER_LOOKS").is_some()
}

#[test]
fn every_light_screen_is_accessible() {
    tour("Adwaita", is_swapped());
}

#[test]
fn every_dark_screen_is_accessible() {
    tour("Adwaita:dark", !is_swapped());
}
