//! Both ends of the child process. It gets one job and its bytes on standard input, prints one answer, and exits.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use jiff::ZonedDateTime;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::document::Format;
use crate::{
    Answer, CALCULATION_TIME_LIMIT, Cursor, DecimalMark, Document, DocumentError, Found, MEMORY_LIMIT_BYTES, Reading,
    TIME_LIMIT, calculate, read, sql,
};

pub const WORKER_ARGUMENT: &str = "__documents";
const OUT_OF_MEMORY: i32 = 71;
const WATCH_INTERVAL: Duration = Duration::from_millis(5);
/// The same on every system: a main thread on Windows has only 1 MiB.
const STACK_BYTES: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
enum Job {
    Read { from: Cursor, max_chars: usize },
    Search { query: String, from: Cursor, max_chars: usize },
    Sql { query: String, decimal_mark: Option<DecimalMark>, max_chars: usize },
    Calculate { expression: String, now: ZonedDateTime },
}

#[derive(Serialize, Deserialize)]
struct Request {
    job: Job,
    name: String,
    media_type: Option<String>,
    length: usize,
    memory_limit_bytes: usize,
}

/// Starts a process for each call that needs one.
#[derive(Clone, Copy)]
pub struct Worker<'a> {
    program: &'a Path,
    is_cancelled: &'a dyn Fn() -> bool,
    pub time_limit: Duration,
    pub memory_limit_bytes: usize,
}

impl<'a> Worker<'a> {
    /// `program` must honour [`WORKER_ARGUMENT`]. `is_cancelled` is asked every few milliseconds.
    pub fn new(program: &'a Path, is_cancelled: &'a dyn Fn() -> bool) -> Self {
        Self { program, is_cancelled, time_limit: TIME_LIMIT, memory_limit_bytes: MEMORY_LIMIT_BYTES }
    }

    pub fn read(&self, document: Document, from: Cursor, max_chars: usize) -> Result<Reading, DocumentError> {
        match document.format()? {
            Format::Plain(_) | Format::Image(_) => read::part(document, from, max_chars),
            _ => self.run(Job::Read { from, max_chars }, document),
        }
    }

    /// The passages from `from` on that hold every word of `query`, in any case and order.
    pub fn search(
        &self,
        document: Document,
        query: &str,
        from: Cursor,
        max_chars: usize,
    ) -> Result<Found, DocumentError> {
        match document.format()? {
            Format::Plain(_) | Format::Image(_) => read::search(document, query, from, max_chars),
            _ => self.run(Job::Search { query: query.to_owned(), from, max_chars }, document),
        }
    }

    /// Runs one SQLite `SELECT` over a CSV file or a workbook. An empty query lists the tables and columns.
    /// `decimal_mark` is needed only after an error has asked for it.
    pub fn query(
        &self,
        document: Document,
        query: &str,
        decimal_mark: Option<DecimalMark>,
        max_chars: usize,
    ) -> Result<Answer, DocumentError> {
        document.format()?;
        self.run(Job::Sql { query: query.to_owned(), decimal_mark, max_chars }, document)
    }

    /// Arithmetic, units and dates. `now` also gives the time zone of a time that names none.
    pub fn calculate(&self, expression: &str, now: &ZonedDateTime) -> Result<String, DocumentError> {
        let brief = Self { time_limit: self.time_limit.min(CALCULATION_TIME_LIMIT), ..*self };
        brief.run(Job::Calculate { expression: expression.to_owned(), now: now.clone() }, Document::new(&[], ""))
    }

    fn run<T: DeserializeOwned>(&self, job: Job, document: Document) -> Result<T, DocumentError> {
        let no_worker = |cause: io::Error| DocumentError::NoWorker(cause.to_string());
        let request = Request {
            job,
            name: document.name.to_owned(),
            media_type: document.media_type.map(str::to_owned),
            length: document.bytes.len(),
            memory_limit_bytes: self.memory_limit_bytes,
        };
        let header = serde_json::to_string(&request).map_err(|cause| no_worker(cause.into()))? + "\n";
        let mut child = spawn(self.program).map_err(no_worker)?;
        // The input stays open until this returns, because its end tells the worker that its parent is gone.
        let (mut input, output) = (child.stdin.take(), child.stdout.take());
        let (sender, receiver) = mpsc::channel();
        let answer = thread::scope(|scope| {
            scope.spawn(|| {
                let input = input.as_mut()?;
                input.write_all(header.as_bytes()).and_then(|()| input.write_all(document.bytes)).ok()
            });
            scope.spawn(move || sender.send(io::read_to_string(output?).ok()?).ok());
            let answer = self.wait_for(&receiver);
            if answer.is_err() {
                let _ = child.kill();
            }
            answer
        });
        let status = child.wait().map_err(no_worker)?;
        match serde_json::from_str(&answer?) {
            Ok(outcome) => outcome,
            Err(_) if status.code() == Some(OUT_OF_MEMORY) => {
                Err(DocumentError::OutOfMemory { mebibytes: self.memory_limit_bytes >> 20 })
            }
            Err(_) => Err(DocumentError::Crashed(status.to_string())),
        }
    }

    fn wait_for(&self, answer: &mpsc::Receiver<String>) -> Result<String, DocumentError> {
        let started = Instant::now();
        loop {
            if (self.is_cancelled)() {
                return Err(DocumentError::Cancelled);
            } else if started.elapsed() > self.time_limit {
                return Err(DocumentError::TimedOut { seconds: self.time_limit.as_secs() });
            }
            match answer.recv_timeout(WATCH_INTERVAL) {
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(DocumentError::Crashed("no answer".to_owned())),
            }
        }
    }
}

fn spawn(program: &Path) -> io::Result<Child> {
    let mut command = Command::new(program);
    command.arg(WORKER_ARGUMENT).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    // Away from the terminal's Ctrl-C, which would look like a crash.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        // System libraries do not load without it.
        command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    }
    command.spawn()
}

/// A program whose first argument is [`WORKER_ARGUMENT`] must call this, and exit with the code.
pub fn run_worker() -> ExitCode {
    let worked = thread::Builder::new().stack_size(STACK_BYTES).spawn(serve).map(thread::JoinHandle::join);
    if matches!(worked, Ok(Ok(Ok(())))) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn serve() -> io::Result<()> {
    let mut header = String::new();
    io::stdin().lock().read_line(&mut header)?;
    let Request { job, name, media_type, length, memory_limit_bytes } = serde_json::from_str(&header)?;
    let mut bytes = vec![0; length];
    io::stdin().read_exact(&mut bytes)?;
    thread::spawn(|| {
        let _ = io::stdin().read(&mut [0]);
        std::process::exit(1);
    });
    // Watching works on every system and sees SQLite's memory too; macOS does not enforce a resource limit.
    thread::spawn(move || {
        while memory_stats::memory_stats().is_none_or(|used| used.physical_mem <= memory_limit_bytes) {
            thread::sleep(WATCH_INTERVAL);
        }
        std::process::exit(OUT_OF_MEMORY);
    });

    let document = Document { bytes: &bytes, name: &name, media_type: media_type.as_deref() };
    let answer = match job {
        Job::Read { from, max_chars } => serde_json::to_vec(&read::part(document, from, max_chars)),
        Job::Search { query, from, max_chars } => serde_json::to_vec(&read::search(document, &query, from, max_chars)),
        Job::Sql { query, decimal_mark, max_chars } => {
            serde_json::to_vec(&sql::answer(document, &query, decimal_mark, max_chars))
        }
        Job::Calculate { expression, now } => serde_json::to_vec(&calculate::evaluate(&expression, &now)),
    };
    io::stdout().write_all(&answer?)?;
    io::stdout().flush()
}
