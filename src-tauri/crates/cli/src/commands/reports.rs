//! Reports that change nothing and call no model.

use reins_assistant::Result;
use reins_assistant::view::{Check, Health, Source, SourceKind, Status};

use crate::draw::{self, labelled};
use crate::exit::Exit;
use crate::screen::{Line, Screen, Tone};
use crate::session::Session;

pub const PRIVATE: &str = "This conversation neither reads nor writes memory";
pub const LOCAL: &str = "This conversation goes only to models on this machine";

pub fn status(session: &Session) -> Result<Exit> {
    let status = session.assistant.status(session.conversation.as_deref())?;
    let warnings = status.warnings.iter().map(|text| draw::warning(text));
    session.screen.report(&status, status_lines(session, &status)?.into_iter().chain(warnings));
    Ok(Exit::Done)
}

pub fn status_lines(session: &Session, status: &Status) -> Result<Vec<Line>> {
    let view = session.conversation.as_ref().map(|id| session.assistant.view(id, None)).transpose()?;
    let mut rows = vec![
        labelled("Back end", &status.backend_label),
        labelled("Model", status.model.as_deref().unwrap_or("the first that it lists")),
        labelled("Workspace", &status.workspace),
        labelled("Tools", &status.tools.join(", ")),
        labelled("Messages", &status.messages.to_string()),
    ];
    let marked = |label: &str, text: &str| vec![(Tone::Accent, label.to_owned()), (Tone::Plain, text.to_owned())];
    rows.extend(view.is_some_and(|view| view.private).then(|| marked("Private", PRIVATE)));
    let plan = session.conversation.as_ref().map(|id| session.assistant.plan(id)).transpose()?.flatten();
    rows.extend(plan.filter(|it| it.stage.is_open()).map(|it| marked("Plan", &format!("{}: {}", it.goal, it.summary))));
    rows.extend(status.local_only.then(|| marked("Local", LOCAL)));
    Ok(draw::table(rows))
}

pub fn sources(session: &Session) -> Result<Exit> {
    let sources = session.assistant.sources(&session.subject()?, None)?;
    let row = |source: &Source| {
        let kind = match source.kind {
            SourceKind::File => "file",
            SourceKind::Page => "page",
            SourceKind::Mail => "mail",
            SourceKind::SearchResult => "snippet",
        };
        let title = if source.title == source.location { "" } else { &source.title };
        vec![(Tone::Quiet, kind.to_owned()), (Tone::Plain, source.location.clone()), (Tone::Quiet, title.to_owned())]
    };
    let lines = draw::or_else(draw::table(sources.iter().map(row)), "Nothing was consulted in the last turn.");
    session.screen.report(&sources, lines);
    Ok(Exit::Done)
}

pub async fn doctor(session: &Session<'_>) -> Result<Exit> {
    let checks = session.wait("Checking", session.assistant.doctor()).await;
    Ok(checks.map_or(Exit::Interrupted, |checks| show_checks(session.screen, &checks)))
}

pub fn show_checks(screen: &Screen, checks: &[Check]) -> Exit {
    let row = |check: &Check| {
        let (tone, mark) = match check.health {
            Health::Ok => (Tone::Good, '✓'),
            Health::Warning => (Tone::Warning, '!'),
            Health::Failed => (Tone::Bad, '✗'),
        };
        vec![(tone, format!("{mark} {}", check.name)), (Tone::Plain, check.detail.clone())]
    };
    screen.report(&checks, draw::table(checks.iter().map(row)));
    if checks.iter().any(|check| check.health == Health::Failed) { Exit::Failed } else { Exit::Done }
}
