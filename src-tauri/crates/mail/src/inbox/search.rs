//! Finds messages, and says enough of each to choose between them.

use std::cmp::Reverse;

use async_imap::imap_proto::{MailboxDatum, Response};
use jiff::Timestamp;
use jiff::civil::Date;
use mail_parser::MimeHeaders;
use serde::{Deserialize, Serialize};

use super::folder::Access;
use super::message::{FLAGGED, Fetched, SEEN, header_fields};
use super::mime::parse;
use super::wire::Command;
use super::{Inbox, MessageRef, Person};
use crate::MailError;
use crate::address::one_line;

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 200;
const MAX_TERM_BYTES: usize = 1000;
/// A moved message gets a high UID however old it is, so this many of the highest are put in order by date.
const MAX_DATED: usize = 2000;
const PREVIEW_SOURCE_BYTES: usize = 4000;
const PREVIEW_CHARS: usize = 160;
const SUBJECT_CHARS: usize = 200;

/// A message must meet every condition. Text matches anywhere in its field, in any case.
#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    /// A name, or a role such as `sent`. The inbox by default.
    pub folder: Option<String>,
    pub from: Option<String>,
    /// In To or Cc.
    pub to: Option<String>,
    pub subject: Option<String>,
    /// In the headers or the body.
    pub text: Option<String>,
    /// Arrived on this day or later, by the server's calendar.
    pub since: Option<Date>,
    /// Arrived before this day.
    pub before: Option<Date>,
    pub unread: Option<bool>,
    pub flagged: Option<bool>,
    /// 20 by default, and at most 200.
    pub limit: Option<usize>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// Newest first.
    pub messages: Vec<Summary>,
    /// How many match, whatever the limit.
    pub total: usize,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub reference: MessageRef,
    pub from: Vec<Person>,
    pub to: Vec<Person>,
    pub subject: String,
    pub preview: String,
    pub arrived: Timestamp,
    pub is_unread: bool,
    pub is_flagged: bool,
    /// Judged from the header alone; [`Inbox::read`] knows.
    pub may_have_attachments: bool,
}

/// The start of a search that will hold `terms`. Some servers refuse any CHARSET, so it is named only when needed.
pub(super) fn search_for(terms: &[&str]) -> Result<Command, MailError> {
    if terms.iter().any(|term| term.len() > MAX_TERM_BYTES) {
        return Err(MailError::Mailbox(format!("a search term can have at most {MAX_TERM_BYTES} bytes")));
    }
    let is_ascii = terms.iter().all(|term| term.is_ascii());
    Ok(Command::new(if is_ascii { "UID SEARCH UNDELETED" } else { "UID SEARCH CHARSET UTF-8 UNDELETED" }))
}

impl Query {
    fn command(&self) -> Result<Command, MailError> {
        let terms =
            [&self.from, &self.to, &self.subject, &self.text].map(|term| term.as_deref().unwrap_or_default().trim());
        let mut command = search_for(&terms)?;
        for (key, term) in ["FROM", "TO", "SUBJECT", "TEXT"].into_iter().zip(terms).filter(|(_, term)| !term.is_empty())
        {
            if key == "TO" {
                command = command.syntax("OR CC").text(term);
            }
            command = command.syntax(key).text(term);
        }
        let days = [("SINCE", self.since), ("BEFORE", self.before)];
        let days = days.map(|(key, day)| day.map(|day| format!("{key} {}", day.strftime("%d-%b-%Y"))));
        let unread = self.unread.map(|is| if is { "UNSEEN" } else { "SEEN" });
        let flagged = self.flagged.map(|is| if is { "FLAGGED" } else { "UNFLAGGED" });
        Ok(days.iter().map(Option::as_deref).chain([unread, flagged]).flatten().fold(command, Command::syntax))
    }
}

impl Inbox {
    pub async fn search(&mut self, query: &Query) -> Result<Found, MailError> {
        let folder = self.folder_meant(query.folder.as_deref().filter(|name| !name.is_empty()).unwrap_or("INBOX"))?;
        let uid_validity = self.enter(&folder.name, Access::Read).await?.uid_validity;
        let uids = self.matching(query.command()?).await?;
        let limit = query.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
        let mut newest = uids[uids.len().saturating_sub(MAX_DATED)..].to_vec();
        if newest.len() > limit {
            let mut dated = self.fetch(&newest, "").await?;
            dated.sort_by_key(|one| Reverse((one.arrived, one.uid)));
            newest = dated.iter().take(limit).map(|one| one.uid).collect();
        }
        let mut messages = self.summarise(&folder.name, uid_validity, &newest).await?;
        messages.sort_by_key(|one| Reverse((one.arrived, one.reference.uid)));
        Ok(Found { messages, total: uids.len() })
    }

    /// For showing what a change is about to touch. Messages that are gone are left out.
    pub async fn summaries(&mut self, references: &[MessageRef]) -> Result<Vec<Summary>, MailError> {
        let mut summaries = Vec::new();
        for ((folder, uid_validity), uids) in super::changes::by_folder(references)? {
            if self.enter(&folder, Access::Read).await?.uid_validity == uid_validity {
                summaries.extend(self.summarise(&folder, uid_validity, &uids).await?);
            }
        }
        Ok(summaries)
    }

    async fn summarise(&mut self, folder: &str, uid_validity: u32, uids: &[u32]) -> Result<Vec<Summary>, MailError> {
        let fields = header_fields("FROM TO SUBJECT CONTENT-TYPE CONTENT-TRANSFER-ENCODING");
        let fetched = self.fetch(uids, &format!("{fields} BODY.PEEK[TEXT]<0.{PREVIEW_SOURCE_BYTES}>")).await?;
        let reference = |uid: u32| MessageRef { folder: folder.to_owned(), uid_validity, uid };
        Ok(fetched.iter().map(|one| summary(reference(one.uid), one)).collect())
    }

    /// In rising order.
    pub(super) async fn matching(&mut self, search: Command) -> Result<Vec<u32>, MailError> {
        let mut uids = Vec::new();
        for response in self.wire.run("the search", search).await?.0 {
            if let Response::MailboxData(MailboxDatum::Search(found)) = response {
                uids.extend(found);
            }
        }
        uids.sort_unstable();
        Ok(uids)
    }
}

fn summary(reference: MessageRef, fetched: &Fetched) -> Summary {
    let headers = fetched.headers();
    let kind = headers.content_type().map(|kind| (kind.ctype(), kind.subtype().unwrap_or_default()));
    let start = [&fetched.header[..], &closed(&fetched.content, matches!(kind, Some(("multipart", _))))].concat();
    Summary {
        reference,
        from: Person::all(headers.from()),
        to: Person::all(headers.all_to()),
        subject: one_line(headers.subject().unwrap_or_default(), SUBJECT_CHARS),
        preview: one_line(&parse(&start).body_text(0).unwrap_or_default(), PREVIEW_CHARS),
        arrived: fetched.arrived,
        is_unread: !fetched.has(SEEN),
        is_flagged: fetched.has(FLAGGED),
        may_have_attachments: matches!(kind, Some(("multipart", "mixed") | ("application" | "image", _))),
    }
}

/// A part is decoded only if it ends, so one that was cut off is ended with the boundary that opened it.
fn closed(start: &[u8], is_multipart: bool) -> Vec<u8> {
    if start.len() < PREVIEW_SOURCE_BYTES {
        return start.to_vec();
    }
    let whole_lines = &start[..start.iter().rposition(|byte| *byte == b'\n').map_or(start.len(), |end| end + 1)];
    let lines = whole_lines.split(|byte| *byte == b'\n').rev();
    let boundaries = lines.filter(|line| is_multipart && line.starts_with(b"--"));
    boundaries.fold(whole_lines.to_vec(), |text, line| [&text, line.trim_ascii_end(), b"--\r\n"].concat())
}
