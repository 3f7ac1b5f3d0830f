//! How the app and its worker talk. The job goes in on standard input as one line of JSON, the command's output
//! comes back on standard output, and one line on standard error reports how it ended.

use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStderr;

use super::{Ending, ProcessError, platform};

pub const WORKER_ARGUMENT: &str = "__sandbox";
const MAX_REPORT_BYTES: u64 = 8192;

/// How the command ended, or why it did not start.
type Report = Result<Ending, String>;

/// A program whose first argument is [`WORKER_ARGUMENT`] must call this before it starts any thread.
pub fn run_worker() -> ExitCode {
    let report: Report = read_job().and_then(platform::supervise).map_err(|error| error.to_string());
    match encode(&report).and_then(|line| io::stderr().write_all(&line)) {
        Ok(()) if report.is_ok() => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

pub(super) fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

fn read_job() -> io::Result<platform::Job> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

/// Lines that are not the report are complaints, from bubblewrap or the system's loader.
pub(super) async fn read_report(pipe: ChildStderr) -> Result<Ending, ProcessError> {
    let mut lines = BufReader::new(pipe.take(MAX_REPORT_BYTES)).split(b'\n');
    let mut complaints = Vec::new();
    while let Ok(Some(line)) = lines.next_segment().await {
        match serde_json::from_slice::<Report>(&line) {
            Ok(report) => return report.map_err(|reason| io::Error::other(reason).into()),
            Err(_) => complaints.push(String::from_utf8_lossy(&line).into_owned()),
        }
    }
    let reason = if complaints.is_empty() { "its worker was stopped".to_owned() } else { complaints.join("; ") };
    Err(ProcessError::Lost(reason))
}
