//! Finds the passages that hold every word of a query. A passage is a line, a piece of a long one, or two in a row.

use serde::{Deserialize, Serialize};

use super::{Cursor, Line, Stop, split_at_char};
use crate::DocumentError;
use crate::error::invalid;

const PIECE_CHARS: usize = 400;
const MAX_WORDS: usize = 32;
/// Counted for each passage's cursor and the punctuation around it.
const CURSOR_CHARS: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    /// In the document's order.
    pub passages: Vec<Passage>,
    /// Where to search from for more. `None` if there are no more.
    pub next: Option<Cursor>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// Read from here for more.
    pub at: Cursor,
    /// Such as "Page 3 of 12". Empty where the format has no pages, sheets or slides.
    pub section: String,
    pub text: String,
}

pub(super) struct Finder {
    pub found: Found,
    words: Vec<String>,
    room: usize,
    /// The piece before, unless it was reported.
    previous: Option<(Cursor, String)>,
}

impl Finder {
    pub fn new(query: &str, max_chars: usize) -> Result<Self, DocumentError> {
        let words: Vec<String> = query.replace('"', " ").split_whitespace().map(str::to_lowercase).collect();
        if !(1..=MAX_WORDS).contains(&words.len()) {
            return Err(invalid(format!("a search needs from 1 to {MAX_WORDS} words")));
        }
        Ok(Self { found: Found::default(), words, room: max_chars, previous: None })
    }

    fn matches(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.words.iter().all(|word| text.contains(word))
    }

    pub fn take(&mut self, line: Line, wraps: bool) -> Result<(), Stop> {
        self.previous.take_if(|(at, _)| !wraps || at.section != line.at.section || line.text.is_empty());
        let (mut at, mut rest, mut joint) = (line.at, line.text, " ");
        while !rest.is_empty() {
            let piece;
            (piece, rest) = split_at_char(rest, PIECE_CHARS);
            let pair = self.previous.take().map(|(start, before)| (start, before + joint + piece));
            let alone = self.matches(piece).then(|| (at, piece.to_owned()));
            match alone.or(pair.filter(|(_, text)| self.matches(text))) {
                Some((at, text)) => self.report(Passage { at, section: line.section.to_owned(), text })?,
                None => self.previous = Some((at, piece.to_owned())),
            }
            (at.column, joint) = (at.column + PIECE_CHARS, "");
        }
        Ok(())
    }

    fn report(&mut self, passage: Passage) -> Result<(), Stop> {
        let chars = passage.text.chars().count() + passage.section.chars().count() + CURSOR_CHARS;
        let Some(room) = self.room.checked_sub(chars) else {
            self.found.next = Some(passage.at);
            return Err(Stop::Full);
        };
        self.room = room;
        self.found.passages.push(passage);
        Ok(())
    }
}
