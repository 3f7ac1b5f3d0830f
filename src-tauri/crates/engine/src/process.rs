//! The app's end of a worker. Plain threads serve its pipes, so that cancelling, unloading and reaping all happen
//! whether or not the caller's runtime is being polled.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use reins_models::{Delta, ErrorKind, ModelError};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::protocol::{self, Command, Event, Job, Setup, Task};
use crate::{Variables, WORKER_ARGUMENT, machine, rejected};

/// Long enough to load a large model from a slow disk.
const STALL: Duration = Duration::from_secs(600);

/// All that the worker inherits: what the system needs to start it, and what finds and picks a GPU.
const INHERITED: [&str; 16] = [
    "PATH",
    "HOME",
    "TMPDIR",
    "TEMP",
    "SYSTEMROOT",
    "LOCALAPPDATA",
    "XDG_CACHE_HOME",
    "XDG_DATA_DIRS",
    "XDG_RUNTIME_DIR",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "CUDA_VISIBLE_DEVICES",
    "GGML_CUDA_ENABLE_UNIFIED_MEMORY",
    "GGML_VK_VISIBLE_DEVICES",
    "VK_DRIVER_FILES",
    "VK_ICD_FILENAMES",
];

/// Dropping it closes the worker's input, on which the worker exits at once. So does the death of the app.
pub struct Process {
    pub path: PathBuf,
    commands: mpsc::Sender<Command>,
    reports: UnboundedReceiver<Report>,
    last_job: Job,
}

enum Report {
    Event(Job, Event),
    Exit(Lost),
}

/// Why a worker can no longer be used.
pub enum Lost {
    /// It had unloaded itself before it saw the job.
    Idle,
    Broken(ModelError),
}

struct CancelOnDrop<'a>(&'a mpsc::Sender<Command>, Job);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.send(Command::Cancel(self.1)).ok();
    }
}

impl Process {
    pub fn start(program: &Path, env: &Variables, setup: Setup) -> io::Result<Self> {
        let mut child = spawn(program, env)?;
        let (Some(mut input), Some(output), Some(log)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let path = setup.path.clone();
        let (commands, outgoing) = mpsc::channel();
        thread::spawn(move || {
            protocol::write_line(&mut input, &setup)?;
            outgoing.iter().try_for_each(|command: Command| protocol::write_line(&mut input, &command))
        });
        let complaint = thread::spawn(move || protocol::lines(log).filter_map(complaint).reduce(|first, _| first));
        let (incoming, reports) = unbounded_channel();
        let model = path.clone();
        thread::spawn(move || {
            for (job, event) in protocol::values(protocol::lines(output)) {
                incoming.send(Report::Event(job, event)).ok();
            }
            let lost = explain(child.wait(), &model, complaint.join().ok().flatten());
            incoming.send(Report::Exit(lost)).ok();
        });
        Ok(Self { path, commands, reports, last_job: 0 })
    }

    /// False once it has exited, whatever the reason.
    pub fn is_running(&self) -> bool {
        !self.reports.is_closed()
    }

    /// Returns the job's last event.
    pub async fn run(&mut self, task: Task, on_delta: &mut (dyn FnMut(Delta) + Send)) -> Result<Event, Lost> {
        self.last_job += 1;
        // If the worker is gone, its exit is among the reports.
        self.commands.send(Command::Start(self.last_job, task)).ok();
        let _cancel = CancelOnDrop(&self.commands, self.last_job);
        loop {
            match tokio::time::timeout(STALL, self.reports.recv()).await {
                Ok(Some(Report::Event(job, _))) if job != self.last_job => {}
                Ok(Some(Report::Event(_, Event::Working))) => {}
                Ok(Some(Report::Event(_, Event::Delta(delta)))) => on_delta(delta),
                Ok(Some(Report::Event(_, last))) => return Ok(last),
                Ok(Some(Report::Exit(lost))) => return Err(lost),
                Ok(None) | Err(_) => {
                    let message = "The built-in model stopped responding and was unloaded. Try a smaller model.";
                    return Err(Lost::Broken(ModelError {
                        retryable: false,
                        ..ModelError::new(ErrorKind::Stalled, message)
                    }));
                }
            }
        }
    }
}

fn spawn(program: &Path, env: &Variables) -> io::Result<Child> {
    let mut command = std::process::Command::new(program);
    command
        .arg(WORKER_ARGUMENT)
        .env_clear()
        .envs(env.iter().filter(|(name, _)| INHERITED.iter().any(|kept| kept.eq_ignore_ascii_case(name))))
        // Or llama.cpp starts a debugger when it aborts.
        .env("GGML_NO_BACKTRACE", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    // Away from the terminal's Ctrl-C, which is to cancel a reply and not to unload the model.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command.spawn()
}

/// llama.cpp says why it cannot load a model only in its log. The rest of the log is dropped.
fn complaint(line: Vec<u8>) -> Option<String> {
    let line = String::from_utf8_lossy(&line);
    let start =
        ["invalid magic", "error loading model", "failed to allocate"].iter().find_map(|sign| line.find(sign))?;
    Some(line[start..].chars().filter(|letter| !letter.is_control()).take(200).collect())
}

fn explain(status: io::Result<ExitStatus>, model: &Path, complaint: Option<String>) -> Lost {
    let how = match status {
        Ok(status) if status.code() == Some(crate::worker::IDLE.into()) => return Lost::Idle,
        Ok(status) if is_illegal_instruction(status) => return Lost::Broken(rejected(machine::UNFIT_PROCESSOR)),
        Ok(status) if status.code() == Some(crate::worker::UNLOADABLE.into()) => {
            return Lost::Broken(rejected(format!(
                "Could not load {} ({}). It must be a complete GGUF language model that fits in memory.",
                model.display(),
                complaint.as_deref().unwrap_or("llama.cpp refused it")
            )));
        }
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    let message = format!(
        "The built-in model stopped unexpectedly ({how}). If it happens again, the computer may be short of memory: \
         choose a smaller model."
    );
    Lost::Broken(ModelError { retryable: false, ..ModelError::new(ErrorKind::Unavailable, message) })
}

#[cfg(unix)]
fn is_illegal_instruction(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(signal_hook::consts::SIGILL)
}

#[cfg(windows)]
fn is_illegal_instruction(status: ExitStatus) -> bool {
    const STATUS_ILLEGAL_INSTRUCTION: u32 = 0xC000_001D;
    status.code() == Some(STATUS_ILLEGAL_INSTRUCTION.cast_signed())
}
