//! What was spent, the limits on it, and the choice of model.

use reins_assistant::Backend;
use reins_assistant::view::{Entry, Rating};
use reins_testkit::{ModelServer, Step};

use crate::desktop::Desktop;
use crate::window::{CONTROL, ENTER, ESCAPE, HOME};

#[test]
fn an_unknown_price_leads_to_its_setting_and_usage_adds_up() {
    let model = ModelServer::start(Backend::Anthropic, [Step::text("Lisbon.").with_usage(4000, 500)]);
    let desktop =
        Desktop::with_model(model).with("ASSISTANT_MODEL", "my-model").with("ASSISTANT_SECRET_STORAGE", "memory");
    desktop.other_program().set_setting("dailyCostLimitUsd", "5").unwrap();
    let window = desktop.open();
    window.send("What is the capital of Portugal?");
    window.click("Set its price");
    window.until("document.activeElement.id === 'modelPrices'");
    assert_eq!(desktop.model.requests().len(), 0);
    window.fill("Your own prices", "my-model=10/20");

    window.click("Web");
    window.fill("Brave key", "a-paid-key");
    window.keys(ENTER);
    window.click("Budget");
    window.sees("dialog > .callout", "Stop at $20 a month?");
    window.shot("settings-budget");
    window.click("Set the limit");
    window.until("document.getElementById('monthlyCostLimitUsd').value.startsWith('20')");
    window.keys(ESCAPE);

    window.click("Retry");
    window.sees_reply("Lisbon.");
    window.click("Usage");
    window.sees(".periods", "This conversation");
    window.sees(".periods", "$0.05");
    window.sees(".by-model", "estimated");
    window.sees(".limits", "$0.0500 of $20.00");
    let rows = window.text(".context dd").replace(',', "");
    assert_eq!(rows.lines().map(|tokens| tokens.parse::<u32>().unwrap()).sum::<u32>(), 4000);
    window.shot("usage");
}

#[test]
fn auto_explains_its_choice_takes_a_thumb_and_tries_a_stronger_model() {
    let answer =
        |seen: &reins_testkit::Seen| Step::text(if seen.raw.contains("\"large\"") { "Deep." } else { "Quick." });
    let desktop = Desktop::with_model(ModelServer::responding(Backend::OpenaiCompatible, answer));
    let other = desktop.other_program();
    other.set_setting("modelPrices", "small=0.1/0.4, large=15/75").unwrap();
    other.set_setting("autoModels", "openai-compatible/small, openai-compatible/large").unwrap();
    let window = desktop.open();
    window.chord(CONTROL, "e");
    window.click("Keep this conversation on this machine");
    window.until("document.getElementById('local-only').ariaChecked === 'true'");
    window.shot("models");
    window.click("Auto: cheaper or better");
    window.keys(HOME);
    window.until("document.querySelector('output').value === '0'");
    window.click("Auto");
    window.sees(".model-button", "Auto");
    window.send("Hello");
    // A model with a price counts as running elsewhere.
    window.sees(".halt", "Auto has no model that it may use");
    assert_eq!(desktop.model.requests().len(), 0);
    window.chord(CONTROL, "e");
    window.click("Keep this conversation on this machine");
    window.until("document.getElementById('local-only').ariaChecked === 'false'");
    window.keys(ESCAPE);
    window.click("Retry");
    window.sees_reply("Quick.");

    window.click("Poor reply");
    window.until("document.querySelector('.footer [aria-pressed=true]')");
    let id = other.conversations(1).unwrap().remove(0).id;
    let rated = |entry: &Entry| matches!(entry, Entry::Reply(reply) if reply.rating == Some(Rating::Down));
    assert!(other.view(&id, None).unwrap().entries.iter().any(rated));
    assert!(other.settings().unwrap().settings.iter().any(|it| it.key == "autoQuality" && it.value == "0"));

    window.click("Try a stronger model");
    window.sees_reply("Deep.");
    window.click(window.text(".footer .fold-label").trim());
    window.sees(".why", "stronger than small");
    window.shot("why");
    window.click("Memory");
    window.click("Learned");
    window.sees("dialog li", "small");
    window.shot("memory-learned");
    window.click("Close");
    window.resize(420, 600);
    window.until("document.querySelector('.header').scrollWidth <= 420");
    window.shot("why-narrow");
    window.send("/cost");
    window.sees("dialog", "against the same tokens on");
    window.shot("usage-narrow");
}
