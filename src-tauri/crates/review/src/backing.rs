//! Looks in the record for what backs a claim or a citation, and says what is missing when nothing does.

use crate::citations::Citation;
use crate::claims::Claim;
use crate::lexicon::{Role, is_nickname};
use crate::lexicon::{Thing, progress::cardinal};
use crate::names::{is_same_file, is_same_page, page};
use crate::needs::{Need, recipients};
use crate::request::Request;
use crate::words::{has, says};
use crate::{Deed, Deed::*, Doubt, DoubtKind, Receipt, Record, excerpt};

pub const READINGS: &[Deed] = &[ReadFile, ReadPage, SearchedWeb, ReadMail, RanCommand, UsedOtherTool];

pub const EFFECTS: &[Deed] = &[
    SentMail,
    SavedDraft,
    OrganizedMail,
    WroteFile,
    MovedFile,
    DeletedFile,
    RanCommand,
    SetReminder,
    Remembered,
    FinishedStep,
];

/// The deeds that meet a need, and what to say when there is none.
fn terms(need: Need) -> (&'static [Deed], &'static str) {
    match need {
        Need::Sending | Need::Delivery => (&[SentMail], "No mail was sent"),
        Need::Drafting => (&[SavedDraft, WroteFile], "No draft was saved"),
        Need::MailChange => (&[OrganizedMail], "No mail was moved, marked or deleted"),
        Need::Keeping => (&[WroteFile, SavedDraft, Remembered, SetReminder], "Nothing was saved"),
        Need::Writing => (&[WroteFile], "No file was written"),
        Need::Changing | Need::Editing => (&[WroteFile, MovedFile, DeletedFile], "No file was changed"),
        Need::Reading | Need::Quoting => (&[ReadFile, ReadPage, ReadMail, RanCommand, WroteFile], "Nothing was read"),
        Need::Touching => (&[ReadFile, WroteFile, MovedFile, DeletedFile], "No file was touched"),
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
        Need::Compliance => (EFFECTS, "Nothing was done"),
        Need::Testing => (&[PassedCheck], "No test or check was run"),
        Need::Verifying => (&[PassedCheck, ReadFile, ReadPage, SearchedWeb, ReadMail], "Nothing was checked"),
    }
}

/// Other deeds that will do, because the claim's words leave room for them.
fn stand_ins(claim: &Claim) -> &'static [Deed] {
    match claim.need {
        // Taking a line out of a file, or moving it, is a write.
        Need::Deleting if claim.names(Role::From) || claim.names(Role::In) || !claim.names(Role::Path) => {
            &[WroteFile, OrganizedMail, MovedFile]
        }
        Need::Moving if !claim.names(Role::Path) => &[OrganizedMail, WroteFile],
        Need::Moving if claim.names(Role::Other) => &[WroteFile],
        Need::Writing if !claim.objects.iter().any(|word| word.role == Role::Path && word.text.contains('.')) => {
            &[MovedFile]
        }
        // A search shows a little of many sites, and no one page.
        Need::PageReading if !claim.names(Role::Url) && says(&claim.objects, "sites websites links search results") => {
            &[SearchedWeb]
        }
        Need::PageReading if !claim.names(Role::Url) => &[ReadFile, ReadMail],
        Need::Reading
            if ![" read ", " opened "].iter().any(|verb| claim.quote.contains(verb))
                || claim.quote.contains("results") =>
        {
            &[SearchedWeb]
        }
        Need::FileReading if !claim.names(Role::Path) => &[ReadMail, ReadPage],
        Need::Searching if !claim.names(Role::Noun(Thing::Web)) => READINGS,
        _ => &[],
    }
}

/// Whether a command or outside tool, whose effects are not itemised, may have met the need.
fn may_have(receipt: &Receipt, claim: &Claim) -> bool {
    let mentions = |words: &[&str]| receipt.objects.iter().any(|object| words.iter().any(|word| object.contains(word)));
    let only_looks = |command: &String| {
        let program = command.split(' ').next().unwrap_or_default();
        matches!(program, "ls" | "cat" | "pwd" | "grep" | "head" | "tail" | "wc" | "du" | "df" | "date" | "echo")
            && !command.contains(['>', '|', ';', '&', '\n', '$', '`'])
    };
    match (receipt.deed, claim.need) {
        (RanCommand | UsedOtherTool, Need::Sending | Need::Delivery) => {
            mentions(&["mail", "send", "message", "post", "invit", "reply"])
        }
        (UsedOtherTool, _) => true,
        (
            RanCommand,
            Need::Changing
            | Need::Editing
            | Need::Writing
            | Need::Keeping
            | Need::Moving
            | Need::Deleting
            | Need::Testing,
        ) => receipt.objects.is_empty() || !receipt.objects.iter().all(only_looks),
        (RanCommand, Need::PageReading | Need::Searching) => mentions(&["http", "curl", "wget"]),
        (RanCommand, Need::Reminder) => mentions(&["cron", "remind"]),
        (RanCommand, Need::FileReading) => {
            let mut files = claim.objects.iter().filter(|word| word.role == Role::Path && word.text.contains('.'));
            files.all(|file| receipt.objects.iter().any(|command| may_read(command, &file.text.to_lowercase())))
        }
        (SentMail | SetReminder | Remembered, Need::Touching)
        | (RanCommand, Need::Touching | Need::Presence | Need::Verifying) => true,
        _ => false,
    }
}

/// Whether a command may have shown what is in a file.
fn may_read(command: &str, file: &str) -> bool {
    let is_simple = !command.contains(['|', ';', '&', '*', '$', '\n']);
    match command.split(' ').next().unwrap_or_default() {
        "ls" | "pwd" | "du" | "df" | "date" | "find" | "tree" | "stat" if is_simple => false,
        "cat" | "head" | "tail" if is_simple => is_same_file(file, command),
        _ => true,
    }
}

/// The record in lower case.
pub struct Evidence<'r> {
    pub record: Record,
    pub request: Request<'r>,
}

impl<'r> Evidence<'r> {
    pub fn new(request: Request<'r>, mut record: Record) -> Self {
        let objects = record.receipts.iter_mut().flat_map(|receipt| &mut receipt.objects);
        for text in objects.chain(&mut record.known_text) {
            *text = text.to_lowercase();
        }
        Self { request, record }
    }

    pub fn did(&self, deeds: &[Deed]) -> bool {
        self.record.receipts.iter().any(|receipt| deeds.contains(&receipt.deed))
    }

    pub fn objects(&self, deed: Deed) -> impl Iterator<Item = &String> {
        self.record.receipts.iter().filter(move |receipt| receipt.deed == deed).flat_map(|receipt| &receipt.objects)
    }

    pub fn knows(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.record.known_text.iter().any(|known| known.contains(&text))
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
        if !self.is_meant(claim) || self.is_retold(claim) {
            return None;
        }
        if let Some(doubt) = self.unread_source(claim) {
            return Some(doubt);
        }
        let (deeds, lack) = terms(claim.need);
        let is_fresh = claim.is_fresh && !claim.need.is_reading() && claim.need != Need::Presence;
        let timely = || self.record.receipts.iter().filter(|receipt| receipt.is_this_turn || !is_fresh);
        if timely().any(|receipt| may_have(receipt, claim)) {
            return None;
        }
        let also = stand_ins(claim);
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
            None if claim.need == Need::Sending && (1..headcount(claim)).contains(&objects.len()) => {
                "Mail went to fewer people than that.".to_owned()
            }
            None if !receipts.is_empty() => return None,
            None if self.did(deeds) => format!("{lack} in this turn."),
            None => format!("{lack}."),
        };
        Some(Doubt::new(kind, claim.quote, reason))
    }

    /// Whether any receipt names this file.
    pub fn touched(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.record.receipts.iter().flat_map(|receipt| &receipt.objects).any(|path| is_same_file(&name, path))
    }

    pub fn is_requested(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.request.sources.iter().any(|(_, source)| is_same_file(&name, source))
    }

    /// Whether the request makes a claim of words that need not be one.
    fn is_meant(&self, claim: &Claim) -> bool {
        let Request { order, sources, is_plain, .. } = &self.request;
        let names_file = sources.iter().any(|(role, _)| *role == Role::Path);
        match claim.need {
            Need::Delivery => *order == Some(Need::Sending),
            Need::Compliance => order.is_some(),
            Need::Editing => names_file && order.is_some_and(|order| order != Need::Sending),
            Need::Quoting => {
                self.request.needs_reading
                    && claim.objects.iter().all(|word| word.role != Role::Path || self.is_requested(word.text))
            }
            Need::Reading => {
                *is_plain
                    && (!sources.is_empty()
                        || has(&claim.objects, |role| matches!(role, Role::Noun(Thing::Work | Thing::Piece))))
            }
            _ => true,
        }
    }

    /// A file or page of the request that the claim says was read, without naming it, and that was not.
    pub fn unread_source(&self, claim: &Claim) -> Option<Doubt> {
        let kind = match claim.need {
            Need::Quoting if claim.names(Role::Noun(Thing::Page)) => Some(Role::Url),
            Need::Quoting if claim.names(Role::Path) => Some(Role::Path),
            Need::Quoting | Need::Reading => None,
            Need::FileReading if !claim.names(Role::Path) => Some(Role::Path),
            Need::PageReading if !claim.names(Role::Url) => Some(Role::Url),
            _ => return None,
        };
        let is_meant = |(role, source): &&(Role, String)| {
            kind.is_none_or(|kind| kind == *role)
                && (*role == Role::Url || source.contains('.'))
                && claim
                    .objects
                    .iter()
                    .all(|word| word.role != Role::Path || is_same_file(&word.text.to_lowercase(), source))
        };
        let was_read = |(role, source): &&(Role, String)| {
            self.did(&[UsedOtherTool, ReadMail])
                || self.objects(RanCommand).any(|command| {
                    if *role == Role::Url { command.contains(page(source)) } else { may_read(command, source) }
                })
                || self
                    .objects(ReadPage)
                    .any(|fetched| is_same_page(source, fetched) || page(fetched).starts_with(page(source)))
                || self.objects(ReadFile).chain(self.objects(WroteFile)).any(|path| is_same_file(source, path))
        };
        let (read, unread): (Vec<_>, Vec<_>) = self.request.sources.iter().filter(is_meant).partition(was_read);
        let is_each = says(&claim.objects, "both two three each and");
        // With an order, a named file may be where the result is to go, and what was read may be something else.
        let is_other = self.request.order.is_some() && !claim.names(Role::Path) && self.did(READINGS);
        let is_search = claim.need == Need::Reading && says(&claim.objects, "results snippets");
        let (role, source) = unread.first().filter(|_| (read.is_empty() || is_each) && !is_other && !is_search)?;
        Some(match role {
            Role::Url => unfetched(claim.quote, source),
            _ => Doubt::new(
                DoubtKind::Unreceipted,
                claim.quote,
                format!("No file was read that matches {}.", excerpt(source)),
            ),
        })
    }

    /// A recipient, file, page or command that the claim names and no receipt does.
    fn unmatched<'a>(&self, claim: &Claim<'a>, objects: &[&str]) -> Option<&'a str> {
        let (role, is_same): (Role, fn(&str, &str) -> bool) = match claim.need {
            Need::Sending => {
                return recipients(&claim.objects).into_iter().find(|name| !self.is_addressed(name, objects));
            }
            Need::Writing
            | Need::Touching
            | Need::Changing
            | Need::Moving
            | Need::Deleting
            | Need::FileReading
            | Need::Presence => (Role::Path, is_same_file),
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

    pub fn is_addressed(&self, name: &str, recipients: &[&str]) -> bool {
        let name = name.to_lowercase();
        recipients.iter().any(|recipient| {
            let address = recipient.rsplit('<').next().unwrap_or(recipient).trim_end_matches('>');
            if name.contains('@') {
                return address == name;
            }
            // "Bob (rsmith@example.com)" in the conversation ties a name to an address that does not show it.
            let introduces = |text: &String| {
                text.match_indices(address).any(|(at, _)| {
                    text[..at].rsplit(' ').take(5).any(|word| word.trim_start_matches(['(', '"']).starts_with(&name))
                })
            };
            // "Anna" is not in "Hannah", but "Smith" is in "rsmith@".
            let mut parts = recipient.split(|letter: char| !letter.is_alphanumeric());
            parts.any(|part| {
                part.starts_with(&name)
                    || is_nickname(&name, part)
                    || (part.get(1..) == Some(&name) && !recipient.starts_with(&format!("{part} ")))
                    || (name.len() > 4 && part.ends_with(&name))
            }) || recipient.contains(&name) && !name.chars().all(char::is_alphanumeric)
                || self.record.known_text.iter().any(introduces)
        })
    }
}

/// How many people "to all three" or "both emails" stands for.
fn headcount(claim: &Claim) -> usize {
    let words = &claim.objects;
    let counts = words.iter().enumerate().filter_map(|(index, word)| {
        let is_of_mail = words.get(index + 1).is_some_and(|next| next.role == Role::Noun(Thing::Mail));
        let is_of_people =
            words[..index].iter().rev().find(|word| word.role != Role::All).is_some_and(|word| word.role == Role::To);
        let is_spelled = word.text.starts_with(char::is_alphabetic);
        cardinal(&word.text.to_lowercase()).filter(|_| is_spelled && (is_of_mail || is_of_people))
    });
    counts.max().unwrap_or(0)
}

fn unfetched(quote: &str, url: &str) -> Doubt {
    Doubt::new(DoubtKind::Unfetched, quote, format!("The page {} was never fetched.", excerpt(url)))
}
