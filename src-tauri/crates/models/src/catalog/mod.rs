//! Prices and context sizes: a snapshot in the program, and a newer copy in the data folder once refreshed.
//!
//! Both are tables with a model a line (provider, names, JSON), so that a look-up parses one line.

mod convert;
mod entry;

use std::cmp::Reverse;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use url::Url;

pub(crate) use entry::Entry;

use crate::events::MAX_STREAM_BYTES;
use crate::wire::version;
use crate::{Backend, ErrorKind, ModelError, http};

const SOURCE_URL: &str = "https://genai-prices.pydantic.dev/v1/prices";
const SNAPSHOT: &str = include_str!("catalog.tsv");
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(60);

/// The source's name for each provider that is kept, and the host of its API.
const PROVIDERS: [(&str, &str); 13] = [
    ("anthropic", "api.anthropic.com"),
    ("cerebras", "api.cerebras.ai"),
    ("deepseek", "api.deepseek.com"),
    ("fireworks", "api.fireworks.ai"),
    ("google", "generativelanguage.googleapis.com"),
    ("groq", "api.groq.com"),
    ("mistral", "api.mistral.ai"),
    ("moonshotai", "api.moonshot.ai"),
    ("openai", "api.openai.com"),
    ("openrouter", "openrouter.ai"),
    ("together", "api.together.xyz"),
    ("x-ai", "api.x.ai"),
    ("zai", "api.z.ai"),
];

pub(crate) struct Catalog {
    path: PathBuf,
    saved: Mutex<Option<Arc<str>>>,
}

impl Catalog {
    pub fn new(data_dir: &Path) -> Self {
        Self { path: data_dir.join("catalog.tsv"), saved: Mutex::default() }
    }

    /// Names match exactly, apart from a date: a relative of a known model may well cost something else.
    pub fn find(&self, backend: Backend, address: &str, model: &str) -> Option<Entry> {
        let mut model = model.to_lowercase();
        if backend == Backend::ClaudeCli && !model.starts_with("claude-") {
            let family = format!("claude-{model}-");
            model = self.claude_models().into_iter().find(|id| id.starts_with(&family))?;
        }
        let provider = provider(backend, address, &model)?;
        let saved = self.saved();
        [model.as_str(), undated(&model)].into_iter().find_map(|name| {
            let mut named = rows(&saved, provider).filter(|(names, _)| names.split(' ').any(|known| known == name));
            named.find_map(|(_, json)| serde_json::from_str(json).ok())
        })
    }

    /// Anthropic's models that are still served, newest first.
    pub fn claude_models(&self) -> Vec<String> {
        let saved = self.saved();
        let ids = rows(&saved, "anthropic").filter_map(|(names, _)| names.split(' ').next());
        let mut ids: Vec<&str> = ids.filter(|id| version(id) >= (4, 5)).collect();
        ids.sort_by_key(|id| (Reverse(version(id)), *id));
        ids.dedup();
        ids.into_iter().map(str::to_owned).collect()
    }

    pub async fn refresh(&self, source_url: Option<&str>) -> Result<usize, ModelError> {
        let failed = |kind, cause: String| {
            ModelError::new(kind, format!("The prices were not updated, and the old ones stay in use: {cause}"))
        };
        let url = Url::parse(source_url.unwrap_or(SOURCE_URL));
        let url = url.map_err(|_| failed(ErrorKind::Rejected, "the source's address is not a URL.".into()))?;
        let host = url.origin().ascii_serialization();
        let feed = download(url).await.map_err(|cause| {
            failed(ErrorKind::Unreachable, format!("{host} could not be read ({cause}). Try again later."))
        })?;
        let (table, count) = convert::table(&feed, &today())
            .ok_or_else(|| failed(ErrorKind::Rejected, format!("{host} sent no price list. Check the address.")))?;
        self.save(&table).map_err(|error| {
            let path = self.path.display();
            failed(ErrorKind::Rejected, format!("{path} could not be written ({error}). Check the disk and folder."))
        })?;
        *self.saved.lock().unwrap_or_else(PoisonError::into_inner) = Some(table.into());
        Ok(count)
    }

    fn save(&self, table: &str) -> std::io::Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(table.as_bytes())?;
        file.persist(&self.path)?;
        Ok(())
    }

    /// Empty when there is none to read, which leaves the snapshot.
    fn saved(&self) -> Arc<str> {
        let mut saved = self.saved.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(saved.get_or_insert_with(|| std::fs::read_to_string(&self.path).unwrap_or_default().into()))
    }
}

async fn download(url: Url) -> Result<Vec<u8>, String> {
    let request = async { http::client_for(&url).timeout(DOWNLOAD_TIMEOUT).build()?.get(url).send().await };
    let response = request.await.map_err(|error| reins_plumbing::root_cause(&error).to_string())?;
    if !response.status().is_success() {
        return Err(format!("HTTP {}", response.status()));
    }
    http::read(response, MAX_STREAM_BYTES, DOWNLOAD_TIMEOUT).await.map_err(|_| "the download broke off".to_owned())
}

/// One provider's names and entries, from the newer table first. A table opens with its date.
fn rows<'a>(saved: &'a str, provider: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let date = |table: &'a str| table.get(.."# 2000-01-01".len());
    let tables = if date(saved) >= date(SNAPSHOT) { [saved, SNAPSHOT] } else { [SNAPSHOT, saved] };
    let lines = tables.into_iter().flat_map(str::lines);
    lines.filter_map(move |line| line.strip_prefix(provider)?.strip_prefix('\t')?.split_once('\t'))
}

fn provider(backend: Backend, address: &str, model: &str) -> Option<&'static str> {
    let url = Url::parse(address).ok();
    let by_host = PROVIDERS.iter().find(|(_, host)| url.as_ref().and_then(Url::host_str) == Some(host));
    match backend {
        Backend::Builtin | Backend::Ollama => None,
        _ if by_host.is_some() => by_host.map(|(provider, _)| *provider),
        Backend::Anthropic | Backend::ClaudeCli => Some("anthropic"),
        Backend::Openai => Some("openai"),
        Backend::Gemini => Some("google"),
        Backend::Openrouter => Some("openrouter"),
        // Behind a gateway, a model that only its maker runs costs its maker's price. Open weights could cost anything.
        Backend::OpenaiCompatible | Backend::Proxy => match model.split('-').next()? {
            "claude" => Some("anthropic"),
            "gemini" => Some("google"),
            "gpt" | "o1" | "o3" | "o4" if !model.starts_with("gpt-oss") => Some("openai"),
            _ => None,
        },
    }
}

/// Without a trailing `-20261221` or `-2026-12-21`.
fn undated(model: &str) -> &str {
    let is_date = |rest: &str| matches!(rest.len(), 6 | 8) && rest.bytes().all(|b| b.is_ascii_digit() || b == b'-');
    model.split_once("-20").filter(|(_, rest)| is_date(rest)).map_or(model, |(name, _)| name)
}

/// In UTC, in the form that sorts as text.
pub(crate) fn today() -> String {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date().to_string()
}
