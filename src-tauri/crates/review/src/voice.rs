//! Who a verb says did the deed: the assistant, nobody in particular, or someone else.

use crate::lexicon::{Act, Language, Role, Role::*, Thing};
use crate::needs;
use crate::words::{Word, has, says};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    /// "I sent it."
    Own,
    /// "Sent." "Email sent."
    Terse,
    /// "It has been sent."
    Perfect,
    /// "It was sent", which may be told of what was read.
    Past,
    /// "It is sent", which may be how things work.
    Present,
}

pub fn is_named(role: Role) -> bool {
    matches!(role, Path | Address | Url)
}

fn is_auxiliary(role: Role) -> bool {
    matches!(role, Have | Is | Was | Been | Filler | Now | Earlier | All | Managed)
}

/// Whether these words are a bare noun phrase for something that the assistant handles: "the email to Bob".
fn is_thing(subject: &[Word]) -> bool {
    let head = subject.iter().position(|word| matches!(word.role, Noun(_) | Path | Code | Compound));
    head.is_some_and(|head| {
        head <= 4 && !has(&subject[..head], |role| matches!(role, They | Is | In | To | From | Did(_)))
    }) && !has(subject, |role| matches!(role, They | My))
}

fn passive(auxiliaries: &[Word]) -> Option<Voice> {
    let uses = |role: Role| has(auxiliaries, |other| other == role);
    if uses(Been) || (uses(Is) && uses(Now)) {
        Some(Voice::Perfect)
    } else if uses(Was) {
        Some(Voice::Past)
    } else {
        uses(Is).then_some(Voice::Present)
    }
}

/// Who a verb says did it. `carried` is the voice that a verb with no subject of its own takes.
pub fn voice(language: Language, act: Act, left: &[Word], right: &[Word], carried: Option<Voice>) -> Option<Voice> {
    if matches!(language, Language::German | Language::Chinese) {
        // Objects stand between the subject and the verb.
        if language == Language::Chinese
            && !has(left, |role| role == Have)
            && !has(right, |role| role == Have)
            && act != Act::Pass
        {
            return None;
        }
        return match left.iter().map(|word| word.role).find(|role| !is_auxiliary(*role)) {
            _ if has(left, |role| role == They) => None,
            _ if has(left, |role| role == Me) => Some(Voice::Own),
            None | Some(With) => carried,
            Some(The | Noun(_) | Path | You) if is_thing(left) => passive(left).or(Some(Voice::Terse)),
            _ if has(left, |role| role == Path) => passive(left).filter(|voice| *voice == Voice::Perfect),
            _ => None,
        };
    }
    let is_skipped = |role: Role| is_auxiliary(role) || (language != Language::English && role == The);
    let (subject, auxiliaries) =
        left.split_at(left.iter().rposition(|word| !is_skipped(word.role)).map_or(0, |at| at + 1));
    let passive = passive(auxiliaries);
    match subject.last().map(|word| word.role) {
        Some(Me) if passive.is_none() => Some(Voice::Own),
        None if passive.is_some() => passive,
        None | Some(And) => carried,
        Some(You | They | The | To) => None,
        _ if passive.is_some() => {
            let is_recipient = matches!(act, Act::Email | Act::Tell | Act::Finish)
                || (act == Act::Send && subject.len() == 1 && passive == Some(Voice::Perfect));
            let is_users = (passive == Some(Voice::Perfect) && has(subject, |role| role == Path))
                || subject[0].role == You && (has(right, is_named) || !needs::recipients(right).is_empty());
            passive.filter(|_| {
                is_recipient
                    || is_users
                    || is_thing(subject)
                    || (passive != Some(Voice::Present) && has(right, is_named) && !has(subject, |role| role == They))
            })
        }
        // With no auxiliary: "Email sent", "The tests pass", but not "The script deleted the files".
        Some(Noun(_) | Path | Number | Code | Address | Other)
            if is_thing(subject)
                || (act == Act::Send && subject.len() <= 2 && says(&right[..right.len().min(1)], "to"))
                || (subject.len() <= 3
                    && matches!(right, [Word { role: To | In, .. }, Word { role: Path | Address, .. }, ..])) =>
        {
            let takes_object = right
                .first()
                .is_some_and(|word| matches!(word.role, The | Noun(_) | Path | You | Number | Other | All));
            let is_headline =
                subject.len() <= 6 && (!takes_object || says(auxiliaries, "went gone")) && carried.is_some();
            (is_headline || matches!(act, Act::Pass | Act::Locate)).then_some(Voice::Terse)
        }
        _ if subject.len() <= 2 && right.is_empty() && matches!(act, Act::Write | Act::Save) => {
            carried.map(|_| Voice::Terse)
        }
        _ => (act == Act::Finish && carried.is_some()).then_some(Voice::Terse),
    }
}

/// Whether the rest of the clause takes back what the verb seemed to say.
pub fn is_disowned(voice: Voice, act: Act, left: &[Word], right: &[Word]) -> bool {
    let around = |test: &dyn Fn(Role) -> bool| has(left, test) || has(right, test);
    let is_year = |word: &Word| word.role == Number && word.text.len() == 4;
    let is_denied = right.iter().take(2).any(|word| word.role == Not) && act != Act::Pass;
    let is_generic = left.first().is_some_and(|word| matches!(word.text, "A" | "An" | "a" | "an"));
    let is_dated = around(&|role| role == Elsewhen) && !matches!(act, Act::Schedule | Act::Archive);
    match voice {
        _ if is_denied => true,
        Voice::Own => right.last().is_some_and(|word| word.role == Elsewhen) || around(&|role| role == My),
        _ if is_dated || has(right, |role| role == By) || has(left, |role| role == From) => true,
        _ if act == Act::Send
            && right.last().is_some_and(|word| word.text == "you")
            && has(right, |role| role == To) =>
        {
            true
        }
        Voice::Terse
            if act == Act::Pass && (is_generic || (has(left, |role| role == You) && !around(&|role| role == Now))) =>
        {
            true
        }
        Voice::Terse
            if left.is_empty() && matches!(right, [Word { role: Noun(_), .. }, Word { role: Other, .. }, ..]) =>
        {
            true
        }
        // "Deleted files are kept" uses the verb as an adjective, and "Replied to Ann that you will come" does not.
        Voice::Terse => {
            let is_addressed =
                right.first().is_some_and(|word| word.role == To) && !needs::recipients(right).is_empty();
            (!is_addressed && has(right, |role| matches!(role, Is | Was | Maybe | Will | My)))
                || right.iter().take(2).any(is_year)
        }
        Voice::Past => right
            .iter()
            .any(|word| is_year(word) || (word.text.ends_with("day") && word.text != "today" && act != Act::Schedule)),
        Voice::Present => {
            let is_definite =
                has(left, |role| matches!(role, The | You | All | Path | Noun(Thing::It | Thing::Everything)));
            let is_state = matches!(act, Act::Finish | Act::Pass | Act::Locate);
            !is_state && (!is_definite || is_generic)
        }
        Voice::Perfect => false,
    }
}
