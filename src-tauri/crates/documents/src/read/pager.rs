//! Gathers lines into one part, which ends at a line's end unless that would leave it half empty.

use super::{Cursor, Line, Stop, split_at_char};

pub(super) struct Pager {
    pub text: String,
    pub next: Option<Cursor>,
    max_chars: usize,
    room: usize,
    marked_section: usize,
}

impl Pager {
    pub fn new(max_chars: usize) -> Self {
        Self { text: String::new(), next: None, max_chars, room: max_chars, marked_section: 0 }
    }

    pub fn take(&mut self, line: Line) -> Result<(), Stop> {
        let is_marked = line.section.is_empty() || line.at.section == self.marked_section;
        let marker = if is_marked { String::new() } else { format!("[{}]\n", line.section) };
        let around = marker.chars().count() + 1;
        let (fitting, rest) = split_at_char(line.text, self.room.saturating_sub(around));
        if self.room < around || (!rest.is_empty() && self.room < self.max_chars / 2) {
            self.next = Some(line.at);
            return Err(Stop::Full);
        }
        let chars = fitting.chars().count();
        self.text.extend([&marker, fitting]);
        if !rest.is_empty() {
            self.next = Some(Cursor { column: line.at.column + chars, ..line.at });
            return Err(Stop::Full);
        }
        self.text.push('\n');
        self.room -= around + chars;
        self.marked_section = line.at.section;
        Ok(())
    }
}
