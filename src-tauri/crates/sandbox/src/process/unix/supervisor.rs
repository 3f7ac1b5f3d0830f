//! The worker's side on Linux and macOS: confine the shell, wait for it or for the lifeline, and leave nothing alive.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, setsid, wait};
use tempfile::TempDir;

use super::{Job, Route, leftovers, proxy, seatbelt, shell_name};
use crate::process::Ending;

pub(in crate::process) fn supervise(job: Job) -> io::Result<Ending> {
    stand_apart()?;
    let proxy_port = job.proxy_except.as_ref().map(|_| proxy::send_listener(io::stdin())).transpose()?;
    let (mut shell, _temp) = confined_shell(&job, proxy_port)?;
    shell.arg("-c").arg("--").arg(&job.command).current_dir(&job.workspace).env("PATH", &job.path_variable);
    shell.envs(job.lang.iter().map(|lang| ("LANG", lang)));
    shell.envs(job.home.iter().map(|home| ("HOME", home)));
    if let Some((port, except)) = proxy_port.zip(job.proxy_except) {
        let address = format!("http://127.0.0.1:{port}");
        shell.envs(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, &address)));
        shell.envs(["no_proxy", "NO_PROXY"].map(|name| (name, &except)));
    }
    // In a group of its own, so that `kill 0` in a script spares the worker.
    let shell = Pid::from_child(&shell.process_group(0).stdin(Stdio::null()).stderr(io::stdout()).spawn()?);

    let (ended, endings) = mpsc::channel();
    let cut = ended.clone();
    thread::spawn(move || ended.send(reap_until(shell)));
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        cut.send(None)
    });
    let ending = endings.recv().ok().flatten();
    leftovers::kill(shell);
    Ok(ending.unwrap_or(Ending::Signalled(Signal::KILL.as_raw())))
}

/// Gives up the terminal and whatever else the app left open, and makes sure of outliving the command.
fn stand_apart() -> io::Result<()> {
    setsid()?;
    close_fds::set_fds_cloexec(3, &[]);
    // The worker has the app's name, so a signal meant for the app often reaches both.
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGQUIT] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{DumpableBehavior, getpid, set_child_subreaper, set_dumpable_behavior};
        // Otherwise the command could trace the worker, or write a report of its own through /proc.
        set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        set_child_subreaper(Some(getpid()))?;
    }
    Ok(())
}

fn confined_shell(job: &Job, proxy_port: Option<u16>) -> io::Result<(Command, Option<TempDir>)> {
    let program = Path::new("/bin").join(shell_name());
    let bare = |program: &Path| {
        let mut command = Command::new(program);
        command.env_clear();
        command
    };
    let mut shell = bare(&program);
    let (temp, temp_path) = match &job.route {
        Route::Unconfined => return Ok((shell, None)),
        #[cfg(target_os = "linux")]
        Route::InsideBubblewrap => {
            super::seccomp::install(&super::seccomp::for_bubblewrap()?)?;
            shell.env("HOME", "/tmp");
            return Ok((shell, None));
        }
        #[cfg(target_os = "linux")]
        Route::Landlock(view) => {
            let (temp, path) = private_temp()?;
            super::landlock::confine(&mut shell, view, &path)?;
            (temp, path)
        }
        Route::Seatbelt(view) => {
            let (temp, path) = private_temp()?;
            shell = bare(Path::new("/usr/bin/sandbox-exec"));
            shell.args(seatbelt::Profile::new(view, &path, proxy_port).into_arguments()).arg(program);
            (temp, path)
        }
    };
    // These routes cannot put the private folder at /tmp, so programs have to be told where it is.
    shell.env("HOME", &temp_path).env("TMPDIR", &temp_path);
    Ok((shell, Some(temp)))
}

fn private_temp() -> io::Result<(TempDir, PathBuf)> {
    let temp = tempfile::Builder::new().prefix("reins-").permissions(Permissions::from_mode(0o700)).tempdir()?;
    let path = temp.path().canonicalize()?;
    Ok((temp, path))
}

/// Orphans become the worker's children, so it collects them too.
fn reap_until(shell: Pid) -> Option<Ending> {
    loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == shell => {
                return status.exit_status().map(Ending::Exited).or(status.terminating_signal().map(Ending::Signalled));
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(_) => return None,
        }
    }
}
