//! Ranks messages from the index alone, by BM25 over a message and, at lower weight, its neighbours: an answer
//! often leaves its subject to the question before it. The work is bounded however common the words are.

use reins_store::{Holding, NEIGHBOUR_REACH, Posting, Tx};

use super::query::{MAX_TERMS, Query, Term};
use crate::Result;
use crate::view::Holds;

/// How many of the latest matches are read, shared among the query's words.
const POSTINGS: u32 = 16_000;
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.5;
/// By distance.
const NEIGHBOUR_WEIGHTS: [f32; NEIGHBOUR_REACH as usize] = [0.5, 0.25];

/// A message that holds some of the query's terms, one bit for each.
struct Match {
    posting: Posting,
    terms: u32,
    has_fillers: bool,
}

pub struct Candidate {
    pub place: i64,
    pub holds: Holds,
    /// Whether it holds words such as "the" too.
    pub has_fillers: bool,
    /// As if it held each of its terms once.
    pub score: f32,
}

pub struct Ranking {
    /// In order of place, each with what one of its words weighs.
    matches: Vec<(Match, f32)>,
    rarities: Vec<f32>,
    every_term: u32,
}

impl Ranking {
    /// The query has terms.
    pub fn gather(tx: &Tx, query: &Query) -> Result<Self> {
        let (total, terms) = (tx.last_place()?, &query.terms);
        let (share, every_term) = (POSTINGS / terms.len() as u32, u32::MAX >> (MAX_TERMS - terms.len()));
        let mut matches = Vec::new();
        let mut read = |holding: &Holding, limit, terms, has_fillers| {
            let postings = tx.postings(holding, limit)?;
            matches.extend(postings.iter().map(|&posting| Match { posting, terms, has_fillers }));
            Ok::<_, crate::Problem>(postings)
        };

        let (mut rarities, mut rare, mut common) = (Vec::new(), Vec::new(), Vec::new());
        for (bit, term) in terms.iter().enumerate() {
            let postings = read(&term.holding(), share, 1 << bit, false)?;
            let mut count = postings.len() as f32;
            match postings.get(share as usize - 1) {
                Some(earliest) => {
                    count *= total as f32 / (total - earliest.place() + 1) as f32;
                    common.push((bit, term.holding()));
                }
                None if postings.is_empty() => {}
                None => rare.push(term.holding()),
            }
            rarities.push((1.0 + (total as f32 - count + 0.5) / (count + 0.5)).ln());
        }
        // A common word was only read in recent messages. Older ones count where they hold other words too.
        for (bit, holding) in common.iter().filter(|_| !rare.is_empty()) {
            read(&Holding::All(vec![holding.clone(), Holding::Any(rare.clone())]), share, 1 << bit, false)?;
        }
        let mut all: Vec<Holding> = terms.iter().map(Term::holding).collect();
        if terms.len() > 1 && !common.is_empty() {
            read(&Holding::All(all.clone()), POSTINGS / 2, every_term, false)?;
        }
        if !query.fillers.is_empty() {
            all.extend(query.fillers.iter().map(Term::holding));
            read(&Holding::All(all), POSTINGS / 2, every_term, true)?;
        }
        Ok(Self { matches: weighed(matches), rarities, every_term })
    }

    /// Best first, and the latest first among equals.
    pub fn candidates(&self) -> Vec<Candidate> {
        let candidate =
            |place, holds, has_fillers| Candidate { place, holds, has_fillers, score: self.score(place, |_| 1) };
        let mut candidates: Vec<Candidate> = (self.matches.iter())
            .map(|(found, _)| {
                let holds = if found.terms == self.every_term { Holds::All } else { Holds::Some };
                candidate(found.posting.place(), holds, found.has_fillers)
            })
            .collect();
        if candidates.iter().all(|candidate| candidate.holds != Holds::All) {
            candidates.extend(self.between_matches().map(|place| candidate(place, Holds::Nearby, false)));
        }
        candidates.sort_unstable_by(|a, b| {
            b.tier().cmp(&a.tier()).then(b.score.total_cmp(&a.score)).then(b.place.cmp(&a.place))
        });
        candidates
    }

    /// The places that match nothing themselves, next to a match and with two or more of the terms around them.
    fn between_matches(&self) -> impl Iterator<Item = i64> {
        let places = self.matches.iter().flat_map(|(found, _)| [found.posting.place() - 1, found.posting.place() + 1]);
        let mut places: Vec<i64> = places.collect();
        places.sort_unstable();
        places.dedup();
        places.into_iter().filter(|&place| {
            let around = self.around(place);
            around.iter().all(|(found, _)| found.posting.place() != place)
                && around.iter().fold(0, |terms, (found, _)| terms | found.terms).count_ones() > 1
        })
    }

    fn around(&self, place: i64) -> &[(Match, f32)] {
        let rest =
            &self.matches[self.matches.partition_point(|(it, _)| it.posting.place() < place - NEIGHBOUR_REACH)..];
        &rest[..rest.iter().take_while(|(it, _)| it.posting.place() <= place + NEIGHBOUR_REACH).count()]
    }

    /// `count` says how often the message at `place` holds a term.
    pub fn score(&self, place: i64, count: impl Fn(usize) -> usize) -> f32 {
        let around = self.around(place);
        let term_score = |(bit, rarity): (usize, &f32)| {
            let holding = around.iter().filter(|(found, _)| found.terms >> bit & 1 == 1);
            let weights = holding.map(|(found, weight)| match found.posting.place().abs_diff(place) {
                0 => weight * count(bit) as f32,
                distance => weight * NEIGHBOUR_WEIGHTS[distance as usize - 1],
            });
            let frequency: f32 = weights.sum();
            rarity * frequency / (frequency + SATURATION)
        };
        self.rarities.iter().enumerate().map(term_score).sum()
    }
}

impl Candidate {
    /// No score lifts a message above one of a higher tier.
    pub fn tier(&self) -> (bool, bool) {
        (self.holds == Holds::All, self.has_fillers)
    }
}

/// One match for each message, with the weight that its length gives to a word.
fn weighed(mut matches: Vec<Match>) -> Vec<(Match, f32)> {
    matches.sort_by_key(|found| found.posting);
    matches.dedup_by(|later, kept| {
        let is_same = later.posting == kept.posting;
        if is_same {
            kept.terms |= later.terms;
            kept.has_fillers |= later.has_fillers;
        }
        is_same
    });
    let usual = matches.iter().map(|found| found.posting.words()).sum::<f32>() / matches.len() as f32;
    let weigh = |found: Match| {
        let weight = 1.0 / (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * found.posting.words() / usual);
        (found, weight)
    };
    matches.into_iter().map(weigh).collect()
}
