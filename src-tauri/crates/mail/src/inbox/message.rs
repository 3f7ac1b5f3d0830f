//! Fetches messages. Every fetch peeks, so nothing here marks one as read.

use std::collections::BTreeMap;

use async_imap::imap_proto::{AttributeValue, MessageSection, Response, SectionPath};
use jiff::Timestamp;
use mail_parser::{MessagePart, MimeHeaders, PartType};
use serde::{Deserialize, Serialize};

use super::folder::Access;
use super::mime::{file_bytes, headers, parse};
use super::wire::Command;
use super::{Inbox, MessageRef, Person};
use crate::address::one_line;
use crate::mail::MAX_SUBJECT_CHARS;
use crate::{Attachment, MailError, Thread};

const MAX_MESSAGE_BYTES: u32 = 50_000_000;
const MAX_HEADER_BYTES: usize = 32_000;
const MAX_FILE_NAME_CHARS: usize = 120;
/// Keeps a command within the 8,000 bytes that servers take.
pub(super) const UIDS_PER_COMMAND: usize = 500;
pub(super) const SEEN: &str = "\\Seen";
pub(super) const FLAGGED: &str = "\\Flagged";
pub(super) const DELETED: &str = "\\Deleted";

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub reference: MessageRef,
    pub from: Vec<Person>,
    pub to: Vec<Person>,
    pub cc: Vec<Person>,
    /// See [`Self::diverted_to`].
    pub reply_to: Vec<Person>,
    pub subject: String,
    /// By the server's clock, which the sender cannot set.
    pub arrived: Timestamp,
    pub is_unread: bool,
    pub is_flagged: bool,
    pub body: Body,
    pub attachments: Vec<Enclosure>,
    /// What an answer to this message carries.
    pub thread: Thread,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Text(String),
    /// Only when the message has no plain text.
    Html(String),
}

/// An attachment without its bytes.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Enclosure {
    /// From 1, for [`Inbox::attachment`].
    pub number: usize,
    /// One line, without folders.
    pub name: String,
    pub media_type: String,
    pub size: usize,
}

/// What the server told of one message.
#[derive(Clone, Default)]
pub(super) struct Fetched {
    pub uid: u32,
    pub arrived: Timestamp,
    pub size: u32,
    pub flags: Vec<String>,
    pub header: Vec<u8>,
    pub content: Vec<u8>,
}

impl Fetched {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|set| set.eq_ignore_ascii_case(flag))
    }

    pub fn headers(&self) -> mail_parser::Message<'_> {
        headers(&self.header)
    }

    fn take_in(&mut self, attribute: AttributeValue) {
        match attribute {
            AttributeValue::Rfc822Size(size) => self.size = size,
            AttributeValue::Flags(flags) => self.flags = flags.into_iter().map(String::from).collect(),
            AttributeValue::InternalDate(date) => {
                self.arrived = Timestamp::strptime("%d-%b-%Y %H:%M:%S %z", date.trim()).unwrap_or_default();
            }
            AttributeValue::BodySection { section, data: Some(data), .. } => match section {
                Some(SectionPath::Full(MessageSection::Header)) => self.header = data.into_owned(),
                _ => self.content = data.into_owned(),
            },
            _ => {}
        }
    }
}

pub(super) fn header_fields(names: &str) -> String {
    format!("BODY.PEEK[HEADER.FIELDS ({names})]<0.{MAX_HEADER_BYTES}>")
}

pub(super) fn uid_set(uids: &[u32]) -> String {
    uids.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

impl Inbox {
    pub async fn read(&mut self, reference: &MessageRef) -> Result<Message, MailError> {
        let (fetched, reference) = (self.whole(reference).await?, reference.clone());
        apart(move || {
            let parsed = parse(&fetched.content);
            Message {
                reference,
                from: Person::all(parsed.from()),
                to: Person::all(parsed.all_to()),
                cc: Person::all(parsed.all_cc()),
                reply_to: Person::all(parsed.reply_to()),
                subject: one_line(parsed.subject().unwrap_or_default(), MAX_SUBJECT_CHARS),
                arrived: fetched.arrived,
                is_unread: !fetched.has(SEEN),
                is_flagged: fetched.has(FLAGGED),
                body: body(&parsed),
                attachments: parsed.attachments().zip(1..).map(|(part, number)| enclosure(part, number)).collect(),
                thread: Thread::after(&parsed),
            }
        })
        .await
    }

    /// A text attachment that names its character set comes as UTF-8.
    pub async fn attachment(&mut self, reference: &MessageRef, number: usize) -> Result<Attachment, MailError> {
        let fetched = self.whole(reference).await?;
        apart(move || {
            let parsed = parse(&fetched.content);
            let part = number.checked_sub(1).and_then(|index| parsed.attachments().nth(index)).ok_or_else(|| {
                MailError::Mailbox(format!(
                    "there is no attachment {number}; the message has {}",
                    parsed.attachment_count()
                ))
            })?;
            Ok(Attachment { name: enclosure(part, number).name, bytes: file_bytes(part, &fetched.content) })
        })
        .await?
    }

    async fn whole(&mut self, reference: &MessageRef) -> Result<Fetched, MailError> {
        let gone = || MailError::Mailbox(format!("the message {reference} has been moved or deleted; search again"));
        if self.enter(&reference.folder, Access::Read).await?.uid_validity != reference.uid_validity {
            return Err(gone());
        }
        if self.fetch(&[reference.uid], "").await?.pop().ok_or_else(gone)?.size > MAX_MESSAGE_BYTES {
            let limit = MAX_MESSAGE_BYTES / 1_000_000;
            return Err(MailError::Mailbox(format!(
                "the message is larger than {limit} MB; open it in a mail program"
            )));
        }
        self.fetch(&[reference.uid], "BODY.PEEK[]").await?.pop().ok_or_else(gone)
    }

    /// Those of `uids` that exist in the open folder, in rising order, with `sections` of their content.
    pub(super) async fn fetch(&mut self, uids: &[u32], sections: &str) -> Result<Vec<Fetched>, MailError> {
        let mut found: BTreeMap<u32, Fetched> = BTreeMap::new();
        let items = format!("UID FLAGS INTERNALDATE RFC822.SIZE {sections}");
        for uids in uids.chunks(UIDS_PER_COMMAND) {
            let command = Command::new(&format!("UID FETCH {} ({})", uid_set(uids), items.trim_end()));
            let command = if sections == "BODY.PEEK[]" { command.slow() } else { command };
            for response in self.wire.run("to hand over the mail", command).await?.0 {
                let Response::Fetch(_, attributes) = response else { continue };
                let uid = attributes
                    .iter()
                    .find_map(|one| if let AttributeValue::Uid(uid) = one { Some(*uid) } else { None });
                // The server also reports what other programs do to other messages.
                if let Some(uid) = uid.filter(|uid| uids.contains(uid)) {
                    let fetched = found.entry(uid).or_insert_with(|| Fetched { uid, ..Fetched::default() });
                    attributes.into_iter().for_each(|attribute| fetched.take_in(attribute));
                }
            }
        }
        Ok(found.into_values().collect())
    }
}

/// Parsing takes a while, and must not take the caller down.
async fn apart<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, MailError> {
    tokio::task::spawn_blocking(work).await.map_err(|_| MailError::Mailbox("the message is too damaged to read".into()))
}

fn body(parsed: &mail_parser::Message) -> Body {
    let (mut text, mut html) = (Vec::new(), Vec::new());
    for part in parsed.text_bodies() {
        if let PartType::Text(content) = &part.body {
            text.push(content.as_ref());
        }
    }
    for part in parsed.html_bodies() {
        if let PartType::Html(content) = &part.body {
            html.push(content.as_ref());
        }
    }
    // A list's plain footer must not stand in for the HTML above it.
    let is_whole =
        !parsed.text_bodies().any(MessagePart::is_text_html) && text.iter().any(|part| !part.trim().is_empty());
    if is_whole || html.is_empty() {
        Body::Text(text.join("\n").replace("\r\n", "\n"))
    } else {
        Body::Html(html.join("\n"))
    }
}

fn enclosure(part: &MessagePart, number: usize) -> Enclosure {
    let media_type = part.content_type().map(|kind| format!("{}/{}", kind.ctype(), kind.subtype().unwrap_or_default()));
    let media_type = one_line(media_type.as_deref().unwrap_or("text/plain"), MAX_FILE_NAME_CHARS);
    let name = part.attachment_name().and_then(|name| name.rsplit(['/', '\\']).next()).unwrap_or_default();
    let mut name = one_line(name, MAX_FILE_NAME_CHARS);
    if name.trim_matches('.').is_empty() {
        let extension = match media_type.as_str() {
            "text/plain" => "txt",
            "text/calendar" => "ics",
            "message/rfc822" => "eml",
            "application/pdf" => "pdf",
            "image/png" => "png",
            "image/jpeg" => "jpg",
            _ => "bin",
        };
        name = format!("attachment-{number}.{extension}");
    }
    Enclosure { number, name, media_type, size: part.len() }
}
