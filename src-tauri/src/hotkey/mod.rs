//! The global hotkey, kept in step with the `quickHotkey` setting.

#[cfg_attr(target_os = "linux", path = "x11.rs")]
mod keys;

use std::sync::{Mutex, PoisonError};

use reins_assistant::Result;
use tauri::{AppHandle, Manager};
use tauri_plugin_global_shortcut::{Modifiers, Shortcut};

use crate::host::Host;
use crate::{menu, window};

type Attempt<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The keys that are registered.
#[derive(Default)]
pub struct Bound(Mutex<Option<String>>);

/// Registers the keys that the settings name, and returns why if that fails.
#[tauri::command]
#[specta::specta]
pub async fn bind_hotkey(app: AppHandle) -> Result<Option<String>> {
    let wanted = app.state::<Host>().run(async |assistant| assistant.quick_hotkey()).await?;
    let failure = window::on_its_thread(&app, |app| bind(app, wanted).err().map(|error| error.to_string())).await;
    Ok(failure.flatten().map(|cause| {
        format!("The hotkey does not work: {cause}. Choose other keys, as in Control+Alt+Space, or say off.")
    }))
}

fn bind(app: &AppHandle, wanted: Option<String>) -> Attempt {
    let state = app.state::<Bound>();
    let mut bound = state.0.lock().unwrap_or_else(PoisonError::into_inner);
    if *bound == wanted {
        return Ok(());
    }
    if bound.take().is_some() {
        keys::release(app)?;
    }
    if let Some(shortcut) = wanted.as_deref().map(str::parse::<Shortcut>).transpose()? {
        if (shortcut.mods - Modifiers::SHIFT).is_empty() {
            return Err("it would be taken from your typing in every other program".into());
        }
        keys::grab(app, shortcut, |app| menu::choose(app, menu::NEW))?;
    }
    *bound = wanted;
    Ok(())
}
