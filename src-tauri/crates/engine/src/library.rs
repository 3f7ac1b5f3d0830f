//! From a model's name to its file: a path, our models folder, or the cache that Hugging Face's own tools keep.

use std::fs;
use std::path::{Path, PathBuf};

use reins_models::{ErrorKind, ModelError};

use crate::hub::{self, HubFile};
use crate::{Variables, variable};

pub struct Library {
    folder: PathBuf,
    shared_cache: Option<PathBuf>,
    home: Option<PathBuf>,
}

pub enum Source {
    Path(PathBuf),
    /// Every part of the model, the first first. Never empty.
    Hub(Vec<HubFile>),
}

impl Library {
    pub fn new(folder: PathBuf, env: &Variables) -> Self {
        let shared_cache = variable(env, &["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"])
            .map(PathBuf::from)
            .or_else(|| Some(hub::home(env)?.join("hub")));
        Self { folder, shared_cache, home: variable(env, &["HOME", "USERPROFILE"]).map(PathBuf::from) }
    }

    /// Decided by the name's form alone, so that a file in the current folder cannot stand in for a model on the hub.
    pub fn source(&self, model: &str) -> Result<Source, ModelError> {
        let unknown = |message: String| ModelError::new(ErrorKind::UnknownModel, message);
        let path = match (model.strip_prefix("~/"), &self.home) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => PathBuf::from(model),
        };
        let looks_like_path = path.is_absolute() || model.starts_with('.') || model.contains('\\');
        if looks_like_path || (model.ends_with(".gguf") && model.split('/').count() < 3) {
            return match std::path::absolute(path) {
                Ok(path) if path.is_file() => Ok(Source::Path(path)),
                _ => {
                    Err(unknown(format!("There is no model file at {model}. Check the path, or choose another model.")))
                }
            };
        }
        HubFile::parse(model).map(|file| Source::Hub(file.parts())).ok_or_else(|| {
            unknown(format!(
                "\"{model}\" does not name a built-in model. Give the path of a .gguf file, or one on Hugging Face as \
                 owner/repository/file.gguf."
            ))
        })
    }

    /// The file to load, or `None` if it has yet to be downloaded.
    pub fn find(&self, model: &str) -> Result<Option<PathBuf>, ModelError> {
        let parts = match self.source(model)? {
            Source::Path(path) => return Ok(Some(path)),
            Source::Hub(parts) => parts,
        };
        let first = &parts[0];
        let folders = [Some(self.folder.join(&first.repository)), self.shared_snapshot(&first.repository)];
        let complete = |folder: &PathBuf| parts.iter().all(|part| folder.join(&part.path).is_file());
        Ok(folders.into_iter().flatten().find(complete).map(|folder| folder.join(&first.path)))
    }

    pub fn destination(&self, file: &HubFile) -> PathBuf {
        self.folder.join(&file.repository).join(&file.path)
    }

    fn shared_snapshot(&self, repository: &str) -> Option<PathBuf> {
        let folder = self.shared_cache.as_ref()?.join(format!("models--{}", repository.replace('/', "--")));
        let commit = fs::read_to_string(folder.join("refs/main")).ok()?;
        Some(folder.join("snapshots").join(commit.trim()))
    }

    /// The name and size of each complete model in our folder.
    pub fn downloaded(&self) -> Vec<(String, u64)> {
        let size = |file: &HubFile| Some(self.destination(file).metadata().ok()?.len());
        let name = |path: &Path| {
            let steps: Option<Vec<&str>> =
                path.strip_prefix(&self.folder).ok()?.iter().map(|step| step.to_str()).collect();
            Some(steps?.join("/"))
        };
        let files = walkdir::WalkDir::new(&self.folder).sort_by_file_name().into_iter().flatten();
        files
            .filter_map(|entry| {
                let model = name(entry.path())?;
                let file = HubFile::parse(&model)?;
                let parts = file.parts();
                let bytes: Option<u64> = parts.iter().map(size).sum();
                (parts[0] == file).then_some((model, bytes?))
            })
            .collect()
    }
}
