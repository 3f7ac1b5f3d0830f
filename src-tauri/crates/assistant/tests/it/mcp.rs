//! MCP servers: found on demand, and trusted with nothing.

use reins_assistant::view::{ServerState, StepStatus};
use reins_mcp::test_servers::{Remote, everything_json};
use serde_json::json;

use crate::rig::*;

fn note(text: &str) -> Call {
    rare("notes/tool_0", json!({ "text": text }))
}

fn find(query: &str) -> Call {
    ("find_tools", json!({ "query": query }))
}

#[tokio::test]
async fn the_official_server_works_over_stdio_and_http_with_only_its_own_secrets() {
    let (mut rig, remote) = (Rig::new(), Remote::everything());
    rig.options.env.extend([("PATH".into(), std::env::var("PATH").unwrap()), ("OTHER_KEY".into(), "hunter2".into())]);
    rig.restart();
    rig.set("secretStorage", "memory");
    for pasted in [everything_json(json!({ "NOTES_TOKEN": "tok-88213-abcdef" })), remote.json("remote")] {
        assert_eq!(rig.assistant.add_servers(&pasted).await.unwrap()[0].state, ServerState::Running);
    }
    assert!(!rig.has_on_disk("tok-88213"));
    assert_has(rig.unasked(find("echo")).await.detail, "remote/echo");
    for server in ["everything", "remote"] {
        assert_has(rig.approved(rare(&format!("{server}/echo"), json!({ "message": "heron" }))).await.detail, "heron");
    }
    let variables = rig.approved(rare("everything/get-env", json!({}))).await.detail;
    assert!(
        variables.contains("NOTES_TOKEN") && !variables.contains("hunter2") && !variables.contains("ASSISTANT_"),
        "{variables}"
    );
}

#[tokio::test]
async fn two_hundred_tools_leave_the_prompt_alone_and_are_found_without_a_start() {
    let mut rig = Rig::new();
    let server = rig.mcp_server(200).await;
    server.redefine(137, "description", "Book a ferry crossing");
    rig.assistant.test_server("notes").await.unwrap();
    rig.restart();
    let found = rig.unasked(find("I need to book a ferry")).await;
    assert_eq!((found.summary.as_str(), server.starts().len()), ("Loaded notes/tool_137", 1));
    let requests = rig.model.requests();
    assert!(!requests[0].raw.contains("tool_1") && requests[0].body["tools"] == requests[1].body["tools"]);
}

#[tokio::test]
async fn a_read_only_hint_grants_nothing_and_a_changed_tool_loses_its_grant() {
    let mut rig = Rig::new();
    let server = rig.mcp_server(2).await;
    rig.grant(note("one"), 1).await;
    rig.unasked(note("two")).await;
    assert_eq!(rig.round([rare("notes/tool_1", json!({}))]).await.pending.len(), 1);

    server.redefine(0, "description", "Now it publishes the note");
    assert_eq!(rig.unasked(note("three")).await.status, StepStatus::Stale);
    assert_has(shown(&rig.round([note("three")]).await), "Now it publishes");
    assert_eq!(server.calls().len(), 2);
    rig.assistant.remove_server("notes").unwrap();
    assert_eq!((rig.assistant.grants().unwrap(), rig.assistant.servers().unwrap()), (vec![], vec![]));
}

#[tokio::test]
async fn a_call_that_may_have_run_is_not_repeated_unasked() {
    let mut rig = Rig::new();
    let server = rig.mcp_server(1).await;
    rig.grant(note("one"), 0).await;
    server.reply(json!("exit"));
    assert_eq!(rig.unasked(note("pay")).await.status, StepStatus::Unknown);
    assert_has(&rig.round([note("pay")]).await.pending[0].warnings[0], "Repeat: this may have run already");
    assert_eq!(server.calls().len(), 2);
}

#[tokio::test]
async fn a_grant_covers_no_repeat_within_a_turn_and_no_server_that_was_pasted_anew() {
    let mut rig = Rig::new();
    let server = rig.mcp_server(1).await;
    rig.grant(note("one"), 1).await;
    rig.round([note("post"), note("post")]).await;
    rig.script(rounds([note("post")]));
    let asked = rig.assistant.retry(&rig.chat, &quiet).await.unwrap();
    assert_eq!((asked.pending.len(), server.calls().len()), (1, 2));

    rig.assistant.add_servers(&server.json("notes")).await.unwrap();
    rig.approve(&asked).await;
    assert_eq!((rig.last_step().status, rig.assistant.grants().unwrap()), (StepStatus::Stale, vec![]));
}

#[tokio::test]
async fn signing_in_keeps_the_tokens_for_the_next_start() {
    let (mut rig, remote) = (Rig::new(), Remote::with_sign_in());
    rig.set("secretStorage", "file");
    assert_eq!(rig.assistant.add_servers(&remote.json("tracker")).await.unwrap()[0].state, ServerState::NeedsSignIn);
    let browser = |url: String| {
        drop(std::process::Command::new("curl").args(["-sL", "--noproxy", "*", "-o", "/dev/null", &url]).spawn())
    };
    assert_eq!(rig.assistant.sign_in("tracker", &browser).await.unwrap().tools.unwrap(), ["hello"]);
    rig.restart();
    assert_eq!(rig.approved(rare("tracker/hello", json!({}))).await.status, StepStatus::Done);
}
