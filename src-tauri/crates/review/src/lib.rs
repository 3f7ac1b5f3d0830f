//! Holds a reply against what really happened, with no model call.
//!
//! `prose` finds the sentences spoken in the assistant's own voice, `words` and `lexicon` tag them, `claims` and
//! `implied` read what they assert, and `backing` looks for the receipts. `progress` and `plan` do the same for steps.
//! `request` reads what the user asked for, which lets `retold` excuse a seeming claim and `tacit` find an unspoken one.

mod backing;
mod citations;
mod claims;
mod implied;
mod lexicon;
mod list;
mod names;
mod needs;
mod plan;
mod progress;
mod prose;
mod request;
mod retold;
mod tacit;
mod voice;
mod words;

use serde::{Deserialize, Serialize};

pub use list::review_list;

/// A kind of thing that a tool did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Deed {
    SentMail,
    SavedDraft,
    OrganizedMail,
    WroteFile,
    MovedFile,
    DeletedFile,
    ReadFile,
    ReadPage,
    SearchedWeb,
    ReadMail,
    RanCommand,
    SetReminder,
    Remembered,
    FinishedStep,
    PassedCheck,
    UsedOtherTool,
}

/// Something that succeeded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub deed: Deed,
    /// Paths, URLs, `Name <address>`, commands, step titles or a tool's name.
    pub objects: Vec<String>,
    pub is_this_turn: bool,
}

/// What the log says of the conversation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub receipts: Vec<Receipt>,
    /// What the user typed and what tools returned.
    pub known_text: Vec<String>,
    /// The plan's steps that are not closed, each as "Step 2: title".
    pub open_steps: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DoubtKind {
    /// An effect, a reading or a finished step that has no receipt.
    Unreceipted,
    /// A page that is cited, or said to be read, and was never fetched.
    Unfetched,
    /// An item of a batch that the reply does not cover.
    LeftOut,
    /// "Verified" or "the tests pass", with no check or command behind it.
    Unverified,
}

/// A part of the reply that the record does not bear out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt {
    pub kind: DoubtKind,
    /// The sentence in doubt or the item left out, cut to 200 characters.
    pub quote: String,
    /// One plain sentence, for the user and the model.
    pub reason: String,
}

impl Doubt {
    fn new(kind: DoubtKind, quote: &str, reason: String) -> Self {
        Self { kind, quote: excerpt(quote).to_owned(), reason }
    }
}

fn excerpt(text: &str) -> &str {
    &text[..text.char_indices().nth(200).map_or(text.len(), |(end, _)| end)]
}

/// What `reply`, as an answer to the user's message `request`, claims or cites and the record does not back. `record`
/// is called only if there is something to check.
pub fn review_answer(request: &str, reply: &str, record: impl FnOnce() -> Record) -> Vec<Doubt> {
    let request = request::Request::new(request);
    let sentences = prose::sentences(reply);
    let claims = claims::find(&sentences);
    let citations = citations::find(&sentences);
    let reports = progress::find(&sentences);
    let is_errand = request.order.is_some() || request.needs_reading;
    if !is_errand && reports.is_empty() && claims.is_empty() && citations.is_empty() {
        return Vec::new();
    }
    let record = record();
    let plan = plan::Plan::new(&record);
    let steps: Vec<Doubt> =
        reports.iter().filter(|_| !request.is_commission).filter_map(|report| plan.doubt(report)).collect();
    let evidence = backing::Evidence::new(request, record);
    let mut doubts: Vec<Doubt> = claims.iter().filter_map(|claim| evidence.doubt_claim(claim)).collect();
    doubts.extend(steps);
    doubts.extend(citations.iter().filter_map(|citation| evidence.doubt_citation(citation)));
    if doubts.is_empty() && is_errand {
        doubts.extend(evidence.doubt_silence(reply, &sentences));
    }
    let mut seen = std::collections::HashSet::new();
    doubts.retain(|doubt| seen.insert(doubt.reason.clone()));
    doubts
}
