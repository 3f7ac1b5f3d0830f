//! Finds model servers already running on this machine, so that a first run needs no address.

use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use crate::http::Http;
use crate::{Backend, Endpoint, ModelInfo, listing};

pub(crate) const USUAL_PLACES: [(&str, Backend, &str); 4] = [
    ("Ollama", Backend::Ollama, "http://127.0.0.1:11434"),
    ("LM Studio", Backend::OpenaiCompatible, "http://127.0.0.1:1234/v1"),
    ("llama.cpp", Backend::OpenaiCompatible, "http://127.0.0.1:9931/v1"),
    ("llama.cpp", Backend::OpenaiCompatible, "http://127.0.0.1:8080/v1"),
];
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub struct LocalServer {
    pub label: String,
    pub backend: Backend,
    pub address: String,
    /// Empty when the server runs but has no chat model yet.
    pub models: Vec<ModelInfo>,
}

pub(crate) async fn discover(http: &Http, places: &[(&str, Backend, &str)]) -> Vec<LocalServer> {
    let mut probes = Vec::new();
    for &(label, backend, address) in places {
        probes.push(probe(http, label, Endpoint { backend, address: address.to_owned(), key: None }));
    }
    join_all(probes).await.into_iter().flatten().collect()
}

async fn probe(http: &Http, label: &str, endpoint: Endpoint) -> Option<LocalServer> {
    let models = listing::list(&http.server(&endpoint).ok()?.with_patience(PATIENCE)).await.ok()?;
    Some(LocalServer { label: label.to_owned(), backend: endpoint.backend, address: endpoint.address, models })
}
