//! Showing and curating what is remembered.

use clap::Subcommand;
use reins_assistant::Result;
use reins_assistant::view::{FactEdit, FactSource, FactView, LessonView};
use serde_json::json;

use super::{export, phrase, reminders};
use crate::draw::{self, headed};
use crate::exit::Exit;
use crate::screen::{Line, Tone};
use crate::session::Session;

#[derive(Subcommand)]
pub enum MemoryChange {
    /// Remember a fact, in your own words
    Add {
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Reword a fact
    Edit {
        id: String,
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Put a fact in every prompt
    Pin { id: String },
    /// Have a fact recalled only when it is relevant
    Unpin { id: String },
    /// Erase a fact from the disk, or reject one that waits for review
    Forget { id: String },
    /// Erase what was learned about a plan, strategy or recovery
    Unlearn { id: String },
    /// Accept a fact that waits for review
    Accept { id: String },
    /// Save all of it as JSON, never over a file; `-` prints it
    Export { file: Vec<String> },
}

pub fn run(session: &Session, change: Option<MemoryChange>) -> Result<Exit> {
    let assistant = &session.assistant;
    let edit = |id: &str, edit: FactEdit, said: &str| assistant.edit_fact(id, &edit).map(|()| format!("{said} {id}"));
    let pinned = |pinned| FactEdit { pinned: Some(pinned), ..FactEdit::default() };
    let message = match change {
        None => return show(session),
        Some(MemoryChange::Export { file }) => return export::memory(session, phrase(&file)),
        Some(MemoryChange::Add { text }) => assistant.add_fact(&text.join(" "))?,
        Some(MemoryChange::Accept { id }) => assistant.accept_fact(&id)?,
        Some(MemoryChange::Edit { id, text }) => {
            edit(&id, FactEdit { text: phrase(&text), ..FactEdit::default() }, "Reworded")?
        }
        Some(MemoryChange::Pin { id }) => edit(&id, pinned(true), "Pinned")?,
        Some(MemoryChange::Unpin { id }) => edit(&id, pinned(false), "Unpinned")?,
        Some(MemoryChange::Unlearn { id }) => assistant.forget_lesson(&id).map(|()| format!("Forgot {id}"))?,
        Some(MemoryChange::Forget { id }) => assistant.forget_fact(&id).map(|()| format!("Forgot {id}"))?,
    };
    session.screen.report(&json!({ "message": message }), [draw::done(&message)]);
    Ok(Exit::Done)
}

fn show(session: &Session) -> Result<Exit> {
    let (memory, screen) = (session.assistant.memory()?, session.screen);
    let facts = |facts: &[FactView]| facts.iter().flat_map(fact).collect::<Vec<_>>();
    let off = format!("Memory is off. `{}` turns it on.", screen.spell("config set enableMemory 1"));
    let review = format!("To review: `{} ID` or `{} ID`", screen.spell("memory accept"), screen.spell("memory forget"));
    let lines = draw::sections([
        (!memory.enabled).then(|| draw::warning(&off)).into_iter().collect(),
        draw::or_else(headed("Facts", facts(&memory.facts)), "No facts yet."),
        headed(&review, facts(&memory.review)),
        headed("Reminders", reminders::lines(&memory.reminders)),
        headed("Learned", memory.learned.iter().map(|sentence| Line::new(Tone::Plain, sentence)).collect()),
        headed("What has worked", draw::table(memory.lessons.iter().map(lesson))),
    ]);
    screen.report(&memory, lines);
    Ok(Exit::Done)
}

fn lesson(lesson: &LessonView) -> Vec<(Tone, String)> {
    let record = format!("{:.2}: worked {}, failed {}", lesson.weight, lesson.worked, lesson.failed);
    vec![(Tone::Accent, lesson.id.clone()), (Tone::Quiet, record), (Tone::Plain, lesson.text.clone())]
}

/// The fact, and under it how it is kept and where it came from.
fn fact(fact: &FactView) -> Vec<Line> {
    let source = match fact.source {
        FactSource::UserAsserted => "you said so",
        FactSource::ModelInferred => "inferred by the model",
        FactSource::Observed => "seen in a tool's result",
        FactSource::ExternallyVerified => "found on two sites",
    };
    let flags = [(fact.pinned, "pinned"), (fact.vital, "health or safety"), (!fact.durable, "one conversation only")];
    let mut notes: Vec<String> = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| (*flag).into()).collect();
    notes.push(fact.quote.as_ref().map_or_else(|| source.to_owned(), |quote| format!("{source}: “{quote}”")));
    notes.extend(fact.conversation.iter().map(|conversation| format!("in {conversation}")));
    notes.extend(fact.replaces.iter().map(|old| format!("replaces “{old}”")));
    draw::table([
        vec![(Tone::Accent, fact.id.clone()), (Tone::Plain, fact.text.clone())],
        vec![(Tone::Plain, String::new()), (Tone::Quiet, notes.join(" · "))],
    ])
}
