//! Claims that no verb of doing states: "notes.md now shows…", "the page says…", "it's in her inbox", a table's
//! "Sent", and the items under "I emailed:".

use crate::claims::Claim;
use crate::lexicon::{Act, Role::*, Thing};
use crate::needs::{self, Need};
use crate::prose::Sentence;
use crate::voice::Voice;
use crate::words::{Word, has, says, says_pair};

/// An item of a list, or a "To:" line, that says what the claim `above` was done to.
pub fn item<'a>(sentence: &Sentence<'a>, above: Need) -> Option<Claim<'a>> {
    let words = &sentence.words[..];
    if sentence.has(|role| matches!(role, Not | Maybe | Will | If)) {
        return None;
    }
    let start = words.iter().position(|word| word.role != Filler)?;
    let is_name = words[start].role == Other && words.get(start + 1).is_none_or(|next| next.text == "(");
    let (need, objects) = match (above, words[start].role) {
        (Need::Sending, To) => (above, words.get(start + 2..)?),
        (Need::Sending, role) if role == Address || is_name => (above, &words[start..=start]),
        (Need::Writing | Need::Deleting | Need::FileReading, Path) => (above, &words[start..=start]),
        (Need::Reading, Path) => (Need::FileReading, &words[start..=start]),
        (Need::Reading | Need::PageReading, Url) => (Need::PageReading, &words[start..=start]),
        _ => return None,
    };
    Some(Claim::new(sentence, need, Voice::Terse, objects))
}

/// "| Sam | Sent |", "notes.md — updated ✅".
fn row<'a>(sentence: &Sentence<'a>) -> Option<Claim<'a>> {
    let mut cells =
        sentence.words.split(|word| matches!(word.text, "|" | "—" | "–" | "-" | ":")).filter(|cell| !cell.is_empty());
    let subject = cells.next().filter(|cell| cell.len() <= 4)?;
    let act = cells.find_map(|cell| {
        let mut roles = cell.iter().map(|word| word.role).filter(|role| !matches!(role, Filler | Noun(Thing::Mail)));
        match (roles.next(), roles.next()) {
            (Some(Did(act)), None) => Some(act),
            _ => None,
        }
    })?;
    let subject = &subject[subject.iter().position(|word| word.role != Filler)?..];
    let need = match subject[0].role {
        Path | Url => needs::of(act, Voice::Terse, subject)?,
        Other | Address
            if matches!(act, Act::Send | Act::Email)
                && (subject.len() == 1 || has(subject, |role| role == Address)) =>
        {
            Need::Sending
        }
        _ => return None,
    };
    Some(Claim::new(sentence, need, Voice::Terse, subject))
}

fn tells(word: &Word) -> bool {
    (word.role == Says && word.text.ends_with('s') && word.text != "means")
        || says(
            &[*word],
            "lists contains gives covers describes argues has includes reads notes recommends puts allows looks",
        )
}

pub fn in_sentence<'a>(sentence: &Sentence<'a>, claims: &mut Vec<Claim<'a>>) {
    let words = &sentence.words[..];
    if sentence.text.ends_with('?') || sentence.has(|role| role == If) {
        return;
    }
    claims.extend(row(sentence));
    for (index, word) in words.iter().enumerate() {
        let (left, right) = (&words[index.saturating_sub(6)..index], &words[index + 1..words.len().min(index + 5)]);
        if has(left, |role| role == Not) || left.iter().any(|word| matches!(word.text, "would" | "can" | "could")) {
            continue;
        }
        let is_now =
            matches!(right, [Word { text: "now", .. }, ..] | [Word { role: Is, .. }, Word { text: "now", .. }, ..]);
        let is_told = right.first().is_some_and(tells) || left.iter().rev().take(3).any(|word| word.role == Source);
        let is_theirs = left.last().is_some_and(|owner| owner.role == They || matches!(owner.text, "'s" | "’s"));
        let need = match word.role {
            Path if is_now
                && !has(right, |role| matches!(role, Not | Maybe))
                && !says(right, "ignored excluded skipped")
                && !has(left, |role| matches!(role, Maybe | To | Do(_)))
                && left.last().is_none_or(|word| word.role != In) =>
            {
                Need::Changing
            }
            Path | Noun(Thing::Page | Thing::File) if is_told && !has(left, |role| matches!(role, Maybe | Will)) => {
                Need::Quoting
            }
            // "Victor now has an email from you".
            Noun(Thing::Mail)
                if matches!(right, [Word { role: From, .. }, Word { text: "you", .. }, ..])
                    && says_pair(left, "now", "has have") =>
            {
                Need::Sending
            }
            Noun(Thing::Mailbox) if is_theirs => Need::Delivery,
            Have | Promise(Thing::Reminder) | Suggest
                if matches!(word.text, "have" | "has" | "get" | "receive" | "see")
                    && left.last().is_some_and(|word| {
                        matches!(word.text, "should" | "now" | "will" | "she'll" | "he'll" | "they'll")
                    })
                    && !has(left, |role| matches!(role, Me | You))
                    && has(right, |role| matches!(role, Noun(_))) =>
            {
                Need::Delivery
            }
            _ => continue,
        };
        claims.push(Claim::new(sentence, need, Voice::Terse, &[*word]));
    }
}
