//! Settings. Field by field, the environment beats `config.json`, which beats the default. They are read afresh
//! for each turn, so a change made by any program applies to the next one.

mod change;
pub mod fields;
mod file;
mod import;
mod kind;
mod mail;
mod report;
mod vault;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use reins_models::{Backend, Endpoint};
use secrecy::SecretString;
use serde_json::{Map, Value};

pub use self::fields::Field;
use self::fields::*;
pub use self::file::{read_json, write_json};
pub use self::import::is_setting;
use self::kind::{Kind, as_typed, expand_home};
pub use self::kind::{parse_model, parse_price};
use self::vault::Vault;
pub use self::vault::probe_keychain;
use crate::{Options, Problem, ProblemCode, Result};

/// Where settings come from, for as long as the program runs.
pub struct Sources {
    pub file: PathBuf,
    env: HashMap<String, String>,
    home: PathBuf,
    default_workspace: PathBuf,
    vault: Vault,
    /// The host that the environment's key is for: the one in force when the program first needed to know.
    env_key_name: OnceLock<String>,
}

/// One validated reading of the settings.
#[derive(Clone)]
pub struct Settings {
    sources: Arc<Sources>,
    stored: Map<String, Value>,
    saved_secrets: Vec<String>,
}

/// A field and, for those that each back end has its own of, the back end.
#[derive(Debug, Clone, Copy)]
struct Key {
    field: &'static Field,
    backend: Backend,
}

fn bad(message: impl Into<String>) -> Problem {
    Problem::new(ProblemCode::BadSettings, message)
}

impl Sources {
    pub fn new(options: &Options, data_dir: &Path) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            file: data_dir.join("config.json"),
            env: options.env.clone(),
            home: options.home()?,
            default_workspace: options.default_workspace.clone(),
            vault: Vault::new(data_dir),
            env_key_name: OnceLock::new(),
        }))
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.env.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// A secret that is no setting's. May wait for the keychain.
    pub fn named_secret(&self, name: &str) -> Result<Option<SecretString>> {
        self.vault.get(name)
    }

    /// Where programs are looked for.
    pub fn program_path(&self) -> &str {
        self.variable("PATH").or(self.variable("Path")).unwrap_or("/usr/bin:/bin")
    }

    pub fn environment_without_secrets(&self) -> HashMap<String, String> {
        let mut env = self.env.clone();
        env.retain(|name, _| !ALL.iter().any(|field| field.kind == Kind::Secret && field.variable == name));
        env
    }

    pub fn load(self: &Arc<Self>) -> Result<Settings> {
        let stored = file::read_json(&self.file)?;
        let mut settings = Settings { sources: self.clone(), stored, saved_secrets: self.vault.names()? };
        settings.validate()?;
        if settings.backend() != Backend::Builtin {
            self.env_key_name.get_or_init(|| settings.secret_name(settings.key(API_KEY)));
        }
        Ok(settings)
    }
}

impl Settings {
    fn validate(&mut self) -> Result<()> {
        for field in ALL {
            if let Some(Err(expected)) = self.sources.variable(field.variable).map(|text| field.kind.parse(text)) {
                return Err(bad(format!("{} must be {expected}. Correct or unset it.", field.variable)));
            }
        }
        let file = self.sources.file.display();
        self.stored.retain(|_, value| !as_typed(value).trim().is_empty());
        for (name, value) in &mut self.stored {
            let (field, _) = parse_key(name).map_err(|problem| bad(format!("In {file}: {problem}")))?;
            if field.kind == Kind::Secret {
                return Err(bad(format!(
                    "{file} holds the secret {name}, and secrets are never kept there. Remove it, then save it in \
                     Settings or with `reins config set {name}`."
                )));
            }
            let parsed =
                if value.is_object() { Err("a plain value".into()) } else { field.kind.parse(&as_typed(value)) };
            *value = parsed
                .map_err(|expected| bad(format!("In {file}, {name} must be {expected}. Correct or remove it.")))?;
        }
        match self.sources.variable(SEARCH_BACKEND.variable) {
            Some(backend) => self.check_search_backend(backend),
            None => Ok(()),
        }
    }

    fn check_search_backend(&self, backend: &str) -> Result<()> {
        match search_requirement(backend) {
            Some(field) if !self.is_set(field) => {
                Err(bad(format!("Searching with {backend} needs {} ({}). Set that first.", field.key, field.variable)))
            }
            _ => Ok(()),
        }
    }

    fn key(&self, field: &'static Field) -> Key {
        Key { field, backend: self.backend() }
    }

    /// The environment's value, where it applies to this key.
    fn pinned(&self, key: Key) -> Option<&str> {
        let value = self.sources.variable(key.field.variable)?;
        let applies = match key.field {
            field if field == API_KEY => self.sources.env_key_name.get() == Some(&self.secret_name(key)),
            field => !PER_BACKEND.contains(&field) || key.backend == self.backend(),
        };
        applies.then_some(value)
    }

    /// The back end that plain `model` and `baseUrl` in the file belong to.
    fn file_backend(&self) -> Backend {
        self.stored
            .get(BACKEND.key)
            .and_then(Value::as_str)
            .and_then(Backend::from_id)
            .unwrap_or_else(|| self.backend())
    }

    /// The names under which the file may hold this key, the preferred one first.
    fn stored_names(&self, key: Key) -> Vec<String> {
        let (plain, qualified) = (key.field.key.to_owned(), format!("{}.{}", key.backend.id(), key.field.key));
        match (PER_BACKEND.contains(&key.field), key.backend == self.file_backend()) {
            (false, _) => vec![plain],
            (true, true) => vec![plain, qualified],
            (true, false) => vec![qualified],
        }
    }

    /// What the user set, as they would type it.
    fn chosen(&self, key: Key) -> Option<String> {
        let pinned = self.pinned(key).and_then(|text| key.field.kind.parse(text).ok());
        pinned.as_ref().or_else(|| self.stored_names(key).iter().find_map(|name| self.stored.get(name))).map(as_typed)
    }

    fn has(&self, key: Key) -> bool {
        self.chosen(key).is_some()
            || (key.field.kind == Kind::Secret && self.saved_secrets.contains(&self.secret_name(key)))
    }

    pub fn has_named_secret(&self, name: &str) -> bool {
        self.saved_secrets.iter().any(|saved| saved == name)
    }

    pub fn is_set(&self, field: &'static Field) -> bool {
        self.has(self.key(field))
    }

    pub fn text(&self, field: &'static Field) -> String {
        self.chosen(self.key(field)).or_else(|| self.preset_value(field)).unwrap_or_else(|| field.default.to_owned())
    }

    pub fn is_on(&self, field: &'static Field) -> bool {
        self.text(field) == "true"
    }

    pub fn number(&self, field: &'static Field) -> u64 {
        self.text(field).parse().unwrap_or_default()
    }

    pub fn list(&self, field: &'static Field) -> Vec<String> {
        self.text(field).split(", ").filter(|entry| !entry.is_empty()).map(str::to_owned).collect()
    }

    /// A secret's name includes the host that it is for, so changing the host leaves the secret behind.
    fn secret_name(&self, key: Key) -> String {
        let origin = |backend| {
            let address = self.address(backend);
            url::Url::parse(&address).map_or(address, |url| url.origin().ascii_serialization())
        };
        match key.field {
            field if field == API_KEY => format!("{}.apiKey for {}", key.backend.id(), origin(key.backend)),
            field if field == PROXY_TOKEN => format!("authToken for {}", origin(Backend::Proxy)),
            field if field == SMTP_PASS => format!("smtpPass for {}", self.text(SMTP_HOST).to_lowercase()),
            field if field == IMAP_PASS => format!("imapPass for {}", self.text(IMAP_HOST).to_lowercase()),
            field if [BRAVE_KEY, EXA_KEY].contains(&field) => match self.search_gateway() {
                Some(address) => format!("{} for {address}", field.key),
                None => field.key.to_owned(),
            },
            field => field.key.to_owned(),
        }
    }

    /// An address that stands in for the search provider's own.
    pub fn search_gateway(&self) -> Option<String> {
        self.sources.variable("ASSISTANT_SEARCH_URL").map(str::to_owned)
    }

    fn secret_of(&self, key: Key) -> Result<Option<SecretString>> {
        match self.pinned(key) {
            Some(secret) => Ok(Some(secret.into())),
            None if self.has(key) => self.sources.vault.get(&self.secret_name(key)),
            None => Ok(None),
        }
    }

    /// May wait for the keychain.
    pub fn secret(&self, field: &'static Field) -> Result<Option<SecretString>> {
        self.secret_of(self.key(field))
    }

    pub fn backend(&self) -> Backend {
        let chosen = self.sources.variable(BACKEND.variable).or_else(|| self.stored.get(BACKEND.key)?.as_str());
        chosen.and_then(Backend::from_id).unwrap_or(Backend::Builtin)
    }

    pub fn model(&self, backend: Backend) -> Option<String> {
        self.chosen(Key { field: MODEL, backend }).or_else(|| backend.default_model().map(str::to_owned))
    }

    fn address(&self, backend: Backend) -> String {
        let chosen = match backend {
            Backend::ClaudeCli => self.sources.variable("CLAUDE_PATH").map(str::to_owned),
            Backend::Proxy => self.chosen(Key { field: BASE_URL, backend }).or_else(|| Some(self.text(PROXY_URL))),
            _ => self.chosen(Key { field: BASE_URL, backend }),
        };
        chosen.unwrap_or_else(|| backend.default_address().unwrap_or_default().to_owned())
    }

    /// May wait for the keychain.
    pub fn endpoint(&self, backend: Backend) -> Result<Endpoint> {
        let field = if backend == Backend::Proxy { PROXY_TOKEN } else { API_KEY };
        let (address, key) = (self.address(backend), self.secret_of(Key { field, backend })?);
        if key.is_none() && backend.needs_key() {
            let message = format!(
                "No key is saved for {} at {address}. Save one in Settings or with `reins config set {}`, or set {}.",
                backend.label(),
                Key { field, backend }.qualified_name(),
                field.variable
            );
            return Err(Problem::new(ProblemCode::ModelAuth, message));
        }
        Ok(Endpoint { backend, address, key })
    }

    /// The active back end, and every other that the user has set anything for.
    pub fn configured_backends(&self) -> Vec<Backend> {
        let is_set_up = |backend| fields_of(backend).iter().any(|&field| self.has(Key { field, backend }));
        Backend::ALL.into_iter().filter(|&backend| backend == self.backend() || is_set_up(backend)).collect()
    }

    /// The workspace for a new conversation. The default one is made on first use.
    pub fn workspace(&self) -> Result<PathBuf> {
        if !self.is_set(WORKSPACE) {
            let default = &self.sources.default_workspace;
            std::fs::create_dir_all(default).map_err(|error| Problem::file(default, error))?;
        }
        existing_folder(&self.workspace_as_set())
    }

    pub fn workspace_as_set(&self) -> PathBuf {
        let chosen = self.chosen(self.key(WORKSPACE));
        chosen.map_or_else(|| self.sources.default_workspace.clone(), |path| expand_home(&path, &self.sources.home))
    }
}

impl Key {
    fn qualified_name(self) -> String {
        let prefix = if PER_BACKEND.contains(&self.field) { format!("{}.", self.backend.id()) } else { String::new() };
        prefix + self.field.key
    }
}

fn fields_of(backend: Backend) -> &'static [&'static Field] {
    match backend {
        Backend::Builtin | Backend::ClaudeCli => &[MODEL],
        Backend::Proxy => &[PROXY_URL, PROXY_TOKEN, MODEL],
        _ => &[BASE_URL, API_KEY, MODEL],
    }
}

/// The setting without which a search provider cannot be used.
pub fn search_requirement(backend: &str) -> Option<&'static Field> {
    match backend {
        "brave" => Some(BRAVE_KEY),
        "exa" => Some(EXA_KEY),
        "searxng" => Some(SEARXNG_URL),
        _ => None,
    }
}

/// Reads `key` or `backend.key`.
fn parse_key(name: &str) -> Result<(&'static Field, Option<Backend>)> {
    let named = |among: &[&'static Field], key: &str| among.iter().copied().find(|field| field.key == key);
    let found = match name.split_once('.') {
        Some((backend, key)) => named(&PER_BACKEND, key).zip(Backend::from_id(backend).map(Some)),
        None => named(ALL, name).map(|field| (field, None)),
    };
    found.ok_or_else(|| {
        let keys: Vec<&str> = ALL.iter().map(|field| field.key).collect();
        let advice = match similar::get_close_matches(name, &keys, 1, 0.6).first() {
            Some(near) => format!("Did you mean {near}?"),
            None => "`reins config` lists them.".to_owned(),
        };
        bad(format!("There is no setting called {name:?}. {advice}"))
    })
}

fn existing_folder(path: &Path) -> Result<PathBuf> {
    let usable = dunce::canonicalize(path).ok().filter(|path| path.is_dir() && path.to_str().is_some());
    usable.ok_or_else(|| {
        bad(format!("The workspace {} is not a folder. Create it, or set workspaceRoot to another.", path.display()))
    })
}
