//! A copy of the store that was put back holds authority that may have been spent or withdrawn since it was made.

use reins_store::ActionState;

use crate::Result;
use crate::action::Outcome;
use crate::core::Core;
use crate::log::Event;
use crate::owner::Owner;
use crate::schedule::Reminder;
use crate::view::StepStatus;

const NOTICE: &str = "Reins's data was restored from a copy, so nothing that was waiting will run, grants were revoked and jobs \
    paused. What happened after the copy was made is not shown.";

/// Makes its pending actions stale, revokes its grants and pauses its jobs. Cut short, it is done again next time.
pub fn disarm(core: &Core) -> Result<()> {
    if !core.store.is_restored_copy()? {
        return Ok(());
    }
    tracing::warn!("the store is a restored copy");
    for conversation in core.store.read(|tx| tx.conversations_with_pending_actions())? {
        Owner::take(core, &conversation)?.write(|writer| {
            for entry in writer.pending()? {
                let summary =
                    format!("{}: it was waiting in a restored copy, and may have been done since", entry.title());
                writer.finish(&entry, ActionState::Pending, Outcome::new(StepStatus::Stale, summary))?;
            }
            writer.log(vec![Event::Notice { text: NOTICE.to_owned() }])
        })?;
    }
    core.store.write(|tx| {
        tx.grants(None)?.iter().try_for_each(|grant| tx.revoke_grant(grant.id).map(drop))?;
        let jobs = Reminder::all(tx)?.into_iter().filter(|reminder| reminder.job.is_some());
        jobs.into_iter().try_for_each(|job| Reminder { is_paused: true, ..job }.put(tx))
    })?;
    Ok(core.store.take_custody()?)
}
