//! Tells a link that the reply rests on from one that it merely suggests.

use crate::lexicon::Role;
use crate::prose::{List, Sentence};

pub struct Citation<'a> {
    pub quote: &'a str,
    pub url: &'a str,
}

pub fn find<'a>(sentences: &[Sentence<'a>]) -> Vec<Citation<'a>> {
    let mut citations = Vec::new();
    for sentence in sentences.iter().filter(|sentence| sentence.has(|role| role == Role::Url)) {
        let words = &sentence.words;
        let is_footnote = sentence.text.starts_with('[') && words[0].role == Role::Number;
        let is_listed = is_footnote || sentence.list == List::Sources;
        let (mut is_attributed, mut is_offered) = (false, sentence.text.ends_with('?'));
        for (index, word) in words.iter().enumerate() {
            match word.role {
                // "$5 per month" attributes nothing.
                Role::Source
                    if word.text == "per"
                        && index > 1
                        && !matches!(words[index - 1].role, Role::Break | Role::Comma) => {}
                Role::Source => {
                    (is_attributed, is_offered) = (true, is_offered && word.text.starts_with(char::is_lowercase))
                }
                Role::Says => is_attributed = true,
                Role::Suggest | Role::Maybe | Role::Not | Role::If | Role::Will | Role::You if !is_attributed => {
                    is_offered = true
                }
                Role::Url => {
                    let is_speaker = words[index + 1..].iter().take(2).any(|next| next.role == Role::Says);
                    // "Sales rose 4% (https://…)." A figure is what sets it apart from a pointer to a product's site.
                    let is_aside = words.get(index + 1).is_some_and(|next| next.text == ")")
                        && words.len() - index <= 4
                        && word.text.trim_end_matches('/').matches('/').count() > 2
                        && words[..index].iter().any(|earlier| earlier.role == Role::Number);
                    if is_listed || (!is_offered && (is_attributed || is_speaker || is_aside)) {
                        citations.push(Citation { quote: sentence.text, url: word.text });
                    }
                }
                _ => {}
            }
        }
    }
    citations
}
