//! Changing and resetting settings.

use super::fields::*;
use super::kind::{Kind, expand_home};
use super::{Key, Settings, bad, existing_folder, file, parse_key};
use crate::Result;

impl Settings {
    fn editable(&self, name: &str) -> Result<Key> {
        let (field, backend) = parse_key(name)?;
        let key = Key { field, backend: backend.unwrap_or_else(|| self.backend()) };
        if self.pinned(key).is_some() {
            return Err(bad(format!("{name} is pinned by {}. Unset that variable to change it.", field.variable)));
        }
        Ok(key)
    }

    /// An empty value restores the default.
    pub fn set(mut self, name: &str, typed: &str) -> Result<()> {
        let key = self.stage(name, typed)?;
        match key.field.kind {
            Kind::Secret => self.save_secret(key, typed.trim()),
            _ => file::write_json(&self.sources.file, &self.stored),
        }
    }

    /// Validates a change, and makes it in this reading alone.
    pub(super) fn stage(&mut self, name: &str, typed: &str) -> Result<Key> {
        let key = self.editable(name)?;
        let field = key.field;
        let parse = || field.kind.parse(typed).map_err(|expected| bad(format!("{name} must be {expected}.")));
        let mut value = (!typed.trim().is_empty()).then(parse).transpose()?;
        if field.kind == Kind::Secret {
            if value.is_some() {
                self.check_secret(key)?;
                self.saved_secrets.push(self.secret_name(key));
            }
            return Ok(key);
        }
        if field == SEARCH_BACKEND {
            self.check_search_backend(typed.trim())?;
        }
        if let (Kind::Folder, Some(value)) = (field.kind, &mut value) {
            *value = existing_folder(&expand_home(typed.trim(), &self.sources.home))?.to_string_lossy().into();
        }
        if field == BACKEND {
            self.leave_values_with_their_backend();
        }
        let names = self.stored_names(key);
        self.stored.retain(|name, _| !names.contains(name));
        self.stored.extend(names.into_iter().next().zip(value));
        Ok(key)
    }

    fn leave_values_with_their_backend(&mut self) {
        let backend = self.file_backend();
        for field in PER_BACKEND {
            if let Some(value) = self.stored.remove(field.key) {
                self.stored.insert(Key { field, backend }.qualified_name(), value);
            }
        }
    }

    pub(super) fn save_secret(&self, key: Key, secret: &str) -> Result<()> {
        let (vault, name) = (&self.sources.vault, self.secret_name(key));
        if secret.is_empty() { vault.forget(&name) } else { vault.save(&name, secret, &self.text(SECRET_STORAGE)) }
    }

    /// `None` forgets it.
    pub fn save_named_secret(&self, name: &str, secret: Option<&str>) -> Result<()> {
        match (secret, self.text(SECRET_STORAGE)) {
            (None, _) => self.sources.vault.forget(name),
            (_, storage) if storage == "environment" => {
                Err(bad("This secret has no variable. Change secretStorage to save it."))
            }
            (Some(secret), storage) => self.sources.vault.save(name, secret, &storage),
        }
    }

    fn check_secret(&self, key: Key) -> Result<()> {
        if self.text(SECRET_STORAGE) == "environment" {
            let variable = key.field.variable;
            Err(bad(format!("Secrets are only read from the environment. Set {variable}, or change secretStorage.")))
        } else if key.field == API_KEY && !super::fields_of(key.backend).contains(&API_KEY) {
            Err(bad(format!("{} takes no apiKey. Set llmBackend first.", key.backend.label())))
        } else if let Some((_, host)) = [(SMTP_PASS, SMTP_HOST), (IMAP_PASS, IMAP_HOST)]
            .iter()
            .find(|it| it.0 == key.field && self.text(it.1).is_empty())
        {
            Err(bad(format!("Set {} first: a password is saved for one server.", host.key)))
        } else {
            Ok(())
        }
    }
}

impl super::Sources {
    /// Keeps two programs from overwriting each other's change.
    pub fn change(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let path = self.file.with_file_name("config.lock");
        let lock = std::fs::File::create(&path).and_then(|file| file.lock().map(|()| file));
        let _held = lock.map_err(|error| crate::Problem::file(&path, error))?;
        work()
    }

    /// Restores every default and forgets every saved secret.
    pub fn reset_all(&self) -> Result<()> {
        file::write_json(&self.file, &serde_json::Map::new())?;
        self.vault.names()?.iter().try_for_each(|name| self.vault.forget(name))
    }
}
