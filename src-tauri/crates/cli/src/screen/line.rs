//! Styled text that is safe to print. Text gets into a [`Line`] only with its hidden characters spelled out, and a
//! line wraps itself, so nothing that it holds can reach the left edge, where the program's own marks are.

use std::collections::VecDeque;

use reins_assistant::{visible, visible_line};
use unicode_width::UnicodeWidthChar;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Quiet,
    Strong,
    Accent,
    Good,
    Warning,
    Bad,
}

impl Tone {
    fn escape(self) -> &'static str {
        match self {
            Self::Plain => "\x1b[0m",
            Self::Quiet => "\x1b[0;2m",
            Self::Strong => "\x1b[0;1m",
            Self::Accent => "\x1b[0;36m",
            Self::Good => "\x1b[0;32m",
            Self::Warning => "\x1b[0;33m",
            Self::Bad => "\x1b[0;31m",
        }
    }
}

type Cell = (Tone, char);

/// What fits on one row of the terminal.
#[derive(Debug, Clone)]
pub struct Row(Vec<Cell>);

#[derive(Debug, Clone, Default)]
pub struct Line {
    /// What the next row starts with.
    lead: Vec<Cell>,
    /// What the rows after that start with.
    margin: Vec<Cell>,
    cells: VecDeque<Cell>,
    is_exact: bool,
}

/// Terminals disagree about some characters, so this is the most that any of them takes.
fn cell_width(character: char) -> usize {
    if character == '\u{fe0f}' { 1 } else { character.width_cjk().unwrap_or(1) }
}

fn cells(tone: Tone, safe: &str) -> impl Iterator<Item = Cell> {
    safe.chars().flat_map(move |c| {
        if c == '\t' { std::iter::repeat_n((tone, ' '), 4) } else { std::iter::repeat_n((tone, c), 1) }
    })
}

impl Line {
    pub fn new(tone: Tone, text: &str) -> Self {
        Self::default().with(tone, text).hanging(2)
    }

    /// A line with this mark at the left edge of its first row.
    pub fn marked(tone: Tone, mark: &str) -> Self {
        Self { lead: cells(tone, &visible_line(mark)).chain([(tone, ' ')]).collect(), ..Self::default() }.hanging(2)
    }

    /// Puts a rule down the left of every row.
    pub fn ruled(mut self, tone: Tone, rule: char) -> Self {
        for start in [&mut self.lead, &mut self.margin] {
            start.splice(0..0, [(tone, rule), (Tone::Plain, ' ')]);
        }
        self
    }

    pub fn hanging(self, indent: usize) -> Self {
        Self { margin: vec![(Tone::Plain, ' '); indent], ..self }
    }

    /// For code: a row breaks at any character, loses no space, and is marked as a continuation.
    pub fn exact(mut self) -> Self {
        self.margin.truncate(self.margin.len().saturating_sub(2));
        self.margin.extend(cells(Tone::Quiet, "↪ "));
        Self { is_exact: true, ..self }
    }

    /// Adds a name or value. A line feed in it is spelled out.
    pub fn with(mut self, tone: Tone, text: &str) -> Self {
        self.cells.extend(cells(tone, &visible_line(text)));
        self
    }

    /// Adds text in which a line feed starts a new row.
    pub fn with_body(mut self, tone: Tone, text: &str) -> Self {
        self.push_body(tone, text);
        self
    }

    pub(super) fn push_body(&mut self, tone: Tone, text: &str) {
        self.cells.extend(cells(tone, &visible(text)));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Takes off the first row, if more text could not change it.
    pub(super) fn take_full_row(&mut self, width: usize) -> Option<Row> {
        self.lead.truncate(width * 3 / 5);
        let mut used: usize = self.lead.iter().map(|&(_, c)| cell_width(c)).sum();
        let overflow = self.cells.iter().position(|&(_, c)| {
            used += cell_width(c);
            c == '\n' || used > width
        })?;
        let is_space = |&(_, c): &Cell| c == ' ';
        let (end, dropped) = match self.cells.range(..=overflow).rposition(is_space) {
            _ if self.cells[overflow].1 == '\n' => (overflow, 1),
            Some(space) if !self.is_exact && space > overflow / 2 => (space, 1),
            _ => (overflow.max(1), 0),
        };
        let mut row = std::mem::replace(&mut self.lead, self.margin.clone());
        row.extend(self.cells.drain(..end + dropped).take(end));
        Some(Row(row))
    }

    pub(super) fn rows(mut self, width: usize) -> Vec<Row> {
        let mut rows: Vec<Row> = std::iter::from_fn(|| self.take_full_row(width)).collect();
        rows.push(Row(self.lead.into_iter().chain(self.cells).collect()));
        rows
    }
}

impl Row {
    pub(super) fn paint(&self, in_colour: bool) -> String {
        let (mut painted, mut current) = (String::new(), Tone::Plain);
        for &(tone, character) in &self.0 {
            if in_colour && tone != current {
                painted.push_str(tone.escape());
                current = tone;
            }
            painted.push(character);
        }
        if current != Tone::Plain {
            painted.push_str(Tone::Plain.escape());
        }
        painted
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use unicode_width::UnicodeWidthStr;

    use super::*;

    const AWKWARD: &str = "([a-z ]{0,30}|[\n\r\t\x1b\x07\u{9b}\u{202e}]|漢|❤\u{fe0f}|✓ Sent| {60}){0,20}";

    fn painted(rows: Vec<Row>) -> Vec<String> {
        rows.iter().map(|row| row.paint(false)).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn ruled_text_never_reaches_the_left_edge(text in AWKWARD, width in 20..100_usize) {
            for row in painted(Line::default().ruled(Tone::Quiet, '│').with_body(Tone::Plain, &text).rows(width)) {
                prop_assert!(row.starts_with("│ ") && row.width() <= width && !row.contains(char::is_control), "{row:?}");
            }
        }

        #[test]
        fn streaming_gives_the_rows_of_the_whole(text in AWKWARD, width in 20..100_usize) {
            let (mut line, mut rows) = (Line::default(), Vec::new());
            for character in text.chars() {
                line.push_body(Tone::Plain, &character.to_string());
                rows.extend(std::iter::from_fn(|| line.take_full_row(width)));
            }
            rows.extend(line.rows(width));
            prop_assert_eq!(painted(rows), painted(Line::default().with_body(Tone::Plain, &text).rows(width)));
        }

        #[test]
        fn exact_text_loses_nothing(text in "[a-z /]{0,300}", width in 20..100_usize) {
            let rows = painted(Line::new(Tone::Plain, &text).exact().rows(width));
            prop_assert_eq!(rows.join("\n").replace("\n↪ ", ""), text);
        }
    }
}
