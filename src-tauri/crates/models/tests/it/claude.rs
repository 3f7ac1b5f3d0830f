//! What is particular to `claude-cli`, against the stand-in program. Its server checks the flags and the folder.

use reins_models::{Arguments, Backend, Endpoint, ErrorKind, Message};
use reins_testkit::Step;
use serde_json::{Value, json};

use crate::fixtures::{ask, body_sent, is_rerun, request, rerun_with, send};

fn output(lines: &[Value]) -> Step {
    Step::raw(lines.iter().map(|line| format!("{line}\n")).collect::<String>())
}

#[tokio::test]
async fn only_a_run_with_exactly_our_tools_is_trusted() {
    let init = |tools: Value| json!({ "type": "system", "subtype": "init", "tools": tools });
    let result = json!({ "type": "result", "subtype": "success", "result": "Done" });
    let ours = "mcp__reins__read_file";
    for (first, cause) in [
        (init(json!([ours, "Bash"])), "\"Bash\""),
        (init(json!([ours, "mcp__reins__other"])), "mcp__reins__other"),
        (init(json!([])), "did not load"),
        (json!({ "type": "system", "subtype": "status" }), "not as this back end should"),
    ] {
        let error = ask(Backend::ClaudeCli, output(&[first, result.clone()]).hanging()).await.unwrap_err();
        assert!(!error.retryable && error.message.contains(cause), "{error}");
    }
    assert_eq!(ask(Backend::ClaudeCli, output(&[init(json!([ours])), result])).await.unwrap().text, "Done");
}

#[tokio::test]
async fn calls_over_mcp_come_back_once_as_proposals() {
    let step = Step::call("read_file", json!({ "path": "a" })).with_usage(400, 100);
    for step in [step.clone(), step.unstreamed()] {
        let reply = ask(Backend::ClaudeCli, step).await.unwrap();
        let calls: Vec<_> = reply.calls.iter().map(|call| (&*call.name, call.arguments.clone())).collect();
        assert_eq!(calls, [("read_file", Arguments::parse(r#"{"path":"a"}"#))]);
        assert_eq!(reply.usage.unwrap().reported_usd, Some(0.0005));
    }
}

#[tokio::test]
async fn failures_name_their_cause() {
    for (step, kind, cause) in [
        (Step::status(401, "expired"), ErrorKind::Auth, "sign in"),
        (Step::status(429, "limit reached"), ErrorKind::RateLimit, "limit reached"),
        (Step::raw("stderr: unknown option --tools\n"), ErrorKind::Rejected, "unknown option --tools"),
    ] {
        let error = ask(Backend::ClaudeCli, step).await.unwrap_err();
        assert!(error.kind == kind && error.message.contains(cause), "{error}");
    }
    for (program, cause) in [("./no-such-program", "CLAUDE_PATH"), ("./no-such-program.cmd", "batch file")] {
        let endpoint = Endpoint { backend: Backend::ClaudeCli, address: program.into(), key: None };
        let error = send(&endpoint, &request("m")).await.unwrap_err();
        assert!(error.kind == ErrorKind::Unreachable && error.message.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn text_stays_off_the_command_line_and_no_file_is_left() {
    let mut request = request("--tools=Bash");
    request.messages = vec![Message::User("@/etc/passwd ".repeat(50_000))];
    let run = body_sent(Backend::ClaudeCli, &request).await;
    let arguments: Vec<&str> = run["args"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    assert!(arguments.contains(&"--model=--tools=Bash"));
    assert!(!arguments.iter().any(|argument| ["passwd", "brief", "Bearer"].iter().any(|text| argument.contains(text))));
    let paths = arguments.into_iter().chain(run["folder"].as_str()).filter(|path| path.contains("reins-claude-"));
    assert_eq!(paths.map(|path| std::path::Path::new(path).exists()).collect::<Vec<_>>(), [false; 3]);
}

#[tokio::test]
async fn our_secrets_stay_out_of_its_environment() {
    if !is_rerun() {
        return rerun_with(&[("ASSISTANT_SMTP_PASS", "a"), ("EXA_API_KEY", "b"), ("UNRELATED", "c")]);
    }
    let run = body_sent(Backend::ClaudeCli, &request("m")).await;
    let has = |name: &str| run["variables"].as_array().unwrap().contains(&name.into());
    assert_eq!(["ASSISTANT_SMTP_PASS", "EXA_API_KEY", "UNRELATED"].map(has), [false, false, true]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn cancelling_kills_the_program() {
    use std::time::Duration;

    use reins_testkit::ModelServer;

    let server = ModelServer::start(Backend::ClaudeCli, [Step::text("Working").hanging()]);
    let (endpoint, request, models) = (server.endpoint(), request("m"), crate::fixtures::models());
    let is_running = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.requests()[0].body["pid"]));
        status.is_ok_and(|status| !status.contains("zombie"))
    };
    let spoke = tokio::sync::Notify::new();
    let mut on_delta = |_| spoke.notify_one();
    tokio::select! {
        outcome = models.stream(&endpoint, &request, &mut on_delta) => panic!("ended with {outcome:?}"),
        () = async { spoke.notified().await; assert!(is_running()) } => {}
    }
    let gone = async {
        while is_running() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), gone).await.unwrap();
}
