//! Reminders and jobs: curating them, and firing them while a program is open.

use std::time::{Duration, SystemTime};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use reins_store::{Conversation, Millis, Trust};

use super::Assistant;
use crate::budget::{JobBudget, as_nanos};
use crate::log::{Event, encode};
use crate::phrase::{new_id, now, shortened};
use crate::routing::Preferences;
use crate::schedule::{Job, Reminder, Times};
use crate::turn::{Turn, unstarted};
use crate::view::{Alert, ReminderEdit, ReminderView, Repeat, TurnResult, TurnStatus};
use crate::{Problem, ProblemCode, Result, visible_line};

const TICK: Duration = Duration::from_secs(5);
const FAILURES_BEFORE_PAUSE: u32 = 3;

fn unusable(reason: String) -> Problem {
    Problem::new(ProblemCode::BadInput, format!("That reminder cannot be set: {reason}."))
}

impl Assistant {
    /// Reminders and jobs, soonest first.
    pub fn reminders(&self) -> Result<Vec<ReminderView>> {
        let zone = self.core.zone();
        Ok(self.core.store.read(Reminder::all)?.iter().map(|reminder| reminder.view(&zone)).collect())
    }

    /// `at` is a local time, as `YYYY-MM-DDTHH:MM`.
    pub fn add_reminder(&self, text: &str, at: &str, repeat: Repeat) -> Result<ReminderView> {
        let zone = self.core.zone();
        let reminder = Times::parse(at, repeat)
            .and_then(|times| Reminder::new(text, times, Trust::Trusted, now(), &zone))
            .map_err(unusable)?;
        self.core.store.write(|tx| reminder.add(tx)).map(|()| reminder.view(&zone))
    }

    fn change_reminder(&self, id: &str, change: impl FnOnce(&mut Reminder) -> Result<(), String>) -> Result<Reminder> {
        self.core.store.write(|tx| {
            let mut reminder = Reminder::load(tx, id)?;
            change(&mut reminder).map_err(unusable)?;
            reminder.put(tx).map(|()| reminder)
        })
    }

    pub fn edit_reminder(&self, id: &str, edit: &ReminderEdit) -> Result<ReminderView> {
        let zone = self.core.zone();
        let edited = self.change_reminder(id, |reminder| {
            edit.text.as_deref().map(|text| reminder.reword(text)).transpose()?;
            let repeat = edit.repeat.unwrap_or(reminder.times.repeat);
            let shown = reminder.upcoming(&zone);
            let asked = edit.at.as_deref().map_or(Ok(Times { repeat, ..shown }), |at| Times::parse(at, repeat))?;
            // A form sends back what it showed, which must not turn "the 31st" into "the 28th".
            let times = if asked == shown { reminder.times } else { asked };
            let resumes = reminder.is_paused && edit.paused == Some(false);
            if times != reminder.times || resumes {
                reminder.retime(times, now(), &zone)?;
            }
            reminder.is_paused = edit.paused.unwrap_or(reminder.is_paused);
            if let Some(job) = &mut reminder.job {
                job.failures *= u32::from(!resumes);
                job.budget_usd = Some(edit.budget_usd.unwrap_or(job.budget_usd))
                    .filter(|usd| (0.0..1e6).contains(usd))
                    .ok_or("its budget is not an amount")?;
            }
            Ok(())
        });
        Ok(edited?.view(&zone))
    }

    pub fn snooze_reminder(&self, id: &str, minutes: u32) -> Result<ReminderView> {
        let snoozed = self.change_reminder(id, |reminder| {
            (reminder.is_ringing, reminder.snoozed_until) = (false, Some(now() + i64::from(minutes.max(1)) * 60_000));
            if reminder.job.is_some() { Err("a job cannot be snoozed; pause it instead".to_owned()) } else { Ok(()) }
        });
        Ok(snoozed?.view(&self.core.zone()))
    }

    /// Marks a fired reminder as done. One that repeats goes on to its next time.
    pub fn finish_reminder(&self, id: &str) -> Result<()> {
        self.change_reminder(id, |reminder| {
            (reminder.is_ringing, reminder.snoozed_until) = (false, None);
            Ok(())
        })
        .map(drop)
    }

    pub fn cancel_reminder(&self, id: &str) -> Result<()> {
        self.core.store.write(|tx| Ok(tx.delete_reminder(&Reminder::load(tx, id)?.id).map(drop)?))
    }

    /// Fires whatever is due by `time`, and returns when the jobs among it have run.
    pub async fn fire_due(&self, time: SystemTime, on_alert: &(dyn Fn(Alert) + Send + Sync)) -> Result<()> {
        let time = time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_millis() as Millis);
        // Looked at first, so that an idle program never takes the write lock.
        if self.core.store.read(|tx| tx.reminders_due(time))?.is_empty() {
            return Ok(());
        }
        let due = self.core.store.write(|tx| Reminder::claim_due(tx, time, &self.core.zone()))?;
        let firing = due.iter().map(|reminder| async move {
            on_alert(match &reminder.job {
                Some(job) => self.run_job(reminder, job).await,
                None => Alert {
                    title: if reminder.is_late { "Reminder (late)" } else { "Reminder" }.to_owned(),
                    body: reminder.text.clone(),
                    reminder: reminder.id.clone(),
                    conversation: None,
                    status: None,
                },
            });
        });
        futures_util::future::join_all(firing).await;
        Ok(())
    }

    /// Fires reminders and runs jobs as their times come. Never returns.
    pub async fn keep_schedule(&self, on_alert: &(dyn Fn(Alert) + Send + Sync)) {
        let (mut ticks, mut firing) = (tokio::time::interval(TICK), FuturesUnordered::new());
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                _ = ticks.tick() => firing.push(self.fire_due(SystemTime::now(), on_alert)),
                Some(fired) = firing.next() => if let Err(problem) = fired {
                    tracing::warn!(code = ?problem.code, "the schedule could not be read");
                },
            }
        }
    }

    async fn run_job(&self, reminder: &Reminder, job: &Job) -> Alert {
        let id = new_id();
        let result = self.job_turn(&id, reminder, job).await.unwrap_or_else(|problem| unstarted(&id).failed(problem));
        let noted = self.change_reminder(&reminder.id, |stored| {
            if let Some(job) = &mut stored.job {
                job.failures = if result.error.is_some() { job.failures + 1 } else { 0 };
                job.last_run = Some(id.clone());
                stored.is_paused |= job.failures >= FAILURES_BEFORE_PAUSE;
            }
            Ok(())
        });
        let (title, body) = match (&result.error, result.status) {
            (Some(problem), _) if noted.is_ok_and(|stored| stored.is_paused) => {
                ("A job keeps failing, and is paused", &problem.message)
            }
            (Some(problem), _) => ("A job failed", &problem.message),
            (None, TurnStatus::Ok) => ("A job has finished", &result.reply),
            (None, TurnStatus::Stopped) => ("A job was stopped", &reminder.text),
            (None, _) => ("A job is waiting for you", &reminder.text),
        };
        let body = visible_line(&shortened(&body.replace('\n', " "), 200)).into_owned();
        Alert {
            title: title.to_owned(),
            body,
            reminder: reminder.id.clone(),
            conversation: Some(id),
            status: Some(result.status),
        }
    }

    /// An ordinary turn in a new conversation, so it passes the same gate and its approvals wait in the same way.
    async fn job_turn(&self, id: &str, reminder: &Reminder, job: &Job) -> Result<TurnResult> {
        let budget = JobBudget { job: reminder.id.clone(), nanos: as_nanos(job.budget_usd) };
        let conversation = Conversation {
            id: id.to_owned(),
            name: None,
            title: format!("Job: {}", shortened(&reminder.text.replace('\n', " "), 55)),
            workspace: job.workspace.to_string_lossy().into_owned(),
            head: None,
            trust: reminder.trust,
            model: Some(encode(&Preferences {
                job: Some(budget),
                pick: job.pick.clone(),
                local_only: job.local_only,
            })?),
            private: job.private,
            origin: None,
            updated: now(),
        };
        self.core.store.write(|tx| tx.add_conversation(&conversation))?;
        let Some(mut turn) = Turn::take(&self.core, id, &|_| (), || ()).await? else { return Ok(unstarted(id)) };
        turn.write(|writer, _| writer.append(Event::User { text: reminder.text.clone() }, reminder.trust))?;
        turn.run().await
    }
}
