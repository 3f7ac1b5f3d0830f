//! Typing, streaming, stopping and failing.

use std::time::Duration;

use reins_assistant::Backend;
use reins_testkit::{ModelServer, Step};
use serde_json::json;

use crate::desktop::Desktop;
use crate::window::{ENTER, ESCAPE, SHIFT};

#[test]
fn messages_typed_during_a_turn_are_queued_and_can_be_taken_back() {
    let desktop = Desktop::new([Step::text("Once upon a time ").hanging(), Step::text("Second answer.")]);
    let window = desktop.open();
    window.keys(&format!("Tell a story{ENTER}"));
    window.sees(".live", "Once upon a time");
    window.send("Make it short");
    window.send("Never mind this");
    window.sees(".queue", "Never mind this");
    window.shot("queue");
    window.click("Take back");
    window.has_draft("Never mind this");

    window.click("Stop");
    window.sees_reply("Second answer.");
    window.sees(".halt", "Once upon a time");
    window.sees_no(".queue");
    let sent = desktop.model.requests()[1].raw.clone();
    assert!(sent.contains("Make it short") && !sent.contains("Never mind"), "{sent}");
}

#[test]
fn a_stopped_turn_and_a_finished_one_can_be_retried() {
    let desktop = Desktop::new([
        Step::text("Half of an ").hanging(),
        Step::text("A whole answer.").with_thinking("Weighing it up."),
        Step::text("Another go ").hanging(),
    ]);
    let window = desktop.open();
    window.send("Explain");
    window.sees(".live", "Half of an");
    window.keys(ESCAPE);
    window.sees(".halt", "Stopped.");
    window.click("Retry");
    window.sees_reply("A whole answer.");
    window.sees_no(".halt");
    assert!(!window.text(".reply").contains("Weighing it up."));
    window.click("Thinking");
    window.sees(".reply", "Weighing it up.");
    window.sees(".footer", "scripted · ");

    window.click("Regenerate");
    window.sees(".live", "Another go");
    window.sees_no(".reply:not(.live)");

    drop(window);
    desktop.model.push(Step::text("Carried on."));
    let window = desktop.open();
    window.click("Explain");
    window.click("Carry on");
    window.sees_reply("Carried on.");
    window.click("Previous version");
    window.sees_reply("A whole answer.");
    window.click("Next version");
    window.sees_reply("Carried on.");
    assert_eq!(window.eval("document.getAnimations().length"), 0);
}

#[test]
fn only_a_plain_enter_sends_and_a_refused_message_comes_back() {
    let desktop = Desktop::new([Step::text("Got both lines.")]);
    let window = desktop.open();
    window.keys("one");
    for composing in ["isComposing: true", "keyCode: 229"] {
        let enter = format!("new KeyboardEvent('keydown', {{ key: 'Enter', bubbles: true, {composing} }})");
        window.eval(&format!("document.activeElement.dispatchEvent({enter})"));
    }
    window.chord(SHIFT, ENTER);
    window.keys("two");
    window.has_draft("one\ntwo");

    let elsewhere = desktop.home.workspace().with_file_name("moved");
    std::fs::rename(desktop.home.workspace(), &elsewhere).unwrap();
    window.keys(ENTER);
    window.sees("[role=alert]", "is not a folder");
    window.has_draft("one\ntwo");

    std::fs::rename(elsewhere, desktop.home.workspace()).unwrap();
    window.keys(ENTER);
    window.sees_reply("Got both lines.");
    assert!(desktop.model.requests()[0].user_texts()[0].contains("one\ntwo"));

    let oversized = "x".repeat(2 << 20 | 1);
    window.eval(
        "(() => {
            const field = document.querySelector('.composer textarea');
            field.style.display = 'none';
            Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, 'value').set.call(field, 'x'.repeat(2 << 20 | 1));
            field.dispatchEvent(new Event('input', { bubbles: true }));
        })()",
    );
    window.click("Send");
    window.sees("[role=alert]", "over 2 MiB");
    assert_eq!(window.eval("document.querySelector('.composer textarea').value.length"), oversized.len());
}

#[test]
fn a_wrong_key_leads_to_the_model_settings() {
    let desktop = Desktop::new([]);
    desktop.model.require_key("another-key");
    let window = desktop.open();
    window.send("Hello");
    window.sees(".halt [role=alert]", "key");
    window.shot("halt");
    window.click("Model settings");
    window.click("Test");
    window.sees("dialog [role=alert]", "key");
}

#[test]
fn a_conversation_switches_model_midway() {
    let desktop = Desktop::new([Step::text("From the first."), Step::text("From the first again.")]);
    let second = ModelServer::start(Backend::Anthropic, [Step::text("From the second.")]);
    let desktop = desktop.with("ASSISTANT_SECRET_STORAGE", "file");
    let other = desktop.other_program();
    other.set_setting("anthropic.baseUrl", &second.base_url()).unwrap();
    other.set_setting("anthropic.apiKey", "second-key").unwrap();
    let listing = json!({ "data": [{ "id": "large", "max_input_tokens": 200_000 }, { "id": "small" }] });
    second.route("/v1/models", Step::status(200, listing));

    let window = desktop.open();
    window.send("Hello");
    window.sees_reply("From the first.");
    window.click("scripted");
    window.sees("dialog", "large");
    window.shot("model-picker");
    window.keys(&format!("smal{ENTER}"));
    window.sees(".model-button", "small");
    window.send("And you?");
    window.sees_reply("From the second.");
    let request = &second.requests()[0];
    assert!(request.body["model"] == "small" && request.raw.contains("From the first."));

    window.click("small");
    window.click("Use the default from Settings");
    window.sees(".model-button", "scripted");
    window.send("Back");
    window.sees_reply("From the first again.");
}

#[test]
fn scrolling_follows_the_stream_only_at_the_bottom() {
    let lines = |word: &str| (1..=60).map(|number| format!("{word} {number}\n\n")).collect::<String>();
    let desktop = Desktop::new([Step::text(lines("Early")).paced(Duration::from_millis(3))]);
    let window = desktop.open();
    let gap = "(({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight)(document.querySelector('.viewport'))";
    window.send("Count");
    window.sees_reply("Early 60");
    window.until(&format!("{gap} < 2"));

    let (release, held) = std::sync::mpsc::channel();
    let (held, late) = (std::sync::Mutex::new(held), lines("Late"));
    let slow = ModelServer::responding(Backend::Ollama, move |_| {
        held.lock().unwrap().recv().unwrap_or(());
        Step::text(&late).paced(Duration::from_millis(3))
    });
    // Dropped before the server, which would otherwise wait for it after a failure.
    let release = release;
    let other = desktop.other_program();
    other.set_setting("ollama.baseUrl", &slow.base_url()).unwrap();
    let choice = reins_assistant::view::ModelChoice { backend: Backend::Ollama, model: slow.model().into() };
    other.pick_model(&other.conversations(1).unwrap()[0].id, Some(&choice)).unwrap();
    window.send("Go on");
    window.sees(".user", "Go on");
    window.eval("document.querySelector('.viewport').scrollTop = 100");
    window.until("document.querySelector('.to-bottom')");
    release.send(()).unwrap();
    window.sees_reply("Late 60");
    assert_eq!(window.eval("document.querySelector('.viewport').scrollTop"), 100);
    window.click("Go to the latest");
    window.until(&format!("{gap} < 2"));
}
