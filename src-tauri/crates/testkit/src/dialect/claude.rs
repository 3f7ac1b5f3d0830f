//! What headless Claude Code does, played for the stand-in program: flags, the MCP handshake, and its output lines.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use reins_models::Backend;
use serde_json::{Value, json};

use super::{Dialect, anthropic, list, require, text, usage};
use crate::seen::{Entry, Transcript};
use crate::{Seen, Step};

const PREFIX: &str = "mcp__reins__";

pub(super) struct Headless;

impl Dialect for Headless {
    fn read(&self, run: &Value) -> Transcript {
        let entry = |block: &Value| {
            let record: Value = serde_json::from_str(text(&block["text"])).unwrap_or_default();
            let content = text(&record["content"]).to_owned();
            match text(&record["role"]) {
                "user" => Entry::User(content),
                "tool" => Entry::Result { id: text(&record["call"]).into(), content },
                _ => Entry::Assistant { calls: list(&record["calls"]).iter().map(|c| text(&c["id"]).into()).collect() },
            }
        };
        Transcript {
            system: fs::read_to_string(flag(run, "--system-prompt-file").unwrap_or("")).unwrap_or_default(),
            tools: connect(run).unwrap_or_default(),
            entries: list(&run["input"]["message"]["content"]).iter().map(entry).collect(),
        }
    }

    fn check(&self, _: Backend, seen: &Seen) -> Result<(), String> {
        let run = &seen.body;
        for name in ["-p", "--verbose", "--strict-mcp-config", "--setting-sources=", "--no-session-persistence"] {
            require(list(&run["args"]).contains(&name.into()), &format!("{name} is missing"))?;
        }
        for (name, value) in [("--tools", ""), ("--permission-mode", "dontAsk"), ("--input-format", "stream-json")] {
            require(flag(run, name) == Some(value), &format!("{name} must be {value:?}"))?;
        }
        require(run["input"]["client_composed"] == true, "the prompt would expand @paths and /commands")?;
        require(fs::read_dir(text(&run["folder"])).is_ok_and(|files| files.count() == 0), "the folder is not empty")?;
        let is_secret =
            |name: &str| name.starts_with("ASSISTANT_") || matches!(name, "EXA_API_KEY" | "BRAVE_SEARCH_API_KEY");
        require(!list(&run["variables"]).iter().map(text).any(is_secret), "the environment holds our settings")?;
        let stranger = post(run, false, &json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }));
        require(stranger.is_some_and(|(status, _)| status == 401), "the MCP server answers without its token")
    }

    fn stream(&self, _: Backend, seen: &Seen, step: &Step) -> (Vec<String>, Vec<String>) {
        let line = |value: Value| format!("{value}\n");
        let wrap = |event: Value| line(json!({ "type": "stream_event", "event": event }));
        let mut step = step.clone();
        for (name, arguments) in &mut step.calls {
            if let Ok(arguments) = serde_json::from_str::<Value>(arguments) {
                call(&seen.body, "tools/call", json!({ "name": name, "arguments": arguments }));
            }
            name.insert_str(0, PREFIX);
        }
        let tools: Vec<String> = seen.tool_names().iter().map(|name| format!("{PREFIX}{name}")).collect();
        let init = line(json!({ "type": "system", "subtype": "init", "tools": tools }));
        let (input, output) = usage(seen, &step);
        let result = line(json!({
            "type": "result",
            "subtype": if step.calls.is_empty() { "success" } else { "error_max_turns" },
            "is_error": !step.calls.is_empty(),
            "result": step.text,
            "total_cost_usd": (input + output) as f64 / 1e6,
            "usage": { "input_tokens": input, "output_tokens": output },
        }));
        if step.is_unstreamed {
            return (vec![init], vec![result]);
        }
        let (content, ending) = anthropic::events(seen, &step);
        let content = [init].into_iter().chain(content.into_iter().map(wrap));
        (content.collect(), ending.into_iter().map(wrap).chain([result]).collect())
    }
}

/// How the program reports an API failure.
pub(crate) fn failure(status: u16, body: &[u8]) -> String {
    let said = format!("API Error: {}", String::from_utf8_lossy(body));
    let result =
        json!({ "type": "result", "subtype": "success", "is_error": true, "api_error_status": status, "result": said });
    format!("{result}\n")
}

fn flag<'a>(run: &'a Value, name: &str) -> Option<&'a str> {
    list(&run["args"]).iter().skip_while(|argument| *argument != name).nth(1)?.as_str()
}

/// Shakes hands as a current client does with an older server, and returns the tools' names.
fn connect(run: &Value) -> Option<Vec<String>> {
    let (status, _) = post(run, true, &json!({ "jsonrpc": "2.0", "id": 1, "method": "server/discover" }))?;
    let hello = call(run, "initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {} }))?;
    let (accepted, _) = post(run, true, &json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
    (status == 400 && hello["protocolVersion"] == "2025-06-18" && accepted == 202).then_some(())?;
    let listed = call(run, "tools/list", json!({}))?;
    let tools = list(&listed["tools"]).iter().filter(|tool| tool["inputSchema"].is_object());
    Some(tools.map(|tool| text(&tool["name"]).to_owned()).collect())
}

fn call(run: &Value, method: &str, params: Value) -> Option<Value> {
    let (_, answer) = post(run, true, &json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }))?;
    (answer["id"] == 7).then(|| answer["result"].clone())
}

fn post(run: &Value, with_token: bool, message: &Value) -> Option<(u16, Value)> {
    let config: Value = serde_json::from_slice(&fs::read(flag(run, "--mcp-config")?).ok()?).ok()?;
    let server = &config["mcpServers"]["reins"];
    let (address, path) = text(&server["url"]).strip_prefix("http://")?.split_once('/')?;
    let token = if with_token { text(&server["headers"]["Authorization"]) } else { "Bearer other" };
    let body = message.to_string();
    let request =
        format!("POST /{path} HTTP/1.0\r\nauthorization: {token}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    let mut socket = TcpStream::connect(address).ok()?;
    socket.write_all(request.as_bytes()).ok()?;
    let mut response = String::new();
    socket.read_to_string(&mut response).ok()?;
    let (head, body) = response.split_once("\r\n\r\n")?;
    Some((head.split(' ').nth(1)?.parse().ok()?, serde_json::from_str(body).unwrap_or_default()))
}
