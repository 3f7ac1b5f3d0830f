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
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(c, '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}')
        || matches!(c, '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}')
}

/// Invisible too, but emoji and some scripts need one or two of these after a character.
fn shapes(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{34f}' | '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}')
}

fn spell_out(text: &str, unwanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(|c| unwanted(c) || shapes(c)) {
        return Cow::Borrowed(text);
    }
    let (mut shown, mut shapers_allowed) = (String::with_capacity(text.len()), 2_u8);
    for c in text.chars() {
        let is_unwanted = if shapes(c) { shapers_allowed == 0 } else { unwanted(c) };
        if is_unwanted {
            shown.push_str(&format!("⟨U+{:04X}⟩", u32::from(c)))
        } else {
            shown.push(c)
        }
        shapers_allowed = match c {
            _ if shapes(c) => shapers_allowed.saturating_sub(1),
            // These start keycap emoji.
            '0'..='9' | '#' | '*' => 1,
            _ if c.is_ascii() => 0,
            _ => 2,
        };
    }
    Cow::Owned(shown)
}
