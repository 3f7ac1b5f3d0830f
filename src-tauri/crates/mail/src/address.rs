//! Reads addresses as people and models type them. What could be read in two ways is refused, never guessed.

use lettre::Address;
use lettre::message::Mailbox;

use crate::MailError;
use crate::error::excerpt;

const MAX_MAILBOX_BYTES: usize = 500;

/// Splits a typed list into one entry for each recipient, as `name@host` or `Name <name@host>`.
pub fn split_addresses(typed: &str) -> Result<Vec<String>, MailError> {
    let entries = serde_json::from_str(typed).unwrap_or_else(|_| vec![typed.to_owned()]);
    let mut found = Vec::new();
    for piece in entries.iter().flat_map(|entry| pieces(entry)) {
        let is_bare_list = !piece.contains(['<', '"']);
        let parts = if is_bare_list { piece.split_whitespace().collect() } else { vec![piece] };
        for part in parts.into_iter().filter(|part| *part != "and") {
            found.push(mailbox(part.strip_prefix("mailto:").unwrap_or(part))?.to_string());
        }
    }
    Ok(found)
}

/// Cuts at separators and after each `>`, except inside quotes.
fn pieces(typed: &str) -> impl Iterator<Item = &str> {
    const SEPARATORS: [char; 4] = [',', ';', '\n', '\r'];
    let (mut quoted, mut escaped) = (false, false);
    let ends_piece = move |c: char| {
        quoted ^= c == '"' && !escaped;
        escaped = quoted && c == '\\' && !escaped;
        !quoted && (c == '>' || SEPARATORS.contains(&c))
    };
    let pieces = typed.split_inclusive(ends_piece).map(|piece| piece.trim_end_matches(SEPARATORS).trim());
    pieces.enumerate().map(|(index, piece)| piece.strip_prefix("and ").filter(|_| index > 0).unwrap_or(piece))
}

/// Exactly one mailbox.
pub(crate) fn mailbox(typed: &str) -> Result<Mailbox, MailError> {
    let parsed = (typed.len() <= MAX_MAILBOX_BYTES && reads_as_shown(typed)).then(|| parse(typed.trim()));
    parsed.flatten().ok_or_else(|| MailError::Address(excerpt(typed)))
}

fn parse(typed: &str) -> Option<Mailbox> {
    if let Ok(mailbox) = typed.parse() {
        return Some(mailbox);
    }
    // People leave out the quotes that a name such as `Ann (work)` needs.
    let (name, address) = typed.strip_suffix('>')?.split_once('<')?;
    let (name, address) = (name.trim(), address.trim());
    let may_hide_a_recipient = name.contains(['@', '"', '>', ',', ';']) && name != address;
    let address: Address = address.parse().ok()?;
    (!may_hide_a_recipient).then(|| Mailbox::new(Some(name.to_owned()), address))
}

/// False for what would look different to the receiver: controls, text that is reordered, and MIME encoded words.
pub(crate) fn reads_as_shown(text: &str) -> bool {
    !text.contains(hides) && !text.contains("=?")
}

/// A header's text as one line, in the order that it was written.
pub(crate) fn one_line(text: &str, max_chars: usize) -> String {
    let words: Vec<&str> =
        text.split(|c: char| c.is_whitespace() || hides(c)).filter(|word| !word.is_empty()).collect();
    words.join(" ").chars().take(max_chars).collect()
}

fn hides(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
