//! Writes the MIME message. Blind copies appear in it only when they are handed over apart, as a draft's are.

use std::error::Error;

use email_encoding::headers::{rfc2047, writer::EmailWriter};
use jiff::Timestamp;
use lettre::Message;
use lettre::message::header::{Bcc, Cc, ContentTransferEncoding, ContentType, HeaderName, HeaderValue, To};
use lettre::message::{Attachment, IntoBody, Mailbox, Mailboxes, MultiPart, SinglePart};
use mime_guess::mime;

use crate::MailError;
use crate::mail::Checked;

pub(crate) fn compose(mail: &Checked, id: &str, shown_bcc: &[Mailbox]) -> Result<Vec<u8>, MailError> {
    let message = build(mail, id, shown_bcc)
        .map_err(|error| MailError::Content(format!("the mail cannot be written: {error}")))?;
    Ok(message.formatted())
}

/// Without its angle brackets.
pub(crate) fn message_id(mail: &Checked, id: &str) -> String {
    format!("{id}@{}", url::quirks::domain_to_ascii(mail.from.email.domain()))
}

fn build(mail: &Checked, id: &str, shown_bcc: &[Mailbox]) -> Result<Message, Box<dyn Error>> {
    let mut headers = Message::builder()
        .message_id(Some(format!("<{}>", message_id(mail, id))))
        .date(mail.date.max(Timestamp::UNIX_EPOCH).try_into()?)
        .from(mail.from.clone())
        .header(To::from(Mailboxes::from(mail.to.clone())))
        .raw_header(subject(mail.subject)?);
    if !mail.cc.is_empty() {
        headers = headers.header(Cc::from(Mailboxes::from(mail.cc.clone())));
    }
    if !shown_bcc.is_empty() {
        headers = headers.header(Bcc::from(Mailboxes::from(shown_bcc.to_vec()))).keep_bcc();
    }
    for (name, ids) in &mail.thread {
        let name = HeaderName::new_from_ascii_str(name);
        headers = headers.raw_header(HeaderValue::dangerous_new_pre_encoded(name, ids.join(" "), ids.join("\r\n ")));
    }
    let text = mail.body.to_owned();
    if mail.files.is_empty() {
        return Ok(headers.header(ContentType::TEXT_PLAIN).body(text)?);
    }
    // Not random, so that a letter always gives the same bytes. No encoded text can hold `=_`.
    let boundary = format!("=_{id:.60}");
    let text = text.into_body(mail.body.contains(&boundary).then_some(ContentTransferEncoding::Base64));
    let mut parts = MultiPart::mixed().boundary(boundary).singlepart(SinglePart::plain(text));
    for &(name, bytes) in &mail.files {
        // Any other encoding lets servers change a text file's line endings.
        let content = bytes.to_vec().into_body(Some(ContentTransferEncoding::Base64));
        parts = parts.singlepart(Attachment::new(name.to_owned()).body(content, content_type(name, bytes).parse()?));
    }
    Ok(headers.multipart(parts)?)
}

/// lettre passes `=?…?=` through, and the receiver would then see other words than the user approved.
fn subject(text: &str) -> Result<HeaderValue, std::fmt::Error> {
    let name = HeaderName::new_from_ascii_str("Subject");
    if text.is_ascii() && !text.contains("=?") && !text.contains("  ") && text.trim() == text {
        return Ok(HeaderValue::new(name, text.to_owned()));
    }
    let mut encoded = String::new();
    rfc2047::encode(text, &mut EmailWriter::new(&mut encoded, "Subject: ".len(), 0, false))?;
    Ok(HeaderValue::dangerous_new_pre_encoded(name, text.to_owned(), encoded))
}

fn content_type(name: &str, bytes: &[u8]) -> String {
    let guess = mime_guess::from_path(name).first_or_octet_stream();
    match guess.type_() {
        mime::TEXT if str::from_utf8(bytes).is_ok() => format!("{guess}; charset=utf-8"),
        // MIME forbids base64 for these.
        mime::MESSAGE | mime::MULTIPART => mime::APPLICATION_OCTET_STREAM.to_string(),
        _ => guess.to_string(),
    }
}
