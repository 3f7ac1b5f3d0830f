//! The commands that open the system's file dialogs. They are not the dialog plugin's own, which would also let the
//! page write to what was picked.

use std::path::Path;

use reins_assistant::view::ExportFormat;
use reins_assistant::{Problem, ProblemCode, Result};
use tauri::{Manager, State, Window, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder};
use tokio::task::spawn_blocking;

use crate::attach::{self, Handed};
use crate::host::Host;

fn picker(window: &Window, title: &str) -> FileDialogBuilder<Wry> {
    window.dialog().file().set_parent(window).set_title(title)
}

#[tauri::command]
#[specta::specta]
pub async fn pick_folder(window: Window, start: String) -> Result<Option<String>> {
    let dialog = picker(&window, "Choose a folder").set_directory(start);
    Ok(spawn_blocking(|| dialog.blocking_pick_folder()).await?.map(|folder| folder.to_string()))
}

#[tauri::command]
#[specta::specta]
pub async fn pick_import(window: Window) -> Result<Option<String>> {
    let dialog = picker(&window, "Import").add_filter("Exports and settings", &["zip", "json"]);
    Ok(spawn_blocking(|| dialog.blocking_pick_file()).await?.map(|file| file.to_string()))
}

#[tauri::command]
#[specta::specta]
pub async fn pick_attachments(window: Window) -> Result<()> {
    let dialog = picker(&window, "Attach");
    let picked = spawn_blocking(|| dialog.blocking_pick_files()).await?.unwrap_or_default();
    attach::hold(window.app_handle(), picked.into_iter().filter_map(|file| file.into_path().ok()).map(Handed::File));
    Ok(())
}

#[derive(serde::Deserialize, specta::Type)]
#[serde(rename_all = "snake_case")]
pub enum ExportSubject {
    Conversation(String),
    /// Always as JSON.
    Memory,
    Everything,
}

/// Asks where, and writes the export there. Returns the file, unless the user backed out.
#[tauri::command]
#[specta::specta]
pub async fn export_to_file(
    window: Window,
    host: State<'_, Host>,
    subject: ExportSubject,
    format: ExportFormat,
) -> Result<Option<String>> {
    let name = host.run(async move |assistant| Ok(assistant.export_name(format))).await?;
    let dialog = picker(&window, "Export").set_file_name(name);
    let picked = spawn_blocking(|| dialog.blocking_save_file()).await?;
    let Some(path) = picked.and_then(|file| file.into_path().ok()) else { return Ok(None) };
    host.run(async move |assistant| {
        let failed = |error: std::io::Error| {
            let message = format!("{} cannot be written: {error}. Choose another place.", path.display());
            Problem::new(ProblemCode::Storage, message)
        };
        // A failed export leaves the file that it was to replace.
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new("."))).map_err(failed)?;
        match subject {
            ExportSubject::Conversation(id) => assistant.export_to(Some(&id), format, &mut draft)?,
            ExportSubject::Memory => assistant.export_memory_to(&mut draft)?,
            ExportSubject::Everything => assistant.export_to(None, format, &mut draft)?,
        }
        draft.persist(&path).map_err(|refusal| failed(refusal.error))?;
        Ok(Some(path.display().to_string()))
    })
    .await
}
