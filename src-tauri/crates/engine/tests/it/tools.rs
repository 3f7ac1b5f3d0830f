use reins_models::{Arguments, Message, Request, Stop, ToolCall, ToolResult, ToolSpec};
use serde_json::json;

use crate::Rig;
use crate::templates::{HERMES, XML, with_calls};

fn weather(name: &str, parameters: serde_json::Value) -> Vec<ToolSpec> {
    vec![ToolSpec { name: name.into(), description: "The weather in a city".into(), parameters }]
}

/// A model this small calls a tool only after it has seen examples.
fn after_examples(rig: &Rig) -> Request {
    let mut request = rig.ask("", 60);
    request.messages.clear();
    for city in ["Oslo", "Lima"] {
        let (id, name) = (city.to_owned(), "get_weather".to_owned());
        let arguments = Arguments::parse(&json!({"city": city}).to_string());
        let calls = vec![ToolCall { id: id.clone(), name: name.clone(), arguments }];
        request.messages.extend([
            Message::User(format!("Weather in {city}?")),
            Message::Assistant { text: String::new(), calls, native: None },
            Message::ToolResults(vec![ToolResult { call_id: id, name, content: "Rain".into(), is_error: false }]),
        ]);
    }
    request.messages.push(Message::User("Weather in Paris?".into()));
    request.tools = weather(
        "get_weather",
        json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}),
    );
    request
}

async fn calls_are_read_constrained_and_never_completed(pattern: &str) {
    let rig = Rig::new(&[]).with_template(&with_calls(pattern));
    assert!(rig.engine.describe(&rig.model).await.unwrap().supports_tools);
    let request = after_examples(&rig);
    let reply = rig.reply(&request).await;
    assert_eq!((&reply.text[..], reply.stop, reply.calls.len()), ("", Stop::Finished, 1), "{reply:?}");
    assert_eq!(reply.calls[0].name, "get_weather");
    assert_eq!(reply.calls[0].arguments, Arguments::parse(r#"{"city": "Paris"}"#));

    let too_few = Some(reply.usage.unwrap().output_tokens - 10);
    let cut = rig.reply(&Request { max_output_tokens: too_few, ..request.clone() }).await;
    assert_eq!((&cut.text[..], cut.stop, &cut.calls[0].name[..]), ("", Stop::OutputLimit, "get_weather"));
    assert!(matches!(cut.calls[0].arguments, Arguments::Unreadable(_)), "{cut:?}");

    // The examples now mislead on every point, and only the grammar stands against them.
    let strict = json!({"type": "object", "properties": {"zone": {"enum": ["FR-75"]}}, "required": ["zone"]});
    let forced = rig.reply(&Request { tools: weather("forecast", strict), ..request }).await;
    assert_eq!(forced.calls[0].name, "forecast");
    assert_eq!(forced.calls[0].arguments, Arguments::parse(r#"{"zone": "FR-75"}"#));
}

#[tokio::test]
async fn json_calls() {
    calls_are_read_constrained_and_never_completed(HERMES).await;
}

#[tokio::test]
async fn xml_calls() {
    calls_are_read_constrained_and_never_completed(XML).await;
}

#[tokio::test]
async fn a_chat_only_model_refuses_tools() {
    let rig = Rig::new(&[]);
    let error = rig.engine.stream(&after_examples(&rig), &mut |_| {}).await.unwrap_err();
    assert!(error.message.contains("chat-only") && !error.retryable, "{error:?}");
}
