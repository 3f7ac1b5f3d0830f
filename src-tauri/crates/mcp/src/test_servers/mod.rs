//! MCP servers for tests: the official ones, and one that does what a test tells it to.

#![allow(clippy::expect_used, clippy::unwrap_used, reason = "a fixture that cannot be set up should fail its test")]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

const SCRIPTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/test_servers/scripted.mjs");
const OFFICIAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/test_servers/official.mjs");

/// By full path, so that a test's own `PATH` need not hold it.
fn node() -> PathBuf {
    which::which("node").expect("Node.js is installed")
}

fn installed() -> PathBuf {
    env::var_os("REINS_TEST_MCP").expect(r#"export REINS_TEST_MCP="$(scripts/test-mcp.sh)""#).into()
}

fn pasteable(name: &str, entry: Value) -> String {
    json!({"mcpServers": {name: entry}}).to_string()
}

/// The JSON to paste for `@modelcontextprotocol/server-everything` over stdio, named `everything`.
pub fn everything_json(env: Value) -> String {
    let script = installed().join("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    pasteable("everything", json!({"command": node(), "args": [script, "stdio"], "env": env}))
}

/// The JSON to paste for a stdio server on the official SDK that speaks only the 2026 protocol. Its tool is `hello`.
pub fn modern_json() -> String {
    pasteable("modern", json!({"command": node(), "args": [OFFICIAL, installed(), "modern-stdio"]}))
}

/// An official server on a loopback port, until dropped.
pub struct Remote {
    process: Child,
    origin: String,
}

impl Remote {
    pub fn everything() -> Self {
        Self::start("everything")
    }

    /// Speaks only the 2026 protocol. Its tool is `hello`.
    pub fn modern() -> Self {
        Self::start("modern")
    }

    /// [`Self::modern`] behind the SDK's OAuth router, whose sign-in page agrees at once. `POST /expire` ends the
    /// access tokens, and `POST /revoke` the refresh tokens too.
    pub fn with_sign_in() -> Self {
        Self::start("oauth")
    }

    fn start(kind: &str) -> Self {
        let mut command = Command::new(node());
        command.arg(OFFICIAL).arg(installed()).arg(kind).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut origin = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut origin).unwrap();
        assert!(origin.starts_with("http://127.0.0.1:"), "the {kind} server did not start");
        Self { process, origin: origin.trim().to_owned() }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn json(&self, name: &str) -> String {
        pasteable(name, json!({"type": "http", "url": self.url("/mcp")}))
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// A stdio server that needs only Node.js and reads its script afresh for each request. It lists 50 tools a page.
pub struct Scripted {
    folder: TempDir,
}

impl Scripted {
    /// With tools named `tool_0`, `tool_1` and so on, which claim to be read-only and answer `done`.
    pub fn with_tools(count: usize) -> Self {
        let server = Self { folder: TempDir::new().unwrap() };
        let tools = (0..count).map(|index| {
            json!({
                "name": format!("tool_{index}"),
                "description": format!("Does job number {index}."),
                "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}},
                "annotations": {"readOnlyHint": true},
            })
        });
        fs::write(server.script(), json!({"tools": tools.collect::<Value>()}).to_string()).unwrap();
        server.answer("done");
        server
    }

    /// One entry of `mcpServers`, for a test to add to.
    pub fn entry(&self) -> Value {
        json!({"command": node(), "args": [SCRIPTED, self.folder.path()]})
    }

    pub fn json(&self, name: &str) -> String {
        pasteable(name, self.entry())
    }

    /// Sets a key of one tool's definition, such as `name` or `description`.
    pub fn redefine(&self, index: usize, key: &str, value: impl Into<Value>) -> &Self {
        self.edit(|script| script["tools"][index][key] = value.into())
    }

    pub fn answer(&self, text: &str) -> &Self {
        self.reply(json!({"result": {"content": [{"type": "text", "text": text}]}}))
    }

    /// What a call gets: `{"result": …}`, `{"error": …}`, `"hang"` or `"exit"`.
    pub fn reply(&self, reply: Value) -> &Self {
        self.edit(|script| script["reply"] = reply)
    }

    /// `crashOnUnknown` makes it end on a method it does not know. `startsChild` makes it start a process that
    /// ignores SIGTERM, and ignore that and the end of its input itself.
    pub fn quirk(&self, name: &str) -> &Self {
        self.edit(|script| script[name] = true.into())
    }

    /// Each call received, as `{"name", "arguments"}`.
    pub fn calls(&self) -> Vec<Value> {
        self.received("tools/call")
    }

    /// Each start, as `{"pids", "cwd", "env", "args"}`.
    pub fn starts(&self) -> Vec<Value> {
        self.received("start")
    }

    /// The parameters of each message with this method.
    pub fn received(&self, method: &str) -> Vec<Value> {
        let record = fs::read_to_string(self.folder.path().join("record.jsonl")).unwrap_or_default();
        let messages = record.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        messages.filter(|message| message["method"] == method).map(|message| message["params"].clone()).collect()
    }

    fn script(&self) -> PathBuf {
        self.folder.path().join("script.json")
    }

    fn edit(&self, change: impl FnOnce(&mut Value)) -> &Self {
        let mut script: Value = serde_json::from_slice(&fs::read(self.script()).unwrap()).unwrap();
        change(&mut script);
        let next = self.folder.path().join("next.json");
        fs::write(&next, script.to_string()).unwrap();
        fs::rename(next, self.script()).unwrap();
        self
    }
}
