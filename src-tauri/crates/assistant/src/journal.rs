//! The journal's records with their types, and the receipts and approvals that are drawn from them.

use reins_store::{ActionState, Consent, EventId, JournalEntry, Millis, Tx};
use serde::{Deserialize, Serialize};

use crate::action::Action;
use crate::files::{self, Change, Paths};
use crate::log::decode;
use crate::phrase::rfc3339;
use crate::view::{ActionView, Approval, Preview};
use crate::{Problem, ProblemCode, Result, gate, visible_line};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Staged {
    pub action: Action,
    pub tool: String,
    pub paths: Paths,
    /// The user rewrote what the model proposed.
    pub edited: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub summary: String,
    pub changes: Vec<Change>,
}

#[derive(Debug, Clone)]
pub struct Journaled {
    pub id: String,
    pub conversation: String,
    pub call: Option<(EventId, u32)>,
    pub state: ActionState,
    pub consent: Option<Consent>,
    pub time: Millis,
    pub staged: Staged,
    pub receipt: Option<Receipt>,
}

impl TryFrom<JournalEntry> for Journaled {
    type Error = Problem;

    fn try_from(entry: JournalEntry) -> Result<Self> {
        let JournalEntry { id, conversation, call, state, consent, time, body, outcome, .. } = entry;
        let receipt = outcome.as_deref().map(decode).transpose()?;
        Ok(Self { id, conversation, call, state, consent, time, staged: decode(&body)?, receipt })
    }
}

impl Journaled {
    pub fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        tx.action(id)?.map(Self::try_from).transpose()
    }

    pub fn load(tx: &Tx, id: &str) -> Result<Self> {
        let missing = || Problem::new(ProblemCode::NotFound, format!("There is no action {id:?} in the journal."));
        Self::find(tx, id)?.ok_or_else(missing)
    }

    pub fn all_in(tx: &Tx, conversation: &str, state: ActionState) -> Result<Vec<Self>> {
        tx.actions_in(conversation, state)?.into_iter().map(Self::try_from).collect()
    }

    pub fn title(&self) -> String {
        self.staged.action.title(&self.staged.paths)
    }

    pub fn changes(&self) -> &[Change] {
        self.receipt.as_ref().map_or(&[], |receipt| &receipt.changes)
    }

    /// Whether it changed, or may have changed, anything.
    pub fn took_effect(&self) -> bool {
        let ran = matches!(self.state, ActionState::Done | ActionState::Unknown | ActionState::Undone);
        self.staged.action.is_effect() && (ran || !self.changes().is_empty())
    }

    /// A line for a model that has not heard of this action. An undo shows in the state of what it undid.
    pub fn news(&self) -> Option<String> {
        let summary = &self.receipt.as_ref().filter(|_| self.took_effect() && self.call.is_some())?.summary;
        Some(match self.state {
            ActionState::Undone => format!("The user undid this: {summary}"),
            _ => format!("This already happened, so do not repeat it unasked: {summary}"),
        })
    }

    pub fn view(&self, tx: &Tx) -> Result<ActionView> {
        let undone_by = match self.state {
            ActionState::Undone => tx.earlier_effect(&files::undo_fingerprint(&self.id))?.map(|undo| undo.id),
            _ => None,
        };
        Ok(ActionView {
            id: self.id.clone(),
            conversation: self.conversation.clone(),
            kind: self.staged.action.kind().to_owned(),
            state: self.state,
            risk: self.staged.action.risk(),
            time: rfc3339(self.time),
            title: visible_line(&self.title()).into_owned(),
            receipt: self.receipt.as_ref().map(|receipt| visible_line(&receipt.summary).into_owned()),
            changed: files::rows(self.changes(), &self.staged.paths),
            undoable: self.state != ActionState::Undone && files::can_revert(tx, self.changes())?,
            undone_by,
        })
    }

    /// Drawn from the very record that will run.
    pub fn approval(&self, tx: &Tx) -> Result<Approval> {
        let Staged { action, paths, .. } = &self.staged;
        let (preview, editable) = match action {
            Action::Look(look) => {
                (Preview::details(&[("Path", &look.place.path.to_string_lossy())], None, false), None)
            }
            Action::OpenFolder { folder, .. } => {
                let allows = "Reading it in this conversation. Changes will still ask.";
                (Preview::details(&[("Folder", &folder.to_string_lossy()), ("Allows", allows)], None, false), None)
            }
            Action::Files(change) => files::preview(tx, change, paths)?,
        };
        let shown = |text: &str| visible_line(text).into_owned();
        Ok(Approval {
            action: self.view(tx)?,
            preview,
            warnings: gate::warnings(action).iter().map(|warning| shown(warning)).collect(),
            offers: gate::offers(action).iter().map(|offer| shown(&offer.describe())).collect(),
            editable,
        })
    }
}

/// What waits for the user in a conversation, in order.
pub fn approvals(tx: &Tx, conversation: &str) -> Result<Vec<Approval>> {
    let pending = Journaled::all_in(tx, conversation, ActionState::Pending)?;
    pending.iter().filter(|entry| entry.consent.is_none()).map(|entry| entry.approval(tx)).collect()
}
