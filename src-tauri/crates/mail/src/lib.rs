//! Sends mail, reads and changes a mailbox, and says exactly what is known about the outcome. Consent is the caller's
//! business.

mod address;
mod compose;
mod error;
mod handover;
mod inbox;
mod mail;
mod preset;
mod reply;
mod resend;
mod route;
mod smtp;
#[cfg(feature = "test-servers")]
pub mod test_servers;

pub use address::split_addresses;
pub use error::MailError;
pub use inbox::{
    Account, Body, Change, Contact, Enclosure, Encryption, Folder, Found, Inbox, MAX_CHANGED_MESSAGES, Message,
    MessageRef, Person, Query, Record, Report, Role, Summary, Verdict,
};
pub use mail::{Attachment, Letter, MAX_ATTACHMENT_BYTES, Mail};
pub use preset::{Preset, SignIn};
pub use reply::{Reply, Thread};
pub use route::{Delivery, Route, probe, send, send_letter};
