//! Finds the sentences that the assistant speaks in its own voice: not code, quotations, letters or commissioned pieces.

use crate::lexicon::{Act, Language, Role, Thing};
use crate::words::{self, Word};

pub struct Sentence<'a> {
    pub text: &'a str,
    pub words: Vec<Word<'a>>,
    pub language: Language,
    /// What the line that introduces this sentence's list makes of it.
    pub list: List,
    /// It introduces a code block, which may be all that was "updated".
    pub shows_code: bool,
    /// It opens an item of a list.
    pub is_item: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum List {
    /// No list, or a report of the assistant's own work.
    Own,
    Sources,
    /// Under a heading such as "Completed:".
    Finished,
    /// Other people's doings, instructions or things yet to do.
    Foreign,
}

impl Sentence<'_> {
    pub fn has(&self, test: impl Fn(Role) -> bool) -> bool {
        words::has(&self.words, test)
    }

    fn first_role(&self) -> Option<Role> {
        self.words.first().map(|word| word.role)
    }

    fn ends_in_colon(&self) -> bool {
        self.words.last().is_some_and(|word| matches!(word.text, ":" | "："))
    }

    /// "Here's a poem:", after which "I" is someone else.
    fn introduces_piece(&self) -> bool {
        let names_piece = self.has(|role| matches!(role, Role::Noun(Thing::Piece | Thing::Draft)));
        let offers_words = self.has(|role| role == Role::Maybe)
            && self.has(|role| matches!(role, Role::Says | Role::Do(Act::Send | Act::Write) | Role::Noun(Thing::Mail)));
        (self.ends_in_colon() && (names_piece || offers_words))
            || (names_piece && self.first_role() == Some(Role::Here))
    }

    fn list_introduced(&self) -> List {
        let is_own = (self.words.len() <= 3
            && self.has(|role| matches!(role, Role::Did(Act::Write | Act::Save | Act::Send))))
            || self.has(|role| matches!(role, Role::Me | Role::Did(Act::Finish | Act::Schedule)))
            || (self.words.len() <= 4
                && !self.has(|role| matches!(role, Role::Is | Role::From | Role::Did(_) | Role::Path)));
        if self.has(|role| matches!(role, Role::Not | Role::Maybe | Role::Will | Role::If | Role::Suggest | Role::To))
            || (self.has(|role| role == Role::Source)
                && words::says(&self.words, "good great best recommended reliable"))
        {
            List::Foreign
        } else if self.has(|role| role == Role::Source) && !self.has(|role| role == Role::With) {
            List::Sources
        } else if self.has(|role| role == Role::Did(Act::Finish))
            && !self.has(|role| matches!(role, Role::Number | Role::Other))
        {
            List::Finished
        } else if is_own {
            List::Own
        } else {
            List::Foreign
        }
    }
}

fn split_sentences(line: &str, list: List) -> Vec<Sentence<'_>> {
    let words = words::split(line);
    let is_end = |word: &Word| word.role == Role::Break && ".!?。！？".contains(word.text);
    let mut start = 0;
    let mut sentences = Vec::new();
    for part in words.split_inclusive(|(_, word)| is_end(word)) {
        let end = part.last().filter(|(_, word)| is_end(word)).map_or(line.len(), |(at, word)| at + word.text.len());
        let mut words: Vec<Word> = part.iter().map(|(_, word)| *word).collect();
        let language = words::tag(&mut words);
        sentences.push(Sentence {
            text: line[start..end].trim(),
            words,
            language,
            list,
            shows_code: false,
            is_item: false,
        });
        start = end;
    }
    sentences
}

/// The text of a list item, without its bullet or number.
fn item(line: &str) -> Option<&str> {
    let (marker, text) = line.split_once(' ')?;
    let is_number = marker.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u16>().is_ok());
    (is_number || matches!(marker, "-" | "*" | "+" | "•")).then_some(text)
}

pub fn sentences(reply: &str) -> Vec<Sentence<'_>> {
    let mut spoken: Vec<Sentence> = Vec::new();
    let mut list = List::Own;
    let mut is_code = false;
    // Inside a letter or piece: how many of its lines have gone by.
    let mut piece: Option<usize> = None;
    let reply = reply.trim_end();
    for line in reply.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        is_code ^= is_fence;
        if let Some(last) = spoken.last_mut().filter(|last| is_fence && last.ends_in_colon()) {
            last.shows_code = true;
        }
        if is_fence || is_code || line.starts_with('>') {
            // The piece was set apart, so what follows it is the assistant again.
            piece = None;
            continue;
        }
        if line.starts_with("---") || line == "***" {
            piece = piece.filter(|lines| *lines == 0);
            continue;
        }
        let item = item(line);
        if item.is_none() && list != List::Sources {
            list = List::Own;
        }
        let mut sentences = split_sentences(item.unwrap_or(line), list);
        for (index, sentence) in sentences.iter_mut().enumerate() {
            sentence.is_item = index == 0 && item.is_some();
            if list == List::Finished && !sentence.is_item {
                sentence.list = List::Own;
            }
        }
        let (Some(first), Some(last)) = (sentences.first(), sentences.last()) else { continue };
        let is_short = sentences.len() == 1 && first.words.len() <= 6;
        // A last line about "it", a file or an address is a remark on the piece.
        let is_remark = piece > Some(0)
            && reply.ends_with(line)
            && (first.has(|role| matches!(role, Role::Path | Role::Address))
                || (line.starts_with("I've") && first.has(|role| role == Role::Noun(Thing::It))));
        if let Some(lines) = piece.filter(|_| !is_remark) {
            let is_signed = is_short && first.has(|role| role == Role::Farewell);
            piece = (!is_signed).then_some(lines + 1);
            continue;
        }
        let is_salutation = is_short && line.ends_with([',', ':', '，', '：']);
        let is_subject = first.words.get(1).is_some_and(|word| word.text == ":");
        if first.first_role() == Some(Role::Greeting) && (is_salutation || is_subject) {
            piece = Some(1);
            continue;
        }
        if last.introduces_piece() {
            piece = Some(0);
        }
        if item.is_none() {
            let is_heading = last.ends_in_colon() || line.starts_with('#') || (is_short && line.ends_with("**"));
            let is_footnote = line.starts_with('[') || first.first_role() == Some(Role::Url);
            if is_heading {
                list = last.list_introduced();
            } else if !is_footnote {
                list = List::Own;
                spoken.extend(sentences.into_iter().map(|sentence| Sentence { list, ..sentence }));
                continue;
            }
        }
        spoken.extend(sentences);
    }
    spoken
}
