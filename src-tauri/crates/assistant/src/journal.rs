//! The journal's records with their types, and the receipts and approvals that are drawn from them.

use reins_store::{ActionState, Consent, EventId, JournalEntry, Millis, Tx};
use serde::{Deserialize, Serialize};

use crate::action::Action;
use crate::files::{self, Change, Paths};
use crate::log::{Branch, decode};
use crate::phrase::{local_time, rfc3339};
use crate::plan::PlanMove;
use crate::view::{ActionView, Approval, Edit, Preview};
use crate::{Problem, ProblemCode, Result, gate, visible_line};

/// A receipt's line counts them all.
const MAX_LISTED_CHANGES: usize = 2_000;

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
    pub mailbox: Option<reins_mail::Record>,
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
    pub imported: bool,
}

impl TryFrom<JournalEntry> for Journaled {
    type Error = Problem;

    fn try_from(entry: JournalEntry) -> Result<Self> {
        let JournalEntry { id, conversation, call, state, consent, time, body, outcome, imported, .. } = entry;
        let receipt = outcome.as_deref().map(decode).transpose()?;
        Ok(Self { id, conversation, call, state, consent, time, staged: decode(&body)?, receipt, imported })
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

    pub fn mailbox_changes(&self) -> Option<&reins_mail::Record> {
        self.receipt.as_ref()?.mailbox.as_ref()
    }

    /// Whether it changed, or may have changed, anything.
    pub fn took_effect(&self) -> bool {
        let ran = matches!(self.state, ActionState::Done | ActionState::Unknown | ActionState::Undone);
        self.staged.action.is_effect() && (ran || !self.changes().is_empty() || self.mailbox_changes().is_some())
    }

    /// A line for a model that has not heard of this action. An undo shows in the state of what it undid.
    pub fn news(&self) -> Option<String> {
        let receipt = self.receipt.as_ref().filter(|_| self.took_effect() && self.call.is_some())?;
        // It can quote a name or a server, which must not pass for a line or a tag of the app's.
        let summary = visible_line(&receipt.summary).replace('<', "‹");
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
        let origin = if self.imported { " (imported)" } else { "" };
        Ok(ActionView {
            id: self.id.clone(),
            conversation: self.conversation.clone(),
            kind: self.staged.action.kind().to_owned(),
            state: self.state,
            risk: self.staged.action.risk(),
            time: rfc3339(self.time),
            title: visible_line(&self.title()).into_owned(),
            receipt: self.receipt.as_ref().map(|receipt| visible_line(&receipt.summary).into_owned() + origin),
            changed: files::rows(&self.changes()[..self.changes().len().min(MAX_LISTED_CHANGES)], &self.staged.paths),
            undoable: !self.imported
                && self.state != ActionState::Undone
                && (self.mailbox_changes().is_some() || files::can_revert(tx, self.changes())?),
            undone_by,
        })
    }

    fn repeat_warning(&self, tx: &Tx) -> Result<Option<String>> {
        let fingerprint = self.staged.action.fingerprint().filter(|_| self.state == ActionState::Pending);
        let Some(earlier) = fingerprint.map(|it| tx.earlier_effect(&it)).transpose()?.flatten() else {
            return Ok(None);
        };
        let when = local_time(earlier.time);
        let same_mail = "a mail with these recipients and this subject";
        Ok(match (&self.staged.action, earlier.state) {
            (Action::Mail(_), ActionState::Done) => Some(format!("Repeat: {same_mail} was already sent ({when}).")),
            (Action::Mail(_), _) => {
                Some(format!("Repeat: {same_mail} may have been sent already ({when}). Check before sending it again."))
            }
            (Action::Mcp(_) | Action::Operation(_), ActionState::Done) => {
                Some(format!("Repeat: the same call was already made ({when})."))
            }
            (_, ActionState::Unknown) => {
                Some(format!("Repeat: this may have run already ({when}); how it ended is unknown."))
            }
            _ => None,
        })
    }

    /// Drawn from the very record that will run.
    pub fn approval(&self, tx: &Tx) -> Result<Approval> {
        let Staged { action, paths, .. } = &self.staged;
        let plain = |facts: &[(&str, &str)], text: Option<&str>| (Preview::details(facts, text, false), None);
        let (preview, editable) = match action {
            Action::Look(look) => plain(&[("Path", &look.place.path.to_string_lossy())], None),
            Action::OpenFolder { folder, .. } => {
                let allows = "Reading it in this conversation. Changes will still ask.";
                plain(&[("Folder", &folder.to_string_lossy()), ("Allows", allows)], None)
            }
            Action::Files(change) => files::preview(tx, change, paths)?,
            Action::Command(command) => (command.preview(), Some(Edit::Shell { command: command.text.clone() })),
            Action::Mail(outgoing) => {
                let (preview, edit) = outgoing.preview();
                (preview, Some(edit))
            }
            Action::Search { query } | Action::Recall { query } => plain(&[], Some(query)),
            Action::Fetch(fetch) => {
                (Preview::details(&[("Site", &gate::site(&fetch.url))], Some(fetch.url.as_str()), true), None)
            }
            Action::Remember(claim) => plain(&[], Some(&claim.fact)),
            Action::Schedule(scheduling) => (scheduling.preview(), None),
            Action::LeaveMachine(choice) => {
                let allows = "So far it has stayed on this machine. From now on Auto may send all of it to any model that you set up";
                plain(
                    &[("Model", &choice.model), ("Allows", allows), ("If you decline", "Auto keeps to local models")],
                    None,
                )
            }
            Action::Research(research) => (research.preview(), None),
            Action::Plan(PlanMove::Lay(plan) | PlanMove::Adopt(plan)) => plain(&[], Some(&plan.document())),
            Action::Plan(_) | Action::Ask(_) | Action::Consult(_) => plain(&[], None),
            Action::Inbox(tidying) => tidying.preview(),
            Action::Mcp(call) => (call.preview(), None),
            Action::Operation(operating) => (operating.preview(), None),
            Action::Check(run) => (run.command.preview(), Some(Edit::Shell { command: run.command.text.clone() })),
            Action::Delegate(errand) => plain(&[("Tools", &errand.tools.join(", "))], Some(&errand.tasks.join("\n\n"))),
            Action::Request { last, messages } => {
                plain(&[], Some(&Branch::load(tx, Some(*last), *messages as u32, None)?.typed().join("\n\n")))
            }
        };
        let shown = |text: &str| visible_line(text).into_owned();
        Ok(Approval {
            action: self.view(tx)?,
            preview,
            warnings: self
                .repeat_warning(tx)?
                .iter()
                .chain(&gate::warnings(action))
                .map(|warning| shown(warning))
                .collect(),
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
