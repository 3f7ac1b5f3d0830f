//! Sends one mail, once, and says exactly what is known about its fate. Consent is the caller's business.

mod address;
mod compose;
mod error;
mod handover;
mod mail;
mod resend;
mod route;
mod smtp;
#[cfg(feature = "test-servers")]
pub mod test_servers;

pub use address::split_addresses;
pub use error::MailError;
pub use mail::{Attachment, MAX_ATTACHMENT_BYTES, Mail};
pub use route::{Delivery, Route, probe, send};
