//! Starting, steering and stopping turns.
//!
//! A turn that fails still returns `Ok`, with the status and the cause in its result and in the log. `Err` means
//! that the request itself was not accepted.

use reins_store::{ActionState, Consent};

use super::Assistant;
use crate::branch::RESUMED;
use crate::journal::Journaled;
use crate::log::{Event, Halt, Note, encode};
use crate::owner::Writer;
use crate::phrase::{now, opening_title};
use crate::routing::{self, Signal};
use crate::transcript::SET_ASIDE;
use crate::turn::{Turn, unstarted};
use crate::view::{Decision, Id, Layer, Observer, Queued, TurnEvent, TurnResult, TurnStatus};
use crate::{Problem, ProblemCode, Result, core, gate};

const MAX_MESSAGE_BYTES: usize = 2 << 20;

fn bad_input(message: &str) -> Problem {
    Problem::new(ProblemCode::BadInput, message)
}

pub(super) fn check_message(text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(bad_input("The message is empty."));
    }
    if text.len() > MAX_MESSAGE_BYTES {
        return Err(bad_input("The message is over 2 MiB. Save it as a file in the workspace and ask about that."));
    }
    Ok(())
}

impl Assistant {
    /// Saves the message, then runs a turn on it. After an `Err` it was not saved.
    ///
    /// While another turn runs, the message waits for it, and for any approvals that it then asks for. Approvals
    /// that were already waiting when the message was sent are declined.
    pub async fn send(&self, conversation: &str, text: &str, observer: Observer<'_>) -> Result<TurnResult> {
        check_message(text)?;
        let time = now();
        let (id, queued, overrules) = self.core.store.write(|tx| {
            let conversation = core::conversation(tx, conversation)?;
            if conversation.title.is_empty() {
                tx.set_title(&conversation.id, &opening_title(text))?;
            }
            // Those with consent count too: if their turn has died, taking it over hands them back to the user.
            let waiting = tx.actions_in(&conversation.id, ActionState::Pending)?;
            let asked: Vec<String> = waiting.into_iter().map(|entry| entry.id).collect();
            let queued = tx.enqueue(&conversation.id, text, time)?;
            tx.queue_attachments(&conversation.id, queued)?;
            Ok::<_, Problem>((conversation.id, queued, asked))
        })?;

        let answering = async {
            let announce = || observer(TurnEvent::Queued { message: Queued { id: Id(queued), text: text.to_owned() } });
            let Some(mut turn) = Turn::take(&self.core, &id, observer, announce).await? else {
                return Ok(unstarted(&id));
            };
            if !self.core.store.read(|tx| tx.queued(&id))?.iter().any(|message| message.id == queued) {
                // Another turn took it up, or the user took it back.
                let was_taken_up =
                    turn.branch.0.iter().any(|logged| logged.time == time && logged.event.typed() == Some(text));
                return if was_taken_up { turn.result() } else { Ok(unstarted(&id)) };
            }
            let waiting = self.core.store.read(|tx| tx.actions_in(&id, ActionState::Pending))?;
            if waiting.iter().any(|entry| entry.consent.is_none() && !overrules.contains(&entry.id)) {
                return turn.result();
            }
            turn.take_up_queue()?;
            turn.run().await
        };
        Ok(answering.await.unwrap_or_else(|problem| unstarted(&id).failed(problem)))
    }

    /// Approves or declines pending actions of one conversation.
    ///
    /// Approved actions run in the order in which they were proposed, exactly as staged. Once the whole round is
    /// decided the model goes on, and then any queued messages are answered.
    pub async fn decide(&self, decisions: &[Decision], observer: Observer<'_>) -> Result<TurnResult> {
        let first = decisions.first().ok_or_else(|| bad_input("There is nothing to decide."))?;
        let id = self.core.store.read(|tx| Journaled::load(tx, &first.id))?.conversation;
        let Some(mut turn) = Turn::take(&self.core, &id, observer, || ()).await? else { return Ok(unstarted(&id)) };
        turn.write(|writer, _| decisions.iter().try_for_each(|decision| record(writer, decision)))?;
        let result = turn.run().await?;
        if result.status == TurnStatus::Ok && turn.take_up_queue()? { turn.run().await } else { Ok(result) }
    }

    /// Answers queued messages if there are any. Otherwise carries on a turn that failed or was cut, or answers
    /// the last message afresh. The model is told of effects that already happened, and none is run again.
    pub async fn retry(&self, conversation: &str, observer: Observer<'_>) -> Result<TurnResult> {
        let id = self.core.conversation(conversation)?.id;
        let Some(mut turn) = Turn::take(&self.core, &id, observer, || ()).await? else { return Ok(unstarted(&id)) };
        if self.core.store.read(|tx| tx.has_pending_action(&id))? {
            return turn.result();
        }
        if !turn.take_up_queue()? {
            reopen(&mut turn)?;
            // No entry marks the rewind, so this is what tells an interface to drop the old reply.
            observer(TurnEvent::Working { title: "Trying again".to_owned() });
        }
        turn.run().await
    }

    /// Stops this program's turn in a conversation: the stream, the tools and their child processes.
    /// Returns whether there was one.
    pub fn cancel(&self, conversation: &str) -> bool {
        self.core.cancels.cancel(conversation)
            || self.core.conversation(conversation).is_ok_and(|found| self.core.cancels.cancel(&found.id))
    }

    /// Stops all of this program's turns and downloads, as before quitting. Queued messages stay queued.
    pub fn cancel_all(&self) {
        self.core.cancels.cancel_all();
    }

    /// Takes a message out of the queue. Returns whether it was still there.
    pub fn unqueue(&self, message: Id) -> Result<bool> {
        Ok(self.core.store.write(|tx| tx.dequeue(message.0))?)
    }
}

/// Carries on after a question, and branches from before any other halt, or from the last message if that was answered.
pub(super) fn reopen(turn: &mut Turn) -> Result<()> {
    let last = turn.branch.last_move().ok_or_else(|| bad_input("There is nothing to retry yet."))?;
    let (rejected, is_resume) = (turn.branch.is_answered().then_some(last.id), !turn.branch.has_ended());
    let head = match last.event {
        Event::Withheld { .. } => return Err(bad_input("That message was held back. Send it again to pass it on.")),
        Event::Halt { reason: Halt::SetAside, .. } => return Err(bad_input(SET_ASIDE)),
        Event::Halt { reason: Halt::Failed(_) | Halt::Cancelled, .. } => last.parent,
        _ if rejected.is_some() => turn.branch.last_turn().first().map(|message| message.id),
        _ => turn.branch.0.last().map(|logged| logged.id),
    };
    // A change that the user made to the plan after the turn is no part of what is taken back.
    let since = turn.branch.0.iter().filter(|logged| logged.id > last.id && Some(logged.id) > head);
    let edited = since.map(|logged| &logged.event).rfind(|event| matches!(event, Event::Plan(_))).cloned();
    turn.write(|writer, _| {
        if let Some(reply) = rejected {
            routing::learn_quality(writer.tx, writer.lock.conversation(), reply, Signal::Retried, Some(false))?;
        }
        writer.rewind_to(head)?;
        writer.log(
            edited.into_iter().chain(is_resume.then(|| Event::Noted(Note::new(Layer::Recovery, RESUMED)))).collect(),
        )?;
        writer.open_answer()
    })
}

/// The entry, if it waits in the conversation that `writer` owns.
pub(super) fn undecided(writer: &Writer, id: &str) -> Result<Journaled> {
    let entry = Journaled::load(writer.tx, id)?;
    if entry.conversation != writer.lock.conversation() {
        return Err(bad_input("Those actions belong to different conversations. Decide them separately."));
    }
    if entry.state != ActionState::Pending {
        let message = format!("Action {id} is not waiting for a decision: it is {}.", entry.state.word());
        return Err(Problem::new(ProblemCode::Conflict, message));
    }
    Ok(entry)
}

fn record(writer: &mut Writer, decision: &Decision) -> Result<()> {
    let entry = undecided(writer, &decision.id)?;
    if !decision.approve {
        return writer.refuse(&entry);
    }
    for grant in gate::implied(&entry.staged.action) {
        writer.tx.add_grant(Some(&entry.conversation), &encode(&grant)?, now())?;
    }
    if let Some(index) = decision.grant {
        let offers = gate::offers(&entry.staged.action);
        let offer = offers.get(index as usize).ok_or_else(|| bad_input("That permission was not offered."))?;
        let only_in = (!offer.everywhere).then_some(entry.conversation.as_str());
        writer.tx.add_grant(only_in, &encode(&offer.grant)?, now())?;
    }
    writer.tx.set_consent(writer.lock, &entry.id, Some(Consent::User))?;
    Ok(())
}
