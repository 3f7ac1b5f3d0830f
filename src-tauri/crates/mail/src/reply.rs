//! What an answer takes from the mail that it answers. A stranger wrote all of it, so only what is inert is kept.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::address::{mailbox, one_line};
use crate::mail::MAX_SUBJECT_CHARS;
use crate::{MailError, Message, Person};

const MAX_REFERENCES: usize = 20;
const MAX_MESSAGE_ID_BYTES: usize = 900;

/// Message ids without their angle brackets. The default starts a new thread.
#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Thread {
    pub in_reply_to: Option<String>,
    pub references: Vec<String>,
}

/// `to`, `cc` and `subject` are ready for a [`crate::Mail`].
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub subject: String,
    pub thread: Thread,
    /// Bare addresses in `to` that come from a Reply-To and are not the sender's.
    pub diverted_to: Vec<String>,
}

impl Thread {
    pub(crate) fn headers(&self) -> Result<Vec<(&'static str, Vec<String>)>, MailError> {
        let headers = [("In-Reply-To", self.in_reply_to.as_slice()), ("References", &self.references)];
        if headers.iter().any(|(_, ids)| ids.len() > MAX_REFERENCES || !ids.iter().all(|id| is_message_id(id))) {
            return Err(MailError::Content("the ids of the mails that this one answers are not valid".into()));
        }
        let bracketed = |ids: &[String]| ids.iter().map(|id| format!("<{id}>")).collect();
        Ok(headers.into_iter().filter(|(_, ids)| !ids.is_empty()).map(|(name, ids)| (name, bracketed(ids))).collect())
    }

    /// RFC 5322, 3.6.4. A long thread keeps its root and its latest mails.
    pub(crate) fn after(message: &mail_parser::Message) -> Self {
        let in_reply_to = message.message_id().filter(|id| is_message_id(id)).map(str::to_owned);
        let earlier = message.references().as_text_list().or(message.in_reply_to().as_text_list()).unwrap_or_default();
        let earlier = earlier.iter().filter(|id| is_message_id(id)).map(|id| id.to_string());
        let mut references: Vec<String> = earlier.chain(in_reply_to.clone()).collect();
        if references.len() > MAX_REFERENCES {
            references.drain(1..=references.len() - MAX_REFERENCES);
        }
        Self { in_reply_to, references }
    }
}

fn is_message_id(id: &str) -> bool {
    (1..=MAX_MESSAGE_ID_BYTES).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte))
        && !id.contains("=?")
}

impl Message {
    /// `me` is the user's own address. The answer to one's own mail goes to those who got it.
    pub fn reply(&self, me: &str, to_all: bool) -> Result<Reply, MailError> {
        let me = mailbox(me)?.email.to_string().to_lowercase();
        let is_mine = !self.from.is_empty() && self.from.iter().all(|sender| sender.address == me);
        let first = match () {
            () if is_mine => &self.to,
            () if self.reply_to.is_empty() => &self.from,
            () => &self.reply_to,
        };
        let mut seen = HashSet::new();
        let mut entry = |person: &Person| person.entry().filter(|_| seen.insert(person.address.clone()));
        let to: Vec<String> = first.iter().filter_map(&mut entry).collect();
        if to.is_empty() {
            return Err(MailError::Content("this mail names no valid address to answer; write a new mail".into()));
        }
        let others = self.to.iter().chain(&self.cc).filter(|person| to_all && person.address != me);
        let is_answer = self.subject.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("re:"));
        let subject = format!("{}{}", if is_answer { "" } else { "Re: " }, self.subject);
        Ok(Reply {
            to,
            cc: others.filter_map(entry).collect(),
            subject: one_line(&subject, MAX_SUBJECT_CHARS),
            thread: self.thread.clone(),
            diverted_to: if is_mine { Vec::new() } else { self.diverted_to() },
        })
    }

    /// The addresses in Reply-To that are not the sender's: a usual sign of fraud, and of mailing lists.
    pub fn diverted_to(&self) -> Vec<String> {
        let others = self.reply_to.iter().filter(|person| self.from.iter().all(|from| from.address != person.address));
        others.map(|person| person.address.clone()).collect()
    }
}
