//! Searching conversations.

use reins_assistant::Result;
use reins_assistant::view::{Role, SearchHit};

use crate::draw;
use crate::exit::Exit;
use crate::screen::{Line, Tone};
use crate::session::Session;

pub fn run(session: &Session, query: &str, limit: u32) -> Result<Exit> {
    let hits = session.assistant.search(query, limit)?;
    session.screen.report(&hits, draw::or_else(hits.iter().flat_map(lines).collect(), "Nothing matches."));
    Ok(Exit::Done)
}

fn lines(hit: &SearchHit) -> [Line; 2] {
    let place = format!("  {}  {}", draw::local_time(&hit.time), hit.title);
    let speaker = Line::new(Tone::Quiet, if hit.role == Role::User { "  You: " } else { "  Assistant: " });
    let tone = |matched| if matched { Tone::Strong } else { Tone::Plain };
    [
        Line::new(Tone::Accent, &hit.conversation).with(Tone::Quiet, &place),
        hit.snippet.iter().fold(speaker, |line, part| line.with(tone(part.matched), &part.text)),
    ]
}
