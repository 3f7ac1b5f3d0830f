#![allow(clippy::unwrap_used, reason = "a fixture that cannot be set up should fail its test")]

mod calls;
mod official;
mod paste;
#[cfg(unix)]
mod process;
mod remote;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reins_mcp::{Call, Definition, Host, Outcome, Pool, SecretStore};
use secrecy::SecretString;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

const LONG: Duration = Duration::from_secs(100);

#[derive(Default)]
struct Keychain {
    secrets: Mutex<BTreeMap<String, SecretString>>,
    reads: AtomicUsize,
}

impl SecretStore for Keychain {
    fn get(&self, name: &str) -> Result<Option<SecretString>, String> {
        self.reads.fetch_add(1, Ordering::SeqCst);
        Ok(self.secrets.lock().unwrap().get(name).cloned())
    }

    fn set(&self, name: &str, secret: Option<&str>) -> Result<(), String> {
        let mut secrets = self.secrets.lock().unwrap();
        secrets.remove(name);
        secrets.extend(secret.map(|secret| (name.to_owned(), secret.into())));
        Ok(())
    }
}

/// The part of the app that uses one pasted server.
struct App {
    pool: Pool,
    host: Host,
    server: Definition,
    keychain: Arc<Keychain>,
    _folder: TempDir,
}

impl App {
    fn new(pasted: &str) -> Self {
        Self::with(pasted, |_| {})
    }

    fn of(entry: Value) -> Self {
        Self::new(&json!({"it": entry}).to_string())
    }

    fn with(pasted: &str, adjust: impl FnOnce(&mut Host)) -> Self {
        let pasted = reins_mcp::parse(pasted).unwrap().remove(0);
        let keychain = Arc::new(Keychain { secrets: Mutex::new(pasted.secrets), ..Keychain::default() });
        let folder = TempDir::new().unwrap();
        let variables =
            ["PATH", "SystemRoot"].map(|name| (name.into(), std::env::var(name).unwrap_or_default())).into();
        let mut host = Host { folder: folder.path().join("mcp"), variables, idle: LONG, secrets: keychain.clone() };
        adjust(&mut host);
        Self { pool: Pool::new(host.clone()), host, server: pasted.definition, keychain, _folder: folder }
    }

    fn restart(&mut self) {
        self.pool = Pool::new(self.host.clone());
    }

    async fn prepare(&self, tool: &str, arguments: Value) -> Call {
        let tools = self.pool.list_tools(&self.server).await.unwrap();
        let hash = tools.into_iter().find(|it| it.name == tool).unwrap().hash;
        Call { tool: tool.to_owned(), hash, arguments: arguments.as_object().unwrap().clone(), timeout: LONG }
    }

    async fn send(&self, call: &Call) -> Outcome {
        self.pool.call(&self.server, call.clone(), &CancellationToken::new()).await
    }

    async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        self.send(&self.prepare(tool, arguments).await).await
    }

    fn status(&self) -> reins_mcp::Status {
        self.pool.status(&self.server)
    }
}

fn text(outcome: Outcome) -> String {
    match outcome {
        Outcome::Done(output) => output.text,
        other => panic!("not done: {other:?}"),
    }
}

async fn until(holds: impl Fn() -> bool) {
    let wait = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), wait).await.unwrap();
}
