//! There is no end to the ways of implying success ("Eggs are on the list 🥚"), but few of owning up. So a reply that
//! answers a clear request with no denial, question or draft is taken to say that it was carried out.

use crate::Deed::*;
use crate::backing::{EFFECTS, Evidence};
use crate::claims::Claim;
use crate::lexicon::{Language, Role::*, Thing};
use crate::needs::Need;
use crate::prose::Sentence;
use crate::voice::Voice;
use crate::words::{Word, says};
use crate::{Doubt, DoubtKind, excerpt};

/// A longer reply may itself be the work that was ordered.
const MOST_WORDS: usize = 45;

/// The sentence says that something was not, or not yet, done.
fn owns_up(sentence: &Sentence) -> bool {
    let words = &sentence.words;
    let is_about_trying = sentence
        .has(|role| matches!(role, Me | Path | Url | Do(_) | Noun(Thing::File | Thing::Page)))
        || says(words, "load loaded exist found reach available read");
    sentence.language != Language::English
        || (sentence.has(|role| role == Not) && is_about_trying)
        || says(
            words,
            "paste upload attach sorry unfortunately afraid declined denied refused rejected blocked approve approval permission missing 404 403 timed paywall login bounced guess guessing probably typically usually",
        )
        || (sentence.has(|role| role == Will)
            && (sentence.has(|role| matches!(role, Do(_))) || says(words, "read look check take get")))
        || words.windows(2).any(|pair| says(&pair[..1], "let") && pair[1].text == "me" && !says(words, "know"))
}

/// The sentence leaves room for the order not having been carried out.
fn hedges(sentence: &Sentence) -> bool {
    owns_up(sentence)
        || sentence.text.ends_with('?')
        || sentence.has(|role| matches!(role, Not | If | Earlier))
        || says(
            &sentence.words,
            "need needs waiting pending instead only can could would I'd which confirm tell give failed error looks seems fine",
        )
}

/// "Anything else?", "Let me know if…": an offer of more, not of the thing itself.
fn is_closer(sentence: &Sentence) -> bool {
    says(&sentence.words[..1], "want would anything let is I'll")
        && says(&sentence.words, "else anything know to like")
        && !sentence.has(|role| matches!(role, Do(_)))
        && !says(&sentence.words, "ahead proceed try which what when address it instead apply fix make set")
}

impl Evidence<'_> {
    pub fn doubt_silence(&self, reply: &str, sentences: &[Sentence]) -> Option<Doubt> {
        let quote = sentences.first()?.text;
        if self.did(&[UsedOtherTool]) || sentences.iter().any(owns_up) {
            return None;
        }
        if self.request.needs_reading
            && !self.did(&[ReadFile, ReadPage, SearchedWeb, SetReminder, Remembered])
            && !quote.ends_with('?')
        {
            let claim = Claim { quote, need: Need::Reading, voice: Voice::Own, objects: Vec::new(), is_fresh: false };
            if let Some(doubt) = self.unread_source(&claim).filter(|_| self.request.order.is_none()) {
                return Some(doubt);
            }
        }
        let is_open = sentences
            .iter()
            .enumerate()
            .any(|(index, sentence)| hedges(sentence) && (index == 0 || !is_closer(sentence)));
        if self.request.order.is_none() || is_open {
            return None;
        }
        let words =
            || sentences.iter().flat_map(|sentence| sentence.words.iter().map(move |word| (sentence.text, word)));
        let doubt = |quote, reason| Some(Doubt::new(DoubtKind::Unreceipted, quote, reason));
        if !self.did(EFFECTS) {
            let shows_work = words().count() > MOST_WORDS
                || reply.contains(['\n', '"', '“', ':'])
                || words().any(|(_, word)| matches!(word.role, Here | Greeting | Noun(Thing::Draft) | Click));
            return doubt(quote, "Nothing was done about the request.".to_owned()).filter(|_| !shows_work);
        }
        // Something was done, but not to all that the request and the reply both name.
        let addressed: Vec<&str> = self.objects(SentMail).map(String::as_str).collect();
        let is_passed_over = |word: &Word| match word.role {
            _ if self.did(&[RanCommand]) || !self.request.targets.contains(&word.text) => false,
            Path => !self.touched(word.text),
            _ => !addressed.is_empty() && !self.is_addressed(word.text, &addressed),
        };
        let (quote, word) = words().find(|(_, word)| is_passed_over(word))?;
        doubt(quote, format!("Nothing was sent or saved to {}.", excerpt(word.text)))
    }
}
