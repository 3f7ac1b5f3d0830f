//! A mailbox over IMAP. Everything that it returns was written by others.

mod changes;
mod folder;
mod message;
mod mime;
mod people;
mod record;
mod search;
mod undo;
mod wire;

pub use changes::{Change, MAX_CHANGED_MESSAGES};
pub use folder::{Folder, MessageRef, Role};
pub use message::{Body, Enclosure, Message};
pub use people::{Contact, Person};
pub use record::{Record, Report, Verdict};
pub use search::{Found, Query, Summary};
use secrecy::SecretString;
use tokio_util::sync::CancellationToken;
use wire::Wire;

use crate::MailError;

const IMPLICIT_TLS_PORT: u16 = 993;

#[derive(Clone, Debug)]
pub struct Account {
    pub host: String,
    pub port: u16,
    pub encryption: Encryption,
    pub user: String,
    pub password: SecretString,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encryption {
    FromTheStart,
    /// Only a loopback server may go without.
    StartTls,
}

impl Account {
    /// Port 993 speaks TLS from the start; any other port uses STARTTLS.
    pub fn new(host: String, port: u16, user: String, password: SecretString) -> Self {
        let encryption = if port == IMPLICIT_TLS_PORT { Encryption::FromTheStart } else { Encryption::StartTls };
        Self { host, port, encryption, user, password }
    }
}

/// One signed-in connection. After a stop, a time-out or a drop every call fails: open another.
pub struct Inbox {
    wire: Wire,
    host: String,
    folders: Vec<Folder>,
}

impl Inbox {
    /// `cancel` stops this and every later call. Dropping a change's future stops it too, but loses its record.
    pub async fn open(account: &Account, cancel: &CancellationToken) -> Result<Self, MailError> {
        let wire = Wire::sign_in(account, cancel).await?;
        let mut inbox = Self { wire, host: account.host.clone(), folders: Vec::new() };
        inbox.list_folders().await?;
        Ok(inbox)
    }

    pub fn folders(&self) -> &[Folder] {
        &self.folders
    }
}
