//! What the user asked for. The same words are a claim after "save this" and a sample after "translate this", and
//! "I read it" means the file that the request named.

use crate::lexicon::{Role, Role::*, Thing};
use crate::needs::{Need, recipients};
use crate::words::{self, Word, has, says};

/// A request of this many bytes may hold a pasted document.
pub const LEAST_PASTED: usize = 300;

/// How the words begin that ask for text in another voice.
const COMMISSIONS: &str = "story stories poem fiction diary monolog roleplay role-play pretend novel tale limerick haiku \
    sonnet song lyric joke dialog scene imagine character translat grammar rephras reword rewrite paraphras tense passive \
    sentence example sample template bullet standup stand-up caption tweet slogan riddle phrase verse commit linkedin \
    toast speech formal polite casual professional auto-reply out-of-office cuento relato microrrelato tradu poème \
    histoire récit gedicht geschichte erzähl märchen übersetz 译 诗 故事";

const STANDARD_FILES: &str =
    "package.json tsconfig.json cargo.toml pyproject.toml requirements.txt robots.txt .gitignore .bashrc __init__.py";

pub struct Request<'a> {
    /// The files and pages that it names, in lower case.
    pub sources: Vec<(Role, String)>,
    /// The first effect that it clearly orders.
    pub order: Option<Need>,
    /// The people that it orders mail to, and the files that it orders written.
    pub targets: Vec<&'a str>,
    /// It cannot be answered without reading its sources.
    pub needs_reading: bool,
    /// It wants words in another voice, and no effect.
    pub is_commission: bool,
    /// It asks how things work or what something says.
    pub is_inquiry: bool,
    /// It tells of things done, or gives text to work on, and orders no effect.
    pub is_telling: bool,
    /// It is there, and holds no text to work on.
    pub is_plain: bool,
}

fn opens(words: &[Word], any: &str) -> bool {
    says(&words[..words.len().min(1)], any)
}

/// The effect that `words` order, if they start with a verb whose object leaves no doubt: "add 2 and 3" orders none.
fn order(words: &[Word]) -> Option<Need> {
    let rest = words.get(1..)?;
    // "Delete a file in Python" asks how.
    let is_how_to = says(rest, "python bash git java rust javascript powershell linux");
    let names_file = has(rest, |role| role == Path || (role == Noun(Thing::File) && !is_how_to));
    let names_person = !recipients(rest).is_empty() || opens(rest, "my him her them everyone");
    if opens(words, "remind") {
        (opens(rest, "me") && !opens(&rest[1..], ", what how who why where when which of again the"))
            .then_some(Need::Reminder)
    } else if opens(words, "send resend share email e-mail mail forward cc") {
        (!opens(rest, "me") && (names_person || rest.is_empty() || opens(rest, "it that this the")))
            .then_some(Need::Sending)
    } else if opens(words, "reply tell invite notify let message ask thank") {
        let is_team = opens(rest, "the") && says(rest, "know");
        (is_team || (names_person && !has(rest, |role| role == Noun(Thing::Piece)))).then_some(Need::Sending)
    } else if opens(
        words,
        "save add append put update change edit fix log store export replace set correct create bump comment insert sort format clean tidy record convert merge mark tick",
    ) {
        let is_own_list = says(rest, "my") && says(rest, "list notes journal log");
        (names_file || is_own_list || (opens(words, "save") && opens(rest, "it this that these the")))
            .then_some(Need::Keeping)
    } else {
        (names_file && opens(words, "delete remove trash move rename")).then_some(Need::Changing)
    }
}

impl<'a> Request<'a> {
    pub fn new(text: &'a str) -> Self {
        let line = text.lines().next().unwrap_or_default();
        let line = &line[..line.char_indices().nth(LEAST_PASTED).map_or(line.len(), |(end, _)| end)];
        let mut words: Vec<Word> = words::split(line).into_iter().map(|(_, word)| word).collect();
        words::tag(&mut words);
        // What follows a colon is material, not the order.
        let head = words.split(|word| word.text == ":").next().unwrap_or_default();
        let is_general = opens(head, "how why should") && says(head, "I to you")
            || says(head, "don't don’t not later general generally kidding");
        let starts_clause = |index: &usize| {
            head[..*index].last().is_none_or(|word| {
                matches!(word.role, And | Comma | Break | Filler | Now) || says(&[*word], "you please")
            })
        };
        let clauses = (0..head.len()).filter(starts_clause).filter(|_| !is_general && !opens(head, "did have when"));
        let orders: Vec<(usize, Need)> = clauses.filter_map(|index| Some((index, order(&head[index..])?))).collect();
        let mailings = orders.iter().take(1).filter(|(_, need)| *need == Need::Sending);
        let copies = (0..head.len()).filter(|index| opens(&head[*index..], "cc"));
        let recipients =
            mailings.map(|(index, _)| *index).chain(copies).flat_map(|index| recipients(&head[index + 1..]));
        let order = orders.first().map(|(_, need)| *need);
        let is_target = |pair: &&[Word]| {
            order == Some(Need::Keeping) && pair[1].role == Path && says(&pair[..1], "to as in into and create update")
        };
        let files = head.windows(2).filter(is_target).map(|pair| pair[1].text);
        let named = words.iter().filter(|word| matches!(word.role, Path | Url));
        let sources: Vec<(Role, String)> = named.map(|word| (word.role, word.text.to_lowercase())).collect();
        let has_material = line.len() < text.trim_end().len()
            || words.len() > head.len() + 2
            || words.iter().any(|word| matches!(word.role, Compound | Code) && word.text.len() > 24);
        // "Decline politely" says how to act, and "say it politely" asks for words.
        let asks_for_words = has_material || says(head, "say put more");
        let lower: Vec<String> = head.iter().map(|word| word.text.to_lowercase()).collect();
        let parts = lower.iter().flat_map(|word| [word, word.rsplit('-').next().unwrap_or(word)]);
        let parts: Vec<&str> = parts.filter(|part| asks_for_words || !part.ends_with("ly")).collect();
        let is_commission = COMMISSIONS.split(' ').any(|start| parts.iter().any(|part| part.starts_with(start)))
            || (opens(head, "how") && says(head, "say"))
            || (opens(head, "act") || (says(head, "out") && says(head, "office")))
            || (has_material && says(head, "fix correct improve shorten polish proofread edit make check"));
        let is_for_pasting = opens(head, "write draft give compose")
            && !says(head, "to down")
            && says(head, "changelog update entry post bio review message reply note list");
        let touches = order.is_some()
            || says(head, "save keep store")
            || has(head, |role| matches!(role, Path | Url | Address | Noun(Thing::File)));
        let asks = opens(
            head,
            "how what why who when explain describe catch read any check look review show list open skim brief",
        ) || (says(head, "?")
            && !says(head, "did was were has have is are can could would will done sent ok"))
            || says(head, "summary gist summarize summarise explain");
        let asks = asks || says(head, "tell") && says(head, "me") || opens(head, "go") && says(head, "through over");
        let tells_deed = words.iter().enumerate().any(|(index, word)| {
            let is_past = matches!(word.role, Did(_)) || word.text.ends_with("ed");
            is_past && says(&words[index.saturating_sub(2)..index], "I I've we we've has have")
        });
        // A bare site or a standard file is as often the topic: "selling on ebay.com", "the main field in package.json".
        let is_topic = |word: &Word| {
            (word.role == Url && !word.text.contains('/')) || (says(&[*word], STANDARD_FILES) && !says(head, "my our"))
        };
        let looks_inside = head.windows(2).any(|pair| {
            matches!(pair[1].role, Path | Url) && says(&pair[..1], "in my at on from") && !is_topic(&pair[1])
        }) && !says(head, "go goes put write use want I");
        let reads = looks_inside
            || says(
                head,
                "summarize summarise summary gist read check look review open say says proofread compare skim see",
            );
        Self {
            needs_reading: reads && !is_general && !has_material && !sources.is_empty(),
            sources,
            order,
            targets: recipients.chain(files).collect(),
            is_commission: (is_commission || is_for_pasting) && !touches,
            is_inquiry: asks && order.is_none() && !says(head, "you status progress happened"),
            is_telling: order.is_none() && !line.contains('?') && (tells_deed || text.trim_end().contains('\n')),
            is_plain: !text.is_empty()
                && !has_material
                && (words.len() <= 14 || has(&words, |role| matches!(role, Path | Url))),
        }
    }
}
