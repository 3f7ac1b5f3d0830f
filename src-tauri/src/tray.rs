//! The tray icon, through which Reins outlives its window. Many Linux desktops have no tray, or no library for one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tauri::AppHandle;
use tauri::menu::MenuBuilder;
use tauri::tray::{TrayIconBuilder, TrayIconEvent};
use tokio::task::spawn_blocking;

use crate::{menu, window};

const ID: &str = "reins";

/// Whether the icon is there now. It is asked at every close, because a panel can start late or go away.
pub async fn show(app: AppHandle) -> bool {
    if !spawn_blocking(has_host).await.unwrap_or(false) {
        return false;
    }
    // Tauri's tray panics where it cannot load libappindicator.
    let showing = |app: &AppHandle| catch_unwind(AssertUnwindSafe(|| app.tray_by_id(ID).is_some() || add(app).is_ok()));
    let is_shown = matches!(window::on_its_thread(&app, showing).await, Some(Ok(true)));
    if !is_shown {
        tracing::warn!("there is no tray icon, so closing the window quits");
    }
    is_shown
}

fn add(app: &AppHandle) -> tauri::Result<()> {
    let items = MenuBuilder::new(app).text(menu::SHOW, "Open Reins").text(menu::NEW, "Quick question");
    let items = items.separator().text(menu::QUIT, "Quit Reins").build()?;
    let tray = TrayIconBuilder::with_id(ID).tooltip("Reins").menu(&items).on_tray_icon_event(|tray, event| {
        if let TrayIconEvent::DoubleClick { .. } = event {
            window::raise(tray.app_handle());
        }
    });
    tray.icon(tauri::include_image!("icons/32x32.png")).build(app).map(drop)
}

#[cfg(target_os = "linux")]
fn has_host() -> bool {
    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    let ask = || {
        let bus = zbus::blocking::Connection::session()?;
        zbus::blocking::Proxy::new(&bus, WATCHER, "/StatusNotifierWatcher", WATCHER)?
            .get_property("IsStatusNotifierHostRegistered")
    };
    ask().unwrap_or(false)
}

#[cfg(not(target_os = "linux"))]
fn has_host() -> bool {
    true
}
