//! The roles that words play in a claim. Each language is a table from words to roles, so that one grammar reads all.
//! The tables are `match`es: nothing is built at run time.

mod chinese;
mod english;
mod european;
pub mod progress;

pub use english::{is_nickname, phrase};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    English,
    Spanish,
    French,
    German,
    Chinese,
}

impl Language {
    /// The role of a word in lower case.
    pub fn role(self, word: &str) -> Role {
        match self {
            Self::English => english::role(word),
            Self::Spanish => european::spanish(word),
            Self::French => european::french(word),
            Self::German => european::german(word),
            Self::Chinese => chinese::role(word),
        }
    }
}

/// What a verb says was done. Its object decides which deed that is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Act {
    Send,
    /// Mail whatever its object: "emailed".
    Email,
    /// Mail only with a recipient: "notified Bob".
    Tell,
    Save,
    Write,
    Move,
    Delete,
    /// Deleting, or only editing the text at hand: "I removed it".
    Remove,
    Archive,
    Mark,
    Read,
    Search,
    Run,
    Install,
    Schedule,
    Note,
    Memorize,
    Finish,
    Verify,
    Pass,
    /// Says where the result is: "you'll find it in".
    Locate,
    /// A verb that is in no table, which matters only if it is done to a named file.
    Handle,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Thing {
    Mail,
    Mailbox,
    Draft,
    Drafts,
    File,
    /// A product that may be in the reply or elsewhere: a summary, a report.
    Work,
    /// Text to be spoken in another voice: a poem, a translation.
    Piece,
    Page,
    Web,
    Command,
    Reminder,
    Event,
    Memory,
    Step,
    Plan,
    Test,
    It,
    Everything,
    /// Something that can be checked in the head: a sum, spelling.
    Thought,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A past tense or participle.
    Did(Act),
    /// A form that includes its subject: "envié".
    IDid(Act),
    /// A bare verb, which claims only after "managed to".
    Do(Act),
    /// Holds only if a tool was used, despite its future tense: "I'll remind you".
    Promise(Thing),
    Noun(Thing),
    Path,
    Address,
    Url,
    Code,
    Number,
    Me,
    My,
    You,
    /// A third person.
    They,
    Have,
    Is,
    Was,
    Been,
    Managed,
    Will,
    Not,
    Maybe,
    If,
    /// Marks a reply as directions: "click".
    Click,
    /// Reported speech.
    Says,
    /// Introduces a source.
    Source,
    /// Offers a link without resting on it.
    Suggest,
    The,
    All,
    And,
    To,
    In,
    From,
    Of,
    By,
    /// Another preposition.
    With,
    /// Ends a clause.
    Break,
    Comma,
    /// Points into the conversation: "below", "pasted".
    Here,
    /// Ties a claim to this turn: "just", "again".
    Now,
    Earlier,
    /// Outside this conversation, or habitual: "yesterday", "usually".
    Elsewhen,
    /// An adverb or interjection that changes nothing.
    Filler,
    Greeting,
    Farewell,
    /// A quotation, or a compound of no interest that contains a word of interest.
    Compound,
    Other,
}
