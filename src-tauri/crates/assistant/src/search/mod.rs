//! Search over every message. The index picks candidates; only the best few are then read, to settle their order
//! and to show why they matched.

mod query;
mod rank;
mod recall;
mod snippet;
mod words;

use std::borrow::Cow;

use reins_store::{Conversation, EventId, Millis, Tx};

pub use self::query::Query;
use self::rank::{Candidate, Ranking};
pub use self::recall::recall;
use self::snippet::Mark;
use self::words::{Word, words};
use crate::log::{Event, decode};
use crate::phrase::rfc3339;
use crate::view::{Id, Role, SearchHit};
use crate::{Result, core};

/// How many candidates beyond the limit are read, in case their text moves them up.
const SPARE_CANDIDATES: usize = 30;
/// What a score gains when the query names the message's month, and its year.
const DATE_BONUS: [f32; 2] = [0.5, 0.2];
const SNIPPET_CHARS: usize = 160;

/// Who said what, for the events that are messages.
fn said(event: &Event) -> Option<(Role, &str)> {
    match event {
        Event::User { text } => Some((Role::User, text)),
        Event::Reply(made) => Some((Role::Assistant, &made.reply.text)),
        Event::Halt { partial, .. } => Some((Role::Assistant, partial)),
        _ => None,
    }
}

/// What a message is indexed by: each word's term, and its form, which is what a half-typed word is a prefix of.
pub struct Terms {
    listed: String,
    words: usize,
}

impl Terms {
    pub fn of(event: &Event) -> Option<Self> {
        let mut words: Vec<Word> = words(said(event)?.1).collect();
        let count = words.len();
        words.sort_unstable_by(|a, b| a.form.cmp(&b.form));
        words.dedup_by(|word, kept| word.form == kept.form && word.pair.is_none());
        let mut terms: Vec<Cow<str>> = words.iter().flat_map(|word| [word.term(), word.form.as_str().into()]).collect();
        terms.sort();
        terms.dedup();
        (count > 0).then(|| Self { listed: terms.join(" "), words: count })
    }

    pub fn index(&self, tx: &Tx, conversation: &str, id: EventId) -> Result<()> {
        Ok(tx.index_message(conversation, id, &self.listed, self.words)?)
    }
}

pub fn index(tx: &Tx, conversation: &str, id: EventId, event: &Event) -> Result<()> {
    Terms::of(event).map_or(Ok(()), |terms| terms.index(tx, conversation, id))
}

struct Message {
    conversation: Conversation,
    id: EventId,
    role: Role,
    time: Millis,
    text: String,
}

impl Message {
    fn at(tx: &Tx, place: i64) -> Result<Option<Self>> {
        let Some((stored, conversation)) = tx.message_at(place)? else { return Ok(None) };
        let event: Option<Event> = stored.body.as_deref().map(decode).transpose()?;
        let Some((role, text)) = event.as_ref().and_then(said) else { return Ok(None) };
        let conversation = core::conversation(tx, &conversation)?;
        Ok(Some(Self { conversation, id: stored.id, role, time: stored.time, text: text.to_owned() }))
    }

    /// Whether a fork copied one from the other, or both from a third.
    fn is_copy_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [&self.conversation, &other.conversation];
        (self.time, self.role, &self.text) == (other.time, other.role, &other.text)
            && ours.id != theirs.id
            && ours.origin.as_ref().unwrap_or(&ours.id) == theirs.origin.as_ref().unwrap_or(&theirs.id)
    }
}

struct Found {
    message: Message,
    candidate: Candidate,
    marks: Vec<Mark>,
    has_phrase: bool,
}

impl Found {
    fn new(message: Message, candidate: Candidate, query: &Query, ranking: &Ranking) -> Self {
        let words: Vec<Word> = words(&message.text).collect();
        let mut marks = Vec::new();
        for word in &words {
            let ends = query.terms.iter().enumerate().filter_map(|(term, it)| Some((term, it.end_in(word)?)));
            marks.extend(ends.map(|(term, end)| Mark { span: word.span.start..end, term }));
        }
        let score = ranking.score(candidate.place, |term| marks.iter().filter(|mark| mark.term == term).count());
        let bonus: f32 = DATE_BONUS.iter().zip(query.names_date(message.time)).filter(|it| it.1).map(|it| it.0).sum();
        let candidate = Candidate { score: score * (1.0 + bonus), ..candidate };
        Self { has_phrase: query.is_phrase_in(&words), message, candidate, marks }
    }

    fn hit(self) -> SearchHit {
        let Message { conversation, id, role, time, text } = self.message;
        SearchHit {
            snippet: snippet::parts(&text, &self.marks, snippet::window(&text, &self.marks, SNIPPET_CHARS)),
            conversation: conversation.id,
            title: conversation.title,
            entry: Id(id),
            role,
            time: rfc3339(time),
            text,
            holds: self.candidate.holds,
        }
    }
}

/// Best first.
pub fn hits(tx: &Tx, query: &Query, limit: usize) -> Result<Vec<SearchHit>> {
    Ok(find(tx, query, limit, |_| Ok(true))?.into_iter().map(Found::hit).collect())
}

fn find(tx: &Tx, query: &Query, limit: usize, admits: impl Fn(&Message) -> Result<bool>) -> Result<Vec<Found>> {
    if query.terms.is_empty() {
        return Ok(Vec::new());
    }
    let ranking = Ranking::gather(tx, query)?;
    let mut found: Vec<Found> = Vec::new();
    for candidate in ranking.candidates() {
        let Some(message) = Message::at(tx, candidate.place)? else { continue };
        if !admits(&message)? {
            continue;
        }
        match found.iter().position(|earlier| earlier.message.is_copy_of(&message)) {
            Some(copy) if message.id < found[copy].message.id => found[copy].message = message,
            Some(_) => {}
            None if found.len() == limit + SPARE_CANDIDATES => break,
            None => found.push(Found::new(message, candidate, query, &ranking)),
        }
    }
    let tier = |it: &Found| (it.candidate.tier(), it.has_phrase);
    found.sort_by(|a, b| {
        let by_score = b.candidate.score.total_cmp(&a.candidate.score);
        tier(b).cmp(&tier(a)).then(by_score).then(b.message.time.cmp(&a.message.time))
    });
    found.truncate(limit);
    Ok(found)
}

/// The stems by which a short text is matched, without the words that every text has.
pub fn terms(text: &str) -> Vec<String> {
    let telling = words::words(text).filter(|word| !query::is_stop_word(&word.form));
    telling.map(|word| word.term().into_owned()).collect()
}
