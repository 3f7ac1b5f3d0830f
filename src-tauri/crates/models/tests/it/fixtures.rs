//! The requests and calls that the suites share.

use std::path::Path;

use reins_models::{Backend, Delta, Endpoint, Message, ModelError, Models, Reply, Request, ToolResult, ToolSpec};
use reins_testkit::{ModelServer, Step};
use serde_json::json;

pub const HTTP: [Backend; 4] = [Backend::Anthropic, Backend::OpenaiCompatible, Backend::Openrouter, Backend::Gemini];

pub fn models() -> Models {
    Models::new(Path::new("no-such-folder"))
}

pub fn request(model: &str) -> Request {
    let parameters = json!({ "type": "object", "properties": { "path": { "type": "string" } } });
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
