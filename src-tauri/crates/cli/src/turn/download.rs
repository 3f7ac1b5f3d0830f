//! Fetching the built-in model, with consent, for a turn that needs it.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use reins_assistant::Result;
use reins_assistant::view::{Download, DownloadProgress, TurnResult, TurnStatus};

use super::Request;
use crate::draw;
use crate::keyboard::Signal;
use crate::session::Session;

/// Returns the request that carries the turn on. Without one, `result` says how the turn stands.
pub async fn offer(session: &Session<'_>, result: &mut TurnResult) -> Result<Option<Request>> {
    match obtain(session, &result.conversation).await {
        Ok(Obtained::Ready) => return Ok(Some(Request::Retry)),
        Ok(Obtained::NoConsent) => {}
        Ok(Obtained::Stopped) => (result.status, result.error) = (TurnStatus::Stopped, None),
        Err(problem) => (result.status, result.error) = (TurnStatus::Failed, Some(problem)),
    }
    let retry = match session.keyboard {
        Some(_) if session.is_chat => "/retry".to_owned(),
        _ => format!("`reins retry --download --conversation {}`", result.conversation),
    };
    session.screen.note([draw::hint(&format!("{retry} downloads it and answers your message."))]);
    Ok(None)
}

enum Obtained {
    Ready,
    NoConsent,
    Stopped,
}

async fn obtain(session: &Session<'_>, conversation: &str) -> Result<Obtained> {
    let Some(needed) = session.wait("Asking for its size", session.assistant.needed_download(Some(conversation))).await
    else {
        return Ok(Obtained::Stopped);
    };
    let download = match needed {
        Ok(Some(download)) => download,
        Ok(None) => return Ok(Obtained::Ready),
        // Nobody could have agreed, so the turn is waiting for the user whatever the hub says.
        Err(_) if !session.may_download && session.keyboard.is_none() => return Ok(Obtained::NoConsent),
        Err(problem) => return Err(problem),
    };
    session.screen.event("download", &download);
    let agreed = match &session.keyboard {
        Some(keyboard) if !session.may_download => keyboard.agrees(&format!("Download {}?", download.size)).await?,
        _ => {
            session.screen.note([draw::hint(&format!("The download is {}.", download.size))]);
            session.may_download
        }
    };
    if agreed { fetch(session, &download).await } else { Ok(Obtained::NoConsent) }
}

async fn fetch(session: &Session<'_>, download: &Download) -> Result<Obtained> {
    let (screen, bar, reported) = (session.screen, Mutex::new("Downloading".to_owned()), AtomicU32::new(u32::MAX));
    let locked_bar = || bar.lock().unwrap_or_else(PoisonError::into_inner);
    let on_progress = |progress: DownloadProgress| {
        *locked_bar() = draw::progress(progress.percent, &progress.label);
        if reported.swap(progress.percent, Ordering::Relaxed) != progress.percent {
            screen.event("download_progress", &progress);
        }
    };
    let mut watch = session.watch();
    let mut downloading = std::pin::pin!(session.assistant.download(&download.model, &on_progress));
    loop {
        tokio::select! {
            finished = &mut downloading => {
                if !finished? {
                    return Ok(Obtained::Stopped);
                }
                screen.note([draw::done(&format!("Downloaded {}", download.model))]);
                return Ok(Obtained::Ready);
            }
            signal = watch.next() => match signal {
                Signal::Interrupt => session.assistant.cancel_download(),
                Signal::Tick => watch.show(&locked_bar()),
            },
        }
    }
}
