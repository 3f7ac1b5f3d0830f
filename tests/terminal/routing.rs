//! Auto, and the ways to steer it.

use reins_assistant::Backend;
use reins_testkit::{ModelServer, Step};

use crate::rig::{Rig, assert_says};

fn with_two_models() -> Rig {
    let rig = Rig::with_model(ModelServer::responding(Backend::Anthropic, |_| Step::text("Hello.")));
    rig.set("ASSISTANT_MODEL", "small")
        .set("ASSISTANT_AUTO_MODELS", "anthropic/small, anthropic/large")
        .set("ASSISTANT_MODEL_PRICES", "small=1/5, large=15/75")
}

#[test]
fn only_a_model_that_the_user_did_not_pick_is_explained() {
    let rig = with_two_models();
    assert!(!rig.pipe("Hello\n", &[]).exited(0).out.contains("Why "));
    let shown = rig.pipe("/model auto\nHello\n", &[]).exited(0).out;
    let chosen = rig.last_request().body["model"].as_str().unwrap().to_owned();
    assert!(["small", "large"].contains(&chosen.as_str()), "{chosen}");
    assert_says(shown, &["uses Auto", &format!("Why {chosen}: ")]);
}

#[test]
fn a_reply_is_rated_and_a_stronger_model_tried() {
    let rig = with_two_models();
    rig.run(&["-p", "Hello"]).exited(0);
    let rating = || rig.json(0, &["show"])["entries"][1]["rating"].clone();
    assert_says(rig.run(&["rate", "down"]).exited(0).err, &["reins retry --stronger"]);
    assert_eq!(rating(), "down");
    rig.run(&["rate", "clear"]).exited(0);
    assert!(rating().is_null());

    let again = rig.run(&["retry", "--stronger"]).exited(0);
    assert_eq!((again.out.as_str(), rig.last_request().body["model"].as_str()), ("Hello.\n", Some("large")));
    assert_says(again.err, &["Why large: It is stronger than small."]);
    assert_says(rig.run(&["retry", "--stronger"]).exited(1).err, &["stronger than large"]);
}

#[test]
fn a_local_conversation_reaches_no_provider() {
    let rig = with_two_models();
    let ran = rig.pipe("/local\n/status\nHello\n", &[]).exited(1);
    assert_says(ran.out, &["Local  ", "runs elsewhere"]);
    assert!(rig.model.requests().is_empty());
    assert_eq!(rig.json(0, &["local", "off"])["localOnly"], false);
    assert_eq!(rig.run(&["retry"]).exited(0).out, "Hello.\n");
}
