//! The hotkey on macOS and Windows.

use tauri::{AppHandle, Manager, Wry};
use tauri_plugin_global_shortcut::{Builder, GlobalShortcut, GlobalShortcutExt, Shortcut, ShortcutState};

use super::Attempt;

pub fn grab(app: &AppHandle, shortcut: Shortcut, on_press: fn(&AppHandle)) -> Attempt {
    // Started here, so that its failure cannot keep the window from opening.
    if app.try_state::<GlobalShortcut<Wry>>().is_none() {
        app.plugin(Builder::new().build())?;
    }
    Ok(app.global_shortcut().on_shortcut(shortcut, move |app, _, event| {
        if event.state == ShortcutState::Pressed {
            on_press(app);
        }
    })?)
}

pub fn release(app: &AppHandle) -> Attempt {
    Ok(app.global_shortcut().unregister_all()?)
}
