//! Importing conversations, and settings once their diff is confirmed.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use reins_assistant::Result;
use reins_assistant::view::{ImportProgress, ImportReport, ImportStatus, SettingChange, SettingsDiff};

use super::config::choose_storage;
use super::usage::propose_cap;
use crate::draw::{self, TableRow};
use crate::exit::Exit;
use crate::keyboard::Signal;
use crate::screen::{Line, Tone};
use crate::session::Session;

pub async fn run(session: &Session<'_>, path: &Path, is_confirmed: bool) -> Result<Exit> {
    let mut report = import(session, path).await?;
    if let Some(keyboard) = session.keyboard.as_ref().filter(|_| report.settings.as_ref().is_some_and(has_secrets))
        && let Some(problem) = session.assistant.keychain_problem()
    {
        if !choose_storage(session, keyboard, &problem)? {
            return Ok(Exit::Interrupted);
        }
        // A diff holds only for the settings that it was made against.
        report = import(session, path).await?;
    }
    let mut exit = match report.status {
        ImportStatus::Complete => Exit::Done,
        ImportStatus::Partial => Exit::Failed,
        ImportStatus::Cancelled => Exit::Interrupted,
    };
    let mut details = skipped(&report);
    if let Some(diff) = report.settings.as_ref().filter(|diff| !diff.changes.is_empty()) {
        session.screen.note(draw::table(diff.changes.iter().map(change_row)).into_iter().chain(details.drain(..)));
        let (summary, ending) = confirm(session, path, diff, is_confirmed).await?;
        (report.summary, exit) = (summary, ending);
    }
    let summary = if exit == Exit::Done { draw::done(&report.summary) } else { draw::warning(&report.summary) };
    session.screen.report(&report, [summary].into_iter().chain(details));
    let changes = report.settings.iter().flat_map(|diff| &diff.changes).filter(|_| exit == Exit::Done);
    propose_cap(session, changes.map(|change| change.key.as_str()))?;
    Ok(exit)
}

async fn import(session: &Session<'_>, path: &Path) -> Result<ImportReport> {
    let title = Mutex::new("Importing".to_owned());
    let locked_title = || title.lock().unwrap_or_else(PoisonError::into_inner);
    let on_progress = |now: ImportProgress| *locked_title() = draw::progress(now.percent, &now.label);
    let (mut watch, mut importing) = (session.watch(), std::pin::pin!(session.assistant.import(path, &on_progress)));
    loop {
        tokio::select! {
            report = &mut importing => return report,
            signal = watch.next() => match signal {
                Signal::Interrupt => session.assistant.cancel_import(),
                Signal::Tick => watch.show(&locked_title()),
            },
        }
    }
}

async fn confirm(
    session: &Session<'_>,
    path: &Path,
    diff: &SettingsDiff,
    is_confirmed: bool,
) -> Result<(String, Exit)> {
    match &session.keyboard {
        _ if is_confirmed => {}
        Some(keyboard) if keyboard.agrees("Make these changes?").await? => {}
        Some(_) => return Ok(("Nothing was changed".to_owned(), Exit::Interrupted)),
        None => return Ok(("Nothing was changed. Add --yes to make these changes".to_owned(), Exit::Waiting)),
    }
    session.assistant.apply_settings(path, &diff.token)?;
    let reminder = if has_secrets(diff) { ". The file still holds its secrets, so delete it" } else { "" };
    Ok((format!("Changed the settings{reminder}"), Exit::Done))
}

fn has_secrets(diff: &SettingsDiff) -> bool {
    diff.changes.iter().any(|change| change.secret)
}

fn change_row(change: &SettingChange) -> TableRow {
    let from = if change.from.is_empty() { "(not set)" } else { &change.from };
    vec![(Tone::Accent, change.key.clone()), (Tone::Plain, format!("{from} → {}", change.to))]
}

fn skipped(report: &ImportReport) -> Vec<Line> {
    let lines = report.skipped.iter().map(|skipped| {
        let line = Line::new(Tone::Plain, &format!("Skipped {}: {}", skipped.count, skipped.reason));
        line.with(Tone::Quiet, &format!(" ({})", skipped.examples.join("; ")))
    });
    lines.collect()
}
