//! Searching conversations, and opening one at a hit.

use reins_assistant::view::{Entry, Role, SearchHit};
use reins_assistant::{Problem, ProblemCode, Result};

use crate::draw::{self, entry};
use crate::exit::Exit;
use crate::screen::{Line, Tone};
use crate::session::Session;

/// How many entries are shown on each side of an opened hit.
const SURROUNDING_ENTRIES: usize = 4;

pub fn run(session: &Session, query: &str, limit: u32) -> Result<Exit> {
    let hits = session.assistant.search(query, limit)?;
    let found = (1..).zip(&hits).flat_map(|(number, hit)| lines(number, hit));
    session.screen.report(&hits, draw::or_else(found.collect(), "Nothing matches."));
    session.screen.note((!hits.is_empty()).then(|| draw::hint("Add --open N to read a hit in its conversation.")));
    Ok(Exit::Done)
}

fn lines(number: u32, hit: &SearchHit) -> [Line; 2] {
    let speaker = Line::new(Tone::Quiet, if hit.role == Role::User { "    You: " } else { "    Assistant: " });
    let tone = |matched| if matched { Tone::Strong } else { Tone::Plain };
    [
        heading(Line::new(Tone::Accent, &format!("{number:>2}  ")).hanging(4), hit),
        hit.snippet.iter().fold(speaker.hanging(4), |line, part| line.with(tone(part.matched), &part.text)),
    ]
}

fn heading(start: Line, hit: &SearchHit) -> Line {
    let place = format!("  {}  {}", draw::local_time(&hit.time), hit.conversation);
    start.with(Tone::Accent, &hit.title).with(Tone::Quiet, &place)
}

pub fn open(session: &Session, query: &str, limit: u32, number: u32) -> Result<Exit> {
    let (screen, hits) = (session.screen, session.assistant.search(query, limit.max(number))?);
    let hit = hits.get(number as usize - 1).ok_or_else(|| {
        Problem::new(ProblemCode::NotFound, format!("There is no hit {number}: that search finds {}.", hits.len()))
    })?;
    let page = session.assistant.view_at(&hit.conversation, hit.entry)?;
    let (before, onward) = page.view.entries.split_at(page.view.entries.partition_point(|it| it.id() < hit.entry));
    let draw_all = |entries: &[Entry]| entries.iter().flat_map(|it| entry::whole(screen, it)).collect::<Vec<_>>();
    let mut lines = vec![heading(Line::default(), hit)];
    lines.extend(page.abandoned.then(|| draw::warning("This was later undone or answered afresh.")));
    lines.extend(draw_all(&before[before.len().saturating_sub(SURROUNDING_ENTRIES)..]));
    lines.push(Line::marked(Tone::Warning, "▼").with(Tone::Warning, &format!("Hit {number}")));
    lines.extend(draw_all(&onward[..onward.len().min(SURROUNDING_ENTRIES + 1)]));
    screen.report(&page, lines);
    let resume = if session.is_chat { "/resume" } else { "reins --conversation" };
    screen.note([draw::hint(&format!("`{resume} {}` carries it on.", hit.conversation))]);
    Ok(Exit::Done)
}
