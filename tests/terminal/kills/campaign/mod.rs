//! SIGKILL at random moments of mixed work, and of the recovery from earlier kills. The benchmarks run it at length.

mod audit;
mod job;
pub mod processes;

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use reins_mail::test_servers::MailSink;
use serde_json::Value;

pub use self::audit::{Fault, Findings};
use self::job::WORKS;
pub use self::job::{Job, Work, model};

pub const SKIP_APPROVALS: &str = "ASSISTANT_DANGEROUSLY_SKIP_PERMISSIONS";
const CONVERSATIONS: [&str; 3] = ["one", "two", "three"];
const HUNG_AFTER: Duration = Duration::from_secs(60);

/// A seed fixes the work and the throws. Where a kill lands also depends on the machine.
pub struct Dice(DefaultHasher);

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write_u64(seed);
        Self(hasher)
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.0.write_u8(0);
        self.0.finish() % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }
}

pub fn switches(sink: &MailSink) -> [(String, String); 5] {
    let switches = [
        ("ASSISTANT_ENABLE_SHELL", "1"),
        ("ASSISTANT_ENABLE_EMAIL", "1"),
        ("ASSISTANT_EMAIL_FROM", "me@example.com"),
        ("ASSISTANT_SMTP_HOST", "127.0.0.1"),
        ("ASSISTANT_SMTP_PORT", &sink.port().to_string()),
    ];
    switches.map(|(name, value)| (name.to_owned(), value.to_owned()))
}

pub struct Campaign {
    reins: PathBuf,
    home: PathBuf,
    env: HashMap<String, String>,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    jobs: Vec<Job>,
    /// The messages whose turn has printed something, and the entries that were printed.
    acknowledged: Vec<Job>,
    entries: BTreeSet<i64>,
    /// How long each kind of run last took.
    spans: HashMap<String, Duration>,
    kills: usize,
    findings: Findings,
}

struct Run {
    /// `None` if it was killed.
    code: Option<i32>,
    events: Vec<Value>,
}

impl Campaign {
    pub fn new(reins: &Path, home: &Path, env: HashMap<String, String>) -> Self {
        let campaign = Self { reins: reins.into(), home: home.into(), env, notes: Mutex::default() };
        campaign.must_work(&["status"]);
        campaign
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap()
    }

    fn workspace(&self) -> &Path {
        self.env["ASSISTANT_WORKSPACE_DIR"].as_ref()
    }

    fn export_of(&self, job: Job) -> String {
        format!("{}/{}.json", self.home.display(), job.name())
    }

    pub fn job(&self, work: Work) -> Job {
        let mut notes = self.notes();
        let job = Job { number: notes.jobs.len(), work };
        match work {
            Work::Write => fs::write(self.workspace().join(job.name()), Job::edited(0)).unwrap(),
            Work::Import => fs::write(self.export_of(job), job.export().to_string()).unwrap(),
            _ => {}
        }
        notes.jobs.push(job);
        job
    }

    /// Works until this many more runs have been killed while they were alive.
    pub fn kill_terminal(&self, kills: usize, dice: &mut Dice) {
        let goal = self.notes().kills + kills;
        while self.notes().kills < goal {
            let job = self.job(dice.pick(&WORKS));
            let (conversation, asks) = (dice.pick(&CONVERSATIONS), dice.below(3) > 0);
            let retries = dice.below(2) == 0;
            let mut attempt = |name: &str, arguments: &[&str], percent: u64| {
                let is_doomed = dice.below(100) < percent && self.notes().kills < goal;
                let share = is_doomed.then(|| dice.below(1_000) as f64 / 1e3);
                self.attempt(&format!("{:?}: {name}", job.work), arguments, asks, share)
            };
            if job.work == Work::Import {
                attempt("whole", &["import", &self.export_of(job)], 90);
                continue;
            }
            let proposes = asks && job.work != Work::Chat;
            let (name, percent) = if proposes { ("proposal", 25) } else { ("turn", 90) };
            let mut run = attempt(name, &["-p", &job.message(), "--conversation", conversation], percent);
            self.notes().acknowledged.extend((!run.events.is_empty()).then_some(job));
            if run.code.is_none() && retries {
                run = attempt("retry", &["retry", "--conversation", conversation], 30);
            }
            if let Some(id) = run.events.last().and_then(|result| result["pending"][0]["id"].as_str()) {
                // As someone does who cannot tell whether it went through.
                while attempt("approval", &["approve", id], 70).code.is_none() {}
                attempt("retry", &["retry", "--conversation", conversation], 30);
            }
        }
    }

    /// Kills the run after this share of the time that its kind takes, unless it has ended by then.
    fn attempt(&self, kind: &str, arguments: &[&str], asks: bool, share: Option<f64>) -> Run {
        let span = self.notes().spans.get(kind).copied();
        let (started, delay) = (Instant::now(), span.zip(share).map(|(span, share)| span.mul_f64(share)));
        let run = self.run(arguments, asks, delay);
        let mut notes = self.notes();
        if run.code.is_none() {
            notes.kills += 1;
            notes.findings.count(format!("Terminal kills, {kind}"), 1);
        }
        // One that failed at once says nothing of the span. After a kill it grows, so that the very end is hit too.
        let next =
            if matches!(run.code, Some(0 | 3)) { Some(started.elapsed()) } else { span.map(|it| it.mul_f64(1.05)) };
        notes.spans.extend(next.map(|span| (kind.to_owned(), span)));
        run
    }

    fn run(&self, arguments: &[&str], asks: bool, kill_after: Option<Duration>) -> Run {
        // A file, which unlike a pipe no orphan can keep from ending.
        let output = self.home.join("output");
        let mut command = Command::new(&self.reins);
        command.args(arguments).arg("--json").env_clear().envs(&self.env).current_dir(self.workspace());
        command.env(SKIP_APPROVALS, if asks { "0" } else { "1" }).stdin(Stdio::null()).stderr(Stdio::null());
        let (started, mut child) = (Instant::now(), command.stdout(File::create(&output).unwrap()).spawn().unwrap());
        while child.try_wait().unwrap().is_none() && started.elapsed() < kill_after.unwrap_or(HUNG_AFTER) {
            std::thread::sleep(Duration::from_micros(300));
        }
        child.kill().unwrap();
        let code = child.wait().unwrap().code();
        assert!(code != Some(101) && (code.is_some() || kill_after.is_some()), "{arguments:?} crashed or hung");
        let printed = String::from_utf8_lossy(&fs::read(output).unwrap()).into_owned();
        let events: Vec<Value> = printed.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        self.notes().entries.extend(events.iter().filter_map(|event| event["entry"]["id"].as_i64()));
        Run { code, events }
    }

    /// Reports damage unless the command succeeds.
    fn must_work(&self, arguments: &[&str]) {
        let Run { code, events } = self.run(arguments, true, None);
        if code != Some(0) {
            self.report(Fault::Damage, format!("{arguments:?} ended with {code:?}: {:?}", events.last()));
        }
    }

    fn report(&self, fault: Fault, case: String) {
        self.notes().findings.faults.push((fault, case));
    }
}
