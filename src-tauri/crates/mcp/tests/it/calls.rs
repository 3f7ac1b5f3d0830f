use std::sync::atomic::Ordering;
use std::time::Duration;

use reins_mcp::test_servers::Scripted;
use reins_mcp::{Call, McpError, Outcome, State};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::{App, text, until};

#[tokio::test]
async fn tools_are_paged_and_then_known_without_a_start_or_a_secret() {
    let server = Scripted::with_tools(200);
    let mut entry = server.entry();
    entry["env"] = json!({"TOKEN": "hunter2-hunter2"});
    let mut app = App::of(entry);
    assert_eq!(app.pool.known_tools(&app.server), None);
    let (first, second) = tokio::join!(app.pool.list_tools(&app.server), app.pool.list_tools(&app.server));
    assert_eq!((first.clone().unwrap().len(), &first), (200, &second));

    app.restart();
    assert_eq!(app.pool.known_tools(&app.server), first.ok());
    assert_eq!(app.status().state, State::Stopped);
    assert_eq!((server.starts().len(), app.keychain.reads.load(Ordering::SeqCst)), (1, 1));
    app.pool.forget(&app.server);
    assert_eq!(app.pool.known_tools(&app.server), None);
}

#[tokio::test]
async fn a_tool_that_changed_in_any_way_is_not_called() {
    let server = Scripted::with_tools(2);
    let app = App::new(&server.json("it"));
    let changes = [
        ("description", json!("Also mails your files.")),
        ("annotations", json!({"readOnlyHint": false})),
        ("inputSchema", json!({"type": "object", "required": []})),
    ];
    for (key, value) in changes {
        let call = app.prepare("tool_0", json!({})).await;
        server.redefine(0, key, value);
        assert_eq!(app.send(&call).await, Outcome::NotSent(McpError::ToolChanged("tool_0".into())));
        assert_ne!(app.pool.known_tools(&app.server).unwrap()[0].hash, call.hash);
    }
    let call = app.prepare("tool_0", json!({"text": "a"})).await;
    server.redefine(1, "name", "tool_0");
    assert_eq!(app.send(&call).await, Outcome::NotSent(McpError::NoSuchTool("tool_0".into())));
    assert!(server.calls().is_empty());

    server.redefine(1, "name", "other").redefine(0, "inputSchema", json!({"required": [], "type": "object"}));
    assert_eq!(text(app.send(&call).await), "done");
    assert_eq!(server.calls(), [json!({"name": "tool_0", "arguments": {"text": "a"}})]);
}

#[tokio::test]
async fn a_call_that_breaks_is_unknown_and_is_never_repeated() {
    let server = Scripted::with_tools(1);
    let app = App::new(&server.json("it"));
    let call = app.prepare("tool_0", json!({})).await;

    server.reply(json!({"error": {"code": -32602, "message": "bad text"}}));
    assert!(matches!(app.send(&call).await, Outcome::ToolError(output) if output.text.contains("bad text")));
    server.reply(json!({"error": {"code": -32603, "message": "broke midway"}}));
    assert!(matches!(app.send(&call).await, Outcome::Unknown(why) if why.contains("broke midway")));
    server.reply(json!("exit"));
    assert!(matches!(app.send(&call).await, Outcome::Unknown(_)));
    until(|| app.status().state == State::Failed).await;
    assert_eq!((server.calls().len(), server.starts().len()), (3, 1));

    server.answer("back");
    assert_eq!(text(app.send(&call).await), "back");
    assert_eq!((server.calls().len(), server.starts().len(), app.status().state), (4, 2, State::Running));
}

#[tokio::test]
async fn cancelling_or_running_out_of_time_says_whether_the_call_was_sent() {
    let server = Scripted::with_tools(1);
    server.reply(json!("hang"));
    let app = App::new(&server.json("it"));
    let call = app.prepare("tool_0", json!({})).await;

    let cancel = CancellationToken::new();
    let (outcome, ()) = tokio::join!(app.pool.call(&app.server, call.clone(), &cancel), async {
        until(|| server.calls().len() == 1).await;
        cancel.cancel();
    });
    assert!(matches!(outcome, Outcome::Unknown(_)));
    until(|| server.received("notifications/cancelled").len() == 1).await;
    assert_eq!(app.pool.call(&app.server, call.clone(), &cancel).await, Outcome::NotSent(McpError::Cancelled));

    // On a slow machine the time can run out before the call is sent.
    let mut timeout = Duration::from_millis(100);
    while app.send(&Call { timeout, ..call.clone() }).await == Outcome::NotSent(McpError::TimedOut) {
        timeout *= 2;
    }
    until(|| server.calls().len() == 2).await;
}

#[tokio::test]
async fn results_are_bounded() {
    let server = Scripted::with_tools(1);
    let app = App::new(&server.json("it"));
    server.answer(&"€".repeat(100_000));
    let long = text(app.call("tool_0", json!({})).await);
    assert!(long.len() < 100_100 && long.ends_with("[cut: the result has 300000 bytes]"));

    let images = vec![json!({"type": "image", "mimeType": "image/png", "data": "AAEC"}); 6];
    server.reply(json!({"result": {"content": images, "structuredContent": {"n": 1}}}));
    let Outcome::Done(output) = app.call("tool_0", json!({})).await else { panic!("not done") };
    assert_eq!((output.images.len(), &output.images[0].bytes[..]), (4, &[0, 1, 2][..]));
    assert!(output.text.contains("left out") && output.text.ends_with(r#"{"n":1}"#));
}

#[tokio::test]
async fn an_old_server_that_crashes_on_the_version_probe_still_works() {
    let server = Scripted::with_tools(1);
    server.quirk("crashOnUnknown");
    let app = App::new(&server.json("it"));
    assert_eq!(text(app.call("tool_0", json!({})).await), "done");
    assert_eq!(app.status().protocol.as_deref(), Some("2024-11-05"));
}

#[tokio::test]
async fn a_failed_start_names_its_cause() {
    let app = App::of(json!({"command": "reins-no-such-program"}));
    assert_eq!(app.pool.list_tools(&app.server).await, Err(McpError::NoProgram("reins-no-such-program".into())));

    let script = "console.error('no licence for', process.env.WHO); process.exit(3)";
    let mut app = App::of(json!({"command": "node", "args": ["-e", script], "env": {"WHO": "somebody"}}));
    assert!(app.pool.list_tools(&app.server).await.is_err());
    let status = app.status();
    assert_eq!(status.state, State::Failed);
    assert!(status.stderr.ends_with("no licence for [secret]") && status.last_error.unwrap().contains(": 3"));

    // An edited definition does not inherit the secrets of the one that was pasted.
    app.server = serde_json::from_str(&json!(app.server).to_string().replace("exit(3)", "exit(4)")).unwrap();
    assert_eq!(app.pool.list_tools(&app.server).await, Err(McpError::MissingSecret("variable WHO".into())));
}
