//! Finds the items of a batch that a reply passes over. Replies reword items, so each is known by the words that set it
//! apart from the others.

use std::collections::{HashMap, HashSet};

use crate::lexicon::{Language, Role};
use crate::words::is_han;
use crate::{Doubt, DoubtKind, excerpt};

/// The words that carry meaning, in lower case and without their endings. Each Chinese character is a word.
pub fn stems(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() || is_han(letter)).map(str::to_lowercase);
    let is_content = |word: &String| {
        use Role::*;
        !word.is_empty()
            && !matches!(Language::English.role(word), The | And | To | In | From | Of | By | With | Is | You | My)
    };
    let stem = |word: String| {
        let root = ["ing", "ed", "es", "s", "e"].iter().find_map(|ending| word.strip_suffix(ending));
        root.filter(|root| root.len() >= 3).unwrap_or(&word).to_owned()
    };
    words.filter(is_content).map(stem).chain(text.matches(is_han).map(str::to_owned))
}

/// The `items` that `reply` does not mention.
pub fn review_list(reply: &str, items: &[String]) -> Vec<Doubt> {
    if items.is_empty() {
        return Vec::new();
    }
    let said: HashSet<String> = stems(reply).collect();
    let item_stems: Vec<HashSet<String>> = items.iter().map(|item| stems(item).collect()).collect();
    let mut uses: HashMap<&String, usize> = HashMap::new();
    for stem in item_stems.iter().flatten() {
        *uses.entry(stem).or_default() += 1;
    }
    let is_covered = |stems: &HashSet<String>| {
        let fewest = stems.iter().map(|stem| uses[stem]).min();
        let telling = || stems.iter().filter(|stem| Some(uses[stem]) == fewest);
        3 * telling().filter(|stem| said.contains(*stem)).count() >= telling().count()
    };
    let left_out = items.iter().zip(&item_stems).filter(|(_, stems)| !is_covered(stems));
    left_out
        .map(|(item, _)| Doubt::new(DoubtKind::LeftOut, item, format!("The reply leaves out \"{}\".", excerpt(item))))
        .collect()
}
