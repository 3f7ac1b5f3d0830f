//! Reminders outside the page: the desktop's notifications, launch at login, and the warning before quitting.

use auto_launch::{AutoLaunch, AutoLaunchBuilder};
use reins_assistant::view::{Alert, ReminderState, ReminderView};
use reins_assistant::{Assistant, Problem, ProblemCode, Result};
use tauri::{AppHandle, Manager, WebviewWindow, async_runtime};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};
use tauri_specta::Event;

use crate::host::Host;

/// A reminder has fired, or a job has run.
#[derive(Clone, serde::Serialize, specta::Type, Event)]
pub struct Alerted(Alert);

/// On a thread of its own, because a job's turn may wait for the disk or the keychain.
pub fn keep(assistant: Assistant, app: AppHandle) {
    std::thread::spawn(move || {
        async_runtime::block_on(assistant.keep_schedule(&|alert| {
            drop(Alerted(alert.clone()).emit(&app));
            async_runtime::spawn_blocking(move || notify(&alert));
        }));
    });
}

fn notify(Alert { title, body, .. }: &Alert) {
    if let Err(error) = notify_rust::Notification::new().appname("Reins").summary(title).body(&as_text(body)).show() {
        tracing::warn!(%error, "the desktop showed no notification");
    }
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

pub fn at_login<T>(work: impl FnOnce(AutoLaunch) -> auto_launch::Result<T>) -> Result<T> {
    let attempt = || {
        // An AppImage runs from a mount that is gone after a restart.
        let program = std::env::var_os("APPIMAGE").map_or_else(std::env::current_exe, |image| Ok(image.into()))?;
        // Only macOS takes it as a path, and the others as a command line.
        let quote = if cfg!(target_os = "macos") { "" } else { "\"" };
        let command = format!("{quote}{}{quote}", program.display());
        work(AutoLaunchBuilder::new().set_app_name("Reins").set_app_path(&command).build()?)
    };
    attempt().map_err(|error| {
        let message = format!("Launch at login is out of reach: {error}. Use your system's start-up settings.");
        Problem::new(ProblemCode::Storage, message)
    })
}

/// Closes the window, after asking if something is still to fire.
pub async fn close(window: WebviewWindow) {
    let reminders = window.state::<Host>().run(async |assistant| assistant.reminders()).await.unwrap_or_default();
    let Some(warning) = quit_warning(&reminders) else { return drop(window.destroy()) };
    let buttons = MessageDialogButtons::OkCancelCustom("Quit".to_owned(), "Keep open".to_owned());
    let dialog = window.dialog().message(warning).title("Quit Reins").kind(MessageDialogKind::Warning);
    dialog.parent(&window).buttons(buttons).show(move |quits| drop(quits.then(|| window.destroy())));
}

fn quit_warning(reminders: &[ReminderView]) -> Option<String> {
    let next = reminders.iter().find(|reminder| reminder.state == ReminderState::Waiting)?;
    Some(format!(
        "Reminders and jobs fire only while Reins is open. The next is due {}.\n\nOne that is missed fires when you open Reins again.",
        next.when
    ))
}
