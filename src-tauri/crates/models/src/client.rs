//! The one door to every back end, so that callers never branch on a protocol.

use std::path::Path;
use std::time::Duration;

use url::Url;

use crate::catalog::Catalog;
use crate::draft::Draft;
use crate::http::{Http, is_nearby};
use crate::wire::{anthropic, chat, exchange, ollama, responses};
use crate::{
    Backend, Delta, Endpoint, ErrorKind, LocalServer, ModelError, ModelInfo, Reply, Request, TextKind, TokenCounts,
    Usage, claude, discovery, listing, tokens,
};

pub struct Models {
    http: Http,
    catalog: Catalog,
}

impl Models {
    /// Does no I/O: the HTTP client, certificates and catalog load on first use.
    pub fn new(data_dir: &Path) -> Self {
        Self { http: Http::default(), catalog: Catalog::new(data_dir) }
    }

    /// Replaces the default time for which a back end may stay silent.
    pub fn with_stall_timeout(mut self, timeout: Duration) -> Self {
        self.http.stall_timeout = Some(timeout);
        self
    }

    /// Makes one attempt. Dropping the future cancels it.
    pub async fn stream(
        &self,
        endpoint: &Endpoint,
        request: &Request,
        on_delta: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Reply, ModelError> {
        let backend = endpoint.backend;
        let draft = Draft::new(backend, request, on_delta);
        let server = || self.http.server(endpoint);
        let route = |own: &'static str| if backend == Backend::Proxy { "llm/chat" } else { own };
        let speaks_anthropic = backend == Backend::Anthropic || request.model.starts_with("claude-");
        match backend {
            Backend::Builtin => Err(not_served()),
            Backend::ClaudeCli => claude::stream(endpoint, request, self.http.stall_timeout(backend), draft).await,
            Backend::Anthropic | Backend::Proxy if speaks_anthropic => {
                let body = anthropic::body(backend, request);
                exchange(&server()?, route("messages"), &body, anthropic::Stream::default(), draft).await
            }
            Backend::Openai => {
                exchange(&server()?, "responses", &responses::body(request), responses::Stream::default(), draft).await
            }
            Backend::Ollama => {
                let server = server()?;
                let body = ollama::body(request, &ollama::profile(&server, &request.model).await?);
                exchange(&server, "api/chat", &body, ollama::Stream, draft).await
            }
            _ => {
                let body = chat::body(backend, request);
                exchange(&server()?, route("chat/completions"), &body, chat::Stream::default(), draft).await
            }
        }
    }

    /// The chat models that the back end offers now. It costs nothing, and fails on a wrong key or address.
    pub async fn list(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, ModelError> {
        let mut models = match endpoint.backend {
            Backend::Builtin => return Err(not_served()),
            Backend::ClaudeCli => claude::list(endpoint).await?,
            _ => listing::list(&self.http.server(endpoint)?).await?,
        };
        if endpoint.backend == Backend::Proxy {
            models.extend(self.catalog.claude_models().into_iter().map(ModelInfo::named));
        }
        for model in models.iter_mut().filter(|model| model.context_tokens.is_none()) {
            let entry = self.catalog.find(endpoint.backend, &endpoint.address, &model.id);
            model.context_tokens = entry.and_then(|entry| entry.context);
        }
        Ok(models)
    }

    /// What the provider reported, or else the catalog's price. `None` when the price is unknown.
    pub fn cost_usd(&self, endpoint: &Endpoint, model: &str, usage: &Usage) -> Option<f64> {
        // A local Ollama relays the models tagged "cloud" to a paid service.
        let is_free = endpoint.backend == Backend::Ollama
            && !model.ends_with("cloud")
            && Url::parse(&endpoint.address).is_ok_and(|url| is_nearby(&url));
        if is_free {
            return Some(0.0);
        }
        usage.reported_usd.or_else(|| self.catalog.find(endpoint.backend, &endpoint.address, model)?.cost_usd(usage))
    }

    /// The catalog's context size, prompt and reply together. For local servers, [`Self::list`] knows instead.
    pub fn context_tokens(&self, backend: Backend, model: &str) -> Option<u32> {
        self.catalog.find(backend, "", model)?.context
    }

    /// Falls back to [`crate::estimate_tokens`], as for the built-in model, which its engine counts.
    /// No text goes to a remote host, and a text's figure does not depend on the others.
    pub async fn count_tokens(&self, endpoint: &Endpoint, model: &str, texts: &[(TextKind, &str)]) -> TokenCounts {
        tokens::count(&self.http, endpoint, model, texts).await
    }

    /// Downloads current prices into the data folder, and returns how many models they cover.
    pub async fn refresh_catalog(&self, source_url: Option<&str>) -> Result<usize, ModelError> {
        self.catalog.refresh(source_url).await
    }

    /// Looks for Ollama, LM Studio and llama.cpp on their usual loopback ports. `ollama_host` is Ollama's own variable,
    /// of which only the port counts.
    pub async fn discover_local(&self, ollama_host: Option<&str>) -> Vec<LocalServer> {
        let port = ollama_host.and_then(|host| host.trim_end_matches('/').rsplit_once(':')?.1.parse::<u16>().ok());
        let moved = port.map(|port| format!("http://127.0.0.1:{port}"));
        let places = discovery::USUAL_PLACES.map(|(label, backend, usual)| {
            (label, backend, moved.as_deref().filter(|_| backend == Backend::Ollama).unwrap_or(usual))
        });
        self.discover_at(&places).await
    }

    /// Asks every place, given as label, back end and address, at once. Keeps those that answer, in order.
    pub async fn discover_at(&self, places: &[(&str, Backend, &str)]) -> Vec<LocalServer> {
        discovery::discover(&self.http, places).await
    }
}

fn not_served() -> ModelError {
    ModelError::new(ErrorKind::Rejected, "The built-in model has no server. Run it through its engine.")
}
