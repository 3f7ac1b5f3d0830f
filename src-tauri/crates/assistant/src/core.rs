//! What every part of one running program shares.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, RwLock};

use reins_engine::Engine;
use reins_models::Models;
use reins_sandbox::files::PathPolicy;
use reins_sandbox::process::Confinement;
use reins_store::{Conversation, Store, Tx};

use crate::extensions::Servers;
use crate::files::{Disk, Paths};
use crate::hooks::Hook;
use crate::settings::{Settings, Sources};
use crate::turn::Cancels;
use crate::web::Browser;
use crate::{Problem, ProblemCode, Result};

/// What an [`Assistant`](crate::Assistant) takes from its surroundings.
#[derive(Clone)]
pub struct Options {
    /// Settings, and the home and data folders, are read from these variables and not from the process.
    pub env: HashMap<String, String>,
    /// The workspace when the settings name none. It is created when first needed.
    pub default_workspace: PathBuf,
    /// A program that calls [`run_worker`](crate::run_worker) first thing in `main`.
    pub worker_program: PathBuf,
}

impl Options {
    /// This process's environment and program, with the current folder as the workspace.
    pub fn for_terminal() -> Self {
        let unicode = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        Self {
            env: std::env::vars_os().filter_map(unicode).collect(),
            default_workspace: std::env::current_dir().unwrap_or_default(),
            worker_program: std::env::current_exe().unwrap_or_default(),
        }
    }

    /// As for the terminal, but with `Reins` in Documents as the workspace.
    pub fn for_window() -> Self {
        let documents = dirs::document_dir().unwrap_or_else(|| dirs::home_dir().unwrap_or_default().join("Documents"));
        Self { default_workspace: documents.join("Reins"), ..Self::for_terminal() }
    }

    fn folder(&self, variable: &str, default: Option<PathBuf>) -> Result<PathBuf> {
        let chosen = self.env.get(variable).filter(|value| !value.is_empty()).map(PathBuf::from).or(default);
        chosen.and_then(|path| std::path::absolute(path).ok()).ok_or_else(|| {
            Problem::new(ProblemCode::BadSettings, format!("Reins cannot find your home folder. Set {variable}."))
        })
    }

    pub(crate) fn home(&self) -> Result<PathBuf> {
        let home = self.folder(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, dirs::home_dir())?;
        Ok(dunce::canonicalize(&home).unwrap_or(home))
    }

    /// For the lines typed at a prompt. Erasing a message or a conversation removes it.
    pub fn history_file(&self) -> Result<PathBuf> {
        Ok(self.data_dir()?.join(HISTORY_FILE))
    }

    pub fn data_dir(&self) -> Result<PathBuf> {
        self.folder("ASSISTANT_DATA_DIR", usual_data_dir())
    }
}

pub const HISTORY_FILE: &str = "history";

fn usual_data_dir() -> Option<PathBuf> {
    dirs::data_local_dir().map(|folder| folder.join("reins"))
}

pub struct Core {
    pub data_dir: PathBuf,
    pub home: PathBuf,
    pub store: Store,
    pub sources: Arc<Sources>,
    pub models: Models,
    pub engine: Engine,
    /// Held while the built-in model downloads, so that a turn can wait for it.
    pub downloading: tokio::sync::Mutex<()>,
    pub cancels: Cancels,
    pub browser: Browser,
    pub hooks: RwLock<Vec<Hook>>,
    /// Context sizes that had to be asked for, by model.
    pub windows: tokio::sync::Mutex<HashMap<String, Option<u32>>>,
    pub worker_program: PathBuf,
    servers: OnceLock<Servers>,
    policy: OnceLock<PathPolicy>,
    confinement: OnceLock<Confinement>,
}

impl Core {
    pub fn open(options: &Options) -> Result<Self> {
        let data_dir = options.data_dir()?;
        let store = Store::open(&data_dir).map_err(|error| {
            let Problem { code, message } = error.into();
            Problem::new(code, format!("{message} The data folder is {}.", data_dir.display()))
        })?;
        Ok(Self {
            home: options.home()?,
            store,
            sources: Sources::new(options, &data_dir)?,
            models: Models::new(&data_dir),
            engine: Engine::new(data_dir.join("models"), options.worker_program.clone(), &options.env),
            downloading: Default::default(),
            cancels: Cancels::default(),
            browser: Browser::default(),
            hooks: Default::default(),
            windows: Default::default(),
            worker_program: options.worker_program.clone(),
            servers: OnceLock::new(),
            policy: OnceLock::new(),
            confinement: OnceLock::new(),
            data_dir,
        })
    }

    pub fn settings(&self) -> Result<Settings> {
        self.sources.load()
    }

    pub fn servers(&self) -> &Servers {
        self.servers.get_or_init(|| Servers::new(&self.data_dir, self.sources.clone()))
    }

    pub fn policy(&self) -> &PathPolicy {
        self.policy.get_or_init(|| {
            let own: Vec<PathBuf> = std::iter::once(self.data_dir.clone()).chain(usual_data_dir()).collect();
            PathPolicy::new(&self.home, &own)
        })
    }

    /// The strongest sandbox that works here. The first call blocks to try them.
    pub fn confinement(&self) -> Confinement {
        *self.confinement.get_or_init(|| Confinement::detect(&self.worker_program))
    }

    pub fn zone(&self) -> jiff::tz::TimeZone {
        let named = self.sources.variable("TZ").and_then(|name| jiff::tz::TimeZone::get(name).ok());
        named.unwrap_or_else(jiff::tz::TimeZone::system)
    }

    pub fn disk(&self) -> Disk<'_> {
        Disk { policy: self.policy(), store: &self.store }
    }

    pub fn paths(&self, workspace: impl AsRef<Path>) -> Paths {
        Paths { workspace: workspace.as_ref().to_owned(), home: self.home.clone() }
    }

    pub fn conversation(&self, id_or_name: &str) -> Result<Conversation> {
        self.store.read(|tx| conversation(tx, id_or_name))
    }

    /// Runs work that waits on the disk or the keychain without holding up other tasks.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        let core = self.clone();
        Ok(tokio::task::spawn_blocking(move || work(&core)).await?)
    }
}

pub fn conversation(tx: &Tx, id_or_name: &str) -> Result<Conversation> {
    let missing = || Problem::new(ProblemCode::NotFound, format!("There is no conversation called {id_or_name:?}."));
    tx.conversation(id_or_name)?.ok_or_else(missing)
}

pub const MAX_NAME_BYTES: usize = 200;

/// Whether a conversation may be called this.
pub fn is_name(name: &str) -> bool {
    !name.trim().is_empty() && name.len() <= MAX_NAME_BYTES && !name.contains(char::is_control)
}
