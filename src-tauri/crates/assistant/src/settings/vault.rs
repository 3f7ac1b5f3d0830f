//! Where secrets are kept. `secrets.json` says which ones exist and where, so the keychain, which is slow and
//! may prompt, is only opened for a secret that is really needed.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use super::file::{read_json, write_json};
use crate::phrase::new_id;
use crate::{Problem, ProblemCode, Result};

const SERVICE: &str = "Reins";

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "in", rename_all = "snake_case")]
enum Kept {
    Keychain { account: String },
    File { secret: String },
}

pub struct Vault {
    index: PathBuf,
    in_memory: Mutex<HashMap<String, SecretString>>,
    /// By account. A changed secret gets a new account, so this never goes stale.
    read_from_keychain: Mutex<HashMap<String, SecretString>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs on a thread of its own, because the keychain library starts a runtime and may be called from within one.
fn with_entry<T: Send>(account: &str, work: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send) -> Result<T> {
    let outcome =
        std::thread::scope(|scope| scope.spawn(|| keyring::Entry::new(SERVICE, account).and_then(work)).join());
    let cause = match outcome {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(keyring::Error::NoEntry)) => {
            let message = "A saved secret is no longer in the system keychain. Save it again in the settings.";
            return Err(Problem::new(ProblemCode::BadSettings, message));
        }
        Ok(Err(keyring::Error::NoDefaultStore)) => "none is running".to_owned(),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "its library crashed".to_owned(),
    };
    let message = format!(
        "The system keychain cannot be used ({cause}). Unlock it, or set secretStorage to say where secrets go \
         instead: environment, memory (until Reins quits) or file (readable only by you)."
    );
    Err(Problem::new(ProblemCode::NoKeychain, message))
}

/// A locked keychain can look fine until it is written to.
pub fn probe_keychain() -> Result<()> {
    with_entry(&format!("probe-{}", new_id()), |entry| {
        entry.set_password("probe")?;
        entry.get_password()?;
        entry.delete_credential()
    })
}

impl Vault {
    pub fn new(data_dir: &Path) -> Self {
        Self { index: data_dir.join("secrets.json"), in_memory: Mutex::default(), read_from_keychain: Mutex::default() }
    }

    fn index(&self) -> Result<BTreeMap<String, Kept>> {
        read_json(&self.index)
    }

    pub fn names(&self) -> Result<Vec<String>> {
        Ok(self.index()?.into_keys().chain(locked(&self.in_memory).keys().cloned()).collect())
    }

    pub fn get(&self, name: &str) -> Result<Option<SecretString>> {
        if let Some(secret) = locked(&self.in_memory).get(name) {
            return Ok(Some(secret.clone()));
        }
        match self.index()?.remove(name) {
            None => Ok(None),
            Some(Kept::File { secret }) => Ok(Some(secret.into())),
            Some(Kept::Keychain { account }) => {
                let mut read = locked(&self.read_from_keychain);
                if !read.contains_key(&account) {
                    read.insert(account.clone(), with_entry(&account, |entry| entry.get_password())?.into());
                }
                Ok(read.get(&account).cloned())
            }
        }
    }

    /// `storage` is the `secretStorage` setting.
    pub fn save(&self, name: &str, secret: &str, storage: &str) -> Result<()> {
        match storage {
            "memory" => {
                self.replace(name, None)?;
                locked(&self.in_memory).insert(name.to_owned(), secret.into());
                Ok(())
            }
            "file" => self.replace(name, Some(Kept::File { secret: secret.to_owned() })),
            _ => {
                let account = format!("{name} {}", new_id());
                with_entry(&account, |entry| entry.set_password(secret).and_then(|()| entry.get_password()))?;
                self.replace(name, Some(Kept::Keychain { account }))
            }
        }
    }

    pub fn forget(&self, name: &str) -> Result<()> {
        self.replace(name, None)
    }

    fn replace(&self, name: &str, kept: Option<Kept>) -> Result<()> {
        locked(&self.in_memory).remove(name);
        let mut index = self.index()?;
        let old = index.remove(name);
        if old.is_some() || kept.is_some() {
            index.extend(kept.map(|kept| (name.to_owned(), kept)));
            write_json(&self.index, &index)?;
        }
        if let Some(Kept::Keychain { account }) = old
            && with_entry(&account, |entry| entry.delete_credential()).is_err()
        {
            tracing::warn!("a replaced secret could not be removed from the keychain");
        }
        Ok(())
    }
}
