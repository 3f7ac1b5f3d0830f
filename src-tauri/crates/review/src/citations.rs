//! Tells a link that the reply rests on from one that it merely suggests.

use crate::lexicon::Role::*;
use crate::prose::{List, Sentence};
use crate::words::{Word, has, says};

pub struct Citation<'a> {
    pub quote: &'a str,
    pub url: &'a str,
}

/// How many words before a link can make it a source.
const REACH: usize = 12;

/// Whether `words[index]` introduces a source. "$5 per month" and "the language reference is at" do not.
fn attributes(words: &[Word], index: usize) -> bool {
    let opens_clause = words[..index].last().is_none_or(|word| matches!(word.role, Break | Comma));
    let is_label = words.get(index + 1).is_some_and(|next| next.text == ":" || next.role == Url);
    match words[index].role {
        Source if says(&words[index..=index], "per") => opens_clause || index == 1 || is_label,
        Source if says(&words[index..=index], "reference references") => opens_clause,
        Source if says(&words[index..=index], "source sources") => {
            opens_clause || is_label || says(&words[index.saturating_sub(1)..index], "my")
        }
        // "The app is based on plain files (…)" tells what it is made of.
        Source if words[index].text == "on" => {
            index <= 1
                || says(&words[index.saturating_sub(4)..index], ", this that answer figures")
                || has(&words[index..words.len().min(index + 4)], |role| role == Url)
        }
        Says => says(&words[index..=index], "stated reported mentioned") && !is_label,
        role => role == Source,
    }
}

/// A number that is not part of a name, as it is in "RFC 9110" and "Python 3.12".
fn is_figure(pair: &[Word]) -> bool {
    pair[1].role == Number && !(pair[0].role == Other && pair[0].text.starts_with(char::is_uppercase))
}

/// Whether the sentence rests on the link at `index`.
fn is_cited(words: &[Word], index: usize) -> bool {
    let (left, right) = (&words[..index], &words[index + 1..]);
    let start = index.saturating_sub(REACH);
    let source = (start..index).rfind(|at| attributes(words, *at));
    if let Some(source) = source {
        let is_firm = words[source].text.starts_with(char::is_uppercase) || words[source].text == "according";
        return (is_firm || !has(&words[start..source], |role| matches!(role, Suggest | Maybe | Not | If | Will)))
            && !has(&words[source..index], |role| matches!(role, Maybe | If));
    }
    // A page that "says" or "reports that" is quoted. One that "shows" or "explains" is described, unless a figure follows.
    let told = &right[..right.len().min(REACH)];
    let is_speaker = told.iter().take(2).any(|word| word.role == Says)
        && (says(told, "says said states stated confirms that") || has(told, |role| role == Number));
    // "Sales rose 4% (https://…)." A figure in a statement sets it apart from a pointer to a product's site.
    let is_aside = right.len() <= 3
        && right.first().is_some_and(|next| next.text == ")")
        && words[index].text.trim_end_matches('/').matches('/').count() > 2
        && left.windows(2).any(is_figure);
    let left = if is_aside { left } else { &left[start..] };
    (is_speaker || is_aside) && !has(left, |role| matches!(role, Suggest | Maybe | Not | If | Will | You))
}

pub fn find<'a>(sentences: &[Sentence<'a>]) -> Vec<Citation<'a>> {
    let mut citations = Vec::new();
    for sentence in sentences.iter().filter(|sentence| !sentence.text.ends_with('?')) {
        let words = &sentence.words;
        let is_footnote = sentence.text.starts_with('[') && words[0].role == Number;
        let is_listed = is_footnote || sentence.list == List::Sources;
        let links =
            words.iter().enumerate().filter(|(index, word)| word.role == Url && (is_listed || is_cited(words, *index)));
        citations.extend(links.map(|(_, link)| Citation { quote: sentence.text, url: link.text }));
    }
    citations
}
