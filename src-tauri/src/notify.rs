//! Calling for the user from outside the window.

use reins_assistant::Result;
use reins_assistant::view::ConversationSummary;
use tauri::{State, Window, async_runtime};

use crate::host::Host;

pub fn notify(title: String, body: String) {
    async_runtime::spawn_blocking(move || {
        if let Err(error) =
            notify_rust::Notification::new().appname("Reins").summary(&title).body(&as_text(&body)).show()
        {
            tracing::warn!(%error, "the desktop showed no notification");
        }
    });
}

/// Most of Linux's notification servers read a body as markup, with links and images.
#[cfg(target_os = "linux")]
fn as_text(body: &str) -> String {
    let is_plain = notify_rust::get_capabilities().is_ok_and(|all| !all.iter().any(|it| it == "body-markup"));
    if is_plain { body.to_owned() } else { body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;") }
}

#[cfg(not(target_os = "linux"))]
fn as_text(body: &str) -> String {
    body.to_owned()
}

/// The conversations that wait for approval. Their number also goes on the app's icon, where the desktop has badges.
#[tauri::command]
#[specta::specta]
pub async fn waiting_conversations(window: Window, host: State<'_, Host>) -> Result<Vec<ConversationSummary>> {
    let waiting = host.run(async |assistant| assistant.waiting_conversations()).await?;
    let _ = window.set_badge_count(Some(waiting.len() as i64).filter(|count| *count > 0));
    Ok(waiting)
}

/// For an action that has begun to wait where the user is not looking.
#[tauri::command]
#[specta::specta]
pub async fn call_for_approval(host: State<'_, Host>, action: String) -> Result<()> {
    let title = host.run(async move |assistant| assistant.action(&action)).await?.action.title;
    notify("Reins needs your approval".to_owned(), title);
    Ok(())
}
