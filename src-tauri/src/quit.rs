//! Closing the window, and ending the program without losing a draft or silencing a reminder unannounced.

use std::sync::Once;
use std::time::Duration;

use reins_assistant::view::{ReminderState, ReminderView};
use tauri::{AppHandle, Manager, State};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};
use tauri_specta::Event;
use tokio::sync::Notify;
use tokio::task::spawn_blocking;

use crate::host::Host;
use crate::{notify, tray, window};

/// A page that hangs cannot keep the program from ending.
const PATIENCE: Duration = Duration::from_secs(3);

/// The program is about to end. The page saves its drafts, and answers with `drafts_saved`.
#[derive(Clone, serde::Serialize, specta::Type, Event)]
pub struct Leaving;

#[derive(Default)]
pub struct DraftsSaved(Notify);

#[tauri::command]
#[specta::specta]
pub fn drafts_saved(saved: State<'_, DraftsSaved>) {
    saved.0.notify_one();
}

/// Hides the window if the tray can bring it back, and quits otherwise.
pub async fn close(app: AppHandle) {
    static EXPLAINED: Once = Once::new();
    if !(tray::show(app.clone()).await && window::find(&app).is_some_and(|window| window.hide().is_ok())) {
        return quit(app).await;
    }
    // On macOS every app outlives its window.
    if !cfg!(target_os = "macos") {
        let body = "Turns and reminders go on. Open or quit it from its icon in the tray.";
        EXPLAINED.call_once(|| notify::notify("Reins is still running".to_owned(), body.to_owned()));
    }
}

/// Asks first if something is still to fire.
pub async fn quit(app: AppHandle) {
    let reminders = app.state::<Host>().run(async |assistant| assistant.reminders()).await.unwrap_or_default();
    if let Some((warning, window)) = warning(&reminders).zip(window::find(&app)) {
        window::raise(&app);
        let buttons = MessageDialogButtons::OkCancelCustom("Quit".to_owned(), "Keep open".to_owned());
        let dialog = app.dialog().message(warning).title("Quit Reins").kind(MessageDialogKind::Warning);
        if !spawn_blocking(move || dialog.parent(&window).buttons(buttons).blocking_show()).await.unwrap_or(true) {
            return;
        }
    }
    if Leaving.emit(&app).is_err()
        || tokio::time::timeout(PATIENCE, app.state::<DraftsSaved>().0.notified()).await.is_err()
    {
        tracing::warn!("quitting before the page has saved its drafts");
    }
    app.exit(0);
}

fn warning(reminders: &[ReminderView]) -> Option<String> {
    let next = reminders.iter().find(|reminder| reminder.state == ReminderState::Waiting)?;
    Some(format!(
        "Reminders and jobs fire only while Reins is open. The next is due {}.\n\nOne that is missed fires when you open Reins again.",
        next.when
    ))
}
