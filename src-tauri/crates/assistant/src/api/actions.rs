//! The journal, undo and grants.

use std::collections::BTreeSet;

use reins_store::{ActionState, Consent};

use super::Assistant;
use super::chat::undecided;
use crate::action::{Action, Outcome};
use crate::files::{self, FileAction, Intent};
use crate::gate::{self, Grant};
use crate::inbox::{Tidy, Tidying};
use crate::journal::{Journaled, Staged};
use crate::log::decode;
use crate::owner::Owner;
use crate::phrase::rfc3339;
use crate::routing::{self, Signal};
use crate::tools::{self, Refusal};
use crate::turn::run_undo;
use crate::view::{ActionView, Approval, Edit, GrantView, Id, StepStatus};
use crate::{Problem, ProblemCode, Result, visible_line};

fn conflict(message: String) -> Problem {
    Problem::new(ProblemCode::Conflict, message)
}

impl Assistant {
    fn journaled(&self, id: &str) -> Result<Journaled> {
        self.core.store.read(|tx| Journaled::load(tx, id))
    }

    /// The journal of all conversations, newest first.
    pub fn actions(&self, limit: u32) -> Result<Vec<ActionView>> {
        let entries = self.core.store.read(|tx| tx.actions(limit))?;
        let running = entries.into_iter().filter(|entry| entry.state == ActionState::Running);
        // Taking a free conversation shows that what is running there was cut off.
        for conversation in running.map(|entry| entry.conversation).collect::<BTreeSet<_>>() {
            Owner::try_take(&self.core, &conversation)?;
        }
        self.core
            .store
            .read(|tx| tx.actions(limit)?.into_iter().map(|entry| Journaled::try_from(entry)?.view(tx)).collect())
    }

    /// An action in full, as it was or will be shown for approval.
    pub fn action(&self, id: &str) -> Result<Approval> {
        self.core.store.read(|tx| Journaled::load(tx, id)?.approval(tx))
    }

    /// Replaces a pending action with the user's version. That is a new action, and still needs approving.
    pub fn edit_action(&self, id: &str, edit: &Edit) -> Result<Approval> {
        let old = self.journaled(id)?;
        let owner = Owner::take(&self.core, &old.conversation)?;
        let action = tools::edited(&self.core, &old.staged.action, edit).map_err(|refusal| {
            let reason = if let Refusal::Because(reason) = refusal { reason } else { "it is out of reach".to_owned() };
            Problem::new(ProblemCode::BadInput, format!("That edit cannot be used: {reason}."))
        })?;
        let (approval, _) = owner.write(|writer| {
            let replaced =
                Outcome::new(StepStatus::Declined, format!("Replaced by an edited version: {}", old.title()));
            writer.close(&undecided(writer, id)?, ActionState::Pending, &replaced)?;
            let id = writer.stage(&Staged { action, edited: true, ..old.staged.clone() }, old.call, None)?;
            Journaled::load(writer.tx, &id)?.approval(writer.tx)
        })?;
        Ok(approval)
    }

    /// Reverts an action's changes to files or the mailbox, and returns the undo. That of files can be undone in turn.
    /// If any of the files was edited since, nothing is changed.
    pub fn undo_action(&self, id: &str) -> Result<ActionView> {
        let owner = Owner::take(&self.core, &self.journaled(id)?.conversation)?;
        let subject = self.journaled(id)?;
        let view = self.core.store.read(|tx| subject.view(tx))?;
        if let Some(undo) = view.undone_by {
            return Err(conflict(format!("Action {id} is already undone. Undo {undo} to bring it back.")));
        }
        let paths = subject.staged.paths.clone();
        let staged = Staged { action: self.reversal(&subject, view.undoable)?, edited: false, ..subject.staged };
        let ((undo, permit), _) = owner.write(|writer| {
            let id = writer.stage(&staged, None, Some(Consent::User))?;
            Ok((Journaled::load(writer.tx, &id)?, gate::start(writer.tx, writer.lock, &id)?))
        })?;
        let outcome = run_undo(&self.core, permit, &paths);
        owner.write(|writer| {
            if let (StepStatus::Done, Some((reply, _))) = (outcome.status, subject.call) {
                routing::learn_quality(writer.tx, owner.id(), reply, Signal::Undone, Some(false))?;
            }
            writer.close(&undo, ActionState::Running, &outcome)
        })?;
        match outcome.status {
            StepStatus::Done => self.core.store.read(|tx| Journaled::load(tx, &undo.id)?.view(tx)),
            _ => Err(conflict(format!("{}.", outcome.summary))),
        }
    }

    fn reversal(&self, subject: &Journaled, is_undoable: bool) -> Result<Action> {
        let changes: Vec<_> = subject.changes().iter().rev().filter_map(files::Change::reversed).collect();
        let (of, was, title) = (subject.id.clone(), subject.state, subject.title());
        if !is_undoable {
            let why = match () {
                () if was == ActionState::Undone => "it is already undone",
                () if changes.is_empty() && subject.mailbox_changes().is_none() => {
                    "it made no file changes that Reins can revert"
                }
                () if subject.imported => "it was imported",
                () => "its snapshots have expired",
            };
            return Err(conflict(format!("Action {of} cannot be undone: {why}.")));
        }
        if let (Action::Inbox(Tidying { account, .. }), Some(record)) =
            (&subject.staged.action, subject.mailbox_changes())
        {
            return Ok(Action::Inbox(Tidying {
                account: account.clone(),
                tidy: Tidy::Undo { of, was, title, record: record.clone() },
            }));
        }
        files::check(self.core.disk(), &changes).map_err(|path| {
            let name = visible_line(&subject.staged.paths.show(path)).into_owned();
            conflict(format!("{name} was changed afterwards, so nothing was undone. Undo later changes to it first."))
        })?;
        Ok(Action::Files(FileAction { intent: Intent::Undo { of, was, title }, changes }))
    }

    pub fn grants(&self) -> Result<Vec<GrantView>> {
        self.core.store.read(|tx| {
            let view = |grant: reins_store::StoredGrant| {
                let only_in = grant.conversation.map(|id| tx.conversation(&id)).transpose()?.flatten();
                Ok(GrantView {
                    id: Id(grant.id),
                    description: visible_line(&decode::<Grant>(&grant.body)?.describe()).into_owned(),
                    only_in: only_in.map(|conversation| conversation.title),
                    time: rfc3339(grant.time),
                })
            };
            tx.grants(None)?.into_iter().map(view).collect()
        })
    }

    pub fn revoke_grant(&self, grant: Id) -> Result<()> {
        let revoked = self.core.store.write(|tx| tx.revoke_grant(grant.0))?;
        revoked
            .then_some(())
            .ok_or_else(|| Problem::new(ProblemCode::NotFound, format!("There is no grant {}.", grant.0)))
    }
}
