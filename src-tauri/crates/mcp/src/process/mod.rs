//! A local server's process: what it inherits, what it prints on stderr, and its death with the app.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::collections::{BTreeMap, HashSet};
use std::env::{join_paths, split_paths};
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

use crate::mask::{Mask, printable};
use crate::{McpError, locked};

const KEPT_STDERR_BYTES: usize = 32_000;
const SHOWN_STDERR_BYTES: usize = 4000;
const LAST_WORDS_WAIT: Duration = Duration::from_secs(1);

pub(crate) type Variables = BTreeMap<String, OsString>;

/// What every server starts from: the few variables that programs need, and the login shell's `PATH`.
pub(crate) async fn base_environment(of_app: &BTreeMap<String, String>) -> Variables {
    let find = |name: &str| of_app.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    let inherited = platform::INHERITED.iter().chain(&["PATH"]);
    let mut variables: Variables = inherited.filter_map(|name| Some((name.to_string(), find(name)?.into()))).collect();
    let paths = [platform::login_path(&variables).await, variables.remove("PATH")];
    let mut seen = HashSet::new();
    let folders = paths.iter().flatten().flat_map(split_paths);
    let folders = folders.filter(|folder| folder.is_absolute() && seen.insert(folder.clone()));
    variables.insert("PATH".to_owned(), join_paths(folders).unwrap_or_default());
    variables
}

/// Dropping this ends the server and what it started.
pub(crate) struct Process {
    child: Child,
    reading_stderr: JoinHandle<()>,
    _tree: platform::Tree,
}

impl Process {
    pub fn start(
        program: &str,
        args: &[String],
        variables: &Variables,
        folder: &Path,
        stderr: Stderr,
    ) -> Result<(Self, (ChildStdout, ChildStdin)), McpError> {
        let failed = |error: io::Error| McpError::Start(error.to_string());
        std::fs::create_dir_all(folder).map_err(failed)?;
        // On Windows this also tries each ending in PATHEXT, which finds `npx.cmd`.
        let found = which::which_in(program, variables.get("PATH"), folder);
        let mut command = Command::new(found.map_err(|_| McpError::NoProgram(program.to_owned()))?);
        command.args(args).env_clear().envs(variables).current_dir(folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (tree, mut child) = platform::Tree::spawn(&mut command).map_err(failed)?;
        let pipes = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
        let (pipes, printed) = pipes.ok_or_else(|| McpError::Start("it has no pipes".to_owned()))?;
        Ok((Self { child, reading_stderr: tokio::spawn(stderr.follow(printed)), _tree: tree }, pipes))
    }

    /// How it ended, if it has. Its last words on stderr have been read by then.
    pub async fn ending(mut self) -> Option<String> {
        let status = tokio::time::timeout(LAST_WORDS_WAIT, self.child.wait()).await.ok()?.ok()?;
        let _ = tokio::time::timeout(LAST_WORDS_WAIT, self.reading_stderr).await;
        Some(status.to_string())
    }
}

#[derive(Clone, Default)]
pub(crate) struct Stderr(Arc<Mutex<Vec<u8>>>);

impl Stderr {
    async fn follow(self, mut pipe: ChildStderr) {
        let mut chunk = vec![0; 8192];
        while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
            let mut kept = locked(&self.0);
            kept.extend_from_slice(&chunk[..length]);
            let excess = kept.len().saturating_sub(KEPT_STDERR_BYTES);
            kept.drain(..excess);
        }
    }

    /// Far more is kept than shown, so that a secret is masked before the cut can fall inside it.
    pub fn tail(&self, mask: &Mask) -> String {
        let text = mask.diagnostic(&String::from_utf8_lossy(&locked(&self.0)));
        let start = text.ceil_char_boundary(text.len().saturating_sub(SHOWN_STDERR_BYTES));
        printable(text[start..].trim(), SHOWN_STDERR_BYTES)
    }
}
