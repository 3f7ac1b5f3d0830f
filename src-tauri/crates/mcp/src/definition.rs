//! What a server is, without its secrets, so that it can be kept in the settings and shown.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub(crate) const URL_SLOT: &str = "url";
pub(crate) const OAUTH_SLOT: &str = "oauth";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    #[serde(flatten)]
    pub transport: Transport,
}

/// `env` and `headers` hold only names. An argument or URL with a secret in it holds `[secret]` in that place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Transport {
    Stdio { command: String, args: Vec<String>, secret_args: Vec<usize>, env: Vec<String> },
    Http { url: String, secret_url: bool, headers: Vec<String> },
}

impl Definition {
    /// Changes with the name, the program, its arguments or the address, but not with a secret's value.
    pub fn fingerprint(&self) -> String {
        digest(json!(self))[..32].to_owned()
    }

    /// Every name under which this server can have a secret, for removing it.
    pub fn secret_names(&self) -> Vec<String> {
        let slots: Vec<String> = match &self.transport {
            Transport::Stdio { secret_args, env, .. } => {
                secret_args.iter().copied().map(argument_slot).chain(env.iter().map(|name| env_slot(name))).collect()
            }
            Transport::Http { headers, .. } => {
                headers.iter().map(|name| header_slot(name)).chain([URL_SLOT, OAUTH_SLOT].map(str::to_owned)).collect()
            }
        };
        slots.iter().map(|slot| self.secret_name(slot)).collect()
    }

    /// Holds the fingerprint, so that an edited or imported definition cannot send a saved secret somewhere else.
    pub(crate) fn secret_name(&self, slot: &str) -> String {
        format!("mcp {} {slot} {}", self.name, self.fingerprint())
    }
}

pub(crate) fn argument_slot(index: usize) -> String {
    format!("argument {}", index + 1)
}

pub(crate) fn env_slot(name: &str) -> String {
    format!("variable {name}")
}

pub(crate) fn header_slot(name: &str) -> String {
    format!("header {name}")
}

/// SHA-256 in hex, whatever the order of keys.
pub(crate) fn digest(mut value: Value) -> String {
    value.sort_all_objects();
    Sha256::digest(value.to_string()).iter().map(|byte| format!("{byte:02x}")).collect()
}
