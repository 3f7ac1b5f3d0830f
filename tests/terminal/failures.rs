//! What goes wrong is named, with what to do about it, and nothing is lost.

use std::fs;

use reins_assistant::Backend;
use reins_testkit::{ModelServer, Step};

use crate::rig::{Rig, assert_says};

/// The same cause is given in plain text, as the JSON result, and by the doctor.
#[track_caller]
fn assert_fails(rig: &Rig, code: &str, words: &[&str]) {
    let plain = rig.run(&["-p", "Hello"]).exited(1);
    assert_eq!((plain.out.as_str(), plain.err.matches('✗').count()), ("", 1), "{plain:?}");
    assert_says(plain.err, words);
    let result = rig.json(1, &["-p", "Hello"]);
    assert_eq!([&result["type"], &result["status"], &result["error"]["code"]], ["result", "failed", code]);
    assert_says(rig.run(&["doctor"]).exited(1).out, words);
}

#[test]
fn a_wrong_key() {
    let rig = Rig::with_model(ModelServer::start(Backend::Anthropic, [Step::text("Hello again.")]));
    rig.model.require_key("the-right-key");
    assert_fails(&rig, "model_auth", &["key"]);
    let rig = rig.set("ASSISTANT_API_KEY", "the-right-key");
    assert_eq!(rig.run(&["retry"]).exited(0).out, "Hello again.\n");
}

#[test]
fn an_unreachable_server() {
    // Bound but not listening, so that nothing else can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let rig = Rig::new([]).set("ASSISTANT_BASE_URL", format!("http://{address}/v1"));
    assert_fails(&rig, "model_unavailable", &[&address]);
    assert_says(rig.run(&["show"]).out, &["› Hello"]);
}

#[test]
fn a_damaged_database() {
    let rig = Rig::new([Step::text("Hi.")]);
    rig.run(&["-p", "Hello"]).exited(0);
    let path = rig.home.data_dir().join("reins.db");
    let mut bytes = fs::read(&path).unwrap();
    bytes[..64].fill(0xAB);
    fs::write(&path, &bytes).unwrap();
    assert_fails(&rig, "damaged_store", &["damaged", "Restore reins.db"]);
    rig.pipe("Hello\n", &[]).exited(1);
    assert!(fs::read(&path).unwrap() == bytes);
}

#[test]
fn a_malformed_config() {
    let rig = Rig::new([]);
    let path = rig.home.data_dir().join("config.json");
    fs::write(&path, "{\n  \"enableWeb\": tru\n}").unwrap();
    assert_fails(&rig, "bad_settings", &["config.json is not valid", "line 3", "Correct it"]);
    rig.run(&["config", "set", "enableShell", "1"]).exited(1);
    assert_says(fs::read_to_string(path).unwrap(), &["tru\n"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk() {
    use crate::rig::{REINS, finish};

    const SCRIPT: &str = r#"
        mount -t tmpfs -o size=2m small "$ASSISTANT_DATA_DIR" && "$0" -p Before || exit 99
        cat /dev/zero > "$ASSISTANT_DATA_DIR/filler" 2> /dev/null
        "$0" -c -p During --json; echo "exit $?"
        rm "$ASSISTANT_DATA_DIR/filler"
        "$0" -c -p After
    "#;
    let rig = Rig::new([Step::text("One."), Step::text("Two.")]);
    let ran = finish(rig.program("unshare", &["-Urm", "sh", "-c", SCRIPT, REINS]).spawn().unwrap()).exited(0);
    assert_says(&ran.out, &[r#""code":"disk_full""#, "exit 1", "Two."]);
    assert_says(&ran.err, &["full", "Free some space"]);
    assert_says(rig.last_request().user_texts().join("\n"), &["Before", "After"]);

    let unwritable = fs::File::create("/dev/full").unwrap();
    assert_says(finish(rig.command(&["status"]).stdout(unwritable).spawn().unwrap()).exited(1).err, &["No space left"]);
}
