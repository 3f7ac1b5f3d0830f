//! Keeps a message from speaking as the template. A page that says `<|im_end|>` must reach the model as those ten
//! characters and not as the end of a turn, so every such spelling gets a seam inside it before rendering, and the
//! prompt is tokenized apart at the seams.

use std::collections::BTreeSet;
use std::ops::Bound;

use aho_corasick::{AhoCorasick, BuildError};
use serde_json::Value;

/// A noncharacter: Unicode reserves it for a program's own use.
pub const SEAM: char = '\u{FDD0}';

pub struct Seams {
    finder: AhoCorasick,
    spellings: BTreeSet<String>,
}

impl Seams {
    pub fn new(spellings: Vec<String>) -> Result<Self, BuildError> {
        let spellings: BTreeSet<String> = spellings.into_iter().filter(|text| !text.is_empty()).collect();
        Ok(Self { finder: AhoCorasick::new(&spellings)?, spellings })
    }

    /// Seams every string and key.
    pub fn apply(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.apply_to_text(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.apply(item)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(key, field)| (self.apply_to_text(&key), self.apply(field))).collect()
            }
            other => other,
        }
    }

    fn apply_to_text(&self, text: &str) -> String {
        let text = text.replace(SEAM, "\u{FFFD}");
        let whole = self.finder.find_overlapping_iter(&text).map(|found| found.start());
        // The template's next characters could complete a spelling that the text ends in the middle of.
        let tails = text.trim_end().char_indices().rev().take(self.finder.max_pattern_len());
        let begun = tails.map(|(start, _)| start).filter(|start| self.begins_a_spelling(text[*start..].trim_end()));
        let starts: BTreeSet<usize> = whole.chain(begun).collect();
        let mut seamed = String::with_capacity(text.len());
        for (index, letter) in text.char_indices() {
            seamed.push(letter);
            if starts.contains(&index) {
                seamed.push(SEAM);
            }
        }
        seamed
    }

    fn begins_a_spelling(&self, tail: &str) -> bool {
        let mut later = self.spellings.range::<str, _>((Bound::Included(tail), Bound::Unbounded));
        later.next().is_some_and(|spelling| spelling.starts_with(tail))
    }
}
