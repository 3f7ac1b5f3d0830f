//! Facts about the user. A fact reaches later prompts as trusted text, so only the user's own words, or their
//! acceptance, can make one.

mod evidence;
mod recall;

use reins_store::{EventId, Millis, Tx};
use serde::{Deserialize, Serialize};

pub use self::evidence::{Claim, Witnesses, sentences};
pub use self::recall::recall;
use crate::action::Outcome;
use crate::log::{decode, encode};
use crate::phrase::{new_id, now, rfc3339};
use crate::settings::{Settings, fields};
use crate::view::{FactSource, FactView, Id, StepStatus};
use crate::{Problem, ProblemCode, Result, search, visible_line};

pub const MAX_FACT_CHARS: usize = 500;
const MAX_FACTS: usize = 5_000;
const MAX_UNDER_REVIEW: usize = 200;

/// Stems, in the languages that most users write. The model can mark any other.
const VITAL_STEMS: [&str; 26] = [
    "allerg",
    "alerg",
    "anaphyla",
    "intoleran",
    "coeliac",
    "celiac",
    "diabet",
    "epilep",
    "asthm",
    "pregnan",
    "medication",
    "insulin",
    "pacemaker",
    "blood thinner",
    "epipen",
    "аллерг",
    "диабет",
    "过敏",
    "過敏",
    "糖尿病",
    "アレルギ",
    "알레르기",
    "حساسية",
    "एलर्जी",
    "uczul",
    "alerj",
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fact {
    pub id: String,
    /// Goes up with each correction, so that conversations that knew the old text hear of the new.
    pub revision: u32,
    pub text: String,
    pub source: FactSource,
    pub quote: Option<String>,
    pub conversation: Option<String>,
    pub message: Option<EventId>,
    pub durable: bool,
    pub pinned: bool,
    pub vital: bool,
    pub accepted: bool,
    /// It came from a file, and the user has not touched it since.
    pub imported: bool,
    /// The fact that this one corrects, once it is accepted.
    pub replaces: Option<String>,
    pub time: Millis,
    /// Its text, analysed for recall.
    pub terms: Vec<String>,
}

pub fn is_on(settings: &Settings, conversation: &reins_store::Conversation) -> bool {
    settings.is_on(fields::ENABLE_MEMORY) && !conversation.private
}

fn bad_input(message: String) -> Problem {
    Problem::new(ProblemCode::BadInput, message)
}

impl Fact {
    /// One that the user states themselves.
    pub fn stated(text: &str) -> Result<Self> {
        let mut fact = Self {
            id: new_id(),
            revision: 0,
            text: String::new(),
            source: FactSource::UserAsserted,
            quote: None,
            conversation: None,
            message: None,
            durable: true,
            pinned: false,
            vital: false,
            accepted: true,
            imported: false,
            replaces: None,
            time: now(),
            terms: Vec::new(),
        };
        fact.reword(text).map(|()| fact)
    }

    pub fn reword(&mut self, text: &str) -> Result<()> {
        let text = visible_line(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned();
        if !(1..=MAX_FACT_CHARS).contains(&text.chars().count()) {
            return Err(bad_input(format!("A fact has 1 to {MAX_FACT_CHARS} characters.")));
        }
        let lower = text.to_lowercase();
        self.vital |= VITAL_STEMS.iter().any(|stem| lower.contains(stem));
        (self.terms, self.revision, self.time) = (search::terms(&text), self.revision + 1, now());
        self.text = text;
        Ok(())
    }

    pub fn all(tx: &Tx, conversation: Option<&str>) -> Result<Vec<Self>> {
        tx.facts(conversation)?.iter().map(|body| decode(body)).collect()
    }

    pub fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        tx.fact(id)?.as_deref().map(decode).transpose()
    }

    pub fn load(tx: &Tx, id: &str) -> Result<Self> {
        Self::find(tx, id)?.ok_or_else(|| Problem::new(ProblemCode::NotFound, format!("There is no fact {id:?}.")))
    }

    pub fn put(&self, tx: &Tx) -> Result<()> {
        Ok(tx.put_fact(&self.id, self.conversation.as_deref().filter(|_| !self.durable), &encode(self)?)?)
    }

    /// Saves it: as a correction, as a new fact, or for review. Returns what to tell the user.
    pub fn save(mut self, tx: &Tx) -> Result<String> {
        let others: Vec<Self> =
            Self::all(tx, self.conversation.as_deref())?.into_iter().filter(|other| other.id != self.id).collect();
        let old = others.iter().find(|other| other.accepted && Some(&other.id) == self.replaces.as_ref());
        if let Some(old) = old.filter(|_| self.accepted) {
            tx.forget_fact(&self.id)?;
            let notice = format!("Corrected “{}” to “{}”", old.text, self.text);
            (self.id, self.revision, self.replaces) = (old.id.clone(), old.revision + 1, None);
            (self.pinned, self.vital, self.durable) = (old.pinned, self.vital || old.vital, old.durable);
            return self.put(tx).map(|()| notice);
        }
        let is_twin = |other: &&Self| other.text.to_lowercase() == self.text.to_lowercase();
        for twin in others.iter().filter(is_twin) {
            if (twin.accepted || !self.accepted) && (twin.durable || !self.durable) {
                tx.forget_fact(&self.id)?;
                return Ok(format!(
                    "Already {}: {}",
                    if twin.accepted { "remembered" } else { "under review" },
                    twin.text
                ));
            }
            if self.accepted {
                tx.forget_fact(&twin.id)?;
            }
        }
        let limit = if self.accepted { MAX_FACTS } else { MAX_UNDER_REVIEW };
        if others.iter().filter(|other| other.accepted == self.accepted).count() >= limit {
            return Err(bad_input(format!("Memory is at its limit of {limit}. Forget some facts first.")));
        }
        self.put(tx)?;
        let fate = match (self.accepted, self.durable) {
            (true, true) => "Remembered",
            (true, false) => "Remembered for this conversation",
            (false, _) => "Put on the review list, not yet remembered",
        };
        Ok(format!("{fate}: {}", self.text))
    }

    pub fn outcome(self, tx: &Tx) -> Result<Outcome> {
        Ok(Outcome::new(StepStatus::Done, self.save(tx)?))
    }

    pub fn view(&self, tx: &Tx) -> Result<FactView> {
        let conversation = self.conversation.as_deref().map(|id| tx.conversation(id)).transpose()?.flatten();
        let replaced = self.replaces.as_deref().map(|id| Self::find(tx, id)).transpose()?.flatten();
        Ok(FactView {
            id: self.id.clone(),
            text: self.text.clone(),
            source: self.source,
            quote: self.quote.as_deref().map(|quote| visible_line(quote).into_owned()),
            message: self.message.filter(|_| conversation.is_some()).map(Id),
            conversation: conversation.map(|found| found.id),
            durable: self.durable,
            pinned: self.pinned,
            vital: self.vital,
            replaces: replaced.map(|old| old.text),
            time: rfc3339(self.time),
        })
    }
}
