//! Turns text into terms, the same way for what is stored and what is asked. A word's script picks its stemmer,
//! so no language has to be detected.

use std::borrow::Cow;
use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// No typed message is longer. Of an imported one, only this much is searched.
const MAX_TEXT_BYTES: usize = 2 << 20;
const MAX_TERM_BYTES: usize = 64;
/// In the order in which they are taken off, after Larkey's "light10" stemmer.
const ARABIC_PREFIXES: [&str; 7] = ["وال", "بال", "كال", "فال", "لل", "ال", "و"];
const ARABIC_SUFFIXES: [&str; 8] = ["ها", "ان", "ات", "ون", "ين", "يه", "ه", "ي"];

#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    /// Where it stands in the text.
    pub span: Range<usize>,
    /// Without case or accents. In a script without spaces, one character.
    pub form: String,
    /// In a script without spaces, this character and the next, and where that ends.
    pub pair: Option<(String, usize)>,
}

impl Word {
    /// What it is matched by: its stem, or its pair of characters.
    pub fn term(&self) -> Cow<'_, str> {
        match (&self.pair, self.form.chars().next()) {
            (Some((pair, _)), _) => pair.into(),
            (_, Some('a'..='z')) => Stemmer::create(Algorithm::English).stem(&self.form),
            (_, Some('а'..='я')) => Stemmer::create(Algorithm::Russian).stem(&self.form),
            (_, Some('\u{621}'..='\u{64A}')) => arabic_stem(&self.form).into(),
            _ => self.form.as_str().into(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Spaced,
    Unspaced,
    Emoji,
    Mark,
    Other,
}

fn class(c: char) -> Class {
    match c {
        _ if c.is_ascii_alphanumeric() => Class::Spaced,
        _ if c.is_ascii() => Class::Other,
        // The voicing marks of half-width kana, and the soft hyphen.
        '\u{FF9E}' | '\u{FF9F}' | '\u{AD}' => Class::Mark,
        _ if is_combining_mark(c) => Class::Mark,
        '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1FAFF}' => Class::Emoji,
        _ if !c.is_alphanumeric() => Class::Other,
        // Thai and Lao, Burmese, Khmer, then kana, Han and Hangul.
        '\u{E00}'..='\u{EFF}'
        | '\u{1000}'..='\u{109F}'
        | '\u{1780}'..='\u{17FF}'
        | '\u{3000}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7AF}'
        | '\u{F900}'..='\u{FAFF}'
        | '\u{FF66}'..='\u{FF9D}'
        | '\u{20000}'..='\u{3FFFF}' => Class::Unspaced,
        _ => Class::Spaced,
    }
}

pub fn words(text: &str) -> impl Iterator<Item = Word> {
    let (text, mut from) = (&text[..text.floor_char_boundary(MAX_TEXT_BYTES)], 0);
    let found = std::iter::from_fn(move || {
        let start = from + text[from..].find(|c| !matches!(class(c), Class::Other | Class::Mark))?;
        let (kind, end) = unit(text, start)?;
        from = end;
        let next = (kind == Class::Unspaced).then(|| unit(text, end)).flatten();
        let pair = next.filter(|(next, _)| *next == kind).map(|(_, end)| (fold(&text[start..end]), end));
        Some(Word { span: start..end, form: fold(&text[start..end]), pair })
    });
    found.filter(|word| !word.form.is_empty())
}

/// The class and end of the word, or lone character with its marks, that begins at `start`.
fn unit(text: &str, start: usize) -> Option<(Class, usize)> {
    let mut rest = text[start..].char_indices().map(|(at, c)| (start + at, class(c)));
    let (_, kind) = rest.next()?;
    let after = rest.find(|&(_, next)| next != Class::Mark && (kind, next) != (Class::Spaced, Class::Spaced));
    Some((kind, after.map_or(text.len(), |(at, _)| at)))
}

fn fold(word: &str) -> String {
    let word = &word[..word.floor_char_boundary(4 * MAX_TERM_BYTES)];
    let mut folded = if word.is_ascii() { word.to_ascii_lowercase() } else { without_accents(word) };
    folded.truncate(folded.floor_char_boundary(MAX_TERM_BYTES));
    folded
}

fn without_accents(word: &str) -> String {
    let mut plain = String::new();
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            // Russian's й is a letter of its own.
            '\u{306}' if plain.ends_with('и') => plain.push(c),
            // Accents, Hebrew points, Arabic vowels and stretching, and variation selectors.
            '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5C7}' | '\u{64B}'..='\u{65F}' | '\u{670}' | '\u{640}' => {}
            '\u{FE00}'..='\u{FE0F}' | '\u{AD}' => {}
            'ß' => plain += "ss",
            'æ' => plain += "ae",
            'œ' => plain += "oe",
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ς' => plain.push('σ'),
            'ة' => plain.push('ه'),
            'ى' | 'ی' => plain.push('ي'),
            'ک' => plain.push('ك'),
            _ if class(c) == Class::Other => {}
            _ => plain.push(c),
        }
    }
    plain.nfc().collect()
}

fn arabic_stem(word: &str) -> &str {
    let is_enough = |stem: &&str| stem.chars().count() >= 3;
    let stem = ARABIC_PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix).filter(is_enough)).unwrap_or(word);
    ARABIC_SUFFIXES.iter().fold(stem, |stem, suffix| stem.strip_suffix(suffix).filter(is_enough).unwrap_or(stem))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_gives_ordered_words_that_the_index_keeps_whole(text in "(\\PC|[ a東ｶﾞ\u{301}ﷺ½]){0,40}") {
            let mut end = 0;
            for word in words(&text) {
                prop_assert!(word.span.start >= end && text.get(word.span.clone()).is_some());
                end = word.span.end;
                for term in [&word.term(), word.form.as_str()] {
                    let is_kept = |c: char| !c.is_ascii() || c.is_ascii_lowercase() || c.is_ascii_digit();
                    prop_assert!(!term.is_empty() && term.chars().all(is_kept), "{term:?}");
                }
            }
        }
    }
}
