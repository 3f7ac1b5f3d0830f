//! The window, beside an empty Tauri window in the same surroundings. The display and the driver are the tests' own.

pub mod faults;
pub mod idle;
pub mod launch;
pub mod memory;
pub mod opening;
pub mod streaming;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{DirEntry, read_dir, read_to_string};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use reins_models::Backend;
use reins_testkit::{ModelServer, Step};
use serde_json::json;

use crate::campaign::processes::{self, Process};
use crate::desktop::{Desktop, Group, PROGRAM};
use crate::history;
use crate::window::{ENTER, Window};

const OURS: &str = "reins-desktop";
const EMPTY: &str = "empty-window";
/// Long enough for start-up to be over, and its threads gone.
const SETTLING: Duration = Duration::from_secs(15);
const STORED: usize = 100_000;

/// A desktop whose program is the one of this name beside `reins`.
fn desktop_for(reins: &Path, program: &str, model: ModelServer) -> Result<Desktop> {
    let (desktop, program) = (Desktop::with_model(model), reins.with_file_name(program));
    ensure!(program.exists(), "{} is not built", program.display());
    std::os::unix::fs::symlink(program, desktop.home.home().join(PROGRAM))?;
    Ok(desktop)
}

fn answering(reply: impl Into<String>) -> ModelServer {
    let step = Step::text(reply);
    ModelServer::responding(Backend::OpenaiCompatible, move |_| step.clone())
}

fn floor(reins: &Path) -> Result<Desktop> {
    desktop_for(reins, EMPTY, answering(""))
}

/// Reins with [`STORED`] messages. The latest conversations have these lengths.
fn well_used(reins: &Path, latest: &[usize]) -> Result<Desktop> {
    let desktop = desktop_for(reins, OURS, answering("Paris."))?;
    let rest = (STORED - latest.iter().sum::<usize>()).div_ceil(history::MESSAGES_A_CHAT);
    let export = desktop.home.home().join("conversations.json");
    history::write_export(&export, &[&vec![history::MESSAGES_A_CHAT; rest], latest].concat())?;
    let imported = desktop.command(&reins.to_string_lossy()).arg("import").arg(export).output()?;
    ensure!(imported.status.success(), "{imported:?}");
    Ok(desktop)
}

/// Starts it as a person does, with no driver attached.
fn undriven(command: &mut Command) -> Group {
    Group::spawn(command.env_remove("TAURI_WEBVIEW_AUTOMATION").stdout(Stdio::null()).stderr(Stdio::null()))
}

/// The program and its webview, without the tools that watch or drive them.
fn tree(desktop: &Desktop) -> Result<Vec<Process>> {
    let mut tree = processes::at_work_in(desktop.home.home());
    tree.retain(|process| !["WebKitWebDriver", "strace", "xdotool"].contains(&process.name.as_str()));
    ensure!(tree.iter().any(|process| process.name.starts_with("WebKitWeb")), "there is no page among {tree:?}");
    Ok(tree)
}

/// Nanoseconds of CPU so far, by thread. Whole processes are only counted in hundredths of a second.
struct Clocks(HashMap<OsString, u64>);

impl Clocks {
    fn read(desktop: &Desktop) -> Result<Self> {
        let threads =
            tree(desktop)?.into_iter().flat_map(|process| read_dir(format!("/proc/{}/task", process.id))).flatten();
        let clock = |thread: DirEntry| {
            let figures = read_to_string(thread.path().join("schedstat")).ok()?;
            Some((thread.file_name(), figures.split(' ').next()?.parse().ok()?))
        };
        let clocks = Self(threads.flatten().filter_map(clock).collect());
        ensure!(clocks.0.values().any(|spent| *spent > 0), "this kernel keeps no scheduler statistics");
        Ok(clocks)
    }

    fn since(&self, earlier: &Self) -> Duration {
        let spent = |(thread, now): (_, &u64)| now.saturating_sub(*earlier.0.get(thread).unwrap_or(&0));
        Duration::from_nanos(self.0.iter().map(spent).sum())
    }
}

/// Unlike [`Window::send`], this reads no other control of the page, which would be part of what is measured.
fn send(window: &Window, message: &str) {
    let focus = "document.querySelector('.composer textarea').focus()";
    window.eval(&format!("({focus}, document.execCommand('insertText', false, {}))", json!(message)));
    window.keys(ENTER);
}

/// A promise that is kept as soon as a change to the page makes the condition true.
fn once(condition: &str) -> String {
    format!(
        "new Promise((done) => {{
            const check = () => {{ if ({condition}) {{ changes.disconnect(); done(true); }} }};
            const changes = new MutationObserver(check);
            changes.observe(document.body, {{ subtree: true, childList: true, attributes: true }});
            check();
        }})"
    )
}
