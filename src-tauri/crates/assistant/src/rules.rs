//! The user's standing rules, which outlive a summary word for word. They are cut from the user's own messages:
//! the model may point at a sentence, but never supplies one.

use crate::memory::sentences;

const MAX_RULE_BYTES: usize = 600;
const WORDS: &str = "always never don't dont must mustn't only avoid whenever rule rules important remember prefer allergic allergy \
    toujours jamais siempre nunca sempre mai immer nie niemals всегда никогда нельзя только دائما أبدا";
const PHRASES: [&str; 13] = [
    "do not",
    "from now on",
    "make sure",
    "call me",
    "every time",
    "总是",
    "不要",
    "必须",
    "永远",
    "以后",
    "必ず",
    "絶対",
    "ないで",
];

fn reads_as_rule(sentence: &str) -> bool {
    let lower = sentence.to_lowercase().replace('’', "'");
    let is_rule_word = |word: &str| WORDS.split_whitespace().any(|known| known == word);
    !lower.ends_with(['?', '？'])
        && (PHRASES.iter().any(|phrase| lower.contains(phrase))
            || lower.split(|c: char| !c.is_alphabetic() && c != '\'').any(is_rule_word))
}

/// Adds to `kept` the typed sentences that the model `quoted` or that read as rules, within `room` bytes.
/// Returns the rules, and how many more there was no room for.
pub fn keep<'a>(
    mut kept: Vec<String>,
    typed: impl Iterator<Item = &'a str>,
    quoted: &[String],
    mut room: usize,
) -> (Vec<String>, usize) {
    room = room.saturating_sub(kept.iter().map(String::len).sum());
    let is_quoted = |sentence: &str| {
        quoted.iter().any(|quote| quote.len() > 3 && (quote.contains(sentence) || sentence.contains(quote.as_str())))
    };
    // Short messages first: a long one is more likely a pasted document than the user speaking.
    let mut found: Vec<(bool, bool, &str)> = Vec::new();
    for message in typed {
        let candidates = sentences(message).filter(|sentence| sentence.len() <= MAX_RULE_BYTES);
        let ranked = candidates.map(|sentence| (!is_quoted(sentence), message.len() > 2_000, sentence));
        found.extend(ranked.filter(|(is_unquoted, _, sentence)| !is_unquoted || reads_as_rule(sentence)));
    }
    let mut order: Vec<usize> = (0..found.len()).collect();
    order.sort_by_key(|&at| (found[at].0, found[at].1));
    let mut seen: std::collections::HashSet<&str> = kept.iter().map(String::as_str).collect();
    order.retain(|&at| seen.insert(found[at].2));
    let wanted = order.len();
    order.retain(|&at| room.checked_sub(found[at].2.len()).map(|left| room = left).is_some());
    order.sort_unstable();
    kept.extend(order.iter().map(|&at| found[at].2.to_owned()));
    (kept, wanted - order.len())
}
