//! Mail servers on loopback, for tests. They run outside the caller's runtime, and panic when they cannot start.
#![allow(clippy::unwrap_used, clippy::expect_used)]

#[cfg(unix)]
mod dovecot;
mod real;
mod sink;

#[cfg(unix)]
pub use dovecot::{Dovecot, Seed, Setup, Stored};
use mail_parser::{Message, MessageParser, MimeHeaders};
pub use real::RealSmtp;
use serde::Deserialize;
pub use sink::{Behaviour, MailSink, Step};

use crate::Attachment;

/// A message that reached its final dot.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq)]
pub struct Received {
    /// The envelope's sender.
    pub from: String,
    /// The envelope's recipients.
    pub to: Vec<String>,
    pub raw: Vec<u8>,
}

impl Received {
    pub fn subject(&self) -> String {
        self.parsed().subject().unwrap_or_default().to_owned()
    }

    /// The decoded text, with `\n` line endings. Without attachments, SMTP ends it with one if it had none.
    pub fn body(&self) -> String {
        self.parsed().body_text(0).unwrap_or_default().replace("\r\n", "\n")
    }

    pub fn attachments(&self) -> Vec<Attachment> {
        let message = self.parsed();
        let parts = message.attachments().map(|part| (part.attachment_name().unwrap_or_default(), part.contents()));
        parts.map(|(name, bytes)| Attachment { name: name.to_owned(), bytes: bytes.to_vec() }).collect()
    }

    fn parsed(&self) -> Message<'_> {
        MessageParser::default().parse(&self.raw).expect("a MIME message")
    }
}
