//! Takes a change back. It looks before it acts, so it copes with a step that never happened, and can be repeated.

use std::collections::BTreeMap;

use super::folder::{Access, Snapshot};
use super::message::{DELETED, Fetched};
use super::record::{Effect, Progress, Step, Trace};
use super::wire::Command;
use super::{Inbox, Record, Report};
use crate::MailError;

impl Inbox {
    /// If the verdict is not `Done`, the same record can be undone again. The report's own record is empty.
    pub async fn undo(&mut self, record: &Record) -> Report {
        let (mut progress, mut outcome) = (Progress::default(), Ok(()));
        for step in record.steps.iter().rev() {
            outcome = match &step.effect {
                Effect::Flag { flag, is_set } => self.restore_flag(step, flag, !is_set, &mut progress).await,
                Effect::Move { to } => self.bring_back(step, to, &mut progress).await,
                Effect::Add => self.take_out(step, &mut progress).await,
            };
            if outcome.is_err() {
                break;
            }
        }
        Report { record: Record::default(), ..progress.report(outcome) }
    }

    async fn restore_flag(
        &mut self,
        step: &Step,
        flag: &str,
        is_set: bool,
        progress: &mut Progress,
    ) -> Result<(), MailError> {
        let (now, found) = self.locate(&step.at, &step.messages).await?;
        progress.missing += found.iter().filter(|one| one.is_none()).count();
        let found: Vec<Fetched> = found.into_iter().flatten().collect();
        self.set_flag(now, &found, flag, is_set, progress).await
    }

    async fn take_out(&mut self, step: &Step, progress: &mut Progress) -> Result<(), MailError> {
        let (now, found) = self.locate(&step.at, &step.messages).await?;
        // Under another UID it is a version that the user has saved since.
        let is_ours = |one: &Fetched| step.messages.iter().any(|trace| trace.uid.is_none_or(|uid| uid == one.uid));
        let ours: Vec<Fetched> = found.into_iter().flatten().filter(is_ours).collect();
        if ours.is_empty() && !self.with_message_id(&step.messages[0].identity).await?.is_empty() {
            return Err(MailError::Mailbox("the draft has been edited since, so it was kept".into()));
        }
        self.discard(now, &ours, progress).await
    }

    async fn bring_back(&mut self, step: &Step, to: &Snapshot, progress: &mut Progress) -> Result<(), MailError> {
        let moved: Vec<Trace> =
            step.messages.iter().map(|trace| Trace { uid: trace.moved_uid, ..trace.clone() }).collect();
        let (away, copies) = self.locate(to, &moved).await?;
        // Of two identical messages, one that is already home belongs to the one that has no copy left.
        let mut pairs: Vec<(Trace, Option<Fetched>)> = step.messages.iter().cloned().zip(copies).collect();
        pairs.sort_by_key(|(_, copy)| copy.is_some());
        let (traces, copies): (Vec<Trace>, Vec<Option<Fetched>>) = pairs.into_iter().unzip();
        let (home, originals) = self.locate(&step.at, &traces).await?;

        // A move made of a copy and a removal can have stopped between the two.
        let (mut half_removed, mut spare, mut to_return) = (Vec::new(), Vec::new(), Vec::new());
        for ((trace, original), copy) in traces.iter().zip(originals).zip(copies) {
            match (original, copy) {
                (None, None) => progress.missing += 1,
                (None, Some(copy)) => to_return.push(copy),
                (Some(original), copy) => {
                    let is_ours_to_unmark = copy.is_some() && trace.uid == Some(original.uid);
                    spare.extend(copy.filter(|_| is_ours_to_unmark || !original.has(DELETED)));
                    half_removed.extend(is_ours_to_unmark.then_some(original));
                }
            }
        }
        let changed = progress.changed;
        self.set_flag(home.clone(), &half_removed, DELETED, false, progress).await?;
        progress.changed = changed;
        // On Gmail, and where UIDs have lost their meaning, a second copy may not be of our making.
        let is_certain = away.uid_validity == to.uid_validity && home.uid_validity == step.at.uid_validity;
        if is_certain && !self.is_gmail() && !spare.is_empty() {
            let away = self.reenter(&away).await?;
            self.discard(away, &spare, progress).await?;
        }
        if to_return.is_empty() { Ok(()) } else { self.transfer(&away, &to_return, &home.folder, progress).await }
    }

    /// From the open folder.
    async fn discard(&mut self, at: Snapshot, messages: &[Fetched], progress: &mut Progress) -> Result<(), MailError> {
        if messages.is_empty() {
            return Ok(());
        }
        self.wire.ready()?;
        let effect = Effect::Flag { flag: DELETED.to_owned(), is_set: true };
        progress.pending = Some(Step { at, messages: messages.iter().map(Trace::of).collect(), effect });
        let outcome = self.remove(&messages.iter().map(|one| one.uid).collect::<Vec<_>>()).await;
        if matches!(outcome, Ok(()) | Err(MailError::Refused { .. })) {
            progress.settle(|_| outcome.is_ok());
        }
        outcome
    }

    /// Opens the folder, and finds each message by its UID, or else among those that have entered since `then`.
    async fn locate(
        &mut self,
        then: &Snapshot,
        traces: &[Trace],
    ) -> Result<(Snapshot, Vec<Option<Fetched>>), MailError> {
        let now = self.enter(&then.folder, Access::Write).await?;
        let is_same = now.uid_validity == then.uid_validity;
        let uids: Vec<u32> = traces.iter().filter_map(|trace| trace.uid).filter(|_| is_same).collect();
        let mut by_uid: BTreeMap<u32, Fetched> =
            self.identify(&uids).await?.into_iter().map(|one| (one.uid, one)).collect();
        let mut found: Vec<Option<Fetched>> = traces.iter().map(|trace| by_uid.remove(&trace.uid?)).collect();
        if found.iter().all(Option::is_some) {
            return Ok((now, found));
        }
        let mut candidates = Vec::new();
        if is_same {
            candidates = self.matching(Command::new(&format!("UID SEARCH UID {}:*", then.next_uid))).await?;
            // `n:*` holds the last message even when its UID is below n.
            candidates.retain(|uid| *uid >= then.next_uid && !uids.contains(uid));
        } else {
            for trace in traces {
                candidates.extend(self.with_message_id(&trace.identity).await?);
            }
        }
        let mut alike: BTreeMap<(String, u32), Vec<Fetched>> = BTreeMap::new();
        for candidate in self.identify(&candidates).await?.into_iter().rev() {
            alike.entry((Trace::of(&candidate).identity, candidate.size)).or_default().push(candidate);
        }
        for (slot, trace) in found.iter_mut().zip(traces).filter(|(slot, _)| slot.is_none()) {
            *slot = alike.get_mut(&(trace.identity.clone(), trace.size)).and_then(Vec::pop);
        }
        Ok((now, found))
    }
}
