//! Listing, showing and reshaping conversations.

use reins_assistant::Result;
use reins_assistant::view::{ConversationState, ConversationSummary, Entry, Shelf};
use serde_json::json;

use crate::draw::{self, TableRow, entry};
use crate::exit::{Exit, bad_usage};
use crate::screen::Tone;
use crate::session::Session;
use crate::turn;

/// How many of its last entries a reopened conversation shows.
const RECAP_ENTRIES: usize = 12;

pub fn list(session: &Session, limit: u32) -> Result<Exit> {
    let conversations = session.assistant.conversations(limit)?;
    let lines = draw::table(conversations.iter().map(list_row));
    session.screen.report(&conversations, draw::or_else(lines, "No conversations yet."));
    Ok(Exit::Done)
}

fn list_row(conversation: &ConversationSummary) -> TableRow {
    vec![
        (Tone::Accent, conversation.name.as_ref().unwrap_or(&conversation.id).clone()),
        (Tone::Quiet, draw::local_time(&conversation.updated)),
        (Tone::Warning, if conversation.needs_approval { "waiting" } else { "" }.to_owned()),
        (Tone::Quiet, if conversation.private { "private" } else { "" }.to_owned()),
        (
            Tone::Quiet,
            match conversation.shelf {
                Shelf::Pinned => "pinned",
                Shelf::Archived => "archived",
                Shelf::Recent => "",
            }
            .to_owned(),
        ),
        (Tone::Plain, conversation.title.clone()),
    ]
}

/// Moves the chat to an existing conversation, and picks it up where it was left.
pub async fn switch_to(session: &mut Session<'_>, conversation: &str) -> Result<Exit> {
    let view = session.assistant.view(conversation, None)?;
    session.conversation = Some(view.id.clone());
    session.feed.forget();
    session.feed.catch_up(&view.entries[view.entries.len().saturating_sub(RECAP_ENTRIES)..]);
    let queued = view.queued.iter().map(|message| entry::user_says(&message.text).with(Tone::Quiet, "  (queued)"));
    session.screen.note(queued);
    match view.state {
        ConversationState::Interrupted => {
            session.screen.note([draw::warning("This turn was cut off. /retry carries on.")])
        }
        ConversationState::Running => session.screen.note([draw::hint("Another program is running a turn here.")]),
        ConversationState::Idle | ConversationState::NeedsApproval => {}
    }
    turn::review(session, &view.id, &view.pending).await
}

pub fn show(session: &Session, with_thinking: bool) -> Result<Exit> {
    let mut view = session.assistant.view(&session.subject()?, None)?;
    let mut pages = vec![std::mem::take(&mut view.entries)];
    while let Some(earlier) = view.earlier {
        let page = session.assistant.view(&view.id, Some(earlier))?;
        view.earlier = page.earlier;
        pages.push(page.entries);
    }
    view.entries = pages.into_iter().rev().flatten().collect();
    let lines = view.entries.iter().flat_map(|shown| {
        let thinking = match shown {
            Entry::Reply(reply) if with_thinking && !reply.thinking.is_empty() => {
                Some(entry::model_says().with_body(Tone::Quiet, reply.thinking.trim_end()))
            }
            _ => None,
        };
        thinking.into_iter().chain(entry::whole(session.screen, shown))
    });
    session.screen.report(&view, lines.chain(view.pending.iter().flat_map(draw::action::approval)));
    Ok(Exit::Done)
}

pub fn undo(session: &Session) -> Result<Exit> {
    let undone = session.assistant.undo_exchange(&session.subject()?)?;
    let mut lines = vec![draw::done("Took out the last exchange:"), entry::user_says(&undone.message)];
    lines.extend((!undone.effects.is_empty()).then(|| draw::warning("What it did stays done:")));
    for effect in &undone.effects {
        let summary = draw::done(effect.receipt.as_ref().unwrap_or(&effect.title));
        lines.extend(entry::receipt(session.screen, summary, effect));
    }
    session.screen.report(&undone, lines);
    Ok(Exit::Done)
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Place {
    Pinned,
    Recent,
    Archived,
}

pub fn shelve(session: &Session, place: Place) -> Result<Exit> {
    let (shelf, said) = match place {
        Place::Pinned => (Shelf::Pinned, "Pinned"),
        Place::Recent => (Shelf::Recent, "Listed with the rest"),
        Place::Archived => (Shelf::Archived, "Archived"),
    };
    session.assistant.shelve(&session.subject()?, shelf)?;
    session.screen.report(&json!({ "shelf": shelf }), [draw::done(said)]);
    Ok(Exit::Done)
}

pub fn rename(session: &Session, title: &str) -> Result<Exit> {
    session.assistant.rename(&session.subject()?, title)?;
    session.screen.report(&json!({ "title": title }), [draw::done("Renamed")]);
    Ok(Exit::Done)
}

pub async fn edit(session: &Session<'_>, text: String) -> Result<Exit> {
    let mut view = session.assistant.view(&session.subject()?, None)?;
    let message = loop {
        match (view.entries.iter().rfind(|entry| matches!(entry, Entry::User(_))), view.earlier) {
            (Some(message), _) => break message.id(),
            (None, Some(earlier)) => view = session.assistant.view(&view.id, Some(earlier))?,
            (None, None) => return Err(bad_usage("There is no message to edit.")),
        }
    };
    turn::run(session, &view.id, turn::Request::Edit(message, text), session.approvals()?).await
}

pub fn fork(session: &mut Session) -> Result<Exit> {
    let copy = session.assistant.fork(&session.subject()?)?;
    let text = if session.is_chat { format!("You are now in a copy, {copy}") } else { format!("Copied to {copy}") };
    session.screen.report(&json!({ "conversation": copy }), [draw::done(&text)]);
    // What the copy holds is on screen already.
    let entries = session.assistant.view(&copy, None)?.entries;
    session.screen.divert(|| session.feed.catch_up(&entries));
    session.conversation = Some(copy);
    Ok(Exit::Done)
}

pub async fn delete(session: &mut Session<'_>, name: Option<String>) -> Result<Exit> {
    let name =
        name.or_else(|| session.conversation.clone()).ok_or_else(|| bad_usage("Name the conversation to delete."))?;
    let view = session.assistant.view(&name, None)?;
    if !session.confirms(&format!("Erase “{}”, with its journal and the means to undo it?", view.title)).await? {
        return Ok(Exit::Interrupted);
    }
    session.assistant.delete_conversation(&view.id)?;
    session.conversation.take_if(|current| *current == view.id);
    let erased = draw::done(&format!("Erased “{}” and the prompt's history", view.title));
    session.screen.report(&json!({ "deleted": view.id }), [erased]);
    Ok(Exit::Done)
}
