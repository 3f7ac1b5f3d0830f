//! Finding, picking and downloading models.

use futures_util::future::join_all;
use reins_engine::Offer;
use reins_models::{Backend, LocalServer, ModelInfo};

use super::Assistant;
use crate::Result;
use crate::phrase::size;
use crate::routing::{self, Preferences};
use crate::settings::Settings;
use crate::view::{BackendModels, Download, DownloadProgress};

/// The key under which downloads can be cancelled. No conversation has it as its id.
const DOWNLOADS: &str = "";

impl Assistant {
    /// The live models of every back end that is set up.
    pub async fn models(&self) -> Result<Vec<BackendModels>> {
        let settings = &self.core.settings()?;
        let mut backends = settings.configured_backends();
        if !backends.contains(&Backend::Builtin) && self.builtin_models().iter().any(|offer| offer.downloaded) {
            backends.push(Backend::Builtin);
        }
        let list = |backend: Backend| async move {
            let (models, problem) = match self.list_models(settings, backend).await {
                Ok(models) => (models, None),
                Err(problem) => (Vec::new(), Some(problem)),
            };
            BackendModels { backend, label: backend.label().to_owned(), models, problem }
        };
        Ok(join_all(backends.into_iter().map(list)).await)
    }

    pub(super) async fn list_models(&self, settings: &Settings, backend: Backend) -> Result<Vec<ModelInfo>> {
        if backend != Backend::Builtin {
            return Ok(self.core.models.list(&routing::endpoint(&self.core, settings, backend).await?).await?);
        }
        let chosen = self.builtin_model(settings);
        let downloaded = self.builtin_models().into_iter().filter(|offer| offer.downloaded && offer.model != chosen);
        let ids = std::iter::once(chosen.clone()).chain(downloaded.map(|offer| offer.model));
        Ok(ids.map(|id| ModelInfo { id, context_tokens: None }).collect())
    }

    pub(super) fn builtin_model(&self, settings: &Settings) -> String {
        routing::own_model(&self.core, settings, Backend::Builtin).unwrap_or_default()
    }

    /// Ollama, LM Studio and llama.cpp, where they answer on their usual ports on this machine.
    pub async fn local_servers(&self) -> Vec<LocalServer> {
        self.core.models.discover_local(self.core.sources.variable("OLLAMA_HOST")).await
    }

    /// The short list for the built-in engine, and whatever else is downloaded.
    pub fn builtin_models(&self) -> Vec<Offer> {
        self.core.engine.offers()
    }

    /// What would have to be downloaded before the next turn of a conversation, or of a new one. Asks the hub for the size.
    pub async fn needed_download(&self, conversation: Option<&str>) -> Result<Option<Download>> {
        let preferences =
            conversation.map(|id| Preferences::of(&self.core.conversation(id)?)).transpose()?.unwrap_or_default();
        match preferences.chosen(&self.core, &self.core.settings()?) {
            (Backend::Builtin, Some(model)) if model != routing::AUTO && !self.core.engine.is_ready(&model)? => {
                Ok(Some(Download { size: size(self.core.engine.download_size(&model).await?), model }))
            }
            _ => Ok(None),
        }
    }

    /// Downloads a built-in model; ask the user first. Turns that need it wait meanwhile.
    /// Returns `false` if it was cancelled, in which case the next attempt resumes.
    pub async fn download(&self, model: &str, on_progress: &(dyn Fn(DownloadProgress) + Send + Sync)) -> Result<bool> {
        let ticket = self.core.cancels.ticket(DOWNLOADS);
        let report = &mut |done: u64, total: u64| {
            let percent = (done * 100).checked_div(total).unwrap_or_default() as u32;
            on_progress(DownloadProgress { percent, label: format!("{} of {}", size(done), size(total)) });
        };
        let downloading = async {
            let _turns_wait = self.core.downloading.lock().await;
            self.core.engine.download(model, report).await
        };
        Ok(ticket.token.run_until_cancelled(downloading).await.transpose()?.is_some())
    }

    pub fn cancel_download(&self) {
        self.core.cancels.cancel(DOWNLOADS);
    }

    /// Fetches current prices and context sizes. Returns how many models are known.
    pub async fn refresh_catalog(&self) -> Result<u32> {
        Ok(self.core.models.refresh_catalog(self.core.sources.variable("ASSISTANT_CATALOG_URL")).await? as u32)
    }
}
