//! The library's surface. The window, the terminal and an embedding program all call these same methods.

mod actions;
mod attachments;
mod chat;
mod conversations;
mod doctor;
mod extensions;
mod memory;
mod models;
mod plans;
mod reminders;
mod routing;
mod search;
mod settings;
mod transfer;
mod turns;
mod usage;

use std::sync::Arc;
use std::time::Duration;

pub use self::doctor::doctor;
use crate::Result;
use crate::core::{Core, Options};

/// One change is often followed by more. Otherwise waking up to look is most of what an idle program costs.
const POLL_AFTER_CHANGE: Duration = Duration::from_millis(250);
const POLL_WHEN_QUIET: Duration = Duration::from_secs(1);

/// A handle to one data folder. Clones share everything, and several programs may have the folder open at once.
///
/// A `conversation` argument is an id or a name. The `async` methods need a tokio runtime; the others may wait
/// briefly for the disk, and those that touch secrets for the keychain.
#[derive(Clone)]
pub struct Assistant {
    core: Arc<Core>,
}

impl Assistant {
    /// Opens the data folder, creating it on first use. Damaged data or settings are reported and left untouched.
    pub fn open(options: &Options) -> Result<Self> {
        let core = Core::open(options)?;
        core.settings()?;
        crate::restored::disarm(&core)?;
        Ok(Self { core: Arc::new(core) })
    }

    /// Calls `on_change` whenever another program has changed the conversations or the settings. Never returns.
    pub async fn follow(&self, mut on_change: impl FnMut()) {
        let revision = || {
            let settings = std::fs::metadata(&self.core.sources.file).and_then(|file| file.modified());
            (self.core.store.foreign_revision().ok(), settings.ok())
        };
        let (mut seen, mut pause) = (revision(), POLL_AFTER_CHANGE);
        loop {
            tokio::time::sleep(pause).await;
            pause = POLL_WHEN_QUIET.min(pause + pause / 4);
            if std::mem::replace(&mut seen, revision()) != seen {
                pause = POLL_AFTER_CHANGE;
                on_change();
            }
        }
    }
}
