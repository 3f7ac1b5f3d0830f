//! One round of tool calls. All of them pass the gate before any runs; plain reads then run together, and the
//! rest run from the journal, in order, as their consent arrives.

use futures_util::future::join_all;
use reins_models::ToolCall;
use reins_store::{ActionState, Consent, EventId, Trust};

use super::Turn;
use crate::Result;
use crate::action::{Action, Outcome};
use crate::gate::{self, Standing};
use crate::journal::{Journaled, Staged};
use crate::log::{Halt, decode, steps};
use crate::settings::{Settings, fields};
use crate::tools::{self, Bench, Prepared};

const MAX_CALLS: usize = 500;

impl Turn<'_> {
    pub(super) fn standing(&self, settings: &Settings) -> Result<Standing> {
        let grants = self.core.store.read(|tx| tx.grants(Some(self.owner.id())))?;
        let this_turn = || steps(self.branch.last_turn()).map(|step| &step.evidence);
        let mut standing = Standing {
            workspace: self.conversation.workspace.clone().into(),
            grants: grants.iter().map(|grant| decode(&grant.body)).collect::<Result<_>>()?,
            typed: self.branch.typed(),
            skip_asks: settings.is_on(fields::SKIP_PERMISSIONS),
            is_untrusted: self.conversation.trust == Trust::Untrusted,
            requested: this_turn().filter_map(|evidence| evidence.requested.clone()).collect(),
            links_followed: this_turn().filter(|evidence| evidence.followed_link).count() as u32,
            research_calls: this_turn().map(|evidence| evidence.spend.calls).sum(),
            ..Standing::default()
        };
        steps(&self.branch.0).for_each(|step| standing.learn(&step.evidence, self.conversation.trust));
        Ok(standing)
    }

    async fn prepare(&self, settings: &Settings, calls: Vec<ToolCall>) -> Result<(Standing, Vec<(String, Prepared)>)> {
        let (settings, standing) = (settings.clone(), self.standing(settings)?);
        let seen = self.branch.seen();
        let preparing = self.core.blocking(move |core| {
            let mut bench = Bench::new(core, &settings, &standing, seen);
            let prepare = |(index, call): (usize, &ToolCall)| match index {
                ..MAX_CALLS => tools::prepare(&mut bench, call),
                _ => {
                    let reason = format!("a round takes at most {MAX_CALLS} calls");
                    (call.name.clone(), Prepared::Answered(Outcome::failed(&call.name, reason)))
                }
            };
            let prepared = calls.iter().enumerate().map(prepare).collect();
            (standing, prepared)
        });
        preparing.await
    }

    pub(super) async fn open_round(&mut self, settings: &Settings, reply: EventId, calls: Vec<ToolCall>) -> Result<()> {
        let (standing, prepared) = self.prepare(settings, calls).await?;
        let paths = self.core.paths(&self.conversation.workspace);
        let reads = self.write(|writer, _| {
            let (mut reads, mut after_effect) = (Vec::new(), false);
            for (call, (tool, prepared)) in (0..).zip(prepared) {
                let action = match prepared {
                    Prepared::Action(action) => action,
                    Prepared::Answered(outcome) => {
                        writer.answer(call, &tool, None, outcome)?;
                        continue;
                    }
                };
                // A read that follows an effect waits for it, so that it sees what the model expects.
                if let Some(permit) =
                    standing.pass_read(&action).filter(|_| !after_effect || matches!(action, Action::Remember(_)))
                {
                    reads.push((call, tool, permit));
                } else {
                    after_effect |= action.is_effect();
                    let consent = standing.allows_unasked(&action).then_some(Consent::Rule);
                    writer.stage(
                        &Staged { action, tool, paths: paths.clone(), edited: false },
                        Some((reply, call)),
                        consent,
                    )?;
                }
            }
            Ok(reads)
        })?;

        let turn = &*self;
        let reading = reads
            .into_iter()
            .map(|(call, tool, permit)| async move { (call, tool, turn.execute(settings, permit).await) });
        let results = join_all(reading).await;
        self.write(|writer, _| {
            results.into_iter().try_for_each(|(call, tool, outcome)| writer.answer(call, &tool, None, outcome))
        })
    }

    /// Runs staged actions for as long as the next one has consent. Returns whether none is left.
    pub(super) async fn run_staged(&mut self, settings: &Settings) -> Result<bool, Halt> {
        let mut pending = self.core.store.read(|tx| Journaled::all_in(tx, self.owner.id(), ActionState::Pending))?;
        pending.reverse();
        while let Some(entry) = pending.pop() {
            if self.ticket.token.is_cancelled() {
                return Err(Halt::Cancelled);
            }
            match entry.consent {
                None => return Ok(false),
                // The grant that allowed it may have been revoked while it waited.
                Some(Consent::Rule) if !self.standing(settings)?.allows_unasked(&entry.staged.action) => {
                    self.write(|writer, _| Ok(writer.tx.set_consent(writer.lock, &entry.id, None)?))?;
                    return Ok(false);
                }
                Some(_) => {}
            }
            let permit = self.write(|writer, _| gate::start(writer.tx, writer.lock, &entry.id))?;
            let mut outcome = self.execute(settings, permit).await;
            if entry.staged.edited {
                // The model has not seen the user's version, so it must not count as read.
                outcome.evidence.seen.iter_mut().for_each(|(_, hash)| hash.clear());
                outcome = outcome
                    .telling_model("The user edited this before approving it, so it differs from your proposal.");
            }
            let Some(next) = outcome.next.take() else {
                self.write(|writer, _| writer.finish(&entry, ActionState::Running, outcome))?;
                continue;
            };
            let consent = self.standing(settings)?.allows_unasked(&next).then_some(Consent::Rule);
            pending.push(self.write(|writer, _| {
                writer.close(&entry, ActionState::Running, &outcome)?;
                Journaled::load(
                    writer.tx,
                    &writer.stage(&Staged { action: *next, ..entry.staged.clone() }, entry.call, consent)?,
                )
            })?);
        }
        Ok(true)
    }
}
