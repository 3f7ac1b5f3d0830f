//! A `config.json` from elsewhere.

use reins_assistant::{Assistant, ProblemCode};
use serde_json::json;

use super::skipped;
use crate::rig::Rig;

/// With nothing pinned about the model.
fn unpinned() -> Rig {
    let mut rig = Rig::new();
    rig.options.env.retain(|name, _| !name.starts_with("ASSISTANT_") || name == "ASSISTANT_DATA_DIR");
    rig.restart();
    rig.set("secretStorage", "file");
    rig
}

fn value(assistant: &Assistant, key: &str) -> String {
    assistant.settings().unwrap().settings.into_iter().find(|it| it.key == key).unwrap().value
}

#[tokio::test]
async fn settings_are_shown_first_and_then_applied_with_their_secrets_kept_apart() {
    let (rig, url) = (unpinned(), "http://127.0.0.1:9/v1");
    let config = json!({
        "searchBackend": "brave", "apiKey": "sk-hush", "braveApiKey": "hush-too", "baseUrl": url,
        "llmBackend": "openai", "enableWeb": false, "shellNetworkAllowlist": ["example.com"], "model": null,
        "shellTimeoutMs": 30000.0, "theme": "dark", "smtpPort": "many", "dangerouslySkipPermissions": true,
    });
    let path = rig.download("config.json", format!("\u{FEFF}{config}"));
    let report = rig.assistant.import(&path, &|_| ()).await.unwrap();
    assert!(!format!("{report:?}").contains("hush"));
    assert_eq!(["theme", "smtpPort", "never switched on"].map(|reason| skipped(&report, reason)), [1; 3]);
    assert_eq!(report.skipped.len(), 3);
    let diff = report.settings.unwrap();
    let keys: Vec<&str> = diff.changes.iter().map(|change| change.key.as_str()).collect();
    assert_eq!(
        keys,
        ["llmBackend", "openai.baseUrl", "shellNetworkAllowlist", "openai.apiKey", "braveApiKey", "searchBackend"]
    );
    assert_eq!(value(&rig.assistant, "llmBackend"), "builtin");

    rig.assistant.apply_settings(&path, &diff.token).unwrap();
    let values = ["baseUrl", "searchBackend", "dangerouslySkipPermissions"].map(|key| value(&rig.assistant, key));
    assert_eq!(values, [url, "brave", "false"]);
    let kept = |name: &str| std::fs::read_to_string(rig.options.data_dir().unwrap().join(name)).unwrap();
    assert!(
        !kept("config.json").contains("hush") && kept("secrets.json").contains("openai.apiKey for http://127.0.0.1:9")
    );
}

#[tokio::test]
async fn only_the_diff_that_was_shown_is_applied() {
    let rig = unpinned();
    let token = rig.try_import(r#"{"enableWeb": true}"#).await.unwrap().settings.unwrap().token;
    let path = rig.download("download", r#"{"enableWeb": true, "enableShell": true}"#);
    assert_eq!(rig.assistant.apply_settings(&path, &token).unwrap_err().code, ProblemCode::Conflict);
    assert_eq!(value(&rig.assistant, "enableWeb"), "false");
}

#[tokio::test]
async fn a_key_is_left_out_when_its_server_is() {
    let rig = unpinned();
    rig.set("llmBackend", "openai");
    for config in [json!({ "llmBackend": "other", "apiKey": "k" }), json!({ "baseUrl": "no url", "apiKey": "k" })] {
        let report = rig.try_import(config.to_string()).await.unwrap();
        assert_eq!((skipped(&report, "apiKey"), report.settings.unwrap().changes), (1, Vec::new()));
    }
}
