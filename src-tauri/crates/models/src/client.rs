//! The one door to every back end, so that callers never branch on a protocol.

use std::path::Path;
use std::time::Duration;

use crate::draft::Draft;
use crate::http::Http;
use crate::wire::{self, anthropic, chat};
use crate::{Backend, Delta, Endpoint, ErrorKind, ModelError, ModelInfo, Reply, Request, Usage, listing};

pub struct Models {
    http: Http,
}

impl Models {
    /// Does no I/O: the HTTP client, certificates and catalog load on first use.
    pub fn new(_data_dir: &Path) -> Self {
        Self { http: Http::default() }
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
        let draft = Draft::new(endpoint.backend, &request.model, on_delta);
        let server = self.http.server(endpoint)?;
        match endpoint.backend {
            Backend::Anthropic => {
                let body = anthropic::body(endpoint.backend, request);
                wire::exchange(&server, "messages", &body, anthropic::Stream::default(), draft).await
            }
            Backend::OpenaiCompatible | Backend::Openrouter | Backend::Gemini => {
                let body = chat::body(endpoint.backend, request);
                wire::exchange(&server, "chat/completions", &body, chat::Stream::default(), draft).await
            }
            other => Err(ModelError::new(ErrorKind::Rejected, format!("{} is not served here.", other.label()))),
        }
    }

    /// The models that the back end offers now.
    pub async fn list(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, ModelError> {
        listing::list(&self.http.server(endpoint)?).await
    }

    /// `None` when the price is unknown.
    pub fn cost_usd(&self, _endpoint: &Endpoint, _model: &str, usage: &Usage) -> Option<f64> {
        usage.reported_usd
    }
}
