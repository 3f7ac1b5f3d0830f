//! Bringing conversations and settings in, searching them, and taking them out.

use serde_json::{Value, json};

use crate::desktop::Desktop;
use crate::window::{CONTROL, DOWN, ENTER, ESCAPE, Window};

fn import(desktop: &Desktop, window: &Window, content: &Value) {
    let file = desktop.home.home().join("incoming.json");
    std::fs::write(&file, content.to_string()).unwrap();
    window.click("A file…");
    desktop.pick_in_file_dialog("Import", &file);
}

/// Returns what was written.
pub fn export(desktop: &Desktop, window: &Window, button: &str) -> String {
    window.click(button);
    desktop.accept_file_dialog("Export");
    window.sees("dialog .field .callout", "Saved as ");
    std::fs::read_to_string(window.text("dialog .field .callout").trim().trim_start_matches("Saved as ")).unwrap()
}

#[test]
fn an_import_is_searched_opened_at_a_hit_and_exported() {
    let message = |number: usize| {
        let text = match number {
            100 => "We stayed near the cafés of Alfama.".to_owned(),
            200 => "That café had the best custard tarts.".to_owned(),
            _ => format!("Message {number}."),
        };
        let sender = ["human", "assistant"][number % 2];
        json!({ "uuid": format!("m{number}"), "sender": sender, "text": text, "created_at": "2026-03-01T10:00:00Z" })
    };
    let messages: Vec<Value> = (0..400).map(message).collect();
    let chat = json!({ "uuid": "c1", "name": "A week in Lisbon", "created_at": "2026-03-01T10:00:00Z", "chat_messages": messages });
    let desktop = Desktop::new([]);
    let window = desktop.open();
    window.click("Export and import");
    import(&desktop, &window, &json!([chat, { "uuid": "c2", "name": "Empty", "chat_messages": [] }]));
    window.sees(".sidebar", "A week in Lisbon");
    window.sees("dialog", "Skipped");
    window.shot("import");

    import(&desktop, &window, &json!({ "enableWeb": true, "shellTimeoutMs": 5000 }));
    window.sees(".changes", "5000");
    window.shot("import-settings");
    let settings = desktop.home.data_dir().join("config.json");
    assert!(!settings.exists());
    window.click("Apply these changes");
    window.sees("dialog", "The settings were changed");
    assert!(std::fs::read_to_string(settings).unwrap().contains("5000"));

    assert!(export(&desktop, &window, "Export everything as JSON").contains("custard tarts"));
    window.keys(ESCAPE);

    window.chord(CONTROL, "f");
    window.fill("Search all conversations", "zeppelin");
    window.sees("dialog", "No message matches");
    window.fill("Search all conversations", "cafe alfa");
    window.sees("[data-selected=true] mark", "Alfama");
    window.shot("search");
    for next in ["custard", "Alfama"] {
        window.keys(DOWN);
        window.sees("[data-selected=true]", next);
    }
    window.keys(ENTER);
    window.sees(".found", "cafés of Alfama");
    let is_in_view = "(({ top }) => top > 50 && top < 600)(document.querySelector('.found').getBoundingClientRect())";
    window.until(is_in_view);
    window.shot("search-hit");
    assert!(!window.text(".entries").contains("custard"));
    window.click("Show later messages");
    window.sees(".entries", "custard");
    window.click("Go to the latest");
    window.sees(".entries", "Message 399.");
    window.sees_no(".found");
}

#[test]
fn an_import_shows_its_progress_and_can_be_cancelled() {
    let chat = |number: usize| {
        let messages: Vec<Value> =
            (0..20).map(|_| json!({ "sender": "human", "text": "Some words to index" })).collect();
        json!({ "uuid": format!("c{number}"), "name": format!("Chat {number}"), "chat_messages": messages })
    };
    let desktop = Desktop::new([]);
    let window = desktop.open();
    window.click("Export and import");
    // The page cancels at the first progress that it draws, so that the import cannot outrun the test.
    window.eval(
        "new MutationObserver(() => document.querySelector('progress')?.value > 0 && document.querySelector('.download button').click())
            .observe(document.body, { attributes: true, subtree: true })",
    );
    import(&desktop, &window, &(0..10_000).map(chat).collect());
    window.sees("dialog .callout.warning", "then stopped");
    window.sees_no("progress");
    assert!(desktop.other_program().conversations(10_000).unwrap().len() < 10_000);
}
