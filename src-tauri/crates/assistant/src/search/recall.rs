//! The model's view of history, which is narrower than the user's: nothing private, taken back or held back, and
//! nothing kept on this machine unless the conversation that asks is too.

use reins_store::Tx;

use super::{Found, Message, Query, find, snippet};
use crate::action::Outcome;
use crate::log::{Branch, Event, USER_KIND};
use crate::phrase::{counted, local_time};
use crate::routing::Preferences;
use crate::view::{Role, StepStatus};
use crate::{Result, core};

const HITS: usize = 8;
const EXCERPT_CHARS: usize = 600;
/// How far to look for the end of a run of messages that were sent together.
const LONGEST_RUN: usize = 200;

/// The result of `search_history` in a conversation.
pub fn recall(tx: &Tx, conversation: &str, query: &str) -> Result<Outcome> {
    let asking = core::conversation(tx, conversation)?;
    if asking.private {
        return Ok(Outcome::failed("Searching your conversations", "this conversation is private"));
    }
    let this_turn = Branch::load(tx, asking.head, u32::MAX, Some(USER_KIND))?;
    let is_in_this_turn = |message: &Message| this_turn.0.iter().any(|logged| logged.id == message.id);
    let stays_local = Preferences::of(&asking)?.local_only;
    let found = find(tx, &Query::new(query), HITS, |message| {
        Ok(!is_in_this_turn(message) && may_see(tx, message, stays_local)?)
    })?;

    let summary = format!("Searched your conversations for {query:?}: {}", counted(found.len(), "message"));
    if found.is_empty() {
        return Ok(Outcome::new(StepStatus::Done, summary));
    }
    Ok(Outcome::outside_text(summary, found.iter().map(excerpt).collect::<Vec<_>>().join("\n\n")))
}

fn may_see(tx: &Tx, message: &Message, stays_local: bool) -> Result<bool> {
    if message.conversation.private || (!stays_local && Preferences::of(&message.conversation)?.local_only) {
        return Ok(false);
    }
    let Some(onward) = tx.onward(&message.conversation, message.id)?.filter(|way| !way.is_abandoned) else {
        return Ok(false);
    };
    let run = &onward.events[..onward.events.len().min(LONGEST_RUN)];
    let from_here = Branch::load(tx, run.last().copied(), run.len() as u32, None)?;
    let after = from_here.events().find(|event| !event.is_from_user());
    Ok(match after {
        Some(event) => !matches!(event, Event::Withheld { .. }),
        // The user may be deciding right now whether to pass it on.
        None => run.len() < LONGEST_RUN && !tx.has_pending_action(&message.conversation.id)?,
    })
}

/// Without the conversation's title, which may quote a message that was held back.
fn excerpt(Found { message, marks, .. }: &Found) -> String {
    let parts = snippet::parts(&message.text, &[], snippet::window(&message.text, marks, EXCERPT_CHARS));
    let speaker = if message.role == Role::User { "user" } else { "assistant" };
    format!("[{}] {speaker}: {}", local_time(message.time), String::from_iter(parts.into_iter().map(|part| part.text)))
}
