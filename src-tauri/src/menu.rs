//! The native menus. The page fills them from its table of commands, and runs what is chosen.

use tauri::menu::{AboutMetadata, Menu, MenuBuilder, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Wry, async_runtime};
use tauri_specta::Event;

use crate::{quit, window};

pub const SHOW: &str = "show";
pub const QUIT: &str = "quit";
const CLOSE: &str = "close";
/// The page's command for a new conversation.
pub const NEW: &str = "new";
const IS_MAC: bool = cfg!(target_os = "macos");

/// One of the page's commands was chosen outside it.
#[derive(Clone, serde::Serialize, specta::Type, Event)]
pub struct Chosen(String);

#[derive(Debug, Clone, Copy, PartialEq, serde::Deserialize, specta::Type)]
pub enum MenuName {
    File,
    Edit,
    View,
    Conversation,
    Help,
}

#[derive(serde::Deserialize, specta::Type)]
pub struct MenuEntry {
    id: String,
    label: String,
    menu: MenuName,
    /// Pressed with Ctrl, or ⌘ on a Mac.
    key: Option<String>,
}

#[tauri::command]
#[specta::specta]
pub fn fill_menus(app: AppHandle, entries: Vec<MenuEntry>) -> Result<(), String> {
    bar(&app, &entries).and_then(|bar| app.set_menu(bar)).map(drop).map_err(|error| error.to_string())
}

/// Greys out all of the page's commands but these.
#[tauri::command]
#[specta::specta]
pub fn enable_menus(app: AppHandle, enabled: Vec<String>) -> Result<(), String> {
    let enable = || -> tauri::Result<()> {
        for menu in app.menu().map(|bar| bar.items()).transpose()?.iter().flatten().filter_map(|it| it.as_submenu()) {
            for item in menu.items()?.iter().filter_map(|it| it.as_menuitem()) {
                let id = item.id().as_ref();
                item.set_enabled([CLOSE, QUIT].contains(&id) || enabled.iter().any(|it| it == id))?;
            }
        }
        Ok(())
    };
    enable().map_err(|error| error.to_string())
}

pub fn bar(app: &AppHandle, entries: &[MenuEntry]) -> tauri::Result<Menu<Wry>> {
    let item = |id: &str, label: &str, key: Option<&str>| {
        MenuItem::with_id(app, id, label, true, key.map(|key| format!("CmdOrCtrl+{key}")))
    };
    let (close, quit) = (item(CLOSE, "Close window", Some("W"))?, item(QUIT, "Quit Reins", Some("Q"))?);
    let version = Some(app.package_info().version.to_string());
    let about = Some(AboutMetadata { name: Some("Reins".to_owned()), version, ..Default::default() });
    let mut bar = MenuBuilder::new(app);
    if IS_MAC {
        let own = SubmenuBuilder::new(app, "Reins").about(about.clone()).separator().services().separator();
        bar = bar.item(&own.hide().hide_others().show_all().separator().item(&quit).build()?);
    }
    for name in [MenuName::File, MenuName::Edit, MenuName::View, MenuName::Conversation, MenuName::Help] {
        let mut menu = SubmenuBuilder::new(app, format!("{name:?}"));
        // On Linux these would do nothing, and the webview has the keys.
        if name == MenuName::Edit && !cfg!(target_os = "linux") {
            menu = menu.undo().redo().separator().cut().copy().paste().select_all().separator();
        }
        if name == MenuName::Help && IS_MAC {
            bar = bar.item(&SubmenuBuilder::new(app, "Window").minimize().maximize().fullscreen().build()?);
        }
        for entry in entries.iter().filter(|entry| entry.menu == name) {
            menu = menu.item(&item(&entry.id, &entry.label, entry.key.as_deref())?);
        }
        let menu = match name {
            MenuName::File if IS_MAC => menu.separator().item(&close),
            MenuName::File => menu.separator().item(&close).item(&quit),
            MenuName::Help if !IS_MAC => menu.separator().about_with_text("About Reins", about.clone()),
            _ => menu,
        };
        bar = bar.item(&menu.build()?);
    }
    bar.build()
}

/// For the menus, the tray, the hotkey and a second launch alike.
pub fn choose(app: &AppHandle, id: &str) {
    match id {
        QUIT => drop(async_runtime::spawn(quit::quit(app.clone()))),
        CLOSE => drop(async_runtime::spawn(quit::close(app.clone()))),
        SHOW => window::raise(app),
        _ => {
            window::raise(app);
            drop(Chosen(id.to_owned()).emit(app));
        }
    }
}
