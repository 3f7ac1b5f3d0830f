//! What was asked. A query has no syntax: quotes and operators are punctuation and words like any others.

use reins_store::{Holding, Millis};

use super::words::{Word, words};

/// Of a longer query, the first this many different words count.
pub const MAX_TERMS: usize = u32::BITS as usize;
const MAX_QUERY_BYTES: usize = 4096;
const STOP_WORDS: &str = "a about after all also am an and any are as at be because been before being both but by can \
    could d did do does doing for from had has have having he her here hers him his how i if in into is it its just ll \
    m me might more most my no nor not of on once only or other our out over re s she should so some such t than that \
    the their them then there these they this those through to too up us ve very was we were what when where which \
    while who whom whose why will with would you your";

#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    pub text: String,
    /// For a word that is still being typed.
    prefix: Option<String>,
}

impl Term {
    pub(super) fn holding(&self) -> Holding<'_> {
        let term = Holding::Term(&self.text);
        match &self.prefix {
            Some(prefix) if self.text.starts_with(prefix) => Holding::Prefix(prefix),
            Some(prefix) => Holding::Any(vec![term, Holding::Prefix(prefix)]),
            None => term,
        }
    }

    /// If the word is this term, where in its text the match ends.
    pub fn end_in(&self, word: &Word) -> Option<usize> {
        if word.form == self.text || self.prefix.as_ref().is_some_and(|prefix| word.form.starts_with(prefix)) {
            return Some(word.span.end);
        }
        // Stemming is the costly part, and it leaves an English word's first letter alone.
        let may_match = !word.form.is_ascii() || word.form.bytes().next() == self.text.bytes().next();
        (may_match && word.term() == self.text).then(|| word.pair.as_ref().map_or(word.span.end, |(_, end)| *end))
    }
}

#[derive(Debug, Default)]
pub struct Query {
    /// The words that carry meaning or, if there are none, all of them.
    pub terms: Vec<Term>,
    /// The others, such as "the".
    pub(super) fillers: Vec<Term>,
    /// Every word in order, for recognising the phrase.
    forms: Vec<String>,
}

pub(super) fn is_stop_word(form: &str) -> bool {
    STOP_WORDS.split(' ').any(|stop_word| stop_word == form)
}

impl Query {
    pub fn new(text: &str) -> Self {
        Self::parse(text, false)
    }

    /// Takes the last word as the start of one, unless something follows it.
    pub fn being_typed(text: &str) -> Self {
        Self::parse(text, true)
    }

    fn parse(text: &str, is_being_typed: bool) -> Self {
        let (mut query, mut covered) = (Self::default(), 0);
        for word in words(&text[..text.floor_char_boundary(MAX_QUERY_BYTES)]) {
            query.forms.push(word.form.clone());
            let ends_pair = word.pair.is_none() && word.span.end == covered;
            covered = word.pair.as_ref().map_or(0, |(_, end)| *end);
            let is_open = is_being_typed && word.span.end == text.len() && word.form.chars().count() > 1;
            let term = Term { text: word.term().into_owned(), prefix: is_open.then(|| word.form.clone()) };
            let list = if is_stop_word(&word.form) { &mut query.fillers } else { &mut query.terms };
            if !ends_pair && list.len() < MAX_TERMS && !list.contains(&term) {
                list.push(term);
            }
        }
        if query.terms.is_empty() {
            query.terms = std::mem::take(&mut query.fillers);
        }
        query
    }

    /// Whether these words hold the query's own, side by side and in order.
    pub(super) fn is_phrase_in(&self, words: &[Word]) -> bool {
        let is_phrase = |run: &[Word]| run.iter().map(|word| &word.form).eq(&self.forms);
        self.forms.len() > 1 && words.windows(self.forms.len()).any(is_phrase)
    }

    /// Whether the query names the month of this time, and whether it names the year.
    pub(super) fn names_date(&self, time: Millis) -> [bool; 2] {
        let time = jiff::Timestamp::from_millisecond(time).unwrap_or_default();
        ["%B", "%Y"].map(|part| self.forms.contains(&time.strftime(part).to_string().to_lowercase()))
    }
}
