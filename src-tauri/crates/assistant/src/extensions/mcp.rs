//! The user's MCP servers, and one call to a tool of theirs. Nothing that a server says of its tools is believed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reins_mcp::{Call, Definition, Host, McpError, Output, Pool, SecretStore, Tool};
use reins_store::content_hash;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::tool_name;
use crate::action::Outcome;
use crate::documents::Picture;
use crate::hypothesis::Cause;
use crate::paging::PAGE_BYTES;
use crate::phrase::{new_id, shortened};
use crate::settings::{Sources, read_json, write_json};
use crate::view::{Preview, StepStatus};
use crate::{Problem, ProblemCode, Result};

const IDLE: Duration = Duration::from_secs(600);
const CALL_LIMIT: Duration = Duration::from_secs(180);

pub struct Servers {
    file: PathBuf,
    sources: Arc<Sources>,
    pool: OnceLock<Pool>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    #[serde(flatten)]
    definition: Definition,
    /// New with each paste. A definition holds no secrets, and those can decide where a call leads.
    #[serde(default)]
    revision: String,
}

struct Keys(Arc<Sources>);

impl SecretStore for Keys {
    fn get(&self, name: &str) -> Result<Option<SecretString>, String> {
        self.0.named_secret(name).map_err(|problem| problem.message)
    }

    fn set(&self, name: &str, secret: Option<&str>) -> Result<(), String> {
        self.0.change(|| self.0.load()?.save_named_secret(name, secret)).map_err(|problem| problem.message)
    }
}

impl Servers {
    pub fn new(data_dir: &Path, sources: Arc<Sources>) -> Self {
        Self { file: data_dir.join("mcp.json"), sources, pool: OnceLock::new() }
    }

    pub fn pool(&self) -> &Pool {
        self.pool.get_or_init(|| {
            Pool::new(Host {
                folder: self.file.with_extension(""),
                variables: self.sources.environment_without_secrets().into_iter().collect(),
                idle: IDLE,
                secrets: Arc::new(Keys(self.sources.clone())),
            })
        })
    }

    fn saved(&self) -> Result<Vec<Saved>> {
        read_json(&self.file)
    }

    pub fn definitions(&self) -> Result<Vec<Definition>> {
        Ok(self.saved()?.into_iter().map(|server| server.definition).collect())
    }

    /// `None` if it is no longer set up like this.
    pub fn revision(&self, server: &Definition) -> Result<Option<String>> {
        Ok(self.saved()?.into_iter().find(|saved| saved.definition == *server).map(|saved| saved.revision))
    }

    pub fn named(&self, name: &str) -> Result<Definition> {
        let found = self.definitions()?.into_iter().find(|server| server.name == name);
        found.ok_or_else(|| Problem::new(ProblemCode::NotFound, format!("There is no MCP server called {name:?}.")))
    }

    pub async fn tools(&self, server: &Definition) -> Result<Vec<Tool>, McpError> {
        match self.pool().known_tools(server) {
            Some(tools) => Ok(tools),
            None => self.pool().list_tools(server).await,
        }
    }

    /// Saves each pasted server in place of any of its name. Waits for the keychain.
    pub fn add(&self, pasted: &str) -> Result<Vec<Definition>> {
        let unusable = |error| Problem::new(ProblemCode::BadInput, format!("No server was added: {error}."));
        let pasted = reins_mcp::parse(pasted).map_err(unusable)?;
        self.sources.change(|| {
            let (settings, mut servers) = (self.sources.load()?, self.saved()?);
            for (name, secret) in pasted.iter().flat_map(|server| &server.secrets) {
                settings.save_named_secret(name, Some(secret.expose_secret()))?;
            }
            let is_replaced = |old: &mut Saved| pasted.iter().any(|new| new.definition.name == old.definition.name);
            let replaced: Vec<Saved> = servers.extract_if(.., is_replaced).collect();
            servers.extend(
                pasted.iter().map(|server| Saved { definition: server.definition.clone(), revision: new_id() }),
            );
            write_json(&self.file, &servers)?;
            let is_kept = |name: &String| pasted.iter().any(|server| server.secrets.contains_key(name));
            replaced.iter().try_for_each(|old| self.discard(&old.definition, is_kept))
        })?;
        Ok(pasted.into_iter().map(|server| server.definition).collect())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        self.sources.change(|| {
            let (server, mut servers) = (self.named(name)?, self.saved()?);
            servers.retain(|other| other.definition != server);
            write_json(&self.file, &servers)?;
            self.discard(&server, |_| false)
        })
    }

    fn discard(&self, server: &Definition, is_kept: impl Fn(&String) -> bool) -> Result<()> {
        self.pool().forget(server);
        let settings = self.sources.load()?;
        server
            .secret_names()
            .iter()
            .filter(|name| !is_kept(name))
            .try_for_each(|name| settings.save_named_secret(name, None))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct McpCall {
    pub server: Definition,
    pub revision: String,
    pub tool: String,
    /// Of the tool's definition and its server's, as they were when it was proposed.
    pub hash: String,
    pub description: String,
    pub arguments: Map<String, Value>,
    /// The same call may have run already, so no grant covers it.
    pub may_be_repeat: bool,
}

impl McpCall {
    pub fn name(&self) -> String {
        tool_name(&self.server.name, &shortened(&self.tool, 80))
    }

    pub fn title(&self) -> String {
        format!("Use {}", self.name())
    }

    pub fn fingerprint(&self) -> String {
        let mut arguments = Value::from(self.arguments.clone());
        arguments.sort_all_objects();
        format!("mcp {}", content_hash(format!("{}\n{arguments}", self.name()).as_bytes()))
    }

    pub fn preview(&self) -> Preview {
        let facts = [
            ("Server", &*self.server.name),
            ("Tool", &self.tool),
            ("The server says", &shortened(&self.description, 300)),
        ];
        Preview::details(&facts, Some(&format!("{:#}", Value::from(self.arguments.clone()))), true)
    }

    pub async fn run(&self, servers: &Servers, cancel: &CancellationToken) -> Outcome {
        let title = self.title();
        if !servers.revision(&self.server).is_ok_and(|now| now.as_ref() == Some(&self.revision)) {
            return Outcome::new(
                StepStatus::Stale,
                format!("{title}: nothing was sent, because the server was changed or removed"),
            );
        }
        let call = Call {
            tool: self.tool.clone(),
            hash: self.hash.clone(),
            arguments: self.arguments.clone(),
            timeout: CALL_LIMIT,
        };
        let answered = |outcome: Outcome, output: Output| Outcome {
            content: shortened(&output.text, PAGE_BYTES),
            pictures: output.images.into_iter().filter_map(|it| Picture::new(it.media_type, it.bytes).ok()).collect(),
            ..outcome
        };
        let outcome = match servers.pool().call(&self.server, call, cancel).await {
            reins_mcp::Outcome::Done(output) => {
                answered(Outcome::new(StepStatus::Done, format!("Used {}", self.name())), output)
            }
            reins_mcp::Outcome::ToolError(output) => {
                answered(Outcome::failed(&title, shortened(&output.text, 200)), output)
            }
            reins_mcp::Outcome::NotSent(error @ McpError::ToolChanged(_)) => {
                Outcome::new(StepStatus::Stale, format!("{title}: nothing was sent, because {error}"))
            }
            reins_mcp::Outcome::NotSent(error) => {
                let mut outcome = Outcome::failed(&title, &error);
                outcome.evidence.cause =
                    matches!(error, McpError::NeedsSignIn | McpError::KeyRefused).then_some(Cause::RefusedKey);
                outcome
            }
            reins_mcp::Outcome::Unknown(reason) => {
                Outcome::new(StepStatus::Unknown, format!("{title}: it may have run: {reason}"))
            }
        };
        outcome.quoting_outside_text()
    }
}
