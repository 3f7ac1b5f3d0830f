//! Text that cannot disguise itself. Approvals and the terminal show everything through here.

use std::borrow::Cow;

/// Spells out control characters and marks that reorder or hide text. Line feeds and tabs stay.
pub fn visible(text: &str) -> Cow<'_, str> {
    spell_out(text, |c| c != '\n' && c != '\t' && hides(c))
}

/// As [`visible`], for a name or title that must stay on one line.
pub fn visible_line(text: &str) -> Cow<'_, str> {
    spell_out(text, hides)
}

fn hides(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
        || matches!(c, '\u{e0000}'..='\u{e007f}')
}

fn spell_out(text: &str, unwanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&unwanted) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if unwanted(c) { shown.push_str(&format!("⟨U+{:04X}⟩", u32::from(c))) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}
