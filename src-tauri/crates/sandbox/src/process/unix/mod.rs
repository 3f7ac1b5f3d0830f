//! The app's side on Linux and macOS. The worker's standard input is a socket, its lifeline: when that closes, for
//! a time-out, a cancel or the app's death, the worker ends the tree. Nothing depends on which thread started it.

mod allowlist;
#[cfg(target_os = "linux")]
mod bubblewrap;
#[cfg(target_os = "linux")]
mod landlock;
mod leftovers;
mod proxy;
mod seatbelt;
#[cfg(target_os = "linux")]
mod seccomp;
mod supervisor;
mod view;

use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;

use super::{Confinement, ProcessError, ShellCommand, WORKER_ARGUMENT, worker};
use crate::files::PathPolicy;
use allowlist::Allowlist;
pub(super) use supervisor::supervise;
use view::View;

/// Only a process stuck in the kernel, as on a dead network disk, takes this long to die.
const DEATH_WAIT: Duration = Duration::from_secs(10);

/// The shell's name, for the model.
pub fn shell_name() -> &'static str {
    if Path::new("/bin/bash").exists() { "bash" } else { "sh" }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    command: String,
    workspace: PathBuf,
    path_variable: String,
    lang: Option<String>,
    /// `None` makes the private temp folder the home.
    home: Option<PathBuf>,
    /// Asks for a proxy, and names the hosts that bypass it.
    proxy_except: Option<String>,
    route: Route,
}

#[derive(Serialize, Deserialize)]
enum Route {
    #[cfg(target_os = "linux")]
    InsideBubblewrap,
    #[cfg(target_os = "linux")]
    Landlock(View),
    Seatbelt(View),
    Unconfined,
}

/// The worker and all below it. Dropping this kills them and waits until they are dead.
pub(super) struct Tree {
    pub worker: Child,
    lifeline: UnixStream,
    job: Vec<u8>,
    allowlist: Option<Allowlist>,
    sealed: Option<PathBuf>,
}

impl Tree {
    pub fn start(command: &ShellCommand, policy: &PathPolicy, worker_program: &Path) -> Result<Self, ProcessError> {
        let has_proxy = command.confinement.can_proxy() && !command.allowed_hosts.is_empty();
        let allowlist = has_proxy.then(|| Allowlist::parse(&command.allowed_hosts)).transpose()?;
        let view = || View::new(command, policy, worker_program);
        let directly = || Command::new(worker_program);
        let (mut launcher, route, sealed) = match command.confinement {
            #[cfg(target_os = "linux")]
            Confinement::Bubblewrap => {
                let (launcher, sealed) = bubblewrap::launcher(&view(), worker_program)?;
                (launcher, Route::InsideBubblewrap, sealed)
            }
            #[cfg(target_os = "linux")]
            Confinement::Landlock => (directly(), Route::Landlock(landlock::accept(view())?), None),
            Confinement::Seatbelt if cfg!(target_os = "macos") => (directly(), Route::Seatbelt(view()), None),
            Confinement::None => (directly(), Route::Unconfined, None),
            other => return Err(ProcessError::Unavailable(other)),
        };
        let sees_home = command.confinement == Confinement::None || policy.home().starts_with(&command.workspace);
        let job = worker::encode(&Job {
            command: command.command.clone(),
            workspace: command.workspace.clone(),
            path_variable: command.path_variable.clone(),
            lang: command.lang.clone(),
            home: sees_home.then(|| policy.home().to_owned()),
            proxy_except: allowlist.as_ref().map(Allowlist::unlisted_loopback),
            route,
        })?;

        let (lifeline, far_end) = UnixStream::pair()?;
        lifeline.set_nonblocking(true)?;
        let worker = launcher
            .arg(WORKER_ARGUMENT)
            .env_clear()
            .stdin(OwnedFd::from(far_end))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        Ok(Self { worker, lifeline, job, allowlist, sealed })
    }

    /// Hands over the job, then acts as the command's proxy if it has one.
    pub async fn serve(&mut self, blocked_hosts: &mut Vec<String>) {
        let served: io::Result<()> = async {
            let mut lifeline = tokio::net::UnixStream::from_std(self.lifeline.try_clone()?)?;
            lifeline.write_all(&self.job).await?;
            if let Some(allowlist) = &self.allowlist {
                proxy::serve(proxy::receive_listener(&lifeline).await?, allowlist, blocked_hosts).await;
            }
            Ok(())
        }
        .await;
        if served.is_err() {
            // The worker is dead or cannot be served. Either way its report, or the lack of one, ends the run.
            let _ = self.lifeline.shutdown(Shutdown::Both);
        }
    }

    /// Explains an error that the command's own message would leave a mystery.
    pub fn failure_hint(&self) -> Option<String> {
        self.sealed.as_ref().map(|folder| {
            format!(
                "\n[Sandbox: {} holds protected names, so a command cannot create, rename or delete anything directly \
                 in it. Its files can be edited, and its subfolders are writable.]\n",
                folder.display()
            )
        })
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        let _ = self.lifeline.shutdown(Shutdown::Both);
        let deadline = Instant::now() + DEATH_WAIT;
        while matches!(self.worker.try_wait(), Ok(None)) {
            if Instant::now() > deadline {
                let _ = self.worker.kill();
                return;
            }
            thread::sleep(Duration::from_micros(200));
        }
    }
}
