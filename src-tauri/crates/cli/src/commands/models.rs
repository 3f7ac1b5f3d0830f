//! Listing, picking and rating models, and refreshing what is known about them.

use clap::{Subcommand, ValueEnum};
use reins_assistant::view::{BackendModels, ModelChoice, Rating, Status};
use reins_assistant::{Backend, ModelInfo, Result};
use serde_json::json;

use super::reports::LOCAL;
use crate::draw;
use crate::exit::Exit;
use crate::screen::{Line, Tone};
use crate::session::Session;

#[derive(Subcommand)]
pub enum CatalogChange {
    /// Fetch the current ones
    Refresh,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Thumb {
    Up,
    Down,
    Clear,
}

pub async fn catalog(session: &Session<'_>, CatalogChange::Refresh: CatalogChange) -> Result<Exit> {
    let Some(count) = session.wait("Fetching prices", session.assistant.refresh_catalog()).await.transpose()? else {
        return Ok(Exit::Interrupted);
    };
    session.screen.report(&json!({ "models": count }), [draw::done(&format!("The catalog has {count} models"))]);
    Ok(Exit::Done)
}

pub async fn model(session: &mut Session<'_>, name: Option<String>) -> Result<Exit> {
    let status = session.assistant.status(session.conversation.as_deref())?;
    let Some(name) = name else { return list(session, &status).await };
    // A model's own name may have a colon, as in qwen3:8b.
    let qualified = name.split_once(':').and_then(|(backend, model)| Some((Backend::from_id(backend)?, model)));
    let (backend, model) = qualified.unwrap_or((status.backend, &name));
    let choice = (name != "default").then(|| ModelChoice { backend, model: model.to_owned() });
    let scope = if session.is_chat || session.conversation.is_some() {
        let conversation = session.open_conversation()?;
        session.assistant.pick_model(&conversation, choice.as_ref())?;
        "This conversation uses"
    } else {
        session.assistant.set_setting(&format!("{}.model", backend.id()), choice.as_ref().map_or("", |_| model))?;
        if backend != status.backend {
            session.assistant.set_setting("llmBackend", backend.id())?;
        }
        "The default is"
    };
    let status = session.assistant.status(session.conversation.as_deref())?;
    let model = match status.model.as_deref() {
        Some("auto") => "Auto, which chooses a model for each turn".to_owned(),
        model => format!("{} ({})", model.unwrap_or("the first model"), status.backend_label),
    };
    session.screen.report(&status, [draw::done(&format!("{scope} {model}"))]);
    Ok(Exit::Done)
}

pub fn keep_local(session: &mut Session, switch: Switch) -> Result<Exit> {
    let is_named = session.is_chat || session.conversation.is_some();
    let conversation = if is_named { session.open_conversation()? } else { session.subject()? };
    session.assistant.keep_local(&conversation, matches!(switch, Switch::On))?;
    let status = session.assistant.status(Some(&conversation))?;
    let said = if status.local_only { LOCAL } else { "This conversation may go to models elsewhere" };
    session.screen.report(&status, [draw::done(said)]);
    Ok(Exit::Done)
}

pub fn rate(session: &Session, thumb: Thumb) -> Result<Exit> {
    let (rating, said) = match thumb {
        Thumb::Up => (Some(Rating::Up), "Rated the last reply up"),
        Thumb::Down => (Some(Rating::Down), "Rated the last reply down"),
        Thumb::Clear => (None, "The last reply has no rating"),
    };
    session.assistant.rate(&session.subject()?, None, rating)?;
    let stronger = format!("`{}` asks a stronger model.", session.screen.spell("retry --stronger"));
    session.screen.report(&json!({ "rating": rating }), [draw::done(said)]);
    session.screen.note((rating == Some(Rating::Down)).then(|| draw::hint(&stronger)));
    Ok(Exit::Done)
}

async fn list(session: &Session<'_>, status: &Status) -> Result<Exit> {
    let Some(backends) = session.wait("Listing models", session.assistant.models()).await.transpose()? else {
        return Ok(Exit::Interrupted);
    };
    let section = |listed: &BackendModels| {
        let row = |model: &ModelInfo| {
            let is_current = listed.backend == status.backend && status.model.as_ref() == Some(&model.id);
            let (tone, mark) = if is_current { (Tone::Accent, '•') } else { (Tone::Plain, ' ') };
            let context = model.context_tokens.map(|tokens| format!("{tokens} tokens")).unwrap_or_default();
            vec![(tone, format!("{mark} {}", model.id)), (Tone::Quiet, context)]
        };
        let mut lines =
            vec![Line::new(Tone::Strong, &listed.label).with(Tone::Quiet, &format!("  {}", listed.backend.id()))];
        lines.extend(draw::table(listed.models.iter().map(row)));
        lines.extend(listed.problem.iter().map(draw::problem));
        lines
    };
    let current = draw::hint(&format!("In use: {}", status.model.as_deref().unwrap_or("the first model")));
    let value = json!({ "backend": status.backend, "model": status.model, "backends": backends });
    session.screen.report(&value, backends.iter().flat_map(section).chain([current]));
    Ok(Exit::Done)
}
