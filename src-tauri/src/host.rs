//! Holds the assistant for the window, and keeps its work off the thread that draws.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use reins_assistant::{Assistant, Options, Result};
use tauri::{AppHandle, async_runtime};
use tauri_specta::Event;
use tokio_util::task::TaskTracker;

/// How long stopped turns get to end their child processes and log how far they came.
const GRACE: Duration = Duration::from_secs(3);

/// Another program changed the conversations or the settings.
#[derive(Clone, serde::Serialize, specta::Type, Event)]
pub struct Changed;

#[derive(Clone)]
pub struct Host(Arc<Shared>);

struct Shared {
    app: AppHandle,
    options: Options,
    assistant: OnceLock<Assistant>,
    opening: Mutex<()>,
    running: TaskTracker,
}

impl Host {
    pub fn new(app: AppHandle, options: Options) -> Self {
        let (assistant, opening, running) = Default::default();
        Self(Arc::new(Shared { app, options, assistant, opening, running }))
    }

    /// Runs a command on a thread of its own, where it may wait for the disk or the keychain.
    pub async fn run<T: Send + 'static>(
        &self,
        command: impl AsyncFnOnce(Assistant) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let host = self.clone();
        self.0.running.spawn_blocking(move || async_runtime::block_on(command(host.assistant()?))).await?
    }

    /// A failure to open is not remembered: every command reports it, until one finds the cause mended.
    fn assistant(&self) -> Result<Assistant> {
        let _one_at_a_time = self.0.opening.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(assistant) = self.0.assistant.get() {
            return Ok(assistant.clone());
        }
        let assistant = Assistant::open(&self.0.options)?;
        let (followed, app) = (assistant.clone(), self.0.app.clone());
        async_runtime::spawn(async move { followed.follow(|| drop(Changed.emit(&app))).await });
        crate::schedule::keep(assistant.clone(), self.0.app.clone());
        Ok(self.0.assistant.get_or_init(|| assistant).clone())
    }

    pub fn wind_down(&self) {
        let Shared { assistant, running, .. } = &*self.0;
        if let Some(assistant) = assistant.get() {
            assistant.cancel_all();
        }
        running.close();
        if async_runtime::block_on(async { tokio::time::timeout(GRACE, running.wait()).await }).is_err() {
            tracing::warn!("quitting before every command has ended");
        }
    }
}
