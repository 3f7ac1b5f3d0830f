//! The requests and calls that the suites share.

use std::path::Path;

use reins_models::{Backend, Delta, Endpoint, Message, ModelError, Models, Reply, Request, ToolResult, ToolSpec};
use reins_testkit::{ModelServer, Step};
use serde_json::{Value, json};

pub const HTTP: [Backend; 7] = [
    Backend::Anthropic,
    Backend::OpenaiCompatible,
    Backend::Openai,
    Backend::Openrouter,
    Backend::Gemini,
    Backend::Ollama,
    Backend::Proxy,
];

pub fn every_backend() -> impl Iterator<Item = Backend> {
    HTTP.into_iter().chain([Backend::ClaudeCli])
}

pub fn models() -> Models {
    Models::new(Path::new("no-such-folder"))
}

pub fn request(model: &str) -> Request {
    let parameters =
        json!({ "type": "object", "properties": { "path": { "type": "string" }, "lines": { "type": "array" } } });
    Request {
        model: model.into(),
        system: "Be brief.".into(),
        tools: vec![ToolSpec { name: "read_file".into(), description: "Reads a file.".into(), parameters }],
        messages: vec![Message::User("Hello".into())],
        max_output_tokens: None,
    }
}

pub async fn send(endpoint: &Endpoint, request: &Request) -> Result<Reply, ModelError> {
    models().stream(endpoint, request, &mut |_| {}).await
}

/// One question, answered by one step. Checks that the deltas add up to the reply.
pub async fn ask(backend: Backend, step: Step) -> Result<Reply, ModelError> {
    let server = ModelServer::start(backend, [step]);
    let (mut text, mut thinking) = (String::new(), String::new());
    let mut on_delta = |delta| match delta {
        Delta::Text(piece) => text.push_str(&piece),
        Delta::Thinking(piece) => thinking.push_str(&piece),
    };
    let outcome = models().stream(&server.endpoint(), &request(server.model()), &mut on_delta).await;
    assert_eq!(server.violations(), [""; 0], "{backend:?}");
    outcome.inspect(|reply| assert_eq!((&reply.text, &reply.thinking), (&text, &thinking), "{backend:?}"))
}

/// Appends a reply, and then its results or a new question.
pub fn go_on(request: &mut Request, reply: Reply) {
    let result = |call: &reins_models::ToolCall| ToolResult {
        call_id: call.id.clone(),
        name: call.name.clone(),
        content: "contents".into(),
        is_error: false,
    };
    let results: Vec<ToolResult> = reply.calls.iter().map(result).collect();
    request.messages.push(Message::Assistant { text: reply.text, calls: reply.calls, native: reply.native });
    request.messages.push(if results.is_empty() {
        Message::User("More".into())
    } else {
        Message::ToolResults(results)
    });
}

pub fn sse(events: impl IntoIterator<Item = Value>) -> Step {
    Step::raw(events.into_iter().map(|event| format!("data: {event}\n\n")).collect::<String>()).chunked(1)
}

/// The body that a back end receives for this request.
pub async fn body_sent(backend: Backend, request: &Request) -> Value {
    let server = ModelServer::start(backend, [Step::text("Ok")]);
    send(&server.endpoint(), request).await.unwrap();
    server.requests().remove(0).body
}

/// Runs the calling test again in a process with these variables, since a test cannot safely set its own.
pub fn rerun_with(variables: &[(&str, &str)]) {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_dir", "ssl_cert_file"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command.args(["--exact", std::thread::current().name().unwrap()]).env(RERUN, "1").envs(variables.iter().copied());
    let report = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
}

const RERUN: &str = "REINS_TEST_RERUN";

pub fn is_rerun() -> bool {
    std::env::var_os(RERUN).is_some()
}
