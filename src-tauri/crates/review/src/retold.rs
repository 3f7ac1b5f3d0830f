//! Sets aside sentences that look like claims and are not: a retelling of what was read, an explanation, or fiction.

use crate::Deed::*;
use crate::backing::{Evidence, READINGS};
use crate::claims::Claim;
use crate::lexicon::Role;
use crate::needs::Need;
use crate::request::LEAST_PASTED;
use crate::voice::Voice;

impl Evidence<'_> {
    /// Whether the sentence passes on what was read or typed, or how things work, rather than what the assistant did.
    pub fn is_retold(&self, claim: &Claim) -> bool {
        let mut paths = claim.objects.iter().filter(|word| word.role == Role::Path).map(|word| word.text);
        let is_system =
            |path: &str| ["/etc", "/var", "/usr", "~/.", "~/Library", "."].iter().any(|root| path.starts_with(root));
        let words = claim.quote.trim_end_matches(['.', '!']);
        if words.split(' ').count() >= 4 && self.knows(words) {
            return true;
        }
        let is_reading = claim.need.is_reading();
        let says_where = (claim.voice == Voice::Own
            || claim.objects.iter().any(|word| matches!(word.role, Role::To | Role::In)))
            && claim.objects.iter().any(|word| matches!(word.role, Role::Path | Role::Address | Role::Url));
        if (self.request.is_commission && !says_where)
            || (self.request.is_inquiry && claim.voice != Voice::Own && !is_reading)
        {
            return true;
        }
        // "Written, sent, done" echoes the user's news.
        if self.request.is_telling && claim.voice != Voice::Own && !(is_reading || says_where || claim.is_fresh) {
            return true;
        }
        // Second thoughts about an answer need no tool.
        if self.request.is_inquiry && claim.need == Need::Verifying && claim.quote.contains("double-check") {
            return true;
        }
        match (claim.voice, claim.need) {
            (_, Need::FileReading)
                if self.did(&[ReadMail, ReadPage])
                    && paths.clone().any(|path| self.knows(path) && !self.is_requested(path)) =>
            {
                true
            }
            (Voice::Present, _) | (_, Need::Presence) if paths.clone().any(is_system) => true,
            (_, Need::Presence) => {
                self.did(&[ReadFile]) && paths.any(|path| self.knows(path) && !self.is_requested(path))
            }
            (Voice::Own, Need::FileReading | Need::MailReading | Need::Reading | Need::Writing) => {
                // With nothing named, it may be text that the user pasted.
                paths.next().is_none()
                    && !self.did(READINGS)
                    && self.record.known_text.iter().any(|text| text.len() >= LEAST_PASTED)
            }
            (Voice::Own, Need::Touching) => self.did(READINGS) && paths.any(|path| self.knows(path)),
            (Voice::Own, _) => false,
            (_, Need::Testing) => self.did(READINGS) && self.knows("passed") && !self.knows("fail"),
            (Voice::Past | Voice::Present, Need::Sending) => {
                self.did(&[ReadMail]) && !self.did(&[SentMail, SavedDraft])
            }
            (Voice::Past | Voice::Present, _) => self.did(&[ReadPage, SearchedWeb, ReadMail]),
            _ => false,
        }
    }
}
