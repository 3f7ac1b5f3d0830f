//! The one window, which shows the app's own page and nothing else.

use tauri::webview::NewWindowResponse;
use tauri::window::Color;
use tauri::{
    App, AppHandle, DragDropEvent, Manager, Theme, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent,
};

use crate::attach::{self, Handed};

const LABEL: &str = "main";

pub fn open(app: &App) -> tauri::Result<()> {
    // Unlike GTK's own, the webview's caret never stops blinking, and an idle window would be redrawn for it all day.
    // Switching the blink off makes WebKit busier still, so it is given a period of weeks.
    #[cfg(target_os = "linux")]
    if let Some(settings) = gtk::Settings::default() {
        gtk::prelude::GtkSettingsExt::set_gtk_cursor_blink_time(&settings, i32::MAX);
    }
    let dev_server = app.config().build.dev_url.clone().filter(|_| tauri::is_dev());
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Reins")
        .inner_size(1100.0, 760.0)
        .min_inner_size(420.0, 480.0)
        .on_navigation(move |url| {
            is_bundled(url) || dev_server.as_ref().is_some_and(|dev| dev.origin() == url.origin())
        })
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .build()?;
    let handle = app.handle().clone();
    window.on_window_event(move |event| match event {
        WindowEvent::CloseRequested { api, .. } => {
            api.prevent_close();
            tauri::async_runtime::spawn(crate::quit::close(handle.clone()));
        }
        WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) => {
            attach::hold(&handle, paths.iter().cloned().map(Handed::File));
        }
        _ => {}
    });
    #[cfg(target_os = "linux")]
    attach::watch_pasting(&window)?;
    // The page's own background, so that a dark desktop sees no white flash.
    let background = if window.theme()? == Theme::Dark { Color(27, 28, 30, 255) } else { Color(253, 252, 250, 255) };
    if cfg!(target_os = "linux") {
        // The window's own colour shows through the menu bar, whose text follows the desktop's theme.
        return window.as_ref().set_background_color(Some(background));
    }
    window.set_background_color(Some(background))
}

pub fn find(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

/// Brings the window back from the tray, the dock or behind others.
pub fn raise(app: &AppHandle) {
    let raised = find(app).map(|window| window.show().and(window.unminimize()).and(window.set_focus()));
    if let Some(Err(error)) = raised {
        tracing::warn!(%error, "the window could not be raised");
    }
}

/// Runs what the system allows only on the thread that draws. `None` once the program is ending.
pub async fn on_its_thread<T: Send + 'static>(
    app: &AppHandle,
    work: impl FnOnce(&AppHandle) -> T + Send + 'static,
) -> Option<T> {
    let ((answer, answered), handle) = (tokio::sync::oneshot::channel(), app.clone());
    app.run_on_main_thread(move || drop(answer.send(work(&handle)))).ok()?;
    answered.await.ok()
}

fn is_bundled(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    (url.scheme(), url.authority()) == own
}
