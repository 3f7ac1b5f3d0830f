//! Deciding, listing and undoing actions, and the grants that cover them.

use clap::Subcommand;
use reins_assistant::Result;
use reins_assistant::view::{Decision, GrantView, Id};
use serde_json::json;

use crate::draw::{self, action};
use crate::exit::{Exit, bad_usage};
use crate::screen::Tone;
use crate::session::Session;
use crate::turn::{self, Request};

#[derive(Subcommand)]
pub enum GrantChange {
    /// Take a grant back
    Revoke { id: i64 },
}

pub async fn decide(session: &Session<'_>, ids: &[String], approve: bool, grant: Option<u32>) -> Result<Exit> {
    let approvals = session.approvals()?;
    let conversation = match ids {
        [_, _, ..] if grant.is_some() => return Err(bad_usage("--grant goes with one action at a time.")),
        [first, ..] => session.assistant.action(first)?.action.conversation,
        [] => return Err(bad_usage("Name an action.")),
    };
    let decision = |id: &String| Decision { id: id.clone(), approve, grant: grant.map(|number| number - 1) };
    turn::run(session, &conversation, Request::Decide(ids.iter().map(decision).collect()), approvals).await
}

pub async fn review(session: &Session<'_>) -> Result<Exit> {
    let view = session.assistant.view(&session.subject()?, None)?;
    session.screen.report(&view.pending, view.pending.is_empty().then(|| draw::hint("Nothing is waiting for you.")));
    turn::review(session, &view.id, &view.pending).await
}

pub fn list(session: &Session, limit: u32) -> Result<Exit> {
    let actions = session.assistant.actions(limit)?;
    let lines = draw::table(actions.iter().map(action::journal_row));
    session.screen.report(&actions, draw::or_else(lines, "No actions yet."));
    Ok(Exit::Done)
}

pub fn show(session: &Session, id: &str) -> Result<Exit> {
    let approval = session.assistant.action(id)?;
    let mut lines = action::approval(&approval);
    lines.extend(draw::table([action::journal_row(&approval.action)]));
    lines.extend(action::files(&approval.action.changed));
    session.screen.report(&approval, lines);
    Ok(Exit::Done)
}

pub fn undo(session: &Session, id: &str) -> Result<Exit> {
    let undo = session.assistant.undo_action(id)?;
    let summary = draw::done(undo.receipt.as_ref().unwrap_or(&undo.title));
    session.screen.report(&undo, draw::entry::receipt(session.screen, summary, &undo));
    Ok(Exit::Done)
}

pub fn grants(session: &Session, change: Option<GrantChange>) -> Result<Exit> {
    if let Some(GrantChange::Revoke { id }) = change {
        session.assistant.revoke_grant(Id(id))?;
        session.screen.report(&json!({ "revoked": id }), [draw::done(&format!("Revoked grant {id}"))]);
        return Ok(Exit::Done);
    }
    let grants = session.assistant.grants()?;
    let row = |grant: &GrantView| {
        let scope = grant.only_in.as_ref().map(|title| format!(" (only in “{title}”)")).unwrap_or_default();
        vec![
            (Tone::Accent, grant.id.0.to_string()),
            (Tone::Quiet, draw::local_time(&grant.time)),
            (Tone::Plain, format!("{}{scope}", grant.description)),
        ]
    };
    session.screen.report(&grants, draw::or_else(draw::table(grants.iter().map(row)), "No grants."));
    Ok(Exit::Done)
}
