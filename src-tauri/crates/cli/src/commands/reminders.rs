//! Listing and changing reminders and jobs.

use clap::Subcommand;
use reins_assistant::view::{ReminderEdit, ReminderState, ReminderView, Repeat};
use reins_assistant::{Result, dollars};
use serde_json::json;

use super::phrase;
use crate::draw::{self, TableRow};
use crate::exit::Exit;
use crate::screen::{Line, Tone};
use crate::session::Session;

#[derive(Subcommand)]
pub enum ReminderChange {
    /// Set a reminder
    Add {
        /// A local time, as in 2027-03-05T17:00
        at: String,
        #[arg(required = true)]
        text: Vec<String>,
        /// hourly, daily, weekdays, weekly, monthly or yearly
        #[arg(long, value_parser = repeat)]
        repeat: Option<Repeat>,
    },
    /// Change a reminder or a job; what you leave out stays
    #[command(group = clap::ArgGroup::new("change").args(["text", "at", "repeat", "budget"]).multiple(true).required(true))]
    Edit {
        id: String,
        text: Vec<String>,
        /// A local time, as in 2027-03-05T17:00
        #[arg(long)]
        at: Option<String>,
        /// never, hourly, daily, weekdays, weekly, monthly or yearly
        #[arg(long, value_parser = repeat)]
        repeat: Option<Repeat>,
        /// A job's budget for a month
        #[arg(long, value_name = "USD")]
        budget: Option<f64>,
    },
    /// Be reminded again a little later
    Snooze {
        id: String,
        #[arg(default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
        minutes: u32,
    },
    /// Dismiss one that has fired; if it repeats, it goes on
    Done { id: String },
    /// Keep it from firing
    Pause { id: String },
    /// Let it fire again
    Resume { id: String },
    /// Remove it
    Cancel { id: String },
}

fn repeat(name: &str) -> serde_json::Result<Repeat> {
    serde_json::from_value(name.into())
}

pub fn run(session: &Session, change: Option<ReminderChange>) -> Result<Exit> {
    let (assistant, screen) = (&session.assistant, session.screen);
    let paused = |paused| ReminderEdit { paused: Some(paused), ..ReminderEdit::default() };
    let ended = |field: &str, said: &str, id: &str| {
        screen.report(&json!({ field: id }), [draw::done(&format!("{said} {id}"))]);
        Exit::Done
    };
    let reminder = match change {
        None => {
            let all = assistant.reminders()?;
            screen.report(&all, draw::or_else(lines(&all), "No reminders."));
            return Ok(Exit::Done);
        }
        Some(ReminderChange::Done { id }) => {
            return assistant.finish_reminder(&id).map(|()| ended("done", "Dismissed", &id));
        }
        Some(ReminderChange::Cancel { id }) => {
            return assistant.cancel_reminder(&id).map(|()| ended("cancelled", "Cancelled", &id));
        }
        Some(ReminderChange::Add { at, text, repeat }) => {
            assistant.add_reminder(&text.join(" "), &at, repeat.unwrap_or_default())?
        }
        Some(ReminderChange::Edit { id, text, at, repeat, budget }) => {
            let edit = ReminderEdit { text: phrase(&text), at, repeat, paused: None, budget_usd: budget };
            assistant.edit_reminder(&id, &edit)?
        }
        Some(ReminderChange::Snooze { id, minutes }) => assistant.snooze_reminder(&id, minutes)?,
        Some(ReminderChange::Pause { id }) => assistant.edit_reminder(&id, &paused(true))?,
        Some(ReminderChange::Resume { id }) => assistant.edit_reminder(&id, &paused(false))?,
    };
    let when = if reminder.state == ReminderState::Paused { "Paused" } else { &reminder.when };
    let summary = draw::done(&format!("{when}: {}", reminder.text)).with(Tone::Quiet, &format!("  {}", reminder.id));
    screen.report(&reminder, [summary]);
    Ok(Exit::Done)
}

pub fn lines(reminders: &[ReminderView]) -> Vec<Line> {
    draw::table(reminders.iter().map(row))
}

fn row(reminder: &ReminderView) -> TableRow {
    let state = match reminder.state {
        ReminderState::Waiting => "",
        ReminderState::Ringing if reminder.late => "fired late",
        ReminderState::Ringing => "fired",
        ReminderState::Paused => "paused",
    };
    let text = match reminder.budget_usd {
        Some(usd) => format!("Job, up to {} a month: {}", dollars(usd), reminder.text),
        None => reminder.text.clone(),
    };
    vec![
        (Tone::Accent, reminder.id.clone()),
        (Tone::Quiet, reminder.when.clone()),
        (Tone::Warning, state.to_owned()),
        (Tone::Plain, text),
    ]
}
