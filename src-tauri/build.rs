//! Builds the UI along with the program, so that `cargo run` and `cargo install` need no other step.

use std::error::Error;
use std::process::Command;

const UI_SOURCES: [&str; 4] = ["ui/src", "ui/index.html", "ui/vite.config.ts", "ui/package-lock.json"];

fn main() -> Result<(), Box<dyn Error>> {
    if std::env::var_os("CARGO_FEATURE_CUSTOM_PROTOCOL").is_some() {
        build_ui()?;
    }
    println!("cargo::rerun-if-changed=src-tauri/capabilities");
    let attributes = tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/*.json");
    Ok(tauri_build::try_build(attributes)?)
}

/// Types are not checked here, or stale bindings would block their own regeneration.
fn build_ui() -> Result<(), String> {
    for source in UI_SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    let modified = |path| std::fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified("ui/node_modules/.package-lock.json") < modified("ui/package-lock.json") {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"])?;
    }
    npm(&["run", "build"])
}

fn npm(arguments: &[&str]) -> Result<(), String> {
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" }).args(arguments).current_dir("ui").status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`npm {}` failed in ui/ ({status}). Its output is above.", arguments.join(" "))),
        Err(error) => Err(format!("npm could not be started ({error}). Install Node.js 20.19 or newer.")),
    }
}
