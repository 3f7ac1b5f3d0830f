//! The desktop shell: it opens a window and connects it to the assistant. It decides nothing.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod attach;
mod commands;
mod host;
mod hotkey;
mod memory;
mod menu;
mod notify;
mod pickers;
mod quit;
mod schedule;
mod tray;
mod window;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::ExitCode;

use reins_assistant::Options;
use tauri::{Manager, RunEvent};
use tauri_plugin_window_state::StateFlags;

use crate::host::Host;

fn main() -> ExitCode {
    if let Some(code) = reins_assistant::run_worker() {
        return code;
    }
    let options = Options::for_window();
    reins_assistant::start_logging(&options);

    let bridge = commands::bridge();
    let mut context = tauri::generate_context!();
    context.config_mut().identifier.extend(instance_suffix(&options));
    let remembered = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| {
            if arguments.iter().any(|it| it == "--quick") { menu::choose(app, menu::NEW) } else { window::raise(app) }
        }))
        .plugin(tauri_plugin_window_state::Builder::new().with_state_flags(remembered).build())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .invoke_handler(bridge.invoke_handler())
        .manage(attach::Held::default())
        .manage(hotkey::Bound::default())
        .manage(quit::DraftsSaved::default())
        .menu(|app| menu::bar(app, &[]))
        .on_menu_event(|app, chosen| menu::choose(app, chosen.id().as_ref()))
        .setup(move |app| {
            bridge.mount_events(app);
            app.manage(Host::new(app.handle().clone(), options));
            window::open(app)?;
            tauri::async_runtime::spawn(tray::show(app.handle().clone()));
            Ok(())
        })
        .build(context);
    match app {
        Ok(app) => app.run(|app, event| match event {
            RunEvent::Exit => app.state::<Host>().wind_down(),
            #[cfg(target_os = "macos")]
            RunEvent::Reopen { .. } => window::raise(app),
            _ => {}
        }),
        Err(error) => {
            tracing::error!(%error, "the window could not start");
            eprintln!("Reins cannot open its window: {error}. The terminal program, `reins`, needs none.");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

/// Instances are told apart by the app's identifier, so each data folder but the usual one gets its own.
fn instance_suffix(options: &Options) -> Option<String> {
    let usual = Options { env: Default::default(), ..options.clone() }.data_dir().ok();
    let folder = options.data_dir().ok().filter(|folder| Some(folder) != usual.as_ref())?;
    let mut hasher = DefaultHasher::new();
    folder.hash(&mut hasher);
    Some(format!(".in{:x}", hasher.finish()))
}
