//! Confined commands. The app never starts a shell itself: it starts a worker, which sets up the confinement,
//! starts the shell and ends whatever the shell leaves behind.

mod confinement;
mod output;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
mod worker;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::process::{ChildStderr, ChildStdout};

pub use confinement::Confinement;
use output::Output;
pub use platform::shell_name;
#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;
pub use worker::{WORKER_ARGUMENT, run_worker};

use crate::files::PathPolicy;

/// The command travels as one argument, and these are a little under what each system takes.
const MAX_COMMAND_BYTES: usize = if cfg!(windows) { 24_000 } else { 100_000 };
/// The pipe closes as the tree dies. This only matters if something outside the tree holds it open.
const LAST_OUTPUT_WAIT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone)]
pub struct ShellCommand {
    pub command: String,
    /// Canonical and absolute.
    pub workspace: PathBuf,
    pub confinement: Confinement,
    /// Has no effect unless [`Confinement::can_proxy`].
    pub allowed_hosts: Vec<String>,
    /// Further folders that it may read, by canonical path.
    pub readable: Vec<PathBuf>,
    pub timeout: Duration,
    pub path_variable: String,
    pub lang: Option<String>,
    /// Refused unless [`Confinement::can_guard`].
    pub guarded: Option<Guarded>,
}

/// Existing files and folders, by absolute path, that a command must leave alone. Neither they nor the folders
/// above them can be moved or replaced.
#[derive(Debug, Clone, Default)]
pub struct Guarded {
    pub hidden: Vec<PathBuf>,
    pub read_only: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finished {
    pub ending: Ending,
    /// Both streams in the order written: the head and tail, within 20,000 bytes.
    pub output: String,
    /// The first few hosts that the proxy turned away.
    pub blocked_hosts: Vec<String>,
}

/// The command did not start, except after [`ProcessError::Lost`].
#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("the command is longer than {MAX_COMMAND_BYTES} bytes; put it in a script and run that")]
    TooLong,
    #[error("the command holds a NUL character, which no shell accepts")]
    NulCharacter,
    #[error("commands cannot run in {}: {reason}", path.display())]
    Workspace { path: PathBuf, reason: &'static str },
    #[error("{} is not available on this system", .0.label())]
    Unavailable(Confinement),
    #[error("{} cannot keep files in the workspace out of a command's reach, so each command needs approval", .0.label())]
    CannotGuard(Confinement),
    #[error("Landlock cannot hide {} inside the workspace; choose a narrower workspace, or install bubblewrap", .0.display())]
    CannotHide(PathBuf),
    #[error("protecting this workspace takes {count} mounts and the limit is {limit}; choose a narrower workspace")]
    TooManyMounts { count: usize, limit: usize },
    #[error("{0:?} on the network allowlist is not a host; write a name such as example.com, or an IP address")]
    BadHost(String),
    #[error("the command could not be started: {0}")]
    Start(#[from] io::Error),
    /// The command may have run, in whole or in part.
    #[error("the sandbox ended without saying what became of the command: {0}")]
    Lost(String),
}

/// Runs a command to its end. However this ends, by being dropped too, the command's processes are dead by then.
pub async fn run(
    command: &ShellCommand,
    policy: &PathPolicy,
    worker_program: &Path,
    on_output: &mut (dyn FnMut(&str) + Send),
) -> Result<Finished, ProcessError> {
    check(command, policy)?;
    let mut tree = platform::Tree::start(command, policy, worker_program)?;
    let pipes = tree.worker.stdout.take().zip(tree.worker.stderr.take());
    let (printed, reports) = pipes.ok_or_else(|| io::Error::other("the worker has no pipes"))?;
    let mut output = Output::new(ChildStdout::from_std(printed)?, on_output);
    let reports = ChildStderr::from_std(reports)?;

    let mut blocked_hosts = Vec::new();
    let ending = tokio::select! {
        biased;
        ending = worker::read_report(reports) => ending?,
        () = tokio::time::sleep(command.timeout) => Ending::TimedOut,
        () = async {
            tokio::join!(tree.serve(&mut blocked_hosts), output.follow());
            std::future::pending().await
        } => unreachable!("the branch never completes"),
    };
    let hint = tree.failure_hint().filter(|_| ending != Ending::Exited(0));
    drop(tree);
    let _ = tokio::time::timeout(LAST_OUTPUT_WAIT, output.follow()).await;
    Ok(Finished { ending, output: output.finish(hint.as_deref()), blocked_hosts })
}

fn check(command: &ShellCommand, policy: &PathPolicy) -> Result<(), ProcessError> {
    let workspace = &command.workspace;
    let unusable = |reason| Err(ProcessError::Workspace { path: workspace.clone(), reason });
    if command.command.len() > MAX_COMMAND_BYTES {
        Err(ProcessError::TooLong)
    } else if command.command.contains('\0') {
        Err(ProcessError::NulCharacter)
    } else if command.guarded.is_some() && !command.confinement.can_guard() {
        Err(ProcessError::CannotGuard(command.confinement))
    } else if policy.is_denied(workspace) {
        unusable("it holds credentials or Reins' own data")
    } else if !workspace.is_dir() {
        unusable("there is no such folder")
    } else if dunce::canonicalize(workspace)? != *workspace {
        unusable("that path now leads to another folder; choose the workspace again")
    } else if workspace.parent().is_none() && command.confinement != Confinement::None {
        unusable("a sandbox around the whole disk would confine nothing; choose a narrower workspace")
    } else {
        Ok(())
    }
}
