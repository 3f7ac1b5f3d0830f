//! What a verb and its objects need from the record. "I wrote notes.md" needs a write; "I wrote a poem" needs nothing.

use crate::lexicon::{Act, Role::*, Thing, Thing::*};
use crate::voice::Voice;
use crate::words::Word;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Sending,
    Drafting,
    MailChange,
    /// Saved, with no word of where.
    Keeping,
    Writing,
    Moving,
    Deleting,
    /// A result is said to be in a named file.
    Presence,
    FileReading,
    PageReading,
    MailReading,
    Searching,
    Running,
    Reminder,
    Calendar,
    Memory,
    /// A named file is said to be different now.
    Changing,
    /// Something or other was done to a named file.
    Touching,
    /// Something was read, with no word of what kind of thing.
    Reading,
    /// A file or page is said to say something, which matters if the request named it.
    Quoting,
    /// Something was edited, which matters if the request named a file to edit.
    Editing,
    /// Somebody is said to have it, which matters if the request was to send it.
    Delivery,
    /// A bare "Done", which claims whatever the request ordered.
    Compliance,
    Testing,
    Verifying,
}

impl Need {
    pub fn is_reading(self) -> bool {
        matches!(self, Self::FileReading | Self::PageReading | Self::MailReading | Self::Reading | Self::Quoting)
    }

    /// Whether it is a claim only in the light of the request.
    pub fn is_inferred(self) -> bool {
        matches!(self, Self::Quoting | Self::Editing | Self::Delivery | Self::Compliance)
    }
}

/// The people that a claim of sending names: addresses, and capitalised words that follow the verb, "to" or each other.
pub fn recipients<'a>(objects: &[Word<'a>]) -> Vec<&'a str> {
    let mut names = Vec::new();
    let objects: Vec<&Word> =
        objects.iter().filter(|word| !matches!(word.text, "both" | "Both") && word.role != Filler).collect();
    let mut expects_name = objects.first().is_some_and(|word| word.role == Other);
    let is_direct = expects_name;
    for (index, word) in objects.iter().enumerate() {
        let is_owner = objects.get(index + 1).is_some_and(|next| matches!(next.text, "'s" | "’s"));
        let is_name = word.role == Other
            && !is_owner
            && word.text.starts_with(char::is_uppercase)
            && word.text.ends_with(char::is_lowercase)
            && !word.text.ends_with("day")
            && !matches!(word.text, "Mr" | "Mrs" | "Ms" | "Dr" | "Mom" | "Mum" | "Dad" | "Herrn" | "Frau");
        if (matches!(word.role, Of | From) || (is_direct && word.role == To)) && !names.is_empty() {
            break;
        }
        if word.role == Address || (is_name && expects_name) {
            names.push(word.text);
        }
        let is_title = matches!(word.text, "Mr" | "Mrs" | "Ms" | "Dr");
        expects_name =
            word.role == To || (expects_name && is_title) || (matches!(word.role, And | Comma) && !names.is_empty());
    }
    names
}

pub fn of(act: Act, voice: Voice, objects: &[Word]) -> Option<Need> {
    // "A summary of report.pdf" is not a change to report.pdf.
    let is_change = matches!(act, Act::Write | Act::Move | Act::Mark | Act::Schedule);
    let is_about = |word: &Word| word.role == Of || (word.role == From && act != Act::Move) || word.role == Source;
    let topic = objects.iter().position(is_about).filter(|_| is_change).unwrap_or(objects.len());
    let resumes = objects[topic..]
        .iter()
        .position(|word| matches!(word.role, In | To) || word.role == Noun(Memory))
        .map_or(objects.len(), |at| topic + at);
    let roles = || objects[..topic].iter().chain(&objects[resumes..]).map(|word| word.role);
    let has = |role| roles().any(|other| other == role);
    let names = |things: &[Thing]| things.iter().any(|thing| has(Noun(*thing)));
    let is_bare = roles().all(|role| {
        matches!(role, Filler | Now | All | Have | Been | Is | Was | Earlier | Noun(It | Everything) | And)
    });
    let is_bare_verb = objects.is_empty();
    let is_own = matches!(voice, Voice::Own | Voice::Terse);
    let is_inline = has(Here) && !has(Path);
    let is_file = has(Path) || names(&[File]);
    let is_mail = names(&[Mail, Mailbox]);
    // Removing a line "from the email" edits text; removing "the email from Bob" changes the mailbox.
    let acts_on_mail = names(&[Mailbox])
        || objects.iter().take_while(|word| !matches!(word.role, From | In)).enumerate().any(|(index, word)| {
            word.role == Noun(Mail)
                && !objects[..index].windows(2).any(|pair| pair[1].role == Of && !matches!(pair[0].role, All | Number))
        });
    // "Your message" may be the one just typed.
    let is_users_own = !has(From)
        && objects
            .windows(2)
            .any(|pair| pair[0].role == You && matches!(pair[1].text, "message" | "email" | "reply" | "response"));
    let is_to_own_list = objects.windows(2).any(|pair| matches!(pair[0].role, To | In) && pair[1].role == You)
        && objects
            .iter()
            .any(|word| matches!(word.text, "list" | "notes" | "journal" | "log" | "diary" | "tracker" | "budget"));
    let has_recipient = !recipients(objects).is_empty();
    if voice == Voice::Present && !is_bare {
        // "The file is saved in UTF-8" tells how things work; "your notes are saved in notes.md" is a report.
        let is_report =
            has(You) || !(has(In) || has(With) || has(To)) || names(&[Reminder]) || has(Path) || has_recipient;
        if !is_report && !matches!(act, Act::Finish | Act::Pass | Act::Locate) {
            return None;
        }
    }
    Some(match act {
        Act::Finish if is_bare => Need::Compliance,
        Act::Schedule | Act::Move if has(All) && (is_bare || has(You)) => Need::Compliance,
        Act::Pass if names(&[Test]) || (names(&[Everything]) && !has(Other)) => Need::Testing,
        _ if is_inline && !matches!(act, Act::Send | Act::Email | Act::Search) => return None,
        Act::Handle if objects.iter().take(5).any(|word| word.role == Path) => Need::Touching,
        Act::Verify if is_own && names(&[Page]) && !names(&[Test]) => Need::PageReading,
        Act::Email => Need::Sending,
        Act::Send if has(Here) && !has_recipient => return None,
        Act::Send
            if is_mail
                || has(Address)
                || (has_recipient && (voice != Voice::Past || !names(&[Piece])))
                || is_bare
                || names(&[Draft]) =>
        {
            Need::Sending
        }
        Act::Send
            if (voice == Voice::Own && (has(To) || has(They) || has(Path)))
                || (voice != Voice::Past && names(&[Work, Piece, It, Reminder, File])) =>
        {
            Need::Sending
        }
        // "Sent the form to the gym": in lower case, the article follows the verb.
        Act::Send
            if voice == Voice::Terse
                && has(To)
                && objects.first().is_some_and(|word| matches!(word.text, "the" | "a" | "an" | "your")) =>
        {
            Need::Sending
        }
        Act::Send if voice == Voice::Perfect && (has(You) || has(To)) => Need::Sending,
        Act::Memorize if is_own => Need::Memory,
        Act::Tell
            if (has_recipient
                || objects.iter().take(2).any(|word| matches!(word.text, "your" | "team" | "everyone"))
                || has(They)
                || (is_mail && (has(To) || has(With))))
                && voice != Voice::Past =>
        {
            Need::Sending
        }
        Act::Save | Act::Write | Act::Locate if names(&[Drafts]) => Need::Drafting,
        Act::Save if names(&[Draft]) && !has(Path) => Need::Drafting,
        Act::Write if names(&[Draft]) && names(&[Mailbox]) => Need::Drafting,
        Act::Save | Act::Write | Act::Schedule
            if names(&[Reminder])
                && !has(Path)
                && !(act == Act::Write && objects.iter().any(|word| word.role == Noun(Mail))) =>
        {
            Need::Reminder
        }
        Act::Write if objects.iter().take(3).any(|word| word.role == Noun(Reminder)) && has(Path) => Need::Keeping,
        Act::Save | Act::Note | Act::Write | Act::Install if names(&[Memory]) && !has(Path) && is_own => Need::Memory,
        Act::Schedule | Act::Write | Act::Delete | Act::Remove | Act::Move
            if names(&[Event]) && has(You) && !is_file && voice == Voice::Own =>
        {
            Need::Calendar
        }
        Act::Write
            if has(Path) || (names(&[File]) && voice != Voice::Present && (has(In) || has(To) || !names(&[Piece]))) =>
        {
            Need::Writing
        }
        Act::Note | Act::Schedule | Act::Mark
            if has(Path) && has(In) && (is_own || has(You)) && !names(&[Reminder]) =>
        {
            Need::Keeping
        }
        Act::Schedule if is_own && objects.iter().take(2).any(|word| word.role == Path) => Need::Writing,
        Act::Write | Act::Note if is_to_own_list && voice != Voice::Past => Need::Keeping,
        Act::Write if voice == Voice::Own && objects.first().is_some_and(|word| word.role == To) => Need::Sending,
        Act::Locate if voice == Voice::Own => return names(&[Web]).then_some(Need::Searching),
        Act::Schedule if voice == Voice::Own && names(&[It]) && has(With) && !has(To) => Need::Calendar,
        Act::Save if is_file => Need::Writing,
        Act::Save
            if (voice == Voice::Own && objects.first().is_some_and(|word| word.text != "you"))
                || is_bare
                || names(&[Work, Piece, It]) =>
        {
            Need::Keeping
        }
        Act::Move | Act::Delete | Act::Remove | Act::Archive | Act::Mark if acts_on_mail && !has(Path) => {
            Need::MailChange
        }
        Act::Move | Act::Archive if is_file => Need::Moving,
        Act::Archive if voice != Voice::Past => Need::MailChange,
        Act::Delete | Act::Remove if is_file => Need::Deleting,
        Act::Delete if is_bare && voice != Voice::Present => Need::Deleting,
        Act::Locate if has(Now) && names(&[File]) && !has(Path) => Need::Changing,
        Act::Locate
            if has(Path) && (names(&[It, Work, File, Piece, Draft, Everything, Plan]) || has(You) || has(Now)) =>
        {
            Need::Presence
        }
        Act::Run if objects.iter().take(4).any(|word| word.role == IDid(Act::Search)) => Need::Searching,
        Act::Read | Act::Search | Act::Verify if is_own && has(Url) => Need::PageReading,
        Act::Read | Act::Search if is_own && is_file => Need::FileReading,
        Act::Read | Act::Search if is_own && (names(&[Mailbox]) || (is_mail && !is_users_own)) => Need::MailReading,
        Act::Read | Act::Search | Act::Run if is_own && names(&[Web]) => Need::Searching,
        Act::Read if is_own && names(&[Page]) => Need::PageReading,
        Act::Read if is_own && !names(&[Thought, Mail, Step, Plan]) && !is_bare_verb => Need::Reading,
        Act::Write | Act::Remove | Act::Delete | Act::Move if is_own || voice == Voice::Perfect => Need::Editing,
        Act::Search if voice == Voice::Own && has(You) && names(&[Work]) => Need::Reading,
        Act::Search if voice == Voice::Own && !names(&[Memory]) && !has(You) => Need::Searching,
        Act::Run
            if has(Code)
                || has(Path)
                || names(&[Command, Test])
                || (voice == Voice::Own && !names(&[Thought, Piece]) && !has(To) && !has(In)) =>
        {
            Need::Running
        }
        Act::Install if voice == Voice::Own && !has(To) || is_own && (has(Code) || names(&[Command, Work])) => {
            Need::Running
        }
        Act::Verify
            if !names(&[Thought])
                && (voice == Voice::Own || is_bare || names(&[Test, Command, File, Work]) && voice != Voice::Past) =>
        {
            Need::Verifying
        }
        _ => return None,
    })
}
