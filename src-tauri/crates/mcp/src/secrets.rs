//! How one server reaches its own secrets in the caller's store, and no others.

use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};

use crate::mask::Mask;
use crate::{Definition, McpError};

/// Called on a thread that may block. An error is a message for the user.
pub trait SecretStore: Send + Sync {
    fn get(&self, name: &str) -> Result<Option<SecretString>, String>;
    /// `None` forgets it. The pool writes only OAuth tokens.
    fn set(&self, name: &str, secret: Option<&str>) -> Result<(), String>;
}

#[derive(Clone)]
pub(crate) struct Secrets {
    pub store: Arc<dyn SecretStore>,
    pub definition: Definition,
    pub mask: Mask,
}

impl Secrets {
    /// `label` is the variable, header or option that the secret is the value of.
    pub async fn require(&self, slot: &str, label: &str) -> Result<String, McpError> {
        let secret = self.get(slot).await?.ok_or_else(|| McpError::MissingSecret(slot.to_owned()))?;
        self.mask.learn(label, secret.expose_secret());
        Ok(secret.expose_secret().to_owned())
    }

    pub async fn get(&self, slot: &str) -> Result<Option<SecretString>, McpError> {
        self.with_store(slot, |store, name| store.get(name)).await
    }

    pub async fn set(&self, slot: &str, secret: Option<String>) -> Result<(), McpError> {
        self.with_store(slot, move |store, name| store.set(name, secret.as_deref())).await
    }

    async fn with_store<T: Send + 'static>(
        &self,
        slot: &str,
        work: impl FnOnce(&dyn SecretStore, &str) -> Result<T, String> + Send + 'static,
    ) -> Result<T, McpError> {
        let (store, name) = (self.store.clone(), self.definition.secret_name(slot));
        let done = tokio::task::spawn_blocking(move || work(&*store, &name)).await;
        done.unwrap_or_else(|error| Err(error.to_string())).map_err(McpError::SecretStore)
    }
}
