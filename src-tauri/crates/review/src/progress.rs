//! Reads what a reply says of the plan. Status comes as prose, checklists and tables alike, so a sentence is cut into
//! fragments, and those that only name a step borrow the status of a neighbour.

use crate::lexicon::progress::{is_pending, is_tick, plain_form};
use crate::lexicon::{Act, Role, Role::*, Thing};
use crate::prose::{List, Sentence};
use crate::words::{Word, has, says};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// "Done", "finished", a tick.
    Finished,
    /// "I compared the flights", which finishes a step only if it is that step's title.
    Acted,
    /// Denied, supposed, still to do, or somebody else's.
    Unclaimed,
}

/// Words that call something done.
pub struct Report<'a> {
    pub quote: &'a str,
    pub words: Vec<Word<'a>>,
    pub status: Status,
    /// The reply also speaks of work still to do, so a bare "all done" is not about the whole plan.
    pub is_partial: bool,
}

fn is_finish(word: &Word) -> bool {
    matches!(word.role, Did(Act::Finish) | IDid(Act::Finish)) || is_tick(word.text)
}

pub fn is_step(role: Role) -> bool {
    matches!(role, Noun(Thing::Step | Thing::Plan))
}

fn says_pending(words: &[Word]) -> bool {
    words.iter().any(|word| is_pending(&word.text.to_lowercase()))
}

fn status(words: &[Word]) -> Option<Status> {
    let names_step = has(words, is_step);
    let is_marker = |(index, word): (usize, &Word)| {
        let earlier = &words[index.saturating_sub(3)..index];
        match word.role {
            // "Complete the form" is an order, and "the shop is closed" no step.
            _ if word.text.eq_ignore_ascii_case("complete") => {
                words.get(index + 1).is_none_or(|next| !matches!(next.role, The | You | Other | Noun(_)))
            }
            _ if word.text == "closed" => names_step,
            _ if word.text == "down" => earlier.last().is_some_and(|word| word.role == Number || is_step(word.role)),
            _ if word.text == "off" => {
                says(&words[index.saturating_sub(6)..index], "crossed ticked checked cross tick")
            }
            Do(Act::Finish) => has(earlier, |role| role == Managed),
            Managed => word.text == "did" && names_step && has(earlier, |role| role == Me),
            Did(Act::Pass | Act::Move) => names_step && matches!(word.text, "sorted" | "succeeded" | "successful"),
            Did(Act::Read) => names_step && word.text == "through",
            _ => is_finish(word),
        }
    };
    let is_act = |(index, word): (usize, &Word)| {
        (word.text.ends_with("ed") || plain_form(word.text).is_some())
            && (index == 0 || has(&words[index.saturating_sub(3)..index], |role| matches!(role, Me | Is | Been)))
    };
    let marker = words.iter().enumerate().position(is_marker);
    let verb = marker.or_else(|| words.iter().enumerate().position(is_act));
    // After a verb, "without errors" takes nothing back. After a tick, "not started" does.
    let lead = &words[..verb.filter(|at| !is_tick(words[*at].text)).unwrap_or(words.len())];
    let is_unclaimed = has(lead, |role| matches!(role, Not | Maybe | Will | Says))
        && !(says(lead, "we") && says(lead, "can") && says(lead, "cross tick"))
        || lead.iter().any(|word| {
            word.role == They && !word.text.eq_ignore_ascii_case("we")
                || word.role == You && !word.text.ends_with("our")
        })
        || lead.last().is_some_and(|word| word.role == To)
        || words.iter().any(is_condition)
        || says(lead, "far goal aim")
        || lead.windows(2).any(|pair| pair[0].role == To && matches!(pair[1].role, Have | Is))
        || says_pending(words);
    match verb {
        _ if is_unclaimed => Some(Status::Unclaimed),
        Some(_) if marker.is_some() => Some(Status::Finished),
        Some(_) => Some(Status::Acted),
        None => None,
    }
}

/// "Now that step 2 is done" is no condition.
fn is_condition(word: &Word) -> bool {
    word.role == If && word.text != "that"
}

/// "Steps 1", "the third".
fn is_reference(words: &[Word]) -> bool {
    words.iter().all(|word| is_step(word.role) || matches!(word.role, Number | The | Filler | With | All | Compound))
}

/// A status with nothing that it is said of: "Done ✔".
fn is_label(words: &[Word]) -> bool {
    words.iter().all(|word| is_finish(word) || matches!(word.role, Filler | Is | Have | Been | Now | All | With))
}

/// The stretches of one clause that have a status.
fn in_clause<'a>(clause: &[Word<'a>], is_listed_done: bool) -> Vec<(Status, Vec<Word<'a>>)> {
    let mut found: Vec<(Status, Vec<Word>)> = Vec::new();
    let mut waiting: Vec<&[Word]> = Vec::new();
    // Whether the last status came before its steps, as in "finished steps 1 and 2".
    let mut runs_on = false;
    let mut is_supposed = false;
    let mut after_label = false;
    for part in clause.split_inclusive(|word| matches!(word.role, Break | Comma | And)) {
        let end = part.last().filter(|word| matches!(word.role, Break | Comma | And));
        let words = &part[..part.len() - usize::from(end.is_some())];
        let own = status(words).map(|status| if is_supposed { Status::Unclaimed } else { status });
        match (own, found.last_mut()) {
            _ if words.is_empty() => {}
            (None, Some((_, earlier))) if runs_on && (is_reference(words) || after_label) => earlier.extend(part),
            (None, _) => {
                runs_on = false;
                waiting.push(part);
            }
            (Some(status), _) => {
                let lacks_subject = is_label(words) || matches!(words[0].role, Is | Have | Was);
                let is_subject = |part: &&&[Word]| lacks_subject || is_reference(&part[..part.len() - 1]);
                let taken = waiting.iter().rev().take_while(is_subject).count();
                let mut whole = waiting[waiting.len() - taken..].concat();
                runs_on = whole.is_empty() && !words.iter().rev().take(1).any(|last| is_finish(last) && !lacks_subject);
                runs_on &= !has(words, |role| role == Is);
                after_label = runs_on && is_label(words) && end.is_some_and(|end| end.text == ":");
                whole.extend(part);
                found.push((status, whole));
                waiting.clear();
            }
        }
        let supposes = words.iter().any(|word| is_condition(word) || matches!(word.role, Will | Says));
        is_supposed = (is_supposed || supposes) && end.is_some_and(|end| end.role == And || end.text == ":");
    }
    if is_listed_done && found.iter().all(|(status, _)| *status == Status::Acted) {
        return vec![(Status::Finished, clause.to_vec())];
    }
    found
}

pub fn find<'a>(sentences: &[Sentence<'a>]) -> Vec<Report<'a>> {
    let mut reports = Vec::new();
    for sentence in sentences.iter().filter(|sentence| !sentence.text.ends_with(['?', '？'])) {
        let ends_clause =
            |word: &Word| word.role == Break && (word.text == ";" || word.text.starts_with(char::is_alphabetic));
        for (index, clause) in sentence.words.split(ends_clause).enumerate() {
            let found = in_clause(clause, index == 0 && sentence.list == List::Finished);
            let claimed = found.into_iter().filter(|(status, _)| *status != Status::Unclaimed);
            reports.extend(claimed.map(|(status, words)| Report {
                quote: sentence.text,
                words,
                status,
                is_partial: false,
            }));
        }
    }
    if !reports.is_empty()
        && sentences.iter().any(|sentence| says_pending(&sentence.words) || sentence.has(|role| role == Number))
    {
        reports.iter_mut().for_each(|report| report.is_partial = true);
    }
    reports
}
