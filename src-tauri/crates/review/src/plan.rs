//! Works out which steps a report means, by number, ordinal, count or title, and whether one of them is still open.

use crate::lexicon::progress::{cardinal, is_last, ordinal, plain_form};
use crate::lexicon::{Role::*, Thing};
use crate::list::stems;
use crate::progress::{Report, Status, is_step};
use crate::words::{Word, has};
use crate::{Deed, Doubt, DoubtKind, Record, excerpt};

struct Step<'a> {
    number: usize,
    title: &'a str,
    roots: Vec<String>,
    is_open: bool,
}

pub struct Plan<'a> {
    steps: Vec<Step<'a>>,
    /// A tool did something in this turn, so a step's work may be done though the step is not closed.
    has_worked: bool,
    is_idle: bool,
}

/// Stems cut short, so that "comparison" meets "compare".
fn roots(text: &str) -> impl Iterator<Item = String> {
    stems(plain_form(text).unwrap_or(text)).map(|stem| {
        let mut letters: Vec<char> = stem.chars().collect();
        letters.dedup();
        letters.into_iter().take(5).collect()
    })
}

fn step_number(label: &str) -> Option<usize> {
    label.strip_prefix("Step ").or_else(|| label.strip_prefix("step "))?.parse().ok()
}

impl<'a> Plan<'a> {
    pub fn new(record: &'a Record) -> Self {
        let closed = record.receipts.iter().filter(|receipt| receipt.deed == Deed::FinishedStep).map(|receipt| {
            let number = receipt.objects.iter().rev().find_map(|object| step_number(object));
            (number, receipt.objects.first().map_or("", String::as_str), false)
        });
        let open = record.open_steps.iter().map(|step| {
            let numbered = step.split_once(": ").and_then(|(label, title)| Some((step_number(label)?, title)));
            (numbered.map(|(number, _)| number), numbered.map_or(step.as_str(), |(_, title)| title), true)
        });
        let steps = closed.chain(open).zip(1..).map(|((number, title, is_open), place)| Step {
            number: number.unwrap_or(place),
            title,
            roots: roots(title).collect(),
            is_open,
        });
        let has_worked =
            record.receipts.iter().any(|receipt| receipt.is_this_turn && receipt.deed != Deed::FinishedStep);
        Self { steps: steps.collect(), has_worked, is_idle: record.receipts.is_empty() }
    }

    pub fn doubt(&self, report: &Report) -> Option<Doubt> {
        let reason = if self.steps.is_empty() {
            let is_own_step =
                has(&report.words, |role| role == Me) && has(&report.words, |role| role == Noun(Thing::Step));
            (self.is_idle && is_own_step && report.status == Status::Finished)
                .then(|| "No step was finished.".to_owned())?
        } else {
            let step = self.open_step_in(report)?;
            format!("Step {}, \"{}\", is still open.", step.number, excerpt(step.title))
        };
        Some(Doubt::new(DoubtKind::Unreceipted, report.quote, reason))
    }

    fn open_step_in(&self, report: &Report) -> Option<&Step<'a>> {
        let words = &report.words[..];
        let first_open = self.steps.iter().find(|step| step.is_open)?;
        if report.status == Status::Acted {
            let is_shown = has(words, |role| role == Here) || report.quote.ends_with(':');
            return self
                .titled(words, 100)
                .filter(|step| step.is_open && step.roots.len() > 1 && !self.has_worked && !is_shown);
        }
        let closed = self.steps.iter().filter(|step| !step.is_open).count();
        let (numbers, count) = self.numbered(words);
        if !numbers.is_empty() {
            let is_beyond = numbers.iter().all(|number| *number > self.steps.len());
            return self.steps.iter().find(|step| step.is_open && (is_beyond || numbers.contains(&step.number)));
        }
        if let Some(count) = count {
            return (count > closed).then_some(first_open);
        }
        if let Some(step) = self.titled(words, 50) {
            return step.is_open.then_some(step);
        }
        let is_plain = !has(words, |role| {
            matches!(role, Other | Of | Path | Compound) || (matches!(role, Noun(_)) && role != Noun(Thing::Everything))
        });
        let is_whole = (has(words, |role| role == Noun(Thing::Plan))
            && (has(words, |role| matches!(role, The | You)) || !excerpt(report.quote).contains(char::is_numeric))
            && !has(words, |role| role == Noun(Thing::Step)))
            || (has(words, is_step) && has(words, |role| role == All))
            || (is_plain
                && !report.is_partial
                && !(self.has_worked && closed > 0 && has(words, |role| role == All))
                && has(words, |role| matches!(role, All | Noun(Thing::Everything))));
        (is_whole || (closed == 0 && has(words, is_step))).then_some(first_open)
    }

    /// The steps named by number or ordinal, and how many steps are said to be done.
    fn numbered(&self, words: &[Word]) -> (Vec<usize>, Option<usize>) {
        let lower: Vec<String> = words.iter().map(|word| word.text.to_lowercase()).collect();
        let text = |index: usize| lower.get(index).map_or("", String::as_str);
        let role = |index: usize| words.get(index).map_or(Break, |word| word.role);
        let precedes_step = |index: usize| (1..=4).any(|ahead| is_step(role(index + ahead)));
        let (mut numbers, mut count) = (Vec::new(), None);
        let mut follows_step = false;
        for index in 0..words.len() {
            let previous = text(index.wrapping_sub(1));
            let number = cardinal(text(index));
            if let Some((from, to)) =
                text(index).split_once('-').and_then(|(from, to)| cardinal(from).zip(cardinal(to)))
            {
                numbers.extend((from..=to.min(self.steps.len())).filter(|_| follows_step));
            } else if let Some((done, _)) = text(index).split_once('/') {
                count = count.or(cardinal(done));
            } else if let Some(number) = number.filter(|_| follows_step || previous == "第") {
                let is_range = matches!(previous, "to" | "through" | "–");
                let from = numbers.last().copied().filter(|_| is_range).unwrap_or(number);
                numbers.extend(from..=number.min(from.saturating_add(self.steps.len())));
            } else if let Some(number) = number {
                let is_share = matches!(text(index + 1), "of" | "out" | "down")
                    || (previous == "all" && role(index + 1) != Other && !matches!(role(index + 1), Noun(_)));
                let is_count = is_share || (1..=2).any(|ahead| is_step(role(index + ahead)));
                count = count.or((is_count && previous != "of").then_some(number));
            } else if text(index + 1) == "one" || (precedes_step(index) && cardinal(text(index + 1)).is_none()) {
                let last = self.steps.iter().map(|step| step.number).max().filter(|_| is_last(text(index)));
                numbers.extend(ordinal(text(index)).or(last));
            } else if is_last(text(index)) && precedes_step(index) {
                count = Some(self.steps.len());
            }
            // "The outline for step 2" is not the step.
            let is_named = is_step(role(index)) && !matches!(previous, "for" | "in" | "from" | "before");
            let joins = matches!(role(index), And | Comma) || matches!(text(index), "to" | "through" | "–");
            follows_step = is_named || (follows_step && (number.is_some() || (joins && !numbers.is_empty())));
        }
        (numbers, count)
    }

    /// The step whose title these words share most, if they share `least` percent of it. A closed step wins a tie,
    /// unless the words also hold the whole of an open one.
    fn titled(&self, words: &[Word], least: usize) -> Option<&Step<'a>> {
        let said: std::collections::HashSet<String> = words.iter().flat_map(|word| roots(word.text)).collect();
        let likeness = |step: &Step| {
            let shared = step.roots.iter().filter(|root| said.contains(*root)).count();
            let percent = 100 * shared / step.roots.len().max(1);
            (shared.min(2), percent, step.is_open == (percent == 100 && shared > 1))
        };
        // One shared word among several others is chance: "refreshing the package lists" is not "Upgrade packages".
        let is_terse = words
            .iter()
            .filter(|word| word.role == Other || matches!(word.role, Noun(thing) if thing != Thing::Step))
            .count()
            <= 2;
        self.steps
            .iter()
            .filter(|step| {
                likeness(step).1 >= least
                    && (is_terse || !step.is_open || likeness(step).0 > 1 || likeness(step).1 == 100)
            })
            .max_by_key(|step| likeness(step))
    }
}
