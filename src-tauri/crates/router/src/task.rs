//! Reduces a prompt to the few numbers by which like tasks are recognised, so that no text need be stored.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

/// A long prompt is read only at its two ends, where the request usually is.
const END_BYTES: usize = 1024;
const WORD_BUCKETS: usize = 2048;
/// One for each doubling of length, from 16 bytes to 512 KiB.
const SIZE_SLOTS: usize = 16;
/// Percentages of technical characters: a slot for each step, up to the share that is wholly technical.
const TECHNICAL_STEP: f64 = 5.0;
const FULLY_TECHNICAL: f64 = 15.0;
const SMALLEST_LOG2: f64 = 4.0;

/// A slot in a table of weights, and how strongly the task shows it.
pub(crate) type Feature = (usize, f64);

/// What the router knows of a prompt: its length, how technical it looks, and an unordered set of word buckets,
/// each shared by many words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    bytes: u32,
    /// Percentage of the characters read that are digits, operators or brackets.
    technical: u8,
    words: Vec<u16>,
}

impl Task {
    /// Reads at most 2 KiB of the prompt, in any language.
    pub fn of(prompt: &str) -> Self {
        let (head, rest) = prompt.split_at(prompt.floor_char_boundary(END_BYTES));
        let tail = &rest[rest.ceil_char_boundary(rest.len().saturating_sub(END_BYTES))..];
        let text = [head, tail].concat().to_lowercase();
        let mut words: Vec<u16> = text.unicode_words().map(bucket).collect();
        words.sort_unstable();
        words.dedup();
        let technical = text.chars().filter(|&c| c.is_numeric() || "{}[]()<>=+*/\\^_|&;`".contains(c)).count();
        Self {
            bytes: u32::try_from(prompt.len()).unwrap_or(u32::MAX),
            technical: (100 * technical / text.chars().count().max(1)) as u8,
            words,
        }
    }

    /// A guess at difficulty from 0 to 1, for use until outcomes say better: length, code and mathematics raise it.
    pub(crate) fn demand(&self) -> f64 {
        let length = (self.size() / 7.0).min(1.0);
        let technical = (f64::from(self.technical) / FULLY_TECHNICAL).min(1.0);
        length * (0.7 + 0.3 * technical)
    }

    pub(crate) fn size_features(&self) -> [Feature; 2] {
        between_slots(self.size().min((SIZE_SLOTS - 2) as f64))
    }

    /// Length, words and technical share. The words form a unit vector, so a long prompt teaches no more than a
    /// short one.
    pub(crate) fn features(&self) -> Vec<Feature> {
        let value = (self.words.len() as f64).sqrt().recip();
        let words = self.words.iter().map(|&word| (SIZE_SLOTS + usize::from(word) % WORD_BUCKETS, value));
        let size = self.size_features().map(|(slot, share)| (slot, share * 0.3));
        let technical = between_slots(f64::from(self.technical).min(FULLY_TECHNICAL) / TECHNICAL_STEP)
            .map(|(slot, share)| (SIZE_SLOTS + WORD_BUCKETS + slot, share * 0.2));
        size.into_iter().chain(words).chain(technical).collect()
    }

    fn size(&self) -> f64 {
        (f64::from(self.bytes).log2() - SMALLEST_LOG2).max(0.0)
    }
}

/// Shares a quantity between its two nearest slots, so that estimates vary smoothly with it.
fn between_slots(position: f64) -> [Feature; 2] {
    [(position as usize, 1.0 - position.fract()), (position as usize + 1, position.fract())]
}

fn bucket(word: &str) -> u16 {
    (stable_hash(word.as_bytes()) % WORD_BUCKETS as u64) as u16
}

/// The same on every platform and in every release, because its results are stored.
pub(crate) fn stable_hash(bytes: &[u8]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    let hash = hasher.finish();
    // FNV's low bits mix poorly.
    hash ^ (hash >> 32)
}
