//! The log as the user reads it.

use reins_models::Arguments;
use reins_store::Tx;

use crate::documents::attachments;
use crate::journal::Journaled;
use crate::log::{Compaction, Event, Halt, Logged, ModelReply, Review};
use crate::phrase::{counted, rfc3339};
use crate::view::{CallView, Entry, HaltEntry, Id, NoticeEntry, ReplyEntry, StepEntry, UserEntry};
use crate::{Result, routing, untrusted, visible_line};

pub const SET_ASIDE: &str = "The interrupted turn was set aside. What it did is kept; send a message to go on.";

pub fn entries(tx: &Tx, events: &[Logged]) -> Result<Vec<Entry>> {
    events.iter().filter_map(|logged| entry(tx, logged).transpose()).collect()
}

fn entry(tx: &Tx, logged: &Logged) -> Result<Option<Entry>> {
    let (id, time) = (Id(logged.id), rfc3339(logged.time));
    let notice = |text: &str, detail| Entry::Notice(NoticeEntry { id, text: text.to_owned(), detail });
    Ok(Some(match &logged.event {
        Event::Context { .. }
        | Event::Prefix(_)
        | Event::Forked { .. }
        | Event::Recalled { .. }
        | Event::Routed(_)
        | Event::Carried(_)
        | Event::Unseen { .. }
        | Event::Plan(_)
        | Event::Noted(_)
        | Event::Ruled { .. }
        | Event::Forgotten => return Ok(None),
        Event::User { text } => Entry::User(UserEntry {
            id,
            time,
            text: Some(text.clone()),
            attachments: tx.attachments_of(logged.id)?.into_iter().map(attachments::view).collect(),
        }),
        Event::Erased => Entry::User(UserEntry { id, time, text: None, attachments: Vec::new() }),
        Event::Withheld { .. } => notice("That was not passed to any model.", None),
        Event::Notice { text } => notice(text, None),
        Event::Trimmed { .. } => {
            notice("To make room, the model no longer sees older tool results. They stay here.", None)
        }
        Event::Compacted(compaction) => notice(
            "To make room, the model now sees a summary of earlier messages. They stay here.",
            Some(summary(compaction)),
        ),
        Event::Reply(made) => Entry::Reply(ReplyEntry {
            id,
            time,
            text: made.reply.text.clone(),
            thinking: made.reply.thinking.clone(),
            calls: made.reply.calls.iter().map(call_view).collect(),
            backend: made.backend,
            model: made.model.clone(),
            usage: made.reply.usage,
            footer: made.is_answer().then(|| footer(made)),
            why: made.why.clone(),
            rating: routing::rating(tx, logged.id)?,
            standing: made.review.as_ref().map(Review::standing),
        }),
        Event::Step(step) => {
            let journaled = step.action.as_deref().map(|id| Journaled::find(tx, id)).transpose()?.flatten();
            Entry::Step(StepEntry {
                id,
                tool: visible_line(&step.tool).into_owned(),
                status: step.status,
                summary: visible_line(&step.summary).into_owned(),
                detail: untrusted::unwrap(&step.content).to_owned(),
                action: journaled.map(|entry| entry.view(tx)).transpose()?,
                findings: step.evidence.findings.clone(),
            })
        }
        Event::Halt { reason, partial } => {
            let question = if let Halt::Asked(question) = reason { Some(question.view()) } else { None };
            let message = match reason {
                Halt::Cancelled => "Stopped.".to_owned(),
                Halt::Asked(question) => question.view().text,
                Halt::SetAside => SET_ASIDE.to_owned(),
                Halt::Failed(problem) => problem.message.clone(),
            };
            Entry::Halt(HaltEntry {
                id,
                message,
                problem: reason.problem().cloned(),
                question,
                partial: partial.clone(),
            })
        }
    }))
}

fn summary(compaction: &Compaction) -> String {
    let mut shown = compaction.summary.clone();
    if !compaction.rules.is_empty() {
        shown += "\n\nKept word for word:";
        shown.extend(compaction.rules.iter().map(|rule| format!("\n- {rule}")));
    }
    if compaction.dropped_rules > 0 {
        let dropped = counted(compaction.dropped_rules, "more sentence");
        shown += &format!(
            "\n\nThere was no room for {dropped} that read as rules. Put lasting ones in your standing instructions."
        );
    }
    shown
}

fn call_view(call: &reins_models::ToolCall) -> CallView {
    let arguments = match call.arguments.clone() {
        Arguments::Object(fields) => fields.into(),
        Arguments::Unreadable(raw) => raw.into(),
    };
    CallView { name: call.name.clone(), arguments }
}

fn footer(made: &ModelReply) -> String {
    if made.turn.calls == 0 && made.reply.usage.is_none() {
        return format!("{} · imported", visible_line(&made.model));
    }
    let cost = match made.turn.in_words() {
        _ if made.turn.usd == 0.0 && made.turn.unpriced_calls > 0 => "cost unknown".to_owned(),
        (amount, _) if made.turn.usd == 0.0 => amount,
        (amount, basis) => format!("{amount} {basis}"),
    };
    let model = made.model.rsplit(['/', '\\']).next().filter(|_| made.model.ends_with(".gguf")).unwrap_or(&made.model);
    format!("{} · {cost} · {:.1} s", visible_line(model), f64::from(made.turn.milliseconds) / 1000.0)
}
