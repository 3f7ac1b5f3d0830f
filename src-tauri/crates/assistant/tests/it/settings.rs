//! Precedence, validation and pinning.

use std::fs;

use reins_assistant::view::SettingView;
use reins_assistant::{Assistant, ProblemCode};

use crate::rig::*;

fn shown(rig: &Rig, key: &str) -> SettingView {
    rig.assistant.settings().unwrap().settings.into_iter().find(|setting| setting.key == key).unwrap()
}

#[test]
fn the_environment_beats_the_file_which_beats_the_default() {
    let mut rig = Rig::new();
    assert_eq!(shown(&rig, "shellTimeoutMs").value, "30000");
    rig.set("shellTimeoutMs", "5");
    rig.set("enableShell", "1");
    rig.options.env.insert("ASSISTANT_ENABLE_SHELL".into(), "0".into());
    rig.restart();
    let pinned = shown(&rig, "enableShell");
    assert_eq!((&*pinned.value, pinned.pinned_by.as_deref()), ("false", Some("ASSISTANT_ENABLE_SHELL")));
    assert_eq!(shown(&rig, "shellTimeoutMs").value, "5");
    assert_has(rig.assistant.set_setting("enableShell", "true").unwrap_err().message, "pinned by ASSISTANT_ENABLE");

    rig.options.env.remove("ASSISTANT_ENABLE_SHELL");
    rig.restart();
    rig.set("shellTimeoutMs", "");
    assert_eq!([shown(&rig, "enableShell").value, shown(&rig, "shellTimeoutMs").value], ["true", "30000"]);
    rig.assistant.reset_settings().unwrap();
    assert!(shown(&rig, "enableShell").is_default);
}

#[test]
fn a_bad_value_is_refused_wherever_it_comes_from() {
    let mut rig = Rig::new();
    let config = rig.data_dir().join("config.json");
    for (key, value, advice) in [
        ("enableWeb", "yes", "true, false, 1 or 0"),
        ("enableWbe", "true", "Did you mean enableWeb?"),
        ("smtpPort", "70000", "1 to 65535"),
        ("searxngUrl", "ftp://example.com", "http or https"),
        ("webPrivateHosts", "localhost", "with ports"),
        ("shellNetworkAllowlist", "*.example.com", "host names"),
        ("emailProvider", "pigeon", "smtp, resend"),
    ] {
        assert_has(rig.assistant.set_setting(key, value).unwrap_err().message, advice);
        assert!(!config.exists());
        fs::write(&config, serde_json::json!({ key: value }).to_string()).unwrap();
        let problem = Assistant::open(&rig.options).err().unwrap();
        assert_has(&problem.message, advice);
        assert_has(&problem.message, "config.json");
        fs::remove_file(&config).unwrap();
    }
    assert_has(rig.assistant.set_setting("searchBackend", "brave").unwrap_err().message, "braveApiKey");
    rig.options.env.insert("ASSISTANT_DANGEROUSLY_SKIP_PERMISSIONS".into(), "no".into());
    assert_eq!(Assistant::open(&rig.options).err().unwrap().code, ProblemCode::BadSettings);
}

#[tokio::test]
async fn a_message_outlasts_a_broken_settings_file() {
    let rig = Rig::new();
    fs::write(rig.data_dir().join("config.json"), "{ \"enableWeb\": tru").unwrap();
    assert_has(rig.say("Keep this", []).await.error.unwrap().message, "line 1");
    rig.assistant.reset_settings().unwrap();
    assert_eq!(rig.assistant.retry(&rig.chat, &quiet).await.unwrap().reply, "Done.");
    assert_has(&rig.last_request().user_texts()[0], "Keep this");
}

#[test]
fn a_secret_is_masked_and_never_in_the_settings_file() {
    let mut rig = Rig::new();
    let config = rig.data_dir().join("config.json");
    for (storage, outlasts_a_restart) in [("memory", false), ("file", true)] {
        rig.set("secretStorage", storage);
        rig.set("exaApiKey", "heron-4417");
        assert!(!format!("{:?}{}", rig.assistant.settings(), fs::read_to_string(&config).unwrap()).contains("heron"));
        rig.restart();
        assert_eq!(shown(&rig, "exaApiKey").is_default, !outlasts_a_restart);
    }
    fs::write(&config, r#"{ "exaApiKey": "heron-4417" }"#).unwrap();
    let message = Assistant::open(&rig.options).err().unwrap().message;
    assert!(message.contains("exaApiKey") && !message.contains("heron"), "{message}");
}
