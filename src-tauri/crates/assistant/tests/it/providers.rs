//! What reaches a model's provider: a stable prefix, retries, and keys.

use std::sync::Mutex;

use reins_assistant::view::{ModelChoice, TurnEvent, TurnStatus};
use reins_assistant::{Backend, ProblemCode};
use reins_testkit::{ModelServer, Step};

use crate::rig::*;

fn thinking(call: Call) -> Step {
    Step::calls([call]).with_thinking("Hm.")
}

#[tokio::test]
async fn each_request_extends_the_last_until_a_setting_changes() {
    for backend in [Backend::OpenaiCompatible, Backend::Anthropic] {
        let mut rig = Rig::on(backend);
        rig.approve(&rig.say("One", [thinking(write("a.txt", "a")), thinking(read("a.txt"))]).await).await;
        rig.undo(&rig.steps()[0]);
        rig.restart();
        rig.say("Two", [thinking(("find_tools", serde_json::json!({ "query": "move" })))]).await;
        for pair in rig.model.requests().windows(2) {
            let [earlier, later] = [0, 1].map(|index| &pair[index].body);
            assert_eq!((&earlier["system"], &earlier["tools"]), (&later["system"], &later["tools"]));
            assert!(later["messages"].as_array().unwrap().starts_with(earlier["messages"].as_array().unwrap()));
        }
        assert_eq!(rig.last_request().raw.contains("\"signature\""), backend == Backend::Anthropic);
        assert_has(rig.last_request().system(), "enableShell");

        rig.set("enableShell", "true");
        assert_eq!(rig.say("Three", []).await.status, TurnStatus::Ok);
        assert!(rig.last_request().tool_names().contains(&"run_shell_command".to_owned()));
        assert!(!rig.last_request().raw.contains("\"signature\""));
    }
}

#[tokio::test]
async fn a_call_is_retried_as_the_providers_headers_say() {
    let busy = |status| Step::status(status, "busy").header("retry-after-ms", "1");
    for (steps, waits, error) in [
        (vec![busy(429), busy(529)], vec![1, 1], None),
        (vec![busy(400).header("x-should-retry", "true")], vec![1], None),
        (vec![Step::text("Half a").broken_off()], vec![1], None),
        (vec![busy(503); 4], vec![1; 3], Some(ProblemCode::ModelUnavailable)),
        (vec![busy(503).header("x-should-retry", "false")], vec![], Some(ProblemCode::ModelUnavailable)),
        (vec![Step::status(429, "busy").header("retry-after", "3600")], vec![], Some(ProblemCode::ModelUnavailable)),
        (vec![Step::status(401, "who?")], vec![], Some(ProblemCode::ModelAuth)),
    ] {
        let (rig, waited) = (Rig::on(Backend::Anthropic), Mutex::new(Vec::new()));
        rig.script(steps);
        let note = |event| {
            if let TurnEvent::Retrying { seconds, .. } = event {
                waited.lock().unwrap().push(seconds);
            }
        };
        let result = rig.assistant.send(&rig.chat, "Hi", &note).await.unwrap();
        assert_eq!((result.error.map(|it| it.code), &*waited.lock().unwrap()), (error, &waits));
        assert_eq!(result.reply, if error.is_none() { "Done." } else { "" });
        assert_eq!(rig.model.requests().len(), waits.len() + 1);
    }
}

#[tokio::test]
async fn stop_ends_the_wait_for_a_retry() {
    let rig = Rig::new();
    rig.script([Step::status(429, "busy").header("retry-after", "59")]);
    let stop = |event| {
        if matches!(event, TurnEvent::Retrying { seconds: 59, .. }) {
            rig.assistant.cancel(&rig.chat);
        }
    };
    assert_eq!(rig.assistant.send(&rig.chat, "Hi", &stop).await.unwrap().status, TurnStatus::Stopped);
}

#[tokio::test]
async fn the_back_end_can_change_in_the_middle_of_a_round_and_each_gets_its_own_key() {
    let rig = Rig::on(Backend::Anthropic);
    let other = ModelServer::start(Backend::OpenaiCompatible, [thinking(write("b.txt", "b"))]);
    other.require_key("other-key");
    rig.set("secretStorage", "memory");
    rig.set("openai-compatible.baseUrl", &other.base_url());
    rig.set("openai-compatible.apiKey", "other-key");

    let asked = rig.say("Write.", [thinking(write("a.txt", "a"))]).await;
    let choice = ModelChoice { backend: Backend::OpenaiCompatible, model: other.model().into() };
    rig.assistant.pick_model(&rig.chat, Some(&choice)).unwrap();
    let asked = rig.approve(&asked).await;
    rig.assistant.pick_model(&rig.chat, None).unwrap();
    assert_eq!(rig.approve(&asked).await.status, TurnStatus::Ok);

    assert_eq!((other.violations(), rig.last_request().tool_results().len()), (vec![], 2));
    assert!(!format!("{:?}", other.requests()).contains("scripted-key"));
    assert!(!format!("{:?}", rig.model.requests()).contains("other-key"));
}

#[tokio::test]
async fn a_key_stays_behind_when_the_address_changes() {
    for is_saved in [true, false] {
        let mut rig = Rig::new();
        let other = ModelServer::start(Backend::OpenaiCompatible, [Step::text("Hi")]);
        rig.options.env.remove("ASSISTANT_BASE_URL");
        rig.options.env.retain(|name, _| !is_saved || name != "ASSISTANT_API_KEY");
        let config = serde_json::json!({ "baseUrl": rig.model.base_url(), "secretStorage": "file" });
        std::fs::write(rig.data_dir().join("config.json"), config.to_string()).unwrap();
        rig.restart();
        if is_saved {
            rig.set("apiKey", "scripted-key");
        }
        rig.model.require_key("scripted-key");

        for address in [rig.model.base_url(), other.base_url(), rig.model.base_url()] {
            rig.set("baseUrl", &address);
            assert_eq!(rig.say("Hi", []).await.error, None);
        }
        assert_eq!(other.requests()[0].headers.get("authorization"), None);
    }
}
