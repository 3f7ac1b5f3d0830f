//! The one window, which shows the app's own page and nothing else.

use tauri::webview::NewWindowResponse;
use tauri::window::Color;
use tauri::{App, Theme, Url, WebviewUrl, WebviewWindowBuilder, WindowEvent};

pub fn open(app: &App) -> tauri::Result<()> {
    let dev_server = app.config().build.dev_url.clone().filter(|_| tauri::is_dev());
    let window = WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
        .title("Reins")
        .inner_size(1100.0, 760.0)
        .min_inner_size(420.0, 480.0)
        .on_navigation(move |url| {
            is_bundled(url) || dev_server.as_ref().is_some_and(|dev| dev.origin() == url.origin())
        })
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .build()?;
    let closing = window.clone();
    window.on_window_event(move |event| {
        if let WindowEvent::CloseRequested { api, .. } = event {
            api.prevent_close();
            tauri::async_runtime::spawn(crate::schedule::close(closing.clone()));
        }
    });
    // The page's own background, so that a dark desktop sees no white flash.
    let background = if window.theme()? == Theme::Dark { Color(27, 28, 30, 255) } else { Color(253, 252, 250, 255) };
    window.set_background_color(Some(background))
}

fn is_bundled(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    (url.scheme(), url.authority()) == own
}
