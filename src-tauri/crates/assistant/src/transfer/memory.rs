//! Facts and reminders, going out and coming in. A file can say anything, so an imported fact is recalled as
//! outside text until the user has touched it, and an imported job is paused.

use jiff::Timestamp;
use jiff::civil::DateTime;
use reins_store::Trust;
use serde::{Deserialize, Serialize};

use super::chat::timestamp;
use super::export::Items;
use super::importer::{DAMAGED, Importer};
use crate::core::Core;
use crate::memory::{Fact, MAX_FACT_CHARS};
use crate::phrase::shortened;
use crate::schedule::{Job, Reminder, Times};
use crate::view::{FactSource, Repeat};
use crate::{Problem, ProblemCode, Result};

#[derive(Serialize, Deserialize)]
struct FactItem {
    id: String,
    text: String,
    source: FactSource,
    quote: Option<String>,
    conversation: Option<String>,
    durable: bool,
    pinned: bool,
    vital: bool,
    accepted: bool,
    replaces: Option<String>,
    time: Timestamp,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReminderItem {
    id: String,
    text: String,
    first: DateTime,
    repeat: Repeat,
    next: Option<Timestamp>,
    snoozed_until: Option<Timestamp>,
    ringing: bool,
    paused: bool,
    job: Option<JobItem>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct JobItem {
    budget_usd: f64,
    private: bool,
    local_only: bool,
}

pub fn export_facts(core: &Core, only: Option<&str>, items: &mut Items) -> Result<()> {
    let facts = core.store.read(|tx| Fact::all(tx, only))?;
    facts.into_iter().filter(|fact| only.is_none() || !fact.durable).try_for_each(|fact| {
        let Fact { id, text, source, quote, conversation, durable, pinned, vital, accepted, replaces, time, .. } = fact;
        items.push(&FactItem {
            id,
            text,
            source,
            quote,
            conversation,
            durable,
            pinned,
            vital,
            accepted,
            replaces,
            time: timestamp(time),
        })
    })
}

pub fn export_reminders(core: &Core, only: Option<&str>, items: &mut Items) -> Result<()> {
    let mut reminders = if only.is_none() { core.store.read(Reminder::all)? } else { Vec::new() };
    reminders.sort_by(|a, b| a.id.cmp(&b.id));
    reminders.into_iter().try_for_each(|reminder| {
        items.push(&ReminderItem {
            first: reminder.times.first,
            repeat: reminder.times.repeat,
            next: reminder.next.map(timestamp),
            snoozed_until: reminder.snoozed_until.map(timestamp),
            ringing: reminder.is_ringing,
            paused: reminder.is_paused || reminder.job.is_some(),
            job: reminder.job.map(|Job { budget_usd, private, local_only, .. }| JobItem {
                budget_usd,
                private,
                local_only,
            }),
            id: reminder.id,
            text: reminder.text,
        })
    })
}

fn refused(reason: impl Into<String>) -> Problem {
    Problem::new(ProblemCode::BadInput, reason)
}

/// Ids are shown to the user and the model.
fn checked_id(id: String) -> Result<String> {
    let is_plain = (1..=40).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_plain.then_some(id).ok_or_else(|| refused("its id is not 1 to 40 letters and digits"))
}

/// 1 if the item was new. One that is refused costs only itself.
fn count(importer: &mut Importer, added: Result<bool>) -> Result<u32> {
    match added {
        Err(problem) if problem.code == ProblemCode::BadInput => importer.fail(DAMAGED, problem),
        other => return other.map(u32::from),
    }
    Ok(0)
}

pub fn import_fact(importer: &mut Importer, json: &[u8]) -> Result<bool> {
    let Some(item) = importer.parse::<FactItem>(json) else { return Ok(true) };
    let FactItem { id, text, source, quote, conversation, durable, pinned, vital, accepted, replaces, time } = item;
    let added = importer.core.store.write(|tx| {
        let (id, stated) = (checked_id(id)?, Fact::stated(&text)?);
        if tx.fact(&id)?.is_some() {
            return Ok(false);
        }
        let home = conversation.as_deref().map(|it| tx.conversation(it)).transpose()?.flatten();
        if !durable && home.is_none_or(|found| Some(found.id) != conversation) {
            return Err(refused("it holds only in a conversation that is not here"));
        }
        let (quote, time) = (quote.map(|quote| shortened(&quote, MAX_FACT_CHARS + 1)), time.as_millisecond());
        // It may only correct a fact through the review list.
        let replaces = replaces.filter(|_| !accepted);
        let fact = Fact {
            id: id.clone(),
            source,
            quote,
            conversation,
            durable,
            pinned,
            vital,
            accepted,
            replaces,
            time,
            imported: true,
            ..stated
        };
        fact.save(tx)?;
        Ok(tx.fact(&id)?.is_some())
    });
    importer.report.facts += count(importer, added)?;
    Ok(true)
}

pub fn import_reminder(importer: &mut Importer, json: &[u8]) -> Result<bool> {
    let Some(item) = importer.parse::<ReminderItem>(json) else { return Ok(true) };
    let workspace = importer.core.settings()?.workspace()?;
    let job = item.job.map(|JobItem { budget_usd, private, local_only }| Job {
        workspace,
        budget_usd: budget_usd.clamp(0.0, 1e6),
        private,
        local_only,
        ..Job::default()
    });
    let added = importer.core.store.write(|tx| {
        let mut reminder = Reminder {
            id: checked_id(item.id)?,
            text: String::new(),
            times: Times { first: item.first, repeat: item.repeat },
            next: item.next.map(Timestamp::as_millisecond),
            snoozed_until: item.snoozed_until.map(Timestamp::as_millisecond),
            is_ringing: item.ringing,
            is_late: false,
            is_paused: item.paused || job.is_some(),
            trust: Trust::Untrusted,
            job,
        };
        reminder.reword(&item.text).map_err(refused)?;
        if tx.reminder(&reminder.id)?.is_some() { Ok(false) } else { reminder.add(tx).map(|()| true) }
    });
    importer.report.reminders += count(importer, added)?;
    Ok(true)
}
