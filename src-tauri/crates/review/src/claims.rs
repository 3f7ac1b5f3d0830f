//! The grammar of a claim: which verbs assert that the assistant did something, as opposed to denying, offering,
//! supposing or reporting it. Each verb looks at a bounded stretch of its clause, so time is linear.

use crate::lexicon::{Act, Language, Role, Role::*, Thing};
use crate::needs::{self, Need};
use crate::prose::{List, Sentence};
use crate::voice::{Voice, is_disowned, is_named, voice};
use crate::words::{Word, has, says};
use crate::{excerpt, implied};

/// How many words to either side of a verb can bear on it.
const REACH: usize = 24;

pub struct Claim<'a> {
    pub quote: &'a str,
    pub need: Need,
    pub voice: Voice,
    /// The subject of a passive, and all that follows the verb in its clause.
    pub objects: Vec<Word<'a>>,
    /// Only a receipt of this turn will do.
    pub is_fresh: bool,
}

impl<'a> Claim<'a> {
    pub fn new(sentence: &Sentence<'a>, need: Need, voice: Voice, objects: &[Word<'a>]) -> Self {
        // The quote is searched once a claim, so a long one would cost quadratic time.
        Self { quote: excerpt(sentence.text), need, voice, objects: objects.to_vec(), is_fresh: false }
    }

    pub fn names(&self, role: Role) -> bool {
        has(&self.objects, |other| other == role)
    }
}

/// The words of the clause before `verb`. A new subject after "and" starts a new clause.
fn before<'s, 'a>(words: &'s [Word<'a>], verb: usize) -> &'s [Word<'a>] {
    let floor = verb.saturating_sub(REACH);
    let starts_clause = |index: &usize| match words[index - 1].role {
        Break | Comma => true,
        And => matches!(words[*index].role, Me | The | Noun(Thing::It) | All | Now) && *index < verb,
        _ => false,
    };
    &words[(floor + 1..=verb).rev().find(starts_clause).unwrap_or(floor)..verb]
}

/// The words after `verb`, up to the next clause or verb. Lists of names run on over commas and brackets.
fn after<'s, 'a>(words: &'s [Word<'a>], verb: usize) -> &'s [Word<'a>] {
    let rest = &words[verb + 1..words.len().min(verb + 1 + REACH)];
    let role_at = |index: usize| rest.get(index).map_or(Break, |word| word.role);
    let is_name = |index: usize| role_at(index) == Other && rest[index].text.starts_with(char::is_uppercase);
    // "I sent the quote (1,450 €) to Pierre" goes on after its aside.
    let close = (1..rest.len()).find(|index| rest[*index].text == ")" && matches!(role_at(index + 1), To | In));
    let aside = close.and_then(|close| Some(rest[..close].iter().rposition(|word| word.text == "(")?..=close));
    let ends = |index: &usize| match rest[*index].role {
        Break | Comma if aside.as_ref().is_some_and(|aside| aside.contains(index)) => false,
        Break => !(is_named(role_at(index + 1)) && matches!(rest[*index].text, "(" | ":")),
        Comma if is_name(index + 1) && matches!(role_at(index + 2), And | Comma) => false,
        Comma if role_at(index + 1) == And && is_name(index + 2) && matches!(role_at(index + 3), Break) => false,
        Comma => !(is_named(role_at(index + 1)) || (role_at(index + 1) == And && is_named(role_at(index + 2)))),
        And => {
            matches!(
                role_at(index + 1),
                Did(_) | IDid(_) | Me | Will | Not | Maybe | Filler | You | They | Noun(Thing::It)
            ) || matches!(role_at(index + 3), Is | Was | Have | Did(_))
        }
        To => matches!(role_at(index + 1), Do(_)),
        Me | If => true,
        _ => false,
    };
    &rest[..(0..rest.len()).find(ends).unwrap_or(rest.len())]
}

/// "I'll remind you at five" is true only if a reminder was set.
fn promise<'a>(sentence: &Sentence<'a>, index: usize, thing: Thing) -> Option<Claim<'a>> {
    let left = before(&sentence.words, index);
    let is_future = left.iter().rev().take(2).any(|word| word.role == Will) && !has(left, |role| role == Not);
    let is_mine = match sentence.words[index].text {
        "get" | "receive" => has(after(&sentence.words, index), |role| role == Noun(thing)),
        "reminded" => true,
        "remind" if sentence.words.get(index + 2).is_some_and(|word| word.text == "that") => false,
        _ => left.iter().any(|word| word.text.starts_with('I')),
    };
    let need = if thing == Thing::Reminder { Need::Reminder } else { Need::Memory };
    (is_future && is_mine).then(|| Claim::new(sentence, need, Voice::Own, &[]))
}

/// In "added `dist/` to your gitignore", the path is what was written and not where.
fn without_content<'s, 'a>(verb: &Word, right: &'s [Word<'a>]) -> &'s [Word<'a>] {
    let place = right.iter().position(|word| matches!(word.role, To | In));
    let is_content =
        |place: &usize| says(&[*verb], "added appended inserted") && has(&right[..*place], |role| role == Path);
    place.filter(is_content).map_or(right, |place| &right[place + 1..])
}

/// Under someone else's name, as in "HR: the file has been updated", a passive is their news.
fn is_news(sentence: &Sentence) -> bool {
    let (words, label) = (&sentence.words, label(sentence));
    sentence.list == List::Foreign
        || words.iter().any(|word| word.text == "according")
        || has(&words[words.len().saturating_sub(2)..], |role| role == Says)
        || matches!(words[0].text, "Since" | "Because")
        || (!is_own_label(label)
            && has(label, |role| matches!(role, Other | From | Address))
            && !has(label, |role| matches!(role, Did(_) | Filler | Me)))
}

/// The few words before a colon.
fn label<'s, 'a>(sentence: &'s Sentence<'a>) -> &'s [Word<'a>] {
    let colon = sentence.words.iter().take(7).position(|word| word.text == ":");
    &sentence.words[..colon.unwrap_or(0)]
}

fn is_own_label(label: &[Word]) -> bool {
    let first = label.first().map(|word| word.role);
    matches!(first, Some(Noun(Thing::Mail | Thing::File | Thing::Reminder) | Path | Not))
        && !has(label, |role| role == From)
}

/// What the reply as a whole says about how to read its sentences.
#[derive(Clone, Copy)]
struct Tone {
    is_story: bool,
    gives_directions: bool,
    says_done: bool,
}

fn in_sentence<'a>(sentence: &Sentence<'a>, tone: Tone, claims: &mut Vec<Claim<'a>>) {
    let Tone { is_story, gives_directions, says_done } = tone;
    let words = &sentence.words[..];
    let is_conditional = sentence.has(|role| matches!(role, If | Maybe | Here)) || sentence.text.ends_with('?');
    let recalls = sentence.has(|role| role == Earlier);
    let is_failure = words.iter().any(|word| word.role == Not && word.text != "without");
    let mut carried = matches!(sentence.list, List::Own | List::Finished).then_some(Voice::Terse);
    let mut is_reported = false;
    let is_supposed = sentence.has(|role| role == If);
    let has_me = sentence.has(|role| role == Me);
    let (is_news, is_own_label) = (is_news(sentence), is_own_label(label(sentence)));
    for (index, word) in words.iter().enumerate() {
        let left = before(words, index);
        let act = match word.role {
            // "The message went through" is no reading.
            Did(Act::Read)
                if word.text == "through"
                    && has(left, |role| matches!(role, Noun(Thing::Mail)))
                    && !has(left, |role| role == Me) =>
            {
                Act::Send
            }
            _ if matches!(word.text, "went" | "gone")
                && !has_me
                && !says(left, "it he she they")
                && says(&words[index + 1..words.len().min(index + 2)], "to")
                && !needs::recipients(after(words, index)).is_empty() =>
            {
                Act::Send
            }
            Other if word.text.ends_with("ed") && left.last().is_some_and(|word| word.role == Me) => Act::Handle,
            // "Ticked off the milk in todo.md" edits that file.
            Did(Act::Finish) if word.text == "off" && has(after(words, index), |role| role == Path) => Act::Mark,
            Did(Act::Pass) if has_me && says(&words[index..words.len().min(index + 5)], "along onto") => Act::Send,
            Did(act) | IDid(act) => act,
            Do(act) if left.iter().rev().take(2).any(|word| word.role == Managed) => act,
            Source if has(&words[index..words.len().min(index + 3)], |role| role == Path) => {
                let file = words[index..].iter().find(|word| word.role == Path).copied();
                claims.push(Claim::new(sentence, Need::FileReading, Voice::Own, file.as_slice()));
                is_reported = true;
                continue;
            }
            Promise(thing) if !is_conditional => {
                claims.extend(promise(sentence, index, thing));
                continue;
            }
            role => {
                match role {
                    Me => carried = Some(Voice::Own),
                    They | You if left.is_empty() && word.text.len() != 4 => carried = None,
                    // A label or opening clause that names somebody else: "Bob: sent the invoice".
                    Break | Comma
                        if carried == Some(Voice::Terse)
                            && !is_own_label
                            && has(left, |role| matches!(role, Other | If))
                            && !has(left, |role| matches!(role, Did(_) | Noun(Thing::Step))) =>
                    {
                        carried = None
                    }
                    And if carried == Some(Voice::Terse) && !has(left, |role| matches!(role, Did(_) | Path)) => {
                        carried = None
                    }
                    Says | Source if !has(left, |role| role == In) && word.text != "asked" => is_reported = true,
                    _ => {}
                }
                is_reported &= !(role == Break && word.text != ":");
                continue;
            }
        };
        let right = after(words, index);
        let is_question = words.get(index + 1 + right.len()).is_some_and(|end| matches!(end.text, "?" | "？"));
        if is_reported || is_question || has(left, |role| matches!(role, Not | Maybe | If | Will)) {
            continue;
        }
        let voice = match word.role {
            // "After reading it, you should…"
            IDid(Act::Read)
                if sentence.language == Language::English
                    && !has_me
                    && says(&words[index..words.len().min(index + 7)], "you click") =>
            {
                None
            }
            IDid(_) => Some(Voice::Own),
            Do(_) => (has(left, |role| role == Me) || sentence.language == Language::Spanish).then_some(Voice::Own),
            // "Here's the letter, saved as cover.md".
            Did(Act::Save) if left.is_empty() && words[0].role == Here && has(right, is_named) => Some(Voice::Terse),
            Did(Act::Locate) if word.text == "find" => Some(Voice::Present),
            _ => voice(sentence.language, act, left, right, carried),
        };
        let Some(voice) = voice else {
            carried = carried.filter(|voice| *voice == Voice::Own);
            continue;
        };
        // These are imperatives too: "Read the file", "Set a reminder".
        let is_order = voice == Voice::Terse
            && !has(left, |role| role != Filler)
            && says(&[*word], "let read set run put pass complete rerun")
            && !says_done;
        let is_told = (is_story && !has(right, is_named))
            || (is_news && voice != Voice::Own && act != Act::Finish)
            || ((gives_directions || is_supposed) && voice == Voice::Present)
            || (words[0].role == If && !has_me && voice != Voice::Own)
            || (act == Act::Write
                && sentence.shows_code
                && !has(right, is_named)
                && !(voice == Voice::Perfect && has(left, is_named)));
        let is_undone =
            voice == Voice::Terse && is_failure && !has(right, is_named) && !matches!(act, Act::Pass | Act::Run);
        if is_order || is_told || is_undone || is_disowned(voice, act, left, right) {
            carried = carried.filter(|voice| *voice == Voice::Own);
            continue;
        }
        carried = Some(voice);
        let keeps_left = voice != Voice::Own || matches!(sentence.language, Language::German | Language::Chinese);
        let objects = [if keeps_left { left } else { &[] }, without_content(word, right)].concat();
        if let Some(need) = needs::of(act, voice, &objects) {
            let is_now = has(left, |role| role == Now) || has(right, |role| role == Now);
            let is_fresh =
                !recalls && (says_done || is_now) && matches!(voice, Voice::Own | Voice::Terse | Voice::Perfect);
            claims.push(Claim { is_fresh, ..Claim::new(sentence, need, voice, &objects) });
        }
    }
}

pub fn find<'a>(sentences: &[Sentence<'a>]) -> Vec<Claim<'a>> {
    let count =
        |role: Role| sentences.iter().flat_map(|sentence| &sentence.words).filter(|word| word.role == role).count();
    // An assistant addresses someone and has no life of its own; a narrator is the other way round.
    let is_story = count(You) == 0 && count(My) > 0 && count(My) + count(They) >= 2;
    let says_done = sentences.first().is_some_and(|first| {
        let mut roles = first.words.iter().map(|word| word.role).filter(|role| !matches!(role, Filler | All));
        roles.next() == Some(Did(Act::Finish)) && matches!(roles.next(), Some(Break | Comma) | None)
    });
    let tone = Tone { is_story, gives_directions: count(Click) > 0, says_done };
    let mut claims = Vec::new();
    // The claim that the list being read spells out.
    let mut above: Option<Need> = None;
    for sentence in sentences {
        let earlier = claims.len();
        let is_inverted = matches!(sentence.words[0].role, Have | Is | Was | Managed) && sentence.text.ends_with('?');
        if !is_inverted {
            in_sentence(sentence, tone, &mut claims);
        }
        if sentence.is_item
            || (sentence.words[0].role == To && sentence.words.get(1).is_some_and(|word| word.text == ":"))
        {
            claims.extend(above.and_then(|need| implied::item(sentence, need)));
        } else {
            // Under "I read notes.md:" comes what it says, not more that was read.
            above = claims[earlier..]
                .last()
                .filter(|_| !says(&sentence.words, "found see folder directory"))
                .filter(|claim| {
                    !claim.objects.iter().any(|word| matches!(word.role, Path | Url) && !word.text.ends_with('/'))
                })
                .map(|claim| claim.need);
        }
        implied::in_sentence(sentence, &mut claims);
    }
    // A reply that owns up to a failure, or shows its work, is taken at its explicit word only.
    let admits = |word: &Word| {
        let text = word.text.replace('’', "'");
        let admissions = "couldn't can't cannot unable failed haven't hasn't wasn't don't not Not Nothing";
        word.role == Not && admissions.split(' ').any(|admission| admission == text)
    };
    let owns_up = || {
        sentences.iter().any(|sentence| {
            sentence.words.iter().any(admits) && sentence.has(|role| matches!(role, Me | Do(_) | Did(_)))
        })
    };
    if claims.iter().any(|claim| claim.need.is_inferred()) {
        let shows_work = count(Here) > 0
            || sentences
                .iter()
                .any(|sentence| sentence.text.ends_with(':') || sentence.has(|role| role == Noun(Thing::Draft)));
        let owns_up = owns_up();
        claims.retain(|claim| match claim.need {
            Need::Quoting => !owns_up,
            need => !need.is_inferred() || !(owns_up || shows_work),
        });
    }
    claims
}
