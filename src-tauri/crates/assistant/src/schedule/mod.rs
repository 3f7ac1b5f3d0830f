//! Reminders, and jobs: prompts that run on a schedule. The time is always passed in.

mod times;

use std::path::PathBuf;

use jiff::tz::TimeZone;
use reins_store::{Millis, Trust, Tx};
use serde::{Deserialize, Serialize};

pub use self::times::{Times, wall_clock};
use crate::action::Outcome;
use crate::log::{decode, encode};
use crate::phrase::{dollars, new_id, shortened};
use crate::view::{ModelChoice, Preview, ReminderState, ReminderView, Repeat, StepStatus};
use crate::{Problem, ProblemCode, Result, visible};

const LATE_AFTER: Millis = 120_000;
const MAX_TEXT_CHARS: usize = 2_000;
const MAX_REMINDERS: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reminder {
    pub id: String,
    pub text: String,
    pub times: Times,
    /// The next occurrence, and a snooze, each fire once.
    pub next: Option<Millis>,
    pub snoozed_until: Option<Millis>,
    pub is_ringing: bool,
    pub is_late: bool,
    pub is_paused: bool,
    /// That of the conversation that wrote its text.
    pub trust: Trust,
    pub job: Option<Job>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Job {
    pub workspace: PathBuf,
    /// For a calendar month.
    pub budget_usd: f64,
    /// Runs in a row that failed.
    pub failures: u32,
    pub last_run: Option<String>,
    /// Its runs keep the privacy of the conversation that made it, and with that its local model.
    pub private: bool,
    pub local_only: bool,
    pub pick: Option<ModelChoice>,
}

/// What the model can ask of the schedule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scheduling {
    List,
    /// `when` is as the user saw it.
    Add {
        reminder: Reminder,
        when: String,
    },
    Cancel {
        id: String,
        text: String,
    },
}

impl Reminder {
    pub fn new(text: &str, times: Times, trust: Trust, now: Millis, zone: &TimeZone) -> Result<Self, String> {
        let mut reminder = Self {
            id: new_id(),
            text: String::new(),
            times,
            next: None,
            snoozed_until: None,
            is_ringing: false,
            is_late: false,
            is_paused: false,
            trust,
            job: None,
        };
        reminder.reword(text)?;
        reminder.retime(times, now, zone).map(|()| reminder)
    }

    pub fn reword(&mut self, text: &str) -> Result<(), String> {
        if !(1..=MAX_TEXT_CHARS).contains(&text.trim().chars().count()) {
            return Err(format!("its text must have 1 to {MAX_TEXT_CHARS} characters"));
        }
        self.text = visible(text.trim()).into_owned();
        Ok(())
    }

    pub fn retime(&mut self, times: Times, now: Millis, zone: &TimeZone) -> Result<(), String> {
        let past =
            || format!("{} is past; it is now {}", times.first, wall_clock(now, zone).strftime("%Y-%m-%dT%H:%M"));
        self.next = Some(times.next_after(now, zone).ok_or_else(past)?);
        (self.times, self.snoozed_until, self.is_ringing, self.is_late) = (times, None, false, false);
        Ok(())
    }

    pub fn all(tx: &Tx) -> Result<Vec<Self>> {
        tx.reminders()?.iter().map(|body| decode(body)).collect()
    }

    pub fn load(tx: &Tx, id: &str) -> Result<Self> {
        decode(
            &tx.reminder(id)?
                .ok_or_else(|| Problem::new(ProblemCode::NotFound, format!("There is no reminder or job {id:?}.")))?,
        )
    }

    fn due(&self) -> Option<Millis> {
        self.next.into_iter().chain(self.snoozed_until).min()
    }

    /// One that will never fire again and is not ringing is removed.
    pub fn put(&self, tx: &Tx) -> Result<()> {
        if self.due().is_none() && !self.is_ringing && !self.is_paused {
            return Ok(tx.delete_reminder(&self.id).map(drop)?);
        }
        Ok(tx.put_reminder(&self.id, self.due().filter(|_| !self.is_paused), &encode(self)?)?)
    }

    pub fn add(&self, tx: &Tx) -> Result<()> {
        if tx.reminders()?.len() >= MAX_REMINDERS {
            return Err(Problem::new(
                ProblemCode::BadInput,
                format!("There are {MAX_REMINDERS} reminders already. Cancel some first."),
            ));
        }
        self.put(tx)
    }

    /// Takes everything that is due, and moves each on past `now`. In a write transaction this happens once,
    /// however many programs try and however many occurrences were missed.
    pub fn claim_due(tx: &Tx, now: Millis, zone: &TimeZone) -> Result<Vec<Self>> {
        let claim = |body: &String| {
            let mut reminder: Self = decode(body)?;
            reminder.is_late = reminder.due().is_some_and(|due| now - due > LATE_AFTER);
            reminder.is_ringing = reminder.job.is_none();
            reminder.snoozed_until = None;
            if reminder.next.is_some_and(|next| next <= now) {
                reminder.next = reminder.times.next_after(now, zone);
            }
            reminder.put(tx).map(|()| reminder)
        };
        tx.reminders_due(now)?.iter().map(claim).collect()
    }

    pub fn when(&self, zone: &TimeZone) -> String {
        self.times.describe(self.due().map_or(self.times.first, |due| wall_clock(due, zone)))
    }

    /// Its times as an edit sees them: counted from the next occurrence.
    pub fn upcoming(&self, zone: &TimeZone) -> Times {
        Times { first: self.next.map_or(self.times.first, |next| wall_clock(next, zone)), ..self.times }
    }

    pub fn view(&self, zone: &TimeZone) -> ReminderView {
        let at = self.upcoming(zone).first;
        ReminderView {
            id: self.id.clone(),
            text: self.text.clone(),
            is_job: self.job.is_some(),
            state: match (self.is_paused, self.is_ringing) {
                (true, _) => ReminderState::Paused,
                (_, true) => ReminderState::Ringing,
                _ => ReminderState::Waiting,
            },
            when: self.when(zone),
            at: at.strftime("%Y-%m-%dT%H:%M").to_string(),
            repeat: self.times.repeat,
            late: self.is_late && self.is_ringing,
            budget_usd: self.job.as_ref().map(|job| job.budget_usd),
            last_run: self.job.as_ref().and_then(|job| job.last_run.clone()),
        }
    }
}

impl Scheduling {
    pub fn kind(&self) -> &'static str {
        if matches!(self, Self::Add { reminder: Reminder { job: Some(_), .. }, .. }) { "job" } else { "reminder" }
    }

    /// A reminder only ever shows text. A job spends money, and a cancellation loses something.
    pub fn needs_consent(&self) -> bool {
        self.kind() == "job" || matches!(self, Self::Cancel { .. })
    }

    pub fn title(&self) -> String {
        match self {
            Self::List => "List reminders".to_owned(),
            Self::Add { reminder, .. } if reminder.job.is_some() => {
                format!("Schedule “{}”", shortened(&reminder.text, 80))
            }
            Self::Add { reminder, .. } => format!("Set a reminder: {}", shortened(&reminder.text, 80)),
            Self::Cancel { text, .. } => format!("Cancel “{}”", shortened(text, 80)),
        }
    }

    pub fn preview(&self) -> Preview {
        match self {
            Self::Add { reminder: Reminder { job: Some(job), text, .. }, when } => {
                let budget = format!("{} a month at most", dollars(job.budget_usd));
                let approvals = "Anything that needs your approval will wait for you";
                let facts = [
                    ("When", &**when),
                    ("Budget", &budget),
                    ("Folder", &job.workspace.to_string_lossy()),
                    ("Approvals", approvals),
                ];
                Preview::details(&facts, Some(text), false)
            }
            Self::Add { reminder, when } => Preview::details(&[("When", when)], Some(&reminder.text), false),
            Self::Cancel { text, .. } => Preview::details(&[], Some(text), false),
            Self::List => Preview::details(&[], None, false),
        }
    }

    pub fn run(&self, tx: &Tx, zone: &TimeZone) -> Result<Outcome> {
        let done = |summary: String| Outcome::new(StepStatus::Done, summary);
        Ok(match self {
            Self::List => {
                let all = Reminder::all(tx)?;
                let lines: Vec<String> =
                    all.iter().map(|it| format!("[{}] {}: {}", it.id, it.when(zone), it.text)).collect();
                let trust =
                    if all.iter().all(|it| it.trust == Trust::Trusted) { Trust::Trusted } else { Trust::Untrusted };
                let content = if lines.is_empty() { "There are none.".to_owned() } else { lines.join("\n") };
                Outcome { content, trust, ..done("Listed reminders".to_owned()) }
            }
            Self::Add { reminder, when } => {
                let is_twin = |other: &Reminder| {
                    (&other.text, other.times, other.job.is_some())
                        == (&reminder.text, reminder.times, reminder.job.is_some())
                };
                let what = if reminder.job.is_some() { "Job" } else { "Reminder" };
                if Reminder::all(tx)?.iter().any(is_twin) {
                    return Ok(done(format!("{what} was already set for {when}")));
                }
                match reminder.add(tx) {
                    Ok(()) => done(format!("{what} set for {when}: {}", shortened(&reminder.text, 200))),
                    Err(problem) => Outcome::failed(&self.title(), problem),
                }
            }
            Self::Cancel { id, text } if tx.delete_reminder(id)? => {
                done(format!("Cancelled “{}”", shortened(text, 80)))
            }
            Self::Cancel { .. } => Outcome::new(StepStatus::Stale, format!("{}: it is already gone", self.title())),
        })
    }
}

impl Repeat {
    pub(crate) const NAMES: [&str; 6] = ["hourly", "daily", "weekdays", "weekly", "monthly", "yearly"];
}
