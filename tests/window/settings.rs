//! The settings panel.

use reins_assistant::Backend;
use reins_testkit::{ModelServer, Step};
use serde_json::{Value, json};

use crate::desktop::{Desktop, eventually};
use crate::window::{CONTROL, END, ENTER, ESCAPE};

fn saved(desktop: &Desktop) -> Value {
    serde_json::from_slice(&std::fs::read(desktop.home.data_dir().join("config.json")).unwrap()).unwrap()
}

#[test]
fn settings_are_pinned_validated_and_applied_to_the_next_turn() {
    let desktop = Desktop::new([Step::text("Ready.")]).with("ASSISTANT_SECRET_STORAGE", "memory");
    let window = desktop.open();
    window.chord(CONTROL, ",");
    window.sees("dialog .field", "Pinned by ASSISTANT_BASE_URL");
    window.until("document.getElementById('openai-compatible.baseUrl').disabled");
    assert_eq!(window.eval("document.body.innerHTML.includes('scripted-key')"), false);
    window.click("Test");
    window.sees("dialog .callout.ok", "It answers");
    window.shot("settings-models");

    window.click("Shell");
    window.click("Run commands");
    window.fill("Time limit", "soon");
    window.keys(ENTER);
    window.sees(".for-number [role=alert]", "shellTimeoutMs must be");
    window.until("document.getElementById('shellTimeoutMs').value === 'soon'");
    window.shot("settings-shell");
    assert_eq!(saved(&desktop), json!({ "enableShell": true }));
    window.fill("Time limit", "5000");
    window.click("Diagnostics");
    window.sees(".checks .ok", "Store");
    window.sees(".checks", "Sandbox");
    window.shot("settings-diagnostics");
    for section in ["General", "Budget", "Auto", "Memory", "Mail", "Web"] {
        window.click(section);
        window.shot(&format!("settings-{}", section.to_lowercase()));
    }

    window.fill("Most research calls in a turn", "90");
    window.keys(ESCAPE);
    window.sees_no("dialog");
    window.click("Settings");
    window.click("Web");
    window.fill("Most research calls in a turn", "many");
    window.keys(ESCAPE);
    window.sees(".dock [role=alert]", "batchMaxCalls must be");
    window.send("Hello");
    window.sees_reply("Ready.");
    assert_eq!(saved(&desktop), json!({ "enableShell": true, "shellTimeoutMs": 5000, "batchMaxCalls": 90 }));
    assert!(desktop.model.requests()[0].tool_names().contains(&"run_shell_command".to_owned()));
}

#[test]
fn without_a_keychain_a_newcomer_chooses_where_the_key_goes() {
    let server = ModelServer::start(Backend::Anthropic, [Step::text("Your key works.")]);
    server.require_key("right-key");
    let desktop = Desktop::unconfigured().with("ASSISTANT_MODEL_PRICES", "scripted=1/2");
    let window = desktop.open();
    window.click("Use a key or a server");
    window.sees(".callout", "system keychain is locked or missing");
    window.fill("Address", &server.base_url());
    window.fill("Model", server.model());
    window.shot("setup-key");
    window.click("Continue");
    window.sees("[role=alert]", "No key is saved");
    window.fill("API key", "wrong-key");
    window.keys(ENTER);
    window.sees(".for-secret", "Not saved");
    window.click_in(".for-secret", "A file that only you can read");
    window.sees_no(".callout");
    window.until("document.getElementById('anthropic.apiKey').placeholder");
    window.click("Test");
    window.sees(".test [role=alert]", "key");
    window.fill("API key", "right-key");
    window.click("Test");
    window.sees(".test .ok", "It answers");
    window.click("Continue");

    window.sees(".callout", "Stop at $20 a month?");
    window.shot("setup-limit");
    window.click("Set the limit");
    window.sees_no(".callout");
    assert_eq!(saved(&desktop)["monthlyCostLimitUsd"], 20.0);
    let folder = desktop.home.home();
    window.click("Choose…");
    desktop.accept_file_dialog("Choose a folder");
    window.until(&format!("document.getElementById('workspaceRoot').value === {}", json!(folder)));
    window.click("Search and read the web");
    window.click("Start");
    window.send("Hello");
    window.sees_reply("Your key works.");
    assert!(server.requests()[0].tool_names().contains(&"web_search".to_owned()));
    assert!(!saved(&desktop).to_string().contains("right-key"));
    assert!(std::fs::read_to_string(desktop.home.data_dir().join("secrets.json")).unwrap().contains("right-key"));
}

#[test]
fn a_spent_budget_leads_to_its_setting_and_the_turn_goes_on() {
    let desktop = Desktop::new([Step::text("Within the limit.")]);
    desktop.other_program().set_setting("sessionCallLimit", "0").unwrap();
    let window = desktop.open();
    window.send("Hello");
    window.click("Change the limit");
    window.fill("Model calls a conversation", "5");
    window.click("Auto");
    window.click("Cheaper or better");
    window.keys(END);
    window.click("Memory");
    window.fill("Standing instructions", "Be brief.\nBe kind.");
    window.click("Close");
    let wanted = json!({ "sessionCallLimit": 5, "autoQuality": 100, "instructions": "Be brief.\nBe kind." });
    eventually(|| (saved(&desktop) == wanted).then_some(()).ok_or(saved(&desktop).to_string()));
    window.click("Retry");
    window.sees_reply("Within the limit.");
}
