//! What tools have at hand while one round of calls is prepared.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use reins_mail::{Inbox, MailError};
use reins_sandbox::files::{FileError, LastLink};
use tokio_util::sync::CancellationToken;

use crate::action::Action;
use crate::core::Core;
use crate::files::{Content, Disk, Draft, Place};
use crate::gate::{Located, Standing};
use crate::question::Choice;
use crate::settings::{Settings, fields};
use crate::web::Fetch;
use crate::{Problem, inbox};

pub struct Bench<'a> {
    pub core: &'a Core,
    pub disk: Disk<'a>,
    pub settings: &'a Settings,
    pub standing: &'a Standing,
    /// The hash of each file as the model last saw it.
    pub seen: HashMap<PathBuf, String>,
    pub draft: Draft,
    /// What earlier calls of the round proposed: fetches, the fingerprints of outward effects, and research.
    pub fetches: Vec<Fetch>,
    pub outward: HashSet<String>,
    pub has_research: bool,
    pub cancel: &'a CancellationToken,
    /// Opened when first needed, and kept for the round.
    inbox: Option<Inbox>,
}

#[derive(Debug)]
pub enum Refusal {
    /// The reason, for the model.
    Because(String),
    /// A reason that quotes a server.
    Quoting(String),
    /// The call itself makes no sense.
    Malformed(String),
    /// The user named this folder, and has to open it first.
    NeedsFolder(PathBuf),
    /// Only the user knows which is meant.
    Ambiguous(Choice),
}

impl From<FileError> for Refusal {
    fn from(error: FileError) -> Self {
        let hint = match error {
            FileError::Outside(_) => ". If the user types that folder's path, they will be asked to open it",
            _ => "",
        };
        Self::Because(format!("{error}{hint}"))
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self::Malformed(format!("its arguments are wrong: {error}"))
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Because(problem.message)
    }
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self::Because(reason)
    }
}

impl<'a> Bench<'a> {
    pub fn new(
        core: &'a Core,
        settings: &'a Settings,
        standing: &'a Standing,
        seen: HashMap<PathBuf, String>,
        cancel: &'a CancellationToken,
    ) -> Self {
        let (draft, fetches, outward, has_research) = Default::default();
        Self {
            core,
            disk: core.disk(),
            settings,
            standing,
            seen,
            draft,
            fetches,
            outward,
            has_research,
            cancel,
            inbox: None,
        }
    }

    /// For what only a server can tell. A round is prepared off the runtime's own threads, so it may block.
    pub fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T, Refusal> {
        let ended = tokio::runtime::Handle::current().block_on(self.cancel.run_until_cancelled(work));
        ended.ok_or_else(|| "it was stopped".to_owned().into())
    }

    pub fn has_inbox(&self) -> bool {
        self.settings.is_on(fields::ENABLE_INBOX)
    }

    /// For reading only.
    pub fn with_inbox<T>(&mut self, work: impl AsyncFnOnce(&mut Inbox) -> Result<T, MailError>) -> Result<T, Refusal> {
        if !self.has_inbox() {
            return Err("the inbox is switched off (enableInbox)".to_owned().into());
        }
        let quoting = |error: MailError| Refusal::Quoting(error.to_string());
        let mut inbox = match self.inbox.take() {
            Some(open) => open,
            None => self.wait(inbox::open(self.settings, self.cancel))?.map_err(quoting)?,
        };
        let value = self.wait(work(&mut inbox))?.map_err(quoting)?;
        self.inbox = Some(inbox);
        Ok(value)
    }

    /// The last action that had the same effect, or may have.
    pub fn earlier_effect(&self, action: &Action) -> Result<Option<reins_store::JournalEntry>, Problem> {
        let earlier = action.fingerprint().map(|it| self.core.store.read(|tx| tx.earlier_effect(&it))).transpose()?;
        Ok(earlier.flatten())
    }

    /// Runs one preparation. If it is refused, later ones do not build on it.
    pub fn attempt<T>(&mut self, prepare: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let mark = self.draft.mark();
        prepare(self).inspect_err(|_| self.draft.rewind(mark))
    }

    /// A place that may be changed. Nothing is read from a folder that is not open yet.
    pub fn target(&self, spelled: &str, last: LastLink) -> Result<Place, Refusal> {
        match self.standing.locate(self.disk.policy, spelled, last)? {
            Located::Reachable(place) => Ok(place),
            Located::Offered(place) => Err(Refusal::NeedsFolder(place.root)),
        }
    }

    /// What will be at `place` when the round's earlier changes are made.
    pub fn content(&self, place: &Place, hash_up_to: u64) -> Result<Content, FileError> {
        self.draft.content(self.disk, place, hash_up_to)
    }
}
