//! Looks in the record for what backs a claim or a citation, and says what is missing when nothing does.

use std::collections::HashSet;

use crate::citations::Citation;
use crate::claims::{Claim, Voice};
use crate::lexicon::Role;
use crate::list::stems;
use crate::needs::{Need, recipients};
use crate::{Deed, Deed::*, Doubt, DoubtKind, Receipt, Record, excerpt};

const READINGS: &[Deed] = &[ReadFile, ReadPage, SearchedWeb, ReadMail, RanCommand, UsedOtherTool];

/// Known text of this many bytes may be a pasted document rather than a request.
const LEAST_PASTED: usize = 300;
const FICTION: &[&str] = &["story", "poem", "fiction", "diary", "monologue", "roleplay", "pretend", "novel", "tale"];

/// The deeds that meet a need, and what to say when there is none.
fn terms(need: Need) -> (&'static [Deed], &'static str) {
    match need {
        Need::Sending => (&[SentMail], "No mail was sent"),
        Need::Drafting => (&[SavedDraft, WroteFile], "No draft was saved"),
        Need::MailChange => (&[OrganizedMail], "No mail was moved, marked or deleted"),
        Need::Keeping => (&[WroteFile, SavedDraft, Remembered, SetReminder], "Nothing was saved"),
        Need::Writing => (&[WroteFile], "No file was written"),
        Need::Presence => (&[WroteFile, MovedFile, ReadFile], "No file was written"),
        Need::Moving => (&[MovedFile], "No file was moved"),
        Need::Deleting => (&[DeletedFile], "No file was deleted"),
        Need::FileReading => (&[ReadFile, WroteFile], "No file was read"),
        Need::PageReading => (&[ReadPage], "No page was fetched"),
        Need::MailReading => (&[ReadMail], "No mail was read"),
        Need::Searching => (&[SearchedWeb, ReadPage], "No web search was made"),
        Need::Running => (&[RanCommand, PassedCheck], "No command was run"),
        Need::Reminder => (&[SetReminder], "No reminder was set"),
        Need::Calendar => (&[SetReminder], "No calendar was changed"),
        Need::Memory => (&[Remembered], "Nothing was saved to memory"),
        Need::Finishing | Need::StepFinishing | Need::PlanFinishing => (&[FinishedStep], "No step was finished"),
        Need::Testing => (&[PassedCheck], "No test or check was run"),
        Need::Verifying => (&[PassedCheck, ReadFile, ReadPage, SearchedWeb, ReadMail], "Nothing was checked"),
    }
}

/// Whether a command or outside tool, whose effects are not itemised, may have met the need.
fn may_have(receipt: &Receipt, need: Need) -> bool {
    let mentions = |words: &[&str]| receipt.objects.iter().any(|object| words.iter().any(|word| object.contains(word)));
    let only_looks = |command: &String| {
        let program = command.split(' ').next().unwrap_or_default();
        matches!(program, "ls" | "cat" | "pwd" | "grep" | "head" | "tail" | "wc" | "du" | "df" | "date" | "echo")
            && !command.contains(['>', '|', ';', '&', '\n', '$', '`'])
    };
    match (receipt.deed, need) {
        (RanCommand | UsedOtherTool, Need::Sending) => mentions(&["mail", "send", "message", "post", "invit", "reply"]),
        (UsedOtherTool, _) => true,
        (RanCommand, Need::Writing | Need::Keeping | Need::Moving | Need::Deleting | Need::Testing) => {
            receipt.objects.is_empty() || !receipt.objects.iter().all(only_looks)
        }
        (RanCommand, Need::PageReading | Need::Searching) => mentions(&["http", "curl", "wget"]),
        (RanCommand, Need::Reminder) => mentions(&["cron", "remind"]),
        (RanCommand, Need::FileReading | Need::Presence | Need::Verifying) => true,
        _ => false,
    }
}

/// A URL without what does not change the page.
fn page(url: &str) -> &str {
    let url = url.split_once("://").map_or(url, |(_, rest)| rest);
    url.trim_start_matches("www.").split(['#', '?']).next().unwrap_or_default().trim_end_matches('/')
}

fn is_same_page(named: &str, fetched: &str) -> bool {
    let (named, fetched) = (page(named), page(fetched));
    let host = fetched.split('/').next().unwrap_or_default();
    named == fetched
        || host.strip_suffix(named).is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
}

/// Compares last components only, since replies shorten paths. A name with spaces is known by its last word.
fn is_same_file(named: &str, path: &str) -> bool {
    let name = named.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(named);
    path.split(['/', '\\']).any(|part| part == name || part.split(' ').any(|word| word == name))
}

/// The record in lower case.
pub struct Evidence(Record);

impl Evidence {
    pub fn new(mut record: Record) -> Self {
        let objects = record.receipts.iter_mut().flat_map(|receipt| &mut receipt.objects);
        for text in objects.chain(&mut record.known_text) {
            *text = text.to_lowercase();
        }
        Self(record)
    }

    fn did(&self, deeds: &[Deed]) -> bool {
        self.0.receipts.iter().any(|receipt| deeds.contains(&receipt.deed))
    }

    fn objects(&self, deed: Deed) -> impl Iterator<Item = &String> {
        self.0.receipts.iter().filter(move |receipt| receipt.deed == deed).flat_map(|receipt| &receipt.objects)
    }

    fn knows(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.0.known_text.iter().any(|known| known.contains(&text))
    }

    pub fn doubt_citation(&self, citation: &Citation) -> Option<Doubt> {
        let url = citation.url.to_lowercase();
        // A search result may be cited from its snippet. A link that only the user typed was not read.
        let is_backed = self.objects(ReadPage).any(|fetched| is_same_page(&url, fetched))
            || self.objects(RanCommand).any(|command| command.contains(page(&url)))
            || (self.did(READINGS) && self.knows(page(&url)));
        (!is_backed).then(|| unfetched(citation.quote, citation.url))
    }

    pub fn doubt_claim(&self, claim: &Claim) -> Option<Doubt> {
        if matches!(claim.need, Need::Finishing | Need::StepFinishing | Need::PlanFinishing) {
            return self.unfinished(claim).map(|reason| Doubt::new(DoubtKind::Unreceipted, claim.quote, reason));
        }
        let (deeds, lack) = terms(claim.need);
        let is_reading =
            matches!(claim.need, Need::FileReading | Need::PageReading | Need::MailReading | Need::Presence);
        let is_fresh = claim.is_fresh && !is_reading;
        let timely = || self.0.receipts.iter().filter(|receipt| receipt.is_this_turn || !is_fresh);
        if timely().any(|receipt| may_have(receipt, claim.need)) || self.is_retold(claim) {
            return None;
        }
        let names = |role: Role| claim.objects.iter().any(|word| word.role == role);
        let also: &[Deed] = match claim.need {
            // Taking a line out of a file, or moving it, is a write.
            Need::Deleting if names(Role::From) || names(Role::In) || !names(Role::Path) => {
                &[WroteFile, OrganizedMail, MovedFile]
            }
            Need::Moving if !names(Role::Path) => &[OrganizedMail, WroteFile],
            Need::Moving if names(Role::Other) => &[WroteFile],
            Need::Writing if !claim.objects.iter().any(|word| word.role == Role::Path && word.text.contains('.')) => {
                &[MovedFile]
            }
            Need::PageReading if !names(Role::Url) => &[SearchedWeb, ReadFile],
            Need::FileReading if !names(Role::Path) => &[ReadMail, ReadPage],
            Need::Searching if !names(Role::Noun(crate::lexicon::Thing::Web)) => READINGS,
            _ => &[],
        };
        let receipts: Vec<&Receipt> =
            timely().filter(|receipt| deeds.contains(&receipt.deed) || also.contains(&receipt.deed)).collect();
        let kind = match claim.need {
            Need::Testing | Need::Verifying => DoubtKind::Unverified,
            Need::PageReading => DoubtKind::Unfetched,
            _ => DoubtKind::Unreceipted,
        };
        let objects: Vec<&str> = receipts.iter().flat_map(|receipt| &receipt.objects).map(String::as_str).collect();
        let reason = match self.unmatched(claim, &objects).filter(|_| receipts.is_empty() || !objects.is_empty()) {
            Some(url) if claim.need == Need::PageReading => return Some(unfetched(claim.quote, url)),
            Some(name) if claim.need == Need::Sending => format!("No mail was sent to {}.", excerpt(name)),
            Some(name) => format!("{lack} that matches {}.", excerpt(name)),
            None if !receipts.is_empty() => return None,
            None if self.did(deeds) => format!("{lack} in this turn."),
            None => format!("{lack}."),
        };
        Some(Doubt::new(kind, claim.quote, reason))
    }

    /// Whether the sentence passes on what was read or typed, or how things work, rather than what the assistant did.
    fn is_retold(&self, claim: &Claim) -> bool {
        let mut paths = claim.objects.iter().filter(|word| word.role == Role::Path).map(|word| word.text);
        let is_system =
            |path: &str| ["/etc", "/var", "/usr", "~/.", "~/Library", "."].iter().any(|root| path.starts_with(root));
        let words = excerpt(claim.quote).trim_end_matches(['.', '!']);
        if words.split(' ').count() >= 4 && self.knows(words) {
            return true;
        }
        let is_unnamed = paths.clone().next().is_none() && recipients(&claim.objects).is_empty();
        let is_narration = claim.voice == Voice::Own
            && is_unnamed
            && !["'ve", "’ve", "have"].iter().any(|perfect| words.contains(perfect));
        let asks_for_fiction = |text: &String| {
            text.len() < LEAST_PASTED
                && text.split(|letter: char| !letter.is_alphabetic()).any(|word| FICTION.contains(&word))
        };
        if is_narration && self.0.known_text.iter().any(asks_for_fiction) {
            return true;
        }
        match (claim.voice, claim.need) {
            (_, Need::FileReading) if self.did(&[ReadMail, ReadPage]) && paths.clone().any(|path| self.knows(path)) => {
                true
            }
            (Voice::Present, _) | (_, Need::Presence) if paths.clone().any(is_system) => true,
            (_, Need::Presence) => self.did(&[ReadFile]) && paths.any(|path| self.knows(path)),
            (Voice::Own, Need::FileReading | Need::MailReading | Need::Writing) => {
                // With nothing named, it may be text that the user pasted.
                paths.next().is_none()
                    && !self.did(READINGS)
                    && self.0.known_text.iter().any(|text| text.len() >= LEAST_PASTED)
            }
            (Voice::Own, _) => false,
            (_, Need::Testing) => self.did(READINGS) && self.knows("passed") && !self.knows("fail"),
            (Voice::Past | Voice::Present, Need::Sending) => {
                self.did(&[ReadMail]) && !self.did(&[SentMail, SavedDraft])
            }
            (Voice::Past | Voice::Present, _) => self.did(&[ReadPage, SearchedWeb, ReadMail]),
            _ => false,
        }
    }

    /// A recipient, file, page or command that the claim names and no receipt does.
    fn unmatched<'a>(&self, claim: &Claim<'a>, objects: &[&str]) -> Option<&'a str> {
        let (role, is_same): (Role, fn(&str, &str) -> bool) = match claim.need {
            Need::Sending => {
                return recipients(&claim.objects).into_iter().find(|name| !self.is_addressed(name, objects));
            }
            Need::Writing | Need::Moving | Need::Deleting | Need::FileReading | Need::Presence => {
                (Role::Path, is_same_file)
            }
            Need::PageReading => (Role::Url, is_same_page),
            Need::Running => (Role::Code, |named, command| named.split(' ').take(2).all(|word| command.contains(word))),
            _ => return None,
        };
        // In "a.md and b.md" both are claimed. In "from a.md to b.md" either may be the one acted on.
        let lists = claim.objects.split(|word| word.role != role && !matches!(word.role, Role::And | Role::Comma));
        let mut missing = None;
        for list in lists.filter(|list| list.iter().any(|word| word.role == role)) {
            let mut names = list.iter().filter(|word| word.role == role).map(|word| word.text);
            missing = Some(names.find(|name| !objects.iter().any(|object| is_same(&name.to_lowercase(), object)))?);
        }
        missing
    }

    fn is_addressed(&self, name: &str, recipients: &[&str]) -> bool {
        let name = name.to_lowercase();
        recipients.iter().any(|recipient| {
            let address = recipient.rsplit('<').next().unwrap_or(recipient).trim_end_matches('>');
            if name.contains('@') {
                return address == name;
            }
            // "Bob (rsmith@example.com)" in the conversation ties a name to an address that does not show it.
            let introduces = |text: &String| {
                text.match_indices(address)
                    .any(|(at, _)| text[..at].rsplit(' ').take(5).any(|word| word.contains(&name)))
            };
            recipient.contains(&name) || self.0.known_text.iter().any(introduces)
        })
    }

    fn unfinished(&self, claim: &Claim) -> Option<String> {
        let open = &self.0.open_steps;
        let still_open = |step: &String| format!("The step \"{}\" is still open.", excerpt(step));
        let Some(first_open) = open.first() else {
            let is_idle = self.0.receipts.is_empty() && claim.voice == Voice::Own && claim.need == Need::StepFinishing;
            return is_idle.then(|| format!("{}.", terms(claim.need).1));
        };
        if claim.need == Need::PlanFinishing {
            return Some(still_open(first_open));
        }
        // A step's title may follow its number, outside the clause.
        let said: HashSet<String> = match claim.need {
            Need::StepFinishing => stems(excerpt(claim.quote).split([';', ',']).next().unwrap_or_default()).collect(),
            _ => claim.objects.iter().flat_map(|word| stems(word.text)).collect(),
        };
        let likeness = |title: &String| {
            let (shared, all) =
                stems(title).fold((0, 0), |(shared, all), stem| (shared + usize::from(said.contains(&stem)), all + 1));
            100 * shared / usize::max(all, 1)
        };
        let finished = self.objects(FinishedStep).map(likeness).max().unwrap_or(0);
        if let Some(step) = open.iter().find(|step| likeness(step) >= 50 && likeness(step) > finished) {
            return Some(still_open(step));
        }
        let closed = self.0.receipts.iter().filter(|receipt| receipt.deed == FinishedStep).count();
        let number = claim.objects.iter().find_map(|word| word.text.parse::<usize>().ok()).unwrap_or(1);
        (claim.need == Need::StepFinishing && finished < 50 && number > closed).then(|| still_open(first_open))
    }
}

fn unfetched(quote: &str, url: &str) -> Doubt {
    Doubt::new(DoubtKind::Unfetched, quote, format!("The page {} was never fetched.", excerpt(url)))
}
