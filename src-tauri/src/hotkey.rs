//! The global hotkey, kept in step with the `quickHotkey` setting.

use std::sync::{Mutex, PoisonError};

use reins_assistant::Result;
use tauri::{AppHandle, Manager, Wry};
use tauri_plugin_global_shortcut::{GlobalShortcut, GlobalShortcutExt, ShortcutState};

use crate::host::Host;
use crate::{menu, window};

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

fn bind(app: &AppHandle, wanted: Option<String>) -> std::result::Result<(), Box<dyn std::error::Error>> {
    let state = app.state::<Bound>();
    let mut bound = state.0.lock().unwrap_or_else(PoisonError::into_inner);
    if *bound == wanted {
        return Ok(());
    }
    // Started no earlier, because on X11 it keeps a thread awake.
    if app.try_state::<GlobalShortcut<Wry>>().is_none() {
        app.plugin(tauri_plugin_global_shortcut::Builder::new().build())?;
    }
    if let Some(keys) = bound.take() {
        app.global_shortcut().unregister(keys.as_str())?;
    }
    if let Some(keys) = &wanted {
        if !keys.contains('+') {
            return Err("one key alone would be taken from every other program".into());
        }
        app.global_shortcut().on_shortcut(keys.as_str(), |app, _, event| {
            if event.state == ShortcutState::Pressed {
                menu::choose(app, menu::NEW);
            }
        })?;
    }
    *bound = wanted;
    Ok(())
}
