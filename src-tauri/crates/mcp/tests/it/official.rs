use reins_mcp::test_servers::{Remote, everything_json, modern_json};
use reins_mcp::{Outcome, State};
use serde_json::json;

use crate::{App, text};

async fn use_everything(app: &App) {
    assert_eq!(text(app.call("echo", json!({"message": "héllo\n\"there\""})).await), "Echo: héllo\n\"there\"");
    assert_eq!(text(app.call("get-sum", json!({"a": 2, "b": 40})).await), "The sum of 2 and 40 is 42.");
    assert!(matches!(app.call("get-sum", json!({"a": "two"})).await, Outcome::ToolError(_)));
    let Outcome::Done(picture) = app.call("get-tiny-image", json!({})).await else { panic!("no image") };
    assert!(picture.images[0].bytes.starts_with(b"\x89PNG") && picture.text.contains("[image 1]"));
    assert!(text(app.call("get-resource-links", json!({"count": 1})).await).contains("[link: "));
    let status = app.status();
    assert_eq!((status.state, status.protocol.as_deref()), (State::Running, Some("2025-11-25")));
    assert!(status.tools.unwrap().contains(&"echo".to_owned()));
}

#[tokio::test]
async fn server_everything_works_over_stdio_and_cannot_show_its_key() {
    let app = App::new(&everything_json(json!({"API_KEY": "hunter2-hunter2", "REGION": "eu-west-1"})));
    use_everything(&app).await;
    let variables = text(app.call("get-env", json!({})).await);
    assert!(variables.contains(r#""API_KEY": "[secret]""#) && variables.contains("eu-west-1"), "{variables}");
}

#[tokio::test]
async fn server_everything_works_over_http_and_its_death_ends_a_call() {
    let server = Remote::everything();
    let app = App::new(&server.json("everything"));
    use_everything(&app).await;

    let call = app.prepare("trigger-long-running-operation", json!({"duration": 600, "steps": 1})).await;
    let (outcome, ()) = tokio::join!(app.send(&call), async move {
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        drop(server);
    });
    // On a slow machine the server can be gone before the call is sent.
    let was_noticed = matches!(&outcome, Outcome::Unknown(why) if !why.starts_with("no answer"));
    assert!(was_noticed || matches!(outcome, Outcome::NotSent(_)), "{outcome:?}");
}

#[tokio::test]
async fn a_server_without_a_handshake_works_over_stdio_and_http() {
    let server = Remote::modern();
    for pasted in [modern_json(), server.json("modern")] {
        let app = App::new(&pasted);
        assert_eq!(text(app.call("hello", json!({})).await), "Hello.");
        assert_eq!(app.status().protocol.as_deref(), Some("2026-07-28"));
    }
}
