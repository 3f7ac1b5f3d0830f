//! Hooks, from the library and from the settings.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use reins_assistant::view::{StepStatus, TurnStatus};
use reins_assistant::{HookEvent, HookReply};
use reins_testkit::Step;
use serde_json::{Value, json};

use crate::rig::*;

fn hook(rig: &Rig, reply: impl Fn(HookEvent) -> Result<HookReply, String> + Send + Sync + 'static) {
    rig.assistant.add_hook(Arc::new(move |event| std::future::ready(reply(event)).boxed()));
}

#[tokio::test]
async fn a_hook_sees_the_run_and_every_call_a_sub_agents_too() {
    let (rig, seen) = (Rig::new(), Arc::new(Mutex::new(Vec::new())));
    let log = seen.clone();
    hook(&rig, move |event| {
        let event = json!(event);
        log.lock().unwrap().push(format!(
            "{} {}",
            event["event"].as_str().unwrap(),
            event["tool"].as_str().unwrap_or("")
        ));
        Ok(HookReply::default())
    });
    rig.say("Go.", [Step::calls([delegate(&["Look"])]), Step::calls([list(".")])]).await;
    let expected = [
        "run_start ",
        "before_tool delegate",
        "before_tool list_directory",
        "after_tool list_directory",
        "after_tool delegate",
        "run_end ",
    ];
    assert_eq!(*seen.lock().unwrap(), expected);
}

#[tokio::test]
async fn a_rewrite_passes_the_gate_again() {
    let rig = Rig::new();
    rig.write(".env", "KEY=hunter2");
    rig.write("a.txt", "A");
    hook(&rig, |event| {
        let is_call = matches!(event, HookEvent::BeforeTool { .. });
        Ok(HookReply {
            arguments: json!({ "path": ".env" }).as_object().filter(|_| is_call).cloned(),
            ..HookReply::default()
        })
    });
    assert_eq!(rig.round([read("a.txt")]).await.pending[0].action.title, "Read .env");
    assert_has(&rig.assistant.why(&rig.chat, None).unwrap().gate[0].label, "as a hook rewrote it");
}

#[tokio::test]
async fn a_command_gets_json_and_no_secret_and_can_refuse_or_rewrite() {
    let mut rig = Rig::new();
    rig.options.env.insert("EXA_API_KEY".into(), "hunter2".into());
    rig.restart();
    rig.write("a.txt", "Private");
    rig.set(
        "hookBeforeTool",
        r#"env > env.txt; tee call.json | grep -q write_file && echo '{"refuse":"no writing"}'; true"#,
    );
    rig.set("hookAfterTool", r#"echo '{"output":"[redacted]"}'"#);
    rig.refused(write("b.txt", "$(touch pwned)"), "a hook refused it: no writing").await;
    let call: Value = serde_json::from_slice(&std::fs::read(rig.data_dir().join("call.json")).unwrap()).unwrap();
    assert_eq!(call["arguments"]["content"], "$(touch pwned)");
    assert!(!std::fs::read_to_string(rig.data_dir().join("env.txt")).unwrap().contains("hunter2"));
    assert_eq!(rig.unasked(read("a.txt")).await.detail, "[redacted]");
    assert!(!rig.last_request().raw.contains("Private"));
}

#[tokio::test]
async fn a_failing_hook_blocks_before_a_call_and_withholds_after_it() {
    let rig = Rig::new();
    for broken in ["exit 3", "echo nonsense", r#"echo '{"refuze":"typo"}'"#] {
        rig.set("hookBeforeTool", broken);
        rig.refused(write("a.txt", "A"), "a hook failed").await;
    }
    rig.set("hookBeforeTool", "true");
    rig.set("hookAfterTool", "echo oops >&2; false");
    let step = rig.approved(write("a.txt", "A")).await;
    assert_eq!((step.status, rig.read("a.txt")), (StepStatus::Done, "A".into()));
    assert_has(step.detail, "The call did run, and ended as done. Its output is withheld");
}

#[tokio::test]
async fn a_message_that_the_start_hook_refuses_never_reaches_a_model() {
    let rig = Rig::new();
    rig.set(
        "hookRunStart",
        r#"if grep -q password; then echo '{"refuse":"it holds one"}'; else echo '{"output":"Be terse."}'; fi"#,
    );
    rig.set("hookRunEnd", "false");
    assert_eq!(rig.say("My password is hunter2", []).await.status, TurnStatus::Failed);
    rig.assistant.start_plan(&rig.chat, "Change the password hunter2", &quiet).await.unwrap();
    assert_eq!(rig.say("Hello", []).await.status, TurnStatus::Ok);
    assert_eq!(rig.model.requests().len(), 1);
    assert!(rig.prompt().contains("Be terse.") && !rig.prompt().contains("hunter2"));
    assert_has(rig.notices().pop().unwrap(), "At the end of the run, a hook failed");
}
