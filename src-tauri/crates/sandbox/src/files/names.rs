//! How file systems bend names. Pure functions, so that every platform's rules are tested on all of them.

use std::ffi::OsStr;

/// One spelling for all the names that some file system takes to be the same.
pub(super) fn fold(name: &OsStr) -> String {
    let name = name.to_string_lossy();
    let trimmed = name.trim_end_matches(['.', ' ']);
    if trimmed.is_ascii() {
        return trimmed.to_ascii_lowercase();
    }
    // Going through upper case also folds letters such as the long s, as APFS does.
    trimmed.chars().filter(|c| !hfs_ignores(*c)).flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

fn hfs_ignores(c: char) -> bool {
    matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}')
}

/// Why Windows would read this name as something other than a plain file.
pub(super) fn windows_objection(name: &str) -> Option<&'static str> {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    let is_port = port.is_some_and(|n| n.chars().count() == 1 && "0123456789¹²³".contains(n));
    if name.contains(':') {
        Some("a colon names an alternate data stream")
    } else if is_port || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str()) {
        Some("Windows reserves this name for a device")
    } else if name.ends_with(['.', ' ']) {
        Some("Windows drops a dot or space at the end of a name")
    } else if name.contains(|c: char| c < ' ' || "<>\"|?*".contains(c)) {
        Some("Windows does not allow one of its characters")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_fold_together() {
        for spelling in [".SSH", ".ssh.", ".ssh ", ".ſſh", ".s\u{200c}sh"] {
            assert_eq!(fold(spelling.as_ref()), ".ssh", "{spelling:?}");
        }
    }

    #[test]
    fn windows_devices_and_streams_are_refused() {
        for name in ["NUL", "con.txt", "Aux .log", "COM1", "lpt².x", "a.txt:hidden", "a.", "a ", "a?b", "conin$"] {
            assert!(windows_objection(name).is_some(), "{name:?}");
        }
        for name in ["console.txt", "com10", "com", ".gitignore", "null", "a b.txt", "résumé.pdf"] {
            assert_eq!(windows_objection(name), None, "{name:?}");
        }
    }
}
