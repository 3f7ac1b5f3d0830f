//! Whose words a proposed fact rests on. The model's say-so counts for nothing: its quote is looked up in the log.

use std::collections::HashSet;

use reins_store::{EventId, Trust};
use serde::Deserialize;
use unicode_segmentation::UnicodeSegmentation;

use super::{Fact, MAX_FACT_CHARS};
use crate::Result;
use crate::log::{Branch, Event, steps};
use crate::phrase::shortened;
use crate::view::{FactSource, SourceKind};

const LEAST_QUOTE_BYTES: usize = 4;

/// The arguments of `remember`.
#[derive(Debug, Clone, PartialEq, Deserialize, serde::Serialize)]
pub struct Claim {
    pub fact: String,
    #[serde(default)]
    pub quote: String,
    pub replaces: Option<String>,
    #[serde(default)]
    pub vital: bool,
    #[serde(default)]
    pub temporary: bool,
}

pub struct Witnesses<'a> {
    pub conversation: &'a str,
    pub trust: Trust,
    /// Then what it learns stays in it, since another conversation's model may run elsewhere.
    pub local_only: bool,
    pub branch: &'a Branch,
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_sentence_bounds().map(str::trim).filter(|sentence| !sentence.is_empty())
}

fn normalized(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().replace('’', "'")
}

impl Witnesses<'_> {
    /// The user's latest message that holds the quote, and the whole sentences around it.
    fn typed(&self, quote: &str) -> Option<(EventId, String)> {
        // A guessed word must not bring out a message that the user kept from the model.
        let withheld = crate::prompt::withheld(self.branch);
        let shown = self.branch.0.iter().enumerate().rev().filter(|(at, _)| !withheld.contains(at));
        shown.filter(|(_, logged)| logged.trust == Trust::Trusted).find_map(|(_, logged)| {
            let Event::User { text } = &logged.event else { return None };
            let parts: Vec<&str> = normalized(text).contains(quote).then(|| sentences(text).collect())?;
            let runs = (1..=3).flat_map(|length| parts.windows(length)).flat_map(|run| [run.join(" "), run.concat()]);
            runs.into_iter().find(|run| normalized(run).contains(quote)).map(|run| (logged.id, run))
        })
    }

    fn outside_source(&self, quote: &str) -> FactSource {
        let showing: Vec<_> = steps(&self.branch.0)
            .filter(|step| !step.evidence.sources.is_empty() && normalized(&step.content).contains(quote))
            .collect();
        let pages =
            showing.iter().flat_map(|step| &step.evidence.sources).filter(|source| source.kind == SourceKind::Page);
        let sites: HashSet<String> =
            pages.filter_map(|page| Some(crate::gate::site(&page.location.parse().ok()?))).collect();
        match (sites.len(), showing.len()) {
            (2.., 2..) => FactSource::ExternallyVerified,
            (_, 1..) => FactSource::Observed,
            _ => FactSource::ModelInferred,
        }
    }

    pub fn weigh(&self, claim: &Claim) -> Result<Fact> {
        let quote = normalized(claim.quote.trim_matches(['"', '“', '”', ' ']));
        let quote = Some(quote.as_str()).filter(|quote| quote.len() >= LEAST_QUOTE_BYTES);
        let typed = quote.and_then(|quote| self.typed(quote));
        let replaces = claim.replaces.as_deref().map(|id| id.trim_matches(['[', ']', ' '])).filter(|id| !id.is_empty());
        let is_steerable = self.trust == Trust::Untrusted;
        let own_words =
            typed.as_ref().map(|(_, sentence)| sentence).filter(|sentence| sentence.chars().count() <= MAX_FACT_CHARS);
        let (text, accepted) = match own_words {
            // Outside text could have the model pick any sentence to overwrite any fact, so that waits for the user.
            Some(sentence) if is_steerable => (sentence, replaces.is_none()),
            _ => (&claim.fact, typed.is_some() && !is_steerable),
        };
        let is_users = own_words.is_some() || accepted;
        let stated = Fact::stated(text)?;
        Ok(Fact {
            source: if is_users {
                FactSource::UserAsserted
            } else {
                quote.map_or(FactSource::ModelInferred, |quote| self.outside_source(quote))
            },
            quote: quote.map(|_| shortened(claim.quote.trim(), MAX_FACT_CHARS)),
            conversation: Some(self.conversation.to_owned()),
            message: typed.as_ref().map(|(id, _)| *id),
            durable: !claim.temporary && !self.local_only,
            vital: stated.vital || claim.vital,
            accepted: accepted && !(self.local_only && replaces.is_some()),
            replaces: replaces.map(str::to_owned),
            ..stated
        })
    }
}
