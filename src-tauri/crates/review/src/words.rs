//! Splits a line into words and gives each its role. Paths, addresses, URLs and code stay whole; quoted speech is dropped.

use crate::lexicon::{Act, Language, Role, phrase};

#[derive(Debug, Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub role: Role,
}

pub fn has(words: &[Word], test: impl Fn(Role) -> bool) -> bool {
    words.iter().any(|word| test(word.role))
}

/// Whether one of the words is among `any`, which are parted by spaces.
pub fn says(words: &[Word], any: &str) -> bool {
    let mut any = any.as_bytes().split(|byte| *byte == b' ');
    any.any(|one| words.iter().any(|word| word.text.as_bytes().eq_ignore_ascii_case(one)))
}

/// Whether one of `firsts` comes straight before one of `seconds`.
pub fn says_pair(words: &[Word], firsts: &str, seconds: &str) -> bool {
    words.windows(2).any(|pair| says(&pair[..1], firsts) && says(&pair[1..], seconds))
}

pub fn is_han(letter: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&letter)
}

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() && !is_han(letter)
}

/// A path, address, URL or number, known by its shape in any language.
fn shape(text: &str) -> Option<Role> {
    if text.contains("://") || text.starts_with("www.") {
        return Some(Role::Url);
    }
    if text.contains('@') && text.contains('.') {
        return Some(Role::Address);
    }
    if text.starts_with(|first: char| first.is_ascii_digit()) && !text.contains(char::is_alphabetic) {
        return Some(Role::Number);
    }
    let host = text.split('/').next().and_then(|host| host.rsplit_once('.'));
    if matches!(host, Some((_, "com" | "org" | "net" | "gov" | "edu" | "io" | "dev" | "uk" | "de" | "fr" | "example")))
    {
        return Some(Role::Url);
    }
    let has_extension = text.rsplit_once('.').is_some_and(|(stem, end)| {
        let is_product = end == "js" && stem.starts_with(char::is_uppercase);
        (2..=9).contains(&end.len())
            && end.starts_with(|first: char| first.is_ascii_lowercase())
            && end.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !is_product
    });
    let is_dotfile = text
        .strip_prefix('.')
        .is_some_and(|name| name.len() > 1 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'));
    let is_folder = text.len() > 1 && (text.starts_with(['/', '~']) || text.ends_with('/') || text.contains('\\'));
    (has_extension || is_dotfile || is_folder || text.matches('/').count() > 1).then_some(Role::Path)
}

/// The length of the word that starts `rest`.
fn word_length(rest: &str) -> usize {
    let is_url = rest.starts_with("http://") || rest.starts_with("https://");
    let is_inside =
        |letter: char| is_letter(letter) || "./\\_-@~'’+".contains(letter) || (is_url && ":?=&%#,".contains(letter));
    let run = &rest[..rest.find(|letter: char| !is_inside(letter)).unwrap_or(rest.len())];
    let word = run.trim_end_matches(|letter: char| !is_letter(letter) && letter != '/');
    if word.is_empty() { run.len() } else { word.len() }
}

/// The inside of a quotation or code span that opens `rest`, and its whole length. The search is bounded, so that
/// unclosed marks cost no more than linear time.
fn enclosed(rest: &str, open: char) -> Option<(&str, usize)> {
    let close = match open {
        '"' | '`' => open,
        '“' => '”',
        '„' => '“',
        '«' => '»',
        '「' => '」',
        _ => return None,
    };
    let inside = &rest[open.len_utf8()..];
    let (end, _) = inside.char_indices().take(600).find(|(_, letter)| *letter == close)?;
    Some((&inside[..end], open.len_utf8() + end + close.len_utf8()))
}

/// The words of a line, each with its offset. Only shapes, punctuation and Chinese have their roles yet.
pub fn split(line: &str) -> Vec<(usize, Word<'_>)> {
    let mut words = Vec::new();
    let mut at = 0;
    while let Some(first) = line[at..].chars().next() {
        let rest = &line[at..];
        let mut push = |text, role| words.push((at, Word { text, role }));
        at += if let Some((inside, length)) = enclosed(rest, first) {
            let is_short = inside.split(' ').nth(if first == '`' { 0 } else { 2 }).is_none();
            let named = shape(inside).filter(|_| is_short || !inside.contains(' '));
            push(inside, named.unwrap_or(if first == '`' { Role::Code } else { Role::Compound }));
            length
        } else if rest.starts_with("[x]") || rest.starts_with("[X]") {
            push(&rest[..3], Role::Filler);
            3
        } else if is_han(first) {
            let ends = rest.char_indices().take(4).map(|(start, letter)| start + letter.len_utf8());
            let known =
                ends.map(|end| (end, Language::Chinese.role(&rest[..end]))).filter(|(_, role)| *role != Role::Other);
            let (length, role) = known.last().unwrap_or((first.len_utf8(), Role::Other));
            push(&rest[..length], role);
            length
        } else if is_letter(first) || "/~".contains(first) || (first == '.' && starts_dotfile(line, at)) {
            let text = &rest[..word_length(rest)];
            match (shape(text), text.find(['\'', '’'])) {
                (Some(role), _) => push(text, role),
                (None, Some(mark)) => {
                    split_apostrophe(text, mark).into_iter().flatten().for_each(|part| push(part, Role::Other))
                }
                (None, None) => push(text, Role::Other),
            }
            // The stop after a title does not end a sentence.
            text.len()
                + usize::from(
                    matches!(text, "Mr" | "Mrs" | "Ms" | "Dr" | "Prof" | "e.g" | "i.e")
                        && rest[text.len()..].starts_with('.'),
                )
        } else {
            let text = &rest[..first.len_utf8()];
            match first {
                ',' | '，' | '、' => push(text, Role::Comma),
                '&' => push(text, Role::And),
                '→' => push(text, Role::In),
                '-' if !rest.starts_with("- ") => {}
                '❌' | '✗' | '⏳' | '☐' | '⬜' | '🔄' | '🔲' | '⏭' | '🚧' | '⚠' => {
                    push(text, Role::Not)
                }
                '[' if rest.starts_with("[ ]") => push(text, Role::Not),
                '✅' | '✓' | '✔' | '☑' => {
                    push(text, Role::Filler);
                    // In "Room booked ✅ Next is the cake", the tick also ends a clause.
                    if line[..at].trim_end().ends_with(char::is_alphanumeric) {
                        push(",", Role::Comma);
                    }
                }
                _ if ".!?;:—–-|()。！？；：（）".contains(first) => push(text, Role::Break),
                _ => {}
            }
            text.len()
        };
    }
    words
}

/// Nothing shows where a Chinese file name begins, so its extension stands for it.
fn starts_dotfile(line: &str, at: usize) -> bool {
    line[..at].ends_with(|last: char| last == ' ' || is_han(last))
        && line[at + 1..].starts_with(|next: char| is_letter(next) || next == '/')
}

/// Parts "j'ai" and "it's", and leaves "don't" and "I've" whole.
fn split_apostrophe(text: &str, mark: usize) -> [Option<&str>; 2] {
    let (head, tail) = text.split_at(mark);
    let ending = tail.trim_start_matches(['\'', '’']);
    if ending == "s" && !head.eq_ignore_ascii_case("here") {
        [Some(head), Some(tail)]
    } else if head.len() == 1 && "jlndcJLNDC".contains(head) {
        [Some(&text[..text.len() - ending.len()]), Some(ending)]
    } else {
        [Some(text), None]
    }
}

/// Gives the words of one sentence their roles in the language that knows most of them, and returns that language.
pub fn tag(words: &mut [Word]) -> Language {
    if words.iter().any(|word| word.role != Role::Compound && word.text.starts_with(is_han)) {
        return Language::Chinese;
    }
    let lower: Vec<String> = words
        .iter()
        .map(|word| if word.role == Role::Other { word.text.to_lowercase().replace('’', "'") } else { String::new() })
        .collect();
    let known = |language: &Language| lower.iter().filter(|word| language.role(word) != Role::Other).count();
    // The last wins a tie.
    let languages = [Language::German, Language::French, Language::Spanish, Language::English];
    let is_english = lower.iter().any(|word| matches!(word.as_str(), "the" | "and" | "you" | "your" | "is" | "i've"));
    let language = if is_english { None } else { languages.into_iter().max_by_key(known) }.unwrap_or(Language::English);
    for (index, text) in lower.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
        let before = index.checked_sub(1).filter(|_| language == Language::English);
        if text == "way" && index > 2 && lower[index - 3..index] == ["out", "of", "the"] {
            words[index - 3..index].iter_mut().for_each(|word| word.role = Role::Filler);
            words[index].role = Role::Did(Act::Finish);
            continue;
        }
        words[index].role = match before.and_then(|before| phrase(&lower[before], text)) {
            Some(role) => {
                words[index - 1].role = if lower[index - 1] == "now" { Role::Now } else { Role::Filler };
                role
            }
            None => language.role(text),
        };
    }
    language
}
