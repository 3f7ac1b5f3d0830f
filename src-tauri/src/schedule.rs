//! Reminders outside the page: firing them, and launch at login.

use auto_launch::{AutoLaunch, AutoLaunchBuilder};
use reins_assistant::view::Alert;
use reins_assistant::{Assistant, Problem, ProblemCode, Result};
use tauri::{AppHandle, async_runtime};
use tauri_specta::Event;

use crate::notify::notify;

/// A reminder has fired, or a job has run.
#[derive(Clone, serde::Serialize, specta::Type, Event)]
pub struct Alerted(Alert);

/// On a thread of its own, because a job's turn may wait for the disk or the keychain.
pub fn keep(assistant: Assistant, app: AppHandle) {
    std::thread::spawn(move || {
        async_runtime::block_on(assistant.keep_schedule(&|alert| {
            drop(Alerted(alert.clone()).emit(&app));
            notify(alert.title, alert.body);
        }));
    });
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
