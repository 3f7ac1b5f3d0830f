//! Every screen, held to axe-core and to the width of the window. With `REINS_SCREENSHOTS`, each is also pictured.

use reins_assistant::view::{Decision, Repeat, Shelf, TurnResult};
use reins_testkit::Step;
use serde_json::json;
use tokio::runtime::Runtime;

use crate::approvals::write;
use crate::desktop::{Desktop, eventually};
use crate::markdown::ANSWER;
use crate::plans::{finish, party};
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
    ("setup", &[Click("Try again")], "Welcome to Reins"),
    ("setup-builtin", &[Click("Use the built-in model")], "Recommended"),
    ("setup-key", &[Click("Back"), Click("Use a key or a server")], "Connect a model"),
];

const DAILY: &[Screen] = &[
    ("welcome", &[], "What shall we do?"),
    ("slash", &[Click("No thanks"), Fill("Message", "/")], "/private"),
    ("chat", &[Fill("Message", ""), Choose("A day in Sintra")], "Getting to Sintra"),
    ("edit", &[Click("Edit message")], "The earlier version is kept"),
    ("plan", &[Choose("Organize the garden party"), Click("A garden party for Ana")], "Unproven"),
    ("plan-edit", &[Click("Edit step 3"), Click("Plan document")], "Settle who comes"),
    ("question", &[Click("Go on"), Click("A garden party for Ana")], "Keep trying"),
    ("why", &[Click("Abandon the plan"), Choose("Why, and sources")], "Verification"),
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
    ("memory-learned", &[Click("Learned")], "weight"),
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
    ("settings-servers", &[Fill("Search settings", ""), Click("MCP servers"), Click("Test")], "No token was given"),
    ("settings-skills", &[Click("Skills"), Click("Add its credential")], "Broken"),
    ("plan-approval", &[Choose("Think the party through")], "The critic said"),
    ("plan-mode", &[Escape], "read-only"),
    ("doubts", &[Choose("Invite Ana")], "Set aside"),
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
        party(),
        Step::calls([write("guests.md", "Rui\n"), finish(1), finish(2)]),
        Step::text("For a warm evening I would serve **grilled sardines**, a tomato salad and vinho verde."),
        party(),
        Step::text("Here is a draft."),
        Step::text("Nothing checks the menu, and the cake needs a date."),
        party(),
        Step::text("I have sent the email to Ana."),
        Step::text("I have sent the email to Ana."),
        Step::text("").hanging(),
        Step::calls([finish(3)]),
        Step::text("As you wish."),
    ]);
    let (other, runtime) = (desktop.other_program(), Runtime::new().unwrap());
    let ask = |text| runtime.block_on(other.send(&other.open_conversation(None).unwrap(), text, &drop)).unwrap();
    let sintra = ask("How do I get to Sintra?").conversation;
    other.rename(&sintra, "A day in Sintra").unwrap();
    other.shelve(&sintra, Shelf::Pinned).unwrap();
    let approve = |asked: TurnResult| {
        runtime.block_on(other.decide(&[Decision::approve(&asked.pending[0].action.id)], &drop)).unwrap();
    };
    approve(ask("Weekend plan"));
    ask("What is the weather?");
    ask("Make a packing list");
    approve(ask("Organize the garden party"));
    let draft = other.open_conversation(None).unwrap();
    runtime.block_on(other.start_plan(&draft, "Think the party through", &drop)).unwrap();
    runtime.block_on(other.finalize_plan(&draft, &drop)).unwrap();

    let invitation = other.open_conversation(None).unwrap();
    other.attach(&invitation, "invitation.txt", b"Come on 14 June").unwrap();
    runtime.block_on(other.send(&invitation, "Invite Ana", &drop)).unwrap();
    let (dying, id, calls) = (other.clone(), invitation.clone(), desktop.model.requests().len());
    let turn = runtime.spawn(async move { dying.send(&id, "Did you?", &drop).await });
    eventually(|| (desktop.model.requests().len() > calls).then_some(()).ok_or("the model is not asked".into()));
    turn.abort();
    other.attach(&invitation, "directions to the garden.txt", b"Second left").unwrap();

    let server =
        json!({ "mcpServers": { "notes": { "command": "sh", "args": ["-c", "echo No token was given >&2"] } } });
    runtime.block_on(other.add_servers(&server.to_string())).unwrap();
    let skill = std::path::Path::new(&other.skills().unwrap().folder).join("half-written");
    std::fs::create_dir(&skill).unwrap();
    std::fs::write(skill.join("SKILL.md"), "To do").unwrap();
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

fn open(desktop: &Desktop, is_narrow: bool) -> Window<'_> {
    let window = desktop.open();
    if is_narrow {
        window.resize(420, 700);
    }
    window
}

fn tour(theme: &str, is_narrow: bool) {
    let look = format!(
        "{}-{}",
        if theme.ends_with("dark") { "dark" } else { "light" },
        if is_narrow { "narrow" } else { "wide" }
    );
    let daily: &[&[Screen]] = if is_narrow { &[DAILY, NARROW, ROW_MENU] } else { &[DAILY, ROW_MENU] };
    let [fresh, used] = [Desktop::unconfigured(), lived_in()].map(|desktop| desktop.with("GTK_THEME", theme));
    let settings = fresh.home.data_dir().join("config.json");
    std::fs::write(&settings, "{").unwrap();
    let window = open(&fresh, is_narrow);
    let mut faults = visit(&window, &[("cannot-start", &[], "Try again")], &look);
    std::fs::remove_file(settings).unwrap();
    faults.extend(visit(&window, FIRST_RUN, &look));
    drop(window);
    let window = open(&used, is_narrow);
    faults.extend(daily.iter().flat_map(|screens| visit(&window, screens, &look)));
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
