//! Files on their way to the composer. The page never names a path: the shell holds what the user dropped, pasted or
//! picked, and the page says only which conversation it is for.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reins_assistant::{Problem, ProblemCode, Result};
use tauri::{AppHandle, Manager, State};
use tauri_specta::Event;

use crate::host::Host;

pub enum Handed {
    File(PathBuf),
    #[cfg(target_os = "linux")]
    Png(Vec<u8>),
}

/// What was last handed over, until the page has it attached.
#[derive(Default)]
pub struct Held(Mutex<Vec<Handed>>);

impl Held {
    fn swap(&self, with: Vec<Handed>) -> Vec<Handed> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), with)
    }
}

/// The user handed something over.
#[derive(Clone, serde::Serialize, specta::Type, Event)]
pub struct HandedOver;

pub fn hold(app: &AppHandle, handed: impl IntoIterator<Item = Handed>) {
    let handed: Vec<Handed> = handed.into_iter().collect();
    if !handed.is_empty() {
        app.state::<Held>().swap(handed);
        drop(HandedOver.emit(app));
    }
}

/// One that is refused does not keep out the others.
#[tauri::command]
#[specta::specta]
pub async fn attach_held(host: State<'_, Host>, held: State<'_, Held>, conversation: String) -> Result<()> {
    let handed = held.swap(Vec::new());
    host.run(async move |assistant| {
        let attach = |handed: Handed| match handed {
            Handed::File(path) => assistant.attach_file(&conversation, &path).map(drop),
            #[cfg(target_os = "linux")]
            Handed::Png(bytes) => assistant.attach(&conversation, "image.png", &bytes).map(drop),
        };
        handed.into_iter().map(attach).fold(Ok(()), Result::and)
    })
    .await
}

pub fn decoded(base64: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD
        .decode(base64)
        .map_err(|error| Problem::new(ProblemCode::BadInput, format!("Pasting failed: {error}.")))
}

/// WebKitGTK gives a page no pasted file or picture, so the shell looks at the clipboard when the keys are pressed.
#[cfg(target_os = "linux")]
pub fn watch_pasting(window: &tauri::WebviewWindow) -> tauri::Result<()> {
    use gtk::gdk::{ModifierType, SELECTION_CLIPBOARD, keys::constants as key};
    use gtk::prelude::WidgetExt;

    let app = window.app_handle().clone();
    window.gtk_window()?.connect_key_press_event(move |_, press| {
        let pastes = |modifier, pressed| press.state().contains(modifier) && press.keyval().to_lower() == pressed;
        if pastes(ModifierType::CONTROL_MASK, key::v) || pastes(ModifierType::SHIFT_MASK, key::Insert) {
            let app = app.clone();
            gtk::glib::idle_add_local_once(move || {
                hold(&app, on_clipboard(&gtk::Clipboard::get(&SELECTION_CLIPBOARD)))
            });
        }
        gtk::glib::Propagation::Proceed
    });
    Ok(())
}

#[cfg(target_os = "linux")]
fn on_clipboard(clipboard: &gtk::Clipboard) -> Vec<Handed> {
    let file = |uri: &gtk::glib::GString| tauri::Url::parse(uri).ok()?.to_file_path().ok();
    let files: Vec<Handed> = clipboard.wait_for_uris().iter().filter_map(file).map(Handed::File).collect();
    // Cells copied from a spreadsheet come with a picture of themselves.
    if !files.is_empty() || clipboard.wait_is_text_available() {
        return files;
    }
    let png = clipboard.wait_for_image().and_then(|picture| picture.save_to_bufferv("png", &[]).ok());
    png.map(Handed::Png).into_iter().collect()
}
