//! The tools that remember and remind.

use reins_store::Trust;
use serde::Deserialize;
use serde_json::{Value, from_value, json};

use super::{Bench, Refusal, Tool, object};
use crate::action::Action;
use crate::phrase::now;
use crate::schedule::{Job, Reminder, Scheduling, Times};
use crate::settings::fields;
use crate::view::Repeat;

#[derive(Deserialize)]
struct Timed {
    #[serde(alias = "prompt")]
    text: String,
    at: String,
    #[serde(default)]
    repeat: Repeat,
}

#[derive(Deserialize)]
struct Named {
    id: String,
}

pub const REMEMBER: Tool = Tool {
    name: "remember",
    description: "Save a lasting fact that the user tells you about themselves, quoting their exact words. replaces: the id of a fact \
                  that it corrects. vital: health or safety. temporary: only for this conversation.",
    parameters: || {
        let (text, flag) = (json!({ "type": "string" }), json!({ "type": "boolean" }));
        object(
            &["fact", "quote"],
            json!({ "fact": text, "quote": text, "replaces": text, "vital": flag, "temporary": flag }),
        )
    },
    is_rare: false,
    switch: Some(fields::ENABLE_MEMORY),
    prepare: |_, arguments| Ok(Action::Remember(from_value(arguments)?)),
};

fn timed(text: &str) -> Value {
    let at = json!({ "type": "string", "description": "Local time, YYYY-MM-DDTHH:MM" });
    object(
        &[text, "at"],
        json!({ text: { "type": "string" }, "at": at, "repeat": { "type": "string", "enum": Repeat::NAMES } }),
    )
}

pub const SET_REMINDER: Tool = Tool {
    name: "set_reminder",
    description: "Show the user a notification at a time.",
    parameters: || timed("text"),
    is_rare: false,
    switch: None,
    prepare: |bench, arguments| add(bench, from_value(arguments)?, None),
};

pub const SCHEDULE_JOB: Tool = Tool {
    name: "schedule_job",
    description: "Run a prompt by itself on a schedule, each time in a new conversation, so the prompt must stand alone.",
    parameters: || timed("prompt"),
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let budget_usd = bench.settings.text(fields::JOB_LIMIT).parse().unwrap_or_default();
        let job = Job { workspace: bench.standing.workspace.clone(), budget_usd, ..Job::default() };
        add(bench, from_value(arguments)?, Some(job))
    },
};

pub const LIST_REMINDERS: Tool = Tool {
    name: "list_reminders",
    description: "List reminders and jobs, with their ids.",
    parameters: || object(&[], json!({})),
    is_rare: true,
    switch: None,
    prepare: |_, _| Ok(Action::Schedule(Scheduling::List)),
};

pub const CANCEL_REMINDER: Tool = Tool {
    name: "cancel_reminder",
    description: "Cancel a reminder or a job. To change one, cancel it and set a new one.",
    parameters: || object(&["id"], json!({ "id": { "type": "string" } })),
    is_rare: true,
    switch: None,
    prepare: |bench, arguments| {
        let Named { id } = from_value(arguments)?;
        let Reminder { text, trust, .. } = bench.core.store.read(|tx| Reminder::load(tx, &id))?;
        // The receipt quotes the text, and only the list marks that as outside text.
        if trust == Trust::Untrusted && !bench.standing.is_untrusted {
            return Err("call list_reminders first".to_owned().into());
        }
        Ok(Action::Schedule(Scheduling::Cancel { id, text }))
    },
};

fn add(bench: &Bench, asked: Timed, job: Option<Job>) -> Result<Action, Refusal> {
    let (zone, trust) =
        (bench.core.zone(), if bench.standing.is_untrusted { Trust::Untrusted } else { Trust::Trusted });
    let reminder =
        Reminder { job, ..Reminder::new(&asked.text, Times::parse(&asked.at, asked.repeat)?, trust, now(), &zone)? };
    Ok(Action::Schedule(Scheduling::Add { when: reminder.when(&zone), reminder }))
}
