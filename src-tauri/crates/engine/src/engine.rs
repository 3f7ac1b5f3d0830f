//! The library's face: finds and downloads models, and keeps at most one of them loaded in a worker.

use std::collections::HashMap;
use std::path::PathBuf;

use reins_models::{Delta, ErrorKind, ModelError, Reply, Request};
use tokio::sync::Mutex;

use crate::download::{self, Download};
use crate::hub::{Hub, HubFile};
use crate::library::{Library, Source};
use crate::options::Options;
use crate::process::{Lost, Process};
use crate::protocol::{Event, Setup, Task};
use crate::{Loaded, Offer, Variables, machine, offers, rejected};

/// A model is named by the path of a GGUF file, or as `owner/repository/file.gguf` on Hugging Face.
/// Dropping the future of any method cancels it, and dropping the engine ends its worker.
pub struct Engine {
    library: Library,
    worker_program: PathBuf,
    env: Variables,
    /// Callers queue on this lock, in order of arrival.
    worker: Mutex<Option<Process>>,
}

impl Engine {
    /// Does no I/O. `worker_program` must honour [`crate::WORKER_ARGUMENT`].
    pub fn new(models_dir: PathBuf, worker_program: PathBuf, env: &HashMap<String, String>) -> Self {
        Self { library: Library::new(models_dir, env), worker_program, env: env.clone(), worker: Mutex::new(None) }
    }

    /// The short list, then any other model that has been downloaded.
    pub fn offers(&self) -> Vec<Offer> {
        offers::offers(&self.library)
    }

    pub fn default_model(&self) -> String {
        offers::default_model(&self.library).to_owned()
    }

    /// False if it has yet to be downloaded. Uses no network.
    pub fn is_ready(&self, model: &str) -> Result<bool, ModelError> {
        Ok(self.library.find(model)?.is_some())
    }

    /// The model's size in bytes as the hub states it, or 0 if there is nothing to download.
    pub async fn download_size(&self, model: &str) -> Result<u64, ModelError> {
        let Some((hub, files)) = self.missing(model)? else { return Ok(0) };
        Ok(download::total_bytes(&self.plan(&hub, &files).await?))
    }

    /// `on_progress` gets the bytes held and the total, at most ten times a second, and once more at the end.
    pub async fn download(
        &self,
        model: &str,
        on_progress: &mut (dyn FnMut(u64, u64) + Send),
    ) -> Result<(), ModelError> {
        let Some((hub, files)) = self.missing(model)? else { return Ok(()) };
        download::fetch(&hub, &self.plan(&hub, &files).await?, on_progress).await
    }

    /// Loads the model, unless it is loaded.
    pub async fn describe(&self, model: &str) -> Result<Loaded, ModelError> {
        match self.run(model, Task::Describe, &mut |_| {}).await? {
            Event::Described(loaded) => Ok(loaded),
            other => Err(failure(other)),
        }
    }

    /// Each text's tokens, without what the template adds around it. Loads the model, and waits for a reply in progress.
    pub async fn count_tokens(&self, model: &str, texts: &[&str]) -> Result<Vec<u32>, ModelError> {
        let task = Task::Count(texts.iter().map(|text| (*text).to_owned()).collect());
        match self.run(model, task, &mut |_| {}).await? {
            Event::Counted(tokens) => Ok(tokens),
            other => Err(failure(other)),
        }
    }

    /// Giving tools to a chat-only model is an error: see [`Loaded::supports_tools`].
    pub async fn stream(
        &self,
        request: &Request,
        on_delta: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Reply, ModelError> {
        match self.run(&request.model, Task::Generate(request.clone()), on_delta).await? {
            Event::Replied(reply) => Ok(*reply),
            other => Err(failure(other)),
        }
    }

    fn missing(&self, model: &str) -> Result<Option<(Hub, Vec<HubFile>)>, ModelError> {
        match self.library.source(model)? {
            Source::Hub(files) if !self.is_ready(model)? => {
                // Better learnt before the gigabytes than after.
                machine::check_processor()?;
                Ok(Some((Hub::new(&self.env)?, files)))
            }
            _ => Ok(None),
        }
    }

    async fn plan<'a>(&self, hub: &Hub, files: &'a [HubFile]) -> Result<Vec<Download<'a>>, ModelError> {
        let mut downloads = Vec::new();
        for file in files {
            downloads.push(Download::new(file, hub.listing(file).await?, self.library.destination(file)));
        }
        Ok(downloads)
    }

    async fn run(
        &self,
        model: &str,
        task: Task,
        on_delta: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Event, ModelError> {
        let path = self.library.find(model)?.ok_or_else(|| {
            ModelError::new(ErrorKind::UnknownModel, format!("{model} has not been downloaded. Download it first."))
        })?;
        let mut slot = self.worker.lock().await;
        loop {
            let kept = slot.take().filter(|worker| worker.path == path && worker.is_running());
            let is_fresh = kept.is_none();
            let worker = slot.insert(kept.map_or_else(|| self.start(path.clone()), Ok)?);
            let lost = match worker.run(task.clone(), on_delta).await {
                Ok(last) => return Ok(last),
                Err(lost) => lost,
            };
            *slot = None;
            match lost {
                Lost::Broken(error) => return Err(error),
                Lost::Idle if is_fresh => return Err(rejected("The built-in model exited without answering.")),
                Lost::Idle => {}
            }
        }
    }

    fn start(&self, path: PathBuf) -> Result<Process, ModelError> {
        machine::check_processor()?;
        let setup = Setup { path, options: Options::read(&self.env)? };
        Process::start(&self.worker_program, &self.env, setup).map_err(|error| {
            let program = self.worker_program.display();
            rejected(format!("Could not start {program} to run the built-in model: {error}. Restart Reins."))
        })
    }
}

fn failure(event: Event) -> ModelError {
    match event {
        Event::Failed(error) => error,
        _ => rejected("The built-in model answered out of turn. Restart Reins."),
    }
}
