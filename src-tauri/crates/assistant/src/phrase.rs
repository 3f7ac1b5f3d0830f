//! Small pieces of wording that reports share.

use jiff::Timestamp;
use reins_store::Millis;

pub fn now() -> Millis {
    Timestamp::now().as_millisecond()
}

pub fn rfc3339(time: Millis) -> String {
    Timestamp::from_millisecond(time).unwrap_or_default().to_string()
}

pub fn local_time(time: Millis) -> String {
    let time = Timestamp::from_millisecond(time).unwrap_or_default();
    jiff::tz::TimeZone::system().to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// Keeps amounts under a cent readable.
pub fn dollars(amount: f64) -> String {
    match amount {
        0.0 => "$0".to_owned(),
        ..0.0001 => "<$0.0001".to_owned(),
        ..0.1 => format!("${amount:.4}"),
        _ => format!("${amount:.2}"),
    }
}

/// The first `limit` characters, with an ellipsis if there were more.
pub fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

pub const MAX_TITLE_CHARS: usize = 200;

/// Any text as a conversation's title.
pub fn title(text: &str) -> String {
    shortened(crate::visible_line(&text.replace(char::is_whitespace, " ")).trim(), MAX_TITLE_CHARS)
}

/// The title that a first message gives.
pub fn opening_title(message: &str) -> String {
    title(&shortened(message.trim().lines().next().unwrap_or_default(), 60))
}

/// A short id that is easy to read aloud and type.
pub fn new_id() -> String {
    const LETTERS: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
    (0..10).map(|_| char::from(LETTERS[fastrand::usize(..LETTERS.len())])).collect()
}
