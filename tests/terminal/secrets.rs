//! Secrets with a real keychain and with none. They reach their server, and no file but the one that was chosen.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use reins_testkit::Step;

use crate::pty::Terminal;
use crate::rig::{REINS, Rig, assert_says, finish};

const KEY: &str = "sk-very-private-0451";

fn needing_a_key() -> Rig {
    let rig = Rig::new([Step::text("Let in.")]).unset(&["ASSISTANT_API_KEY"]);
    rig.model.require_key(KEY);
    rig
}

fn mode(rig: &Rig, file: &str) -> u32 {
    fs::metadata(rig.home.data_dir().join(file)).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_real_keychain_keeps_the_key_between_runs() {
    const SCRIPT: &str = r#"
        printf password | gnome-keyring-daemon --foreground --unlock --components=secrets > /dev/null &
        trap "kill $!" EXIT
        until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner \
            string:org.freedesktop.secrets > /dev/null 2>&1; do kill -0 $! || exit 99; sleep 0.02; done
        set -e
        echo "$1" | "$0" config set apiKey
        "$0" -p Hello; "$0" export; "$0" config; "$0" config --json; "$0" doctor
    "#;
    let rig = needing_a_key();
    let runtime = rig.home.home().display().to_string();
    let rig = rig.set("XDG_RUNTIME_DIR", runtime);
    let ran =
        finish(rig.program("dbus-run-session", &["--", "sh", "-c", SCRIPT, REINS, KEY]).spawn().unwrap()).exited(0);
    assert_says(&ran.out, &["Let in.", "••••••••", "The system keychain works"]);
    assert!(!ran.out.contains(KEY) && !ran.err.contains(KEY));
    assert_eq!(rig.files_holding(KEY), [""; 0]);
    assert_says(rig.run(&["-p", "And without it?"]).exited(1).err, &["keychain cannot be used"]);
}

#[test]
fn without_a_keychain_a_script_is_told_its_choices() {
    let rig = needing_a_key();
    assert_says(rig.run(&["doctor"]).out, &["! Secrets", "keychain cannot be used"]);
    let refused = rig.pipe(KEY, &["config", "set", "apiKey"]).exited(1);
    assert_says(refused.err, &["secretStorage", "environment", "memory", "file"]);
    rig.run(&["config", "set", "secretStorage", "memory"]).exited(0);
    assert_says(rig.pipe(KEY, &["config", "set", "apiKey"]).exited(2).err, &["would be gone"]);
    assert_eq!(rig.files_holding(KEY), [""; 0]);

    rig.run(&["config", "set", "secretStorage", "file"]).exited(0);
    assert!(!rig.run(&["config", "set", "apiKey", KEY, "--json"]).exited(0).out.contains(KEY));
    assert_says(rig.pipe("\n", &["config", "set", "apiKey"]).exited(2).err, &["unchanged"]);
    assert_eq!(rig.run(&["-p", "Hello"]).exited(0).out, "Let in.\n");
    rig.run(&["export"]).exited(0);
    assert_eq!((rig.files_holding(KEY), mode(&rig, "secrets.json")), (vec!["secrets.json".to_owned()], 0o600));
}

#[test]
fn in_a_chat_a_secret_is_not_echoed_or_put_in_the_history() {
    let rig = needing_a_key().set("ASSISTANT_MODEL_PRICES", "scripted=1/1");
    let chat = Terminal::chat(&rig);
    chat.enters("/config set apiKey").asks("? apiKey").enters(KEY);
    chat.sees("2  Memory").asks("? Keep secrets in").enters("2");
    chat.asks("? This key can spend money").enters("y").sees("✓ Capped at $20 a month");
    assert_eq!(rig.json(0, &["budget"])["limits"][0]["key"], "monthlyCostLimitUsd");
    chat.prompt().enters("Hello").sees("Let in.").prompt();
    assert!(!chat.bytes().contains(KEY));

    for line in ["/config set apiKey", " /config set openai.apiKey", "/config set apikey", "/confg set apiKey"] {
        chat.enters(&format!("{line} {KEY}")).prompt();
    }
    assert_eq!(rig.files_holding(KEY), [""; 0]);
    assert!(rig.files_holding("Hello").contains(&"history".to_owned()));
    assert_eq!((mode(&rig, "history"), rig.model.requests().len()), (0o600, 1));
}
