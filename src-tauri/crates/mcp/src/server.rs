//! One server's life: started when needed, shared by concurrent calls, and stopped when idle.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::OnceCell;
use tokio::time::{Instant, timeout};

use crate::connection::{Connection, Launch, failure};
use crate::process::{Stderr, Variables, base_environment};
use crate::secrets::Secrets;
use crate::tool::{read_cache, write_cache};
use crate::{Host, McpError, Tool, Transport, locked};

/// `npx` and `uvx` download a server the first time.
const START_TIMEOUT: Duration = Duration::from_secs(120);
const LIST_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_PAGES: usize = 100;
const MAX_TOOLS: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Stopped,
    Starting,
    Running,
    NeedsSignIn,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub state: State,
    /// As last listed. `None` if the server has never listed them.
    pub tools: Option<Vec<String>>,
    /// While it runs.
    pub protocol: Option<String>,
    pub stderr: String,
    pub last_error: Option<String>,
}

/// What all of a pool's servers share.
pub(crate) struct Shared {
    pub host: Host,
    pub environment: OnceCell<Variables>,
}

pub(crate) struct Server {
    pub secrets: Secrets,
    shared: Arc<Shared>,
    fingerprint: String,
    stderr: Stderr,
    starting: tokio::sync::Mutex<()>,
    live: Mutex<Live>,
}

struct Live {
    connection: Option<Arc<Connection>>,
    last_used: Instant,
    error: Option<McpError>,
}

impl Server {
    pub fn new(shared: Arc<Shared>, secrets: Secrets) -> Self {
        let live = Mutex::new(Live { connection: None, last_used: Instant::now(), error: None });
        let fingerprint = secrets.definition.fingerprint();
        Self { secrets, shared, fingerprint, stderr: Stderr::default(), starting: Default::default(), live }
    }

    pub fn cache_path(&self) -> PathBuf {
        self.shared.host.folder.join(format!("{}.json", self.fingerprint))
    }

    /// Asks the server for its tools, starting it if need be. The connection stays up while it is held.
    pub async fn list(self: &Arc<Self>) -> Result<(Arc<Connection>, Vec<Tool>), McpError> {
        let listed = self.list_on_any_connection().await;
        let mut live = locked(&self.live);
        (live.error, live.last_used) = (listed.as_ref().err().cloned(), Instant::now());
        listed
    }

    async fn list_on_any_connection(self: &Arc<Self>) -> Result<(Arc<Connection>, Vec<Tool>), McpError> {
        // Listing has no effect, so it is the safe way to learn that a process died or a session expired.
        if let Some(connection) = self.open_connection()
            && let Ok(tools) = self.list_on(&connection).await
        {
            return Ok((connection, tools));
        }
        let connection = self.start().await?;
        let tools = self.list_on(&connection).await?;
        Ok((connection, tools))
    }

    async fn list_on(&self, connection: &Arc<Connection>) -> Result<Vec<Tool>, McpError> {
        let listed = match timeout(LIST_TIMEOUT, connection.session.list_all_tools_with_max_pages(MAX_PAGES)).await {
            Ok(Ok(list)) if list.items.len() <= MAX_TOOLS => Ok(list.items),
            Ok(Ok(_)) => Err(McpError::List(format!("it has more than {MAX_TOOLS}"))),
            Ok(Err(error)) => Err(failure(&error, &self.secrets, McpError::List)),
            Err(_) => Err(McpError::TimedOut),
        };
        let listed = listed.inspect_err(|_| {
            locked(&self.live).connection.take_if(|current| Arc::ptr_eq(current, connection));
        })?;
        // With two definitions under one name, nobody could say which of them was approved.
        let mut names = HashSet::new();
        let repeated: HashSet<&str> = listed.iter().map(|tool| &*tool.name).filter(|it| !names.insert(*it)).collect();
        let distinct = listed.iter().filter(|tool| !repeated.contains(&*tool.name));
        let tools: Vec<Tool> =
            distinct.filter_map(|tool| Tool::new(tool, &self.fingerprint, &self.secrets.mask)).collect();
        // Without the copy, the server is merely asked again.
        let _ = write_cache(&self.shared.host.folder, &self.cache_path(), &tools);
        Ok(tools)
    }

    fn open_connection(&self) -> Option<Arc<Connection>> {
        locked(&self.live).connection.clone().filter(|connection| connection.is_open())
    }

    async fn start(self: &Arc<Self>) -> Result<Arc<Connection>, McpError> {
        let _only_one = self.starting.lock().await;
        if let Some(connection) = self.open_connection() {
            return Ok(connection);
        }
        let connection = timeout(START_TIMEOUT, Box::pin(self.connect())).await.unwrap_or(Err(McpError::TimedOut))?;
        let connection = Arc::new(connection);
        locked(&self.live).connection = Some(connection.clone());
        tokio::spawn(stop_when_idle(Arc::downgrade(self), Arc::downgrade(&connection), self.shared.host.idle));
        Ok(connection)
    }

    async fn connect(&self) -> Result<Connection, McpError> {
        match &self.secrets.definition.transport {
            Transport::Http { headers, .. } => Connection::http(headers, &self.secrets).await,
            Transport::Stdio { command, args, secret_args, env } => {
                let Shared { host, environment } = &*self.shared;
                let base = environment.get_or_init(|| base_environment(&host.variables)).await.clone();
                let launch = Launch::new(command, (args, secret_args), env, base, &self.secrets).await?;
                Connection::stdio(launch, &host.folder.join(&self.fingerprint), &self.stderr, &self.secrets.mask).await
            }
        }
    }

    /// Notes the end of a call, and what went wrong with the server during it.
    pub fn used(&self, error: Option<McpError>) {
        let mut live = locked(&self.live);
        (live.error, live.last_used) = (error, Instant::now());
    }

    pub fn stop(&self) {
        let mut live = locked(&self.live);
        (live.connection, live.error) = (None, None);
    }

    pub fn status(&self) -> Status {
        let tools = read_cache(&self.cache_path()).map(|tools| tools.into_iter().map(|tool| tool.name).collect());
        let live = locked(&self.live);
        let open = live.connection.as_ref().filter(|connection| connection.is_open());
        let has_died = live.connection.is_some() && open.is_none();
        let state = match &live.error {
            _ if self.starting.try_lock().is_err() => State::Starting,
            Some(McpError::NeedsSignIn) => State::NeedsSignIn,
            _ if open.is_some() => State::Running,
            None if !has_died => State::Stopped,
            _ => State::Failed,
        };
        let died = has_died.then(|| "the server ended by itself".to_owned());
        Status {
            state,
            tools,
            protocol: open.and_then(|open| open.session.peer_info()).map(|info| info.protocol_version.to_string()),
            stderr: self.stderr.tail(&self.secrets.mask),
            last_error: live.error.as_ref().map(McpError::to_string).or(died),
        }
    }
}

async fn stop_when_idle(server: Weak<Server>, connection: Weak<Connection>, idle: Duration) {
    let mut wait = idle;
    loop {
        tokio::time::sleep(wait).await;
        let Some(server) = server.upgrade() else { return };
        let mut live = locked(&server.live);
        if live.connection.as_ref().map(Arc::as_ptr) != Some(connection.as_ptr()) {
            return;
        }
        let is_in_use = connection.strong_count() > 1;
        wait = if is_in_use { idle } else { idle.saturating_sub(live.last_used.elapsed()) };
        if wait.is_zero() {
            // One that died stays, so that Diagnostics goes on saying so.
            live.connection.take_if(|connection| connection.is_open());
            return;
        }
    }
}
