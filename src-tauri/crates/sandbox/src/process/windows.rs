//! PowerShell in a Job Object, with no sandbox. The worker starts nothing until it has its job, and it gets that
//! only once it is inside the Job Object, so no process can be born outside.

use std::io;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;
use win32job::ExtendedLimitInfo;
use windows_sys::Win32::System::JobObjects::TerminateJobObject;
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::{Confinement, Ending, ProcessError, ShellCommand, WORKER_ARGUMENT, worker};
use crate::files::PathPolicy;

/// Windows programs fail in odd ways without these, and none is a secret.
const SYSTEM_VARIABLES: &[&str] = &[
    "SystemRoot",
    "SystemDrive",
    "windir",
    "ComSpec",
    "PATHEXT",
    "TEMP",
    "TMP",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "ProgramData",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "PROCESSOR_ARCHITECTURE",
];
const BEFORE: &str = "$ProgressPreference = 'SilentlyContinue'; \
    try { $OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}";
/// PowerShell would otherwise turn every failure into exit code 1.
const AFTER: &str = "if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }";
const DEATH_WAIT: Duration = Duration::from_secs(10);

/// The shell's name, for the model.
pub fn shell_name() -> &'static str {
    "PowerShell"
}

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    command: String,
    workspace: PathBuf,
}

/// The worker and all below it. Dropping this kills them, and so does the app's death, which closes the Job Object.
pub(super) struct Tree {
    pub worker: Child,
    job_object: win32job::Job,
    job: Vec<u8>,
}

impl Tree {
    pub fn start(command: &ShellCommand, policy: &PathPolicy, worker_program: &Path) -> Result<Self, ProcessError> {
        if command.confinement != Confinement::None {
            return Err(ProcessError::Unavailable(command.confinement));
        }
        let job = worker::encode(&Job { command: command.command.clone(), workspace: command.workspace.clone() })?;
        let job_object = win32job::Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
            .map_err(io::Error::other)?;
        let worker = Command::new(worker_program)
            .arg(WORKER_ARGUMENT)
            .env_clear()
            .envs(SYSTEM_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .envs(command.lang.iter().map(|lang| ("LANG", lang)))
            .env("PATH", &command.path_variable)
            .env("HOME", policy.home())
            .creation_flags(CREATE_NO_WINDOW)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let handle = std::os::windows::io::AsRawHandle::as_raw_handle(&worker);
        job_object.assign_process(handle as isize).map_err(io::Error::other)?;
        Ok(Self { worker, job_object, job })
    }

    /// Hands over the job. If that fails, the worker's report or its absence says why.
    pub async fn serve(&mut self, _blocked_hosts: &mut Vec<String>) {
        if let Some(Ok(mut input)) = self.worker.stdin.take().map(ChildStdin::from_std) {
            let _ = input.write_all(&self.job).await;
            let _ = input.flush().await;
        }
    }

    pub fn failure_hint(&self) -> Option<String> {
        None
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // SAFETY: the handle is open for as long as `job_object` lives.
        #[allow(unsafe_code)]
        unsafe {
            TerminateJobObject(self.job_object.handle() as _, 1)
        };
        let deadline = Instant::now() + DEATH_WAIT;
        while self.job_object.query_basic_and_io_accounting_info().is_ok_and(|info| info.active_processes > 0)
            && Instant::now() < deadline
        {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

pub(super) fn supervise(job: Job) -> io::Result<Ending> {
    // By full path, so that nothing in the workspace or on PATH can stand in for it.
    let system = env::var_os("SystemRoot").ok_or_else(|| io::Error::other("SystemRoot is not set"))?;
    let status = Command::new(Path::new(&system).join(r"System32\WindowsPowerShell\v1.0\powershell.exe"))
        .args(["-NoLogo", "-NoProfile", "-NonInteractive", "-Command"])
        .arg(format!("{BEFORE}\n{}\n{AFTER}", job.command))
        .current_dir(job.workspace)
        .creation_flags(CREATE_NO_WINDOW)
        .stdin(Stdio::null())
        .stderr(io::stdout())
        .status()?;
    Ok(Ending::Exited(status.code().unwrap_or(1)))
}
