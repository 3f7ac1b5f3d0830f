//! The mail as the user approves it, and the rules that it meets on every route.

use std::collections::HashSet;

use jiff::Timestamp;
use lettre::message::Mailbox;
use serde::{Deserialize, Serialize};

use crate::address::{mailbox, reads_as_shown};
use crate::error::excerpt;
use crate::{MailError, Thread};

/// For all of a mail's attachments together. Encoded, this just fits the 25 MB that most servers take.
pub const MAX_ATTACHMENT_BYTES: u64 = 18_000_000;
const MAX_RECIPIENTS: usize = 50;
pub(crate) const MAX_SUBJECT_CHARS: usize = 500;
const MAX_ID_BYTES: usize = 200;
const MAX_BODY_BYTES: usize = 1_000_000;
const MAX_FILE_NAME_BYTES: usize = 255;

/// Each address entry holds one mailbox: see [`crate::split_addresses`].
#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Mail {
    pub from: String,
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub bcc: Vec<String>,
    pub subject: String,
    pub body: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// Folders in the name are left out of the mail.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Everything that goes into a message. The same letter always gives the same bytes, so the copy in Sent is exact.
#[derive(Clone, Copy, Debug)]
pub struct Letter<'a> {
    pub mail: &'a Mail,
    pub thread: &'a Thread,
    pub attachments: &'a [Attachment],
    /// Makes the Message-ID and the idempotency key: globally unique, of letters, digits, `-` and `_`.
    pub id: &'a str,
    pub date: Timestamp,
}

impl<'a> Letter<'a> {
    pub(crate) fn checked(&self) -> Result<Checked<'a>, MailError> {
        let fits_a_header = self.id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !fits_a_header || !(1..=MAX_ID_BYTES).contains(&self.id.len()) {
            return Err(MailError::Content(format!("a mail's id is 1 to {MAX_ID_BYTES} letters, digits, `-` or `_`")));
        }
        Ok(Checked { thread: self.thread.headers()?, date: self.date, ..self.mail.checked(self.attachments)? })
    }
}

/// A mail that met the rules. The routes take nothing else.
pub(crate) struct Checked<'a> {
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub bcc: Vec<Mailbox>,
    pub subject: &'a str,
    pub body: &'a str,
    pub files: Vec<(&'a str, &'a [u8])>,
    /// Header names, each with its message ids in angle brackets.
    pub thread: Vec<(&'static str, Vec<String>)>,
    pub date: Timestamp,
}

impl Mail {
    pub fn check(&self) -> Result<(), MailError> {
        self.checked(&[]).map(drop)
    }

    /// Everyone in To, Cc and Bcc, once each, bare and in lower case. An entry that is no address is listed as typed.
    pub fn recipients(&self) -> Vec<String> {
        let bare = |entry: &String| mailbox(entry).map_or_else(|_| entry.clone(), |found| found.email.to_string());
        let mut seen = HashSet::new();
        self.entries().map(|entry| bare(entry).to_lowercase()).filter(|address| seen.insert(address.clone())).collect()
    }

    fn entries(&self) -> impl Iterator<Item = &String> {
        self.to.iter().chain(&self.cc).chain(&self.bcc)
    }

    fn checked<'a>(&'a self, attachments: &'a [Attachment]) -> Result<Checked<'a>, MailError> {
        let attached: u64 = attachments.iter().map(|attachment| attachment.bytes.len() as u64).sum();
        let problem = if self.from.trim().is_empty() {
            "the mail has no sender; set the From address".to_owned()
        } else if self.to.is_empty() {
            "the mail needs an address in To; for blind copies only, put the sender's own there".to_owned()
        } else if self.entries().count() > MAX_RECIPIENTS {
            format!("a mail can have at most {MAX_RECIPIENTS} recipients")
        } else if self.subject.contains(char::is_control) {
            "the subject must be one line, without control characters".to_owned()
        } else if self.subject.chars().count() > MAX_SUBJECT_CHARS {
            format!("the subject is longer than {MAX_SUBJECT_CHARS} characters")
        } else if self.body.len() > MAX_BODY_BYTES {
            format!("the text is larger than {} MB; attach it as a file", MAX_BODY_BYTES / 1_000_000)
        } else if attached > MAX_ATTACHMENT_BYTES {
            format!("the attachments are larger than {} MB together", MAX_ATTACHMENT_BYTES / 1_000_000)
        } else {
            let mailboxes = |entries: &[String]| entries.iter().map(|entry| mailbox(entry)).collect::<Result<_, _>>();
            return Ok(Checked {
                from: mailbox(&self.from)?,
                to: mailboxes(&self.to)?,
                cc: mailboxes(&self.cc)?,
                bcc: mailboxes(&self.bcc)?,
                subject: &self.subject,
                body: &self.body,
                files: attachments.iter().map(Attachment::file).collect::<Result<_, _>>()?,
                thread: Vec::new(),
                date: Timestamp::UNIX_EPOCH,
            });
        };
        Err(MailError::Content(problem))
    }
}

impl Attachment {
    fn file(&self) -> Result<(&str, &[u8]), MailError> {
        let name = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
        if name.is_empty() || name.len() > MAX_FILE_NAME_BYTES || !reads_as_shown(name) {
            let name = excerpt(&self.name);
            return Err(MailError::Content(format!("{name:?} cannot be an attachment's name; rename the file")));
        }
        Ok((name, &self.bytes))
    }
}
