//! The servers of one running app. The caller keeps the definitions and names one in each request.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::ServiceError;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ErrorCode};
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::connection::{explain, refusal};
use crate::secrets::Secrets;
use crate::server::{Server, Shared};
use crate::tool::read_cache;
use crate::{Definition, McpError, Outcome, SecretStore, SignIn, Status, Tool, locked};

/// Only these say that a request was turned away. Any other code can come from a tool, or a relay, that broke midway.
const REJECTIONS: [ErrorCode; 4] =
    [ErrorCode::PARSE_ERROR, ErrorCode::INVALID_REQUEST, ErrorCode::METHOD_NOT_FOUND, ErrorCode::INVALID_PARAMS];

#[derive(Clone)]
pub struct Host {
    /// Absolute. Holds the lists of tools and each local server's working folder.
    pub folder: PathBuf,
    /// The app's environment, of which a server gets only a few harmless variables.
    pub variables: BTreeMap<String, String>,
    /// How long an unused server keeps running.
    pub idle: Duration,
    pub secrets: Arc<dyn SecretStore>,
}

#[derive(Debug, Clone)]
pub struct Call {
    pub tool: String,
    /// The [`Tool::hash`] that was approved.
    pub hash: String,
    pub arguments: Map<String, Value>,
    /// Includes starting the server.
    pub timeout: Duration,
}

/// Dropping it stops every server.
pub struct Pool {
    shared: Arc<Shared>,
    /// By fingerprint.
    servers: Mutex<HashMap<String, Arc<Server>>>,
}

impl Pool {
    /// Does no I/O.
    pub fn new(host: Host) -> Self {
        Self { shared: Arc::new(Shared { host, environment: Default::default() }), servers: Mutex::default() }
    }

    fn server(&self, definition: &Definition) -> Arc<Server> {
        let new = || {
            let store = self.shared.host.secrets.clone();
            let secrets = Secrets { store, definition: definition.clone(), mask: Default::default() };
            Arc::new(Server::new(self.shared.clone(), secrets))
        };
        locked(&self.servers).entry(definition.fingerprint()).or_insert_with(new).clone()
    }

    /// The tools as last listed, without starting anything or reading a secret.
    pub fn known_tools(&self, definition: &Definition) -> Option<Vec<Tool>> {
        read_cache(&self.server(definition).cache_path())
    }

    /// Asks the server, starting it if need be, and keeps the answer for [`Self::known_tools`].
    pub async fn list_tools(&self, definition: &Definition) -> Result<Vec<Tool>, McpError> {
        Ok(self.server(definition).list().await?.1)
    }

    /// Lists the tools first, and sends the call only if the tool still has the approved definition.
    pub async fn call(&self, definition: &Definition, call: Call, cancel: &CancellationToken) -> Outcome {
        let server = self.server(definition);
        let deadline = Instant::now() + call.timeout;
        let (connection, tools) = match within(deadline, cancel, server.list()).await.flatten() {
            Ok(listed) => listed,
            Err(error) => return Outcome::NotSent(error),
        };
        match tools.iter().find(|tool| tool.name == call.tool) {
            None => return Outcome::NotSent(McpError::NoSuchTool(call.tool)),
            Some(tool) if tool.hash != call.hash => return Outcome::NotSent(McpError::ToolChanged(call.tool)),
            Some(_) => {}
        }
        let request = CallToolRequestParams::new(call.tool).with_arguments(call.arguments);
        // Abandoning this future tells the server to stop.
        let outcome = match within(deadline, cancel, connection.session.call_tool_once(request)).await {
            Ok(answer) => judge(answer, &server.secrets),
            Err(McpError::Cancelled) => Outcome::Unknown("it was cancelled after the call was sent".to_owned()),
            Err(_) => Outcome::Unknown(format!("no answer came within {} seconds", call.timeout.as_secs_f32())),
        };
        server.used(if let Outcome::NotSent(error) = &outcome { Some(error.clone()) } else { None });
        outcome
    }

    /// Starts nothing.
    pub fn status(&self, definition: &Definition) -> Status {
        self.server(definition).status()
    }

    /// For a server that was removed, or whose secrets changed. It stops once the calls under way have ended.
    pub fn forget(&self, definition: &Definition) {
        let server = self.server(definition);
        server.stop();
        let _ = std::fs::remove_file(server.cache_path());
        locked(&self.servers).remove(&definition.fingerprint());
    }

    pub async fn sign_in(&self, definition: &Definition) -> Result<SignIn, McpError> {
        SignIn::begin(self.server(definition)).await
    }
}

async fn within<T>(
    deadline: Instant,
    cancel: &CancellationToken,
    work: impl Future<Output = T>,
) -> Result<T, McpError> {
    let finished = cancel.run_until_cancelled(timeout_at(deadline, work)).await;
    finished.ok_or(McpError::Cancelled)?.map_err(|_| McpError::TimedOut)
}

fn judge(answer: Result<CallToolResponse, ServiceError>, secrets: &Secrets) -> Outcome {
    match answer {
        Ok(CallToolResponse::Complete(result)) => Outcome::of(result, &secrets.mask),
        Ok(CallToolResponse::InputRequired(_)) => {
            Outcome::refusal("the tool stopped to ask for more input, which Reins does not give".to_owned())
        }
        Ok(_) => {
            Outcome::Unknown("the server took the call as a background task, which Reins cannot follow".to_owned())
        }
        Err(ServiceError::McpError(error)) if REJECTIONS.contains(&error.code) => {
            Outcome::refusal(explain(&error, &secrets.mask))
        }
        Err(ServiceError::TransportClosed) => {
            Outcome::Unknown("the connection ended before the server answered".to_owned())
        }
        Err(error) => {
            refusal(&error, secrets).map_or_else(|| Outcome::Unknown(explain(&error, &secrets.mask)), Outcome::NotSent)
        }
    }
}
