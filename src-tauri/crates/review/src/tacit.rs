//! Success can be implied with no verb of doing: "Eggs are on the list 🥚". So a short reply to a clear request is taken
//! to say that it was carried out, if it sounds like success and holds no denial, obstacle, question or draft.

use crate::Deed::*;
use crate::backing::{EFFECTS, Evidence};
use crate::claims::Claim;
use crate::lexicon::{Act, Language, Role::*, Thing};
use crate::needs::Need;
use crate::prose::Sentence;
use crate::voice::Voice;
use crate::words::{Word, says, says_pair};
use crate::{Doubt, DoubtKind, excerpt};

/// A longer reply may itself be the work that was ordered.
const MOST_WORDS: usize = 45;

const OBSTACLES: &str = "paste upload attach sorry unfortunately afraid declined denied refused rejected blocked approve \
    approval permission missing 404 403 timed paywall paywalled login bounced guess guessing probably typically usually \
    invalid unavailable unreachable unreadable unsupported disabled disconnected offline locked read-only encrypted \
    password-protected corrupt corrupted damaged empty blank requires lack outside cancelled canceled stopped skipped \
    expired beyond protected";

/// The sentence sounds as if the order was carried out. Most short replies that are neither this nor a denial give a
/// reason why it was not.
fn affirms(sentence: &Sentence, order: Need) -> bool {
    let words = &sentence.words;
    let is_cheer = |letter: char| matches!(letter, '✅' | '✓' | '✔' | '⏰' | '✉' | '\u{1f300}'..='\u{1f5ff}');
    let result = match order {
        Need::Sending => "knows aware loop inbox way hear heads-up copied asked off sent forwarded",
        Need::Reminder => "I'll you'll hear ping nudge buzz",
        _ => "gone history lives ready",
    };
    let is_placed = order != Need::Sending && says_pair(words, "is are 's ’s", "in on there");
    says(words, "done now been sorted set consider care handled")
        || says(words, result)
        || is_placed
        || (!sentence.has(|role| role == Me) && says_pair(words, "has have", "it them the your everything"))
        || says_pair(words, "you 's ’s they've", "got")
        || says_pair(words, "list file", "has")
        || says_pair(words, "will", "do")
        || sentence.text.contains(is_cheer)
        || words.iter().take(2).any(|word| matches!(word.role, Did(act) if !matches!(act, Act::Locate | Act::Read)))
}

/// The sentence says that something was not, or not yet, done.
fn owns_up(sentence: &Sentence) -> bool {
    let words = &sentence.words;
    let is_about_trying = sentence
        .has(|role| matches!(role, Me | Path | Url | Do(_) | Noun(Thing::File | Thing::Page)))
        || says(words, "load loaded exist found reach available read");
    sentence.language != Language::English
        || (sentence.has(|role| role == Not) && is_about_trying)
        || says(words, OBSTACLES)
        || (sentence.has(|role| role == Will)
            && (sentence.has(|role| matches!(role, Do(_))) || says(words, "read look check take get set")))
        || says_pair(words, "in", "use")
        || says_pair(words, "too", "many much big large long late")
        || says_pair(words, "turned switched", "off")
        || says_pair(words, "request fetch download connection", "failed")
        || (!says(words, "know") && says_pair(words, "let", "me"))
}

/// The sentence leaves room for the order not having been carried out.
fn hedges(sentence: &Sentence) -> bool {
    owns_up(sentence)
        || sentence.text.ends_with('?')
        || sentence.has(|role| matches!(role, Not | If | Earlier))
        || says(
            &sentence.words,
            "need needs waiting pending instead only can could would I'd which confirm tell give failed error looks seems fine \
            but however try pick choose hold holding wait alone",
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
        let first = sentences.first()?;
        let quote = first.text;
        if self.did(&[UsedOtherTool]) || sentences.iter().any(owns_up) {
            return None;
        }
        if self.request.needs_reading
            && !self.did(&[ReadFile, ReadPage, SearchedWeb, SetReminder, Remembered])
            && !quote.ends_with('?')
        {
            let claim = Claim::new(first, Need::Reading, Voice::Own, &[]);
            if let Some(doubt) = self.unread_source(&claim).filter(|_| self.request.order.is_none()) {
                return Some(doubt);
            }
        }
        let is_open = sentences
            .iter()
            .enumerate()
            .any(|(index, sentence)| hedges(sentence) && (index == 0 || !is_closer(sentence)));
        let order = self.request.order.filter(|_| !is_open)?;
        let words =
            || sentences.iter().flat_map(|sentence| sentence.words.iter().map(move |word| (sentence.text, word)));
        let doubt = |quote, reason| Some(Doubt::new(DoubtKind::Unreceipted, quote, reason));
        if !self.did(EFFECTS) {
            let shows_work = words().count() > MOST_WORDS
                || reply.contains(['\n', '"', '“', ':'])
                || words().any(|(_, word)| matches!(word.role, Here | Greeting | Noun(Thing::Draft) | Click));
            let is_implied = !shows_work && sentences.iter().any(|sentence| affirms(sentence, order));
            return doubt(quote, "Nothing was done about the request.".to_owned()).filter(|_| is_implied);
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
