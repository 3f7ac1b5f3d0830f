//! The desktop shell: it opens a window and connects it to the assistant. It decides nothing.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod host;
mod pickers;
mod schedule;
mod window;

use std::process::ExitCode;

use reins_assistant::Options;
use tauri::{Manager, RunEvent};

use crate::host::Host;

fn main() -> ExitCode {
    if let Some(code) = reins_assistant::run_worker() {
        return code;
    }
    let options = Options::for_window();
    reins_assistant::start_logging(&options);

    let bridge = commands::bridge();
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .invoke_handler(bridge.invoke_handler())
        .setup(move |app| {
            bridge.mount_events(app);
            app.manage(Host::new(app.handle().clone(), options));
            Ok(window::open(app)?)
        })
        .build(tauri::generate_context!());
    match app {
        Ok(app) => app.run(|app, event| {
            if let RunEvent::Exit = event {
                app.state::<Host>().wind_down();
            }
        }),
        Err(error) => {
            tracing::error!(%error, "the window could not start");
            eprintln!("Reins cannot open its window: {error}. The terminal program, `reins`, needs none.");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
